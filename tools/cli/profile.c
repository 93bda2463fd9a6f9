/* Joins the simulator's counts with the compiler's explanation of the same code, or else with a bare listing. */
#include "cli/profile.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/bare.h"
#include "cli/trace_table.h"

#define HASH "????????????????"

Strings profile_files(Arena *arena, const char *folder, const char *pattern)
{
    Strings paths = {0};
    const char *inner = join_path(arena, folder, SIM_PROFILE_FOLDER);
    DIR *listing = opendir(inner);
    for (const struct dirent *entry; listing && (entry = readdir(listing));)
        if (fnmatch(pattern, entry->d_name, 0) == 0)
            add_string(arena, &paths, join_path(arena, inner, format(arena, "%s", entry->d_name)));
    if (listing)
        closedir(listing);
    return paths;
}

void start_profile(Arena *arena, const char *folder)
{
    static const char *const patterns[] = {HASH "." SIM_PROFILE_EXTENSION, HASH "." HASH ".json"};
    make_folders(arena, join_path(arena, folder, SIM_PROFILE_FOLDER));
    for (size_t i = 0; i < COUNT_OF(patterns); i++) {
        Strings paths = profile_files(arena, folder, patterns[i]);
        for (uint32_t j = 0; j < paths.count; j++)
            if (unlink(paths.items[j]) != 0)
                fail(arena, "cannot remove %s: %s", paths.items[j], strerror(errno));
    }
}

void save_explained(const Explained *x, const char *folder, uint64_t code_name)
{
    const char *text = json_as_text(x->arena, saved_explanation(x));
    write_file(x->arena, join_path(x->arena, folder, explanation_path(code_name, text).text), text, strlen(text));
}

bool has_profile(Arena *arena, const char *folder)
{
    return profile_files(arena, folder, HASH "." SIM_PROFILE_EXTENSION).count;
}

/* ---- Reading ---- */

static bool is_sound(const sim_counts *counts)
{
    const double most = 0x1p62;
    bool sound = counts->cycles >= 0 && counts->cycles < most;
    for (sim_stall cause = 0; cause < SIM_STALL_COUNT; cause++)
        sound &= counts->stalls[cause] >= 0 && counts->stalls[cause] < most;
    return sound;
}

/* Returns the counts, which the code follows. A file that its process never came to fill has no words. */
static const sim_counts *read_counts(Arena *arena, Measured *measured)
{
    Bytes bytes = read_file(arena, measured->path);
    sim_profile *header = &measured->header;
    *header = (sim_profile){0};
    memcpy(header, bytes.data, MIN(bytes.size, sizeof *header));
    if (memcmp(header, &(sim_profile){0}, sizeof *header) == 0)
        return NULL;
    size_t size = header->words * (sizeof(sim_counts) + sizeof(uint32_t));
    bool sound = memcmp(header->magic, SIM_PROFILE_MAGIC, sizeof header->magic) == 0 &&
                 bytes.size == sizeof *header + size && header->rules <= SIM_RULES_NONE;
    const sim_counts *counts = sound ? arena_copy(arena, bytes.data + sizeof *header, size) : NULL;
    for (uint32_t word = 0; sound && word < header->words; word++)
        sound = is_sound(&counts[word]);
    if (!sound)
        fail(arena, "%s is damaged, or from another version of wavesmith", measured->path);
    header->name[sizeof header->name - 1] = header->stage[sizeof header->stage - 1] = '\0';
    header->target[sizeof header->target - 1] = '\0';
    return counts;
}

static int by_name_and_stage(const void *left, const void *right)
{
    const Measured *a = left, *b = right;
    int order = strcmp(a->header.name, b->header.name);
    return order ? order : strcmp(a->header.stage, b->header.stage);
}

static int most_cycles_first(const void *left, const void *right)
{
    const Measured *a = left, *b = right;
    if (a->total.cycles != b->total.cycles)
        return a->total.cycles < b->total.cycles ? 1 : -1;
    return strcmp(a->path, b->path);
}

