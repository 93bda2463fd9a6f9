/* GLSL.std.450: the table of its functions, and those that are one or two operations on each component. */
#include "spirv/glsl.h"

enum { KEEPS_NAN = 1 << 14, NOT_64_BIT = 1 << 15 };

typedef struct GlslFunction {
    Handler *handler;
    uint8_t operands;
    uint16_t variant;
    GlslFloat *each;   /* for the handler `each_component` */
    GlslVector *whole; /* and for `whole_vectors` */
} GlslFunction;

static const GlslFunction functions[GLSLstd450Count];

IrValue *spv_glsl_result(Reader *r, Instruction in, Shape shape, IrType floats)
{
    if (!spv_same_shape(spv_result_type(r, in)->shape, shape))
        spv_wrong_shape(r, in.words[1], shape);
    spv_begin_float(r, in, floats);
    return spv_components(r, in);
}

static void read_operands(Reader *r, Instruction in, Shape shape, const IrValue *operands[3])
{
    for (unsigned i = 0; i < 3; i++)
        operands[i] = i < functions[in.words[4]].operands ? spv_glsl_operand(r, in, i, shape) : ir_no_operand;
}

/* ---- Floats ---- */

static Shape read_floats(Reader *r, Instruction in, const IrValue *operands[3])
{
    Shape shape = spv_float_result(r, in, 0);
    read_operands(r, in, shape, operands);
    if (in.variant & KEEPS_NAN)
        r->b.float_flags |= IR_KEEP_NAN;
    if (in.variant & NOT_64_BIT && shape.bits == 64)
        spv_invalid(r, "%s takes no 64-bit floats", spv_name(r, "GLSL.std.450", in.words[4]));
    return shape;
}

static void float_operation(Reader *r, Instruction in)
{
    const IrValue *x[3];
    Shape shape = read_floats(r, in, x);
    ir_map_float(&r->b, in.variant & VARIANT_OPERATION, shape.count, spv_components(r, in), x[0], x[1], x[2]);
}

static void refined_operation(Reader *r, Instruction in)
{
    const IrValue *x[3];
    Shape shape = read_floats(r, in, x);
    IrValue *result = spv_components(r, in);
    for (unsigned i = 0; i < shape.count; i++)
        result[i] = ir_refined(&r->b, in.variant & VARIANT_OPERATION, x[0][i]);
}

static void each_component(Reader *r, Instruction in)
{
    const IrValue *x[3];
    Shape shape = read_floats(r, in, x);
    IrValue *result = spv_components(r, in);
    for (unsigned i = 0; i < shape.count; i++)
        result[i] = functions[in.words[4]].each(&r->b, (IrValue[]){x[0][i], x[1][i], x[2][i]});
}

static void whole_vectors(Reader *r, Instruction in)
{
    const IrValue *x[3];
    Shape shape = read_floats(r, in, x);
    if (in.words[4] == GLSLstd450Cross && shape.count != 3)
        spv_wrong_shape(r, in.words[1], spv_with_count(shape, 3));
    functions[in.words[4]].whole(&r->b, shape.count, spv_components(r, in), x);
}

/* ---- Integers ---- */

static void map_extreme(Reader *r, bool is_max, unsigned how, Shape shape, IrValue *result, const IrValue *x,
                        const IrValue *y)
{
    IrOp op = how & AS_SIGNED ? (is_max ? IR_IMAX : IR_IMIN) : is_max ? IR_UMAX : IR_UMIN;
    for (unsigned i = 0; i < shape.count; i++) {
        if (spv_map_pair(r, op, shape, i, result, x, y)) {
            i++;
            continue;
        }
        IrValue first = ir_extend(&r->b, x[i], shape.bits, how);
        result[i] = ir_op2(&r->b, op, first, ir_extend(&r->b, y[i], shape.bits, how));
    }
}

/* A minimum, a maximum or a clamp. */
static void integer_extreme(Reader *r, Instruction in)
{
    Shape shape = spv_result_shape(r, in, TYPE_INT, 0);
    const IrValue *x[3];
    read_operands(r, in, shape, x);
    IrValue *result = spv_components(r, in);
    map_extreme(r, in.words[4] != GLSLstd450UMin && in.words[4] != GLSLstd450SMin, in.variant, shape, result, x[0],
                x[1]);
    if (x[2][0])
        map_extreme(r, false, in.variant, shape, result, result, x[2]);
}

static void integer_sign(Reader *r, Instruction in)
{
    IrBuilder *b = &r->b;
    Shape shape = spv_result_shape(r, in, TYPE_INT, 0);
    const IrValue *operand = spv_glsl_operand(r, in, 0, shape);
    IrValue *result = spv_components(r, in);
    for (unsigned i = 0; i < shape.count; i++) {
        IrValue x = ir_extend(b, operand[i], shape.bits, AS_SIGNED);
        result[i] = in.words[4] == GLSLstd450SAbs
                        ? ir_op2(b, IR_IMAX, x, ir_negate(b, x))
                        : ir_op_imm(b, IR_IMIN, ir_op_imm(b, IR_IMAX, x, low_bits(ir_bits(shape.ir))), 1);
    }
}

