/* Reads a SPIR-V module into the IR. */
#pragma once

#include "ir/ir.h"

/* Uses the options' entry, specs and wave size, which must be 32 or 64. */
IrProgram spirv_read(Arena *arena, const void *bytes, size_t size, const ws_options *options);
