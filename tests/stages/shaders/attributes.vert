#version 460
// with
// has exp prim v0, off, off, off done ... buffer_load_b96 .* idxen\n ... buffer_store_b128 ... s_waitcnt_vscnt null, 0 ... exp pos0 .* done
// has buffer_load_b32 .* idxen offset:20
// lacks s_sendmsg|tbuffer
// with --target gfx1030
// has s_sendmsg sendmsg\(MSG_GS_ALLOC_REQ\) ... exp prim ... exp pos0 .* done ... exp param0 v\d+, off, off, off
// with --attribute 1=b8g8r8a8_unorm:3:100:2
// has tbuffer_load_format_x .* format:1 idxen offset:101
// has v_lshrrev_b32\S* v\d+, 1, v8
// with --attribute 1=a2b10g10r10_snorm_pack32
// has tbuffer_load_format_xy .* format:37 
// with --attribute 1=r32_sfloat
// lacks offset:20
// with --attribute 1=r8_uint
// refused the attribute at location 1: its format does not suit the shader's type
// with --attribute 1=r8_unorm:0
// refused --attribute takes LOCATION=FORMAT
// with --primitive-id
// has exp pos0 ... buffer_store_b128 .* offset:16 ... exp prim
// with --stats json
// has "stage": "vertex", "assumed": "attribute 0 r32g32b32_sfloat, attribute 1 r32g32b32a32_sfloat"
layout(location = 0) in vec3 position;
layout(location = 1) in vec4 colour;
layout(location = 3) out float green;

void main()
{
    gl_Position = vec4(position, 1);
    green = colour.g;
}
