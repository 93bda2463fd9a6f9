void main()
{
    gl_Position = vec4(gl_VertexIndex % 3 * 0.59 - 0.61, gl_VertexIndex / 3 * 0.57 - 0.58, 0.5, 1) * (1 + gl_VertexIndex);
    gl_PointSize = 1 + gl_VertexIndex % 5;
}
