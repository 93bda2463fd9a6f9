/* From a module to a program: chooses the entry point, applies its execution modes, and inlines its function. */
#include "spirv/spirv.h"

#include "ir/source.h"
#include "ir/workgroup.h"
#include "spirv/debug.h"
#include "spirv/kernel/kernel.h"
#include "spirv/probes.h"
#include "spirv/rays.h"
#include "support/text.h"

enum { ENTRY_MODEL = 1, ENTRY_FUNCTION, ENTRY_NAME };
enum { MODE_FUNCTION = 1, MODE_KIND, MODE_OPERAND };

static const uint32_t models[STAGE_COUNT] = {
#define STAGE(NAME, name, extension, model, ...) [WS_STAGE_##NAME] = SpvExecutionModel##model,
#include "support/stages.def"
#undef STAGE
};

static bool is_of(const uint32_t *entry, StageSet stages)
{
    for (ws_stage stage = 0; stage < (ws_stage)STAGE_COUNT; stage++)
        if (entry[ENTRY_MODEL] == models[stage])
            return stage_is_in(stage, stages);
    return false;
}

static const uint32_t *only_entry_point(const Reader *r)
{
    const uint32_t *found = NULL;
    uint32_t count = 0;
    for (uint32_t i = 0; i < r->module.entry_points.count; i++) {
        if (r->stages == ANY_STAGE || is_of(r->module.entry_points.items[i], r->stages)) {
            found = r->module.entry_points.items[i];
            count++;
        }
    }
    return count == 1 ? found : NULL;
}

/* Stages may share a name, and then the caller says which is meant, or else compute is. */
static const uint32_t *find_entry_point(Reader *r)
{
    if (!r->module.entry_points.count)
        spv_invalid(r, "the module has no entry point");
    const uint32_t *found = r->options->entry ? NULL : only_entry_point(r);
    if (found)
        return found;

    StageSet preferred = r->stages == ANY_STAGE ? STAGE_BIT(COMPUTE) : r->stages;
    const char *wanted = r->options->entry ? r->options->entry : "main";
    for (uint32_t i = 0; i < r->module.entry_points.count; i++) {
        r->at = r->module.entry_points.items[i];
        if (strcmp(spv_string(r, r->at, ENTRY_NAME), wanted) == 0 && (!found || is_of(r->at, preferred)))
            found = r->at;
    }
    if (found)
        return found;

    Text names = {.arena = r->arena};
    for (uint32_t i = 0; i < r->module.entry_points.count; i++)
        text_printf(&names, "%s'%s'", i ? ", " : "", spv_string(r, r->module.entry_points.items[i], ENTRY_NAME));
    arena_fail(r->arena, WS_ERROR_OPTION, "no entry point is named '%s'; the module has %s", wanted, names.chars);
}

const char **spirv_compute_entry_points(Arena *arena, const void *bytes, size_t size, uint32_t *count)
{
    Reader reader = {.arena = arena}, *r = &reader;
    spv_index_module(r, bytes, size);
    VECTOR(const char *) names = {0};
    for (uint32_t i = 0; i < r->module.entry_points.count; i++) {
        r->at = r->module.entry_points.items[i];
        if (r->at[ENTRY_MODEL] == SpvExecutionModelKernel || is_of(r->at, STAGE_BIT(COMPUTE)))
            VECTOR_PUSH(arena, names, spv_string(r, r->at, ENTRY_NAME));
    }
    if (!names.count)
        arena_fail(arena, WS_ERROR_INVALID, "the module has no kernel or compute shader");
    *count = names.count;
    return names.items;
}

/* ---- Execution modes ---- */

static IrType float_type_of_width(Reader *r, uint32_t bits)
{
    if (bits != 16 && bits != 32 && bits != 64)
        spv_invalid(r, "no float has %u bits", bits);
    return spv_shape(TYPE_FLOAT, bits, 1).ir;
}

/* The hardware has one setting for 16- and 64-bit floats together. */
static void set_float_mode(Reader *r, Instruction in, bool *for_32, bool *for_16_and_64, bool value, uint8_t *asked)
{
    if (float_type_of_width(r, spv_word(r, in, MODE_OPERAND)) == IR_B32) {
        *for_32 = value;
        return;
    }
    *for_16_and_64 = value;
    *asked |= 1 << value;
    if (*asked == 3)
        spv_fail(r, WS_ERROR_UNSUPPORTED, "different modes for 16- and 64-bit floats are not supported");
}

