/* The checker, which finds bugs in the source of shaders that were compiled with WS_EMIT_PROBES. While it is on, a
 * device runs one workgroup at a time. While it is off, all but the first of these functions do nothing. */
#pragma once

#include "sim/sim.h"

/* If this names a file, every new device appends its findings to it, and drivers give their shaders probes. */
#define SIM_CHECK_VARIABLE "WAVESMITH_SIM_CHECK"

/* Before the device's first work. Each finding is a line of JSON, as in docs/check.md, which goes to a copy of the
 * descriptor. Returns false when out of memory or descriptors. */
bool sim_start_checker(sim_device *device, int file);

bool sim_is_checking(const sim_device *device);

/* Says that all work so far ends before any more begins, as at a pipeline barrier. */
void sim_note_barrier(sim_device *device);

/* The dispatches and draws between these are one command, as those of a task shader and of its meshes are. They nest.
 */
void sim_begin_command(sim_device *device);
void sim_end_command(sim_device *device);

/* Says that the command processor reads the arguments of an indirect command. `name` is as in sim_options. */
void sim_note_arguments(sim_device *device, const char *name, const void *host, uint64_t size);

/* Fills new memory with a pattern by which the checker knows that nothing has written it. */
void sim_poison(const sim_device *device, void *host, uint64_t size);
