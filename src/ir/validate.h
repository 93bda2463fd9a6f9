/* Checks all that ir.h and ops.def promise. */
#pragma once

#include "ir/ir.h"

/* Fails with `status`, naming the node and `source`: the pass or file that the program came from. */
void ir_validate(const IrProgram *program, ws_status status, const char *source);
