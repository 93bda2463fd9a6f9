/* Instrumentation, as ThreadSanitizer's: each access and barrier of the source gets a probe (support/probe.h).
 *
 * They are made while the module is read, before anything is optimised. So the checker sees all that the author wrote,
 * whatever becomes of it, and nothing that the compiler adds. */
#include "spirv/probes.h"

#include "ir/words.h"
#include "spirv/stage.h"
#include "support/probe.h"

enum { PROBE_DWORDS = 4 };

/* Absent dwords are zeros. */
static void emit_probe(Reader *r, Probe probe, const IrValue given[PROBE_DWORDS])
{
    IrValue dwords[PROBE_DWORDS];
    for (unsigned i = 0; i < PROBE_DWORDS; i++)
        dwords[i] = given[i] ? given[i] : spv_u32(r, 0);
    probe.stage = r->shader->stage;
    probe.word = r->at ? (uint32_t)(r->at - r->module.words) : 0;
    IrNode store = {.op = IR_STORE_GLOBAL, .sub = ir_access(IR_DWORDS, 4), .flags = IR_VOLATILE};
    store.arg[0] = ir_const(&r->b, IR_B64, probe_address(probe));
    store.arg[2] = ir_vec(&r->b, dwords, PROBE_DWORDS);
    ir_emit(&r->b, store);
}

void spv_probe_start(Reader *r)
{
    emit_probe(r, (Probe){.kind = PROBE_START}, (IrValue[PROBE_DWORDS]){0});
}

/* ---- Indices ---- */

static uint32_t storage_of(const Pointer *pointer)
{
    return pointer->variable ? pointer->variable->storage : SpvStorageClassMax;
}

static bool may_stray(const Reader *r, const Pointer *pointer)
{
    return pointer->space == SPACE_BUFFER && storage_of(pointer) != SpvStorageClassTaskPayloadWorkgroupEXT &&
           r->options->robustness & (WS_ROBUST_BUFFER_ACCESS | WS_ROBUST_BUFFER_ACCESS_2);
}

void spv_note_index(Reader *r, Pointer *pointer, uint32_t index_id)
{
    IrBuilder *b = &r->b;
    bool is_sized = pointer->type->kind != TYPE_RUNTIME_ARRAY;
    if (may_stray(r, pointer) || (!is_sized && pointer->space == SPACE_PHYSICAL))
        return;
    IrValue index = spv_index(r, index_id), length = spv_u32(r, is_sized ? pointer->type->count : PROBE_UNSIZED);
    IrValue fits = ir_compare(b, IR_ICMP, IR_LT, index, length);
    if (ir_is_const(b, fits) && spv_const_bits(r, fits))
        return;
    IrValue earlier = pointer->stray ? pointer->stray : ir_const(b, IR_B64, 0);
    pointer->stray = ir_op3(b, IR_SELECT, fits, earlier, ir_join(b, index, length));
}

void spv_probe_index(Reader *r, const Pointer *pointer)
{
    if (!pointer->stray)
        return;
    IrWords stray = ir_words(&r->b, pointer->stray);
    emit_probe(r, (Probe){.kind = PROBE_INDEX}, (IrValue[PROBE_DWORDS]){stray.low, stray.high});
}

/* ---- Accesses ---- */

static bool is_whole_copy(const Pointer *pointer)
{
    return !spv_is_scalar(pointer->type) && pointer->type->kind != TYPE_VECTOR;
}

static bool is_followed_local(const Reader *r, const Pointer *pointer, const IrNode *node)
{
    uint32_t storage = storage_of(pointer);
    return !r->kernel && (storage == SpvStorageClassFunction || storage == SpvStorageClassPrivate) &&
           (ir_is_store(node) || !is_whole_copy(pointer));
}

/* Sets the probe's space, and the base and size. False for memory in which only indices are checked. */
static bool locate(Reader *r, const Pointer *pointer, const IrNode *node, Probe *probe, IrValue *place)
{
    IrValue base = node->arg[0];
    switch (pointer->space) {
    case SPACE_SHARED: probe->space = PROBE_SHARED; return true;
    case SPACE_LOCAL:
        probe->space = PROBE_PRIVATE;
        place[0] = spv_u32(r, base);
        return is_followed_local(r, pointer, node);
    case SPACE_PHYSICAL:
        probe->space = PROBE_POINTER;
        for (unsigned i = 0; i < 2; i++)
            place[i] = ir_dword(&r->b, base, i);
        return true;
    case SPACE_BUFFER:
        if (storage_of(pointer) == SpvStorageClassTaskPayloadWorkgroupEXT) {
            probe->space = PROBE_PAYLOAD;
            probe->flags |= is_whole_copy(pointer) ? PROBE_COPIES : 0;
            return spv_stage_has(r, STAGE_LAUNCHES);
        }
        probe->space = PROBE_BUFFER;
        for (unsigned i = 0; i < 3; i++)
            place[i] = ir_dword(&r->b, base, i);
        return true;
    default: return false;
    }
}

/* A volatile access counts as an atomic one, and so does any in a shader that has an interlock to order it.
 * An exchange may be how memory gets its first value, so it does not count as a read. */
static uint32_t flags_of(const Reader *r, const IrNode *node, bool loads, bool stores)
{
    if (!loads && !stores)
        return PROBE_WRITES | PROBE_ATOMIC | (node->sub == IR_ATOMIC_SWAP ? 0 : PROBE_READS);
    return (loads ? PROBE_READS : PROBE_WRITES) |
           (node->flags & IR_VOLATILE || r->shader->pixel.interlock ? PROBE_ATOMIC : 0);
}

