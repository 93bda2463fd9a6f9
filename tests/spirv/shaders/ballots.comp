#version 450
#extension GL_KHR_shader_subgroup_ballot : require
// Every third lane votes.
// expect 0:0 u32 [v for i in range(64) for l in [i % wave] for v in ((wave + 2) // 3, l // 3 + 1, (l + 2) // 3, 0, (wave - 1) // 3 * 3, l % 3 == 0, l % 3 == 2 and l + 1 < wave, 1, l, l + 1, wave - l - 1, wave - l, i // wave, 64 // wave)]
layout(local_size_x = 64) in;
layout(binding = 0) buffer Out { uint result[][14]; };

void main()
{
    uint lane = gl_SubgroupInvocationID;
    uvec4 mask = subgroupBallot(lane % 3 == 0);
    result[gl_LocalInvocationIndex] = uint[](
        subgroupBallotBitCount(mask), subgroupBallotInclusiveBitCount(mask), subgroupBallotExclusiveBitCount(mask),
        subgroupBallotFindLSB(mask), subgroupBallotFindMSB(mask), uint(subgroupInverseBallot(mask)),
        uint(subgroupBallotBitExtract(mask, min(lane + 1, gl_SubgroupSize - 1)) && lane + 1 < gl_SubgroupSize),
        subgroupBallotBitCount(gl_SubgroupEqMask), subgroupBallotBitCount(gl_SubgroupLtMask),
        subgroupBallotBitCount(gl_SubgroupLeMask), subgroupBallotBitCount(gl_SubgroupGtMask),
        subgroupBallotBitCount(gl_SubgroupGeMask), gl_SubgroupID, gl_NumSubgroups);
}
