/* Builds live ranges in one backward walk, and joins the two sides of each copy where their ranges allow.
 *
 * A tuple only ever joins one at least as wide, so a web is never wider than its widest tuple. Copies are taken last
 * first: a loop's back edge then wins over its entry, and each merge touches only the front of the longer list. */
#include "backend/webs.h"

/* In a deep nest, each copy lies in the middle of a long list. Once the searches have used up an allowance, a copy
 * stays unless a short search clears it. */
enum { STEPS_PER_INSTRUCTION = 16, SHORT_SEARCH = 32 };

typedef struct RangeBuilder {
    const MProgram *program;
    const Liveness *liveness;
    Webs webs;
    bool protects_loads;
    uint32_t *defined_in; /* by register: one more than the block of its next definition */
    uint32_t *next_read;  /* by register: the position, or 0 */
    uint32_t *copied_out; /* by register: its copy's segment, if that lives to the end of the block and no further */
    VECTOR(uint32_t) copies, loads_in_flight;
} RangeBuilder;

static inline Segment *add_segment(RangeBuilder *b, uint32_t reg, uint32_t start, uint32_t end)
{
    uint32_t index = b->webs.segments.count, next = b->webs.ranges[reg];
    Segment *segment = VECTOR_APPEND(b->program->arena, b->webs.segments);
    b->webs.ranges[reg] = index;
    *segment = (Segment){start, end, next, reg, 0, 0};
    return segment;
}

/* Segment 0 starts after everything. */
static Segment *first_segment(const RangeBuilder *b, uint32_t reg)
{
    return &b->webs.segments.items[b->webs.ranges[reg]];
}

/* Wave64 computes a lane mask in two passes, and the second still needs its scalar sources. */
static inline bool writes_early(const MProgram *program, const MInst *inst, unsigned slot)
{
    if (op_infos[inst->op].dst[slot] == OPERAND_MASK)
        return program->isa.wave_size == 64;
    return op_infos[inst->op].op_class == CLASS_MATRIX
               ? inst->dst[0] != inst->src[2]
               : inst->op == V_MAD_U64_U32 || inst->op == V_MAD_I64_I32 || inst->op == P_INTERPOLATE;
}

static inline void add_definition(RangeBuilder *b, Operand dst, uint32_t index, bool early, uint32_t block)
{
    FOR_VREGS(reg, dst) {
        b->defined_in[reg] = block + 1;
        if (is_inside_span(b->liveness, reg, block))
            continue;
        Segment *segment = first_segment(b, reg);
        if (RARELY(segment->start > 2 * index))
            segment = add_segment(b, reg, 0, 2 * index + 2);
        segment->start = 2 * index + !early;
    }
}

/* Once its destination is defined. */
static void note_copy(RangeBuilder *b, const MInst *copy, uint32_t block, uint32_t block_end)
{
    FOR_VREGS(reg, copy->dst[0]) {
        uint32_t source = operand_reg(copy->src[0]) + reg - operand_reg(copy->dst[0]);
        if (is_inside_span(b->liveness, reg, block) || b->defined_in[source] == block + 1)
            continue;
        Segment *segment = first_segment(b, reg);
        segment->copy_of = source;
        segment->copy_end = block_end;
        b->copied_out[source] = segment->end == block_end ? b->webs.ranges[reg] : 0;
    }
}

/* Whatever takes the register of a load in flight must wait for it. So the parts that nothing reads stay until one is
 * read, and a load that goes to a phi is noted, to keep the other arm out of its register. */
static void protect_load(RangeBuilder *b, const MInst *load, uint32_t block_end)
{
    uint32_t arrival = block_end;
    FOR_VREGS(reg, load->dst[0]) {
        if (b->next_read[reg])
            arrival = MIN(arrival, b->next_read[reg]);
        if (b->copied_out[reg] && op_infos[load->op].op_class >= CLASS_VMEM)
            VECTOR_PUSH(b->program->arena, b->loads_in_flight, b->copied_out[reg]);
    }
    FOR_VREGS(reg, load->dst[0])
        if (!b->next_read[reg] && !(b->program->vregs.items[reg].flags & VREG_REDEFINED))
            first_segment(b, reg)->end = MAX(first_segment(b, reg)->end, arrival);
}

