/* A job's draw in Vulkan, with the fixed-function state that the simulator has. */
#include <string.h>

#include "vulkan.h"

typedef struct VertexInput {
    VkVertexInputBindingDescription bindings[WS_MAX_VERTEX_BUFFERS];
    VkVertexInputAttributeDescription attributes[WS_MAX_LOCATIONS];
    VkVertexInputBindingDivisorDescriptionEXT divisors[WS_MAX_VERTEX_BUFFERS];
    VkPipelineVertexInputDivisorStateCreateInfoEXT divisor_state;
    VkPipelineVertexInputStateCreateInfo state;
} VertexInput;

static void describe_vertices(const Job *job, VertexInput *input)
{
    const JobAttribute *attributes = job->draw.attributes;
    uint32_t bindings = 0, divisors = 0;
    for (uint32_t i = 0; i < job->draw.attribute_count; i++)
        input->attributes[i] = (VkVertexInputAttributeDescription){attributes[i].location, attributes[i].binding,
                                                                   attributes[i].format, attributes[i].offset};
    for (const JobBuffer *buffer = job->buffers; buffer < job->buffers + job->settings.buffer_count; buffer++) {
        if (buffer->place.kind != BUFFER_VERTICES)
            continue;
        JobAttribute user = {0};
        for (uint32_t i = 0; i < job->draw.attribute_count; i++)
            user = attributes[i].binding == buffer->place.binding ? attributes[i] : user;
        input->bindings[bindings++] =
            (VkVertexInputBindingDescription){buffer->place.binding, buffer->view.stride, user.per_instance};
        if (user.per_instance)
            input->divisors[divisors++] =
                (VkVertexInputBindingDivisorDescriptionEXT){buffer->place.binding, user.divisor};
    }
    input->divisor_state = (VkPipelineVertexInputDivisorStateCreateInfoEXT){
        TYPE(PIPELINE_VERTEX_INPUT_DIVISOR_STATE_CREATE_INFO_EXT), NULL, divisors, input->divisors};
    input->state = (VkPipelineVertexInputStateCreateInfo){TYPE(PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO),
                                                          divisors ? &input->divisor_state : NULL,
                                                          0,
                                                          bindings,
                                                          input->bindings,
                                                          job->draw.attribute_count,
                                                          input->attributes};
}

/* The colour targets, then depth and stencil. */
enum { DEPTH = WS_MAX_TARGETS, STENCIL, ATTACHMENTS };

typedef struct Frame {
    VkFormat formats[ATTACHMENTS];
    VkRenderingAttachmentInfo attachments[ATTACHMENTS];
    uint32_t colour_count, view_mask;
    ws_image shape;
} Frame;

static Frame frame_of(const Job *job, const Dispatch *dispatch)
{
    Frame frame = {.view_mask = (uint32_t)low_bits(job->draw.view_count)};
    for (size_t i = 0; i < ATTACHMENTS; i++)
        frame.attachments[i] =
            (VkRenderingAttachmentInfo){TYPE(RENDERING_ATTACHMENT_INFO), .imageLayout = VK_IMAGE_LAYOUT_GENERAL};
    for (uint32_t i = 0; i < job->settings.buffer_count; i++) {
        const JobBuffer *buffer = &job->buffers[i];
        if (buffer->place.kind < BUFFER_COLOUR)
            continue;
        uint32_t slot =
            buffer->place.kind == BUFFER_COLOUR ? buffer->place.binding : DEPTH + buffer->place.kind - BUFFER_DEPTH;
        frame.shape = buffer->view.image;
        frame.formats[slot] = frame.shape.format;
        frame.attachments[slot].imageView = dispatch->objects[i].view;
        frame.colour_count = MAX(frame.colour_count, slot < DEPTH ? slot + 1 : 0);
    }
    return frame;
}

static VkPipelineColorBlendAttachmentState blend_of(sim_blend mode)
{
    static const VkBlendFactor factors[][2] = {
        [SIM_BLEND_ALPHA] = {VK_BLEND_FACTOR_SRC_ALPHA, VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA},
        [SIM_BLEND_ADD] = {VK_BLEND_FACTOR_ONE, VK_BLEND_FACTOR_ONE},
        [SIM_BLEND_DUAL] = {VK_BLEND_FACTOR_ONE, VK_BLEND_FACTOR_SRC1_COLOR}};
    return (VkPipelineColorBlendAttachmentState){
        mode != SIM_BLEND_NONE, factors[mode][0], factors[mode][1], VK_BLEND_OP_ADD,
        factors[mode][0],       factors[mode][1], VK_BLEND_OP_ADD,  15};
}

