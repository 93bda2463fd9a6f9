/* The elementary functions of GLSL.std.450, at the precision that Vulkan asks for. Most are the formulas that Vulkan
 * defines their precision by. The longer ones work in 32 bits for 16-bit floats too. */
#include "spirv/glsl.h"
#include "spirv/memory.h"

#define PI 3.14159265358979323846
#define LN_2 0.69314718055994530942

/* x * y + z, for constants y and z. */
static IrValue scale_and_add(Reader *r, IrValue x, double y, double z)
{
    IrValue factor = spv_float_like(r, x, y);
    return ir_op3(&r->b, IR_FFMA, x, factor, spv_float_like(r, x, z));
}

static IrValue subtract_from(Reader *r, double constant, IrValue x)
{
    return spv_float_op_with(r, IR_FADD, ir_op1(&r->b, IR_FNEG, x), constant);
}

static IrValue widen(Reader *r, IrValue x)
{
    return ir_type(&r->b, x) == IR_B16 ? spv_float_to(r, x, IR_B32) : x;
}

static IrValue narrow_like(Reader *r, IrValue x, IrValue like)
{
    return spv_float_to(r, x, ir_type(&r->b, like));
}

/* ---- Angles ---- */

IrValue spv_radians(Reader *r, const IrValue *x)
{
    return spv_float_op_with(r, IR_FMUL, x[0], PI / 180);
}

IrValue spv_degrees(Reader *r, const IrValue *x)
{
    return spv_float_op_with(r, IR_FMUL, x[0], 180 / PI);
}

IrValue spv_sin(Reader *r, const IrValue *x)
{
    return ir_op1(&r->b, IR_FSIN, spv_float_op_with(r, IR_FMUL, x[0], 0.5 / PI));
}

IrValue spv_cos(Reader *r, const IrValue *x)
{
    return ir_op1(&r->b, IR_FCOS, spv_float_op_with(r, IR_FMUL, x[0], 0.5 / PI));
}

IrValue spv_tan(Reader *r, const IrValue *x)
{
    IrValue sine = spv_sin(r, x);
    return ir_fdiv(&r->b, sine, spv_cos(r, x));
}

/* x + x^3 * P(x^2), with P's coefficients from the highest down. */
static IrValue odd_polynomial(Reader *r, IrValue x, IrValue square, const double *coefficients, unsigned count)
{
    IrValue sum = scale_and_add(r, square, coefficients[0], coefficients[1]);
    for (unsigned i = 2; i <= count; i++)
        sum = ir_op3(&r->b, IR_FFMA, sum, square, spv_float_like(r, x, i < count ? coefficients[i] : 1));
    return ir_op2(&r->b, IR_FMUL, sum, x);
}

/* For x in [-1, 1]. A minimax fit with a relative error of 5.1e-6. */
static IrValue small_atan(Reader *r, IrValue x)
{
    static const double fit[] = {-0.01395507967, 0.05877020277, -0.1225149689, 0.1961830792, -0.3330889988};
    return odd_polynomial(r, x, ir_op2(&r->b, IR_FMUL, x, x), fit, COUNT_OF(fit));
}

/* `angle`, or `mirror - angle` where the condition holds. */
static IrValue mirror_if(Reader *r, IrValue condition, double mirror, IrValue angle)
{
    return ir_op3(&r->b, IR_SELECT, condition, subtract_from(r, mirror, angle), angle);
}

IrValue spv_atan(Reader *r, const IrValue *x)
{
    IrBuilder *b = &r->b;
    IrValue slope = widen(r, x[0]), size = ir_op1(b, IR_FABS, slope);
    IrValue angle = small_atan(r, ir_op2(b, IR_FMIN, size, ir_op1(b, IR_FRCP, size)));
    angle = mirror_if(r, spv_float_compare_with(r, IR_GT, size, 1), PI / 2, angle);
    return narrow_like(r, spv_copy_sign(r, angle, slope), x[0]);
}

