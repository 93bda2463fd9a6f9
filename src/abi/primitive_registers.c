/* The registers of the two hardware stages before the rasteriser. Each holds only the fields that the shader decides.
 */
#include "abi/stage_registers.h"

#include "support/bits.h"

static void set_group(const StageRegisters *stage, ws_group_register which, uint32_t value)
{
    static const uint32_t addresses[WS_GROUP_REGISTER_COUNT][GENERATION_COUNT] = {
        [WS_VGT_LS_HS_CONFIG] = {0x28b58, 0x28b58, 0x28b58},
        [WS_VGT_TF_PARAM] = {0x28b6c, 0x28b6c, 0x28aa4},
        [WS_VGT_GS_OUT_PRIM_TYPE] = {0x28a6c, 0x30998, 0x30998},
        [WS_VGT_GS_MAX_VERT_OUT] = {0x28b38, 0x28b38, 0x28b38},
        [WS_VGT_GS_INSTANCE_CNT] = {0x28b90, 0x28b90, 0x28b3c},
        [WS_GE_MAX_OUTPUT_PER_SUBGROUP] = {0x287fc, 0x287fc, 0x287fc},
        [WS_GE_NGG_SUBGRP_CNTL] = {0x28b4c, 0x28b4c, 0x28b4c},
        [WS_SPI_SHADER_GS_MESHLET_DIM] = {0, 0xb2b0, 0xb2b0},
        [WS_SPI_SHADER_GS_MESHLET_EXP_ALLOC] = {0, 0xb2b4, 0xb2b4},
        [WS_VGT_DRAW_PAYLOAD_CNTL] = {0x28a98, 0x28a98, 0x28aa0},
    };
    stage->out->group_registers[which].address = addresses[which][stage->target->generation];
    stage->out->group_registers[which].value = value;
}

/* LDS is counted in units of half of what it is given out in. */
static uint32_t lds_units(const StageRegisters *stage)
{
    enum { GRANULE = 1024, UNIT = 512 };
    return round_up(stage->lds_bytes, GRANULE) / UNIT;
}

/* ---- Hull ---- */

static uint32_t tessellator_mode(const ws_tessellation *modes)
{
    enum { POINTS, LINES, CLOCKWISE, COUNTERCLOCKWISE, SPACING_SHIFT = 2, TOPOLOGY_SHIFT = 5 };
    static const uint8_t spacings[] = {[WS_SPACING_EQUAL] = 0, [WS_SPACING_ODD] = 2, [WS_SPACING_EVEN] = 3};
    uint32_t topology = modes->point_mode                     ? POINTS
                        : modes->domain == WS_DOMAIN_ISOLINES ? LINES
                        : modes->counterclockwise             ? COUNTERCLOCKWISE
                                                              : CLOCKWISE;
    return (MAX(modes->domain, WS_DOMAIN_ISOLINES) - WS_DOMAIN_ISOLINES) |
           spacings[modes->spacing % 4] << SPACING_SHIFT | topology << TOPOLOGY_SHIFT;
}

void abi_hull_registers(const StageRegisters *stage)
{
    enum { VERTEX_VGPRS_SHIFT = 28, LDS_SHIFT = 18, INPUTS_SHIFT = 8, OUTPUTS_SHIFT = 14 };
    enum { LS_ON = 1, HS_ON = 1 << 2, DYNAMIC_HS = 1 << 8, HS_W32 = 21 };
    const ws_tessellation *sizes = &stage->out->tessellation;
    /* RADV always has RDNA2 load the vertex's place in its group, so no card is known to do without. */
    uint32_t last = MAX(stage->uses.last_of_vertex, !target_has(stage->target, FEATURE_HULL_WAVE_INDEX));
    abi_describe_program(stage, last << VERTEX_VGPRS_SHIFT, sizes->patches ? lds_units(stage) << LDS_SHIFT : 0);
    abi_set_register(stage, WS_VGT_SHADER_STAGES_EN,
                     HS_ON | (is_compact(stage) ? 0 : LS_ON | DYNAMIC_HS) | bit_if(stage->wave_size == 32, HS_W32));
    set_group(stage, WS_VGT_LS_HS_CONFIG,
              sizes->patches | (is_compact(stage) ? 0 : sizes->input_vertices << INPUTS_SHIFT) |
                  sizes->output_vertices << OUTPUTS_SHIFT);
    set_group(stage, WS_VGT_TF_PARAM, tessellator_mode(sizes));
}

/* ---- Geometry ---- */

static bool has_feedback(const ws_graphics *graphics)
{
    const uint32_t *strides = graphics->feedback.strides;
    return strides[0] | strides[1] | strides[2] | strides[3];
}

