/* Hides memory latency by starting loads early.
 *
 * A block's instructions keep their order, which the optimiser chose for low pressure. Just before one of them first
 * reads a load's result, and so may wait, later loads are pulled up with the arithmetic that they need:
 *
 *     a = load p;  use a;  q = p + n;  b = load q      =>      a = load p;  q = p + n;  b = load q;  use a
 *
 * Nothing moves down, and no pull takes any instruction's register demand past the limit. */
#include "backend/passes.h"

/* In order of latency. */
typedef enum LoadKind { NOT_A_LOAD, SCALAR_LOAD, LDS_LOAD, VECTOR_LOAD, LOAD_KINDS } LoadKind;

/* How far ahead, in instructions, each kind is worth fetching from. */
static const uint32_t reach[LOAD_KINDS] = {[SCALAR_LOAD] = 160, [LDS_LOAD] = 96, [VECTOR_LOAD] = 400};

enum { SLICE_LIMIT = 48, MISS_LIMIT = 6, NOWHERE = INT32_MAX };

typedef struct Entry {
    uint32_t floor;     /* it cannot be placed until the instructions before this one are */
    uint32_t next_load; /* the first load after it */
    uint32_t batch;     /* a placed load: the round of pulls that it started in */
    uint32_t visit;
    uint8_t kind; /* LoadKind */
    bool placed, read, movable, scc_live_in;
} Entry;

typedef struct Scheduler {
    const MProgram *program;
    const Liveness *liveness;
    const MInst *insts;
    Entry *entries;
    Demand *demand;
    Demand limit;
    uint32_t *definer;      /* by register: one more than its last definition so far */
    uint32_t *readers_left; /* by register, in this block and after it */
    MInst *out;
    uint32_t block, block_start, cursor, visit, batch;
    uint32_t arrived[LOAD_KINDS]; /* the last batch that something has waited for */
    uint32_t slice[SLICE_LIMIT], slice_count;
} Scheduler;

static LoadKind load_kind(const MInst *inst)
{
    const OpInfo *info = &op_infos[inst->op];
    if (info->op_class == CLASS_SMEM)
        return SCALAR_LOAD;
    if (!inst->dst[0] || info->op_class < CLASS_LDS)
        return NOT_A_LOAD;
    return info->op_class <= CLASS_PARAM ? LDS_LOAD : VECTOR_LOAD;
}

static bool is_movable(const Scheduler *s, const MInst *inst, bool scc_live_out)
{
    const OpInfo *info = &op_infos[inst->op];
    if (!operand_is_virtual(inst->dst[0]) || (inst->flags & MINST_ORDERED) ||
        (info->flags & (OP_READS_SCC | OP_WRITES_EXEC | OP_ATOMIC)) || (scc_live_out && (info->flags & OP_WRITES_SCC)))
        return false;
    FOR_DEFS(reg, inst)
        if (s->program->vregs.items[reg].flags & (VREG_REDEFINED | VREG_RESERVED))
            return false;
    return true;
}

/* Fills the block's entries, and returns whether it has any load. */
static bool survey(Scheduler *s, const MBlock *block)
{
    uint32_t end = block->first + block->count, next_load = NOWHERE;
    bool scc_live = false;
    for (uint32_t i = end; i-- > block->first;) {
        const MInst *inst = &s->insts[i];
        uint32_t flags = op_infos[inst->op].flags;
        Entry *entry = &s->entries[i];
        *entry = (Entry){.next_load = next_load, .kind = load_kind(inst), .movable = is_movable(s, inst, scc_live)};
        entry->scc_live_in = scc_live = (flags & OP_READS_SCC) || (scc_live && !(flags & OP_WRITES_SCC));
        if (entry->kind && entry->movable)
            next_load = i;
    }
    if (next_load == NOWHERE)
        return false;

    uint32_t after_exec_write = block->first, after_write[LOAD_KINDS] = {0};
    for (uint32_t i = block->first; i < end; i++) {
        const MInst *inst = &s->insts[i];
        const OpInfo *info = &op_infos[inst->op];
        Entry *entry = &s->entries[i];
        entry->floor = MAX(after_exec_write, inst->flags & MINST_READ_ONLY ? 0 : after_write[entry->kind]);
        if (mir_writes_exec(inst) || operand_reg(inst->dst[0]) == REG_M0)
            after_exec_write = i + 1;
        if (inst->op == P_DRAIN || inst->op == P_BARRIER || inst->op == P_INVALIDATE)
            after_write[LDS_LOAD] = after_write[VECTOR_LOAD] = i + 1;
        else if ((info->flags & (OP_STORE | OP_ATOMIC)) || (inst->flags & MINST_ORDERED))
            after_write[info->op_class == CLASS_LDS ? LDS_LOAD : VECTOR_LOAD] = i + 1;
        FOR_USES(reg, inst)
            s->readers_left[reg]++;
        FOR_DEFS(reg, inst)
            s->definer[reg] = i + 1;
    }
    return true;
}

