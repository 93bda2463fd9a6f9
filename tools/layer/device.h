/* Our record of a device, and the functions that stand in for the driver's. */
#pragma once

#include "layer/chain.h"
#include "layer/descriptors.h"
#include "layer/radv.h"
#include "wavesmith_driver.h"

typedef struct Compiler Compiler;

typedef struct Device {
    Key key;
    Driver driver;
    bool is_served;
    Reason reason; /* if it is not */
    bool serves_graphics;
    Reason graphics_reason; /* if it does not */
    bool falls_back;
    bool hides[NEEDED_EXTENSION_COUNT]; /* the program did not enable it */

    Radv radv;
    DescriptorSizes sizes;
    uint32_t robustness; /* ws_robustness bits */
    bool has_sparse_buffers, has_smooth_lines, has_meshes, counts_meshes;
    bool culls;       /* RADV's own shaders would */
    uint32_t queries; /* a bit for each ws_query that the program may begin, and that shaders must count */

    const ws_structures *structures; /* NULL unless we know the driver's acceleration structures */
    bool serves_ray_pipelines, launches_indirectly;
    bool leaves_ray_libraries; /* to the driver, since a fall-back at the link would change handles that they gave */
    Reason rays_reason;        /* if either is lacking */

    /* All are empty on a device that is not served. */
    Map modules, ycbcr_samplers, set_layouts, pipeline_layouts, caches, executables, shader_objects;
    Map render_passes, libraries, ray_pipelines, recordings, templates;
    pthread_mutex_t compilers_lock;
    Compiler *idle_compilers;
} Device;

Device *device_of(const void *dispatchable);

VkResult open_device(const Beneath *beneath, const VkDeviceCreateInfo *info, const VkAllocationCallbacks *allocator,
                     VkDevice *handle);

/* Each frees the records that a program left behind. */
void forget_layouts(Device *device);
void forget_modules_and_compilers(Device *device);
void forget_caches(Device *device);
void forget_executables(Device *device);
void forget_shader_objects(Device *device);
void forget_libraries(Device *device);
void forget_render_passes(Device *device);

#define OLDER(name) __typeof__(*(PFN_vk##name)NULL) layer_##name;
#define NEWER(name) __typeof__(*(Newer##name)NULL) layer_##name;
INTERCEPTED_FUNCTIONS(OLDER, NEWER)
RAY_FUNCTIONS(OLDER, NEWER)
#undef OLDER
#undef NEWER
