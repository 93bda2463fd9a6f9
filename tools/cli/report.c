/* wavesmith report: the page in report/, with the shader's data in it as JSON. The page's script puts that data into
 * text nodes only, so this is the one place where anything needs escaping. */
#include "cli/report.h"

#include <stdlib.h>

#include "cli/aco.h"
#include "cli/ledger.h"
#include "cli/subject.h"

static const char help[] =
    "Usage: wavesmith report FILE|DIR -o OUT [OPTION]...\n"
    "Writes one HTML page that needs no other file: source beside assembly, register pressure, the\n"
    "flow graph, what `wavesmith explain` finds, and the statistics on every target.\n"
    "DIR is from `trace`, or from --profile of `run` or `draw`: the page has all its programs, as they ran.\n\n"
    "  -o OUT              the page, or - for standard output\n" SUBJECT_HELP "\n"
    "Examples:\n"
    "  wavesmith report blur.comp --wave 32 -o blur.html\n"
    "  wavesmith report wavesmith-trace --stage frag -o pixels.html\n";

static const struct option options[] = {
    SUBJECT_OPTIONS,
    {"output", required_argument, NULL, 'o'},
    LAST_OPTIONS,
};

static const unsigned char page[] = {
#include "report_page.inc"
    0};

enum { TOP = 25 };
enum { MOST_INSTRUCTIONS = 250000 }; /* about 50 MB. Cooler programs have only their rows */

static json_t *finding_as_json(Finding finding)
{
    json_t *object = with_place(json_pack("{ss}", "text", finding.text), finding.place);
    if (finding.instruction != NO_INSTRUCTION)
        json_object_set_new(object, "instruction", json_integer(finding.instruction));
    return object;
}

static json_t *program_as_json(const Explained *x)
{
    Findings findings = list_findings(x, TOP);
    json_t *program = explanation_as_json(x), *list = json_array();
    for (uint32_t i = 0; i < findings.count; i++)
        json_array_append_new(list, finding_as_json(findings.items[i]));
    json_object_set_new(program, "findings", list);
    json_object_set_new(program, "title", json_string(explained_title(x)));
    json_object_set_new(program, "hottest", finding_as_json(hottest_place(x)));
    return program;
}

/* Takes `data`. */
static void write_page(Arena *arena, const char *output, json_t *data)
{
    const char *inert = replace_all(arena, json_as_text(arena, data), "<", "\\u003c");
    const char *html = replace_all(arena, (const char *)page, "%DATA%", inert);
    write_file(arena, output, html, strlen(html));
}

/* ---- A profile ---- */

/* Programs often share files, so each text is kept once, and a file's `lines` become its number in `texts`. */
static void share_texts(json_t *program, json_t *texts)
{
    const json_t *files = json_object_get(program, "files");
    for (size_t i = 0; i < json_array_size(files); i++) {
        json_t *file = json_array_get(files, i), *lines = json_object_get(file, "lines");
        size_t number = 0;
        while (number < json_array_size(texts) && !json_equal(lines, json_array_get(texts, number)))
            number++;
        if (number == json_array_size(texts))
            json_array_append(texts, lines);
        json_object_set_new(file, "lines", json_integer((json_int_t)number));
    }
}

static json_t *row_as_json(const Measured *measured, const Explained *x)
{
    return json_pack("{ss ss sf sI sI so so}", "name", x->path, "compiler", x->compiler, "cycles",
                     measured->total.cycles, "executions", (json_int_t)measured->total.executions, "waves",
                     (json_int_t)x->waves, "statistics", statistics_as_json(&x->shader.statistics), "hottest",
                     finding_as_json(hottest_place(x)));
}

void write_profile_page(Arena *arena, const char *output, const char *title, Profile profile)
{
    json_t *rows = json_array(), *texts = json_array();
    size_t instructions = 0;
    for (const Measured *measured = profile.items; measured < profile.items + profile.count; measured++) {
        ArenaMark mark = arena_mark(arena);
        Explained x = explain_measured(arena, measured);
        json_t *row = row_as_json(measured, &x);
        if (instructions < MOST_INSTRUCTIONS) {
            json_object_set_new(row, "program", program_as_json(&x));
            share_texts(json_object_get(row, "program"), texts);
        }
        instructions += x.facts->instruction_count;
        json_array_append_new(rows, row);
        arena_rewind(arena, mark);
    }
    write_page(arena, output,
               json_pack("{so so so}", "title", printable_json(title, NULL), "rows", rows, "texts", texts));
}

/* ---- One shader ---- */

static json_t *labels_as_json(void)
{
    json_t *labels = json_object();
    for (size_t i = 0; i < STATISTIC_COUNT; i++)
        json_object_set_new(labels, statistic_table[i].key, json_string(statistic_table[i].label));
    return labels;
}

/* A target that refuses the shader has its reason in place of statistics. */
static json_t *targets_as_json(Arena *arena, ws_compiler *compiler, Bytes spirv, ws_options compile)
{
    json_t *list = json_array();
    for (size_t i = 0; ws_target_name(i); i++) {
        ws_target target;
        ws_describe_target(ws_target_name(i), &target);
        json_t *row = json_pack("{ss ss}", "name", target.name, "family", target.family);
        ws_shader shader;
        compile.target = target.name;
        if (ws_compile(compiler, spirv.data, spirv.size, &compile, &shader) == WS_OK)
            json_object_set_new(row, "statistics", statistics_as_json(&shader.statistics));
        else
            json_object_set_new(row, "error", json_string(printable(arena, ws_error_message(compiler))));
        json_array_append_new(list, row);
    }
    return list;
}

static int report(Arena *arena, ws_compiler *compiler, int argc, char **argv)
{
    Subject subject = {0};
    Settings *settings = &subject.settings;
    const char *output = NULL;
    for (int option; (option = next_option(argc, argv, SETTINGS_LETTERS "o:", options)) != -1;) {
        if (option == 'o')
            output = optarg;
        else
            apply_subject_option(arena, &subject, option);
    }
    const char *path = only_operand(argc, argv, "FILE");
    if (!output)
        usage_error("report needs -o");
    reserve_output(arena, output);

    Profile profile = measured_subject(arena, compiler, path, &subject);
    if (profile.count) {
        write_profile_page(arena, output, path, profile);
        return EXIT_SUCCESS;
    }
    if (subject.uses_aco && !is_on_radv())
        return rerun_on_radv(arena, argc, argv, settings->options.target);
    Explained x = compiled_subject(arena, compiler, path, &subject);
    json_t *data = program_as_json(&x);
    if (!x.is_bare) {
        settings->options.wave_size = module_wave_size(arena, &x.module, settings->options.wave_size);
        json_object_set_new(data, "labels", labels_as_json());
        json_object_set_new(data, "targets",
                            targets_as_json(arena, compiler, x.module.spirv, library_options(settings)));
    }
    write_page(arena, output, data);
    return EXIT_SUCCESS;
}

const Command report_command = {"report", "write an HTML page of source, assembly, pressure and flow", help, report};
