/* The hazards: sequences of instructions that need a dependency wait, or another instruction, between them. */
#include "sim/rules/rules.h"

/* The fields of s_waitcnt_depctr. A field of zero waits. */
enum { DEPEND_VALU_VGPR = 0xf000, DEPEND_VALU_SGPR = 0x0e00, DEPEND_VALU_VCC = 0x0002, DEPEND_SALU_SGPR = 0x0001 };

enum {
    H1_VALUS = 5,
    H1_TRANS = 1,
    H2_VALUS_BETWEEN_WRITES = 2,
    H2_VALUS_BEFORE_READ = 4,
    H6_SALUS_FOR_SALU = 10,
    H6_SALUS_FOR_VALU = 11,
    R1_WAIT_STATES = 3,
};

static bool is_valu(const Step *step)
{
    return class_is_valu(step_info(step)->op_class);
}

static bool is_salu(const Step *step)
{
    return step_info(step)->format >= FORMAT_SOP1 && step_info(step)->format <= FORMAT_SOPP;
}

/* The numbered SGPRs, VCC and the trap temporaries. */
static bool is_plain_sgpr(unsigned reg)
{
    return reg < REG_NULL;
}

static bool is_vcc(unsigned reg)
{
    return reg == REG_VCC || reg == REG_VCC_HI;
}

/* ---- Dependency waits ---- */

static unsigned implied_waits(const Machine *machine, const Step *step)
{
    OpClass op_class = step_info(step)->op_class;
    unsigned fields =
        op_class >= CLASS_LDS && (op_class != CLASS_PARAM || !step->inst.mods.wait) ? DEPEND_VALU_VGPR : 0;
    if (op_class == CLASS_VMEM || op_class == CLASS_SAMPLE || op_class == CLASS_SMEM)
        fields |= DEPEND_VALU_SGPR | DEPEND_VALU_VCC;
    /* LLVM trusts the implied wait for scalar writes only against H6. */
    if (fields & DEPEND_VALU_SGPR && machine->rules == SIM_RULES_LLVM && machine->chip == RDNA4)
        fields |= DEPEND_SALU_SGPR;
    if (is_salu(step)) {
        FOR_EACH_READ(reg, step)
            fields |= is_vcc(reg) ? DEPEND_VALU_VCC : is_plain_sgpr(reg) ? DEPEND_VALU_SGPR : 0;
        FOR_EACH_WRITE(reg, step)
            fields |= is_vcc(reg) ? DEPEND_VALU_VCC : is_plain_sgpr(reg) ? DEPEND_VALU_SGPR : 0;
    }
    return fields;
}

/* What else ACO counts as waited for, given the `fields` that an instruction surely waits on. */
static unsigned waits_trusted_by_aco(const Machine *machine, const Step *step, unsigned fields)
{
    Opcode op = step->inst.op;
    OpClass op_class = step_info(step)->op_class;
    if (op == S_CBRANCH_VCCZ || op == S_CBRANCH_VCCNZ)
        fields |= DEPEND_VALU_VCC | DEPEND_SALU_SGPR;
    if (op == S_CBRANCH_SCC0 || op == S_CBRANCH_SCC1 || op_class == CLASS_VMEM || op_class == CLASS_SAMPLE ||
        op_class == CLASS_SMEM)
        fields |= DEPEND_SALU_SGPR;
    FOR_EACH_WRITE(reg, step)
        fields |= is_valu(step) && !reg_is_vgpr(reg) ? DEPEND_SALU_SGPR : 0;
    if (machine->chip != RDNA4 && (fields & DEPEND_VALU_VGPR) == DEPEND_VALU_VGPR)
        fields |= DEPEND_VALU_SGPR | DEPEND_VALU_VCC;
    return fields;
}

/* `fields` has all ones in each field that waits. */
static void apply_waits(HazardState *state, unsigned fields)
{
    uint64_t vcc = UINT64_C(3) << REG_VCC % 64;
    if ((fields & DEPEND_VALU_VGPR) == DEPEND_VALU_VGPR)
        memset(state->recent, 0, sizeof state->recent);
    if ((fields & DEPEND_VALU_SGPR) == DEPEND_VALU_SGPR)
        state->valu_written = (SgprSet){{0, state->valu_written.words[1] & vcc}};
    if (fields & DEPEND_VALU_VCC)
        state->valu_written.words[1] &= ~vcc;
    if (fields & DEPEND_SALU_SGPR)
        memset(state->salu_written, 0, sizeof state->salu_written);
}

/* ---- VGPRs in the pipeline: H1 and H2 ---- */

static bool wrote(const RecentValu *valu, unsigned reg)
{
    RegRange one = {(Reg)reg, 1};
    return ranges_overlap(valu->writes[0], one) || ranges_overlap(valu->writes[1], one);
}

