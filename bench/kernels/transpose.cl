// --groups 16,16 --group-size 16,16: floats=65536 floats=65536 u32=256
kernel void transpose(global float *out, global const float *in, uint n)
{
    local float tile[16][17];
    uint x = get_local_id(0), y = get_local_id(1), left = get_group_id(0) * 16, top = get_group_id(1) * 16;
    tile[y][x] = in[(top + y) * n + left + x];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[(left + y) * n + top + x] = tile[x][y];
}
