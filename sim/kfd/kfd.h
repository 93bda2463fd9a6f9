/* A stand-in for Linux's amdkfd driver and one GPU, in the process that uses them. docs/rocm.md describes it.
 *
 * The device is a file in memory. Every descriptor for /dev/kfd or the render node is a copy of that file's, so the
 * runtime maps buffers and doorbells with a plain mmap. Each request returns 0 or an errno. */
#pragma once

#include <linux/kfd_ioctl.h>
#include <stdio.h>

#include "isa/target.h"
#include "sim/chips.h"
#include "sim/sim.h"
#include "sim/stand_in.h"
#include "support/bits.h"

enum { GPU_ID = 0x5753, RENDER_MINOR = 128, PAGE_BYTES = 4096, MAX_QUEUES = 128 };

/* Where things lie in the device's file. */
enum { DOORBELL_OFFSET = 0, DOORBELL_BYTES = 2 * PAGE_BYTES, MAILBOX_OFFSET = 1 << 16, FIRST_BUFFER_OFFSET = 1 << 20 };

#define VIDEO_MEMORY_BYTES (UINT64_C(4) << 30)

typedef struct Gpu {
    const Target *target;
    const sim_chip *chip;
    sim_device *simulator;
    int file;
    uint64_t *doorbells; /* one for each queue */
} Gpu;

/* ---- ioctl.c ---- */

/* Makes it at the first call. */
const Gpu *the_gpu(void);
/* Ends the process, as the runtime does after a fault on a real GPU. */
_Noreturn void give_up(const char *format, ...) __attribute__((format(printf, 1, 2)));
uint64_t nanoseconds(void);

/* ---- topology.c. A path is relative to sysfs's topology folder, and starts with a slash ---- */

/* NULL if there is no such file. */
FILE *topology_open(const char *path);
/* How many folders, named from 0, this one holds. */
unsigned topology_count(const char *path);

/* ---- memory.c ---- */

int allocate_buffer(struct kfd_ioctl_alloc_memory_of_gpu_args *request);
int free_buffer(const struct kfd_ioctl_free_memory_of_gpu_args *request);
int map_buffer(struct kfd_ioctl_map_memory_to_gpu_args *request);
int unmap_buffer(struct kfd_ioctl_unmap_memory_from_gpu_args *request);

/* ---- events.c ---- */

int create_event(struct kfd_ioctl_create_event_args *request);
int destroy_event(uint32_t id);
int set_event(uint32_t id, bool is_set);
int wait_for_events(struct kfd_ioctl_wait_events_args *request);

/* ---- queue.c ---- */

int create_queue(struct kfd_ioctl_create_queue_args *request);
int update_queue(const struct kfd_ioctl_update_queue_args *request);
int destroy_queue(uint32_t id);
