/* Gives each web the lowest registers that are free over all its ranges.
 *
 * Each physical register has a bit for each position, so webs may choose in any order. The hard ones go first: fixed,
 * then wide and long. The short single registers that remain fill the gaps in program order. Ranges are never split, so
 * no moves are added, and none are needed on the edges of either flow graph. */
#include "backend/webs.h"

enum { RANKS = 64, LAST_RANK = RANKS - 1, SHORT_MASK_POSITIONS = 64 };

static const struct {
    Reg first;
    uint32_t count;
} banks[BANK_COUNT] = {[BANK_SCALAR] = {0, REG_VCC_HI + 1}, [BANK_VECTOR] = {REG_V0, TARGET_VGPRS}};

typedef struct Web {
    uint32_t first; /* its first leader */
    uint32_t length;
    uint32_t rank;
} Web;

/* The positions that a web needs in one word of `busy`, if it starts at the bank's first register. */
typedef struct Cell {
    uint64_t *word;
    uint64_t bits;
} Cell;

typedef struct Assigner {
    const MProgram *program;
    const Webs *webs;
    uint64_t *busy[BANK_COUNT]; /* a row for every 64 positions, and in it a word for every register */
    Cell *cells, *cells_end;    /* of the web at hand */
    Demand limit;
    Allocation *result;
} Assigner;

static void list_cells(Assigner *a, uint32_t first, VReg vreg)
{
    const Segment *segments = a->webs->segments.items;
    const uint32_t *ranges = a->webs->ranges + first;
    size_t row_words = banks[vreg.bank].count;
    Cell *cell = a->cells;
    for (unsigned i = 0; i < vreg.size; i++) {
        for (uint32_t link = ranges[i]; link; link = segments[link].next) {
            uint32_t start = segments[link].start, last = segments[link].end - 1;
            uint64_t *word = a->busy[vreg.bank] + start / 64 * row_words + i, bits = UINT64_MAX << start % 64;
            for (uint32_t rows = last / 64 - start / 64; rows; rows--, word += row_words, bits = UINT64_MAX)
                *cell++ = (Cell){word, bits};
            *cell++ = (Cell){word, bits & UINT64_MAX >> (63 - last % 64)};
        }
    }
    a->cells_end = cell;
}

/* A cell that rules the place out, or NULL. */
static inline const Cell *find_clash(const Assigner *a, uint32_t place)
{
    for (const Cell *cell = a->cells; cell < a->cells_end; cell++)
        if (cell->word[place] & cell->bits)
            return cell;
    return NULL;
}

static void occupy(Assigner *a, uint32_t first, VReg vreg, uint32_t place)
{
    for (const Cell *cell = a->cells, *end = a->cells_end; cell < end; cell++)
        cell->word[place] |= cell->bits;
    for (unsigned i = 0; i < vreg.size; i++)
        a->result->physical[first + i] = (Reg)(banks[vreg.bank].first + place + i);
    if (vreg.bank == BANK_VECTOR || place < REG_VCC)
        a->result->used.regs[vreg.bank] = MAX(a->result->used.regs[vreg.bank], (int32_t)(place + vreg.size));
}

/* Returns a place in the bank, or -1. */
static int32_t choose_place(const Assigner *a, const Web *web, VReg vreg)
{
    const Webs *webs = a->webs;
    if (webs->fixed[web->first] != REG_NULL)
        return webs->fixed[web->first] - banks[vreg.bank].first;
    if ((vreg.flags & VREG_MASK) && web->length <= SHORT_MASK_POSITIONS && !find_clash(a, REG_VCC))
        return REG_VCC;
    for (unsigned i = 0; i < COUNT_OF(webs->partners); i++) {
        uint32_t partner = webs->partners[i][web->first];
        Reg wish = partner ? a->result->physical[webs->leaders[partner]] : REG_NULL;
        if (reg_is_vgpr(wish) && vreg.bank == BANK_VECTOR && vreg.size == 1 && !find_clash(a, wish - REG_V0))
            return wish - REG_V0;
    }
    int32_t step = (int32_t)tuple_alignment(vreg.bank, vreg.size), last = a->limit.regs[vreg.bank] - vreg.size;
    /* The cell that has ruled one place out is likely to do so for the next. */
    const Cell *clash = a->cells;
    for (int32_t place = 0; place <= last; place += step) {
        if (clash->word[place] & clash->bits)
            continue;
        clash = find_clash(a, (uint32_t)place);
        if (!clash)
            return place;
    }
    return -1;
}

/* How often each leader is touched, with a loop counted as 8 trips. */
static uint32_t *spill_costs(const MProgram *program, const Webs *webs)
{
    uint32_t *costs = ARENA_ZEROED(program->arena, uint32_t, program->vregs.count);
    for (uint32_t index = 0; index < program->blocks.count; index++) {
        const MBlock *block = &program->blocks.items[index];
        uint32_t weight = 1u << 3 * MIN(block->loop_depth, 3);
        for (uint32_t i = block->first; i < block->first + block->count; i++) {
            FOR_DEFS(reg, &program->insts.items[i])
                costs[webs->leaders[reg]] += weight;
            FOR_USES(reg, &program->insts.items[i])
                costs[webs->leaders[reg]] += weight;
        }
    }
    return costs;
}

