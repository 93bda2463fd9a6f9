/* Float arithmetic and compares, and the flags that say how freely each may be rewritten.
 *
 * Vectors of 16-bit floats are worked on in pairs: pack, operate, take the halves. The builder cancels a pack of two
 * halves, so a chain of such operations stays packed. */
#include <assert.h>

#include "spirv/arithmetic.h"
#include "spirv/kernel/kernel.h"

/* ---- Flags ---- */

uint8_t spv_fast_math_flags(uint32_t mode)
{
    if (mode & SpvFPFastMathModeFastMask)
        return 0;
    uint32_t rearranging =
        SpvFPFastMathModeAllowContractMask | SpvFPFastMathModeAllowReassocMask | SpvFPFastMathModeAllowRecipMask;
    return ((mode & rearranging) == rearranging ? 0 : IR_EXACT) |
           (mode & SpvFPFastMathModeNotNaNMask ? 0 : IR_KEEP_NAN) |
           (mode & SpvFPFastMathModeNotInfMask ? 0 : IR_KEEP_INF) |
           (mode & SpvFPFastMathModeNSZMask ? 0 : IR_KEEP_SIGNED_ZERO);
}

void spv_apply_float_decorations(Reader *r, uint32_t id)
{
    const Decoration *mode = spv_decoration(r, id, SpvDecorationFPFastMathMode);
    if (mode)
        r->b.float_flags = (r->b.float_flags & IR_INVARIANT) | spv_fast_math_flags(spv_decoration_operand(r, mode));
    if (spv_decoration(r, id, SpvDecorationNoContraction))
        r->b.float_flags |= IR_EXACT;
}

/* ---- Scalars ---- */

IrValue spv_float_like(Reader *r, IrValue like, double value)
{
    return ir_float(&r->b, ir_type(&r->b, like), value);
}

IrValue spv_float_op_with(Reader *r, IrOp op, IrValue x, double constant)
{
    return ir_op2(&r->b, op, x, spv_float_like(r, x, constant));
}

IrValue spv_float_compare_with(Reader *r, unsigned condition, IrValue x, double constant)
{
    return ir_compare(&r->b, IR_FCMP, condition, x, spv_float_like(r, x, constant));
}

IrValue spv_has_class(Reader *r, IrValue x, unsigned classes)
{
    return ir_emit(&r->b, (IrNode){.op = IR_FCLASS, .arg = {x}, .imm = classes});
}

IrValue spv_subtract(Reader *r, IrValue x, IrValue y)
{
    return ir_op2(&r->b, IR_FADD, x, ir_op1(&r->b, IR_FNEG, y));
}

IrValue spv_multiply_add(Reader *r, IrValue x, IrValue y, IrValue z)
{
    if (r->b.float_flags & IR_EXACT)
        return ir_op2(&r->b, IR_FADD, ir_op2(&r->b, IR_FMUL, x, y), z);
    return ir_op3(&r->b, IR_FFMA, x, y, z);
}

IrValue spv_float_to(Reader *r, IrValue x, IrType type)
{
    if (ir_type(&r->b, x) == type)
        return x;
    return ir_convert(&r->b, x, IR_FLOAT_NUMBER, IR_FLOAT_NUMBER, type, IR_ROUND_DEFAULT);
}

/* The dword that holds a float's sign. */
static IrValue top_dword(Reader *r, IrValue x)
{
    return ir_type(&r->b, x) == IR_B16 ? spv_pack_fields(r, &x, 1, 16) : spv_dword(r, x, 1);
}

IrValue spv_copy_sign(Reader *r, IrValue magnitude, IrValue sign)
{
    IrType type = ir_type(&r->b, magnitude);
    IrValue mask = spv_u32(r, type == IR_B16 ? INT16_MAX : INT32_MAX);
    IrValue top = top_dword(r, magnitude);
    top = ir_op3(&r->b, IR_BFI, mask, top, top_dword(r, sign));
    if (type == IR_B64)
        return ir_join(&r->b, spv_dword(r, magnitude, 0), top);
    return type == IR_B16 ? ir_half(&r->b, top, 0) : top;
}

/* ---- Vectors ---- */

const IrValue spv_no_operand[MAX_COMPONENTS] = {IR_NONE};

static IrValue apply(IrBuilder *b, IrOp op, IrValue x, IrValue y, IrValue z)
{
    return z ? ir_op3(b, op, x, y, z) : y ? ir_op2(b, op, x, y) : ir_op1(b, op, x);
}

/* For the operations that change only a sign bit. Other float operations have flushed their results already. */
static IrValue flushed(Reader *r, IrValue x)
{
    const IrNode *node = ir_node(&r->b, x);
    if (!r->must_flush[node->type] ||
        (ir_has_trait(node, IR_TRAIT_FLOAT) && node->op != IR_FNEG && node->op != IR_FABS))
        return x;
    uint8_t flags = r->b.float_flags | IR_EXACT;
    return ir_emit(&r->b, (IrNode){.op = IR_FMUL, .flags = flags, .arg = {x, spv_float_like(r, x, 1)}});
}

