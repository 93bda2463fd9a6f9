/* Pieces of arithmetic that several families share. */
#pragma once

#include "ir/floats.h"
#include "ir/words.h"
#include "spirv/instructions.h"

/* ---- Integers (integer.c). The bits above an 8- or 16-bit integer are unspecified ---- */

IrValue spv_extend_narrow(Reader *r, IrValue x, unsigned bits, unsigned how);

/* Gives the upper bits the meaning that `how` names: AS_UNSIGNED, AS_SIGNED, or neither for none. */
static inline IrValue spv_extend(Reader *r, IrValue x, unsigned bits, unsigned how)
{
    return bits < 32 ? spv_extend_narrow(r, x, bits, how) : x;
}

/* From one integer width to another. */
IrValue spv_resize(Reader *r, IrValue x, unsigned from_bits, unsigned to_bits, unsigned how);
IrValue spv_dword(Reader *r, IrValue wide, unsigned index);

/* These take a b32 or b64 and give a b32. The last two give -1 for 0. */
IrValue spv_count_ones(Reader *r, IrValue x);
IrValue spv_lowest_bit(Reader *r, IrValue x);
IrValue spv_highest_bit(Reader *r, IrValue x);

/* ---- Bits of any type (convert.c) ---- */

/* `count` b16 values, or narrow integers of `bits` each, in one b32. Bits above them are unspecified. */
IrValue spv_pack_fields(Reader *r, const IrValue *fields, unsigned count, unsigned bits);
/* The scalar that starts at a bit of a b32. */
IrValue spv_unpack_field(Reader *r, IrValue dword, unsigned first_bit, Shape scalar);

/* Reads a conversion if it is from or to 8-bit floats, and returns whether it was (float8.c). */
bool spv_convert_float8(Reader *r, Instruction in);
/* Of an SpvFPRoundingMode. */
IrRounding spv_rounding(Reader *r, uint32_t mode);

/* parts[index], for a b32 index that may be anything (composite.c). */
IrValue spv_choose(Reader *r, const IrValue *parts, unsigned count, IrValue index);

/* ---- Floats (float.c, matrix.c) ---- */

/* The IrFlag bits for a mask of SpvFPFastMathMode. */
uint8_t spv_fast_math_flags(uint32_t mode);
void spv_apply_float_decorations(Reader *r, uint32_t id);

/* Sets the builder's float flags for an instruction that works on floats of a type. */
static inline void spv_begin_float(Reader *r, Instruction in, IrType type)
{
    r->b.float_flags = r->float_flags[type];
    if (r->ids[in.words[2]].decorations)
        spv_apply_float_decorations(r, in.words[2]);
}

static inline Shape spv_float_result(Reader *r, Instruction in, unsigned count)
{
    Shape shape = spv_result_shape(r, in, TYPE_FLOAT, count);
    spv_begin_float(r, in, shape.ir);
    return shape;
}

/* The components of an operand that an operation does not have. */
extern const IrValue spv_no_operand[MAX_COMPONENTS];

/* result[i] = op(x[i], y[i], z[i]), on pairs of 16-bit floats where the hardware can. */
void spv_map_float(Reader *r, IrOp op, unsigned count, IrValue *result, const IrValue *x, const IrValue *y,
                   const IrValue *z);
/* x * y + z, fused unless the instruction must be exact. */
void spv_map_multiply_add(Reader *r, unsigned count, IrValue *result, const IrValue *x, const IrValue *y,
                          const IrValue *z);
void spv_map_subtract(Reader *r, unsigned count, IrValue *result, const IrValue *x, const IrValue *y);
void spv_map_scale(Reader *r, unsigned count, IrValue *result, const IrValue *x, IrValue scalar);

IrValue spv_multiply_add(Reader *r, IrValue x, IrValue y, IrValue z);
IrValue spv_subtract(Reader *r, IrValue x, IrValue y);
/* A constant of the type that `like` has. */
IrValue spv_float_like(Reader *r, IrValue like, double value);
IrValue spv_float_op_with(Reader *r, IrOp op, IrValue x, double constant);
IrValue spv_float_compare_with(Reader *r, unsigned condition, IrValue x, double constant);
IrValue spv_has_class(Reader *r, IrValue x, unsigned classes);
IrValue spv_copy_sign(Reader *r, IrValue magnitude, IrValue sign);
IrValue spv_float_to(Reader *r, IrValue x, IrType type);
IrValue spv_dot_product(Reader *r, const IrValue *x, const IrValue *y, unsigned count);

/* Column-major parts. A vector is one column. */
typedef struct Matrix {
    const IrValue *parts;
    Shape column;
    unsigned columns;
} Matrix;

Matrix spv_matrix(Reader *r, uint32_t id);
/* Checks the result's type, and returns its parts to fill. */
IrValue *spv_matrix_result(Reader *r, Instruction in, Shape column, unsigned columns);

/* ---- Lanes (ballot.c) ---- */

static inline IrType spv_mask_type(const Reader *r)
{
    return r->shader->wave_size == 64 ? IR_B64 : IR_B32;
}

IrValue spv_ballot_of(Reader *r, IrValue condition);
/* Checks a subgroup instruction's scope, and returns the operands after it. */
const uint32_t *spv_subgroup_operands(Reader *r, Instruction in);
