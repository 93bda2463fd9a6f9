#version 450
#extension GL_EXT_nonuniform_qualifier : require
// A loop over the distinct indices loads each descriptor with the scalar unit.
// with
// has v_readfirstlane_b32 ... s_load_b256 ... image_sample ... s_cbranch_execnz
// lacks global_load
// lacks (v_readfirstlane_b32[\s\S]*){4}
layout(binding = 0) uniform texture2D images[];
layout(binding = 1) uniform sampler samplers[4];
layout(binding = 2) uniform sampler2D combined[];
layout(location = 0) in vec2 at;
layout(location = 1) flat in ivec2 which;
layout(location = 0) out vec4 colour;

void main()
{
    colour = texture(nonuniformEXT(sampler2D(images[which.x], samplers[which.y])), at);
    colour += texture(combined[nonuniformEXT(which.x)], at);
}
