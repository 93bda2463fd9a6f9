/* Marks the operators of HLSL that glslang would give another meaning. */
#pragma once

#include "cli/hlsl_outline.h"

/* The mark is a factor of firstbitlow(OPERATOR_MARK). That is 1, which glslang does not work out. */
enum { OPERATOR_MARK = 0x5eed0002 };

/* The preprocessed text that was outlined, with its marks. NULL if it needs none. */
const char *mark_operators(Arena *arena, const char *text, const HlslOutline *outline, bool has_16_bits);