static uint32_t stages_enabled(const StageRegisters *stage)
{
    enum { ES_EVALUATES = 1 << 3, ES_FETCHES = 2 << 3, GS_ON = 5, PRIMGEN = 1 << 13, TWO_GROUPS_IN_WAVE = 2 << 15 };
    enum { GS_W32 = 22, NUMBERED_GROUPS = 24, PASSTHRU, NO_MESSAGE };
    bool emits = stage->out->geometry.max_vertices, passes = !emits && !stage->out->geometry.culls;
    uint32_t source = stage->out->stages & STAGE_BIT(EVALUATION) ? ES_EVALUATES : ES_FETCHES;
    if (stage->uses.is_legacy)
        return source | 1u << GS_ON | TWO_GROUPS_IN_WAVE;
    return (is_compact(stage) ? 0 : source | PRIMGEN | TWO_GROUPS_IN_WAVE | bit_if(passes, PASSTHRU)) |
           bit_if(emits, GS_ON) | bit_if(stage->wave_size == 32, GS_W32) |
           bit_if(has_feedback(stage->out), NUMBERED_GROUPS) |
           bit_if(passes && target_has(stage->target, FEATURE_IMPLICIT_ALLOCATION), NO_MESSAGE);
}

static uint32_t out_config(const StageRegisters *stage)
{
    uint32_t of_primitives = stage->out->primitive_parameter_count;
    uint32_t last = MAX(stage->out->parameter_count - of_primitives, 1) - 1;
    bool none = !stage->out->parameter_count;
    return is_compact(stage) ? last | of_primitives << 5 | bit_if(none, 10)
                             : last << 1 | bit_if(none, 7) | of_primitives << 8;
}

static uint32_t position_control(const PositionExports *exports)
{
    enum { CULL = 8, POINT_SIZE = 16, LAYER = 18, VIEWPORT, MISC = 21, DISTANCES_0, DISTANCES_1, SIDE_BUS, RATE = 28 };
    unsigned distances = exports->clip_distances + exports->cull_distances;
    bool has_scalars =
        exports->has_point_size || exports->has_layer || exports->has_viewport || exports->has_shading_rate;
    /* Points are culled by their clip distances, and never clipped. */
    return (uint32_t)(low_bits(exports->clip_distances) | low_bits(distances) << CULL) |
           bit_if(exports->has_point_size, POINT_SIZE) | bit_if(exports->has_layer, LAYER) |
           bit_if(exports->has_viewport, VIEWPORT) | bit_if(exports->has_shading_rate, RATE) |
           bit_if(has_scalars, MISC) | bit_if(distances > 0, DISTANCES_0) | bit_if(distances > 4, DISTANCES_1) |
           bit_if(exports->count > 1, SIDE_BUS);
}

static void shape_groups(const StageRegisters *stage)
{
    enum { INVOCATIONS_SHIFT = 2, GROUP_PER_INVOCATION = 31 };
    const ws_geometry *sizes = &stage->out->geometry;
    if (sizes->output_vertices)
        set_group(stage, WS_VGT_GS_OUT_PRIM_TYPE, sizes->output_vertices - 1u);
    if (!sizes->group_primitives)
        return;
    set_group(stage, WS_GE_MAX_OUTPUT_PER_SUBGROUP, sizes->group_output_vertices);
    if (!sizes->is_legacy)
        set_group(stage, WS_GE_NGG_SUBGRP_CNTL, MAX(sizes->max_vertices, 1));
    set_group(stage, WS_VGT_GS_MAX_VERT_OUT, sizes->max_vertices);
    set_group(stage, WS_VGT_GS_INSTANCE_CNT,
              (sizes->invocations > 1) | (uint32_t)sizes->invocations << INVOCATIONS_SHIFT |
                  bit_if(sizes->group_per_invocation, GROUP_PER_INVOCATION));
}

