/* Inputs and outputs that lie in memory: those with an element for each vertex, and those of a patch. Each scalar that
 * is loaded or stored becomes an access to its varying:
 *
 *     in vec4 v[][3];   v[i][j].y     ->     load_input i, 4 * min(j, 2) [the varyings from v[0].y to v[2].y]
 *
 * A table gives the varying of each part of one vertex. An array's elements are equally far apart in it, so an index
 * that is not constant only adds an offset. Pointer.stride holds the most that the offset can be. */
#include "spirv/interface.h"
#include "spirv/probes.h"

/* ---- Variables ---- */

static bool is_patch_block(const Reader *r, const Type *type)
{
    while (type->kind == TYPE_ARRAY)
        type = type->element;
    for (uint32_t i = r->module.ids[type->id].decorations; i; i = r->module.decorations.items[i].next)
        if (r->module.decorations.items[i].words[0] == SpvDecorationPatch)
            return true;
    return false;
}

static bool is_of_each_vertex(uint32_t built_in)
{
    return built_in == SpvBuiltInPosition || built_in == SpvBuiltInPointSize || built_in == SpvBuiltInClipDistance ||
           built_in == SpvBuiltInCullDistance;
}

bool spv_set_up_arrayed(Reader *r, Variable *variable)
{
    bool is_input = variable->storage == SpvStorageClassInput, is_output = variable->storage == SpvStorageClassOutput;
    if (!(is_input && spv_stage_has(r, STAGE_ARRAYED_INPUTS)) &&
        !(is_output && spv_stage_has(r, STAGE_ARRAYED_OUTPUTS)))
        return false;
    const Decoration *decoration = spv_decoration(r, variable->id, SpvDecorationBuiltIn);
    uint32_t built_in = decoration ? spv_decoration_operand(r, decoration) : SpvBuiltInMax;
    bool is_level = built_in == SpvBuiltInTessLevelOuter || built_in == SpvBuiltInTessLevelInner;
    if (decoration && !is_level && !is_of_each_vertex(built_in) && !spv_stage_has(r, STAGE_MESHES)) {
        if (is_output)
            spv_refuse(r, "BuiltIn", built_in);
        return false;
    }
    spv_type_variable(r, variable);
    const Type *type = variable->type;
    bool is_of_patch = is_level || spv_decoration(r, variable->id, SpvDecorationPatch) || is_patch_block(r, type);
    if (is_of_patch && !(spv_stage_has(r, STAGE_PATCHES) && is_output == spv_stage_has(r, STAGE_ARRAYED_OUTPUTS)))
        spv_invalid(r, "only a control shader's outputs and an evaluation shader's inputs can be those of a patch");
    if (!is_of_patch && (type->kind != TYPE_ARRAY || !type->count))
        spv_wrong_id(r, type->id, "an array with an element for each vertex");
    spv_new_variable_pointer(r, variable, is_of_patch ? SPACE_VARYINGS : SPACE_VERTICES, LAYOUT_OURS);
    variable->varyings = spv_find_varyings(r, variable, is_of_patch ? type : type->element, is_of_patch);
    return true;
}

/* Each invocation writes its own vertex, and all write the patch or the mesh. */
void spv_initialise_arrayed_outputs(Reader *r)
{
    bool has_any = false;
    for (uint32_t i = 0; i < r->module.globals.count; i++) {
        const Variable *variable = r->module.globals.items[i];
        r->at = spv_definition(r, variable->id);
        if (variable->storage != SpvStorageClassOutput || !spv_initialiser(r->at))
            continue;
        has_any = true;
        Pointer pointer = *r->module.ids[variable->id].pointer;
        const IrValue *whole = spv_parts(r, spv_initialiser(r->at), variable->type);
        if (pointer.space == SPACE_VARYINGS || spv_stage_has(r, STAGE_MESHES)) {
            spv_store_arrayed(r, &pointer, whole);
            continue;
        }
        spv_step_in_arrayed(r, &pointer, spv_system_value(r, IR_SYSTEM_INVOCATION, 0));
        IrValue *own = spv_new_parts(r, pointer.type), choices[IR_MOST_PATCH_VERTICES];
        unsigned count = MIN(variable->type->count, COUNT_OF(choices));
        for (uint32_t part = 0; part < pointer.type->parts; part++) {
            for (unsigned vertex = 0; vertex < count; vertex++)
                choices[vertex] = whole[vertex * pointer.type->parts + part];
            own[part] = ir_choose(&r->b, choices, count, pointer.base);
        }
        spv_store_arrayed(r, &pointer, own);
    }
    if (has_any)
        spv_emit_barrier(r, IR_BARRIER_CONTROL);
}

/* ---- Access chains ---- */