static void check_trans_use(Checker *checker, unsigned reg)
{
    const RecentValu *recent = checker->state->hazards.recent;
    for (unsigned valus = 0, trans = 0; valus <= H1_VALUS && trans <= H1_TRANS; trans += recent[valus++].is_trans)
        if (recent[valus].is_trans && wrote(&recent[valus], reg))
            checker_break(checker, RULE_H1, reg);
}

/* `writers` has a bit for each recent instruction that was the last to write a source. */
static bool forwards_partly(const RecentValu *recent, unsigned writers, unsigned later)
{
    bool exec_written = false;
    for (unsigned earlier = later + 1; earlier <= later + 1 + H2_VALUS_BETWEEN_WRITES; earlier++) {
        exec_written |= recent[earlier].exec_written_after;
        if (exec_written && writers >> earlier & 1 && !recent[earlier].is_overlooked)
            return true;
    }
    return false;
}

/* ACO searches backward for H2's first write, and passes each loop header on only one of the paths that lead to it.
 * Machine code does not show where the headers were, but a path that it drops has a branch on it. */
static void overlook_before_branch(HazardState *state, const Step *step)
{
    for (unsigned age = 0; step_info(step)->op_class == CLASS_BRANCH && age < RECENT_VALUS; age++)
        state->recent[age].is_overlooked = true;
}

static unsigned last_writer(const RecentValu *recent, unsigned reg)
{
    unsigned age = 0;
    while (age < RECENT_VALUS && !wrote(&recent[age], reg))
        age++;
    return age;
}

static void check_pipeline(Checker *checker, const Step *step)
{
    RecentValu *recent = checker->state->hazards.recent;
    if (!is_valu(step)) {
        recent->exec_written_after |= is_salu(step) && step_writes_exec(step);
        return;
    }
    unsigned writers = 0;
    FOR_EACH_READ(reg, step) {
        check_trans_use(checker, reg);
        writers |= 1u << last_writer(recent, reg);
    }
    FOR_EACH_READ(reg, step) {
        unsigned age = last_writer(recent, reg);
        if (checker->machine->isa.wave_size == 64 && age <= H2_VALUS_BEFORE_READ &&
            forwards_partly(recent, writers, age))
            checker_break(checker, RULE_H2, reg);
    }

    OpClass op_class = step_info(step)->op_class;
    memmove(recent + 1, recent, (RECENT_VALUS - 1) * sizeof *recent);
    *recent = (RecentValu){.is_trans = op_class == CLASS_TRANS || op_class == CLASS_DOUBLE_TRANS};
    for (unsigned i = 0; i < MIN(step->footprint.write_count, COUNT_OF(recent->writes)); i++)
        if (reg_is_vgpr(step->footprint.writes[i].first))
            recent->writes[i] = step->footprint.writes[i];
}

/* ---- SGPRs that the VALU has read: H5 and H6 ---- */

static void check_sgpr_reads(Checker *checker, const Step *step, Rule rule)
{
    const HazardState *state = &checker->state->hazards;
    unsigned expiry = is_valu(step) ? H6_SALUS_FOR_VALU : H6_SALUS_FOR_SALU;
    FOR_EACH_READ(reg, step)
        if (is_plain_sgpr(reg) && (bitset_has(state->valu_written.words, reg) ||
                                   (state->salu_written[reg] && state->salu_written[reg] <= expiry)))
            checker_break(checker, rule, reg);
}

static void note_sgpr_writes(HazardState *state, const Step *step, bool stays_watched)
{
    FOR_EACH_WRITE(reg, step) {
        if (!is_plain_sgpr(reg) || !bitset_has(state->watched.words, reg))
            continue;
        if (is_valu(step))
            bitset_add(state->valu_written.words, reg);
        else
            state->salu_written[reg] = 1;
        if (!stays_watched)
            bitset_remove(state->watched.words, reg);
    }
}

static void watch_pair(HazardState *state, unsigned reg)
{
    if (is_plain_sgpr(reg)) {
        bitset_add(state->watched.words, reg);
        bitset_add(state->watched.words, reg ^ 1);
    }
}

static bool reads_scalar_source(const Step *step)
{
    FOR_EACH_READ(reg, step)
        if (reg < REG_EXEC)
            return true;
    return false;
}

