/* Splits an operation on a loop's phi between the entry and the back edge, where it folds on both:
 *
 *     loop                                loop
 *       %p = phi false, %done               %q = phi true, %more
 *       %q = not %p                 =>      ...
 *       ...                                 %more = icmp lt %i, %n
 *       %done = icmp ge %i, %n            end
 *     end
 *
 * The operation must be the phi's only user, so no work is added. A chain of such operations goes at once, and what is
 * left for the builder to fold brings up nothing new, so the pass does not feed itself. */
#include "opt/edit.h"

/* Operations that fold with, or undo, the one that made their operand. */
static const struct {
    IrOp user, maker;
} folding_pairs[] = {
    {IR_NOT, IR_NOT},     {IR_NOT, IR_ICMP},    {IR_NOT, IR_FCMP}, {IR_FNEG, IR_FNEG}, {IR_HALF, IR_PACK},
    {IR_EXTRACT, IR_VEC}, {IR_ICMP, IR_SELECT}, {IR_AND, IR_AND},  {IR_OR, IR_OR},     {IR_XOR, IR_XOR},
};

static bool has_constants_after_first(const IrProgram *program, const IrNode *node)
{
    for (unsigned i = 1; i < ir_op_info[node->op].operands; i++)
        if (program->nodes[node->arg[i]].op != IR_CONST)
            return false;
    return true;
}

static bool folds_on(const IrProgram *program, const IrNode *user, IrValue operand)
{
    const IrNode *maker = &program->nodes[operand];
    for (size_t i = 0; i < COUNT_OF(folding_pairs); i++)
        if (folding_pairs[i].user == user->op && folding_pairs[i].maker == maker->op)
            return user->op == IR_NOT || user->op == IR_HALF || user->op == IR_EXTRACT ||
                   has_constants_after_first(program, maker);
    return is_literal(maker);
}

static IrValue apply(Edit *edit, IrValue before, IrNode operation, IrValue operand)
{
    const IrProgram *program = &edit->opt->program;
    operation.arg[0] = operand;
    /* A constant may stand after the place where it is now needed. */
    for (unsigned i = 0; i < ir_op_info[operation.op].operands; i++)
        if (is_literal(&program->nodes[operation.arg[i]]))
            operation.arg[i] = edit_insert(edit, before, program->nodes[operation.arg[i]]);
    return edit_insert(edit, before, operation);
}

void opt_split_loop_phis(Opt *opt)
{
    if (!opt->has[IR_LOOP])
        return;
    IrProgram *program = &opt->program;
    const Regions *regions = opt_regions(opt);
    Edit edit = edit_begin(opt);
    /* The phi that each value is, or has become. */
    IrValue *phi_of = ARENA_ZEROED(program->arena, IrValue, program->count);
    for (IrValue at = 1; at < edit.old_count; at++) {
        IrNode node = program->nodes[at];
        if (node.op == IR_PHI && regions->edges[node.arg[0]] == regions->loop[at] &&
            is_literal(&program->nodes[phi_operands(program, at)[0]]))
            phi_of[at] = at;
        if (!ir_has_trait(&node, IR_TRAIT_PURE) || !takes_fixed_operands(&node) || node.op == IR_INVERSE_BALLOT)
            continue;
        IrValue phi = phi_of[node.arg[0]];
        if (!phi || opt->uses[node.arg[0]] != 1 || !has_constants_after_first(program, &node))
            continue;
        IrValue *operands = phi_operands(program, phi), loop = regions->loop[phi];
        bool continues_chain = node.arg[0] != phi && !ir_has_trait(&node, IR_TRAIT_FLOAT);
        if (operands[1] == at || !(continues_chain || folds_on(program, &node, operands[1])))
            continue;
        operands[0] = apply(&edit, loop, node, operands[0]);
        operands[1] = apply(&edit, program->nodes[loop].imm, node, operands[1]);
        program->nodes[phi].type = node.type;
        program->facts[phi] = (IrFacts){.max = UINT32_MAX};
        edit_replace(&edit, at, phi);
        phi_of[at] = phi;
    }
    opt->unfolded |= edit.links.count > 0;
    edit_finish(&edit);
}