void spv_map_float(Reader *r, IrOp op, unsigned count, IrValue *result, const IrValue *x, const IrValue *y,
                   const IrValue *z)
{
    assert(count <= MAX_COMPONENTS);
    IrBuilder *b = &r->b;
    unsigned i = 0;
    for (; i + 1 < count && ir_type(b, x[i]) == IR_B16 && ir_packed_op(op); i += 2) {
        IrValue first = spv_pack_fields(r, x + i, 2, 16);
        IrValue second = spv_pack_fields(r, y + i, 2, 16);
        IrValue pair = apply(b, ir_packed_op(op), first, second, z[i] ? spv_pack_fields(r, z + i, 2, 16) : IR_NONE);
        result[i] = ir_half(b, pair, 0);
        result[i + 1] = ir_half(b, pair, 1);
    }
    for (; i < count; i++) {
        IrValue first = op == IR_FNEG || op == IR_FABS ? flushed(r, x[i]) : x[i];
        result[i] = apply(b, op, first, y[i], z[i]);
    }
}

void spv_map_multiply_add(Reader *r, unsigned count, IrValue *result, const IrValue *x, const IrValue *y,
                          const IrValue *z)
{
    if (!(r->b.float_flags & IR_EXACT)) {
        spv_map_float(r, IR_FFMA, count, result, x, y, z);
        return;
    }
    IrValue product[MAX_COMPONENTS] = {0};
    spv_map_float(r, IR_FMUL, count, product, x, y, spv_no_operand);
    spv_map_float(r, IR_FADD, count, result, product, z, spv_no_operand);
}

void spv_map_subtract(Reader *r, unsigned count, IrValue *result, const IrValue *x, const IrValue *y)
{
    IrValue negated[MAX_COMPONENTS] = {0};
    for (unsigned i = 0; i < count; i++)
        negated[i] = ir_op1(&r->b, IR_FNEG, y[i]);
    spv_map_float(r, IR_FADD, count, result, x, negated, spv_no_operand);
}

void spv_map_scale(Reader *r, unsigned count, IrValue *result, const IrValue *x, IrValue scalar)
{
    IrValue repeated[MAX_COMPONENTS];
    for (unsigned i = 0; i < MAX_COMPONENTS; i++)
        repeated[i] = scalar;
    spv_map_float(r, IR_FMUL, count, result, x, repeated, spv_no_operand);
}

/* ---- Instructions ---- */

void spv_float_arithmetic(Reader *r, Instruction in)
{
    Shape shape = spv_float_result(r, in, 0);
    const IrValue *operands[3] = {spv_no_operand, spv_no_operand, spv_no_operand};
    for (unsigned i = 0; i < ir_op_info[in.variant].operands; i++)
        operands[i] = spv_operand(r, in.words[3 + i], shape);
    if (in.variant == IR_FFMA)
        r->b.float_flags |= IR_EXACT; /* OpFmaKHR rounds once */
    spv_map_float(r, in.variant, shape.count, spv_components(r, in), operands[0], operands[1], operands[2]);
}

void spv_float_subtract(Reader *r, Instruction in)
{
    Shape shape = spv_float_result(r, in, 0);
    const IrValue *x = spv_operand(r, in.words[3], shape);
    const IrValue *y = spv_operand(r, in.words[4], shape);
    spv_map_subtract(r, shape.count, spv_components(r, in), x, y);
}

void spv_float_divide(Reader *r, Instruction in)
{
    Shape shape = spv_float_result(r, in, 0);
    const IrValue *x = spv_operand(r, in.words[3], shape);
    const IrValue *y = spv_operand(r, in.words[4], shape);
    IrValue *result = spv_components(r, in);
    for (unsigned i = 0; i < shape.count; i++)
        result[i] = r->kernel ? spv_kernel_divide(r, x[i], y[i]) : ir_fdiv(&r->b, x[i], y[i]);
}

/* x - y * whole(x / y), where the variant rounds to a whole number. */
void spv_float_remainder(Reader *r, Instruction in)
{
    Shape shape = spv_float_result(r, in, 0);
    const IrValue *x = spv_operand(r, in.words[3], shape);
    const IrValue *y = spv_operand(r, in.words[4], shape);
    IrValue *result = spv_components(r, in);
    for (unsigned i = 0; i < shape.count; i++) {
        if (r->kernel && in.variant == IR_FTRUNC) {
            result[i] = spv_exact_remainder(r, x[i], y[i]);
            continue;
        }
        IrValue quotient = ir_op1(&r->b, in.variant, ir_fdiv(&r->b, x[i], y[i]));
        result[i] = spv_multiply_add(r, ir_op1(&r->b, IR_FNEG, y[i]), quotient, x[i]);
    }
}

void spv_float_compare(Reader *r, Instruction in)
{
    unsigned count = spv_result_shape(r, in, TYPE_BOOL, 0).count;
    Value x = spv_operand_of(r, in.words[3], TYPE_FLOAT, count);
    const IrValue *y = spv_operand(r, in.words[4], x.type->shape);
    spv_begin_float(r, in, x.type->shape.ir);
    r->b.float_flags |= IR_KEEP_NAN | IR_KEEP_INF; /* programs test for these with compares */
    IrValue *result = spv_components(r, in);
    for (unsigned i = 0; i < count; i++)
        result[i] = ir_compare(&r->b, IR_FCMP, in.variant, x.parts[i], y[i]);
}

void spv_float_class(Reader *r, Instruction in)
{
    unsigned count = spv_result_shape(r, in, TYPE_BOOL, 0).count;
    const IrValue *x = spv_operand_of(r, in.words[3], TYPE_FLOAT, count).parts;
    IrValue *result = spv_components(r, in);
    for (unsigned i = 0; i < count; i++)
        result[i] = spv_has_class(r, x[i], in.variant);
}