/* Lower ranks choose first. */
static uint32_t rank_of(const Assigner *a, const Web *web, const uint32_t *costs)
{
    VReg vreg = a->program->vregs.items[web->first];
    if (a->webs->fixed[web->first] != REG_NULL)
        return 0;
    if (vreg.flags & VREG_RESERVED)
        return 1;
    if (costs) {
        if (vreg.flags & VREG_PINNED)
            return vreg.size > 2 ? 2 : vreg.size > 1 ? 3 : 4;
        uint64_t cost = 0;
        for (unsigned i = 0; i < vreg.size; i++)
            cost += costs[web->first + i];
        return LAST_RANK - MIN(bit_width((cost << 24) / web->length), LAST_RANK - 5);
    }
    unsigned magnitude = MIN(bit_width(web->length / 32), 20);
    return LAST_RANK - magnitude - (vreg.size > 1 ? 21 : 0);
}

/* Also makes room for the cells of the largest. */
static Web *webs_in_order(Assigner *a, const uint32_t *costs, uint32_t *count)
{
    const MProgram *program = a->program;
    const Segment *segments = a->webs->segments.items;
    Web *found = ARENA_ARRAY(program->arena, Web, program->vregs.count - FIRST_VIRTUAL);
    uint32_t starts[RANKS + 1] = {0}, found_count = 0, most_cells = 0;
    const uint32_t *ranges = a->webs->ranges;
    for (uint32_t reg = FIRST_VIRTUAL, end = program->vregs.count; reg < end;) {
        Web web = {reg, 0, 0};
        uint32_t pieces = 0;
        for (uint32_t next = reg + program->vregs.items[reg].size; reg < next; reg++)
            for (uint32_t link = ranges[reg]; link; link = segments[link].next, pieces++)
                web.length += segments[link].end - segments[link].start;
        if (!web.length)
            continue;
        web.rank = rank_of(a, &web, costs);
        starts[web.rank + 1]++;
        found[found_count++] = web;
        most_cells = MAX(most_cells, web.length / 64 + 2 * pieces);
    }
    a->cells = ARENA_ARRAY(program->arena, Cell, most_cells);
    *count = found_count;
    for (unsigned rank = 0; rank < RANKS; rank++)
        starts[rank + 1] += starts[rank];
    Web *sorted = ARENA_ARRAY(program->arena, Web, *count);
    for (uint32_t i = 0; i < *count; i++)
        sorted[starts[found[i].rank]++] = found[i];
    return sorted;
}

bool assign_registers(const MProgram *program, const Webs *webs, Demand limit, uint64_t *failed, Allocation *result)
{
    Assigner a = {.program = program, .webs = webs, .limit = limit, .result = result};
    for (Bank bank = 0; bank < BANK_COUNT; bank++)
        a.busy[bank] =
            ARENA_ZEROED(program->arena, uint64_t, BITSET_WORDS(2 * (size_t)program->insts.count) * banks[bank].count);
    for (unsigned reg = 0; reg < FIRST_VIRTUAL; reg++)
        result->physical[reg] = (Reg)reg;
    for (uint32_t reg = FIRST_VIRTUAL, end = program->vregs.count; reg < end; reg++)
        result->physical[reg] = REG_NULL;
    result->physical[0] = REG_NULL;
    result->used = (Demand){{0}};

    uint32_t count;
    const Web *order = webs_in_order(&a, failed ? spill_costs(program, webs) : NULL, &count);
    bool fits = true;
    for (const Web *web = order; web < order + count; web++) {
        VReg vreg = program->vregs.items[web->first];
        list_cells(&a, web->first, vreg);
        int32_t place = choose_place(&a, web, vreg);
        if (place >= 0) {
            occupy(&a, web->first, vreg, (uint32_t)place);
            continue;
        }
        if (!failed)
            return false;
        fits = false;
        for (unsigned i = 0; i < vreg.size; i++)
            bitset_add(failed, web->first + i);
    }
    for (uint32_t reg = FIRST_VIRTUAL; reg < program->vregs.count; reg++)
        result->physical[reg] = result->physical[webs->leaders[reg]];
    return fits;
}

bool allocate_registers(const MProgram *program, const Liveness *liveness, Demand limit, Allocation *result)
{
    result->physical = ARENA_ARRAY(program->arena, Reg, program->vregs.count);
    ArenaMark mark = arena_mark(program->arena);
    Webs webs = build_webs(program, liveness, false);
    bool fits = assign_registers(program, &webs, limit, NULL, result);
    arena_rewind(program->arena, mark);
    return fits;
}
