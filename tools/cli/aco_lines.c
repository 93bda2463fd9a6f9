/* Mesa keeps lines only at the price of other code. So the code that ships is left alone, each of its shaders is
 * compiled once more as a twin with lines, and those are carried over to the like instructions. */
#include "cli/aco_lines.h"

#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>

#include "cli/aco.h"
#include "cli/aco_twin.h"
#include "cli/bare.h"
#include "cli/instructions.h"
#include "cli/trace_table.h"
#include "wavesmith_driver.h"

enum { EXTENDED_SET = 3, EXTENDED_KIND, EXTENDED_OPERAND };

typedef struct Marker {
    Arena *arena;
    Definitions module;
    const char **strings; /* by id: the text of an OpString, or the name of an imported set */
    Strings names;        /* of the module's files, as it spells them */
    uint32_t first_file;
    VECTOR(ws_source_file) files; /* of all the program's modules */
    VECTOR(ws_place) places;
    VECTOR(uint32_t) words;
} Marker;

/* ---- Numbering the lines ---- */

static uint32_t word_of(Instruction in, uint32_t index)
{
    return index < in.length ? in.words[index] : 0;
}

static Instruction definition_at(const Marker *m, Instruction in, uint32_t index)
{
    return word_of(in, index) < m->module.bound ? m->module.of[word_of(in, index)] : (Instruction){0};
}

static const char *string_of(const Marker *m, uint32_t id)
{
    return id < m->module.bound && m->strings[id] ? m->strings[id] : "";
}

static bool is_debug(const Marker *m, Instruction in, uint32_t kind)
{
    return in.op == SpvOpExtInst && word_of(in, EXTENDED_KIND) == kind &&
           starts_with(string_of(m, word_of(in, EXTENDED_SET)), "NonSemantic.Shader.DebugInfo.");
}

static void put_words(Marker *m, const uint32_t *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        VECTOR_PUSH(m->arena, m->words, words[i]);
}

static void put_line(Marker *m, uint32_t string, uint32_t line)
{
    uint32_t file = 0;
    while (file < m->names.count && strcmp(m->names.items[file], string_of(m, string)) != 0)
        file++;
    if (file == m->names.count || !line) {
        put_words(m, &(uint32_t){1 << SpvWordCountShift | SpvOpNoLine}, 1);
        return;
    }
    VECTOR_PUSH(m->arena, m->places, (ws_place){m->first_file + file, line});
    put_words(m, (uint32_t[]){4 << SpvWordCountShift | SpvOpLine, string, m->places.count, TWIN_COLUMN}, 4);
}

/* Mesa reads only OpLine, and keeps a file as a pointer. So each line of either kind becomes an OpLine with the number
 * of its place. */
static Bytes number_lines(Marker *m, Bytes spirv)
{
    m->strings = ARENA_ZEROED(m->arena, const char *, m->module.bound);
    m->words.count = 0;
    put_words(m, (const uint32_t *)spirv.data, SPIRV_HEADER_WORDS);
    for (uint32_t i = 0; i < m->module.instructions.count; i++) {
        Instruction in = m->module.instructions.items[i];
        if ((in.op == SpvOpString || in.op == SpvOpExtInstImport) && in.length > 2 && in.words[1] < m->module.bound)
            m->strings[in.words[1]] = (const char *)&in.words[2];
        if (in.op == SpvOpLine)
            put_line(m, word_of(in, 1), word_of(in, 2));
        else if (is_debug(m, in, NonSemanticShaderDebugInfo100DebugLine))
            put_line(m, word_of(definition_at(m, in, EXTENDED_OPERAND), EXTENDED_OPERAND),
                     word_of(definition_at(m, in, EXTENDED_OPERAND + 1), 3));
        else if (is_debug(m, in, NonSemanticShaderDebugInfo100DebugNoLine))
            put_line(m, 0, 0);
        else
            put_words(m, in.words, in.length);
    }
    return (Bytes){(char *)m->words.items, m->words.count * sizeof(uint32_t)};
}

/* ---- Twins ---- */

static ws_source_file copy_file(Arena *arena, ws_source_file file)
{
    const char **lines = ARENA_ZEROED(arena, const char *, file.line_count);
    for (size_t i = 0; i < file.line_count; i++)
        lines[i] = file.lines[i] ? format(arena, "%s", file.lines[i]) : NULL;
    return (ws_source_file){format(arena, "%s", file.name), lines, file.line_count};
}

