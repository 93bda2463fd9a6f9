/* Makes a scene's pipeline from libraries. Each is given only what its part may read, and is destroyed as soon as
 * Vulkan allows. */
#include "runner.h"

enum {
    PARTS = 4,
    AS_LIBRARY = VK_PIPELINE_CREATE_LIBRARY_BIT_KHR | VK_PIPELINE_CREATE_RETAIN_LINK_TIME_OPTIMIZATION_INFO_BIT_EXT,
};

static VkPipeline create(const Device *device, const State *state, VkGraphicsPipelineCreateInfo info)
{
    VkPipeline pipeline = VK_NULL_HANDLE;
    VkGraphicsPipelineCreateInfo probe = info;
    probe.flags |= VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT;
    if (state->probes && vkCreateGraphicsPipelines(device->handle, VK_NULL_HANDLE, 1, &probe, NULL, &pipeline) < 0)
        give_up("asking for a pipeline without leave to compile gave an error");
    if (!pipeline)
        MUST(vkCreateGraphicsPipelines, device->handle, VK_NULL_HANDLE, 1, &info, NULL, &pipeline);
    return pipeline;
}

static VkPipeline make_part(const Device *device, const State *state, const VkGraphicsPipelineCreateInfo *whole,
                            VkGraphicsPipelineLibraryFlagsEXT part)
{
    const void *const ignored = (const void *)8;
    VkPipelineShaderStageCreateInfo stages[MAX_STAGES];
    VkGraphicsPipelineLibraryCreateInfoEXT library = {TYPE(GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT),
                                                      (void *)whole->pNext, part};
    bool has_primitives = part == VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT;
    bool has_fragments = part == VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT;
    VkGraphicsPipelineCreateInfo info = *whole;
    info.pNext = &library;
    info.flags |= AS_LIBRARY;
    info.pStages = stages;
    info.stageCount = 0;
    for (uint32_t i = 0; i < whole->stageCount; i++)
        if (whole->pStages[i].stage == VK_SHADER_STAGE_FRAGMENT_BIT ? has_fragments : has_primitives)
            stages[info.stageCount++] = whole->pStages[i];
    info.pViewportState = has_primitives ? info.pViewportState : ignored;
    info.pDepthStencilState = has_fragments ? info.pDepthStencilState : ignored;
    if (state->joined)
        info.layout = device->independent[has_primitives | has_fragments << 1];
    VkDynamicState mask = VK_DYNAMIC_STATE_COLOR_WRITE_MASK_EXT;
    VkPipelineDynamicStateCreateInfo dynamic = {TYPE(PIPELINE_DYNAMIC_STATE_CREATE_INFO), NULL, 0, 1, &mask};
    if (state->dynamic_masks && part == VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_OUTPUT_INTERFACE_BIT_EXT)
        info.pDynamicState = &dynamic;
    return create(device, state, info);
}

static VkPipeline link_list(const Device *device, const State *state, const VkPipeline *libraries, uint32_t count,
                            VkPipelineCreateFlags flags, VkPipelineLayout layout)
{
    VkPipelineLibraryCreateInfoKHR list = {TYPE(PIPELINE_LIBRARY_CREATE_INFO_KHR), NULL, count, libraries};
    return create(device, state,
                  (VkGraphicsPipelineCreateInfo){TYPE(GRAPHICS_PIPELINE_CREATE_INFO), &list, flags, .layout = layout});
}

VkPipeline link_libraries(const Device *device, const State *state, const VkGraphicsPipelineCreateInfo *whole)
{
    VkPipeline inner[PARTS], outer[PARTS];
    uint32_t inner_count = 0, outer_count = 0;
    for (uint32_t part = 1; part < 1u << PARTS; part *= 2)
        *(state->joined & part ? &inner[inner_count++] : &outer[outer_count++]) = make_part(device, state, whole, part);
    if (inner_count)
        outer[outer_count++] = link_list(device, state, inner, inner_count, AS_LIBRARY, VK_NULL_HANDLE);
    VkPipelineCreateFlags flags = state->links_fast ? 0 : VK_PIPELINE_CREATE_LINK_TIME_OPTIMIZATION_BIT_EXT;
    VkPipeline pipeline =
        link_list(device, state, outer, outer_count, flags, state->joined ? device->independent[3] : whole->layout);
    while (outer_count)
        vkDestroyPipeline(device->handle, outer[--outer_count], NULL);
    while (inner_count)
        vkDestroyPipeline(device->handle, inner[--inner_count], NULL);
    return pipeline;
}
