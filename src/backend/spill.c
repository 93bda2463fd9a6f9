/* Spills the webs that found no registers: SGPRs to the lanes of reserved VGPRs, and VGPRs to scratch memory.
 *
 * A spilled web is stored after each definition and loaded before each use, through pinned registers that choose first
 * in the next round. Every round thus leaves fewer webs that can be spilled, and the rounds end. A VGPR is stored and
 * loaded under the exec mask of the instruction that it serves, so each lane keeps its own value. */
#include <stdlib.h>

#include "backend/webs.h"
#include "ir/source.h"

typedef struct Spiller {
    MProgram *program;
    const Webs *webs;
    const uint64_t *failed;
    uint32_t first_new_reg;
    uint32_t *slots;                 /* by leader */
    uint32_t first_slot[BANK_COUNT]; /* of this round */
    VECTOR(Operand) lane_homes;      /* the VGPRs that hold scalar slots */
    uint32_t scratch_base;
    VECTOR(MInst) out;
    uint32_t location;
} Spiller;

typedef struct Boundary {
    uint32_t position;
    uint32_t first : 31; /* the web's first leader */
    uint32_t opens : 1;
} Boundary;

static int compare_boundaries(const void *left, const void *right)
{
    const Boundary *a = left, *b = right;
    uint64_t a_key = (uint64_t)a->position << 32 | (uint32_t)a->opens << 31 | a->first;
    uint64_t b_key = (uint64_t)b->position << 32 | (uint32_t)b->opens << 31 | b->first;
    return (a_key > b_key) - (a_key < b_key);
}

/* Webs whose extents do not overlap share slots. */
static void assign_slots(Spiller *s, Demand *spilled)
{
    const MProgram *program = s->program;
    const Segment *segments = s->webs->segments.items;
    VECTOR(Boundary) boundaries = {0};
    for (uint32_t first = FIRST_VIRTUAL; first < program->vregs.count; first += program->vregs.items[first].size) {
        if (!bitset_has(s->failed, first))
            continue;
        VReg vreg = program->vregs.items[first];
        if (vreg.flags & VREG_PINNED)
            arena_fail(program->arena, WS_ERROR_LIMIT, "the shader cannot fit in so few %s, even with spilling",
                       vreg.bank == BANK_VECTOR ? "VGPRs" : "SGPRs");
        uint32_t start = UINT32_MAX, end = 0;
        for (uint32_t reg = first; reg < first + vreg.size; reg++) {
            for (uint32_t link = s->webs->ranges[reg]; link; link = segments[link].next) {
                start = MIN(start, segments[link].start);
                end = MAX(end, segments[link].end);
            }
        }
        VECTOR_PUSH(program->arena, boundaries, (Boundary){start, first, true});
        VECTOR_PUSH(program->arena, boundaries, (Boundary){end, first, false});
        spilled->regs[vreg.bank] += vreg.size;
    }
    if (boundaries.count)
        qsort(boundaries.items, boundaries.count, sizeof(Boundary), compare_boundaries);

    VECTOR(uint32_t) unused[BANK_COUNT] = {{0}};
    for (uint32_t i = 0; i < boundaries.count; i++) {
        Boundary boundary = boundaries.items[i];
        VReg vreg = program->vregs.items[boundary.first];
        for (uint32_t reg = boundary.first; reg < (uint32_t)boundary.first + vreg.size; reg++) {
            if (!boundary.opens)
                VECTOR_PUSH(program->arena, unused[vreg.bank], s->slots[reg]);
            else if (unused[vreg.bank].count)
                s->slots[reg] = unused[vreg.bank].items[--unused[vreg.bank].count];
            else
                s->slots[reg] = s->first_slot[vreg.bank]++;
        }
    }
}

static MInst *append(Spiller *s, Opcode op)
{
    MInst *inst = VECTOR_APPEND(s->program->arena, s->out);
    *inst = (MInst){.op = (uint16_t)op, .location = s->location};
    return inst;
}

