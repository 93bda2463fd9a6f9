/* Which registers are live between blocks, and how many at each instruction.
 *
 * Each register is traced back from the blocks that read it before writing it, along its own bank's flow graph. The
 * cost is the size of the answer, and loops need no iteration. */
#include "backend/passes.h"

/* Blocks are numbered from 1 here, so that 0 is none. */
typedef struct Trace {
    uint32_t first_def, last_def, last_use;
    uint32_t other_defs, uses; /* lists of blocks */
} Trace;

/* The register that was last found to be so in a block. */
typedef struct BlockMarks {
    uint32_t defined, live_in, live_out;
} BlockMarks;

typedef struct Tracer {
    Arena *arena;
    VECTOR(LiveLink) links;
    uint32_t *live_out;
    BlockMarks *marks;
    uint32_t *worklist;
} Tracer;

static void push(Tracer *tracer, uint32_t *head, uint32_t item)
{
    *VECTOR_APPEND(tracer->arena, tracer->links) = (LiveLink){item, *head};
    *head = tracer->links.count - 1;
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

static void trace_register(Tracer *tracer, uint32_t reg, const Trace *trace, Predecessors predecessors)
{
    BlockMarks *marks = tracer->marks;
    uint32_t first_def = trace->first_def - 1, pending = 0;
    marks[first_def].defined = reg;
    for (uint32_t link = trace->other_defs; link; link = tracer->links.items[link].next)
        marks[tracer->links.items[link].item].defined = reg;
    for (uint32_t link = trace->uses; link; link = tracer->links.items[link].next) {
        uint32_t block = tracer->links.items[link].item;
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
            push(tracer, &tracer->live_out[from], reg);
            if (marks[from].defined != reg && marks[from].live_in != reg) {
                marks[from].live_in = reg;
                tracer->worklist[pending++] = from;
            }
        }
    }
}

Liveness find_liveness(const MProgram *program)
{
    Arena *arena = program->arena;
    uint32_t blocks = program->blocks.count;
    Tracer tracer = {.arena = arena,
                     .live_out = ARENA_ZEROED(arena, uint32_t, blocks),
                     .marks = ARENA_ZEROED(arena, BlockMarks, blocks),
                     .worklist = ARENA_ARRAY(arena, uint32_t, blocks)};
    VECTOR_RESERVE(arena, tracer.links, 1 + 32 * (size_t)blocks);
    tracer.links.items[tracer.links.count++] = (LiveLink){0, 0};
    if (blocks > 1) {
        Trace *traces = ARENA_ARRAY(arena, Trace, program->vregs.count);
        memset(traces + FIRST_VIRTUAL, 0, (program->vregs.count - FIRST_VIRTUAL) * sizeof *traces);
        for (uint32_t block = 0; block < blocks; block++)
            note_block(&tracer, traces, program, block);

        Predecessors graphs[BANK_COUNT];
        for (Bank bank = 0; bank < BANK_COUNT; bank++)
            graphs[bank] = mir_predecessors(program, bank);
        for (uint32_t reg = FIRST_VIRTUAL; reg < program->vregs.count; reg++) {
            VReg vreg = program->vregs.items[reg];
            if (traces[reg].uses && traces[reg].first_def && !(vreg.flags & VREG_RESERVED))
                trace_register(&tracer, reg, &traces[reg], graphs[vreg.bank]);
        }
    }
    return (Liveness){tracer.live_out, tracer.links.items};
}

/* The VGPRs that reservations take from each block. */
static int32_t *reserved_by_block(const MProgram *program)
{
    int32_t *reserved = ARENA_ZEROED(program->arena, int32_t, program->blocks.count + 1);
    for (uint32_t i = 0; i < program->reservations.count; i++) {
        Reservation reservation = program->reservations.items[i];
        reserved[reservation.first_block] += (int32_t)operand_dwords(reservation.regs);
        reserved[reservation.last_block + 1] -= (int32_t)operand_dwords(reservation.regs);
    }
    for (uint32_t block = 0; block < program->blocks.count; block++)
        reserved[block + 1] += reserved[block];
    return reserved;
}

static Demand larger(Demand a, Demand b)
{
    return (Demand){{MAX(a.regs[0], b.regs[0]), MAX(a.regs[1], b.regs[1])}};
}

Pressure measure_pressure(const MProgram *program, const Liveness *liveness)
{
    const VReg *vregs = program->vregs.items;
    Pressure pressure = {.at = ARENA_ARRAY(program->arena, Demand, program->insts.count)};
    uint32_t *live_in_block = ARENA_ZEROED(program->arena, uint32_t, program->vregs.count);
    const int32_t *reserved = reserved_by_block(program);
    for (uint32_t index = 0; index < program->blocks.count; index++) {
        const MBlock *block = &program->blocks.items[index];
        if (!block->count)
            continue;
        uint32_t live = index + 1;
        Demand now = {{[BANK_VECTOR] = reserved[index]}};
        FOR_LIVE_OUT(reg, liveness, index) {
            live_in_block[reg] = live;
            now.regs[vregs[reg].bank]++;
        }
        for (uint32_t i = block->first + block->count; i-- > block->first;) {
            const MInst *inst = &program->insts.items[i];
            Demand after = now;
            FOR_DEFS(reg, inst) {
                if (live_in_block[reg] == live)
                    now.regs[vregs[reg].bank]--;
                else
                    after.regs[vregs[reg].bank] += !(vregs[reg].flags & VREG_RESERVED);
                live_in_block[reg] = 0;
            }
            FOR_USES(reg, inst) {
                if (live_in_block[reg] != live && !(vregs[reg].flags & VREG_RESERVED)) {
                    live_in_block[reg] = live;
                    now.regs[vregs[reg].bank]++;
                }
            }
            /* Most copies vanish, their two sides sharing a register. */
            pressure.at[i] = inst->op == P_COPY ? now : larger(now, after);
            pressure.peak = larger(pressure.peak, pressure.at[i]);
        }
    }
    return pressure;
}
