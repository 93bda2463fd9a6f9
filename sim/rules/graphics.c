/* The rules for images, parameter loads and exports that depend only on the order of instructions. */
#include "sim/registers.h"
#include "sim/rules/rules.h"

#define DEPEND_VALU_COUNT 12, 4
#define DEPEND_MEMORY_SOURCES 2, 3

enum { NSA_HAZARD_WORDS = 4, VALU_WINDOW = 15, AFTER_TRANS = 0x80, EXEC_SLOT = TARGET_VGPRS, EXPORT_PRIORITY = 2 };

static bool is_vector_memory(OpClass op_class)
{
    return op_class == CLASS_VMEM || op_class == CLASS_SAMPLE;
}

/* ---- Loads of different types: W5 and W8 ---- */

static bool may_run_as_load(const Machine *machine, Opcode op)
{
    return machine->chip == RDNA35 && (op == IMAGE_SAMPLE || op == IMAGE_SAMPLE_L || op == IMAGE_SAMPLE_LZ);
}

static void check_load_types(Checker *checker, const Step *step)
{
    GraphicsState *state = &checker->state->graphics;
    bool samples = step_info(step)->op_class == CLASS_SAMPLE, traces = op_is_bvh(step->inst.op),
         is_either = may_run_as_load(checker->machine, step->inst.op);
    FOR_EACH_WRITE(reg, step) {
        unsigned vgpr = reg - REG_V0;
        if (checker->state->waits.pending[COUNTER_LOAD][vgpr]) {
            if (is_either || bitset_has(state->of_either_type, vgpr))
                checker_break(checker, RULE_W8, reg);
            if (samples != bitset_has(state->sampled, vgpr) || traces != bitset_has(state->traced, vgpr))
                checker_break(checker, RULE_W5, reg);
        }
        (samples ? bitset_add : bitset_remove)(state->sampled, vgpr);
        (traces ? bitset_add : bitset_remove)(state->traced, vgpr);
        (is_either ? bitset_add : bitset_remove)(state->of_either_type, vgpr);
    }
}

/* ---- What exports read: W10 ---- */

static ExportKind kind_of(unsigned target)
{
    if (target >= EXPORT_PARAMETER0)
        return EXPORTS_PARAMETER;
    if (target == EXPORT_PRIMITIVE)
        return EXPORTS_PRIMITIVE;
    return target >= EXPORT_POSITION0 && target < EXPORT_PRIMITIVE ? EXPORTS_POSITION : EXPORTS_PIXEL;
}

static void check_exports(Checker *checker, const Step *step)
{
    GraphicsState *state = &checker->state->graphics;
    uint8_t limit = step->waits.limit[COUNTER_EXPORT];
    bool is_gds = step_info(step)->op_class == CLASS_LDS && step->inst.mods.gds;
    if (step->waits.limit[COUNTER_GDS] == 0)
        memset(state->exported[EXPORTS_TO_GDS], 0, sizeof *state->exported);
    for (uint8_t (*ages)[EXEC_SLOT + 1] = state->exported; ages < state->exported + EXPORT_KINDS; ages++) {
        if (limit != NO_WAIT)
            complete_older(*ages, EXEC_SLOT + 1, limit);
        FOR_EACH_WRITE(reg, step)
            if (reg >= REG_V0 && (*ages)[reg - REG_V0])
                checker_break(checker, RULE_W10, reg);
        if ((*ages)[EXEC_SLOT] && step_writes_exec(step))
            checker_break(checker, RULE_W10_EXEC, REG_NULL);
    }
    if (step->inst.op != EXP && !is_gds)
        return;
    uint8_t *ages = state->exported[is_gds ? EXPORTS_TO_GDS : kind_of(step->inst.mods.export_target)];
    grow_older(ages, EXEC_SLOT + 1);
    ages[EXEC_SLOT] = 1;
    FOR_EACH_READ(reg, step)
        if (reg >= REG_V0)
            ages[reg - REG_V0] = 1;
}

/* ---- What a parameter load overwrites: H3 and H4 ---- */

/* Transcendentals finish out of order, so after one only a wait for 0 counts. */
static void wait_for_valu(GraphicsState *state, unsigned limit)
{
    for (uint8_t *age = state->valu_uses; age < state->valu_uses + TARGET_VGPRS; age++)
        if (!limit || (!(*age & AFTER_TRANS) && *age > limit))
            *age = 0;
}

static void mark_vgprs(const Step *step, uint8_t *marks, uint8_t kept, uint8_t mark)
{
    FOR_EACH_READ(reg, step)
        if (reg >= REG_V0)
            marks[reg - REG_V0] = (marks[reg - REG_V0] & kept) | mark;
    FOR_EACH_WRITE(reg, step)
        if (reg >= REG_V0)
            marks[reg - REG_V0] = (marks[reg - REG_V0] & kept) | mark;
}

