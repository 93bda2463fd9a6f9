/* Whole-quad mode (WQM): runs helper lanes, those of a quad that cover no pixel, so that their neighbours have
 * derivatives.
 *
 * LLVM's SIWholeQuadMode works out for each instruction which mode it needs. As ACO does, we switch once: the wave
 * starts in WQM, and leaves it at the first top-level point after the last derivative. Before that, each write to
 * memory leaves the helpers out by itself. Either all of a shader's subgroup operations see the helpers, or none. */
#include "backend/select/select.h"

/* Fewer nodes than this are not worth leaving the helpers out of, where a join brings them back. */
enum { LONG_REMAINDER = 64, SHORT_DELAY = 64 };

static bool needs_helpers(const Selector *s, const IrNode *node, bool in_region)
{
    switch (node->op) {
    case IR_SAMPLE_QUAD:
    case IR_QUERY_LOD:
    case IR_QUAD_SWIZZLE:
    case IR_SHUFFLE: return true;
    case IR_REDUCE: return node->imm == 4;
    case IR_SHUFFLE_XOR: return node->imm < 4;
    case IR_INTERPOLATE: return !in_region && target_has(s->target, FEATURE_PARAM_LOAD); /* see load_planes */
    case IR_PARAMETER: return target_has(s->target, FEATURE_PARAM_LOAD);
    case IR_EXPORT: return (node->sub & IR_EXPORT_PAIRED) || s->ir->shader->pixel.keeps_helpers;
    default: return false;
    }
}

static bool sees_subgroup(const IrNode *node)
{
    static const bool sees[IR_OP_COUNT] = {[IR_BALLOT] = true,         [IR_READ_FIRST] = true,    [IR_READ_LANE] = true,
                                           [IR_SHUFFLE] = true,        [IR_SHUFFLE_XOR] = true,   [IR_REDUCE] = true,
                                           [IR_SCAN_INCLUSIVE] = true, [IR_SCAN_EXCLUSIVE] = true};
    return sees[node->op];
}

static bool is_harmless(const IrNode *node)
{
    return ir_has_trait(node, IR_TRAIT_PURE) || node->op == IR_NOP || node->op == IR_EXPORT;
}

/* The first node from `at` on that lies in no region which starts after `region`, and is no phi. */
static IrValue outside_inner_regions(const Selector *s, IrValue region, IrValue at)
{
    IrValue next = region + 1;
    while (next < at || (next < s->ir->count && node_of(s, next)->op == IR_PHI)) {
        const IrNode *node = node_of(s, next);
        bool opens = node->op == IR_IF || node->op == IR_BLOCK || node->op == IR_LOOP;
        next = (!opens ? next : node->op == IR_IF ? node_of(s, node->imm)->imm : node->imm) + 1;
    }
    return next;
}

/* The outermost block that holds `at`, if no other region holds that. */
static IrValue outermost_block(const Selector *s, IrValue at)
{
    for (IrValue next = 1; next < at; next = outside_inner_regions(s, next - 1, next + 1))
        if (node_of(s, next)->op == IR_BLOCK && node_of(s, next)->imm > at)
            return next;
    return IR_NONE;
}

/* Vulkan lets helpers stop between two subgroup operations, but shaders use a ballot to tell which lanes a later
 * operation has. So once one has seen the helpers, they stay for the last. */
static IrValue last_among_helpers(const Selector *s)
{
    IrValue last = s->ir->count - 1, region_start = s->ir->count, last_of_subgroup = IR_NONE;
    if (s->ir->shader->pixel.keeps_helpers)
        return last;
    for (; last && !needs_helpers(s, node_of(s, last), last > region_start); last--) {
        if (node_of(s, last)->op == IR_END)
            region_start = MIN(region_start, node_of(s, last)->imm);
        if (!last_of_subgroup && sees_subgroup(node_of(s, last)))
            last_of_subgroup = last;
    }
    if (last && last_of_subgroup)
        for (IrValue at = outside_inner_regions(s, IR_NONE, last + 1) - 1; at; at--)
            if (sees_subgroup(node_of(s, at)))
                return last_of_subgroup;
    return last;
}

void enable_helpers(Selector *s)
{
    s->exec = NO_SOURCE;
    s->covered = saved_exec(s);
    IrValue last = last_among_helpers(s);
    if (!last)
        return;
    /* The reader of a swizzle may absorb it, and an export sets the mask anyway. */
    for (IrValue limit = MIN(last + SHORT_DELAY, s->ir->count - 1); last < limit && is_harmless(node_of(s, last + 1));)
        last++;
    s->helpers_end = outside_inner_regions(s, IR_NONE, last + 1);
    IrValue block = outermost_block(s, last), pause = block ? outside_inner_regions(s, block, last + 1) : IR_NONE;
    s->helpers_pause = block && pause + LONG_REMAINDER < node_of(s, block)->imm ? pause : IR_NONE;
    emit_mask_op(s, S_WQM_B32, exec_operand(s), in(exec_operand(s)), NO_SOURCE);
    exec_changed(s);
}

static bool writes_memory(const IrNode *node)
{
    return ir_has_trait(node, IR_TRAIT_WRITES) && node->op != IR_STORE_SCRATCH && node->op != IR_BARRIER &&
           node->op != IR_CLOCK && node->op != IR_ORDER && node->op != IR_EXITING_WAVE && node->op != IR_EXPORT;
}

void select_among_helpers(Selector *s, const IrNode *node, Select *select)
{
    if (s->current >= s->helpers_end) {
        emit_mask_op(s, S_MOV_B32, exec_operand(s), s->covered, NO_SOURCE);
        exec_changed(s);
        s->exec = s->covered;
        s->helpers_end = IR_NONE;
    } else if (s->helpers_pause && s->current >= s->helpers_pause) {
        leave_out_lanes(s, s->covered);
        s->helpers_pause = IR_NONE;
    }
    s->nodes[s->current].epoch = s->epoch;
    if (!s->helpers_end || !writes_memory(node)) {
        select(s, node);
        return;
    }
    Source saved = saved_exec(s);
    uint32_t epoch = s->epoch;
    emit_mask_op(s, S_AND_B32, exec_operand(s), saved, s->covered);
    exec_changed(s);
    /* The write has a block of its own, since the copies that it makes lack the helpers' values. */
    Label after = new_label(s);
    emit_branch(s, S_CBRANCH_EXECZ, after);
    begin_block(s, new_label(s), true);
    select(s, node);
    begin_block(s, after, true);
    emit_mask_op(s, S_MOV_B32, exec_operand(s), saved, NO_SOURCE);
    s->exec = saved;
    s->epoch = epoch;
}

void select_covered(Selector *s, const IrNode *node)
{
    (void)node;
    define_as(s, s->covered);
}
