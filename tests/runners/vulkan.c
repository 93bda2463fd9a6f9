/* Runs jobs on the first Vulkan device: lavapipe, or RADV over the simulator.
 * With the argument `robust`, an access past a buffer's end reads zero or is dropped, as it is in our code. */
#define _POSIX_C_SOURCE 200809L
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <vulkan/vulkan.h>

#include "job.h"
#include "support/bits.h"
#include "wavesmith.h"

#define MUST(function, ...)                            \
    do {                                               \
        VkResult result = function(__VA_ARGS__);       \
        if (result != VK_SUCCESS)                      \
            give_up(#function " returned %d", result); \
    } while (0)
#define TYPE(name) .sType = VK_STRUCTURE_TYPE_##name

enum { HEAP_BYTES = 128 << 20, BUFFER_ALIGNMENT = 256 };

/* What lasts from job to job. Each of a job's buffers is a range of the one heap. */
typedef struct Context {
    VkPhysicalDevice physical;
    VkDevice device;
    VkQueue queue;
    uint32_t largest_wave;
    VkBuffer heap;
    VkDeviceAddress heap_address;
    uint8_t *heap_bytes;
    VkPipelineCache cache;
    VkDescriptorPool pool;
    VkCommandBuffer commands;
} Context;

/* ---- Start ---- */

static void open_device(Context *context, bool robust)
{
    VkApplicationInfo application = {TYPE(APPLICATION_INFO), .apiVersion = VK_API_VERSION_1_3};
    VkInstance instance;
    MUST(vkCreateInstance, &(VkInstanceCreateInfo){TYPE(INSTANCE_CREATE_INFO), .pApplicationInfo = &application}, NULL,
         &instance);
    uint32_t count = 1;
    if (vkEnumeratePhysicalDevices(instance, &count, &context->physical) < 0 || !count)
        give_up("there is no Vulkan device");

    VkPhysicalDeviceVulkan13Properties limits = {TYPE(PHYSICAL_DEVICE_VULKAN_1_3_PROPERTIES)};
    vkGetPhysicalDeviceProperties2(
        context->physical, &(VkPhysicalDeviceProperties2){TYPE(PHYSICAL_DEVICE_PROPERTIES_2), .pNext = &limits});
    context->largest_wave = limits.maxSubgroupSize;

    VkPhysicalDeviceRobustness2FeaturesEXT exact_bounds = {TYPE(PHYSICAL_DEVICE_ROBUSTNESS_2_FEATURES_EXT)};
    VkPhysicalDeviceVulkan13Features v13 = {TYPE(PHYSICAL_DEVICE_VULKAN_1_3_FEATURES),
                                            .pNext = robust ? &exact_bounds : NULL};
    VkPhysicalDeviceVulkan12Features v12 = {TYPE(PHYSICAL_DEVICE_VULKAN_1_2_FEATURES), .pNext = &v13};
    VkPhysicalDeviceVulkan11Features v11 = {TYPE(PHYSICAL_DEVICE_VULKAN_1_1_FEATURES), .pNext = &v12};
    VkPhysicalDeviceFeatures2 features = {TYPE(PHYSICAL_DEVICE_FEATURES_2), .pNext = &v11};
    vkGetPhysicalDeviceFeatures2(context->physical, &features);
    features.features.robustBufferAccess = robust;

    VkDeviceQueueCreateInfo queue = {TYPE(DEVICE_QUEUE_CREATE_INFO), .queueCount = 1, .pQueuePriorities = &(float){1}};
    const char *extension = VK_EXT_ROBUSTNESS_2_EXTENSION_NAME;
    VkDeviceCreateInfo device = {TYPE(DEVICE_CREATE_INFO),        .pNext = &features,
                                 .queueCreateInfoCount = 1,       .pQueueCreateInfos = &queue,
                                 .enabledExtensionCount = robust, .ppEnabledExtensionNames = &extension};
    MUST(vkCreateDevice, context->physical, &device, NULL, &context->device);
    vkGetDeviceQueue(context->device, 0, 0, &context->queue);
}

static void make_heap(Context *context)
{
    VkBufferCreateInfo buffer = {TYPE(BUFFER_CREATE_INFO), .size = HEAP_BYTES,
                                 .usage = VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                                          VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT};
    MUST(vkCreateBuffer, context->device, &buffer, NULL, &context->heap);

    VkPhysicalDeviceMemoryProperties kinds;
    vkGetPhysicalDeviceMemoryProperties(context->physical, &kinds);
    VkMemoryAllocateFlagsInfo addressed = {TYPE(MEMORY_ALLOCATE_FLAGS_INFO),
                                           .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    VkMemoryAllocateInfo allocation = {TYPE(MEMORY_ALLOCATE_INFO), .pNext = &addressed, .allocationSize = HEAP_BYTES};
    while (!(kinds.memoryTypes[allocation.memoryTypeIndex].propertyFlags & VK_MEMORY_PROPERTY_HOST_COHERENT_BIT))
        allocation.memoryTypeIndex++; /* Vulkan promises one */
    VkDeviceMemory memory;
    void *bytes;
    MUST(vkAllocateMemory, context->device, &allocation, NULL, &memory);
    MUST(vkBindBufferMemory, context->device, context->heap, memory, 0);
    MUST(vkMapMemory, context->device, memory, 0, VK_WHOLE_SIZE, 0, &bytes);
    context->heap_bytes = bytes;
    context->heap_address = vkGetBufferDeviceAddress(
        context->device, &(VkBufferDeviceAddressInfo){TYPE(BUFFER_DEVICE_ADDRESS_INFO), .buffer = context->heap});
}

static void make_pools(Context *context)
{
    VkDescriptorPoolSize sizes[] = {{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, JOB_MAX_BUFFERS},
                                    {VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, JOB_MAX_BUFFERS}};
    VkDescriptorPoolCreateInfo descriptors = {TYPE(DESCRIPTOR_POOL_CREATE_INFO), .maxSets = JOB_MAX_SETS,
                                              .poolSizeCount = COUNT_OF(sizes), .pPoolSizes = sizes};
    MUST(vkCreateDescriptorPool, context->device, &descriptors, NULL, &context->pool);
    MUST(vkCreatePipelineCache, context->device, &(VkPipelineCacheCreateInfo){TYPE(PIPELINE_CACHE_CREATE_INFO)}, NULL,
         &context->cache);
    VkCommandPoolCreateInfo pool = {TYPE(COMMAND_POOL_CREATE_INFO),
                                    .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT};
    VkCommandBufferAllocateInfo commands = {TYPE(COMMAND_BUFFER_ALLOCATE_INFO), .commandBufferCount = 1};
    MUST(vkCreateCommandPool, context->device, &pool, NULL, &commands.commandPool);
    MUST(vkAllocateCommandBuffers, context->device, &commands, &context->commands);
}

/* ---- One job ---- */

typedef struct Dispatch {
    VkDescriptorBufferInfo ranges[JOB_MAX_BUFFERS];
    VkDescriptorSetLayout set_layouts[JOB_MAX_SETS];
    VkDescriptorSet sets[JOB_MAX_SETS];
    VkPipelineLayout layout;
    VkPipeline pipeline;
} Dispatch;

static void upload(const Context *context, Job *job, Dispatch *dispatch)
{
    uint64_t offset = 0;
    for (uint32_t i = 0; i < job->settings.buffer_count; i++) {
        const JobBuffer *buffer = &job->buffers[i];
        if (offset + buffer->data.size > HEAP_BYTES)
            give_up("the job's buffers are too large");
        memcpy(context->heap_bytes + offset, buffer->data.bytes, buffer->data.size);
        dispatch->ranges[i] = (VkDescriptorBufferInfo){context->heap, offset, buffer->data.size};
        if (buffer->place.kind == BUFFER_POINTER)
            memcpy(job->push + buffer->place.binding, &(uint64_t){context->heap_address + offset}, sizeof(uint64_t));
        offset += round_up(buffer->data.size, BUFFER_ALIGNMENT);
    }
}

static void make_set(const Context *context, const Job *job, Dispatch *dispatch, uint32_t set)
{
    VkDescriptorSetLayoutBinding bindings[JOB_MAX_BUFFERS];
    const VkDescriptorBufferInfo *ranges[JOB_MAX_BUFFERS];
    uint32_t count = 0;
    for (uint32_t i = 0; i < job->settings.buffer_count; i++) {
        const JobBuffer *buffer = &job->buffers[i];
        if (buffer->place.kind == BUFFER_POINTER || buffer->place.set != set)
            continue;
        if (buffer->place.index && count) {
            bindings[count - 1].descriptorCount++;
            continue;
        }
        VkDescriptorType type = buffer->place.kind == BUFFER_UNIFORM ? VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER
                                                                     : VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
        ranges[count] = &dispatch->ranges[i];
        bindings[count++] =
            (VkDescriptorSetLayoutBinding){buffer->place.binding, type, 1, VK_SHADER_STAGE_COMPUTE_BIT, NULL};
    }
    VkDescriptorSetLayoutCreateInfo layout = {TYPE(DESCRIPTOR_SET_LAYOUT_CREATE_INFO), .bindingCount = count,
                                              .pBindings = bindings};
    MUST(vkCreateDescriptorSetLayout, context->device, &layout, NULL, &dispatch->set_layouts[set]);
    VkDescriptorSetAllocateInfo allocation = {TYPE(DESCRIPTOR_SET_ALLOCATE_INFO), .descriptorPool = context->pool,
                                              .descriptorSetCount = 1, .pSetLayouts = &dispatch->set_layouts[set]};
    MUST(vkAllocateDescriptorSets, context->device, &allocation, &dispatch->sets[set]);
    for (uint32_t i = 0; i < count; i++) {
        VkWriteDescriptorSet write = {TYPE(WRITE_DESCRIPTOR_SET),
                                      .dstSet = dispatch->sets[set],
                                      .dstBinding = bindings[i].binding,
                                      .descriptorCount = bindings[i].descriptorCount,
                                      .descriptorType = bindings[i].descriptorType,
                                      .pBufferInfo = ranges[i]};
        vkUpdateDescriptorSets(context->device, 1, &write, 0, NULL);
    }
}

static void make_pipeline(const Context *context, const Job *job, Dispatch *dispatch)
{
    VkPushConstantRange push = {VK_SHADER_STAGE_COMPUTE_BIT, 0, JOB_PUSH_BYTES};
    VkPipelineLayoutCreateInfo layout = {TYPE(PIPELINE_LAYOUT_CREATE_INFO), .setLayoutCount = JOB_MAX_SETS,
                                         .pSetLayouts = dispatch->set_layouts, .pushConstantRangeCount = 1,
                                         .pPushConstantRanges = &push};
    MUST(vkCreatePipelineLayout, context->device, &layout, NULL, &dispatch->layout);

    const JobConstant *constants = job->constants.bytes;
    uint32_t count = job->constants.size / sizeof *constants;
    VkSpecializationMapEntry *entries = calloc(count + 1, sizeof *entries);
    if (!entries)
        give_up("out of memory");
    for (uint32_t i = 0; i < count; i++)
        entries[i] = (VkSpecializationMapEntry){constants[i].id, i * sizeof *constants + offsetof(JobConstant, bits),
                                                constants[i].size};
    VkSpecializationInfo specialisation = {count, entries, job->constants.size, constants};
    VkPipelineShaderStageRequiredSubgroupSizeCreateInfo wave = {
        TYPE(PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO),
        .requiredSubgroupSize = MIN(job->settings.wave_size, context->largest_wave)};
    VkComputePipelineCreateInfo pipeline = {
        TYPE(COMPUTE_PIPELINE_CREATE_INFO), .layout = dispatch->layout,
        .flags = job->settings.flags & WS_NO_OPTIMIZE ? VK_PIPELINE_CREATE_DISABLE_OPTIMIZATION_BIT : 0,
        .stage = {TYPE(PIPELINE_SHADER_STAGE_CREATE_INFO), .pNext = &wave, .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .pName = job->entry.bytes, .pSpecializationInfo = &specialisation}};
    VkShaderModuleCreateInfo code = {TYPE(SHADER_MODULE_CREATE_INFO), .codeSize = job->spirv.size,
                                     .pCode = job->spirv.bytes};
    MUST(vkCreateShaderModule, context->device, &code, NULL, &pipeline.stage.module);
    MUST(vkCreateComputePipelines, context->device, context->cache, 1, &pipeline, NULL, &dispatch->pipeline);
    vkDestroyShaderModule(context->device, pipeline.stage.module, NULL);
    free(entries);
}

static void execute(const Context *context, const Job *job, const Dispatch *dispatch)
{
    VkCommandBuffer commands = context->commands;
    const uint32_t *groups = job->settings.groups;
    VkMemoryBarrier to_host = {TYPE(MEMORY_BARRIER), .srcAccessMask = VK_ACCESS_SHADER_WRITE_BIT,
                               .dstAccessMask = VK_ACCESS_HOST_READ_BIT};
    MUST(vkBeginCommandBuffer, commands, &(VkCommandBufferBeginInfo){TYPE(COMMAND_BUFFER_BEGIN_INFO)});
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, dispatch->pipeline);
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, dispatch->layout, 0, JOB_MAX_SETS, dispatch->sets,
                            0, NULL);
    vkCmdPushConstants(commands, dispatch->layout, VK_SHADER_STAGE_COMPUTE_BIT, 0, JOB_PUSH_BYTES, job->push);
    vkCmdDispatch(commands, groups[0], groups[1], groups[2]);
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &to_host, 0,
                         NULL, 0, NULL);
    MUST(vkEndCommandBuffer, commands);
    VkSubmitInfo submission = {TYPE(SUBMIT_INFO), .commandBufferCount = 1, .pCommandBuffers = &commands};
    MUST(vkQueueSubmit, context->queue, 1, &submission, VK_NULL_HANDLE);
    MUST(vkQueueWaitIdle, context->queue);
}

