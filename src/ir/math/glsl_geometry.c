/* The functions of GLSL.std.450 on whole vectors and matrices, by the formulas that Vulkan defines their precision by.
 * Determinants are Laplace expansions, and an inverse is the adjugate over the determinant. */
#include "ir/math/glsl.h"

/* Of a weight that is 1 where a condition holds and 0 elsewhere, or the reverse: the operand of the select that is 1.
 */
static unsigned arm_of_one(IrBuilder *b, IrValue weight)
{
    IrNode select = *ir_node(b, weight);
    if (select.op != IR_SELECT || b->float_flags & (IR_STRICT | IR_INVARIANT))
        return 0;
    IrValue one = ir_float_like(b, weight, 1), zero = ir_float_like(b, weight, 0);
    return select.arg[1] == one && select.arg[2] == zero ? 1 : select.arg[2] == one && select.arg[1] == zero ? 2 : 0;
}

/* A mix by a step is a select. */
static bool mix_by_steps(IrBuilder *b, unsigned count, IrValue *result, const IrValue *const x[3])
{
    for (unsigned i = 0; i < count; i++) {
        unsigned arm = arm_of_one(b, x[2][i]);
        if (!arm)
            return false;
        IrValue chosen = ir_op3(b, IR_SELECT, ir_node(b, x[2][i])->arg[0], x[arm == 1][i], x[arm == 2][i]);
        result[i] = ir_flushed(b, chosen);
    }
    return true;
}

/* x - a * x + a * y gives x and y exactly at the ends, but makes a NaN of an infinite x and loses a zero's sign. With a
 * constant weight, 1 - a costs nothing. */
void glsl_mix(IrBuilder *b, unsigned count, IrValue *result, const IrValue *const x[3])
{
    if (mix_by_steps(b, count, result, x))
        return;
    IrValue weights[IR_MAX_COMPONENTS] = {0};
    for (unsigned i = 0; i < count; i++)
        weights[i] = ir_op1(b, IR_FNEG, x[2][i]);
    bool is_strict = b->float_flags & (IR_EXACT | IR_KEEP_INF | IR_KEEP_SIGNED_ZERO);
    if ((is_strict || ir_is_const(b, x[2][0])) && !(b->float_flags & IR_INVARIANT)) {
        for (unsigned i = 0; i < count; i++)
            weights[i] = ir_float_op_with(b, IR_FADD, weights[i], 1);
        ir_map_float(b, IR_FMUL, count, result, x[0], weights, ir_no_operand);
    } else {
        ir_map_multiply_add(b, count, result, weights, x[0], x[0]);
    }
    ir_map_multiply_add(b, count, result, x[2], x[1], result);
}

void glsl_clamp(IrBuilder *b, unsigned count, IrValue *result, const IrValue *const x[3])
{
    ir_map_float(b, IR_FMAX, count, result, x[0], x[1], ir_no_operand);
    ir_map_float(b, IR_FMIN, count, result, result, x[2], ir_no_operand);
}

/* ---- Geometry ---- */

IrValue glsl_length(IrBuilder *b, const IrValue *x, unsigned count)
{
    if (count == 1)
        return ir_op1(b, IR_FABS, ir_flushed(b, x[0]));
    return ir_refined(b, IR_FSQRT, ir_dot_product(b, x, x, count));
}

void glsl_normalize(IrBuilder *b, unsigned count, IrValue *result, const IrValue *const x[3])
{
    if (count == 1 && !(b->float_flags & (IR_KEEP_NAN | IR_INVARIANT)))
        *result = glsl_sign(b, x[0]);
    else if (b->float_flags & IR_INVARIANT)
        ir_map_scale(b, count, result, x[0], ir_refined(b, IR_FRCP, glsl_length(b, x[0], count)));
    else
        ir_map_scale(b, count, result, x[0], ir_refined(b, IR_FRSQ, ir_dot_product(b, x[0], x[0], count)));
}

/* w * x - y * z */
static IrValue difference_of_products(IrBuilder *b, IrValue w, IrValue x, IrValue y, IrValue z)
{
    return ir_multiply_add(b, w, x, ir_op1(b, IR_FNEG, ir_op2(b, IR_FMUL, y, z)));
}

