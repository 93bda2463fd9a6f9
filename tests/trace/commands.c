/* Records what its arguments say, and runs it: `fill`, `barrier`, `draw`, or the file of a compute shader to dispatch
 * once, which after `indirect` is as often as the buffer's first words say. They all use one buffer of new device
 * memory, whose address is the push constant. */
#include "commands.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BUFFER_BYTES = 1 << 14, MAX_MODULE_WORDS = 1 << 14 };

void must(VkResult result, const char *call)
{
    if (result != VK_SUCCESS) {
        fprintf(stderr, "%s returned %d\n", call, result);
        exit(EXIT_FAILURE);
    }
}

static VkDevice open_device(bool draws)
{
    VkInstance instance;
    VkPhysicalDevice physical;
    VkDevice device;
    VkApplicationInfo application = {TYPE(APPLICATION_INFO), .apiVersion = VK_API_VERSION_1_3};
    VkInstanceCreateInfo instance_info = {TYPE(INSTANCE_CREATE_INFO), .pApplicationInfo = &application};
    MUST(vkCreateInstance(&instance_info, NULL, &instance));
    MUST(vkEnumeratePhysicalDevices(instance, &(uint32_t){1}, &physical));
    VkPhysicalDeviceVulkan13Features newer = {TYPE(PHYSICAL_DEVICE_VULKAN_1_3_FEATURES), .dynamicRendering = draws};
    VkPhysicalDeviceVulkan12Features features = {TYPE(PHYSICAL_DEVICE_VULKAN_1_2_FEATURES), .pNext = &newer,
                                                 .bufferDeviceAddress = 1};
    VkDeviceQueueCreateInfo queue = {TYPE(DEVICE_QUEUE_CREATE_INFO), .queueCount = 1, .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo info = {TYPE(DEVICE_CREATE_INFO), .pNext = &features, .queueCreateInfoCount = 1,
                               .pQueueCreateInfos = &queue};
    MUST(vkCreateDevice(physical, &info, NULL, &device));
    return device;
}

/* The first type of memory is the device's own, in both drivers. */
static VkBuffer make_buffer(VkDevice device)
{
    VkBuffer buffer;
    VkDeviceMemory memory;
    VkBufferCreateInfo info = {TYPE(BUFFER_CREATE_INFO), .size = BUFFER_BYTES,
                               .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT | VK_BUFFER_USAGE_INDIRECT_BUFFER_BIT |
                                        VK_BUFFER_USAGE_INDEX_BUFFER_BIT | VK_BUFFER_USAGE_VERTEX_BUFFER_BIT |
                                        VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT};
    VkMemoryAllocateFlagsInfo flags = {TYPE(MEMORY_ALLOCATE_FLAGS_INFO),
                                       .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    VkMemoryAllocateInfo allocation = {TYPE(MEMORY_ALLOCATE_INFO), .pNext = &flags, .allocationSize = BUFFER_BYTES};
    MUST(vkCreateBuffer(device, &info, NULL, &buffer));
    MUST(vkAllocateMemory(device, &allocation, NULL, &memory));
    MUST(vkBindBufferMemory(device, buffer, memory, 0));
    return buffer;
}

VkPipelineShaderStageCreateInfo load_stage(VkDevice device, VkShaderStageFlagBits bit, const char *path)
{
    static uint32_t words[MAX_MODULE_WORDS];
    FILE *file = fopen(path, "rb");
    MUST(file ? VK_SUCCESS : VK_ERROR_UNKNOWN);
    VkShaderModuleCreateInfo module = {TYPE(SHADER_MODULE_CREATE_INFO), .codeSize = fread(words, 1, sizeof words, file),
                                       .pCode = words};
    fclose(file);
    VkPipelineShaderStageCreateInfo stage = {TYPE(PIPELINE_SHADER_STAGE_CREATE_INFO), .stage = bit, .pName = "main"};
    MUST(vkCreateShaderModule(device, &module, NULL, &stage.module));
    return stage;
}

static VkPipeline make_pipeline(VkDevice device, VkPipelineLayout layout, const char *path)
{
    VkComputePipelineCreateInfo info = {TYPE(COMPUTE_PIPELINE_CREATE_INFO), .layout = layout,
                                        .stage = load_stage(device, VK_SHADER_STAGE_COMPUTE_BIT, path)};
    VkPipeline pipeline;
    MUST(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
    return pipeline;
}

static void record(VkDevice device, VkCommandBuffer commands, char **words, bool draws)
{
    VkBuffer buffer = make_buffer(device);
    Frame frame = draws ? make_frame(device, commands) : (Frame){0};
    VkDeviceAddress address = vkGetBufferDeviceAddress(
        device, &(VkBufferDeviceAddressInfo){TYPE(BUFFER_DEVICE_ADDRESS_INFO), .buffer = buffer});
    VkPushConstantRange range = {VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof address};
    VkPipelineLayoutCreateInfo info = {TYPE(PIPELINE_LAYOUT_CREATE_INFO), .pushConstantRangeCount = 1,
                                       .pPushConstantRanges = &range, .setLayoutCount = draws,
                                       .pSetLayouts = &frame.set_layout};
    VkPipelineLayout layout;
    MUST(vkCreatePipelineLayout(device, &info, NULL, &layout));
    if (draws)
        vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0, 1, &frame.set, 0, NULL);
    VkPipelineStageFlags stages = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    VkMemoryBarrier barrier = {TYPE(MEMORY_BARRIER), .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                               .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
    for (; *words; words++) {
        if (strcmp(*words, "fill") == 0) {
            vkCmdFillBuffer(commands, buffer, 0, BUFFER_BYTES, 1);
        } else if (strcmp(*words, "barrier") == 0) {
            vkCmdPipelineBarrier(commands, stages, stages, 0, 1, &barrier, 0, NULL, 0, NULL);
        } else if (strcmp(*words, "draw") == 0) {
            draw_triangle(device, commands, &frame, layout, buffer);
        } else {
            bool is_indirect = strcmp(*words, "indirect") == 0;
            words += is_indirect;
            vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, make_pipeline(device, layout, *words));
            vkCmdPushConstants(commands, layout, range.stageFlags, 0, sizeof address, &address);
            if (is_indirect)
                vkCmdDispatchIndirect(commands, buffer, 0);
            else
                vkCmdDispatch(commands, 1, 1, 1);
        }
    }
}

int main(int argc, char **argv)
{
    bool draws = false;
    for (int i = 1; i < argc; i++)
        draws |= strcmp(argv[i], "draw") == 0;
    VkDevice device = open_device(draws);
    VkCommandBufferAllocateInfo info = {TYPE(COMMAND_BUFFER_ALLOCATE_INFO), .commandBufferCount = 1};
    VkCommandBuffer commands;
    MUST(vkCreateCommandPool(device, &(VkCommandPoolCreateInfo){TYPE(COMMAND_POOL_CREATE_INFO)}, NULL,
                             &info.commandPool));
    MUST(vkAllocateCommandBuffers(device, &info, &commands));
    MUST(vkBeginCommandBuffer(commands, &(VkCommandBufferBeginInfo){TYPE(COMMAND_BUFFER_BEGIN_INFO)}));
    record(device, commands, argv + 1, draws);
    MUST(vkEndCommandBuffer(commands));
    VkQueue queue;
    vkGetDeviceQueue(device, 0, 0, &queue);
    VkSubmitInfo submission = {TYPE(SUBMIT_INFO), .commandBufferCount = 1, .pCommandBuffers = &commands};
    MUST(vkQueueSubmit(queue, 1, &submission, VK_NULL_HANDLE));
    MUST(vkQueueWaitIdle(queue));
    return EXIT_SUCCESS;
}
