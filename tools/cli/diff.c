/* wavesmith diff: pairs the jobs of two sides, and compares their statistics. */
#include <math.h>
#include <stdlib.h>

#include "cli/aco.h"
#include "cli/batch.h"
#include "cli/diff_profiles.h"
#include "cli/profile.h"
#include "cli/results.h"

static const char help[] =
    "Usage: wavesmith diff OLD NEW [--fail-on STATISTIC[=PERCENT]]... [OPTION]...\n"
    "       wavesmith diff --compiler aco SHADERS [OPTION]...\n"
    "Compares two shaders, folders of shaders, jobs lists (.jobs), files that --stats of `compile` or\n"
    "`run` wrote (.json, .jsonl, .csv), or the folders of two traces or profiles.\n"
    "Shaders are paired by name, entry point, wave size and constants.\n"
    "The exit status is 1 if a threshold is passed, or a shader that compiled in OLD does not in NEW.\n\n"
    "  --fail-on STATISTIC[=PERCENT]   fail if any shader is worse by more than PERCENT (default 0);\n"
    "                      STATISTIC is a row of the table, such as vgprs or modelled_cycles, or `any`\n"
    "  --fail-on total:STATISTIC[=PERCENT]   the same for the sum over all shaders\n"
    "  --fail-on missing   fail if a shader of OLD is not in NEW\n"
    "  --compiler NAME     wavesmith (default), or aco, of the machine's RADV. With aco and one operand,\n"
    "                      OLD is ACO's code and NEW is ours\n"
    "  --worst N           list the N worst cases of each statistic (default 3)\n"
    "  -j N                compile on N threads (default: one for each core)\n\n" SETTINGS_HELP "\n"
    "Examples:\n"
    "  wavesmith diff blur-old.comp blur.comp\n"
    "  wavesmith diff old-trace new-trace --fail-on total:modelled_cycles=1\n"
    "  wavesmith diff --compiler aco shaders/\n"
    "  wavesmith diff before.csv after.csv --fail-on waves_per_simd --fail-on total:instructions=2\n";

enum { OPTION_FAIL_ON = FIRST_COMMAND_OPTION, OPTION_WORST, OPTION_COMPILER };

/* The table has the statistics, and then the figures that every pair has. */
enum { ROW_COUNT = STATISTIC_COUNT + FIGURE_COUNT };

static const struct option options[] = {
    SETTINGS_OPTIONS,
    {"fail-on", required_argument, NULL, OPTION_FAIL_ON},
    {"compiler", required_argument, NULL, OPTION_COMPILER},
    {"worst", required_argument, NULL, OPTION_WORST},
    LAST_OPTIONS,
};

typedef struct Request {
    Settings settings;
    unsigned threads, worst;
    double each_limit[ROW_COUNT], total_limit[ROW_COUNT]; /* in percent; infinite if there is none */
    bool is_required[ROW_COUNT];                          /* a threshold names it */
    bool fails_on_missing, uses_aco;
} Request;

typedef struct Pair {
    const Job *old, *new;
    double harm; /* of the statistic in hand */
} Pair;

typedef struct Comparison {
    VECTOR(Pair) pairs; /* those that compiled on both sides */
    unsigned missing, added, broken, mended;
} Comparison;

static const char *row_key(size_t row)
{
    return row < STATISTIC_COUNT ? statistic_table[row].key : figure_keys[row - STATISTIC_COUNT];
}

static uint64_t row_value(const Job *job, size_t row)
{
    return row < STATISTIC_COUNT ? job->statistics[row] : job->figures[row - STATISTIC_COUNT];
}

