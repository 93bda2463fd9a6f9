/* Makes ray-tracing pipelines. A library is only a copy of its description, and is compiled with each pipeline that
 * links it. A shader's id is a hash of all that it is compiled from, so a group has the same handle in a library, in
 * the pipelines that link it, and in a later run that replays a capture. */
#include "layer/rays.h"

#include <stdlib.h>
#include <string.h>

#include "layer/libraries.h"
#include "layer/modules.h"
#include "layer/options.h"
#include "layer/pipeline.h"

enum {
    PROMISES = VK_PIPELINE_CREATE_RAY_TRACING_NO_NULL_ANY_HIT_SHADERS_BIT_KHR |
               VK_PIPELINE_CREATE_RAY_TRACING_NO_NULL_CLOSEST_HIT_SHADERS_BIT_KHR |
               VK_PIPELINE_CREATE_RAY_TRACING_NO_NULL_MISS_SHADERS_BIT_KHR |
               VK_PIPELINE_CREATE_RAY_TRACING_NO_NULL_INTERSECTION_SHADERS_BIT_KHR |
               VK_PIPELINE_CREATE_RAY_TRACING_SHADER_GROUP_HANDLE_CAPTURE_REPLAY_BIT_KHR,
    SKIPS_TRIANGLES = VK_PIPELINE_CREATE_RAY_TRACING_SKIP_TRIANGLES_BIT_KHR,
    SKIPS_BOXES = VK_PIPELINE_CREATE_RAY_TRACING_SKIP_AABBS_BIT_KHR,
};

static RayPipeline *find_rays(Device *device, VkPipeline pipeline)
{
    return map_find(&device->ray_pipelines, KEY_OF(pipeline));
}

void release_ray_pipeline(void *record)
{
    RayPipeline *rays = record;
    if (!rays)
        return;
    release_twin(&rays->twin);
    release_pipeline_layout(rays->layout);
    pool_free(&rays->pool);
    free(rays);
}

/* ---- Joining the libraries ---- */

/* Room for the stages and groups of the pipeline and its libraries. */
static bool measure(Device *device, const VkRayTracingPipelineCreateInfoKHR *info, uint32_t *stages, uint32_t *groups,
                    Reason *reason)
{
    *stages = info->stageCount;
    *groups = info->groupCount;
    for (uint32_t i = 0; info->pLibraryInfo && i < info->pLibraryInfo->libraryCount; i++) {
        const RayPipeline *library = find_rays(device, info->pLibraryInfo->pLibraries[i]);
        if (!library)
            return refuse(reason, "one of its libraries is the driver's");
        *stages += library->info.stageCount;
        *groups += library->info.groupCount;
    }
    return true;
}

static uint32_t moved(uint32_t stage, uint32_t distance)
{
    return stage == VK_SHADER_UNUSED_KHR ? stage : stage + distance;
}

static void append(VkRayTracingPipelineCreateInfoKHR *whole, const VkRayTracingPipelineCreateInfoKHR *part)
{
    for (uint32_t i = 0, first = whole->stageCount; i < part->groupCount; i++) {
        const VkRayTracingShaderGroupCreateInfoKHR *group = &part->pGroups[i];
        ((VkRayTracingShaderGroupCreateInfoKHR *)whole->pGroups)[whole->groupCount++] =
            (VkRayTracingShaderGroupCreateInfoKHR){group->sType,
                                                   NULL,
                                                   group->type,
                                                   moved(group->generalShader, first),
                                                   moved(group->closestHitShader, first),
                                                   moved(group->anyHitShader, first),
                                                   moved(group->intersectionShader, first),
                                                   NULL};
    }
    for (uint32_t i = 0; i < part->stageCount; i++)
        ((VkPipelineShaderStageCreateInfo *)whole->pStages)[whole->stageCount++] = part->pStages[i];
}