void glsl_cross(IrBuilder *b, unsigned count, IrValue *result, const IrValue *const x[3])
{
    for (unsigned i = 0; i < count; i++) {
        unsigned next = (i + 1) % 3, last = (i + 2) % 3;
        result[i] = difference_of_products(b, x[0][next], x[1][last], x[1][next], x[0][last]);
    }
}

void glsl_face_forward(IrBuilder *b, unsigned count, IrValue *result, const IrValue *const x[3])
{
    const IrValue *incident = x[1], *reference = x[2];
    IrValue faces = ir_float_compare_with(b, IR_LT, ir_dot_product(b, reference, incident, count), 0);
    for (unsigned i = 0; i < count; i++) {
        IrValue normal = ir_flushed(b, x[0][i]);
        result[i] = ir_op3(b, IR_SELECT, faces, normal, ir_op1(b, IR_FNEG, normal));
    }
}

void glsl_reflect(IrBuilder *b, unsigned count, IrValue *result, const IrValue *const x[3])
{
    const IrValue *incident = x[0], *normal = x[1];
    IrValue scale = ir_float_op_with(b, IR_FMUL, ir_dot_product(b, normal, incident, count), -2);
    for (unsigned i = 0; i < count; i++)
        result[i] = ir_multiply_add(b, scale, normal[i], incident[i]);
}

void glsl_refract(IrBuilder *b, unsigned count, IrValue *result, const IrValue *const x[3])
{
    const IrValue *incident = x[0], *normal = x[1];
    IrValue eta = ir_float_to(b, *x[2], ir_type(b, *incident));

    /* k = 1 - eta^2 * (1 - cosine^2) */
    IrValue cosine = ir_dot_product(b, normal, incident, count);
    IrValue negated_sine_squared = ir_multiply_add(b, cosine, cosine, ir_float_like(b, eta, -1));
    IrValue eta_squared = ir_op2(b, IR_FMUL, eta, eta);
    IrValue k = ir_multiply_add(b, eta_squared, negated_sine_squared, ir_float_like(b, eta, 1));
    IrValue reflects = ir_float_compare_with(b, IR_LT, k, 0);
    IrValue scale = ir_multiply_add(b, eta, cosine, ir_refined(b, IR_FSQRT, k));
    for (unsigned i = 0; i < count; i++) {
        IrValue bent = difference_of_products(b, eta, incident[i], scale, normal[i]);
        result[i] = ir_op3(b, IR_SELECT, reflects, ir_float_like(b, eta, 0), bent);
    }
}

/* ---- Matrices ---- */

/* The determinant of the rows and columns in two masks, expanded along the first column. The builder numbers the
 * smaller determinants that recur. */
static IrValue minor_of(IrBuilder *b, const IrValue *matrix, unsigned size, unsigned columns, unsigned rows)
{
    const IrValue *column = matrix + trailing_zeros(columns) * size;
    unsigned other_columns = columns & (columns - 1);
    if (!other_columns)
        return column[trailing_zeros(rows)];
    IrValue sum = IR_NONE;
    bool negates = false;
    for (unsigned left = rows; left; left &= left - 1, negates = !negates) {
        unsigned row = trailing_zeros(left);
        IrValue rest = minor_of(b, matrix, size, other_columns, rows & ~(1u << row));
        IrValue entry = negates ? ir_op1(b, IR_FNEG, column[row]) : column[row];
        sum = sum ? ir_multiply_add(b, entry, rest, sum) : ir_op2(b, IR_FMUL, entry, rest);
    }
    return sum;
}

IrValue glsl_determinant(IrBuilder *b, const IrValue *matrix, unsigned size)
{
    return minor_of(b, matrix, size, low_bits(size), low_bits(size));
}

void glsl_matrix_inverse(IrBuilder *b, IrValue *result, const IrValue *matrix, unsigned size)
{
    unsigned all = low_bits(size);
    IrValue scales[2] = {ir_refined(b, IR_FRCP, glsl_determinant(b, matrix, size))};
    scales[1] = ir_op1(b, IR_FNEG, scales[0]);
    for (unsigned column = 0; column < size; column++) {
        for (unsigned row = 0; row < size; row++) {
            IrValue minor = minor_of(b, matrix, size, all & ~(1u << row), all & ~(1u << column));
            result[column * size + row] = ir_op2(b, IR_FMUL, minor, scales[(row + column) % 2]);
        }
    }
}
