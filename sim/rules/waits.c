/* The wait counters. A wait for N completes an operation that has N later ones of its own kind, and no other. */
#include "sim/graphics/stage.h"
#include "sim/rules/rules.h"

static unsigned pending_counters(const WaitState *state, unsigned vgpr)
{
    unsigned counters = 0;
    for (Counter counter = 0; counter <= COUNTER_LDS; counter++)
        counters |= (unsigned)!!state->pending[counter][vgpr] << counter;
    return counters;
}

static void apply_wait(WaitState *state, Waits waits)
{
    for (Counter counter = 0; counter < COUNTER_COUNT; counter++) {
        complete_older(&state->latest[counter], 1, waits.limit[counter]);
        if (counter <= COUNTER_LDS)
            complete_older(state->pending[counter], TARGET_VGPRS, waits.limit[counter]);
    }
    complete_older(&state->scratch_store, 1, waits.limit[COUNTER_STORE]);
    if (waits.limit[COUNTER_SCALAR] == 0)
        state->pending_sgprs = (SgprSet){0};
    for (unsigned word = 0; word < COUNT_OF(state->exec_changed); word++)
        for (unsigned vgpr = 64 * word; state->exec_changed[word] && vgpr < 64 * (word + 1); vgpr++)
            if (!pending_counters(state, vgpr))
                bitset_remove(state->exec_changed, vgpr);
}

/* `counters` are those of the load that overwrites the register, or 0 for any other use. */
static void check_use(Checker *checker, const Step *step, unsigned reg, unsigned counters)
{
    const WaitState *state = &checker->state->waits;
    const Machine *machine = checker->machine;
    if (reg < REG_ZERO && bitset_has(state->pending_sgprs.words, reg))
        checker_break(checker, RULE_W3, reg);
    unsigned pending = reg >= REG_V0 ? pending_counters(state, reg - REG_V0) : 0;
    if (!pending)
        return;
    /* ACO leaves out some waits when it knows the lanes or halves to differ. The rules do not see lanes, so they take
     * its word wherever that may be so. */
    bool exec_changed = bitset_has(state->exec_changed, reg - REG_V0), is_aco = machine->rules == SIM_RULES_ACO;
    if (pending == counters && is_power_of_two(counters)) {
        if (counters <= 1 << COUNTER_SAMPLE && !(is_aco && (exec_changed || step_info(step)->flags & OP_MERGES)))
            checker_break(checker, RULE_W6, reg);
    } else if (pending == 1 << COUNTER_EXPORT) {
        checker_break(checker, RULE_W12, reg);
    } else if (!exec_changed) {
        checker_break(checker, RULE_W1, reg);
    } else if (!is_aco || machine->chip != RDNA2) {
        checker_break(checker, RULE_W9, reg);
    }
}

static void issue(WaitState *state, const Step *step, Counter counter)
{
    state->latest[counter] = 1;
    if (counter == COUNTER_STORE) {
        grow_older(&state->scratch_store, 1);
        if (step_info(step)->format == FORMAT_SCRATCH)
            state->scratch_store = 1;
    } else if (counter <= COUNTER_LDS) {
        grow_older(state->pending[counter], TARGET_VGPRS);
    }
    FOR_EACH_WRITE(reg, step) {
        if (reg < REG_ZERO) {
            bitset_add(state->pending_sgprs.words, reg);
        } else if (reg >= REG_V0 && counter <= COUNTER_LDS) {
            state->pending[counter][reg - REG_V0] = 1;
            bitset_remove(state->exec_changed, reg - REG_V0);
        }
    }
}

/* The hardware may refuse an ordered count and replay it, which only works if it is alone and its source is intact. */
static void check_ordered_count(Checker *checker, const Inst *inst)
{
    WaitState *state = &checker->state->waits;
    bool is_ordered = inst->op == DS_ORDERED_COUNT;
    if (state->latest[COUNTER_GDS] && (is_ordered || state->after_ordered_count))
        checker_break(checker, RULE_ORDERED_COUNT, REG_NULL);
    if (is_ordered && inst->dst[0] == inst->src[SRC_ADDRESS])
        checker_break(checker, RULE_ORDERED_SOURCE, inst->dst[0]);
    state->after_ordered_count =
        is_ordered && !(checker->machine->rules == SIM_RULES_ACO && inst->imm & ORDERED_COUNT_RELEASE);
}

void sim_check_waits(Checker *checker, const Step *step)
{
    WaitState *state = &checker->state->waits;
    const OpInfo *info = step_info(step);
    const Inst *inst = &step->inst;
    unsigned counters = sim_counters_of(checker->machine, inst);
    if ((info->op_class == CLASS_WAIT && inst->op != S_DELAY_ALU) || info->format == FORMAT_VINTERP)
        apply_wait(state, step->waits);
    FOR_EACH_READ(reg, step)
        check_use(checker, step, reg, 0);
    FOR_EACH_WRITE(reg, step)
        check_use(checker, step, reg, counters);
    if (info->op_class == CLASS_VMEM && info->flags & OP_STORE &&
        inst->mods.cache >> CACHE_SCOPE_SHIFT == SCOPE_SYSTEM &&
        (state->latest[COUNTER_LOAD] || state->latest[COUNTER_BVH] || state->latest[COUNTER_SAMPLE] ||
         state->latest[COUNTER_STORE] || state->latest[COUNTER_SCALAR]))
        checker_break(checker, RULE_W17, REG_NULL);
    if (counters == 1 << COUNTER_GDS)
        check_ordered_count(checker, inst);
    if (frees_vgprs(inst) && state->scratch_store)
        checker_break(checker, RULE_H9_SCRATCH, REG_NULL);

    for (Counter counter = 0; counter < COUNTER_COUNT; counter++)
        if (counters >> counter & 1)
            issue(state, step, counter);
    if (step_writes_exec(step))
        for (unsigned vgpr = 0; vgpr < checker->machine->vgprs; vgpr++)
            if (pending_counters(state, vgpr))
                bitset_add(state->exec_changed, vgpr);
}
