#version 450
#extension GL_EXT_nonuniform_qualifier : require
// A non-uniform index, a uniform one, a length, and two views of one binding.
// buffer 1:0:0 u32 [10]
// buffer 1:0:1 u32 [20, 0]
// buffer 1:0:2 u32 [30, 0, 0]
// buffer push u32 [2]
// expect 0:5 u32 [10 * (i % 3 + 1) + i % 3 + 1 + 3000 for i in range(8)]
layout(local_size_x = 8) in;
layout(push_constant) uniform Push { uint chosen; };
layout(set = 1, binding = 0) buffer In { uint words[]; } sources[];
layout(binding = 5) buffer Out { uint result[]; };
layout(binding = 5) buffer Pairs { uvec2 pairs[]; };

void main()
{
    uint i = gl_LocalInvocationIndex;
    result[i] = sources[nonuniformEXT(i % 3)].words[0] + sources[nonuniformEXT(i % 3)].words.length();
    memoryBarrierBuffer();
    barrier();
    if (i < 4)
        pairs[i] += 100 * sources[chosen].words[0];
}
