/* What the passes share. opt.c puts them in order, and docs/passes.md says what each is for.
 *
 * Between passes a program is laid out as below, and has an index. Each copy (copy.c) makes both, so that a pass which
 * concerns few nodes goes straight to them, and one which concerns all meets no constant on its way.
 *
 *     nop | literals | spare nops | code
 *                                 ^ Opt.start */
#pragma once

#include "ir/speculation.h"
#include "opt/opt.h"

/* Where each node stands in the tree of regions. A region is named by its opener: an if (for its then-arm), an else,
 * a block or a loop; IR_NONE is the whole program. An else or end belongs to the region that it closes. */
typedef struct Regions {
    IrValue *parent;
    IrValue *loop;   /* the innermost one around each node */
    IrValue *breaks; /* of a block, its last break; of a break, the one before it to the same block */
    IrValue *edges;  /* beside program.lists: the break, else, end or loop before which a phi's operand is read */
} Regions;

typedef struct ValueList {
    IrValue *items;
    uint32_t count;
} ValueList;

/* A program as of its last copy. A pass that changes a node in place leaves it on the lists that it was on. */
typedef struct Index {
    uint32_t *uses;
    Regions regions;
    uint32_t depth;              /* of the deepest region */
    ValueList markers;           /* in order */
    ValueList effects;           /* in order: the markers, and all that reads or writes memory */
    IrValue *older;              /* the node before this one with the same operation */
    IrValue newest[IR_OP_COUNT]; /* where those chains begin. Literals are on none */
} Index;

typedef enum RegisterFile { FILE_VECTOR, FILE_SCALAR, FILE_COUNT } RegisterFile;

typedef struct Peak {
    int32_t registers[FILE_COUNT];
} Peak;

/* The most registers in use at once. */
typedef struct Peaks {
    bool known;
    Peak overall;
    VECTOR(Peak) nests; /* in each outermost loop, in order */
} Peaks;

typedef struct Opt {
    IrProgram program;
    const OptOptions *options;
    IrValue literal_end, start;
    Index index;
    Peaks peaks;

    Arena *home;            /* the compile's own arena */
    unsigned next_half;     /* the scratch arena that the next copy goes to */
    bool copies_home;       /* the next copy may be the result, which must outlive the scratch arenas */
    bool next_copy_is_last; /* so it needs no index */
    bool is_home;           /* the last copy went there */

    bool unfolded;        /* an edit has left work for the builder */
    bool tries_all_rules; /* on the next replay, since the builder may never have seen the program */
    bool uniformity_known;
    VECTOR(IrValue) dirty; /* nodes that the last copy found new, or with new users */
} Opt;

// NOLINTBEGIN(bugprone-macro-parentheses): `name` is declared
#define FOR_VALUES(name, list)                                                                                     \
    for (IrValue name, *next_ = (list).items, *end_ = next_ + (list).count; next_ < end_ && (name = *next_, true); \
         next_++)

/* The last node first. */
#define FOR_NODES_OF(name, opt, op) for (IrValue name = (opt)->index.newest[op]; name; name = (opt)->index.older[name])
// NOLINTEND(bugprone-macro-parentheses)

static inline bool opt_has(const Opt *opt, IrOp op)
{
    return opt->index.newest[op];
}

/* The end of the region that an if, else, block or loop opens; for an if, that is its else. */
static inline IrValue region_end(const IrProgram *program, IrValue region)
{
    IrValue end = program->nodes[region].imm;
    return region ? end : program->count;
}

/* The end of an if, block or loop. */
static inline IrValue construct_end(const IrNode *nodes, IrValue opener)
{
    return nodes[opener].op == IR_IF ? nodes[nodes[opener].imm].imm : nodes[opener].imm;
}

static inline bool is_marker(const IrNode *node)
{
    return ir_has_trait(node, IR_TRAIT_CONTROL);
}

static inline bool opens_construct(const IrNode *node)
{
    return node->op == IR_IF || node->op == IR_BLOCK || node->op == IR_LOOP;
}

/* The if, block or loop that a region belongs to. */
static inline IrValue opener_of(const IrProgram *program, const Regions *regions, IrValue region)
{
    return program->nodes[region].op == IR_ELSE ? regions->parent[region] : region;
}

