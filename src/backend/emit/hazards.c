/* Hazards: sequences that the hardware does not interlock. docs/isa.md describes each by its name in target.h.
 *
 * A rule is a check, which adds fixes in front of an instruction, and a record of what the instruction leaves behind.
 * Where paths join, sets are united and ages take the least, so the state never shows less danger than there is. */
#include "backend/emit/program.h"

#include "isa/encoding.h"

/* VGPRs 64 apart share a bit: that can add a wait, and never loses one. */
typedef uint64_t VgprSet;
__extension__ typedef unsigned __int128 SgprSet;

#define VCC_SET ((SgprSet)3 << REG_VCC)
#define EVEN_SGPRS (~(SgprSet)0 / 3)

enum {
    TRANS_USE_VALUS = 5,    /* at most this many VALU instructions lie between the write and the read */
    FORWARDING_BETWEEN = 2, /* ... between the two writes */
    FORWARDING_AFTER = 4,   /* ... between the second write and the read */
    HISTORY = FORWARDING_BETWEEN + FORWARDING_AFTER + 2,
    SALU_WRITE_LIFETIME = 11, /* scalar instructions */
    PARAM_LOAD_NO_WAIT = 15,
};

/* All zeros is safe. */
typedef struct State {
    union {
        uint64_t sets[20]; /* each field here grows more dangerous as it gains bits */
        struct {
            SgprSet tainted; /* a write to one of these needs a wait before it is read */
            SgprSet salu_written, valu_written;
            VgprSet valu_writes[HISTORY]; /* by the latest VALU instructions, in a ring; newest first between blocks */
            VgprSet trans_writes[2];      /* by the latest two transcendental ones */
            VgprSet memory_operands;
            uint32_t exec_writes; /* bit i: the SALU wrote EXEC just after the VALU write of age i */
            uint32_t salu_lifetime, trans_lifetime[2]; /* counting down in unary */
            uint32_t after_cmpx, any_valu;
        };
    };
    Reg matrix_first, matrix_end; /* the result of the last VALU instruction, if it was a matrix product */
} State;

_Static_assert(offsetof(State, matrix_first) == sizeof((State){0}.sets), "`sets` spans the other fields");

typedef struct Checker {
    State state;
    Program *program;
    uint32_t hazards;
    unsigned newest; /* the ring's head */
    State *entries;  /* by block */
} Checker;

/* The instruction in hand. */
typedef struct Use {
    Step *step;
    const OpInfo *info;
    VgprSet vgpr_reads, vgpr_writes;
    SgprSet sgpr_reads, sgpr_writes; /* SGPRs and VCC */
    bool writes_exec;
} Use;

static VgprSet vgpr_set(Reg reg)
{
    return UINT64_C(1) << reg % 64;
}

static SgprSet whole_pairs(SgprSet set)
{
    return set | (set & EVEN_SGPRS) << 1 | (set >> 1 & EVEN_SGPRS);
}

static inline Use use_of(const Program *program, Step *step)
{
    Use use = {.step = step, .info = &op_infos[step->inst->op]};
    const Reg *reg = step_reads(program, step);
    for (const Reg *end = reg + step->reads; reg < end; reg++) {
        if (reg_is_vgpr(*reg))
            use.vgpr_reads |= vgpr_set(*reg);
        else if (*reg <= REG_VCC_HI)
            use.sgpr_reads |= (SgprSet)1 << *reg;
    }
    for (const Reg *end = reg + step->writes; reg < end; reg++) {
        if (reg_is_vgpr(*reg))
            use.vgpr_writes |= vgpr_set(*reg);
        else if (*reg <= REG_VCC_HI)
            use.sgpr_writes |= (SgprSet)1 << *reg;
        else
            use.writes_exec |= (*reg | 1) == REG_EXEC_HI;
    }
    return use;
}

/* Forgets what a dependency wait settles, be it written out or implied. */
static inline void settle(State *state, unsigned dependencies)
{
    if (dependencies & DEPENDENCY_VALU_VGPR) {
        memset(state->valu_writes, 0, sizeof state->valu_writes);
        state->exec_writes = state->trans_lifetime[0] = state->trans_lifetime[1] = 0;
    }
    if (dependencies & DEPENDENCY_SALU_SGPR)
        state->salu_written = 0;
    if (dependencies & DEPENDENCY_VALU_SGPR)
        state->valu_written &= VCC_SET;
    if (dependencies & DEPENDENCY_VALU_VCC)
        state->valu_written &= ~VCC_SET;
    if (dependencies & DEPENDENCY_MEMORY_SOURCES)
        state->memory_operands = 0;
}

/* ---- HAZARD_TRANS_USE ---- */

static bool reads_trans_result(const State *state, const Use *use)
{
    return (state->trans_lifetime[0] && use->vgpr_reads & state->trans_writes[0]) ||
           (state->trans_lifetime[1] && use->vgpr_reads & state->trans_writes[1]);
}

