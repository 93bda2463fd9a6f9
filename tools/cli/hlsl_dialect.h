/* Brings HLSL as people write it within glslang's reach. */
#pragma once

#include "cli/translation.h"

/* Adds a macro for each newer type or function that the source uses and does not define. Returns whether one is a
 * 16-bit type. */
bool define_newer_names(Arena *arena, const HlslOutline *outline, Strings *macros);

/* Adds a macro for each attribute that is not in lower case, as in [NumThreads(8, 8, 1)]. */
void define_attribute_spellings(Arena *arena, const HlslOutline *outline, Strings *macros);

/* Makes rewritten copies of the source files the input, if glslang or its preprocessor needs them. Returns whether it
 * does. */
bool rewrite_sources(Arena *arena, Translation *t, const char *preprocessed);

/* Fails if glslang's messages say that it passed over an operation, or an attribute that changes what the shader does.
 */
void refuse_omissions(Arena *arena, const Translation *t, const char *messages);
