/* Our own definitions of the intrinsics that glslang gets wrong, where a macro alone cannot mend them. */
#pragma once

#include "cli/hlsl_outline.h"

/* HLSL that defines those which the source calls. Empty if it calls none. */
const char *hlsl_prelude(Arena *arena, const HlslOutline *outline);

/* Whether it is a byte buffer's StoreN. With one, the prelude has wavesmith_holdN(address, value), which returns the
 * address and leaves the value in wavesmith_heldN. */
bool is_wide_store(Token name);