static void record_trans(State *state, const Use *use)
{
    state->trans_lifetime[0] >>= 1;
    state->trans_lifetime[1] >>= 1;
    if (is_trans(use->step->op_class)) {
        state->trans_writes[1] = state->trans_writes[0];
        state->trans_lifetime[1] = state->trans_lifetime[0];
        state->trans_writes[0] = use->vgpr_writes;
        state->trans_lifetime[0] = (uint32_t)low_bits(TRANS_USE_VALUS + 1);
    }
}

/* ---- HAZARD_PARTIAL_FORWARDING ---- */

static VgprSet written_at_age(const Checker *checker, unsigned age)
{
    return checker->state.valu_writes[(checker->newest + age) % HISTORY];
}

static bool reads_two_of(const Checker *checker, const Step *step, VgprSet one, VgprSet other)
{
    const Reg *reads = step_reads(checker->program, step);
    for (unsigned i = 0; i < step->reads; i++)
        for (unsigned j = 0; j < step->reads; j++)
            if (reads[i] != reads[j] && reg_is_vgpr(reads[i]) && reg_is_vgpr(reads[j]) && one & vgpr_set(reads[i]) &&
                other & vgpr_set(reads[j]))
                return true;
    return false;
}

static bool reads_across_exec_write(const Checker *checker, const Use *use)
{
    if (checker->state.exec_writes < 2 || use->step->reads < 2)
        return false;
    for (unsigned second = 0; second <= FORWARDING_AFTER; second++) {
        VgprSet after = written_at_age(checker, second) & use->vgpr_reads, before = 0;
        for (unsigned gap = 1; after && gap <= FORWARDING_BETWEEN + 1; gap++)
            if (checker->state.exec_writes >> (second + 1) & low_bits(gap))
                before |= written_at_age(checker, second + gap);
        if (before & use->vgpr_reads && reads_two_of(checker, use->step, before, after))
            return true;
    }
    return false;
}

static void record_valu_write(Checker *checker, VgprSet writes)
{
    checker->newest = (checker->newest - 1) % HISTORY;
    checker->state.valu_writes[checker->newest] = writes;
    checker->state.exec_writes = checker->state.exec_writes << 1 & (uint32_t)low_bits(HISTORY);
}

/* ---- HAZARD_MASK_WRITE and HAZARD_SGPR_READ, which differ only in what taints a register ---- */

static unsigned valu_dependencies(SgprSet sgprs)
{
    return (sgprs & VCC_SET ? DEPENDENCY_VALU_VCC : 0) | (sgprs & ~VCC_SET ? DEPENDENCY_VALU_SGPR : 0);
}

static void check_tainted_reads(const State *state, const Use *use)
{
    if (use->sgpr_reads & state->salu_written)
        use->step->dependencies |= DEPENDENCY_SALU_SGPR;
    if (use->sgpr_reads & state->valu_written)
        use->step->dependencies |= valu_dependencies(use->sgpr_reads & state->valu_written);
}

static SgprSet lane_mask_read(const Use *use)
{
    Reg mask = use->info->src[2] == OPERAND_MASK ? use->step->inst->src[2]
               : use->info->flags & OP_READS_VCC ? REG_VCC
                                                 : REG_NULL;
    return mask <= REG_VCC ? (SgprSet)3 << mask : 0;
}

static void record_valu_sgprs(Checker *checker, const Use *use)
{
    State *state = &checker->state;
    if (checker->hazards & HAZARD_SGPR_READ)
        state->tainted |= whole_pairs(use->sgpr_reads);
    state->valu_written |= use->sgpr_writes & state->tainted;
    if (checker->hazards & HAZARD_MASK_WRITE && use->sgpr_reads) {
        if (use->sgpr_reads & ~state->tainted)
            state->tainted &= whole_pairs(use->sgpr_reads);
        state->tainted |= lane_mask_read(use);
    }
}

static void record_salu_sgprs(Checker *checker, const Use *use)
{
    State *state = &checker->state;
    if (checker->hazards & HAZARD_SGPR_READ && !(state->salu_lifetime >>= 1))
        state->salu_written = 0;
    if (use->sgpr_writes & state->tainted) {
        state->salu_written |= use->sgpr_writes & state->tainted;
        state->salu_lifetime = (uint32_t)low_bits(SALU_WRITE_LIFETIME + 1);
    }
}

/* ---- HAZARD_MATRIX_INPUT ---- */

static bool reads_matrix_result(const Checker *checker, const Use *use)
{
    const Inst *inst = use->step->inst;
    unsigned dwords = checker->program->isa.dwords[use->info->src[0]];
    for (unsigned i = 0; i < 2; i++)
        if (inst->src[i] < checker->state.matrix_end && inst->src[i] + dwords > checker->state.matrix_first)
            return true;
    return false;
}

