/* Float arithmetic and compares, and the flags that say how freely each may be rewritten. */
#include "ir/math/opencl.h"
#include "spirv/arithmetic.h"

/* ---- Flags ---- */

uint8_t spv_fast_math_flags(uint32_t mode)
{
    if (mode & SpvFPFastMathModeFastMask)
        return 0;
    uint32_t rearranging = SpvFPFastMathModeAllowContractMask | SpvFPFastMathModeAllowReassocMask |
                           SpvFPFastMathModeAllowRecipMask | SpvFPFastMathModeAllowTransformMask;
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

/* ---- Instructions ---- */

void spv_float_arithmetic(Reader *r, Instruction in)
{
    Shape shape = spv_float_result(r, in, 0);
    const IrValue *operands[3] = {ir_no_operand, ir_no_operand, ir_no_operand};
    for (unsigned i = 0; i < ir_op_info[in.variant].operands; i++)
        operands[i] = spv_operand(r, in.words[3 + i], shape);
    if (in.variant == IR_FFMA)
        r->b.float_flags |= IR_EXACT; /* OpFmaKHR rounds once */
    ir_map_float(&r->b, in.variant, shape.count, spv_components(r, in), operands[0], operands[1], operands[2]);
}

void spv_float_subtract(Reader *r, Instruction in)
{
    Shape shape = spv_float_result(r, in, 0);
    const IrValue *x = spv_operand(r, in.words[3], shape);
    const IrValue *y = spv_operand(r, in.words[4], shape);
    ir_map_subtract(&r->b, shape.count, spv_components(r, in), x, y);
}

void spv_float_divide(Reader *r, Instruction in)
{
    Shape shape = spv_float_result(r, in, 0);
    const IrValue *x = spv_operand(r, in.words[3], shape);
    const IrValue *y = spv_operand(r, in.words[4], shape);
    IrValue *result = spv_components(r, in);
    for (unsigned i = 0; i < shape.count; i++)
        result[i] = r->kernel ? ir_full_range_divide(&r->b, x[i], y[i]) : ir_fdiv(&r->b, x[i], y[i]);
    if (r->invariance.is_with_aco)
        spv_compare_with_aco(r, in, GLSLstd450Bad);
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
            result[i] = ir_exact_remainder(&r->b, x[i], y[i]);
            continue;
        }
        IrValue quotient = ir_op1(&r->b, in.variant, ir_fdiv(&r->b, x[i], y[i]));
        if (r->b.float_flags & IR_INVARIANT)
            result[i] = ir_fsub(&r->b, x[i], ir_op2(&r->b, IR_FMUL, y[i], quotient));
        else
            result[i] = ir_multiply_add(&r->b, ir_op1(&r->b, IR_FNEG, y[i]), quotient, x[i]);
    }
    if (r->invariance.is_with_aco)
        spv_compare_with_aco(r, in, GLSLstd450Bad);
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
        result[i] = ir_has_class(&r->b, x[i], in.variant);
}
