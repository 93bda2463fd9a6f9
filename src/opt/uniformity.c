/* Sets IR_DIVERGENT exactly, as ir.h defines it.
 *
 * Everything starts uniform, and divergence spreads forward: through operands, from a branch to the phis where its
 * lanes meet again, and from a loop that lanes leave apart to whatever reads its values afterwards. What flows
 * backward, round a loop or from a block to the breaks that cross it, has the outermost loop walked again. */
#include "ir/facts.h"
#include "opt/passes.h"

/* A chain of phis can take a walk for each link. After this many, all the phis of the loop nest count as divergent. */
enum { MAX_EXACT_WALKS = 8 };

typedef struct Uniformity {
    Opt *opt;
    IrNode *nodes;
    const Regions *regions;
    VECTOR(IrValue) divergent_ifs;  /* that are open */
    VECTOR(IrValue) uniform_breaks; /* in order */
    IrValue last_divergent_loop_end;
    bool stale; /* something has changed behind the walk */
    uint32_t walks;
} Uniformity;

static bool reads_divergent(const Uniformity *u, IrValue user, const IrValue *slot)
{
    if (is_divergent(&u->nodes[*slot]))
        return true;
    return *slot < u->last_divergent_loop_end &&
           opt_outlives_divergent_loop(u->opt, *slot, read_position(u->opt, user, slot));
}

static inline bool any_operand_divergent(const Uniformity *u, IrValue user)
{
    const IrNode *nodes = u->nodes, *node = &nodes[user];
    if (ir_is_operation(node) && !u->last_divergent_loop_end)
        return (nodes[node->arg[0]].flags | nodes[node->arg[1]].flags | nodes[node->arg[2]].flags) & IR_DIVERGENT;
    IrOperands operands = ir_operands(&u->opt->program, node);
    for (uint32_t i = 0; i < operands.count; i++)
        if (reads_divergent(u, user, &operands.items[i]))
            return true;
    return false;
}

static bool value_diverges(const Uniformity *u, IrValue at)
{
    IrSpread spread = ir_spread(u->opt->program.shader, &u->nodes[at]);
    return spread == IR_FOLLOWS_OPERANDS ? any_operand_divergent(u, at) : spread == IR_ALWAYS_DIVERGENT;
}

/* Returns whether a loop has become divergent. */
static bool diverge_break(Uniformity *u, IrValue exit)
{
    IrValue block = u->nodes[exit].imm;
    u->nodes[exit].flags |= IR_DIVERGENT;
    u->nodes[block].flags |= IR_DIVERGENT;
    bool changed = false;
    for (IrValue loop = u->regions->loop[exit]; loop > block; loop = u->regions->loop[loop]) {
        changed |= !is_divergent(&u->nodes[loop]);
        u->nodes[loop].flags |= IR_DIVERGENT;
        u->last_divergent_loop_end = MAX(u->last_divergent_loop_end, u->nodes[loop].imm);
    }
    return changed;
}

static void visit_break(Uniformity *u, IrValue at)
{
    if (u->divergent_ifs.count && VECTOR_LAST(u->divergent_ifs) > u->nodes[at].imm)
        diverge_break(u, at);
    else if (!is_divergent(&u->nodes[at]))
        VECTOR_PUSH(u->opt->program.arena, u->uniform_breaks, at);
}

static void close_divergent_block(Uniformity *u, IrValue block)
{
    while (u->uniform_breaks.count && VECTOR_LAST(u->uniform_breaks) > block) {
        IrValue exit = u->uniform_breaks.items[--u->uniform_breaks.count];
        if (u->nodes[exit].imm < block && diverge_break(u, exit))
            u->stale = true;
    }
}

static void close_loop(Uniformity *u, IrValue loop)
{
    const IrProgram *program = &u->opt->program;
    for (IrValue phi = loop + 1; is_op(program, phi, IR_PHI); phi++) {
        if (!is_divergent(&u->nodes[phi]) &&
            (u->walks >= MAX_EXACT_WALKS || reads_divergent(u, phi, &phi_operands(program, phi)[1]))) {
            u->nodes[phi].flags |= IR_DIVERGENT;
            u->stale = true;
        }
    }
}

/* Returns the last node that is settled. */
static IrValue visit_end(Uniformity *u, IrValue end)
{
    IrValue opener = u->nodes[end].imm;
    const IrNode *construct = &u->nodes[opener];
    if (construct->op == IR_LOOP)
        close_loop(u, opener);
    else if (is_divergent(construct) && construct->op == IR_BLOCK)
        close_divergent_block(u, opener);
    else if (is_divergent(construct))
        u->divergent_ifs.count--;

    if (!u->regions->loop[opener]) {
        u->walks = u->stale ? u->walks + 1 : 0;
        if (u->stale) {
            u->stale = false;
            while (u->uniform_breaks.count && VECTOR_LAST(u->uniform_breaks) > opener)
                u->uniform_breaks.count--;
            return opener - 1;
        }
    }
    if (construct->op != IR_LOOP && is_divergent(construct))
        while (is_op(&u->opt->program, end + 1, IR_PHI))
            u->nodes[++end].flags |= IR_DIVERGENT;
    return end;
}

void opt_find_uniformity(Opt *opt)
{
    if (opt->uniformity_known)
        return;
    opt->uniformity_known = true;
    IrProgram *program = &opt->program;
    Uniformity u = {.opt = opt, .nodes = program->nodes, .regions = opt_regions(opt)};
    for (IrValue at = 1; at < program->count; at++)
        u.nodes[at].flags &= ~IR_DIVERGENT;

    for (IrValue at = 1; at < program->count; at++) {
        IrNode *node = &u.nodes[at];
        if (node->op == IR_END) {
            at = visit_end(&u, at);
        } else if (node->op == IR_BREAK) {
            visit_break(&u, at);
        } else if (node->op == IR_IF) {
            if (any_operand_divergent(&u, at)) {
                node->flags |= IR_DIVERGENT;
                VECTOR_PUSH(program->arena, u.divergent_ifs, at);
            }
        } else if (!is_divergent(node) && value_diverges(&u, at)) {
            node->flags |= IR_DIVERGENT;
        }
    }
}
