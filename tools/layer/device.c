/* Opens a device, and decides whether we serve it. One that we do not serve still has its pipelines logged. */
#include "layer/device.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "layer/rays.h"
#include "layer/witness.h"
#include "layer/witness_graphics.h"

static Map devices = EMPTY_MAP;

Device *device_of(const void *dispatchable)
{
    return map_find(&devices, dispatch_key(dispatchable));
}

static bool read_fallback(Device *device)
{
    const char *value = getenv("WAVESMITH_FALLBACK");
    device->falls_back = !value || !*value || strcmp(value, "aco") == 0;
    if (device->falls_back || strcmp(value, "never") == 0)
        return true;
    fputs("wavesmith: WAVESMITH_FALLBACK must be aco or never\n", stderr);
    return false;
}

static bool has_needed_extensions(const Beneath *beneath, Reason *reason)
{
    uint32_t count = 0;
    beneath->instance->list_extensions(beneath->physical, NULL, &count, NULL);
    VkExtensionProperties *list = calloc(count + 1, sizeof *list);
    if (!list || beneath->instance->list_extensions(beneath->physical, NULL, &count, list) != VK_SUCCESS)
        count = 0;
    const char *missing = NULL;
    for (size_t i = 0; i < NEEDED_EXTENSION_COUNT; i++) {
        uint32_t place = 0;
        while (place < count && strcmp(list[place].extensionName, needed_extensions[i]) != 0)
            place++;
        if (place == count)
            missing = needed_extensions[i];
    }
    free(list);
    return !missing || refuse(reason, "the driver does not offer %s", missing);
}

static bool may_serve(Device *device, const Beneath *beneath, const VkPhysicalDeviceProperties *properties)
{
    if (!radv_identify(&device->radv, properties, &device->reason))
        return false;
    /* It could change layouts behind our back, as GPU-assisted validation does, or record our binaries. */
    if (beneath->has_layer)
        return refuse(&device->reason, "another layer lies between ours and the driver");
    return has_needed_extensions(beneath, &device->reason);
}

static void read_graphics_features(Device *device, const VkDeviceCreateInfo *info, const VkPhysicalDeviceFeatures *core)
{
    const VkPhysicalDeviceLineRasterizationFeaturesEXT *lines =
        find_in_chain(info->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_LINE_RASTERIZATION_FEATURES_EXT);
    const Features14 *core14 = find_in_chain(info->pNext, TYPE_VULKAN_1_4_FEATURES);
    const Features *generated =
        find_in_chain(info->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PRIMITIVES_GENERATED_QUERY_FEATURES_EXT);
    const VkPhysicalDeviceMeshShaderFeaturesEXT *meshes =
        find_in_chain(info->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MESH_SHADER_FEATURES_EXT);
    device->has_meshes = meshes && meshes->meshShader;
    device->counts_meshes = meshes && meshes->meshShaderQueries;
    device->has_smooth_lines = (lines && lines->smoothLines) || (core14 && core14->smooth_lines);
    device->queries = (core && core->pipelineStatisticsQuery) << WS_QUERY_STATISTICS |
                      (generated && generated->first) << WS_QUERY_GENERATED | 1u << WS_QUERY_WRITTEN;
}

static void read_features(Device *device, const VkDeviceCreateInfo *info)
{
    const VkPhysicalDeviceFeatures2 *chained = find_in_chain(info->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2);
    const VkPhysicalDeviceFeatures *core = chained ? &chained->features : info->pEnabledFeatures;
    const VkPhysicalDeviceVulkan13Features *core13 =
        find_in_chain(info->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES);
    const VkPhysicalDeviceImageRobustnessFeatures *images =
        find_in_chain(info->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_IMAGE_ROBUSTNESS_FEATURES);
    const VkPhysicalDeviceRobustness2FeaturesEXT *second =
        find_in_chain(info->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ROBUSTNESS_2_FEATURES_EXT);
    bool robust_images = (core13 && core13->robustImageAccess) || (images && images->robustImageAccess);
    device->robustness = (core && core->robustBufferAccess ? WS_ROBUST_BUFFER_ACCESS : 0) |
                         (robust_images ? WS_ROBUST_IMAGE_ACCESS : 0) |
                         (second && second->robustBufferAccess2 ? WS_ROBUST_BUFFER_ACCESS_2 : 0) |
                         (second && second->robustImageAccess2 ? WS_ROBUST_IMAGE_ACCESS_2 : 0) |
                         (second && second->nullDescriptor ? WS_NULL_DESCRIPTOR : 0);
    device->has_sparse_buffers = core && (core->sparseBinding || core->sparseResidencyBuffer);
    read_graphics_features(device, info, core);
}

