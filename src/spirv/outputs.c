/* Hands over what the output variables of a stage hold. What is undefined is left out. */
#include "spirv/instructions.h"
#include "spirv/interface.h"

typedef struct BuiltInOutput {
    SpvBuiltIn built_in;
    StageTrait stages;
    uint8_t kind, most; /* TypeKind, and the scalars that it may have */
    uint8_t output;     /* IrOutput */
} BuiltInOutput;

static const BuiltInOutput built_ins[] = {
    {SpvBuiltInPosition, STAGE_POSITIONS, TYPE_FLOAT, 4, IR_OUTPUT_POSITION},
    {SpvBuiltInPointSize, STAGE_POSITIONS, TYPE_FLOAT, 1, IR_OUTPUT_POINT_SIZE},
    {SpvBuiltInClipDistance, STAGE_POSITIONS, TYPE_FLOAT, IR_MOST_DISTANCES, IR_OUTPUT_CLIP},
    {SpvBuiltInCullDistance, STAGE_POSITIONS, TYPE_FLOAT, IR_MOST_DISTANCES, IR_OUTPUT_CULL},
    {SpvBuiltInLayer, STAGE_POSITIONS, TYPE_INT, 1, IR_OUTPUT_LAYER},
    {SpvBuiltInViewportIndex, STAGE_POSITIONS, TYPE_INT, 1, IR_OUTPUT_VIEWPORT},
    {SpvBuiltInPrimitiveShadingRateKHR, STAGE_POSITIONS, TYPE_INT, 1, IR_OUTPUT_SHADING_RATE},
    {SpvBuiltInPrimitiveId, STAGE_EMITS, TYPE_INT, 1, IR_OUTPUT_PRIMITIVE_ID},
    {SpvBuiltInPrimitivePointIndicesEXT, STAGE_MESHES, TYPE_INT, 1, IR_OUTPUT_INDEX},
    {SpvBuiltInPrimitiveLineIndicesEXT, STAGE_MESHES, TYPE_INT, 2, IR_OUTPUT_INDEX},
    {SpvBuiltInPrimitiveTriangleIndicesEXT, STAGE_MESHES, TYPE_INT, 3, IR_OUTPUT_INDEX},
    {SpvBuiltInCullPrimitiveEXT, STAGE_MESHES, TYPE_BOOL, 1, IR_OUTPUT_IS_CULLED},
    {SpvBuiltInFragDepth, STAGE_PIXELS, TYPE_FLOAT, 1, IR_OUTPUT_DEPTH},
    {SpvBuiltInFragStencilRefEXT, STAGE_PIXELS, TYPE_INT, 1, IR_OUTPUT_STENCIL},
    {SpvBuiltInSampleMask, STAGE_PIXELS, TYPE_INT, 2, IR_OUTPUT_SAMPLE_MASK},
};

static const BuiltInOutput *find_built_in(const Slot *slot, uint32_t stages)
{
    for (const BuiltInOutput *row = built_ins; row < built_ins + COUNT_OF(built_ins); row++)
        if (row->built_in == slot->built_in && row->stages & stages)
            return row;
    return NULL;
}

/* gl_PerVertex has distances whether the shader uses them or not, and an output in memory starts as zeros, so only the
 * capability tells. Zink leaves that out, and gives them variables of their own. */
static bool means_distances(const Reader *r, const Slot *slot)
{
    const Capabilities *has = &r->module.capabilities;
    return !slot->is_member || (slot->built_in == SpvBuiltInClipDistance ? has->clip_distance : has->cull_distance);
}

void spv_built_in_varyings(Reader *r, const Slot *slot, uint32_t *varyings)
{
    const BuiltInOutput *row = find_built_in(slot, STAGE_POSITIONS | STAGE_EMITS | stage_info[r->shader->stage].traits);
    bool is_outer = slot->built_in == SpvBuiltInTessLevelOuter;
    bool is_level = is_outer || slot->built_in == SpvBuiltInTessLevelInner;
    if (row || is_level)
        spv_built_in_length(r, slot, row ? (TypeKind)row->kind : TYPE_FLOAT, row ? row->most : is_outer ? 4 : 2);
    if (slot->built_in == SpvBuiltInClipDistance && means_distances(r, slot))
        r->shader->primitives.clip_distances = (uint8_t)slot->type->parts;
    if (slot->built_in == SpvBuiltInCullDistance && means_distances(r, slot))
        r->shader->primitives.cull_distances = (uint8_t)slot->type->parts;
    for (unsigned i = 0; i < slot->type->parts; i++)
        varyings[i] = row        ? ir_output_varying((IrOutput)row->output, i)
                      : is_level ? (is_outer ? IR_OUTER_LEVELS : IR_INNER_LEVELS) + i
                                 : NO_VARYING;
}

static void emit(Reader *r, IrOutput output, uint32_t imm, IrValue value)
{
    ir_emit(&r->b, (IrNode){.op = IR_OUTPUT, .sub = output, .arg = {value}, .imm = imm});
}

static void emit_defined(Reader *r, IrOutput output, uint32_t first, const IrValue *values, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        if (!spv_is_undefined(r, values[i]))
            emit(r, output, first + i, values[i]);
}

