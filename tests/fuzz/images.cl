/* A seed with images, samplers, printf and a variable of the program. */
constant sampler_t nearest = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
global int calls = 3;

kernel void pictures(read_only image2d_t from, sampler_t sampler, write_only image3d_t to, read_only image1d_buffer_t row)
{
    int x = get_global_id(0);
    float4 colour = read_imagef(from, sampler, (float2)(x, 0.5f)) + read_imagef(from, nearest, (int2)(x, calls++));
    write_imagef(to, (int4)(x, 1, 2, 0), colour + read_imagef(row, x) * get_image_width(from));
    if (x < 2)
        printf("%3d: %s %.2v4hlf %#lx\n", x, "colour", colour, (ulong)get_image_depth(to));
}
