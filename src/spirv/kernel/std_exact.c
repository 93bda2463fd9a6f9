/* The float functions of OpenCL.std that need no series: they are exact, or a few roundings from it, at every width. */
#include <math.h>

#include "spirv/kernel/std.h"

IrValue std_polynomial(Reader *r, IrValue x, const double *c, size_t count)
{
    IrValue sum = spv_float_like(r, x, c[count - 1]);
    for (size_t i = count - 1; i--;)
        sum = ir_op3(&r->b, IR_FFMA, sum, x, spv_float_like(r, x, c[i]));
    return sum;
}

/* ---- Division ---- */

static bool has_exact_reciprocal(const IrBuilder *b, IrValue y)
{
    int exponent = 0;
    double value = ir_is_const(b, y) ? ir_float_value(ir_type(b, y), ir_const_bits(ir_node(b, y))) : 0;
    return fabs(frexp(value, &exponent)) == 0.5 && exponent > -100 && exponent < 100;
}

/* The mantissas are divided, so that the reciprocal neither overflows nor loses bits. */
IrValue spv_kernel_divide(Reader *r, IrValue x, IrValue y)
{
    IrBuilder *b = &r->b;
    IrType type = ir_type(b, x);
    if (type == IR_B16) {
        IrValue inverse = ir_op1(b, IR_FRCP, spv_float_to(r, y, IR_B32));
        return spv_float_to(r, std_mul(r, spv_float_to(r, x, IR_B32), inverse), type);
    }
    if (!(b->float_flags & IR_EXACT) || has_exact_reciprocal(b, y))
        return ir_fdiv(b, x, y);
    IrValue dividend = ir_op1(b, IR_FREXP_MANT, x), divisor = ir_op1(b, IR_FREXP_MANT, y);
    IrValue quotient =
        type == IR_B64 ? ir_fdiv(b, dividend, divisor) : std_mul(r, dividend, ir_op1(b, IR_FRCP, divisor));
    IrValue exponent = ir_op1(b, IR_FREXP_EXP, x);
    return ir_op2(b, IR_LDEXP, quotient, ir_op2(b, IR_ISUB, exponent, ir_op1(b, IR_FREXP_EXP, y)));
}

IrValue std_divide(Reader *r, const IrValue *x)
{
    return spv_kernel_divide(r, x[0], x[1]);
}

IrValue std_recip(Reader *r, const IrValue *x)
{
    return ir_refined(&r->b, IR_FRCP, x[0]);
}

/* Long division of the mantissas, a few bits a trip. Each step's quotient is small, so its remainder is exact. */
static IrValue remainder_of_magnitudes(Reader *r, IrValue x, IrValue y, IrValue is_needed)
{
    enum { STEP_BITS = 12 };
    IrBuilder *b = &r->b;
    IrValue divisor = ir_op1(b, IR_FREXP_MANT, y), inverse = ir_op1(b, IR_FRCP, divisor);
    IrValue exponent = ir_op1(b, IR_FREXP_EXP, y), distance = ir_op2(b, IR_ISUB, ir_op1(b, IR_FREXP_EXP, x), exponent);
    IrVariable rest = ir_new_variable(b, ir_type(b, x)), bits_left = ir_new_variable(b, IR_B32);
    ir_set(b, rest, ir_op1(b, IR_FREXP_MANT, x));
    ir_set(b, bits_left, std_either(r, is_needed, distance, spv_u32(r, 0)));

    IrLabel done = ir_begin_block(b);
    ir_begin_loop(b, (IrVariable[]){rest, bits_left}, 2, IR_PREFER_BRANCH);
    IrValue step = ir_op_imm(b, IR_UMIN, ir_get(b, bits_left), STEP_BITS);
    IrValue scaled = ir_op2(b, IR_LDEXP, ir_get(b, rest), step);
    IrValue quotient = ir_op1(b, IR_FROUND, std_mul(r, scaled, inverse));
    IrValue left = ir_op3(b, IR_FFMA, std_negated(r, quotient), divisor, scaled);
    ir_set(b, rest, std_where(r, left, IR_LT, 0, std_add(r, left, divisor), left));
    ir_set(b, bits_left, ir_op2(b, IR_ISUB, ir_get(b, bits_left), step));
    ir_begin_if(b, ir_icmp_imm(b, IR_EQ, ir_get(b, bits_left), 0), 0);
    ir_break(b, done);
    ir_end(b);
    ir_end(b);
    ir_end(b);
    IrValue result = ir_op2(b, IR_LDEXP, ir_get(b, rest), exponent);
    ir_forget(b, rest, 2);
    return result;
}

