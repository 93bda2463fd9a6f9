/* Pixel waves: gathers quads into a batch, runs its waves, and takes their exports. One wave may hold the quads of
 * several facets.
 *
 * Waves start in the order of their quads. Each waits for the earlier ones that share a place with it: before it merges
 * its pixels into the frame, or before it starts if the shader has an interlock. */
#include <sched.h>
#include <stdlib.h>

#include "sim/graphics/pipeline.h"

#define PS_RSRC2_OWN_LDS 8, 8

enum { PARAMETER_OFFSET = 128 };

typedef struct PixelStage {
    Stage stage;
    const Pipeline *pipeline;
    uint32_t parameter_offset; /* in LDS */
    atomic_uint_fast64_t invocations, passed_samples;
} PixelStage;

/* A thread runs one pixel wave at a time, from its launch to its end. */
static _Thread_local PixelWave running;

static PixelStage *stage_of(const Wave *wave)
{
    return (PixelStage *)wave->group->run->stage;
}

static bool has_interlock(const Pipeline *pipeline)
{
    return field_of(pipeline->draw->db_shader_control, DB_ORDERS_PIXELS);
}

/* ---- Launch ---- */

/* False if a wave has faulted, and so may never be merged. */
static bool await_earlier_waves(const Wave *wave, const PixelWave *pixels)
{
    const Pipeline *pipeline = pixels->pipeline;
    for (const Quad *quad = pixels->quads; quad < pixels->quads + pixels->lanes / QUAD; quad++) {
        if (!quad->previous || quad->previous > pixels->first_quad)
            continue;
        while (!atomic_load_explicit(&pipeline->batch->merged[(quad->previous - 1U) / pipeline->wave_quads],
                                     memory_order_acquire)) {
            if (wave->group->run->failed_group != UINT64_MAX)
                return false;
            sched_yield();
        }
    }
    return true;
}

static void launch(Wave *wave)
{
    PixelStage *stage = stage_of(wave);
    const Pipeline *pipeline = stage->pipeline;
    PixelWave *pixels = &running;
    pixels->pipeline = pipeline;
    pixels->first_quad = (uint32_t)wave->group->index * pipeline->wave_quads;
    pixels->quads = &pipeline->batch->quads[pixels->first_quad];
    pixels->lanes = (size_t)QUAD * MIN(pipeline->wave_quads, pipeline->quad_count - pixels->first_quad);
    if (has_interlock(pipeline) && !await_earlier_waves(wave, pixels)) {
        sim_end_wave(wave);
        return;
    }
    uint64_t live = 0;
    for (size_t lane = 0; lane < pixels->lanes; lane++)
        live |= (uint64_t)(pixels->quads[lane / QUAD].samples[lane % QUAD] != 0) << lane;
    wave->graphics.pixels = live;
    wave_write(wave, sim_scalar_target(REG_EXEC, 2), live);
    atomic_fetch_add_explicit(&stage->invocations, (uint64_t)__builtin_popcountll(live), memory_order_relaxed);
    sim_set_pixel_inputs(wave, pixels, stage->parameter_offset);
}

/* ---- Exports ---- */

/* From RDNA3 on, two exports hold both sources: one for the even lanes, and one for the odd. */
static bool is_paired(const Pipeline *pipeline)
{
    return pipeline->drawing.chip != RDNA2 && pipeline->has_second_source;
}

static void check_format(Wave *wave, const Step *step)
{
    const Pipeline *pipeline = stage_of(wave)->pipeline;
    Modifiers mods = step->inst.mods;
    unsigned target = mods.export_target;
    if (target != EXPORT_DEPTH && is_paired(pipeline)) {
        REQUIRE(wave, step, target - EXPORT_DUAL_SOURCE0 < 2, "dual-source blending takes the two paired exports");
        target = EXPORT_COLOR0;
    }
    REQUIRE(wave, step, target <= EXPORT_DEPTH && export_format(pipeline->draw, target),
            "the registers give this export's target no format");
    bool is_packed = is_packed_export(export_format(pipeline->draw, target));
    REQUIRE(wave, step,
            pipeline->drawing.chip == RDNA2 ? mods.compressed == is_packed : !is_packed || mods.export_mask <= 3,
            "the export's packing is not that of its target's format");
    REQUIRE(wave, step, target != EXPORT_DEPTH || wave->graphics.targets == 1u << EXPORT_DEPTH,
            "the depth export must be the first");
}

