layout(local_size_x = 16, local_size_y = 4) in;

void main()
{
    pixel = ivec2(gl_GlobalInvocationID);
    load_and_store();
    update();
}
