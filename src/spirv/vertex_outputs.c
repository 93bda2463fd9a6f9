/* The NGG sequence round a vertex shader, in which the wave also passes its primitives through:
 *
 *     if it is the group's first wave    allocate, on targets that need it
 *     if the lane has a primitive        export it
 *     if the lane has a vertex           the shader; its parameters; its positions */
#include "isa/isa.h"
#include "spirv/stage.h"

/* Bits of the launch words. */
enum { GROUP_VERTICES = 12, GROUP_PRIMITIVES = 22, GROUP_COUNT_BITS = 9 };
enum { WAVE_VERTICES = 0, WAVE_PRIMITIVES = 8, WAVE_INDEX = 24, WAVE_INDEX_BITS = 4 };
enum { RING_OFFSET_BITS = 15, RING_OFFSET_SHIFT = 9, ALLOCATED_PRIMITIVES = 12 };

enum { MOST_DISTANCES = 8, VIEWPORT_SHIFT = 16, PARAMETER_BYTES = 16 };

typedef struct Outputs {
    IrValue varyings[IR_VARYINGS];
    IrValue position[4], point_size, layer;
    IrValue clip[MOST_DISTANCES], cull[MOST_DISTANCES];
    VECTOR(IrValue) invariants;
} Outputs;

static IrValue bits_of(Reader *r, IrInput input, unsigned start, unsigned width)
{
    IrValue word = ir_input(&r->b, input), offset = spv_u32(r, start);
    return ir_op3(&r->b, IR_UBFE, word, offset, spv_u32(r, width));
}

static void begin_lanes(Reader *r, unsigned count_bit)
{
    IrValue counts = ir_input(&r->b, IR_WAVE_COUNTS);
    ir_begin_if(&r->b, ir_emit(&r->b, (IrNode){.op = IR_FIRST_LANES, .arg = {counts}, .imm = count_bit}), 0);
}

static void emit_export(Reader *r, unsigned target, IrValue data, uint8_t flags)
{
    ir_emit(&r->b, (IrNode){.op = IR_EXPORT, .sub = flags, .arg = {data}, .imm = target});
}

static void allocate(Reader *r)
{
    IrBuilder *b = &r->b;
    IrValue index = ir_op_imm(b, IR_AND, ir_input(b, IR_WAVE_COUNTS), low_bits(WAVE_INDEX_BITS) << WAVE_INDEX);
    ir_begin_if(b, ir_icmp_imm(b, IR_EQ, index, 0), 0);
    IrValue primitives =
        ir_op_imm(b, IR_SHL, bits_of(r, IR_GROUP_COUNTS, GROUP_PRIMITIVES, GROUP_COUNT_BITS), ALLOCATED_PRIMITIVES);
    ir_op1(b, IR_ALLOCATE, ir_op2(b, IR_OR, primitives, bits_of(r, IR_GROUP_COUNTS, GROUP_VERTICES, GROUP_COUNT_BITS)));
    ir_end(b);
}

/* ---- Parameters ---- */

static void store_parameter(Reader *r, unsigned parameter, IrValue data)
{
    IrBuilder *b = &r->b;
    Stage *stage = r->stage;
    if (!stage->ring_argument)
        stage->ring_argument =
            1 + spv_append_argument(r, (ws_argument){.kind = WS_ARGUMENT_ATTRIBUTE_RING, .size = DESCRIPTOR_BYTES});
    IrValue first =
        ir_op_imm(b, IR_IMUL, bits_of(r, IR_WAVE_COUNTS, WAVE_INDEX, WAVE_INDEX_BITS), r->shader->wave_size);
    IrValue index = ir_op2(b, IR_IADD, first, ir_input(b, IR_LANE_ID));
    IrValue offset = ir_op_imm(b, IR_SHL, bits_of(r, IR_RING_OFFSET, 0, RING_OFFSET_BITS), RING_OFFSET_SHIFT);
    IrNode store = {.op = IR_STORE_PARAMETER, .flags = IR_COHERENT, .imm = PARAMETER_BYTES * parameter};
    store.arg[0] = spv_argument(r, IR_B128, stage->ring_argument - 1);
    store.arg[1] = ir_join(b, index, offset);
    store.arg[2] = data;
    ir_emit(b, store);
}

static unsigned add_parameter(Reader *r, unsigned location, unsigned components)
{
    ws_graphics *info = &r->stage->graphics->info;
    if (info->parameter_count == WS_MAX_PARAMETERS)
        spv_past_limit(r, "the shader writes more than %d parameters", WS_MAX_PARAMETERS);
    info->parameters[info->parameter_count] = (ws_parameter){(uint8_t)location, (uint8_t)components, false};
    return info->parameter_count++;
}

