/* NGG groups, of vertex, evaluation, geometry or mesh shaders. Each asks for export space, and then exports that many
 * vertices and primitives. */
#include "sim/geometry/front.h"

enum { RING_UNIT = 512 };

static bool sends_message(const Batch *batch)
{
    return !field_of(batch->draw->vgt_shader_stages_en, STAGES_NO_MESSAGE);
}

static bool is_passthrough(const Batch *batch)
{
    return !sends_message(batch) ||
           (batch->drawing->chip != RDNA4 && field_of(batch->draw->vgt_shader_stages_en, STAGES_PASSTHROUGH));
}

/* RDNA4 can lay the lanes out in tiles, so that quads have derivatives. */
static uint32_t mesh_thread_id(const Batch *batch, uint32_t thread)
{
    uint32_t sizes = batch->draw->spi_shader_gs_meshlet_dim, tiling = batch->draw->spi_shader_gs_meshlet_ctrl;
    uint32_t id = 0, tile[2] = {1U << field_of(tiling, 0, 4), 1U << field_of(tiling, 4, 4)};
    uint32_t within = thread % (tile[0] * tile[1]);
    thread /= tile[0] * tile[1];
    for (unsigned axis = 0; axis < 2; axis++) {
        uint32_t tiles = divide_up(field_of(sizes, 8 * axis, 8) + 1, tile[axis]);
        id |= (thread % tiles * tile[axis] + within % tile[axis]) << 10 * axis;
        thread /= tiles;
        within /= tile[axis];
    }
    return id | thread << 20;
}

static void launch_mesh(Wave *wave)
{
    const Subgroup *group = subgroup_of(wave);
    wave->scalars[2] = 0;
    wave->scalars[4] = group->mesh_id[0] | group->mesh_id[1] << 16;
    wave->scalars[5] = with_field(wave->scalars[5], 15, 17, group->mesh_id[2] << 1);
    for (uint32_t lane = 0; lane < share_of(wave, sim_group_lanes(batch_of(wave), group)); lane++)
        sim_set_launch_vgpr(wave, 0, lane, mesh_thread_id(batch_of(wave), first_lane(wave) + lane));
}

static void launch(Wave *wave)
{
    const Batch *batch = batch_of(wave);
    const Subgroup *group = subgroup_of(wave);
    uint32_t garbage = wave->scalars[2];
    if (!sim_launch_merged(wave))
        return;
    Counts lanes = sim_amplified(batch, group->inputs);
    wave->scalars[2] = lanes.vertices << 12 | lanes.primitives << 22;
    if (batch->layout.ring)
        wave->scalars[5] = with_field(wave->scalars[5], 0, 15, sim_ring_offset(batch, group) / RING_UNIT);
    if (batch->is_mesh && batch->layout.ring)
        launch_mesh(wave);
    wave->scalars[2] = with_field(wave->scalars[2], 0, 12, batch->shape.is_ordered ? group->ordered_id : garbage);
}

static void allocate(Wave *wave, const Step *step)
{
    const Batch *batch = batch_of(wave);
    Subgroup *group = subgroup_of(wave);
    uint32_t request = wave->scalars[REG_M0];
    Counts asked = {field_of(request, 0, 12), request >> 12}, most = batch->most_outputs;
    REQUIRE(wave, step, wave->index == 0 && !group->exports.is_allocated,
            "only a group's first wave asks for export space, once, and not if VGT_SHADER_STAGES_EN does so");
    if (!batch->is_mesh) {
        Counts lanes = sim_amplified(batch, group->inputs);
        most = (Counts){MIN(most.vertices, lanes.vertices), lanes.primitives};
    }
    REQUIRE(wave, step, asked.vertices <= most.vertices && asked.primitives <= most.primitives,
            "M0 asks for %u vertices and %u primitives, but the registers allow this group %u and %u", asked.vertices,
            asked.primitives, most.vertices, most.primitives);
    REQUIRE(wave, step, asked.vertices || !asked.primitives, "M0 asks for primitives, and no vertex");
    REQUIRE(wave, step,
            !is_passthrough(batch) ||
                (asked.vertices == group->inputs.vertices && asked.primitives == group->inputs.primitives),
            "M0 is 0x%x, but the group passes %u vertices and %u primitives through", request, group->inputs.vertices,
            group->inputs.primitives);
    group->exports.is_allocated = true;
    group->exports.allocated = asked;
}

static void prepare(Batch *batch, Subgroup *group)
{
    uint64_t *statistics = batch->drawing->counters->statistics;
    sim_clear_exports(batch, group);
    if (!sends_message(batch))
        group->exports = (GroupExports){.is_allocated = true, .allocated = group->inputs};
    if (batch->shape.is_ordered) {
        group->ordered_id = batch->streamout->ordered_id & LAST_ORDERED_ID;
        batch->streamout->ordered_id = (group->ordered_id + 1) & LAST_ORDERED_ID;
    }
    if (batch->is_mesh && batch->drawing->chip != RDNA2) {
        uint32_t sizes = batch->draw->spi_shader_gs_meshlet_dim, threads = 1;
        for (unsigned axis = 0; axis < 3; axis++)
            threads *= field_of(sizes, 8 * axis, 8) + 1;
        statistics[SIM_MESH_INVOCATIONS] += threads;
    } else if (batch->has_geometry_shader && !batch->is_mesh) {
        statistics[SIM_GEOMETRY_INVOCATIONS] += group->inputs.primitives;
    }
}

