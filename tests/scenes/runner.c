/* Draws scenes on the first Vulkan device. Each line of its input is a name and 32-bit numbers: a command, or else a
 * setting. At `finish` it writes what the scene has made. */
#define _POSIX_C_SOURCE 200809L
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runner.h"

#define EXTENSION(function) ((PFN_##function)vkGetDeviceProcAddr(device.handle, #function))

enum { MAX_WORDS = 1 << 16, MAX_OBJECTS = 64, LARGEST_TEXEL = 16, STATISTICS = 10 };

typedef struct Words {
    const uint32_t *of;
    uint32_t count;
} Words;

/* What a scene has made so far. */
typedef struct Scene {
    bool is_begun, counts, captures, stores_colour;
    uint64_t memory_used;
    VkImage images[MAX_OBJECTS], results[MAX_COLOURS + 1]; /* the last is of depth and stencil */
    VkImageView views[MAX_OBJECTS];
    VkPipeline pipelines[MAX_OBJECTS];
    uint32_t image_count, pipeline_count;
} Scene;

static Device device;
static State state;
static Scene scene;

static VkDeviceSize start_of(unsigned area)
{
    return (VkDeviceSize)area * AREA_BYTES;
}

/* ---- The frame ---- */

/* It is the scene's last image. */
static VkImageView add_image(VkFormat format, VkImageAspectFlags aspects, VkImageUsageFlags usage, uint32_t samples)
{
    bool is_texture = usage & VK_IMAGE_USAGE_SAMPLED_BIT, is_volume = is_texture && state.volume[0];
    VkImage *image = &scene.images[scene.image_count];
    VkImageView *view = &scene.views[scene.image_count++];
    VkImageSubresourceRange whole = {aspects, 0, 1, 0, is_texture ? 1 : state.layers};
    VkImageCreateInfo info = {TYPE(IMAGE_CREATE_INFO),
                              .imageType = is_volume ? VK_IMAGE_TYPE_3D : VK_IMAGE_TYPE_2D,
                              .format = format,
                              .extent = {is_texture ? state.texture.width : state.size[0],
                                         is_texture ? state.texture.height : state.size[1],
                                         is_volume ? state.volume[0] : 1},
                              .mipLevels = 1,
                              .arrayLayers = whole.layerCount,
                              .samples = samples,
                              .usage = usage | VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT};
    VkMemoryRequirements needs;
    MUST(vkCreateImage, device.handle, &info, NULL, image);
    vkGetImageMemoryRequirements(device.handle, *image, &needs);
    uint64_t offset = round_up((uint32_t)(device.buffer_bytes + scene.memory_used), (uint32_t)needs.alignment);
    scene.memory_used = offset + needs.size - device.buffer_bytes;
    MUST(vkBindImageMemory, device.handle, *image, device.memory, offset);
    VkImageViewCreateInfo seen = {TYPE(IMAGE_VIEW_CREATE_INFO), .image = *image, .format = format,
                                  .viewType = is_texture ? VK_IMAGE_VIEW_TYPE_2D : VK_IMAGE_VIEW_TYPE_2D_ARRAY,
                                  .subresourceRange = whole};
    if (is_volume) {
        seen.viewType = VK_IMAGE_VIEW_TYPE_3D;
        seen.subresourceRange.baseArrayLayer = state.volume[1];
    }
    MUST(vkCreateImageView, device.handle, &seen, NULL, view);
    VkImageMemoryBarrier layout = {TYPE(IMAGE_MEMORY_BARRIER), .dstAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                   .newLayout = VK_IMAGE_LAYOUT_GENERAL, .image = *image, .subresourceRange = whole};
    vkCmdPipelineBarrier(device.commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0,
                         NULL, 0, NULL, 1, &layout);
    return *view;
}

static VkRenderingAttachmentInfo add_attachment(VkFormat format, VkImageAspectFlags aspects, VkImage *result)
{
    bool is_colour = aspects == VK_IMAGE_ASPECT_COLOR_BIT;
    VkImageUsageFlags usage =
        is_colour ? VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT : VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT;
    VkRenderingAttachmentInfo attachment = {TYPE(RENDERING_ATTACHMENT_INFO), .imageLayout = VK_IMAGE_LAYOUT_GENERAL,
                                            .resolveImageLayout = VK_IMAGE_LAYOUT_GENERAL,
                                            .loadOp = VK_ATTACHMENT_LOAD_OP_CLEAR, .clearValue.color = state.clear};
    if (!format)
        return attachment;
    if (!is_colour)
        attachment.clearValue.depthStencil = state.clear_depth;
    uint32_t samples =
        is_colour && state.colour_samples ? state.colour_samples : state.multisample.rasterizationSamples;
    attachment.imageView = add_image(format, aspects, usage, samples);
    if (samples > 1) {
        attachment.resolveMode = is_colour ? VK_RESOLVE_MODE_AVERAGE_BIT : VK_RESOLVE_MODE_SAMPLE_ZERO_BIT;
        attachment.resolveImageView = add_image(format, aspects, usage, 1);
    }
    *result = scene.images[scene.image_count - 1];
    return attachment;
}

