/* Checks a launch, and hands its workgroups to threads in launch order. */
#include <fenv.h>
#include <stdlib.h>
#include <unistd.h>

#include "sim/check/hooks.h"
#include "sim/memory/access.h"
#include "sim/profile/tally.h"
#include "sim/registers.h"

enum {
    MAX_THREADS = 64,
    SOLO_INSTRUCTIONS = 20000, /* a dispatch this short is over before more threads would pay */
    SGPRS_TO_INITIALISE = 16,
};

Chip sim_chip_of(const Target *target)
{
    if (target->generation == GFX11)
        return target_has(target, FEATURE_SCALAR_FLOAT) ? RDNA35 : RDNA3;
    return target->generation == GFX10 ? RDNA2 : RDNA4;
}

static bool check_grid(const sim_dispatch *dispatch, sim_result *result)
{
    const uint32_t *size = dispatch->group_size, *count = dispatch->group_count;
    uint64_t lanes = 1;
    for (unsigned axis = 0; axis < 3; axis++) {
        lanes *= size[axis];
        if (lanes == 0 || lanes > TARGET_WORKGROUP_SIZE)
            return sim_refuse(result, "launch", "a workgroup of %u x %u x %u is empty, or above %d invocations",
                              size[0], size[1], size[2], TARGET_WORKGROUP_SIZE);
        if (dispatch->last_group_size[axis] > size[axis])
            return sim_refuse(result, "launch", "a partial workgroup is larger than a whole one");
    }
    if (count[2] && (uint64_t)count[0] * count[1] > INT64_MAX / count[2])
        return sim_refuse(result, "launch", "%u x %u x %u workgroups are too many", count[0], count[1], count[2]);
    return true;
}

static bool check_resources(const Run *run)
{
    const sim_dispatch *dispatch = run->dispatch;
    const char *target = run->machine.isa.target->name;
    uint32_t user_sgprs = field_of(dispatch->rsrc2, RSRC2_USER_SGPRS);
    uint32_t system_sgprs = (uint32_t)__builtin_popcount(field_of(dispatch->rsrc2, RSRC2_GROUP_IDS)) +
                            field_of(dispatch->rsrc2, RSRC2_GROUP_SIZE);
    if (user_sgprs > SIM_MAX_USER_SGPRS)
        return sim_refuse(run->result, "launch", "%u user SGPRs are more than %d", user_sgprs, SIM_MAX_USER_SGPRS);
    if (run->lds_bytes > TARGET_LDS_BYTES)
        return sim_refuse(run->result, "launch", "%u bytes of LDS are more than %d", run->lds_bytes, TARGET_LDS_BYTES);
    uint32_t most_scratch = target_max_scratch(run->machine.isa.target, dispatch->wave_size);
    if (dispatch->scratch_bytes > most_scratch)
        return sim_refuse(run->result, "launch", "%u bytes of scratch for a lane are more than %u",
                          dispatch->scratch_bytes, most_scratch);
    if (dispatch->scratch_waves && dispatch->scratch_waves < run->max_waves)
        return sim_refuse(run->result, "launch", "there is scratch memory for %u waves, and a workgroup has %u",
                          dispatch->scratch_waves, run->max_waves);
    if (dispatch->code_address % 256)
        return sim_refuse(run->result, "launch", "the code is not aligned to 256 bytes");
    if (!run->result->waves_per_simd)
        return sim_refuse(run->result, "launch", "a workgroup of %u waves with %u VGPRs does not fit on %s",
                          run->max_waves, run->machine.vgprs, target);
    if (!run->stage && sim_rule_applies(&run->machine, RULE_H13) && dispatch->wave_size == 32 &&
        (!strcmp(target, "gfx1100") || !strcmp(target, "gfx1102")) && user_sgprs + system_sgprs < SGPRS_TO_INITIALISE)
        return sim_refuse(run->result, sim_rule_infos[RULE_H13].name, "%s", sim_rule_infos[RULE_H13].text);
    return true;
}

