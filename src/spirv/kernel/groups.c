/* What a whole workgroup does together: asynchronous copies, which are made at once, with the work shared out. */
#include "spirv/arithmetic.h"
#include "spirv/kernel/kernel.h"

enum { COPY_SCOPE = 3, COPY_TARGET, COPY_SOURCE, COPY_COUNT, COPY_STRIDE, COPY_EVENT };

static void expect_workgroup(Reader *r, Instruction in, uint32_t scope_id)
{
    if (!r->kernel)
        spv_unsupported(r, in);
    if (spv_constant_integer(r, scope_id) != SpvScopeWorkgroup)
        spv_fail(r, WS_ERROR_UNSUPPORTED, "only the scope Workgroup is supported");
}

/* The stride is that of the side in global memory. */
static Pointer element(Reader *r, Instruction in, unsigned word, IrValue index)
{
    Pointer pointer = *spv_pointer(r, in.words[word]);
    if (pointer.space != SPACE_SHARED && pointer.space != SPACE_PHYSICAL)
        spv_wrong_id(r, in.words[word], "a pointer to global or local memory");
    if (pointer.space == SPACE_PHYSICAL) {
        Value stride = spv_operand_of(r, in.words[COPY_STRIDE], TYPE_INT, 1);
        IrValue step = spv_resize(r, stride.parts[0], stride.type->shape.bits, 64, AS_UNSIGNED);
        index = ir_op2(&r->b, IR_IMUL, ir_zero_extend(&r->b, index), step);
    }
    spv_advance(r, &pointer, index, pointer.type->size, true);
    return pointer;
}

void spv_group_copy(Reader *r, Instruction in)
{
    IrBuilder *b = &r->b;
    expect_workgroup(r, in, in.words[COPY_SCOPE]);
    IrValue count = spv_index(r, in.words[COPY_COUNT]), step = spv_items_in_group(r);
    IrVariable cursor = ir_new_variable(b, IR_B32);
    ir_set(b, cursor, spv_item_in_group(r));

    IrLabel done = ir_begin_block(b);
    ir_begin_loop(b, &cursor, 1, 0);
    IrValue index = ir_get(b, cursor);
    ir_begin_if(b, ir_compare(b, IR_ICMP, IR_GE, index, count), 0);
    ir_break(b, done);
    ir_end(b);
    Pointer target = element(r, in, COPY_TARGET, index), source = element(r, in, COPY_SOURCE, index);
    spv_expect_type(r, source.type, target.type);
    IrValue *parts = spv_new_parts(r, source.type);
    spv_kernel_load(r, &source, (Access){0}, parts);
    spv_kernel_store(r, &target, (Access){0}, parts);
    ir_set(b, cursor, ir_op2(b, IR_IADD, index, step));
    ir_end(b);
    ir_forget(b, cursor, 1);
    ir_end(b);
    spv_define_copy(r, in.words[2], spv_result_type(r, in), in.words[COPY_EVENT]);
}

/* Each work-item has made its share of every copy by now, so meeting the others completes them all. */
void spv_group_wait(Reader *r, Instruction in)
{
    expect_workgroup(r, in, in.words[1]);
    uint8_t ordering = IR_BARRIER_ACQUIRE | IR_BARRIER_RELEASE | IR_BARRIER_SHARED | IR_BARRIER_GLOBAL;
    ir_emit(&r->b, (IrNode){.op = IR_BARRIER, .sub = IR_BARRIER_CONTROL | IR_BARRIER_WORKGROUP | ordering});
}
