/* Access chains, and pointers that are chosen, stored or compared as values.
 *
 * A chain adds each constant step to Pointer.constant and each dynamic one to Pointer.offset. Those sums cannot wrap
 * for indices that are in bounds, and are marked so. The arithmetic that made an index is left as the module has it. */
#include "spirv/arithmetic.h"
#include "spirv/kernel/kernel.h"
#include "spirv/memory.h"
#include "spirv/probes.h"

enum { POINTER_OFFSET_PART = DESCRIPTOR_DWORDS };

static IrValue without_wrap(Reader *r, IrOp op, IrValue x, IrValue y)
{
    return ir_emit(&r->b, (IrNode){.op = op, .flags = IR_NO_UNSIGNED_WRAP, .arg = {x, y}});
}

static IrValue scaled(Reader *r, IrValue index, uint32_t stride)
{
    bool shifts = is_power_of_two(stride);
    return without_wrap(r, shifts ? IR_SHL : IR_IMUL, index, spv_u32(r, shifts ? trailing_zeros(stride) : stride));
}

/* ---- Descriptors ---- */

IrValue spv_descriptor(Reader *r, const Pointer *pointer)
{
    return pointer->base ? pointer->base : spv_fetch_descriptor(r, pointer->variable, IR_DESCRIPTOR_BUFFER, IR_NONE);
}

static void choose_descriptor(Reader *r, Pointer *pointer, uint32_t index_id)
{
    pointer->base = spv_fetch_descriptor(r, pointer->variable, IR_DESCRIPTOR_BUFFER, spv_index(r, index_id));
    pointer->space = SPACE_BUFFER;
    pointer->type = pointer->type->element;
}

/* ---- Pointers as values ---- */

IrValue spv_whole_offset(Reader *r, const Pointer *pointer)
{
    if (pointer->offset && spv_is_robust(r, pointer))
        return spv_robust_whole_offset(r, pointer);
    IrValue constant = spv_u32(r, pointer->constant);
    return pointer->offset ? ir_op2(&r->b, IR_IADD, pointer->offset, constant) : constant;
}

static IrValue whole_address(Reader *r, const Pointer *pointer)
{
    return ir_op2(&r->b, IR_IADD, pointer->base, ir_zero_extend(&r->b, spv_whole_offset(r, pointer)));
}

static Space space_of_value(Reader *r, const Type *type)
{
    switch (type->storage) {
    case SpvStorageClassStorageBuffer: return SPACE_BUFFER;
    case SpvStorageClassWorkgroup: return SPACE_SHARED;
    case SpvStorageClassPhysicalStorageBuffer: return SPACE_PHYSICAL;
    default: spv_invalid(r, "only StorageBuffer, Workgroup and physical pointers may be used as values");
    }
}

const IrValue *spv_pointer_parts(Reader *r, const Type *type, const Pointer *pointer)
{
    IrValue *parts = spv_new_parts(r, type);
    if (r->kernel) {
        parts[0] = spv_address(r, pointer);
        return parts;
    }
    if (space_of_value(r, type) != pointer->space)
        spv_invalid(r, "a pointer to an array of buffers may not be used as a value");
    if (pointer->space == SPACE_BUFFER) {
        IrValue descriptor = spv_descriptor(r, pointer);
        for (unsigned i = 0; i < DESCRIPTOR_DWORDS; i++)
            parts[i] = ir_dword(&r->b, descriptor, i);
    }
    parts[type->parts - 1] =
        pointer->space == SPACE_PHYSICAL ? whole_address(r, pointer) : spv_whole_offset(r, pointer);
    return parts;
}