static bool describe_run(Run *run)
{
    const sim_dispatch *dispatch = run->dispatch;
    const Target *target = target_find(dispatch->options.target);
    unsigned wave_size = dispatch->wave_size;
    if (!target)
        return sim_refuse(run->result, "launch", "unknown target '%s'", dispatch->options.target);
    if (wave_size != 32 && wave_size != 64)
        return sim_refuse(run->result, "launch", "a wave has 32 or 64 lanes, not %u", wave_size);
    if (!check_grid(dispatch, run->result))
        return false;

    unsigned vgprs = MIN((field_of(dispatch->rsrc1, RSRC1_VGPR_BLOCKS) + 1) * (256 / wave_size), TARGET_VGPRS);
    run->machine = (Machine){isa_for(target, wave_size),
                             sim_chip_of(target),
                             dispatch->options.rules,
                             vgprs,
                             0,
                             run->stage ? run->stage->kind : STAGE_COMPUTE};
    if (run->machine.chip == RDNA2 && wave_size == 64)
        run->machine.shared_vgprs = MIN(8 * field_of(dispatch->rsrc3, RSRC3_SHARED_VGPR_BLOCKS), TARGET_VGPRS - vgprs);
    uint32_t lanes = dispatch->group_size[0] * dispatch->group_size[1] * dispatch->group_size[2];
    run->budget = dispatch->options.budget ? dispatch->options.budget : SIM_DEFAULT_BUDGET;
    run->group_total = (uint64_t)dispatch->group_count[0] * dispatch->group_count[1] * dispatch->group_count[2];
    run->max_waves = divide_up(lanes, wave_size);
    run->lds_bytes = round_up(field_of(dispatch->rsrc2, RSRC2_LDS_BLOCKS) * LDS_BLOCK_BYTES, LDS_ALLOCATION_BYTES);
    run->scratch_bytes = field_of(dispatch->rsrc2, RSRC2_SCRATCH) ? round_up(dispatch->scratch_bytes, 4) : 0;
    run->wgp_mode = field_of(dispatch->rsrc1, RSRC1_WGP_MODE);
    unsigned waves = target_waves_for_vgprs(target, wave_size, vgprs + run->machine.shared_vgprs / 2);
    run->result->waves_per_simd = target_waves_for_workgroup(waves, wave_size, lanes, run->lds_bytes, run->wgp_mode);
    return check_resources(run);
}

static uint64_t instruction_total(const sim_result *totals)
{
    uint64_t sum = 0;
    for (size_t unit = 0; unit < SIM_UNIT_COUNT; unit++)
        sum += totals->executed[unit];
    return sum;
}

/* Runs workgroups until none is left, one faults, or this thread has executed `enough` instructions. */
static void take_groups(Group *group, uint64_t enough)
{
    Run *run = group->run;
    if (setjmp(group->on_fault))
        return;
    while (run->failed_group == UINT64_MAX && instruction_total(&group->totals) < enough) {
        uint64_t index = atomic_fetch_add(&run->next_group, 1);
        if (index >= run->group_total)
            return;
        sim_launch_group(group, index);
        sim_run_group(group);
    }
}

static void finish_groups(Group *group)
{
    Run *run = group->run;
    take_groups(group, UINT64_MAX);
    pthread_mutex_lock(&run->result_lock);
    for (size_t unit = 0; unit < SIM_UNIT_COUNT; unit++)
        run->result->executed[unit] += group->totals.executed[unit];
    run->result->waves += group->totals.waves;
    if (run->tally)
        sim_add_tally(run->tally, group->tally);
    pthread_mutex_unlock(&run->result_lock);
    sim_group_destroy(group);
}

/* A helper that cannot start leaves its share to the others. */
static void *help(void *run)
{
    Group *group = sim_group_create(run);
    if (group)
        finish_groups(group);
    return NULL;
}

static uint64_t thread_count(const Run *run)
{
    const char *setting = getenv("WAVESMITH_SIM_THREADS");
    long threads = run->dispatch->options.threads;
    if (threads == 0 && setting)
        threads = strtol(setting, NULL, 10);
    if (threads <= 0)
        threads = sysconf(_SC_NPROCESSORS_ONLN);
    if (run->dispatch->scratch_waves)
        threads = MIN(threads, run->dispatch->scratch_waves / run->max_waves);
    return run->checker ? 1 : (uint64_t)MIN(MAX(threads, 1), MAX_THREADS);
}

