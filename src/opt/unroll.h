/* The two halves of the `unroll` pass: unroll_benefit.c finds what each loop would gain, and unroll.c decides. */
#pragma once

#include "opt/trip_count.h"

enum { MAX_EXITS = 3 };

/* Which of the loops around a value it is computed from, a bit for each depth. */
typedef uint32_t Dependence;
enum { DEEPEST_DEPENDENCE = 30, DEPENDS_ON_DATA = 1 << DEEPEST_DEPENDENCE };

typedef struct Decision {
    LoopExit exit;
    Trips trips;
} Decision;

/* What a trip is spared if its loop is unrolled, in instructions or their worth. */
typedef struct Saving {
    uint32_t all;
    uint32_t floats; /* Most chips do these on the vector unit. Integer work on counters runs beside it, for free */
} Saving;

typedef struct Loop {
    IrValue opener;
    LoopExit exits[MAX_EXITS];
    unsigned exit_count;
    Decision surveyed;
    uint32_t size; /* of a trip, with the loops inside it unrolled where they will be */
    Saving saved;
    Saving saved_outside;    /* the part that needs a loop around it unrolled too */
    uint32_t open_ifs;       /* during the survey */
    IrValue skippable_until; /* during the survey: a break may pass over all before this */
    bool loads, stores, samples, branches, has_barrier, unrolls;
    bool has_loop;      /* that stays */
    bool has_triangle;  /* a loop whose trips can be counted once this one is unrolled */
    bool indexes_local; /* unrolling makes an index constant */
    bool frees_scratch; /* of a local that is too large for selects */
} Loop;

typedef struct Unroller {
    VECTOR(Loop) loops; /* the first stands for the program */
    uint32_t *number;   /* of each loop's opener */
    Dependence *dependences;
    uint32_t copied;
    VECTOR(IrValue) next_values;
} Unroller;

static inline Loop *loop_at(const Unroller *u, IrValue opener)
{
    return &u->loops.items[u->number[opener]];
}

static inline void add_saving(Saving *total, Saving more)
{
    total->all += more.all;
    total->floats += more.floats;
}

/* Sets `dependences`, and what each loop would save by itself. */
void find_benefits(const Replay *r, Unroller *u);

/* For each local, whether the loops that unroll leave all its indices constant. */
const bool *find_locals_made_constant(const Replay *r, const Unroller *u);
