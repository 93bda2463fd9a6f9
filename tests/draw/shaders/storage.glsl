// Each invocation reads and writes only its own texels, apart from atomics whose order does not matter.
layout(binding = 0, rgba32f) uniform image2D plane2;
layout(binding = 1, rg16f) uniform image1D row;
layout(binding = 2, rgba8) uniform image3D volume;
layout(binding = 3, rgba16i) uniform iimageCube cube;
layout(binding = 4, r8ui) uniform uimage2DArray planes;
layout(binding = 5, r32ui) uniform uimage2D counters;
layout(binding = 6, r32i) uniform iimage2DArray extremes;
layout(binding = 7) uniform textureBuffer table;
layout(binding = 8, rgba8_snorm) uniform imageBuffer texels;
layout(binding = 9, r32ui) uniform uimageBuffer tally;
layout(binding = 10) writeonly uniform image2D unformatted[2];

void load_and_store()
{
    int index = pixel.y * SIDE + pixel.x;
    vec4 value = imageLoad(plane2, pixel);
    imageStore(plane2, pixel, value.wzyx * 2);
    put(imageLoad(row, index));
    imageStore(row, index, value);
    put(imageLoad(volume, ivec3(pixel, 1)).yz);
    imageStore(volume, ivec3(pixel, pixel.x % 2 * 2), value);
    put(vec4(imageLoad(cube, ivec3(pixel, index % 6))));
    imageStore(cube, ivec3(pixel, (index + 1) % 6), ivec4(index, -index, 3, -30000));
    put(vec4(imageLoad(planes, ivec3(pixel, 0))));
    imageStore(planes, ivec3(pixel, 1), uvec4(index));
    imageStore(unformatted[nonuniformEXT(index % 2)], pixel, value);
    put(texelFetch(table, index));
    put(imageLoad(texels, index));
    imageStore(texels, index, value - 0.5);
    put(vec4(imageSize(plane2), imageSize(row), imageSize(texels)));
    put(vec4(imageSize(volume), textureSize(table)));
    put(vec4(imageSize(cube), imageSize(planes).yz));
}

void update()
{
    uint own = pixel.y * SIDE + pixel.x;
    uvec4 seen;
    seen.x = imageAtomicExchange(counters, pixel, own);
    seen.y = imageAtomicCompSwap(counters, pixel, own & ~1, 77);
    seen.z = imageAtomicAdd(counters, pixel, 1000);
    seen.w = imageAtomicXor(counters, pixel, 0x55);
    put(vec4(seen));
    imageAtomicAnd(counters, pixel, 0x7fb);
    imageAtomicOr(counters, pixel, 0x1000);
    imageAtomicMax(counters, pixel, 0x1460);
    imageAtomicMin(counters, pixel, 0x14f0);
    imageAtomicMin(extremes, ivec3(pixel / 4, 0), 100 - int(own));
    imageAtomicMax(extremes, ivec3(pixel / 4, 1), int(own) - 100);
    imageAtomicAdd(tally, pixel.x, own);
}
