#version 450
// buffer 0:0 f32 [0.2, -0.6, 7, -7, 24, 0, 0, 0]
// expect 0:1 u8 [51, 0, 255, 0]
// expect 0:1 i8 [25, -76, 127, -127]
// expect 0:1 u16 [13107, 0]
// expect 0:1 i16 [6553, -19660]
// expect 0:1 f16 [7, -7]
// expect 0:1 i32 [5, 0x40380000, 0]
// expect 0:1 f32 [0.2, 0, 1, 0] + [25 / 127, -76 / 127, 1, -1] + [0.2, 0, 6553 / 32767, -19660 / 32767] + [7, -7, 0.75, 96]
layout(local_size_x = 1) in;
layout(binding = 0) readonly buffer In { vec4 v; float x; };
layout(binding = 1) buffer Out { uint packed[5]; int exponent; uint high; vec4 unpacked[4]; };

void main()
{
    packed = uint[](packUnorm4x8(v), packSnorm4x8(v), packUnorm2x16(v.xy), packSnorm2x16(v.xy), packHalf2x16(v.zw));
    high = unpackDouble2x32(packDouble2x32(unpackDouble2x32(x))).y;
    unpacked = vec4[](unpackUnorm4x8(packed[0]), unpackSnorm4x8(packed[1]),
                      vec4(unpackUnorm2x16(packed[2]), unpackSnorm2x16(packed[3])),
                      vec4(unpackHalf2x16(packed[4]), frexp(x, exponent), ldexp(x, 2)));
}
