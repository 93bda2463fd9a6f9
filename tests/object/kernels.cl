/* Two kernels, a table of pointers that needs relocating, and hidden arguments. */
constant int first[2] = {1, 2}, second[2] = {3, 4};
constant int *constant tables[2] = {first, second};

kernel void look_up(global int *out, int which)
{
    out[__builtin_amdgcn_workitem_id_x()] = tables[which][1] + __builtin_amdgcn_workgroup_size_x();
}

__attribute__((reqd_work_group_size(8, 4, 2))) kernel void clear(global int *out)
{
    *out = 0;
}
