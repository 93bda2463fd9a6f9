/* Launches rays as a dispatch, and afterwards leaves the compute bind point and the push constants as they were. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "layer/bindings.h"
#include "layer/chain.h"
#include "layer/witness_rays.h"

enum { TILE_WIDTH = 8 };

#define DRIVERS(device, name) FIND((device)->driver.GetDeviceProcAddr, (device)->driver.handle, name)

/* ---- The device ---- */

static bool may_serve_pipelines(const Device *device, const VkDeviceCreateInfo *info, Reason *reason)
{
    if (!enables(info, "VK_KHR_ray_tracing_pipeline"))
        return refuse(reason, "the device has no ray-tracing pipelines");
    /* No flag says which pipelines they will trace. Without a fall-back, their layout is refused instead. */
    if (device->falls_back && enables(info, "VK_EXT_device_generated_commands"))
        return refuse(reason, "device-generated commands may trace it");
    /* A secondary command buffer cannot suspend a condition that it inherits. */
    const VkPhysicalDeviceConditionalRenderingFeaturesEXT *conditions =
        find_in_chain(info->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_CONDITIONAL_RENDERING_FEATURES_EXT);
    return !(conditions && conditions->inheritedConditionalRendering) ||
           refuse(reason, "inherited conditional rendering may discard its launch");
}

VkResult layer_CreateIndirectCommandsLayoutEXT(VkDevice handle, const GeneratedLayoutInfo *info,
                                               const VkAllocationCallbacks *allocator, uint64_t *layout)
{
    if (!(info->stages & RAY_STAGES))
        return device_of(handle)->driver.CreateIndirectCommandsLayoutEXT(handle, info, allocator, layout);
    fputs("wavesmith: device-generated commands cannot trace our pipelines, and WAVESMITH_FALLBACK is never\n", stderr);
    return VK_ERROR_UNKNOWN;
}

void open_rays(Device *device, const VkDeviceCreateInfo *info)
{
    const ws_structures *format = ws_default_structures(device->radv.target);
    const VkPhysicalDeviceRayTracingPipelineFeaturesKHR *features =
        find_in_chain(info->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_PIPELINE_FEATURES_KHR);
    const VkPhysicalDeviceRayTracingMaintenance1FeaturesKHR *later =
        find_in_chain(info->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_RAY_TRACING_MAINTENANCE_1_FEATURES_KHR);
    if (!enables(info, "VK_KHR_acceleration_structure")) {
        refuse(&device->rays_reason, "the device has no acceleration structures");
    } else if (check_structures(&device->driver, &device->radv, format, &device->rays_reason)) {
        device->structures = format;
        device->launches_indirectly = (features && features->rayTracingPipelineTraceRaysIndirect) ||
                                      (later && later->rayTracingPipelineTraceRaysIndirect2);
        device->serves_ray_pipelines = may_serve_pipelines(device, info, &device->rays_reason);
        device->leaves_ray_libraries = device->falls_back && enables(info, "VK_EXT_pipeline_library_group_handles");
    }
}

void close_rays(Device *device)
{
    map_clear(&device->recordings, release_recording);
    map_clear(&device->templates, free);
    map_clear(&device->ray_pipelines, release_ray_pipeline);
}

/* ---- Recording ---- */

VkResult layer_BeginCommandBuffer(VkCommandBuffer commands, const VkCommandBufferBeginInfo *info)
{
    Device *device = device_of(commands);
    release_recording(map_take(&device->recordings, KEY_OF(commands)));
    if (!map_add_copy(&device->recordings, &(Recording){.key = KEY_OF(commands)}, sizeof(Recording)))
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    return device->driver.BeginCommandBuffer(commands, info);
}

VkResult layer_EndCommandBuffer(VkCommandBuffer commands)
{
    Device *device = device_of(commands);
    Recording *recording = map_take(&device->recordings, KEY_OF(commands));
    bool has_failed = recording && recording->has_failed, is_refused = recording && recording->is_refused;
    release_recording(recording);
    VkResult result = device->driver.EndCommandBuffer(commands);
    return has_failed ? VK_ERROR_OUT_OF_HOST_MEMORY : is_refused ? VK_ERROR_UNKNOWN : result;
}

