/* The front end under way. Primitives flow through it in the draw's order:
 *
 *   assembly -> [hull waves -> tessellator] -> subgroups -> NGG waves                          -> the rasteriser
 *                                                        or [legacy GS waves ->] legacy VS waves
 *
 * Each kind of wave runs in batches of groups. The groups of a batch run in any order and only fill in records, which
 * are then used in order. Functions that return false or NULL have set the result's fault. */
#pragma once

#include "sim/geometry/fields.h"
#include "sim/graphics/primitive.h"

enum { MAX_GROUP_LANES = 256, MAX_CORNERS = 6, MAX_PATCH_VERTICES = 32, FIRST_USER_SGPR = 8 };

/* The launch VGPRs of a vertex lane. Equal vertices may share a lane. */
typedef union InputVertex {
    uint32_t words[4];
    struct {
        uint32_t id, unused[2], instance;
    };
    struct {
        float u, v;
        uint32_t patch_in_group, patch_id;
    };
} InputVertex;

typedef struct InputPrimitive {
    uint32_t id;
    bool continues_strip;
    InputVertex corners[MAX_PATCH_VERTICES];
} InputPrimitive;

typedef struct PrimitiveLane {
    uint32_t id;
    uint8_t corners[MAX_CORNERS], invocation;
    bool continues_strip;
} PrimitiveLane;

typedef struct Counts {
    uint32_t vertices, primitives;
} Counts;

typedef struct LaneSet {
    uint64_t words[BITSET_WORDS(MAX_GROUP_LANES)];
} LaneSet;

/* What a group's waves have sent. */
typedef struct GroupExports {
    bool is_allocated, has_payload;
    Counts allocated;
    unsigned omitted_positions;
    LaneSet positions[POSITION_EXPORTS], primitives;
} GroupExports;

/* One workgroup's work. */
typedef struct Subgroup {
    Counts inputs; /* each instance of a geometry shader counts as a primitive */
    uint32_t offchip_offset, ordered_id, mesh_id[3];
    uint32_t stream, first_streamed, streamed; /* of legacy streamout; the last two count vertices */
    bool holds_order, has_released_order;
    GroupExports exports;
    Vertex *outputs; /* by lane */
    InputVertex vertices[MAX_GROUP_LANES];
    PrimitiveLane primitives[MAX_GROUP_LANES];
} Subgroup;

/* What a stage's exports are, by its registers. */
typedef struct ExportLayout {
    PrimitiveKind kind;
    unsigned index_bits;                        /* in a primitive's export word */
    unsigned positions, parameters, ring_slots; /* the last counts a vertex's vectors in the ring */
    uint8_t *ring;                              /* NULL on RDNA2 */
} ExportLayout;

typedef enum Reuse { REUSE_ALL, REUSE_UNLESS_PROVOKING, REUSE_NONE } Reuse;

typedef struct Batch Batch;

/* Gathers primitives into subgroups for one hardware stage, and runs them. */
struct Batch {
    Stage stage;
    Drawing *drawing;
    const sim_geometry *draw;
    StageShape shape;
    void (*prepare)(Batch *batch, Subgroup *group); /* before its waves, in order */
    bool (*consume)(Batch *batch, Subgroup *group); /* after them, likewise */
    Batch *next;                                    /* where a legacy geometry shader's primitives go */

    unsigned corners, instances;
    bool splits_instances, has_geometry_shader, is_mesh;
    Reuse reuse;
    Counts limits;        /* of a group's inputs */
    Counts amplification; /* the lanes for each primitive of a geometry shader */
    Counts most_outputs;  /* of a group */
    ExportLayout layout;

    uint32_t offchip_offset, stream; /* of the groups that open from now on */
    sim_statistic vertex_statistic;  /* what a vertex lane counts as; SIM_STATISTIC_COUNT for nothing */
    sim_streamout *streamout;
    uint32_t first_offsets[SIM_STREAMS], streamed[SIM_STREAMS]; /* legacy streamout in this draw */
    void *emissions;                                            /* see legacy_geometry.c */