static void parse_threshold(Request *request, const char *text)
{
    if (strcmp(text, "missing") == 0) {
        request->fails_on_missing = true;
        return;
    }
    bool is_total = strncmp(text, "total:", strlen("total:")) == 0;
    const char *name = text + (is_total ? strlen("total:") : 0);
    size_t length = strcspn(name, "=");
    double percent = 0;
    if (name[length]) {
        char *end;
        percent = strtod(name + length + 1, &end);
        if (end == name + length + 1 || (*end && strcmp(end, "%") != 0) || !(percent >= 0))
            usage_error("--fail-on takes a percentage after '=', not '%s'", name + length + 1);
    }
    bool found = false;
    for (size_t i = 0; i < ROW_COUNT; i++) {
        const char *key = strncmp(name, "any", 3) == 0 ? "any" : row_key(i);
        if (strlen(key) == length && strncmp(key, name, length) == 0) {
            (is_total ? request->total_limit : request->each_limit)[i] = percent;
            request->is_required[i] |= key == row_key(i);
            found = true;
        }
    }
    if (!found)
        usage_error("--fail-on: '%.*s' is not a key of `--stats json`", (int)length, name);
}

static Request parse_request(Arena *arena, int argc, char **argv)
{
    Request request = {.worst = 3};
    for (size_t i = 0; i < ROW_COUNT; i++)
        request.each_limit[i] = request.total_limit[i] = INFINITY;
    for (int option; (option = next_option(argc, argv, SETTINGS_LETTERS "j:", options)) != -1;) {
        switch (option) {
        case 'j': request.threads = number_option("-j", optarg, 1, 1024); break;
        case OPTION_WORST: request.worst = number_option("--worst", optarg, 0, UINT32_MAX); break;
        case OPTION_COMPILER: request.uses_aco = choice_option("--compiler", optarg, COMPILER_NAMES); break;
        case OPTION_FAIL_ON: parse_threshold(&request, optarg); break;
        default: apply_setting(arena, &request.settings, option);
        }
    }
    if (argc - optind != 2 && !(argc - optind == 1 && request.uses_aco))
        usage_error("diff takes OLD and NEW");
    return request;
}

static bool is_recorded(const char *path)
{
    return has_extension(path, "json") || has_extension(path, "jsonl") || has_extension(path, "csv");
}

/* `batch` says how to compile. */
static Jobs load_side(Arena *arena, const Request *request, const char *path, Batch batch)
{
    if (has_profile(arena, path)) {
        batch.jobs = measured_jobs(arena, path);
    } else if (is_recorded(path)) {
        add_recorded_jobs(arena, &batch.jobs, path);
    } else {
        (has_extension(path, "jobs") ? add_listed_jobs : add_path_jobs)(arena, &batch.jobs, path, &request->settings);
        compile_batch(arena, &batch);
    }
    if (!batch.jobs.count)
        fail(arena, "there are no shaders in %s", path);
    for (Job *job = batch.jobs.items; job < batch.jobs.items + batch.jobs.count; job++) {
        job->variant = specs_as_key(arena, job->specs);
        if (!job->variant)
            fail(arena, "%s: the constants of %s must be ID=VALUE with spaces between, not '%s'", path, job->file,
                 job->specs);
    }
    return batch.jobs;
}

/* ---- Pairing ---- */

/* Drops the folders that all the names start with, so that "old/a.spv" pairs with "new/a.spv". */
static void drop_common_folder(Jobs jobs)
{
    const char *first = jobs.items[0].name;
    size_t common = (size_t)(base_name(first) - first);
    for (uint32_t i = 1; i < jobs.count; i++)
        while (common && (first[common - 1] != '/' || strncmp(first, jobs.items[i].name, common) != 0))
            common--;
    for (uint32_t i = 0; i < jobs.count; i++)
        jobs.items[i].name += common;
}

/* Failed jobs come last, as they may not say which variant they were. */
static int compare_variants(const Job *a, const Job *b)
{
    if (a->error || b->error)
        return !b->error - !a->error;
    int order = (int)a->wave_size - (int)b->wave_size;
    order = order ? order : strcmp(a->entry, b->entry);
    return order ? order : strcmp(a->variant, b->variant);
}

static int by_name(const void *a, const void *b)
{
    const Job *const *left = a, *const *right = b;
    int order = strcmp((*left)->name, (*right)->name);
    order = order ? order : compare_variants(*left, *right);
    return order ? order : (*left > *right) - (*left < *right);
}

