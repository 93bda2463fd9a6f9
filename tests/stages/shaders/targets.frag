#version 450
#extension GL_ARB_shader_stencil_export : require
// Depth comes first, and the colours are numbered without gaps.
// with
// has exp mrtz v\d+, v\d+, v\d+, off\n\s*exp mrt0 v\d+, v\d+, off, off\n\s*exp mrt1 v\d+, v\d+, v\d+, v\d+ done
// has v_cvt_pk_rtz_f16_f32
// with --color 1=r32_sfloat --color 5=r8g8_uint
// has v_min_u32\S* v\d+, 0xff ... exp mrt0 v\d+, v\d+, off, off\n\s*exp mrt1 v\d+, v\d+, off, off done
// lacks v_cvt_pk_rtz
// with --color 1=none
// lacks mrt1
// with --color 5=r8_unorm
// refused target 5: the format r8_unorm does not suit the shader's type
// with --color 1=rgba8
// refused unknown format 'rgba8'
// with --color 5=r32_uint --stats text
// has assumed for this fragment shader: target 1 r16g16b16a16_sfloat, 1 sample
layout(location = 1) out vec4 colour;
layout(location = 5) out uvec4 numbers;

void main()
{
    colour = gl_FragCoord;
    numbers = floatBitsToUint(gl_FragCoord);
    gl_FragDepth = gl_FragCoord.x;
    gl_FragStencilRefARB = 3;
    gl_SampleMask[0] = 5;
}
