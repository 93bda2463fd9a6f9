/* Sorts a description into the four parts of a pipeline, and joins them to those of its libraries.
 *
 * Invariant: no pointer is followed that Vulkan says to ignore, since it may point anywhere. */
#include "layer/assembly.h"

#include <string.h>

#include "layer/libraries.h"
#include "layer/pipeline.h"

enum { AFTER_RASTERISER = PART_FRAGMENTS | PART_OUTPUT };

static bool fails_with(Reason *reason, const char *what)
{
    return refuse(reason, "it has more %s than we have room for", what);
}

static bool add_dynamic_states(Assembly *assembly, const VkPipelineDynamicStateCreateInfo *dynamic, Reason *reason)
{
    bool is_first = !assembly->dynamic.dynamicStateCount;
    for (uint32_t i = 0; dynamic && i < dynamic->dynamicStateCount; i++) {
        if (!is_first && is_dynamic(&assembly->info.graphics, dynamic->pDynamicStates[i]))
            continue;
        if (assembly->dynamic.dynamicStateCount == MOST_DYNAMIC_STATES)
            return fails_with(reason, "dynamic states");
        assembly->dynamic_states[assembly->dynamic.dynamicStateCount++] = dynamic->pDynamicStates[i];
    }
    return true;
}

static bool add_stages(Assembly *assembly, const VkGraphicsPipelineCreateInfo *info, uint32_t parts, Reason *reason)
{
    uint32_t *count = &assembly->info.graphics.stageCount;
    for (uint32_t i = 0; parts & (PART_PRIMITIVES | PART_FRAGMENTS) && i < info->stageCount; i++) {
        if (!(parts & (info->pStages[i].stage == VK_SHADER_STAGE_FRAGMENT_BIT ? PART_FRAGMENTS : PART_PRIMITIVES)))
            continue;
        if (*count == MOST_STAGES)
            return fails_with(reason, "stages");
        assembly->stages[(*count)++] = info->pStages[i];
    }
    return true;
}

static void add_link(Assembly *assembly, const VkBaseInStructure *link)
{
    if (!link || find_in_chain(assembly->info.chain, link->sType))
        return;
    VkBaseOutStructure *copy = &assembly->links[assembly->link_count++].base;
    memcpy(copy, link, size_of_structure(link->sType));
    copy->pNext = (void *)assembly->info.chain;
    assembly->info.chain = copy;
}

static void add_links(Assembly *assembly, const VkBaseInStructure *link, uint32_t parts)
{
    for (; link; link = link->pNext)
        if (parts_of_structure(link->sType) & parts)
            add_link(assembly, link);
}

/* ---- Libraries ---- */

static void add_attachments(Assembly *assembly, const Attachments *attachments, uint32_t parts)
{
    uint32_t view_mask = assembly->attachments.view_mask;
    if (parts & PART_OUTPUT || !(assembly->parts & PART_OUTPUT))
        assembly->attachments = *attachments;
    assembly->attachments.view_mask = parts & (PART_PRIMITIVES | PART_FRAGMENTS) ? attachments->view_mask : view_mask;
}

static bool add_library(Assembly *assembly, const Assembly *library, Reason *reason)
{
    const VkFlags64 of_the_call =
        VK_PIPELINE_CREATE_LIBRARY_BIT_KHR | VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT;
    VkGraphicsPipelineCreateInfo *whole = &assembly->info.graphics;
    const VkGraphicsPipelineCreateInfo *info = &library->info.graphics;
    for (size_t i = 0; i < STATE_MEMBERS; i++)
        if (*state_member(info, i) && (!*state_member(whole, i) || library->parts & PART_OUTPUT))
            *state_member(whole, i) = *state_member(info, i);
    whole->pDynamicState = &assembly->dynamic;
    assembly->flags.flags |= library->flags.flags & ~of_the_call;
    if (library->layout && (!assembly->layout || library->layout->set_count > assembly->layout->set_count))
        assembly->layout = library->layout;
    if (library->render_pass) {
        assembly->render_pass = library->render_pass;
        whole->subpass = info->subpass;
    }
    if (library->parts & PART_OUTPUT)
        assembly->rendering = library->rendering;
    if (library->parts & ~PART_VERTICES)
        add_attachments(assembly, &library->attachments, library->parts);
    assembly->parts |= library->parts;
    add_links(assembly, info->pNext, library->parts);
    return add_stages(assembly, info, library->parts, reason) &&
           add_dynamic_states(assembly, info->pDynamicState, reason);
}

/* ---- The description itself ---- */

static uint32_t own_parts(const VkGraphicsPipelineCreateInfo *info, VkFlags64 flags, bool has_libraries)
{
    const VkGraphicsPipelineLibraryCreateInfoEXT *library =
        find_in_chain(info->pNext, VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT);
    if (flags & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR)
        return library ? library->flags : 0;
    return !has_libraries ? ALL_PARTS : library ? library->flags : 0;
}

