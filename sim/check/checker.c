/* The checker's life, and its steps from one command, run, workgroup and instruction to the next. */
#include "sim/check/checker.h"

#include <fcntl.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "sim/profile.h"

#define LATEST_TIME UINT32_C(0xf0000000) /* commands with no probes take ticks too, and cannot fault */

bool sim_start_checker(sim_device *device, int file)
{
    BugChecker *checker = calloc(1, sizeof *checker);
    if (!checker)
        return false;
    pthread_mutexattr_t recursive;
    pthread_mutexattr_init(&recursive);
    pthread_mutexattr_settype(&recursive, PTHREAD_MUTEX_RECURSIVE);
    pthread_mutex_init(&checker->lock, &recursive);
    pthread_mutexattr_destroy(&recursive);
    checker->file = fcntl(file, F_DUPFD_CLOEXEC, 0);
    checker->reported = json_object();
    sim_free_checker(device->checker);
    device->checker = checker;
    return checker->file >= 0 && checker->reported;
}

bool sim_start_checker_if_asked(sim_device *device)
{
    const char *path = getenv(SIM_CHECK_VARIABLE);
    if (!path || !*path)
        return true;
    int file = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
    if (file < 0) {
        fprintf(stderr, "wavesmith: cannot append to '%s', which " SIM_CHECK_VARIABLE " names\n", path);
        return false;
    }
    bool has_started = sim_start_checker(device, file);
    close(file);
    return has_started;
}

static void clear_group_shadows(BugChecker *checker)
{
    sim_clear_table(&checker->local);
    sim_clear_table(&checker->own);
    sim_clear_table(&checker->repeated);
}

void sim_free_checker(BugChecker *checker)
{
    if (!checker)
        return;
    sim_clear_table(&checker->global);
    clear_group_shadows(checker);
    sim_clear_table(&checker->sites);
    json_decref(checker->reported);
    free((void *)checker->numbered);
    free(checker->groups);
    if (checker->file >= 0)
        close(checker->file);
    pthread_mutex_destroy(&checker->lock);
    free(checker);
}

bool sim_is_checking(const sim_device *device)
{
    return device->checker;
}

void sim_poison(const sim_device *device, void *host, uint64_t size)
{
    for (uint64_t i = 0; device->checker && i < size / sizeof(uint32_t); i++)
        ((uint32_t *)host)[i] = POISON;
}

/* ---- Work ---- */

void sim_note_barrier(sim_device *device)
{
    BugChecker *checker = device->checker;
    if (!checker)
        return;
    pthread_mutex_lock(&checker->lock);
    sim_clear_table(&checker->global);
    checker->time = 0;
    pthread_mutex_unlock(&checker->lock);
}

void sim_begin_command(sim_device *device)
{
    BugChecker *checker = device->checker;
    if (!checker)
        return;
    pthread_mutex_lock(&checker->lock);
    if (checker->command_depth++)
        return;
    checker->command_start = ++checker->time;
    checker->group_count = 0;
    checker->fixed_site = NULL;
}

void sim_end_command(sim_device *device)
{
    BugChecker *checker = device->checker;
    if (!checker)
        return;
    checker->command_depth--;
    pthread_mutex_unlock(&checker->lock);
}

void sim_begin_checked_run(const Run *run)
{
    BugChecker *checker = run->checker;
    checker->run = run;
    checker->code = sim_code_name_at(run->device, run->dispatch->code_address);
    checker->group_index = UINT64_MAX;
    checker->group = (Workgroup){0};
}

void sim_end_checked_run(const Run *run)
{
    if (run->failed_group == UINT64_MAX)
        sim_check_attendance(run->checker);
}

/* ---- Instructions ---- */

/* For an array that doubles whenever its count comes to a power of two. NULL if there is no memory. */
static void *with_room(void *items, size_t count, size_t size)
{
    return count & (count - 1) ? items : realloc(items, 2 * MAX(count, 1) * size);
}

static bool enter_group(BugChecker *checker, const Wave *wave)
{
    const uint32_t *id = wave->group->id;
    sim_check_attendance(checker);
    clear_group_shadows(checker);
    checker->group = (Workgroup){0};
    checker->group_index = wave->group->index;
    GroupClocks *groups = with_room(checker->groups, checker->group_count, sizeof *groups);
    if (!groups)
        return false;
    checker->groups = groups;
    groups[checker->group_count++] = (GroupClocks){checker->time, .id = {id[0], id[1], id[2]}};
    return true;
}

Site *sim_find_site(BugChecker *checker, uint64_t key, const char *pipeline)
{
    Site *site = sim_table_value(&checker->sites, key, sizeof *site);
    if (site && site->number)
        return site;
    bool has_number = site && checker->site_count + 1 < 1u << SITE_BITS;
    const Site **numbered =
        has_number ? (const Site **)with_room((void *)checker->numbered, checker->site_count, sizeof(Site *)) : NULL;
    if (!numbered) {
        checker->is_exhausted = true;
        return NULL;
    }
    checker->numbered = numbered;
    numbered[checker->site_count++] = site;
    site->number = checker->site_count;
    site->is_internal = is_internal(pipeline);
    snprintf(site->pipeline, sizeof site->pipeline, "%s", pipeline ? pipeline : "");
    return site;
}

/* A program may run several stages, and only a probe knows its own. */
static const char *stage_name(const sim_dispatch *dispatch, Probe probe, bool is_probed)
{
    static const char *const names[] = {
#define STAGE(NAME, name, ...) [WS_STAGE_##NAME] = #name,
#include "support/stages.def"
#undef STAGE
    };
    if (is_probed && probe.stage < COUNT_OF(names))
        return names[probe.stage];
    return dispatch->options.stage ? dispatch->options.stage : "compute";
}

const Site *sim_enter_site(Wave *wave, const Step *step, Probe probe, bool is_probed)
{
    BugChecker *checker = checker_of(wave);
    const sim_dispatch *dispatch = checker->run->dispatch;
    uint64_t offset = (step->address - dispatch->code_address) & ADDRESS_MASK;
    if (++checker->time >= LATEST_TIME)
        sim_raise(wave, step, "unsupported", "the checker cannot count so many accesses between two pipeline barriers");
    checker->is_exhausted |= checker->group_index != wave->group->index && !enter_group(checker, wave);
    Site *site = sim_find_site(checker, checker->code + offset, dispatch->options.name);
    if (!site || checker->is_exhausted)
        sim_raise(wave, step, "memory", "the checker has no room for more memory or instructions");
    if (*site->stage)
        return site;
    site->code = checker->code;
    site->offset = offset;
    site->probe = probe;
    site->is_probed = is_probed;
    snprintf(site->stage, sizeof site->stage, "%s", stage_name(dispatch, probe, is_probed));
    return site;
}