/* Such a pointer may lead to any variable of its class, so it has the qualifiers of them all. */
static const Pointer *pointer_from_parts(Reader *r, Value value)
{
    Pointer *pointer = ARENA_ARRAY(r->arena, Pointer, 1);
    *pointer = (Pointer){.alignment = 1, .space = space_of_value(r, value.type), .layout = LAYOUT_EXPLICIT};
    pointer->type = spv_pointee(r, value.type);
    if (pointer->space == SPACE_PHYSICAL) {
        pointer->base = value.parts[0];
        pointer->is_read_only = !(r->module.variables.items[ROOT_PHYSICAL].flags & VARIABLE_WRITTEN);
    } else if (pointer->space == SPACE_BUFFER) {
        pointer->base = ir_vec(&r->b, value.parts, DESCRIPTOR_DWORDS);
        pointer->offset = value.parts[POINTER_OFFSET_PART];
        pointer->qualifiers = r->storage.buffer_qualifiers;
    } else {
        pointer->offset = value.parts[0];
        pointer->layout = r->storage.shared_layout;
    }
    return pointer;
}

const Pointer *spv_resolve_pointer(Reader *r, uint32_t id)
{
    if (r->kernel)
        return spv_resolve_kernel_pointer(r, id);
    const Id *entry = &r->module.ids[id];
    Variable *variable = &r->module.variables.items[entry->root];
    if (entry->kind == ID_UNREAD && variable->id == id && variable->storage == SpvStorageClassWorkgroup &&
        variable->flags & VARIABLE_GLOBAL) {
        spv_place_shared(r, variable);
        return entry->pointer;
    }
    if (entry->kind == ID_POINTER || spv_declares_variable(spv_definition(r, id)))
        spv_invalid(r, "the definition of id %%%u does not dominate this use", id);
    Value value = spv_value(r, id);
    if (value.type->kind != TYPE_POINTER)
        spv_wrong_id(r, id, "a pointer");
    return pointer_from_parts(r, value);
}

void spv_define_copy(Reader *r, uint32_t id, const Type *type, uint32_t source)
{
    const Id *entry = spv_id(r, source);
    if (entry->kind == ID_DEFERRED && spv_is_live(r, entry)) {
        spv_expect_type(r, entry->type, type);
        spv_define_pointer(r, id, type, entry->pointer);
        r->module.ids[id].kind = ID_DEFERRED;
        return;
    }
    if (type->kind != TYPE_POINTER || entry->kind == ID_VALUE ||
        (entry->kind == ID_UNREAD_CONSTANT && spv_opcode(spv_definition(r, source)) != SpvOpSpecConstantOp)) {
        spv_define(r, id, type, spv_parts(r, source, type));
        return;
    }
    const Pointer *pointer = spv_pointer(r, source);
    spv_expect_type(r, r->module.ids[source].type, type);
    spv_define_pointer(r, id, type, pointer);
}

/* Only memory whose layout the module gives can be seen as another type. A matrix's layout stays with its like. */
const Pointer *spv_retype(Reader *r, const Pointer *pointer, const Type *type)
{
    Pointer *retyped = memcpy(ARENA_ARRAY(r->arena, Pointer, 1), pointer, sizeof *pointer);
    if (retyped->layout != LAYOUT_EXPLICIT || retyped->space == SPACE_DESCRIPTORS)
        spv_expect_type(r, type, retyped->type);
    if (type->kind != retyped->type->kind)
        retyped->matrix = (MatrixLayout){0};
    retyped->qualifiers |= retyped->type->qualifiers;
    retyped->type = type;
    return retyped;
}

/* ---- Access chains ---- */

static void add_offset(Reader *r, Pointer *pointer, IrValue index, uint32_t stride)
{
    IrValue step = scaled(r, index, stride);
    pointer->offset = pointer->offset ? without_wrap(r, IR_IADD, pointer->offset, step) : step;
}

/* A step of any size and sign. */
static void add_far_step(Reader *r, Pointer *pointer, Value index, uint32_t stride)
{
    IrBuilder *b = &r->b;
    unsigned bits = pointer->space == SPACE_PHYSICAL ? 64 : 32;
    IrValue step = ir_op_imm(b, IR_IMUL, ir_resize(b, index.parts[0], index.type->shape.bits, bits, AS_SIGNED), stride);
    if (pointer->space == SPACE_PHYSICAL) {
        pointer->base = ir_op2(b, IR_IADD, pointer->base, step);
        return;
    }
    IrValue start = spv_whole_offset(r, pointer);
    pointer->offset =
        spv_is_robust(r, pointer) ? spv_robust_neighbour(r, start, index, stride) : ir_op2(b, IR_IADD, start, step);
    pointer->alignment = spv_common_alignment(pointer->alignment, pointer->constant);
    pointer->constant = 0;
}

