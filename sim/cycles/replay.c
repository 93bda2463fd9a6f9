/* Replays traces: a discrete-event simulation of the SIMDs' issue logic. docs/cycles.md gives each figure's source.
 *
 * A wave issues in order, one instruction a cycle at most, once that is fetched, its waits are over and its port is
 * free. The highest priority wins a tie, and then the oldest wave. */
#include "sim/cycles/replay.h"

#include "isa/waits.h"

enum {
    JUMP_CYCLES = 10,
    FAR_JUMP_CYCLES = 30, /* to a line that the wave's instruction buffer does not hold */
    BUFFERED_LINES = 3,   /* besides the current one */
    BARRIER_CYCLES = 12,
    SLEEP_CYCLES = 64,
    LOWEST_PRIORITY = 3,
    PRIORITY_SHIFT = 32,
};

static void await_counters(Replay *replay, Slot *slot)
{
    static const sim_stall causes[COUNTER_COUNT] = {
        [COUNTER_LOAD] = SIM_STALL_LOAD,          [COUNTER_BVH] = SIM_STALL_LOAD, [COUNTER_SAMPLE] = SIM_STALL_LOAD,
        [COUNTER_EXPORT] = SIM_STALL_LDS,         [COUNTER_LDS] = SIM_STALL_LDS,  [COUNTER_STORE] = SIM_STALL_STORE,
        [COUNTER_SCALAR] = SIM_STALL_SCALAR_LOAD,
    };
    const Step *step = slot->step;
    bool drains = step->inst.op == S_ENDPGM;
    if (!drains && !step->cost.counters && step->cost.port != PORT_NONE && step_info(step)->format != FORMAT_VINTERP)
        return;
    for (Counter counter = 0; counter < COUNTER_COUNT; counter++) {
        /* A counter that is full holds up the next operation. */
        unsigned limit = drains ? 0 : step->waits.limit[counter];
        if (limit == NO_WAIT && !(step->cost.counters >> counter & 1))
            continue;
        Time time = history_time(&slot->counters[counter], limit);
        if (drains && slot->makes_room)
            time -= MIN(time, LAST_LEVEL_LATENCY);
        if (replay->blame)
            sim_blame_operation(replay, slot, counter, limit);
        stall_until(replay, slot, time, causes[counter]);
    }
    if (replay->blame)
        sim_blame_nobody(replay);
}

static void next_step(Slot *slot)
{
    const Block *block = slot->trace->blocks[slot->block];
    slot->step += step_span(slot->step);
    if (slot->step == block->steps + block->step_count)
        slot->step = ++slot->block < slot->trace->block_count ? slot->trace->blocks[slot->block]->steps : NULL;
}

/* Finds when the slot's next instruction is ready. s_delay_alu takes no cycle of its own. */
static void prepare(Replay *replay, Slot *slot)
{
    for (; slot->step; next_step(slot)) {
        sim_await_code(replay, slot);
        await_counters(replay, slot);
        sim_await_operands(replay, slot);
        slot->port = slot->step->cost.port;
        if (slot->step->inst.op != S_DELAY_ALU)
            return;
        replay->instructions++;
    }
}

static void choose_next(Simd *simd)
{
    Slot *best = NULL;
    Time best_time = UINT64_MAX;
    for (uint32_t i = 0; i < simd->slot_count; i++) {
        Slot *slot = simd->slots[i];
        Time time = MAX(slot->ready, simd->port_free[slot->port]);
        if (time <= best_time && slot->step && !slot->at_barrier &&
            (!best || time < best_time || slot->rank < best->rank)) {
            best = slot;
            best_time = time;
        }
    }
    simd->next = best;
    simd->next_time = best_time;
}

static void choose_everywhere(Replay *replay)
{
    for (uint32_t i = 0; i < replay->simd_count; i++)
        choose_next(&replay->simds[i]);
}

/* Successive teams are each sampled workgroup in turn. */
static void launch(Replay *replay, Team *team)
{
    const Run *run = replay->run;
    *team = (Team){.slots = team->slots, .serial = replay->launched++, .start = replay->now};
    const Trace *traces = run->sample.traces + (size_t)(team->serial % run->sample.groups) * run->max_waves;
    for (uint32_t wave = 0; wave < run->max_waves && traces[wave].block_count; wave++) {
        Slot *slot = &team->slots[wave];
        Simd *simd = slot->simd;
        memset(slot, 0, sizeof *slot);
        slot->simd = simd;
        slot->team = team;
        slot->trace = &traces[wave];
        slot->step = slot->trace->blocks[0]->steps;
        slot->halves = slot->trace->first_halves;
        slot->lines_ahead = BUFFERED_LINES;
        slot->ready = replay->now;
        slot->rank = (uint64_t)LOWEST_PRIORITY << PRIORITY_SHIFT | team->serial;
        prepare(replay, slot);
        team->live += slot->step != NULL;
        team->instructions += slot->trace->instructions;
    }
}

static void retire(Replay *replay, Team *team)
{
    const Plan *plan = &replay->plan;
    replay->finished += team->serial < plan->awaited;
    if (team->serial >= plan->first_measured && team->serial < plan->awaited) {
        replay->measured_cycles += replay->now - team->start;
        replay->measured_instructions += team->instructions;
    }
    if (replay->launched < plan->launch_limit)
        launch(replay, team);
}

/* After a wave signals or ends: lets its team past the barrier, or replaces it. */
static void update_team(Replay *replay, Team *team)
{
    if (team->signalled < team->live)
        return;
    team->signalled = 0;
    team->released = replay->now + BARRIER_CYCLES;
    for (Slot *slot = team->slots; slot < team->slots + replay->run->max_waves; slot++) {
        if (slot->at_barrier)
            stall_until(replay, slot, team->released, SIM_STALL_BARRIER);
        slot->signalled = slot->at_barrier = false;
    }
    if (!team->live)
        retire(replay, team);
    choose_everywhere(replay);
}

