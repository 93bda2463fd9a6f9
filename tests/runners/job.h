/* One dispatch, as runners.py sends it to a runner's standard input. The answer is the final bytes of each buffer.
 * A runner that cannot answer says why on standard error, and exits. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* Its bytes are followed by at least one zero, so text is terminated. */
typedef struct Blob {
    uint32_t size;
    void *bytes;
} Blob;

typedef enum BufferKind {
    BUFFER_STORAGE,
    BUFFER_UNIFORM,
    BUFFER_POINTER, /* reached by its address, which goes into the push constants at the offset `binding` */
} BufferKind;

typedef struct JobBuffer {
    struct {
        uint32_t kind, set, binding, index;
    } place;
    Blob data;
} JobBuffer;

typedef struct JobConstant {
    uint32_t id, size;
    uint64_t bits;
} JobConstant;

enum { JOB_MAX_BUFFERS = 256, JOB_MAX_SETS = 8, JOB_PUSH_BYTES = 256 };

typedef struct Job {
    struct {
        uint32_t wave_size, groups[3];
        uint32_t flags, max_vgprs, max_sgprs; /* for our compiler */
        uint32_t seed, budget;                /* for the simulator */
        uint32_t buffer_count;
    } settings;
    Blob spirv, entry, target, skip, constants;
    uint8_t push[JOB_PUSH_BYTES];
    JobBuffer buffers[JOB_MAX_BUFFERS]; /* in order of set, binding and index, with no gaps among the indices */
} Job;

/* Returns false at the end of the input. */
bool job_receive(Job *job);

/* Sends the buffers back, and frees the job's memory. */
void job_answer(Job *job);

_Noreturn void give_up(const char *format, ...) __attribute__((format(printf, 1, 2)));
