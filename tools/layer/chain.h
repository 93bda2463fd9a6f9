/* What any layer needs to take its place in the Vulkan loader's chain. */
#pragma once

#include "layer/common.h"

#define FIND(find, instance, name) ((PFN_vk##name)(find)(instance, "vk" #name))

/* Each layer has records of its own. */
typedef struct Instance {
    Key key;
    VkInstance handle;
    PFN_vkGetInstanceProcAddr find;
    PFN_GetPhysicalDeviceProcAddr find_physical;
    PFN_vkDestroyInstance destroy;
    PFN_vkGetPhysicalDeviceProperties get_properties;
    PFN_vkGetPhysicalDeviceMemoryProperties get_memory_properties;
    PFN_vkEnumerateDeviceExtensionProperties list_extensions;
    PFN_vkGetPhysicalDeviceFeatures2 get_features, get_features_khr;
} Instance;

/* Of an instance or a physical device. */
const Instance *instance_of(const void *dispatchable);
VkResult create_instance(const VkInstanceCreateInfo *info, const VkAllocationCallbacks *allocator, VkInstance *handle);

/* What lies beneath a layer when a device is created. */
typedef struct Beneath {
    const Instance *instance;
    VkPhysicalDevice physical;
    PFN_vkCreateDevice create_device;
    PFN_vkGetDeviceProcAddr find;
    bool has_layer;
} Beneath;

/* Takes the layer's link out of the description. False if the loader gave none. */
bool find_beneath(VkPhysicalDevice physical, const VkDeviceCreateInfo *info, Beneath *beneath);
bool enables(const VkDeviceCreateInfo *info, const char *extension);
/* With these extensions besides the program's. */
VkResult create_device(const Beneath *beneath, VkDeviceCreateInfo info, const char *const *extensions, size_t count,
                       const VkAllocationCallbacks *allocator, VkDevice *handle);

typedef struct Function {
    const char *name;
    PFN_vkVoidFunction address;
} Function;

PFN_vkVoidFunction look_up(const Function *functions, size_t count, const char *name);

/* vkGetInstanceProcAddr, for a layer whose functions are `always`, and what `ours_or` gives in place of the next one's.
 */
PFN_vkVoidFunction find_of_instance(VkInstance handle, const char *name, const Function *always, size_t count,
                                    PFN_vkVoidFunction (*ours_or)(PFN_vkVoidFunction theirs, const char *name));

VkResult negotiate(VkNegotiateLayerInterface *interface, PFN_vkGetInstanceProcAddr of_instance,
                   PFN_vkGetDeviceProcAddr of_device);