static Time branch_cycles(const Slot *slot)
{
    const Trace *trace = slot->trace;
    const Block *from = trace->blocks[slot->block];
    if (slot->block + 1 == trace->block_count || trace->blocks[slot->block + 1]->address == from->end)
        return slot->step->cost.latency;
    uint64_t lines_back = slot->code_line - trace->blocks[slot->block + 1]->address / CODE_LINE_BYTES;
    return lines_back <= (uint64_t)(BUFFERED_LINES - slot->lines_ahead) ? JUMP_CYCLES : FAR_JUMP_CYCLES;
}

static void issue_control(Replay *replay, Slot *slot)
{
    const Inst *inst = &slot->step->inst;
    Time imm = (uint16_t)inst->imm;
    if (step_info(slot->step)->op_class == CLASS_BRANCH)
        stall_until(replay, slot, replay->now + branch_cycles(slot), SIM_STALL_BRANCH);
    else if (inst->op == S_NOP)
        stall_until(replay, slot, slot->ready + (imm & 15), SIM_STALL_DEPENDENCY_WAIT);
    else if (inst->op == S_SLEEP)
        stall_until(replay, slot, slot->ready + SLEEP_CYCLES * (imm & 127), SIM_STALL_BARRIER);
    else if (inst->op == S_SETPRIO)
        slot->rank = (LOWEST_PRIORITY - (imm & 3)) << PRIORITY_SHIFT | slot->team->serial;
    else if (inst->op == S_SET_INST_PREFETCH_DISTANCE && imm & 3)
        slot->lines_ahead = imm & 3;
    else if (inst->op == S_SENDMSG && imm == MESSAGE_RELEASE_VGPRS)
        slot->makes_room = replay->awaits_vgprs && replay->run->machine.chip != RDNA2;

    if ((inst->op == S_BARRIER || inst->op == S_BARRIER_SIGNAL) && !slot->signalled) {
        slot->signalled = true;
        slot->team->signalled++;
    }
    if (inst->op == S_BARRIER || inst->op == S_BARRIER_WAIT) {
        slot->at_barrier = slot->signalled;
        stall_until(replay, slot, slot->team->released, SIM_STALL_BARRIER);
    }
}

static const Event *take_event(Slot *slot)
{
    static const Event none;
    const Trace *trace = slot->trace;
    const Event *event = slot->event < trace->event_count ? &trace->events[slot->event] : &none;
    if (event->step != slot->step || event->block != slot->block)
        return &none;
    slot->event++;
    return event;
}

/* Returns when the instruction's counters fall. */
static Time execute(Replay *replay, Slot *slot, const Event *event)
{
    Cost cost = slot->step->cost;
    Time *port_free = &slot->simd->port_free[cost.port];
    if (cost.port != PORT_NONE)
        *port_free = replay->now + (Time)cost.issue * MAX(cost.stored, 1) * passes_of(slot);
    switch (cost.port) {
    case PORT_LDS: return sim_issue_lds(replay, slot, event);
    case PORT_VMEM: return sim_issue_vector_memory(replay, slot, event);
    case PORT_SALU:
    case PORT_VALU:
    case PORT_TRANS:
        if (cost.counters)
            return sim_issue_scalar_load(replay, slot, event);
        sim_issue_alu(replay, slot);
        return 0;
    default: issue_control(replay, slot); return replay->now + cost.latency;
    }
}

static void issue(Replay *replay, Slot *slot)
{
    stall_until(replay, slot, replay->now, SIM_STALL_PORT);
    slot->ready++;
    replay->instructions++;
    const Event *event = take_event(slot);
    Time done = execute(replay, slot, event);
    if (replay->blame)
        sim_blame_issue(replay, slot, done);
    for (unsigned counters = slot->step->cost.counters; counters; counters &= counters - 1) {
        History *history = &slot->counters[trailing_zeros(counters)];
        history_add(history, MAX(done, history_time(history, 0)));
    }
    if (event->step)
        slot->halves = event->halves;
    next_step(slot);
    prepare(replay, slot);
    if (!slot->step) {
        slot->team->live--;
        slot->team->signalled -= slot->signalled;
        slot->at_barrier = false;
    }
    if (!slot->step || slot->signalled)
        update_team(replay, slot->team);
    choose_next(slot->simd);
}

void sim_replay(Replay *replay)
{
    uint32_t waves = replay->run->max_waves;
    for (uint32_t i = 0; i < replay->plan.resident * waves; i++) {
        Simd *simd = &replay->simds[i % replay->simd_count];
        simd->cu = &replay->cus[i % (replay->simd_count / SIMDS_IN_CU)];
        simd->slots[simd->slot_count++] = &replay->slots[i];
        replay->slots[i].simd = simd;
    }
    if (!replay->plan.is_steady)
        sim_prefetch_code(replay);
    for (uint32_t i = 0; i < replay->plan.resident; i++) {
        replay->teams[i].slots = replay->slots + (size_t)i * waves;
        launch(replay, &replay->teams[i]);
    }
    choose_everywhere(replay);
    while (replay->finished < replay->plan.awaited) {
        const Simd *first = replay->simds;
        for (const Simd *simd = first + 1; simd < replay->simds + replay->simd_count; simd++)
            first = simd->next_time < first->next_time ? simd : first;
        if (!first->next)
            return;
        replay->now = MAX(replay->now, first->next_time);
        issue(replay, first->next);
    }
}