/* The entry of the register's last definition in this block, or NULL. */
static Entry *definition(const Scheduler *s, uint32_t reg)
{
    return s->definer[reg] > s->block_start ? &s->entries[s->definer[reg] - 1] : NULL;
}

/* Adds an instruction to the slice, after what it needs. It may wait only for loads quicker than `kind`. The recursion
 * is no deeper than SLICE_LIMIT. */
static bool gather(Scheduler *s, uint32_t index, LoadKind kind, unsigned depth)
{
    Entry *entry = &s->entries[index];
    if (!entry->movable || entry->floor > s->cursor || depth == SLICE_LIMIT)
        return false;
    entry->visit = s->visit;
    FOR_USES(reg, &s->insts[index]) {
        const Entry *needed = definition(s, reg);
        if (!needed || needed->visit == s->visit)
            continue;
        if (needed > entry || (needed->kind >= kind && (!needed->placed || needed->batch > s->arrived[needed->kind])))
            return false;
        if (!needed->placed && !gather(s, s->definer[reg] - 1, kind, depth + 1))
            return false;
    }
    if (s->slice_count == SLICE_LIMIT)
        return false;
    s->slice[s->slice_count++] = index;
    return true;
}

static void place(Scheduler *s, uint32_t index)
{
    *s->out++ = s->insts[index];
    s->entries[index].placed = true;
    s->entries[index].batch = s->batch;
}

static inline void count_reads(Scheduler *s, uint32_t index, uint32_t step)
{
    FOR_USES(reg, &s->insts[index])
        s->readers_left[reg] += step;
}

/* How demand changes between the cursor and an instruction, if that is placed now. Takes its reads. */
static Demand take_reads(Scheduler *s, uint32_t index)
{
    const VReg *vregs = s->program->vregs.items;
    Demand change = {{0}};
    FOR_DEFS(reg, &s->insts[index])
        change.regs[vregs[reg].bank]++;
    FOR_USES(reg, &s->insts[index])
        change.regs[vregs[reg].bank] -= --s->readers_left[reg] == 0 && !is_inside_span(s->liveness, reg, s->block);
    return change;
}

static void sort_slice(Scheduler *s)
{
    for (uint32_t i = 1; i < s->slice_count; i++)
        for (uint32_t j = i; j > 0 && s->slice[j - 1] > s->slice[j]; j--)
            SWAP(s->slice[j - 1], s->slice[j]);
}

static bool exceeds(const Scheduler *s, Demand base, Demand change)
{
    return (change.regs[0] > 0 && base.regs[0] + change.regs[0] > s->limit.regs[0]) ||
           (change.regs[1] > 0 && base.regs[1] + change.regs[1] > s->limit.regs[1]);
}

static Demand plus(Demand a, Demand b)
{
    return (Demand){{a.regs[0] + b.regs[0], a.regs[1] + b.regs[1]}};
}

