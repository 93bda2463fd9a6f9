/* Finds the VALU instructions that would stall on a recent ALU result, for s_delay_alu to name.
 *
 * It is only a hint, so one walk in layout order serves, whatever the branches. */
#pragma once

#include "backend/emit/program.h"

typedef struct Producer {
    uint32_t ready_at;
    uint16_t unit;   /* DELAY_VALU, DELAY_TRANS or DELAY_SALU */
    uint16_t serial; /* among that unit's instructions */
} Producer;

typedef struct Delays {
    uint32_t now;
    uint16_t valus, trans;
    Producer producers[REG_COUNT];
} Delays;

/* Up to two DELAY_ values; 0 is none. */
typedef struct Delay {
    uint8_t first, second;
} Delay;

/* Returns what `step` should wait for, and takes note of its results. `delays` starts as zeros. */
Delay delay_for(Delays *delays, const Program *program, const Step *step);
