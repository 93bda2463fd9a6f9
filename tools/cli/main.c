/* Finds the command, and turns its failure into a message and an exit status. */
#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "cli/words.h"

static const Command *const commands[] = {
    &compile_command, &explain_command, &report_command,   &run_command,      &draw_command,
    &trace_command,   &exec_command,    &selftest_command, &diff_command,     &disasm_command,
    &opt_command,     &slots_command,   &targets_command,  &aco_twin_command,
};

static const Command *current_command;

void attempt_then_tidy(Arena *arena, void (*work)(Arena *, void *), void (*tidy)(void *), void *context)
{
    jmp_buf outer;
    memcpy(outer, arena->on_failure, sizeof outer);
    if (setjmp(arena->on_failure) == 0)
        work(arena, context);
    memcpy(arena->on_failure, outer, sizeof outer);
    tidy(context);
    if (arena->status != WS_OK)
        longjmp(arena->on_failure, 1);
}

void usage_error(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("wavesmith: ", stderr);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fprintf(stderr, "\nTry 'wavesmith %s%s--help'.\n", current_command ? current_command->name : "",
            current_command ? " " : "");
    exit(EXIT_USAGE);
}

void print_error(Arena *arena, const char *message)
{
    fprintf(stderr, "wavesmith: %s\n", printable(arena, message));
}

int next_option(int argc, char **argv, const char *letters, const struct option *options)
{
    int option = getopt_long(argc, argv, letters, options, NULL);
    if (option == 'h') {
        fputs(current_command->help, stdout);
        exit(EXIT_SUCCESS);
    }
    if (option == ':')
        usage_error("%s needs a value", argv[optind - 1]);
    if (option == '?' && optopt > 0 && optopt < 128)
        usage_error("unknown option '-%c'", optopt);
    if (option == '?')
        usage_error("unknown option '%s'", argv[optind - 1]);
    return option;
}

const char *only_operand(int argc, char **argv, const char *name)
{
    if (optind == argc)
        usage_error("%s needs a %s", current_command->name, name);
    if (optind + 1 < argc)
        usage_error("%s takes one %s, and '%s' is a second", current_command->name, name, argv[optind + 1]);
    return argv[optind];
}

uint64_t number_option(const char *option, const char *text, uint64_t least, uint64_t most)
{
    const char *rest = text;
    uint64_t number;
    if (!take_number(&rest, most, &number) || *rest || number < least)
        usage_error("%s takes a number from %ju to %ju, not '%s'", option, (uintmax_t)least, (uintmax_t)most, text);
    return number;
}

unsigned choice_option(const char *option, const char *text, const char *choices)
{
    const char *choice = choices;
    for (unsigned place = 0; *choice; place++) {
        size_t length = strcspn(choice, "|");
        if (strlen(text) == length && strncmp(text, choice, length) == 0)
            return place;
        choice += length;
        take_char(&choice, '|');
    }
    usage_error("%s takes %s, not '%s'", option, choices, text);
}

static void print_overview(FILE *stream)
{
    fputs("Usage: wavesmith COMMAND [ARGUMENT]...\n"
          "Compiles shaders to AMD RDNA machine code, and runs that code on a simulator.\n\nCommands:\n",
          stream);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (commands[i]->summary)
            fprintf(stream, "  %-9s %s\n", commands[i]->name, commands[i]->summary);
    fputs("\nExamples:\n"
          "  wavesmith compile blur.comp              show its assembly\n"
          "  wavesmith compile blur.spv -o blur.elf   write a code object\n"
          "  wavesmith compile --help                 a command's options, with more examples\n\n"
          "Exit status: 0 on success, 1 for refused input or a simulated fault, 2 for wrong usage,\n"
          "3 if --check finds a bug.\n",
          stream);
}

static const Command *find_command(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (strcmp(commands[i]->name, name) == 0)
            return commands[i];
    usage_error("unknown command '%s'", name);
}

static int dispatch(Arena *arena, ws_compiler *compiler, int argc, char **argv)
{
    if (argc < 2) {
        print_overview(stderr);
        return EXIT_USAGE;
    }
    if (strcmp(argv[1], "--version") == 0) {
        puts("wavesmith " WAVESMITH_VERSION);
    } else if (strcmp(argv[1], "help") == 0 && argc > 2) {
        fputs(find_command(argv[2])->help, stdout);
    } else if (strcmp(argv[1], "help") == 0 || strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0) {
        print_overview(stdout);
    } else {
        current_command = find_command(argv[1]);
        return current_command->run(arena, compiler, argc - 1, argv + 1);
    }
    return EXIT_SUCCESS;
}

static int dispatch_and_report(Arena *arena, ws_compiler *compiler, int argc, char **argv)
{
    if (setjmp(arena->on_failure)) {
        char message[ARENA_MESSAGE_SIZE];
        memcpy(message, arena->message, sizeof message);
        arena_reset(arena); /* it may be full */
        print_error(arena, message);
        return EXIT_REFUSED;
    }
    if (!compiler)
        fail(arena, "out of memory");
    int status = dispatch(arena, compiler, argc, argv);
    if (fflush(stdout) != 0 || ferror(stdout))
        fail(arena, "cannot write to standard output: %s", strerror(errno));
    return status;
}

int main(int argc, char **argv)
{
    signal(SIGXFSZ, SIG_IGN); /* a file size limit is then an error like any other, and leaves no partial file */
    Arena arena;
    arena_init(&arena, NULL);
    ws_compiler *compiler = ws_compiler_create(NULL);
    int status = dispatch_and_report(&arena, compiler, argc, argv);
    ws_compiler_destroy(compiler);
    arena_destroy(&arena);
    return status;
}
