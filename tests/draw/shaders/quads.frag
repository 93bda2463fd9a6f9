// Quad operations see helper lanes.
#extension GL_KHR_shader_subgroup_quad : require
layout(location = 0) in vec4 colour;
layout(location = 0) out vec4 target;

void main()
{
    target = vec4(subgroupQuadSwapHorizontal(colour.x), subgroupQuadSwapVertical(colour.y),
                  subgroupQuadSwapDiagonal(gl_FragCoord.x), subgroupQuadBroadcast(float(gl_HelperInvocation), 2));
}