static void transfer_scalar(Spiller *s, Operand value, uint32_t slot, bool store)
{
    MProgram *program = s->program;
    uint32_t home = slot / program->isa.wave_size;
    while (s->lane_homes.count <= home) {
        Operand regs = mir_new_tuple(program, BANK_VECTOR, 1, VREG_PINNED | VREG_RESERVED);
        VECTOR_PUSH(program->arena, s->lane_homes, regs);
        VECTOR_PUSH(program->arena, program->reservations, (Reservation){regs, 0, program->blocks.count - 1});
    }
    Operand lanes = s->lane_homes.items[home];
    MInst *inst = append(s, store ? V_WRITELANE_B32 : V_READLANE_B32);
    inst->dst[0] = store ? lanes : value;
    inst->src[0] = store ? value : lanes;
    inst->src[1] = operand(REG_ZERO + slot % program->isa.wave_size, 1);
    inst->src[2] = store ? lanes : 0;
}

static void transfer_vector(Spiller *s, Operand value, uint32_t slot, bool store)
{
    uint32_t address = s->scratch_base + 4 * slot;
    Operand base = 0;
    if (!offset_fits(s->program->isa.target->scratch_offset, address)) {
        base = mir_new_tuple(s->program, BANK_SCALAR, 1, VREG_PINNED);
        MInst *copy = append(s, P_COPY);
        copy->dst[0] = base;
        copy->src[0] = operand(REG_LITERAL, 1);
        copy->literal = address;
        address = 0;
    }
    MInst *inst = append(s, store ? SCRATCH_STORE_B32 : SCRATCH_LOAD_B32);
    *(store ? &inst->src[SRC_DATA] : &inst->dst[0]) = value;
    inst->src[SRC_BASE] = base;
    inst->imm = (int32_t)address;
}

static bool is_spilled(const Spiller *s, Operand x)
{
    return operand_is_virtual(x) && operand_reg(x) < s->first_new_reg &&
           bitset_has(s->failed, s->webs->leaders[operand_reg(x)]);
}

/* Moves the dwords of `spilled` to or from those of `regs`. */
static void transfer(Spiller *s, Operand spilled, Operand regs, bool store)
{
    for (unsigned i = 0; i < operand_dwords(spilled); i++) {
        uint32_t slot = s->slots[s->webs->leaders[operand_reg(spilled) + i]];
        if (mir_is_vector(s->program, spilled))
            transfer_vector(s, operand_part(regs, i, 1), slot, store);
        else
            transfer_scalar(s, operand_part(regs, i, 1), slot, store);
    }
}

static bool contains(Operand outer, Operand inner)
{
    return operand_reg(inner) >= operand_reg(outer) &&
           operand_reg(inner) + operand_dwords(inner) <= operand_reg(outer) + operand_dwords(outer);
}

/* A register to stand for a spilled operand. It is that of a source already loaded, where one holds it. */
static Operand stand_in(Spiller *s, Operand spilled, const MInst *old, const MInst *rewritten, unsigned sources,
                        bool *fresh)
{
    for (unsigned slot = 0; slot < sources; slot++)
        if (contains(old->sources[slot], spilled))
            return operand_part(rewritten->sources[slot], operand_reg(spilled) - operand_reg(old->sources[slot]),
                                operand_dwords(spilled));
    *fresh = true;
    VReg vreg = *mir_vreg(s->program, spilled);
    return mir_new_tuple(s->program, vreg.bank, operand_dwords(spilled), (vreg.flags & VREG_MASK) | VREG_PINNED);
}

