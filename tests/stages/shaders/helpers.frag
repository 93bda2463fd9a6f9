#version 450
// Helpers run up to the last derivative. A store before it masks them out, and one after it has no need to.
// with
// has s_mov_b64 (s\[\d+:\d+\]), exec\n ... s_wqm_b64 exec, exec ... s_and_b64 exec, \S+, \1\n ... buffer_store_b32 ... quad_perm:\[0,0,2,2\] ... s_mov_b64 exec, \1\n ... buffer_store_b32
// with --target gfx1030
// has v_interp_p1_f32 ... v_interp_p2_f32 ... exp mrt0 .* done compr vm
layout(binding = 0) buffer Out { float before[64], after[64]; };
layout(location = 0) in float x;
layout(location = 0) out vec4 colour;

void main()
{
    before[int(gl_FragCoord.x)] = x;
    colour = vec4(dFdxFine(x));
    after[int(gl_FragCoord.y)] = colour.x;
}
