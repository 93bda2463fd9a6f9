/* Ray-tracing pipelines, as compute pipelines of the driver's. */
#pragma once

#include "layer/fallback.h"
#include "layer/request.h"
#include "layer/structures.h"

enum {
    RAY_STAGES = VK_SHADER_STAGE_RAYGEN_BIT_KHR | VK_SHADER_STAGE_ANY_HIT_BIT_KHR |
                 VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR | VK_SHADER_STAGE_MISS_BIT_KHR |
                 VK_SHADER_STAGE_INTERSECTION_BIT_KHR | VK_SHADER_STAGE_CALLABLE_BIT_KHR
};

/* The launch lies in the last of the push constants. */
enum { RAY_LAUNCH_OFFSET = RADV_PUSH_BYTES - sizeof(ws_ray_launch) };

/* The stack is part of the code's scratch memory, and so cannot follow a size that is set later. Only callable shaders
 * are said to need any, and all the same amount, so that size tells how deep they may nest. */
enum { CALLABLE_STACK_BYTES = 64, CALLABLE_DEPTH_IF_DYNAMIC = 64 };

typedef struct RayPipeline {
    Key key;
    VkPipeline handle;
    Pool pool;
    /* With the stages and groups of its libraries after its own. Only a library keeps what this points to. */
    VkRayTracingPipelineCreateInfoKHR info;
    PipelineFlags flags;
    ws_ray_handle *handles; /* one for each group */
    PipelineLayout *layout; /* a library's is the program's; any other's has all the push constants */
    Twin twin;
    uint32_t wave_size;
    bool nests_freely; /* it has callable shaders and a dynamic stack size */
} RayPipeline;

/* Decides whether we serve ray queries and pipelines on a device that we do serve. */
void open_rays(Device *device, const VkDeviceCreateInfo *info);
void close_rays(Device *device);
/* Our function for a command that sets state which launches heed, or NULL. */
PFN_vkVoidFunction find_launch_state_command(const char *name);

/* As create_our_pipeline. */
bool create_our_rays(Device *device, VkPipelineCache cache, const VkRayTracingPipelineCreateInfoKHR *info,
                     const VkAllocationCallbacks *allocator, VkPipeline *pipeline, VkResult *result, Reason *reason);
void release_ray_pipeline(void *record);
