/* What a kernel may ask of its surroundings: clang's builtins on the GPU, and test_llvm.c's threads on the host. */
#pragma once

#include <stdint.h>

enum { GROUP_SIZE = 128, GROUP_COUNT = 3, ITEM_COUNT = GROUP_SIZE * GROUP_COUNT, ROW_WORDS = 32, INPUT_WORDS = 4096 };

#ifdef __AMDGCN__

#define GLOBAL __attribute__((address_space(1)))
#define SHARED static __attribute__((address_space(3), loader_uninitialized))
#define ENTRY __attribute__((amdgpu_kernel, visibility("protected"), amdgpu_flat_work_group_size(1, GROUP_SIZE)))

#define local_id() __builtin_amdgcn_workitem_id_x()
#define group_id() __builtin_amdgcn_workgroup_id_x()
#define local_size() __builtin_amdgcn_workgroup_size_x()
#define group_count() (*(const __attribute__((address_space(4))) uint32_t *)__builtin_amdgcn_implicitarg_ptr())
#define wave_size() __builtin_amdgcn_wavefrontsize()
#define wave_ballot(condition) __builtin_amdgcn_ballot_w64(condition)
#define wave_read(value, lane) ((uint32_t)__builtin_amdgcn_readlane(value, lane))

static inline void barrier(void)
{
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

#else

#define GLOBAL
#define SHARED static /* workgroups run one after another */
#define ENTRY

uint32_t local_id(void);
uint32_t group_id(void);
uint32_t wave_size(void);
#define local_size() GROUP_SIZE
#define group_count() GROUP_COUNT

/* The whole workgroup must reach each of these together. */
void barrier(void);
uint64_t wave_ballot(int condition);
uint32_t wave_read(uint32_t value, uint32_t lane);

#endif

/* `output` has a row for each work-item, and then one that they share. */
#define KERNEL(name) \
    ENTRY void name(const GLOBAL uint32_t *restrict input, GLOBAL uint32_t *restrict output, uint32_t n)

#define EACH_KERNEL(X) \
    X(geometry)        \
    X(integers)        \
    X(wide_integers)   \
    X(narrow_integers) \
    X(floats)          \
    X(doubles)         \
    X(halves)          \
    X(control_flow)    \
    X(private_array)   \
    X(shared_memory)   \
    X(atomics)         \
    X(waves)           \
    X(matrix_product)

#define DECLARE_KERNEL(name) KERNEL(name);
EACH_KERNEL(DECLARE_KERNEL)
