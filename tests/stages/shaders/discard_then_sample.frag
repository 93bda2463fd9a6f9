#version 450
// A discarded pixel still lends its coordinates to the sample, but stops before the loop and stores nothing.
// with
// lacks (s_cbranch|v_cmpx|saveexec)[\s\S]*image_sample
// has image_sample ... s_cbranch_execz ... buffer_store_b32 ... exp mrt0
layout(binding = 0) uniform sampler2D image;
layout(binding = 1) buffer Out { float values[]; };
layout(location = 0) in vec3 at;
layout(location = 0) out vec4 colour;

void main()
{
    if (at.z < 0)
        discard;
    colour = texture(image, at.xy * 2);
    for (int i = 0; i != int(at.z); i++)
        values[i] = colour.x;
}
