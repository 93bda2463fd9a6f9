/* RDNA2's hardware stage VS, which drivers use in place of NGG for transform feedback. Each wave is a group, and
 * exports only vertices. The hardware keeps the primitives, and tells the wave which of its vertices to stream out, and
 * where.
 */
#include "sim/geometry/front.h"

static bool copies(const Batch *batch)
{
    return field_of(batch->draw->vgt_shader_stages_en, STAGES_GEOMETRY);
}

static void set_sgprs(Wave *wave)
{
    const Batch *batch = batch_of(wave);
    const Subgroup *group = subgroup_of(wave);
    const sim_shader *shader = batch->shape.shader;
    bool streams = field_of(shader->rsrc2, VS_RSRC2_STREAMOUT), is_offchip = field_of(shader->rsrc2, VS_RSRC2_OFFCHIP);
    uint32_t *next = &wave->scalars[sim_set_user_sgprs(wave, shader, 0)];
    if (streams || is_offchip)
        *next++ = field_of(batch->draw->legacy.vgt_strmout_buffer_config, 0, 16) | group->streamed << 16 |
                  (uint32_t)is_offchip << 23 | group->stream << 24;
    if (streams)
        *next++ = group->first_streamed;
    for (unsigned buffer = 0; buffer < SIM_STREAMS; buffer++)
        if (field_of(shader->rsrc2, VS_RSRC2_BUFFER_OFFSETS) >> buffer & 1)
            *next++ = batch->first_offsets[buffer] / 4;
    if (is_offchip)
        *next++ = group->offchip_offset;
    if (field_of(shader->rsrc2, RSRC2_SCRATCH))
        *next = 0;
}

static void launch(Wave *wave)
{
    const Batch *batch = batch_of(wave);
    const Subgroup *group = subgroup_of(wave);
    unsigned last = copies(batch) ? 0 : field_of(batch->shape.shader->rsrc1, VS_RSRC1_VERTEX_VGPRS);
    bool is_domain = is_tessellated(batch->draw);
    wave_write(wave, sim_scalar_target(REG_EXEC, 2), low_bits(group->inputs.vertices));
    set_sgprs(wave);
    for (size_t lane = 0; lane < group->inputs.vertices; lane++)
        sim_set_vertex_vgprs(wave, 0, last, lane, &group->vertices[lane], is_domain);
    if (is_domain || last < 2 || !field_of(batch->draw->vgt_primitiveid_en, PRIMITIVE_ID_ENABLED))
        return;
    for (const PrimitiveLane *primitive = group->primitives; primitive < group->primitives + group->inputs.primitives;
         primitive++)
        for (unsigned corner = 0; corner < batch->corners; corner++)
            sim_set_launch_vgpr(wave, 2, primitive->corners[corner], primitive->id);
}

/* A primitive streams out only if each of its stream's buffers has room for all of it. */
static void stream_out(Batch *batch, Subgroup *group)
{
    const sim_legacy_geometry *registers = &batch->draw->legacy;
    sim_streamout *state = batch->streamout;
    uint32_t buffers = field_of(registers->vgt_strmout_buffer_config, 4 * group->stream, 4);
    uint32_t count = buffers ? group->inputs.primitives : 0;
    FOR_EACH_LANE(buffer, buffers) {
        uint32_t size = registers->vgt_strmout_buffer_size[buffer], used = state->filled_bytes[buffer] / 4;
        uint32_t stride = registers->vgt_strmout_vtx_stride[buffer] * batch->corners;
        if (stride)
            count = MIN(count, (size - MIN(size, used)) / stride);
    }
    group->streamed = count * batch->corners;
    group->first_streamed = batch->streamed[group->stream];
    batch->streamed[group->stream] += group->streamed;
    FOR_EACH_LANE(buffer, buffers)
        state->filled_bytes[buffer] += 4 * group->streamed * registers->vgt_strmout_vtx_stride[buffer];
    state->needed[group->stream] += group->inputs.primitives;
    state->written[group->stream] += count;
}

/* Only stream 0 is rasterised. */
static void prepare(Batch *batch, Subgroup *group)
{
    sim_clear_exports(batch, group);
    group->exports = (GroupExports){.is_allocated = true, .allocated = group->stream ? (Counts){0} : group->inputs};
    for (uint32_t lane = 0; lane < group->inputs.primitives; lane++)
        group->outputs[lane].primitive = pack_corners(group->primitives[lane].corners, batch->layout.index_bits);
    if (batch->draw->legacy.vgt_strmout_config >> group->stream & 1)
        stream_out(batch, group);
}

bool sim_configure_legacy_vertices(Batch *batch)
{
    const sim_geometry *draw = batch->draw;
    bool is_wave32 = field_of(draw->vgt_shader_stages_en, STAGES_LEGACY_WAVE32);
    batch->stage = (Stage){.kind = STAGE_VERTEX,
                           .launch = launch,
                           .export = sim_take_vertex_export,
                           .store = sim_see_vertex_store,
                           .end = sim_end_vertex_wave};
    batch->shape = (StageShape){.shader = &draw->legacy.vertex,
                                .is_wave32 = is_wave32,
                                .name = copies(batch)          ? "copy"
                                        : is_tessellated(draw) ? "evaluation"
                                                               : "vertex",
                                .is_legacy_vertex = true};
    batch->prepare = prepare;
    batch->consume = sim_rasterize_group;
    batch->limits = batch->most_outputs = is_wave32 ? (Counts){32, 32} : (Counts){64, 64};
    if (field_of(draw->legacy.vgt_strmout_config, 0, SIM_STREAMS) ||
        field_of(draw->vgt_primitiveid_en, PRIMITIVE_ID_ENABLED))
        batch->reuse = REUSE_NONE;
    memcpy(batch->first_offsets, batch->streamout->filled_bytes, sizeof batch->first_offsets);
    bool has_rectangles = draw->topology == SIM_RECTANGLES && !copies(batch);
    return sim_configure_exports(batch, has_rectangles ? PRIMITIVE_RECTANGLE : batch->corners - 1, UINT32_MAX);
}