/* ---- HAZARD_PARAM_LOAD_AFTER_VALU ---- */

/* How many VALU instructions may still be running when a parameter load writes its register. */
static unsigned valus_since_use(const Checker *checker, uint32_t block, const Step *load)
{
    enum { SEARCH_LIMIT = 64 };
    const Step *first = checker->program->blocks[block].steps;
    unsigned valus = 0;
    bool trans = false;
    for (const Step *step = load; step > first;) {
        if (load - --step > SEARCH_LIMIT)
            return checker->state.any_valu ? 0 : PARAM_LOAD_NO_WAIT;
        if (waits_for_valu(step->op_class) || (valus >= PARAM_LOAD_NO_WAIT && !trans))
            return PARAM_LOAD_NO_WAIT;
        if (!class_is_valu(step->op_class))
            continue;
        trans |= is_trans(step->op_class);
        const Reg *registers = step_reads(checker->program, step);
        for (unsigned i = 0; i < step->reads + step->writes; i++)
            if (registers[i] == load->inst->dst[0])
                return trans ? 0 : valus;
        valus++;
    }
    return checker->entries[block].any_valu ? 0 : PARAM_LOAD_NO_WAIT;
}

/* ---- The rules, by the unit that they concern ---- */

static void visit_valu(Checker *checker, const Use *use)
{
    State *state = &checker->state;
    Step *step = use->step;
    uint32_t hazards = checker->hazards;
    if ((hazards & HAZARD_TRANS_USE && reads_trans_result(state, use)) ||
        (hazards & HAZARD_PARTIAL_FORWARDING && reads_across_exec_write(checker, use)))
        step->dependencies |= DEPENDENCY_VALU_VGPR;
    check_tainted_reads(state, use);
    if (step->dependencies)
        settle(state, step->dependencies);

    if (state->after_cmpx && hazards & HAZARD_CMPX_PERMLANE && use->info->flags & OP_PERMLANE) {
        /* The move is one more VALU write: the wait keeps it from pairing with any earlier one. */
        step->fixes |= FIX_SELF_MOVE;
        step->dependencies |= DEPENDENCY_VALU_VGPR;
        settle(state, DEPENDENCY_VALU_VGPR);
        record_valu_write(checker, vgpr_set(step->inst->src[0]));
    }
    bool is_matrix = step->op_class == CLASS_MATRIX;
    if (is_matrix && hazards & HAZARD_MATRIX_INPUT && reads_matrix_result(checker, use))
        step->fixes |= FIX_VECTOR_NOP;

    record_trans(state, use);
    record_valu_write(checker, use->vgpr_writes);
    if (use->sgpr_reads | use->sgpr_writes)
        record_valu_sgprs(checker, use);
    state->memory_operands = 0;
    state->after_cmpx = use->writes_exec;
    state->any_valu = true;
    state->matrix_first = step->inst->dst[0];
    state->matrix_end = is_matrix ? step->inst->dst[0] + step->writes : 0;
}

static void visit_scalar(Checker *checker, const Use *use)
{
    State *state = &checker->state;
    Step *step = use->step;
    bool is_alu = step->op_class == CLASS_SALU || step->op_class == CLASS_SALU_FLOAT || step->op_class == CLASS_PSEUDO;
    if (is_alu && state->valu_written)
        settle(state, valu_dependencies(use->sgpr_reads | use->sgpr_writes));
    check_tainted_reads(state, use);
    if (step->dependencies)
        settle(state, step->dependencies);
    if (step->op_class == CLASS_PSEUDO && use->sgpr_writes & state->tainted)
        step->fixes |= FIX_SCALAR_WAITS;
    if (use->info->format != FORMAT_SOPP && (step->reads || step->writes))
        record_salu_sgprs(checker, use);
    state->exec_writes |= use->writes_exec;
}

static void visit_parameter_load(Checker *checker, uint32_t block, const Use *use)
{
    Modifiers *mods = &use->step->inst->mods;
    bool in_use =
        checker->hazards & HAZARD_PARAM_LOAD_AFTER_MEMORY && use->vgpr_writes & checker->state.memory_operands;
    if (layout_of(&checker->program->isa, use->info)->skip_source_wait.width)
        mods->skip_source_wait = !in_use;
    else if (in_use)
        use->step->dependencies |= DEPENDENCY_MEMORY_SOURCES;
    if (in_use)
        settle(&checker->state, DEPENDENCY_MEMORY_SOURCES);
    mods->wait = checker->hazards & HAZARD_PARAM_LOAD_AFTER_VALU ? valus_since_use(checker, block, use->step)
                                                                 : PARAM_LOAD_NO_WAIT;
    if (mods->wait == 0)
        settle(&checker->state, DEPENDENCY_VALU_VGPR);
}