static const Job **sorted_by_name(Arena *arena, Jobs jobs)
{
    const Job **sorted = ARENA_ZEROED(arena, const Job *, jobs.count + 1);
    for (uint32_t i = 0; i < jobs.count; i++)
        sorted[i] = &jobs.items[i];
    qsort(sorted, jobs.count, sizeof *sorted, by_name);
    return sorted;
}

/* Sets the two to NULL. */
static void add_pair(Arena *arena, Comparison *comparison, const Job **old, const Job **new)
{
    if (!(*old)->error && !(*new)->error) {
        VECTOR_PUSH(arena, comparison->pairs, (Pair){.old = *old, .new = *new});
    } else if (!(*old)->error) {
        printf("no longer compiles: %s\n", printable(arena, (*new)->error));
        comparison->broken++;
    } else {
        comparison->mended += !(*new)->error;
    }
    *old = *new = NULL;
}

/* The place of the first job from `start` on that has no partner yet, and has failed if `failed`; or `count`. */
static size_t next_unpaired(const Job **jobs, size_t start, size_t count, bool failed)
{
    while (start < count && (!jobs[start] || (failed && !jobs[start]->error)))
        start++;
    return start;
}

/* Pairs the sorted jobs of one name by merging them. What is left pairs with the other side's failed jobs, those of NEW
 * first, so that a variant that has stopped compiling is never overlooked. */
static void pair_variants(Arena *arena, Comparison *comparison, const Job **old, size_t old_count, const Job **new,
                          size_t new_count)
{
    for (size_t i = 0, j = 0; i < old_count && j < new_count;) {
        int order = old_count == 1 && new_count == 1 ? 0 : compare_variants(old[i], new[j]);
        if (order == 0 && (!old[i]->error || old_count + new_count == 2))
            add_pair(arena, comparison, &old[i], &new[j]);
        i += order <= 0;
        j += order >= 0;
    }
    for (unsigned round = 0; round < 2; round++) {
        bool new_failed = round == 0;
        for (size_t i = 0, j = 0; (i = next_unpaired(old, i, old_count, !new_failed)) < old_count &&
                                  (j = next_unpaired(new, j, new_count, new_failed)) < new_count;)
            add_pair(arena, comparison, &old[i], &new[j]);
    }
}

static size_t count_named(const Job **jobs, const char *name)
{
    size_t count = 0;
    while (jobs[count] && strcmp(jobs[count]->name, name) == 0)
        count++;
    return count;
}

static unsigned list_unpaired(Arena *arena, const Job **jobs, size_t count, const char *side)
{
    unsigned unpaired = 0;
    for (size_t i = 0; i < count; i++) {
        if (jobs[i]) {
            printf("only in %s: %s\n", side,
                   jobs[i]->error ? printable(arena, jobs[i]->file) : job_title(arena, jobs[i]));
            unpaired++;
        }
    }
    return unpaired;
}

static bool share_a_name(const Job **old, const Job **new)
{
    while (*old && *new) {
        int order = strcmp((*old)->name, (*new)->name);
        if (order == 0)
            return true;
        order < 0 ? old++ : new++;
    }
    return false;
}

static Comparison pair_jobs(Arena *arena, Jobs old_jobs, Jobs new_jobs)
{
    if (old_jobs.count == 1 && new_jobs.count == 1)
        new_jobs.items[0].name = old_jobs.items[0].name;
    const Job **old = sorted_by_name(arena, old_jobs), **new = sorted_by_name(arena, new_jobs);
    if (!share_a_name(old, new)) { /* this keeps the order */
        drop_common_folder(old_jobs);
        drop_common_folder(new_jobs);
    }
    Comparison comparison = {0};
    while (*old || *new) {
        const char *name = !*new || (*old && strcmp((*old)->name, (*new)->name) < 0) ? (*old)->name : (*new)->name;
        size_t old_count = count_named(old, name), new_count = count_named(new, name);
        pair_variants(arena, &comparison, old, old_count, new, new_count);
        comparison.missing += list_unpaired(arena, old, old_count, "OLD");
        comparison.added += list_unpaired(arena, new, new_count, "NEW");
        old += old_count;
        new += new_count;
    }
    return comparison;
}

