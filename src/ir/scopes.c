/* Moves the path of segments that are in scope. A move costs the segments that it passes. */
#include "ir/scopes.h"

void ir_scopes_init(IrScopes *scopes, Arena *arena)
{
    *scopes = (IrScopes){0};
    VECTOR_PUSH(arena, scopes->segments, (IrSegment){.reach = IR_REUSABLE});
}

IrSegmentId ir_common_dominator(const IrScopes *scopes, IrSegmentId segment)
{
    while (ir_reach(scopes, segment) == IR_OUT_OF_SCOPE)
        segment = scopes->segments.items[segment].parent;
    return segment;
}

void ir_scopes_resume(IrScopes *scopes, IrSegmentId segment)
{
    IrSegment *segments = scopes->segments.items;
    IrSegmentId common = ir_common_dominator(scopes, segment);
    for (IrSegmentId left = scopes->current; left != common; left = segments[left].parent)
        segments[left].reach = IR_OUT_OF_SCOPE;
    for (IrSegment *entered = &segments[segment]; entered != &segments[common]; entered = &segments[entered->parent]) {
        if (entered->loop_depth > scopes->loop_depth)
            entered->loop_depth = UINT16_MAX;
        entered->reach = entered->loop_depth == UINT16_MAX ? IR_DOMINATES : IR_REUSABLE;
    }
    scopes->current = segment;
}

void ir_scopes_open(IrScopes *scopes, Arena *arena, IrSegmentId parent)
{
    ir_scopes_resume(scopes, parent);
    scopes->current = scopes->segments.count;
    VECTOR_PUSH(arena, scopes->segments, (IrSegment){parent, scopes->loop_depth, IR_REUSABLE});
}
