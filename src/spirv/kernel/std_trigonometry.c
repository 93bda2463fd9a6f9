/* Circular functions in single precision, within OpenCL's bounds for every operand. Each takes whole quarter turns off
 * its angle, or brings its ratio below a half, and sums Taylor's series of the rest. */
#include <math.h>

#include "spirv/kernel/std.h"

/* An angle, as whole quarter turns and at most about an eighth of a turn more, in radians. */
typedef struct Angle {
    IrValue quarters, rest;
} Angle;

/* Three floats that add up to a quarter turn keep the rest good to 24 bits below this. */
enum { LARGE_ANGLE = 1 << 14 };

static Angle reduce_small(Reader *r, IrValue size)
{
    static const double quarter_turn[] = {0x1.921fb6p+0, -0x1.777a5cp-25, -0x1.ee59dap-50};
    IrValue quarters = ir_op1(&r->b, IR_FROUND, std_times(r, size, 2 / STD_PI));
    for (size_t i = 0; i < COUNT_OF(quarter_turn); i++)
        size = std_times_plus(r, quarters, -quarter_turn[i], size);
    return (Angle){ir_op1(&r->b, IR_F2I, quarters), size};
}

/* The integer mantissa times just those 96 bits of 2 / pi that give neither whole turns nor too little to matter. */
static Angle reduce_large(Reader *r, IrValue size)
{
    static const uint32_t two_over_pi[] = {0,          0xa2f9836e, 0x4e441529, 0xfc2757d1,
                                           0xf534ddc0, 0xdb629599, 0x3c439041, 0xfe5163ab};
    enum { EXPONENT_AT_START = 127 + 23 + 2 - 32 };
    IrBuilder *b = &r->b;
    IrValue mantissa = ir_op_imm(b, IR_OR, ir_op_imm(b, IR_AND, size, low_bits(23)), 1 << 23);
    IrValue first_bit = ir_op_imm(b, IR_ISUB, ir_op_imm(b, IR_SHR, size, 23), EXPONENT_AT_START);
    IrValue first_word = ir_op_imm(b, IR_SHR, first_bit, 5), shift = ir_op_imm(b, IR_AND, first_bit, 31);
    IrValue table[COUNT_OF(two_over_pi)], words[4], window[3];
    for (size_t i = 0; i < COUNT_OF(table); i++)
        table[i] = spv_u32(r, two_over_pi[i]);
    for (size_t i = 0; i < COUNT_OF(words); i++)
        words[i] = spv_choose(r, table + i, COUNT_OF(table) - 3, first_word);
    for (size_t i = 0; i < COUNT_OF(window); i++)
        window[i] = spv_dword(r, ir_op2(b, IR_SHL, ir_join(b, words[i + 1], words[i]), shift), 1);

    IrValue upper = ir_join(b, window[1], window[0]), lower = ir_op2(b, IR_UMUL_HI, mantissa, window[2]);
    IrValue turns = ir_op2(b, IR_IMUL, upper, ir_zero_extend(b, mantissa));
    turns = ir_op2(b, IR_IADD, turns, ir_zero_extend(b, lower));
    IrValue quarters = ir_op_imm(b, IR_SHR, ir_op_imm(b, IR_IADD, spv_dword(r, turns, 1), 1 << 29), 30);
    IrValue rest =
        ir_convert(b, ir_op_imm(b, IR_SHL, turns, 2), IR_SIGNED_NUMBER, IR_FLOAT_NUMBER, IR_B64, IR_ROUND_DEFAULT);
    return (Angle){quarters, spv_float_to(r, std_times(r, rest, STD_PI * 0x1p-65), IR_B32)};
}

/* Of |x|. Infinities and NaNs go the small way, which makes NaNs of them. */
static Angle reduce(Reader *r, IrValue x)
{
    IrBuilder *b = &r->b;
    IrValue size = std_magnitude(r, x);
    Angle angle = reduce_small(r, size);
    IrValue is_large = spv_float_compare_with(r, IR_GE, size, LARGE_ANGLE);
    is_large = ir_known(b, ir_op2(b, IR_AND, is_large, spv_float_compare_with(r, IR_LT, size, INFINITY)));
    if (ir_is_const(b, is_large))
        return spv_const_bits(r, is_large) ? reduce_large(r, size) : angle;
    IrVariable quarters = ir_new_variable(b, IR_B32), rest = ir_new_variable(b, IR_B32);
    ir_set(b, quarters, angle.quarters);
    ir_set(b, rest, angle.rest);
    ir_begin_if(b, is_large, IR_PREFER_BRANCH);
    angle = reduce_large(r, size);
    ir_set(b, quarters, angle.quarters);
    ir_set(b, rest, angle.rest);
    ir_end(b);
    angle = (Angle){ir_get(b, quarters), ir_get(b, rest)};
    ir_forget(b, quarters, 2);
    return angle;
}

