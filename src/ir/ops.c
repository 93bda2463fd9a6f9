/* The table of operations, made from ops.def. */
#include "ir/ir.h"

enum {
    LIST = IR_OPERANDS_LIST,

    VOID = IR_VOID,
    B1 = IR_B1,
    B16 = IR_B16,
    B32 = IR_B32,
    SAME = IR_RESULT_SAME,
    SECOND = IR_RESULT_SECOND,
    GIVEN = IR_RESULT_GIVEN,

    PURE = IR_TRAIT_PURE,
    COMMUTATIVE = IR_TRAIT_COMMUTATIVE,
    FLOAT = IR_TRAIT_FLOAT,
    CONTROL = IR_TRAIT_CONTROL,
    READS = IR_TRAIT_READS,
    WRITES = IR_TRAIT_WRITES,
    CONVERGENT = IR_TRAIT_CONVERGENT,
};

const IrOpInfo ir_op_info[IR_OP_COUNT] = {
#define OP(name, text, operands, result, traits) {text, operands, result, traits},
#include "ir/ops.def"
#undef OP
};