/* The simulator under RADV has no other channel. */
static void tell_simulator(const char *variable, uint32_t value)
{
    char text[16];
    snprintf(text, sizeof text, "%u", value);
    setenv(variable, text, true);
}

static void run(const Context *context, Job *job)
{
    Dispatch dispatch;
    tell_simulator("WAVESMITH_SIM_SEED", job->settings.seed);
    tell_simulator("WAVESMITH_SIM_BUDGET", job->settings.budget);
    upload(context, job, &dispatch);
    for (uint32_t set = 0; set < JOB_MAX_SETS; set++)
        make_set(context, job, &dispatch, set);
    make_pipeline(context, job, &dispatch);
    execute(context, job, &dispatch);
    for (uint32_t i = 0; i < job->settings.buffer_count; i++)
        memcpy(job->buffers[i].data.bytes, context->heap_bytes + dispatch.ranges[i].offset, dispatch.ranges[i].range);

    vkDestroyPipeline(context->device, dispatch.pipeline, NULL);
    vkDestroyPipelineLayout(context->device, dispatch.layout, NULL);
    MUST(vkResetDescriptorPool, context->device, context->pool, 0);
    for (uint32_t set = 0; set < JOB_MAX_SETS; set++)
        vkDestroyDescriptorSetLayout(context->device, dispatch.set_layouts[set], NULL);
}

int main(int argc, char **argv)
{
    Context context;
    open_device(&context, argc > 1 && !strcmp(argv[1], "robust"));
    make_heap(&context);
    make_pools(&context);
    for (Job job; job_receive(&job); job_answer(&job))
        run(&context, &job);
    return 0;
}