static void find_bit(Reader *r, Instruction in)
{
    IrBuilder *b = &r->b;
    Shape shape = spv_result_shape(r, in, TYPE_INT, 0);
    Value value = spv_operand_of(r, in.words[GLSL_FIRST_OPERAND], TYPE_INT, shape.count);
    IrValue *result = spv_components(r, in);
    for (unsigned i = 0; i < shape.count; i++) {
        IrValue x = ir_extend(b, value.parts[i], value.type->shape.bits, in.variant);
        if (in.variant & AS_SIGNED)
            x = ir_op2(b, IR_XOR, x, ir_op_imm(b, IR_SAR, x, 32 * ir_dwords(ir_type(b, x)) - 1));
        IrValue position = in.words[4] == GLSLstd450FindILsb ? ir_lowest_bit(b, x) : ir_highest_bit(b, x);
        result[i] = ir_resize(b, position, 32, shape.bits, AS_SIGNED);
    }
}

/* ---- The table ---- */

static const GlslFunction functions[GLSLstd450Count] = {
    [GLSLstd450Round] = {float_operation, 1, .variant = IR_FROUND},
    [GLSLstd450RoundEven] = {float_operation, 1, .variant = IR_FROUND},
    [GLSLstd450Trunc] = {float_operation, 1, .variant = IR_FTRUNC},
    [GLSLstd450Floor] = {float_operation, 1, .variant = IR_FFLOOR},
    [GLSLstd450Ceil] = {float_operation, 1, .variant = IR_FCEIL},
    [GLSLstd450Fract] = {float_operation, 1, .variant = IR_FFRACT},
    [GLSLstd450FAbs] = {float_operation, 1, .variant = IR_FABS},
    [GLSLstd450FMin] = {float_operation, 2, .variant = IR_FMIN},
    [GLSLstd450FMax] = {float_operation, 2, .variant = IR_FMAX},
    [GLSLstd450NMin] = {float_operation, 2, .variant = IR_FMIN | KEEPS_NAN},
    [GLSLstd450NMax] = {float_operation, 2, .variant = IR_FMAX | KEEPS_NAN},
    [GLSLstd450Fma] = {float_operation, 3, .variant = IR_FFMA},
    [GLSLstd450FClamp] = {whole_vectors, 3, .whole = glsl_clamp},
    [GLSLstd450NClamp] = {whole_vectors, 3, KEEPS_NAN, .whole = glsl_clamp},
    [GLSLstd450FMix] = {whole_vectors, 3, .whole = glsl_mix},
    [GLSLstd450Sqrt] = {refined_operation, 1, .variant = IR_FSQRT},
    [GLSLstd450InverseSqrt] = {refined_operation, 1, .variant = IR_FRSQ},
    [GLSLstd450Exp2] = {refined_operation, 1, .variant = IR_FEXP2 | NOT_64_BIT},
    [GLSLstd450Log2] = {refined_operation, 1, .variant = IR_FLOG2 | NOT_64_BIT},
    [GLSLstd450FSign] = {each_component, 1, .each = glsl_sign},
    [GLSLstd450Step] = {each_component, 2, .each = glsl_step},
    [GLSLstd450SmoothStep] = {each_component, 3, .each = glsl_smooth_step},
    [GLSLstd450Radians] = {each_component, 1, NOT_64_BIT, .each = glsl_radians},
    [GLSLstd450Degrees] = {each_component, 1, NOT_64_BIT, .each = glsl_degrees},
    [GLSLstd450Sin] = {each_component, 1, NOT_64_BIT, .each = glsl_sin},
    [GLSLstd450Cos] = {each_component, 1, NOT_64_BIT, .each = glsl_cos},
    [GLSLstd450Tan] = {each_component, 1, NOT_64_BIT, .each = glsl_tan},
    [GLSLstd450Asin] = {each_component, 1, NOT_64_BIT, .each = glsl_asin},
    [GLSLstd450Acos] = {each_component, 1, NOT_64_BIT, .each = glsl_acos},
    [GLSLstd450Atan] = {each_component, 1, NOT_64_BIT, .each = glsl_atan},
    [GLSLstd450Atan2] = {each_component, 2, NOT_64_BIT, .each = glsl_atan2},
    [GLSLstd450Sinh] = {each_component, 1, NOT_64_BIT, .each = glsl_sinh},
    [GLSLstd450Cosh] = {each_component, 1, NOT_64_BIT, .each = glsl_cosh},
    [GLSLstd450Tanh] = {each_component, 1, NOT_64_BIT, .each = glsl_tanh},
    [GLSLstd450Asinh] = {each_component, 1, NOT_64_BIT, .each = glsl_asinh},
    [GLSLstd450Acosh] = {each_component, 1, NOT_64_BIT, .each = glsl_acosh},
    [GLSLstd450Atanh] = {each_component, 1, NOT_64_BIT, .each = glsl_atanh},
    [GLSLstd450Pow] = {each_component, 2, NOT_64_BIT, .each = glsl_pow},
    [GLSLstd450Exp] = {each_component, 1, NOT_64_BIT, .each = glsl_exp},
    [GLSLstd450Log] = {each_component, 1, NOT_64_BIT, .each = glsl_log},
    [GLSLstd450Ldexp] = {spv_ldexp, .operands = 2},
    [GLSLstd450Frexp] = {spv_frexp, .operands = 2},
    [GLSLstd450FrexpStruct] = {spv_frexp, .operands = 1},
    [GLSLstd450Modf] = {spv_modf, .operands = 2},
    [GLSLstd450ModfStruct] = {spv_modf, .operands = 1},
    [GLSLstd450Length] = {spv_length_of, .operands = 1},
    [GLSLstd450Distance] = {spv_distance, .operands = 2},
    [GLSLstd450Normalize] = {whole_vectors, 1, .whole = glsl_normalize},
    [GLSLstd450Cross] = {whole_vectors, 2, .whole = glsl_cross},
    [GLSLstd450FaceForward] = {whole_vectors, 3, .whole = glsl_face_forward},
    [GLSLstd450Reflect] = {whole_vectors, 2, .whole = glsl_reflect},
    [GLSLstd450Refract] = {spv_refract, .operands = 3},
    [GLSLstd450Determinant] = {spv_determinant, .operands = 1},
    [GLSLstd450MatrixInverse] = {spv_matrix_inverse, .operands = 1},
    [GLSLstd450SAbs] = {integer_sign, .operands = 1},
    [GLSLstd450SSign] = {integer_sign, .operands = 1},
    [GLSLstd450SMin] = {integer_extreme, 2, .variant = AS_SIGNED},
    [GLSLstd450UMin] = {integer_extreme, 2, .variant = AS_UNSIGNED},
    [GLSLstd450SMax] = {integer_extreme, 2, .variant = AS_SIGNED},
    [GLSLstd450UMax] = {integer_extreme, 2, .variant = AS_UNSIGNED},
    [GLSLstd450SClamp] = {integer_extreme, 3, .variant = AS_SIGNED},
    [GLSLstd450UClamp] = {integer_extreme, 3, .variant = AS_UNSIGNED},
    [GLSLstd450FindILsb] = {find_bit, 1, .variant = AS_UNSIGNED},
    [GLSLstd450FindUMsb] = {find_bit, 1, .variant = AS_UNSIGNED},
    [GLSLstd450FindSMsb] = {find_bit, 1, .variant = AS_SIGNED},
    [GLSLstd450InterpolateAtCentroid] = {spv_interpolate_at, .operands = 1},
    [GLSLstd450InterpolateAtSample] = {spv_interpolate_at, .operands = 2},
    [GLSLstd450InterpolateAtOffset] = {spv_interpolate_at, .operands = 2},
    [GLSLstd450PackSnorm4x8] = {spv_pack_normalized, 1, .variant = 8 | AS_SIGNED},
    [GLSLstd450PackSnorm2x16] = {spv_pack_normalized, 1, .variant = 16 | AS_SIGNED},
    [GLSLstd450PackUnorm4x8] = {spv_pack_normalized, 1, .variant = 8 | AS_UNSIGNED},
    [GLSLstd450PackUnorm2x16] = {spv_pack_normalized, 1, .variant = 16 | AS_UNSIGNED},
    [GLSLstd450PackHalf2x16] = {spv_pack_halves, .operands = 1},
    [GLSLstd450PackDouble2x32] = {spv_pack_double, .operands = 1},
    [GLSLstd450UnpackSnorm4x8] = {spv_unpack_normalized, 1, .variant = 8 | AS_SIGNED},
    [GLSLstd450UnpackSnorm2x16] = {spv_unpack_normalized, 1, .variant = 16 | AS_SIGNED},
    [GLSLstd450UnpackUnorm4x8] = {spv_unpack_normalized, 1, .variant = 8 | AS_UNSIGNED},
    [GLSLstd450UnpackUnorm2x16] = {spv_unpack_normalized, 1, .variant = 16 | AS_UNSIGNED},
    [GLSLstd450UnpackHalf2x16] = {spv_unpack_halves, .operands = 1},
    [GLSLstd450UnpackDouble2x32] = {spv_unpack_double, .operands = 1},
};

void spv_glsl(Reader *r, Instruction in)
{
    uint32_t number = in.words[4];
    if (number >= GLSLstd450Count || !functions[number].handler)
        spv_refuse(r, "GLSL.std.450", number);
    const GlslFunction *function = &functions[number];
    if (in.count - GLSL_FIRST_OPERAND != function->operands)
        spv_invalid(r, "%s takes %u operands", spv_name(r, "GLSL.std.450", number), function->operands);
    in.variant = function->variant;
    function->handler(r, in);
    if (r->invariance.is_with_aco)
        spv_compare_with_aco(r, in, number);
}
