/* Images and samplers that ROCm's OpenCL has made. */

kernel void shapes(global int *o, image1d_t a, image1d_buffer_t b, image1d_array_t c, image2d_t d, image2d_array_t e,
                   image3d_t f, image2d_depth_t g)
{
    const sampler_t edge = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
    int i = *o;
    *o++ = read_imagei(a, edge, 99 * i).x, *o++ = read_imagei(b, i).x, *o++ = read_imagei(c, (int2)(i, 2)).x;
    *o++ = read_imagei(d, edge, (int2)(-i, i)).x, *o++ = read_imagei(e, edge, (float4)(i, 1, 1.6f, 0)).x;
    *o++ = read_imagei(f, (int4)(i, 0, 2, 0)).x, *o++ = read_imagef(g, edge, (int2)(i, 1));
    *o++ = get_image_width(a), *o++ = get_image_width(b), *o++ = get_image_array_size(c);
    *o++ = get_image_width(d), *o++ = get_image_height(d), *o++ = get_image_array_size(e), *o++ = get_image_depth(f);
    *o++ = get_image_channel_order(b), *o++ = get_image_channel_data_type(b);
    *o++ = get_image_channel_order(g), *o++ = get_image_channel_data_type(g);
}

/* The place is in 4096ths, and the colour in quarters. */
kernel void look(global int2 *io, image3d_t image, sampler_t sampler)
{
    float4 at = (float4)(convert_float2(io[0]), io[1].x, 0) / 4096;
    io[0] = convert_int2(4 * read_imagef(image, sampler, at).xw);
}

kernel void paint(write_only image2d_t out)
{
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(out, at, (float4)(at.x / 255.f, at.y / 255.f, -1, 2));
}

kernel void negate(read_write image3d_t volume)
{
    int4 at = (int4)(get_global_id(0), get_global_id(1), get_global_id(2), 0);
    write_imagei(volume, at, -read_imagei(volume, at));
}

kernel void fill(write_only image1d_buffer_t row)
{
    write_imagei(row, get_global_id(0), (int4)(100 * ((int)get_global_id(0) - 2)));
}
