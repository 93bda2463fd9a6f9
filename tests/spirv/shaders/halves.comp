#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
// Pairs of 16-bit floats stay packed in variables, and one half of a pair can still be set alone.
// buffer 0:0 f16 range(16)
// expect 0:0 f16 [v for i in range(4) for v in (4 * i * (2 * i + 1) - 1, 50, (4 * i + 2) * (2 * i + 1) - 1 + i, min(4 * i + 3, 9))]
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { f16vec4 data[]; };

void main()
{
    uint i = gl_LocalInvocationIndex;
    f16vec4 x = data[i];
    f16vec3 sum = x.xyz;
    for (uint j = 0; j < i; j++) {
        sum = fma(x.xyz, f16vec3(2), sum);
        sum.z += 1.0hf;
    }
    sum -= f16vec3(1);
    sum.y = 50.0hf;
    data[i] = f16vec4(sum, min(x.zw, f16vec2(9)).y);
}
