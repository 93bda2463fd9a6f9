/* The way into the IR for the module's accesses and barriers. Under WS_EMIT_PROBES, each is announced first. */
#pragma once

#include "spirv/memory.h"

static inline bool spv_has_probes(const Reader *r)
{
    return RARELY(r->options->flags & WS_EMIT_PROBES);
}

/* These are only for a reader that has probes. */
void spv_probe_start(Reader *r);
/* Before the pointer steps to an element: keeps the index in it, if that is out of range. */
void spv_note_index(Reader *r, Pointer *pointer, uint32_t index_id);
void spv_probe_index(Reader *r, const Pointer *pointer);
void spv_probe_access(Reader *r, const Pointer *pointer, IrNode node);
/* For a load_output or store_output. */
void spv_probe_output(Reader *r, const Pointer *pointer, IrNode node);
void spv_probe_texel(Reader *r, IrNode node);
/* `bits` are IrBarrier bits. With none, the lanes of a wave meet. */
void spv_probe_barrier(Reader *r, uint8_t bits);

/* A node from spv_memory_node, once it is complete. */
static inline __attribute__((always_inline)) IrValue spv_emit_access(Reader *r, const Pointer *pointer, IrNode node)
{
    if (spv_has_probes(r))
        spv_probe_access(r, pointer, node);
    return ir_emit(&r->b, node);
}

static inline __attribute__((always_inline)) IrValue spv_emit_texel_access(Reader *r, IrNode node)
{
    if (spv_has_probes(r))
        spv_probe_texel(r, node);
    return ir_emit(&r->b, node);
}

static inline void spv_emit_barrier(Reader *r, uint8_t bits)
{
    if (spv_has_probes(r))
        spv_probe_barrier(r, bits);
    ir_emit(&r->b, (IrNode){.op = IR_BARRIER, .sub = bits});
}
