/* Finds the code that is meant. A module in a trace's folder stands for the code that it ran as. */
#include "cli/subject.h"

#include <inttypes.h>

#include "cli/aco.h"
#include "cli/aco_lines.h"
#include "cli/trace_table.h"
#include "wavesmith_driver.h"

void apply_subject_option(Arena *arena, Subject *subject, int option)
{
    if (option == OPTION_PIPELINE)
        subject->pipeline = optarg;
    else if (option == OPTION_COMPILER)
        subject->uses_aco = choice_option("--compiler", optarg, COMPILER_NAMES);
    else
        apply_setting(arena, &subject->settings, option);
    subject->has_settings |= option != OPTION_PIPELINE && option != OPTION_STAGE;
}

static bool is_named(Arena *arena, const Measured *measured, const char *name)
{
    return !name || strcmp(measured->label, name) == 0 || starts_with(measured->header.name, name) ||
           (measured->has_variants && starts_with(format(arena, "%016" PRIx64, measured->header.code), name));
}

static bool is_of_stage(const Measured *measured, ws_stage stage)
{
    return strcmp(measured->header.stage, ws_describe_stage(stage)->name) == 0;
}

/* A stage that the hardware merges with the next runs under that one's name, and rays run as compute. */
static bool runs_stage(const Measured *measured, ws_stage stage, bool has_own_program)
{
    if (has_own_program)
        return is_of_stage(measured, stage >= WS_STAGE_RAY_GENERATION ? WS_STAGE_COMPUTE : stage);
    return (stage == WS_STAGE_VERTEX && is_of_stage(measured, WS_STAGE_CONTROL)) ||
           ((stage == WS_STAGE_VERTEX || stage == WS_STAGE_EVALUATION) && is_of_stage(measured, WS_STAGE_GEOMETRY));
}

static Profile in_folder(Arena *arena, const char *folder, const Subject *subject)
{
    if (subject->has_settings)
        usage_error("a folder holds code that has run, so only --pipeline and --stage choose there");
    Profile all = read_profile(arena, folder), chosen = {0};
    if (!all.count)
        fail(arena, "%s has no profile: `trace`, and --profile of `run` and `draw`, make one when a shader runs",
             folder);
    const Settings *settings = &subject->settings;
    for (int pass = 0; pass < 2 && !chosen.count; pass++)
        for (const Measured *measured = all.items; measured < all.items + all.count; measured++)
            if (is_named(arena, measured, subject->pipeline) &&
                (!settings->source.stage || runs_stage(measured, settings->options.stage, pass == 0)))
                VECTOR_PUSH(arena, chosen, *measured);
    if (!chosen.count)
        fail(arena, "no such program ran in %s; `wavesmith explain` lists those that did", folder);
    return chosen;
}

static Profile of_module(Arena *arena, ws_compiler *compiler, const char *path, const Subject *subject)
{
    Profile all = read_profile(arena, folder_of(arena, path)), chosen = {0};
    Bytes spirv = read_file(arena, path);
    const ws_interface *interface;
    bool is_known = ws_reflect(compiler, spirv.data, spirv.size, &subject->settings.options, &interface) == WS_OK;
    for (int pass = 0; pass < 2 && !chosen.count; pass++) {
        for (const Measured *measured = all.items; measured < all.items + all.count; measured++) {
            bool has_module =
                strstr(measured->job, base_name(path)) || strcmp(measured->header.name, stem_of(arena, path)) == 0;
            if (has_module && is_named(arena, measured, subject->pipeline) &&
                (!is_known || runs_stage(measured, interface->stage, pass == 0)))
                VECTOR_PUSH(arena, chosen, *measured);
        }
    }
    return chosen;
}

Profile measured_subject(Arena *arena, ws_compiler *compiler, const char *path, const Subject *subject)
{
    if (is_folder(path))
        return in_folder(arena, path, subject);
    bool is_traced = strspn(base_name(path), "0123456789abcdef") == 16 && strcmp(base_name(path) + 16, ".spv") == 0 &&
                     is_readable_file(join_path(arena, folder_of(arena, path), TRACE_JOBS));
    Profile chosen = is_traced && !subject->has_settings ? of_module(arena, compiler, path, subject) : (Profile){0};
    if (!chosen.count && subject->pipeline)
        usage_error("--pipeline chooses among the programs that ran in a trace");
    if (!chosen.count && is_traced && !is_on_radv())
        print_error(arena, format(arena, "%s %s, so it is compiled anew, without the program's layout and state", path,
                                  subject->has_settings ? "has options" : "never ran"));
    return chosen;
}

Explained compiled_subject(Arena *arena, ws_compiler *compiler, const char *path, const Subject *subject)
{
    if (!subject->uses_aco)
        return explain_file(arena, compiler, path, &subject->settings);
    Jobs jobs = {0};
    Job *job = add_job(arena, &jobs, path, &subject->settings);
    if (is_pipeline(job))
        fail(arena, "%s: name one shader, and not a pipeline", path);
    job->settings.source.debug = true;
    Modules modules = load_job(arena, job);
    ws_pipeline ours = compile_job(arena, compiler, job, &modules, 1);
    Explained x = *compile_with_aco(arena, open_radv(arena), compiler, job, &modules, ours, 1).items;
    add_aco_lines(&x, compiler, job, &modules, x.shader.stage);
    return x;
}
