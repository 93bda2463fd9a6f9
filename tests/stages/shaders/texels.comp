#version 450
#extension GL_EXT_shader_atomic_float : require
#extension GL_EXT_shader_image_int64 : require
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
// Texels by integer coordinates. A declared format limits the channels, and queries need no memory access.
// with
// has image_load v\[\d+:\d+\].* dmask:0x3 dim:SQ_RSRC_IMG_2D unorm
// has image_store .* dmask:0x3
// has image_load_mip
// has image_load .*IMG_2D_MSAA_ARRAY
// has image_load .*IMG_2D_ARRAY.* glc
// has image_atomic_add .* dmask:0x1 .* glc
// has image_atomic_umax .* dmask:0x3 dim:\w+ unorm\n
// has image_atomic_cmpswap .* dmask:0x3
// has buffer_load_format_xyz .* idxen
// has buffer_store_format_x .* idxen
// has buffer_atomic_or_b32 .* idxen
// lacks image_get_resinfo
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0, rg16f) uniform image2D pairs;
layout(binding = 1) uniform sampler2D levels;
layout(binding = 2) uniform sampler2DMSArray samples;
layout(binding = 3, rgba8) coherent uniform imageCubeArray cubes;
layout(binding = 4, r32ui) uniform uimage2D counts;
layout(binding = 5, r64ui) uniform u64image2D depths;
layout(binding = 6, r32f) uniform image1D sums;
layout(binding = 7) uniform samplerBuffer table;
layout(binding = 8, r32ui) uniform uimageBuffer flags;

void main()
{
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    vec4 sum = imageLoad(pairs, at) + texelFetch(levels, at, at.x) + texelFetch(samples, at.xyx, 1);
    sum += imageLoad(cubes, at.xyy) + vec4(texelFetch(table, at.x).xz, textureSize(levels, 1));
    sum += textureQueryLevels(levels) + textureSamples(samples) + imageSize(cubes).z + textureSize(table);
    imageStore(pairs, at, sum + imageAtomicAdd(counts, at, 1));
    imageAtomicMax(depths, at, uint64_t(at.x) << 32);
    imageAtomicAdd(sums, at.x, sum.z);
    imageStore(flags, at.x, uvec4(at.y));
    imageAtomicOr(flags, at.y, 4);
}
