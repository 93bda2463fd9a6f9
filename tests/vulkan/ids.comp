#version 450
#extension GL_KHR_shader_subgroup_basic : require
layout(local_size_x = 1) in;
layout(set = 0, binding = 1) buffer Out { uint result[]; };

void main()
{
    result[gl_WorkGroupID.x] = gl_SubgroupSize * 100 + gl_NumWorkGroups.x * 10 + gl_WorkGroupID.y;
}
