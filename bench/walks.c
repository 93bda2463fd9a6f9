/* Times each walk of the compiler from outside, through the linker's --wrap, so that the library holds no clock.
 *
 * Each compile prints a line of JSON on standard error. A walk's time leaves out that of the walks which it calls.
 * Memory is the pages that a compile is the first to touch; with WAVESMITH_FRESH_PAGES set, that is all that it uses.
 */
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

#include "api/pipeline.h"
#include "backend/passes.h"
#include "ir/validate.h"
#include "object/object.h"
#include "opt/replay.h"
#include "spirv/spirv.h"

#define PASS(name) VOID_WALK(name, (Opt * opt), (opt))
#define VOID_WALK(name, ...) WALK(name, void, __VA_ARGS__)

typedef enum Walk {
#define WALK(name, ...) WALK_##name,
#include "walks.def"
#undef WALK
    WALK_OTHER,
    WALK_COUNT
} Walk;

static const char *const names[WALK_COUNT] = {
#define WALK(name, ...) #name,
#include "walks.def"
#undef WALK
    "other"};

typedef struct Stopwatch {
    Walk running;
    long long since, spent[WALK_COUNT]; /* in nanoseconds */
} Stopwatch;

static _Thread_local Stopwatch watch;

/* Returns the walk that was running. */
static Walk switch_to(Walk walk)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    long long now = time.tv_sec * 1000000000LL + time.tv_nsec;
    Walk before = watch.running;
    watch.spent[before] += now - watch.since;
    watch.since = now;
    watch.running = walk;
    return before;
}

static long touched_bytes(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_minflt * sysconf(_SC_PAGESIZE);
}

static void give_pages_back(Arena *arena)
{
    prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
    mallopt(M_MMAP_THRESHOLD, 128 << 10);
    arena_destroy(arena);
}

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl*,bugprone-macro-parentheses,readability-identifier-naming)
#undef VOID_WALK
#define VOID_WALK(name, parameters, arguments)     \
    __typeof__(name) __real_##name, __wrap_##name; \
    void __wrap_##name parameters                  \
    {                                              \
        Walk outer = switch_to(WALK_##name);       \
        __real_##name arguments;                   \
        switch_to(outer);                          \
    }
#define WALK(name, Result, parameters, arguments)  \
    __typeof__(name) __real_##name, __wrap_##name; \
    Result __wrap_##name parameters                \
    {                                              \
        Walk outer = switch_to(WALK_##name);       \
        Result result = __real_##name arguments;   \
        switch_to(outer);                          \
        return result;                             \
    }
#include "walks.def"

__typeof__(pipeline_from_spirv) __real_pipeline_from_spirv, __wrap_pipeline_from_spirv;

ws_shader __wrap_pipeline_from_spirv(Arena *arena, const void *spirv, size_t size, const ws_options *options)
{
    if (getenv("WAVESMITH_FRESH_PAGES"))
        give_pages_back(arena);
    long touched = touched_bytes();
    switch_to(WALK_OTHER);
    memset(watch.spent, 0, sizeof watch.spent);
    ws_shader shader = __real_pipeline_from_spirv(arena, spirv, size, options);
    switch_to(WALK_OTHER);
    char line[64 * WALK_COUNT], *end = line;
    for (Walk walk = 0; walk < WALK_COUNT; walk++)
        end += sprintf(end, "%s\"%s\": %lld", walk ? ", " : "", names[walk], watch.spent[walk]);
    fprintf(stderr, "{\"memory\": %ld, \"nanoseconds\": {%s}}\n", touched_bytes() - touched, line);
    return shader;
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl*,bugprone-macro-parentheses,readability-identifier-naming)
