/* The parts of opt_if. Each claims only nodes that those before it have left. */
#pragma once

#include "opt/access.h"
#include "opt/replay.h"

static inline bool is_argument(const IrProgram *program, IrValue value)
{
    const IrNode *node = &program->nodes[value];
    return (node->op == IR_EXTRACT ? &program->nodes[node->arg[0]] : node)->op == IR_ARGUMENT;
}

/* Whether a node may run for lanes, or on paths, that would not have reached it. */
static inline bool can_speculate(const IrProgram *program, const IrNode *node)
{
    if (ir_has_trait(node, IR_TRAIT_PURE))
        return node->op != IR_INVERSE_BALLOT;
    /* The descriptor checks the bounds, and one that is an argument is valid. */
    return node->op == IR_LOAD_BUFFER && is_constant_load(node) && !is_divergent(node) &&
           is_argument(program, node->arg[ACCESS_BASE]);
}

void plan_flattening(Replay *r);
void plan_merged_ifs(Replay *r);
void plan_breaks_as_arms(Replay *r);
