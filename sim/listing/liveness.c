/* Counts live registers by backward dataflow over the blocks, iterated to a fixed point.
 *
 * SGPRs follow the wave, and VGPRs a lane. The two part at an `else`: the wave may run both arms or neither, but a lane
 * runs just one. A value that some way leaves undefined counts as live all along that way, so the count may be high. */
#include "sim/listing/decoded.h"

enum { SET_WORDS = REG_COUNT / 64, FIRST_VECTOR_WORD = REG_V0 / 64 };

typedef struct Registers {
    uint64_t bits[SET_WORDS];
} Registers;

/* VCC, EXEC and the like are left out. */
static void add_register(Registers *set, unsigned reg)
{
    if (reg < REG_VCC || (reg >= REG_V0 && reg < REG_COUNT))
        bitset_add(set->bits, reg);
}

static void unite(Registers *set, const Registers *more, unsigned first_word, unsigned end_word)
{
    for (unsigned word = first_word; word < end_word; word++)
        set->bits[word] |= more->bits[word];
}

static uint32_t count_registers(const Registers *set, unsigned first_word, unsigned end_word)
{
    uint32_t count = 0;
    for (unsigned word = first_word; word < end_word; word++)
        count += (uint32_t)__builtin_popcountll(set->bits[word]);
    return count;
}

typedef struct Effect {
    Registers reads, writes;
} Effect;

typedef struct Liveness {
    const sim_listing *listing;
    Effect *effects;    /* by instruction */
    Registers *live_in; /* by block */
} Liveness;

/* No compiler writes a VGPR in vain. So a second write before any read keeps the other half, or the other lanes. */
static void find_effects(const Liveness *l, const ws_block *block)
{
    Registers unread = {0};
    for (uint32_t i = block->first; i <= last_of(block); i++) {
        Effect *effect = &l->effects[i];
        Registers alone = {0};
        FOR_EACH_HALF(half, &l->listing->decoded[i])
        {
            FOR_EACH_SOURCE(reg, half)
            add_register(&effect->reads, reg);
            FOR_EACH_RESULT(reg, half)
            add_register(&effect->writes, reg);
            if (half->write_count && half->writes->count == 1)
                add_register(&alone, half->writes->first);
        }
        for (unsigned word = FIRST_VECTOR_WORD; word < SET_WORDS; word++) {
            effect->reads.bits[word] |= effect->writes.bits[word] & unread.bits[word];
            unread.bits[word] = (unread.bits[word] & ~effect->reads.bits[word]) | alone.bits[word];
        }
    }
}

static void step_back(Registers *live, const Effect *effect)
{
    for (unsigned word = 0; word < SET_WORDS; word++)
        live->bits[word] = (live->bits[word] & ~effect->writes.bits[word]) | effect->reads.bits[word];
}

static bool turns_exec_over(const Inst *inst)
{
    bool sets_exec = inst->dst[0] == REG_EXEC;
    switch (inst->op) {
    case S_AND_NOT1_SAVEEXEC_B32:
    case S_AND_NOT1_SAVEEXEC_B64: return true;
    case S_AND_NOT1_B32:
    case S_AND_NOT1_B64: return sets_exec && inst->src[1] == REG_EXEC;
    case S_XOR_B32:
    case S_XOR_B64: return sets_exec;
    default: return false;
    }
}

/* It is skipped to from an `if`, changes to the other lanes, and skips their arm if there are none. */
static bool is_else(const sim_listing *listing, uint32_t index)
{
    const ws_block *block = &listing->facts.blocks[index];
    if (!block->label || block->successor_count != 2 || block->successors[0] <= index ||
        listing->decoded[last_of(block)].halves->op != S_CBRANCH_EXECZ)
        return false;
    for (const Decoded *it = listing->decoded + block->first; it < listing->decoded + last_of(block); it++) {
        if (turns_exec_over(it->halves))
            return true;
        if (op_infos[it->halves->op].op_class >= CLASS_VALU)
            break;
    }
    return false;
}

static Registers live_out(const Liveness *l, uint32_t index)
{
    const ws_block *blocks = l->listing->facts.blocks, *block = &blocks[index];
    Registers live = {0};
    for (uint32_t i = 0; i < block->successor_count; i++) {
        uint32_t next = block->successors[i];
        unite(&live, &l->live_in[next], 0, FIRST_VECTOR_WORD);
        bool is_skip = i == 0 && l->listing->decoded[last_of(block)].halves->op == S_CBRANCH_EXECZ;
        if (is_skip && is_else(l->listing, index))
            continue;
        bool ends_first_arm = !is_skip && next == index + 1 && is_else(l->listing, next);
        unite(&live, &l->live_in[ends_first_arm ? blocks[next].successors[0] : next], FIRST_VECTOR_WORD, SET_WORDS);
    }
    return live;
}

static Liveness solve(const sim_listing *listing)
{
    const ws_explanation *facts = &listing->facts;
    Liveness l = {listing, ARENA_ZEROED(listing->arena, Effect, facts->instruction_count),
                  ARENA_ZEROED(listing->arena, Registers, facts->block_count)};
    for (size_t index = 0; index < facts->block_count; index++)
        find_effects(&l, &facts->blocks[index]);
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (uint32_t index = (uint32_t)facts->block_count; index--;) {
            Registers live = live_out(&l, index);
            for (uint32_t i = last_of(&facts->blocks[index]) + 1; i-- > facts->blocks[index].first;)
                step_back(&live, &l.effects[i]);
            has_changed |= memcmp(&live, &l.live_in[index], sizeof live) != 0;
            l.live_in[index] = live;
        }
    }
    return l;
}

/* An instruction counts what is live after it, and its own results. */
void sim_count_live_registers(sim_listing *listing)
{
    ArenaMark mark = arena_mark(listing->arena);
    Liveness l = solve(listing);
    ws_explanation *facts = &listing->facts;
    Registers at_peak = {0};
    for (uint32_t index = (uint32_t)facts->block_count; index--;) {
        Registers live = live_out(&l, index);
        for (uint32_t i = last_of(&facts->blocks[index]) + 1; i-- > facts->blocks[index].first;) {
            ws_instruction *it = &listing->instructions[i];
            unite(&live, &l.effects[i].writes, 0, SET_WORDS);
            it->sgprs = count_registers(&live, 0, FIRST_VECTOR_WORD);
            it->vgprs = count_registers(&live, FIRST_VECTOR_WORD, SET_WORDS);
            facts->sgprs.peak = MAX(facts->sgprs.peak, it->sgprs);
            if (it->vgprs >= facts->vgprs.peak) {
                facts->vgprs.peak = it->vgprs;
                listing->peak = i;
                at_peak = live;
            }
            step_back(&live, &l.effects[i]);
        }
    }
    arena_rewind(listing->arena, mark);
    listing->is_live_at_peak = ARENA_ARRAY(listing->arena, bool, TARGET_VGPRS);
    for (unsigned vgpr = 0; vgpr < TARGET_VGPRS; vgpr++)
        listing->is_live_at_peak[vgpr] = bitset_has(at_peak.bits, REG_V0 + vgpr);
}
