/* One launcher is built for each runtime, from launcher.c and the runtime's own file. Any error ends the process. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { MAX_ARGUMENTS = 32 };

typedef enum Kind { BUFFER, WORD, LOCAL, IMAGE, SAMPLER } Kind;

/* One entry of the metadata's `.args`. */
typedef struct Argument {
    Kind kind;
    const char *path; /* of a buffer or an image */
    void *bytes;      /* of either, before and after */
    size_t size;      /* of either, or of workgroup memory */
    uint32_t word;
    struct {
        uint32_t type, order, channel_type, size[3];
    } image; /* in OpenCL's numbers, as is the sampler */
    struct {
        uint32_t is_normalised, addressing, filter;
    } sampler;
} Argument;

typedef struct Request {
    const void *elf;
    size_t elf_size;
    const char *kernel;
    uint32_t group_count[3], group_size[3];
    Argument arguments[MAX_ARGUMENTS];
    uint32_t argument_count;
} Request;

/* Unless the runtime's status is 0. */
void check(long status, const char *call);
#define CHECK(function, ...) check(function(__VA_ARGS__), #function)

/* Returns the name that the runtime gives its GPU. */
const char *start_runtime(void);
void launch(const Request *request);
