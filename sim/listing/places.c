/* Completes the source places of a listing, from those that its instructions were given. */
#include <stdlib.h>

#include "sim/listing/decoded.h"

/* By instruction: the first later one that reads a result of it, or 0. */
static uint32_t *find_readers(const sim_listing *listing)
{
    uint32_t *readers = ARENA_ZEROED(listing->arena, uint32_t, listing->facts.instruction_count);
    uint32_t next_reader[REG_COUNT] = {0};
    for (uint32_t i = (uint32_t)listing->facts.instruction_count; i--;) {
        FOR_EACH_HALF(half, &listing->decoded[i])
        {
            FOR_EACH_RESULT(reg, half)
            {
                uint32_t *reader = &next_reader[reg % REG_COUNT];
                readers[i] = *reader && (!readers[i] || *reader < readers[i]) ? *reader : readers[i];
                *reader = 0;
            }
        }
        FOR_EACH_HALF(half, &listing->decoded[i])
        FOR_EACH_SOURCE(reg, half)
        next_reader[reg % REG_COUNT] = i;
    }
    return readers;
}

static void inherit(sim_listing *listing, uint32_t heir, uint32_t from)
{
    if (listing->instructions[heir].place.line)
        return;
    listing->instructions[heir].place = listing->instructions[from].place;
    listing->nestings[heir].call = listing->nestings[from].call;
}

/* The first VGPR of a vector memory instruction's address, or 0. */
static Reg address_of(const Decoded *it)
{
    const OpInfo *info = &op_infos[it->halves->op];
    if (info->op_class != CLASS_VMEM && info->op_class != CLASS_SAMPLE)
        return 0;
    return info->format == FORMAT_MIMG ? REG_V0 + it->halves->address[0] : it->halves->src[SRC_ADDRESS];
}

void sim_place_bundles(sim_listing *listing)
{
    ws_instruction *instructions = listing->instructions;
    for (uint32_t i = 0, first = 0; i < listing->facts.instruction_count; i++) {
        Reg address = address_of(&listing->decoded[i]);
        if (!i || !address_of(&listing->decoded[i - 1]) ||
            !same_place(instructions[i].place, instructions[first].place))
            first = i;
        if (first == i || !reg_is_vgpr(address) || address == address_of(&listing->decoded[first]))
            continue;
        uint32_t writer = last_writer(listing, address, listing->facts.blocks[listing->decoded[i].block].first, first);
        if (writer != NOT_FOUND && instructions[writer].place.line) {
            instructions[i].place = instructions[writer].place;
            listing->nestings[i].call = listing->nestings[writer].call;
        }
    }
}

/* Arithmetic that no placed instruction reads, as when it is fused with an export's conversion, goes with the latest of
 * its operands. This is one step only, so a driver's own code keeps no place. */
static void inherit_from_operands(sim_listing *listing, uint32_t heir)
{
    const Decoded *it = &listing->decoded[heir];
    uint32_t latest = NOT_FOUND;
    if (listing->instructions[heir].place.line || !class_is_valu(op_infos[it->halves->op].op_class))
        return;
    FOR_EACH_SOURCE(reg, it->footprints)
    {
        uint32_t writer = last_writer(listing, (Reg)reg, listing->facts.blocks[it->block].first, heir);
        if (reg_is_vgpr((Reg)reg) && writer != NOT_FOUND && listing->instructions[writer].place.line)
            latest = latest == NOT_FOUND ? writer : MAX(latest, writer);
    }
    if (latest != NOT_FOUND)
        inherit(listing, heir, latest);
}

/* A branch, a change of EXEC or a copy for the next trip has no reader that tells, and goes with what precedes it. */
static void place_instructions(sim_listing *listing)
{
    uint32_t count = (uint32_t)listing->facts.instruction_count;
    const uint32_t *readers = find_readers(listing);
    for (uint32_t i = count; i--;)
        if (readers[i] && listing->nestings[readers[i]].loop >= listing->nestings[i].loop)
            inherit(listing, i, readers[i]);
    for (uint32_t i = count; i--;)
        inherit_from_operands(listing, i);
    for (uint32_t i = 1; i < count; i++) {
        const Decoded *it = &listing->decoded[i];
        uint32_t before = i - 1;
        while (before && is_wait_or_hint(&listing->decoded[before]))
            before--;
        if (!is_wait_or_hint(it) && (it->has_target || writes_register(it, REG_EXEC) || listing->nestings[i].loop))
            inherit(listing, i, before);
    }
    for (uint32_t i = count - 1; i--;)
        if (is_wait_or_hint(&listing->decoded[i]))
            inherit(listing, i, i + 1);
}

/* Of the branches that repeat or leave the loop, the one that stands first in the source. */
static ws_place place_of_loop(const sim_listing *listing, uint32_t loop)
{
    LoopSpan span = listing->spans[loop];
    ws_place found = {0};
    uint32_t call = 0;
    for (uint32_t index = span.end; index-- > span.head;) {
        const ws_block *block = &listing->facts.blocks[index];
        ws_place place = listing->instructions[last_of(block)].place;
        ws_nesting nesting = listing->nestings[last_of(block)];
        bool is_edge = false;
        for (const uint32_t *to = block->successors; to < block->successors + block->successor_count; to++)
            is_edge |= *to == span.head || !span_holds(span, *to);
        if (is_edge && place.line && nesting.loop == loop + 1 &&
            (!found.line || (nesting.call == call && place.file == found.file && place.line < found.line))) {
            found = place;
            call = nesting.call;
        }
    }
    return found;
}

static int most_registers_first(const void *left, const void *right)
{
    const ws_value *a = left, *b = right;
    if (a->registers != b->registers)
        return a->registers < b->registers ? 1 : -1;
    return memcmp(&a->place, &b->place, sizeof a->place);
}

/* A register's value is taken to be from the last instruction above that writes it. */
static void place_pressure(sim_listing *listing)
{
    ws_value *values = ARENA_ZEROED(listing->arena, ws_value, TARGET_VGPRS);
    size_t count = 0;
    for (unsigned vgpr = 0; vgpr < TARGET_VGPRS; vgpr++) {
        if (!listing->is_live_at_peak[vgpr])
            continue;
        uint32_t writer = last_writer(listing, REG_V0 + vgpr, 0, listing->peak + 1);
        ws_place place = writer == NOT_FOUND ? (ws_place){0} : listing->instructions[writer].place;
        size_t i = 0;
        while (i < count && !same_place(values[i].place, place))
            i++;
        count = MAX(count, i + 1);
        values[i].place = place;
        values[i].registers++;
    }
    qsort(values, count, sizeof *values, most_registers_first);
    listing->facts.vgprs.place = listing->instructions[listing->peak].place;
    listing->facts.vgprs.live = values;
    listing->facts.vgprs.live_count = count;
}

void sim_settle_places(sim_listing *listing)
{
    place_instructions(listing);
    for (uint32_t loop = 0; loop < listing->facts.loop_count; loop++)
        listing->loops[loop].place = place_of_loop(listing, loop);
    place_pressure(listing);
}