/* A matrix product still reads its factors while it writes, so not even an equal addend may share their registers. */
static void hold_factors(RangeBuilder *b, const MInst *product, uint32_t index)
{
    for (unsigned slot = 0; slot < 2; slot++)
        FOR_VREGS(reg, product->src[slot])
            first_segment(b, reg)->end = MAX(first_segment(b, reg)->end, 2 * index + 2);
}

/* An FMA whose result replaces its addend has a shorter form, which can also be dual-issued. */
static void pair_with_addend(Webs *webs, uint32_t result, uint32_t addend)
{
    webs->partners[0][result] = addend;
    webs->partners[1][addend] = webs->partners[1][result] ? webs->partners[1][result] : result;
}

static void add_block(RangeBuilder *b, uint32_t index)
{
    const MBlock *block = &b->program->blocks.items[index];
    uint32_t start = 2 * block->first, end = start + 2 * block->count;
    FOR_LIVE_OUT(reg, b->liveness, index) {
        if (first_segment(b, reg)->start == end && !first_segment(b, reg)->copy_of)
            first_segment(b, reg)->start = start;
        else
            add_segment(b, reg, start, end);
    }
    const MInst *inst = &b->program->insts.items[block->first + block->count];
    for (uint32_t i = end / 2; i-- > start / 2;) {
        const OpInfo *info = &op_infos[(--inst)->op];
        add_definition(b, inst->dst[0], i, writes_early(b->program, inst, 0), index);
        if (inst->dst[1])
            add_definition(b, inst->dst[1], i, writes_early(b->program, inst, 1), index);
        if (inst->op == P_COPY && operand_is_virtual(inst->src[0]) && operand_is_virtual(inst->dst[0])) {
            note_copy(b, inst, index, end);
            *VECTOR_APPEND(b->program->arena, b->copies) = i;
        } else if (info->flags & OP_LOAD && b->protects_loads) {
            protect_load(b, inst, end);
        } else if ((inst->op == V_FMA_F32 || inst->op == V_FMA_F16 || inst->op == V_DOT2_F32_F16) &&
                   operand_is_virtual(inst->src[2])) {
            pair_with_addend(&b->webs, operand_reg(inst->dst[0]), operand_reg(inst->src[2]));
        }
        FOR_USES(reg, inst) {
            if (first_segment(b, reg)->start > 2 * i)
                add_segment(b, reg, start, 2 * i + 1);
            b->next_read[reg] = 2 * i + 1;
        }
        if (info->op_class == CLASS_MATRIX)
            hold_factors(b, inst, i);
    }
}

static void add_spans(RangeBuilder *b, uint32_t last)
{
    const MBlock *blocks = b->program->blocks.items;
    FOR_BLOCK_REGS(reg, b->liveness->span_ends, last) {
        uint32_t start = 2 * blocks[b->liveness->spans[reg].first + 1].first, end = 2 * blocks[last].first;
        if (start < end)
            add_segment(b, reg, start, end);
    }
}

static void add_reservations(RangeBuilder *b)
{
    const MProgram *program = b->program;
    for (uint32_t i = 0; i < program->reservations.count; i++) {
        Reservation reservation = program->reservations.items[i];
        const MBlock *last = &program->blocks.items[reservation.last_block];
        FOR_VREGS(reg, reservation.regs) {
            b->webs.ranges[reg] = 0;
            add_segment(b, reg, 2 * program->blocks.items[reservation.first_block].first,
                        2 * (last->first + last->count));
        }
    }
}

static bool hold_same_value(const Segment *a, const Segment *b)
{
    uint32_t end = MIN(a->end, b->end);
    uint32_t a_value = end <= a->copy_end ? a->copy_of : a->reg, b_value = end <= b->copy_end ? b->copy_of : b->reg;
    return a_value == b_value || a_value == b->reg || b_value == a->reg;
}

static bool may_interfere(const Segment *segments, uint32_t a, uint32_t b, int64_t *allowance)
{
    *allowance = MAX(*allowance, SHORT_SEARCH);
    for (; a && b; a = segments[a].next) {
        while (--*allowance >= 0 && b && segments[b].end <= segments[a].start)
            b = segments[b].next;
        if (*allowance < 0)
            return true;
        for (uint32_t c = b; segments[c].start < segments[a].end; c = segments[c].next)
            if (segments[c].end > segments[a].start && !hold_same_value(&segments[a], &segments[c]))
                return true;
    }
    return false;
}

