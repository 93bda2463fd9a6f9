#version 450
// Uniform floats, which some targets compute on the scalar unit.
#extension GL_EXT_shader_explicit_arithmetic_types : require
// buffer 0:0 f32 [2.5, -4, 0.25, nan]
// buffer 0:0 f16 [1.5, -6]
// buffer 0:0 i32 [-7]
// expect 0:1 f32 [-9.75, 6.5, 12.75, 3.5, -4, 2.5, 2, 3, -2, 2, -0.25, 2, 0.5, 2**0.25, -2, -7, 2**32 - 7, -2, 2]
// expect 0:1 f32 [-4.5, 7.5, -7.5, -6, 1, 2.5]
// expect 0:1 f32 [1, 0, 0, 1, 1, 0, 1]
layout(local_size_x = 1) in;
layout(binding = 0) readonly buffer In { float a, b, c, unordered; float16_t g, h; int n; };
layout(binding = 1) writeonly buffer Out { float results[]; };

uint count = 0;
void put(float value) { results[count++] = value; }

void main()
{
    put(a * b + c); put(a - b); put(a * 5.5 - 1); put(fma(c, 4, a));
    put(min(a, b)); put(max(a, b));
    put(floor(a)); put(ceil(a)); put(trunc(-a)); put(roundEven(a));
    put(1 / b); put(inversesqrt(c)); put(sqrt(c)); put(exp2(c)); put(log2(c));
    put(n); put(uint(n)); put(int(-a)); put(uint(a));

    put(g + h); put(g - h); put(fma(g, h, g)); put(min(g, h)); put(floor(g)); put(float16_t(a));

    put(float(a > b)); put(float(a <= b)); put(float(a < unordered)); put(float(!(a >= unordered)));
    put(float(a != unordered)); put(float(g < h)); put(float(g >= h && abs(b) > a));
}
