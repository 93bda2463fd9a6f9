/* A small frame that is drawn to, and that compute shaders may sample. Its layout never changes. */
#include "commands.h"

enum { SIDE = 8, INDICES = 1024, VERTICES = 2048 };

static const VkFormat formats[] = {[COLOUR] = VK_FORMAT_R8G8B8A8_UNORM, [DEPTH] = VK_FORMAT_D32_SFLOAT};

static VkImageView make_attachment(VkDevice device, VkCommandBuffer commands, int which)
{
    VkImageUsageFlags usage =
        which == DEPTH ? VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT : VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT;
    VkImageCreateInfo info = {TYPE(IMAGE_CREATE_INFO),
                              .imageType = VK_IMAGE_TYPE_2D,
                              .format = formats[which],
                              .extent = {SIDE, SIDE, 1},
                              .mipLevels = 1,
                              .arrayLayers = 1,
                              .samples = VK_SAMPLE_COUNT_1_BIT,
                              .usage = usage | VK_IMAGE_USAGE_SAMPLED_BIT};
    VkImageViewCreateInfo seen = {
        TYPE(IMAGE_VIEW_CREATE_INFO), .viewType = VK_IMAGE_VIEW_TYPE_2D, .format = formats[which],
        .subresourceRange = {which == DEPTH ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
    VkMemoryRequirements needs;
    VkDeviceMemory memory;
    VkImageView view;
    MUST(vkCreateImage(device, &info, NULL, &seen.image));
    vkGetImageMemoryRequirements(device, seen.image, &needs);
    VkMemoryAllocateInfo allocation = {TYPE(MEMORY_ALLOCATE_INFO), .allocationSize = needs.size};
    MUST(vkAllocateMemory(device, &allocation, NULL, &memory));
    MUST(vkBindImageMemory(device, seen.image, memory, 0));
    MUST(vkCreateImageView(device, &seen, NULL, &view));
    VkImageMemoryBarrier layout = {TYPE(IMAGE_MEMORY_BARRIER), .dstAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                                   .newLayout = VK_IMAGE_LAYOUT_GENERAL, .image = seen.image,
                                   .subresourceRange = seen.subresourceRange};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, NULL,
                         0, NULL, 1, &layout);
    return view;
}

Frame make_frame(VkDevice device, VkCommandBuffer commands)
{
    Frame frame;
    VkSampler sampler;
    VkDescriptorImageInfo images[ATTACHMENTS];
    MUST(vkCreateSampler(device, &(VkSamplerCreateInfo){TYPE(SAMPLER_CREATE_INFO)}, NULL, &sampler));
    for (int i = 0; i < ATTACHMENTS; i++) {
        frame.views[i] = make_attachment(device, commands, i);
        images[i] = (VkDescriptorImageInfo){sampler, frame.views[i], VK_IMAGE_LAYOUT_GENERAL};
    }
    VkDescriptorType type = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
    VkDescriptorSetLayoutBinding binding = {0, type, ATTACHMENTS, VK_SHADER_STAGE_COMPUTE_BIT, NULL};
    VkDescriptorSetLayoutCreateInfo layout = {TYPE(DESCRIPTOR_SET_LAYOUT_CREATE_INFO), .bindingCount = 1,
                                              .pBindings = &binding};
    VkDescriptorPoolCreateInfo pool = {TYPE(DESCRIPTOR_POOL_CREATE_INFO), .maxSets = 1, .poolSizeCount = 1,
                                       .pPoolSizes = &(VkDescriptorPoolSize){type, ATTACHMENTS}};
    VkDescriptorSetAllocateInfo set = {TYPE(DESCRIPTOR_SET_ALLOCATE_INFO), .descriptorSetCount = 1,
                                       .pSetLayouts = &frame.set_layout};
    MUST(vkCreateDescriptorSetLayout(device, &layout, NULL, &frame.set_layout));
    MUST(vkCreateDescriptorPool(device, &pool, NULL, &set.descriptorPool));
    MUST(vkAllocateDescriptorSets(device, &set, &frame.set));
    VkWriteDescriptorSet write = {TYPE(WRITE_DESCRIPTOR_SET), .dstSet = frame.set, .descriptorCount = ATTACHMENTS,
                                  .descriptorType = type, .pImageInfo = images};
    vkUpdateDescriptorSets(device, 1, &write, 0, NULL);
    return frame;
}

static VkPipeline make_pipeline(VkDevice device, VkPipelineLayout layout)
{
    VkPipelineShaderStageCreateInfo stages[] = {load_stage(device, VK_SHADER_STAGE_VERTEX_BIT, "vertex"),
                                                load_stage(device, VK_SHADER_STAGE_FRAGMENT_BIT, "fragment")};
    VkPipelineRenderingCreateInfo rendering = {TYPE(PIPELINE_RENDERING_CREATE_INFO), .colorAttachmentCount = 1,
                                               .pColorAttachmentFormats = formats,
                                               .depthAttachmentFormat = formats[DEPTH]};
    VkPipelineVertexInputStateCreateInfo input = {
        TYPE(PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO), .vertexBindingDescriptionCount = 1,
        .pVertexBindingDescriptions = &(VkVertexInputBindingDescription){.stride = sizeof(uint32_t)},
        .vertexAttributeDescriptionCount = 1,
        .pVertexAttributeDescriptions = &(VkVertexInputAttributeDescription){.format = VK_FORMAT_R32_UINT}};
    VkPipelineInputAssemblyStateCreateInfo assembly = {TYPE(PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO),
                                                       .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST};
    VkPipelineViewportStateCreateInfo viewport = {TYPE(PIPELINE_VIEWPORT_STATE_CREATE_INFO), .viewportCount = 1,
                                                  .pViewports = &(VkViewport){0, 0, SIDE, SIDE, 0, 1},
                                                  .scissorCount = 1, .pScissors = &(VkRect2D){.extent = {SIDE, SIDE}}};
    VkPipelineRasterizationStateCreateInfo raster = {TYPE(PIPELINE_RASTERIZATION_STATE_CREATE_INFO), .lineWidth = 1};
    VkPipelineMultisampleStateCreateInfo samples = {TYPE(PIPELINE_MULTISAMPLE_STATE_CREATE_INFO),
                                                    .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT};
    VkPipelineDepthStencilStateCreateInfo depth = {TYPE(PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO), .depthTestEnable = 1,
                                                   .depthWriteEnable = 1, .depthCompareOp = VK_COMPARE_OP_ALWAYS};
    VkPipelineColorBlendStateCreateInfo blend = {TYPE(PIPELINE_COLOR_BLEND_STATE_CREATE_INFO), .attachmentCount = 1,
                                                 .pAttachments =
                                                     &(VkPipelineColorBlendAttachmentState){.colorWriteMask = 15}};
    // clang-format off
    VkGraphicsPipelineCreateInfo info = {
        TYPE(GRAPHICS_PIPELINE_CREATE_INFO), .pNext = &rendering, .stageCount = 2, .pStages = stages,
        .pVertexInputState = &input, .pInputAssemblyState = &assembly, .pViewportState = &viewport,
        .pRasterizationState = &raster, .pMultisampleState = &samples, .pDepthStencilState = &depth,
        .pColorBlendState = &blend, .layout = layout};
    // clang-format on
    VkPipeline pipeline;
    MUST(vkCreateGraphicsPipelines(device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
    return pipeline;
}

void draw_triangle(VkDevice device, VkCommandBuffer commands, const Frame *frame, VkPipelineLayout layout,
                   VkBuffer buffer)
{
    VkRenderingAttachmentInfo attachments[ATTACHMENTS];
    for (int i = 0; i < ATTACHMENTS; i++)
        attachments[i] = (VkRenderingAttachmentInfo){TYPE(RENDERING_ATTACHMENT_INFO), .imageView = frame->views[i],
                                                     .imageLayout = VK_IMAGE_LAYOUT_GENERAL};
    VkRenderingInfo rendering = {
        TYPE(RENDERING_INFO),      .renderArea.extent = {SIDE, SIDE}, .layerCount = 1,
        .colorAttachmentCount = 1, .pColorAttachments = attachments,  .pDepthAttachment = &attachments[DEPTH]};
    vkCmdBeginRendering(commands, &rendering);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_GRAPHICS, make_pipeline(device, layout));
    vkCmdBindIndexBuffer(commands, buffer, INDICES, VK_INDEX_TYPE_UINT32);
    vkCmdBindVertexBuffers(commands, 0, 1, &buffer, &(VkDeviceSize){VERTICES});
    vkCmdDrawIndexed(commands, 3, 1, 0, 0, 0);
    vkCmdDrawIndexed(commands, 3, 1, 0, 0, 0);
    vkCmdEndRendering(commands);
}
