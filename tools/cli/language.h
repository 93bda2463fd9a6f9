/* Tells a shader file's language and stage. */
#pragma once

#include "cli/files.h"

typedef enum Language {
    LANGUAGE_UNKNOWN,
    LANGUAGE_BINARY,
    LANGUAGE_ASSEMBLY,
    LANGUAGE_GLSL,
    LANGUAGE_HLSL,
    LANGUAGE_OPENCL,
    LANGUAGE_SLANG,
    LANGUAGE_WGSL,
} Language;

#define LANGUAGE_NAMES "spirv|spvasm|glsl|hlsl|opencl|slang|wgsl" /* from LANGUAGE_BINARY on */
#define SOURCE_STAGES "comp|vert|frag|geom|tesc|tese|mesh|task|rgen|rint|rahit|rchit|rmiss|rcall"

/* `stated` is the user's word, or LANGUAGE_UNKNOWN. What is not recognised counts as binary, so that the compiler says
 * what is wrong with it. */
Language language_of(Arena *arena, const char *path, Bytes bytes, Language stated);

/* The stage in "blur.frag" or "blur.frag.glsl", or NULL. */
const char *stage_in_name(Arena *arena, const char *path);

/* Whether a file that is found in a folder counts as a shader. */
bool is_shader_file(Arena *arena, const char *path);
