#version 450
// with
// has s_wqm ... quad_perm:\[1,0,3,2\] ... s_mov_b64 exec, s.*\n\s*exp dual_src_blend0 .*\n\s*exp dual_src_blend1 .* done
// with --target gfx1030
// has exp mrt0 ... exp mrt1 .* done
// lacks s_wqm
layout(location = 0, index = 0) out vec4 colour;
layout(location = 0, index = 1) out vec4 factor;

void main()
{
    colour = gl_FragCoord;
    factor = gl_FragCoord.wzyx;
}
