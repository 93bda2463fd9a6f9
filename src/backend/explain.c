/* Tells registers and branches by their source. This runs only on request, so it repeats analyses rather than have the
 * passes keep theirs. */
#include "backend/explain.h"

#include <stdlib.h>

#include "backend/webs.h"

typedef VECTOR(ws_value) Values;

static IrLocation location_at(const MProgram *program, uint32_t location)
{
    return program->shader->source->locations.items[location];
}

/* ---- Values ---- */

/* A register that holds no node's value is from the line that first writes it. A copy keeps the name. */
static void locate_temporaries(MProgram *program)
{
    uint32_t *locations = program->locations;
    for (const MBlock *block = program->blocks.items; block < program->blocks.items + program->blocks.count; block++) {
        for (uint32_t i = block->first; i < block->first + block->count; i++) {
            const MInst *inst = &program->insts.items[i];
            FOR_DEFS(reg, inst) {
                uint32_t copied = inst->op == P_COPY && operand_is_virtual(inst->src[0])
                                      ? locations[operand_reg(inst->src[0]) + reg - operand_reg(inst->dst[0])]
                                      : IR_NO_LOCATION;
                if (location_at(program, copied).name && !location_at(program, locations[reg]).name)
                    locations[reg] = copied;
                else if (!locations[reg])
                    locations[reg] = location_at(program, inst->location).unnamed;
            }
        }
    }
}

static void add_value(const MProgram *program, Values *values, uint32_t location)
{
    IrLocation found = location_at(program, location);
    VECTOR_PUSH(program->arena, *values, (ws_value){found.name, found.place, 1});
}

static int compare_numbers(uint32_t a, uint32_t b)
{
    return (a > b) - (a < b);
}

static int by_origin(const void *left, const void *right)
{
    const ws_value *a = left, *b = right;
    if (a->place.file != b->place.file)
        return compare_numbers(a->place.file, b->place.file);
    if (a->place.line != b->place.line)
        return compare_numbers(a->place.line, b->place.line);
    return strcmp(a->name ? a->name : "", b->name ? b->name : "");
}

static int by_size(const void *left, const void *right)
{
    const ws_value *a = left, *b = right;
    return a->registers != b->registers ? compare_numbers(b->registers, a->registers) : by_origin(a, b);
}

/* Adds up the values of one origin, and returns how many are left. */
static size_t group(Values values)
{
    if (!values.count)
        return 0;
    qsort(values.items, values.count, sizeof(ws_value), by_origin);
    size_t count = 1;
    for (uint32_t i = 1; i < values.count; i++) {
        if (by_origin(&values.items[count - 1], &values.items[i]) == 0)
            values.items[count - 1].registers++;
        else
            values.items[count++] = values.items[i];
    }
    qsort(values.items, count, sizeof(ws_value), by_size);
    return count;
}

static ws_pressure *pressure_of(ws_explanation *explanation, Bank bank)
{
    return bank == BANK_VECTOR ? &explanation->vgprs : &explanation->sgprs;
}

/* ---- Pressure. It is counted on webs, since the two sides of most copies are one register ---- */

typedef struct Load {
    Webs webs;
    Demand *at; /* by position */
} Load;

static Load measure_load(const MProgram *program)
{
    Liveness liveness = find_liveness(program);
    uint32_t positions = 2 * program->insts.count;
    Load load = {build_webs(program, &liveness, program->spilled.count),
                 ARENA_ZEROED(program->arena, Demand, positions + 1)};
    const Segment *segments = load.webs.segments.items;
    for (uint32_t reg = FIRST_VIRTUAL; reg < program->vregs.count; reg++) {
        Bank bank = program->vregs.items[reg].bank;
        for (uint32_t link = load.webs.ranges[reg], covered = 0; link; link = segments[link].next) {
            if (segments[link].end <= covered)
                continue;
            load.at[MAX(segments[link].start, covered)].regs[bank]++;
            covered = segments[link].end;
            load.at[covered].regs[bank]--;
        }
    }
    for (uint32_t position = 1; position < positions; position++)
        for (Bank bank = 0; bank < BANK_COUNT; bank++)
            load.at[position].regs[bank] += load.at[position - 1].regs[bank];
    return load;
}

