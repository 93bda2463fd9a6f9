/* Loads a code object into a simulated GPU as the HSA loader would, fills its arguments, and runs it.
 *
 * All that is known of a kernel comes from the ELF's bytes. Every function may be called from any thread. */
#pragma once

#include <stdio.h>

#include "sim/sim.h"
#include "wavesmith_tools.h"

/* A simulator device, and the addresses that have been handed out in it. */
typedef struct Gpu Gpu;

/* Returns NULL when out of memory. */
Gpu *gpu_create(void);
void gpu_destroy(Gpu *gpu);
sim_device *gpu_device(Gpu *gpu);

typedef struct GpuRange {
    uint64_t address, size;
} GpuRange;

/* Shows the caller's memory at a new address, with unmapped space on both sides. `host` is aligned to 8, and has room
 * for `size` rounded up to 4. The address is 0 when out of memory. */
GpuRange gpu_map(Gpu *gpu, void *host, uint64_t size, sim_access access);
void gpu_unmap(Gpu *gpu, GpuRange range);

typedef struct LoadedKernel LoadedKernel;

enum { LAUNCH_MESSAGE_SIZE = 512 };

/* `name` may be NULL if the object has one kernel. On failure returns NULL, and adds the reason to `why`. */
const ws_kernel *choose_kernel(const ws_code_object *object, const char *name, char why[LAUNCH_MESSAGE_SIZE]);

/* Copies the code object. `name` may be NULL if it has one kernel. On failure returns NULL, and says why. */
LoadedKernel *kernel_load(Gpu *gpu, const void *elf, size_t size, const char *name, char why[LAUNCH_MESSAGE_SIZE]);
void kernel_unload(LoadedKernel *kernel); /* takes NULL too */

/* Whether wavesmith made it. */
bool kernel_is_ours(const LoadedKernel *kernel);

const char *kernel_target(const LoadedKernel *kernel);

/* The descriptor or table at a set and binding, or NULL. `kernel` may be NULL. */
const ws_argument *kernel_argument_at(const LoadedKernel *kernel, uint32_t set, uint32_t binding);

/* The parameter of one of our OpenCL kernels, or NULL. */
const ws_argument *kernel_parameter(const LoadedKernel *kernel, uint32_t position);

/* Returns false if the hardware cannot describe the image, or OpenCL has no such format. */
bool make_image_object(const char *target, const ws_argument *parameter, GpuRange range, ws_image image,
                       ws_image_object *object);

/* How a range is seen as a linear image, or through the image's format as a texel buffer. */
typedef struct View {
    ws_image image; /* but for its address. With no format, the range is a plain buffer */
    ws_sampler sampler;
} View;

/* For a sampler that nothing is bound to. */
extern const ws_sampler default_sampler;

/* What a shader finds at one set and binding: one resource, or an array of them. An all-zero range is a missing one. */
typedef struct Binding {
    uint32_t set, binding;
    uint32_t count;
    const GpuRange *buffers;
    const View *views; /* one for each range, or NULL */
} Binding;

/* One explicit argument of an OpenCL or HIP kernel. A pointer is its 8-byte GPU address. A `local` pointer has no
 * bytes, and its size is that of the workgroup memory to give it. */
typedef struct KernelValue {
    const void *bytes;
    size_t size;
    bool is_sampler, is_image; /* then it is the address of that object */
} KernelValue;

typedef struct Launch {
    sim_options options; /* the target comes from the code object */
    uint32_t group_count[3];
    uint32_t group_start[3];

    /* For a shader. Every buffer that it declares and uses must be here. Push constants past the given bytes are zero.
     */
    const Binding *bindings;
    size_t binding_count;
    bool partially_bound; /* lifts that rule: a missing buffer is an empty one */
    const void *push_constants;
    size_t push_constant_size;
    const ws_task_rings *task_rings; /* only a task shader must have them */

    /* For a kernel. Its hidden arguments are filled in. */
    const KernelValue *values;
    size_t value_count;
    uint32_t group_size[3]; /* all 0 for the size that the kernel requires */
    uint32_t global_offset[3];
    uint32_t dimensions; /* at least; an axis that is longer than 1 counts anyway */
    uint32_t dynamic_lds_bytes;
    FILE *printed; /* gets the text of printf, unless it is NULL */
} Launch;

/* Returns false if the launch is refused or the kernel faults; result->fault.message says why. */
bool kernel_launch(const LoadedKernel *kernel, const Launch *launch, sim_result *result);
