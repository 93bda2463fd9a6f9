/* Which registers are live between blocks, and how many at each instruction.
 *
 * Each register is traced back from the blocks that read it before writing it, along its own bank's flow graph. The
 * cost is the size of the answer, and loops need no iteration. So that the answer stays linear in size, a register that
 * is live in very many blocks is given its whole span instead. */
#include "backend/passes.h"

/* Gaps in a range matter less for scalars, which live through both arms of a divergent if anyway. */
static const uint32_t longest_trace[BANK_COUNT] = {[BANK_SCALAR] = 48, [BANK_VECTOR] = 384};

/* Many long traces would add up to values times blocks. So they share an allowance, after which each is short. */
enum { STEPS_PER_INSTRUCTION = 8, SHORT_TRACE = 12 };

/* Blocks are numbered from 1 here, so that 0 is none. */
typedef struct Trace {
    uint32_t first_def, last_def, last_use;
    uint32_t other_defs, uses; /* lists of blocks */
} Trace;

/* The register that was last found to be so in a block. */
typedef struct BlockMarks {
    uint32_t defined, live_in, live_out;
} BlockMarks;

typedef struct Link {
    uint32_t block, next; /* link 0 ends a list */
} Link;

typedef struct RegInBlock {
    uint32_t reg, block;
} RegInBlock;

typedef VECTOR(RegInBlock) Findings;

typedef struct Tracer {
    Arena *arena;
    VECTOR(Link) links;
    Findings live_out;
    BlockMarks *marks;
    uint32_t *worklist;
    int64_t allowance;
} Tracer;

static inline void push(Tracer *tracer, uint32_t *head, uint32_t block)
{
    *VECTOR_APPEND(tracer->arena, tracer->links) = (Link){block, *head};
    *head = tracer->links.count - 1;
}

static BlockRegs sort_by_block(Arena *arena, Findings findings, uint32_t blocks)
{
    BlockRegs lists = {ARENA_ZEROED(arena, uint32_t, blocks + 1), ARENA_ARRAY(arena, uint32_t, findings.count)};
    for (uint32_t i = 0; i < findings.count; i++)
        lists.starts[findings.items[i].block]++;
    for (uint32_t block = 0; block < blocks; block++)
        lists.starts[block + 1] += lists.starts[block];
    for (uint32_t i = 0; i < findings.count; i++)
        lists.regs[--lists.starts[findings.items[i].block]] = findings.items[i].reg;
    return lists;
}

static void note_block(Tracer *tracer, Trace *traces, const MProgram *program, uint32_t block)
{
    const MInst *inst = &program->insts.items[program->blocks.items[block].first];
    uint32_t number = block + 1;
    for (const MInst *end = inst + program->blocks.items[block].count; inst < end; inst++) {
        FOR_USES(reg, inst) {
            Trace *trace = &traces[reg];
            if (trace->last_def != number && trace->last_use != number)
                push(tracer, &trace->uses, block);
            trace->last_use = number;
        }
        FOR_DEFS(reg, inst) {
            Trace *trace = &traces[reg];
            if (!trace->first_def)
                trace->first_def = number;
            else if (trace->last_def != number)
                push(tracer, &trace->other_defs, block);
            trace->last_def = number;
        }
    }
}

/* Gives up, adding nothing, if the register is live out of more than `budget` blocks. */
static bool trace_register(Tracer *tracer, uint32_t reg, const Trace *trace, Predecessors predecessors, uint32_t budget)
{
    BlockMarks *marks = tracer->marks;
    uint32_t first_def = trace->first_def - 1, pending = 0, found = 0;
    VECTOR_RESERVE(tracer->arena, tracer->live_out, budget);
    RegInBlock *findings = tracer->live_out.items + tracer->live_out.count;
    marks[first_def].defined = reg;
    for (uint32_t link = trace->other_defs; link; link = tracer->links.items[link].next)
        marks[tracer->links.items[link].block].defined = reg;
    for (uint32_t link = trace->uses; link; link = tracer->links.items[link].next) {
        uint32_t block = tracer->links.items[link].block;
        marks[block].live_in = reg;
        tracer->worklist[pending++] = block;
    }
    while (pending) {
        uint32_t block = tracer->worklist[--pending];
        for (uint32_t i = predecessors.starts[block]; i < predecessors.starts[block + 1]; i++) {
            uint32_t from = predecessors.blocks[i];
            if (from < first_def || marks[from].live_out == reg)
                continue;
            marks[from].live_out = reg;
            if (found == budget) {
                tracer->allowance -= found;
                return false;
            }
            findings[found++] = (RegInBlock){reg, from};
            if (marks[from].defined != reg && marks[from].live_in != reg) {
                marks[from].live_in = reg;
                tracer->worklist[pending++] = from;
            }
        }
    }
    tracer->allowance -= found;
    tracer->live_out.count += found;
    return true;
}

