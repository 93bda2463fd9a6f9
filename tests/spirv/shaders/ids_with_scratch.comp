#version 450
// RDNA2 sets scratch memory up by code, which must leave the ids where they arrived.
// buffer 0:0 u32 [3 * i % 200 for i in range(64)]
// expect 0:1 u32 [3 * (i ^ i >> 1) % 200 * 1000 + i // 2 for i in range(64)]
layout(local_size_x = 2, local_size_y = 32) in;
layout(binding = 0) readonly buffer In { uint indices[]; };
layout(binding = 1) writeonly buffer Out { uint results[]; };

void main()
{
    uint index = indices[gl_LocalInvocationIndex ^ gl_LocalInvocationIndex >> 1]; // its address takes two VGPRs
    uint thousands[200];
    for (uint i = 0; i <= index; i++)
        thousands[i] = 1000 * i;
    results[gl_LocalInvocationIndex] = thousands[index] + gl_LocalInvocationID.y;
}
