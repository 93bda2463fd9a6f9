/* The finished code as an explanation has it: each instruction with its origin, live registers and modelled cost, and
 * the flow graph.
 *
 * The listing has a line for each instruction, and a step is the words from its start up to the next step's. */
#include "backend/emit/timing.h"

typedef struct Describer {
    const Program *program;
    const Code *code;
    char *listing; /* the lines that are yet to come */
    uint32_t word;
    Timeline timeline;
    VECTOR(ws_instruction) instructions;
    VECTOR(ws_nesting) nestings;
    VECTOR(ws_block) blocks;
    VECTOR(const StepBlock *) exits; /* by block: the last of the emitter's blocks in it */
    bool after_branch;
} Describer;

/* ---- Live registers ---- */

typedef struct LiveCount {
    uint32_t vgprs, sgprs;
} LiveCount;

/* The waits and hints before a step have the first. The step has what is live after it, and its own results. */
typedef struct StepCounts {
    LiveCount before, own;
} StepCounts;

/* VCC, EXEC and the like are left out. */
static LiveCount count_live(const LiveRegs *live)
{
    const uint64_t *bits = live->bits;
    LiveCount count = {
        0, (uint32_t)(__builtin_popcountll(bits[0]) + __builtin_popcountll(bits[1] & low_bits(REG_VCC - 64)))};
    for (unsigned word = REG_V0 / 64; word < COUNT_OF(live->bits); word++)
        count.vgprs += (uint32_t)__builtin_popcountll(bits[word]);
    return count;
}

static void set_live(LiveRegs *live, const RegRange *range, const RegRange *end, bool is_live)
{
    for (; range < end; range++)
        for (Reg reg = range->first; reg < range->end; reg++)
            (is_live ? bitset_add : bitset_remove)(live->bits, reg);
}

/* A VALU instruction that writes part of a register lists that as its last read, but needs the rest only if it says so.
 */
static StepCounts step_back(const Isa *isa, const Inst *inst, LiveRegs *live)
{
    const OpInfo *info = &op_infos[inst->op];
    RegList list;
    list_registers(isa, inst, &list);
    const RegRange *writes = list.ranges + list.reads, *end = list.ranges + list.count;
    bool is_valu = class_is_valu(info->op_class), keeps = is_valu && inst->src[SRC_KEPT] == inst->dst[0];
    set_live(live, writes, end, true);
    LiveCount own = count_live(live);
    set_live(live, writes, end, keeps);
    set_live(live, list.ranges, writes - (is_valu && info->flags & OP_MERGES && reg_is_vgpr(inst->dst[0])), true);
    return (StepCounts){count_live(live), own};
}

static const StepCounts *count_block(const Program *program, const StepBlock *block, LiveRegs live)
{
    StepCounts *counts = ARENA_ARRAY(program->arena, StepCounts, block->count);
    for (uint32_t i = block->count; i--;)
        counts[i] = step_back(&program->isa, block->steps[i].inst, &live);
    return counts;
}

/* ---- Instructions and blocks ---- */

static char *take_line(Describer *d, char ending)
{
    char *line = d->listing, *end = strchr(line, '\n');
    d->listing = end + 1;
    *strchr(line, ending) = '\0';
    return line + strspn(line, " ");
}

static void describe_instruction(Describer *d, EmitOrigin origin, LiveCount live)
{
    Arena *arena = d->program->arena;
    const char *label = *d->listing == '.' ? take_line(d, ':') : NULL;
    if (label || d->after_branch) {
        VECTOR_PUSH(arena, d->blocks,
                    (ws_block){.label = label, .first = d->instructions.count, .loop_depth = origin.loop_depth});
        VECTOR_PUSH(arena, d->exits, NULL);
        d->after_branch = false;
    }
    VECTOR_LAST(d->blocks).count++;
    VECTOR_PUSH(arena, d->instructions,
                (ws_instruction){take_line(d, '\n'), 4 * d->word, origin.place, live.vgprs, live.sgprs, 0, 0});
    VECTOR_PUSH(arena, d->nestings, origin.nesting);
    Inst decoded[2];
    d->word += isa_decode(&d->program->isa, d->code->words + d->word, d->code->word_count - d->word, decoded);
}

static void describe_step(Describer *d, const Step *step, EmitOrigin origin, StepCounts counts, uint32_t end_word)
{
    uint32_t before = d->timeline.now, start = start_cycle(&d->timeline, step->inst), first = d->instructions.count;
    record_issue(&d->timeline, step, start);
    while (d->word < end_word)
        describe_instruction(d, origin, counts.before);
    if (d->instructions.count == first)
        return;
    VECTOR_LAST(d->instructions).vgprs = counts.own.vgprs;
    VECTOR_LAST(d->instructions).sgprs = counts.own.sgprs;
    /* Memory instructions also stall for the VALU, which the timeline adds as they issue. */
    uint32_t cycles = d->timeline.now - before;
    uint32_t issue = waits_for_valu(step->op_class) ? d->program->isa.wave_size / 32 : d->timeline.now - start;
    VECTOR_LAST(d->instructions).issue_cycles = issue;
    VECTOR_LAST(d->instructions).stall_cycles = cycles - issue;
}

/* `numbers` gives, for each of the emitter's blocks, the block that would begin with it. */
static void link_blocks(Describer *d, const uint32_t *numbers)
{
    for (uint32_t index = 0; index < d->blocks.count; index++) {
        ws_block *block = &d->blocks.items[index];
        const StepBlock *exit = d->exits.items[index];
        for (uint32_t i = 0; exit && i < exit->successor_count; i++)
            if (numbers[exit->successors[i]] < d->blocks.count)
                block->successors[block->successor_count++] = numbers[exit->successors[i]];
    }
}

void describe_code(const Program *program, const Code *code, const EmitInput *input)
{
    ws_explanation *explanation = input->explanation;
    Describer *d = ARENA_ZEROED(program->arena, Describer, 1);
    d->program = program;
    d->code = code;
    d->listing = list_code(program, code);
    d->timeline.isa = &program->isa;
    d->after_branch = true;

    uint32_t *numbers = ARENA_ARRAY(program->arena, uint32_t, program->block_count);
    const uint32_t *step_end = code->step_ends;
    for (uint32_t index = 0; index < program->block_count; index++) {
        const StepBlock *block = &program->blocks[index];
        uint32_t first = d->instructions.count;
        numbers[index] = d->blocks.count;
        const StepCounts *counts = count_block(program, block, input->live_out[index]);
        for (const Step *step = block->steps; step < block->steps + block->count; step++)
            describe_step(d, step, input->origins[step->inst->tag], *counts++, *step_end++);
        if (d->instructions.count == first)
            continue;
        const Step *last = &block->steps[block->count - 1];
        d->after_branch = last->op_class == CLASS_BRANCH || last->op == S_ENDPGM;
        VECTOR_LAST(d->exits) = block;
    }
    link_blocks(d, numbers);
    explanation->instructions = d->instructions.items;
    explanation->instruction_count = d->instructions.count;
    explanation->nestings = d->nestings.items;
    explanation->blocks = d->blocks.items;
    explanation->block_count = d->blocks.count;
}
