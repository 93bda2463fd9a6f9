/* The back end's pipeline, and the choice of how many registers to use.
 *
 * The unscheduled program's pressure sets the occupancy to aim for. Scheduling may use what that leaves over, and gives
 * some of it back if allocation then fails. Spilling comes only when the registers run out altogether. */
#include "backend/backend.h"

#include "backend/explain.h"
#include "ir/workgroup.h"

/* Room for tuples that do not pack perfectly. */
enum { SGPR_SLACK = 16, VGPR_SLACK = 2 };
enum { SCHEDULE_ATTEMPTS = 3 };

unsigned occupancy_with(const MProgram *program, uint32_t vgprs, uint32_t lds_bytes)
{
    const IrShader *shader = program->shader;
    unsigned waves = target_waves_for_vgprs(program->isa.target, shader->wave_size, vgprs);
    return target_waves_for_workgroup(waves, shader->wave_size, ir_planned_invocations(shader), lds_bytes,
                                      program->launch.wgp_mode);
}

static unsigned occupancy(const MProgram *program, int32_t vgprs)
{
    return occupancy_with(program, (uint32_t)MAX(vgprs, 1), program->shader->shared_bytes);
}

static Demand register_limit(const MProgram *program, const BackendOptions *options)
{
    unsigned wave_size = program->isa.wave_size;
    uint32_t vgprs = target_vgprs_for_waves(
        options->target, wave_size,
        target_min_waves(wave_size, ir_planned_invocations(program->shader), program->launch.wgp_mode));
    /* Any program may grow past a short branch's reach once it spills. */
    uint32_t sgprs = EMIT_LONG_BRANCH_SGPRS;
    return (Demand){{[BANK_SCALAR] = (int32_t)(options->max_sgprs ? MIN(options->max_sgprs, sgprs) : sgprs),
                     [BANK_VECTOR] = (int32_t)(options->max_vgprs ? MIN(options->max_vgprs, vgprs) : vgprs)}};
}

/* The most VGPRs that cost no more occupancy than `vgprs` do. */
static int32_t free_vgprs(const MProgram *program, int32_t vgprs, Demand limit)
{
    unsigned waves = MAX(occupancy(program, vgprs), 1);
    return MIN((int32_t)target_vgprs_for_waves(program->isa.target, program->isa.wave_size, waves),
               limit.regs[BANK_VECTOR]);
}

/* Schedules for `vgprs`, and more timidly each time that the result needs more. Fails if it always does. */
static bool schedule_and_allocate(MProgram *program, const Liveness *liveness, const Pressure *pressure, Demand limit,
                                  int32_t vgprs, Allocation *result)
{
    MInst *unscheduled = program->insts.items;
    Demand aim = {{[BANK_SCALAR] = limit.regs[BANK_SCALAR] - SGPR_SLACK, [BANK_VECTOR] = vgprs - VGPR_SLACK}};
    Demand unlimited = {{[BANK_SCALAR] = limit.regs[BANK_SCALAR], [BANK_VECTOR] = TARGET_VGPRS}};
    for (int32_t attempt = 1; attempt <= SCHEDULE_ATTEMPTS; attempt++) {
        Allocation allocation = {.spilled = result->spilled};
        ArenaMark mark = arena_mark(program->arena);
        program->insts.items = schedule_loads(program, liveness, pressure, aim);
        bool fits = allocate_registers(program, liveness, unlimited, &allocation);
        int32_t excess = allocation.used.regs[BANK_VECTOR] - vgprs;
        if (fits && excess <= 0) {
            *result = allocation;
            return true;
        }
        program->insts.items = unscheduled;
        arena_rewind(program->arena, mark);
        aim.regs[BANK_SCALAR] -= fits ? 0 : SGPR_SLACK;
        aim.regs[BANK_VECTOR] -= excess > 0 ? attempt * (excess + VGPR_SLACK) : 0;
    }
    return false;
}

/* Takes a version with rematerialised values, if that gains waves or fits where the program did not. */
static bool remake_and_allocate(MProgram *program, Liveness *liveness, Demand limit, bool fits, Allocation *allocation)
{
    unsigned waves = fits ? occupancy(program, allocation->used.regs[BANK_VECTOR]) : 0;
    if (waves == occupancy(program, 1))
        return false;
    ArenaMark mark = arena_mark(program->arena);
    MProgram remade;
    Liveness remade_liveness;
    Allocation remade_allocation = {0};
    bool gains = remake_distant_values(program, &remade);
    if (gains) {
        remade_liveness = find_liveness(&remade);
        gains = allocate_registers(&remade, &remade_liveness, limit, &remade_allocation) &&
                occupancy(program, remade_allocation.used.regs[BANK_VECTOR]) > waves;
    }
    if (!gains) {
        arena_rewind(program->arena, mark);
        return false;
    }
    *program = remade;
    *liveness = remade_liveness;
    *allocation = remade_allocation;
    return true;
}

/* Where this is wrong, spilling finds that it has nothing to do. */
static bool is_hopeless(Demand peak, Demand limit)
{
    return peak.regs[BANK_SCALAR] > 2 * limit.regs[BANK_SCALAR] || 2 * peak.regs[BANK_VECTOR] > 3 * TARGET_VGPRS;
}

