/* The checker's state. Each probe takes one tick of a clock, and workgroups run one after another, so the time of an
 * access also tells its workgroup, and its command. */
#pragma once

#include "sim/check/hooks.h"
#include "wavesmith.h"

/* Not a number as a float, or as two halves. */
#define POISON UINT32_C(0xffb5fda7)

/* ---- Shadow memory (shadow.c) ---- */

/* A hash table, whose values are from malloc and belong to it. */
typedef struct Table {
    struct Entry *entries;
    size_t count, capacity;
} Table;

/* The value of a key, which if it is new is `size` bytes of zeros. NULL if the host has no memory left. */
void *sim_table_value(Table *table, uint64_t key, size_t size);
void sim_clear_table(Table *table);

enum { SITE_BITS = 18, CELL_VISITS = 4 };

/* An access to some bytes of a dword. It is unused if they are none. */
typedef struct Visit {
    uint32_t time;
    uint32_t site : SITE_BITS, invocation : 10, bytes : 4;
} Visit;

/* What is remembered of a dword. */
typedef struct Cell {
    Visit visits[CELL_VISITS];
    uint8_t value[4]; /* as probes last stored it */
    uint8_t written;  /* bits for the bytes */
    uint8_t echoes;   /* bits for the visits that read what their own invocation had stored */
} Cell;

Cell *sim_find_cell(struct BugChecker *checker, Table *shadow, uint64_t dword);
/* NULL if nothing near it has been touched. */
const Cell *sim_peek_cell(const Table *shadow, uint64_t dword);

/* ---- Places and times ---- */

/* An instruction that accesses memory, a barrier, or a pipeline's FixedUse. */
typedef struct Site {
    uint32_t number; /* from 1 */
    uint64_t code, offset;
    Probe probe;
    bool is_probed, is_internal; /* the second: of the driver's own work */
    const char *object;          /* of a FixedUse, which has no code */
    char pipeline[32], stage[16];
} Site;

/* What a barrier may order. The last stands for any memory, to tell a barrier that is too weak from none. */
typedef enum Memory { MEMORY_SHARED, MEMORY_GLOBAL, MEMORY_ANY, MEMORY_COUNT } Memory;

/* Each time says that the wave's accesses before it have come so far. */
typedef struct WaveClocks {
    uint32_t fenced[MEMORY_COUNT];
    uint32_t met[MEMORY_COUNT];           /* to the wave's own lanes */
    uint32_t published[MEMORY_COUNT];     /* past an atomic, to whoever reads one later */
    uint32_t at_barrier[2][MEMORY_COUNT]; /* by the parity of its number, as a wave may be one ahead of another */
    uint32_t barriers;
    uint64_t members; /* the lanes that must come to each barrier */
} WaveClocks;

typedef struct GroupClocks {
    uint32_t start;
    uint32_t fenced, published; /* for the device, by any of its waves; and past an atomic after that */
    uint32_t id[3];
} GroupClocks;

enum { MAX_GROUP_WAVES = 32 };

/* Of the workgroup that is running. */
typedef struct Workgroup {
    WaveClocks waves[MAX_GROUP_WAVES];
    uint32_t acquired; /* the time of its last atomic */
    uint32_t barriers; /* that its foremost wave has come to */
    const Site *barrier;
    bool has_diverged;
} Workgroup;

/* What a wave's probes have said of its next access: rows of lanes. */
typedef struct Operands {
    uint32_t value[4][ROW], descriptor[8][ROW];
} Operands;

typedef struct BugChecker {
    pthread_mutex_t lock; /* recursive, and held for a command */
    int file;
    struct json_t *reported;
    bool is_exhausted; /* the host's memory or the sites' numbers have run out, and the next probe must fault */
    Cell spare;        /* serves until then */
    uint32_t time;
    Table global; /* the shadow of device memory, since the last pipeline barrier */
    Table sites;
    const Site **numbered;
    uint32_t site_count;

    uint32_t command_depth, command_start;
    const Site *fixed_site; /* the last that the command has used */
    GroupClocks *groups;
    size_t group_count;

    const Run *run;
    uint64_t code;        /* its name */
    uint64_t group_index; /* UINT64_MAX before the first */
    Workgroup group;
    Table local, own; /* shadows: of what the workgroup shares, and of its invocations' variables */
    Table repeated;   /* by dword and invocation, the stores whose value another has stored again */
    Operands operands[MAX_GROUP_WAVES];
} BugChecker;

/* ---- Checks ---- */

/* checker.c: advances the clock, and finds the step's site. */
const Site *sim_enter_site(Wave *wave, const Step *step, Probe probe, bool is_probed);
/* If it is new, it has only its number and pipeline. NULL if the checker is exhausted. */
Site *sim_find_site(BugChecker *checker, uint64_t key, const char *pipeline);

/* barriers.c */
void sim_check_barrier(Wave *wave, const Site *site, uint32_t bits);
void sim_check_attendance(BugChecker *checker);

/* races.c. One lane's access, or one of the hardware's own. */
typedef struct Access {
    Wave *wave; /* NULL for the second */
    const Site *site;
    uint32_t invocation;
    uint64_t place; /* a host address, or a place in the workgroup's shadow */
    uint32_t bytes;
    uint8_t value[16];
    uint32_t offset;   /* in its buffer, payload or workgroup memory; or which vertex or element */
    uint32_t texel[3]; /* of an image */
} Access;

/* Reports the earlier accesses that it races with, and records it. Returns whether all its bytes had been written. */
bool sim_check_races(BugChecker *checker, const Access *access);
/* For a read of device memory that ends before any later command begins: only reports earlier commands' writes. */
void sim_check_prompt_read(BugChecker *checker, const Access *access);
void sim_synchronise_by_atomic(BugChecker *checker, const Wave *wave, uint32_t flags);

/* texels.c: gives the access its place, size and value in memory. False if it is out of bounds. */
bool sim_locate_texel(const BugChecker *checker, Access *access, const uint32_t address[4], uint64_t lane);

/* findings.c. One side of a finding. */
typedef struct Side {
    const Site *site;
    uint32_t invocation;
    const GroupClocks *group; /* NULL in an earlier command, or outside shaders */
} Side;

typedef enum Bug { BUG_RACE, BUG_MISSING_BARRIER, BUG_OUT_OF_BOUNDS, BUG_UNINITIALISED, BUG_DIVERGENT_BARRIER } Bug;

/* Once for each kind and pair of sites. `earlier` may have no site. */
void sim_report_bug(BugChecker *checker, Bug bug, Side side, Side earlier, const char *format, ...)
    __attribute__((format(printf, 5, 6)));

static inline uint32_t invocation_of(const Wave *wave, uint64_t lane)
{
    return (uint32_t)(wave->index * wave->lane_mode.lanes + lane);
}

static inline GroupClocks *present_group(const BugChecker *checker)
{
    return &checker->groups[checker->group_count - 1];
}

static inline Side present_side(const BugChecker *checker, const Site *site, uint32_t invocation)
{
    return (Side){site, invocation, present_group(checker)};
}

/* Whether that is the name of the driver's own copies, fills and clears. */
static inline bool is_internal(const char *pipeline)
{
    return pipeline && strcmp(pipeline, "internal") == 0;
}

static inline bool has_workgroups(const Site *site)
{
    return site->is_probed && (site->probe.stage == WS_STAGE_COMPUTE || site->probe.stage == WS_STAGE_TASK ||
                               site->probe.stage == WS_STAGE_MESH);
}
