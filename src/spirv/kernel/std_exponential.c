/* Exponentials, logarithms and what is made of them, in single precision and within OpenCL's bounds.
 *
 * The hardware's exp2 and log2 are good to one unit in the last place. The work is in giving exp2 an operand that has
 * not lost bits. Where a logarithm must have more than 24 of them, it is summed in double precision. */
#include <math.h>

#include "spirv/kernel/std.h"

static IrValue wide(Reader *r, IrValue x)
{
    return spv_float_to(r, x, IR_B64);
}

static IrValue narrow(Reader *r, IrValue x)
{
    return spv_float_to(r, x, IR_B32);
}

/* Keeps a NaN, as the hardware's minimum and maximum do not. */
static IrValue limited(Reader *r, IrValue x, double limit)
{
    IrValue bound = spv_copy_sign(r, spv_float_like(r, x, limit), x);
    return std_where(r, std_magnitude(r, x), IR_GT, limit, bound, x);
}

/* ---- Exponentials ---- */

/* 2 to the power of whole + fraction + bias. */
static IrValue power_of_two(Reader *r, IrValue whole, IrValue fraction, int bias)
{
    IrValue exponent = ir_op_imm(&r->b, IR_IADD, ir_op1(&r->b, IR_F2I, whole), (uint32_t)bias);
    return ir_op2(&r->b, IR_LDEXP, ir_op1(&r->b, IR_FEXP2, fraction), exponent);
}

/* 2 to the power of x * factor + bias. A fused step takes the whole part off the exact product. */
static IrValue exponential(Reader *r, IrValue x, double factor, int bias)
{
    x = limited(r, x, 200);
    IrValue whole = ir_op1(&r->b, IR_FROUND, std_times(r, x, factor));
    IrValue fraction = std_times_plus(r, x, (float)factor, std_negated(r, whole));
    return power_of_two(r, whole, std_times_plus(r, x, factor - (float)factor, fraction), bias);
}

IrValue std_exp(Reader *r, const IrValue *x)
{
    return exponential(r, x[0], 1 / STD_LN2, 0);
}

IrValue std_exp2(Reader *r, const IrValue *x)
{
    return ir_refined(&r->b, IR_FEXP2, x[0]);
}

IrValue std_exp10(Reader *r, const IrValue *x)
{
    return exponential(r, x[0], STD_LN10 / STD_LN2, 0);
}

/* With x = n ln 2 + t, this is 2^n (e^t - 1) + (2^n - 1), and the series of e^t - 1 cancels nothing. */
IrValue std_expm1(Reader *r, const IrValue *x)
{
    IrBuilder *b = &r->b;
    IrValue near = limited(r, x[0], 20), whole = ir_op1(b, IR_FROUND, std_times(r, near, 1 / STD_LN2));
    IrValue t = std_times_plus(r, whole, (float)STD_LN2 - STD_LN2, std_times_plus(r, whole, -(float)STD_LN2, near));
    IrValue tail = STD_POLYNOMIAL(r, t, 1. / 2, 1. / 6, 1. / 24, 1. / 120, 1. / 720, 1. / 5040, 1. / 40320);
    IrValue series = ir_op3(b, IR_FFMA, std_mul(r, t, t), tail, t), scale = ir_op1(b, IR_F2I, whole);
    scale = ir_op2(b, IR_LDEXP, spv_float_like(r, t, 1), scale);
    IrValue result = ir_op3(b, IR_FFMA, scale, series, std_plus(r, scale, -1));
    return std_where(r, x[0], IR_GT, 20, std_exp(r, x), spv_copy_sign(r, result, x[0]));
}

IrValue std_sinh(Reader *r, const IrValue *x)
{
    IrValue size = std_magnitude(r, x[0]), t = std_expm1(r, &size);
    IrValue near = std_times(r, ir_op3(&r->b, IR_FFMA, t, ir_op1(&r->b, IR_FRCP, std_plus(r, t, 1)), t), 0.5);
    return spv_copy_sign(r, std_where(r, size, IR_GT, 10, exponential(r, size, 1 / STD_LN2, -1), near), x[0]);
}

IrValue std_cosh(Reader *r, const IrValue *x)
{
    IrValue half = exponential(r, std_magnitude(r, x[0]), 1 / STD_LN2, -1);
    return std_times_plus(r, ir_op1(&r->b, IR_FRCP, half), 0.25, half);
}

IrValue std_tanh(Reader *r, const IrValue *x)
{
    IrValue twice = std_times(r, limited(r, std_magnitude(r, x[0]), 10), 2), t = std_expm1(r, &twice);
    IrValue inverse = ir_op1(&r->b, IR_FRCP, std_plus(r, t, 2));
    IrValue near_one = std_times_plus(r, inverse, -2, spv_float_like(r, t, 1));
    return spv_copy_sign(r, std_where(r, t, IR_GT, 4, near_one, std_mul(r, t, inverse)), x[0]);
}

