/* Turns whatever kind of shader file the user has into SPIR-V. */
#pragma once

#include "cli/hlsl_slots.h"
#include "cli/includes.h"
#include "cli/language.h"

typedef struct SourceOptions {
    Language language;
    Strings preprocessor;      /* "-Ifolder", "-Dname=value" and "-Uname" */
    Strings translator;        /* the user's other options for it */
    const char *stage;         /* by glslang's name; NULL to take it from the file */
    const char *default_stage; /* for a file whose name has none; or NULL */
    bool debug;                /* keep source lines in the module */
    bool uses_dxc;
    bool is_specialised;  /* by --spec */
    bool takes_any_entry; /* of HLSL that has several, and no main */
    RegisterShifts shifts;
} SourceOptions;

typedef struct Module {
    const char *path;
    Language language;
    Bytes spirv;
    Strings sources;   /* the files that it was made from */
    Copies copies;     /* which its debug information may name in their place */
    const char *text;  /* the source that it was made from, or NULL */
    const char *stage; /* of GLSL or HLSL, or NULL */
    HlslResources resources;
    Strings hlsl_entries;  /* if any would do: all, of which the first was taken */
    bool is_stage_guessed; /* nothing in the source says that it is a compute shader */
    uint32_t wave_size;    /* that the source requires, or 0 */
} Module;

/* `bytes` are the contents of `path`. `entry` may be NULL. The translator's messages go to standard error. */
Module load_module(Arena *arena, const char *path, Bytes bytes, const char *entry, const SourceOptions *options);

/* load_module in two steps, for the stages of a pipeline: each is translated, and then all get their slots at once. */
Module translate_module(Arena *arena, const char *path, Bytes bytes, const char *entry, const SourceOptions *options);
void assign_slots(Arena *arena, Module *modules, size_t count, const SourceOptions *options);

/* The wave size to compile with, given the user's choice. Either may be 0, for the default. Fails if the source
 * requires another. */
uint32_t module_wave_size(Arena *arena, const Module *module, uint32_t chosen);

/* What to add to a message that refuses the module, or "". */
const char *stage_advice(const Module *module);

/* Notes a shader file, and all that it may include, as inputs. */
void note_source(Arena *arena, const char *path, const SourceOptions *options);