static void run_on_threads(Run *run, Group *first)
{
    pthread_t helpers[MAX_THREADS];
    size_t started = 0;
    take_groups(first, SOLO_INSTRUCTIONS);
    if (run->failed_group == UINT64_MAX && run->next_group < run->group_total) {
        uint64_t threads = thread_count(run), groups_left = run->group_total - run->next_group;
        while (started + 1 < MIN(threads, groups_left) && pthread_create(&helpers[started], NULL, help, run) == 0)
            started++;
    }
    finish_groups(first);
    while (started)
        pthread_join(helpers[--started], NULL);
}

static bool execute(Run *run, bool model_cycles)
{
    const char *profile = run->dispatch->options.profile;
    run->tally = profile ? sim_create_tally() : NULL;
    bool has_sample = (!model_cycles || sim_start_sample(run)) && (!profile || run->tally);
    run->writer_maps = calloc(run->device->mapping_count + 1, sizeof *run->writer_maps);
    run->program = sim_take_program(run->device, &run->machine, run->dispatch->code_address);
    Group *group = run->program && run->writer_maps && has_sample ? sim_group_create(run) : NULL;
    bool succeeded = group || sim_refuse(run->result, "memory", "the host is out of memory");
    if (group) {
        if (run->checker)
            sim_begin_checked_run(run);
        run_on_threads(run, group);
        if (run->checker)
            sim_end_checked_run(run);
        succeeded = run->failed_group == UINT64_MAX;
        run->result->instructions = instruction_total(run->result);
    }
    if (succeeded && model_cycles && run->group_total)
        succeeded = sim_model_cycles(run) || sim_refuse(run->result, "memory", "the host is out of memory");
    if (succeeded && profile && run->group_total)
        succeeded = sim_save_profile(run);

    sim_free_tally(run->tally);
    sim_free_sample(run);
    sim_free_writer_maps(run);
    if (run->program)
        sim_return_program(run->device, run->program);
    return succeeded;
}

/* NULL if there is no log. */
static const char *log_path(void)
{
    const char *path = getenv("WAVESMITH_SIM_LOG");
    return path && *path ? path : NULL;
}

/* A failure to write it does not hide the run's own fault. */
static bool log_run(const Run *run, bool succeeded)
{
    const char *path = log_path();
    return !path || sim_append_log(path, run, succeeded) || !succeeded ||
           sim_refuse(run->result, "log", "cannot append to '%s', which WAVESMITH_SIM_LOG names", path);
}

bool sim_run_stage(sim_device *device, const sim_dispatch *dispatch, const Stage *stage, sim_result *result)
{
    *result = (sim_result){0};
    Run run = {.device = device, .dispatch = dispatch, .stage = stage, .result = result, .failed_group = UINT64_MAX};
    const char *races = getenv("WAVESMITH_SIM_RACES");
    run.tolerates_races =
        device->checker || (dispatch->options.tolerates_races && !(races && strcmp(races, "fatal") == 0));
    run.racing_group = UINT64_MAX;
    run.checker = device->checker;
    if (!describe_run(&run))
        return false;

    /* The caller may flush denormals or trap on NaN. New threads inherit the default that we set. */
    fenv_t callers;
    fegetenv(&callers);
    fesetenv(FE_DFL_ENV);
    pthread_mutex_init(&run.result_lock, NULL);
    pthread_rwlock_rdlock(&device->lock);
    bool succeeded = execute(&run, dispatch->options.model_cycles || dispatch->options.profile || log_path());
    pthread_rwlock_unlock(&device->lock);
    pthread_mutex_destroy(&run.result_lock);
    fesetenv(&callers);

    /* A draw's batches are logged together. */
    return (stage || log_run(&run, succeeded)) && succeeded;
}

bool sim_log_total(const sim_dispatch *dispatch, const Stage *stage, sim_result *total)
{
    Run run = {.dispatch = dispatch, .stage = stage, .result = total};
    bool succeeded = !total->fault.rule[0];
    return !log_path() || !describe_run(&run) || log_run(&run, succeeded);
}

bool sim_run(sim_device *device, const sim_dispatch *dispatch, sim_result *result)
{
    sim_begin_command(device);
    bool succeeded = sim_run_stage(device, dispatch, NULL, result);
    sim_end_command(device);
    return succeeded;
}
