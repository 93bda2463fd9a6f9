/* Opens the first Vulkan device with every feature that a scene may use, and makes what lasts from scene to scene. */
#include <string.h>

#include "runner.h"

enum { BUFFER_BYTES = 8 << 20, MEMORY_BYTES = 64 << 20, MAX_EXTENSIONS = 512 };

/* A features struct of any extension. */
typedef struct Features {
    VkStructureType sType;
    void *pNext;
    VkBool32 has[32];
} Features;

#define WITH(name, features) {"VK_" #name, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##features}
static const struct {
    const char *name;
    VkStructureType features;
} wanted[] = {
    {"VK_AMD_mixed_attachment_samples", 0},
    {"VK_EXT_conservative_rasterization", 0},
    {"VK_EXT_discard_rectangles", 0},
    {"VK_EXT_post_depth_coverage", 0},
    {"VK_EXT_shader_stencil_export", 0},
    {"VK_KHR_pipeline_library", 0},
    WITH(EXT_depth_clip_control, DEPTH_CLIP_CONTROL_FEATURES_EXT),
    WITH(EXT_depth_clip_enable, DEPTH_CLIP_ENABLE_FEATURES_EXT),
    WITH(EXT_extended_dynamic_state2, EXTENDED_DYNAMIC_STATE_2_FEATURES_EXT),
    WITH(EXT_extended_dynamic_state3, EXTENDED_DYNAMIC_STATE_3_FEATURES_EXT),
    WITH(EXT_fragment_shader_interlock, FRAGMENT_SHADER_INTERLOCK_FEATURES_EXT),
    WITH(EXT_graphics_pipeline_library, GRAPHICS_PIPELINE_LIBRARY_FEATURES_EXT),
    WITH(EXT_line_rasterization, LINE_RASTERIZATION_FEATURES_EXT),
    WITH(EXT_mesh_shader, MESH_SHADER_FEATURES_EXT),
    WITH(EXT_pipeline_robustness, PIPELINE_ROBUSTNESS_FEATURES_EXT),
    WITH(EXT_primitive_topology_list_restart, PRIMITIVE_TOPOLOGY_LIST_RESTART_FEATURES_EXT),
    WITH(EXT_provoking_vertex, PROVOKING_VERTEX_FEATURES_EXT),
    WITH(EXT_transform_feedback, TRANSFORM_FEEDBACK_FEATURES_EXT),
    WITH(KHR_fragment_shader_barycentric, FRAGMENT_SHADER_BARYCENTRIC_FEATURES_KHR),
    WITH(KHR_fragment_shading_rate, FRAGMENT_SHADING_RATE_FEATURES_KHR),
};

static bool has_extension(VkPhysicalDevice physical, const char *name)
{
    static VkExtensionProperties extensions[MAX_EXTENSIONS];
    uint32_t count = MAX_EXTENSIONS;
    MUST(vkEnumerateDeviceExtensionProperties, physical, NULL, &count, extensions);
    for (uint32_t i = 0; i < count; i++)
        if (!strcmp(extensions[i].extensionName, name))
            return true;
    return false;
}