static Allocation fit_registers(MProgram *program, const BackendOptions *options)
{
    Demand limit = register_limit(program, options);
    Liveness liveness = find_liveness(program);
    Allocation allocation = {0};
    if (!options->schedule)
        return allocate_registers(program, &liveness, limit, &allocation)
                   ? allocation
                   : allocate_with_spills(program, &liveness, limit);

    Pressure pressure = measure_pressure(program, &liveness);
    int32_t vgprs = free_vgprs(program, 1, limit);
    bool light = pressure.peak.regs[BANK_VECTOR] <= vgprs && pressure.peak.regs[BANK_SCALAR] <= limit.regs[BANK_SCALAR];
    if (light && schedule_and_allocate(program, &liveness, &pressure, limit, vgprs, &allocation))
        return allocation;

    /* Pressure counts both sides of a copy, so only an allocation tells what a heavy program really needs. */
    bool fits = !is_hopeless(pressure.peak, limit) && allocate_registers(program, &liveness, limit, &allocation);
    bool remade = remake_and_allocate(program, &liveness, limit, fits, &allocation);
    if (!fits && !remade) {
        allocation = allocate_with_spills(program, &liveness, limit);
        uint32_t count = program->insts.count;
        remove_dead_code(program);
        if (program->insts.count < count)
            liveness = find_liveness(program);
    }
    if (!fits || remade)
        pressure = measure_pressure(program, &liveness);
    int32_t needed = free_vgprs(program, allocation.used.regs[BANK_VECTOR], limit);
    if (!light || !fits || remade || needed > vgprs)
        schedule_and_allocate(program, &liveness, &pressure, limit, needed, &allocation);
    return allocation;
}

/* Waves that never meet may be spread out. Those that do share one CU and its cache, so barriers invalidate nothing. */
static bool may_spread(const IrProgram *ir)
{
    bool apart = !ir_has_shared_memory(ir->shader) && ir_planned_invocations(ir->shader) > ir->shader->wave_size;
    for (IrValue value = 1; apart && value < ir->count; value++)
        apart = ir->nodes[value].op != IR_BARRIER;
    return apart;
}

static LaunchUses launch_request(const IrProgram *ir, const BackendOptions *options, bool scratch)
{
    const IrShader *shader = ir->shader;
    LaunchUses launch = {.scratch = scratch, .wgp_mode = may_spread(ir)};
    for (uint32_t i = 0; options->preload_push_constants && i < shader->arguments.count; i++) {
        const ws_argument *argument = &shader->arguments.items[i];
        if (argument->kind == WS_ARGUMENT_PUSH_CONSTANTS && argument->offset / 4 <= LAUNCH_PRELOAD_FIRST) {
            launch.preload_first = (uint16_t)(argument->offset / 4);
            launch.preload_dwords = (uint8_t)MIN(argument->size / 4, LAUNCH_PRELOAD_DWORDS);
        }
    }
    return launch;
}

Allocated backend_run(const IrProgram *ir, const BackendOptions *options, ws_statistics *statistics)
{
    MProgram program;
    Allocation allocation;
    /* Where scratch takes launch registers, a spill means starting again with them. */
    uint32_t own_scratch = ir->shader->scratch_bytes;
    for (bool scratch = own_scratch;; scratch = true) {
        ir->shader->scratch_bytes = own_scratch;
        program = select_instructions(ir, options->target, launch_request(ir, options, scratch));
        remove_dead_code(&program);
        if (options->explanation)
            explain_peaks(&program, register_limit(&program, options), options->explanation);
        allocation = fit_registers(&program, options);
        if (scratch || !ir->shader->scratch_bytes || target_has(options->target, FEATURE_HARDWARE_SCRATCH))
            break;
    }
    program.launch.scratch |= ir->shader->scratch_bytes > 0;
    if (options->validate)
        check_allocation(&program, &allocation);
    Allocated result = {finish_program(&program, &allocation), program.launch};

    statistics->vgprs =
        (uint32_t)MAX(allocation.used.regs[BANK_VECTOR], (int32_t)launch_vgprs(options->target, program.launch));
    statistics->sgprs = (uint32_t)MAX(allocation.used.regs[BANK_SCALAR],
                                      launch_sgprs(options->target, ir->shader->wave_size, program.launch).count);
    statistics->spilled_vgprs = (uint32_t)allocation.spilled.regs[BANK_VECTOR];
    statistics->spilled_sgprs = (uint32_t)allocation.spilled.regs[BANK_SCALAR];
    statistics->lds_bytes = ir->shader->shared_bytes;
    statistics->scratch_bytes = ir->shader->scratch_bytes;
    statistics->waves_per_simd = occupancy(&program, (int32_t)statistics->vgprs);
    if (statistics->waves_per_simd < occupancy(&program, 1) && ir->shader->stage == WS_STAGE_COMPUTE)
        result.code.flags |= EMIT_RELEASE_VGPRS;
    if (options->explanation) {
        explain_spills(&program, options->explanation);
        explain_divergence(ir, options->explanation);
        options->explanation->occupancy = explain_occupancy(&program, statistics->vgprs);
        result.code.origins = explain_origins(&program);
        result.code.explanation = options->explanation;
    }
    return result;
}
