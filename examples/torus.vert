#version 450
// A torus of RINGS x SIDES quads, made from the vertex index alone: draw 6 x 64 x 32 = 12288 vertices.
const int RINGS = 64, SIDES = 32;
const ivec2 CORNERS[6] = {{0, 0}, {1, 0}, {1, 1}, {0, 0}, {1, 1}, {0, 1}};

layout(location = 0) out vec3 normal;
layout(location = 1) out vec2 surface;

void main()
{
    int quad = gl_VertexIndex / 6;
    surface = vec2(ivec2(quad % RINGS, quad / RINGS) + CORNERS[gl_VertexIndex % 6]) / vec2(RINGS, SIDES);
    vec2 c = cos(radians(360) * surface), s = sin(radians(360) * surface);
    mat3 tilt = mat3(0.94, -0.34, 0, 0.2, 0.54, -0.82, 0.28, 0.77, 0.57);
    normal = tilt * vec3(c.x * c.y, s.x * c.y, s.y);
    vec3 position = tilt * vec3(c.x, s.x, 0) + 0.42 * normal + vec3(0, 0, 4);
    gl_Position = vec4(2.4 * position.xy, position.z - 1, position.z);
}
