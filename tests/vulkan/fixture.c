#include "fixture.h"

#include <stdio.h>
#include <stdlib.h>

static VkBool32 complain(VkDebugUtilsMessageSeverityFlagBitsEXT severity, VkDebugUtilsMessageTypeFlagsEXT types,
                         const VkDebugUtilsMessengerCallbackDataEXT *data, void *gpu)
{
    (void)severity, (void)types;
    fprintf(stderr, "%s\n", data->pMessage);
    ((Gpu *)gpu)->complaints++;
    return VK_FALSE;
}

static void open_instance(Gpu *gpu, bool validated)
{
    VkInstanceCreateInfo info = {
        TYPE(INSTANCE_CREATE_INFO),
        .pApplicationInfo = &(VkApplicationInfo){TYPE(APPLICATION_INFO), .apiVersion = VK_API_VERSION_1_3},
        .enabledLayerCount = validated,
        .ppEnabledLayerNames = (const char *[]){"VK_LAYER_KHRONOS_validation"},
        .enabledExtensionCount = 1,
        .ppEnabledExtensionNames = (const char *[]){"VK_EXT_debug_utils"},
    };
    OK(vkCreateInstance(&info, NULL, &gpu->instance));
    VkDebugUtilsMessengerCreateInfoEXT messenger = {
        TYPE(DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT),
        .messageSeverity =
            VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
        .pfnUserCallback = complain,
        .pUserData = gpu,
    };
    PFN_vkVoidFunction create = vkGetInstanceProcAddr(gpu->instance, "vkCreateDebugUtilsMessengerEXT");
    OK(((PFN_vkCreateDebugUtilsMessengerEXT)create)(gpu->instance, &messenger, NULL, &gpu->messenger));
    OK(vkEnumeratePhysicalDevices(gpu->instance, &(uint32_t){1}, &gpu->physical));
}

static void open_device(Gpu *gpu)
{
    VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR executables = {
        TYPE(PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR)};
    VkPhysicalDeviceVulkan13Features v13 = {TYPE(PHYSICAL_DEVICE_VULKAN_1_3_FEATURES), .pNext = &executables};
    VkPhysicalDeviceVulkan12Features v12 = {TYPE(PHYSICAL_DEVICE_VULKAN_1_2_FEATURES), .pNext = &v13};
    VkPhysicalDeviceFeatures2 features = {TYPE(PHYSICAL_DEVICE_FEATURES_2), .pNext = &v12};
    vkGetPhysicalDeviceFeatures2(gpu->physical, &features);
    VkDeviceQueueCreateInfo queues = {TYPE(DEVICE_QUEUE_CREATE_INFO), .queueCount = 2,
                                      .pQueuePriorities = (float[]){1, 1}};
    VkDeviceCreateInfo info = {
        TYPE(DEVICE_CREATE_INFO),
        .pNext = &features,
        .queueCreateInfoCount = 1,
        .pQueueCreateInfos = &queues,
        .enabledExtensionCount = 2,
        .ppEnabledExtensionNames = (const char *[]){"VK_KHR_push_descriptor", "VK_KHR_pipeline_executable_properties"},
    };
    OK(vkCreateDevice(gpu->physical, &info, NULL, &gpu->device));
    for (uint32_t i = 0; i < 2; i++)
        vkGetDeviceQueue(gpu->device, 0, i, &gpu->queues[i]);
}

