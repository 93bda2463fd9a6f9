// Linking removes `unread`, moves `constant` into the fragment shader, and packs the rest.
layout(location = 0) in vec4 position;
layout(location = 1) in vec4 value;
layout(location = 0) out vec3 perspective;
layout(location = 0, component = 3) out float beside;
layout(location = 1) out vec4 unread;
layout(location = 2) noperspective out vec2 linear;
layout(location = 3) flat out ivec2 number;
layout(location = 4) out vec4 constant;
layout(location = 5) out Block { mat2 matrix; flat float first; float list[3]; } block;
layout(location = 20) centroid out vec2 centred;
layout(location = 21) noperspective centroid out float linear_centred;
layout(location = 22) out vec2 sampled;
layout(location = 23) noperspective out float linear_sampled;
invariant gl_Position;

void main()
{
    gl_Position = position;
    perspective = value.xyz;
    beside = value.w;
    unread = sin(value);
    linear = value.zx;
    number = ivec2(gl_VertexIndex, -7);
    constant = vec4(0.25, value.x, 1, 0);
    block.matrix = mat2(value.yxwz);
    block.first = value.y;
    for (int i = 0; i < 3; i++)
        block.list[i] = value[i] * (i + 1);
    centred = sampled = value.xy;
    linear_centred = linear_sampled = value.z;
}