/* Amends what a geometry shader with one primitive in a group would have. */
static void shape_meshes(const StageRegisters *stage)
{
    enum { ES_EN = 3 << 3, GS_ON = 1 << 5, FAST_LAUNCH_SHIFT = 19, PRIMITIVES_SHIFT = 9 };
    enum { TWO_COMPONENTS = 2, PAYLOAD = 3, RATE = 6 };
    const ws_mesh *mesh = &stage->out->mesh;
    const uint32_t *size = mesh->workgroup_size;
    bool has_rows = target_has(stage->target, FEATURE_MESH_LAUNCH);
    uint32_t stages = stage->out->registers[WS_VGT_SHADER_STAGES_EN].value & ~(ES_EN | (is_compact(stage) ? GS_ON : 0));
    abi_set_register(stage, WS_VGT_SHADER_STAGES_EN,
                     stages | (has_rows && !is_compact(stage) ? 2u : 1u) << FAST_LAUNCH_SHIFT);
    set_group(stage, WS_GE_NGG_SUBGRP_CNTL, mesh->max_primitives);
    if (has_rows) {
        set_group(stage, WS_SPI_SHADER_GS_MESHLET_DIM,
                  (size[0] - 1) | (size[1] - 1) << 8 | (size[2] - 1) << 16 | (mesh->lanes - 1) << 24);
        set_group(stage, WS_SPI_SHADER_GS_MESHLET_EXP_ALLOC,
                  stage->out->geometry.max_vertices | mesh->max_primitives << PRIMITIVES_SHIFT);
    } else {
        set_group(stage, WS_VGT_GS_MAX_VERT_OUT, mesh->lanes);
    }
    bool has_payload = mesh->writes_layer || mesh->writes_viewport || mesh->writes_shading_rate;
    set_group(stage, WS_VGT_DRAW_PAYLOAD_CNTL, bit_if(has_payload, PAYLOAD) | bit_if(mesh->writes_shading_rate, RATE));
    if (has_payload)
        abi_set_register(stage, WS_SPI_SHADER_IDX_FORMAT, TWO_COMPONENTS);
}

static void describe_vertex_wave(const StageRegisters *stage)
{
    enum { VGPRS_SHIFT = 24, PATCH_RING = 7, BUFFERS_SHIFT, FEEDBACK = 12 };
    enum { EVALUATES = 1 << 6, COPIES = 2 << 6, TWO_GROUPS_IN_WAVE = 2 << 15, VS_W32 = 23 };
    LaunchUses uses = stage->uses;
    bool evaluates = stage_has(uses.stage, STAGE_PATCHES);
    abi_describe_program(stage, (uint32_t)uses.last_of_vertex << VGPRS_SHIFT,
                         bit_if(evaluates, PATCH_RING) | (uint32_t)uses.feedback_buffers << BUFFERS_SHIFT |
                             bit_if(uses.feedback_buffers, FEEDBACK));
    uint32_t source = evaluates ? EVALUATES : stage->out->stages ? 0 : COPIES;
    abi_set_register(stage, WS_VGT_SHADER_STAGES_EN,
                     source | TWO_GROUPS_IN_WAVE | bit_if(stage->wave_size == 32, VS_W32));
}

static void describe_geometry_wave(const StageRegisters *stage)
{
    enum { PRIMITIVE_VGPRS_SHIFT = 29, MOST_COUNTED = 3, VERTEX_VGPRS_SHIFT = 16, PATCH_RING = 18, LDS_SHIFT };
    LaunchUses uses = stage->uses;
    abi_describe_program(stage, MIN(uses.last_of_primitive, (uint32_t)MOST_COUNTED) << PRIMITIVE_VGPRS_SHIFT,
                         (uint32_t)uses.last_of_vertex << VERTEX_VGPRS_SHIFT |
                             bit_if(stage->out->stages & STAGE_BIT(EVALUATION), PATCH_RING) |
                             lds_units(stage) << LDS_SHIFT);
    abi_set_register(stage, WS_VGT_SHADER_STAGES_EN, stages_enabled(stage));
}

void abi_vertex_registers(const StageRegisters *stage, const PositionExports *exports)
{
    enum { FOUR_COMPONENTS_EACH = 0x4444, ONE_COMPONENT = 1 };
    if (launch_wave(stage->uses) == WAVE_VERTEX)
        describe_vertex_wave(stage);
    else
        describe_geometry_wave(stage);
    abi_set_register(stage, WS_VGT_PRIMITIVEID_EN, stage->uses.primitive_id && !is_compact(stage));
    shape_groups(stage);
    if (stage->uses.is_legacy && stage_has(stage->uses.stage, STAGE_EMITS))
        return;
    abi_set_register(stage, WS_SPI_VS_OUT_CONFIG, out_config(stage));
    abi_set_register(stage, WS_SPI_SHADER_IDX_FORMAT, stage->uses.is_legacy ? 0 : ONE_COMPONENT);
    abi_set_register(stage, WS_SPI_SHADER_POS_FORMAT, FOUR_COMPONENTS_EACH & (uint32_t)low_bits(4 * exports->count));
    abi_set_register(stage, WS_PA_CL_VS_OUT_CNTL, position_control(exports));
    if (stage->out->mesh.lanes)
        shape_meshes(stage);
}
