/* Follows the reference counts of liveness.h, to say which registers are live where. Only explanations ask. */
#pragma once

#include "backend/passes.h"

/* By virtual register: not zero if it is live just before the instruction at `position`, in the unscheduled order. */
const uint32_t *references_before(const MProgram *program, const Liveness *liveness, uint32_t position);

/* By block: the physical registers that are live at its end. No order of its instructions changes those. */
const LiveRegs *live_at_block_ends(const MProgram *program, const Liveness *liveness, const Reg *physical);