void layer_CmdBindPipeline(VkCommandBuffer commands, VkPipelineBindPoint point, VkPipeline pipeline)
{
    Device *device = device_of(commands);
    Recording *recording = point == VK_PIPELINE_BIND_POINT_GRAPHICS ? NULL : recording_of(device, commands);
    if (recording && point == VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR) {
        recording->ray_pipeline = map_find(&device->ray_pipelines, KEY_OF(pipeline));
        if (recording->ray_pipeline)
            return;
    } else if (recording) {
        recording->compute_pipeline = pipeline;
        recording->compute_shader = VK_NULL_HANDLE;
    }
    device->driver.CmdBindPipeline(commands, point, pipeline);
}

static const Driver *note_push(VkCommandBuffer commands, uint32_t offset, uint32_t size, const void *data)
{
    Device *device = device_of(commands);
    uint32_t first = offset > RAY_LAUNCH_OFFSET ? offset : RAY_LAUNCH_OFFSET, end = offset + size;
    Recording *recording = first < end && end <= RADV_PUSH_BYTES ? recording_of(device, commands) : NULL;
    if (recording)
        memcpy(recording->last_push_constants + (first - RAY_LAUNCH_OFFSET), (const char *)data + (first - offset),
               end - first);
    return &device->driver;
}

void layer_CmdPushConstants(VkCommandBuffer commands, VkPipelineLayout layout, VkShaderStageFlags stages,
                            uint32_t offset, uint32_t size, const void *data)
{
    note_push(commands, offset, size, data)->CmdPushConstants(commands, layout, stages, offset, size, data);
}

void layer_CmdPushConstants2(VkCommandBuffer commands, const ConstantsInfo *info)
{
    note_push(commands, info->offset, info->size, info->data)->CmdPushConstants2(commands, info);
}

void layer_CmdPushConstants2KHR(VkCommandBuffer commands, const ConstantsInfo *info)
{
    note_push(commands, info->offset, info->size, info->data)->CmdPushConstants2KHR(commands, info);
}

void layer_CmdPushDataEXT(VkCommandBuffer commands, const PushDataInfo *info)
{
    note_push(commands, info->offset, (uint32_t)info->size, info->data)->CmdPushDataEXT(commands, info);
}

static void begin_condition(VkCommandBuffer commands, const VkConditionalRenderingBeginInfoEXT *info)
{
    Device *device = device_of(commands);
    Recording *recording = recording_of(device, commands);
    if (recording) {
        recording->condition = *info;
        recording->condition.pNext = NULL;
    }
    DRIVERS(device, CmdBeginConditionalRenderingEXT)(commands, info);
}

static void end_condition(VkCommandBuffer commands)
{
    Device *device = device_of(commands);
    Recording *recording = recording_of(device, commands);
    if (recording)
        recording->condition.buffer = VK_NULL_HANDLE;
    DRIVERS(device, CmdEndConditionalRenderingEXT)(commands);
}

static void set_stack_size(VkCommandBuffer commands, uint32_t size)
{
    Device *device = device_of(commands);
    Recording *recording = recording_of(device, commands);
    if (recording)
        recording->stack_size = size;
    DRIVERS(device, CmdSetRayTracingPipelineStackSizeKHR)(commands, size);
}

PFN_vkVoidFunction find_launch_state_command(const char *name)
{
    static const Function functions[] = {
        {"vkCmdBeginConditionalRenderingEXT", (PFN_vkVoidFunction)begin_condition},
        {"vkCmdEndConditionalRenderingEXT", (PFN_vkVoidFunction)end_condition},
        {"vkCmdSetRayTracingPipelineStackSizeKHR", (PFN_vkVoidFunction)set_stack_size},
    };
    return look_up(functions, COUNT_OF(functions), name);
}

/* ---- Launching ---- */

static uint32_t next_power_of_two(uint32_t number)
{
    return number > 1 ? 2u << (31 - __builtin_clz(number - 1)) : 1;
}

/* As ws_compile_rays asks. */
static uint32_t count_groups(const ws_ray_launch *launch, uint32_t wave_size)
{
    const uint32_t *size = launch->size;
    if (launch->indirect)
        return WS_INDIRECT_RAY_GROUPS;
    if (!size[0] || !size[1] || !size[2])
        return 0;
    uint32_t width = size[1] == 1 ? wave_size : TILE_WIDTH, height = wave_size / width;
    uint32_t columns = (size[0] + width - 1) / width, rows = (size[1] + height - 1) / height;
    return ((size[2] - 1) * next_power_of_two(rows) + rows - 1) * next_power_of_two(columns) + columns;
}

