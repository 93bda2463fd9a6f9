/* The IR as text; docs/ir.md describes the form. Parsing what was printed gives the same program, but for the numbers
 * of its nodes: constants and undefs are written where they are used, and nops not at all. */
#pragma once

#include "ir/ir.h"
#include "support/text.h"

/* The shader's properties, and its code with each value named by its index. */
void ir_print(const IrProgram *program, Text *out);
/* The code alone, with values counted from 1, so that equal code gives equal text. */
void ir_print_code(const IrProgram *program, Text *out);
/* Folds nothing, and checks only the syntax: validate the result. */
IrProgram ir_parse(Arena *arena, const char *text, size_t length);