static void apply_literal_modes(Reader *r, uint32_t function)
{
    IrFloatMode *mode = &r->shader->float_mode;
    uint8_t denormals_asked = 0, rounding_asked = 0;
    for (uint32_t i = 0; i < r->module.execution_modes.count; i++) {
        r->at = r->module.execution_modes.items[i];
        Instruction in = {r->at, spv_length(r->at), 0};
        if (in.words[MODE_FUNCTION] != function)
            continue;
        uint32_t kind = in.words[MODE_KIND];
        switch (kind) {
        case SpvExecutionModeLocalSize:
            for (unsigned axis = 0; axis < 3; axis++)
                r->shader->workgroup_size[axis] = spv_word(r, in, MODE_OPERAND + axis);
            break;
        case SpvExecutionModeDenormPreserve:
        case SpvExecutionModeDenormFlushToZero:
            set_float_mode(r, in, &mode->keep_denormals_32, &mode->keep_denormals_16_64,
                           kind == SpvExecutionModeDenormPreserve, &denormals_asked);
            *(in.words[MODE_OPERAND] == 32 ? &mode->must_flush_32 : &mode->must_flush_16_64) =
                kind == SpvExecutionModeDenormFlushToZero;
            break;
        case SpvExecutionModeRoundingModeRTE:
        case SpvExecutionModeRoundingModeRTZ:
            set_float_mode(r, in, &mode->toward_zero_32, &mode->toward_zero_16_64,
                           kind == SpvExecutionModeRoundingModeRTZ, &rounding_asked);
            r->floats.halves_round_to_even |= kind == SpvExecutionModeRoundingModeRTE && in.words[MODE_OPERAND] == 16;
            break;
        case SpvExecutionModeSignedZeroInfNanPreserve:
            r->floats.flags[float_type_of_width(r, spv_word(r, in, MODE_OPERAND))] |=
                IR_KEEP_NAN | IR_KEEP_INF | IR_KEEP_SIGNED_ZERO;
            break;
        case SpvExecutionModeLocalSizeId:
        case SpvExecutionModeFPFastMathDefault:
        /* Lanes always reconverge at merge blocks. */
        case SpvExecutionModeSubgroupUniformControlFlowKHR:
        case SpvExecutionModeMaximallyReconvergesKHR: break;
        default:
            if (r->kernel ? !spv_apply_kernel_mode(r, in)
                          : !spv_apply_primitive_mode(r, in) && !spv_apply_stage_mode(r, kind))
                spv_refuse(r, "ExecutionMode", kind);
        }
    }
}

/* These name constants, so they need the builder. */
static void apply_id_modes(Reader *r, uint32_t function)
{
    bool has_fast_math_default = false;
    for (uint32_t i = 0; i < r->module.execution_modes.count; i++) {
        r->at = r->module.execution_modes.items[i];
        Instruction in = {r->at, spv_length(r->at), 0};
        if (in.words[MODE_FUNCTION] != function)
            continue;
        if (in.words[MODE_KIND] == SpvExecutionModeLocalSizeId) {
            for (unsigned axis = 0; axis < 3; axis++) {
                uint64_t size = spv_constant_integer(r, spv_word(r, in, MODE_OPERAND + axis));
                r->shader->workgroup_size[axis] = (uint32_t)MIN(size, UINT32_MAX);
            }
        } else if (in.words[MODE_KIND] == SpvExecutionModeFPFastMathDefault) {
            const Type *type = spv_type(r, spv_word(r, in, MODE_OPERAND));
            if (type->kind != TYPE_FLOAT)
                spv_wrong_id(r, type->id, "a float type");
            /* Once one type has a default, the others allow nothing. */
            if (!has_fast_math_default)
                memset(r->floats.flags, spv_fast_math_flags(0), sizeof r->floats.flags);
            has_fast_math_default = true;
            r->floats.flags[type->shape.ir] =
                spv_fast_math_flags(spv_constant_integer(r, spv_word(r, in, MODE_OPERAND + 1)));
        }
    }
}

static void apply_workgroup_size(Reader *r)
{
    uint32_t *size = r->shader->workgroup_size;
    uint32_t constant = r->module.workgroup_size_constant;
    if (constant && !r->module.ids[constant].root) {
        const IrValue *parts = spv_operand(r, constant, spv_shape(TYPE_INT, 32, 3));
        for (unsigned axis = 0; axis < 3; axis++)
            size[axis] = ir_is_const(&r->b, parts[axis]) ? (uint32_t)spv_const_bits(r, parts[axis]) : 0;
    }
    if (!size[0] || !size[1] || !size[2])
        spv_invalid(r, "the workgroup size is missing or zero");
    if ((uint64_t)size[0] * size[1] > LIMIT_WORKGROUP_SIZE / size[2])
        spv_past_limit(r, "a workgroup of %u x %u x %u has more than %d invocations", size[0], size[1], size[2],
                       LIMIT_WORKGROUP_SIZE);
}