static IrValue small_sine(Reader *r, IrValue t)
{
    IrValue square = std_mul(r, t, t), tail = STD_POLYNOMIAL(r, square, -1. / 6, 1. / 120, -1. / 5040, 1. / 362880);
    return ir_op3(&r->b, IR_FFMA, std_mul(r, square, tail), t, t);
}

static IrValue small_cosine(Reader *r, IrValue t)
{
    return STD_POLYNOMIAL(r, std_mul(r, t, t), 1, -1. / 2, 1. / 24, -1. / 720, 1. / 40320, -1. / 3628800);
}

static IrValue flip_sign(Reader *r, IrValue x, IrValue top_bit)
{
    return ir_op2(&r->b, IR_XOR, x, ir_op_imm(&r->b, IR_AND, top_bit, 1u << 31));
}

static IrValue is_odd(Reader *r, IrValue quarters)
{
    return ir_icmp_imm(&r->b, IR_NE, ir_op_imm(&r->b, IR_AND, quarters, 1), 0);
}

static IrValue sine(Reader *r, Angle angle, unsigned more_quarters)
{
    IrValue quarters = ir_op_imm(&r->b, IR_IADD, angle.quarters, more_quarters);
    IrValue even = small_sine(r, angle.rest), odd = small_cosine(r, angle.rest);
    IrValue result = std_either(r, is_odd(r, quarters), odd, even);
    return flip_sign(r, result, ir_op_imm(&r->b, IR_SHL, quarters, 30));
}

IrValue std_sin(Reader *r, const IrValue *x)
{
    return flip_sign(r, sine(r, reduce(r, x[0]), 0), x[0]);
}

IrValue std_cos(Reader *r, const IrValue *x)
{
    return sine(r, reduce(r, x[0]), 1);
}

/* Rounded almost correctly, for a divisor of moderate size. */
static IrValue quotient(Reader *r, IrValue x, IrValue y)
{
    IrValue inverse = ir_op1(&r->b, IR_FRCP, y), rough = std_mul(r, x, inverse);
    return ir_op3(&r->b, IR_FFMA, ir_op3(&r->b, IR_FFMA, std_negated(r, rough), y, x), inverse, rough);
}

IrValue std_tan(Reader *r, const IrValue *x)
{
    Angle angle = reduce(r, x[0]);
    IrValue s = small_sine(r, angle.rest), c = small_cosine(r, angle.rest), odd = is_odd(r, angle.quarters);
    IrValue dividend = std_either(r, odd, std_negated(r, c), s);
    return flip_sign(r, quotient(r, dividend, std_either(r, odd, s, c)), x[0]);
}

/* Of |x| half turns, where the reduction is exact. */
static Angle reduce_half_turns(Reader *r, IrValue x)
{
    IrValue size = std_magnitude(r, x), half = std_times(r, size, 0.5);
    size = std_times_plus(r, std_floor(r, &half), -2, size);
    IrValue quarters = ir_op1(&r->b, IR_FROUND, std_times(r, size, 2));
    IrValue rest = std_times(r, std_times_plus(r, quarters, -0.5, size), STD_PI);
    return (Angle){ir_op1(&r->b, IR_F2I, quarters), rest};
}

/* Adding 0 gives each zero the sign that OpenCL asks for. */
IrValue std_sinpi(Reader *r, const IrValue *x)
{
    return flip_sign(r, std_plus(r, sine(r, reduce_half_turns(r, x[0]), 0), 0), x[0]);
}

IrValue std_cospi(Reader *r, const IrValue *x)
{
    return std_plus(r, sine(r, reduce_half_turns(r, x[0]), 1), 0);
}

/* ---- Inverses ---- */

