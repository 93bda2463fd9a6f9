/* Source lines for ACO's code. */
#pragma once

#include "cli/jobs.h"
#include "cli/profile.h"

/* `x` is the program of a job that ends in `stage`. It gets lines if its modules have some, or else perhaps a caveat
 * that says why not. This process must be on RADV. */
void add_aco_lines(Explained *x, ws_compiler *compiler, const Job *job, const Modules *modules, ws_stage stage);

/* Saves them for each program of ACO's in a trace. The environment must still be the traced program's. */
void save_aco_lines(Arena *arena, ws_compiler *compiler, const char *folder);