/* Our own compile reads the names and text of the files. */
static bool add_files(Marker *m, ws_compiler *compiler, const Module *module, const Settings *settings)
{
    ws_options options = library_options(settings);
    options.flags |= WS_EXPLAIN | WS_NO_OPTIMIZE;
    options.wave_size = options.stage == WS_STAGE_COMPUTE ? options.wave_size : 0;
    ws_shader shader;
    if (ws_compile(compiler, module->spirv.data, module->spirv.size, &options, &shader) != WS_OK)
        return false;
    Explained ours = explained_shader(m->arena, module->path, *module, settings, shader);
    m->first_file = m->files.count;
    m->names.count = 0;
    for (size_t i = 0; i < ours.facts->file_count; i++) {
        add_string(m->arena, &m->names, format(m->arena, "%s", ours.facts->files[i].name));
        VECTOR_PUSH(m->arena, m->files, copy_file(m->arena, ours.files[i]));
    }
    return true;
}

static bool has_strings(Definitions module)
{
    for (uint32_t i = 0; i < module.instructions.count; i++)
        if (module.instructions.items[i].op == SpvOpString)
            return true;
    return false;
}

static sim_listing *twin_of(Marker *m, ws_compiler *compiler, const Module *module, const Settings *settings,
                            const char **why)
{
    m->module = find_definitions(m->arena, module->spirv);
    if (!has_strings(m->module))
        return NULL;
    if (!add_files(m, compiler, module, settings)) {
        *why = format(m->arena, "Our compiler cannot read it: %s", printable(m->arena, ws_error_message(compiler)));
        return NULL;
    }
    m->places.count = 0;
    Bytes numbered = number_lines(m, module->spirv);
    return m->places.count ? compile_twin(m->arena, numbered, m->places.items, m->places.count, settings, why) : NULL;
}

/* The hardware merges a control or geometry shader with the stage before it. */
static unsigned stages_ending_in(ws_stage last, unsigned present)
{
    ws_stage before = last == WS_STAGE_GEOMETRY && present >> WS_STAGE_EVALUATION & 1 ? WS_STAGE_EVALUATION
                      : last == WS_STAGE_GEOMETRY || last == WS_STAGE_CONTROL         ? WS_STAGE_VERTEX
                                                                                      : last;
    return 1u << before | 1u << last;
}

void add_aco_lines(Explained *x, ws_compiler *compiler, const Job *job, const Modules *modules, ws_stage stage)
{
    Settings settings[MOST_MODULES];
    unsigned present = 0;
    for (size_t i = 0; i < modules->count; i++) {
        const ws_interface *interface = reflect_module(compiler, job, modules, i);
        if (!interface)
            return;
        settings[i] = job->settings;
        settings[i].options.stage = interface->stage;
        settings[i].options.entry = format(x->arena, "%s", interface->entry);
        settings[i].options.target = x->target;
        settings[i].options.wave_size = x->shader.wave_size;
        present |= 1u << interface->stage;
    }
    Marker marker = {.arena = x->arena};
    sim_listing *twins[MOST_MODULES];
    size_t count = 0;
    for (size_t i = 0; i < modules->count; i++) {
        if (stages_ending_in(stage, present) >> settings[i].options.stage & 1) {
            twins[count] = twin_of(&marker, compiler, &modules->items[i], &settings[i], &x->caveat);
            count += twins[count] != NULL;
        }
    }
    if (count && sim_carry_places(x->listing, twins, count)) {
        settle_listing(x, marker.files.items, marker.files.count);
        x->caveat = "The lines are inferred, from the like instructions of ACO's debug build.";
    } else if (count) {
        x->caveat = "It is not like ACO's debug build of the shader, so it may be a prologue or an epilogue.";
    }
}

/* ---- A trace ---- */

static void save_program_lines(Arena *arena, ws_compiler *compiler, const Measured *measured)
{
    Jobs jobs = {0};
    add_jobs_of_text(arena, &jobs, join_path(arena, measured->folder, TRACE_JOBS), format(arena, "%s", measured->job),
                     &(Settings){0});
    ws_stage stage = WS_STAGE_COMPUTE;
    while (stage < WS_STAGE_RAY_GENERATION && strcmp(ws_describe_stage(stage)->name, measured->header.stage) != 0)
        stage++;
    if (!jobs.count || jobs.items->error || jobs.items->paths.count > MOST_MODULES || stage == WS_STAGE_RAY_GENERATION)
        return;
    Modules modules = load_job(arena, jobs.items);
    Explained x = list_measured(arena, measured);
    add_aco_lines(&x, compiler, jobs.items, &modules, stage);
    if (x.caveat)
        save_explained(&x, measured->folder, measured->header.code);
}

void save_aco_lines(Arena *arena, ws_compiler *compiler, const char *folder)
{
    Profile profile = read_profile(arena, folder);
    keep_radv_to_ourselves(arena);
    for (const Measured *measured = profile.items; measured < profile.items + profile.count; measured++) {
        ArenaMark mark = arena_mark(arena);
        if (measured->header.rules == SIM_RULES_ACO)
            save_program_lines(arena, compiler, measured);
        arena_rewind(arena, mark);
    }
}
