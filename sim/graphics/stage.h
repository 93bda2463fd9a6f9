/* How the waves of a graphics stage differ from a compute shader's. */
#pragma once

#include "sim/step.h"

/* Each stage extends this with its batch. */
typedef struct Stage {
    StageKind kind;
    void (*launch)(Wave *wave); /* from garbage registers */
    Handler *allocate, *export;
    Handler *store; /* sees each store or atomic with active lanes, except to scratch */
    Handler *end;
    Handler *message, *global_share; /* for the other messages, and for GDS. These and `allocate` may be NULL */
    bool has_interlock;
} Stage;

/* All zeros at launch. */
typedef struct WaveGraphics {
    uint64_t pixels;  /* the lanes that are not helpers */
    uint64_t targets; /* a bit for each that has had its export */
    bool allocated, done;
    bool ring_store_trails;               /* it was not complete at the latest export */
    uint32_t last_store, last_ring_store; /* by the wave's count of issued stores */
} WaveGraphics;

/* sim_run, for any stage. `stage` is NULL for compute. */
bool sim_run_stage(sim_device *device, const sim_dispatch *dispatch, const Stage *stage, sim_result *result);

/* The second is RDNA2's and shares its number with the first, as GS_DONE does with the one that frees VGPRs. */
enum { MESSAGE_TESS_FACTORS = 2, MESSAGE_GS = 2, MESSAGE_GS_DONE = 3, MESSAGE_ALLOCATE = 9 };

/* NGG groups take ordered ids in turn, which wrap after this one. */
enum { LAST_ORDERED_ID = 0x7ff };

/* In the offset of ds_ordered_count: it lets the next group go on. */
enum { ORDERED_COUNT_RELEASE = 1 << 8 };

/* Appends the line of all a stage's batches to the log, if there is one. False if that fails. */
bool sim_log_total(const sim_dispatch *dispatch, const Stage *stage, sim_result *total);

enum { PARAMETER_BYTES = 48 };

/* Where LDS holds a parameter of a lane's primitive. The mask has the first parameter's address in its low half, and
 * from bit 16 a bit for each later quad that starts a new primitive. */
static inline uint32_t parameter_address(uint32_t mask, unsigned parameter, size_t lane)
{
    uint32_t starts = mask >> 16 & 0x7fff, primitives = 1 + (uint32_t)__builtin_popcount(starts);
    uint32_t own = (uint32_t)__builtin_popcountll(starts & low_bits((unsigned)lane / 4));
    return (mask & 0xffff) + (parameter * primitives + own) * PARAMETER_BYTES;
}
