// --groups 32 --group-size 256: words=256 words=65536 u32=65536
kernel void histogram(global uint *bins, global const uchar4 *pixels, uint n)
{
    local uint counts[256];
    for (uint i = get_local_id(0); i < 256; i += get_local_size(0))
        counts[i] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint i = get_global_id(0); i < n; i += get_global_size(0)) {
        uchar4 p = pixels[i];
        atomic_add(&counts[(77 * p.x + 150 * p.y + 29 * p.z) >> 8], 1);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint i = get_local_id(0); i < 256; i += get_local_size(0))
        atomic_add(&bins[i], counts[i]);
}
