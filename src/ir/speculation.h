/* Which work may be done in vain, and how much of it is worth a branch. */
#pragma once

#include "ir/ir.h"

/* An if with no more instructions than this in its arms costs less as selects. The second is for one that the source
 * asks to flatten. */
enum { IR_MOST_FLAT_WORK = 8, IR_MOST_HINTED_FLAT_WORK = 64 };

/* Whether a node is likely to cost an instruction. */
static inline bool ir_is_instruction(const IrNode *node)
{
    return node->op == IR_IF || (node->op >= IR_SELECT && node->op != IR_FNEG && node->op != IR_FABS);
}

/* Whether a node may run for lanes, or on paths, that would not have reached it. */
static inline bool ir_can_speculate(const IrProgram *program, const IrNode *node)
{
    if (ir_has_trait(node, IR_TRAIT_PURE))
        return node->op != IR_INVERSE_BALLOT;
    if (node->op != IR_LOAD_BUFFER || (node->flags & (IR_READ_ONLY | IR_VOLATILE | IR_DIVERGENT)) != IR_READ_ONLY)
        return false;
    /* The descriptor checks the bounds, and one that is an argument is valid. */
    const IrNode *descriptor = &program->nodes[node->arg[0]];
    return (descriptor->op == IR_EXTRACT ? &program->nodes[descriptor->arg[0]] : descriptor)->op == IR_ARGUMENT;
}
