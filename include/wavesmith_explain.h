/* What a compile with WS_EXPLAIN tells of its code, for tools that help to tune a shader. Asking changes no code.
 *
 * Lines and names come from the module's debug instructions; all else is there without them. Every string from the
 * module may hold any bytes, so escape it. */
#ifndef WAVESMITH_EXPLAIN_H
#define WAVESMITH_EXPLAIN_H

#include "wavesmith.h"

typedef struct ws_source_file {
    const char *name;
    const char *const *lines; /* line N is lines[N - 1], without its ending; or NULL if the module lacks it */
    size_t line_count;
} ws_source_file;

typedef struct ws_place {
    uint32_t file; /* an index into ws_explanation.files */
    uint32_t line; /* from 1. With 0 the place is unknown, and so is the file */
} ws_place;

typedef struct ws_instruction {
    const char *text;
    uint32_t offset;       /* in bytes */
    ws_place place;        /* a wait or hint has that of the instruction that needs it; a dual pair, one of its two */
    uint32_t vgprs, sgprs; /* that are live after it, in the finished code, or that it writes */
    /* Modelled, for one wave alone that runs the code from top to bottom: issuing it, and before that waiting for its
     * operands. Other waves can work during a stall. */
    uint32_t issue_cycles, stall_cycles;
} ws_instruction;

typedef struct ws_block {
    const char *label;     /* as branches name it, or NULL */
    uint32_t first, count; /* of the instructions */
    uint32_t loop_depth;
    uint32_t successor_count;
    uint32_t successors[3]; /* the blocks that the wave may go on to */
} ws_block;

/* The registers that hold what one line computed for one variable. */
typedef struct ws_value {
    const char *name; /* NULL for an intermediate result */
    ws_place place;
    uint32_t registers;
} ws_value;

/* One kind of register. */
typedef struct ws_pressure {
    uint32_t peak;                  /* the most that are live at once, before any scheduling or spilling */
    uint32_t limit;                 /* past which values are spilled */
    ws_place place;                 /* where the peak is first reached */
    const ws_value *live, *spilled; /* the largest first */
    size_t live_count, spilled_count;
} ws_pressure;

typedef enum ws_array_cause {
    WS_ARRAY_INDEXED,      /* it has an index that is not constant, and is too large for selects */
    WS_ARRAY_TOO_LARGE,    /* for registers, however it is indexed */
    WS_ARRAY_NOT_PROMOTED, /* the pass is switched off or gave up, or an access is misaligned */
} ws_array_cause;

/* A variable in scratch memory. */
typedef struct ws_scratch_array {
    const char *name; /* or NULL */
    uint32_t bytes;
    ws_array_cause cause;
    ws_place place; /* of the first access, or for WS_ARRAY_INDEXED of the first with such an index */
} ws_scratch_array;

/* A branch that lanes may take differently, or a loop that they may leave on different trips. */
typedef struct ws_divergence {
    ws_place place;
    bool is_loop;
} ws_divergence;

/* A shader with no more than `next_vgprs` and `next_lds_bytes` would have `next_waves` on each SIMD. Whichever of the
 * two it now exceeds limits its occupancy. All three are 0 if it has all the waves that its workgroup size allows. */
typedef struct ws_occupancy {
    uint32_t most_waves; /* that a SIMD can hold of any shader */
    uint32_t next_waves, next_vgprs, next_lds_bytes;
} ws_occupancy;

/* Calls and loops are numbered from 1, each after the one around it. The number 0 stands for none. */

/* One inlined copy of a function. */
typedef struct ws_call {
    const char *name; /* or NULL */
    ws_place place;   /* of the call */
    uint32_t parent;
} ws_call;

enum { WS_MOST_COUNTED_TRIPS = 1 << 17 };

/* A loop that is not unrolled. */
typedef struct ws_loop {
    ws_place place;
    uint32_t trips; /* the most that a wave makes each time, up to WS_MOST_COUNTED_TRIPS; 0 if that is unknown */
    uint32_t parent;
} ws_loop;

/* The innermost of each around an instruction. */
typedef struct ws_nesting {
    uint32_t call, loop;
} ws_nesting;

typedef struct ws_explanation {
    const ws_source_file *files;
    size_t file_count;
    const ws_instruction *instructions;
    size_t instruction_count;
    const ws_block *blocks; /* in the order of the code; the first is the entry */
    size_t block_count;
    const ws_scratch_array *arrays;
    size_t array_count;
    const ws_divergence *divergences; /* in the order of the code */
    size_t divergence_count;
    ws_pressure vgprs, sgprs;
    ws_occupancy occupancy;
    /* Since 0.2 */
    const ws_nesting *nestings; /* by instruction */
    const ws_call *calls;
    size_t call_count;
    const ws_loop *loops;
    size_t loop_count;
} ws_explanation;

#endif