static bool join_libraries(Device *device, const VkRayTracingPipelineCreateInfoKHR *given, RayPipeline *rays,
                           Reason *reason)
{
    uint32_t stages, groups;
    if (!measure(device, given, &stages, &groups, reason))
        return false;
    VkRayTracingPipelineCreateInfoKHR *whole = &rays->info;
    *whole = *given;
    whole->pLibraryInfo = NULL;
    whole->stageCount = whole->groupCount = 0;
    whole->pStages = pool_take(&rays->pool, stages * sizeof *whole->pStages);
    whole->pGroups = pool_take(&rays->pool, groups * sizeof *whole->pGroups);
    rays->handles = pool_take(&rays->pool, groups * sizeof *rays->handles);
    if (rays->pool.has_failed)
        return refuse(reason, "out of memory");
    append(whole, given);
    for (uint32_t i = 0; given->pLibraryInfo && i < given->pLibraryInfo->libraryCount; i++)
        append(whole, &find_rays(device, given->pLibraryInfo->pLibraries[i])->info);
    return true;
}

/* ---- Ids and handles ---- */

static bool hash_stage(Device *device, const PipelineInfo *info, const VkPipelineShaderStageCreateInfo *stage,
                       uint64_t *hash, Reason *reason)
{
    ws_module spirv;
    if (!find_spirv(device, stage, &spirv, reason))
        return false;
    uint32_t facts[] = {stage->stage, robustness_of(device, info, stage)};
    *hash = mixed_with(mixed_with(FIRST_HASH, facts, sizeof facts), stage->pName, strlen(stage->pName) + 1);
    *hash = mixed_with(*hash, spirv.spirv, spirv.size);
    const VkSpecializationInfo *constants = stage->pSpecializationInfo;
    for (uint32_t i = 0; constants && i < constants->mapEntryCount; i++) {
        const VkSpecializationMapEntry *entry = &constants->pMapEntries[i];
        *hash = mixed_with(*hash, &entry->constantID, sizeof entry->constantID);
        if (entry->size)
            *hash = mixed_with(*hash, (const char *)constants->pData + entry->offset, entry->size);
    }
    return true;
}

static bool find_ids(Device *device, RayPipeline *rays, uint32_t *ids, Reason *reason)
{
    PipelineInfo info = {.rays = rays->info};
    uint64_t *hashes = pool_take(&rays->pool, rays->info.stageCount * sizeof *hashes);
    if (!hashes || !ids)
        return refuse(reason, "out of memory");
    for (uint32_t i = 0; i < rays->info.stageCount; i++) {
        if (!hash_stage(device, &info, &rays->info.pStages[i], &hashes[i], reason))
            return false;
        ids[i] = (uint32_t)(hashes[i] % INT32_MAX) + 1;
        for (uint32_t j = 0; j < i; j++)
            if (ids[j] == ids[i] && hashes[j] != hashes[i])
                return refuse(reason, "two of its shaders would have the same handle");
    }
    return true;
}

static uint32_t module_of(uint32_t stage)
{
    return stage == VK_SHADER_UNUSED_KHR ? WS_NO_MODULE : stage;
}

static ws_ray_group group_of(const VkRayTracingShaderGroupCreateInfoKHR *group)
{
    if (group->type == VK_RAY_TRACING_SHADER_GROUP_TYPE_GENERAL_KHR)
        return (ws_ray_group){module_of(group->generalShader), WS_NO_MODULE, WS_NO_MODULE};
    bool is_procedural = group->type == VK_RAY_TRACING_SHADER_GROUP_TYPE_PROCEDURAL_HIT_GROUP_KHR;
    return (ws_ray_group){module_of(group->closestHitShader), module_of(group->anyHitShader),
                          is_procedural ? module_of(group->intersectionShader) : WS_NO_MODULE};
}

