/* Explains code that came with no explanation: ACO's, LLVM's, or our own in a finished code object. */
#pragma once

#include "cli/profile.h"

/* It has no lines yet. `path` is its title. */
Explained explain_bare(Arena *arena, const char *path, const char *compiler, sim_code code);

/* After its instructions were given places in these files. */
void settle_listing(Explained *x, const ws_source_file *files, size_t file_count);

/* The kernel that the settings name, with the lines of its DWARF. */
Explained explain_code_object(Arena *arena, ws_compiler *compiler, const char *path, Bytes elf,
                              const Settings *settings);

/* The same for each piece of the object that has run: the kernel, and the functions that it called. */
void save_code_object_lines(Arena *arena, ws_compiler *compiler, const char *folder, Bytes elf,
                            const Settings *settings);