/* A loop is the blocks from the target of a backward branch to that branch. */
typedef struct Loops {
    uint32_t *innermost;    /* by block: the head of the loop around it, or NO_BLOCK */
    uint32_t *end, *parent; /* by head */
} Loops;

static Loops find_loops(const MProgram *program)
{
    uint32_t count = program->blocks.count, open = NO_BLOCK;
    Loops loops = {ARENA_ARRAY(program->arena, uint32_t, count), ARENA_ARRAY(program->arena, uint32_t, count),
                   ARENA_ARRAY(program->arena, uint32_t, count)};
    for (uint32_t block = count; block-- > 0;) {
        const MInst *branch = mir_branch(program, &program->blocks.items[block]);
        if (branch && (uint32_t)branch->imm <= block && (uint32_t)branch->imm != open) {
            loops.end[branch->imm] = block;
            loops.parent[branch->imm] = open;
            open = (uint32_t)branch->imm;
        }
        loops.innermost[block] = open;
        if (open == block)
            open = loops.parent[open];
    }
    return loops;
}

/* It must last through every loop that reads it but does not hold its first definition. */
static Span span_of(const Trace *trace, const Loops *loops)
{
    Span span = {trace->first_def - 1, MAX(trace->last_use, trace->last_def) - 1};
    for (uint32_t head = loops->innermost[span.last]; head != NO_BLOCK && head > span.first; head = loops->parent[head])
        span.last = loops->end[head] + 1;
    return span;
}

/* Scalars that were loaded together at the start are many, and have next to no gaps. */
static bool is_argument(VReg vreg, const Trace *trace)
{
    return vreg.bank == BANK_SCALAR && vreg.size > 2 && trace->last_def == 1;
}

Liveness find_liveness(const MProgram *program)
{
    Arena *arena = program->arena;
    uint32_t blocks = program->blocks.count;
    Tracer tracer = {.arena = arena,
                     .marks = ARENA_ZEROED(arena, BlockMarks, blocks),
                     .worklist = ARENA_ARRAY(arena, uint32_t, blocks),
                     .allowance = (int64_t)STEPS_PER_INSTRUCTION * program->insts.count};
    VECTOR_RESERVE(arena, tracer.links, 1 + 8 * (size_t)blocks);
    VECTOR_RESERVE(arena, tracer.live_out, 32 * (size_t)blocks);
    *VECTOR_APPEND(arena, tracer.links) = (Link){0, 0};
    Span *spans = NULL;
    Findings span_ends = {0};
    if (blocks > 1) {
        Trace *traces = ARENA_ARRAY(arena, Trace, program->vregs.count);
        memset(traces + FIRST_VIRTUAL, 0, (program->vregs.count - FIRST_VIRTUAL) * sizeof *traces);
        for (uint32_t block = 0; block < blocks; block++)
            note_block(&tracer, traces, program, block);

        Predecessors graphs[BANK_COUNT];
        for (Bank bank = 0; bank < BANK_COUNT; bank++)
            graphs[bank] = mir_predecessors(program, bank);
        Loops loops = find_loops(program);
        for (uint32_t reg = FIRST_VIRTUAL; reg < program->vregs.count; reg++) {
            VReg vreg = program->vregs.items[reg];
            if (!traces[reg].uses || !traces[reg].first_def || (vreg.flags & VREG_RESERVED) ||
                (!is_argument(vreg, &traces[reg]) &&
                 trace_register(&tracer, reg, &traces[reg], graphs[vreg.bank],
                                tracer.allowance > 0 ? longest_trace[vreg.bank] : SHORT_TRACE)))
                continue;
            Span span = span_of(&traces[reg], &loops);
            /* A last definition in the span's last block would make it look dead on the way in. */
            span.last += span.last + 1 == traces[reg].last_def && span.last + 1 < blocks;
            spans = spans ? spans : ARENA_ZEROED(arena, Span, program->vregs.count);
            spans[reg] = span;
            VECTOR_PUSH(arena, tracer.live_out, (RegInBlock){reg, span.first});
            VECTOR_PUSH(arena, span_ends, (RegInBlock){reg, span.last});
        }
    }
    return (Liveness){sort_by_block(arena, tracer.live_out, blocks), spans, sort_by_block(arena, span_ends, blocks)};
}

