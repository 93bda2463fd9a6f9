/* Mesa reads its switches once, so a twin is compiled by a process of its own: the unlisted command `aco-twin`.
 *
 * It is a shader object, as only their binaries keep the records of lines. It is not scheduled, as a record marks a
 * point in the code, which the scheduler would move instructions past. The binary's format is private: it is read only
 * if its sizes add up, and its records have our column. */
#include "cli/aco_twin.h"

#include <stdlib.h>

#include "cli/aco.h"
#include "cli/aco_pipeline.h"
#include "cli/process.h"
#include "cli/radv.h"
#include "wavesmith_driver.h"

/* ---- The other process ---- */

static int write_twin(Arena *arena, ws_compiler *compiler, int argc, char **argv)
{
    static const struct option options[] = {SETTINGS_OPTIONS, LAST_OPTIONS};
    Settings settings = {0};
    for (int option; (option = next_option(argc, argv, SETTINGS_LETTERS, options)) != -1;)
        apply_setting(arena, &settings, option);
    Job *job = add_job(arena, &(Jobs){0}, only_operand(argc, argv, "FILE"), &settings);
    Modules modules = load_job(arena, job);
    job->wave_size = settings.options.wave_size;
    add_mesa_switches(arena, "RADV_DEBUG", "nirdebuginfo");
    add_mesa_switches(arena, "ACO_DEBUG", "nosched,nosched-ilp,nosched-vopd");
    Blueprint blueprint = {arena, open_radv(arena), .job = job};
    lay_out_blueprint(&blueprint, compiler, &modules);
    Bytes binary = build_shader_object(&blueprint, modules.items->spirv);
    clear_blueprint(&blueprint);
    write_file(arena, "-", binary.data, binary.size);
    return EXIT_SUCCESS;
}

const Command aco_twin_command = {"aco-twin", NULL, "This command serves `--compiler aco`.\n", write_twin};

typedef struct Errand {
    Bytes spirv;
    const Settings *settings;
    const char *folder;
    Bytes binary;
    int status;
} Errand;

static const char *spell_spec(Arena *arena, ws_spec spec)
{
    return spec.kind == WS_SPEC_REAL      ? format(arena, "%u=%.17e", spec.id, spec.value.real)
           : spec.kind == WS_SPEC_INTEGER ? format(arena, "%u=%jd", spec.id, (intmax_t)spec.value.integer)
           : spec.kind == WS_SPEC_BITS    ? format(arena, "%u=0x%jx", spec.id, (uintmax_t)spec.value.bits)
                                          : format(arena, "%u=%ju", spec.id, (uintmax_t)spec.value.bits);
}

static void run_errand(Arena *arena, void *context)
{
    Errand *errand = context;
    const Settings *settings = errand->settings;
    const char *module = join_path(arena, errand->folder, "twin.spv");
    const char *binary = join_path(arena, errand->folder, "binary");
    write_file(arena, module, errand->spirv.data, errand->spirv.size);
    Strings words = {0};
    ADD_STRINGS(arena, &words, own_path(), aco_twin_command.name, module, "--entry", settings->options.entry, "--stage",
                ws_describe_stage(settings->options.stage)->extension, "--wave",
                format(arena, "%u", settings->options.wave_size));
    for (uint32_t i = 0; i < settings->specs.count; i++)
        ADD_STRINGS(arena, &words, "--spec", spell_spec(arena, settings->specs.items[i]));
    add_string(arena, &words, NULL);
    errand->status = run_program_into(words.items, binary, join_path(arena, errand->folder, "log"));
    if (errand->status == EXIT_SUCCESS)
        errand->binary = read_own_file(arena, binary);
}

static void end_errand(void *context)
{
    remove_temporary_folder(((const Errand *)context)->folder);
}

/* ---- The binary ---- */

/* How the header of Mesa's `radv_shader_binary_legacy` ends. The parts follow it, the statistics first. */
typedef struct Sizes {
    uint32_t total, padding, code, executable, ir, disassembly, statistics, records;
} Sizes;