void spv_step_in_arrayed(Reader *r, Pointer *pointer, IrValue index)
{
    IrBuilder *b = &r->b;
    const Type *array = pointer->type;
    pointer->type = array->element;
    if (pointer->space == SPACE_VERTICES) {
        pointer->space = SPACE_VARYINGS;
        pointer->base = index;
        return;
    }
    if (!array->count)
        spv_invalid(r, "it indexes type %%%u, which has no elements", array->id);
    uint32_t last = array->count - 1, parts = array->element->parts;
    index = ir_op_imm(b, IR_UMIN, index, last);
    if (ir_is_const(b, index) || !parts || !last) {
        pointer->constant += ir_is_const(b, index) ? (uint32_t)spv_const_bits(r, index) * parts : 0;
        return;
    }
    const uint32_t *varyings = pointer->variable->varyings + pointer->constant;
    uint32_t distance = MAX(varyings[0], varyings[parts]) - MIN(varyings[0], varyings[parts]);
    if (varyings[parts] < varyings[0]) { /* as cull distances are */
        index = ir_op2(b, IR_ISUB, spv_u32(r, last), index);
        pointer->constant += last * parts;
    }
    IrValue step = ir_op_imm(b, IR_IMUL, index, distance);
    pointer->offset = pointer->offset ? ir_op2(b, IR_IADD, pointer->offset, step) : step;
    pointer->stride += last * distance;
}

/* ---- Loads and stores ---- */

/* Of one dword of a part. Only a store has `data`. */
static IrValue emit_access(Reader *r, const Pointer *pointer, IrOp op, uint32_t varying, IrValue data)
{
    uint32_t end = varying < IR_FIRST_OF_PATCH ? IR_FIRST_OF_PATCH : IR_ALL_VARYINGS;
    if (varying + pointer->stride >= end)
        spv_invalid(r, "the elements that it indexes are not at evenly spaced locations");
    spv_spend(r, 1);
    IrNode node = {op, .flags = op == IR_LOAD_INPUT ? IR_READ_ONLY : 0, .arg = {pointer->base, pointer->offset, data},
                   .imm = ir_varying_range(varying, pointer->stride)};
    if (spv_has_probes(r) && op != IR_LOAD_INPUT)
        spv_probe_output(r, pointer, node);
    return ir_emit(&r->b, node);
}

static Pointer vertex_of(Reader *r, const Pointer *vertices, uint32_t index)
{
    Pointer vertex = *vertices;
    spv_step_in_arrayed(r, &vertex, spv_u32(r, index));
    return vertex;
}

/* A 16-bit float passes as a 32-bit one. */
void spv_load_arrayed(Reader *r, const Pointer *pointer, IrValue *parts)
{
    const Type *type = pointer->type;
    for (uint32_t i = 0; pointer->space == SPACE_VERTICES && i < type->count; i++) {
        Pointer vertex = vertex_of(r, pointer, i);
        spv_spend(r, 1);
        spv_load_arrayed(r, &vertex, parts + i * vertex.type->parts);
    }
    if (pointer->space == SPACE_VERTICES)
        return;
    IrOp op = pointer->variable->storage == SpvStorageClassInput ? IR_LOAD_INPUT : IR_LOAD_OUTPUT;
    spv_undefined_parts(r, type, parts);
    for (uint32_t i = 0; i < type->parts; i++) {
        uint32_t varying = pointer->variable->varyings[pointer->constant + i];
        if (varying == NO_VARYING)
            continue;
        IrType wanted = ir_type(&r->b, parts[i]);
        parts[i] = emit_access(r, pointer, op, varying, IR_NONE);
        if (wanted == IR_B64)
            parts[i] = ir_join(&r->b, parts[i], emit_access(r, pointer, op, varying + 1, IR_NONE));
        else if (wanted == IR_B16)
            parts[i] = ir_float_to(&r->b, parts[i], IR_B16);
        else if (wanted == IR_B1)
            parts[i] = ir_icmp_imm(&r->b, IR_NE, parts[i], 0);
    }
}

void spv_store_arrayed(Reader *r, const Pointer *pointer, const IrValue *parts)
{
    const Type *type = pointer->type;
    if (pointer->variable->storage != SpvStorageClassOutput)
        spv_invalid(r, "it writes to read-only variable %%%u", pointer->variable->id);
    for (uint32_t i = 0; pointer->space == SPACE_VERTICES && i < type->count; i++) {
        Pointer vertex = vertex_of(r, pointer, i);
        spv_spend(r, 1);
        spv_store_arrayed(r, &vertex, parts + i * vertex.type->parts);
    }
    for (uint32_t i = 0; pointer->space == SPACE_VARYINGS && i < type->parts; i++) {
        uint32_t varying = pointer->variable->varyings[pointer->constant + i];
        if (varying == NO_VARYING || spv_is_undefined(r, parts[i]))
            continue;
        IrValue part = ir_type(&r->b, parts[i]) == IR_B16 ? ir_float_to(&r->b, parts[i], IR_B32) : parts[i];
        if (ir_type(&r->b, part) == IR_B1)
            part = ir_count_if(&r->b, part);
        for (unsigned dword = 0; dword < ir_dwords(ir_type(&r->b, part)); dword++)
            emit_access(r, pointer, IR_STORE_OUTPUT, varying + dword, ir_dword(&r->b, part, dword));
    }
}