IrValue spv_exact_remainder(Reader *r, IrValue x, IrValue y)
{
    IrBuilder *b = &r->b;
    if (ir_type(b, x) == IR_B16) {
        x = spv_float_to(r, x, IR_B32);
        return spv_float_to(r, spv_exact_remainder(r, x, spv_float_to(r, y, IR_B32)), IR_B16);
    }
    b->float_flags = IR_STRICT;
    IrValue dividend = std_magnitude(r, x), divisor = std_magnitude(r, y);
    IrValue is_undefined = spv_has_class(r, x, IR_CLASS_NAN | IR_CLASS_INFINITE);
    is_undefined = ir_op2(b, IR_OR, is_undefined, spv_has_class(r, y, IR_CLASS_NAN | IR_CLASS_ZERO));
    IrValue is_larger = ir_compare(b, IR_FCMP, IR_GE, dividend, divisor);
    IrValue is_needed = ir_op2(b, IR_AND, is_larger, ir_op1(b, IR_NOT, is_undefined));
    IrValue rest = spv_copy_sign(r, remainder_of_magnitudes(r, dividend, divisor, is_needed), x);
    return std_constant_if(r, is_undefined, NAN, std_either(r, is_larger, rest, x));
}

IrValue std_fmod(Reader *r, const IrValue *x)
{
    return spv_exact_remainder(r, x[0], x[1]);
}

IrValue std_sqrt(Reader *r, const IrValue *x)
{
    return ir_refined(&r->b, IR_FSQRT, x[0]);
}

IrValue std_rsqrt(Reader *r, const IrValue *x)
{
    return ir_refined(&r->b, IR_FRSQ, x[0]);
}

/* ---- The parts of a number ---- */

IrValue std_copysign(Reader *r, const IrValue *x)
{
    return spv_copy_sign(r, x[0], x[1]);
}

IrValue std_floor(Reader *r, const IrValue *x)
{
    return ir_op1(&r->b, IR_FFLOOR, x[0]);
}

IrValue std_trunc(Reader *r, const IrValue *x)
{
    return ir_op1(&r->b, IR_FTRUNC, x[0]);
}

IrValue std_fract(Reader *r, const IrValue *x)
{
    IrValue zero = spv_copy_sign(r, spv_float_like(r, x[0], 0), x[0]);
    IrValue is_plain = spv_has_class(r, x[0], IR_CLASS_INFINITE | IR_CLASS_ZERO);
    return std_either(r, is_plain, zero, ir_op1(&r->b, IR_FFRACT, x[0]));
}

IrValue std_modf(Reader *r, const IrValue *x)
{
    IrValue rest = spv_subtract(r, x[0], std_trunc(r, x));
    return spv_copy_sign(r, std_constant_if(r, spv_has_class(r, x[0], IR_CLASS_INFINITE), 0, rest), x[0]);
}

IrValue std_round(Reader *r, const IrValue *x)
{
    IrValue size = std_magnitude(r, x[0]), whole = std_trunc(r, &size), next = std_plus(r, whole, 1);
    return spv_copy_sign(r, std_where(r, spv_subtract(r, size, whole), IR_GE, 0.5, next, whole), x[0]);
}

IrValue std_frexp(Reader *r, const IrValue *x)
{
    return ir_op1(&r->b, IR_FREXP_MANT, x[0]);
}

IrValue std_frexp_exponent(Reader *r, const IrValue *x)
{
    return ir_op1(&r->b, IR_FREXP_EXP, x[0]);
}

IrValue std_ldexp(Reader *r, const IrValue *x)
{
    return ir_op2(&r->b, IR_LDEXP, x[0], x[1]);
}

IrValue std_ilogb(Reader *r, const IrValue *x)
{
    IrValue exponent = ir_op_imm(&r->b, IR_ISUB, std_frexp_exponent(r, x), 1);
    exponent = std_where(r, x[0], IR_EQ, 0, spv_u32(r, INT32_MIN), exponent);
    IrValue is_special = spv_has_class(r, x[0], IR_CLASS_NAN | IR_CLASS_INFINITE);
    return std_either(r, is_special, spv_u32(r, INT32_MAX), exponent);
}