/* Mesa's `ac_shader_debug_info`. It holds from its offset in the code to the next record's. */
typedef struct Record {
    uint32_t type, padding, file_pointer[2], line, column, spirv_offset, more_padding, offset, last_padding;
} Record;

enum { LATEST_START = 128, LONGEST_HEADER = 4096 };

/* The binary follows a hash, whose length varies with Mesa, and its own size. Returns where its parts start. */
static const char *find_parts(Bytes blob, Sizes *sizes)
{
    for (size_t start = sizeof(uint32_t); start < MIN(blob.size, LATEST_START); start += sizeof(uint32_t)) {
        uint32_t total;
        memcpy(&total, blob.data + start - sizeof total, sizeof total);
        for (size_t header = sizeof *sizes; total <= blob.size - start && header < MIN(total, LONGEST_HEADER);
             header += sizeof(uint32_t)) {
            memcpy(sizes, blob.data + start + header - sizeof *sizes, sizeof *sizes);
            if (sizes->total == total && sizes->executable <= sizes->code && sizes->records % sizeof(Record) == 0 &&
                header + sizes->statistics + sizes->code + sizes->ir + sizes->disassembly + sizes->records == total)
                return blob.data + start + header;
        }
    }
    return NULL;
}

/* By word of the code: the number of its place, or 0. NULL unless the records are as we know them. */
static const uint32_t *read_records(Arena *arena, const Record *records, Sizes sizes, size_t place_count)
{
    const uint32_t unmarked = UINT32_MAX, words = sizes.executable / 4;
    uint32_t *numbers = memset(ARENA_ARRAY(arena, uint32_t, words + 1), 0xff, (words + 1) * sizeof *numbers);
    bool has_ours = false, has_begun = false;
    size_t count = sizes.records / sizeof *records;
    for (const Record *it = records; it < records + count; it++) {
        bool is_ours = it->column == TWIN_COLUMN;
        if (it->type || it->offset % 4 || it->offset > sizes.executable || (is_ours && it->line - 1 >= place_count))
            return NULL;
        if (it->offset || !has_begun) /* the record of code that was removed keeps an offset of 0 */
            numbers[it->offset / 4] = is_ours ? it->line : 0;
        has_begun |= it->offset > 0;
        has_ours |= is_ours;
    }
    for (uint32_t word = 0; word < words; word++)
        numbers[word] = numbers[word] != unmarked ? numbers[word] : word ? numbers[word - 1] : 0;
    return has_ours ? numbers : NULL;
}

static sim_listing *read_twin(Arena *arena, Bytes blob, const ws_place *places, size_t place_count, sim_code code)
{
    Sizes sizes;
    const char *parts = find_parts(blob, &sizes);
    if (!parts)
        return NULL;
    const char *words = parts + sizes.statistics, *records = words + sizes.code + sizes.ir + sizes.disassembly;
    const uint32_t *numbers = read_records(arena, arena_copy(arena, records, sizes.records), sizes, place_count);
    code.words = arena_copy(arena, words, sizes.executable);
    code.count = sizes.executable / 4;
    code.last_needed = code.count - 1;
    sim_listing *twin = numbers ? sim_list_code(arena, code) : NULL;
    for (uint32_t i = 0; twin && i < twin->facts.instruction_count; i++) {
        /* ACO aligns a loop after it has noted the offsets within. */
        uint32_t number = numbers[(twin->instructions[i].offset - sim_loop_padding(twin, i)) / 4];
        twin->instructions[i].place = number ? places[number - 1] : (ws_place){0};
    }
    return twin;
}

sim_listing *compile_twin(Arena *arena, Bytes spirv, const ws_place *places, size_t place_count,
                          const Settings *settings, const char **why)
{
    Errand errand = {spirv, settings, .folder = make_temporary_folder(arena)};
    attempt_then_tidy(arena, run_errand, end_errand, &errand);
    sim_code code = {target_option(settings->options.target), settings->options.wave_size, .waves_per_simd = 1};
    sim_listing *twin = read_twin(arena, errand.binary, places, place_count, code);
    if (!twin)
        *why = errand.status ? "RADV did not compile it as a shader object, which alone keeps lines."
                             : "This Mesa does not record lines in the way of 26.2.";
    return twin;
}
