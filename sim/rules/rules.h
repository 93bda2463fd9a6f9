/* The rules that code must follow because the hardware does not interlock, or gets a sequence wrong.
 *
 * They are written from the hardware's description, and share no table with the compiler's emitter. */
#pragma once

#include "sim/step.h"

typedef enum Rule {
    RULE_NONE,
#define RULE(id, ...) RULE_##id,
#include "sim/rules/rules.def"
#undef RULE
    RULE_COUNT
} Rule;

typedef struct RuleInfo {
    const char *name;
    uint8_t chips;     /* Chip bits */
    uint8_t followers; /* a bit for each sim_rules */
    const char *text;
} RuleInfo;

extern const RuleInfo sim_rule_infos[RULE_COUNT];

static inline bool sim_rule_applies(const Machine *machine, Rule rule)
{
    return sim_rule_infos[rule].chips & machine->chip && sim_rule_infos[rule].followers >> machine->rules & 1;
}

typedef struct SgprSet {
    uint64_t words[BITSET_WORDS(REG_ZERO)];
} SgprSet;

typedef struct WaitState {
    /* For each kind of load: 0 if the VGPR is ready, or else 1 + the operations of that kind issued since. */
    uint8_t pending[COUNTER_LDS + 1][TARGET_VGPRS];
    uint64_t exec_changed[BITSET_WORDS(TARGET_VGPRS)]; /* since the pending load was issued */
    SgprSet pending_sgprs;
    uint8_t latest[COUNTER_COUNT]; /* likewise, for the last operation of each kind */
    uint8_t scratch_store;         /* and for the last store to scratch */
    bool after_ordered_count;      /* it was the last GDS operation */
    uint8_t padding[7];
} WaitState;

/* A VALU instruction whose results may still be in the pipeline. */
typedef struct RecentValu {
    RegRange writes[2];
    bool is_trans;
    bool exec_written_after; /* by the scalar unit, before the next VALU instruction */
    bool is_overlooked;      /* by H2, under ACO's rules */
    uint8_t padding;
} RecentValu;

enum { RECENT_VALUS = 8 };

typedef struct HazardState {
    SgprSet watched;                 /* H5: read as a lane mask. H6: read by a VALU instruction at all. */
    SgprSet valu_written;            /* while watched, and not waited for */
    uint8_t salu_written[REG_ZERO];  /* likewise: 0, or else 1 + the SALU instructions since, for those who count */
    RecentValu recent[RECENT_VALUS]; /* the latest first */
    RegRange matrix_result;          /* if the last VALU instruction was a WMMA */
    bool after_cmpx, after_nop, has_freed_vgprs;
    uint8_t float_atomic_states; /* wait states still owed to one */
} HazardState;

typedef enum ExportKind {
    EXPORTS_PIXEL,
    EXPORTS_POSITION,
    EXPORTS_PRIMITIVE,
    EXPORTS_PARAMETER,
    EXPORTS_TO_GDS, /* a GDS operation reads its sources as late as an export */
    EXPORT_KINDS
} ExportKind;
typedef enum Priority { PRIORITY_UNSET, PRIORITY_HIGH, PRIORITY_EXPORTING, PRIORITY_LOW } Priority;

typedef struct GraphicsState {
    /* By the last load. */
    uint64_t sampled[BITSET_WORDS(TARGET_VGPRS)], traced[BITSET_WORDS(TARGET_VGPRS)];
    uint64_t of_either_type[BITSET_WORDS(TARGET_VGPRS)];
    /* For each VGPR and then EXEC: 0, or 1 + the exports of a kind since an unfinished one read it. */
    uint8_t exported[EXPORT_KINDS][TARGET_VGPRS + 1];
    uint8_t valu_uses[TARGET_VGPRS];   /* 0, or 1 + the VALU instructions since the last that used it */
    uint8_t memory_uses[TARGET_VGPRS]; /* the counters, as bits, of the operations that may still use it */
    uint8_t priority;                  /* Priority */
    uint8_t idle_nops;                 /* since it became low */
    bool exports_drained;              /* likewise */
    bool after_exec_write;
} GraphicsState;

typedef struct ClauseState {
    uint8_t left; /* instructions; 0 outside a clause */
    uint8_t type; /* 0 before the first */
    uint8_t padding[6];
} ClauseState;

/* All zeros is a new wave's. Equal states have equal bytes, and every count saturates, so loops reach few states. */
typedef struct RuleState {
    WaitState waits;
    HazardState hazards;
    GraphicsState graphics;
    ClauseState clause;
} RuleState;

static inline bool rule_states_equal(const RuleState *a, const RuleState *b)
{
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): padding that differed would only keep two states apart
    return memcmp(a, b, sizeof *a) == 0;
}

typedef struct Checker {
    const Machine *machine;
    RuleState *state;
    Rule broken; /* the first */
    Reg reg;
} Checker;

/* Advances the state over an instruction (or dual pair). Returns false if it breaks a rule. */
bool sim_check_step(Checker *checker, const Step *step);

/* ---- For the checks themselves ---- */

static inline void checker_break(Checker *checker, Rule rule, unsigned reg)
{
    if (!checker->broken && sim_rule_applies(checker->machine, rule)) {
        checker->broken = rule;
        checker->reg = (Reg)reg;
    }
}

static inline bool step_writes_exec(const Step *step)
{
    FOR_EACH_WRITE(reg, step)
        if (reg == REG_EXEC || reg == REG_EXEC_HI)
            return true;
    return false;
}

/* An age is 0 for an operation that is complete, or else 1 + the operations of its kind since. */
static inline void complete_older(uint8_t *ages, size_t count, uint8_t limit)
{
    for (size_t i = 0; i < count; i++)
        ages[i] = ages[i] > limit ? 0 : ages[i];
}

static inline void grow_older(uint8_t *ages, size_t count)
{
    for (size_t i = 0; i < count; i++)
        ages[i] += ages[i] && ages[i] < NO_WAIT;
}

enum { MESSAGE_FREE_VGPRS = 3, SCOPE_ENGINE = 1, SCOPE_DEVICE = 2, SCOPE_SYSTEM = 3 };

static inline bool frees_vgprs(const Inst *inst)
{
    return inst->op == S_SENDMSG && inst->imm == MESSAGE_FREE_VGPRS;
}

void sim_check_graphics(Checker *checker, const Step *step);
void sim_check_waits(Checker *checker, const Step *step);
void sim_check_hazards(Checker *checker, const Step *step);
void sim_check_clauses(Checker *checker, const Step *step);
void sim_check_operands(Checker *checker, const Step *step);