/* False if the bound pipeline is the driver's. */
static bool launch_ours(Device *device, VkCommandBuffer commands, ws_ray_launch launch)
{
    const Driver *driver = &device->driver;
    Recording *recording = recording_of(device, commands);
    const RayPipeline *rays = recording ? recording->ray_pipeline : NULL;
    if (!rays)
        return false;
    if (rays->nests_freely && recording->stack_size / CALLABLE_STACK_BYTES > CALLABLE_DEPTH_IF_DYNAMIC) {
        fprintf(stderr, "wavesmith: cannot trace rays: a stack of %u bytes lets callable shaders nest deeper than %d\n",
                recording->stack_size, CALLABLE_DEPTH_IF_DYNAMIC);
        recording->is_refused = true;
        return true;
    }
    VkPipelineLayout layout = rays->layout->handle;
    driver->CmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, rays->handle);
    bind_again(driver, commands, recording->rays);
    driver->CmdPushConstants(commands, layout, VK_SHADER_STAGE_ALL, RAY_LAUNCH_OFFSET, sizeof launch, &launch);
    /* A condition discards dispatches, but must not discard traces. */
    if (recording->condition.buffer)
        DRIVERS(device, CmdEndConditionalRenderingEXT)(commands);
    driver->CmdDispatch(commands, count_groups(&launch, rays->wave_size), 1, 1);
    if (recording->condition.buffer)
        DRIVERS(device, CmdBeginConditionalRenderingEXT)(commands, &recording->condition);

    driver->CmdPushConstants(commands, layout, VK_SHADER_STAGE_ALL, RAY_LAUNCH_OFFSET, sizeof launch,
                             recording->last_push_constants);
    bind_again(driver, commands, recording->compute);
    if (recording->compute_shader)
        layer_CmdBindShadersEXT(commands, 1, &(VkShaderStageFlagBits){VK_SHADER_STAGE_COMPUTE_BIT},
                                &recording->compute_shader);
    else if (recording->compute_pipeline)
        driver->CmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, recording->compute_pipeline);
    return true;
}

typedef const VkStridedDeviceAddressRegionKHR *Table;

static ws_ray_launch with_tables(Table generation, Table miss, Table hit, Table callable)
{
    return (ws_ray_launch){generation->deviceAddress,
                           {miss->deviceAddress, hit->deviceAddress, callable->deviceAddress},
                           .strides = {(uint32_t)miss->stride, (uint32_t)hit->stride, (uint32_t)callable->stride}};
}

void layer_CmdTraceRaysKHR(VkCommandBuffer commands, Table generation, Table miss, Table hit, Table callable,
                           uint32_t width, uint32_t height, uint32_t depth)
{
    Device *device = device_of(commands);
    ws_ray_launch launch = with_tables(generation, miss, hit, callable);
    memcpy(launch.size, (uint32_t[]){width, height, depth}, sizeof launch.size);
    if (!launch_ours(device, commands, launch))
        device->driver.CmdTraceRaysKHR(commands, generation, miss, hit, callable, width, height, depth);
}

void layer_CmdTraceRaysIndirectKHR(VkCommandBuffer commands, Table generation, Table miss, Table hit, Table callable,
                                   VkDeviceAddress size)
{
    Device *device = device_of(commands);
    ws_ray_launch launch = with_tables(generation, miss, hit, callable);
    launch.indirect = size;
    if (!launch_ours(device, commands, launch))
        device->driver.CmdTraceRaysIndirectKHR(commands, generation, miss, hit, callable, size);
}

void layer_CmdTraceRaysIndirect2KHR(VkCommandBuffer commands, VkDeviceAddress command)
{
    Device *device = device_of(commands);
    if (!launch_ours(device, commands,
                     (ws_ray_launch){.indirect = command + offsetof(VkTraceRaysIndirectCommand2KHR, width)}))
        device->driver.CmdTraceRaysIndirect2KHR(commands, command);
}
