/* What the emitter's passes share: each instruction with the registers that it touches and the fixes that it needs. */
#pragma once

#include "backend/emit/emit.h"
#include "backend/emit/registers.h"
#include "isa/waits.h"

/* Targets without split counters count samples as loads, and scalar loads with the LDS. */
typedef enum Counter {
    COUNTER_LOAD,
    COUNTER_SAMPLE,
    COUNTER_BVH,
    COUNTER_STORE,
    COUNTER_LDS,
    COUNTER_SCALAR,
    COUNTER_EXPORT,
    COUNTER_COUNT
} Counter;

enum { NO_WAIT = 0xff };

/* What goes in front of an instruction. */
typedef enum Fix {
    FIX_WAIT = 1 << 0, /* `Step.wait` is valid */
    FIX_RELEASE_VGPRS = 1 << 1,
    FIX_NOPS = 1 << 2,
    FIX_VECTOR_NOP = 1 << 3,
    FIX_SELF_MOVE = 1 << 4,    /* of src[0] */
    FIX_SCALAR_WAITS = 1 << 5, /* within a pseudo instruction's sequence, wait for each scalar write */
    FIXES_OF_WAITS = FIX_WAIT | FIX_RELEASE_VGPRS,
} Fix;

/* One instruction, or one dual pair. */
typedef struct Step {
    RegSet reads, writes;
    Inst *inst;
    uint16_t op;
    uint8_t op_class;            /* OpClass */
    uint8_t fixes;               /* Fix bits */
    uint16_t dependencies;       /* the DEPENDENCY_ fields to wait for */
    uint8_t delays[2];           /* for s_delay_alu; 0 is none */
    uint8_t wait[COUNTER_COUNT]; /* how many operations may remain, or NO_WAIT */
    bool can_pair : 1;
    bool is_fence : 1;          /* nothing passes it */
    bool concerns_counters : 1; /* whatever its registers are */
} Step;

typedef struct StepBlock {
    Step *steps;
    uint32_t count;
    uint32_t successor_count;
    uint32_t successors[3];
    bool is_loop_head;
} StepBlock;

typedef struct Program {
    Arena *arena, *scratch; /* for the results, and for all else */
    Isa isa;
    uint32_t flags; /* EmitFlag bits */
    StepBlock *blocks;
    uint32_t block_count, step_count;
    uint32_t classes;  /* a bit for each OpClass that occurs */
    uint32_t op_flags; /* every OpFlag that does */
    bool uses_scratch, dual_issue, explained;
} Program;

/* LDS, vector memory and exports. They start only once every earlier VALU result is written. */
static inline bool waits_for_valu(OpClass op_class)
{
    return op_class >= CLASS_LDS && op_class != CLASS_PARAM;
}

static inline bool is_trans(OpClass op_class)
{
    return op_class == CLASS_TRANS || op_class == CLASS_DOUBLE_TRANS;
}

/* A forward analysis over the paths that the wave can execute. */
typedef struct Flow {
    /* Decides a block's fixes afresh from its entry state, and leaves its exit state in the context. */
    void (*walk)(void *context, uint32_t block);
    /* Widens a block's entry state to cover that exit state. Returns whether it changed. */
    bool (*join)(void *context, uint32_t block, bool is_first);
} Flow;

/* Walks blocks, and loops again, until no entry state changes. */
void solve_flow(const Program *program, Flow flow, void *context);

/* The passes, in order. */
Program prepare_program(Arena *arena, const EmitInput *input);
void schedule_steps(Program *program);
void place_waits(Program *program);
void fix_hazards(Program *program);

typedef struct Code {
    uint32_t *words;
    uint32_t word_count, padded_count;
    uint32_t *block_starts; /* in words */
    uint32_t *step_ends;    /* likewise, for all steps in order; NULL unless the program is `explained` */
} Code;

Code write_code(const Program *program, int32_t constants_offset, ws_statistics *statistics);
char *list_code(const Program *program, const Code *code);
void describe_code(const Program *program, const Code *code, const EmitInput *input);
