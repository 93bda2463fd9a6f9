// --groups 8,8 --group-size 16,16: words=16384 f32=0.02 i32=64
kernel void mandelbrot(global int *out, float step, int limit)
{
    int column = get_global_id(0), row = get_global_id(1), count = 0;
    float cx = column * step - 2, cy = row * step - 1.25f, x = 0, y = 0;
    while (count < limit && x * x + y * y < 4) {
        float next = x * x - y * y + cx;
        y = 2 * x * y + cy;
        x = next;
        count++;
    }
    out[row * get_global_size(0) + column] = count;
}
