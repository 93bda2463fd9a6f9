/* Gives HLSL's meaning to what glslang translates with GLSL's. Each function rewrites the module in a file. */
#pragma once

#include "cli/translation.h"

/* Arithmetic, the layout of buffers, and the interface. The module must not have been optimised, for folding would use
 * the wrong meaning. */
void repair_operations(Arena *arena, const Translation *t);

/* The size of a ByteAddressBuffer. Functions must have been inlined, so that each buffer is known by its name. */
void repair_buffer_sizes(Arena *arena, const char *path, const HlslOutline *outline);

/* Decorates every choice from an array of resources as NonUniform. Functions must have been inlined. */
void mark_non_uniform_indices(Arena *arena, const char *path);