/* Taylor's series below 1, and formula 7.1.26 of Abramowitz and Stegun above. */
IrValue std_erf(Reader *r, const IrValue *x)
{
    IrValue size = limited(r, std_magnitude(r, x[0]), 8), square = std_mul(r, size, size);
    IrValue series = STD_POLYNOMIAL(r, square, 1, -1. / 3, 1. / 10, -1. / 42, 1. / 216, -1. / 1320, 1. / 9360,
                                    -1. / 75600, 1. / 685440, -1. / 6894720);
    series = std_mul(r, std_times(r, series, 2 / sqrt(STD_PI)), size);
    IrValue t = ir_op1(&r->b, IR_FRCP, STD_POLYNOMIAL(r, size, 1, 0.3275911));
    IrValue tail = STD_POLYNOMIAL(r, t, 0, 0.254829592, -0.284496736, 1.421413741, -1.453152027, 1.061405429);
    tail = std_mul(r, tail, ir_op1(&r->b, IR_FEXP2, std_times(r, square, -1 / STD_LN2)));
    return spv_copy_sign(r, std_where(r, size, IR_LT, 1, series, std_plus(r, std_negated(r, tail), 1)), x[0]);
}

/* ---- Logarithms ---- */

IrValue std_log2(Reader *r, const IrValue *x)
{
    return ir_refined(&r->b, IR_FLOG2, x[0]);
}

/* Both parts of the factor are positive, so an infinity stays one. */
static IrValue scaled_log2(Reader *r, const IrValue *x, double factor)
{
    double high = floor(factor * 0x1p24) / 0x1p24;
    IrValue logarithm = std_log2(r, x);
    return std_times_plus(r, logarithm, high, std_times(r, logarithm, factor - high));
}

IrValue std_log(Reader *r, const IrValue *x)
{
    return scaled_log2(r, x, STD_LN2);
}

IrValue std_log10(Reader *r, const IrValue *x)
{
    return scaled_log2(r, x, STD_LN2 / STD_LN10);
}

/* The natural logarithm of a b64, to 38 bits: 2 atanh((m - 1) / (m + 1)), for a mantissa m near 1. */
static IrValue wide_log(Reader *r, IrValue x)
{
    IrBuilder *b = &r->b;
    IrValue exponent = ir_op1(b, IR_FREXP_EXP, std_times(r, x, sqrt(0.5)));
    IrValue m = ir_op2(b, IR_LDEXP, x, ir_negate(b, exponent)), below = std_plus(r, m, -1);
    IrValue s = std_mul(r, below, ir_refined(b, IR_FRCP, std_plus(r, m, 1)));
    IrValue series = STD_POLYNOMIAL(r, std_mul(r, s, s), 2, 2. / 3, 2. / 5, 2. / 7, 2. / 9, 2. / 11, 2. / 13);
    series = std_mul(r, s, series);
    IrValue result = std_times_plus(r, ir_op_as(b, IR_I2F, IR_B64, exponent), STD_LN2, series);
    result = std_where(r, x, IR_EQ, INFINITY, x, result);
    result = std_constant_if(r, spv_float_compare_with(r, IR_EQ, x, 0), -INFINITY, result);
    return std_constant_if(r, spv_float_compare_with(r, IR_LT, x, 0), NAN, result);
}

/* For the odd functions that are x itself to single precision, where even a b64 of 1 + x would lose bits. */
static IrValue unless_tiny(Reader *r, IrValue x, IrValue result)
{
    return std_where(r, std_magnitude(r, x), IR_LT, 0x1p-25, x, result);
}

IrValue std_log1p(Reader *r, const IrValue *x)
{
    return unless_tiny(r, x[0], narrow(r, wide_log(r, std_plus(r, wide(r, x[0]), 1))));
}

/* log(x + sqrt(x x + offset)) */
static IrValue area(Reader *r, IrValue x, double offset)
{
    IrValue root = ir_refined(&r->b, IR_FSQRT, std_plus(r, std_mul(r, x, x), offset));
    return narrow(r, wide_log(r, std_add(r, x, root)));
}

IrValue std_asinh(Reader *r, const IrValue *x)
{
    return unless_tiny(r, x[0], spv_copy_sign(r, area(r, wide(r, std_magnitude(r, x[0])), 1), x[0]));
}

IrValue std_acosh(Reader *r, const IrValue *x)
{
    IrValue result = area(r, wide(r, x[0]), -1);
    return std_constant_if(r, spv_float_compare_with(r, IR_LT, x[0], 1), NAN, result);
}

IrValue std_atanh(Reader *r, const IrValue *x)
{
    IrValue t = wide(r, x[0]), inverse = ir_refined(&r->b, IR_FRCP, std_plus(r, std_negated(r, t), 1));
    return unless_tiny(r, x[0], narrow(r, std_times(r, wide_log(r, std_mul(r, std_plus(r, t, 1), inverse)), 0.5)));
}

/* ---- Powers ---- */

/* |x| to the power of a b64. */
static IrValue power_of_magnitude(Reader *r, IrValue x, IrValue y)
{
    IrValue logarithm = std_times(r, wide_log(r, wide(r, std_magnitude(r, x))), 1 / STD_LN2);
    IrValue power = limited(r, std_mul(r, logarithm, y), 200), whole = ir_op1(&r->b, IR_FROUND, power);
    return power_of_two(r, whole, narrow(r, spv_subtract(r, power, whole)), 0);
}