/* ---- Comparing ---- */

/* In percent; infinite for a rise from zero. */
static double change_of(uint64_t old, uint64_t new)
{
    if (old == new)
        return 0;
    return old ? 100 * ((double)new - (double)old) / (double)old : INFINITY;
}

static double harm_of(size_t statistic, uint64_t old, uint64_t new)
{
    return statistic < STATISTIC_COUNT && statistic_table[statistic].more_is_better ? -change_of(old, new)
                                                                                    : change_of(old, new);
}

static const char *show_change(Arena *arena, uint64_t old, uint64_t new)
{
    if (old == new)
        return "";
    return old ? format(arena, "%+.2f%%", change_of(old, new)) : "from 0";
}

static int worst_first(const void *a, const void *b)
{
    const Pair *left = a, *right = b;
    if (left->harm != right->harm)
        return left->harm < right->harm ? 1 : -1;
    return (left->new > right->new) - (left->new < right->new);
}

/* Prints one row of the table, and adds to the lists of the worst cases and of the thresholds that were passed. */
static void compare_statistic(const Request *request, Comparison *comparison, size_t statistic, Text *worst,
                              Strings *violations)
{
    Arena *arena = worst->arena;
    const char *key = row_key(statistic);
    Pair *pairs = comparison->pairs.items;
    uint64_t old_total = 0, new_total = 0;
    unsigned helped = 0, hurt = 0, past_limit = 0;
    for (Pair *pair = pairs; pair < pairs + comparison->pairs.count; pair++) {
        uint64_t old = row_value(pair->old, statistic), new = row_value(pair->new, statistic);
        old_total += old;
        new_total += new;
        pair->harm = harm_of(statistic, old, new);
        helped += pair->harm < 0;
        hurt += pair->harm > 0;
        past_limit += pair->harm > request->each_limit[statistic];
    }
    printf("%-16s %11ju %11ju%10s%8u%8u\n", key, (uintmax_t)old_total, (uintmax_t)new_total,
           show_change(arena, old_total, new_total), helped, hurt);

    qsort(pairs, comparison->pairs.count, sizeof *pairs, worst_first);
    for (const Pair *pair = pairs; pair < pairs + MIN(hurt, request->worst); pair++) {
        uint64_t old = row_value(pair->old, statistic), new = row_value(pair->new, statistic);
        text_printf(worst, "%-16s %11ju %11ju%10s  %s\n", key, (uintmax_t)old, (uintmax_t)new,
                    show_change(arena, old, new), job_title(arena, pair->new));
    }
    if (past_limit)
        add_string(arena, violations,
                   format(arena, "%s is more than %g%% worse in %u of the shaders, most of all in %s", key,
                          request->each_limit[statistic], past_limit, pairs[0].new->file));
    if (harm_of(statistic, old_total, new_total) > request->total_limit[statistic])
        add_string(arena, violations,
                   format(arena, "the total of %s is more than %g%% worse", key, request->total_limit[statistic]));
}

static bool all_have(const Comparison *comparison, size_t row)
{
    uint32_t shared = UINT32_MAX;
    for (uint32_t i = 0; i < comparison->pairs.count; i++)
        shared &= comparison->pairs.items[i].old->has_figures & comparison->pairs.items[i].new->has_figures;
    return row < STATISTIC_COUNT || shared >> (row - STATISTIC_COUNT) & 1;
}

