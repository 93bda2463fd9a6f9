/* Gives RADV the modules of a job with the layout that they imply, and with the state that our own compile assumed.
 * A vertex or a fragment shader by itself becomes a pipeline library. */
#include "cli/aco_pipeline.h"

#include "cli/instructions.h"
#include "layer/newer.h"
#include "runtime/stage_bits.h"
#include "wavesmith_driver.h"

enum { RUNTIME_ARRAY_LENGTH = 1024, PUSH_BYTES = 256, DEFAULT_ATTRIBUTE_BYTES = 16 };

/* ---- Stages ---- */

static uint64_t constant_bits(const Blueprint *b, ws_spec spec, Instruction type)
{
    uint64_t bits = spec.value.bits;
    if (type.op != SpvOpTypeFloat || spec.kind == WS_SPEC_BITS)
        return bits;
    double real = spec.kind == WS_SPEC_REAL      ? spec.value.real
                  : spec.kind == WS_SPEC_INTEGER ? (double)spec.value.integer
                                                 : (double)bits;
    if (type.words[2] < 32)
        fail(b->arena, "%s: for ACO, give the narrow float constant %u by its bits, with 0x", b->job->path, spec.id);
    if (type.words[2] == 32)
        memcpy(&bits, &(float){(float)real}, sizeof(float));
    else
        memcpy(&bits, &real, sizeof real);
    return bits;
}

static const VkSpecializationInfo *specialise(const Blueprint *b, Definitions module)
{
    Specs specs = b->job->settings.specs;
    VkSpecializationMapEntry *entries = ARENA_ZEROED(b->arena, VkSpecializationMapEntry, specs.count + 1);
    uint64_t *values = ARENA_ZEROED(b->arena, uint64_t, specs.count + 1);
    for (uint32_t i = 0; i < specs.count; i++)
        entries[i] = (VkSpecializationMapEntry){specs.items[i].id, i * sizeof *values, sizeof(uint32_t)};
    for (const Instruction *in = module.instructions.items; in < module.instructions.items + module.instructions.count;
         in++) {
        if (in->op == SpvOpCapability && in->words[1] == SpvCapabilityKernel)
            fail(b->arena, "%s: RADV does not compile OpenCL", b->job->path);
        if (in->op != SpvOpDecorate || in->length < 4 || in->words[2] != SpvDecorationSpecId ||
            in->words[1] >= module.bound || module.of[in->words[1]].op == SpvOpNop)
            continue;
        Instruction type = module.of[module.of[in->words[1]].words[1]];
        for (uint32_t i = 0; i < specs.count; i++) {
            if (specs.items[i].id == in->words[3]) {
                values[i] = constant_bits(b, specs.items[i], type);
                entries[i].size = type.length > 2 ? MIN(type.words[2] / 8, sizeof *values) : sizeof(VkBool32);
            }
        }
    }
    VkSpecializationInfo info = {specs.count, entries, specs.count * sizeof *values, values};
    return arena_copy(b->arena, &info, sizeof info);
}

static void add_stage(Blueprint *b, Bytes spirv, const ws_interface *interface)
{
    if (interface->stage >= WS_STAGE_RAY_GENERATION)
        fail(b->arena, "%s: ACO's code for ray tracing pipelines is shown only by `trace --compiler aco`",
             b->job->path);
    VkPipelineShaderStageRequiredSubgroupSizeCreateInfo size = {
        TYPE(PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO), .requiredSubgroupSize = b->job->wave_size};
    VkPipelineShaderStageCreateInfo *stage = &b->stages[b->stage_count++];
    *stage = (VkPipelineShaderStageCreateInfo){
        TYPE(PIPELINE_SHADER_STAGE_CREATE_INFO),
        .pNext = interface->stage == WS_STAGE_COMPUTE ? arena_copy(b->arena, &size, sizeof size) : NULL,
        .stage = stage_bits[interface->stage],
        .pName = format(b->arena, "%s", interface->entry),
        .pSpecializationInfo = specialise(b, find_definitions(b->arena, spirv)),
    };
    b->all_stages |= stage->stage;
    VkShaderModuleCreateInfo module = {TYPE(SHADER_MODULE_CREATE_INFO), .codeSize = spirv.size,
                                       .pCode = (const uint32_t *)spirv.data};
    require(b->device, b->device->CreateShaderModule(b->device->handle, &module, NULL, &stage->module),
            "make a module");
}

/* ---- The layout ---- */

typedef VECTOR(VkDescriptorSetLayoutBinding) Bindings;

