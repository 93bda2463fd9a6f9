#version 450
// with --color 0=r32g32b32a32_sfloat
// has attr1.z
// with --color 0=r32g32b32a32_sfloat --link linked.vert.spv
// has attr0.x ... attr0.y
// has attr1.x
// has 0x3e800000
// lacks attr\d.[zw]|attr2
layout(location = 0) flat in int index;
layout(location = 1) in vec4 first;
layout(location = 5) in vec2 last;
layout(location = 0) out vec4 colour;

void main()
{
    colour = vec4(first.yz, last.y, index);
}
