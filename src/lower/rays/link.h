/* Links the shaders of a ray-tracing pipeline into one compute program.
 *
 * Each is read once, into an abstract program, and copied from there through the builder, which lowers it. Ray
 * registers become the builder's variables. Calls are either all inlined (calls.c), or all go through a scheduler, with
 * what is live across them on a stack (scheduler.c). */
#pragma once

#include "lower/rays/walk.h"

typedef struct RayShader RayShader;
typedef struct Frames Frames;

/* A place that control can be sent to: the start of a shader, or the node after one of its calls. */
typedef struct RayEntry {
    uint32_t id;
    IrValue call;
    RayShader *shader;
} RayEntry;

typedef VECTOR(RayEntry) RayEntries; /* by id */

struct RayShader {
    IrProgram program; /* abstract, and with no dead code */
    uint32_t id;
    RayShader *first; /* of those with this id */

    VECTOR(IrValue) calls; /* its traces and executions */
    RayEntries any_hits;   /* that share a group with an intersection shader */
    uint32_t *edges; /* of a break: which operand of its block's phis it gives. Of a block: the same, for its end */
    Frames *frames;  /* NULL unless its calls go through the scheduler */
    uint32_t first_return; /* then, the id of the entry after its first call */
    uint32_t kept_words;   /* of its caller's payload, if it declares none and its own calls would overwrite that */
};

typedef enum RayTable { TABLE_MISS, TABLE_HIT, TABLE_CALLABLE, TABLE_COUNT } RayTable;

/* A ws_ray_launch as values, with the indirect parts looked up. */
typedef struct RayLaunch {
    IrValue generation, tables[TABLE_COUNT], strides[TABLE_COUNT];
    IrValue words[IR_LAUNCH_WORDS];
    IrValue is_indirect; /* IR_NONE if it cannot be */
} RayLaunch;

typedef struct RayLinker {
    Lowering *l;
    IrBuilder *b;
    const ws_ray_pipeline *info;
    RayShader *shaders; /* one for each module */
    RayEntries generation, misses, closest_hits, intersections, callables;
    RayEntries any_hits; /* of triangles */
    uint32_t attribute_words, payload_words, query_names;
    bool traces;

    RayLaunch launch;
    NodeStack stack;
    IrVariable registers;
    uint32_t register_count; /* the rest of the payload lies in scratch memory, from `far_payload` on */
    uint32_t far_payload;
    Walk *walk;        /* that is being built */
    IrValue is_opaque; /* its procedural candidate */

    uint32_t depth;                 /* of the traces that are being inlined */
    IrVariable next, stack_pointer; /* the scheduler's; 0 if there is none */
    RayEntries continuations;
} RayLinker;

/* ---- link.c ---- */

/* `shaders` have their programs, ids and firsts. The builder stays open. */
IrBuilder *lower_link_rays(Lowering *l, const ws_ray_pipeline *info, RayShader *shaders);
/* Unless one has its id already. Returns the shader of the one that has. */
RayShader *rays_add_entry(Arena *arena, RayEntries *entries, RayEntry entry);

/* ---- launch.c ---- */

/* All but the ray's id. */
RayLaunch rays_read_launch(Lowering *l, bool may_be_indirect);
/* Builds `run` once, with the id in k->launch, so that each ray of the launch runs it. */
void rays_for_each_ray(RayLinker *k, void (*run)(RayLinker *k));

/* ---- calls.c ---- */

IrValue rays_get(const RayLinker *k, uint32_t word);
void rays_set(const RayLinker *k, uint32_t word, IrValue value);
/* Says that these registers hold nothing that matters. */
void rays_clear(const RayLinker *k, uint32_t first, uint32_t end);
/* Points the record register past the handle at an address, and returns one of its words. */
IrValue rays_open_record(const RayLinker *k, IrValue address, size_t byte);
/* The id of the callable shader that the registers name. */
IrValue rays_find_callable(const RayLinker *k);
/* Traces the ray in the registers. Then for a hit and for a miss, `go` gets the id of one of `entries`, or 0. */
void rays_trace(RayLinker *k, void (*go)(RayLinker *k, const RayEntries *entries, IrValue id));
/* Runs the entry with this id, which must be one of them. The second also takes 0, for none. */
void rays_dispatch(RayLinker *k, const RayEntry *entries, uint32_t count, IrValue id);
void rays_dispatch_any(RayLinker *k, const RayEntries *entries, IrValue id);
void rays_report(RayLinker *k, const RayShader *shader, IrValue t, IrValue kind);
void rays_inline_call(RayLinker *k, IrShaderCall call);

/* ---- copy.c and frames.c ---- */

typedef struct RayCopy {
    RayLinker *k;
    const RayShader *shader;
    const IrNode *nodes;
    IrValue *map;          /* a value's copy, or a block's label */
    IrVariable *variables; /* plus one: of a phi, and of a value that outlives its loop */
    IrValue frame;         /* where it starts in scratch memory */
    IrLabel exit;
} RayCopy;

/* Builds a shader from an entry up to its end, or to the calls that go through the scheduler. */
void rays_copy(RayLinker *k, RayEntry entry);
/* IR_NONE if this copy has not come to it. */
IrValue rays_value(RayCopy *c, IrValue old);
void rays_define(RayCopy *c, IrValue old, IrValue value);

enum { FRAME_ALIGNMENT = 16 };

/* What a shader keeps on the stack. A frame has its kept words and the stacks of its queries, then what is live, and
 * last an id. */
struct Frames {
    uint32_t bytes, fixed_bytes;
    IrValue *last_use; /* of each value; the end of a loop counts for the uses inside it */
    uint8_t *cost;     /* of computing a value again at each use, or 0 if it is saved instead */
    bool *outlives_loop;
    uint32_t *query_stacks; /* of a local: where in the frame, plus one */
};

Frames *rays_plan_frames(Arena *arena, const RayShader *shader);
void rays_save(RayCopy *c, IrValue call);
void rays_restore(RayCopy *c, IrValue call);
IrValue rays_access_scratch(IrBuilder *b, IrValue offset, uint32_t byte, IrValue data);

/* ---- scheduler.c ---- */

bool rays_can_inline(const RayLinker *k);
/* Before any shader is copied, and after the ray generation shaders have run up to their first calls. */
void rays_plan_scheduler(RayLinker *k);
void rays_run_scheduler(RayLinker *k);
void rays_schedule_call(RayCopy *c, IrValue call);
void rays_schedule_return(RayLinker *k, const RayShader *shader);
