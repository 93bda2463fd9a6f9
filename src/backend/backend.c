/* The back end's pipeline: select, analyse liveness, fit into the registers, and finish. */
#include "backend/backend.h"

#include "backend/explain.h"
#include "backend/fit.h"
#include "backend/liveness/references.h"
#include "ir/workgroup.h"
#include "support/stage.h"

static uint32_t count_spilled(const MProgram *program, Bank bank)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < program->spilled.count; i++)
        count += program->vregs.items[program->spilled.items[i]].bank == bank;
    return count;
}

/* Waves that never meet may be spread out. Those that do share one CU and its cache, so barriers invalidate nothing.
 * Selection withdraws this if it finds one. */
static bool may_spread(const IrShader *shader)
{
    return stage_has(shader->stage, STAGE_DISPATCHED) && !ir_has_shared_memory(shader) &&
           ir_planned_invocations(shader) > shader->wave_size;
}

static LaunchUses launch_request(const IrProgram *ir, const BackendOptions *options, bool scratch)
{
    const IrShader *shader = ir->shader;
    LaunchUses launch = {.user_data = options->user_data, .scratch = scratch, .wgp_mode = may_spread(shader)};
    for (uint32_t i = 0; options->preload_push_constants && i < shader->arguments.fields.count; i++) {
        const ws_argument *argument = &shader->arguments.fields.items[i];
        if (argument->kind == WS_ARGUMENT_PUSH_CONSTANTS && argument->offset / 4 <= LAUNCH_PRELOAD_FIRST) {
            launch.preload_first = (uint16_t)(argument->offset / 4);
            launch.preload_dwords = (uint8_t)MIN(argument->size / 4, LAUNCH_PRELOAD_DWORDS);
        }
    }
    return launch;
}

Allocated backend_run(const IrProgram *ir, const BackendOptions *options, ws_statistics *statistics)
{
    Version version;
    Allocation allocation;
    /* Where scratch takes launch registers, a spill means starting again with them. */
    for (bool scratch = ir->shader->memory.scratch_bytes;; scratch = true) {
        MProgram selected = select_instructions(ir, options->target, launch_request(ir, options, scratch));
        mir_trace(&options->trace, "select", &selected, NULL, NULL);
        version = analyzed(selected);
        mir_trace(&options->trace, "liveness", &version.program, NULL, NULL);
        if (options->explanation)
            explain_peaks(&version.program, &version.liveness, register_limit(&selected, options),
                          options->explanation);
        allocation = fit_registers(&version, options);
        if (scratch || !version.program.scratch_bytes || target_has(options->target, FEATURE_HARDWARE_SCRATCH))
            break;
    }
    MProgram program = version.program;
    program.launch.scratch |= program.scratch_bytes > 0;
    if (program.spilled.count)
        mir_trace(&options->trace, "spill", &program, NULL, NULL);
    mir_trace(&options->trace, "schedule", &program, allocation.order, NULL);
    mir_trace(&options->trace, "allocate", &program, allocation.order, allocation.physical);
    if (options->validate)
        check_allocation(&program, &allocation);
    Allocated result = {finish_program(&program, &allocation), program.launch};

    statistics->vgprs =
        (uint32_t)MAX(allocation.used.regs[BANK_VECTOR], (int32_t)launch_vgprs(options->target, program.launch));
    statistics->sgprs = (uint32_t)MAX(allocation.used.regs[BANK_SCALAR],
                                      launch_sgprs(options->target, ir->shader->wave_size, program.launch).count);
    statistics->spilled_vgprs = count_spilled(&program, BANK_VECTOR);
    statistics->spilled_sgprs = count_spilled(&program, BANK_SCALAR);
    statistics->lds_bytes = ir->shader->memory.shared_bytes;
    statistics->scratch_bytes = program.scratch_bytes;
    statistics->waves_per_simd = occupancy_with(&program, statistics->vgprs, statistics->lds_bytes);
    if (statistics->waves_per_simd < occupancy_with(&program, 1, 0) && stage_has(ir->shader->stage, STAGE_DISPATCHED))
        result.code.flags |= EMIT_RELEASE_VGPRS;
    if (options->explanation) {
        explain_spills(&program, options->explanation);
        explain_divergence(ir, options->explanation);
        options->explanation->occupancy = explain_occupancy(&program, statistics->vgprs);
        result.code.origins = explain_origins(&program, options->explanation);
        result.code.live_out = live_at_block_ends(&program, &version.liveness, allocation.physical);
        result.code.explanation = options->explanation;
    }
    return result;
}
