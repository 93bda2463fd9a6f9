/* The hardware stage HS: a vertex and a control shader in one wave. Each group of patches gets a block of the off-chip
 * ring, for what the evaluation shader reads, and a part of the factor ring, which the tessellator reads. */
#include <stdlib.h>

#include "sim/geometry/front.h"
#include "sim/geometry/tessellator.h"
#include "sim/memory/access.h"

enum {
    BATCH_GROUPS = 32,
    FACTOR_REACH = 1 << 16,
    LARGEST_OFFCHIP_BLOCK = 32 << 10,
    UNWRITTEN_WORD = UNWRITTEN * 0x01010101U
};

typedef struct HullGroup {
    uint32_t patch_count;
    bool has_message;
    sim_ring offchip_ring; /* as its stores have shown it */
    float common_level;    /* what the message gave to all its patches */
    uint32_t patch_ids[MAX_GROUP_LANES];
    InputVertex vertices[MAX_GROUP_LANES];
} HullGroup;

typedef struct Hull {
    Stage stage;
    Drawing *drawing;
    const sim_geometry *draw;
    Batch *next;
    TessMode mode;
    uint32_t patches, output_points; /* of a full group, and of a patch */
    uint32_t patch_factor_bytes, offchip_blocks, offchip_block_bytes;
    uint8_t *factors;
    uint32_t count, capacity;
    Tessellation tessellation;
    HullGroup groups[BATCH_GROUPS];
} Hull;

static Hull *hull_of(const Wave *wave)
{
    return (Hull *)wave->group->run->stage;
}

static uint32_t lanes_of(const Hull *hull, uint32_t patches)
{
    return patches * MAX(hull->draw->patch_vertices, hull->output_points);
}

/* Both rings are used from the end down, so that code which ignores an offset, or overruns its part, fails at once. */
static uint32_t factor_offset(const Hull *hull, uint32_t group)
{
    return MIN(hull->draw->factor_ring_bytes, FACTOR_REACH) - (group + 1) * hull->patches * hull->patch_factor_bytes;
}

static uint32_t offchip_offset(const Hull *hull, uint32_t group)
{
    return (hull->offchip_blocks - 1 - group) * hull->offchip_block_bytes;
}

/* ---- Waves ---- */

static void launch(Wave *wave)
{
    const Hull *hull = hull_of(wave);
    const sim_geometry *draw = hull->draw;
    uint32_t number = wave->group->id[0], last_vgpr = field_of(draw->hull.rsrc1, HS_RSRC1_VERTEX_VGPRS);
    const HullGroup *group = &hull->groups[number];
    uint32_t waves = divide_up(lanes_of(hull, group->patch_count), (uint32_t)wave->lane_mode.lanes);
    uint32_t vertices = share_of(wave, group->patch_count * draw->patch_vertices);
    uint32_t points = share_of(wave, group->patch_count * hull->output_points);
    if (wave->index >= waves) {
        sim_end_wave(wave);
        return;
    }
    wave_write(wave, sim_scalar_target(0, 2), draw->hull_pointer);
    wave->scalars[2] = offchip_offset(hull, number);
    wave->scalars[3] = vertices | points << 8 | group->patch_count << 16 | waves << 24 | (uint32_t)!wave->index << 31;
    wave->scalars[4] = factor_offset(hull, number);
    if (hull->drawing->chip != RDNA2)
        wave->scalars[5] = wave->index;
    else if (field_of(draw->hull.rsrc2, RSRC2_SCRATCH))
        wave->scalars[5] = 0;
    sim_set_user_sgprs(wave, &draw->hull, FIRST_USER_SGPR);
    for (uint32_t lane = 0, thread = first_lane(wave); lane < points; lane++, thread++) {
        sim_set_launch_vgpr(wave, 0, lane, group->patch_ids[thread / hull->output_points]);
        sim_set_launch_vgpr(wave, 1, lane, thread / hull->output_points | thread % hull->output_points << 8);
    }
    for (uint32_t lane = 0, thread = first_lane(wave); lane < vertices; lane++, thread++) {
        sim_set_vertex_vgprs(wave, 2, last_vgpr, lane, &group->vertices[thread], false);
        if (hull->drawing->chip == RDNA2 && last_vgpr >= 1)
            sim_set_launch_vgpr(wave, 3, lane, thread);
    }
}

static void take_message(Wave *wave, const Step *step)
{
    HullGroup *group = &hull_of(wave)->groups[wave->group->id[0]];
    REQUIRE(wave, step, step->inst.imm == MESSAGE_TESS_FACTORS && hull_of(wave)->drawing->chip != RDNA2,
            "a hull wave has no such message");
    REQUIRE(wave, step, !group->has_message, "a group tells its tessellation factors only once");
    group->has_message = true;
    group->common_level = (float)(wave->scalars[REG_M0] & 1);
}

static void refuse_export(Wave *wave, const Step *step)
{
    sim_raise(wave, step, "export", "a hull wave has no exports");
}

