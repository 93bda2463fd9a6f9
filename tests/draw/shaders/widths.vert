#extension GL_EXT_shader_explicit_arithmetic_types : require
#ifdef FOR_LAVAPIPE // it has no 16-bit inputs or outputs
#define f16vec3 vec3
#define i16vec2 ivec2
#endif
layout(location = 0) in vec4 position;
layout(location = 1) in vec4 value;
layout(location = 0) out f16vec3 halves;
layout(location = 1) flat out i16vec2 shorts;
layout(location = 2) flat out dvec3 doubles;

void main()
{
    gl_Position = position;
    halves = f16vec3(value);
    shorts = i16vec2(gl_VertexIndex, -300);
    doubles = dvec3(value.wzy) + 1024;
}
