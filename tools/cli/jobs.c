/* Collects jobs from files, folders and lists. */
#include "cli/jobs.h"

#include <errno.h>
#include <fts.h>
#include <jansson.h>
#include <time.h>

#include "wavesmith_driver.h"

const char *const figure_keys[] = {
    [FIGURE_ESTIMATED_CYCLES] = "estimated_cycles", [FIGURE_MODELLED_CYCLES] = "modelled_cycles",
    [FIGURE_MODELLED_LATENCY] = "modelled_latency", [FIGURE_EXECUTED] = "executed",
    [FIGURE_CACHE_LINES] = "cache_lines",           [FIGURE_BANK_CONFLICTS] = "bank_conflicts",
};

Job *add_job(Arena *arena, Jobs *jobs, const char *file, const Settings *settings)
{
    VECTOR_PUSH(arena, *jobs, (Job){.file = file, .path = file, .name = file, .settings = *settings, .specs = ""});
    VECTOR_LAST(*jobs).paths = split_paths(arena, NULL, file);
    return &VECTOR_LAST(*jobs);
}

static int by_name(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

void add_path_jobs(Arena *arena, Jobs *jobs, const char *path, const Settings *settings)
{
    if (!is_folder(path)) {
        add_job(arena, jobs, path, settings)->entries = ENTRIES_ALL;
        return;
    }
    FTS *walk = fts_open((char *[]){(char *)path, NULL}, FTS_LOGICAL | FTS_NOCHDIR, by_name);
    if (!walk)
        fail(arena, "cannot read %s: %s", path, strerror(errno));
    uint32_t count_before = jobs->count;
    for (FTSENT *entry; (entry = fts_read(walk));) {
        bool unreadable = entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR;
        bool is_file = entry->fts_info == FTS_F || entry->fts_info == FTS_SLNONE || entry->fts_info == FTS_NS;
        if (entry->fts_level > 0 && entry->fts_name[0] == '.') {
            fts_set(walk, entry, FTS_SKIP);
        } else if (unreadable || (is_file && is_shader_file(arena, entry->fts_path))) {
            Job *job = add_job(arena, jobs, format(arena, "%s", entry->fts_path), settings);
            job->entries = ENTRIES_ALL;
            job->name += strlen(path);
            job->name += strspn(job->name, "/");
            if (unreadable)
                job->error = format(arena, "cannot read %s: %s", job->path, strerror(entry->fts_errno));
        }
    }
    fts_close(walk);
    if (jobs->count == count_before)
        fail(arena, "there are no shaders in %s", path);
}

/* ---- Lists ---- */

static const char blanks[] = " \t";

/* The next word, or NULL at the end of the line or at a comment. */
static const char *take_word(Arena *arena, const char **text)
{
    const char *start = *text + strspn(*text, blanks);
    size_t length = strcspn(start, blanks);
    *text = start + length;
    return length && *start != '#' ? copy_string(arena, start, length) : NULL;
}

/* Reads "ENTRY WAVE [ID=VALUE]..." into the job, or leaves it alone and returns false. */
static bool parse_job_settings(Arena *arena, const char *text, Job *job)
{
    const char *entry = take_word(arena, &text);
    const char *wave = entry ? take_word(arena, &text) : NULL;
    if (!wave || (strcmp(wave, "32") != 0 && strcmp(wave, "64") != 0))
        return false;
    Specs specs = {0};
    for (uint32_t i = 0; i < job->settings.specs.count; i++)
        VECTOR_PUSH(arena, specs, job->settings.specs.items[i]);
    Text written = {.arena = arena};
    for (const char *word; (word = take_word(arena, &text));) {
        ws_spec spec;
        if (!parse_spec(word, &spec))
            return false;
        set_spec(arena, &specs, spec);
        text_printf(&written, "%s%s", written.length ? " " : "", word);
    }
    job->settings.options.entry = entry;
    job->settings.options.wave_size = wave[0] == '3' ? 32 : 64;
    job->settings.specs = specs;
    job->specs = written.length ? written.chars : "";
    return true;
}

/* FILE may hold blanks: it is in double quotes, or ends at the first blank that the rest of a job follows. */
static bool parse_job(Arena *arena, const char *line, Job *job)
{
    const char *quote = line[0] == '"' ? strchr(line + 1, '"') : NULL;
    if (quote && parse_job_settings(arena, quote + 1, job)) {
        job->file = copy_string(arena, line + 1, (size_t)(quote - line - 1));
        return true;
    }
    for (const char *end = line; (end = strpbrk(end, blanks)); end += strspn(end, blanks)) {
        if (parse_job_settings(arena, end, job)) {
            job->file = copy_string(arena, line, (size_t)(end - line));
            return true;
        }
    }
    return false;
}

void add_jobs_of_text(Arena *arena, Jobs *jobs, const char *list, char *text, const Settings *settings)
{
    const char *folder = folder_of(arena, list);
    unsigned number = 1;
    for (const char *line; (line = take_line(&text)); number++) {
        line += strspn(line, blanks);
        if (!*line || *line == '#')
            continue;
        Job *job = add_job(arena, jobs, line, settings);
        if (!parse_job(arena, line, job))
            job->error =
                format(arena, "%s:%u: expected 'FILE ENTRY 32|64 [ID=VALUE]...', not '%s'", list, number, line);
        job->name = job->file;
        job->path = join_path(arena, folder, strcmp(job->file, "-") == 0 ? "./-" : job->file);
        job->paths = split_paths(arena, folder, strcmp(job->file, "-") == 0 ? "./-" : job->file);
    }
}

void add_listed_jobs(Arena *arena, Jobs *jobs, const char *list, const Settings *settings)
{
    add_jobs_of_text(arena, jobs, list, as_text(arena, list, read_file(arena, list)), settings);
}

/* ---- Results ---- */

void name_outputs(Arena *arena, Jobs *jobs, const char *folder, const char *extension)
{
    make_folders(arena, folder);
    json_t *uses = json_object(); /* of each name so far */
    for (Job *job = jobs->items; job < jobs->items + jobs->count; job++) {
        const char *path = job->paths.items[0];
        const char *stem = has_extension(path, "spv") ? stem_of(arena, path) : base_name(path);
        if (is_pipeline(job)) /* no shader's name ends so */
            stem = format(arena, "%.*s+", (int)strcspn(stem, "."), stem);
        const char *name = stem;
        json_int_t count = json_integer_value(json_object_get(uses, stem));
        while (json_object_get(uses, name))
            name = format(arena, "%s-%lld", stem, ++count);
        json_object_set_new_nocheck(uses, name, json_integer(1));
        json_object_set_new_nocheck(uses, stem, json_integer(MAX(count, 1)));
        job->output = join_path(arena, folder, format(arena, "%s.%s", name, extension));
    }
    json_decref(uses);
}

double thread_microseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

Modules load_job(Arena *arena, Job *job)
{
    const Settings *settings = &job->settings;
    SourceOptions source = settings->source;
    source.takes_any_entry = job->entries != ENTRIES_MAIN;
    Modules modules = {0};
    Module *own = modules.items;
    if (is_pipeline(job) && (source.stage || settings->partner))
        fail(arena, "%s: --stage and --link are for one shader, and not for a pipeline", job->path);
    add_modules(arena, &modules, job->paths, settings->options.entry, &source);
    if (settings->partner) {
        source.stage = NULL;
        source.default_stage = !own->stage ? NULL : strcmp(own->stage, "vert") == 0 ? "frag" : "vert";
        add_modules(arena, &modules, split_paths(arena, NULL, settings->partner), NULL, &source);
    }
    for (size_t i = 1; i < modules.count; i++)
        add_strings(arena, &own->sources, modules.items[i].sources.items, modules.items[i].sources.count);
    assign_slots(arena, modules.items, modules.count, &source);
    job->settings.options.wave_size = module_wave_size(arena, own, settings->options.wave_size);
    return modules;
}

const ws_interface *reflect_module(ws_compiler *compiler, const Job *job, const Modules *modules, size_t index)
{
    const Module *module = &modules->items[index];
    ws_options options = library_options(&job->settings);
    options.entry = modules->count > 1 ? modules->entries[index] : options.entry;
    options.stage = module->stage ? stage_with_extension(module->stage) : options.stage;
    const ws_interface *interface;
    return ws_reflect(compiler, module->spirv.data, module->spirv.size, &options, &interface) == WS_OK ? interface : NULL;
}

/* A jobs list's pipeline is whole, so if it names no fragment shader, it has none. */
static ws_pipeline compile_pipeline(Arena *arena, ws_compiler *compiler, const Job *job, const Modules *modules,
                                    ws_options options)
{
    options.primitives.no_fragment_shader = true;
    return compile_modules(arena, compiler, job->path, modules, modules->count, &options);
}

static ws_pipeline compile_with_partners(Arena *arena, ws_compiler *compiler, const Job *job, const Modules *modules,
                                         const ws_options *options)
{
    const ws_interface *interface;
    if (ws_reflect(compiler, modules->items->spirv.data, modules->items->spirv.size, options, &interface) != WS_OK)
        fail(arena, "%s: %s", job->path, ws_error_message(compiler));
    ws_stage stage = interface->stage;
    if (stage == WS_STAGE_COMPUTE)
        fail(arena, "%s: only a graphics shader can be linked", job->path);
    ws_pipeline all =
        compile_modules(arena, compiler, format(arena, "%s, when linked", job->path), modules, modules->count, options);
    while (!(all.shaders[0]->graphics->stages >> stage & 1))
        all.shaders++;
    return (ws_pipeline){all.shaders, 1};
}

ws_pipeline compile_with_options(Arena *arena, ws_compiler *compiler, const Job *job, const Modules *modules,
                                 const ws_options *options)
{
    if (is_pipeline(job))
        return compile_pipeline(arena, compiler, job, modules, *options);
    if (modules->count > 1)
        return compile_with_partners(arena, compiler, job, modules, options);
    ws_shader *shader = ARENA_ARRAY(arena, ws_shader, 1);
    const ws_shader **list = ARENA_ARRAY(arena, const ws_shader *, 1);
    *shader = compile_module(arena, compiler, modules->items, options);
    *list = shader;
    return (ws_pipeline){list, 1};
}

void record_statistics(Job *job, ws_pipeline pipeline)
{
    job->wave_size = pipeline.shaders[0]->wave_size;
    ws_statistics statistics = pipeline_statistics(pipeline);
    for (size_t i = 0; i < STATISTIC_COUNT; i++)
        job->statistics[i] = statistic_value(&statistic_table[i], &statistics);
}

ws_pipeline compile_job(Arena *arena, ws_compiler *compiler, Job *job, const Modules *modules, unsigned repeat)
{
    ws_options options = library_options(&job->settings);
    ws_pipeline pipeline;
    unsigned round = 0;
    do {
        double start = thread_microseconds();
        pipeline = compile_with_options(arena, compiler, job, modules, &options);
        double spent = thread_microseconds() - start;
        job->compile_us = round == 0 ? spent : MIN(job->compile_us, spent);
    } while (++round < repeat);
    record_statistics(job, pipeline);
    return pipeline;
}
