// --groups 64 --group-size 256: floats=64 floats=131072 local=1024 u32=131072
kernel void reduction(global float *sums, global const float *in, local float *partial, uint n)
{
    uint own = get_local_id(0);
    float sum = 0;
    for (uint i = get_global_id(0); i < n; i += get_global_size(0))
        sum += in[i];
    partial[own] = sum;
    for (uint half_size = get_local_size(0) / 2; half_size; half_size /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (own < half_size)
            partial[own] += partial[own + half_size];
    }
    if (own == 0)
        sums[get_group_id(0)] = partial[0];
}
