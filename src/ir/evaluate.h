/* What each pure operation computes. This is the constant folder, and the definition that rules are tested against. */
#pragma once

#include "ir/ir.h"

/* The result of `node`, whose operand 0 has `operand_type`, for operands with these zero-extended bits.
 *
 * False if they do not decide it (it differs between lanes, or is not pure), for a vec, and for b64 arithmetic that
 * rounds toward zero, which the host is not asked to imitate. */
bool ir_evaluate(const IrFloatMode *mode, const IrNode *node, IrType operand_type, const uint64_t operands[3],
                 uint64_t *result);
