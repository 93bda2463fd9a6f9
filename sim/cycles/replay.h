/* The hardware on which traces are replayed: one CU, or in WGP mode two, with a share of the chip's caches.
 *
 * Instructions issue in the order of time. So a unit needs only the time at which it is next free, and an
 * instruction's completion is known as it issues. Nothing depends on who compiled the code, or for which stage. */
#pragma once

#include "sim/cycles/cache.h"
#include "sim/wave.h"

typedef uint64_t Time;

enum {
    SIMDS_IN_CU = 2,
    MAX_CUS = 2,
    MAX_SIMDS = MAX_CUS * SIMDS_IN_CU,
    MAX_SLOTS = MAX_SIMDS * TARGET_WAVES_PER_SIMD,
    VGPR_BANKS = 4,
    VALU_SOURCES = 3,
    QUEUE_DEPTH = 8, /* of a SIMD's requests to LDS, and of those to memory */
    HISTORY = NO_WAIT + 1,
    ATOMIC_LINES = 256,
    CODE_LINE_BYTES = 64,
    LAST_LEVEL_LATENCY = 390,
};

/* When each of the latest operations of one kind completes. */
typedef struct History {
    uint32_t count;
    Time times[HISTORY];
} History;

/* Of the operation that has `later` ones after it; 0 if there is none. */
static inline Time history_time(const History *history, unsigned later)
{
    return later < history->count ? history->times[(history->count - 1 - later) % HISTORY] : 0;
}

static inline void history_add(History *history, Time time)
{
    history->times[history->count++ % HISTORY] = time;
}

/* What a wave's ALU instructions have under way. */
typedef struct Scoreboard {
    Time written[REG_COUNT]; /* when an ALU can have the value */
    Time settled[REG_V0];    /* when the rest of the SIMD can */
    bool from_valu[REG_V0];
    History valu, trans; /* the first has all but the second's */
    uint32_t trans_mask; /* which of the latest of both were transcendental, from bit 0 back */
    Time salu_start;
    Time vgprs_settled, valu_sgprs_settled, salu_sgprs_settled, sources_read;
    uint8_t delays[2], second_delay_in; /* of s_delay_alu: for the next instruction, and a later one */
} Scoreboard;

/* A resident wave. */
typedef struct Slot {
    const Step *step; /* the next to issue; NULL when it has ended */
    Time ready;
    uint64_t rank; /* the lowest goes first: by priority, then by age */
    Port port;
    bool signalled, at_barrier;
    bool makes_room; /* it has freed its VGPRs, so another wave can start while its stores are on their way */
    uint8_t halves, lines_ahead;
    struct Simd *simd;
    struct Team *team;
    const Trace *trace;
    uint32_t block, event;
    uint64_t code_line;
    History counters[COUNTER_COUNT];
    Scoreboard board;
} Slot;

/* A resident workgroup. */
typedef struct Team {
    Slot *slots;
    uint32_t serial; /* in the order of launch */
    uint32_t live, signalled;
    uint32_t instructions;
    Time start, released; /* the second, from the last barrier */
} Team;

typedef struct Simd {
    Slot *slots[TARGET_WAVES_PER_SIMD * MAX_SIMDS];
    uint32_t slot_count;
    struct ComputeUnit *cu;
    Slot *next; /* to issue, at `next_time`; NULL if none can */
    Time next_time;
    Time port_free[PORT_COUNT];
    Time bank_free[VGPR_BANKS], lds_return_free;
    const Slot *operand_owner;
    Reg operands[VALU_SOURCES][VGPR_BANKS]; /* the source caches */
    History lds_queue, memory_queue;        /* when each request starts */
} Simd;

typedef enum Level { LEVEL_L1, LEVEL_L2, LEVEL_LAST, LEVEL_COUNT } Level;

typedef struct ComputeUnit {
    Cache l0;
    Time lds_free, l0_free;
    double link_free[LEVEL_COUNT];
} ComputeUnit;

typedef struct AtomicLine {
    uint64_t address;
    uint32_t group; /* of the sample */
    bool contended; /* another one uses it too */
    Time free;
} AtomicLine;

