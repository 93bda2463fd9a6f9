/* Dominance while building.
 *
 * A segment is a run of nodes with no branch or merge in it. Segments form the dominator tree, and just those on the
 * path from the root to the current one are in scope, so that "does this node dominate here" is one look-up. */
#pragma once

#include "ir/ir.h"

typedef uint32_t IrSegmentId;
enum { IR_ROOT_SEGMENT = 0 };

typedef enum IrReach {
    IR_OUT_OF_SCOPE,
    /* It dominates, but lies in a loop that has ended. Its values are not offered for reuse, since those that were
     * uniform there need not be any more. */
    IR_DOMINATES,
    IR_REUSABLE,
} IrReach;

typedef struct IrSegment {
    IrSegmentId parent;
    uint16_t loop_depth; /* UINT16_MAX once it has come back into scope after its loop */
    uint8_t reach;       /* IrReach */
} IrSegment;

typedef struct IrScopes {
    VECTOR(IrSegment) segments;
    IrSegmentId current;
    uint16_t loop_depth;
} IrScopes;

static inline IrReach ir_reach(const IrScopes *scopes, IrSegmentId segment)
{
    return (IrReach)scopes->segments.items[segment].reach;
}

void ir_scopes_init(IrScopes *scopes, Arena *arena);
/* Makes an existing segment the current one. */
void ir_scopes_resume(IrScopes *scopes, IrSegmentId segment);
/* Makes a new segment, whose immediate dominator is `parent`, the current one. */
void ir_scopes_open(IrScopes *scopes, Arena *arena, IrSegmentId parent);
/* The nearest segment that dominates both `segment` and the current one. */
IrSegmentId ir_common_dominator(const IrScopes *scopes, IrSegmentId segment);
