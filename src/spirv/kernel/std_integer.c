/* The integer functions of OpenCL.std. Narrow operands have room in their b32 for a sum or product to be exact. */
#include "spirv/kernel/std.h"

static IrValue negative(Reader *r, IrValue x)
{
    return ir_icmp_imm(&r->b, IR_LT | IR_SIGNED, x, 0);
}

static IrValue shift_right(Reader *r, IrValue x, unsigned amount, unsigned sign)
{
    return ir_op_imm(&r->b, sign == AS_SIGNED ? IR_SAR : IR_SHR, x, amount);
}

/* The signed bound on the side that x is on. */
static IrValue bound_towards(Reader *r, IrValue x, unsigned bits)
{
    return ir_op_imm(&r->b, IR_XOR, shift_right(r, x, bits - 1, AS_SIGNED), low_bits(bits - 1));
}

IrValue std_min(Reader *r, const IrValue *x, unsigned bits, unsigned sign)
{
    (void)bits;
    return ir_op2(&r->b, sign == AS_SIGNED ? IR_IMIN : IR_UMIN, x[0], x[1]);
}

IrValue std_max(Reader *r, const IrValue *x, unsigned bits, unsigned sign)
{
    (void)bits;
    return ir_op2(&r->b, sign == AS_SIGNED ? IR_IMAX : IR_UMAX, x[0], x[1]);
}

IrValue std_clamp(Reader *r, const IrValue *x, unsigned bits, unsigned sign)
{
    return std_min(r, (IrValue[]){std_max(r, x, bits, sign), x[2]}, bits, sign);
}

IrValue std_abs(Reader *r, const IrValue *x, unsigned bits, unsigned sign)
{
    return sign == AS_SIGNED ? std_max(r, (IrValue[]){x[0], ir_negate(&r->b, x[0])}, bits, sign) : x[0];
}

IrValue std_abs_diff(Reader *r, const IrValue *x, unsigned bits, unsigned sign)
{
    IrValue larger = std_max(r, x, bits, sign);
    return ir_op2(&r->b, IR_ISUB, larger, std_min(r, x, bits, sign));
}

static IrValue saturated_sum(Reader *r, IrOp op, const IrValue *x, unsigned bits, unsigned sign)
{
    IrBuilder *b = &r->b;
    if (bits < 32)
        return spv_saturate(r, ir_op2(b, op, x[0], x[1]), 32, AS_SIGNED, bits, sign);
    if (sign == AS_UNSIGNED)
        return ir_op2(b, op, x[0], ir_op2(b, IR_UMIN, x[1], op == IR_IADD ? ir_op1(b, IR_NOT, x[0]) : x[0]));
    IrValue sum = ir_op2(b, op, x[0], x[1]), changed = ir_op2(b, IR_XOR, sum, x[0]);
    IrValue could_wrap = ir_op2(b, IR_XOR, op == IR_IADD ? sum : x[0], x[1]);
    IrValue wraps = negative(r, ir_op2(b, IR_AND, changed, could_wrap));
    return std_either(r, wraps, bound_towards(r, x[0], bits), sum);
}

IrValue std_add_sat(Reader *r, const IrValue *x, unsigned bits, unsigned sign)
{
    return saturated_sum(r, IR_IADD, x, bits, sign);
}

IrValue std_sub_sat(Reader *r, const IrValue *x, unsigned bits, unsigned sign)
{
    return saturated_sum(r, IR_ISUB, x, bits, sign);
}

/* x + y is 2 (x & y) + (x ^ y), and also 2 (x | y) - (x ^ y). */
IrValue std_hadd(Reader *r, const IrValue *x, unsigned bits, unsigned sign)
{
    (void)bits;
    IrValue half = shift_right(r, ir_op2(&r->b, IR_XOR, x[0], x[1]), 1, sign);
    return ir_op2(&r->b, IR_IADD, ir_op2(&r->b, IR_AND, x[0], x[1]), half);
}

IrValue std_rhadd(Reader *r, const IrValue *x, unsigned bits, unsigned sign)
{
    (void)bits;
    IrValue half = shift_right(r, ir_op2(&r->b, IR_XOR, x[0], x[1]), 1, sign);
    return ir_op2(&r->b, IR_ISUB, ir_op2(&r->b, IR_OR, x[0], x[1]), half);
}

