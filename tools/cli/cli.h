/* The commands, and what all of them use.
 *
 * A command works in an arena. It refuses input with `fail`, which jumps to main and exits with status 1. */
#pragma once

#include <getopt.h>

#include "support/arena.h"
#include "support/bits.h"
#include "support/text.h"

enum { EXIT_REFUSED = 1, EXIT_USAGE = 2 };

typedef struct Command {
    const char *name;
    const char *summary; /* NULL for one that only the others run */
    const char *help;
    int (*run)(Arena *arena, ws_compiler *compiler, int argc, char **argv);
} Command;

extern const Command aco_twin_command, compile_command, explain_command, report_command, run_command, draw_command,
    diff_command, trace_command, exec_command, disasm_command, opt_command, slots_command, selftest_command,
    targets_command;

#define fail(arena, ...) arena_fail(arena, WS_ERROR_INVALID, __VA_ARGS__)

/* Calls `work` and then `tidy`, even if the work fails, as it then goes on to do. */
void attempt_then_tidy(Arena *arena, void (*work)(Arena *, void *), void (*tidy)(void *), void *context);

/* Prints the message, and exits with status 2. */
_Noreturn void usage_error(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Prints "wavesmith: " and the message to standard error. */
void print_error(Arena *arena, const char *message);

/* getopt_long, except that it answers --help and wrong options itself, by exiting. `letters` starts with ":h". */
int next_option(int argc, char **argv, const char *letters, const struct option *options);
#define LAST_OPTIONS {"help", no_argument, NULL, 'h'}, {0}

/* The one argument that is left after the options. */
const char *only_operand(int argc, char **argv, const char *name);

/* The value of an option, or a usage error that names it. */
uint64_t number_option(const char *option, const char *text, uint64_t least, uint64_t most);
/* The place of `text` in `choices`, which are separated by '|'. */
unsigned choice_option(const char *option, const char *text, const char *choices);