static void make_buffer(Gpu *gpu)
{
    VkBufferCreateInfo info = {
        TYPE(BUFFER_CREATE_INFO),
        .size = WORD_COUNT * sizeof(uint32_t),
        .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT |
                 VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                 VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT,
    };
    OK(vkCreateBuffer(gpu->device, &info, NULL, &gpu->buffer));
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(gpu->device, gpu->buffer, &needs);
    VkMemoryAllocateFlagsInfo flags = {TYPE(MEMORY_ALLOCATE_FLAGS_INFO),
                                       .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    VkMemoryAllocateInfo allocation = {TYPE(MEMORY_ALLOCATE_INFO), .pNext = &flags,
                                       .allocationSize = needs.alignment + needs.size, .memoryTypeIndex = 1};
    OK(vkAllocateMemory(gpu->device, &allocation, NULL, &gpu->memory));
    OK(vkBindBufferMemory(gpu->device, gpu->buffer, gpu->memory, needs.alignment));
    OK(vkMapMemory(gpu->device, gpu->memory, needs.alignment, VK_WHOLE_SIZE, 0, (void **)&gpu->words));
    for (uint32_t i = 0; i < WORD_COUNT; i++)
        gpu->words[i] = i;
}

static void make_pools(Gpu *gpu)
{
    OK(vkCreateCommandPool(gpu->device, &(VkCommandPoolCreateInfo){TYPE(COMMAND_POOL_CREATE_INFO)}, NULL,
                           &gpu->command_pool));
    VkDescriptorPoolSize sizes[] = {{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 32},
                                    {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER_DYNAMIC, 8},
                                    {VK_DESCRIPTOR_TYPE_INLINE_UNIFORM_BLOCK, 64}};
    VkDescriptorPoolInlineUniformBlockCreateInfo blocks = {TYPE(DESCRIPTOR_POOL_INLINE_UNIFORM_BLOCK_CREATE_INFO),
                                                           .maxInlineUniformBlockBindings = 4};
    VkDescriptorPoolCreateInfo info = {TYPE(DESCRIPTOR_POOL_CREATE_INFO), .pNext = &blocks, .maxSets = 4,
                                       .poolSizeCount = COUNT_OF(sizes), .pPoolSizes = sizes};
    OK(vkCreateDescriptorPool(gpu->device, &info, NULL, &gpu->descriptor_pool));
}

static int open_gpu(void **state, bool validated)
{
    Gpu *gpu = *state = test_calloc(1, sizeof *gpu);
    open_instance(gpu, validated);
    open_device(gpu);
    make_buffer(gpu);
    make_pools(gpu);
    return 0;
}

int open_validated_gpu(void **state)
{
    /* ThreadSanitizer cannot see how the layer orders its own threads, and would report them. */
    return open_gpu(state, !getenv("WAVESMITH_NO_VALIDATION_LAYER"));
}

int open_plain_gpu(void **state)
{
    return open_gpu(state, false);
}

int close_gpu(void **state)
{
    Gpu *gpu = *state;
    vkDeviceWaitIdle(gpu->device);
    vkDestroyCommandPool(gpu->device, gpu->command_pool, NULL);
    vkDestroyDescriptorPool(gpu->device, gpu->descriptor_pool, NULL);
    vkDestroyPipeline(gpu->device, gpu->pipeline, NULL);
    vkDestroyPipelineLayout(gpu->device, gpu->layout, NULL);
    vkDestroyDescriptorSetLayout(gpu->device, gpu->set_layout, NULL);
    vkDestroyBuffer(gpu->device, gpu->buffer, NULL);
    vkFreeMemory(gpu->device, gpu->memory, NULL);
    vkDestroyDevice(gpu->device, NULL);
    PFN_vkVoidFunction destroy = vkGetInstanceProcAddr(gpu->instance, "vkDestroyDebugUtilsMessengerEXT");
    ((PFN_vkDestroyDebugUtilsMessengerEXT)destroy)(gpu->instance, gpu->messenger, NULL);
    vkDestroyInstance(gpu->instance, NULL);
    unsigned complaints = gpu->complaints;
    test_free(gpu);
    return complaints ? -1 : 0;
}

void make_layout(Gpu *gpu, const VkDescriptorSetLayoutCreateInfo *set)
{
    OK(vkCreateDescriptorSetLayout(gpu->device, set, NULL, &gpu->set_layout));
    VkPipelineLayoutCreateInfo info = {
        TYPE(PIPELINE_LAYOUT_CREATE_INFO), .setLayoutCount = 1, .pSetLayouts = &gpu->set_layout,
        .pushConstantRangeCount = 1, .pPushConstantRanges = &(VkPushConstantRange){VK_SHADER_STAGE_COMPUTE_BIT, 0, 8}};
    OK(vkCreatePipelineLayout(gpu->device, &info, NULL, &gpu->layout));
}

void make_pair_layout(Gpu *gpu, VkDescriptorType type, VkDescriptorSetLayoutCreateFlags flags)
{
    VkDescriptorSetLayoutBinding bindings[] = {{1, type, 1, VK_SHADER_STAGE_COMPUTE_BIT, NULL},
                                               {0, type, 1, VK_SHADER_STAGE_COMPUTE_BIT, NULL}};
    make_layout(gpu, &(VkDescriptorSetLayoutCreateInfo){TYPE(DESCRIPTOR_SET_LAYOUT_CREATE_INFO), .flags = flags,
                                                        .bindingCount = 2, .pBindings = bindings});
}

VkResult create_pipeline(const Gpu *gpu, const char *shader, VkComputePipelineCreateInfo info, VkPipeline *pipeline)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/%s.spv", MODULE_DIR, shader);
    FILE *file = fopen(path, "rb");
    if (!file)
        return VK_ERROR_INITIALIZATION_FAILED;
    uint32_t code[2048];
    VkShaderModuleCreateInfo module = {TYPE(SHADER_MODULE_CREATE_INFO), .codeSize = fread(code, 1, sizeof code, file),
                                       .pCode = code};
    fclose(file);
    info.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO;
    info.layout = gpu->layout;
    info.stage.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO;
    info.stage.stage = VK_SHADER_STAGE_COMPUTE_BIT;
    info.stage.pName = info.stage.pName ? info.stage.pName : "main";
    VkResult result = vkCreateShaderModule(gpu->device, &module, NULL, &info.stage.module);
    if (result == VK_SUCCESS)
        result = vkCreateComputePipelines(gpu->device, VK_NULL_HANDLE, 1, &info, NULL, pipeline);
    vkDestroyShaderModule(gpu->device, info.stage.module, NULL);
    return result;
}