/* What the export does not give, for a dword or for a pixel outside EXEC, is garbage. */
static void take_export(const Wave *wave, const Step *step, Rows *rows)
{
    Modifiers mods = step->inst.mods;
    uint64_t left_out = wave->graphics.pixels & ~wave_exec(wave);
    for (unsigned i = 0; i < 4; i++) {
        if (mods.export_mask >> (i << mods.compressed) & 1)
            memcpy(rows->of[i], wave_vgpr(wave, step->inst.src[i]), sizeof *rows->of);
        else
            memset(rows->of[i], UNWRITTEN, sizeof *rows->of);
        FOR_EACH_LANE(lane, left_out)
            memset(&rows->of[i][lane], UNWRITTEN, sizeof(uint32_t));
    }
}

static void take_paired_export(const Wave *wave, const Step *step, size_t parity, Rows sources[2])
{
    for (unsigned i = 0; i < 4; i++) {
        const uint32_t *row = step->inst.mods.export_mask >> i & 1 ? wave_vgpr(wave, step->inst.src[i]) : NULL;
        for (size_t lane = 0; lane < ROW; lane++)
            sources[lane % 2].of[i][lane / 2 * 2 + parity] = row ? row[lane] : UNWRITTEN * 0x01010101U;
    }
}

static void export(Wave *wave, const Step *step)
{
    const Pipeline *pipeline = stage_of(wave)->pipeline;
    Modifiers mods = step->inst.mods;
    uint64_t exec = wave_exec(wave);
    REQUIRE(wave, step, !wave->graphics.done, "an export follows the one that set done");
    REQUIRE(wave, step,
            pipeline->drawing.chip == RDNA2 ? !mods.done || mods.valid_mask : mods.export_target != EXPORT_NULL,
            "on RDNA2 the last export sets vm, and later chips have no null target");
    if (exec & ~wave->graphics.pixels)
        wave_break_rule(wave, step, RULE_HELPER_EXPORT);
    if (mods.export_mask)
        check_format(wave, step);
    if (mods.export_target <= EXPORT_DEPTH)
        take_export(wave, step, &running.exports[mods.export_target]);
    else if (mods.export_mask)
        take_paired_export(wave, step, mods.export_target - EXPORT_DUAL_SOURCE0, running.exports);
    /* ACO's epilogs leave this format's alpha in the last dword of a depth export, and not in the second. */
    if (mods.export_target == EXPORT_DEPTH && export_format(pipeline->draw, EXPORT_DEPTH) == EXPORT_RA32 &&
        mods.export_mask & 8)
        memcpy(running.exports[EXPORT_DEPTH].of[1], running.exports[EXPORT_DEPTH].of[3], sizeof(uint32_t[ROW]));
    wave->graphics.done = mods.done;
    if (mods.done && field_of(pipeline->draw->db_shader_control, DB_KILLS))
        FOR_EACH_LANE(lane, wave->graphics.pixels & ~exec)
            running.quads[lane / QUAD].samples[lane % QUAD] = 0;
}

static void store(Wave *wave, const Step *step)
{
    if (wave_exec(wave) & ~wave->graphics.pixels)
        wave_break_rule(wave, step, RULE_HELPER);
}

/* ---- The end of a wave ---- */

static void unpack_exports(const Wave *wave, PixelWave *pixels)
{
    const Pipeline *pipeline = pixels->pipeline;
    uint64_t given =
        wave->graphics.targets | (field_of((uint32_t)wave->graphics.targets, EXPORT_DUAL_SOURCE0, 2) == 3 ? 3 : 0);
    for (unsigned target = 0; target <= EXPORT_DEPTH; target++) {
        ExportFormat format = export_format(pipeline->draw, target == 1 && pipeline->has_second_source ? 0 : target);
        if (!format)
            continue;
        if (!(given >> target & 1))
            memset(&pixels->exports[target], UNWRITTEN, sizeof(Rows));
        sim_unpack_export(format, &pixels->exports[target], wave->lane_mode.lanes);
    }
}

static void end(Wave *wave, const Step *step)
{
    PixelStage *stage = stage_of(wave);
    const sim_draw *draw = stage->pipeline->draw;
    PixelWave *pixels = &running;
    REQUIRE(wave, step,
            wave->graphics.done || !(wave->graphics.targets || draw->cb_shader_mask || draw->spi_shader_z_format ||
                                     field_of(draw->db_shader_control, DB_KILLS)),
            "the wave ends with no export that sets done");
    unpack_exports(wave, pixels);
    if (!await_earlier_waves(wave, pixels))
        return;
    uint64_t passed = sim_test_late(pixels);
    if (passed && draw->tests.counts_samples)
        atomic_fetch_add_explicit(&stage->passed_samples, passed, memory_order_relaxed);
    sim_merge_colours(pixels);
    atomic_store_explicit(&stage->pipeline->batch->merged[wave->group->index], true, memory_order_release);
}

