/* Operations across lanes that need not cross them, or can take a cheaper way. */
#include "ir/state.h"
#include "ir/words.h"

static bool is_lane_id(const IrBuilder *b, IrValue value)
{
    const IrNode *node = ir_node(b, value);
    const uint32_t *size = b->program.shader->workgroup_size;
    bool rows_are_waves =
        size[0] == b->program.shader->wave_size || (size[0] < b->program.shader->wave_size && size[1] * size[2] == 1);
    return node->op == IR_INPUT && (node->sub == IR_LANE_ID || (node->sub == IR_LOCAL_ID_X && rows_are_waves));
}

static IrValue simplify_shuffle(IrBuilder *b, IrValue data, IrValue lane)
{
    const IrNode *node = ir_node(b, lane);
    if (!ir_is_divergent(b, lane))
        return ir_op2(b, IR_READ_LANE, data, lane);
    if (is_lane_id(b, lane))
        return data;
    if (node->op != IR_XOR || !is_lane_id(b, node->arg[0]) || !ir_is_const(b, node->arg[1]))
        return IR_NONE;
    uint32_t mask = ir_node(b, node->arg[1])->arg[0] % b->program.shader->wave_size;
    return ir_emit(b, (IrNode){.op = IR_SHUFFLE_XOR, .arg = {data}, .imm = mask});
}

/* How many active lanes a reduction or scan combines for this one. */
static IrValue lanes_combined(IrBuilder *b, IrOp op)
{
    IrType mask_type = b->program.shader->wave_size == 64 ? IR_B64 : IR_B32;
    IrValue active = ir_emit(b, (IrNode){.op = IR_BALLOT, .type = mask_type, .arg = {ir_const(b, IR_B1, 1)}});
    if (op == IR_REDUCE)
        return ir_op1(b, IR_BIT_COUNT, active);
    return ir_op_imm(b, IR_IADD, ir_op1(b, IR_LANES_BELOW, active), op == IR_SCAN_INCLUSIVE);
}

static IrValue combine_uniform(IrBuilder *b, IrNode node)
{
    IrOp op = node.sub;
    IrValue data = node.arg[0];
    bool idempotent = op != IR_IADD && op != IR_IMUL && op != IR_XOR && op != IR_FADD && op != IR_FMUL;
    if (idempotent)
        return node.op == IR_SCAN_EXCLUSIVE ? IR_NONE : data;
    if (node.type != IR_B32 || (op != IR_IADD && op != IR_XOR) ||
        (node.op == IR_REDUCE && node.imm < b->program.shader->wave_size))
        return IR_NONE;
    IrValue count = lanes_combined(b, node.op);
    return ir_op2(b, IR_IMUL, data, op == IR_XOR ? ir_op_imm(b, IR_AND, count, 1) : count);
}

IrValue ir_simplify_across_lanes(IrBuilder *b, IrNode node)
{
    IrValue data = node.arg[0];
    bool uniform = !ir_is_divergent(b, data);
    switch (node.op) {
    case IR_BALLOT:
        return ir_is_const(b, data) && !ir_const_bits(ir_node(b, data)) ? ir_const(b, node.type, 0) : IR_NONE;
    case IR_MATRIX_PRODUCT:
    case IR_SAMPLE_QUAD:
    case IR_QUERY_LOD: return IR_NONE;
    case IR_SHUFFLE: return uniform ? data : simplify_shuffle(b, data, node.arg[1]);
    case IR_SHUFFLE_XOR: return uniform || !node.imm ? data : IR_NONE;
    case IR_REDUCE:
    case IR_SCAN_INCLUSIVE:
    case IR_SCAN_EXCLUSIVE: {
        IrValue split = node.op == IR_REDUCE && node.imm == 1 ? data : ir_split_reduction(b, node);
        return split || !uniform ? split : combine_uniform(b, node);
    }
    default: return uniform ? data : IR_NONE;
    }
}
