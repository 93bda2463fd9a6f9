/* Fills the cycles in which an instruction would wait for its sources, and pairs instructions for dual issue.
 *
 * Instructions leave in their given order, unless the oldest would stall: then an ALU instruction from a small window
 * behind it goes first, if it depends on none that it passes. Memory instructions never move up, so they keep their
 * order and their clauses. Nothing passes a write of EXEC, a branch or another control instruction. */
#include "backend/emit/program.h"

/* An instruction has bit `serial % SLOTS` in a mask. Twice the window keeps old bits from meaning newer instructions.
 */
enum { WINDOW = 16, SLOTS = 2 * WINDOW };

/* Serial numbers start above SLOTS, so zeros are long ago. */
typedef struct Usage {
    uint32_t last_write, last_use;
    uint32_t users;    /* since that write, and with it; by distance from `last_use` */
    uint32_t ready_at; /* the cycle of the last issued write's result */
} Usage;

typedef struct Slot {
    Step step;
    uint32_t needs; /* the slots that must leave first */
} Slot;

typedef struct Window {
    Program *program;
    bool dual_issue, after_memory;
    uint32_t oldest, end; /* serial numbers */
    uint32_t waiting;     /* the slots that are filled */
    uint32_t movable, pairable;
    uint32_t now;
    Step *out;
    Slot slots[SLOTS];
    Usage usage[REG_COUNT];
} Window;

static uint32_t rotate_right(uint32_t mask, uint32_t count)
{
    return mask >> count % SLOTS | mask << -count % SLOTS;
}

static bool is_fence(const Step *step)
{
    const Inst *inst = step->inst;
    return step->op_class < CLASS_SALU || op_infos[inst->op].flags & OP_WRITES_EXEC ||
           (step->writes && (inst->dst[0] | 1) == REG_EXEC_HI) ||
           (op_infos[inst->op].dst[1] && inst->dst[1] == REG_EXEC);
}

/* Moves a mask of distances from one serial number to a later one. The top bit is distance 0. */
static uint32_t aged(uint32_t mask, uint32_t distance)
{
    return distance < WINDOW ? mask >> distance : 0;
}

static void admit(Window *window, const Step *step)
{
    const uint32_t self = 1U << (SLOTS - 1);
    uint32_t serial = window->end++, needs = 0;
    const Reg *reg = step_reads(window->program, step);
    for (const Reg *end = reg + step->reads; reg < end; reg++) {
        Usage *usage = &window->usage[*reg];
        needs |= aged(self, serial - usage->last_write);
        usage->users = aged(usage->users, serial - usage->last_use) | self;
        usage->last_use = serial;
    }
    for (const Reg *end = reg + step->writes; reg < end; reg++) {
        Usage *usage = &window->usage[*reg];
        needs |= aged(usage->users, serial - usage->last_use);
        usage->users = self;
        usage->last_use = usage->last_write = serial;
    }
    uint32_t bit = 1U << serial % SLOTS;
    window->slots[serial % SLOTS] = (Slot){*step, rotate_right(needs, ~serial) & window->waiting};
    window->waiting |= bit;
    if (step->op_class < CLASS_LDS && step->op_class != CLASS_SMEM)
        window->movable |= bit;
    if (window->dual_issue && step->op_class == CLASS_VALU && isa_can_dual_issue(&window->program->isa, step->inst))
        window->pairable |= bit;
}

static uint32_t start_cycle(const Window *window, const Step *step)
{
    uint32_t cycle = window->now;
    const Reg *reads = step_reads(window->program, step);
    for (unsigned i = 0; i < step->reads; i++)
        cycle = MAX(cycle, window->usage[reads[i]].ready_at);
    return cycle;
}

static void issue(Window *window, const Step *step, uint32_t cycle)
{
    Timing timing = step_timing(window->program, step);
    const Reg *writes = step_writes(window->program, step);
    for (unsigned i = 0; i < step->writes; i++)
        window->usage[writes[i]].ready_at = cycle + timing.latency;
    window->now = cycle + timing.issue;
    *window->out++ = *step;
}

static void vacate(Window *window, unsigned slot)
{
    window->waiting &= ~(1U << slot);
    window->movable &= window->waiting;
    window->pairable &= window->waiting;
}

/* The oldest of `*candidates` (by age, not by slot) that needs nothing still waiting, or SLOTS. It is taken out. */
static inline unsigned next_ready(const Window *window, uint32_t *candidates)
{
    while (*candidates) {
        unsigned slot = (window->oldest + trailing_zeros(*candidates)) % SLOTS;
        *candidates &= *candidates - 1;
        if (!(window->slots[slot].needs & window->waiting))
            return slot;
    }
    return SLOTS;
}

