/* The last stage: from allocated instructions to machine code.
 *
 * The input has no waits, hazard fixes or hints. The emitter adds them, shortens each instruction, and resolves
 * branches. It takes no flat access, no indexed move and no computed jump, and makes every atomic coherent.
 * Pseudo instructions ask for what differs between targets, or depends on the layout:
 *
 *   P_DRAIN       imm = Drain bits. Waits until those kinds of operation have finished; free if none is pending.
 *   P_INVALIDATE  imm = CacheScope. Makes later loads see what others in that scope have released.
 *   P_WRITE_BACK  Shows finished stores to the host and other devices. Only with FEATURE_CACHE_SCOPES.
 *   P_BARRIER     The workgroup barrier. It waits for no memory: put a P_DRAIN before it.
 *   P_CONSTANT_ADDRESS  dst[0] = an SGPR pair, which gets the address of the shader's constant data. Changes SCC. */
#pragma once

#include "isa/isa.h"
#include "wavesmith_explain.h"

typedef enum Drain {
    DRAIN_LOADS = 1 << 0,  /* vector loads, samples and returning atomics */
    DRAIN_STORES = 1 << 1, /* vector stores and other atomics */
    DRAIN_LDS = 1 << 2,
    DRAIN_SCALAR = 1 << 3,
    DRAIN_EXPORTS = 1 << 4,
} Drain;

/* In CU mode a workgroup shares one cache, and needs no P_INVALIDATE. Only FEATURE_CACHE_SCOPES tells the system
 * from the device. */
typedef enum CacheScope { CACHE_SCOPE_WORKGROUP = 1, CACHE_SCOPE_DEVICE = 2, CACHE_SCOPE_SYSTEM = 3 } CacheScope;

/* A run of instructions that is entered only at its start. It may be empty. Branches (s_branch and s_cbranch_*) hold
 * the index of their target block in `imm`, and stand only at the end, one or two of them. A block that does not end
 * with s_branch or s_endpgm falls through to the next. */
typedef struct EmitBlock {
    uint32_t first, count;
} EmitBlock;

typedef enum EmitFlag {
    EMIT_ASSEMBLY = 1 << 0,      /* fill Emitted.assembly */
    EMIT_VALIDATE = 1 << 1,      /* run isa_check on every instruction, and fail with its reason */
    EMIT_NO_REORDER = 1 << 2,    /* no latency scheduling and no dual issue */
    EMIT_NO_HINTS = 1 << 3,      /* no s_delay_alu and no s_clause */
    EMIT_FORCE_WAITS = 1 << 4,   /* wait for each memory operation at once, to tell a missed wait from other faults */
    EMIT_LONG_BRANCHES = 1 << 5, /* treat every branch as out of range, to test that rare path */
    EMIT_RELEASE_VGPRS = 1 << 6, /* occupancy is short, so free the VGPRs early if stores are pending at the end */
} EmitFlag;

/* Where a VALU instruction names a destination that it partly keeps. */
enum { SRC_KEPT = 3 };

/* A branch over more than 128 KiB goes through this SGPR pair, and keeps SCC. Leave the pair unallocated in a program
 * that may come to EMIT_LONG_BRANCH_INSTS instructions. A smaller one cannot need it. */
enum { EMIT_LONG_BRANCH_SGPRS = 104, EMIT_LONG_BRANCH_INSTS = 3000 };

/* What an explanation says of the code that an instruction becomes. */
typedef struct EmitOrigin {
    ws_place place;
    ws_nesting nesting;
    uint32_t loop_depth;
} EmitOrigin;

typedef struct LiveRegs {
    uint64_t bits[REG_COUNT / 64]; /* by Reg */
} LiveRegs;

/* As a constants_offset: right after the padding. The code is then written twice. */
enum { CONSTANTS_AFTER_CODE = 1 };

typedef struct EmitInput {
    const Target *target;
    unsigned wave_size;
    uint32_t flags;          /* EmitFlag bits */
    Inst *insts;             /* reordered and rewritten in place */
    const EmitBlock *blocks; /* in layout order; the first is the entry */
    uint32_t block_count;
    int32_t constants_offset;    /* of the constant data, from the first instruction */
    ws_explanation *explanation; /* gets the instructions and blocks; or NULL */
    const EmitOrigin *origins;   /* for that, by Inst.tag */
    const LiveRegs *live_out;    /* likewise, by block */
} EmitInput;

typedef struct Emitted {
    const uint32_t *words;
    uint32_t code_bytes;   /* the instructions */
    uint32_t padded_bytes; /* with the s_code_end that must follow them */
    const char *assembly;  /* assembles to the same instructions; NULL unless asked for */
} Emitted;

/* Also sets `code_bytes` and the instruction counts of `statistics`. */
Emitted emit_program(Arena *arena, const EmitInput *input, ws_statistics *statistics);
