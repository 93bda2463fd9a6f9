/* Sets the variables that RADV and the Vulkan loader need on the simulator. They read them when an instance is made. */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sim/stand_in.h"

/* By this a program can tell that its Radeon is the simulator. The self-test does. */
INTERPOSED const bool wavesmith_amdgpu_is_simulated = true;

static bool list_has(const char *variable, const char *items)
{
    const char *list = getenv(variable);
    return list && strstr(list, items);
}

/* A child process finds them there already. */
static void put_first(const char *variable, const char *items, const char *separator)
{
    const char *others = getenv(variable);
    char *all;
    if (!list_has(variable, items) &&
        asprintf(&all, "%s%s%s", items, others && *others ? separator : "", others ? others : "") >= 0) {
        setenv(variable, all, true);
        free(all);
    }
}

/* The simulator's images have no compression metadata, and no display server can reach its memory, so frames are copied
 * there by the host. Nor is there a DMA engine to copy them first. */
__attribute__((constructor)) static void configure_radv(void)
{
    put_first("RADV_DEBUG", "nodcc,nohiz,nofmask,nofastclears,nodma", ",");
    put_first("MESA_VK_WSI_DEBUG", "sw", ",");
}

/* A log needs the names that the layer gives. The first layer is nearest to the program. */
__attribute__((constructor)) static void switch_tracing_layer_on(void)
{
    static const char layer[] = "VK_LAYER_WAVESMITH_trace";
    Dl_info self;
    if (!getenv("WAVESMITH_SIM_LOG") || list_has("VK_INSTANCE_LAYERS", layer) ||
        !dladdr(&wavesmith_amdgpu_is_simulated, &self))
        return;
    char *library = realpath(self.dli_fname, NULL), *manifest;
    if (!library)
        return;
    *strrchr(library, '/') = '\0';
    if (asprintf(&manifest, "%s/wavesmith_trace.json", library) >= 0) {
        /* The loader ignores the second if it has the first. */
        put_first(getenv("VK_LAYER_PATH") ? "VK_LAYER_PATH" : "VK_ADD_LAYER_PATH", manifest, ":");
        put_first("VK_INSTANCE_LAYERS", layer, ":");
        free(manifest);
    }
    free(library);
}
