/* What commands.c and frame.c share. */
#pragma once

#include <vulkan/vulkan.h>

#define TYPE(name) .sType = VK_STRUCTURE_TYPE_##name
#define MUST(call) must(call, #call)

void must(VkResult result, const char *call);
VkPipelineShaderStageCreateInfo load_stage(VkDevice device, VkShaderStageFlagBits bit, const char *path);

enum { COLOUR, DEPTH, ATTACHMENTS };

/* The set's only binding is an array of the attachments, with a sampler. */
typedef struct Frame {
    VkImageView views[ATTACHMENTS];
    VkDescriptorSetLayout set_layout;
    VkDescriptorSet set;
} Frame;

Frame make_frame(VkDevice device, VkCommandBuffer commands);

/* With the files `vertex` and `fragment`. The buffer has the indices from word 256, and an attribute from word 512. */
void draw_triangle(VkDevice device, VkCommandBuffer commands, const Frame *frame, VkPipelineLayout layout,
                   VkBuffer buffer);
