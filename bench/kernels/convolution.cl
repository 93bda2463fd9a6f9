// --groups 8,8 --group-size 16,16: floats=16384 floats=16384 floats=25 i32=128 i32=128
kernel void convolution(global float *restrict out, global const float *restrict in, constant float *weights, int width,
                        int height)
{
    int x = get_global_id(0), y = get_global_id(1);
    float sum = 0;
    for (int dy = -2; dy <= 2; dy++)
        for (int dx = -2; dx <= 2; dx++)
            sum += weights[5 * dy + dx + 12] * in[clamp(y + dy, 0, height - 1) * width + clamp(x + dx, 0, width - 1)];
    out[y * width + x] = sum;
}
