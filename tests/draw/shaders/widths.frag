#extension GL_EXT_shader_explicit_arithmetic_types : require
#ifdef FOR_LAVAPIPE // it has no 16-bit inputs or outputs
#define f16vec3 vec3
#define f16vec4 vec4
#define i16vec2 ivec2
#define i16vec4 ivec4
#endif
layout(location = 0) in f16vec3 halves;
layout(location = 1) flat in i16vec2 shorts;
layout(location = 2) flat in dvec3 doubles;
layout(location = 0) out vec4 floats;
layout(location = 1) out f16vec4 half_target;
layout(location = 2) out i16vec4 short_target;

void main()
{
    floats = vec4(doubles - 1024, halves.y);
    half_target = halves.zyxx;
    short_target = i16vec4(shorts, -shorts);
}
