// Every kind of sampler and format, through descriptor arrays.
layout(binding = 0) uniform texture2D image;
layout(binding = 1) uniform sampler samplers[SAMPLERS];
layout(binding = 2) uniform sampler2D formats[];
layout(binding = 3) uniform sampler2D texels;
layout(binding = 4) uniform isampler2D signed_numbers;
layout(binding = 5) uniform usampler2D unsigned_numbers;
layout(push_constant) uniform Push { int count; };
layout(location = 0) out vec4 target;

void main()
{
    pixel = ivec2(gl_FragCoord);
    vec2 at = (vec2(pixel) + 0.3) / 4 - 1.5;
    for (int i = 0; i < SAMPLERS; i++)
        put(textureLod(sampler2D(image, samplers[i]), at + 0.02, pixel.x % 4 * 0.7 - 0.3));
    for (int i = 0; i < count; i++)
        put(textureLod(formats[i], at / 3, 0));
    put(textureLod(texels, vec2(pixel) * 0.6 - 1, 0));
    put(vec4(textureLod(signed_numbers, at + 0.02, 0)));
    put(vec4(textureGather(unsigned_numbers, at + 0.02, 1)));
    put(textureLod(nonuniformEXT(sampler2D(image, samplers[(pixel.x + pixel.y) % SAMPLERS])), at + 0.02, 0));
    target = texture(formats[nonuniformEXT((pixel.x / 2 * 3 + pixel.y / 2) % count)], at / 8);
}
