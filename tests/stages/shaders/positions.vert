#version 460
#extension GL_ARB_shader_viewport_layer_array : require
#extension GL_EXT_multiview : require
// with
// has exp pos0 .*\d\n\s*exp pos1 v\d+, off, v\d+, off\n\s*exp pos2 v\d+, v\d+, v\d+, v\d+\n\s*exp pos3 v\d+, off, off, off done
out float gl_ClipDistance[3], gl_CullDistance[2];

void main()
{
    gl_Position = vec4(gl_VertexIndex, gl_InstanceIndex, gl_BaseVertex + gl_BaseInstance, gl_DrawID + gl_ViewIndex);
    gl_PointSize = 2;
    gl_Layer = gl_VertexIndex;
    gl_ViewportIndex = 1;
    for (int i = 0; i < 3; i++)
        gl_ClipDistance[i] = gl_Position.x - i;
    gl_CullDistance[1] = gl_Position.y;
}
