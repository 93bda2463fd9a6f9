/* What glslang translates wrongly, with no error, and we do not repair. */
#pragma once

#include "cli/instructions.h"

/* Of glslang's SPIR-V before it is optimised. `path` is the source's. */
void refuse_faulty_spirv(Arena *arena, Definitions module, const char *path);
