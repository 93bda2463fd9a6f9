/* A scene's settings, by name, and the pipeline that they make. */
#include <stddef.h>
#include <stdio.h>
#include <string.h>

#include "runner.h"

/* A setting's words are copied to `start`, and may not pass `end`. */
typedef struct Setting {
    const char *name;
    size_t start, end;
    size_t count, item_bytes; /* of a list: where its length is */
    size_t chained;           /* of an extension's struct */
} Setting;

#define END_OF(member) (offsetof(State, member) + sizeof((State *)0)->member)
#define WHOLE(member) {#member, offsetof(State, member), .end = END_OF(member)}
#define LIST(member, length)                                                    \
    {#member, offsetof(State, member), END_OF(member), offsetof(State, length), \
     .item_bytes = sizeof((State *)0)->member[0]}
/* The words run on into the struct's later members. */
// NOLINTBEGIN(bugprone-macro-parentheses)
#define FROM(group, member) {#member, offsetof(State, group.member), .end = END_OF(group)}
#define CHAINED(group, member) \
    {#member, offsetof(State, group.member), END_OF(group), .chained = offsetof(State, group)}
// NOLINTEND(bugprone-macro-parentheses)

// clang-format off
static const Setting settings[] = {
    WHOLE(size), WHOLE(layers), WHOLE(view_mask), LIST(colours, colour_count), WHOLE(depth_format),
    WHOLE(stencil_format), WHOLE(clear), WHOLE(clear_depth), WHOLE(texture), WHOLE(push), WHOLE(sample_mask),
    WHOLE(colour_samples), WHOLE(volume),
    WHOLE(flags), WHOLE(libraries), WHOLE(joined), WHOLE(links_fast), WHOLE(probes), WHOLE(dynamic),
    WHOLE(dynamic_masks), CHAINED(robustness, vertexInputs),
    LIST(bindings, input.vertexBindingDescriptionCount), LIST(attributes, input.vertexAttributeDescriptionCount),
    LIST(viewports, viewport.viewportCount), LIST(scissors, viewport.scissorCount), LIST(blends, blend_count),
    LIST(discard_rectangles, discard.discardRectangleCount),
    FROM(assembly, topology), FROM(assembly, primitiveRestartEnable), FROM(tessellation, patchControlPoints),
    FROM(raster, depthClampEnable), FROM(raster, rasterizerDiscardEnable), FROM(raster, polygonMode),
    FROM(raster, cullMode), FROM(raster, frontFace), FROM(raster, depthBiasEnable), FROM(raster, lineWidth),
    FROM(multisample, rasterizationSamples), FROM(multisample, sampleShadingEnable),
    FROM(multisample, alphaToCoverageEnable), FROM(multisample, alphaToOneEnable),
    FROM(depth, depthTestEnable), FROM(depth, depthBoundsTestEnable), FROM(depth, stencilTestEnable),
    FROM(depth, front), FROM(depth, back), FROM(depth, minDepthBounds),
    FROM(blend, logicOpEnable), FROM(blend, blendConstants),
    CHAINED(origin, domainOrigin), CHAINED(clip_control, negativeOneToOne), CHAINED(depth_clip, depthClipEnable),
    CHAINED(lines, lineRasterizationMode), CHAINED(provoking, provokingVertexMode),
    CHAINED(conservative, conservativeRasterizationMode), CHAINED(stream, rasterizationStream),
    CHAINED(discard, discardRectangleMode), CHAINED(rate, fragmentSize),
};
// clang-format on

void reset_state(State *state)
{
    // NOLINTNEXTLINE(bugprone-invalid-enum-default-initialization): unused until a scene sets it
    *state = (State){
        .size = {32, 32},
        .layers = 1,
        .colours = {VK_FORMAT_R8G8B8A8_UNORM},
        .colour_count = 1,
        .clear_depth.depth = 1,
        .input = {TYPE(PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO), .pVertexBindingDescriptions = state->bindings,
                  .pVertexAttributeDescriptions = state->attributes},
        .assembly = {TYPE(PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO), .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST},
        .tessellation = {TYPE(PIPELINE_TESSELLATION_STATE_CREATE_INFO), .patchControlPoints = 3},
        .viewport = {TYPE(PIPELINE_VIEWPORT_STATE_CREATE_INFO), .pViewports = state->viewports,
                     .pScissors = state->scissors},
        .raster = {TYPE(PIPELINE_RASTERIZATION_STATE_CREATE_INFO), .lineWidth = 1},
        .multisample = {TYPE(PIPELINE_MULTISAMPLE_STATE_CREATE_INFO), .rasterizationSamples = 1,
                        .pSampleMask = &state->sample_mask},
        .sample_mask = UINT32_MAX,
        .depth = {TYPE(PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO)},
        .blend = {TYPE(PIPELINE_COLOR_BLEND_STATE_CREATE_INFO), .pAttachments = state->blends},
        .blends = {{.colorWriteMask = 15}},
        .blend_count = 1,
        .discard.pDiscardRectangles = state->discard_rectangles,
    };
}

bool set_state(State *state, const char *name, const uint32_t *words, uint32_t count)
{
    const Setting *setting = settings;
    while (strcmp(setting->name, name) != 0)
        if (++setting == settings + COUNT_OF(settings))
            return false;
    size_t bytes = count * sizeof *words;
    if (bytes > setting->end - setting->start || (setting->item_bytes && bytes % setting->item_bytes))
        give_up("`%s` cannot take %u values", name, count);
    memcpy((char *)state + setting->start, words, bytes);
    if (setting->item_bytes)
        memcpy((char *)state + setting->count, &(uint32_t){(uint32_t)(bytes / setting->item_bytes)}, sizeof(uint32_t));
    if (setting->chained) /* it gets its real type in `chain` */
        memset((char *)state + setting->chained, 1, sizeof(VkStructureType));
    return true;
}

/* Puts an extension's struct at the head of a chain, if it has been set. */
#define CHAIN(head, extension, type)                  \
    if ((extension).sType) {                          \
        (extension).sType = VK_STRUCTURE_TYPE_##type; \
        (extension).pNext = (head);                   \
        (head) = &(extension);                        \
    }

static const void *chain(State *state)
{
    const void *head = &state->rendering;
    state->rendering = (VkPipelineRenderingCreateInfo){TYPE(PIPELINE_RENDERING_CREATE_INFO),
                                                       NULL,
                                                       state->view_mask,
                                                       state->colour_count,
                                                       state->colours,
                                                       state->depth_format,
                                                       state->stencil_format};
    for (uint32_t i = 0; i < state->colour_count; i++)
        state->mixed_colours[i] = state->colour_samples;
    state->mixed = (VkAttachmentSampleCountInfoAMD){TYPE(ATTACHMENT_SAMPLE_COUNT_INFO_AMD), head, state->colour_count,
                                                    state->mixed_colours, state->multisample.rasterizationSamples};
    if (state->colour_samples)
        head = &state->mixed;
    state->tessellation.pNext = state->viewport.pNext = state->raster.pNext = NULL;
    CHAIN(state->tessellation.pNext, state->origin, PIPELINE_TESSELLATION_DOMAIN_ORIGIN_STATE_CREATE_INFO)
    CHAIN(state->viewport.pNext, state->clip_control, PIPELINE_VIEWPORT_DEPTH_CLIP_CONTROL_CREATE_INFO_EXT)
    CHAIN(state->raster.pNext, state->depth_clip, PIPELINE_RASTERIZATION_DEPTH_CLIP_STATE_CREATE_INFO_EXT)
    CHAIN(state->raster.pNext, state->lines, PIPELINE_RASTERIZATION_LINE_STATE_CREATE_INFO_EXT)
    CHAIN(state->raster.pNext, state->provoking, PIPELINE_RASTERIZATION_PROVOKING_VERTEX_STATE_CREATE_INFO_EXT)
    CHAIN(state->raster.pNext, state->conservative, PIPELINE_RASTERIZATION_CONSERVATIVE_STATE_CREATE_INFO_EXT)
    CHAIN(state->raster.pNext, state->stream, PIPELINE_RASTERIZATION_STATE_STREAM_CREATE_INFO_EXT)
    CHAIN(head, state->discard, PIPELINE_DISCARD_RECTANGLE_STATE_CREATE_INFO_EXT)
    CHAIN(head, state->rate, PIPELINE_FRAGMENT_SHADING_RATE_STATE_CREATE_INFO_KHR)
    CHAIN(head, state->robustness, PIPELINE_ROBUSTNESS_CREATE_INFO_EXT)
    return head;
}

/* Viewports and scissors that are not given cover the frame. */
static void complete_lists(State *state)
{
    VkPipelineViewportStateCreateInfo *lists = &state->viewport;
    if (!lists->viewportCount)
        state->viewports[lists->viewportCount++] =
            (VkViewport){0, 0, (float)state->size[0], (float)state->size[1], 0, 1};
    while (lists->scissorCount < lists->viewportCount)
        state->scissors[lists->scissorCount++] = (VkRect2D){.extent = {state->size[0], state->size[1]}};
    for (uint32_t i = state->blend_count; i && i < state->colour_count; i++)
        state->blends[i] = state->blends[i - 1];
    state->blend.attachmentCount = state->colour_count;
}

static const VkDynamicState dynamic_states[] = {
    VK_DYNAMIC_STATE_PRIMITIVE_TOPOLOGY, VK_DYNAMIC_STATE_PATCH_CONTROL_POINTS_EXT,
    VK_DYNAMIC_STATE_RASTERIZATION_SAMPLES_EXT, VK_DYNAMIC_STATE_PROVOKING_VERTEX_MODE_EXT,
    VK_DYNAMIC_STATE_LINE_RASTERIZATION_MODE_EXT};

void set_dynamic_state(const Device *device, const State *state)
{
#define SET(name, value) \
    ((PFN_vkCmdSet##name)vkGetDeviceProcAddr(device->handle, "vkCmdSet" #name))(device->commands, value)
    SET(PrimitiveTopology, state->assembly.topology);
    SET(PatchControlPointsEXT, state->tessellation.patchControlPoints);
    SET(RasterizationSamplesEXT, state->multisample.rasterizationSamples);
    SET(ProvokingVertexModeEXT, state->provoking.provokingVertexMode);
    SET(LineRasterizationModeEXT, state->lines.lineRasterizationMode);
#undef SET
}

VkPipeline make_pipeline(const Device *device, State *state)
{
    complete_lists(state);
    VkGraphicsPipelineCreateInfo info = {TYPE(GRAPHICS_PIPELINE_CREATE_INFO),
                                         .pNext = chain(state),
                                         .flags = state->flags,
                                         .stageCount = state->stage_count,
                                         .pStages = state->stages,
                                         .pVertexInputState = &state->input,
                                         .pInputAssemblyState = &state->assembly,
                                         .pTessellationState = &state->tessellation,
                                         .pViewportState = &state->viewport,
                                         .pRasterizationState = &state->raster,
                                         .pMultisampleState = &state->multisample,
                                         .pDepthStencilState = &state->depth,
                                         .pColorBlendState = &state->blend,
                                         .layout = device->layout};
    VkPipelineDynamicStateCreateInfo dynamic = {TYPE(PIPELINE_DYNAMIC_STATE_CREATE_INFO), NULL, 0,
                                                COUNT_OF(dynamic_states), dynamic_states};
    info.pDynamicState = state->dynamic ? &dynamic : NULL;
    if (state->libraries)
        return link_libraries(device, state, &info);
    VkPipeline pipeline;
    MUST(vkCreateGraphicsPipelines, device->handle, VK_NULL_HANDLE, 1, &info, NULL, &pipeline);
    char label[32]; /* for the test of `trace` */
    snprintf(label, sizeof label, "%u stages", info.stageCount);
    VkDebugUtilsObjectNameInfoEXT name = {TYPE(DEBUG_UTILS_OBJECT_NAME_INFO_EXT), .objectType = VK_OBJECT_TYPE_PIPELINE,
                                          .objectHandle = (uint64_t)pipeline, .pObjectName = label};
    ((PFN_vkSetDebugUtilsObjectNameEXT)vkGetDeviceProcAddr(device->handle, "vkSetDebugUtilsObjectNameEXT"))(
        device->handle, &name);
    return pipeline;
}
