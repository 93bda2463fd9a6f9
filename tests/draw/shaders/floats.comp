// Four invocations meet at each texel.
#extension GL_EXT_shader_atomic_float : require
layout(local_size_x = 16, local_size_y = 8) in;
layout(binding = 0, r32f) uniform image2D sums;

void main() { imageAtomicAdd(sums, ivec2(gl_LocalInvocationID) / 2, gl_LocalInvocationIndex / 8.0); }
