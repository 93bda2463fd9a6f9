/* The loader's interface for layers, version 2: each instance and device is made by the next link of a chain. */
#include "layer/chain.h"

#include <stdlib.h>
#include <string.h>

static Map instances = EMPTY_MAP;

/* The loader's structures for instances and devices begin alike, and it lets each layer edit them. */
static void *find_link(const void *chain, VkStructureType type)
{
    const VkLayerInstanceCreateInfo *info = find_in_chain(chain, type);
    while (info && info->function != VK_LAYER_LINK_INFO)
        info = find_in_chain(info->pNext, type);
    return (void *)info;
}

/* ---- Instances ---- */

const Instance *instance_of(const void *dispatchable)
{
    return map_find(&instances, dispatch_key(dispatchable));
}

VkResult create_instance(const VkInstanceCreateInfo *info, const VkAllocationCallbacks *allocator, VkInstance *handle)
{
    VkLayerInstanceCreateInfo *chain = find_link(info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO);
    if (!chain)
        return VK_ERROR_INITIALIZATION_FAILED;
    const VkLayerInstanceLink *link = chain->u.pLayerInfo;
    chain->u.pLayerInfo = link->pNext;
    PFN_vkGetInstanceProcAddr find = link->pfnNextGetInstanceProcAddr;
    VkResult result = FIND(find, NULL, CreateInstance)(info, allocator, handle);
    if (result != VK_SUCCESS)
        return result;
    Instance instance = {
        .key = dispatch_key(*handle),
        .handle = *handle,
        .find = find,
        .find_physical = link->pfnNextGetPhysicalDeviceProcAddr,
        .destroy = FIND(find, *handle, DestroyInstance),
        .get_properties = FIND(find, *handle, GetPhysicalDeviceProperties),
        .get_memory_properties = FIND(find, *handle, GetPhysicalDeviceMemoryProperties),
        .list_extensions = FIND(find, *handle, EnumerateDeviceExtensionProperties),
        .get_features = FIND(find, *handle, GetPhysicalDeviceFeatures2),
        .get_features_khr = FIND(find, *handle, GetPhysicalDeviceFeatures2KHR),
    };
    if (map_add_copy(&instances, &instance, sizeof instance))
        return VK_SUCCESS;
    instance.destroy(*handle, allocator);
    return VK_ERROR_OUT_OF_HOST_MEMORY;
}

static void destroy_instance(VkInstance handle, const VkAllocationCallbacks *allocator)
{
    Instance *instance = map_take(&instances, dispatch_key(handle));
    instance->destroy(handle, allocator);
    free(instance);
}

/* ---- Devices ---- */

bool find_beneath(VkPhysicalDevice physical, const VkDeviceCreateInfo *info, Beneath *beneath)
{
    const Instance *instance = instance_of(physical);
    VkLayerDeviceCreateInfo *chain = find_link(info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
    if (!instance || !chain)
        return false;
    const VkLayerDeviceLink *link = chain->u.pLayerInfo;
    chain->u.pLayerInfo = link->pNext;
    *beneath = (Beneath){instance, physical, FIND(link->pfnNextGetInstanceProcAddr, instance->handle, CreateDevice),
                         link->pfnNextGetDeviceProcAddr, link->pNext != NULL};
    return true;
}

bool enables(const VkDeviceCreateInfo *info, const char *extension)
{
    for (uint32_t i = 0; i < info->enabledExtensionCount; i++)
        if (strcmp(info->ppEnabledExtensionNames[i], extension) == 0)
            return true;
    return false;
}

VkResult create_device(const Beneath *beneath, VkDeviceCreateInfo info, const char *const *extensions, size_t count,
                       const VkAllocationCallbacks *allocator, VkDevice *handle)
{
    const char **names = calloc(info.enabledExtensionCount + count + 1, sizeof *names);
    if (!names)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    for (uint32_t i = 0; i < info.enabledExtensionCount; i++)
        names[i] = info.ppEnabledExtensionNames[i];
    info.ppEnabledExtensionNames = names;
    for (size_t i = 0; i < count; i++)
        if (!enables(&info, extensions[i]))
            names[info.enabledExtensionCount++] = extensions[i];
    VkResult result = beneath->create_device(beneath->physical, &info, allocator, handle);
    free(names);
    return result;
}

/* ---- Functions ---- */

PFN_vkVoidFunction look_up(const Function *functions, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(functions[i].name, name) == 0)
            return functions[i].address;
    return NULL;
}

PFN_vkVoidFunction find_of_instance(VkInstance handle, const char *name, const Function *always, size_t count,
                                    PFN_vkVoidFunction (*ours_or)(PFN_vkVoidFunction theirs, const char *name))
{
    if (strcmp(name, "vkDestroyInstance") == 0)
        return (PFN_vkVoidFunction)destroy_instance;
    PFN_vkVoidFunction ours = look_up(always, count, name);
    const Instance *instance = ours || !handle ? NULL : instance_of(handle);
    return instance ? ours_or(instance->find(handle, name), name) : ours;
}

static PFN_vkVoidFunction find_of_physical_device(VkInstance handle, const char *name)
{
    const Instance *instance = instance_of(handle);
    return instance && instance->find_physical ? instance->find_physical(handle, name) : NULL;
}

VkResult negotiate(VkNegotiateLayerInterface *interface, PFN_vkGetInstanceProcAddr of_instance,
                   PFN_vkGetDeviceProcAddr of_device)
{
    const uint32_t version = 2;
    if (interface->loaderLayerInterfaceVersion < version)
        return VK_ERROR_INITIALIZATION_FAILED;
    interface->loaderLayerInterfaceVersion = version;
    interface->pfnGetInstanceProcAddr = of_instance;
    interface->pfnGetDeviceProcAddr = of_device;
    interface->pfnGetPhysicalDeviceProcAddr = find_of_physical_device;
    return VK_SUCCESS;
}