IrValue std_clz(Reader *r, const IrValue *x, unsigned bits, unsigned sign)
{
    IrBuilder *b = &r->b;
    if (bits == 32)
        return ir_op_imm(b, IR_UMIN, ir_op1(b, IR_LEADING_ZEROS, x[0]), bits);
    IrValue highest = spv_highest_bit(r, x[0]);
    return spv_resize(r, ir_op2(b, IR_ISUB, spv_u32(r, bits - 1), highest), 32, bits, sign);
}

IrValue std_ctz(Reader *r, const IrValue *x, unsigned bits, unsigned sign)
{
    return spv_resize(r, ir_op_imm(&r->b, IR_UMIN, spv_lowest_bit(r, x[0]), bits), 32, bits, sign);
}

IrValue std_popcount(Reader *r, const IrValue *x, unsigned bits, unsigned sign)
{
    return spv_resize(r, spv_count_ones(r, x[0]), 32, bits, sign);
}

IrValue std_mul_hi(Reader *r, const IrValue *x, unsigned bits, unsigned sign)
{
    if (bits < 32)
        return shift_right(r, ir_op2(&r->b, IR_IMUL, x[0], x[1]), bits, sign);
    return ir_op2(&r->b, sign == AS_SIGNED ? IR_IMUL_HI : IR_UMUL_HI, x[0], x[1]);
}

IrValue std_mad_hi(Reader *r, const IrValue *x, unsigned bits, unsigned sign)
{
    return ir_op2(&r->b, IR_IADD, std_mul_hi(r, x, bits, sign), x[2]);
}

/* The sum fits if its upper half only extends its lower. */
IrValue std_mad_sat(Reader *r, const IrValue *x, unsigned bits, unsigned sign)
{
    IrBuilder *b = &r->b;
    IrValue low = ir_op2(b, IR_IADD, ir_op2(b, IR_IMUL, x[0], x[1]), x[2]);
    if (bits < 32)
        return spv_saturate(r, low, 32, sign, bits, sign);
    IrValue carry = spv_resize(r, ir_count_if(b, ir_compare(b, IR_ICMP, IR_LT, low, x[2])), 32, bits, AS_UNSIGNED);
    IrValue high = ir_op2(b, IR_IADD, std_mul_hi(r, x, bits, sign), carry);
    if (sign == AS_UNSIGNED) {
        IrValue fits = ir_icmp_imm(b, IR_EQ, high, 0);
        return std_either(r, fits, low, ir_const(b, ir_type(b, low), low_bits(bits)));
    }
    high = ir_op2(b, IR_IADD, high, shift_right(r, x[2], bits - 1, sign));
    IrValue fits = ir_compare(b, IR_ICMP, IR_EQ, high, shift_right(r, low, bits - 1, sign));
    return std_either(r, fits, low, bound_towards(r, high, bits));
}

IrValue std_rotate(Reader *r, const IrValue *x, unsigned bits, unsigned sign)
{
    (void)sign;
    IrBuilder *b = &r->b;
    IrValue amount = spv_dword(r, x[1], 0);
    IrValue up = ir_op2(b, IR_SHL, x[0], ir_op_imm(b, IR_AND, amount, bits - 1));
    return ir_op2(b, IR_OR, up, ir_op2(b, IR_SHR, x[0], ir_op_imm(b, IR_AND, ir_negate(b, amount), bits - 1)));
}

/* Selection takes the fast multiplier for operands that it sees to be this narrow. */
IrValue std_mul24(Reader *r, const IrValue *x, unsigned bits, unsigned sign)
{
    if (bits != 32)
        spv_invalid(r, "its operands are not 32-bit");
    IrValue first = spv_extend_narrow(r, x[0], 24, sign);
    return ir_op2(&r->b, IR_IMUL, first, spv_extend_narrow(r, x[1], 24, sign));
}

IrValue std_mad24(Reader *r, const IrValue *x, unsigned bits, unsigned sign)
{
    return ir_op2(&r->b, IR_IADD, std_mul24(r, x, bits, sign), x[2]);
}
