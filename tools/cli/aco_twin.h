/* A shader's twin: ACO's code for it when Mesa is asked to keep lines, which is not quite the code that ships. */
#pragma once

#include "cli/explained.h"

/* The column that each OpLine of the module must have. It shows that Mesa's records are where we take them to be. */
#define TWIN_COLUMN UINT32_C(0x7717)

/* `spirv` has OpLines whose lines count from 1 into `places`. This process must be on RADV. Returns NULL and sets `why`
 * if there is no twin. */
sim_listing *compile_twin(Arena *arena, Bytes spirv, const ws_place *places, size_t place_count,
                          const Settings *settings, const char **why);
