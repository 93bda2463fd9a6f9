/* What unrolling gains. One walk over the loops finds the values that depend on nothing but counters, as in the
 * simulation that LLVM's unroller runs for its cost model. Those fold away. Where one is the index of a local, so do
 * the selects that would have served the access, or the local's scratch memory. */
#include "opt/access.h"
#include "opt/unroll.h"

enum {
    LARGEST_LOCAL_IN_REGISTERS = 1024, /* in bytes. Unrolling for a larger one only trades scratch for spills */
    STEP_DEPTH = 5,                    /* of the expression that advances a counter */
    TRANSCENDENTAL_WORTH = 4,          /* in plain instructions */
};

/* What a loop's phi takes from round the back edge, which the walk has not reached. A deep expression counts as data.
 */
static Dependence dependence_of_step(const Replay *r, const Dependence *known, IrValue value, IrValue loop,
                                     unsigned depth)
{
    const IrNode *node = &r->nodes[value];
    if (value < loop)
        return known[value];
    if (node->op == IR_PHI && r->regions->edges[node->arg[0]] == loop)
        return known[phi_operands(r->from, value)[0]];
    if (!depth || !ir_has_trait(node, IR_TRAIT_ALU))
        return DEPENDS_ON_DATA;
    Dependence dependence = 0;
    for (unsigned i = 0; i < 3 && dependence < DEPENDS_ON_DATA; i++)
        dependence |= dependence_of_step(r, known, node->arg[i], loop, depth - 1);
    return dependence;
}

/* Of a loop, a vector or a phi. */
static Dependence dependence_of(const Replay *r, const Dependence *known, IrValue at)
{
    const IrNode *node = &r->nodes[at];
    IrValue loop = r->regions->loop[at];
    if (node->op == IR_LOOP)
        return loop ? MIN(known[loop] << 1, DEPENDS_ON_DATA) : 1;
    if (node->op == IR_VEC) {
        Dependence dependence = 0;
        FOR_OPERANDS(part, r->from, node, dependence |= known[part]);
        return dependence;
    }
    if (r->regions->edges[node->arg[0]] != loop)
        return DEPENDS_ON_DATA;
    const IrValue *operands = phi_operands(r->from, at);
    Dependence first = known[loop] | known[operands[0]];
    return first < DEPENDS_ON_DATA ? first | dependence_of_step(r, known, operands[1], loop, STEP_DEPTH) : first;
}

/* Credits the innermost loop that the work depends on. */
static void credit(const Replay *r, Unroller *u, IrValue loop, Dependence dependence, Saving work)
{
    while (loop && !(u->dependences[loop] & dependence))
        loop = r->regions->loop[loop];
    add_saving(&loop_at(u, loop)->saved, work);
    if (dependence & ~u->dependences[loop])
        add_saving(&loop_at(u, loop)->saved_outside, work);
}

static Saving saving_of(const IrNode *node)
{
    uint32_t worth = ir_has_trait(node, IR_TRAIT_APPROXIMATE) ? TRANSCENDENTAL_WORTH : 1;
    return (Saving){1, ir_has_trait(node, IR_TRAIT_FLOAT) ? worth : 0};
}

static void walk_nest(const Replay *r, Unroller *u, IrValue outermost)
{
    Dependence *known = u->dependences;
    for (IrValue at = outermost; at < r->nodes[outermost].imm; at++) {
        const IrNode *node = &r->nodes[at];
        if (!ir_has_trait(node, IR_TRAIT_ALU)) {
            bool may_count = node->op == IR_PHI || node->op == IR_VEC || node->op == IR_LOOP;
            known[at] = may_count ? dependence_of(r, known, at) : DEPENDS_ON_DATA;
            continue;
        }
        known[at] = known[node->arg[0]] | known[node->arg[1]] | known[node->arg[2]];
        if (known[at] < DEPENDS_ON_DATA && ir_is_instruction(node))
            credit(r, u, r->regions->loop[at], known[at], saving_of(node));
    }
}

/* A load takes a select for each dword that it may read, and a store a compare as well. */
static uint32_t selects_for(const Replay *r, const IrNode *access)
{
    uint32_t stride = MAX(known_alignment(r->from, access->arg[ACCESS_OFFSET]), 4);
    uint32_t places = MIN(r->nodes[access->arg[ACCESS_BASE]].imm, SMALL_LOCAL_BYTES) / stride;
    return places * (divide_up(access_bytes(r->from, access), 4) + ir_is_store(access));
}

/* A large local gains only if all its indices become constant. */
static void find_indexing_loops(const Replay *r, Unroller *u)
{
    Dependence *known = u->dependences;
    FOR_NODES_OF(local, r->opt, IR_LOCAL)
        known[local] = r->nodes[local].imm > LARGEST_LOCAL_IN_REGISTERS ? DEPENDS_ON_DATA : 0;
    FOR_VALUES(at, r->opt->index.effects) {
        const IrNode *node = &r->nodes[at];
        if (is_local_access(node) && r->nodes[node->arg[ACCESS_BASE]].imm > SMALL_LOCAL_BYTES)
            known[node->arg[ACCESS_BASE]] |= known[node->arg[ACCESS_OFFSET]] & DEPENDS_ON_DATA;
    }
    FOR_VALUES(at, r->opt->index.effects) {
        const IrNode *node = &r->nodes[at];
        Dependence index = is_local_access(node) ? known[node->arg[ACCESS_OFFSET]] | known[node->arg[ACCESS_BASE]] : 0;
        if (!index || index >= DEPENDS_ON_DATA)
            continue;
        credit(r, u, r->regions->loop[at], index, (Saving){.all = selects_for(r, node)});
        for (IrValue loop = r->regions->loop[at]; loop; loop = r->regions->loop[loop]) {
            bool indexes = index & known[loop];
            loop_at(u, loop)->indexes_local |= indexes;
            loop_at(u, loop)->frees_scratch |= indexes && r->nodes[node->arg[ACCESS_BASE]].imm > SMALL_LOCAL_BYTES;
        }
    }
}

void find_benefits(const Replay *r, Unroller *u)
{
    /* Outside the loops, all but the literals is data. */
    u->dependences = ARENA_ARRAY(r->from->arena, Dependence, r->from->count);
    memset(u->dependences, 0xff, r->from->count * sizeof(Dependence));
    memset(u->dependences, 0, r->opt->start * sizeof(Dependence));
    for (uint32_t i = 1; i < u->loops.count; i++)
        if (!r->regions->loop[u->loops.items[i].opener])
            walk_nest(r, u, u->loops.items[i].opener);
    if (opt_has(r->opt, IR_LOCAL))
        find_indexing_loops(r, u);
}

const bool *find_locals_made_constant(const Replay *r, const Unroller *u)
{
    const Dependence *known = u->dependences;
    bool *constant = ARENA_ARRAY(r->from->arena, bool, r->from->count);
    FOR_NODES_OF(local, r->opt, IR_LOCAL)
        constant[local] = true;
    FOR_VALUES(at, r->opt->index.effects) {
        const IrNode *node = &r->nodes[at];
        if (!is_local_access(node))
            continue;
        Dependence left = known[node->arg[ACCESS_OFFSET]];
        for (IrValue loop = r->regions->loop[at]; loop && known[loop] < DEPENDS_ON_DATA; loop = r->regions->loop[loop])
            left &= loop_at(u, loop)->unrolls ? ~known[loop] : UINT32_MAX;
        constant[node->arg[ACCESS_BASE]] &= !left;
    }
    return constant;
}
