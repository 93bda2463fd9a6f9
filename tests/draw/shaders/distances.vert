layout(location = 0) in vec4 position;
layout(location = 1) in vec4 value;
out float gl_ClipDistance[5];
out float gl_CullDistance[2];

void main()
{
    gl_Position = position;
    gl_PointSize = 1;
    for (int i = 0; i < 4; i++)
        gl_ClipDistance[i] = value[i] + (i == 1 ? -0.3 : 0.1);
    gl_ClipDistance[4] = 0.6 * position.w - position.x;
    gl_CullDistance[0] = value.x;
    gl_CullDistance[1] = gl_VertexIndex / 3 % 4 == 1 || gl_VertexIndex % 3 == 0 ? -1 : value.y;
}
