// Stores, with no parameters: the fragment shader may start as soon as the position is out.
void main()
{
    pixel = ivec2(gl_VertexIndex % SIDE, gl_VertexIndex / SIDE);
    gl_Position = vec4((vec2(pixel) + 0.5) * 2 / SIDE - 1, gl_VertexIndex / 256.0, 1);
    gl_PointSize = 1;
    put(gl_Position);
}
