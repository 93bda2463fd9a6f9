/* The back end's passes, in the order that backend.c runs them. */
#pragma once

#include "backend/emit/emit.h"
#include "backend/mir.h"

/* `launch` says whether to set scratch memory up, and which arguments are preloaded. */
MProgram select_instructions(const IrProgram *ir, const Target *target, LaunchUses launch);

/* Selection leaves behind what its patterns absorbed. Also lists the registers, and sets VREG_REDEFINED. */
void remove_dead_code(MProgram *program);

/* Makes a version of the program in which cheap values are not kept for long. Fails if there are none. */
bool remake_distant_values(const MProgram *program, MProgram *result);

/* Those of block b are regs[starts[b]] up to regs[starts[b + 1]]. */
typedef struct BlockRegs {
    uint32_t *starts, *regs;
} BlockRegs;

/* A register that is taken to be live in all the blocks strictly between two, whatever path leads through them. */
typedef struct Span {
    uint32_t first, last;
} Span;

/* The registers that are live at the end of each block, but for reserved ones and those inside their span. */
typedef struct Liveness {
    BlockRegs live_out;
    const Span *spans;   /* by register; NULL if there are none */
    BlockRegs span_ends; /* the registers whose span ends in each block */
} Liveness;

static inline bool is_inside_span(const Liveness *liveness, uint32_t reg, uint32_t block)
{
    return liveness->spans && liveness->spans[reg].first < block && block < liveness->spans[reg].last;
}

// NOLINTBEGIN(bugprone-macro-parentheses): `name` is declared
#define FOR_BLOCK_REGS(name, lists, block)                                                                           \
    for (uint32_t *next_ = (lists).regs + (lists).starts[block], *end_ = (lists).regs + (lists).starts[(block) + 1], \
                  name;                                                                                              \
         next_ < end_ && (name = *next_, true); next_++)
// NOLINTEND(bugprone-macro-parentheses)
#define FOR_LIVE_OUT(name, liveness, block) FOR_BLOCK_REGS(name, (liveness)->live_out, block)

Liveness find_liveness(const MProgram *program);

typedef struct Demand {
    int32_t regs[BANK_COUNT];
} Demand;

typedef struct Pressure {
    Demand *at; /* what each instruction needs */
    Demand peak;
} Pressure;

Pressure measure_pressure(const MProgram *program, const Liveness *liveness);

/* Returns the instructions in a new order, in which loads start as early as `limit` allows. Blocks keep their places.
 */
MInst *schedule_loads(const MProgram *program, const Liveness *liveness, const Pressure *pressure, Demand limit);

typedef struct Allocation {
    Reg *physical; /* by register; a physical one stands for itself, and no operand for REG_NULL */
    Demand used;
    Demand spilled;
} Allocation;

/* Fails, changing nothing, if the registers do not fit. */
bool allocate_registers(const MProgram *program, const Liveness *liveness, Demand limit, Allocation *result);

/* Spills until they do, and brings `liveness` up to date. */
Allocation allocate_with_spills(MProgram *program, Liveness *liveness, Demand limit);

/* The waves that a SIMD would hold. */
unsigned occupancy_with(const MProgram *program, uint32_t vgprs, uint32_t lds_bytes);

void check_allocation(const MProgram *program, const Allocation *allocation);

/* Physical instructions, with copies made real and needless branches gone. Each is tagged with its index in the
 * program. */
EmitInput finish_program(const MProgram *program, const Allocation *allocation);
