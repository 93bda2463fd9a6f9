#version 450
layout(local_size_x = 4) in;
layout(constant_id = 3) const uint scale = 1;
layout(push_constant) uniform Push { uint addend; };
layout(set = 0, binding = 0) readonly buffer In { uint source[]; };
layout(set = 0, binding = 1) buffer Out { uint result[]; };

void main()
{
    result[gl_GlobalInvocationID.x] = source[gl_GlobalInvocationID.x] * scale + addend;
}
