/* The lists in the environment that the Vulkan loader, the dynamic linker and Mesa read. */
#pragma once

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#define TRACE_LAYER_NAME "VK_LAYER_WAVESMITH_trace"
#define TRACE_LAYER_MANIFEST "wavesmith_trace.json"

/* The loader ignores the second if it has the first. */
static inline const char *layer_path_variable(void)
{
    return getenv("VK_LAYER_PATH") ? "VK_LAYER_PATH" : "VK_ADD_LAYER_PATH";
}

/* False when out of memory. */
static inline bool put_first(const char *variable, const char *value, const char *separator)
{
    const char *others = getenv(variable);
    bool has_others = others && *others;
    char *all;
    if (asprintf(&all, "%s%s%s", value, has_others ? separator : "", has_others ? others : "") < 0)
        return false;
    bool is_set = setenv(variable, all, true) == 0;
    free(all);
    return is_set;
}