static VkResult set_up(Device *device, const Beneath *beneath, const VkDeviceCreateInfo *info,
                       const VkAllocationCallbacks *allocator, VkDevice *handle)
{
    if (!read_fallback(device))
        return VK_ERROR_INITIALIZATION_FAILED;
    VkPhysicalDeviceProperties properties;
    beneath->instance->get_properties(beneath->physical, &properties);
    device->is_served = may_serve(device, beneath, &properties);
    size_t added = device->is_served ? NEEDED_EXTENSION_COUNT : 0;
    for (size_t i = 0; i < added; i++)
        device->hides[i] = !enables(info, needed_extensions[i]);
    VkResult result = create_device(beneath, *info, needed_extensions, added, allocator, handle);
    if (result != VK_SUCCESS)
        return result;
    device->key = dispatch_key(*handle);
    load_driver(&device->driver, *handle, beneath->find);
    read_features(device, info);
    device->is_served = device->is_served && check_format(&device->driver, &device->radv, &device->reason) &&
                        measure_descriptors(&device->driver, &device->sizes, &device->reason);
    device->graphics_reason = device->reason;
    device->serves_graphics =
        device->is_served && check_graphics_format(&device->driver, &device->radv, device->has_meshes, &device->culls,
                                                   &device->graphics_reason);
    if (device->is_served)
        open_rays(device, info);
    if (!device->is_served)
        fprintf(stderr, "wavesmith: %s %s: %s\n", device->falls_back ? "stepping aside on" : "cannot serve",
                properties.deviceName, device->reason.text);
    else if (!device->serves_graphics && radv_has_graphics(&device->radv))
        fprintf(stderr, "wavesmith: leaving graphics to the driver on %s: %s\n", properties.deviceName,
                device->graphics_reason.text);

    if (!device->is_served && !device->falls_back)
        result = VK_ERROR_INITIALIZATION_FAILED;
    else if (!map_add(&devices, device))
        result = VK_ERROR_OUT_OF_HOST_MEMORY;
    if (result != VK_SUCCESS)
        device->driver.DestroyDevice(*handle, allocator);
    return result;
}

VkResult open_device(const Beneath *beneath, const VkDeviceCreateInfo *info, const VkAllocationCallbacks *allocator,
                     VkDevice *handle)
{
    static const Device empty = {
        .modules = EMPTY_MAP,
        .ycbcr_samplers = EMPTY_MAP,
        .set_layouts = EMPTY_MAP,
        .pipeline_layouts = EMPTY_MAP,
        .caches = EMPTY_MAP,
        .executables = EMPTY_MAP,
        .shader_objects = EMPTY_MAP,
        .render_passes = EMPTY_MAP,
        .libraries = EMPTY_MAP,
        .ray_pipelines = EMPTY_MAP,
        .recordings = EMPTY_MAP,
        .templates = EMPTY_MAP,
        .compilers_lock = PTHREAD_MUTEX_INITIALIZER,
    };
    Device *device = copy_of(&empty, sizeof empty);
    VkResult result = device ? set_up(device, beneath, info, allocator, handle) : VK_ERROR_OUT_OF_HOST_MEMORY;
    if (result != VK_SUCCESS)
        free(device);
    return result;
}

void layer_DestroyDevice(VkDevice handle, const VkAllocationCallbacks *allocator)
{
    Device *device = device_of(handle);
    close_rays(device);
    forget_shader_objects(device);
    forget_libraries(device);
    forget_render_passes(device);
    forget_executables(device);
    forget_caches(device);
    forget_layouts(device);
    forget_modules_and_compilers(device);
    map_take(&devices, device->key);
    device->driver.DestroyDevice(handle, allocator);
    free(device);
}