/* The angle of (x, y) as a b32, times `unit`. The operands are b32 or b64, and the larger has a moderate size. */
static IrValue angle_of(Reader *r, IrValue y, IrValue x, double unit)
{
    IrBuilder *b = &r->b;
    IrValue across = std_magnitude(r, x), up = std_magnitude(r, y),
            is_steep = ir_compare(b, IR_FCMP, IR_GT, up, across);
    IrValue low = std_either(r, is_steep, across, up), high = std_either(r, is_steep, up, across);
    IrValue is_diagonal = ir_compare(b, IR_FCMP, IR_GT, low, std_times(r, high, 0.5));
    IrValue dividend = std_either(r, is_diagonal, spv_subtract(r, low, high), low);
    IrValue t = quotient(r, dividend, std_either(r, is_diagonal, std_add(r, low, high), high));
    IrValue square = std_mul(r, t, t);
    IrValue tail = STD_POLYNOMIAL(r, square, -1. / 3, 1. / 5, -1. / 7, 1. / 9, -1. / 11, 1. / 13, -1. / 15, 1. / 17,
                                  -1. / 19, 1. / 21, -1. / 23);
    IrValue angle = std_times(r, ir_op3(b, IR_FFMA, std_mul(r, square, tail), t, t), unit);
    angle = std_either(r, is_diagonal, std_plus(r, angle, STD_PI / 4 * unit), angle);
    angle = std_either(r, is_steep, std_plus(r, std_negated(r, angle), STD_PI / 2 * unit), angle);
    IrValue is_behind = spv_top_bit(r, x, ir_bits(ir_type(b, x)));
    angle = std_either(r, is_behind, std_plus(r, std_negated(r, angle), STD_PI * unit), angle);
    return spv_float_to(r, spv_copy_sign(r, angle, y), IR_B32);
}

static IrValue arc_tangent(Reader *r, IrValue x, double unit)
{
    IrValue bound = spv_copy_sign(r, spv_float_like(r, x, 0x1p60), x);
    x = std_where(r, std_magnitude(r, x), IR_GT, 0x1p60, bound, x);
    return angle_of(r, x, spv_float_like(r, x, 1), unit);
}

static IrValue arc_tangent_2(Reader *r, const IrValue *x, double unit)
{
    IrValue scaled[2];
    std_scale_to_unit(r, x, 2, scaled);
    IrValue is_origin = spv_float_compare_with(r, IR_EQ, scaled[0], 0);
    is_origin = ir_op2(&r->b, IR_AND, is_origin, spv_float_compare_with(r, IR_EQ, scaled[1], 0));
    IrValue on_axis = spv_copy_sign(r, spv_float_like(r, x[1], 1), x[1]);
    return angle_of(r, scaled[0], std_either(r, is_origin, on_axis, scaled[1]), unit);
}

static IrValue arc_sine(Reader *r, IrValue x, bool of_cosine, double unit)
{
    x = spv_float_to(r, x, IR_B64);
    IrValue other = ir_refined(&r->b, IR_FSQRT, std_plus(r, std_negated(r, std_mul(r, x, x)), 1));
    return of_cosine ? angle_of(r, other, x, unit) : angle_of(r, x, other, unit);
}

IrValue std_atan(Reader *r, const IrValue *x)
{
    return arc_tangent(r, x[0], 1);
}

IrValue std_atanpi(Reader *r, const IrValue *x)
{
    return arc_tangent(r, x[0], 1 / STD_PI);
}

IrValue std_atan2(Reader *r, const IrValue *x)
{
    return arc_tangent_2(r, x, 1);
}

IrValue std_atan2pi(Reader *r, const IrValue *x)
{
    return arc_tangent_2(r, x, 1 / STD_PI);
}

IrValue std_asin(Reader *r, const IrValue *x)
{
    return arc_sine(r, x[0], false, 1);
}

IrValue std_asinpi(Reader *r, const IrValue *x)
{
    return arc_sine(r, x[0], false, 1 / STD_PI);
}

IrValue std_acos(Reader *r, const IrValue *x)
{
    return arc_sine(r, x[0], true, 1);
}

IrValue std_acospi(Reader *r, const IrValue *x)
{
    return arc_sine(r, x[0], true, 1 / STD_PI);
}

/* ---- As the hardware has them ---- */

static IrValue of_turns(Reader *r, IrOp op, IrValue x)
{
    return ir_op1(&r->b, op, std_times(r, x, 0.5 / STD_PI));
}

IrValue std_native_sin(Reader *r, const IrValue *x)
{
    return of_turns(r, IR_FSIN, x[0]);
}

IrValue std_native_cos(Reader *r, const IrValue *x)
{
    return of_turns(r, IR_FCOS, x[0]);
}

IrValue std_native_tan(Reader *r, const IrValue *x)
{
    IrValue s = std_native_sin(r, x);
    return std_native_divide(r, (IrValue[]){s, std_native_cos(r, x)});
}