/* What reservations and spans take from each block. */
static Demand *held_throughout(const MProgram *program, const Liveness *liveness)
{
    Demand *held = ARENA_ZEROED(program->arena, Demand, program->blocks.count + 1);
    for (uint32_t i = 0; i < program->reservations.count; i++) {
        Reservation reservation = program->reservations.items[i];
        held[reservation.first_block].regs[BANK_VECTOR] += (int32_t)operand_dwords(reservation.regs);
        held[reservation.last_block + 1].regs[BANK_VECTOR] -= (int32_t)operand_dwords(reservation.regs);
    }
    for (uint32_t block = 0; block < program->blocks.count; block++) {
        FOR_BLOCK_REGS(reg, liveness->span_ends, block) {
            held[liveness->spans[reg].first + 1].regs[program->vregs.items[reg].bank]++;
            held[block].regs[program->vregs.items[reg].bank]--;
        }
    }
    for (uint32_t block = 0; block < program->blocks.count; block++)
        for (Bank bank = 0; bank < BANK_COUNT; bank++)
            held[block + 1].regs[bank] += held[block].regs[bank];
    return held;
}

static bool is_held(const MProgram *program, const Liveness *liveness, uint32_t reg, uint32_t block)
{
    return (program->vregs.items[reg].flags & VREG_RESERVED) || is_inside_span(liveness, reg, block);
}

static Demand larger(Demand a, Demand b)
{
    return (Demand){{MAX(a.regs[0], b.regs[0]), MAX(a.regs[1], b.regs[1])}};
}

/* Indexing by the bank would keep the sums in memory. */
static inline void add_to_bank(Demand *demand, VReg vreg, int32_t step)
{
    demand->regs[BANK_SCALAR] += step * (1 - vreg.bank);
    demand->regs[BANK_VECTOR] += step * vreg.bank;
}

Pressure measure_pressure(const MProgram *program, const Liveness *liveness)
{
    const VReg *vregs = program->vregs.items;
    Demand *at = ARENA_ARRAY(program->arena, Demand, program->insts.count), peak = {{0}};
    uint32_t *live_in_block = ARENA_ZEROED(program->arena, uint32_t, program->vregs.count);
    const Demand *held = held_throughout(program, liveness);
    for (uint32_t index = 0; index < program->blocks.count; index++) {
        const MBlock *block = &program->blocks.items[index];
        if (!block->count)
            continue;
        uint32_t live = index + 1;
        Demand now = held[index];
        FOR_LIVE_OUT(reg, liveness, index) {
            live_in_block[reg] = live;
            add_to_bank(&now, vregs[reg], 1);
        }
        for (uint32_t i = block->first + block->count; i-- > block->first;) {
            const MInst *inst = &program->insts.items[i];
            Demand after = now;
            FOR_DEFS(reg, inst) {
                if (live_in_block[reg] == live)
                    add_to_bank(&now, vregs[reg], -1);
                else if (!is_held(program, liveness, reg, index))
                    add_to_bank(&after, vregs[reg], 1);
                live_in_block[reg] = 0;
            }
            FOR_USES(reg, inst) {
                if (live_in_block[reg] != live && !is_held(program, liveness, reg, index)) {
                    live_in_block[reg] = live;
                    add_to_bank(&now, vregs[reg], 1);
                }
            }
            /* Most copies vanish, their two sides sharing a register. */
            Demand needed = inst->op == P_COPY ? now : larger(now, after);
            at[i] = needed;
            peak = larger(peak, needed);
        }
    }
    return (Pressure){at, peak};
}
