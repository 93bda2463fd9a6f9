/* robustBufferAccess2: an index past a buffer's end must stay past it, where plain arithmetic would wrap it back in.
 * The hardware checks the final offset, so each sum and product of an access chain saturates at FAR_OFFSET. That lies
 * past every buffer, short of the last 128 KiB of 4 GiB. Known bits remove the clamps that cannot matter. */
#include "ir/words.h"
#include "spirv/arithmetic.h"
#include "spirv/memory.h"

#define FAR_OFFSET UINT32_C(0xffff0000)
enum { ROOM = 1 << 15 /* for an access's constant and size */, SMALL_STRIDE = 1 << 12 };

static IrValue exactly(IrBuilder *b, IrOp op, IrValue x, IrValue y)
{
    return ir_emit(b, (IrNode){.op = op, .flags = IR_NO_UNSIGNED_WRAP, .arg = {x, y}});
}

static IrValue saturated_index(IrBuilder *b, Value index)
{
    IrValue low = ir_resize(b, index.parts[0], index.type->shape.bits, 32, AS_UNSIGNED);
    if (index.type->shape.bits < 64)
        return low;
    IrValue fits = ir_icmp_imm(b, IR_EQ, ir_words(b, index.parts[0]).high, 0);
    return ir_op3(b, IR_SELECT, fits, low, ir_const(b, IR_B32, UINT32_MAX));
}

/* A clamped index lands within one stride of FAR_OFFSET, which is near enough if that is small. */
static IrValue saturated_product(IrBuilder *b, IrValue index, uint32_t stride)
{
    uint32_t limit = FAR_OFFSET / MAX(stride, 1);
    IrValue clamped = ir_op_imm(b, IR_UMIN, index, limit);
    IrValue product = exactly(b, IR_IMUL, clamped, ir_const(b, IR_B32, stride));
    if (stride <= SMALL_STRIDE)
        return product;
    IrValue fits = ir_icmp_imm(b, IR_LE, index, limit);
    return ir_op3(b, IR_SELECT, fits, product, ir_const(b, IR_B32, FAR_OFFSET));
}

IrValue spv_robust_product(Reader *r, Value index, uint32_t stride)
{
    return saturated_product(&r->b, saturated_index(&r->b, index), stride);
}

/* False if the step went into the pointer's constant. */
static bool add_saturated(Reader *r, Pointer *pointer, IrValue step)
{
    IrBuilder *b = &r->b;
    if (ir_is_const(b, step) && spv_const_bits(r, step) + pointer->constant <= INT32_MAX) {
        pointer->constant += (uint32_t)spv_const_bits(r, step);
        return false;
    }
    if (pointer->offset) {
        IrValue room = ir_op2(b, IR_ISUB, ir_const(b, IR_B32, FAR_OFFSET), step);
        bool may_pass =
            (uint64_t)b->program.known_bits[pointer->offset].max + b->program.known_bits[step].max > FAR_OFFSET;
        step = exactly(b, IR_IADD, may_pass ? ir_op2(b, IR_UMIN, pointer->offset, room) : pointer->offset, step);
    }
    pointer->offset = step;
    return true;
}

void spv_step_robustly(Reader *r, Pointer *pointer, Value index, uint32_t stride)
{
    if (add_saturated(r, pointer, spv_robust_product(r, index, stride)))
        pointer->alignment = spv_common_alignment(pointer->alignment, stride);
}

void spv_advance_robustly(Reader *r, Pointer *pointer, IrValue index, IrValue bytes)
{
    IrBuilder *b = &r->b;
    IrValue fits = ir_icmp_imm(b, IR_EQ, ir_op2(b, IR_UMUL_HI, index, bytes), 0);
    IrValue product = ir_op_imm(b, IR_UMIN, ir_op2(b, IR_IMUL, index, bytes), FAR_OFFSET);
    add_saturated(r, pointer, ir_op3(b, IR_SELECT, fits, product, ir_const(b, IR_B32, FAR_OFFSET)));
}

IrValue spv_robust_whole_offset(Reader *r, const Pointer *pointer)
{
    uint32_t constant = MIN(pointer->constant, FAR_OFFSET);
    IrValue offset = constant ? ir_op_imm(&r->b, IR_UMIN, pointer->offset, FAR_OFFSET - constant) : pointer->offset;
    return ir_op_imm(&r->b, IR_IADD, offset, constant);
}

/* A pointer may stand a little before its buffer and come back, so offsets count from there. A far one stays far. */
IrValue spv_robust_neighbour(Reader *r, IrValue offset, Value element, uint32_t stride)
{
    IrBuilder *b = &r->b;
    IrValue steps = ir_resize(b, element.parts[0], element.type->shape.bits, 64, AS_SIGNED);
    IrValue start = ir_op_imm(b, IR_IADD, offset, ROOM);
    IrValue end = ir_op2(b, IR_IADD, ir_zero_extend(b, start), ir_op_imm(b, IR_IMUL, steps, stride));
    IrValue is_near =
        ir_op2(b, IR_AND, ir_icmp_imm(b, IR_LT, start, FAR_OFFSET), ir_icmp_imm(b, IR_LT, end, FAR_OFFSET));
    if (element.type->shape.bits == 64) /* whose product could wrap too */
        is_near =
            ir_op2(b, IR_AND, is_near, ir_icmp_imm(b, IR_LE, ir_op_imm(b, IR_IADD, ir_words(b, steps).high, 1), 1));
    IrValue near = ir_op_imm(b, IR_ISUB, ir_words(b, end).low, ROOM);
    return ir_op3(b, IR_SELECT, is_near, near, ir_const(b, IR_B32, FAR_OFFSET));
}

IrValue spv_robust_offset(Reader *r, const Pointer *pointer)
{
    uint64_t reach = pointer->constant;
    if (pointer->layout == LAYOUT_EXPLICIT && !spv_is_scalar(pointer->type))
        reach += spv_explicit_size(r, pointer->type, pointer->matrix);
    uint32_t limit = reach <= ROOM ? FAR_OFFSET : (uint32_t)(FAR_OFFSET - MIN(reach, FAR_OFFSET)) & -(uint32_t)ROOM;
    return pointer->offset ? ir_op_imm(&r->b, IR_UMIN, pointer->offset, limit) : IR_NONE;
}