static void check_mask_write(Checker *checker, const Step *step)
{
    HazardState *state = &checker->state->hazards;
    const OpInfo *info = step_info(step);
    if (checker->machine->rules == SIM_RULES_ACO) { /* it does not guard reads of VCC */
        apply_waits(state, DEPEND_VALU_VCC);
        state->salu_written[REG_VCC] = state->salu_written[REG_VCC_HI] = 0;
    }
    check_sgpr_reads(checker, step, RULE_H5);
    if (checker->machine->rules == SIM_RULES_ACO && is_valu(step) && reads_scalar_source(step))
        state->watched = (SgprSet){0};
    note_sgpr_writes(state, step, false);
    if (is_valu(step) && (info->src[2] == OPERAND_MASK || info->flags & OP_READS_VCC))
        watch_pair(state, info->flags & OP_READS_VCC ? REG_VCC : step->inst.src[2]);
}

static void check_sgpr_write(Checker *checker, const Step *step)
{
    HazardState *state = &checker->state->hazards;
    check_sgpr_reads(checker, step, RULE_H6);
    if (is_valu(step)) {
        FOR_EACH_READ(reg, step)
            watch_pair(state, reg);
    } else if (checker->machine->rules == SIM_RULES_ACO && step_info(step)->format != FORMAT_SOPP) {
        for (uint8_t *age = state->salu_written; age < state->salu_written + REG_ZERO; age++)
            *age = *age && *age < H6_SALUS_FOR_VALU ? *age + 1 : 0;
    }
    note_sgpr_writes(state, step, true);
}

/* ---- Neighbours: H7, H8, H9 and R1 ---- */

static void check_valu_neighbours(Checker *checker, const Step *step)
{
    HazardState *state = &checker->state->hazards;
    const OpInfo *info = step_info(step);
    const Inst *inst = &step->inst;
    if (state->after_cmpx && info->flags & OP_PERMLANE)
        checker_break(checker, RULE_H7, REG_NULL);
    if (inst->op != V_NOP || checker->machine->rules == SIM_RULES_ACO)
        state->after_cmpx = info->flags & OP_WRITES_EXEC;

    bool is_matrix = info->op_class == CLASS_MATRIX;
    for (unsigned slot = 0; is_matrix && slot < 2; slot++)
        if (ranges_overlap(step->footprint.reads[slot], state->matrix_result))
            checker_break(checker, RULE_H8, inst->src[slot]);
    state->matrix_result = is_matrix ? step->footprint.writes[0] : (RegRange){0};
}

static bool is_float_atomic(const Step *step)
{
    return step_info(step)->op_class == CLASS_VMEM && step_info(step)->flags & OP_ATOMIC &&
           (strstr(opcode_name(step->inst.op), "_F32") || strstr(opcode_name(step->inst.op), "_FLT"));
}

static void check_neighbours(Checker *checker, const Step *step)
{
    HazardState *state = &checker->state->hazards;
    const Inst *inst = &step->inst;
    if (is_valu(step))
        check_valu_neighbours(checker, step);
    if (frees_vgprs(inst) && !state->after_nop)
        checker_break(checker, RULE_H9_NOP, REG_NULL);
    if (state->has_freed_vgprs && inst->op != S_ENDPGM)
        checker_break(checker, RULE_H9_END, REG_NULL);
    state->after_nop = inst->op == S_NOP;
    state->has_freed_vgprs = frees_vgprs(inst);

    if (inst->op == S_DENORM_MODE && state->float_atomic_states)
        checker_break(checker, RULE_R1, REG_NULL);
    unsigned passed = inst->op == S_NOP ? (inst->imm & 15) + 1 : 1;
    if (is_valu(step) || inst->op == S_WAITCNT || inst->op == S_WAIT_IDLE ||
        (step_info(step)->op_class == CLASS_WAIT && step_info(step)->format == FORMAT_SOPK))
        passed = R1_WAIT_STATES;
    state->float_atomic_states -= MIN(state->float_atomic_states, passed);
    if (is_float_atomic(step))
        state->float_atomic_states = R1_WAIT_STATES;
}

void sim_check_hazards(Checker *checker, const Step *step)
{
    const Machine *machine = checker->machine;
    unsigned waited = step->inst.op == S_WAITCNT_DEPCTR ? ~(unsigned)step->inst.imm : implied_waits(machine, step);
    if (machine->rules == SIM_RULES_ACO) {
        waited = waits_trusted_by_aco(machine, step, waited);
        overlook_before_branch(&checker->state->hazards, step);
    }
    apply_waits(&checker->state->hazards, waited);
    check_neighbours(checker, step);
    if (!is_valu(step) && !is_salu(step))
        return;
    if (sim_rule_applies(machine, RULE_H2))
        check_pipeline(checker, step);
    if (sim_rule_applies(machine, RULE_H5) && machine->isa.wave_size == 64)
        check_mask_write(checker, step);
    if (sim_rule_applies(machine, RULE_H6))
        check_sgpr_write(checker, step);
}
