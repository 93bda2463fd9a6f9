/* What the analyses of a listing share. */
#pragma once

#include "sim/listing.h"
#include "sim/step.h"

/* A word that is no instruction stands for itself, and has no halves. */
typedef struct Decoded {
    Inst halves[2]; /* two if it is a dual pair */
    Footprint footprints[2];
    uint32_t half_count;
    uint32_t block;
    bool goes_on; /* perhaps, to the next instruction */
    bool has_target;
    int64_t target; /* a branch's, in bytes from the start */
} Decoded;

/* The blocks of a loop stand together. */
typedef struct LoopSpan {
    uint32_t head, end; /* the first, and one past the last */
} LoopSpan;

#define FOR_EACH_HALF(footprint, decoded)                      \
    for (const Footprint *(footprint) = (decoded)->footprints; \
         (footprint) < (decoded)->footprints + (decoded)->half_count; (footprint)++)
#define FOR_EACH_SOURCE(reg, footprint) FOR_EACH_REG(reg, (footprint)->reads, (footprint)->read_count)
#define FOR_EACH_RESULT(reg, footprint) FOR_EACH_REG(reg, (footprint)->writes, (footprint)->write_count)

static inline bool writes_register(const Decoded *it, Reg wanted)
{
    FOR_EACH_HALF(half, it)
    FOR_EACH_RESULT(reg, half)
    if (reg == wanted)
        return true;
    return false;
}

#define NOT_FOUND UINT32_MAX

static inline uint32_t last_writer(const sim_listing *listing, Reg reg, uint32_t first, uint32_t end)
{
    for (uint32_t i = end; i-- > first;)
        if (writes_register(&listing->decoded[i], reg))
            return i;
    return NOT_FOUND;
}

/* Of a source that is a constant: its low 32 bits. */
static inline bool constant_source(const Inst *inst, unsigned slot, uint32_t *value)
{
    Reg reg = inst->src[slot];
    if (!op_infos[inst->op].src[slot] || (reg != REG_LITERAL && !reg_is_inline_constant(reg)))
        return false;
    *value = reg == REG_LITERAL ? inst->literal : (uint32_t)isa_constant_value(reg, OPERAND_B32);
    return true;
}

/* It computes nothing, and is there for the sake of the instructions after it. */
static inline bool is_wait_or_hint(const Decoded *it)
{
    return !it->half_count || op_infos[it->halves->op].op_class == CLASS_WAIT ||
           it->halves->op == S_SET_INST_PREFETCH_DISTANCE;
}

static inline bool same_place(ws_place a, ws_place b)
{
    return a.file == b.file && a.line == b.line;
}

static inline uint32_t last_of(const ws_block *block)
{
    return block->first + block->count - 1;
}

static inline bool span_holds(LoopSpan span, uint32_t block)
{
    return block >= span.head && block < span.end;
}

/* In the order in which they are needed. */
void sim_find_flow(sim_listing *listing);
void sim_count_trips(sim_listing *listing);
void sim_count_live_registers(sim_listing *listing);