static uint32_t first_peak(const MProgram *program, const Load *load, Bank bank)
{
    uint32_t peak = 2 * program->blocks.items->first;
    for (const MBlock *block = program->blocks.items; block < program->blocks.items + program->blocks.count; block++)
        for (uint32_t position = 2 * block->first; position < 2 * (block->first + block->count); position++)
            peak = load->at[position].regs[bank] > load->at[peak].regs[bank] ? position : peak;
    return peak;
}

static Values values_at(const MProgram *program, const Webs *webs, uint32_t position, Bank bank)
{
    const Segment *segments = webs->segments.items;
    Values values = {0};
    for (uint32_t reg = FIRST_VIRTUAL; reg < program->vregs.count; reg++) {
        uint32_t link = program->vregs.items[reg].bank == bank ? webs->ranges[reg] : 0;
        while (link && segments[link].end <= position)
            link = segments[link].next;
        if (link && segments[link].start <= position)
            add_value(program, &values, program->locations[segments[link].reg]);
    }
    return values;
}

void explain_peaks(MProgram *program, Demand limit, ws_explanation *explanation)
{
    locate_temporaries(program);
    Load load = measure_load(program);
    for (Bank bank = 0; bank < BANK_COUNT; bank++) {
        uint32_t position = first_peak(program, &load, bank);
        Values values = values_at(program, &load.webs, position, bank);
        *pressure_of(explanation, bank) =
            (ws_pressure){.peak = values.count,
                          .limit = (uint32_t)limit.regs[bank],
                          .place = location_at(program, program->insts.items[position / 2].location).place,
                          .live = values.items,
                          .live_count = group(values)};
    }
}

void explain_spills(const MProgram *program, ws_explanation *explanation)
{
    for (Bank bank = 0; bank < BANK_COUNT; bank++) {
        Values values = {0};
        for (uint32_t i = 0; i < program->spilled.count; i++) {
            uint32_t reg = program->spilled.items[i];
            if (program->vregs.items[reg].bank == bank)
                add_value(program, &values, program->locations[reg]);
        }
        pressure_of(explanation, bank)->spilled = values.items;
        pressure_of(explanation, bank)->spilled_count = group(values);
    }
}

/* ---- The rest ---- */

static uint32_t load_of(const Load *load, size_t inst, Bank bank)
{
    return (uint32_t)MAX(load->at[2 * inst].regs[bank], load->at[2 * inst + 1].regs[bank]);
}

const EmitOrigin *explain_origins(const MProgram *program)
{
    Load load = measure_load(program);
    EmitOrigin *origins = ARENA_ZEROED(program->arena, EmitOrigin, program->insts.count);
    for (const MBlock *block = program->blocks.items; block < program->blocks.items + program->blocks.count; block++)
        for (uint32_t i = block->first; i < block->first + block->count; i++)
            origins[i] =
                (EmitOrigin){location_at(program, program->insts.items[i].location).place,
                             load_of(&load, i, BANK_VECTOR), load_of(&load, i, BANK_SCALAR), block->loop_depth};
    return origins;
}

ws_occupancy explain_occupancy(const MProgram *program, uint32_t vgprs)
{
    ws_occupancy result = {.most_waves = TARGET_WAVES_PER_SIMD};
    uint32_t lds_bytes = program->shader->shared_bytes;
    unsigned waves = occupancy_with(program, vgprs, lds_bytes);
    if (occupancy_with(program, 1, 0) <= waves)
        return result;
    while (occupancy_with(program, vgprs, 0) <= waves)
        vgprs--;
    while (occupancy_with(program, 1, lds_bytes) <= waves)
        lds_bytes--;
    result.next_waves = occupancy_with(program, vgprs, lds_bytes);
    result.next_vgprs = vgprs;
    result.next_lds_bytes = lds_bytes;
    return result;
}

void explain_divergence(const IrProgram *ir, ws_explanation *explanation)
{
    VECTOR(ws_divergence) found = {0};
    for (IrValue at = 1; at < ir->count; at++) {
        const IrNode *node = &ir->nodes[at];
        if ((node->op == IR_IF || node->op == IR_LOOP) && node->flags & IR_DIVERGENT)
            VECTOR_PUSH(ir->arena, found, (ws_divergence){ir_location(ir, at).place, node->op == IR_LOOP});
    }
    explanation->divergences = found.items;
    explanation->divergence_count = found.count;
}