static void note_valu(GraphicsState *state, const Step *step)
{
    OpClass op_class = step_info(step)->op_class;
    uint8_t trans = op_class == CLASS_TRANS || op_class == CLASS_DOUBLE_TRANS ? AFTER_TRANS : 0;
    for (uint8_t *age = state->valu_uses; age < state->valu_uses + TARGET_VGPRS; age++)
        *age = *age && *age % AFTER_TRANS < VALU_WINDOW ? (*age + 1) | trans : 0;
    mark_vgprs(step, state->valu_uses, 0, 1 | trans);
}

/* The counters, as bits, whose operations have all read their sources before this instruction. */
static unsigned sources_read(const Machine *machine, const Step *step)
{
    const Inst *inst = &step->inst;
    OpClass op_class = step_info(step)->op_class;
    if (class_is_valu(op_class) || op_class == CLASS_EXPORT ||
        (inst->op == S_WAITCNT_DEPCTR && !field_of((uint32_t)inst->imm, DEPEND_MEMORY_SOURCES)) ||
        (op_class == CLASS_PARAM && machine->chip == RDNA4 && !inst->mods.skip_source_wait))
        return UINT8_MAX;
    unsigned drained = 0;
    for (Counter counter = 0; counter < COUNTER_COUNT; counter++)
        drained |= (unsigned)!step->waits.limit[counter] << counter;
    return drained;
}

static void check_parameter_load(Checker *checker, const Step *step)
{
    GraphicsState *state = &checker->state->graphics;
    const Inst *inst = &step->inst;
    OpClass op_class = step_info(step)->op_class;
    unsigned drained = sources_read(checker->machine, step);
    for (unsigned vgpr = 0; drained && vgpr < TARGET_VGPRS; vgpr++)
        state->memory_uses[vgpr] &= ~drained;
    if (op_class == CLASS_PARAM) {
        wait_for_valu(state, inst->mods.wait);
        FOR_EACH_WRITE(reg, step)
            if (state->valu_uses[reg - REG_V0] || state->memory_uses[reg - REG_V0])
                checker_break(checker, state->valu_uses[reg - REG_V0] ? RULE_H3 : RULE_H4, reg);
    } else if (class_is_valu(op_class)) {
        note_valu(state, step);
    } else if (inst->op == S_WAITCNT_DEPCTR) {
        wait_for_valu(state, field_of((uint32_t)inst->imm, DEPEND_VALU_COUNT));
    } else if (op_class >= CLASS_LDS) {
        wait_for_valu(state, 0);
        if (op_class != CLASS_EXPORT)
            mark_vgprs(step, state->memory_uses, UINT8_MAX, (uint8_t)sim_counters_of(checker->machine, inst));
    }
}

/* ---- The priority around exports: H10 ---- */

static void check_priority(Checker *checker, const Step *step)
{
    GraphicsState *state = &checker->state->graphics;
    const Inst *inst = &step->inst;
    bool sets_priority = inst->op == S_SETPRIO, raises = sets_priority && inst->imm >= EXPORT_PRIORITY;
    bool is_right = true;
    if (state->priority == PRIORITY_UNSET) {
        is_right = inst->op != EXP;
        state->priority = raises ? PRIORITY_HIGH : PRIORITY_UNSET;
    } else if (state->priority == PRIORITY_HIGH) {
        is_right = raises || !sets_priority;
        state->priority = inst->op == EXP ? PRIORITY_EXPORTING : PRIORITY_HIGH;
    } else if (state->priority == PRIORITY_EXPORTING) {
        is_right = inst->op == EXP || (sets_priority && inst->imm == 0);
        state->priority = sets_priority ? PRIORITY_LOW : PRIORITY_EXPORTING;
    } else if (raises || inst->op == S_ENDPGM) {
        is_right = state->idle_nops == 2 && (state->exports_drained || !raises);
        state->priority = PRIORITY_HIGH;
        state->idle_nops = state->exports_drained = 0;
    } else {
        is_right = step_info(step)->op_class == CLASS_WAIT || inst->op == S_SENDMSG;
        state->exports_drained |= step->waits.limit[COUNTER_EXPORT] == 0;
        state->idle_nops += inst->op == S_NOP && state->idle_nops < 2;
    }
    if (!is_right)
        checker_break(checker, RULE_H10, REG_NULL);
}

void sim_check_graphics(Checker *checker, const Step *step)
{
    const Machine *machine = checker->machine;
    const OpInfo *info = step_info(step);
    GraphicsState *state = &checker->state->graphics;
    if (state->after_exec_write && info->format == FORMAT_MIMG && step->words >= NSA_HAZARD_WORDS)
        checker_break(checker, RULE_R2, REG_NULL);
    state->after_exec_write = machine->chip == RDNA2 && info->op_class == CLASS_SALU && step_writes_exec(step);
    if (is_vector_memory(info->op_class) && machine->chip != RDNA4)
        check_load_types(checker, step);
    if (machine->stage == STAGE_COMPUTE)
        return;
    check_exports(checker, step);
    if (machine->stage == STAGE_PIXEL && sim_rule_applies(machine, RULE_H3))
        check_parameter_load(checker, step);
    if (sim_rule_applies(machine, RULE_H10))
        check_priority(checker, step);
}