/* RDNA2 does not count what NGG makes, and leaves that to the shader. */
static bool consume(Batch *batch, Subgroup *group)
{
    uint64_t *statistics = batch->drawing->counters->statistics;
    if (batch->has_geometry_shader && batch->drawing->chip != RDNA2)
        for (uint32_t lane = 0; lane < group->exports.allocated.primitives; lane++)
            statistics[batch->is_mesh ? SIM_MESH_PRIMITIVES : SIM_GEOMETRY_PRIMITIVES] +=
                batch->is_mesh || !field_of(group->outputs[lane].primitive, PRIMITIVE_DISCARDED);
    return sim_rasterize_group(batch, group);
}

/* A mesh group is as a geometry shader's with one primitive. */
static bool configure_mesh(Batch *batch)
{
    const sim_geometry *draw = batch->draw;
    uint32_t mode = field_of(draw->vgt_shader_stages_en, STAGES_FAST_LAUNCH),
             room = draw->spi_shader_gs_meshlet_exp_alloc;
    if (mode != (batch->drawing->chip & (RDNA3 | RDNA35) ? 2 : 1) || !batch->has_geometry_shader ||
        is_tessellated(draw))
        return sim_refuse(batch->drawing->result, "launch",
                          "a mesh shader needs the chip's latest GS_FAST_LAUNCH, no HS_EN, and before RDNA4 GS_EN");
    batch->shape.name = "mesh";
    batch->shape.input_ring = draw->task_ring;
    batch->vertex_statistic = SIM_STATISTIC_COUNT;
    batch->instances = batch->corners = 1;
    if (batch->drawing->chip != RDNA2) {
        batch->amplification = (Counts){field_of(draw->spi_shader_gs_meshlet_dim, MESHLET_LAST_THREAD) + 1, 0};
        batch->most_outputs = (Counts){MIN(batch->most_outputs.vertices, field_of(room, MESHLET_VERTICES)),
                                       MIN(batch->most_outputs.primitives, field_of(room, MESHLET_PRIMITIVES))};
    }
    return (batch->limits.vertices == 1 && batch->limits.primitives == 1) ||
           sim_refuse(batch->drawing->result, "launch",
                      "a mesh group takes one vertex and one primitive, not %u and %u", batch->limits.vertices,
                      batch->limits.primitives);
}

bool sim_configure_ngg(Batch *batch)
{
    const sim_geometry *draw = batch->draw;
    if (!sim_configure_merged(batch))
        return false;
    batch->stage = (Stage){.kind = STAGE_VERTEX,
                           .launch = launch,
                           .allocate = allocate,
                           .export = sim_take_vertex_export,
                           .store = sim_see_vertex_store,
                           .end = sim_end_vertex_wave,
                           .global_share = sim_run_global_share};
    batch->prepare = prepare;
    batch->consume = consume;
    batch->shape.is_ordered = field_of(draw->vgt_shader_stages_en, STAGES_ORDERED);
    if (field_of(draw->vgt_primitiveid_en, PRIMITIVE_ID_NO_REUSE))
        batch->reuse = REUSE_UNLESS_PROVOKING;
    batch->amplification = (Counts){field_of(draw->vgt_gs_max_vert_out, GS_MAX_VERTICES),
                                    field_of(draw->ge_ngg_subgrp_cntl, GE_AMPLIFICATION)};
    Counts lanes = sim_amplified(batch, batch->limits);
    batch->most_outputs =
        (Counts){MIN(lanes.vertices, field_of(draw->ge_max_output_per_subgroup, GE_MAX_OUTPUT)), lanes.primitives};
    if (MAX(lanes.vertices, lanes.primitives) > MAX_GROUP_LANES)
        return sim_refuse(batch->drawing->result, "launch",
                          "a group may make %u vertices and %u primitives, which is above %d", lanes.vertices,
                          lanes.primitives, MAX_GROUP_LANES);
    if (!batch->is_mesh && batch->most_outputs.vertices < lanes.vertices)
        return sim_refuse(batch->drawing->result, "launch",
                          "a group may make %u vertices, but GE_MAX_OUTPUT_PER_SUBGROUP is %u", lanes.vertices,
                          batch->most_outputs.vertices);
    if (batch->has_geometry_shader && is_passthrough(batch))
        return sim_refuse(batch->drawing->result, "launch", "a geometry or mesh shader cannot run in passthrough mode");
    PrimitiveKind kind;
    return (!batch->is_mesh || configure_mesh(batch)) && sim_output_kind(batch, &kind) &&
           sim_configure_exports(batch, kind, UINT32_MAX);
}

bool sim_dispatch_meshes(Batch *batch)
{
    const uint32_t *counts = batch->draw->mesh_groups;
    if (MAX(counts[0], MAX(counts[1], counts[2])) > UINT16_MAX + 1)
        return sim_refuse(batch->drawing->result, "launch", "%u x %u x %u mesh groups have ids above 16 bits",
                          counts[0], counts[1], counts[2]);
    for (uint64_t i = 0; i < (uint64_t)counts[0] * counts[1] * counts[2]; i++) {
        Subgroup *group = sim_open_group(batch);
        if (!group)
            return false;
        group->inputs = (Counts){1, 1};
        group->mesh_id[0] = (uint32_t)(i % counts[0]);
        group->mesh_id[1] = (uint32_t)(i / counts[0] % counts[1]);
        group->mesh_id[2] = (uint32_t)(i / counts[0] / counts[1]);
    }
    return true;
}
