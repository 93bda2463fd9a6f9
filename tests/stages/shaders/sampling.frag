#version 450
#extension GL_ARB_sparse_texture_clamp : require
// Each form of sampling finds its instruction, and fetches only the channels that are read.
// with
// has image_sample v\d+, .* dmask:0x2 dim:SQ_RSRC_IMG_2D\b
// has image_sample_b v\[.* dmask:0x9
// has image_sample_l v
// has image_sample_lz v.*IMG_1D\b
// has image_sample_d v.*IMG_3D
// has image_sample_o v
// has image_sample_cl v
// has image_sample_c v.*IMG_2D\b
// has v_rndne_f32 ... image_sample_c_d_o v.*IMG_2D_ARRAY
// has v_cubeid_f32 ... image_sample_d v.*IMG_CUBE
// has image_gather4_lz v.* dmask:0x4
// has image_gather4_c_lz v.* dmask:0x1
// has (image_gather4_lz_o[\s\S]*){4}
// has image_get_lod
// with --target gfx1030
// has image_sample_c_d_o
// with --target gfx1201
// has image_sample_c_d_o
layout(binding = 0) uniform sampler2D flat_image;
layout(binding = 1) uniform sampler1D line;
layout(binding = 2) uniform sampler3D volume;
layout(binding = 3) uniform sampler2DShadow shadow;
layout(binding = 4) uniform sampler2DArrayShadow shadows;
layout(binding = 5) uniform samplerCubeArray cubes;
layout(location = 0) in vec4 p;
layout(location = 1) in vec4 q;
layout(location = 0) out vec4 colour;

void main()
{
    const ivec2 corners[] = {{1, 2}, {-3, 4}, {5, -6}, {7, 0}};
    colour = vec4(texture(flat_image, p.xy).y);
    colour.xy += texture(flat_image, p.zw, q.x).xw;
    colour += textureLod(flat_image, p.yx, q.y) + textureLod(line, p.x, 0) + textureGrad(volume, p.xyz, q.xyz, q.yzw);
    colour += textureOffset(flat_image, q.xy, ivec2(1, -1)) + textureClampARB(flat_image, q.zw, p.x);
    colour += textureProj(shadow, p) + textureGradOffset(shadows, p, q.xy, q.zw, ivec2(2, 3));
    colour += textureGrad(cubes, p, q.xyz, q.yzw);
    colour += textureGather(flat_image, p.xy, 2) + textureGather(shadow, p.xy, p.z);
    colour += textureGatherOffsets(flat_image, p.xy, corners);
    colour.xy += textureQueryLod(flat_image, q.xy);
}