void make_graphics_pipeline(const Context *context, const Job *job, const VkPipelineShaderStageCreateInfo stages[2],
                            Dispatch *dispatch)
{
    static const VkPrimitiveTopology topologies[] = {
        VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST, VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP, VK_PRIMITIVE_TOPOLOGY_POINT_LIST};
    const sim_raster_state *raster = &job->draw.raster;
    Frame frame = frame_of(job, dispatch);
    VertexInput vertices;
    describe_vertices(job, &vertices);
    VkPipelineColorBlendAttachmentState blends[WS_MAX_TARGETS];
    for (size_t i = 0; i < WS_MAX_TARGETS; i++)
        blends[i] = blend_of(raster->blend);
    uint32_t viewport_count = MAX(raster->viewport_count, 1);
    VkViewport viewports[SIM_MAX_VIEWPORTS];
    VkRect2D scissors[SIM_MAX_VIEWPORTS];
    for (size_t i = 0; i < viewport_count; i++) {
        sim_viewport given = raster->viewport_count
                                 ? raster->viewports[i]
                                 : (sim_viewport){0, 0, (float)frame.shape.width, (float)frame.shape.height};
        viewports[i] = (VkViewport){given.x, given.y, given.width, given.height, 0, 1};
        scissors[i] = (VkRect2D){.extent = {frame.shape.width, frame.shape.height}};
    }
    VkStencilOpState replace = {
        .passOp = VK_STENCIL_OP_REPLACE, .compareOp = VK_COMPARE_OP_ALWAYS, .writeMask = 255, .reference = 1};
    VkGraphicsPipelineCreateInfo pipeline = {
        TYPE(GRAPHICS_PIPELINE_CREATE_INFO),
        .pNext = &(VkPipelineRenderingCreateInfo){TYPE(PIPELINE_RENDERING_CREATE_INFO), NULL, frame.view_mask,
                                                  frame.colour_count, frame.formats, frame.formats[DEPTH],
                                                  frame.formats[STENCIL]},
        .stageCount = 2,
        .pStages = stages,
        .pVertexInputState = &vertices.state,
        .pInputAssemblyState =
            &(VkPipelineInputAssemblyStateCreateInfo){TYPE(PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO),
                                                      .topology = topologies[raster->topology]},
        .pViewportState = &(VkPipelineViewportStateCreateInfo){TYPE(PIPELINE_VIEWPORT_STATE_CREATE_INFO), NULL, 0,
                                                               viewport_count, viewports, viewport_count, scissors},
        .pRasterizationState = &(VkPipelineRasterizationStateCreateInfo){TYPE(PIPELINE_RASTERIZATION_STATE_CREATE_INFO),
                                                                         .cullMode = raster->culling, .lineWidth = 1},
        .pMultisampleState =
            &(VkPipelineMultisampleStateCreateInfo){TYPE(PIPELINE_MULTISAMPLE_STATE_CREATE_INFO),
                                                    .rasterizationSamples = frame.shape.samples,
                                                    .alphaToCoverageEnable = job->draw.alpha_to_coverage},
        .pDepthStencilState =
            &(VkPipelineDepthStencilStateCreateInfo){
                TYPE(PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO), .depthTestEnable = !!frame.formats[DEPTH],
                .depthWriteEnable = true, .depthCompareOp = raster->depth_compare,
                .stencilTestEnable = !!frame.formats[STENCIL], .front = replace, .back = replace},
        .pColorBlendState =
            &(VkPipelineColorBlendStateCreateInfo){TYPE(PIPELINE_COLOR_BLEND_STATE_CREATE_INFO),
                                                   .attachmentCount = frame.colour_count, .pAttachments = blends},
        .layout = dispatch->layout};
    MUST(vkCreateGraphicsPipelines, context->device, context->cache, 1, &pipeline, NULL, &dispatch->pipeline);
}

/* A draw has an index only as one of several indirect ones, so empty draws come before it. */
static void draw_vertices(const Context *context, const JobDraw *draw, Dispatch *dispatch, bool is_indexed)
{
    ws_draw_parameters first = draw->parameters;
    if (is_indexed) {
        vkCmdDrawIndexed(context->commands, draw->vertex_count, draw->instance_count, 0, (int32_t)first.first_vertex,
                         first.first_instance);
    } else if (!first.draw_index) {
        vkCmdDraw(context->commands, draw->vertex_count, draw->instance_count, first.first_vertex,
                  first.first_instance);
    } else {
        VkDescriptorBufferInfo range =
            take_heap(dispatch, (first.draw_index + 1) * sizeof(VkDrawIndirectCommand), BUFFER_ALIGNMENT);
        VkDrawIndirectCommand *draws = memset(context->heap_bytes + range.offset, 0, range.range);
        draws[first.draw_index] =
            (VkDrawIndirectCommand){draw->vertex_count, draw->instance_count, first.first_vertex, first.first_instance};
        vkCmdDrawIndirect(context->commands, context->heap, range.offset, first.draw_index + 1, sizeof *draws);
    }
}

void record_draw(const Context *context, const Job *job, Dispatch *dispatch)
{
    Frame frame = frame_of(job, dispatch);
    bool is_indexed = false;
    for (uint32_t i = 0; i < job->settings.buffer_count; i++) {
        const JobBuffer *buffer = &job->buffers[i];
        if (buffer->place.kind == BUFFER_VERTICES)
            vkCmdBindVertexBuffers(context->commands, buffer->place.binding, 1, &context->heap,
                                   &dispatch->ranges[i].offset);
        if (buffer->place.kind == BUFFER_INDICES)
            vkCmdBindIndexBuffer(context->commands, context->heap, dispatch->ranges[i].offset, VK_INDEX_TYPE_UINT32);
        is_indexed |= buffer->place.kind == BUFFER_INDICES;
    }
    VkRenderingInfo rendering = {TYPE(RENDERING_INFO),
                                 .renderArea.extent = {frame.shape.width, frame.shape.height},
                                 .layerCount = frame.shape.depth,
                                 .viewMask = frame.view_mask,
                                 .colorAttachmentCount = frame.colour_count,
                                 .pColorAttachments = frame.attachments,
                                 .pDepthAttachment = &frame.attachments[DEPTH],
                                 .pStencilAttachment = &frame.attachments[STENCIL]};
    vkCmdBeginRendering(context->commands, &rendering);
    draw_vertices(context, &job->draw, dispatch, is_indexed);
    vkCmdEndRendering(context->commands);
}
