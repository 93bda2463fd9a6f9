/* The layer's face to the Vulkan loader: what it offers, and the look-up of functions. */
#include <string.h>

#include "layer/chain.h"
#include "layer/device.h"
#include "layer/features.h"
#include "layer/rays.h"

static VkResult layer_CreateDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                                   const VkAllocationCallbacks *allocator, VkDevice *handle)
{
    Beneath beneath;
    return find_beneath(physical, info, &beneath) ? open_device(&beneath, info, allocator, handle)
                                                  : VK_ERROR_INITIALIZATION_FAILED;
}

static bool withholds(const Instance *instance, VkPhysicalDevice physical)
{
    VkPhysicalDeviceProperties properties;
    instance->get_properties(physical, &properties);
    return withholds_features(&properties);
}

static VkResult layer_EnumerateDeviceExtensionProperties(VkPhysicalDevice physical, const char *layer, uint32_t *count,
                                                         VkExtensionProperties *list)
{
    const Instance *instance = instance_of(physical);
    return !layer && withholds(instance, physical)
               ? list_offered_extensions(instance->list_extensions, physical, count, list)
               : instance->list_extensions(physical, layer, count, list);
}

static void get_features(const Instance *instance, PFN_vkGetPhysicalDeviceFeatures2 get, VkPhysicalDevice physical,
                         VkPhysicalDeviceFeatures2 *features)
{
    get(physical, features);
    if (withholds(instance, physical))
        clear_withheld_features(features);
}

static void layer_GetPhysicalDeviceFeatures2(VkPhysicalDevice physical, VkPhysicalDeviceFeatures2 *features)
{
    const Instance *instance = instance_of(physical);
    get_features(instance, instance->get_features, physical, features);
}

static void layer_GetPhysicalDeviceFeatures2KHR(VkPhysicalDevice physical, VkPhysicalDeviceFeatures2 *features)
{
    const Instance *instance = instance_of(physical);
    get_features(instance, instance->get_features_khr, physical, features);
}

#define ROW(name) {"vk" #name, (PFN_vkVoidFunction)layer_##name},

/* A program must not find the functions of an extension that only we enabled. */
static bool is_hidden(const Device *device, const char *name)
{
    static const char *const functions[NEEDED_EXTENSION_COUNT][12] = {
        {"vkCreatePipelineBinariesKHR", "vkDestroyPipelineBinaryKHR", "vkGetPipelineKeyKHR",
         "vkGetPipelineBinaryDataKHR", "vkReleaseCapturedPipelineDataKHR"},
        {"vkGetDescriptorSetLayoutSizeEXT", "vkGetDescriptorSetLayoutBindingOffsetEXT", "vkGetDescriptorEXT",
         "vkCmdBindDescriptorBuffersEXT", "vkCmdSetDescriptorBufferOffsetsEXT",
         "vkCmdBindDescriptorBufferEmbeddedSamplersEXT", "vkGetBufferOpaqueCaptureDescriptorDataEXT",
         "vkGetImageOpaqueCaptureDescriptorDataEXT", "vkGetImageViewOpaqueCaptureDescriptorDataEXT",
         "vkGetSamplerOpaqueCaptureDescriptorDataEXT", "vkGetAccelerationStructureOpaqueCaptureDescriptorDataEXT"},
    };
    for (size_t i = 0; i < NEEDED_EXTENSION_COUNT; i++)
        for (const char *const *function = functions[i]; device->hides[i] && *function; function++)
            if (strcmp(*function, name) == 0)
                return true;
    return false;
}

static PFN_vkVoidFunction layer_GetDeviceProcAddr(VkDevice handle, const char *name)
{
    static const Function functions[] = {ROW(GetDeviceProcAddr) INTERCEPTED_FUNCTIONS(ROW, ROW)};
    const Device *device = device_of(handle);
    PFN_vkVoidFunction theirs = is_hidden(device, name) ? NULL : device->driver.GetDeviceProcAddr(handle, name);
    static const Function for_rays[] = {RAY_FUNCTIONS(ROW, ROW)};
    PFN_vkVoidFunction ours = look_up(functions, COUNT_OF(functions), name);
    if (!ours && device->serves_ray_pipelines)
        ours = look_up(for_rays, COUNT_OF(for_rays), name);
    if (!ours && device->serves_ray_pipelines)
        ours = find_launch_state_command(name);
    return theirs && ours ? ours : theirs;
}

/* The loader asks the instance too for device functions that are newer than itself. */
static PFN_vkVoidFunction ours_or(PFN_vkVoidFunction theirs, const char *name)
{
    static const Function functions[] = {ROW(EnumerateDeviceExtensionProperties) ROW(GetPhysicalDeviceFeatures2)
                                             ROW(GetPhysicalDeviceFeatures2KHR) INTERCEPTED_FUNCTIONS(ROW, ROW)};
    PFN_vkVoidFunction ours = look_up(functions, COUNT_OF(functions), name);
    return theirs && ours ? ours : theirs;
}

static PFN_vkVoidFunction layer_GetInstanceProcAddr(VkInstance handle, const char *name)
{
    static const Function always[] = {{"vkCreateInstance", (PFN_vkVoidFunction)create_instance},
                                      ROW(GetInstanceProcAddr) ROW(CreateDevice) ROW(GetDeviceProcAddr)};
    return find_of_instance(handle, name, always, COUNT_OF(always), ours_or);
}

__attribute__((visibility("default"))) VkResult
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface *pVersionStruct)
{
    return negotiate(pVersionStruct, layer_GetInstanceProcAddr, layer_GetDeviceProcAddr);
}