static void add_binding(Blueprint *b, Bindings sets[MOST_SETS], const ws_resource *resource)
{
    static const VkDescriptorType types[] = {
        [WS_RESOURCE_UNIFORM_BUFFER] = VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER,
        [WS_RESOURCE_STORAGE_BUFFER] = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
        [WS_RESOURCE_SAMPLER] = VK_DESCRIPTOR_TYPE_SAMPLER,
        [WS_RESOURCE_SAMPLED_IMAGE] = VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE,
        [WS_RESOURCE_STORAGE_IMAGE] = VK_DESCRIPTOR_TYPE_STORAGE_IMAGE,
        [WS_RESOURCE_IMAGE_AND_SAMPLER] = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
        [WS_RESOURCE_UNIFORM_TEXEL_BUFFER] = VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER,
        [WS_RESOURCE_STORAGE_TEXEL_BUFFER] = VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER,
        [WS_RESOURCE_ACCELERATION_STRUCTURE] = VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR,
    };
    if (resource->set >= MOST_SETS || resource->binding > UINT16_MAX || resource->kind >= COUNT_OF(types))
        fail(b->arena, "%s: we can give RADV no layout for set %u, binding %u", b->job->path, resource->set,
             resource->binding);
    b->set_count = MAX(b->set_count, resource->set + 1);
    Bindings *set = &sets[resource->set];
    VkDescriptorSetLayoutBinding wanted = {resource->binding, types[resource->kind],
                                           resource->count ? resource->count : RUNTIME_ARRAY_LENGTH,
                                           VK_SHADER_STAGE_ALL, NULL};
    for (uint32_t i = 0; i < set->count; i++) {
        VkDescriptorSetLayoutBinding *known = &set->items[i];
        if (known->binding != wanted.binding)
            continue;
        known->descriptorCount = MAX(known->descriptorCount, wanted.descriptorCount);
        /* The first three types are a sampler, an image, and both. */
        if (known->descriptorType != wanted.descriptorType &&
            MAX(known->descriptorType, wanted.descriptorType) <= VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE)
            known->descriptorType = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
        return;
    }
    VECTOR_PUSH(b->arena, *set, wanted);
}

static void make_layout(Blueprint *b, const Bindings sets[MOST_SETS], uint32_t push_bytes)
{
    const Device *device = b->device;
    if (push_bytes > PUSH_BYTES)
        fail(b->arena, "%s: RADV has %d bytes of push constants, and not %u", b->job->path, PUSH_BYTES, push_bytes);
    for (uint32_t i = 0; i < b->set_count; i++) {
        VkDescriptorSetLayoutCreateInfo set = {TYPE(DESCRIPTOR_SET_LAYOUT_CREATE_INFO), .bindingCount = sets[i].count,
                                               .pBindings = sets[i].items};
        require(device, device->CreateDescriptorSetLayout(device->handle, &set, NULL, &b->sets[i]), "make a layout");
    }
    b->push = (VkPushConstantRange){VK_SHADER_STAGE_ALL, 0, round_up(push_bytes, 4)};
    VkPipelineLayoutCreateInfo layout = {TYPE(PIPELINE_LAYOUT_CREATE_INFO), .setLayoutCount = b->set_count,
                                         .pSetLayouts = b->sets, .pushConstantRangeCount = push_bytes > 0,
                                         .pPushConstantRanges = &b->push};
    require(device, device->CreatePipelineLayout(device->handle, &layout, NULL, &b->layout), "make a layout");
}

static bool is_whole(VkShaderStageFlags stages)
{
    bool has_control = stages & VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT;
    return stages == VK_SHADER_STAGE_COMPUTE_BIT || stages == VK_SHADER_STAGE_FRAGMENT_BIT ||
           (stages & (VK_SHADER_STAGE_VERTEX_BIT | VK_SHADER_STAGE_MESH_BIT_EXT) &&
            has_control == !!(stages & VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT));
}

void lay_out_blueprint(Blueprint *b, ws_compiler *compiler, const Modules *modules)
{
    Bindings sets[MOST_SETS] = {0};
    uint32_t push_bytes = 0;
    for (size_t i = 0; i < modules->count; i++) {
        const ws_interface *interface = reflect_module(compiler, b->job, modules, i);
        if (!interface)
            fail(b->arena, "%s: %s", modules->items[i].path, ws_error_message(compiler));
        add_stage(b, modules->items[i].spirv, interface);
        for (size_t j = 0; j < interface->resource_count; j++)
            add_binding(b, sets, &interface->resources[j]);
        push_bytes = MAX(push_bytes, interface->push_constant_bytes);
    }
    make_layout(b, sets, push_bytes);
}