static void rewrite(Spiller *s, const MInst *old)
{
    const uint32_t *leaders = s->webs->leaders;
    s->location = old->location;
    if (is_spilled(s, old->dst[0]) &&
        (old->op == P_DEFINE || (old->op == P_COPY && is_spilled(s, old->src[0]) &&
                                 leaders[operand_reg(old->dst[0])] == leaders[operand_reg(old->src[0])])))
        return;
    MInst inst = *old;
    for (unsigned slot = 0; slot < mir_source_count(old); slot++) {
        bool fresh = false;
        if (is_spilled(s, old->sources[slot]))
            inst.sources[slot] = stand_in(s, old->sources[slot], old, &inst, slot, &fresh);
        if (fresh)
            transfer(s, old->sources[slot], inst.sources[slot], false);
    }
    for (unsigned slot = 0; slot < MIR_DSTS; slot++) {
        bool fresh;
        if (is_spilled(s, old->dst[slot]))
            inst.dst[slot] = stand_in(s, old->dst[slot], old, &inst, mir_source_count(old), &fresh);
    }
    *append(s, OPCODE_NONE) = inst;
    for (unsigned slot = 0; slot < MIR_DSTS; slot++)
        if (is_spilled(s, old->dst[slot]))
            transfer(s, old->dst[slot], inst.dst[slot], true);
}

static void rewrite_program(Spiller *s)
{
    MProgram *program = s->program;
    s->out = (__typeof__(s->out)){0};
    VECTOR_RESERVE(program->arena, s->out, 2 * (size_t)program->insts.count);
    for (uint32_t index = 0; index < program->blocks.count; index++) {
        MBlock *block = &program->blocks.items[index];
        uint32_t first = s->out.count;
        for (uint32_t i = block->first; i < block->first + block->count; i++)
            rewrite(s, &program->insts.items[i]);
        block->first = first;
        block->count = s->out.count - first;
    }
    program->insts.items = s->out.items;
    program->insts.count = program->insts.capacity = s->out.count;
    mir_list_registers(program);
}

/* Lists a register for each dword of the failed webs: one with a name, where there is one. */
static void note_spills(const Spiller *s, uint32_t selected_count)
{
    MProgram *program = s->program;
    const IrLocation *table = program->shader->source->locations.items;
    uint32_t *chosen = ARENA_ZEROED(program->arena, uint32_t, program->vregs.count); /* by leader */
    for (uint32_t reg = FIRST_VIRTUAL; reg < selected_count; reg++) {
        uint32_t leader = s->webs->leaders[reg];
        if (bitset_has(s->failed, leader) && (!chosen[leader] || !table[program->locations[chosen[leader]]].name))
            chosen[leader] = reg;
    }
    for (uint32_t leader = FIRST_VIRTUAL; leader < program->vregs.count; leader++)
        if (chosen[leader])
            VECTOR_PUSH(program->arena, program->spilled, chosen[leader]);
}

Allocation allocate_with_spills(MProgram *program, Liveness *liveness, Demand limit)
{
    Allocation result = {0};
    Spiller s = {.program = program, .scratch_base = round_up(program->shader->scratch_bytes, 4)};
    uint32_t selected_count = program->vregs.count;
    for (;;) {
        result.physical = ARENA_ARRAY(program->arena, Reg, program->vregs.count);
        ArenaMark mark = arena_mark(program->arena);
        Webs webs = build_webs(program, liveness, true);
        uint64_t *failed = ARENA_ZEROED(program->arena, uint64_t, BITSET_WORDS(program->vregs.count));
        if (assign_registers(program, &webs, limit, failed, &result)) {
            arena_rewind(program->arena, mark);
            break;
        }
        s.webs = &webs;
        s.failed = failed;
        s.first_new_reg = program->vregs.count;
        s.slots = ARENA_ARRAY(program->arena, uint32_t, program->vregs.count);
        assign_slots(&s, &result.spilled);
        if (program->locations)
            note_spills(&s, selected_count);
        rewrite_program(&s);
        *liveness = find_liveness(program);
    }
    if (s.first_slot[BANK_VECTOR])
        program->shader->scratch_bytes = s.scratch_base + 4 * s.first_slot[BANK_VECTOR];
    return result;
}