static void wait_for_all(void)
{
    VkMemoryBarrier all = {TYPE(MEMORY_BARRIER), NULL, VK_ACCESS_MEMORY_WRITE_BIT,
                           VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT | VK_ACCESS_HOST_READ_BIT};
    vkCmdPipelineBarrier(device.commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &all, 0, NULL, 0, NULL);
}

static void add_texture(void)
{
    VkImageView view = add_image(VK_FORMAT_R8G8B8A8_UNORM, VK_IMAGE_ASPECT_COLOR_BIT, VK_IMAGE_USAGE_SAMPLED_BIT, 1);
    VkBufferImageCopy copy = {start_of(TEXELS), .imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                              .imageExtent = {state.texture.width, state.texture.height, MAX(state.volume[0], 1)}};
    VkWriteDescriptorSet write = {TYPE(WRITE_DESCRIPTOR_SET),
                                  .dstSet = device.set,
                                  .dstBinding = 1,
                                  .descriptorCount = 1,
                                  .descriptorType = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
                                  .pImageInfo =
                                      &(VkDescriptorImageInfo){device.sampler, view, VK_IMAGE_LAYOUT_GENERAL}};
    vkUpdateDescriptorSets(device.handle, 1, &write, 0, NULL);
    vkCmdCopyBufferToImage(device.commands, device.buffer, scene.images[scene.image_count - 1], VK_IMAGE_LAYOUT_GENERAL,
                           1, &copy);
    wait_for_all();
}

static void begin(void)
{
    VkRenderingAttachmentInfo colours[MAX_COLOURS], depth;
    MUST(vkBeginCommandBuffer, device.commands, &(VkCommandBufferBeginInfo){TYPE(COMMAND_BUFFER_BEGIN_INFO)});
    if (state.texture.width)
        add_texture();
    for (uint32_t i = 0; i < state.colour_count; i++)
        colours[i] = add_attachment(state.colours[i], VK_IMAGE_ASPECT_COLOR_BIT, &scene.results[i]);
    depth = add_attachment(state.depth_format ? state.depth_format : state.stencil_format,
                           (state.depth_format ? VK_IMAGE_ASPECT_DEPTH_BIT : 0) |
                               (state.stencil_format ? VK_IMAGE_ASPECT_STENCIL_BIT : 0),
                           &scene.results[MAX_COLOURS]);
    VkRenderingInfo rendering = {TYPE(RENDERING_INFO),
                                 .renderArea.extent = {state.size[0], state.size[1]},
                                 .layerCount = state.layers,
                                 .viewMask = state.view_mask,
                                 .colorAttachmentCount = state.colour_count,
                                 .pColorAttachments = colours,
                                 .pDepthAttachment = state.depth_format ? &depth : NULL,
                                 .pStencilAttachment = state.stencil_format ? &depth : NULL};
    vkCmdResetQueryPool(device.commands, device.occlusion, 0, 1);
    vkCmdResetQueryPool(device.commands, device.statistics, 0, 1);
    vkCmdBeginRendering(device.commands, &rendering);
    vkCmdBindDescriptorSets(device.commands, VK_PIPELINE_BIND_POINT_GRAPHICS, device.layout, 0, 1, &device.set, 0,
                            NULL);
    vkCmdBindIndexBuffer(device.commands, device.buffer, start_of(INDICES), VK_INDEX_TYPE_UINT32);
    for (uint32_t binding = 0; binding < MAX_LIST; binding++)
        vkCmdBindVertexBuffers(device.commands, binding, 1, &device.buffer, &(VkDeviceSize){start_of(VERTICES)});
    if (scene.counts) {
        vkCmdBeginQuery(device.commands, device.occlusion, 0, VK_QUERY_CONTROL_PRECISE_BIT);
        vkCmdBeginQuery(device.commands, device.statistics, 0, 0);
    }
    scene.is_begun = true;
}