IrValue spv_atan2(Reader *r, const IrValue *operands)
{
    IrBuilder *b = &r->b;
    b->float_flags |= IR_EXACT | IR_KEEP_NAN | IR_KEEP_INF;
    IrValue y = widen(r, operands[0]), x = widen(r, operands[1]);
    IrValue height = ir_op1(b, IR_FABS, y), width = ir_op1(b, IR_FABS, x);
    IrValue smaller = ir_op2(b, IR_FMIN, height, width), larger = ir_op2(b, IR_FMAX, height, width);

    /* The reciprocal of a huge number would be flushed to zero, so the quotient's exponents are taken apart. */
    IrValue exponent = ir_op1(b, IR_FREXP_EXP, larger);
    IrValue scaled = ir_op2(b, IR_LDEXP, smaller, ir_negate(b, exponent));
    IrValue ratio = ir_op2(b, IR_FMUL, scaled, ir_op1(b, IR_FRCP, ir_op1(b, IR_FREXP_MANT, larger)));
    /* Two infinities give a NaN here, and should give 1. Two zeros give one too, and should give 0. */
    ratio = spv_float_op_with(r, IR_FMIN, ratio, 1);
    ratio = ir_op3(b, IR_SELECT, spv_float_compare_with(r, IR_EQ, smaller, 0), smaller, ratio);

    IrValue angle = small_atan(r, ratio);
    angle = mirror_if(r, ir_compare(b, IR_FCMP, IR_GT, height, width), PI / 2, angle);
    angle = mirror_if(r, ir_icmp_imm(b, IR_LT | IR_SIGNED, x, 0), PI, angle);
    return narrow_like(r, spv_copy_sign(r, angle, y), operands[0]);
}

/* asin |x|. Above a half that is pi/2 - 2 asin sqrt((1 - |x|) / 2), and this gives the latter arcsine. */
static IrValue reduced_asin(Reader *r, IrValue x, IrValue *is_large)
{
    static const double fit[] = {0.06410730859, 0.07189979688, 0.1668012594}; /* relative error 1.8e-6 */
    IrBuilder *b = &r->b;
    IrValue size = ir_op1(b, IR_FABS, x), rest = scale_and_add(r, size, -0.5, 0.5);
    *is_large = spv_float_compare_with(r, IR_GT, size, 0.5);
    IrValue reduced = ir_op3(b, IR_SELECT, *is_large, ir_op1(b, IR_FSQRT, rest), size);
    return odd_polynomial(r, reduced, ir_op2(b, IR_FMUL, reduced, reduced), fit, COUNT_OF(fit));
}

IrValue spv_asin(Reader *r, const IrValue *x)
{
    IrValue sine = widen(r, x[0]), is_large, angle = reduced_asin(r, sine, &is_large);
    angle = ir_op3(&r->b, IR_SELECT, is_large, scale_and_add(r, angle, -2, PI / 2), angle);
    return narrow_like(r, spv_copy_sign(r, angle, sine), x[0]);
}

IrValue spv_acos(Reader *r, const IrValue *x)
{
    IrValue cosine = widen(r, x[0]), is_large, angle = reduced_asin(r, cosine, &is_large);
    IrValue doubled = ir_op2(&r->b, IR_FADD, angle, angle);
    angle = ir_op3(&r->b, IR_SELECT, is_large, doubled, subtract_from(r, PI / 2, angle));
    return narrow_like(r, mirror_if(r, spv_float_compare_with(r, IR_LT, cosine, 0), PI, angle), x[0]);
}

/* ---- Powers and logarithms ---- */

IrValue spv_exp(Reader *r, const IrValue *x)
{
    return ir_refined(&r->b, IR_FEXP2, spv_float_op_with(r, IR_FMUL, x[0], 1 / LN_2));
}

IrValue spv_log(Reader *r, const IrValue *x)
{
    return spv_float_op_with(r, IR_FMUL, ir_refined(&r->b, IR_FLOG2, x[0]), LN_2);
}

IrValue spv_pow(Reader *r, const IrValue *x)
{
    IrBuilder *b = &r->b;
    return ir_refined(b, IR_FEXP2, ir_op2(b, IR_FMUL, ir_refined(b, IR_FLOG2, x[0]), x[1]));
}

