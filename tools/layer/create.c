/* The calls that create pipelines. Pipeline by pipeline, what is not to be ours goes to the driver, and is logged. */
#include "layer/libraries.h"
#include "layer/log.h"
#include "layer/pipeline.h"
#include "layer/rays.h"

static bool create_our_graphics(Device *device, VkPipelineCache cache, const PipelineInfo *info,
                                const VkAllocationCallbacks *allocator, VkPipeline *pipeline, VkResult *result,
                                Reason *reason)
{
    if (!device->serves_graphics)
        return refuse(reason, "%s", device->graphics_reason.text);
    Assembly assembly;
    if (!assemble(device, &info->graphics, &assembly, reason))
        return false;
    if (flags_of(info) & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR)
        return create_our_library(device, &assembly, allocator, pipeline, result, reason);
    GraphicsState state;
    Request request = {assembly.info, assembly.flags.flags, assembly.layout, .state = &state};
    return read_state(device, &assembly, &state, reason) &&
           create_our_pipeline(device, cache, &request, allocator, pipeline, result, reason);
}

static bool create_ours(Device *device, VkPipelineCache cache, const PipelineInfo *info,
                        const VkAllocationCallbacks *allocator, VkPipeline *pipeline, VkResult *result, Reason *reason)
{
    if (is_graphics(info))
        return create_our_graphics(device, cache, info, allocator, pipeline, result, reason);
    if (traces_rays(info))
        return create_our_rays(device, cache, &info->rays, allocator, pipeline, result, reason);
    Request request = compute_request(device, &info->compute);
    return create_our_pipeline(device, cache, &request, allocator, pipeline, result, reason);
}

static VkResult create_pipeline(Device *device, VkPipelineCache cache, const PipelineInfo *info,
                                const VkAllocationCallbacks *allocator, VkPipeline *pipeline)
{
    uint64_t start = log_clock();
    VkResult result = VK_SUCCESS;
    Reason reason;
    bool is_ours = create_ours(device, cache, info, allocator, pipeline, &result, &reason);
    if (!is_ours) {
        /* The program will ask again without that flag. */
        if (!device->falls_back && flags_of(info) & VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT)
            return VK_PIPELINE_COMPILE_REQUIRED;
        if (!may_fall_back(device, &reason))
            return VK_ERROR_UNKNOWN;
        result = fall_back(device, cache, *info, allocator, pipeline);
    }
    bool is_put_off = is_ours && flags_of(info) & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR;
    if (result == VK_SUCCESS && !is_put_off)
        log_pipeline(is_graphics(info)   ? "graphics"
                     : traces_rays(info) ? "ray tracing"
                                         : "compute",
                     log_clock() - start, is_ours ? NULL : &reason);
    return result;
}

/* Notes a pipeline's result in its call's. False if the call is to end there. */
static bool create_next(Device *device, VkPipelineCache cache, PipelineInfo info,
                        const VkAllocationCallbacks *allocator, VkPipeline *pipeline, VkResult *overall)
{
    VkResult result = create_pipeline(device, cache, &info, allocator, pipeline);
    if (result != VK_SUCCESS && *overall >= VK_SUCCESS) /* an error counts for more than VK_PIPELINE_COMPILE_REQUIRED */
        *overall = result;
    return result == VK_SUCCESS || !(flags_of(&info) & VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT);
}

static void clear_handles(VkPipeline *pipelines, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        pipelines[i] = VK_NULL_HANDLE;
}

/* The pipelines of a call that went to the driver whole share its time. */
static void log_batch(const char *kind, const Reason *reason, uint64_t start, const VkPipeline *pipelines,
                      uint32_t count)
{
    uint64_t spent = log_clock() - start;
    for (uint32_t i = 0; i < count; i++)
        if (pipelines[i])
            log_pipeline(kind, spent / count, reason);
}

VkResult layer_CreateComputePipelines(VkDevice handle, VkPipelineCache cache, uint32_t count,
                                      const VkComputePipelineCreateInfo *infos, const VkAllocationCallbacks *allocator,
                                      VkPipeline *pipelines)
{
    Device *device = device_of(handle);
    VkResult overall = VK_SUCCESS;
    if (!device->is_served) {
        /* Unlike RADV, another driver may follow a derivative's index into the batch. */
        uint64_t start = log_clock();
        overall = device->driver.CreateComputePipelines(handle, cache, count, infos, allocator, pipelines);
        log_batch("compute", &device->reason, start, pipelines, count);
        return overall;
    }
    clear_handles(pipelines, count);
    for (uint32_t i = 0; i < count; i++)
        if (!create_next(device, cache, (PipelineInfo){.compute = infos[i]}, allocator, &pipelines[i], &overall))
            break;
    return overall;
}

VkResult layer_CreateGraphicsPipelines(VkDevice handle, VkPipelineCache cache, uint32_t count,
                                       const VkGraphicsPipelineCreateInfo *infos,
                                       const VkAllocationCallbacks *allocator, VkPipeline *pipelines)
{
    Device *device = device_of(handle);
    VkResult overall = VK_SUCCESS;
    if (!device->is_served) {
        uint64_t start = log_clock();
        overall = device->driver.CreateGraphicsPipelines(handle, cache, count, infos, allocator, pipelines);
        log_batch("graphics", &device->reason, start, pipelines, count);
        return overall;
    }
    clear_handles(pipelines, count);
    for (uint32_t i = 0; i < count; i++)
        if (!create_next(device, cache, (PipelineInfo){.graphics = infos[i]}, allocator, &pipelines[i], &overall))
            break;
    return overall;
}

VkResult layer_CreateRayTracingPipelinesKHR(VkDevice handle, VkDeferredOperationKHR deferred, VkPipelineCache cache,
                                            uint32_t count, const VkRayTracingPipelineCreateInfoKHR *infos,
                                            const VkAllocationCallbacks *allocator, VkPipeline *pipelines)
{
    Device *device = device_of(handle);
    VkResult overall = VK_SUCCESS;
    if (!device->is_served) {
        uint64_t start = log_clock();
        overall =
            device->driver.CreateRayTracingPipelinesKHR(handle, deferred, cache, count, infos, allocator, pipelines);
        log_batch("ray tracing", &device->reason, start, pipelines, count);
        return overall;
    }
    clear_handles(pipelines, count);
    for (uint32_t i = 0; i < count; i++)
        if (!create_next(device, cache, (PipelineInfo){.rays = infos[i]}, allocator, &pipelines[i], &overall))
            break;
    return deferred && overall == VK_SUCCESS ? VK_OPERATION_NOT_DEFERRED_KHR : overall;
}
