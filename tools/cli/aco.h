/* Compiles with ACO, by asking the machine's RADV. That runs on the simulator's device, so no GPU is needed or used. */
#pragma once

#include "cli/explained.h"
#include "cli/jobs.h"

#define COMPILER_NAMES "wavesmith|aco"

/* The simulator's device must be preloaded, so a command that needs ACO runs itself again, and gives that run's exit
 * status. `target` may be NULL. */
bool is_on_radv(void);
int rerun_on_radv(Arena *arena, int argc, char **argv, const char *target);

/* In an environment that puts RADV on the simulator: what this process starts from now on is on RADV, and untraced. */
void keep_radv_to_ourselves(Arena *arena);

/* It lasts as long as the process, and threads may share it. */
const struct Device *open_radv(Arena *arena);

typedef VECTOR(Explained) Programs;

/* `ours` is what compile_job has just made of the modules, and gives the state to assume. The job's numbers become
 * ACO's. Returns the hardware stages, in order. */
Programs compile_with_aco(Arena *arena, const struct Device *radv, ws_compiler *compiler, Job *job,
                          const Modules *modules, ws_pipeline ours, unsigned repeat);
