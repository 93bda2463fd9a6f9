/* What may follow s_clause: two or more instructions of one type, with nothing between them but idle ones. */
#include "sim/rules/rules.h"

enum { MAX_CLAUSE = 32 };

/* A vector memory clause's type is one of these, plus its kind of access. */
typedef enum ClauseType {
    CLAUSE_NONE,
    CLAUSE_VALU,
    CLAUSE_SMEM,
    CLAUSE_LDS,
    CLAUSE_SAMPLE,
    CLAUSE_BVH,
    CLAUSE_BUFFER,
    CLAUSE_IMAGE = CLAUSE_BUFFER + 3,
    CLAUSE_FLAT = CLAUSE_IMAGE + 3,
} ClauseType;

/* Only RDNA3 and 3.5 keep images apart from buffers. */
static unsigned memory_type(const Machine *machine, const Step *step)
{
    const OpInfo *info = step_info(step);
    unsigned access = info->flags & OP_ATOMIC ? 2 : info->flags & OP_STORE ? 1 : 0;
    if (info->format != FORMAT_MIMG && !(info->flags & (OP_LOAD | OP_STORE | OP_ATOMIC)))
        return CLAUSE_NONE;
    if (info->format != FORMAT_MIMG || !(machine->chip & (RDNA3 | RDNA35)))
        return (info->format == FORMAT_FLAT ? CLAUSE_FLAT : CLAUSE_BUFFER) + access;
    if (info->op_class == CLASS_SAMPLE)
        return CLAUSE_SAMPLE;
    return op_is_bvh(step->inst.op) ? CLAUSE_BVH : CLAUSE_IMAGE + access;
}

static unsigned type_of(const Machine *machine, const Step *step)
{
    const OpInfo *info = step_info(step);
    switch (info->op_class) {
    case CLASS_SMEM: return info->flags & OP_LOAD ? CLAUSE_SMEM : CLAUSE_NONE;
    case CLASS_LDS: return step->inst.mods.gds ? CLAUSE_NONE : CLAUSE_LDS;
    case CLASS_VMEM:
    case CLASS_SAMPLE: return memory_type(machine, step);
    default: return class_is_valu(info->op_class) ? CLAUSE_VALU : CLAUSE_NONE;
    }
}

/* These count towards the length, but cannot be first. */
static bool is_idle(Opcode op, unsigned clause_type)
{
    return clause_type && (op == S_NOP || op == S_SLEEP || (op == S_DELAY_ALU && clause_type != CLAUSE_VALU));
}

void sim_check_clauses(Checker *checker, const Step *step)
{
    ClauseState *state = &checker->state->clause;
    if (state->left) {
        unsigned type = is_idle(step->inst.op, state->type) ? state->type : type_of(checker->machine, step);
        if (!type || (state->type && type != state->type))
            checker_break(checker, RULE_CLAUSE, REG_NULL);
        state->type = --state->left ? (uint8_t)type : CLAUSE_NONE;
    }
    if (step->inst.op != S_CLAUSE)
        return;
    *state = (ClauseState){.left = (step->inst.imm & 63) + 1};
    if (state->left > MAX_CLAUSE)
        checker_break(checker, RULE_H11, REG_NULL);
    if (state->left == 1)
        checker_break(checker, RULE_CLAUSE, REG_NULL);
}