static ws_stage stage_of(Reader *r, const uint32_t *entry)
{
    for (ws_stage stage = 0; stage < COUNT_OF(models); stage++) {
        if (r->kernel ? entry[ENTRY_MODEL] != SpvExecutionModelKernel : entry[ENTRY_MODEL] != models[stage])
            continue;
        if (!stage_is_in(stage, r->stages))
            arena_fail(r->arena, WS_ERROR_OPTION, "entry point '%s' is not a %s shader", r->shader->entry,
                       stage_info[trailing_zeros(r->stages)].name);
        return stage;
    }
    spv_refuse(r, "ExecutionModel", entry[ENTRY_MODEL]);
}

/* An input may ask for sample shading, an output is exported or captured, and a workgroup block shares its memory with
 * every other. */
static bool is_seen_unnamed(Reader *r, Variable *variable)
{
    if (variable->storage == SpvStorageClassInput)
        return r->module.capabilities.sample_rate && spv_stage_has(r, STAGE_PIXELS);
    if (variable->storage == SpvStorageClassOutput)
        return variable->constant || r->shader->primitives.has_feedback;
    if (variable->storage != SpvStorageClassWorkgroup || !variable->constant)
        return false;
    spv_type_variable(r, variable);
    return variable->type->is_block;
}

/* Some variables have an effect, though no instruction names them. */
static void use_unnamed_globals(Reader *r, const uint32_t *entry)
{
    for (uint32_t i = ENTRY_NAME + (uint32_t)strlen(r->shader->entry) / 4 + 1; i < spv_length(entry); i++) {
        Variable *variable = &r->module.variables.items[spv_id(r, entry[i])->root];
        if (variable->flags & VARIABLE_GLOBAL && is_seen_unnamed(r, variable))
            spv_use_global(r, variable);
    }
}

static void read_body(Reader *r, const Function *function)
{
    if (spv_has_probes(r) && spv_stage_has(r, STAGE_WORKGROUPS))
        spv_probe_start(r);
    spv_inline(r, function);
}

static void read_graphics(Reader *r, const uint32_t *entry, const Function *function)
{
    r->module.has_invariant |= r->options->flags & WS_INVARIANT_POSITIONS;
    r->module.has_invariant &= !spv_stage_has(r, STAGE_PIXELS);
    r->invariance.is_with_aco = r->module.has_invariant && r->options->flags & WS_INVARIANT_WITH_ACO;
    for (size_t type = 0; r->module.has_invariant && type < COUNT_OF(r->floats.flags); type++)
        r->floats.flags[type] |= IR_INVARIANT;
    spv_set_up_globals(r);
    spv_begin_stage(r, function);
    r->at = entry;
    read_body(r, function);
    r->at = entry;
    if (r->debug)
        r->b.location = IR_NOWHERE;
    spv_end_stage(r);
}

/* OpenCL keeps to IEEE 754 unless an instruction says otherwise. */
static void prepare_kernel(Reader *r)
{
    spv_finish_escapes(r);
    spv_find_relocated(r);
    r->shader->memory.program = ARENA_ZEROED(r->arena, ProgramData, 1);
    memset(r->floats.flags, IR_STRICT, sizeof r->floats.flags);
    r->shader->float_mode.keep_denormals_32 = true;
    r->shader->is_kernel = true;
    ir_size_at_launch(r->shader);
}

/* A wave of 64 unless half of it or more would stay idle. */
static uint32_t best_wave_size(const Reader *r)
{
    uint32_t in_last_wave = ir_planned_invocations(r->shader) % 64;
    return in_last_wave && in_last_wave <= 32 ? 32 : 64;
}

