/* Runs jobs on the first Vulkan device: lavapipe, or RADV over the simulator.
 * With the argument `robust`, an access past a buffer's end reads zero or is dropped, as it is in our code. */
#define _POSIX_C_SOURCE 200809L
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "vulkan.h"

static const VkDescriptorType descriptor_types[BUFFER_POINTER] = {
    [BUFFER_STORAGE] = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
    [BUFFER_UNIFORM] = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER,
    [BUFFER_SAMPLER] = VK_DESCRIPTOR_TYPE_SAMPLER,
    [BUFFER_SAMPLED_IMAGE] = VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE,
    [BUFFER_IMAGE_AND_SAMPLER] = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
    [BUFFER_STORAGE_IMAGE] = VK_DESCRIPTOR_TYPE_STORAGE_IMAGE,
    [BUFFER_UNIFORM_TEXELS] = VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER,
    [BUFFER_STORAGE_TEXELS] = VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER,
    [BUFFER_INPUT_ATTACHMENT] = VK_DESCRIPTOR_TYPE_INPUT_ATTACHMENT,
};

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
    const char *extensions[] = {VK_EXT_VERTEX_ATTRIBUTE_DIVISOR_EXTENSION_NAME,
                                VK_EXT_SHADER_STENCIL_EXPORT_EXTENSION_NAME, VK_EXT_ROBUSTNESS_2_EXTENSION_NAME};
    VkDeviceCreateInfo device = {TYPE(DEVICE_CREATE_INFO),
                                 .pNext = &features,
                                 .queueCreateInfoCount = 1,
                                 .pQueueCreateInfos = &queue,
                                 .enabledExtensionCount = COUNT_OF(extensions) - !robust,
                                 .ppEnabledExtensionNames = extensions};
    MUST(vkCreateDevice, context->physical, &device, NULL, &context->device);
    vkGetDeviceQueue(context->device, 0, 0, &context->queue);
}

