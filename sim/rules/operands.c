/* The rules that one instruction breaks by itself, though it can be encoded. */
#include "sim/rules/rules.h"

enum { VGPR_BANKS = 4 };

static bool is_wide_shift(Opcode op)
{
    return op == V_LSHLREV_B64 || op == V_LSHRREV_B64 || op == V_ASHRREV_I64;
}

/* A value that two operands name counts once, except in a 64-bit shift, or if one is a wave64's lane mask, or if it is
 * a literal of two sizes. */
static bool has_source_counted_twice(const Isa *isa, const Step *step)
{
    const OpInfo *info = step_info(step);
    for (unsigned later = 1; later < COUNT_OF(info->src); later++) {
        Reg reg = step->inst.src[later];
        if (!info->src[later] || !(reg_is_scalar(reg) || reg == REG_LITERAL))
            continue;
        for (unsigned slot = 0; slot < later; slot++)
            if (info->src[slot] && step->inst.src[slot] == reg &&
                (is_wide_shift(step->inst.op) || (info->src[later] == OPERAND_MASK && isa->wave_size == 64) ||
                 (reg == REG_LITERAL && isa->dwords[info->src[slot]] != isa->dwords[info->src[later]])))
                return true;
    }
    return false;
}

static void check_scalar_sources(Checker *checker, const Step *step)
{
    SgprSet read = {0};
    unsigned count = 0;
    for (unsigned i = 0; i < step->footprint.read_count; i++) {
        Reg reg = step->footprint.reads[i].first;
        if (reg < REG_ZERO && !bitset_has(read.words, reg)) {
            bitset_add(read.words, reg);
            count++;
        }
    }
    bool has_literal = false;
    for (unsigned half = 0; half < step_span(step); half++)
        for (size_t slot = 0; slot < COUNT_OF(step->inst.src); slot++)
            has_literal |= step[half].inst.src[slot] == REG_LITERAL;
    unsigned most = is_wide_shift(step->inst.op) ? 1 : 2;
    if (count + has_literal > most)
        checker_break(checker, RULE_SCALAR_SOURCES, REG_NULL);
    if (count + has_literal == most && has_source_counted_twice(&checker->machine->isa, step))
        checker_break(checker, RULE_SHARED_SOURCE, REG_NULL);
}

static bool is_m0_or_exec(Reg reg)
{
    return reg == REG_M0 || reg == REG_EXEC || reg == REG_EXEC_HI;
}

/* A wave32's lane mask is never the high half of VCC or EXEC. Only v_cmpx compares into EXEC. */
static void check_special_registers(Checker *checker, const Step *step)
{
    const OpInfo *info = step_info(step);
    const Inst *inst = &step->inst;
    Reg masks[] = {info->dst[0] == OPERAND_MASK ? inst->dst[0] : REG_NULL,
                   info->dst[1] == OPERAND_MASK ? inst->dst[1] : REG_NULL,
                   info->src[2] == OPERAND_MASK ? inst->src[2] : REG_NULL};
    for (size_t i = 0; i < COUNT_OF(masks); i++)
        if (masks[i] == REG_VCC_HI || masks[i] == REG_EXEC_HI)
            checker_break(checker, RULE_SPECIAL_REGISTER, masks[i]);
    if ((info->dst[0] == OPERAND_MASK || inst->op == V_READLANE_B32) && is_m0_or_exec(inst->dst[0]))
        checker_break(checker, RULE_SPECIAL_REGISTER, inst->dst[0]);
}

static void check_mask_overlap(Checker *checker, const Step *step)
{
    const OpInfo *info = step_info(step);
    const Isa *isa = &checker->machine->isa;
    for (unsigned dst = 0; dst < COUNT_OF(info->dst); dst++) {
        if (info->dst[dst] != OPERAND_MASK || !reg_is_scalar(step->inst.dst[dst]))
            continue;
        for (unsigned src = 0; src < COUNT_OF(info->src); src++) {
            RegRange source = {step->inst.src[src], isa->dwords[info->src[src]]};
            if (source.count && info->src[src] != OPERAND_MASK &&
                ranges_overlap(source, (RegRange){step->inst.dst[dst], 1}))
                checker_break(checker, RULE_MASK_OVERLAP, source.first);
        }
    }
}