static VkShaderStageFlags stage_bits(const Assembly *assembly)
{
    VkShaderStageFlags bits = 0;
    for (uint32_t i = 0; i < assembly->info.graphics.stageCount; i++)
        bits |= assembly->stages[i].stage;
    return bits;
}

static bool discards_all(const VkGraphicsPipelineCreateInfo *whole)
{
    return whole->pRasterizationState && whole->pRasterizationState->rasterizerDiscardEnable &&
           !is_dynamic(whole, VK_DYNAMIC_STATE_RASTERIZER_DISCARD_ENABLE);
}

static void read_rendering(const VkGraphicsPipelineCreateInfo *info, uint32_t parts, Assembly *assembly)
{
    const VkPipelineRenderingCreateInfo *rendering =
        find_in_chain(info->pNext, VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO);
    Attachments attachments = {.view_mask = rendering ? rendering->viewMask : 0};
    if (rendering && parts & PART_OUTPUT) {
        assembly->rendering = *rendering;
        for (uint32_t i = 0; i < rendering->colorAttachmentCount && i < WS_MAX_TARGETS; i++)
            attachments.colours[attachments.colour_count++] = rendering->pColorAttachmentFormats[i];
        attachments.has_depth_or_stencil = rendering->depthAttachmentFormat || rendering->stencilAttachmentFormat;
    }
    add_attachments(assembly, &attachments, parts);
}

static bool read_attachments(Device *device, const VkGraphicsPipelineCreateInfo *info, uint32_t parts,
                             Assembly *assembly, Reason *reason)
{
    if (!(parts & ~PART_VERTICES))
        return true;
    if (!info->renderPass) {
        read_rendering(info, parts, assembly);
        return true;
    }
    assembly->render_pass = map_find(&device->render_passes, KEY_OF(info->renderPass));
    if (!assembly->render_pass)
        return refuse(reason, "we do not have its render pass");
    assembly->info.graphics.subpass = info->subpass;
    add_attachments(assembly, &assembly->render_pass->subpasses[info->subpass], parts);
    return true;
}

static bool has_colours(const Attachments *attachments)
{
    for (uint32_t i = 0; i < attachments->colour_count; i++)
        if (attachments->colours[i])
            return true;
    return false;
}

static void add_fixed_functions(Assembly *assembly, const VkGraphicsPipelineCreateInfo *info, uint32_t parts)
{
    VkGraphicsPipelineCreateInfo *whole = &assembly->info.graphics;
    VkShaderStageFlags stages = stage_bits(assembly);
    if (parts & PART_VERTICES && !(stages & VK_SHADER_STAGE_MESH_BIT_EXT)) {
        whole->pVertexInputState = info->pVertexInputState;
        whole->pInputAssemblyState = info->pInputAssemblyState;
    }
    if (parts & PART_PRIMITIVES && stages & VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT)
        whole->pTessellationState = info->pTessellationState;
    if (parts & PART_PRIMITIVES && !discards_all(whole))
        whole->pViewportState = info->pViewportState;
    if (parts & AFTER_RASTERISER && (parts & PART_OUTPUT || !whole->pMultisampleState))
        whole->pMultisampleState = info->pMultisampleState;
    /* A library of fragments alone does not know the attachments of dynamic rendering. */
    bool may_have_depth =
        assembly->attachments.has_depth_or_stencil || !(assembly->render_pass || assembly->parts & PART_OUTPUT);
    if (parts & PART_FRAGMENTS && may_have_depth)
        whole->pDepthStencilState = info->pDepthStencilState;
    if (parts & PART_OUTPUT && has_colours(&assembly->attachments))
        whole->pColorBlendState = info->pColorBlendState;
}

/* With these, the structure that they stand for may be ignored, and our code would need a prolog or an epilog. */
static bool has_static_interfaces(const VkGraphicsPipelineCreateInfo *whole, Reason *reason)
{
    for (uint32_t i = 0; i < whole->pDynamicState->dynamicStateCount; i++) {
        switch (whole->pDynamicState->pDynamicStates[i]) {
        case VK_DYNAMIC_STATE_VERTEX_INPUT_EXT: return refuse(reason, "its vertex input is dynamic");
        case VK_DYNAMIC_STATE_ALPHA_TO_COVERAGE_ENABLE_EXT:
        case VK_DYNAMIC_STATE_ALPHA_TO_ONE_ENABLE_EXT:
        case VK_DYNAMIC_STATE_COLOR_BLEND_ENABLE_EXT:
        case VK_DYNAMIC_STATE_COLOR_BLEND_EQUATION_EXT:
        case VK_DYNAMIC_STATE_COLOR_WRITE_MASK_EXT: return refuse(reason, "its blending is dynamic");
        default: break;
        }
    }
    return true;
}

