/* Reads, runs and updates files of text cases. */
#include "ir/text_cases.h"

#include <assert.h>
#include <ctype.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>

#include "ir/text.h"
#include "ir/validate.h"

/* One of the two is set. */
typedef struct Runner {
    TextCaseTransform *transform;
    TextCasePrinter *print;
} Runner;

static char *copy_of(Arena *arena, const char *start, const char *end)
{
    return memcpy(ARENA_ZEROED(arena, char, end - start + 1), start, (size_t)(end - start));
}

static char *trimmed(char *text)
{
    for (size_t length = strlen(text); length && isspace((unsigned char)text[length - 1]);)
        text[--length] = '\0';
    return text + strspn(text, " \n");
}

/* Starts with a newline, so that the first line is found as the others are. */
static char *read_lines(Arena *arena, const char *path)
{
    Text text = {.arena = arena};
    text_printf(&text, "\n");
    FILE *file = fopen(path, "rb");
    for (int c; file && (c = fgetc(file)) != EOF;)
        if (c != '\r')
            text_printf(&text, "%c", c);
    if (file)
        fclose(file);
    return text.chars;
}

static const char *find_or_end(const char *text, const char *wanted)
{
    const char *found = strstr(text, wanted);
    return found ? found : text + strlen(text);
}

static void run_case(Arena *work, const char *input, const char *argument, Runner runner, Text *result)
{
    arena_reset(work);
    if (setjmp(work->on_failure)) {
        text_printf(result, "error: %s", work->message);
        return;
    }
    IrProgram program = ir_parse(work, input, strlen(input));
    ir_validate(&program, WS_ERROR_INVALID, "input");
    if (!runner.transform) {
        assert(runner.print);
        runner.print(program, argument, result);
        return;
    }
    program = runner.transform(program, argument);
    ir_validate(&program, WS_ERROR_INTERNAL, "result");
    ir_print_code(&program, result);
}

static unsigned save(const char *path, const char *text)
{
    FILE *file = fopen(path, "wb");
    if (!file)
        return 1;
    bool failed = fprintf(file, "%s\n", text) < 0;
    return fclose(file) != 0 || failed;
}

static unsigned run_file(Arena *arena, Arena *work, const char *path, Runner runner)
{
    const char *text = read_lines(arena, path), *next = find_or_end(text, "\n== ");
    if (!*next) {
        fprintf(stderr, "%s: no case\n", path);
        return 1;
    }
    bool update = getenv("WAVESMITH_UPDATE_TESTS");
    unsigned failures = 0;
    Text updated = {.arena = arena};
    text_printf(&updated, "%s", copy_of(arena, text, next));
    while (*next) {
        const char *start = next;
        next = find_or_end(start + 1, "\n== ");
        const char *title = copy_of(arena, start + 1, next), *input = find_or_end(title, "\n");
        const char *divider = find_or_end(input, "\n--");
        char *heading = copy_of(arena, title, input), *bar = strchr(heading, '|');
        const char *expected = trimmed(copy_of(arena, divider + (*divider ? 3 : 0), divider + strlen(divider)));

        Text result = {.arena = arena};
        run_case(work, copy_of(arena, input + (*input != 0), MAX(divider, input + (*input != 0))),
                 bar ? trimmed(bar + 1) : "", runner, &result);
        const char *actual = trimmed(result.chars);
        text_printf(&updated, "\n%s\n--\n%s%s", trimmed(copy_of(arena, title, divider)), actual, *actual ? "\n" : "");
        if (!update && (!*divider || strcmp(actual, expected) != 0)) {
            fprintf(stderr, "%s: %s\n-- expected\n%s\n-- but got\n%s\n\n", path, heading, expected, actual);
            failures++;
        }
    }
    return update ? save(path, trimmed(updated.chars)) : failures;
}

static unsigned run_files(Arena *arena, Arena *work, const glob_t *paths, Runner runner)
{
    if (setjmp(arena->on_failure))
        abort();
    unsigned failures = 0;
    for (size_t i = 0; i < paths->gl_pathc; i++)
        failures += run_file(arena, work, paths->gl_pathv[i], runner);
    return failures;
}

static unsigned run_pattern(const char *pattern, Runner runner)
{
    glob_t paths;
    if (glob(pattern, GLOB_NOCHECK, NULL, &paths))
        return 1;
    Arena arena, work;
    arena_init(&arena, NULL);
    arena_init(&work, NULL);
    unsigned failures = run_files(&arena, &work, &paths, runner);
    arena_destroy(&work);
    arena_destroy(&arena);
    globfree(&paths);
    return failures;
}

unsigned run_text_cases(const char *pattern, TextCaseTransform *transform)
{
    return run_pattern(pattern, (Runner){.transform = transform});
}

unsigned run_printed_cases(const char *pattern, TextCasePrinter *print)
{
    return run_pattern(pattern, (Runner){.print = print});
}
