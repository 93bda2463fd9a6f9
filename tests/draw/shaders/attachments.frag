layout(binding = 0) uniform sampler2DMS samples;
layout(binding = 1) uniform sampler2DMSArray layered_samples;
layout(binding = 2, rgba32f) uniform image2DMS stored_samples;
layout(binding = 3, input_attachment_index = 1) uniform subpassInput earlier;
layout(binding = 4, input_attachment_index = 2) uniform subpassInputMS earlier_samples;
layout(location = 0) out vec4 target;

void main()
{
    pixel = ivec2(gl_FragCoord);
    put(texelFetch(samples, pixel.yx, pixel.x % 4));
    put(texelFetch(layered_samples, ivec3(pixel, pixel.y % 2), 3).yz);
    put(imageLoad(stored_samples, pixel, 1));
    imageStore(stored_samples, pixel, 2, gl_FragCoord);
    put(vec4(textureSize(samples), textureSamples(samples), imageSamples(stored_samples)));
    put(vec3(textureSize(layered_samples)));
    put(subpassLoad(earlier_samples, pixel.y % 4));
    target = subpassLoad(earlier);
}
