/* From replays of a sample to the figures of a whole run: its throughput on a full chip, and its latency on an idle
 * one.
 *
 * A replay gives the cycles that an instruction takes on average, and the run's count of instructions scales that. */
#include <math.h>
#include <stdlib.h>

#include "sim/chips.h"
#include "sim/cycles/replay.h"

enum { SHORT_WAVE_INSTRUCTIONS = 4000, SHORT_WAVE_ROUNDS = 2, MOST_ROUNDS = 4 };

static uint32_t cus_in_unit(const Run *run)
{
    return run->wgp_mode ? MAX_CUS : 1;
}

static uint32_t units_in_chip(const Run *run)
{
    return sim_find_chip(run->machine.isa.target->name)->active_units / cus_in_unit(run);
}

static uint32_t groups_at_occupancy(const Run *run, uint32_t waves_per_simd)
{
    uint32_t groups = waves_per_simd * SIMDS_IN_CU * cus_in_unit(run) / run->max_waves;
    if (run->lds_bytes)
        groups = MIN(groups, cus_in_unit(run) * TARGET_LDS_BYTES / run->lds_bytes);
    return MAX(groups, 1);
}

static uint32_t resident_groups(const Run *run)
{
    return groups_at_occupancy(run, run->result->waves_per_simd);
}

/* Whether another workgroup has a place, LDS and a barrier, and lacks only VGPRs. */
static bool is_limited_by_vgprs(const Run *run)
{
    unsigned wave_size = run->machine.isa.wave_size;
    unsigned waves = target_waves_for_workgroup(TARGET_WAVES_PER_SIMD, wave_size, run->max_waves * wave_size,
                                                run->lds_bytes, run->wgp_mode);
    return groups_at_occupancy(run, waves) > resident_groups(run);
}

static void free_replay(Replay *replay)
{
    sim_free_caches(replay);
    free(replay->blame);
    free(replay);
}

/* Returns NULL when out of memory. */
static Replay *replay_plan(const Run *run, Plan plan)
{
    Replay *replay = calloc(1, sizeof *replay + (size_t)plan.resident * run->max_waves * sizeof(Slot));
    if (!replay)
        return NULL;
    replay->run = run;
    replay->plan = plan;
    replay->awaits_vgprs = plan.is_steady && is_limited_by_vgprs(run);
    replay->simd_count = SIMDS_IN_CU * cus_in_unit(run);
    bool blames = run->tally && plan.is_steady;
    replay->blame = blames ? sim_create_blame(replay) : NULL;
    if (!sim_create_caches(replay, (double)plan.busy_units / units_in_chip(run)) || (blames && !replay->blame)) {
        free_replay(replay);
        return NULL;
    }
    for (uint32_t group = 0; plan.is_steady && group < run->sample.groups; group++)
        sim_warm_caches(replay, &run->sample.traces[(size_t)group * run->max_waves], group == 0);
    sim_replay(replay);
    return replay;
}

static double ratio(uint64_t part, uint64_t whole)
{
    return (double)part / (double)MAX(whole, 1);
}

/* Workgroups keep coming while the measured ones end. Long waves spend their time in loops, so one round shows their
 * rate. Short ones are timed from the second round on, by Little's law: their mean life over the number resident. */
static bool model_throughput(const Run *run)
{
    sim_result *result = run->result;
    bool is_short = result->instructions < SHORT_WAVE_INSTRUCTIONS * result->waves;
    uint32_t resident = resident_groups(run), first = is_short ? resident : 0;
    uint32_t awaited = first + (is_short ? round_up(SHORT_WAVE_ROUNDS * resident, run->sample.groups)
                                         : MAX(resident, run->sample.groups));
    Replay *replay =
        replay_plan(run, (Plan){resident, first, awaited, MOST_ROUNDS * awaited, units_in_chip(run), true});
    if (!replay)
        return false;
    double pace = is_short ? ratio(replay->measured_cycles, replay->measured_instructions * resident)
                           : ratio(replay->now, replay->instructions);
    result->cycles = (uint64_t)(pace * replay->simd_count * (double)result->instructions) + 1;
    sim_add_timing(&result->timing, &replay->totals, ratio(result->instructions, replay->instructions));
    if (replay->blame)
        sim_settle_blame(replay);
    free_replay(replay);
    return true;
}

/* How much longer the sampled workgroups ran than their traces. */
static double untraced_factor(const Run *run)
{
    uint64_t traced = 0;
    bool cut_short = false;
    for (const Trace *trace = run->sample.traces;
         trace < run->sample.traces + (size_t)run->sample.groups * run->max_waves; trace++) {
        traced += trace->instructions;
        cut_short |= trace->instructions >= TRACED_INSTRUCTIONS;
    }
    double factor = ratio(run->result->instructions, run->group_total) / ratio(traced, run->sample.groups);
    return cut_short ? MAX(factor, 1) : 1;
}

/* The busiest unit's first workgroups start from cold caches, and the rest follow at the full chip's pace. */
static bool model_latency(const Run *run)
{
    uint64_t units = units_in_chip(run), groups = (run->group_total + units - 1) / units;
    uint32_t resident = (uint32_t)MIN(resident_groups(run), groups);
    double group_cycles = ratio(run->result->cycles, run->group_total) / SIMDS_IN_CU / cus_in_unit(run);
    Replay *replay =
        replay_plan(run, (Plan){resident, 0, resident, resident, (uint32_t)MIN(units, run->group_total), false});
    if (!replay)
        return false;
    double cycles = (double)replay->now * untraced_factor(run) + group_cycles * (double)(groups - resident);
    run->result->timing.latency = (uint64_t)cycles + 1;
    free_replay(replay);
    return true;
}

bool sim_model_cycles(const Run *run)
{
    return model_throughput(run) && model_latency(run);
}

static void add_scaled(uint64_t *total, uint64_t part, double scale)
{
    *total += (uint64_t)llround((double)part * scale);
}

void sim_add_timing(sim_timing *total, const sim_timing *part, double scale)
{
    add_scaled(&total->latency, part->latency, scale);
    add_scaled(&total->valu_cycles, part->valu_cycles, scale);
    add_scaled(&total->lds_cycles, part->lds_cycles, scale);
    add_scaled(&total->memory_cycles, part->memory_cycles, scale);
    add_scaled(&total->cache_lines, part->cache_lines, scale);
    for (sim_stall cause = 0; cause < SIM_STALL_COUNT; cause++)
        add_scaled(&total->stalls[cause], part->stalls[cause], scale);
}

const char *sim_stall_name(sim_stall cause)
{
    static const char *const names[SIM_STALL_COUNT] = {
        [SIM_STALL_PORT] = "port",
        [SIM_STALL_FETCH] = "fetch",
        [SIM_STALL_BRANCH] = "branch",
        [SIM_STALL_BARRIER] = "barrier",
        [SIM_STALL_DEPENDENCY] = "dependency",
        [SIM_STALL_DEPENDENCY_WAIT] = "dependency_wait",
        [SIM_STALL_LOAD] = "load",
        [SIM_STALL_STORE] = "store",
        [SIM_STALL_SCALAR_LOAD] = "scalar_load",
        [SIM_STALL_LDS] = "lds",
        [SIM_STALL_MISSING_DELAY] = "missing_delay",
        [SIM_STALL_VGPR_BANK] = "vgpr_bank",
        [SIM_STALL_LDS_BANK] = "lds_bank",
    };
    return names[cause];
}