/* Workgroups are counted in the order of launch. */
typedef struct Plan {
    uint32_t resident;
    uint32_t first_measured, awaited; /* the replay lasts until all below the second have ended */
    uint32_t launch_limit;
    uint32_t busy_units; /* how many of the chip's CUs or WGPs do likewise */
    bool is_steady;      /* other workgroups came before these, and more will follow */
} Plan;

typedef struct Replay {
    const Run *run;
    Plan plan;
    bool awaits_vgprs; /* the next workgroup can start as soon as one frees them */
    uint32_t simd_count, launched, finished;
    double line_cycles[LEVEL_COUNT], fetches_owed;
    Time now;
    uint64_t instructions;
    uint64_t measured_cycles, measured_instructions; /* summed over the lives of those workgroups */
    sim_timing totals;
    struct Blame *blame; /* NULL unless this replay is for a profile */
    Cache code, scalars, shared[LEVEL_LAST];
    AtomicLine atomics[ATOMIC_LINES];
    ComputeUnit cus[MAX_CUS];
    Simd simds[MAX_SIMDS];
    Team teams[MAX_SLOTS];
    Slot slots[];
} Replay;

/* ---- blame.c: for a profile, which instruction each cycle is owed to ---- */

/* NULL when out of memory. */
struct Blame *sim_create_blame(const Replay *replay);
void sim_blame_stall(Replay *replay, const Slot *slot, sim_stall cause, Time cycles);
/* The stalls that follow, up to sim_blame_nobody, are for the operation of this counter with `later` ones after it. */
void sim_blame_operation(Replay *replay, const Slot *slot, Counter counter, unsigned later);
void sim_blame_nobody(Replay *replay);
/* After the slot's instruction has issued, and before its counters rise. */
void sim_blame_issue(Replay *replay, const Slot *slot, Time done);
/* Puts the cycles and stalls in the run's tally. The result's figures must be known. */
void sim_settle_blame(Replay *replay);

/* Every lost cycle is counted here, with the slot whose current instruction meets it. */
static inline void charge(Replay *replay, const Slot *slot, sim_stall cause, Time cycles)
{
    replay->totals.stalls[cause] += cycles;
    if (replay->blame && cycles)
        sim_blame_stall(replay, slot, cause, cycles);
}

static inline void stall_until(Replay *replay, Slot *slot, Time time, sim_stall cause)
{
    if (time > slot->ready) {
        charge(replay, slot, cause, time - slot->ready);
        slot->ready = time;
    }
}

/* A wave64 skips a half with no lanes, unless it writes a lane mask. */
static inline unsigned passes_of(const Slot *slot)
{
    const OpInfo *info = step_info(slot->step);
    return 1 + (slot->step->cost.two_passes &&
                (slot->halves == 2 || info->dst[0] == OPERAND_MASK || info->dst[1] == OPERAND_MASK));
}

/* ---- replay.c ---- */

void sim_replay(Replay *replay);

/* ---- alu.c ---- */

/* Holds the slot's instruction back for the dependencies that stop only its own wave. */
void sim_await_operands(Replay *replay, Slot *slot);
void sim_issue_alu(Replay *replay, Slot *slot);

/* ---- memory.c ---- */

/* `load` is the part of the chip that is busy. Returns false when out of memory. */
bool sim_create_caches(Replay *replay, double load);
void sim_free_caches(Replay *replay);

/* Puts a wave's code in the caches, and perhaps its constants, as an earlier wave would have. */
void sim_warm_caches(Replay *replay, const Trace *trace, bool constants);

/* Starts to fetch as much code as the launch asks for. */
void sim_prefetch_code(Replay *replay);

/* Holds the slot's instruction back until it has been fetched. */
void sim_await_code(Replay *replay, Slot *slot);

/* Each returns when the instruction completes. */
Time sim_issue_scalar_load(Replay *replay, const Slot *slot, const Event *event);
Time sim_issue_lds(Replay *replay, Slot *slot, const Event *event);
Time sim_issue_vector_memory(Replay *replay, Slot *slot, const Event *event);
