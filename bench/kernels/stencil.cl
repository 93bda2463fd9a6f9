// --groups 16,16 --group-size 16,16: floats=65536 floats=65536 i32=256 i32=256
kernel void stencil(global float *restrict out, global const float *restrict in, int width, int height)
{
    int x = get_global_id(0), y = get_global_id(1), i = y * width + x;
    if (x == 0 || y == 0 || x >= width - 1 || y >= height - 1)
        return;
    out[i] = 0.5f * in[i] + 0.125f * (in[i - 1] + in[i + 1] + in[i - width] + in[i + width]);
}