void make_pipeline(Gpu *gpu, const char *shader, VkComputePipelineCreateInfo info)
{
    OK(create_pipeline(gpu, shader, info, &gpu->pipeline));
}

VkDescriptorSet allocate_set(const Gpu *gpu, const void *next)
{
    VkDescriptorSetAllocateInfo info = {TYPE(DESCRIPTOR_SET_ALLOCATE_INFO), .pNext = next,
                                        .descriptorPool = gpu->descriptor_pool, .descriptorSetCount = 1,
                                        .pSetLayouts = &gpu->set_layout};
    VkDescriptorSet set;
    OK(vkAllocateDescriptorSets(gpu->device, &info, &set));
    return set;
}

VkDescriptorBufferInfo words_at(const Gpu *gpu, uint32_t first, uint32_t count)
{
    return (VkDescriptorBufferInfo){gpu->buffer, first * sizeof(uint32_t), count * sizeof(uint32_t)};
}

VkCommandBuffer begin(const Gpu *gpu, VkCommandBufferLevel level)
{
    VkCommandBufferAllocateInfo info = {TYPE(COMMAND_BUFFER_ALLOCATE_INFO), .commandPool = gpu->command_pool,
                                        .level = level, .commandBufferCount = 1};
    VkCommandBuffer commands;
    OK(vkAllocateCommandBuffers(gpu->device, &info, &commands));
    VkCommandBufferInheritanceInfo inheritance = {TYPE(COMMAND_BUFFER_INHERITANCE_INFO)};
    OK(vkBeginCommandBuffer(
        commands, &(VkCommandBufferBeginInfo){TYPE(COMMAND_BUFFER_BEGIN_INFO), .pInheritanceInfo = &inheritance}));
    if (gpu->pipeline)
        vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, gpu->pipeline);
    return commands;
}

void barrier(VkCommandBuffer commands)
{
    VkMemoryBarrier memory = {TYPE(MEMORY_BARRIER), .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                              .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 1,
                         &memory, 0, NULL, 0, NULL);
}

VkResult finish(const Gpu *gpu, VkCommandBuffer commands)
{
    OK(vkEndCommandBuffer(commands));
    VkSubmitInfo submit = {TYPE(SUBMIT_INFO), .commandBufferCount = 1, .pCommandBuffers = &commands};
    VkResult result = vkQueueSubmit(gpu->queues[0], 1, &submit, VK_NULL_HANDLE);
    return result == VK_SUCCESS ? vkQueueWaitIdle(gpu->queues[0]) : result;
}
