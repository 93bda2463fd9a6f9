#version 450
#extension GL_EXT_demote_to_helper_invocation : require
#extension GL_EXT_terminate_invocation : require
// with
// has buffer_atomic_add_u32 ... quad_perm ... s_cbranch_execz (\S+)\s*exp mrt0 v.* done\s*s_endpgm\s*\1:\s*exp mrt0 off, off, off, off done
layout(binding = 0) buffer Out { uint count; };
layout(location = 0) in vec3 at;
layout(location = 0) out vec4 colour;

void main()
{
    uint sum = 0;
    for (float x = at.x; x < 8; x++) {
        if (x > at.y)
            demote;
        sum += atomicAdd(count, 1);
        if (x > at.z)
            terminateInvocation;
    }
    colour = vec4(fwidth(at.x), sum, helperInvocationEXT(), 1);
}
