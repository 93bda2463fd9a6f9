// --groups 256 --group-size 256: floats=65536 floats=65536 f32=2.5 u32=65000
kernel void saxpy(global float *restrict y, global const float *restrict x, float a, uint n)
{
    size_t i = get_global_id(0);
    if (i < n)
        y[i] = a * x[i] + y[i];
}
