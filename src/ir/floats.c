/* Conversions between doubles and the bits of each float format. */
#include "ir/floats.h"

#include <math.h>

static double half_value(uint64_t bits)
{
    int exponent = (int)(bits >> 10 & 31);
    double mantissa = (double)(bits & 0x3ff);
    double magnitude = exponent == 31  ? (mantissa == 0 ? INFINITY : NAN)
                       : exponent == 0 ? mantissa * 0x1p-24
                                       : (mantissa + 1024) * 0x1p-25 * (1 << exponent);
    return bits & 0x8000 ? -magnitude : magnitude;
}

double ir_float_value(IrType type, uint64_t bits)
{
    if (type == IR_B16)
        return half_value(bits);
    if (type == IR_B32) {
        float value;
        memcpy(&value, &(uint32_t){(uint32_t)bits}, sizeof value);
        return value;
    }
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

uint64_t ir_float_bits(IrType type, double value, bool toward_zero)
{
    unsigned mantissa_bits = ir_mantissa_bits(type);
    uint64_t infinity = ir_infinity_bits(type), wide;
    if (isnan(value))
        return infinity | UINT64_C(1) << (mantissa_bits - 1);
    memcpy(&wide, &value, sizeof wide);
    if (type == IR_B64)
        return wide;
    uint64_t sign = wide >> 63 ? ir_sign_bit(type) : 0;
    if (isinf(value))
        return sign | infinity;

    int exponent = (int)(wide >> 52 & 0x7ff) - 1023 + ir_exponent_bias(type);
    unsigned dropped = 52 - mantissa_bits + (unsigned)MAX(1 - exponent, 0);
    if (dropped > 53)
        return sign;
    uint64_t significand = (wide & low_bits(52)) | UINT64_C(1) << 52;
    if (!toward_zero)
        significand += low_bits(dropped - 1) + (significand >> dropped & 1);
    /* The leading one, and a carry out of rounding, add themselves to the exponent. */
    uint64_t magnitude = ((uint64_t)MAX(exponent - 1, 0) << mantissa_bits) + (significand >> dropped);
    return sign | MIN(magnitude, infinity - toward_zero);
}

unsigned ir_float_class(IrType type, uint64_t bits)
{
    uint64_t magnitude = bits & (ir_sign_bit(type) - 1), infinity = ir_infinity_bits(type);
    if (magnitude > infinity)
        return magnitude >> (ir_mantissa_bits(type) - 1) & 1 ? 2 : 1;
    unsigned size = magnitude == infinity  ? IR_CLASS_INFINITE
                    : magnitude & infinity ? IR_CLASS_NORMAL
                    : magnitude            ? IR_CLASS_DENORMAL
                                           : IR_CLASS_ZERO;
    return size & (bits & ir_sign_bit(type) ? IR_CLASS_NEGATIVE : IR_CLASS_POSITIVE);
}