/* Fills all but the modules. */
static bool outline(Device *device, RayPipeline *rays, ws_ray_pipeline *out, Reason *reason)
{
    enum { RAY_SKIPS_TRIANGLES = 1 << 8, RAY_SKIPS_BOXES = 1 << 9 };
    const VkRayTracingPipelineCreateInfoKHR *info = &rays->info;
    uint32_t *ids = pool_take(&rays->pool, info->stageCount * sizeof *ids);
    ws_ray_group *groups = pool_take(&rays->pool, info->groupCount * sizeof *groups);
    if (!groups)
        return refuse(reason, "out of memory");
    if (!find_ids(device, rays, ids, reason))
        return false;
    for (uint32_t i = 0; i < info->groupCount; i++) {
        groups[i] = group_of(&info->pGroups[i]);
        uint32_t members[] = {groups[i].shader, groups[i].any_hit, groups[i].intersection};
        for (size_t j = 0; j < COUNT_OF(members); j++)
            members[j] = members[j] < info->stageCount ? ids[members[j]] : 0;
        rays->handles[i] = (ws_ray_handle){members[0], members[1], members[2], {0}};
    }
    VkFlags64 flags = rays->flags.flags;
    bool sets_stack = is_dynamic(&(VkGraphicsPipelineCreateInfo){.pDynamicState = info->pDynamicState},
                                 VK_DYNAMIC_STATE_RAY_TRACING_PIPELINE_STACK_SIZE_KHR);
    for (uint32_t i = 0; i < info->stageCount && sets_stack; i++)
        rays->nests_freely |= info->pStages[i].stage == VK_SHADER_STAGE_CALLABLE_BIT_KHR;
    if (rays->nests_freely && device->falls_back)
        return refuse(reason, "its callable shaders may nest to any depth");
    *out = (ws_ray_pipeline){.ids = ids,
                             .groups = groups,
                             .group_count = info->groupCount,
                             .recursion_depth = info->maxPipelineRayRecursionDepth,
                             .callable_depth = sets_stack ? CALLABLE_DEPTH_IF_DYNAMIC : 0,
                             .ray_flags = (flags & SKIPS_TRIANGLES ? RAY_SKIPS_TRIANGLES : 0) |
                                          (flags & SKIPS_BOXES ? RAY_SKIPS_BOXES : 0),
                             .may_be_indirect = device->launches_indirectly};
    return true;
}

/* ---- Making ---- */

static bool keep_library(Device *device, RayPipeline *rays, const Request *request,
                         const VkAllocationCallbacks *allocator, VkPipeline *pipeline, VkResult *result, Reason *reason)
{
    VkRayTracingPipelineCreateInfoKHR *info = &rays->info;
    bool is_replayed = rays->flags.flags & VK_PIPELINE_CREATE_RAY_TRACING_SHADER_GROUP_HANDLE_CAPTURE_REPLAY_BIT_KHR;
    if (device->leaves_ray_libraries || (is_replayed && device->falls_back))
        return refuse(reason, "the program may keep a library's handles");
    for (uint32_t i = 0; i < info->stageCount; i++)
        if (!copy_stage(device, &rays->pool, &(VkGraphicsPipelineCreateInfo){.pNext = info->pNext},
                        (VkPipelineShaderStageCreateInfo *)&info->pStages[i], reason))
            return false;
    info->pLibraryInterface = pool_copy(&rays->pool, info->pLibraryInterface, sizeof *info->pLibraryInterface);
    info->pDynamicState = NULL;
    info->pNext = &rays->flags;
    rays->twin.driver = &device->driver;
    if (rays->pool.has_failed)
        return refuse(reason, "out of memory");
    rays->layout = (PipelineLayout *)request->layout;
    rays->layout->kept.references++;
    *result = create_empty_library(&device->driver, allocator, pipeline);
    give_feedback(&request->info, false, 0);
    return true;
}