/* Whether a physical pointer's index into an array keeps its offset within 32 bits. */
static bool is_near(Reader *r, const Pointer *pointer, Value index, uint32_t stride)
{
    uint64_t length = pointer->type->count;
    if (!length && index.type->shape.bits == 32)
        length = (uint64_t)r->b.program.known_bits[index.parts[0]].max + 1;
    return length && length * stride + pointer->constant <= INT32_MAX;
}

/* Through an untyped pointer, the push constants may be seen as a runtime array. */
static uint32_t last_element(const Reader *r, const Pointer *pointer, uint32_t stride)
{
    if (pointer->type->kind != TYPE_RUNTIME_ARRAY)
        return MAX(pointer->type->count, 1) - 1;
    uint32_t end = r->shader->resources.push_constant_bytes;
    return end > pointer->constant ? (end - pointer->constant - 1) / MAX(stride, 1) : 0;
}

static void step_to_element(Reader *r, Pointer *pointer, Value index)
{
    const Type *type = pointer->type;
    uint32_t stride = pointer->stride = spv_stride(r, type, pointer->layout, pointer->matrix);
    if (pointer->space == SPACE_PHYSICAL && !is_near(r, pointer, index, stride)) {
        add_far_step(r, pointer, index, stride);
        pointer->alignment = spv_common_alignment(pointer->alignment, stride);
        return;
    }
    if (spv_is_robust(r, pointer)) {
        spv_step_robustly(r, pointer, index, stride);
        return;
    }
    /* A narrow index is signed, but a negative one is out of bounds anyway, and producers mean 200 by an 8-bit 200. */
    IrValue narrowed = ir_resize(&r->b, index.parts[0], index.type->shape.bits, 32, AS_UNSIGNED);
    /* No descriptor checks these. The bound also tells which elements of a local the access may reach. */
    if (pointer->space == SPACE_TABLE || pointer->space == SPACE_PUSH_CONSTANTS || pointer->space == SPACE_LOCAL)
        narrowed = ir_op_imm(&r->b, IR_UMIN, narrowed, last_element(r, pointer, stride));
    if (ir_is_const(&r->b, narrowed)) {
        pointer->constant += (uint32_t)spv_const_bits(r, narrowed) * stride;
        return;
    }
    add_offset(r, pointer, narrowed, stride);
    pointer->alignment = spv_common_alignment(pointer->alignment, stride);
}

void spv_step_to_child(Reader *r, Pointer *pointer, uint32_t index)
{
    const Type *type = pointer->type;
    Child child = spv_child(r, type, index);
    if (pointer->space == SPACE_PROMOTED || pointer->space == SPACE_VARYINGS)
        pointer->constant += child.first_part;
    else if (type->kind == TYPE_STRUCT)
        pointer->constant += spv_member_offset(r, type, index, pointer->layout);
    else
        pointer->constant += index * (pointer->stride = spv_stride(r, type, pointer->layout, pointer->matrix));
    if (type->kind == TYPE_STRUCT) {
        pointer->matrix = type->members[index].matrix;
        pointer->qualifiers |= type->members[index].qualifiers;
    }
    pointer->type = child.type;
}

/* Specialisation may leave a constant index out of bounds, in code that never runs. */
static void step_in_promoted(Reader *r, Pointer *pointer, uint32_t index_id)
{
    IrValue index = spv_index(r, index_id);
    if (ir_is_const(&r->b, index) && spv_const_bits(r, index) < pointer->type->count)
        pointer->constant += (uint32_t)spv_const_bits(r, index) * pointer->type->element->parts;
    else if (ir_is_const(&r->b, index) || ir_node(&r->b, index)->op == IR_UNDEF)
        pointer->space = SPACE_NOWHERE;
    else
        spv_invalid(r, "its base is used before its definition");
}