    uint32_t count, capacity, output_lanes;
    bool is_open;                                /* the last group takes more primitives */
    uint16_t lanes_by_hash[2 * MAX_GROUP_LANES]; /* 1 + the lane of each of its vertices */
    Subgroup *groups;
    Vertex *outputs;
};

/* ---- assembly.c ---- */

typedef bool PrimitiveSink(void *user, InputPrimitive *primitive);

/* How many vertices a primitive of the draw has, for the stage that gets it. */
unsigned sim_input_corners(const sim_geometry *draw);

bool sim_assemble(Drawing *drawing, PrimitiveSink *sink, void *user);

/* Which of a run's `count` primitives has which of its vertices. Returns how many it has. */
unsigned sim_corners_of(const sim_geometry *draw, sim_topology topology, uint32_t primitive, uint32_t count,
                        uint32_t positions[MAX_PATCH_VERTICES]);

/* ---- subgroups.c ---- */

/* Once its stage has set the rest, this gives a batch room for at most `capacity` groups. */
bool sim_reserve_groups(Batch *batch, uint32_t capacity);
void sim_free_groups(Batch *batch);

Subgroup *sim_open_group(Batch *batch);
PrimitiveSink sim_gather_primitive;

/* Runs all that has been gathered, through the later stages too. */
bool sim_flush_groups(Batch *batch);

/* The lanes for a group's outputs, and all its lanes. */
Counts sim_amplified(const Batch *batch, Counts inputs);
uint32_t sim_group_lanes(const Batch *batch, const Subgroup *group);

static inline Batch *batch_of(const Wave *wave)
{
    return (Batch *)wave->group->run->stage;
}

/* A seed shuffles the workgroups' ids, and never the order of launch. */
static inline Subgroup *subgroup_of(const Wave *wave)
{
    return &batch_of(wave)->groups[batch_of(wave)->shape.is_ordered ? wave->group->index : wave->group->id[0]];
}

static inline uint32_t first_lane(const Wave *wave)
{
    return wave->index * (uint32_t)wave->lane_mode.lanes;
}

/* How many of the group's first `count` lanes are the wave's. */
static inline uint32_t share_of(const Wave *wave, uint32_t count)
{
    return MIN(count - MIN(count, first_lane(wave)), (uint32_t)wave->lane_mode.lanes);
}

/* As in a primitive's export. */
static inline uint32_t pack_corners(const uint8_t *corners, unsigned bits)
{
    return corners[0] | (uint32_t)corners[1] << bits | (uint32_t)corners[2] << 2 * bits;
}

static inline bool is_tessellated(const sim_geometry *draw)
{
    return field_of(draw->vgt_shader_stages_en, STAGES_HULL);
}

/* ---- The stages ---- */

/* hull.c: assembles patches, and gives `next` their tessellation. */
bool sim_shade_patches(Drawing *drawing, Batch *next);
unsigned sim_tessellated_corners(const sim_geometry *draw);

/* merged.c: what NGG and a legacy geometry shader share. The launch returns false for a wave that has no lanes. */
bool sim_configure_merged(Batch *batch);
bool sim_launch_merged(Wave *wave);

/* Sets those of a vertex's VGPRs, from `first` on, that a VGPR_COMP_CNT of `last` asks for. */
void sim_set_vertex_vgprs(Wave *wave, unsigned first, unsigned last, size_t lane, const InputVertex *vertex,
                          bool is_domain);

bool sim_configure_ngg(Batch *batch);
bool sim_dispatch_meshes(Batch *batch);
bool sim_configure_legacy_vertices(Batch *batch);
bool sim_configure_legacy_geometry(Batch *batch, Batch *next);

/* ---- exports.c: for the stage before the rasteriser ---- */

bool sim_configure_exports(Batch *batch, PrimitiveKind kind, uint32_t capacity);
bool sim_output_kind(const Batch *batch, PrimitiveKind *kind);
uint32_t sim_ring_offset(const Batch *batch, const Subgroup *group);
void sim_clear_exports(Batch *batch, Subgroup *group);
bool sim_rasterize_group(Batch *batch, Subgroup *group);
Handler sim_take_vertex_export, sim_see_vertex_store, sim_end_vertex_wave;

/* ---- gds.c ---- */

Handler sim_run_global_share;