/* Before the fragment shader is read, tells it the constants. Afterwards, moves each varying to where it is wanted. */
static void link_varyings(Reader *r, IrLink *link, IrValue varyings[IR_VARYINGS])
{
    IrValue placed[IR_VARYINGS] = {0};
    for (unsigned i = 0; i < IR_VARYINGS; i++) {
        bool is_constant = ir_is_const(&r->b, varyings[i]);
        link->varies[i] = !is_constant && !spv_is_undefined(r, varyings[i]);
        link->constants[i] = is_constant ? (uint32_t)spv_const_bits(r, varyings[i]) : 0;
        if (link->places[i])
            placed[link->places[i] - 1] = varyings[i];
    }
    memcpy(varyings, placed, sizeof placed);
}

/* Returns how many there are. */
static unsigned gather_parameters(Reader *r, IrValue varyings[IR_VARYINGS], IrValue data[WS_MAX_PARAMETERS])
{
    if (r->stage->link)
        link_varyings(r, r->stage->link, varyings);
    for (size_t location = 0; location < IR_LOCATIONS; location++) {
        unsigned components = 0;
        for (unsigned i = 0; i < 4; i++)
            components |= !spv_is_undefined(r, varyings[4 * location + i]) << i;
        if (components) {
            unsigned parameter = add_parameter(r, (unsigned)location, components);
            data[parameter] = spv_export_data(r, varyings + 4 * location);
        }
    }
    return r->stage->graphics->info.parameter_count;
}

/* ---- Outputs ---- */

static uint8_t collect_distances(Reader *r, const Slot *slot, IrValue *distances, bool is_declared)
{
    unsigned count = spv_built_in_length(r, slot, TYPE_FLOAT, MOST_DISTANCES);
    bool is_written = false;
    for (unsigned i = 0; i < count; i++) {
        is_written |= !spv_is_undefined(r, slot->parts[i]);
        distances[i] = spv_is_undefined(r, slot->parts[i]) ? spv_u32(r, 0) : slot->parts[i];
    }
    return (uint8_t)(is_written && is_declared ? count : 0);
}

static IrValue collect_scalar(Reader *r, const Slot *slot, TypeKind kind)
{
    spv_built_in_length(r, slot, kind, 1);
    return spv_is_undefined(r, *slot->parts) ? IR_NONE : *slot->parts;
}

static void collect(Reader *r, const Slot *slot, void *context)
{
    Outputs *outputs = context;
    IrGraphics *graphics = r->stage->graphics;
    IrValue dwords[MOST_SLOT_DWORDS];
    for (uint32_t i = 0; slot->is_invariant && i < slot->type->parts; i++)
        VECTOR_PUSH(r->arena, outputs->invariants, slot->parts[i]);
    switch (slot->built_in) {
    case NOT_BUILT_IN:
        spv_slot_to_dwords(r, slot, dwords);
        memcpy(&outputs->varyings[4 * slot->location + slot->component], dwords,
               spv_slot_dwords(slot) * sizeof *dwords);
        break;
    case SpvBuiltInPosition:
        memcpy(outputs->position, slot->parts, spv_built_in_length(r, slot, TYPE_FLOAT, 4) * sizeof *slot->parts);
        break;
    case SpvBuiltInPointSize: outputs->point_size = collect_scalar(r, slot, TYPE_FLOAT); break;
    case SpvBuiltInLayer: outputs->layer = collect_scalar(r, slot, TYPE_INT); break;
    case SpvBuiltInViewportIndex:
        outputs->varyings[4 * WS_LOCATION_VIEWPORT] = collect_scalar(r, slot, TYPE_INT);
        break;
    case SpvBuiltInClipDistance:
        graphics->clip_distances = collect_distances(r, slot, outputs->clip, r->capabilities.clip_distance);
        break;
    case SpvBuiltInCullDistance:
        graphics->cull_distances = collect_distances(r, slot, outputs->cull, r->capabilities.cull_distance);
        break;
    default:
        /* Some producers declare more members of gl_PerVertex than the shader knows of. */
        for (uint32_t i = 0; i < slot->type->parts; i++)
            if (!spv_is_undefined(r, slot->parts[i]))
                spv_refuse(r, "BuiltIn", slot->built_in);
    }
}