/* The hardware does not know the off-chip ring's address. A store to it shows by its offset and the ring's size. */
static void see_store(Wave *wave, const Step *step)
{
    const Hull *hull = hull_of(wave);
    if (step_info(step)->src[SRC_BASE] != OPERAND_B128)
        return;
    const uint32_t *descriptor = &wave->scalars[step->inst.src[SRC_BASE]];
    uint32_t number = wave->group->id[0], room = hull->patches * hull->patch_factor_bytes;
    bool to_factors = descriptor_base(descriptor) == (hull->draw->factor_ring_address & ADDRESS_MASK);
    if (!to_factors && (wave_read(wave, &step->access.offset) != offchip_offset(hull, number) || !descriptor[2] ||
                        descriptor[2] % (hull->offchip_blocks * hull->offchip_block_bytes)))
        return;
    if (!to_factors)
        hull_of(wave)->groups[number].offchip_ring = (sim_ring){descriptor_base(descriptor), descriptor[2]};
    if (to_factors && step->inst.mods.cache >> CACHE_SCOPE_SHIFT != SCOPE_SYSTEM)
        wave_break_rule(wave, step, RULE_RING_SCOPE);
    FOR_EACH_LANE(lane, wave_exec(wave)) {
        uint32_t offset = (uint32_t)step->inst.imm + (uint32_t)wave_read(wave, &step->access.offset) -
                          (to_factors ? factor_offset(hull, number) : offchip_offset(hull, number));
        offset +=
            step->inst.mods.offen ? wave_vgpr(wave, step->inst.src[SRC_ADDRESS] + step->inst.mods.idxen)[lane] : 0;
        if ((uint64_t)offset + step->access.bytes > (to_factors ? room : hull->offchip_block_bytes))
            sim_raise(wave, step, "ring", "a store lies outside the group's %u bytes of the %s ring",
                      to_factors ? room : hull->offchip_block_bytes, to_factors ? "factor" : "off-chip");
    }
}

static void end(Wave *wave, const Step *step)
{
    (void)wave;
    (void)step;
}

/* ---- Patches ---- */

/* The ring has the outer levels and then the inner ones. An isoline's two are the other way round.
 * A shader may leave some undefined, as when it discards the patch by one. Those read as negative. */
static bool read_levels(const Hull *hull, uint32_t number, uint32_t patch, TessLevels *levels)
{
    const HullGroup *group = &hull->groups[number];
    unsigned outer = 2 + hull->mode.domain;
    const uint8_t *factors = hull->factors + factor_offset(hull, number) + (size_t)patch * hull->patch_factor_bytes;
    bool has_any = group->has_message;
    for (size_t i = 0; i < hull->patch_factor_bytes / sizeof(float); i++) {
        float *level = i < outer ? &levels->outer[i] : &levels->inner[i - outer];
        uint32_t bits;
        memcpy(&bits, factors + i * sizeof bits, sizeof bits);
        has_any |= bits != UNWRITTEN_WORD;
        *level = group->has_message ? group->common_level : as_float(bits);
    }
    if (!has_any)
        return sim_refuse(hull->drawing->result, "ring", "patch %u has stored no tessellation factor",
                          group->patch_ids[patch]);
    if (hull->mode.domain == DOMAIN_ISOLINES)
        SWAP(levels->outer[0], levels->outer[1]);
    return true;
}

static bool tessellate_patch(Hull *hull, uint32_t number, uint32_t patch)
{
    Tessellation *mesh = &hull->tessellation;
    TessLevels levels = {0};
    if (!read_levels(hull, number, patch, &levels))
        return false;
    sim_tessellate(hull->mode, &levels, mesh);
    InputPrimitive primitive = {.id = hull->groups[number].patch_ids[patch]};
    for (uint32_t i = 0; i < mesh->primitive_count; i++) {
        for (unsigned corner = 0; corner < hull->next->corners; corner++) {
            const float *point = mesh->points[mesh->primitives[i][corner]];
            primitive.corners[corner] =
                (InputVertex){.u = point[0], .v = point[1], .patch_in_group = patch, .patch_id = primitive.id};
        }
        if (!sim_gather_primitive(hull->next, &primitive))
            return false;
    }
    return true;
}

