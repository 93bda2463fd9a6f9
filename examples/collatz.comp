// How many steps each number from 1 up takes to reach 1, when even numbers are halved and odd ones become 3n + 1.
// The lanes leave the loop on different trips.
#version 450

layout(local_size_x = 32) in;
layout(set = 0, binding = 0) writeonly buffer Result { uint steps[]; };

void main()
{
    uint count = 0;
    for (uint n = gl_GlobalInvocationID.x + 1; n != 1; count++)
        n = n % 2 == 0 ? n / 2 : 3 * n + 1;
    steps[gl_GlobalInvocationID.x] = count;
}