static unsigned choose(const Window *window, uint32_t *cycle)
{
    unsigned best = window->oldest % SLOTS;
    *cycle = start_cycle(window, &window->slots[best].step);
    bool extends_clause = !(window->movable >> best & 1) && window->after_memory;
    uint32_t candidates = extends_clause ? 0 : rotate_right(window->movable, window->oldest) & ~1U;
    for (unsigned slot; *cycle > window->now && (slot = next_ready(window, &candidates)) != SLOTS;) {
        uint32_t start = start_cycle(window, &window->slots[slot].step);
        if (start < *cycle) {
            best = slot;
            *cycle = start;
        }
    }
    return best;
}

/* Swaps the sources of a pair's half, where that leaves both in their places' reach. */
static bool swap_half(Inst *half)
{
    return reg_is_vgpr(half->src[0]) && reg_is_vgpr(half->src[1]) && isa_swap_sources(half);
}

static bool arrange_pair(Inst pair[2], const Inst *one, const Inst *other)
{
    if (!((one->dst[0] ^ other->dst[0]) & 1))
        return false;
    bool in_order = isa_can_lead_pair(one->op);
    pair[0] = in_order ? *one : *other;
    pair[1] = in_order ? *other : *one;
    return isa_can_pair(&pair[0], &pair[1]) ||
           ((swap_half(&pair[0]) || swap_half(&pair[1])) && isa_can_pair(&pair[0], &pair[1]));
}

static Step join_steps(Program *program, const Step *one, const Step *other, const Inst pair[2])
{
    Step step = {.inst = memcpy(ARENA_ARRAY(program->arena, Inst, 2), pair, 2 * sizeof(Inst)),
                 .first_register = program->registers.count,
                 .reads = one->reads + other->reads,
                 .writes = 2,
                 .op_class = CLASS_VALU};
    step.inst->flags |= INST_DUAL;
    VECTOR_RESERVE(program->arena, program->registers, step.reads + step.writes);
    Reg *registers = program->registers.items + step.first_register;
    for (unsigned i = 0; i < step.reads; i++)
        registers[i] = i < one->reads ? step_reads(program, one)[i] : step_reads(program, other)[i - one->reads];
    registers[step.reads] = pair[0].dst[0];
    registers[step.reads + 1] = pair[1].dst[0];
    program->registers.count += step.reads + step.writes;
    return step;
}

/* Issues the step in `slot` together with an independent one, if any fits and is ready about as soon. */
static bool issue_pair(Window *window, unsigned slot, uint32_t cycle)
{
    const Step *step = &window->slots[slot].step;
    uint32_t candidates = rotate_right(window->pairable & ~(1U << slot), window->oldest);
    for (unsigned partner; (partner = next_ready(window, &candidates)) != SLOTS;) {
        const Step *other = &window->slots[partner].step;
        Inst pair[2];
        uint32_t start = start_cycle(window, other);
        if (start <= cycle + 1 && arrange_pair(pair, step->inst, other->inst)) {
            Step joined = join_steps(window->program, step, other, pair);
            issue(window, &joined, MAX(cycle, start));
            vacate(window, partner);
            return true;
        }
    }
    return false;
}

static void issue_one(Window *window)
{
    uint32_t cycle;
    unsigned slot = choose(window, &cycle);
    if (!(window->pairable >> slot & 1 && issue_pair(window, slot, cycle)))
        issue(window, &window->slots[slot].step, cycle);
    window->after_memory = !(window->movable >> slot & 1);
    vacate(window, slot);
    window->oldest =
        window->waiting ? window->oldest + trailing_zeros(rotate_right(window->waiting, window->oldest)) : window->end;
}

static void reorder_block(Window *window, StepBlock *block)
{
    window->out = block->steps;
    for (const Step *step = block->steps, *end = step + block->count; step < end || window->waiting;) {
        if (step < end && window->end - window->oldest < WINDOW && !is_fence(step)) {
            admit(window, step++);
        } else if (window->waiting) {
            issue_one(window);
        } else {
            issue(window, step, start_cycle(window, step));
            step++;
        }
    }
    block->count = (uint32_t)(window->out - block->steps);
}

void reorder_steps(Program *program)
{
    Window *window = ARENA_ZEROED(program->arena, Window, 1);
    window->program = program;
    window->dual_issue = program->isa.wave_size == 32 && target_has(program->isa.target, FEATURE_DUAL_ISSUE);
    window->oldest = window->end = SLOTS;
    for (uint32_t index = 0; index < program->block_count; index++)
        reorder_block(window, &program->blocks[index]);
}
