/* The registers that an instruction touches: as small sets for quick tests, and as an exact list. */
#pragma once

#include "isa/isa.h"
#include "support/bits.h"

/* VGPRs 64 apart share a bit, as do SGPRs SGPR_BITS apart. So two sets that do not meet have no register in common,
 * and two that meet only may. The special registers have bits of their own. */
typedef struct RegSet {
    uint64_t sgprs, vgprs;
} RegSet;

enum { SGPR_BITS = 56, BIT_VCC = SGPR_BITS, BIT_EXEC = BIT_VCC + 2, BIT_M0 = BIT_EXEC + 2, BIT_SCC };

#define VCC_BITS (UINT64_C(3) << BIT_VCC)
#define EXEC_BITS (UINT64_C(3) << BIT_EXEC)
#define SGPR_AND_VCC_BITS ((UINT64_C(1) << BIT_EXEC) - 1)

/* By register: its bit, plus 64 for a VGPR, or NO_BIT for what no instruction can change. */
enum { NO_BIT = 128 };
extern const uint8_t register_bits[REG_COUNT];

static inline RegSet set_union(RegSet a, RegSet b)
{
    return (RegSet){a.sgprs | b.sgprs, a.vgprs | b.vgprs};
}

static inline uint64_t sets_meet(RegSet a, RegSet b)
{
    return (a.sgprs & b.sgprs) | (a.vgprs & b.vgprs);
}

/* Unused slots must hold valid operand codes. Implied registers are included, but not the EXEC that every vector
 * instruction reads. */
void find_register_sets(const Isa *isa, const Inst *inst, RegSet *reads, RegSet *writes);

typedef struct RegRange {
    Reg first, end;
} RegRange;

/* What an instruction or dual pair reads, then what it writes. SCC is left out. */
typedef struct RegList {
    unsigned reads, count;
    RegRange ranges[IMAGE_MAX_ADDRESSES + 12];
} RegList;

void list_registers(const Isa *isa, const Inst *inst, RegList *list);
