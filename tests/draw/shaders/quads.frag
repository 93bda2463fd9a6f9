// Quad operations see helper lanes, and subgroup operations on either side of one see the same lanes.
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_quad : require
layout(location = 0) in vec4 colour;
layout(location = 0) out vec4 target;

void main()
{
    uint before = subgroupBallotBitCount(subgroupBallot(true));
    target = vec4(subgroupQuadSwapHorizontal(colour.x), subgroupQuadSwapVertical(colour.y),
                  subgroupQuadSwapDiagonal(gl_FragCoord.x), subgroupQuadBroadcast(float(gl_HelperInvocation), 2));
    target.x += float(subgroupAdd(uint(target.y > -1000)) != before);
}
