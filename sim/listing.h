/* Explains any compiler's code from its bytes: blocks, loops, trips, live registers and statistics.
 *
 * Only source places must come from elsewhere. Whoever knows some sets them, and then settles the listing. */
#ifndef SIM_LISTING_H
#define SIM_LISTING_H

#include "wavesmith_explain.h"

struct Arena;

typedef struct sim_code {
    const char *target;
    uint32_t wave_size;
    const uint32_t *words;
    size_t count;
    size_t last_needed; /* the listing goes on from this word to where the program ends */
    uint32_t lds_bytes, scratch_bytes;
    uint32_t waves_per_simd;     /* or 0, to work it out from the next two */
    uint32_t rsrc1, group_lanes; /* as in a dispatch */
} sim_code;

typedef struct sim_listing {
    struct Arena *arena;
    sim_code code;
    ws_statistics statistics;
    ws_explanation facts;
    /* Those of `facts`, to write to. */
    ws_instruction *instructions;
    ws_nesting *nestings;
    ws_loop *loops;
    uint32_t peak;           /* the first instruction with the most live VGPRs */
    bool *is_live_at_peak;   /* by VGPR */
    struct Decoded *decoded; /* by instruction */
    struct LoopSpan *spans;  /* by loop, from 0 */
} sim_listing;

/* NULL for an unknown target or wave size, or no code. */
sim_listing *sim_list_code(struct Arena *arena, sim_code code);

/* The bytes of s_nop and prefetch hints that stand before an instruction's loop, to align it. */
uint32_t sim_loop_padding(const sim_listing *listing, uint32_t instruction);

/* Gives each instruction the place of its like in the twins, which are other builds of the same source. Returns false,
 * and gives none, if too few are alike. */
bool sim_carry_places(sim_listing *listing, sim_listing *const *twins, size_t twin_count);

/* LLVM gives a run of memory instructions the line of the first. Each later one that has an address of its own gets
 * the place that computed it. */
void sim_place_bundles(sim_listing *listing);

/* An instruction with no place takes that of the one that needs it. Loops and the peaks of pressure get theirs. */
void sim_settle_places(sim_listing *listing);

#endif
