#include "ir/state.h"
IrValue ir_rewrite_draft(IrBuilder *b)
{
    (void)b;
    return IR_NONE;
}