/* Returns how many vectors there are. The distances also become varyings. */
static unsigned gather_positions(Reader *r, Outputs *outputs, IrValue data[4])
{
    IrBuilder *b = &r->b;
    IrGraphics *graphics = r->stage->graphics;
    unsigned count = 0, distance_count = graphics->clip_distances + graphics->cull_distances;
    for (unsigned i = 0; i < 4; i++)
        if (spv_is_undefined(r, outputs->position[i]))
            outputs->position[i] = ir_float(b, IR_B32, i == 3);
    data[count++] = spv_export_data(r, outputs->position);

    IrValue layer = r->stage->options->multiview ? spv_view_index(r) : outputs->layer;
    IrValue viewport = outputs->varyings[4 * WS_LOCATION_VIEWPORT], both = layer;
    if (viewport) {
        both = ir_op_imm(b, IR_SHL, viewport, VIEWPORT_SHIFT);
        both = layer ? ir_op2(b, IR_OR, both, layer) : both;
    }
    graphics->writes_point_size = outputs->point_size;
    graphics->writes_layer = layer;
    graphics->writes_viewport = viewport;
    if (outputs->point_size || both)
        data[count++] = spv_export_data(r, (IrValue[4]){outputs->point_size, IR_NONE, both});

    if (distance_count > MOST_DISTANCES)
        spv_past_limit(r, "the shader has more than %d clip and cull distances", MOST_DISTANCES);
    IrValue distances[MOST_DISTANCES] = {0};
    for (unsigned i = 0; i < graphics->clip_distances; i++)
        distances[i] = outputs->varyings[4 * WS_LOCATION_DISTANCES + i] = outputs->clip[i];
    for (unsigned i = 0; i < graphics->cull_distances; i++)
        distances[graphics->clip_distances + i] =
            outputs->varyings[4 * WS_LOCATION_DISTANCES + MOST_DISTANCES - 1 - i] = outputs->cull[i];
    for (unsigned first = 0; first < distance_count; first += 4)
        data[count++] = spv_export_data(r, distances + first);
    return count;
}

static bool passes_primitive_id(const Reader *r)
{
    const IrLink *link = r->stage->link;
    return link ? link->places[4 * WS_LOCATION_PRIMITIVE_ID] : r->stage->options->primitive_id;
}

/* Pixel waves may start as soon as the last export is done, so some stores must finish before it. */
static void finish_stores(Reader *r)
{
    bool has_parameters = r->stage->graphics->info.parameter_count;
    if (target_has(r->target, ERRATUM_ATTRIBUTE_RING_WAIT) ||
        (r->writes_memory && (!has_parameters || r->stage->ring_argument)))
        ir_emit(&r->b, (IrNode){.op = IR_BARRIER, .sub = IR_BARRIER_RELEASE | IR_BARRIER_GLOBAL | IR_BARRIER_DEVICE});
}

static void export_vertex(Reader *r)
{
    Outputs outputs = {0};
    IrValue positions[4], parameters[WS_MAX_PARAMETERS];
    IrGraphics *graphics = r->stage->graphics;
    spv_collect_outputs(r, collect, &outputs);
    if (r->has_invariant)
        spv_relax_all_but(r, outputs.invariants.items, outputs.invariants.count);
    unsigned position_count = graphics->position_exports = (uint8_t)gather_positions(r, &outputs, positions);
    unsigned parameter_count = gather_parameters(r, outputs.varyings, parameters);
    bool uses_ring = graphics->info.uses_attribute_ring;
    for (unsigned i = 0; uses_ring && i < parameter_count; i++)
        store_parameter(r, i, parameters[i]);
    finish_stores(r);
    for (unsigned i = 0; i < position_count; i++)
        emit_export(r, EXPORT_POSITION0 + i, positions[i], i + 1 == position_count ? IR_EXPORT_DONE : 0);
    for (unsigned i = 0; !uses_ring && i < parameter_count; i++)
        emit_export(r, EXPORT_PARAMETER0 + i, parameters[i], 0);
}

static void export_primitive(Reader *r)
{
    begin_lanes(r, WAVE_PRIMITIVES);
    IrValue primitive = spv_export_data(r, (IrValue[4]){ir_input(&r->b, IR_PRIMITIVE)});
    if (passes_primitive_id(r)) {
        /* The ring keeps a slot for each vertex even if it has no parameter. This location is never routed. */
        if (r->stage->graphics->info.uses_attribute_ring && !r->stage->graphics->info.parameter_count)
            add_parameter(r, WS_LOCATION_POINT_COORD, 0);
        unsigned parameter = add_parameter(r, WS_LOCATION_PRIMITIVE_ID, 1);
        IrValue id = spv_export_data(r, (IrValue[4]){ir_input(&r->b, IR_PRIMITIVE_ID)});
        if (r->stage->graphics->info.uses_attribute_ring)
            store_parameter(r, parameter, id);
        else
            emit_export(r, EXPORT_PARAMETER0 + parameter, id, 0);
        finish_stores(r);
    }
    emit_export(r, EXPORT_PRIMITIVE, primitive, IR_EXPORT_DONE);
    ir_end(&r->b);
}

/* The primitive's id is the last parameter, so with one the primitive waits until the others are counted. */
void spv_begin_vertices(Reader *r)
{
    r->stage->graphics->info.uses_attribute_ring = target_has(r->target, FEATURE_ATTRIBUTE_RING);
    if (!target_has(r->target, FEATURE_IMPLICIT_ALLOCATION))
        allocate(r);
    if (!passes_primitive_id(r))
        export_primitive(r);
    begin_lanes(r, WAVE_VERTICES);
}

void spv_end_vertices(Reader *r)
{
    if (ir_reachable(&r->b))
        export_vertex(r);
    ir_end(&r->b);
    if (passes_primitive_id(r))
        export_primitive(r);
}