/* Places the slice, if the registers allow. */
static bool pull_slice(Scheduler *s)
{
    sort_slice(s);
    Demand changes[SLICE_LIMIT], total = {{0}};
    bool fits = true;
    for (uint32_t i = 0; i < s->slice_count; i++) {
        changes[i] = take_reads(s, s->slice[i]);
        total = plus(total, changes[i]);
        fits &= !exceeds(s, s->demand[s->cursor], total);
    }
    /* Between two members of the slice, demand changes by what all the later ones add. */
    for (uint32_t i = s->slice_count; i-- > 1;)
        changes[i - 1] = plus(changes[i - 1], changes[i]);
    for (uint32_t i = 0, at = s->cursor; fits && i < s->slice_count; i++)
        for (; fits && at < s->slice[i]; at++)
            fits = s->entries[at].placed || !exceeds(s, s->demand[at], changes[i]);

    for (uint32_t i = 0, at = s->cursor; i < s->slice_count; i++) {
        if (!fits) {
            count_reads(s, s->slice[i], 1);
            continue;
        }
        for (; at < s->slice[i]; at++)
            s->demand[at] = plus(s->demand[at], changes[i]);
        place(s, s->slice[i]);
    }
    return fits;
}

static void pull_loads(Scheduler *s)
{
    unsigned misses = 0;
    Entry *previous = &s->entries[s->cursor];
    for (uint32_t index = previous->next_load; index - s->cursor < reach[VECTOR_LOAD] && misses < MISS_LIMIT;
         index = previous->next_load) {
        Entry *load = &s->entries[index];
        if (!load->placed && index - s->cursor < reach[load->kind]) {
            s->visit++;
            s->slice_count = 0;
            if (!gather(s, index, load->kind, 0))
                misses++;
            else if (!pull_slice(s))
                break;
        }
        if (load->placed)
            previous->next_load = load->next_load;
        else
            previous = load;
    }
}

/* Whether the instruction is the first to read some load. */
static bool may_wait(const Scheduler *s, const MInst *inst)
{
    FOR_USES(reg, inst) {
        const Entry *source = definition(s, reg);
        if (source && source->kind && source->placed && !source->read)
            return true;
    }
    return false;
}

static void note_wait(Scheduler *s, const MInst *inst)
{
    FOR_USES(reg, inst) {
        Entry *source = definition(s, reg);
        if (source && source->kind && source->placed) {
            source->read = true;
            s->arrived[source->kind] = MAX(s->arrived[source->kind], source->batch);
        }
    }
    s->batch++;
}

static void schedule_block(Scheduler *s, const MBlock *block)
{
    bool wanted = false;
    for (s->cursor = block->first; s->cursor < block->first + block->count; s->cursor++) {
        const MInst *inst = &s->insts[s->cursor];
        Entry *entry = &s->entries[s->cursor];
        if (entry->placed)
            continue;
        bool waits = may_wait(s, inst);
        wanted |= waits || s->cursor == entry->floor;
        /* A load goes before those that are pulled, as their results come back in order. */
        if (wanted && !entry->scc_live_in && !entry->kind && inst->op != P_DEFINE) {
            entry->movable = false;
            pull_loads(s);
            wanted = false;
        }
        if (waits)
            note_wait(s, inst);
        count_reads(s, s->cursor, UINT32_MAX);
        place(s, s->cursor);
    }
}

MInst *schedule_loads(const MProgram *program, const Liveness *liveness, const Pressure *pressure, Demand limit)
{
    Arena *arena = program->arena;
    uint32_t count = program->insts.count;
    MInst *result = ARENA_ARRAY(arena, MInst, count);
    Scheduler s = {.program = program,
                   .liveness = liveness,
                   .insts = program->insts.items,
                   .entries = ARENA_ARRAY(arena, Entry, count),
                   .demand = memcpy(ARENA_ARRAY(arena, Demand, count), pressure->at, count * sizeof(Demand)),
                   .limit = limit,
                   .definer = ARENA_ZEROED(arena, uint32_t, program->vregs.count),
                   .readers_left = ARENA_ZEROED(arena, uint32_t, program->vregs.count),
                   .batch = 1};
    for (uint32_t index = 0; index < program->blocks.count; index++) {
        const MBlock *block = &program->blocks.items[index];
        s.out = result + block->first;
        s.block = index;
        s.block_start = block->first;
        if (!survey(&s, block)) {
            memcpy(s.out, s.insts + block->first, block->count * sizeof(MInst));
            continue;
        }
        FOR_LIVE_OUT(reg, liveness, index)
            s.readers_left[reg]++;
        schedule_block(&s, block);
        FOR_LIVE_OUT(reg, liveness, index)
            s.readers_left[reg]--;
    }
    return result;
}
