#extension GL_ARB_sparse_texture_clamp : require
layout(location = 0) out vec4 target;

#ifdef FOR_LAVAPIPE // Mesa 25.0's ignores the clamp on an implicit LOD
#define textureClampARB(image, at, least) textureLod(image, at, max(textureQueryLod(image, at.xy).y, least))
#define textureOffsetClampARB(image, at, offset, least) \
    textureLodOffset(image, at, max(textureQueryLod(image, at.xy).y, least), offset)
#endif

void main()
{
    pixel = ivec2(gl_FragCoord);
    float zoom = 0.4 + pixel.y / 2 * 0.6; // the same in a quad
    vec2 at = uv() * vec2(zoom, 0.3);
    put(texture(plane2, at));
    put(texture(plane2, at, pixel.x / 2 * 0.3 - 1));
    put(textureOffset(plane2, at, ivec2(4, -5), 0.5).zw);
    put(textureProj(plane2, vec3(at, 1) * (2 + pixel.x)));
    put(textureClampARB(plane2, at, pixel.x / 2 * 0.3));
    put(textureGradClampARB(plane2, at, vec2(0.1, 0), vec2(0, 0.1), pixel.x / 2 * 0.3));
    put(texture(row, at.x));
    put(texture(volume, vec3(at, 0.2)));
    put(texture(cube, vec3(-1, at * 0.15), 1.5));
    put(texture(rows, vec2(at.x, layer())));
    put(textureOffsetClampARB(planes, vec3(at, layer()), ivec2(1, 1), 0.7));
    put(texture(cubes, vec4(at * 0.15, 1, layer())));
    put(texture(shadow, vec3(uv() / 4, reference())));
    put(texture(shadows, vec4(uv() / 4, layer(), reference())));
    put(texture(shadow_cube, vec4(uv() / 4, -1, reference())));
    put(textureQueryLod(plane2, at) / 8);
    put(textureQueryLod(planes, at) / 8);
    put(textureQueryLod(volume, vec3(at, 0)) / 8);
    target = texture(plane2, texture(plane2, at / 16).xy / 16); // helpers need the first result
}
