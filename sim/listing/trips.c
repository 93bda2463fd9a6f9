/* Counts the trips of plainly counted loops: an SGPR starts at a constant, changes by another on every trip, and is
 * compared with a third. The count is found by stepping, so it is right when the counter wraps. */
#include "sim/listing/decoded.h"

enum { LESS = 1, EQUAL = 2, GREATER = 4, SIGNED = 8 };

#define RELATION(name, holds)                                                                                 \
    [S_CMP_##name##_U32] = (holds), [S_CMP_##name##_I32] = (holds) | SIGNED, [S_CMPK_##name##_U32] = (holds), \
    [S_CMPK_##name##_I32] = (holds) | SIGNED

static const uint8_t relations[OPCODE_COUNT] = {
    RELATION(LT, LESS),    RELATION(LE, LESS | EQUAL),    RELATION(EQ, EQUAL),
    RELATION(GT, GREATER), RELATION(GE, GREATER | EQUAL), RELATION(LG, LESS | GREATER),
};

static const int8_t step_signs[OPCODE_COUNT] = {
    [S_ADD_U32] = 1, [S_ADD_I32] = 1, [S_ADDK_I32] = 1, [S_SUB_U32] = -1, [S_SUB_I32] = -1};

/* Whether a way from an earlier block of the span to a later one, or back to its head, misses the instruction. */
static bool may_be_missed(const sim_listing *listing, LoopSpan span, uint32_t instruction)
{
    uint32_t own = listing->decoded[instruction].block;
    for (const ws_block *from = listing->facts.blocks + span.head; from < listing->facts.blocks + own; from++)
        for (const uint32_t *to = from->successors; to < from->successors + from->successor_count; to++)
            if (*to == span.head || (*to > own && *to < span.end))
                return true;
    return false;
}

static bool runs_once_a_trip(const sim_listing *listing, uint32_t loop, uint32_t instruction)
{
    return instruction != NOT_FOUND && listing->nestings[instruction].loop == loop + 1 &&
           !may_be_missed(listing, listing->spans[loop], instruction);
}

/* A `break` may have a block of its own within the span. */
static bool leaves(const sim_listing *listing, LoopSpan span, uint32_t index)
{
    const ws_block *block = &listing->facts.blocks[index];
    return !span_holds(span, index) || (block->successor_count == 1 && !span_holds(span, block->successors[0]));
}

/* The first instruction to run. A rotated loop is entered by a branch into its midst. */
static uint32_t entry_of(const sim_listing *listing, LoopSpan span)
{
    const ws_block *blocks = listing->facts.blocks;
    for (const ws_block *from = blocks + span.head; from-- > blocks;)
        if (from->successor_count && span_holds(span, from->successors[0]) && from->successors[0] != span.head)
            return blocks[from->successors[0]].first;
    return blocks[span.head].first;
}

typedef struct Induction {
    uint32_t start, step;
    uint32_t stepper; /* the instruction */
} Induction;

static bool find_induction(const sim_listing *listing, uint32_t loop, Reg counter, Induction *found)
{
    LoopSpan span = listing->spans[loop];
    const ws_block *blocks = listing->facts.blocks;
    uint32_t first = blocks[span.head].first, setter = last_writer(listing, counter, 0, first);
    found->stepper = last_writer(listing, counter, first, last_of(&blocks[span.end - 1]));
    if (setter == NOT_FOUND || !runs_once_a_trip(listing, loop, found->stepper) ||
        last_writer(listing, counter, first, found->stepper) != NOT_FOUND ||
        listing->nestings[setter].loop != listing->loops[loop].parent ||
        may_be_missed(listing, (LoopSpan){0, span.head + 1}, setter))
        return false;
    const Inst *set = listing->decoded[setter].halves, *step = listing->decoded[found->stepper].halves;
    unsigned slot = step_signs[step->op] > 0 && step->src[1] == counter;
    if ((set->op != S_MOV_B32 && set->op != S_MOVK_I32) || !constant_source(set, 0, &found->start) ||
        !step_signs[step->op] || step->src[slot] != counter || !constant_source(step, !slot, &found->step))
        return false;
    found->step *= (uint32_t)step_signs[step->op];
    return true;
}

static bool holds(unsigned relation, uint32_t left, uint32_t right)
{
    uint32_t bias = relation & SIGNED ? UINT32_C(1) << 31 : 0;
    return relation & (left == right ? EQUAL : left + bias < right + bias ? LESS : GREATER);
}

/* That the branch at the end of this block allows; 0 if it is no such test. */
static uint32_t trips_by_test(const sim_listing *listing, uint32_t loop, const ws_block *block)
{
    LoopSpan span = listing->spans[loop];
    Opcode branch = listing->decoded[last_of(block)].halves->op;
    uint32_t test = last_writer(listing, REG_SCC, block->first, last_of(block)), limit;
    if ((branch != S_CBRANCH_SCC0 && branch != S_CBRANCH_SCC1) || !block->successor_count ||
        !runs_once_a_trip(listing, loop, test))
        return 0;
    bool leaves_if_taken = leaves(listing, span, block->successors[0]);
    if (!leaves_if_taken && (block->successor_count < 2 || !leaves(listing, span, block->successors[1])))
        return 0;
    Inst compare = *listing->decoded[test].halves;
    if (constant_source(&compare, 0, &limit))
        isa_swap_sources(&compare);
    Induction induction;
    if (!relations[compare.op] || !constant_source(&compare, 1, &limit) ||
        !find_induction(listing, loop, compare.src[0], &induction))
        return 0;
    uint32_t entry = entry_of(listing, span);
    bool steps_first = induction.stepper - entry < test - entry; /* what stands before the entry wraps to the end */
    for (uint32_t trips = steps_first; trips <= WS_MOST_COUNTED_TRIPS; trips++) {
        bool scc = holds(relations[compare.op], induction.start + trips * induction.step, limit);
        if ((scc == (branch == S_CBRANCH_SCC1)) == leaves_if_taken)
            return MAX(trips, 1);
    }
    return 0;
}

void sim_count_trips(sim_listing *listing)
{
    for (uint32_t loop = 0; loop < listing->facts.loop_count; loop++) {
        uint32_t *least = &listing->loops[loop].trips;
        for (uint32_t index = listing->spans[loop].head; index < listing->spans[loop].end; index++) {
            uint32_t trips = trips_by_test(listing, loop, &listing->facts.blocks[index]);
            *least = trips && (!*least || trips < *least) ? trips : *least;
        }
    }
}
