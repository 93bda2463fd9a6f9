/* Makes up the options of a compile, with a driver's layout. Nearly all that it makes is valid. */
#pragma once

#include "fuzz/fuzz.h"
#include "wavesmith_driver.h"

/* A module's generator word means nothing to a compiler. That of the first one is the state of the choices. */
enum { GENERATOR_BYTE = 8 };

enum { MOST_ATTRIBUTES = 4, MOST_SPECS = 2, MOST_RESOURCES = 32, MOST_SETS = 8, MOST_SAMPLERS = 8 };

/* Of all the stages. */
typedef struct Resources {
    ws_resource items[MOST_RESOURCES];
    size_t count;
} Resources;

typedef struct MadeLayout {
    ws_layout layout;
    ws_set_layout sets[MOST_SETS];
    ws_binding_layout bindings[MOST_SETS][MOST_RESOURCES];
    ws_heaps heaps;
    ws_mapping mappings[MOST_RESOURCES];
    ws_structures structures;
} MadeLayout;

typedef struct MadeOptions {
    ws_options options;
    ws_vertex_attribute attributes[MOST_ATTRIBUTES];
    ws_spec specs[MOST_SPECS];
    MadeLayout layout;
} MadeOptions;

/* All but the layout. */
void choose_options(uint64_t state, MadeOptions *made);

/* One state gives layouts that agree, for stages that share a program. */
void choose_layout(uint64_t state, ws_stage stage, const Resources *resources, MadeOptions *made);
