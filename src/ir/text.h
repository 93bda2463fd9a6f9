/* The IR as text. Parsing what was printed gives the same program, node for node. */
#pragma once

#include "ir/ir.h"
#include "support/text.h"

void ir_print(const IrProgram *program, Text *out);
/* Folds nothing. The shader's properties are part of the text. */
IrProgram ir_parse(Arena *arena, const char *text, size_t length);
