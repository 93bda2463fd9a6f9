/* Memory instructions first locate each lane's bytes in the host's memory, and then move them. Locating is the only
 * place where an address is trusted. */
#pragma once

#include "sim/wave.h"

typedef enum Atomic {
    ATOMIC_NONE,
    ATOMIC_SWAP,
    ATOMIC_COMPARE_SWAP,
    ATOMIC_ADD,
    ATOMIC_SUBTRACT,
    ATOMIC_SUBTRACT_REVERSED,
    ATOMIC_SUBTRACT_CLAMPED,
    ATOMIC_INCREMENT,
    ATOMIC_DECREMENT,
    ATOMIC_MIN_SIGNED,
    ATOMIC_MAX_SIGNED,
    ATOMIC_MIN,
    ATOMIC_MAX,
    ATOMIC_AND,
    ATOMIC_OR,
    ATOMIC_XOR,
    ATOMIC_MASK_OR,
    ATOMIC_ORDERED_ADD, /* adds to the high half if the low one is the given id, which then advances */
    ATOMIC_COMPARE_SWAP_FLOAT,
    ATOMIC_ADD_FLOAT,
    ATOMIC_MIN_FLOAT,
    ATOMIC_MAX_FLOAT,
    ATOMIC_ADD_HALVES,
} Atomic;

/* The size, placement and atomic operation of a load, store or atomic. `bytes` is 0 for any other instruction. */
AccessPlan sim_access_plan(const Machine *machine, const Inst *inst);

/* Where an instruction's lanes reach. An active lane outside `lanes` is out of bounds: it reads 0 and writes nothing.
 */
typedef struct Places {
    uint64_t lanes;
    uint8_t *host[ROW];
} Places;

/* Counts a vector memory instruction as issued, and returns its lanes. */
uint64_t sim_start_access(Wave *wave, const Step *step);

/* Adds the lanes of a formatted or swizzled buffer access whose `bytes` are all in bounds. They must be aligned. */
void sim_locate_elements(Wave *wave, const Step *step, unsigned bytes, Places *places);

/* Where lanes store to one place, the highest wins. With an odd seed, this leaves only the lowest. */
void sim_choose_writers(const Wave *wave, Places *places);

/* Moves `bytes` for each active lane, from the VGPRs at `data` or to those at `result`, as the step's plan says. */
void sim_transfer(Wave *wave, const Step *step, const Places *places, unsigned bytes, unsigned data, unsigned result);

/* Likewise. `second` is the operand to compare with, or to or in. */
void sim_run_atomics(Wave *wave, const Step *step, const Places *places, unsigned data, unsigned second);

/* The host memory behind mapped bytes that the step reads or writes. Faults if it may not. */
uint8_t *sim_locate_bytes(Wave *wave, const Step *step, uint64_t address, unsigned bytes);

/* Adds the lanes of `lanes` to `places`, by their GPU addresses. */
void sim_locate_global(Wave *wave, const Step *step, const uint64_t *addresses, uint64_t lanes, unsigned bytes,
                       Places *places);

/* Likewise, by their LDS addresses, if those are in bounds. */
void sim_locate_lds(Wave *wave, const Step *step, const uint32_t *addresses, uint32_t offset, uint64_t lanes,
                    unsigned bytes, Places *places);

static inline bool step_writes_memory(const Step *step)
{
    return step_info(step)->flags & (OP_STORE | OP_ATOMIC);
}

/* ---- Who may see a write, by visibility.c ---- */

/* Each records the lanes' writes, or checks their reads against the writes so far. */
void sim_track_global(Wave *wave, const Step *step, const Mapping *mapping, uint8_t *const *hosts, uint64_t lanes,
                      unsigned bytes);
void sim_track_lds(Wave *wave, const Step *step, const Places *places, uint64_t lanes, unsigned bytes);

/* rings.c: for a dispatch that has an input ring or a draw ring. */
void sim_check_rings(Wave *wave, const Step *step, uint64_t address, unsigned bytes);

void sim_free_writer_maps(Run *run);

/* ---- Buffer descriptors ---- */

enum { MAX_STRIDE = 0x3fff };

static inline uint64_t descriptor_base(const uint32_t *descriptor)
{
    return (descriptor[0] | (uint64_t)descriptor[1] << 32) & ADDRESS_MASK;
}

static inline uint32_t descriptor_stride(const uint32_t *descriptor)
{
    return descriptor[1] >> 16 & MAX_STRIDE;
}

static inline unsigned descriptor_format(Chip chip, const uint32_t *descriptor)
{
    return descriptor[3] >> 12 & (chip == RDNA2 ? 0x7f : 0x3f);
}

/* s_getpc_b64 may leave a high address with zeros above bit 47, which the hardware refuses. */
static inline void check_sign_extension(Wave *wave, const Step *step, uint64_t address)
{
    if (address >> 47 == 1)
        wave_break_rule(wave, step, RULE_H19);
}
