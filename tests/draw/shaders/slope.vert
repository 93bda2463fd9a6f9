// Covers the pixels where 2x + 3y < 48, or for lavapipe all of them: see fragments.py.
// The viewport is 64 x 64, so that the triangle is not clipped into pieces with helpers along their seams.
void main()
{
    gl_Position = vec4(gl_VertexIndex == 2 ? -0.25 : -1, gl_VertexIndex == 1 ? -0.5 : -1, 0.5, 1);
#ifdef FOR_LAVAPIPE
    gl_Position.xy = gl_Position.xy * 2 + 1;
#endif
}
