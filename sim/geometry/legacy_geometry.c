/* RDNA2's geometry shaders without NGG. A wave stores its vertices in the GSVS ring, and announces each by a message.
 * The hardware makes primitives of them, and gives each vertex's place in the ring to a copy shader. */
#include <assert.h>
#include <stdlib.h>

#include "sim/geometry/front.h"

enum { MOST_VERTICES = 1024, RING_TILE = 16, WAVE = 64, WAVE_ID_SHIFT = 16 };

/* What a lane has sent to a stream. */
typedef struct Emission {
    uint32_t vertices;
    uint64_t cuts[BITSET_WORDS(MOST_VERTICES + 1)]; /* a strip ends before each of these vertices */
} Emission;

static uint32_t waves_in_group(const Batch *batch)
{
    return divide_up(MAX(batch->limits.vertices, batch->limits.primitives), WAVE);
}

static Emission *emission_of(const Batch *batch, const Subgroup *group, uint32_t lane, unsigned stream)
{
    return (Emission *)batch->emissions +
           ((size_t)(group - batch->groups) * batch->limits.primitives + lane) * SIM_STREAMS + stream;
}

static uint32_t wave_number(const Batch *batch, const Subgroup *group, uint32_t wave)
{
    return (batch->capacity - 1 - (uint32_t)(group - batch->groups)) * waves_in_group(batch) + wave;
}

/* In dwords. */
static uint32_t ring_offset(const Batch *batch, const Subgroup *group, uint32_t wave)
{
    return wave_number(batch, group, wave) * WAVE * batch->draw->legacy.vgt_gsvs_ring_itemsize;
}

static void launch(Wave *wave)
{
    if (!sim_launch_merged(wave))
        return;
    wave->scalars[2] = 4 * ring_offset(batch_of(wave), subgroup_of(wave), wave->index);
    wave->scalars[3] |= (uint32_t)(uint8_t)wave_number(batch_of(wave), subgroup_of(wave), wave->index) << WAVE_ID_SHIFT;
}

static void take_message(Wave *wave, const Step *step)
{
    enum { CUT = 1 << 4, EMIT = 1 << 5 };
    const Batch *batch = batch_of(wave);
    const Subgroup *group = subgroup_of(wave);
    uint32_t message = (uint32_t)step->inst.imm, most = field_of(batch->draw->vgt_gs_max_vert_out, GS_MAX_VERTICES);
    REQUIRE(wave, step,
            !wave->graphics.done && (uint8_t)(wave->scalars[REG_M0] - wave_number(batch, group, wave->index)) == 0,
            "a geometry wave's messages have its id in M0, and none follows GS_DONE");
    wave->graphics.done = field_of(message, 0, 4) == MESSAGE_GS_DONE;
    if (wave->graphics.done && wave->now.stores.complete < wave->graphics.last_ring_store)
        wave_break_rule(wave, step, RULE_GS_DONE);
    FOR_EACH_LANE(lane, wave_exec(wave) & low_bits(share_of(wave, group->inputs.primitives))) {
        Emission *emission = emission_of(batch, group, first_lane(wave) + (uint32_t)lane, field_of(message, 8, 2));
        REQUIRE(wave, step, !(message & EMIT) || emission->vertices++ < most,
                "a lane emits more than the %u vertices of VGT_GS_MAX_VERT_OUT", most);
        if (message & CUT)
            bitset_add(emission->cuts, emission->vertices);
    }
}

static void refuse_export(Wave *wave, const Step *step)
{
    sim_raise(wave, step, "export", "without NGG, a geometry wave has no exports");
}

static void see_store(Wave *wave, const Step *step)
{
    (void)step;
    wave->graphics.last_ring_store = wave->now.stores.issued;
}

static void end(Wave *wave, const Step *step)
{
    REQUIRE(wave, step, wave->graphics.done || !share_of(wave, subgroup_of(wave)->inputs.primitives),
            "a wave that has primitives ends without GS_DONE");
}

static void prepare(Batch *batch, Subgroup *group)
{
    memset(emission_of(batch, group, 0, 0), 0, sizeof(Emission) * SIM_STREAMS * group->inputs.primitives);
    batch->drawing->counters->statistics[SIM_GEOMETRY_INVOCATIONS] += group->inputs.primitives;
}

