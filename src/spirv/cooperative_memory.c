/* Loads and stores of cooperative matrices. Each lane moves its own elements: in one run where they are neighbours in
 * memory, and otherwise one by one. */
#include "spirv/arithmetic.h"
#include "spirv/cooperative.h"
#include "spirv/memory.h"

enum { ROW_MAJOR, COLUMN_MAJOR };

/* Vulkan requires this of a matrix's address and stride. */
enum { MATRIX_ALIGNMENT = 16 };

/* Up to this stride, a whole matrix lies within a 32-bit offset. */
enum { NEAR_STRIDE = 1 << 24 };

/* Where along its line a lane's first element lies. */
static IrValue start_of_share(Reader *r, IrMatrixShare share)
{
    IrBuilder *b = &r->b;
    if (!share.group_step)
        return spv_u32(r, 0);
    IrValue group = ir_op_imm(b, IR_SHR, ir_input(b, IR_LANE_ID), 4);
    if (share.swaps_middle_groups) {
        IrValue lower_half = ir_op_imm(b, IR_SHL, ir_op_imm(b, IR_AND, group, 1), 1);
        group = ir_op2(b, IR_OR, lower_half, ir_op_imm(b, IR_SHR, group, 1));
    }
    return ir_op_imm(b, IR_IMUL, group, share.group_step);
}

/* Adds a b32 index times a number of bytes, which is b64 only behind a physical pointer. */
static void advance(Reader *r, Pointer *pointer, IrValue index, IrValue bytes)
{
    IrBuilder *b = &r->b;
    if (ir_type(b, bytes) == IR_B64) {
        pointer->base = ir_op2(b, IR_IADD, pointer->base, ir_op2(b, IR_IMUL, ir_zero_extend(b, index), bytes));
        return;
    }
    if (spv_is_robust(r, pointer)) {
        spv_advance_robustly(r, pointer, index, bytes);
        return;
    }
    IrValue step = ir_emit(b, (IrNode){.op = IR_IMUL, .flags = IR_NO_UNSIGNED_WRAP, .arg = {index, bytes}});
    if (ir_is_const(b, step))
        pointer->constant += (uint32_t)spv_const_bits(r, step);
    else if (pointer->offset)
        pointer->offset =
            ir_emit(b, (IrNode){.op = IR_IADD, .flags = IR_NO_UNSIGNED_WRAP, .arg = {pointer->offset, step}});
    else
        pointer->offset = step;
}

static IrValue stride_in_bytes(Reader *r, const Pointer *pointer, uint32_t id)
{
    Value stride = spv_operand_of(r, id, TYPE_INT, 1);
    if (spv_is_robust(r, pointer))
        return spv_robust_product(r, stride, pointer->type->size);
    bool is_near = ir_is_const(&r->b, stride.parts[0]) && spv_constant_integer(r, id) <= NEAR_STRIDE / 32;
    unsigned bits = pointer->space == SPACE_PHYSICAL && !is_near ? 64 : 32;
    IrValue count = ir_resize(&r->b, stride.parts[0], stride.type->shape.bits, bits, AS_UNSIGNED);
    return ir_op_imm(&r->b, IR_IMUL, count, pointer->type->size);
}

/* Of the start of each row or column in memory. Where we lay memory out, the module can answer for its alignment only
 * in a plain array. */
static uint32_t line_alignment(Reader *r, const Pointer *pointer, IrValue stride)
{
    const Variable *variable = pointer->variable;
    bool is_promised = pointer->layout == LAYOUT_EXPLICIT ||
                       (variable && variable->type->element == pointer->type && !r->storage.shared_is_tight);
    uint32_t alignment = pointer->alignment;
    if (is_promised)
        alignment = MAX(alignment, spv_common_alignment(MATRIX_ALIGNMENT, pointer->constant));
    uint32_t step = ir_is_const(&r->b, stride) ? (uint32_t)spv_const_bits(r, stride) : MATRIX_ALIGNMENT;
    return spv_common_alignment(alignment, step);
}

static void move(Reader *r, const Pointer *pointer, Access access, IrValue *parts, bool stores)
{
    if (stores)
        spv_store_parts(r, pointer, access, parts);
    else
        spv_load_parts(r, pointer, access, parts);
}

/* `layout_index` is where the operands that loads and stores share begin. */
static void transfer(Reader *r, Instruction in, uint32_t pointer_id, uint32_t layout_index, Value matrix, bool stores)
{
    spv_require_full_waves(r);
    const Type *type = matrix.type;
    Pointer pointer = *spv_pointer_to(r, pointer_id, &spv_byte_type);
    if (pointer.space != SPACE_BUFFER && pointer.space != SPACE_SHARED && pointer.space != SPACE_PHYSICAL)
        spv_wrong_id(r, pointer_id, "a pointer into a buffer or workgroup memory");
    if (pointer.type->shape.kind != TYPE_INT && pointer.type->shape.kind != TYPE_FLOAT)
        spv_wrong_id(r, pointer_id, "a pointer to a number or a vector of numbers");
    uint64_t layout = spv_constant_integer(r, in.words[layout_index]);
    if (layout > COLUMN_MAJOR)
        spv_refuse(r, "CooperativeMatrixLayout", (uint32_t)layout);
    IrValue stride = stride_in_bytes(r, &pointer, spv_word(r, in, layout_index + 1));
    Access access = spv_access_at(r, in, layout_index + 2);
    access.alignment = 0; /* it is the whole matrix's, and not this lane's */

    uint32_t size = type->element->size, alignment = line_alignment(r, &pointer, stride);
    bool lines_are_runs = (type->storage == MATRIX_A) == (layout == ROW_MAJOR);
    IrValue element_bytes = spv_u32(r, size);
    IrValue across = lines_are_runs ? stride : element_bytes, along = lines_are_runs ? element_bytes : stride;
    IrMatrixShare share = spv_matrix_share(r, type->storage);
    IrValue start = start_of_share(r, share);
    advance(r, &pointer, ir_op_imm(&r->b, IR_AND, ir_input(&r->b, IR_LANE_ID), IR_MATRIX_SIDE - 1), across);
    advance(r, &pointer, start, along);
    pointer.alignment = spv_common_alignment(alignment, lines_are_runs ? share.group_step * size : size);
    pointer.layout = LAYOUT_OURS;

    bool is_one_run = lines_are_runs && share.step == 1;
    pointer.type = is_one_run ? type : type->element;
    for (uint32_t i = 0; i < type->count; i += pointer.type->parts) {
        if (i)
            advance(r, &pointer, spv_u32(r, share.step), along);
        move(r, &pointer, access, (IrValue *)matrix.parts + i, stores);
    }
}

void spv_cooperative_load(Reader *r, Instruction in)
{
    const Type *type = spv_result_type(r, in);
    if (type->kind != TYPE_COOPERATIVE_MATRIX)
        spv_wrong_id(r, type->id, "a cooperative matrix type");
    IrValue *parts = spv_new_parts(r, type);
    transfer(r, in, in.words[3], 4, (Value){type, parts}, false);
    spv_define(r, in.words[2], type, parts);
}

void spv_cooperative_store(Reader *r, Instruction in)
{
    Value matrix = spv_value(r, in.words[2]);
    if (matrix.type->kind != TYPE_COOPERATIVE_MATRIX)
        spv_wrong_id(r, in.words[2], "a cooperative matrix");
    transfer(r, in, in.words[1], 3, matrix, true);
}