static uint32_t merge_ranges(Segment *segments, uint32_t a, uint32_t b)
{
    uint32_t head, *link = &head;
    while (a && b) {
        if (segments[a].start > segments[b].start)
            SWAP(a, b);
        *link = a;
        link = &segments[a].next;
        a = *link;
    }
    *link = a ? a : b;
    return head;
}

static uint32_t find_leader(uint32_t *leaders, uint32_t reg)
{
    while (leaders[reg] != reg)
        reg = leaders[reg] = leaders[leaders[reg]];
    return reg;
}

static void coalesce(const MProgram *program, Webs *webs, uint32_t a, uint32_t b, bool spilling, int64_t *allowance)
{
    a = find_leader(webs->leaders, a);
    b = find_leader(webs->leaders, b);
    const VReg *vregs = program->vregs.items;
    if (vregs[a].size < vregs[b].size ||
        (vregs[a].size == vregs[b].size && webs->fixed[b - vregs[b].index] != REG_NULL))
        SWAP(a, b);
    VReg wide = vregs[a], narrow = vregs[b];
    int offset = wide.index - narrow.index;
    uint32_t into = a - narrow.index, from = b - narrow.index;
    if (a - wide.index == from || wide.bank != narrow.bank || ((wide.flags | narrow.flags) & VREG_RESERVED) ||
        (spilling && ((wide.flags | narrow.flags) & VREG_PINNED)) || webs->fixed[from] != REG_NULL || offset < 0 ||
        offset + narrow.size > wide.size || (unsigned)offset % tuple_alignment(narrow.bank, narrow.size))
        return;
    for (unsigned i = 0; i < narrow.size; i++)
        if (may_interfere(webs->segments.items, webs->ranges[into + i], webs->ranges[from + i], allowance))
            return;
    for (unsigned i = 0; i < narrow.size; i++) {
        webs->ranges[into + i] = merge_ranges(webs->segments.items, webs->ranges[into + i], webs->ranges[from + i]);
        webs->ranges[from + i] = 0;
        webs->leaders[from + i] = into + i;
    }
}

Webs build_webs(const MProgram *program, const Liveness *liveness, bool spilling)
{
    Arena *arena = program->arena;
    uint32_t count = program->vregs.count;
    RangeBuilder b = {.program = program,
                      .liveness = liveness,
                      .webs = {.ranges = ARENA_ZEROED(arena, uint32_t, count),
                               .leaders = ARENA_ARRAY(arena, uint32_t, count),
                               .partners = {ARENA_ZEROED(arena, uint32_t, count), ARENA_ZEROED(arena, uint32_t, count)},
                               .fixed = ARENA_ARRAY(arena, Reg, count)},
                      .protects_loads = !spilling,
                      .defined_in = ARENA_ZEROED(arena, uint32_t, count),
                      .next_read = ARENA_ZEROED(arena, uint32_t, count),
                      .copied_out = ARENA_ZEROED(arena, uint32_t, count)};
    Webs *webs = &b.webs;
    VECTOR_RESERVE(arena, webs->segments, count + program->insts.count / 2);
    *VECTOR_APPEND(arena, webs->segments) = (Segment){.start = UINT32_MAX};
    for (uint32_t reg = FIRST_VIRTUAL; reg < count; reg++) {
        webs->leaders[reg] = reg;
        webs->fixed[reg] = REG_NULL;
    }
    for (uint32_t i = 0; i < program->launch_values.count; i++)
        webs->fixed[operand_reg(program->launch_values.items[i].regs)] = program->launch_values.items[i].physical;

    for (uint32_t block = program->blocks.count; block-- > 0;) {
        if (program->blocks.items[block].count)
            add_block(&b, block);
        add_spans(&b, block);
    }
    add_reservations(&b);

    int64_t allowance = (int64_t)STEPS_PER_INSTRUCTION * program->insts.count;
    for (uint32_t i = 0; i < b.copies.count; i++) {
        const MInst *copy = &program->insts.items[b.copies.items[i]];
        coalesce(program, webs, operand_reg(copy->dst[0]), operand_reg(copy->src[0]), spilling, &allowance);
    }
    for (uint32_t i = 0; i < b.loads_in_flight.count; i++) {
        Segment *segment = &webs->segments.items[b.loads_in_flight.items[i]];
        if (segment->next)
            segment->end = MAX(segment->end, webs->segments.items[segment->next].start);
    }
    for (uint32_t reg = FIRST_VIRTUAL; reg < count; reg++)
        webs->leaders[reg] = find_leader(webs->leaders, reg);
    return b.webs;
}
