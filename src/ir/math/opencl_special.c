/* The error and gamma functions. All but erf of a b32 work in double precision, whatever their operand. */
#include <math.h>

#include "ir/math/pairs.h"

/* ---- The error function ---- */

/* Of x >= 0. The polynomial interpolates (1 + 2 x) e^(x x) erfc x at 23 Chebyshev nodes of t = (x - 4) / (x + 4), from
 * -1 to 3/4. Past that, at x = 28, the result is 0. */
static IrValue complement(IrBuilder *b, IrValue x)
{
    x = std_limited(b, x, 28);
    IrValue t = std_plus(b, x, -4);
    t = ir_fdiv(b, t, std_plus(b, x, 4));
    IrValue scaled =
        STD_POLYNOMIAL(b, t, 1.2329951186255526, -0.1396211168405629, 0.01537965210262074, 0.06809705425473732,
                       -0.10103906603635213, 0.09373283499679412, -0.06633036581152939, 0.03716751556249286,
                       -0.016197734059115006, 0.005031969755895426, -0.00075777334141333, -0.00019925550755614952,
                       0.000150622243948303, -2.4403169244974074e-05, -1.1224789135154701e-05, 5.7178872846321855e-06,
                       3.0135049944875397e-07, -8.351619688696847e-07, 6.270727157198311e-08, 1.1534943745754157e-07,
                       -7.71541861441783e-09, -1.3670989863347383e-08, -1.8206098680308682e-09);
    scaled = ir_fdiv(b, scaled, STD_POLYNOMIAL(b, x, 1, 2));
    return ir_pair_exp(b, ir_pair_multiply(b, ir_pair(x), ir_pair(std_negated(b, x))), scaled);
}

/* Formula 7.1.26 of Abramowitz and Stegun, whose error is small only beside 1. */
static IrValue rough_complement(IrBuilder *b, IrValue x)
{
    IrValue t = ir_op1(b, IR_FRCP, STD_POLYNOMIAL(b, x, 1, 0.3275911));
    IrValue tail = STD_POLYNOMIAL(b, t, 0, 0.254829592, -0.284496736, 1.421413741, -1.453152027, 1.061405429);
    return std_mul(b, tail, ir_op1(b, IR_FEXP2, std_times(b, std_mul(b, x, x), -1 / STD_LN2)));
}

/* Taylor's series below 1. */
IrValue std_erf(IrBuilder *b, const IrValue *x)
{
    bool is_double = std_is_double(b, x[0]);
    double terms[18], factor = 1;
    for (unsigned n = 0; n < COUNT_OF(terms); factor /= -(double)++n)
        terms[n] = factor / (2 * n + 1);
    IrValue size = std_limited(b, std_magnitude(b, x[0]), 8);
    IrValue series = std_polynomial(b, std_mul(b, size, size), terms, is_double ? COUNT_OF(terms) : 10);
    series = std_mul(b, std_times(b, series, 2 / sqrt(STD_PI)), size);
    IrValue tail = is_double ? complement(b, size) : rough_complement(b, size);
    return ir_copy_sign(b, std_where(b, size, IR_LT, 1, series, std_plus(b, std_negated(b, tail), 1)), x[0]);
}

IrValue std_erfc(IrBuilder *b, const IrValue *x)
{
    IrValue tail = complement(b, std_magnitude(b, ir_float_to(b, x[0], IR_B64)));
    return std_where(b, x[0], IR_LT, 0, std_plus(b, std_negated(b, tail), 2), tail);
}

/* ---- The gamma function ---- */

/* Stirling's series of its logarithm is good from here on. */
enum { STIRLING_START = 10 };

static IrPair stirling(IrBuilder *b, IrPair z)
{
    IrValue inverse = std_inverse(b, z.high);
    IrValue series = STD_POLYNOMIAL(b, std_mul(b, inverse, inverse), 1. / 12, -1. / 360, 1. / 1260, -1. / 1680,
                                    1. / 1188, -691. / 360360, 1. / 156, -3617. / 122400, 43867. / 244188);
    IrPair sum = ir_pair_plus(b, ir_pair_log(b, z, true), -1);
    sum = ir_pair_multiply(b, sum, ir_pair_plus(b, z, -0.5));
    sum = ir_pair_add(b, sum, ir_pair(std_mul(b, series, inverse)));
    /* (ln 2 pi - 1) / 2 */
    return ir_pair_add(b, sum, ir_pair_constant(b, 0x1.d67f1c864beb5p-1 - 0.5, -0x1.65b5a1b7ff5dfp-55));
}

/* The function's magnitude is e^power / divisor. */
typedef struct Gamma {
    IrPair power, divisor;
} Gamma;

