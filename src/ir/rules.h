/* Matching the rules of rules.def. */
#pragma once

#include "ir/ir.h"

enum { IR_RULE_VALUES = 9, IR_RULE_CONDITIONS = 2 };

/* What a rule's pattern found. */
typedef struct IrMatch {
    IrValue value[IR_RULE_VALUES];
    uint32_t condition[IR_RULE_CONDITIONS];
    uint32_t type;        /* that the root works on: of its operand 0, or of the arms of a select */
    uint32_t float_flags; /* that any of the matched operations has */
    uint32_t may_wrap;    /* whether any of them lacks IR_NO_UNSIGNED_WRAP */
} IrMatch;

/* The line of the first rule that applies to the node `at`, or 0. */
unsigned ir_match_rule(const IrProgram *program, IrValue at, IrMatch *m);
