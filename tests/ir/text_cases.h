/* Tests that are text. A file holds any number of cases:
 *
 *     == title | argument         the argument is optional
 *     the input, as IR
 *     --
 *     the code that is expected, or "error: " and the message
 *
 * With WAVESMITH_UPDATE_TESTS set in the environment, what is expected is rewritten in the file instead. */
#pragma once

#include "ir/ir.h"
#include "support/text.h"

/* `argument` is "" if the case has none. */
typedef IrProgram TextCaseTransform(IrProgram program, const char *argument);

/* Runs the cases of every file that matches a shell pattern, validating each input and result, and prints how those
 * that fail differ. Gives the number of failures; a pattern or a file with no case is one. */
unsigned run_text_cases(const char *pattern, TextCaseTransform *transform);

/* The same, where what is expected is not IR. */
typedef void TextCasePrinter(IrProgram program, const char *argument, Text *result);
unsigned run_printed_cases(const char *pattern, TextCasePrinter *print);