static uint32_t bytes_of(const Reader *r, const IrNode *node)
{
    if (!ir_is_load(node) && !ir_is_store(node))
        return 4 * ir_dwords(node->type);
    IrWidth width = ir_access_width(node);
    IrType type = ir_is_load(node) ? node->type : ir_type(&r->b, node->arg[2]);
    return width == IR_DWORDS ? 4 * ir_dwords(type) : width == IR_U8 || width == IR_I8 ? 1 : 2;
}

/* As many of a value's dwords, from the `first`, as it has and as a probe holds. */
static void emit_dwords(Reader *r, Probe probe, IrValue value, unsigned first)
{
    IrValue dwords[PROBE_DWORDS] = {0};
    for (unsigned i = 0; i < PROBE_DWORDS && first + i < ir_dwords(ir_type(&r->b, value)); i++)
        dwords[i] = ir_dword(&r->b, value, first + i);
    emit_probe(r, probe, dwords);
}

static void emit_access(Reader *r, const Pointer *pointer, Probe probe, IrValue *place, const IrNode *node)
{
    IrBuilder *b = &r->b;
    if (pointer->stray) {
        IrValue fits = ir_icmp_imm(b, IR_EQ, ir_words(b, pointer->stray).high, 0);
        place[1] = ir_op3(b, IR_SELECT, fits, place[1] ? place[1] : spv_u32(r, 0), spv_u32(r, PROBE_NOWHERE));
    }
    if (is_plain_write(probe) && probe.space != PROBE_PRIVATE)
        emit_dwords(r, (Probe){.kind = PROBE_VALUE}, node->arg[2], 0);
    emit_probe(r, probe, place);
}

void spv_probe_access(Reader *r, const Pointer *pointer, IrNode node)
{
    if (!ir_is_load(&node) && !ir_is_store(&node))
        spv_probe_index(r, pointer);
    if (pointer->space == SPACE_TEXEL) {
        spv_probe_texel(r, node);
        return;
    }
    Probe probe = {.kind = PROBE_ACCESS, .bytes = bytes_of(r, &node)};
    probe.flags =
        flags_of(r, &node, ir_is_load(&node), ir_is_store(&node)) | (may_stray(r, pointer) ? PROBE_ROBUST : 0);
    IrValue place[PROBE_DWORDS] = {0};
    if (!locate(r, pointer, &node, &probe, place))
        return;
    place[3] = node.arg[1] ? ir_op_imm(&r->b, IR_IADD, node.arg[1], node.imm) : spv_u32(r, node.imm);
    emit_access(r, pointer, probe, place, &node);
}

void spv_probe_output(Reader *r, const Pointer *pointer, IrNode node)
{
    IrBuilder *b = &r->b;
    Probe probe = {.kind = PROBE_ACCESS, .space = PROBE_OUTPUT, .bytes = 4};
    probe.flags =
        (node.op == IR_LOAD_OUTPUT ? PROBE_READS : PROBE_WRITES) | (spv_is_scalar(pointer->type) ? 0 : PROBE_COPIES);
    IrValue varying = ir_op_imm(b, IR_IADD, node.arg[1] ? node.arg[1] : spv_u32(r, 0), ir_first_varying(node.imm));
    IrValue own = spv_system_value(r, IR_SYSTEM_INVOCATION, 0);
    emit_access(r, pointer, probe, (IrValue[]){node.arg[0], IR_NONE, own, ir_op_imm(b, IR_SHL, varying, 2)}, &node);
}

/* The checker finds the texel's memory from the descriptor, as the texture unit would. */
void spv_probe_texel(Reader *r, IrNode node)
{
    bool is_element = ir_has_trait(&node, IR_TRAIT_ELEMENT);
    Probe probe = {.kind = PROBE_ACCESS, .space = is_element ? PROBE_ELEMENT : PROBE_IMAGE};
    probe.bytes = is_element ? 0 : ir_image_type(node.imm);
    probe.flags = flags_of(r, &node, node.op == IR_LOAD_ELEMENT || node.op == IR_LOAD_IMAGE,
                           node.op == IR_STORE_ELEMENT || node.op == IR_STORE_IMAGE);
    for (unsigned first = 0; first < ir_dwords(ir_type(&r->b, node.arg[0])); first += PROBE_DWORDS)
        emit_dwords(r, (Probe){.kind = PROBE_DESCRIPTOR, .bytes = 4 * first}, node.arg[0], first);
    if (is_plain_write(probe))
        emit_dwords(r, (Probe){.kind = PROBE_VALUE}, node.arg[2], 0);
    emit_dwords(r, probe, node.arg[1], 0);
}

/* ---- Barriers ---- */

void spv_probe_barrier(Reader *r, uint8_t bits)
{
    if (bits & IR_BARRIER_CONTROL &&
        spv_stage_has(r, STAGE_ARRAYED_OUTPUTS)) /* it orders outputs, with any semantics */
        bits |= IR_BARRIER_SHARED;
    bool is_for_wave = !(bits & (IR_BARRIER_WORKGROUP | IR_BARRIER_DEVICE));
    uint32_t told = (bits & IR_BARRIER_SHARED ? PROBE_ORDERS_SHARED : 0) |
                    (bits & IR_BARRIER_GLOBAL ? PROBE_ORDERS_GLOBAL : 0) |
                    (bits & IR_BARRIER_DEVICE ? PROBE_FOR_DEVICE : 0) | (is_for_wave ? PROBE_MEETS_WAVE : 0) |
                    (bits & IR_BARRIER_CONTROL ? PROBE_MEETS_WAVE | PROBE_MEETS_GROUP : 0);
    emit_probe(r, (Probe){.kind = PROBE_BARRIER}, (IrValue[PROBE_DWORDS]){spv_u32(r, told)});
}