/* (e^x + sign * e^-x) / 2. Halving in the exponent keeps the largest results finite. */
static IrValue hyperbolic(Reader *r, IrValue x, bool subtracts)
{
    IrValue wide = widen(r, x);
    IrValue rising = ir_op1(&r->b, IR_FEXP2, scale_and_add(r, wide, 1 / LN_2, -1));
    IrValue falling = ir_op1(&r->b, IR_FEXP2, scale_and_add(r, wide, -1 / LN_2, -1));
    return narrow_like(r, subtracts ? spv_subtract(r, rising, falling) : ir_op2(&r->b, IR_FADD, rising, falling), x);
}

IrValue spv_sinh(Reader *r, const IrValue *x)
{
    return hyperbolic(r, x[0], true);
}

IrValue spv_cosh(Reader *r, const IrValue *x)
{
    return hyperbolic(r, x[0], false);
}

/* 1 - 2 / (e^2x + 1) is right for large x too, where the power is infinite. */
IrValue spv_tanh(Reader *r, const IrValue *x)
{
    r->b.float_flags |= IR_KEEP_INF;
    IrValue power = ir_op1(&r->b, IR_FEXP2, spv_float_op_with(r, IR_FMUL, widen(r, x[0]), 2 / LN_2));
    IrValue share = ir_op1(&r->b, IR_FRCP, spv_float_op_with(r, IR_FADD, power, 1));
    return narrow_like(r, scale_and_add(r, share, -2, 1), x[0]);
}

/* log(x + sqrt(x^2 + addend)) */
static IrValue area(Reader *r, IrValue x, double addend)
{
    IrValue root = ir_op1(&r->b, IR_FSQRT, ir_op3(&r->b, IR_FFMA, x, x, spv_float_like(r, x, addend)));
    return spv_log(r, (IrValue[]){ir_op2(&r->b, IR_FADD, x, root)});
}

IrValue spv_asinh(Reader *r, const IrValue *x)
{
    IrValue wide = widen(r, x[0]);
    return narrow_like(r, spv_copy_sign(r, area(r, ir_op1(&r->b, IR_FABS, wide), 1), wide), x[0]);
}

IrValue spv_acosh(Reader *r, const IrValue *x)
{
    return narrow_like(r, area(r, widen(r, x[0]), -1), x[0]);
}

IrValue spv_atanh(Reader *r, const IrValue *x)
{
    IrValue wide = widen(r, x[0]), above = spv_float_op_with(r, IR_FADD, wide, 1);
    IrValue logarithm = ir_op1(&r->b, IR_FLOG2, ir_fdiv(&r->b, above, subtract_from(r, 1, wide)));
    return narrow_like(r, spv_float_op_with(r, IR_FMUL, logarithm, LN_2 / 2), x[0]);
}

/* ---- Steps ---- */

static IrValue choose_constant(Reader *r, IrValue condition, IrValue like, double if_true, double if_false)
{
    IrValue first = spv_float_like(r, like, if_true);
    return ir_op3(&r->b, IR_SELECT, condition, first, spv_float_like(r, like, if_false));
}

IrValue spv_sign(Reader *r, const IrValue *x)
{
    IrValue unit = spv_copy_sign(r, spv_float_like(r, x[0], 1), x[0]);
    IrValue zero = r->b.float_flags & IR_KEEP_SIGNED_ZERO ? spv_copy_sign(r, spv_float_like(r, x[0], 0), x[0])
                                                          : spv_float_like(r, x[0], 0);
    return ir_op3(&r->b, IR_SELECT, spv_float_compare_with(r, IR_NE, x[0], 0), unit, zero);
}

IrValue spv_step(Reader *r, const IrValue *x)
{
    return choose_constant(r, ir_compare(&r->b, IR_FCMP, IR_LT, x[1], x[0]), x[0], 0, 1);
}

IrValue spv_smooth_step(Reader *r, const IrValue *x)
{
    IrBuilder *b = &r->b;
    IrValue offset = spv_subtract(r, x[2], x[0]);
    IrValue t = ir_op1(b, IR_FSAT, ir_fdiv(b, offset, spv_subtract(r, x[1], x[0])));
    IrValue square = ir_op2(b, IR_FMUL, t, t);
    return ir_op2(b, IR_FMUL, square, scale_and_add(r, t, -2, 3));
}

/* ---- A float's pieces ---- */