static void visit_memory(State *state, const Use *use)
{
    OpClass op_class = use->step->op_class;
    if (waits_for_valu(op_class))
        settle(state, DEPENDENCY_VALU_VGPR);
    if (op_class == CLASS_SMEM || op_class == CLASS_VMEM || op_class == CLASS_SAMPLE)
        settle(state, DEPENDENCY_VALU_SGPR | DEPENDENCY_VALU_VCC);
    state->memory_operands = op_class == CLASS_EXPORT ? 0 : state->memory_operands | use->vgpr_reads | use->vgpr_writes;
}

static void walk(void *context, uint32_t index)
{
    Checker *checker = context;
    const StepBlock *block = &checker->program->blocks[index];
    State *state = &checker->state;
    *state = checker->entries[index];
    checker->newest = 0;
    for (Step *step = block->steps, *end = step + block->count; step < end; step++) {
        step->fixes &= FIXES_OF_WAITS;
        step->dependencies = 0;
        Use use = use_of(checker->program, step);
        if (class_is_valu(step->op_class))
            visit_valu(checker, &use);
        else if (step->op_class < CLASS_SMEM)
            visit_scalar(checker, &use);
        else if (step->op_class == CLASS_PARAM)
            visit_parameter_load(checker, index, &use);
        else
            visit_memory(state, &use);
    }

    /* Keep only what can still matter, so that loops settle soon. */
    VgprSet by_age[HISTORY] = {0};
    if (checker->hazards & HAZARD_PARTIAL_FORWARDING)
        for (unsigned age = 0; age < HISTORY; age++)
            by_age[age] = age <= FORWARDING_BETWEEN || state->exec_writes > 1 ? written_at_age(checker, age) : 0;
    memcpy(state->valu_writes, by_age, sizeof by_age);
    for (unsigned i = 0; i < 2; i++)
        if (!state->trans_lifetime[i])
            state->trans_writes[i] = 0;
}

static bool join(void *context, uint32_t index, bool is_first)
{
    Checker *checker = context;
    State *entry = &checker->entries[index];
    const State *exit = &checker->state;
    if (is_first) {
        *entry = *exit;
        return true;
    }
    uint64_t gained = 0;
    for (size_t i = 0; i < COUNT_OF(entry->sets); i++) {
        gained |= exit->sets[i] & ~entry->sets[i];
        entry->sets[i] |= exit->sets[i];
    }
    if (exit->matrix_end) {
        Reg first = entry->matrix_end ? MIN(entry->matrix_first, exit->matrix_first) : exit->matrix_first;
        gained |= first != entry->matrix_first || exit->matrix_end > entry->matrix_end;
        entry->matrix_first = first;
        entry->matrix_end = MAX(entry->matrix_end, exit->matrix_end);
    }
    return gained;
}

/* HAZARD_ATOMIC_DENORM_MODE and HAZARD_EXEC_WRITE_NSA are rare and cheap to fix, so they assume the worst of a block's
 * predecessors. */
static void pad_with_nops(Program *program, uint32_t hazards)
{
    enum { LONG_NSA_FIELDS = 6 }; /* the instruction then has four words */
    for (uint32_t index = 0; index < program->block_count; index++) {
        const StepBlock *block = &program->blocks[index];
        for (Step *step = block->steps, *end = step + block->count; step < end; step++) {
            const Inst *inst = step->inst;
            if (hazards & HAZARD_ATOMIC_DENORM_MODE && inst->op == S_DENORM_MODE)
                step->fixes |= FIX_NOPS;
            if (hazards & HAZARD_EXEC_WRITE_NSA && op_infos[inst->op].format == FORMAT_MIMG &&
                image_address_fields(&program->isa, inst) >= LONG_NSA_FIELDS &&
                (step == block->steps || step[-1].op_class == CLASS_PSEUDO || use_of(program, step - 1).writes_exec))
                step->fixes |= FIX_NOPS;
        }
    }
}

void fix_hazards(Program *program)
{
    enum {
        PADDED = HAZARD_ATOMIC_DENORM_MODE | HAZARD_EXEC_WRITE_NSA,
        WAVE64_ONLY = HAZARD_PARTIAL_FORWARDING | HAZARD_MASK_WRITE
    };
    uint32_t hazards = program->isa.target->hazards & ~(program->isa.wave_size == 32 ? (uint32_t)WAVE64_ONLY : 0);
    if (hazards & PADDED)
        pad_with_nops(program, hazards);
    if (!(hazards & ~(uint32_t)PADDED))
        return;
    Checker checker = {.program = program, .hazards = hazards};
    checker.entries = ARENA_ARRAY(program->arena, State, program->block_count);
    memset(&checker.entries[0], 0, sizeof(State));
    solve_flow(program, (Flow){walk, join}, &checker);
}