/* In a wave's part of the ring, each stream has tiles of 16 lanes, in which a lane's dwords lie 16 apart. */
static uint32_t first_vertex_of(const Batch *batch, const Subgroup *group, uint32_t lane, unsigned stream)
{
    const sim_legacy_geometry *registers = &batch->draw->legacy;
    uint32_t start = registers->vgt_gsvs_ring_offset[stream];
    uint32_t end =
        stream + 1 < SIM_STREAMS ? registers->vgt_gsvs_ring_offset[stream + 1] : registers->vgt_gsvs_ring_itemsize;
    return ring_offset(batch, group, lane / WAVE) + start * WAVE + lane % WAVE / RING_TILE * RING_TILE * (end - start) +
           lane % RING_TILE;
}

static bool assemble_strips(Batch *batch, const Emission *emission, uint32_t first_vertex)
{
    static const sim_topology strips[] = {SIM_POINTS, SIM_LINE_STRIP, SIM_TRIANGLE_STRIP};
    unsigned corners = batch->next->corners;
    assert(corners >= 1 && corners <= COUNT_OF(strips));
    for (uint32_t vertex = 0, start = 0; vertex < emission->vertices; vertex++) {
        start = bitset_has(emission->cuts, vertex) ? vertex : start;
        if (vertex + 1 - start < corners)
            continue;
        uint32_t positions[MAX_PATCH_VERTICES], number = vertex + 1 - start - corners;
        InputPrimitive primitive = {.continues_strip = number};
        sim_corners_of(batch->draw, strips[corners - 1], number, 0, positions);
        for (unsigned i = 0; i < corners; i++)
            primitive.corners[i].id = first_vertex + (start + positions[i]) * RING_TILE;
        batch->drawing->counters->statistics[SIM_GEOMETRY_PRIMITIVES]++;
        if (!sim_gather_primitive(batch->next, &primitive))
            return false;
    }
    return true;
}

static bool consume(Batch *batch, Subgroup *group)
{
    for (unsigned stream = 0; stream < SIM_STREAMS; stream++) {
        for (uint32_t lane = 0; lane < group->inputs.primitives; lane++) {
            const Emission *emission = emission_of(batch, group, lane, stream);
            if (!emission->vertices || (stream && !(batch->draw->legacy.vgt_strmout_config >> stream & 1)))
                continue;
            batch->next->is_open &= batch->next->stream == stream;
            batch->next->stream = stream;
            if (!assemble_strips(batch, emission, first_vertex_of(batch, group, lane, stream)))
                return false;
        }
    }
    return true;
}

bool sim_configure_legacy_geometry(Batch *batch, Batch *next)
{
    const sim_geometry *draw = batch->draw;
    sim_result *result = batch->drawing->result;
    PrimitiveKind kind;
    if (!sim_configure_merged(batch) || !sim_output_kind(batch, &kind))
        return false;
    batch->stage = (Stage){.kind = STAGE_VERTEX,
                           .launch = launch,
                           .export = refuse_export,
                           .store = see_store,
                           .end = end,
                           .message = take_message};
    batch->prepare = prepare;
    batch->consume = consume;
    batch->next = next;
    /* The hardware compares the count with the limit only after it has added a primitive's vertices. */
    batch->limits.vertices = MIN(batch->limits.vertices + batch->corners - 1, MAX_GROUP_LANES);
    next->corners = MIN(kind + 1U, 3);
    next->vertex_statistic = SIM_STATISTIC_COUNT;
    uint64_t group_bytes = (uint64_t)waves_in_group(batch) * WAVE * 4 * draw->legacy.vgt_gsvs_ring_itemsize;
    uint64_t capacity = group_bytes ? ((uint64_t)draw->legacy.vgt_gsvs_ring_size << 8) / group_bytes : UINT32_MAX;
    if (batch->shape.is_wave32 || !capacity || field_of(draw->vgt_gs_max_vert_out, GS_MAX_VERTICES) > MOST_VERTICES)
        return sim_refuse(
            result, "launch",
            "without NGG, a geometry shader needs wave64, at most %d vertices, and a GSVS ring that holds a group",
            MOST_VERTICES);
    if (!sim_reserve_groups(batch, (uint32_t)MIN(capacity, 16)))
        return false;
    batch->emissions = malloc(sizeof(Emission) * SIM_STREAMS * batch->capacity * batch->limits.primitives);
    return batch->emissions || sim_refuse(result, "memory", "the host is out of memory");
}
