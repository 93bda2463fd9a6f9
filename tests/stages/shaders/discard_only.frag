#version 450
// With no outputs, an empty export says which pixels survive.
// with
// has v_cmp ... exec ... exp mrt0 off, off, off, off done
// with --target gfx1030
// has exp null off, off, off, off done vm
void main()
{
    if (gl_FragCoord.x < 4)
        discard;
}