/* The evaluation shader's groups have one off-chip offset each, and run before the blocks are used again. */
static bool run_groups(Hull *hull)
{
    const sim_geometry *draw = hull->draw;
    uint64_t *statistics = hull->drawing->counters->statistics;
    StageShape shape = {.shader = &draw->hull,
                        .is_wave32 = field_of(draw->vgt_shader_stages_en, STAGES_HULL_WAVE32),
                        .group_lanes = lanes_of(hull, hull->groups[0].patch_count),
                        .group_count = hull->count,
                        .lds_bytes = field_of(draw->hull.rsrc2, HS_RSRC2_LDS_BLOCKS) * LDS_BLOCK_BYTES,
                        .name = "control"};
    memset(hull->factors + factor_offset(hull, hull->count - 1), UNWRITTEN,
           (size_t)hull->count * hull->patches * hull->patch_factor_bytes);
    if (!sim_run_batch(hull->drawing, &hull->stage, shape))
        return false;
    for (uint32_t number = 0; number < hull->count; number++) {
        uint32_t patches = hull->groups[number].patch_count;
        statistics[SIM_VERTEX_INVOCATIONS] += (uint64_t)patches * draw->patch_vertices;
        statistics[SIM_HULL_INVOCATIONS] += patches;
        if (hull->groups[number].offchip_ring.bytes)
            hull->next->shape.input_ring = hull->groups[number].offchip_ring;
        hull->next->is_open = false;
        hull->next->offchip_offset = offchip_offset(hull, number);
        for (uint32_t patch = 0; patch < patches; patch++)
            if (!tessellate_patch(hull, number, patch))
                return false;
    }
    hull->count = 0;
    return sim_flush_groups(hull->next);
}

static bool gather_patch(void *user, InputPrimitive *patch)
{
    Hull *hull = user;
    if (!hull->count || hull->groups[hull->count - 1].patch_count == hull->patches) {
        if (hull->count == hull->capacity && !run_groups(hull))
            return false;
        memset(&hull->groups[hull->count++], 0, offsetof(HullGroup, patch_ids));
    }
    HullGroup *group = &hull->groups[hull->count - 1];
    size_t size = hull->draw->patch_vertices;
    memcpy(&group->vertices[group->patch_count * size], patch->corners, size * sizeof *patch->corners);
    group->patch_ids[group->patch_count++] = patch->id;
    return true;
}

unsigned sim_tessellated_corners(const sim_geometry *draw)
{
    return MIN(field_of(draw->vgt_tf_param, TF_OUTPUT) + 1, 3);
}

static bool configure(Hull *hull)
{
    const sim_geometry *draw = hull->draw;
    sim_result *result = hull->drawing->result;
    TessMode mode = hull->mode =
        (TessMode){field_of(draw->vgt_tf_param, TF_DOMAIN), field_of(draw->vgt_tf_param, TF_SPACING),
                   field_of(draw->vgt_tf_param, TF_OUTPUT)};
    if (mode.domain > DOMAIN_QUAD || mode.spacing > SPACING_EVEN || mode.spacing == SPACING_POWER_OF_TWO ||
        mode.output > OUTPUT_COUNTERCLOCKWISE ||
        (mode.output != OUTPUT_POINTS && (mode.output == OUTPUT_LINES) != (mode.domain == DOMAIN_ISOLINES)))
        return sim_refuse(result, "launch", "VGT_TF_PARAM is 0x%x, which is none of Vulkan's modes",
                          draw->vgt_tf_param);
    hull->patches = field_of(draw->vgt_ls_hs_config, HULL_PATCHES);
    hull->output_points = field_of(draw->vgt_ls_hs_config, HULL_OUTPUT_POINTS);
    if (!hull->patches || hull->output_points - 1 >= MAX_PATCH_VERTICES ||
        lanes_of(hull, hull->patches) > MAX_GROUP_LANES)
        return sim_refuse(result, "launch", "a group of %u patches, from %u to %u points each, is empty or too large",
                          hull->patches, draw->patch_vertices, hull->output_points);
    hull->patch_factor_bytes = 2 * (1 + mode.domain) * (uint32_t)sizeof(float);
    hull->offchip_blocks = field_of(draw->vgt_hs_offchip_param, OFFCHIP_LAST_BLOCK) + 1;
    hull->offchip_block_bytes = LARGEST_OFFCHIP_BLOCK >> field_of(draw->vgt_hs_offchip_param, OFFCHIP_GRANULARITY);
    hull->factors =
        sim_host_pointer(hull->drawing->device, draw->factor_ring_address, draw->factor_ring_bytes, SIM_WRITABLE);
    hull->capacity = MIN(MIN(BATCH_GROUPS, hull->offchip_blocks),
                         MIN(draw->factor_ring_bytes, FACTOR_REACH) / (hull->patches * hull->patch_factor_bytes));
    return (hull->factors && hull->capacity) ||
           sim_refuse(result, "launch", "the ring of tessellation factors is not mapped, or is too small for a group");
}

bool sim_shade_patches(Drawing *drawing, Batch *next)
{
    Hull *hull = malloc(sizeof *hull);
    if (!hull)
        return sim_refuse(drawing->result, "memory", "the host is out of memory");
    memset(hull, 0, offsetof(Hull, tessellation));
    hull->stage = (Stage){.kind = STAGE_HULL,
                          .launch = launch,
                          .export = refuse_export,
                          .store = see_store,
                          .end = end,
                          .message = take_message};
    hull->drawing = drawing;
    hull->draw = drawing->geometry;
    hull->next = next;
    bool succeeded = configure(hull) && sim_assemble(drawing, gather_patch, hull) && (!hull->count || run_groups(hull));
    free(hull);
    return succeeded;
}
