layout(local_size_x = 8, local_size_y = 8) in;

void main()
{
    pixel = ivec2(gl_GlobalInvocationID);
    sample_explicitly();
    fetch_and_gather();
    query();
}