static IrValue with_sign_if(Reader *r, IrValue is_odd, IrValue result, IrValue x)
{
    return std_either(r, is_odd, spv_copy_sign(r, result, x), result);
}

static IrValue is_odd_integer(Reader *r, IrValue n)
{
    return ir_icmp_imm(&r->b, IR_NE, ir_op_imm(&r->b, IR_AND, n, 1), 0);
}

IrValue std_powr(Reader *r, const IrValue *x)
{
    IrValue result = power_of_magnitude(r, x[0], wide(r, x[1]));
    return std_constant_if(r, spv_float_compare_with(r, IR_LT, x[0], 0), NAN, result);
}

IrValue std_pow(Reader *r, const IrValue *x)
{
    enum { NEGATIVE_FINITE = IR_CLASS_NEGATIVE & (IR_CLASS_NORMAL | IR_CLASS_DENORMAL) };
    IrBuilder *b = &r->b;
    IrValue result = power_of_magnitude(r, x[0], wide(r, x[1]));
    IrValue is_unit = spv_float_compare_with(r, IR_EQ, std_magnitude(r, x[0]), 1);
    result = std_constant_if(r, is_unit, 1, result);
    IrValue is_odd = spv_float_compare_with(r, IR_EQ, ir_op1(b, IR_FFRACT, std_times(r, x[1], 0.5)), 0.5);
    result = with_sign_if(r, is_odd, result, x[0]);
    IrValue is_not_whole = ir_compare(b, IR_FCMP, IR_NE | IR_UNORDERED, std_trunc(r, &x[1]), x[1]);
    result = std_constant_if(r, ir_op2(b, IR_AND, is_not_whole, spv_has_class(r, x[0], NEGATIVE_FINITE)), NAN, result);
    return std_constant_if(r, spv_float_compare_with(r, IR_EQ, x[1], 0), 1, result);
}

IrValue std_pown(Reader *r, const IrValue *x)
{
    IrValue result = power_of_magnitude(r, x[0], ir_op_as(&r->b, IR_I2F, IR_B64, x[1]));
    result = with_sign_if(r, is_odd_integer(r, x[1]), result, x[0]);
    return std_constant_if(r, ir_icmp_imm(&r->b, IR_EQ, x[1], 0), 1, result);
}

IrValue std_rootn(Reader *r, const IrValue *x)
{
    IrBuilder *b = &r->b;
    IrValue result = power_of_magnitude(r, x[0], ir_refined(b, IR_FRCP, ir_op_as(b, IR_I2F, IR_B64, x[1])));
    IrValue is_odd = is_odd_integer(r, x[1]), is_negative = spv_float_compare_with(r, IR_LT, x[0], 0);
    result = with_sign_if(r, is_odd, result, x[0]);
    result = std_constant_if(r, ir_op2(b, IR_AND, is_negative, ir_op1(b, IR_NOT, is_odd)), NAN, result);
    return std_constant_if(r, ir_icmp_imm(b, IR_EQ, x[1], 0), NAN, result);
}

IrValue std_cbrt(Reader *r, const IrValue *x)
{
    return spv_copy_sign(r, power_of_magnitude(r, x[0], ir_float(&r->b, IR_B64, 1. / 3)), x[0]);
}

IrValue std_hypot(Reader *r, const IrValue *x)
{
    IrValue length = std_length_of(r, x, 2), is_infinite = spv_has_class(r, x[0], IR_CLASS_INFINITE);
    is_infinite = ir_op2(&r->b, IR_OR, is_infinite, spv_has_class(r, x[1], IR_CLASS_INFINITE));
    return std_constant_if(r, is_infinite, INFINITY, length);
}

/* ---- As the hardware has them ---- */

IrValue std_native_exp(Reader *r, const IrValue *x)
{
    return ir_op1(&r->b, IR_FEXP2, std_times(r, x[0], 1 / STD_LN2));
}

IrValue std_native_exp10(Reader *r, const IrValue *x)
{
    return ir_op1(&r->b, IR_FEXP2, std_times(r, x[0], STD_LN10 / STD_LN2));
}

IrValue std_native_log(Reader *r, const IrValue *x)
{
    return std_times(r, ir_op1(&r->b, IR_FLOG2, x[0]), STD_LN2);
}

IrValue std_native_log10(Reader *r, const IrValue *x)
{
    return std_times(r, ir_op1(&r->b, IR_FLOG2, x[0]), STD_LN2 / STD_LN10);
}

IrValue std_native_powr(Reader *r, const IrValue *x)
{
    return ir_op1(&r->b, IR_FEXP2, std_mul(r, ir_op1(&r->b, IR_FLOG2, x[0]), x[1]));
}

IrValue std_native_divide(Reader *r, const IrValue *x)
{
    return std_mul(r, x[0], ir_op1(&r->b, IR_FRCP, x[1]));
}
