// Sampling that needs no neighbours, so that every stage can do it.
layout(binding = 0) uniform sampler2D plane2;
layout(binding = 1) uniform sampler1D row;
layout(binding = 2) uniform sampler3D volume;
layout(binding = 3) uniform samplerCube cube;
layout(binding = 4) uniform sampler1DArray rows;
layout(binding = 5) uniform sampler2DArray planes;
layout(binding = 6) uniform samplerCubeArray cubes;
layout(binding = 7) uniform sampler2DShadow shadow;
layout(binding = 8) uniform sampler2DArrayShadow shadows;
layout(binding = 9) uniform samplerCubeShadow shadow_cube;

vec2 uv() { return (vec2(pixel) + 0.3) / 8 - 0.5; }
float layer() { return pixel.x * 0.26 - 0.6; }
float reference() { return 0.11 + pixel.y * 0.0517; }

vec3 direction()
{
    vec2 angles = (vec2(pixel) + 0.4) * vec2(0.393, 0.196);
    return vec3(cos(angles.x) * sin(angles.y), cos(angles.y), sin(angles.x) * sin(angles.y)) * (1 + pixel.x % 3);
}

void sample_explicitly()
{
    vec2 at = uv(), dx = vec2(0.03 + pixel.x * 0.02, 0), dy = vec2(0, 0.05);
    float lod = pixel.y * 0.23 - 0.4;
    put(textureLod(plane2, at, lod));
    put(textureLod(plane2, at, 0).yw);
    put(textureLodOffset(plane2, at, 1, ivec2(-3, 2)));
    put(textureGrad(plane2, at, dx, dy));
    put(textureGradOffset(plane2, at, dy, dx, ivec2(1, -8)).z);
    put(textureProjLod(plane2, vec3(at * 3, 3), lod));
    put(textureProjGrad(plane2, vec4(at * 2, 9, 2), dx, dy));
    put(textureLod(row, at.x, lod));
    put(textureGrad(row, at.x, dx.x, 0.01));
    put(textureLodOffset(volume, vec3(at, layer()), lod, ivec3(1, 0, -1)));
    put(textureGrad(volume, vec3(at, 0.3), vec3(0, 0, dx.x * 3), vec3(dy, 0)));
    put(textureLod(cube, direction(), 0));
    put(textureLod(cube, direction(), 1));
    put(textureGrad(cube, vec3(at * 0.1, -2), vec3(dx * 6, 0), vec3(dy, 0)));
    put(textureLod(rows, vec2(at.y, layer()), lod));
    put(textureLod(planes, vec3(at, layer()), lod));
    put(textureGradOffset(planes, vec3(at, 1.5), dx, dy, ivec2(2, 1)));
    put(textureLod(cubes, vec4(direction(), layer()), 0));
    put(textureLod(shadow, vec3(at, reference()), 0));
    put(textureProjLod(shadow, vec4(at, reference(), 1) * 4, 0));
    put(textureGradOffset(shadows, vec4(at, layer(), reference()), dy * 0.1, dy * 0.1, ivec2(-1, 1)));
}

void fetch_and_gather()
{
    vec2 at = uv();
    put(textureGather(plane2, at));
    put(textureGather(plane2, at, 3));
    put(textureGatherOffset(plane2, at, ivec2(pixel.x - 8, 3), 1));
    put(textureGatherOffsets(plane2, at, ivec2[](ivec2(-2, 0), ivec2(5, 1), ivec2(0, -7), ivec2(3, 3)), 2));
    put(textureGather(planes, vec3(at, layer()), 1));
    put(textureGather(cube, vec3((vec2(pixel % 7) + 0.8) / 4 - 1, 1), 2));
    put(textureGather(shadow, at, reference()));
    put(textureGatherOffset(shadows, vec3(at, layer()), reference(), ivec2(1, 2)));
    put(texelFetch(plane2, pixel / 4, pixel.x % 2));
    put(texelFetchOffset(plane2, pixel / 4, 0, ivec2(2, 3)).xz);
    put(texelFetch(row, pixel.x / 2, 1));
    put(texelFetch(volume, ivec3(pixel / 4, pixel.y % 2), 1));
    put(texelFetch(rows, ivec2(pixel.x, pixel.y % 3), 0));
    put(texelFetch(planes, ivec3(pixel / 4, pixel.x % 3), 1));
}

void query()
{
    int level = textureQueryLevels(rows) - 2; // lavapipe takes one level for all lanes
    put(vec4(textureSize(plane2, level), textureQueryLevels(plane2), textureSize(row, level)));
    put(vec4(textureSize(volume, level), textureQueryLevels(volume)));
    put(vec4(textureSize(cube, level), textureSize(rows, level)));
    put(vec3(textureSize(planes, level)));
    put(vec3(textureSize(cubes, level)));
}
