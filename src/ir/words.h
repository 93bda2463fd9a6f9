/* A b64 as its two b32 words, for the files that expand operations. */
#pragma once

#include "ir/builder.h"

typedef struct IrWords {
    IrValue low, high;
} IrWords;

static inline IrWords ir_words(IrBuilder *b, IrValue value)
{
    IrValue low = ir_extract(b, IR_B32, value, 0);
    return (IrWords){low, ir_extract(b, IR_B32, value, 1)};
}

static inline IrValue ir_join(IrBuilder *b, IrValue low, IrValue high)
{
    return ir_vec(b, (IrValue[]){low, high}, 2);
}

static inline IrValue ir_zero_extend(IrBuilder *b, IrValue word)
{
    return ir_join(b, word, ir_const(b, IR_B32, 0));
}

static inline IrValue ir_sign_extend(IrBuilder *b, IrValue word)
{
    return ir_join(b, word, ir_op_imm(b, IR_SAR, word, 31));
}

static inline IrValue ir_icmp_imm(IrBuilder *b, unsigned condition, IrValue x, uint64_t bits)
{
    return ir_compare(b, IR_ICMP, condition, x, ir_const(b, ir_type(b, x), bits));
}

static inline IrValue ir_negate(IrBuilder *b, IrValue x)
{
    return ir_op2(b, IR_ISUB, ir_const(b, ir_type(b, x), 0), x);
}

/* 1 or 0, as a b32. */
static inline IrValue ir_count_if(IrBuilder *b, IrValue condition)
{
    IrValue one = ir_const(b, IR_B32, 1);
    return ir_op3(b, IR_SELECT, condition, one, ir_const(b, IR_B32, 0));
}

/* An operation whose result type is given. */
static inline IrValue ir_op_as(IrBuilder *b, IrOp op, IrType type, IrValue x)
{
    return ir_emit(b, (IrNode){.op = op, .type = type, .flags = b->float_flags, .arg = {x}});
}