/* Geometric, so that no large shader outweighs the rest. */
static void print_means(const Comparison *comparison)
{
    double aco_us = 0, our_us = 0, speed = 0, vector = 0, work = 0, count = comparison->pairs.count;
    for (const Pair *pair = comparison->pairs.items; pair < comparison->pairs.items + comparison->pairs.count; pair++) {
        ws_statistics aco, ours;
        for (size_t i = 0; i < STATISTIC_COUNT; i++) {
            set_statistic(&statistic_table[i], &aco, pair->old->statistics[i]);
            set_statistic(&statistic_table[i], &ours, pair->new->statistics[i]);
        }
        aco_us += pair->old->compile_us;
        our_us += pair->new->compile_us;
        speed += log(MAX(pair->old->compile_us, 1) / MAX(pair->new->compile_us, 1));
        vector += log((double)MAX(ours.valu, 1) / MAX(aco.valu, 1));
        work += log((double)MAX(ours.instructions - ours.waits, 1) / MAX(aco.instructions - aco.waits, 1));
    }
    printf("\nOLD is RADV with ACO, in %.1f ms of processor time. NEW is wavesmith, in %.1f ms.\n", aco_us / 1e3,
           our_us / 1e3);
    printf("Geometric means: it compiles %.1f times as fast, to %.3f of the vector instructions, and %.3f of all but "
           "waits.\n",
           exp(speed / count), exp(vector / count), exp(work / count));
}

/* Fewer of ACO's trips are known, so its estimate cannot be held against ours. */
static Comparison compare_sides(Arena *arena, const Request *request, const char *old_path, const char *new_path,
                                bool is_race)
{
    if (is_race && (is_recorded(old_path) || has_profile(arena, old_path)))
        usage_error("one operand is compiled twice, so it must be a shader, a folder of them or a jobs list");
    Batch batch = {.threads = request->threads, .radv = request->uses_aco ? open_radv(arena) : NULL};
    batch.estimates = !is_race && !is_recorded(old_path) && !is_recorded(new_path);
    Jobs old = load_side(arena, request, old_path, batch);
    batch.radv = is_race ? NULL : batch.radv;
    Jobs new = load_side(arena, request, new_path, batch);
    if (old.items->label && new.items->label)
        match_edited_pipelines(old, new);
    Comparison comparison = pair_jobs(arena, old, new);
    if (!comparison.pairs.count)
        fail(arena, "no shader compiled in both %s and %s with the same name, entry point, wave size and constants",
             old_path, new_path);
    for (size_t row = 0; row < ROW_COUNT; row++)
        if (request->is_required[row] && !all_have(&comparison, row))
            fail(arena, "--fail-on names %s, which is not known of both %s and %s", row_key(row), old_path, new_path);
    return comparison;
}

static int diff(Arena *arena, ws_compiler *compiler, int argc, char **argv)
{
    (void)compiler;
    Request request = parse_request(arena, argc, argv);
    if (request.uses_aco && !is_on_radv())
        return rerun_on_radv(arena, argc, argv, request.settings.options.target);
    bool is_race = optind + 1 == argc;
    Comparison comparison = compare_sides(arena, &request, argv[optind], argv[argc - 1], is_race);

    Text worst = {.arena = arena};
    Strings violations = {0};
    printf("%-16s%12s%12s%10s%8s%8s\n", "statistic", "old", "new", "change", "helped", "hurt");
    for (size_t row = 0; row < ROW_COUNT; row++)
        if (all_have(&comparison, row))
            compare_statistic(&request, &comparison, row, &worst, &violations);
    if (is_race)
        print_means(&comparison);
    if (worst.length)
        printf("\nWorst cases:\n%s", worst.chars);
    printf("\n%u compared, %u no longer compile, %u newly compile, %u only in OLD, %u only in NEW\n",
           comparison.pairs.count, comparison.broken, comparison.mended, comparison.missing, comparison.added);

    if (comparison.broken)
        add_string(arena, &violations, format(arena, "%u of the shaders no longer compile", comparison.broken));
    if (comparison.missing && request.fails_on_missing)
        add_string(arena, &violations, format(arena, "%u of the shaders are only in OLD", comparison.missing));
    fflush(stdout);
    for (uint32_t i = 0; i < violations.count; i++)
        print_error(arena, violations.items[i]);
    return violations.count ? EXIT_REFUSED : EXIT_SUCCESS;
}

const Command diff_command = {"diff", "compare two sets of shaders, two traces, or ACO and us", help, diff};
