/* opt_offsets: constant additions move into the imm of an access, as far as its instruction holds them.
 *
 * The hardware adds imm to the offset of a vector buffer or LDS access modulo 2^32, as the addition did, so a[i + 1]
 * with i == -1 still reads a[0]. Elsewhere it adds in more bits, and an addition moves only if it cannot wrap.
 * Uniformity must be known. The additions that are left unused stay until the nodes are next put in order. */
#include "opt/access.h"

enum { LONGEST_CHAIN = 16 };

bool peel_constant(const IrProgram *program, IrValue value, bool may_wrap, Sum *sum)
{
    const IrNode *node = &program->nodes[value];
    if (node->op == IR_CONST) {
        *sum = (Sum){IR_NONE, ir_const_bits(node)};
        return true;
    }
    if ((node->op != IR_IADD && node->op != IR_OR) || program->nodes[node->arg[1]].op != IR_CONST)
        return false;
    uint64_t constant = ir_const_bits(&program->nodes[node->arg[1]]);
    IrFacts facts = program->facts[node->arg[0]];
    bool adds = node->op == IR_OR ? node->type == IR_B32 && !(constant & ~facts.zeros)
                                  : may_wrap || node->flags & IR_NO_UNSIGNED_WRAP || facts.max + constant <= UINT32_MAX;
    if (adds)
        *sum = (Sum){node->arg[0], constant};
    return adds;
}

static bool wraps_like_addition(const IrNode *access)
{
    bool may_be_scalar = is_constant_load(access) && !is_divergent(access);
    return access_space(access) == SPACE_SHARED || (access_space(access) == SPACE_BUFFER && !may_be_scalar);
}

/* A later constant of the chain may take back an earlier one that was too large. */
static void fold_term(Opt *opt, IrNode *access, unsigned term)
{
    bool may_wrap = term == ACCESS_BASE || wraps_like_addition(access);
    uint32_t limit = access_imm_limit(opt, access), step = suits_scalar_unit(&opt->program, access) ? 4 : 1;
    uint64_t total = access->imm, mask = term == ACCESS_OFFSET && may_wrap ? UINT32_MAX : UINT64_MAX;
    Sum sum = {access->arg[term], 0};
    for (unsigned i = 0; i < LONGEST_CHAIN && peel_constant(&opt->program, sum.rest, may_wrap, &sum); i++) {
        total = (total + sum.constant) & mask;
        if (total <= limit && total % step == 0 && (sum.rest || term == ACCESS_OFFSET)) {
            access->arg[term] = sum.rest;
            access->imm = (uint32_t)total;
            opt->edited = true;
        }
    }
}

void opt_fold_offsets(Opt *opt)
{
    for (IrValue at = 1; at < opt->program.count; at++) {
        IrNode *node = &opt->program.nodes[at];
        if (!is_access(node) || is_local_access(node))
            continue;
        fold_term(opt, node, ACCESS_OFFSET);
        if (access_space(node) == SPACE_GLOBAL)
            fold_term(opt, node, ACCESS_BASE);
    }
}
