// --groups 8,8 --group-size 16,16: floats=16384 floats=16384 floats=16384 i32=128
kernel void matmul_plain(global float *restrict c, global const float *restrict a, global const float *restrict b, int n)
{
    int column = get_global_id(0), row = get_global_id(1);
    float sum = 0;
    for (int k = 0; k < n; k++)
        sum += a[row * n + k] * b[k * n + column];
    c[row * n + column] = sum;
}
