#version 450
// Constants size the workgroup and an array, and a binding that only dead code writes keeps its contents.
// options --spec 0=4 --spec 1=-3 --spec 2=false --spec 3=0.25 --spec 77=1
// buffer 0:1 i32 [7]
// expect 0:0 f32 [(-3 * 5 + 9 + i) * 0.25 for i in range(4)] + [0]
// expect 0:1 i32 [7]
layout(local_size_x_id = 0) in;
layout(constant_id = 1) const int factor = 1;
layout(constant_id = 2) const bool overwrite = true;
layout(constant_id = 3) const float scale = 1;
layout(constant_id = 4) const int untouched = 9;
const int length = int(gl_WorkGroupSize.x) + 1;
const ivec2 both = ivec2(factor * length, untouched);
layout(binding = 0) buffer Out { float result[]; };
layout(binding = 1) buffer Other { int other; };

void main()
{
    int values[length];
    for (int i = 0; i < values.length(); i++)
        values[i] = both.x + both.y + i;
    result[gl_LocalInvocationIndex] = values[gl_LocalInvocationIndex] * scale;
    if (overwrite)
        other = 0;
}
