// --groups 32 --group-size 256: words=16384 words=131072 u32=16
kernel void hash(global ulong *restrict out, global const uint *restrict in, uint length)
{
    size_t i = get_global_id(0);
    ulong h = length;
    for (uint j = 0; j < length; j++) {
        uint word = in[j * get_global_size(0) + i] * 0x9e3779b1u;
        h = (h ^ (word << 13 | word >> 19)) * 0x100000001b3ul;
    }
    for (int round = 0; round < 3; round++)
        h = (h ^ h >> 31) * 0x9e3779b97f4a7c15ul;
    out[i] = h;
}
