/* What the fuzz targets share. A target returns on any input, and aborts on a fault of ours. */
#pragma once

#include <stdio.h>
#include <stdlib.h>

#include "wavesmith.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

/* A number below `count`. */
static inline size_t roll(uint64_t *state, size_t count)
{
    *state = *state * UINT64_C(6364136223846793005) + 1;
    return (size_t)(*state >> 33) % count;
}

/* A few bytes can ask for a large image, and clearing that would take most of the fuzzer's time. */
static inline void *allocate_little(void *user, size_t size)
{
    (void)user;
    return size < 1 << 20 ? malloc(size) : NULL;
}

static inline void release_little(void *user, void *memory)
{
    (void)user;
    free(memory);
}

#define LITTLE_MEMORY (&(ws_allocator){allocate_little, release_little, NULL})

static inline void require(bool holds, const char *message)
{
    if (!holds) {
        fprintf(stderr, "finding: %s\n", message);
        abort();
    }
}
