/* Where the rest of the simulator calls the checker. */
#pragma once

#include "sim/check.h"
#include "sim/wave.h"
#include "support/probe.h"

static inline struct BugChecker *checker_of(const Wave *wave)
{
    return wave->group->run->checker;
}

/* checker.c */
bool sim_start_checker_if_asked(sim_device *device);
void sim_free_checker(struct BugChecker *checker);
void sim_begin_checked_run(const Run *run);
void sim_end_checked_run(const Run *run);

/* probes.c */
void sim_run_probe(Wave *wave, const Step *step, uint64_t address);

/* commands.c. Sees those accesses that have no probes, and are known to be the program's wish all the same. */
void sim_check_unprobed(Wave *wave, const Step *step, uint8_t *const *hosts, uint64_t lanes, unsigned bytes);

/* What the hardware uses for a command, outside the source of its shaders. */
typedef enum FixedUse { USE_ARGUMENTS, USE_INDICES, USE_VERTICES, USE_COLOUR, USE_DEPTH, USE_STENCIL } FixedUse;

/* Within a command, whose `name` is as in sim_options. */
void sim_check_fixed_use(struct BugChecker *checker, FixedUse use, const char *name, const void *host, uint64_t size);