static void create_device(VkPhysicalDevice physical, Device *device)
{
    VkPhysicalDeviceVulkan13Features v13 = {TYPE(PHYSICAL_DEVICE_VULKAN_1_3_FEATURES)};
    VkPhysicalDeviceVulkan12Features v12 = {TYPE(PHYSICAL_DEVICE_VULKAN_1_2_FEATURES), .pNext = &v13};
    VkPhysicalDeviceVulkan11Features v11 = {TYPE(PHYSICAL_DEVICE_VULKAN_1_1_FEATURES), .pNext = &v12};
    VkPhysicalDeviceFeatures2 all = {TYPE(PHYSICAL_DEVICE_FEATURES_2), .pNext = &v11};
    Features features[COUNT_OF(wanted)];
    const char *names[COUNT_OF(wanted)];
    uint32_t count = 0;
    for (size_t i = 0; i < COUNT_OF(wanted); i++) {
        if (!has_extension(physical, wanted[i].name))
            continue;
        names[count++] = wanted[i].name;
        features[i] = (Features){wanted[i].features, .pNext = all.pNext};
        all.pNext = wanted[i].features ? &features[i] : all.pNext;
    }
    vkGetPhysicalDeviceFeatures2(physical, &all);
    all.features.robustBufferAccess = false;
    VkDeviceQueueCreateInfo queue = {TYPE(DEVICE_QUEUE_CREATE_INFO), .queueCount = 1, .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo info = {TYPE(DEVICE_CREATE_INFO),       .pNext = &all,
                               .queueCreateInfoCount = 1,      .pQueueCreateInfos = &queue,
                               .enabledExtensionCount = count, .ppEnabledExtensionNames = names};
    MUST(vkCreateDevice, physical, &info, NULL, &device->handle);
    vkGetDeviceQueue(device->handle, 0, 0, &device->queue);
}

static void create_buffer(VkPhysicalDevice physical, Device *device)
{
    VkBufferCreateInfo buffer = {TYPE(BUFFER_CREATE_INFO), .size = device->buffer_bytes = BUFFER_BYTES,
                                 .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                                          VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_VERTEX_BUFFER_BIT |
                                          VK_BUFFER_USAGE_INDEX_BUFFER_BIT | VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT |
                                          VK_BUFFER_USAGE_TRANSFORM_FEEDBACK_BUFFER_BIT_EXT};
    VkPhysicalDeviceMemoryProperties kinds;
    VkMemoryAllocateInfo allocation = {TYPE(MEMORY_ALLOCATE_INFO), .allocationSize = MEMORY_BYTES};
    vkGetPhysicalDeviceMemoryProperties(physical, &kinds);
    while (!(kinds.memoryTypes[allocation.memoryTypeIndex].propertyFlags & VK_MEMORY_PROPERTY_HOST_COHERENT_BIT))
        allocation.memoryTypeIndex++;
    MUST(vkCreateBuffer, device->handle, &buffer, NULL, &device->buffer);
    MUST(vkAllocateMemory, device->handle, &allocation, NULL, &device->memory);
    MUST(vkBindBufferMemory, device->handle, device->buffer, device->memory, 0);
    MUST(vkMapMemory, device->handle, device->memory, 0, BUFFER_BYTES, 0, (void **)&device->bytes);
}

static void create_layout(Device *device)
{
    VkDescriptorSetLayoutBinding bindings[] = {
        {0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_ALL, NULL},
        {1, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 1, VK_SHADER_STAGE_ALL, NULL}};
    VkDescriptorPoolSize sizes[] = {{bindings[0].descriptorType, 1}, {bindings[1].descriptorType, 1}};
    VkDescriptorSetLayout set_layout;
    VkDescriptorSetAllocateInfo set = {TYPE(DESCRIPTOR_SET_ALLOCATE_INFO), .descriptorSetCount = 1,
                                       .pSetLayouts = &set_layout};
    VkPushConstantRange push = {VK_SHADER_STAGE_ALL, 0, sizeof((State *)0)->push};
    MUST(vkCreateDescriptorSetLayout, device->handle,
         &(VkDescriptorSetLayoutCreateInfo){TYPE(DESCRIPTOR_SET_LAYOUT_CREATE_INFO), NULL, 0, 2, bindings}, NULL,
         &set_layout);
    MUST(vkCreateDescriptorPool, device->handle,
         &(VkDescriptorPoolCreateInfo){TYPE(DESCRIPTOR_POOL_CREATE_INFO), NULL, 0, 1, 2, sizes}, NULL,
         &set.descriptorPool);
    MUST(vkAllocateDescriptorSets, device->handle, &set, &device->set);
    MUST(vkCreatePipelineLayout, device->handle,
         &(VkPipelineLayoutCreateInfo){TYPE(PIPELINE_LAYOUT_CREATE_INFO), NULL, 0, 1, &set_layout, 1, &push}, NULL,
         &device->layout);
    for (uint32_t mask = 1; mask < COUNT_OF(device->independent); mask++) {
        VkDescriptorSetLayout sets[] = {mask & 1 ? set_layout : VK_NULL_HANDLE, mask & 2 ? set_layout : VK_NULL_HANDLE};
        VkPipelineLayoutCreateInfo info = {TYPE(PIPELINE_LAYOUT_CREATE_INFO),
                                           NULL,
                                           VK_PIPELINE_LAYOUT_CREATE_INDEPENDENT_SETS_BIT_EXT,
                                           2,
                                           sets,
                                           1,
                                           &push};
        MUST(vkCreatePipelineLayout, device->handle, &info, NULL, &device->independent[mask]);
    }
    MUST(
        vkCreateSampler, device->handle,
        &(VkSamplerCreateInfo){TYPE(SAMPLER_CREATE_INFO), .magFilter = VK_FILTER_LINEAR, .minFilter = VK_FILTER_LINEAR},
        NULL, &device->sampler);
    VkWriteDescriptorSet write = {TYPE(WRITE_DESCRIPTOR_SET), .dstSet = device->set, .descriptorCount = 1,
                                  .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                  .pBufferInfo = &(VkDescriptorBufferInfo){device->buffer, 0, AREA_BYTES}};
    vkUpdateDescriptorSets(device->handle, 1, &write, 0, NULL);
}

static void create_pools(Device *device)
{
    enum { GRAPHICS_STATISTICS = VK_QUERY_PIPELINE_STATISTIC_COMPUTE_SHADER_INVOCATIONS_BIT - 1 };
    VkCommandPoolCreateInfo pool = {TYPE(COMMAND_POOL_CREATE_INFO), NULL,
                                    VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT, 0};
    VkCommandBufferAllocateInfo commands = {TYPE(COMMAND_BUFFER_ALLOCATE_INFO), .commandBufferCount = 1};
    VkQueryPoolCreateInfo queries = {TYPE(QUERY_POOL_CREATE_INFO), .queryCount = 1};
    MUST(vkCreateCommandPool, device->handle, &pool, NULL, &commands.commandPool);
    MUST(vkAllocateCommandBuffers, device->handle, &commands, &device->commands);
    MUST(vkCreateQueryPool, device->handle, &queries, NULL, &device->occlusion);
    queries.queryType = VK_QUERY_TYPE_PIPELINE_STATISTICS;
    queries.pipelineStatistics = GRAPHICS_STATISTICS;
    MUST(vkCreateQueryPool, device->handle, &queries, NULL, &device->statistics);
}

Device open_device(void)
{
    VkInstanceCreateInfo info = {
        TYPE(INSTANCE_CREATE_INFO),
        .pApplicationInfo = &(VkApplicationInfo){TYPE(APPLICATION_INFO), .apiVersion = VK_API_VERSION_1_3},
        .enabledExtensionCount = 1, .ppEnabledExtensionNames = (const char *[]){VK_EXT_DEBUG_UTILS_EXTENSION_NAME}};
    VkInstance instance;
    VkPhysicalDevice physical;
    Device device = {0};
    uint32_t count = 1;
    MUST(vkCreateInstance, &info, NULL, &instance);
    if (vkEnumeratePhysicalDevices(instance, &count, &physical) < 0 || !count)
        give_up("the driver has no device");
    create_device(physical, &device);
    create_buffer(physical, &device);
    create_layout(&device);
    create_pools(&device);
    return device;
}
