// --groups 64 --group-size 256: words=32768 words=32768
kernel __attribute__((reqd_work_group_size(256, 1, 1))) void scan(global uint2 *out, global const uint2 *in)
{
    local uint sums[2][256];
    uint own = get_local_id(0), side = 0;
    uint2 pair = in[get_global_id(0)];
    sums[0][own] = pair.x + pair.y;
    for (uint step = 1; step < 256; step *= 2, side ^= 1) {
        barrier(CLK_LOCAL_MEM_FENCE);
        sums[side ^ 1][own] = sums[side][own] + (own >= step ? sums[side][own - step] : 0);
    }
    out[get_global_id(0)] = (uint2)(sums[side][own] - pair.y, sums[side][own]);
}
