/* Gathers primitives and their distinct vertices into subgroups, each as full as the registers allow, and runs them in
 * batches. A group may hold several instances of the draw. */
#include <stdlib.h>

#include "sim/geometry/front.h"

enum { BATCH_GROUPS = 64, BATCH_LANES = 4096 };

bool sim_reserve_groups(Batch *batch, uint32_t capacity)
{
    if (batch->limits.vertices < batch->corners || !batch->limits.primitives)
        return sim_refuse(batch->drawing->result, "launch",
                          "a group of %u vertices and %u primitives has no room for a primitive of %u vertices",
                          batch->limits.vertices, batch->limits.primitives, batch->corners);
    batch->capacity = MIN(capacity, MIN(BATCH_GROUPS, BATCH_LANES / MAX(batch->output_lanes, 1)));
    batch->groups = malloc(batch->capacity * sizeof *batch->groups);
    batch->outputs = malloc((batch->capacity * batch->output_lanes + 1) * sizeof *batch->outputs);
    return (batch->groups && batch->outputs) ||
           sim_refuse(batch->drawing->result, "memory", "the host is out of memory");
}

void sim_free_groups(Batch *batch)
{
    free(batch->groups);
    free(batch->outputs);
    free(batch->emissions);
}

Counts sim_amplified(const Batch *batch, Counts inputs)
{
    if (!batch->has_geometry_shader)
        return inputs;
    return (Counts){inputs.primitives * batch->amplification.vertices,
                    inputs.primitives * batch->amplification.primitives};
}

uint32_t sim_group_lanes(const Batch *batch, const Subgroup *group)
{
    Counts outputs = sim_amplified(batch, group->inputs);
    return MAX(MAX(group->inputs.vertices, group->inputs.primitives), MAX(outputs.vertices, outputs.primitives));
}

static bool run_groups(Batch *batch)
{
    uint64_t *statistics = batch->drawing->counters->statistics;
    Subgroup *end = batch->groups + batch->count;
    batch->shape.group_count = batch->count;
    batch->shape.group_lanes = 0;
    for (Subgroup *group = batch->groups; group < end; group++) {
        batch->shape.group_lanes = MAX(batch->shape.group_lanes, sim_group_lanes(batch, group));
        if (batch->vertex_statistic < SIM_STATISTIC_COUNT)
            statistics[batch->vertex_statistic] += group->inputs.vertices;
        batch->prepare(batch, group);
    }
    batch->count = 0;
    batch->is_open = false;
    if (!sim_run_batch(batch->drawing, &batch->stage, batch->shape))
        return false;
    for (Subgroup *group = batch->groups; group < end; group++)
        if (!batch->consume(batch, group))
            return false;
    return batch->next ? sim_flush_groups(batch->next) : sim_finish_primitives(batch->drawing);
}

bool sim_flush_groups(Batch *batch)
{
    return !batch->count || run_groups(batch);
}

Subgroup *sim_open_group(Batch *batch)
{
    if (batch->count == batch->capacity && !run_groups(batch))
        return NULL;
    Subgroup *group = &batch->groups[batch->count];
    memset(group, 0, offsetof(Subgroup, vertices));
    memset(batch->lanes_by_hash, 0, sizeof batch->lanes_by_hash);
    group->outputs = batch->outputs + (size_t)batch->count++ * batch->output_lanes;
    group->offchip_offset = batch->offchip_offset;
    group->stream = batch->stream;
    batch->is_open = true;
    return group;
}

/* The entry that has the vertex's lane, or else an empty one. The table is never more than half full. */
static uint16_t *find_vertex(Batch *batch, const Subgroup *group, const InputVertex *vertex)
{
    uint32_t hash = 0;
    for (size_t i = 0; i < COUNT_OF(vertex->words); i++)
        hash = (hash ^ hash >> 15 ^ vertex->words[i]) * 0x9e3779b1;
    for (hash >>= 16;; hash++) {
        uint16_t *entry = &batch->lanes_by_hash[hash % COUNT_OF(batch->lanes_by_hash)];
        if (!*entry || !memcmp(group->vertices[*entry - 1].words, vertex->words, sizeof vertex->words))
            return entry;
    }
}

static bool needs_own_lane(const Batch *batch, unsigned corner)
{
    unsigned provoking = batch->draw->last_vertex_provokes ? batch->corners - 1 : 0;
    return batch->reuse == REUSE_NONE || (batch->reuse == REUSE_UNLESS_PROVOKING && corner == provoking);
}

static bool has_room(Batch *batch, const InputPrimitive *primitive, unsigned lanes)
{
    if (!batch->is_open)
        return false;
    const Subgroup *group = &batch->groups[batch->count - 1];
    uint32_t vertices = group->inputs.vertices;
    for (unsigned corner = 0; corner < batch->corners; corner++)
        vertices += needs_own_lane(batch, corner) || !*find_vertex(batch, group, &primitive->corners[corner]);
    return vertices <= batch->limits.vertices && group->inputs.primitives + lanes <= batch->limits.primitives;
}

static PrimitiveLane add_vertices(Batch *batch, Subgroup *group, const InputPrimitive *primitive)
{
    PrimitiveLane lane = {primitive->id, .continues_strip = primitive->continues_strip};
    for (unsigned corner = 0; corner < batch->corners; corner++) {
        uint16_t *entry = find_vertex(batch, group, &primitive->corners[corner]);
        if (!*entry || needs_own_lane(batch, corner)) {
            group->vertices[group->inputs.vertices++] = primitive->corners[corner];
            *entry = (uint16_t)group->inputs.vertices;
        }
        lane.corners[corner] = (uint8_t)(*entry - 1);
    }
    return lane;
}

bool sim_gather_primitive(void *user, InputPrimitive *primitive)
{
    Batch *batch = user;
    unsigned together = batch->splits_instances ? 1 : batch->instances;
    for (unsigned first = 0; first < batch->instances; first += together) {
        if (!has_room(batch, primitive, together) && !sim_open_group(batch))
            return false;
        Subgroup *group = &batch->groups[batch->count - 1];
        PrimitiveLane lane = add_vertices(batch, group, primitive);
        for (unsigned i = 0; i < together; i++) {
            lane.invocation = (uint8_t)(first + i);
            group->primitives[group->inputs.primitives++] = lane;
        }
    }
    return true;
}