static bool add_description(Device *device, const VkGraphicsPipelineCreateInfo *info, uint32_t parts,
                            Assembly *assembly, Reason *reason)
{
    VkGraphicsPipelineCreateInfo *whole = &assembly->info.graphics;
    if (!add_dynamic_states(assembly, info->pDynamicState, reason) || !has_static_interfaces(whole, reason))
        return false;
    if (parts & PART_PRIMITIVES)
        whole->pRasterizationState = info->pRasterizationState;
    uint32_t read_parts = discards_all(whole) ? parts & ~AFTER_RASTERISER : parts;
    if (!add_stages(assembly, info, parts, reason) || !read_attachments(device, info, read_parts, assembly, reason))
        return false;
    assembly->parts |= parts;
    add_fixed_functions(assembly, info, read_parts);
    add_links(assembly, info->pNext, read_parts);
    bool is_library = assembly->flags.flags & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR;
    if (info->layout && (!is_library || parts & (PART_PRIMITIVES | PART_FRAGMENTS))) {
        assembly->layout = map_find(&device->pipeline_layouts, KEY_OF(info->layout));
        if (!assembly->layout)
            return refuse(reason, "we do not have its layout");
    }
    return true;
}

static void finish(Assembly *assembly, const VkGraphicsPipelineCreateInfo *info)
{
    VkGraphicsPipelineCreateInfo *whole = &assembly->info.graphics;
    whole->layout = assembly->layout ? assembly->layout->handle : VK_NULL_HANDLE;
    whole->renderPass = assembly->render_pass ? assembly->render_pass->handle : VK_NULL_HANDLE;
    add_link(assembly, find_in_chain(info->pNext, VK_STRUCTURE_TYPE_PIPELINE_ROBUSTNESS_CREATE_INFO_EXT));
    add_link(assembly, find_in_chain(info->pNext, VK_STRUCTURE_TYPE_PIPELINE_CREATION_FEEDBACK_CREATE_INFO));
    VkPipelineRenderingCreateInfo *rendering = &assembly->rendering;
    rendering->pNext = whole->pNext;
    rendering->viewMask = assembly->attachments.view_mask;
    rendering->pColorAttachmentFormats = assembly->attachments.colours;
    assembly->flags.next = assembly->render_pass ? whole->pNext : rendering;
    whole->pNext = &assembly->flags;
}

bool assemble(Device *device, const VkGraphicsPipelineCreateInfo *info, Assembly *assembly, Reason *reason)
{
    PipelineInfo chain_alone = {.graphics = {.sType = info->sType, .pNext = info->pNext, .flags = info->flags}};
    if (!accepts_pipeline(&chain_alone, reason))
        return false;
    VkFlags64 flags = flags_of(&chain_alone);
    *assembly = (Assembly){
        .info.graphics = {TYPE(GRAPHICS_PIPELINE_CREATE_INFO), .pStages = assembly->stages,
                          .pDynamicState = &assembly->dynamic, .basePipelineIndex = -1},
        .flags = {TYPE_PIPELINE_FLAGS, NULL, flags},
        .rendering = {TYPE(PIPELINE_RENDERING_CREATE_INFO)},
        .dynamic = {TYPE(PIPELINE_DYNAMIC_STATE_CREATE_INFO), .pDynamicStates = assembly->dynamic_states},
    };
    const VkPipelineLibraryCreateInfoKHR *list =
        find_in_chain(info->pNext, VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR);
    uint32_t count = list ? list->libraryCount : 0;
    for (uint32_t i = 0; i < count; i++) {
        const Library *library = find_library(device, list->pLibraries[i]);
        if (!library)
            return refuse(reason, "one of its libraries is the driver's");
        if (!add_library(assembly, &library->assembly, reason))
            return false;
    }
    /* The program counts on such a link never to need a compile. */
    if (count && !(flags & VK_PIPELINE_CREATE_LINK_TIME_OPTIMIZATION_BIT_EXT))
        assembly->flags.flags &= ~(VkFlags64)VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT;
    if (!add_description(device, info, own_parts(info, flags, count) & ~assembly->parts, assembly, reason))
        return false;
    for (uint32_t i = 0; i < count; i++) {
        const Assembly *library = &find_library(device, list->pLibraries[i])->assembly;
        const PipelineLayout *theirs = library->layout;
        assembly->lacks_sets |= library->lacks_sets;
        for (uint32_t set = 0; theirs && set < theirs->set_count; set++)
            assembly->lacks_sets |= theirs->sources[set] && !(assembly->layout && assembly->layout->sources[set]);
    }
    finish(assembly, info);
    return true;
}
