// A point for each pixel.
layout(location = 0) out vec4 colour;

void main()
{
    pixel = ivec2(gl_VertexIndex % SIDE, gl_VertexIndex / SIDE);
    put(textureLod(cube, direction(), 0));
    put(textureGather(shadow, uv(), reference()));
    query();
    colour = texture(plane2, uv());
    gl_Position = vec4((vec2(pixel) + 0.5) * 2 / SIDE - 1, 0, 1);
    gl_PointSize = 1;
}