Profile read_profile(Arena *arena, const char *folder)
{
    Strings paths = profile_files(arena, folder, HASH "." SIM_PROFILE_EXTENSION);
    Profile profile = {0};
    for (uint32_t i = 0; i < paths.count; i++) {
        Measured measured = {folder, paths.items[i], .label = "", .job = ""};
        ArenaMark mark = arena_mark(arena);
        const sim_counts *counts = read_counts(arena, &measured);
        for (uint32_t word = 0; word < measured.header.words; word++)
            sim_add_counts(&measured.total, &counts[word]);
        arena_rewind(arena, mark);
        if (measured.header.words)
            VECTOR_PUSH(arena, profile, measured);
    }
    if (!profile.count)
        return profile;
    qsort(profile.items, profile.count, sizeof(Measured), by_name_and_stage);
    for (Measured *measured = profile.items + 1; measured < profile.items + profile.count; measured++)
        if (by_name_and_stage(measured - 1, measured) == 0)
            measured[-1].has_variants = measured->has_variants = true;
    qsort(profile.items, profile.count, sizeof(Measured), most_cycles_first);
    label_programs(arena, folder, profile);
    return profile;
}

double profile_cycles(Profile profile)
{
    double cycles = 0;
    for (uint32_t i = 0; i < profile.count; i++)
        cycles += profile.items[i].total.cycles;
    return cycles;
}

const char *measured_name(Arena *arena, const Measured *measured)
{
    Text name = {.arena = arena};
    text_printf(&name, "%s %s", measured->header.name, measured->header.stage);
    if (measured->has_variants)
        text_printf(&name, " [%016" PRIx64 "]", measured->header.code);
    if (*measured->label)
        text_printf(&name, " \"%s\"", measured->label);
    return printable(arena, name.chars);
}

static Explained explain_words(Arena *arena, const Measured *measured, const sim_counts *by_word)
{
    static const char *const compilers[] = {[SIM_RULES_ALL] = "wavesmith",
                                            [SIM_RULES_ACO] = "ACO",
                                            [SIM_RULES_LLVM] = "LLVM",
                                            [SIM_RULES_NONE] = "unknown"};
    const sim_profile *header = &measured->header;
    sim_code code = {format(arena, "%s", header->target),
                     header->wave_size,
                     (const uint32_t *)(by_word + header->words),
                     header->words,
                     .lds_bytes = header->lds_bytes,
                     .scratch_bytes = header->scratch_bytes,
                     .waves_per_simd = MAX(header->waves_per_simd, 1)};
    for (uint32_t word = 0; word < header->words; word++)
        code.last_needed = by_word[word].executions ? word : code.last_needed;
    return explain_bare(arena, measured->path, compilers[header->rules], code);
}

Explained list_measured(Arena *arena, const Measured *listed)
{
    Measured measured = *listed;
    const sim_counts *by_word = read_counts(arena, &measured);
    return explain_words(arena, &measured, by_word);
}

Explained explain_measured(Arena *arena, const Measured *listed)
{
    Measured measured = *listed;
    const sim_counts *by_word = read_counts(arena, &measured);
    Explained x;
    if (!load_explained(arena, measured.folder, format(arena, "%016" PRIx64, measured.header.code), &x))
        x = explain_words(arena, &measured, by_word);
    sim_counts *counts = ARENA_ZEROED(arena, sim_counts, x.facts->instruction_count);
    for (size_t i = 0; i < x.facts->instruction_count; i++)
        if (x.facts->instructions[i].offset / 4 < measured.header.words)
            counts[i] = by_word[x.facts->instructions[i].offset / 4];
    x.counts = counts;
    x.waves = measured.header.waves;
    x.path = measured_name(arena, &measured);
    x.target = printable(arena, measured.header.target);
    return x;
}

void print_hottest_places(Arena *arena, Profile profile, uint32_t top)
{
    double total = MAX(profile_cycles(profile), 1);
    for (const Measured *measured = profile.items; measured < profile.items + MIN(profile.count, top); measured++) {
        Explained x = explain_measured(arena, measured);
        printf("  %5.1f%%  %s\n          %s\n", 100 * measured->total.cycles / total, x.path, hottest_place(&x).text);
    }
    if (profile.count > top)
        printf("  and %u more\n", profile.count - top);
}
