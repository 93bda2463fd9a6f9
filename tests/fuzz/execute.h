/* Runs any code object on the simulator, briefly, with something of the right kind at each of its arguments. */
#pragma once

#include "sim/sim.h"

/* Dispatches or draws; a vertex shader follows its fragment shader in `elf`. Returns false, with the cause in the
 * result, if the object is refused or its code faults. */
bool execute_object(const void *elf, size_t size, sim_result *result);
