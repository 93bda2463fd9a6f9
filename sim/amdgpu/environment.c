/* Sets the variables that RADV and the Vulkan loader need on the simulator. They read them when an instance is made. */
#include <string.h>

#include "sim/amdgpu/variables.h"
#include "sim/stand_in.h"

/* By this a program can tell that its Radeon is the simulator. The self-test does. */
INTERPOSED const bool wavesmith_amdgpu_is_simulated = true;

static bool list_has(const char *variable, const char *items)
{
    const char *list = getenv(variable);
    return list && strstr(list, items);
}

/* A child process finds them there already. */
static void put_once(const char *variable, const char *items, const char *separator)
{
    if (!list_has(variable, items))
        put_first(variable, items, separator);
}

/* The simulator's images have no compression metadata, and no display server can reach its memory, so frames are copied
 * there by the host. Nor is there a DMA engine to copy them first. */
__attribute__((constructor)) static void configure_radv(void)
{
    put_once("RADV_DEBUG", "nodcc,nohiz,nofmask,nofastclears,nodma", ",");
    put_once("MESA_VK_WSI_DEBUG", "sw", ",");
}

/* A log needs the names that the layer gives. The first layer is nearest to the program. */
__attribute__((constructor)) static void switch_tracing_layer_on(void)
{
    Dl_info self;
    if (!getenv("WAVESMITH_SIM_LOG") || list_has("VK_INSTANCE_LAYERS", TRACE_LAYER_NAME) ||
        !dladdr(&wavesmith_amdgpu_is_simulated, &self))
        return;
    char *library = realpath(self.dli_fname, NULL), *manifest;
    if (!library)
        return;
    *strrchr(library, '/') = '\0';
    if (asprintf(&manifest, "%s/" TRACE_LAYER_MANIFEST, library) >= 0) {
        put_once(layer_path_variable(), manifest, ":");
        put_once("VK_INSTANCE_LAYERS", TRACE_LAYER_NAME, ":");
        free(manifest);
    }
    free(library);
}