static void step(Reader *r, Pointer *pointer, uint32_t index_id)
{
    const Type *type = pointer->type;
    if (type->kind == TYPE_STRUCT) {
        uint64_t member = spv_constant_integer(r, index_id);
        spv_step_to_child(r, pointer, (uint32_t)MIN(member, UINT32_MAX));
        return;
    }
    if (!type->element)
        spv_invalid(r, "it indexes type %%%u, which is not a composite", type->id);
    if (spv_has_probes(r))
        spv_note_index(r, pointer, index_id);
    if (pointer->space == SPACE_DESCRIPTORS) {
        choose_descriptor(r, pointer, index_id);
        return;
    }
    if (RARELY(spv_is_arrayed(pointer))) {
        spv_step_in_arrayed(r, pointer, spv_index(r, index_id));
        return;
    }
    uint32_t literal;
    if (pointer->space != SPACE_PHYSICAL && spv_is_literal(r, index_id, &literal) && literal < type->count) {
        spv_step_to_child(r, pointer, literal);
        return;
    }
    if (pointer->space == SPACE_PROMOTED)
        step_in_promoted(r, pointer, index_id);
    else
        step_to_element(r, pointer, spv_operand_of(r, index_id, TYPE_INT, 1));
    pointer->type = type->element;
}

/* The distance between the elements of the array that a pointer is taken to point into. */
static uint32_t element_stride(Reader *r, const Type *type, const Pointer *pointer)
{
    uint32_t stride = pointer->layout == LAYOUT_OURS ? pointer->type->size : type->stride[LAYOUT_EXPLICIT];
    if (!stride)
        stride = pointer->stride; /* OpPtrDiff needs no ArrayStride on the pointer's type */
    if (!stride && pointer->layout == LAYOUT_EXPLICIT)
        stride = spv_explicit_size(r, pointer->type, pointer->matrix);
    if (!stride)
        spv_invalid(r, "pointer type %%%u has no ArrayStride", type->id);
    return stride;
}

static void step_to_neighbour(Reader *r, Pointer *pointer, const Type *type, uint32_t element_id)
{
    Value element = spv_operand_of(r, element_id, TYPE_INT, 1);
    if (ir_is_const(&r->b, element.parts[0]) && !spv_const_bits(r, element.parts[0]))
        return;
    if (space_of_value(r, type) != pointer->space || (pointer->space == SPACE_BUFFER && pointer->type->is_block))
        spv_fail(r, WS_ERROR_UNSUPPORTED, "stepping from one block to another is not supported");
    uint32_t stride = element_stride(r, type, pointer);
    add_far_step(r, pointer, element, stride);
    pointer->alignment = spv_common_alignment(pointer->alignment, stride);
}

/* From the pointer that word `base` names, along the indices after it. The variant says that the first steps aside. */
static inline void follow_chain(Reader *r, Instruction in, uint32_t base, const Pointer *start)
{
    const Type *type = spv_result_type(r, in), *base_type = r->module.ids[in.words[base]].type;
    Pointer *pointer = ARENA_ARRAY(r->arena, Pointer, 1);
    *pointer = *start;
    if (type->kind != TYPE_POINTER || type->storage != base_type->storage)
        spv_wrong_id(r, type->id, "a pointer to its base's storage class");
    if (in.variant)
        step_to_neighbour(r, pointer, base_type, in.words[base + 1]);
    for (uint32_t i = base + 1 + in.variant; i < in.count; i++)
        step(r, pointer, in.words[i]);
    if (type->pointee != pointer->type->id && type->pointee)
        spv_expect_type(r, spv_type(r, type->pointee), pointer->type);
    spv_define_pointer(r, in.words[2], type, pointer);
}

void spv_access_chain(Reader *r, Instruction in)
{
    if (r->kernel)
        spv_kernel_chain(r, in);
    else
        follow_chain(r, in, 3, spv_pointer(r, in.words[3]));
}