static bool make(Device *device, VkPipelineCache cache, RayPipeline *rays, const VkAllocationCallbacks *allocator,
                 VkPipeline *pipeline, VkResult *result, Reason *reason)
{
    ws_ray_pipeline described;
    PipelineFlags others = {TYPE_PIPELINE_FLAGS, rays->info.pNext,
                            rays->flags.flags & ~(VkFlags64)(PROMISES | SKIPS_TRIANGLES | SKIPS_BOXES)};
    Request request = {.info.rays = rays->info,
                       others.flags,
                       map_find(&device->pipeline_layouts, KEY_OF(rays->info.layout)),
                       .rays = &described,
                       .wave_size = &rays->wave_size};
    request.info.chain = &others;
    if (others.flags & PIPELINE_DESCRIPTOR_HEAP)
        return refuse(reason, "ray-tracing pipelines with descriptor heaps are not supported");
    if (!request.layout)
        return refuse(reason, "we do not have its layout");
    if (!accepts_pipeline(&request.info, reason) || !outline(device, rays, &described, reason))
        return false;
    if (others.flags & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR)
        return keep_library(device, rays, &request, allocator, pipeline, result, reason);
    request.layout = rays->layout = with_all_push_constants(device, request.layout);
    if (!request.layout)
        return refuse(reason, "out of memory");
    return create_our_pipeline(device, cache, &request, allocator, pipeline, result, reason);
}

bool create_our_rays(Device *device, VkPipelineCache cache, const VkRayTracingPipelineCreateInfoKHR *info,
                     const VkAllocationCallbacks *allocator, VkPipeline *pipeline, VkResult *result, Reason *reason)
{
    if (!device->serves_ray_pipelines)
        return refuse(reason, "%s", device->rays_reason.text);
    RayPipeline *rays = calloc(1, sizeof *rays);
    if (!rays)
        return refuse(reason, "out of memory");
    rays->flags = (PipelineFlags){TYPE_PIPELINE_FLAGS, NULL, flags_of(&(PipelineInfo){.rays = *info})};
    bool is_ours =
        join_libraries(device, info, rays, reason) && make(device, cache, rays, allocator, pipeline, result, reason);
    if (is_ours && *result == VK_SUCCESS) {
        rays->handle = *pipeline;
        rays->key = KEY_OF(*pipeline);
        if (map_add(&device->ray_pipelines, rays))
            return true;
        layer_DestroyPipeline(device->driver.handle, *pipeline, allocator);
        *pipeline = VK_NULL_HANDLE;
        *result = VK_ERROR_OUT_OF_HOST_MEMORY;
    }
    release_ray_pipeline(rays);
    return is_ours;
}

/* ---- Questions ---- */

VkResult layer_GetRayTracingShaderGroupHandlesKHR(VkDevice handle, VkPipeline pipeline, uint32_t first, uint32_t count,
                                                  size_t size, void *data)
{
    Device *device = device_of(handle);
    const RayPipeline *ours = find_rays(device, pipeline);
    if (!ours)
        return device->driver.GetRayTracingShaderGroupHandlesKHR(handle, pipeline, first, count, size, data);
    memcpy(data, ours->handles + first, count * sizeof *ours->handles);
    return VK_SUCCESS;
}

/* A replay needs nothing from a capture, and these are never read. */
VkResult layer_GetRayTracingCaptureReplayShaderGroupHandlesKHR(VkDevice handle, VkPipeline pipeline, uint32_t first,
                                                               uint32_t count, size_t size, void *data)
{
    Device *device = device_of(handle);
    if (!find_rays(device, pipeline))
        return device->driver.GetRayTracingCaptureReplayShaderGroupHandlesKHR(handle, pipeline, first, count, size,
                                                                              data);
    memset(data, 0, size);
    return VK_SUCCESS;
}

VkDeviceSize layer_GetRayTracingShaderGroupStackSizeKHR(VkDevice handle, VkPipeline pipeline, uint32_t group,
                                                        VkShaderGroupShaderKHR shader)
{
    Device *device = device_of(handle);
    const RayPipeline *ours = find_rays(device, pipeline);
    if (!ours)
        return device->driver.GetRayTracingShaderGroupStackSizeKHR(handle, pipeline, group, shader);
    uint32_t stage = group_of(&ours->info.pGroups[group]).shader;
    bool is_callable = stage != WS_NO_MODULE && ours->info.pStages[stage].stage == VK_SHADER_STAGE_CALLABLE_BIT_KHR;
    return is_callable ? CALLABLE_STACK_BYTES : 0;
}