static inline bool is_op(const IrProgram *program, IrValue value, IrOp op)
{
    return value < program->count && program->nodes[value].op == op;
}

/* The first node after an end or loop that is not one of its phis. */
static inline IrValue after_phis(const IrProgram *program, IrValue marker)
{
    IrValue next = marker + 1;
    while (is_op(program, next, IR_PHI))
        next++;
    return next;
}

static inline const IrValue *phi_operands(const IrProgram *program, IrValue phi)
{
    return program->lists.items + program->nodes[phi].arg[0];
}

/* Where `user` reads the operand that `slot` holds. */
static inline IrValue read_position(const Opt *opt, IrValue user, const IrValue *slot)
{
    return opt->program.nodes[user].op == IR_PHI ? opt->index.regions.edges[slot - opt->program.lists.items] : user;
}

static inline bool is_literal(const IrNode *node)
{
    return ir_has_trait(node, IR_TRAIT_LITERAL);
}

static inline bool takes_fixed_operands(const IrNode *node)
{
    return ir_op_info[node->op].operands && ir_op_info[node->op].operands != IR_OPERANDS_LIST;
}

static inline bool is_divergent(const IrNode *node)
{
    return node->flags & IR_DIVERGENT;
}

/* A quick test, for a node in `own_loop`. If it fails, no operand comes from a loop that has ended. */
static inline bool may_read_after_loop(const IrValue *loops, const IrNode *user, IrValue own_loop)
{
    if (!ir_is_operation(user))
        return true;
    IrValue x = loops[user->arg[0]], y = loops[user->arg[1]], z = loops[user->arg[2]];
    return (x && x != own_loop) | (y && y != own_loop) | (z && z != own_loop);
}

/* ---- uniformity.c ---- */

/* The first end of a loop that lanes may leave on different trips, or none. */
IrValue opt_first_divergent_loop_end(const Opt *opt);
/* Whether `value` is made in a divergent loop that has ended by `position`. */
bool opt_outlives_divergent_loop(const Opt *opt, IrValue value, IrValue position);

/* ---- Passes. One that has a test before it runs only on programs that pass it ---- */

void opt_dce(Opt *opt); /* needs no index */
bool opt_has_phis_to_split(const Opt *opt);
void opt_split_loop_phis(Opt *opt);
bool opt_has_twin_ifs(const Opt *opt);
bool opt_may_copy_arrays(const Opt *opt);
void opt_propagate_array_copies(Opt *opt);
void opt_locals_to_scratch(Opt *opt);
bool opt_has_float_arithmetic(const Opt *opt);
void opt_reassociate(Opt *opt);
bool opt_needs_uniformity(const Opt *opt);
void opt_find_uniformity(Opt *opt);
bool opt_has_uniform_atomics(const Opt *opt);
void opt_loads_and_stores(Opt *opt);
bool opt_has_16bit_floats(const Opt *opt);
void opt_vectorize_16bit(Opt *opt);
bool opt_has_narrow_integers(const Opt *opt);
void opt_demanded_bits(Opt *opt);
void opt_demanded_channels(Opt *opt);
void opt_fold_offsets(Opt *opt);
void opt_merge_arguments(Opt *opt);
bool opt_has_divergent_loop(const Opt *opt);
void opt_lcssa(Opt *opt);
void opt_legalize_accesses(Opt *opt);
bool opt_loads_and_stores_shared(const Opt *opt);
void opt_delay_shared_stores(Opt *opt);
void opt_compact_shared(Opt *opt);
bool opt_has_barriers_between_waves(const Opt *opt);
void opt_narrow_barriers(Opt *opt);
bool opt_packs_colours(const Opt *opt);
void opt_choose_rounding(Opt *opt);
void opt_estimate_pressure(Opt *opt);
bool opt_is_short_of_registers(const Opt *opt);
void opt_sink(Opt *opt);
bool opt_may_spill_scalar_loads(const Opt *opt);
void opt_reload_scalars(Opt *opt);
void opt_overlap_loads(Opt *opt);
void opt_licm(Opt *opt);
