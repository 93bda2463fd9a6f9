// A point for each vertex of each instance, which records all that it is given.
layout(location = 0) in vec4 floats[FLOATS];
layout(location = FLOATS) in uvec4 unsigned_numbers;
layout(location = FLOATS + 1) in ivec3 signed_numbers;
layout(location = FLOATS + 2) in vec4 by_instance[3];
layout(location = 0) out vec4 colour;

void main()
{
    pixel = ivec2(gl_VertexIndex % SIDE, gl_InstanceIndex);
    [[unroll]] for (int i = 0; i < FLOATS; i++)
        put(floats[i]);
    put(vec4(unsigned_numbers));
    put(vec3(signed_numbers));
    put(by_instance[0]);
    put(by_instance[1]);
    put(by_instance[2]);
    colour = vec4(gl_VertexIndex, gl_BaseVertex, gl_BaseInstance, gl_DrawID);
    gl_Position = vec4((vec2(pixel) + 0.5) * 2 / SIDE - 1, 0, 1);
    gl_PointSize = 1;
}
