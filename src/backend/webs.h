/* Live ranges, and the webs that coalescing makes of them. A web is a tuple together with all that shares its
 * registers; it is allocated or spilled as a whole.
 *
 * Instruction i reads at position 2i and writes at 2i + 1. */
#pragma once

#include "backend/passes.h"

typedef struct Segment {
    uint32_t start, end; /* end is exclusive */
    uint32_t next;       /* by ascending start; 0 ends the list */
    uint32_t reg;
    uint32_t copy_of, copy_end; /* up to copy_end it holds the same value as this other register, if not 0 */
} Segment;

typedef struct Webs {
    VECTOR(Segment) segments;
    uint32_t *ranges;      /* by register: its first segment. After coalescing only leaders have any */
    uint32_t *leaders;     /* by register: the one that stands for its dword of the web */
    uint32_t *partners[2]; /* by register, or 0: the addend of its FMA, and the end of its chain of FMAs */
    Reg *fixed;            /* by a tuple's first register: where the hardware puts it, or REG_NULL */
} Webs;

/* With `spilling`, pinned registers stay apart from those that may be spilled. */
Webs build_webs(const MProgram *program, const Liveness *liveness, bool spilling);

/* Fills `result->physical` with registers below `limit`. With no `failed`, stops at the first that finds none.
 * Otherwise the webs that are dearest to spill choose first, and the leaders of those that find none are added to that
 * bit set. */
bool assign_registers(const MProgram *program, const Webs *webs, Demand limit, uint64_t *failed, Allocation *result);
