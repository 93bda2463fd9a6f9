/* Runs any code object on the simulator, briefly, with something of the right kind at each of its arguments. */
#pragma once

#include "sim/sim.h"

/* This byte of an ELF header is padding. Its lowest bit turns the checker on, and the others choose a draw's state. */
enum { CHOICE_BYTE = 15 };

/* Dispatches one object, or draws with those of a pipeline, which follow each other in `elf`. Returns false, with the
 * cause in the result, if an object is refused or its code faults. */
bool execute_object(const void *elf, size_t size, sim_result *result);
