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

typedef struct Assigner {
    const MProgram *program;
    const Webs *webs;
    uint64_t *busy[BANK_COUNT]; /* a row for every 64 positions, and in it a word for every register */
    uint32_t *last_clash;       /* by Reg: a row in which it is busy, so that long ranges fail without a search */
    Demand limit;
    Allocation *result;
} Assigner;

static uint64_t bits_of_row(const Segment *segment, uint32_t row)
{
    uint32_t first = MAX(segment->start, row * 64), last = MIN(segment->end - 1, row * 64 + 63);
    return UINT64_MAX << first % 64 & UINT64_MAX >> (63 - last % 64);
}

static bool is_free(const Assigner *a, uint32_t first, uint32_t place)
{
    const Segment *segments = a->webs->segments.items;
    VReg vreg = a->program->vregs.items[first];
    for (unsigned i = 0; i < vreg.size; i++) {
        const uint64_t *column = a->busy[vreg.bank] + place + i;
        uint32_t *last_clash = &a->last_clash[banks[vreg.bank].first + place + i];
        for (uint32_t link = a->webs->ranges[first + i]; link; link = segments[link].next) {
            const Segment *segment = &segments[link];
            if (*last_clash > segment->start / 64 && *last_clash < segment->end / 64)
                return false;
            for (uint32_t row = segment->start / 64; row * 64 < segment->end; row++) {
                if (column[(size_t)row * banks[vreg.bank].count] & bits_of_row(segment, row)) {
                    *last_clash = row;
                    return false;
                }
            }
        }
    }
    return true;
}

static void occupy(Assigner *a, uint32_t first, uint32_t place)
{
    const Segment *segments = a->webs->segments.items;
    VReg vreg = a->program->vregs.items[first];
    for (unsigned i = 0; i < vreg.size; i++) {
        uint64_t *column = a->busy[vreg.bank] + place + i;
        for (uint32_t link = a->webs->ranges[first + i]; link; link = segments[link].next)
            for (uint32_t row = segments[link].start / 64; row * 64 < segments[link].end; row++)
                column[(size_t)row * banks[vreg.bank].count] |= bits_of_row(&segments[link], row);
        a->result->physical[first + i] = (Reg)(banks[vreg.bank].first + place + i);
    }
    if (vreg.bank == BANK_VECTOR || place < REG_VCC)
        a->result->used.regs[vreg.bank] = MAX(a->result->used.regs[vreg.bank], (int32_t)(place + vreg.size));
}

/* Returns a place in the bank, or -1. */
static int32_t choose_place(const Assigner *a, const Web *web)
{
    const Webs *webs = a->webs;
    VReg vreg = a->program->vregs.items[web->first];
    if (webs->fixed[web->first] != REG_NULL)
        return webs->fixed[web->first] - banks[vreg.bank].first;
    if ((vreg.flags & VREG_MASK) && web->length <= SHORT_MASK_POSITIONS && is_free(a, web->first, REG_VCC))
        return REG_VCC;
    for (unsigned i = 0; i < COUNT_OF(webs->partners); i++) {
        uint32_t partner = webs->partners[i][web->first];
        Reg wish = partner ? a->result->physical[webs->leaders[partner]] : REG_NULL;
        if (vreg.bank == BANK_VECTOR && vreg.size == 1 && reg_is_vgpr(wish) && is_free(a, web->first, wish - REG_V0))
            return wish - REG_V0;
    }

    /* One word of one range rules most places out. */
    unsigned probe = 0;
    while (!webs->ranges[web->first + probe])
        probe++;
    const Segment *segment = &webs->segments.items[webs->ranges[web->first + probe]];
    const uint64_t *row = a->busy[vreg.bank] + (size_t)(segment->start / 64) * banks[vreg.bank].count + probe;
    uint64_t bits = bits_of_row(segment, segment->start / 64);
    bool is_all = vreg.size == 1 && !segment->next && segment->start / 64 == (segment->end - 1) / 64;
    int32_t step = (int32_t)tuple_alignment(vreg.bank, vreg.size), last = a->limit.regs[vreg.bank] - vreg.size;
    for (int32_t place = 0; place <= last; place += step)
        if (!(row[place] & bits) && (is_all || is_free(a, web->first, (uint32_t)place)))
            return place;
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

static Web *webs_in_order(const Assigner *a, const uint32_t *costs, uint32_t *count)
{
    const MProgram *program = a->program;
    const Segment *segments = a->webs->segments.items;
    Web *found = ARENA_ARRAY(program->arena, Web, program->vregs.count - FIRST_VIRTUAL);
    uint32_t starts[RANKS + 1] = {0};
    *count = 0;
    for (uint32_t first = FIRST_VIRTUAL; first < program->vregs.count; first += program->vregs.items[first].size) {
        Web web = {first, 0, 0};
        for (uint32_t reg = first; reg < first + program->vregs.items[first].size; reg++) {
            a->result->physical[reg] = REG_NULL;
            for (uint32_t link = a->webs->ranges[reg]; link; link = segments[link].next)
                web.length += segments[link].end - segments[link].start;
        }
        if (!web.length)
            continue;
        web.rank = rank_of(a, &web, costs);
        starts[web.rank + 1]++;
        found[(*count)++] = web;
    }
    for (unsigned rank = 0; rank < RANKS; rank++)
        starts[rank + 1] += starts[rank];
    Web *sorted = ARENA_ARRAY(program->arena, Web, *count);
    for (uint32_t i = 0; i < *count; i++)
        sorted[starts[found[i].rank]++] = found[i];
    return sorted;
}

bool assign_registers(const MProgram *program, const Webs *webs, Demand limit, uint64_t *failed, Allocation *result)
{
    uint32_t last_clash[REG_COUNT] = {0};
    Assigner a = {.program = program, .last_clash = last_clash, .webs = webs, .limit = limit, .result = result};
    for (Bank bank = 0; bank < BANK_COUNT; bank++)
        a.busy[bank] =
            ARENA_ZEROED(program->arena, uint64_t, BITSET_WORDS(2 * (size_t)program->insts.count) * banks[bank].count);
    for (unsigned reg = 0; reg < FIRST_VIRTUAL; reg++)
        result->physical[reg] = (Reg)reg;
    result->used = (Demand){{0}};

    uint32_t count;
    const Web *order = webs_in_order(&a, failed ? spill_costs(program, webs) : NULL, &count);
    bool fits = true;
    for (const Web *web = order; web < order + count; web++) {
        int32_t place = choose_place(&a, web);
        if (place >= 0) {
            occupy(&a, web->first, (uint32_t)place);
            continue;
        }
        if (!failed)
            return false;
        fits = false;
        for (unsigned i = 0; i < program->vregs.items[web->first].size; i++)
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
