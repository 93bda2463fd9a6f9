/* Tells registers and branches by their source. This runs only on request. */
#include "backend/explain.h"

#include <stdlib.h>

#include "backend/fit.h"
#include "backend/liveness/references.h"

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
        Edge edge = mir_edge(program, block);
        for (uint32_t i = 0; i < edge.count; i++) {
            uint32_t moved = locations[edge.moves[i].source], *own = &locations[edge.first_phi + i];
            if (!*own || (location_at(program, moved).name && !location_at(program, *own).name))
                *own = moved;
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

/* ---- Pressure ---- */

typedef struct Peak {
    uint32_t block, position;
} Peak;

static Pressure pressure_before(const Liveness *liveness, uint32_t block, uint32_t position)
{
    return pressure_sum(liveness->before[position], liveness->blocks[block].held);
}

static Peak first_peak(const MProgram *program, const Liveness *liveness, Bank bank)
{
    Peak peak = {0, program->blocks.items->first};
    int32_t highest = -1;
    for (uint32_t index = 0; index < program->blocks.count; index++) {
        const MBlock *block = &program->blocks.items[index];
        for (uint32_t i = block->first; i < block->first + block->count; i++) {
            if (pressure_before(liveness, index, i).regs[bank] > highest)
                peak = (Peak){index, i};
            highest = MAX(highest, pressure_before(liveness, index, i).regs[bank]);
        }
    }
    return peak;
}

static Values values_at(const MProgram *program, const Liveness *liveness, Peak peak, Bank bank)
{
    const uint32_t *references = references_before(program, liveness, peak.position);
    Values values = {0};
    for (uint32_t reg = FIRST_VIRTUAL; reg < program->vregs.count; reg++)
        if (references[reg] && program->vregs.items[reg].bank == bank)
            add_value(program, &values, program->locations[reg]);
    return values;
}

void explain_peaks(MProgram *program, const Liveness *liveness, Pressure limit, ws_explanation *explanation)
{
    locate_temporaries(program);
    for (Bank bank = 0; bank < BANK_COUNT; bank++) {
        Peak peak = first_peak(program, liveness, bank);
        Values values = values_at(program, liveness, peak, bank);
        /* The instruction before it raised the pressure, and so is to blame. */
        uint32_t cause = MAX(peak.position, program->blocks.items[peak.block].first + 1) - 1;
        *pressure_of(explanation, bank) =
            (ws_pressure){.peak = values.count,
                          .limit = (uint32_t)limit.regs[bank],
                          .place = location_at(program, program->insts.items[cause].location).place,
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
                add_value(program, &values, reg < program->location_count ? program->locations[reg] : IR_NO_LOCATION);
        }
        pressure_of(explanation, bank)->spilled = values.items;
        pressure_of(explanation, bank)->spilled_count = group(values);
    }
}

/* ---- The rest ---- */

/* Returns the innermost loop around each block. */
static const uint32_t *list_loops(const MProgram *program, ws_explanation *explanation)
{
    const MBlock *blocks = program->blocks.items;
    uint32_t *numbers = ARENA_ZEROED(program->arena, uint32_t, program->blocks.count);
    VECTOR(ws_loop) loops = {0};
    for (uint32_t index = 1, open = 0; index < program->blocks.count; index++) {
        const MBlock *before = &blocks[index - 1];
        if (blocks[index].loop_depth > before->loop_depth) {
            VECTOR_PUSH(program->arena, loops, (ws_loop){.parent = open});
            open = loops.count;
        } else if (open && blocks[index].loop_depth < before->loop_depth) {
            ws_loop *ended = &loops.items[open - 1];
            const MInst *back = &program->insts.items[before->first + before->count - 1];
            IrLocation end = location_at(program, before->count ? back->location : IR_NO_LOCATION);
            *ended = (ws_loop){end.place, end.trips, ended->parent};
            open = ended->parent;
        }
        numbers[index] = open;
    }
    explanation->loops = loops.items;
    explanation->loop_count = loops.count;
    return numbers;
}

const EmitOrigin *explain_origins(const MProgram *program, ws_explanation *explanation)
{
    explanation->calls = program->shader->source->calls.items;
    explanation->call_count = program->shader->source->calls.count;
    const uint32_t *loops = list_loops(program, explanation);
    EmitOrigin *origins = ARENA_ZEROED(program->arena, EmitOrigin, program->insts.count);
    for (uint32_t index = 0; index < program->blocks.count; index++) {
        const MBlock *block = &program->blocks.items[index];
        for (uint32_t i = block->first; i < block->first + block->count; i++) {
            IrLocation location = location_at(program, program->insts.items[i].location);
            origins[i] = (EmitOrigin){location.place, {location.call, loops[index]}, block->loop_depth};
        }
    }
    return origins;
}

ws_occupancy explain_occupancy(const MProgram *program, uint32_t vgprs)
{
    ws_occupancy result = {.most_waves = TARGET_WAVES_PER_SIMD};
    uint32_t lds_bytes = program->shader->memory.shared_bytes;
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