/* A small operand steps up by gamma(a + 1) = a gamma(a). A negative one is reflected, by
 * |gamma(-a)| = pi / |a gamma(a) sin pi a|, unless it is so near 0 that its sign makes no difference. */
static Gamma split_gamma(IrBuilder *b, IrValue x)
{
    IrValue size = std_magnitude(b, x), is_small = ir_float_compare_with(b, IR_LT, size, STIRLING_START);
    IrPair a = ir_pair(size), steps = ir_pair_plus(b, a, 1);
    for (unsigned i = 2; i < STIRLING_START; i++)
        steps = ir_pair_multiply(b, steps, ir_pair_plus(b, a, i));
    IrPair power = stirling(b, ir_pair_either(b, is_small, ir_pair_plus(b, a, STIRLING_START), a));
    IrPair divisor = ir_pair_multiply(b, steps, a);
    divisor = ir_pair_either(b, is_small, divisor, ir_pair(ir_float(b, IR_B64, 1)));

    IrValue sine = std_times(b, std_magnitude(b, std_sinpi(b, &size)), 1 / STD_PI);
    IrPair reflected = ir_pair_divide(b, ir_pair(std_mul(b, sine, size)), divisor);
    IrValue reflects = ir_float_compare_with(b, IR_LT, x, -0x1p-60), sign = ir_float(b, IR_B64, 1);
    power = ir_pair_multiply(b, power, ir_pair(std_constant_if(b, reflects, -1, sign)));
    return (Gamma){power, ir_pair_either(b, reflects, reflected, divisor)};
}

static IrValue is_whole(IrBuilder *b, IrValue x)
{
    return ir_compare(b, IR_FCMP, IR_EQ, std_floor(b, &x), x);
}

static IrValue is_pole(IrBuilder *b, IrValue x)
{
    IrValue whole = is_whole(b, x);
    return ir_op2(b, IR_AND, whole, ir_float_compare_with(b, IR_LE, x, 0));
}

/* The function is negative where the floor is negative and odd. */
static IrValue is_negative(IrBuilder *b, IrValue x)
{
    IrValue half = std_times(b, std_floor(b, &x), 0.5);
    IrValue is_odd = ir_float_compare_with(b, IR_EQ, ir_op1(b, IR_FFRACT, half), 0.5);
    return ir_op2(b, IR_AND, is_odd, ir_float_compare_with(b, IR_LT, x, 0));
}

IrValue std_tgamma(IrBuilder *b, const IrValue *operands)
{
    IrValue x = ir_float_to(b, operands[0], IR_B64);
    Gamma gamma = split_gamma(b, std_limited(b, x, 200.5));
    IrValue result = ir_pair_exp(b, gamma.power, std_inverse(b, ir_pair_round(b, gamma.divisor)));
    IrValue factorial = ir_op1(b, IR_FROUND, result); /* programs convert the small ones to integers */
    result = std_either(b, is_whole(b, x), factorial, result);
    result = std_either(b, is_negative(b, x), std_negated(b, result), result);
    result = std_constant_if(b, is_pole(b, x), NAN, result);
    return std_where(b, x, IR_EQ, 0, ir_copy_sign(b, ir_float_like(b, x, INFINITY), x), result);
}

IrValue std_lgamma(IrBuilder *b, const IrValue *operands)
{
    IrValue x = ir_float_to(b, operands[0], IR_B64);
    Gamma gamma = split_gamma(b, x);
    IrPair less = ir_pair_log(b, gamma.divisor, true);
    less = ir_pair_multiply(b, less, ir_pair(ir_float(b, IR_B64, -1)));
    IrValue result = ir_pair_add(b, gamma.power, less).high;
    /* Only a NaN operand, a pole or an overflow has left a NaN. */
    IrValue overflows = ir_has_class(b, result, IR_CLASS_NAN);
    result = std_constant_if(b, ir_op2(b, IR_OR, overflows, is_pole(b, x)), INFINITY, result);
    IrValue is_root = ir_float_compare_with(b, IR_EQ, x, 1);
    result = std_constant_if(b, ir_op2(b, IR_OR, is_root, ir_float_compare_with(b, IR_EQ, x, 2)), 0, result);
    return std_either(b, ir_has_class(b, x, IR_CLASS_NAN), x, result);
}

IrValue std_gamma_sign(IrBuilder *b, const IrValue *x)
{
    IrValue sign = ir_op_imm(b, IR_OR, ir_negate(b, ir_count_if(b, is_negative(b, x[0]))), 1), zero = ir_u32(b, 0);
    return std_either(b, is_pole(b, x[0]), zero, sign);
}