/* ---- Batches ---- */

/* Returns the most facets in one wave. */
static uint32_t prepare_waves(const Pipeline *pipeline)
{
    PixelBatch *batch = pipeline->batch;
    uint32_t most = 0;
    for (uint32_t first = 0; first < pipeline->quad_count; first += pipeline->wave_quads) {
        uint32_t last = MIN(first + pipeline->wave_quads, pipeline->quad_count) - 1;
        most = MAX(most, batch->quads[last].facet - batch->quads[first].facet + 1U);
        atomic_init(&batch->merged[first / pipeline->wave_quads], false);
    }
    return most;
}

bool sim_finish_primitives(Drawing *drawing)
{
    Pipeline *pipeline = pipeline_of(drawing);
    const sim_shader *shader = &pipeline->draw->pixel;
    if (!pipeline->quad_count)
        return true;
    uint32_t own_lds = field_of(shader->rsrc2, PS_RSRC2_OWN_LDS) * (drawing->chip == RDNA2 ? 512 : 1024);
    PixelStage stage = {{.kind = STAGE_PIXEL,
                         .launch = launch,
                         .export = export,
                         .store = store,
                         .end = end,
                         .has_interlock = has_interlock(pipeline)},
                        pipeline,
                        .parameter_offset = own_lds + PARAMETER_OFFSET};
    uint32_t parameters = sim_pixel_parameter_count(pipeline) * prepare_waves(pipeline);
    StageShape shape = {.shader = shader,
                        .is_wave32 = pipeline->wave_quads * QUAD == HALF_ROW,
                        .group_lanes = pipeline->wave_quads * QUAD,
                        .group_count = divide_up(pipeline->quad_count, pipeline->wave_quads),
                        .lds_bytes = stage.parameter_offset + parameters * PARAMETER_BYTES,
                        .name = "fragment"};
    bool succeeded = sim_run_batch(drawing, &stage.stage, shape);
    drawing->counters->statistics[SIM_PIXEL_INVOCATIONS] += stage.invocations;
    drawing->counters->passed_samples += stage.passed_samples;
    pipeline->quad_count = pipeline->facet_count = 0;
    return succeeded;
}

/* Quads that may share a pixel have the same bucket. Those of one part of the frame have different ones. */
static uint16_t *latest_at(const Pipeline *pipeline, const Quad *quad, uint32_t layer)
{
    unsigned shift = pipeline->may_be_coarse ? 2 : 1;
    uint32_t row = (pipeline->box.end[0] >> shift) + 1, column = (pipeline->box.end[1] >> shift) + 1;
    uint32_t place = (uint32_t)(quad->x >> shift) + row * ((uint32_t)(quad->y >> shift) + column * layer);
    return &pipeline->batch->latest[place % PLACE_BUCKETS];
}

static bool make_room(Pipeline *pipeline, bool *is_stored)
{
    if (!pipeline->batch)
        pipeline->batch = malloc(sizeof *pipeline->batch);
    if (!pipeline->batch)
        return sim_refuse(pipeline->drawing.result, "memory", "the host is out of memory");
    if (!sim_finish_primitives(&pipeline->drawing))
        return false;
    memset(pipeline->batch->latest, 0, sizeof pipeline->batch->latest);
    *is_stored = false;
    return true;
}

bool sim_queue_quad(Pipeline *pipeline, const Facet *facet, bool *is_stored, Quad quad)
{
    bool is_full = pipeline->quad_count + pipeline->wave_quads > BATCH_QUADS ||
                   (!*is_stored && pipeline->facet_count == BATCH_FACETS);
    if ((is_full || !pipeline->quad_count) && !make_room(pipeline, is_stored))
        return false;
    PixelBatch *batch = pipeline->batch;
    uint16_t *latest = latest_at(pipeline, &quad, facet->layer);

    /* An interlock orders waves, so empty quads fill up one that has this place already. */
    if (has_interlock(pipeline) && *latest > pipeline->quad_count / pipeline->wave_quads * pipeline->wave_quads)
        while (pipeline->quad_count % pipeline->wave_quads)
            batch->quads[pipeline->quad_count++] = (Quad){.facet = (uint16_t)(pipeline->facet_count - 1)};
    if (!*is_stored)
        batch->facets[pipeline->facet_count++] = *facet;
    *is_stored = true;
    quad.facet = (uint16_t)(pipeline->facet_count - 1);
    quad.previous = *latest;
    batch->quads[pipeline->quad_count++] = quad;
    *latest = (uint16_t)pipeline->quad_count;
    return true;
}
