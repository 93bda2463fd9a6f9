/* The folder that `trace`, or --profile of `run` or `draw`, has filled. */
#pragma once

#include "cli/explained.h"

/* One program under one name and stage. */
typedef struct Measured {
    const char *folder, *path;
    sim_profile header; /* its strings are terminated */
    sim_counts total;
    const char *label, *job; /* what a traced program calls the pipeline, and its line of shaders.jobs; or "" */
    bool has_variants;       /* other code ran under the same name and stage */
} Measured;

/* The most cycles first. */
typedef VECTOR(Measured) Profile;

/* Makes the folder, or removes an earlier profile from it. */
void start_profile(Arena *arena, const char *folder);
void save_explained(const Explained *x, const char *folder, uint64_t code_name);

/* The paths in the folder's profile whose names match a pattern of the shell. */
Strings profile_files(Arena *arena, const char *folder, const char *pattern);
bool has_profile(Arena *arena, const char *folder);
/* It may be empty. */
Profile read_profile(Arena *arena, const char *folder);
double profile_cycles(Profile profile);

/* Its name, its stage, and what else tells it from the others. */
const char *measured_name(Arena *arena, const Measured *measured);
/* Its code alone, listed from the bytes. */
Explained list_measured(Arena *arena, const Measured *listed);
Explained explain_measured(Arena *arena, const Measured *listed);

/* A line for each of the first `top`: its share of the cycles, and its hottest place. */
void print_hottest_places(Arena *arena, Profile profile, uint32_t top);
