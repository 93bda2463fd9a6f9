/* Float arithmetic on the scalar unit, for uniform values whose operands are there already. It has no modifiers. */
#include "backend/select/select.h"

/* By the width of the first operand: 16 and 32 bits. The transcendental ones are vector instructions with a scalar
 * result. */
static const Opcode opcodes[IR_OP_COUNT][2] = {
    [IR_FADD] = {S_ADD_F16, S_ADD_F32},
    [IR_FMUL] = {S_MUL_F16, S_MUL_F32},
    [IR_FFMA] = {S_FMAC_F16, S_FMAC_F32},
    [IR_FMIN] = {S_MIN_F16, S_MIN_F32},
    [IR_FMAX] = {S_MAX_F16, S_MAX_F32},
    [IR_FFLOOR] = {S_FLOOR_F16, S_FLOOR_F32},
    [IR_FCEIL] = {S_CEIL_F16, S_CEIL_F32},
    [IR_FTRUNC] = {S_TRUNC_F16, S_TRUNC_F32},
    [IR_FROUND] = {S_RNDNE_F16, S_RNDNE_F32},
    [IR_F2F] = {S_CVT_F32_F16, S_CVT_F16_F32},
    [IR_F2I] = {OPCODE_NONE, S_CVT_I32_F32},
    [IR_F2U] = {OPCODE_NONE, S_CVT_U32_F32},
    [IR_I2F] = {OPCODE_NONE, S_CVT_F32_I32},
    [IR_U2F] = {OPCODE_NONE, S_CVT_F32_U32},
    [IR_PACK_RTZ] = {OPCODE_NONE, S_CVT_PK_RTZ_F16_F32},
    [IR_FRCP] = {OPCODE_NONE, V_S_RCP_F32},
    [IR_FRSQ] = {OPCODE_NONE, V_S_RSQ_F32},
    [IR_FSQRT] = {OPCODE_NONE, V_S_SQRT_F32},
    [IR_FEXP2] = {OPCODE_NONE, V_S_EXP_F32},
    [IR_FLOG2] = {OPCODE_NONE, V_S_LOG_F32},
};

Opcode scalar_float_opcode(const Selector *s, const IrNode *node)
{
    IrType from = node_of(s, node->arg[0])->type;
    if (!target_has(s->target, FEATURE_SCALAR_FLOAT) || from == IR_B64 || node->type == IR_B64)
        return OPCODE_NONE;
    Opcode op = opcodes[node->op][from == IR_B32];
    return op && target_has_opcode(s->target, op) ? op : OPCODE_NONE;
}

static void emit_multiply_add(Selector *s, Operand dst, IrType type, const IrValue factors[2], IrValue addend)
{
    Source a = source_of(s, factors[0]), b = source_of(s, factors[1]);
    emit_copy(s, dst, source_of(s, addend));
    emit_salu(s, opcodes[IR_FFMA][type == IR_B32], dst, a, b)->src[2] = dst;
}

/* A sum that absorbs a product or a negation. */
static bool select_sum(Selector *s, const IrNode *node, Operand dst)
{
    for (unsigned side = 2; side-- > 0;) {
        const IrNode *term = node_of(s, node->arg[side]);
        if (may_contract(s, node->arg[side], node)) {
            emit_multiply_add(s, dst, node->type, term->arg, node->arg[!side]);
            return true;
        }
        if (term->op == IR_FNEG) {
            Source a = source_of(s, node->arg[!side]), b = source_of(s, term->arg[0]);
            emit_salu(s, node->type == IR_B32 ? S_SUB_F32 : S_SUB_F16, dst, a, b);
            return true;
        }
    }
    return false;
}

void select_scalar_float(Selector *s, const IrNode *node)
{
    Operand dst = define(s);
    Opcode op = scalar_float_opcode(s, node);
    const IrNode *first = node_of(s, node->arg[0]);
    if (op_infos[op].op_class == CLASS_TRANS) {
        emit_valu1(s, op, dst, float_source(s, node->arg[0]));
    } else if (node->op == IR_FFMA) {
        emit_multiply_add(s, dst, node->type, node->arg, node->arg[2]);
    } else if (op == S_CVT_F32_F16 && first->op == IR_HALF && first->imm) {
        emit_salu(s, S_CVT_HI_F32_F16, dst, source_of(s, first->arg[0]), NO_SOURCE);
    } else if (node->op != IR_FADD || !select_sum(s, node, dst)) {
        Source a = source_of(s, node->arg[0]), b = source_of(s, node->arg[1]);
        emit_salu(s, op, dst, a, b);
    }
}
