/* Finds the side effects that glslang would repeat. */
#pragma once

#include "cli/translation.h"

/* Fails at the first one, with its file and line. `text` is what glslang has compiled with `options`, preprocessed. */
void refuse_repeated_effects(Arena *arena, const Translation *t, const char *text, Strings options);