/* All that comes before the first variable: chooses r->entry, and applies its modes. */
static Reader *begin(Arena *arena, const void *bytes, size_t size, const ws_options *options, StageSet stages,
                     IrLowering *lowering)
{
    IrShader *shader = ARENA_ARRAY(arena, IrShader, 1);
    *shader = (IrShader){.wave_size = options->wave_size == WS_ANY_WAVE_SIZE ? 64 : options->wave_size,
                         .is_abstract = !lowering,
                         .float_mode.keep_denormals_16_64 = true};
    Reader *r = ARENA_ARRAY(arena, Reader, 1);
    *r = (Reader){.arena = arena, .shader = shader, .options = options, .stages = stages};
    spv_index_module(r, bytes, size);

    const uint32_t *entry = r->entry = r->at = find_entry_point(r);
    shader->entry = spv_string(r, entry, ENTRY_NAME);
    shader->stage = stage_of(r, entry);
    r->may_choose_wave_size = options->wave_size == WS_ANY_WAVE_SIZE;
    spv_check_features_of_others(r);
    Function *function = spv_function(r, entry[ENTRY_FUNCTION]);
    if (!function->block_count)
        spv_invalid(r, "its function has no body");
    if (r->kernel)
        prepare_kernel(r);
    else if (function->parameter_count)
        spv_invalid(r, "an entry point takes no parameters");
    spv_summarise(r, function);
    r->walk.stamp = r->module.bound; /* the index walk stamped variables with function ids */

    if (r->module.has_float_test && !r->kernel) /* what it looks for must reach it */
        memset(r->floats.flags, IR_KEEP_NAN | IR_KEEP_INF, sizeof r->floats.flags);
    apply_literal_modes(r, entry[ENTRY_FUNCTION]);
    ir_builder_init(&r->b, arena, shader, MIN(function->words / 4 + 64, 1 << 16));
    r->b.lowering = lowering;
    r->b.flattens = !(options->flags & WS_NO_OPTIMIZE) && !list_has(options->skip, "opt_if");
    if (options->flags & WS_EXPLAIN)
        spv_begin_debug(r);
    spv_init_scopes(r);
    apply_id_modes(r, entry[ENTRY_FUNCTION]);
    r->at = entry;
    if (!r->kernel)
        use_unnamed_globals(r, entry);
    if (!spv_stage_has(r, STAGE_WORKGROUPS))
        memcpy(shader->workgroup_size, (uint32_t[]){shader->wave_size, 1, 1}, sizeof shader->workgroup_size);
    else if (!r->kernel || !ir_is_sized_at_launch(shader))
        apply_workgroup_size(r);
    if (r->may_choose_wave_size)
        shader->wave_size = best_wave_size(r);
    return r;
}

IrBuilder *spirv_read(Arena *arena, const void *bytes, size_t size, const ws_options *options, StageSet stages,
                      IrLowering *lowering)
{
    Reader *r = begin(arena, bytes, size, options, stages, lowering);
    const uint32_t *entry = r->entry;
    const Function *function = spv_function(r, entry[ENTRY_FUNCTION]);
    if (spv_stage_has(r, STAGE_DRAWN)) {
        read_graphics(r, entry, function);
        if (r->invariance.has_differences) {
            Reader *again = begin(arena, bytes, size, options, stages, NULL);
            again->invariance.marks_differences = true;
            read_graphics(again, again->entry, spv_function(again, entry[ENTRY_FUNCTION]));
        }
        return &r->b;
    }
    if (spv_stage_has(r, STAGE_RAYS)) {
        spv_read_ray_stage(r, function);
        return &r->b;
    }
    if (r->kernel)
        spv_define_kernel_parameters(r, function);
    else
        spv_set_up_globals(r);
    r->at = entry;
    read_body(r, function);
    return &r->b;
}

const IrShader *spirv_reflect(Arena *arena, const void *bytes, size_t size, const ws_options *options, StageSet stages)
{
    Reader *r = begin(arena, bytes, size, options, stages, NULL);
    if (!r->kernel)
        spv_declare_resources(r);
    return r->shader;
}

ws_stage spirv_stage(Arena *arena, const void *bytes, size_t size, const ws_options *options)
{
    Reader reader = {.arena = arena, .options = options, .stages = ANY_STAGE}, *r = &reader;
    spv_index_entry_points(r, bytes, size);
    r->at = find_entry_point(r);
    return stage_of(r, r->at);
}

const ws_entry_point *spirv_entry_points(Arena *arena, const void *bytes, size_t size, size_t *count)
{
    Reader *r = ARENA_ZEROED(arena, Reader, 1);
    r->arena = arena;
    spv_index_entry_points(r, bytes, size);
    ws_entry_point *list = ARENA_ARRAY(arena, ws_entry_point, r->module.entry_points.count);
    for (uint32_t i = 0; i < r->module.entry_points.count; i++) {
        r->at = r->module.entry_points.items[i];
        list[i] = (ws_entry_point){spv_string(r, r->at, ENTRY_NAME), r->at[ENTRY_MODEL]};
    }
    *count = r->module.entry_points.count;
    return list;
}