void spv_ldexp(Reader *r, Instruction in)
{
    IrBuilder *b = &r->b;
    Shape shape = spv_float_result(r, in, 0);
    const IrValue *x = spv_glsl_operand(r, in, 0, shape);
    Value exponents = spv_operand_of(r, in.words[GLSL_FIRST_OPERAND + 1], TYPE_INT, shape.count);
    unsigned bits = exponents.type->shape.bits;
    IrValue *result = spv_components(r, in);
    for (unsigned i = 0; i < shape.count; i++) {
        IrValue exponent = exponents.parts[i];
        if (bits == 64)
            exponent = ir_op_imm(b, IR_IMIN, ir_op_imm(b, IR_IMAX, exponent, (uint64_t)INT32_MIN), INT32_MAX);
        exponent = spv_resize(r, exponent, bits, 32, AS_SIGNED);
        result[i] = narrow_like(r, ir_op2(b, IR_LDEXP, widen(r, x[i]), exponent), x[i]);
    }
}

/* The type of a function's second result, which goes through a pointer or is its struct's second member. */
static const Type *second_result_type(Reader *r, Instruction in, const Type *first)
{
    const Type *type = spv_result_type(r, in);
    if (in.count > GLSL_FIRST_OPERAND + 1) {
        spv_expect_type(r, type, first);
        return spv_pointer(r, in.words[GLSL_FIRST_OPERAND + 1])->type;
    }
    if (type->kind != TYPE_STRUCT || type->count != 2)
        spv_wrong_id(r, type->id, "a struct of two members");
    spv_expect_type(r, type->members[0].type, first);
    return type->members[1].type;
}

/* `parts` holds the first result, then the second. */
static void define_both(Reader *r, Instruction in, const IrValue *parts, unsigned count)
{
    if (in.count > GLSL_FIRST_OPERAND + 1)
        spv_store_parts(r, spv_pointer(r, in.words[GLSL_FIRST_OPERAND + 1]), (Access){0}, parts + count);
    spv_define(r, in.words[2], spv_result_type(r, in), parts);
}

void spv_frexp(Reader *r, Instruction in)
{
    Value x = spv_operand_of(r, in.words[GLSL_FIRST_OPERAND], TYPE_FLOAT, 0);
    unsigned count = x.type->shape.count;
    const Type *exponent = second_result_type(r, in, x.type);
    if (exponent->shape.kind != TYPE_INT || exponent->shape.count != count)
        spv_wrong_shape(r, exponent->id, (Shape){.kind = TYPE_INT, .count = count});
    spv_begin_float(r, in, x.type->shape.ir);
    IrValue *parts = ARENA_ARRAY(r->arena, IrValue, 2 * count);
    for (unsigned i = 0; i < count; i++) {
        IrValue wide = widen(r, x.parts[i]);
        parts[i] = narrow_like(r, ir_op1(&r->b, IR_FREXP_MANT, wide), x.parts[i]);
        parts[count + i] = spv_resize(r, ir_op1(&r->b, IR_FREXP_EXP, wide), 32, exponent->shape.bits, AS_SIGNED);
    }
    define_both(r, in, parts, count);
}

void spv_modf(Reader *r, Instruction in)
{
    Value x = spv_operand_of(r, in.words[GLSL_FIRST_OPERAND], TYPE_FLOAT, 0);
    unsigned count = x.type->shape.count;
    spv_expect_type(r, second_result_type(r, in, x.type), x.type);
    spv_begin_float(r, in, x.type->shape.ir);
    IrValue *parts = ARENA_ARRAY(r->arena, IrValue, 2 * count);
    for (unsigned i = 0; i < count; i++) {
        IrValue whole = parts[count + i] = ir_op1(&r->b, IR_FTRUNC, x.parts[i]);
        IrValue fraction = spv_subtract(r, x.parts[i], whole);
        IrValue is_infinite = spv_has_class(r, x.parts[i], IR_CLASS_INFINITE);
        fraction = ir_op3(&r->b, IR_SELECT, is_infinite, spv_float_like(r, whole, 0), fraction);
        parts[i] = spv_copy_sign(r, fraction, x.parts[i]);
    }
    define_both(r, in, parts, count);
}
