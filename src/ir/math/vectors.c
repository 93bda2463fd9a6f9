/* Float arithmetic on each component of a vector.
 *
 * Vectors of 16-bit floats are worked on in pairs: pack, operate, take the halves. The builder cancels a pack of two
 * halves, so a chain of such operations stays packed. */
#include "ir/math/vectors.h"

#include <assert.h>

const IrValue ir_no_operand[IR_MAX_COMPONENTS] = {IR_NONE};

static IrValue apply(IrBuilder *b, IrOp op, IrValue x, IrValue y, IrValue z)
{
    return z ? ir_op3(b, op, x, y, z) : y ? ir_op2(b, op, x, y) : ir_op1(b, op, x);
}

void ir_map_float(IrBuilder *b, IrOp op, unsigned count, IrValue *result, const IrValue *x, const IrValue *y,
                  const IrValue *z)
{
    assert(count <= IR_MAX_COMPONENTS);
    unsigned i = 0;
    for (; i + 1 < count && ir_type(b, x[i]) == IR_B16 && ir_packed_op(op); i += 2) {
        IrValue first = ir_pack_fields(b, x + i, 2, 16);
        IrValue second = ir_pack_fields(b, y + i, 2, 16);
        IrValue pair = apply(b, ir_packed_op(op), first, second, z[i] ? ir_pack_fields(b, z + i, 2, 16) : IR_NONE);
        result[i] = ir_half(b, pair, 0);
        result[i + 1] = ir_half(b, pair, 1);
    }
    for (; i < count; i++)
        result[i] = apply(b, op, op == IR_FNEG || op == IR_FABS ? ir_flushed(b, x[i]) : x[i], y[i], z[i]);
}

void ir_map_multiply_add(IrBuilder *b, unsigned count, IrValue *result, const IrValue *x, const IrValue *y,
                         const IrValue *z)
{
    if ((b->float_flags & (IR_EXACT | IR_INVARIANT)) != IR_EXACT) {
        ir_map_float(b, IR_FFMA, count, result, x, y, z);
        return;
    }
    IrValue product[IR_MAX_COMPONENTS] = {0};
    ir_map_float(b, IR_FMUL, count, product, x, y, ir_no_operand);
    ir_map_float(b, IR_FADD, count, result, product, z, ir_no_operand);
}

void ir_map_subtract(IrBuilder *b, unsigned count, IrValue *result, const IrValue *x, const IrValue *y)
{
    IrValue negated[IR_MAX_COMPONENTS] = {0};
    for (unsigned i = 0; i < count; i++)
        negated[i] = ir_op1(b, IR_FNEG, y[i]);
    ir_map_float(b, IR_FADD, count, result, x, negated, ir_no_operand);
}

void ir_map_scale(IrBuilder *b, unsigned count, IrValue *result, const IrValue *x, IrValue scalar)
{
    IrValue repeated[IR_MAX_COMPONENTS];
    for (unsigned i = 0; i < IR_MAX_COMPONENTS; i++)
        repeated[i] = scalar;
    ir_map_float(b, IR_FMUL, count, result, x, repeated, ir_no_operand);
}

IrValue ir_dot_product(IrBuilder *b, const IrValue *x, const IrValue *y, unsigned count)
{
    IrValue sum = ir_op2(b, IR_FMUL, x[0], y[0]);
    for (unsigned i = 1; i < count; i++)
        sum = ir_multiply_add(b, x[i], y[i], sum);
    return sum;
}
