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

static inline bool one_in(uint64_t *state, size_t count)
{
    return roll(state, count) == 0;
}

/* An input is one file, or several of one format in a row. */
enum { MOST_FILES = 8 };

typedef struct Files {
    struct {
        const uint8_t *bytes;
        size_t size;
    } items[MOST_FILES];
    size_t count;
} Files;

/* Cuts it wherever its first four bytes come again. */
Files split_input(const uint8_t *data, size_t size);

/* The largest that is read from a file. */
enum { LARGEST_INPUT = 1 << 20 };

size_t read_input(const char *path, uint8_t bytes[LARGEST_INPUT]);

/* A target names each kind of thing that it has done without an error, so that a test can tell that seeds get there.
 * The name must last. */
void reach(const char *goal);
unsigned times_reached(const char *goal);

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