IrValue std_logb(Reader *r, const IrValue *x)
{
    IrValue exponent = std_plus(r, ir_op_as(&r->b, IR_I2F, ir_type(&r->b, x[0]), std_frexp_exponent(r, x)), -1);
    exponent = std_constant_if(r, spv_has_class(r, x[0], IR_CLASS_ZERO), -INFINITY, exponent);
    IrValue is_special = spv_has_class(r, x[0], IR_CLASS_NAN | IR_CLASS_INFINITE);
    return std_either(r, is_special, std_magnitude(r, x[0]), exponent);
}

/* Neighbouring floats of one sign have neighbouring bits. */
IrValue std_nextafter(Reader *r, const IrValue *x)
{
    IrBuilder *b = &r->b;
    IrType type = ir_type(b, x[0]);
    IrValue rises = ir_compare(b, IR_FCMP, IR_LT, x[0], x[1]);
    IrValue grows = ir_op2(b, IR_XOR, rises, spv_float_compare_with(r, IR_LT, x[0], 0));
    IrValue bits = type == IR_B16 ? spv_pack_fields(r, x, 1, 16) : x[0], above = ir_op_imm(b, IR_IADD, bits, 1);
    IrValue next = std_either(r, grows, above, ir_op_imm(b, IR_ISUB, bits, 1));
    if (type == IR_B16)
        next = ir_half(b, next, 0);
    next = std_where(r, x[0], IR_EQ, 0, spv_copy_sign(r, ir_const(b, type, 1), x[1]), next);
    next = std_either(r, ir_compare(b, IR_FCMP, IR_EQ, x[0], x[1]), x[1], next);
    return std_constant_if(r, ir_compare(b, IR_FCMP, IR_UNORDERED, x[0], x[1]), NAN, next);
}

/* ---- Comparing ---- */

IrValue std_fdim(Reader *r, const IrValue *x)
{
    IrValue difference = spv_subtract(r, x[0], x[1]);
    return std_constant_if(r, ir_compare(&r->b, IR_FCMP, IR_LE, x[0], x[1]), 0, difference);
}

static IrValue by_magnitude(Reader *r, const IrValue *x, unsigned wins, IrOp tie)
{
    IrBuilder *b = &r->b;
    IrValue first = std_magnitude(r, x[0]), second = std_magnitude(r, x[1]), result = ir_op2(b, tie, x[0], x[1]);
    result = std_either(r, ir_compare(b, IR_FCMP, wins, second, first), x[1], result);
    return std_either(r, ir_compare(b, IR_FCMP, wins, first, second), x[0], result);
}

IrValue std_maxmag(Reader *r, const IrValue *x)
{
    return by_magnitude(r, x, IR_GT, IR_FMAX);
}

IrValue std_minmag(Reader *r, const IrValue *x)
{
    return by_magnitude(r, x, IR_LT, IR_FMIN);
}

/* ---- The common functions ---- */

IrValue std_fclamp(Reader *r, const IrValue *x)
{
    return ir_op2(&r->b, IR_FMIN, ir_op2(&r->b, IR_FMAX, x[0], x[1]), x[2]);
}

IrValue std_degrees(Reader *r, const IrValue *x)
{
    return std_times(r, x[0], 180 / STD_PI);
}

IrValue std_radians(Reader *r, const IrValue *x)
{
    return std_times(r, x[0], STD_PI / 180);
}

IrValue std_mix(Reader *r, const IrValue *x)
{
    return ir_op3(&r->b, IR_FFMA, spv_subtract(r, x[1], x[0]), x[2], x[0]);
}

IrValue std_step(Reader *r, const IrValue *x)
{
    IrValue one = spv_float_like(r, x[0], 1);
    return std_constant_if(r, ir_compare(&r->b, IR_FCMP, IR_LT, x[1], x[0]), 0, one);
}

IrValue std_smoothstep(Reader *r, const IrValue *x)
{
    IrValue along = spv_subtract(r, x[2], x[0]);
    IrValue t = ir_op1(&r->b, IR_FSAT, spv_kernel_divide(r, along, spv_subtract(r, x[1], x[0])));
    IrValue square = std_mul(r, t, t);
    return std_mul(r, square, STD_POLYNOMIAL(r, t, 3, -2));
}

IrValue std_sign(Reader *r, const IrValue *x)
{
    IrValue unit = spv_copy_sign(r, spv_float_like(r, x[0], 1), x[0]);
    IrValue result = std_where(r, x[0], IR_EQ, 0, x[0], unit);
    return std_constant_if(r, spv_has_class(r, x[0], IR_CLASS_NAN), 0, result);
}