static bool is_written(const Reader *r, const Slot *slot)
{
    for (uint32_t i = 0; i < slot->type->parts; i++)
        if (!spv_is_undefined(r, slot->parts[i]))
            return true;
    return false;
}

/* All or none. */
static void emit_distances(Reader *r, const Slot *slot, IrOutput output, unsigned count)
{
    if (!means_distances(r, slot) || !is_written(r, slot))
        return;
    for (unsigned i = 0; i < count; i++)
        emit(r, output, i, spv_is_undefined(r, slot->parts[i]) ? spv_u32(r, 0) : slot->parts[i]);
}

static void emit_built_in(Reader *r, const Slot *slot)
{
    const BuiltInOutput *row = find_built_in(slot, stage_info[r->shader->stage].traits);
    if (!row) {
        /* Some producers declare more members of gl_PerVertex than the shader knows of. */
        if (is_written(r, slot))
            spv_refuse(r, "BuiltIn", slot->built_in);
        return;
    }
    IrOutput output = (IrOutput)row->output;
    unsigned count = spv_built_in_length(r, slot, (TypeKind)row->kind, row->most);
    if (output == IR_OUTPUT_CLIP || output == IR_OUTPUT_CULL)
        emit_distances(r, slot, output, count);
    else /* no target has a second word of samples */
        emit_defined(r, output, 0, slot->parts, output == IR_OUTPUT_SAMPLE_MASK ? 1 : count);
}

static void emit_colour(Reader *r, const Slot *slot)
{
    static const IrOutput outputs[] = {[WS_NUMERIC_FLOAT] = IR_OUTPUT_FLOAT_COLOUR,
                                       [WS_NUMERIC_UINT] = IR_OUTPUT_UINT_COLOUR,
                                       [WS_NUMERIC_SINT] = IR_OUTPUT_SINT_COLOUR};
    if (slot->type->shape.bits == 64 || slot->index > 1 || (slot->index && slot->location))
        spv_invalid(r, "no colour target has this type or Index");
    if (slot->location >= WS_MAX_TARGETS)
        spv_past_limit(r, "it is for a target past the last, %d", WS_MAX_TARGETS - 1);
    IrValue dwords[MOST_SLOT_DWORDS];
    spv_slot_to_dwords(r, slot, dwords);
    IrOutput output = outputs[spv_numeric(slot->type)];
    unsigned first = 4 * (slot->index ? IR_SECOND_SOURCE : slot->location) + slot->component;
    for (unsigned i = 0; i < spv_slot_dwords(slot); i++)
        emit(r, output, first + i, dwords[i]);
}

static void emit_slot(Reader *r, const Slot *slot, void *context)
{
    const uint32_t *stream = context;
    if (slot->stream != *stream && spv_stage_has(r, STAGE_EMITS))
        return;
    bool is_invariant =
        slot->is_invariant || (slot->built_in != (uint32_t)NOT_BUILT_IN && r->options->flags & WS_INVARIANT_POSITIONS);
    for (uint32_t i = 0; is_invariant && i < slot->type->parts; i++)
        VECTOR_PUSH(r->arena, r->invariance.outputs, slot->parts[i]);
    if (slot->built_in != (uint32_t)NOT_BUILT_IN) {
        emit_built_in(r, slot);
    } else if (spv_stage_has(r, STAGE_PIXELS)) {
        emit_colour(r, slot);
    } else {
        IrValue dwords[MOST_SLOT_DWORDS];
        spv_slot_to_dwords(r, slot, dwords);
        emit_defined(r, IR_OUTPUT_VARYING, spv_first_varying(slot), dwords, spv_slot_dwords(slot));
    }
}

static void emit_outputs(Reader *r, uint32_t stream)
{
    for (uint32_t i = 0; i < r->module.globals.count; i++) {
        const Pointer *pointer = spv_interface_pointer(r, r->module.globals.items[i], SpvStorageClassOutput);
        if (!pointer)
            continue;
        IrValue *parts = spv_new_parts(r, pointer->type);
        spv_load_parts(r, pointer, (Access){0}, parts);
        spv_visit_slots(r, pointer->variable, parts, emit_slot, &stream);
    }
}

void spv_end_outputs(Reader *r)
{
    if (ir_reachable(&r->b) && !spv_stage_has(r, STAGE_EMITS))
        emit_outputs(r, 0);
    if (r->module.has_invariant)
        spv_relax_all_but_invariants(r);
}

/* The outputs keep their values, though Vulkan does not promise it. */
void spv_geometry_output(Reader *r, Instruction in)
{
    if (!spv_stage_has(r, STAGE_EMITS))
        spv_invalid(r, "only a geometry shader may do this");
    uint64_t stream = in.count > 1 ? spv_constant_integer(r, in.words[1]) : 0;
    if (stream >= WS_MAX_STREAMS)
        spv_past_limit(r, "its stream is past the last, %d", WS_MAX_STREAMS - 1);
    ir_emit(&r->b, (IrNode){.op = (uint8_t)in.variant, .imm = (uint32_t)stream});
    if (in.variant == IR_EMIT_VERTEX)
        emit_outputs(r, (uint32_t)stream);
}
