/* The checker reports each pair of instructions once. Unrolling, inlining and variants of a pipeline make many of those
 * from one pair of lines, and one bug may show as several kinds, so findings are merged here by their places. */
#include "cli/bugs.h"

#include <stdio.h>

#include "cli/trace_table.h"

typedef struct Side {
    const char *who;
    const char *place; /* quoted; NULL if the finding has no such side */
} Side;

typedef struct Bug {
    const char *kind, *message;
    Side earlier, here;
} Bug;

typedef struct Reading {
    Arena *arena;
    FindCode *find;
    void *context;
    VECTOR(Bug) bugs;
} Reading;

static const char *text_at(Arena *arena, const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return printable(arena, format(arena, "%s", text ? text : ""));
}

static long long number_at(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

static const char *place_of(const Reading *reading, const json_t *side)
{
    Arena *arena = reading->arena;
    const char *pipeline = text_at(arena, side, "pipeline"), *stage = text_at(arena, side, "stage");
    if (strcmp(pipeline, "internal") == 0)
        return "a copy, fill or clear of the driver's";
    if (json_object_get(side, "object"))
        return format(arena, "%s%s%s", text_at(arena, side, "object"), *pipeline ? ", in " : "", pipeline);
    const Explained *x = reading->find(reading->context, text_at(arena, side, "code"));
    const ws_instruction *instruction = x ? instruction_at(x, (uint32_t)number_at(side, "offset")) : NULL;
    if (instruction && instruction->place.line)
        return quote_place(x, instruction->place);
    long long in_module = number_at(side, "spirv_offset");
    return format(arena, "no line: offset 0x%08llx of the %s shader's %s%s%s",
                  in_module ? in_module : number_at(side, "offset"), stage, in_module ? "SPIR-V" : "machine code",
                  *pipeline ? ", in " : "", pipeline);
}

static Side read_side(const Reading *reading, json_t *side)
{
    if (!side)
        return (Side){0};
    Arena *arena = reading->arena;
    const char *stage = text_at(arena, side, "stage"), *who = text_at(arena, side, "action");
    json_int_t x, y, z;
    if (json_object_get(side, "invocation"))
        who = format(arena, "%s by invocation %lld", who, number_at(side, "invocation"));
    if (json_unpack(side, "{s[III]}", "workgroup", &x, &y, &z) == 0)
        who = format(arena, "%s of workgroup (%lld, %lld, %lld)", who, x, y, z);
    if (*stage && strcmp(stage, "compute") != 0)
        who = format(arena, "%s in the %s stage", who, stage);
    return (Side){who, place_of(reading, side)};
}

static bool same_place(Side a, Side b)
{
    return a.place && b.place ? strcmp(a.place, b.place) == 0 : a.place == b.place;
}

static bool repeats(const Bug *bug, const Bug *other)
{
    return strcmp(bug->kind, other->kind) == 0 &&
           ((same_place(bug->here, other->here) && same_place(bug->earlier, other->earlier)) ||
            (same_place(bug->here, other->earlier) && same_place(bug->earlier, other->here)));
}

/* A read that comes before the write that it races with also finds nothing there. */
static bool follows_from(const Bug *bug, const Bug *other)
{
    return strcmp(bug->kind, "uninitialised") == 0 && strcmp(other->kind, "race") == 0 &&
           (same_place(bug->here, other->earlier) || same_place(bug->here, other->here)) &&
           !same_place(other->here, other->earlier);
}

static bool is_news(const Reading *reading, const Bug *bug)
{
    for (const Bug *other = reading->bugs.items; other < reading->bugs.items + reading->bugs.count; other++)
        if ((other < bug && repeats(bug, other)) || follows_from(bug, other))
            return false;
    return true;
}

static void print_side(Side side)
{
    if (side.place)
        fprintf(stderr, "  %s\n    %s\n", side.who, side.place);
}

uint32_t report_bugs(Arena *arena, const char *log, FindCode *find, void *context)
{
    Reading reading = {arena, find, context, .bugs = {0}};
    char *rest = format(arena, "%s", log);
    for (const char *line; (line = take_line(&rest));) {
        json_t *finding = json_loads(line, 0, NULL);
        if (!finding)
            continue;
        Bug bug = {text_at(arena, finding, "kind"), text_at(arena, finding, "message"),
                   read_side(&reading, json_object_get(finding, "earlier")),
                   read_side(&reading, json_object_get(finding, "here"))};
        json_decref(finding);
        VECTOR_PUSH(arena, reading.bugs, bug);
    }
    uint32_t count = 0;
    fflush(stdout);
    for (uint32_t i = 0; i < reading.bugs.count; i++) {
        const Bug *bug = &reading.bugs.items[i];
        if (!is_news(&reading, bug))
            continue;
        count++;
        fprintf(stderr, "%s: %s\n", bug->kind, bug->message);
        print_side(bug->earlier);
        print_side(bug->here);
    }
    if (count)
        print_error(arena, format(arena, "the checker found %u bug%s", count, count == 1 ? "" : "s"));
    return count;
}

/* ---- Traces ---- */

typedef struct Folder {
    Arena *arena;
    const char *path;
    const char *code; /* the last that was asked for */
    Explained explained;
    bool is_found;
} Folder;

static const Explained *find_in_folder(void *context, const char *code)
{
    Folder *folder = context;
    if (strcmp(folder->code, code) != 0)
        folder->is_found = load_explained(folder->arena, folder->path, code, &folder->explained);
    folder->code = code;
    return folder->is_found ? &folder->explained : NULL;
}

/* Silence must not pass for a clean result where nothing was looked at. */
static void print_coverage(Arena *arena, const char *folder)
{
    char *log = read_own_file(arena, join_path(arena, folder, TRACE_LOG)).data;
    uint32_t checked = 0, unchecked = 0;
    for (const char *line; (line = take_line(&log));) {
        json_t *run = json_loads(line, 0, NULL);
        const char *name, *rules;
        if (json_unpack(run, "{ss ss}", "name", &name, "rules", &rules) == 0 && strcmp(name, "internal") != 0)
            ++*(strcmp(rules, "aco") == 0 ? &unchecked : &checked);
        json_decref(run);
    }
    print_error(arena, format(arena, "checked %u of the program's %u dispatches and stages of draws%s", checked,
                              checked + unchecked, unchecked ? "; ACO compiled the others" : ""));
}

uint32_t report_traced_bugs(Arena *arena, const char *folder)
{
    print_coverage(arena, folder);
    return report_bugs(arena, read_own_file(arena, join_path(arena, folder, TRACE_FINDINGS)).data, find_in_folder,
                       &(Folder){arena, folder, .code = ""});
}
