/* The built-in functions that these kernels use, for LLVM's AMDGPU back end, as a device library would define them. The
 * grid comes from the hidden arguments, and has whole workgroups. */
#define BUILT_IN static inline __attribute__((always_inline, overloadable))
#define HIDDEN(type, offset) ((constant type *)((constant char *)__builtin_amdgcn_implicitarg_ptr() + (offset)))
#define ON_AXIS(name) (axis == 0 ? name##_x() : axis == 1 ? name##_y() : name##_z())

BUILT_IN size_t get_local_id(uint axis)
{
    return ON_AXIS(__builtin_amdgcn_workitem_id);
}
BUILT_IN size_t get_group_id(uint axis)
{
    return ON_AXIS(__builtin_amdgcn_workgroup_id);
}
BUILT_IN size_t get_local_size(uint axis)
{
    return HIDDEN(ushort, 12)[axis];
}
BUILT_IN size_t get_global_size(uint axis)
{
    return HIDDEN(uint, 0)[axis] * (uint)get_local_size(axis);
}

BUILT_IN size_t get_global_id(uint axis)
{
    uint id = (uint)get_group_id(axis) * (uint)get_local_size(axis) + (uint)get_local_id(axis);
    return id + HIDDEN(ulong, 40)[axis];
}

BUILT_IN void barrier(uint flags)
{
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup", "local");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup", "local");
}

BUILT_IN uint atomic_add(local uint *p, uint x)
{
    return __scoped_atomic_fetch_add(p, x, __ATOMIC_RELAXED, __MEMORY_SCOPE_WRKGRP);
}
BUILT_IN uint atomic_add(global uint *p, uint x)
{
    return __scoped_atomic_fetch_add(p, x, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
}
BUILT_IN int clamp(int x, int low, int high)
{
    return __builtin_elementwise_min(__builtin_elementwise_max(x, low), high);
}
BUILT_IN float native_rsqrt(float x)
{
    return __builtin_amdgcn_rsqf(x);
}