void draw_up_blueprint(Blueprint *b, ws_compiler *compiler, const Modules *modules, ws_pipeline ours)
{
    const ws_graphics *first = ours.shaders[0]->graphics, *last = ours.shaders[ours.count - 1]->graphics;
    if (first) {
        memcpy(b->attributes, first->attribute_formats, sizeof b->attributes);
        memcpy(b->targets, last->target_formats, sizeof b->targets);
        b->patch_points = first->tessellation.input_vertices;
    }
    lay_out_blueprint(b, compiler, modules);
    if (b->job->settings.partner || !is_whole(b->all_stages))
        fail(b->arena, "%s: for ACO, join all the stages of the pipeline with +", b->job->path);
}

void clear_blueprint(Blueprint *b)
{
    const Device *device = b->device;
    device->DestroyPipelineLayout(device->handle, b->layout, NULL);
    for (uint32_t i = 0; i < b->set_count; i++)
        device->DestroyDescriptorSetLayout(device->handle, b->sets[i], NULL);
    for (uint32_t i = 0; i < b->stage_count; i++)
        device->DestroyShaderModule(device->handle, b->stages[i].module, NULL);
}

/* ---- Pipelines ---- */

static VkPipelineVertexInputStateCreateInfo vertex_input(const Blueprint *b)
{
    VkVertexInputAttributeDescription *attributes =
        ARENA_ARRAY(b->arena, VkVertexInputAttributeDescription, WS_MAX_LOCATIONS);
    VkVertexInputBindingDescription *buffers =
        ARENA_ARRAY(b->arena, VkVertexInputBindingDescription, WS_MAX_VERTEX_BUFFERS);
    for (uint32_t i = 0; i < WS_MAX_VERTEX_BUFFERS; i++)
        buffers[i] = (VkVertexInputBindingDescription){i, DEFAULT_ATTRIBUTE_BYTES * WS_MAX_LOCATIONS,
                                                       VK_VERTEX_INPUT_RATE_VERTEX};
    Attributes given = b->job->settings.attributes;
    uint32_t count = 0;
    for (uint32_t location = 0; location < WS_MAX_LOCATIONS; location++) {
        ws_vertex_attribute it = {.offset = DEFAULT_ATTRIBUTE_BYTES * location};
        for (uint32_t i = 0; i < given.count; i++)
            it = given.items[i].location == location ? given.items[i] : it;
        if (!b->attributes[location])
            continue;
        attributes[count++] =
            (VkVertexInputAttributeDescription){location, it.binding, b->attributes[location], it.offset};
        if (it.per_instance)
            buffers[it.binding].inputRate = VK_VERTEX_INPUT_RATE_INSTANCE;
    }
    return (VkPipelineVertexInputStateCreateInfo){
        TYPE(PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO), .vertexBindingDescriptionCount = WS_MAX_VERTEX_BUFFERS,
        .pVertexBindingDescriptions = buffers, .vertexAttributeDescriptionCount = count,
        .pVertexAttributeDescriptions = attributes};
}

