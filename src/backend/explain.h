/* What the back end adds to an explanation. Each function only reads the program. */
#pragma once

#include "backend/passes.h"
#include "ir/source.h"

/* Completes MProgram.locations, which selection has begun, and finds the peaks. Call it before scheduling. */
void explain_peaks(MProgram *program, const Liveness *liveness, Pressure limit, ws_explanation *explanation);

/* Lists what MProgram.spilled holds. */
void explain_spills(const MProgram *program, ws_explanation *explanation);

/* What the emitter is to say of each instruction, by its tag. Also lists the loops and calls. */
const EmitOrigin *explain_origins(const MProgram *program, ws_explanation *explanation);

ws_occupancy explain_occupancy(const MProgram *program, uint32_t vgprs);

void explain_divergence(const IrProgram *ir, ws_explanation *explanation);
