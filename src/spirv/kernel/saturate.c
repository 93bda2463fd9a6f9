/* Conversions that give the nearest value in range, and the tests of floats that only kernels have. */
#include "spirv/arithmetic.h"
#include "spirv/kernel/kernel.h"

static uint64_t largest(unsigned bits, unsigned sign)
{
    return low_bits(sign == AS_SIGNED ? bits - 1 : bits);
}

IrValue spv_saturate(Reader *r, IrValue x, unsigned from_bits, unsigned from, unsigned to_bits, unsigned to)
{
    IrBuilder *b = &r->b;
    x = spv_extend(r, x, from_bits, from);
    uint64_t mask = low_bits(ir_bits(ir_type(b, x)));
    if (from == AS_SIGNED && (to == AS_UNSIGNED || to_bits < from_bits))
        x = ir_op_imm(b, IR_IMAX, x, to == AS_SIGNED ? ~largest(to_bits, to) & mask : 0);
    if (largest(to_bits, to) < largest(from_bits, from))
        x = ir_op_imm(b, from == AS_SIGNED ? IR_IMIN : IR_UMIN, x, largest(to_bits, to));
    return spv_resize(r, x, MAX(from_bits, 32), to_bits, from);
}

/* The hardware's conversions to 32 bits saturate already. */
IrValue spv_saturate_converted(Reader *r, IrValue converted, IrValue real, unsigned bits, unsigned to)
{
    IrBuilder *b = &r->b;
    if (bits < 64)
        return spv_saturate(r, converted, 32, to, bits, to);
    if (ir_type(b, real) == IR_B16)
        real = spv_float_to(r, real, IR_B32);
    const struct {
        unsigned condition;
        double limit;
        uint64_t result;
    } cases[] = {
        {IR_GE, to == AS_SIGNED ? 0x1p63 : 0x1p64, largest(64, to)},
        {IR_LE, to == AS_SIGNED ? -0x1p63 : 0, ~largest(64, to)},
        {IR_UNORDERED, 0, 0},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        IrValue applies = spv_float_compare_with(r, cases[i].condition, real, cases[i].limit);
        converted = ir_op3(b, IR_SELECT, applies, ir_const(b, IR_B64, cases[i].result), converted);
    }
    return converted;
}

/* The variant is the operand's sign, and the result has the other. */
void spv_convert_sign(Reader *r, Instruction in)
{
    Shape shape = spv_result_shape(r, in, TYPE_INT, 0);
    Value x = spv_operand_of(r, in.words[3], TYPE_INT, shape.count);
    IrValue *result = spv_components(r, in);
    for (unsigned i = 0; i < shape.count; i++)
        result[i] = spv_saturate(r, x.parts[i], x.type->shape.bits, in.variant, shape.bits,
                                 in.variant ^ (AS_SIGNED | AS_UNSIGNED));
}

IrValue spv_top_bit(Reader *r, IrValue x, unsigned bits)
{
    IrValue dword = ir_type(&r->b, x) == IR_B16 ? spv_pack_fields(r, &x, 1, 16) : spv_dword(r, x, 1);
    if (bits < 32)
        return ir_icmp_imm(&r->b, IR_NE, ir_op_imm(&r->b, IR_AND, dword, 1u << (bits - 1)), 0);
    return ir_icmp_imm(&r->b, IR_LT | IR_SIGNED, dword, 0);
}

void spv_sign_bit(Reader *r, Instruction in)
{
    unsigned count = spv_result_shape(r, in, TYPE_BOOL, 0).count;
    Value x = spv_operand_of(r, in.words[3], TYPE_FLOAT, count);
    IrValue *result = spv_components(r, in);
    for (unsigned i = 0; i < count; i++)
        result[i] = spv_top_bit(r, x.parts[i], x.type->shape.bits);
}