void spv_untyped_chain(Reader *r, Instruction in)
{
    const Type *seen = spv_type(r, in.words[3]);
    follow_chain(r, in, 4, spv_retype(r, spv_pointer(r, in.words[4]), seen));
}

/* ---- Other instructions ---- */

static Value pointer_operand(Reader *r, uint32_t id)
{
    Value value = spv_value(r, id);
    if (value.type->kind != TYPE_POINTER)
        spv_wrong_id(r, id, "a pointer");
    return value;
}

void spv_pointer_compare(Reader *r, Instruction in)
{
    spv_result_shape(r, in, TYPE_BOOL, 1);
    Value x = pointer_operand(r, in.words[3]);
    const IrValue *y = spv_parts(r, in.words[4], x.type);
    IrValue equal = ir_const(&r->b, IR_B1, true);
    for (uint32_t i = 0; i < x.type->parts; i++)
        equal = ir_op2(&r->b, IR_AND, equal, ir_compare(&r->b, IR_ICMP, IR_EQ, x.parts[i], y[i]));
    *spv_components(r, in) = in.variant == IR_EQ ? equal : ir_op1(&r->b, IR_NOT, equal);
}

void spv_pointer_difference(Reader *r, Instruction in)
{
    Shape shape = spv_result_shape(r, in, TYPE_INT, 1);
    Value x = pointer_operand(r, in.words[3]);
    const IrValue *y = spv_parts(r, in.words[4], x.type);
    uint32_t stride = x.type->pointee ? element_stride(r, x.type, spv_pointer(r, in.words[3])) : 1;
    uint32_t last = x.type->parts - 1;
    IrValue bytes = ir_op2(&r->b, IR_ISUB, x.parts[last], y[last]);
    IrType type = ir_type(&r->b, bytes);
    IrValue elements = ir_divide(&r->b, IR_SDIV, bytes, ir_const(&r->b, type, stride));
    *spv_components(r, in) = ir_resize(&r->b, elements, 32 * ir_dwords(type), shape.bits, AS_SIGNED);
}

static unsigned address_bits(Reader *r, const Type *type)
{
    if (type->kind == TYPE_INT)
        return type->shape.bits;
    if (!type->is_address)
        spv_wrong_id(r, type->id, "an integer or a physical pointer");
    return 64;
}

void spv_pointer_convert(Reader *r, Instruction in)
{
    const Type *type = spv_result_type(r, in);
    Value x = spv_value(r, in.words[3]);
    unsigned from = address_bits(r, x.type), to = address_bits(r, type);
    *spv_result(r, in, type) = ir_resize(&r->b, x.parts[0], from, to, AS_UNSIGNED);
}

/* The variant says that a type comes before the pointer. */
void spv_array_length(Reader *r, Instruction in)
{
    IrBuilder *b = &r->b;
    Shape shape = spv_result_shape(r, in, TYPE_INT, 1);
    uint32_t pointer_id = in.words[3 + in.variant], member = in.words[4 + in.variant];
    Pointer pointer = *spv_pointer(r, pointer_id);
    const Type *block = in.variant ? spv_type(r, in.words[3]) : pointer.type;
    const Type *array = block->kind == TYPE_STRUCT ? spv_child(r, block, member).type : block;
    if (pointer.space != SPACE_BUFFER || array->kind != TYPE_RUNTIME_ARRAY || array == block)
        spv_wrong_id(r, pointer_id, "a buffer with a runtime array as that member");
    pointer.constant += spv_member_offset(r, block, member, LAYOUT_EXPLICIT);

    IrValue start = spv_whole_offset(r, &pointer);
    IrValue size = spv_buffer_size(r, spv_descriptor(r, &pointer));
    IrValue bytes = ir_op2(b, IR_ISUB, ir_op2(b, IR_UMAX, size, start), start);
    IrValue length = ir_divide(b, IR_UDIV, bytes, spv_u32(r, spv_stride(r, array, LAYOUT_EXPLICIT, pointer.matrix)));
    *spv_components(r, in) = ir_resize(b, length, 32, shape.bits, AS_UNSIGNED);
}