/* ---- Commands ---- */

static void drop_shaders(void)
{
    while (state.stage_count)
        vkDestroyShaderModule(device.handle, state.stages[--state.stage_count].module, NULL);
}

/* The stage's bit, and then the module. */
static void add_shader(Words words)
{
    if (state.stage_count == MAX_STAGES)
        give_up("there are too many shaders");
    VkPipelineShaderStageCreateInfo *stage = &state.stages[state.stage_count++];
    VkShaderModuleCreateInfo code = {TYPE(SHADER_MODULE_CREATE_INFO), .codeSize = (words.count - 1) * sizeof(uint32_t),
                                     .pCode = words.of + 1};
    *stage = (VkPipelineShaderStageCreateInfo){TYPE(PIPELINE_SHADER_STAGE_CREATE_INFO), .stage = words.of[0],
                                               .pName = "main"};
    MUST(vkCreateShaderModule, device.handle, &code, NULL, &stage->module);
}

typedef enum DrawKind { DRAW, DRAW_INDEXED, DRAW_INDIRECT, DRAW_MESH } DrawKind;

static void draw(DrawKind kind, const uint32_t *with)
{
    VkCommandBuffer commands = device.commands;
    if (!scene.is_begun)
        begin();
    if (scene.pipeline_count == MAX_OBJECTS)
        give_up("the scene has too many draws");
    scene.pipelines[scene.pipeline_count] = make_pipeline(&device, &state);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, scene.pipelines[scene.pipeline_count++]);
    if (state.dynamic)
        set_dynamic_state(&device, &state);
    if (state.dynamic_masks)
        EXTENSION(vkCmdSetColorWriteMaskEXT)(commands, 0, 1, &state.blends->colorWriteMask);
    VkPipelineLayout layout = state.joined ? device.independent[3] : device.layout;
    if (state.joined)
        vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, layout, 0, 2,
                                (VkDescriptorSet[]){device.set, device.set}, 0, NULL);
    vkCmdPushConstants(commands, layout, VK_SHADER_STAGE_ALL, 0, sizeof state.push, state.push);
    for (uint32_t i = 0; scene.captures && i < CAPTURE_BUFFERS; i++) {
        VkDeviceSize size = AREA_BYTES / CAPTURE_BUFFERS, offset = i * size;
        EXTENSION(vkCmdBindTransformFeedbackBuffersEXT)(commands, i, 1, &device.buffer, &offset, &size);
    }
    if (scene.captures)
        EXTENSION(vkCmdBeginTransformFeedbackEXT)(commands, 0, 0, NULL, NULL);
    switch (kind) {
    case DRAW: vkCmdDraw(commands, with[0], MAX(with[1], 1), with[2], with[3]); break;
    case DRAW_INDEXED: vkCmdDrawIndexed(commands, with[0], MAX(with[1], 1), with[2], (int32_t)with[3], with[4]); break;
    case DRAW_INDIRECT: vkCmdDrawIndirect(commands, device.buffer, start_of(INDICES), with[0], 16); break;
    case DRAW_MESH: EXTENSION(vkCmdDrawMeshTasksEXT)(commands, with[0], MAX(with[1], 1), MAX(with[2], 1)); break;
    }
    if (scene.captures)
        EXTENSION(vkCmdEndTransformFeedbackEXT)(commands, 0, 0, NULL, NULL);
}

/* Returns the next plane's offset. */
static VkDeviceSize read_back(VkImage image, VkImageAspectFlags aspect, VkDeviceSize offset)
{
    VkBufferImageCopy copy = {offset, .imageSubresource = {aspect, 0, 0, state.layers},
                              .imageExtent = {state.size[0], state.size[1], 1}};
    offset += (VkDeviceSize)state.size[0] * state.size[1] * state.layers * LARGEST_TEXEL;
    if (offset > device.buffer_bytes)
        give_up("the frame is too large");
    vkCmdCopyImageToBuffer(device.commands, image, VK_IMAGE_LAYOUT_GENERAL, device.buffer, 1, &copy);
    return offset;
}

static void start_scene(void)
{
    for (uint32_t i = 0; i < scene.image_count; i++) {
        vkDestroyImageView(device.handle, scene.views[i], NULL);
        vkDestroyImage(device.handle, scene.images[i], NULL);
    }
    for (uint32_t i = 0; i < scene.pipeline_count; i++)
        vkDestroyPipeline(device.handle, scene.pipelines[i], NULL);
    drop_shaders();
    reset_state(&state);
    scene = (Scene){0};
    memset(device.bytes, 0, start_of(READ_BACK));
}

