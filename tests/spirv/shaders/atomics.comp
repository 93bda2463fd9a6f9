#version 450
#extension GL_EXT_shader_atomic_int64 : require
#extension GL_EXT_shader_atomic_float : require
#extension GL_EXT_shader_atomic_float2 : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_KHR_memory_scope_semantics : require
// options --groups 2,1,1
// buffer 0:0 i32 [0, 0, 0, -1, 0, 0, 5, 0, 0, 0]
// expect 0:0 i32 [sum(range(80)), -40, 39, 0xFFFF0000 - (1 << 32), 0xFFFF, 80, 6, 1, 123, 0]
// expect 0:0 u64 [80 << 33, 79 << 40]
// expect 0:0 f64 [40, -79]
// expect 0:0 f32 [20, 79]
layout(local_size_x = 40) in;
layout(binding = 0) buffer Out {
    int sum, least, most, cleared, set, flipped, swapped, winners, stored, padding;
    uint64_t wide_sum, wide_most;
    double double_sum, double_least;
    float float_sum, float_most;
};

void main()
{
    int i = int(gl_GlobalInvocationID.x);
    atomicAdd(sum, i);
    atomicMin(least, i - 40);
    atomicMax(most, i - 40);
    atomicAnd(cleared, ~(1 << i % 16));
    atomicOr(set, 1 << i % 16);
    atomicXor(flipped, i + 1);
    if (atomicCompSwap(swapped, 5, 6) == 5)
        atomicAdd(winners, atomicLoad(swapped, gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsAcquire) - 5);
    atomicStore(stored, 123, gl_ScopeDevice, gl_StorageSemanticsBuffer, gl_SemanticsRelease);
    atomicAdd(wide_sum, 1ul << 33);
    atomicMax(wide_most, uint64_t(i) << 40);
    atomicAdd(double_sum, 0.5);
    atomicMin(double_least, -i);
    atomicAdd(float_sum, 0.25);
    atomicMax(float_most, i);
}