static VkResult build_graphics(const Blueprint *b, PipelineFlags flags, VkPipeline *pipeline)
{
    const ws_graphics_options *state = &b->job->settings.options.graphics;
    VkFormat formats[WS_MAX_TARGETS];
    VkPipelineColorBlendAttachmentState blends[WS_MAX_TARGETS];
    for (size_t i = 0; i < WS_MAX_TARGETS; i++) {
        formats[i] = b->targets[i];
        blends[i] = (VkPipelineColorBlendAttachmentState){.colorWriteMask = b->targets[i] ? 0xf : 0};
    }
    VkGraphicsPipelineLibraryCreateInfoEXT part = {
        TYPE(GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT), &flags,
        b->all_stages == VK_SHADER_STAGE_FRAGMENT_BIT
            ? VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT |
                  VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_OUTPUT_INTERFACE_BIT_EXT
            : VK_GRAPHICS_PIPELINE_LIBRARY_VERTEX_INPUT_INTERFACE_BIT_EXT |
                  VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT};
    bool is_library = b->stage_count == 1;
    flags.flags |= is_library ? VK_PIPELINE_CREATE_LIBRARY_BIT_KHR : 0;
    VkPipelineRenderingCreateInfo rendering = {TYPE(PIPELINE_RENDERING_CREATE_INFO),
                                               is_library ? (void *)&part : &flags,
                                               state->multiview ? 3 : 0,
                                               WS_MAX_TARGETS,
                                               formats,
                                               VK_FORMAT_D32_SFLOAT_S8_UINT,
                                               VK_FORMAT_D32_SFLOAT_S8_UINT};
    VkPipelineVertexInputStateCreateInfo input = vertex_input(b);
    const VkDynamicState dynamic[] = {VK_DYNAMIC_STATE_VIEWPORT, VK_DYNAMIC_STATE_SCISSOR};
    VkGraphicsPipelineCreateInfo info = {
        TYPE(GRAPHICS_PIPELINE_CREATE_INFO),
        &rendering,
        .stageCount = b->stage_count,
        .pStages = b->stages,
        .pVertexInputState = &input,
        .pInputAssemblyState =
            &(VkPipelineInputAssemblyStateCreateInfo){
                TYPE(PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO),
                .topology = b->patch_points ? VK_PRIMITIVE_TOPOLOGY_PATCH_LIST : VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST},
        .pTessellationState = &(VkPipelineTessellationStateCreateInfo){TYPE(PIPELINE_TESSELLATION_STATE_CREATE_INFO),
                                                                       .patchControlPoints = b->patch_points},
        .pViewportState = &(VkPipelineViewportStateCreateInfo){TYPE(PIPELINE_VIEWPORT_STATE_CREATE_INFO),
                                                               .viewportCount = 1, .scissorCount = 1},
        .pRasterizationState =
            &(VkPipelineRasterizationStateCreateInfo){TYPE(PIPELINE_RASTERIZATION_STATE_CREATE_INFO), .lineWidth = 1},
        .pMultisampleState =
            &(VkPipelineMultisampleStateCreateInfo){TYPE(PIPELINE_MULTISAMPLE_STATE_CREATE_INFO),
                                                    .rasterizationSamples = MAX(state->samples, 1),
                                                    .sampleShadingEnable = state->sample_shading, .minSampleShading = 1,
                                                    .alphaToCoverageEnable = state->alpha_to_coverage},
        .pDepthStencilState =
            &(VkPipelineDepthStencilStateCreateInfo){TYPE(PIPELINE_DEPTH_STENCIL_STATE_CREATE_INFO),
                                                     .depthTestEnable = true, .depthWriteEnable = true,
                                                     .depthCompareOp = VK_COMPARE_OP_LESS_OR_EQUAL},
        .pColorBlendState =
            &(VkPipelineColorBlendStateCreateInfo){TYPE(PIPELINE_COLOR_BLEND_STATE_CREATE_INFO),
                                                   .attachmentCount = WS_MAX_TARGETS, .pAttachments = blends},
        .pDynamicState =
            &(VkPipelineDynamicStateCreateInfo){TYPE(PIPELINE_DYNAMIC_STATE_CREATE_INFO),
                                                .dynamicStateCount = COUNT_OF(dynamic), .pDynamicStates = dynamic},
        .layout = b->layout,
    };
    return b->device->CreateGraphicsPipelines(b->device->handle, VK_NULL_HANDLE, 1, &info, NULL, pipeline);
}

VkPipeline build_pipeline(const Blueprint *b, VkFlags64 flags)
{
    PipelineFlags chain = {TYPE_PIPELINE_FLAGS, NULL, flags};
    VkComputePipelineCreateInfo compute = {TYPE(COMPUTE_PIPELINE_CREATE_INFO), &chain, .stage = b->stages[0],
                                           .layout = b->layout};
    VkPipeline pipeline;
    VkResult result =
        b->all_stages == VK_SHADER_STAGE_COMPUTE_BIT
            ? b->device->CreateComputePipelines(b->device->handle, VK_NULL_HANDLE, 1, &compute, NULL, &pipeline)
            : build_graphics(b, chain, &pipeline);
    if (result != VK_SUCCESS)
        fail(b->arena, "%s: RADV does not compile it: Vulkan gave error %d", b->job->path, result);
    return pipeline;
}

Bytes build_shader_object(const Blueprint *b, Bytes spirv)
{
    const Device *device = b->device;
    const VkPipelineShaderStageCreateInfo *stage = b->stages;
    ShaderInfo info = {TYPE_SHADER_INFO,
                       stage->pNext,
                       .stage = stage->stage,
                       .code_type = SHADER_CODE_SPIRV,
                       spirv.size,
                       spirv.data,
                       stage->pName,
                       b->set_count,
                       b->sets,
                       b->push.size > 0,
                       &b->push,
                       stage->pSpecializationInfo};
    ShaderHandle shader;
    Bytes binary = {0};
    require(device, NEWER(device, CreateShadersEXT)(device->handle, 1, &info, NULL, &shader), "make a shader object");
    require(device, NEWER(device, GetShaderBinaryDataEXT)(device->handle, shader, &binary.size, NULL), "read a binary");
    binary.data = arena_alloc(b->arena, binary.size);
    require(device, NEWER(device, GetShaderBinaryDataEXT)(device->handle, shader, &binary.size, binary.data),
            "read a binary");
    NEWER(device, DestroyShaderEXT)(device->handle, shader, NULL);
    return binary;
}
