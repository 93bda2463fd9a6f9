#version 450
#extension GL_EXT_scalar_block_layout : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
// Whole structs move between layouts: padded, row-major, and packed with mixed narrow members.
// buffer 0:0 f32 range(24)
// expect 0:1 f32 [0, 1, 2, 4, 8, 12, 5, 9, 13, 16, 20]
// expect 0:1 f32 [5, 9, 13]
// buffer 0:2 u8 range(100, 148)
// expect 0:2 u8 [*range(116, 132), *range(116, 132), 117, 118, 119, 116]
// expect 0:2 i32 [2]
layout(local_size_x = 1) in;
struct Padded { vec3 v; mat2x3 m; float a[2]; };
struct Mixed { uint8_t a; int8_t b; float16_t c; u8vec3 d; uint8_t e; i16vec3 f; uint16_t g; };
layout(binding = 0, std140, row_major) uniform In { vec3 v; mat2x3 m; float a[2]; } padded;
layout(binding = 1, scalar) buffer Out { Padded whole; vec3 column; };
layout(binding = 2, scalar) buffer Bytes { Mixed mixed[2]; u8vec4 turned; int length; int rest[]; };

void main()
{
    whole = Padded(padded.v, padded.m, padded.a);
    column = padded.m[1 + gl_LocalInvocationIndex];
    mixed[0] = mixed[1];
    turned = u8vec4(mixed[1].a, mixed[1].b, unpack8(float16BitsToUint16(mixed[1].c))).yzwx;
    length = rest.length();
}
