/* A stand-in for Linux's amdgpu driver, on which an unmodified RADV runs: one device, with the simulator for a GPU.
 * Each function that serves an ioctl returns 0 or an errno value. */
#pragma once

#include <libdrm/amdgpu_drm.h>
#include <sys/types.h>

#include "sim/amdgpu/queue.h"
#include "sim/stand_in.h"

typedef struct Kernel {
    const sim_chip *chip;
    sim_device *device;
    int memory; /* a file that holds every buffer. Opening it again is opening the device */
    /* The bytes of it that buffers have taken. It lies in the first page, so a forked process takes other ones. */
    _Atomic off_t *used;
} Kernel;

/* Starts it on first use. Returns NULL, having said why, if that failed. */
const Kernel *the_kernel(void);

int answer_query(const Kernel *kernel, void *argument); /* info.c */

/* buffers.c */
int create_buffer(const Kernel *kernel, void *argument);
int adopt_host_memory(const Kernel *kernel, void *argument);
int close_buffer(const Kernel *kernel, void *argument);
int find_buffer_offset(const Kernel *kernel, void *argument);
int change_mapping(const Kernel *kernel, void *argument);
int export_buffer(const Kernel *kernel, void *argument);
int import_buffer(const Kernel *kernel, void *argument);
int describe_buffer(const Kernel *kernel, void *argument);
int serve_metadata(const Kernel *kernel, void *argument);

/* sparse.c. `offset` is where the pages to map are in the device's file, or 0. */
enum { NOT_SPARSE = -1 };
int change_sparse_mapping(const Kernel *kernel, const struct drm_amdgpu_gem_va *request, off_t offset);

/* submit.c */
int serve_context(const Kernel *kernel, void *argument);
int submit(const Kernel *kernel, void *argument);
int wait_for_submission(const Kernel *kernel, void *argument);
