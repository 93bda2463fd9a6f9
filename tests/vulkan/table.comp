#version 450
#extension GL_EXT_nonuniform_qualifier : require
layout(local_size_x = 3) in;
layout(set = 0, binding = 0) uniform Inline { uint first, second; };
layout(set = 0, binding = 5) buffer Table { uint words[]; } table[];

void main()
{
    uint i = gl_LocalInvocationIndex;
    table[nonuniformEXT(i)].words[1] = first + second * i;
}