static void make_heap(Context *context)
{
    VkBufferCreateInfo buffer = {TYPE(BUFFER_CREATE_INFO), .size = HEAP_BYTES,
                                 .usage = VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                                          VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT |
                                          VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT |
                                          VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT | VK_BUFFER_USAGE_VERTEX_BUFFER_BIT |
                                          VK_BUFFER_USAGE_INDEX_BUFFER_BIT | VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT};
    MUST(vkCreateBuffer, context->device, &buffer, NULL, &context->heap);

    VkPhysicalDeviceMemoryProperties kinds;
    vkGetPhysicalDeviceMemoryProperties(context->physical, &kinds);
    VkMemoryAllocateFlagsInfo addressed = {TYPE(MEMORY_ALLOCATE_FLAGS_INFO),
                                           .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    VkMemoryAllocateInfo allocation = {TYPE(MEMORY_ALLOCATE_INFO), .pNext = &addressed, .allocationSize = HEAP_BYTES};
    while (!(kinds.memoryTypes[allocation.memoryTypeIndex].propertyFlags & VK_MEMORY_PROPERTY_HOST_COHERENT_BIT))
        allocation.memoryTypeIndex++; /* Vulkan promises one */
    void *bytes;
    MUST(vkAllocateMemory, context->device, &allocation, NULL, &context->memory);
    MUST(vkBindBufferMemory, context->device, context->heap, context->memory, 0);
    MUST(vkMapMemory, context->device, context->memory, 0, VK_WHOLE_SIZE, 0, &bytes);
    context->heap_bytes = bytes;
    context->heap_address = vkGetBufferDeviceAddress(
        context->device, &(VkBufferDeviceAddressInfo){TYPE(BUFFER_DEVICE_ADDRESS_INFO), .buffer = context->heap});
}

static void make_pools(Context *context)
{
    VkDescriptorPoolSize sizes[COUNT_OF(descriptor_types)];
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        sizes[i] = (VkDescriptorPoolSize){descriptor_types[i], JOB_MAX_BUFFERS};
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

VkDescriptorBufferInfo take_heap(Dispatch *dispatch, uint64_t size, uint64_t alignment)
{
    uint64_t offset = round_up((uint32_t)dispatch->heap_used, (uint32_t)alignment);
    dispatch->heap_used = offset + size;
    if (dispatch->heap_used > HEAP_BYTES)
        give_up("the job's buffers are too large");
    return (VkDescriptorBufferInfo){.offset = offset, .range = size};
}

static void upload(const Context *context, Job *job, Dispatch *dispatch)
{
    dispatch->heap_used = 0;
    for (uint32_t i = 0; i < job->settings.buffer_count; i++) {
        const JobBuffer *buffer = &job->buffers[i];
        make_objects(context, buffer, dispatch, i);
        copy_contents(context, buffer, dispatch, i, true);
        if (buffer->place.kind == BUFFER_POINTER)
            memcpy(job->push + buffer->place.binding, &(uint64_t){context->heap_address + dispatch->ranges[i].offset},
                   sizeof(uint64_t));
    }
}

static VkShaderStageFlags stages_of(const Job *job)
{
    return job->draw.stage ? VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_FRAGMENT_BIT : VK_SHADER_STAGE_COMPUTE_BIT;
}

static bool is_in_set(const JobBuffer *buffer, uint32_t set)
{
    return buffer->place.kind < BUFFER_POINTER && buffer->place.set == set;
}

static void make_set(const Context *context, const Job *job, Dispatch *dispatch, uint32_t set)
{
    VkDescriptorSetLayoutBinding bindings[JOB_MAX_BUFFERS];
    uint32_t count = 0;
    for (const JobBuffer *buffer = job->buffers; buffer < job->buffers + job->settings.buffer_count; buffer++) {
        if (is_in_set(buffer, set) && buffer->place.index && count)
            bindings[count - 1].descriptorCount++;
        else if (is_in_set(buffer, set))
            bindings[count++] = (VkDescriptorSetLayoutBinding){
                buffer->place.binding, descriptor_types[buffer->place.kind], 1, stages_of(job), NULL};
    }
    VkDescriptorSetLayoutCreateInfo layout = {TYPE(DESCRIPTOR_SET_LAYOUT_CREATE_INFO), .bindingCount = count,
                                              .pBindings = bindings};
    MUST(vkCreateDescriptorSetLayout, context->device, &layout, NULL, &dispatch->set_layouts[set]);
    VkDescriptorSetAllocateInfo allocation = {TYPE(DESCRIPTOR_SET_ALLOCATE_INFO), .descriptorPool = context->pool,
                                              .descriptorSetCount = 1, .pSetLayouts = &dispatch->set_layouts[set]};
    MUST(vkAllocateDescriptorSets, context->device, &allocation, &dispatch->sets[set]);
    for (uint32_t i = 0; i < job->settings.buffer_count; i++) {
        const JobBuffer *buffer = &job->buffers[i];
        const Objects *objects = &dispatch->objects[i];
        if (!is_in_set(buffer, set))
            continue;
        VkWriteDescriptorSet write = {
            TYPE(WRITE_DESCRIPTOR_SET),
            .dstSet = dispatch->sets[set],
            .dstBinding = buffer->place.binding,
            .dstArrayElement = buffer->place.index,
            .descriptorCount = 1,
            .descriptorType = descriptor_types[buffer->place.kind],
            .pImageInfo = &(VkDescriptorImageInfo){objects->sampler, objects->view, VK_IMAGE_LAYOUT_GENERAL},
            .pBufferInfo = &dispatch->ranges[i],
            .pTexelBufferView = &objects->texels};
        vkUpdateDescriptorSets(context->device, 1, &write, 0, NULL);
    }
}

static VkShaderModule make_module(const Context *context, Blob spirv)
{
    VkShaderModuleCreateInfo code = {TYPE(SHADER_MODULE_CREATE_INFO), .codeSize = spirv.size, .pCode = spirv.bytes};
    VkShaderModule module;
    MUST(vkCreateShaderModule, context->device, &code, NULL, &module);
    return module;
}

static void make_pipeline(const Context *context, const Job *job, Dispatch *dispatch)
{
    VkPushConstantRange push = {stages_of(job), 0, JOB_PUSH_BYTES};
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
    pipeline.stage.module = make_module(context, job->spirv);
    if (job->draw.stage) {
        VkPipelineShaderStageCreateInfo stages[2] = {pipeline.stage, pipeline.stage};
        stages[0].stage =
            job->draw.stage == WS_STAGE_VERTEX ? VK_SHADER_STAGE_VERTEX_BIT : VK_SHADER_STAGE_FRAGMENT_BIT;
        stages[1].stage = stages_of(job) & ~stages[0].stage;
        stages[1].module = make_module(context, job->partner);
        stages[1].pName = "main";
        make_graphics_pipeline(context, job, stages, dispatch);
        vkDestroyShaderModule(context->device, stages[1].module, NULL);
    } else {
        MUST(vkCreateComputePipelines, context->device, context->cache, 1, &pipeline, NULL, &dispatch->pipeline);
    }
    vkDestroyShaderModule(context->device, pipeline.stage.module, NULL);
    free(entries);
}

static void execute(const Context *context, const Job *job, Dispatch *dispatch)
{
    VkCommandBuffer commands = context->commands;
    const uint32_t *groups = job->settings.groups;
    VkMemoryBarrier to_host = {TYPE(MEMORY_BARRIER), .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                               .dstAccessMask = VK_ACCESS_HOST_READ_BIT};
    MUST(vkBeginCommandBuffer, commands, &(VkCommandBufferBeginInfo){TYPE(COMMAND_BUFFER_BEGIN_INFO)});
    VkPipelineBindPoint point = job->draw.stage ? VK_PIPELINE_BIND_POINT_GRAPHICS : VK_PIPELINE_BIND_POINT_COMPUTE;
    record_image_layouts(context, job, dispatch);
    vkCmdBindPipeline(commands, point, dispatch->pipeline);
    vkCmdBindDescriptorSets(commands, point, dispatch->layout, 0, JOB_MAX_SETS, dispatch->sets, 0, NULL);
    vkCmdPushConstants(commands, dispatch->layout, stages_of(job), 0, JOB_PUSH_BYTES, job->push);
    if (job->draw.stage)
        record_draw(context, job, dispatch);
    else
        vkCmdDispatch(commands, groups[0], groups[1], groups[2]);
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &to_host, 0,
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
    static Dispatch dispatch;
    tell_simulator("WAVESMITH_SIM_SEED", job->settings.seed);
    tell_simulator("WAVESMITH_SIM_BUDGET", job->settings.budget);
    upload(context, job, &dispatch);
    for (uint32_t set = 0; set < JOB_MAX_SETS; set++)
        make_set(context, job, &dispatch, set);
    make_pipeline(context, job, &dispatch);
    execute(context, job, &dispatch);
    for (uint32_t i = 0; i < job->settings.buffer_count; i++) {
        copy_contents(context, &job->buffers[i], &dispatch, i, false);
        destroy_objects(context, &dispatch.objects[i]);
    }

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
    static Job job;
    for (; job_receive(&job); job_answer(&job))
        run(&context, &job);
    return 0;
}