/* Writes the counts, the storage buffer, and the planes of the colours, depth and stencil. */
static void finish(void)
{
    uint32_t counts[1 + STATISTICS] = {0};
    VkDeviceSize end = start_of(READ_BACK);
    if (!scene.is_begun)
        give_up("the scene has no draw");
    if (scene.counts) {
        vkCmdEndQuery(device.commands, device.occlusion, 0);
        vkCmdEndQuery(device.commands, device.statistics, 0);
    }
    vkCmdEndRendering(device.commands);
    wait_for_all();
    for (uint32_t i = 0; i < state.colour_count; i++)
        end = scene.results[i] ? read_back(scene.results[i], VK_IMAGE_ASPECT_COLOR_BIT, end) : end;
    if (scene.stores_colour)
        read_back(scene.results[0], VK_IMAGE_ASPECT_COLOR_BIT, start_of(STORAGE));
    end = state.depth_format ? read_back(scene.results[MAX_COLOURS], VK_IMAGE_ASPECT_DEPTH_BIT, end) : end;
    end = state.stencil_format ? read_back(scene.results[MAX_COLOURS], VK_IMAGE_ASPECT_STENCIL_BIT, end) : end;
    wait_for_all();
    MUST(vkEndCommandBuffer, device.commands);
    MUST(vkQueueSubmit, device.queue, 1,
         &(VkSubmitInfo){TYPE(SUBMIT_INFO), .commandBufferCount = 1, .pCommandBuffers = &device.commands},
         VK_NULL_HANDLE);
    MUST(vkQueueWaitIdle, device.queue);
    if (scene.counts) {
        MUST(vkGetQueryPoolResults, device.handle, device.occlusion, 0, 1, sizeof *counts, counts, sizeof *counts, 0);
        MUST(vkGetQueryPoolResults, device.handle, device.statistics, 0, 1, sizeof counts - sizeof *counts, counts + 1,
             sizeof counts - sizeof *counts, 0);
    }
    fwrite(counts, sizeof counts, 1, stdout);
    fwrite(device.bytes, AREA_BYTES, 1, stdout);
    fwrite(device.bytes + start_of(READ_BACK), 1, end - start_of(READ_BACK), stdout);
    if (fflush(stdout))
        give_up("cannot write the results");
    start_scene();
}

/* Its place among `names`, which end with NULL; or -1. */
static int find(const char *name, const char *const *names)
{
    for (int i = 0; names[i]; i++)
        if (!strcmp(name, names[i]))
            return i;
    return -1;
}

static void obey(const char *name, Words words)
{
    int kind = find(name, (const char *[]){"draw", "draw_indexed", "draw_indirect", "draw_mesh", NULL});
    int area = find(name, (const char *[]){"storage", "vertices", "indices", "texels", NULL});
    if (kind >= 0)
        draw((DrawKind)kind, words.of);
    else if (area >= 0 && words.count <= AREA_BYTES / sizeof(uint32_t))
        memcpy(device.bytes + start_of((unsigned)area), words.of, words.count * sizeof(uint32_t));
    else if (!strcmp(name, "shaders"))
        drop_shaders();
    else if (!strcmp(name, "shader"))
        add_shader(words);
    else if (!strcmp(name, "count"))
        scene.counts = true;
    else if (!strcmp(name, "capture"))
        scene.captures = true;
    else if (!strcmp(name, "store_colour"))
        scene.stores_colour = true;
    else if (!strcmp(name, "finish"))
        finish();
    else if (!set_state(&state, name, words.of, words.count))
        give_up("`%s` is no command or setting", name);
}

int main(void)
{
    static uint32_t words[MAX_WORDS];
    char *line = NULL;
    device = open_device();
    start_scene();
    for (size_t capacity = 0; getline(&line, &capacity, stdin) > 0;) {
        char *rest, *name = strtok_r(line, " \n", &rest);
        uint32_t count = 0;
        memset(words, 0, 8 * sizeof *words); /* a draw's numbers that are not given */
        for (char *word; name && count < MAX_WORDS && (word = strtok_r(NULL, " \n", &rest));)
            words[count++] = (uint32_t)strtoul(word, NULL, 10);
        obey(name ? name : "", (Words){words, count});
    }
    free(line);
    vkDestroyDevice(device.handle, NULL);
    return 0;
}