/* The VGPR that a half of a dual pair reads through a port, or REG_NULL. v_fmamk's addend takes the third. */
static Reg port_source(const Inst *inst, unsigned port)
{
    return op_infos[inst->op].src[port] != OPERAND_NONE && reg_is_vgpr(inst->src[port]) ? inst->src[port] : REG_NULL;
}

static bool pair_conflicts(const Machine *machine, const Inst *x, const Inst *y)
{
    bool relaxed = machine->chip == RDNA4;
    if (machine->isa.wave_size == 64)
        return true;
    if (relaxed && x->op == V_MOV_B32 && y->op == V_MOV_B32)
        return false;
    for (unsigned port = 0; port < 3; port++) {
        Reg a = port_source(x, port), b = port_source(y, port);
        unsigned banks = port < 2 ? VGPR_BANKS : 2;
        if (a != REG_NULL && b != REG_NULL && a % banks == b % banks && !(relaxed && a == b))
            return true;
        if (relaxed && b == x->dst[0] && machine->rules != SIM_RULES_LLVM)
            return true;
    }
    return false;
}

static bool is_reversed(Opcode op)
{
    return op == V_SUBREV_NC_U32 || op == V_SUBREV_CO_U32 || op == V_SUBREV_CO_CI_U32 || op == V_LSHLREV_B32 ||
           op == V_LSHRREV_B32 || op == V_ASHRREV_I32 || op == V_LSHLREV_B16 || op == V_LSHRREV_B16 ||
           op == V_ASHRREV_I16;
}

/* LLVM lets the result overlap the addend's high half where that is undefined. */
static void check_result_overlap(Checker *checker, const Inst *inst)
{
    for (unsigned slot = 0; slot < 3; slot++) {
        RegRange source = {inst->src[slot], slot == 2 && checker->machine->rules != SIM_RULES_LLVM ? 2 : 1};
        if (ranges_overlap(source, (RegRange){inst->dst[0], 2}))
            checker_break(checker, RULE_H12, source.first);
    }
}

static void check_valu(Checker *checker, const Step *step)
{
    const Inst *inst = &step->inst;
    const OpInfo *info = step_info(step);
    check_scalar_sources(checker, step);
    check_special_registers(checker, step);
    if (checker->machine->isa.wave_size == 64)
        check_mask_overlap(checker, step);
    if (inst->flags & INST_DUAL && pair_conflicts(checker->machine, inst, &step[1].inst))
        checker_break(checker, RULE_DUAL_ISSUE, REG_NULL);
    if ((inst->mods.swizzle == SWIZZLE_DPP16 || inst->mods.swizzle == SWIZZLE_DPP8) && is_reversed(inst->op))
        checker_break(checker, RULE_REVERSED_DPP, REG_NULL);
    if (inst->op == V_MAD_U64_U32 || inst->op == V_MAD_I64_I32)
        check_result_overlap(checker, inst);
    if ((inst->op == V_DOT2_F32_F16 || inst->op == V_DOT2_F32_BF16) &&
        (inst->mods.opsel || (inst->mods.opsel_hi & 3) != 3))
        checker_break(checker, RULE_H18, REG_NULL);
    if (info->op_class == CLASS_TRANS && (inst->dst[0] == REG_VCC || inst->dst[0] == REG_VCC_HI))
        checker_break(checker, RULE_H20, REG_NULL);
}

void sim_check_operands(Checker *checker, const Step *step)
{
    if (class_is_valu(step_info(step)->op_class))
        check_valu(checker, step);
    if (step_info(step)->op_class == CLASS_SMEM && step_info(step)->dst[0] && is_m0_or_exec(step->inst.dst[0]))
        checker_break(checker, RULE_SPECIAL_REGISTER, step->inst.dst[0]);
}
