/* Lays out the arguments, which stand in for descriptor sets. Each starts at a multiple of 16 bytes:
 *
 *   - for each binding that the entry point uses, by set and then by binding, a descriptor or a table's address;
 *   - the push constants;
 *   - what the stage adds as it finds the need, such as the number of workgroups. */
#include "isa/descriptors.h"
#include "spirv/image.h"

typedef struct Binding {
    uint32_t set, binding;
    Pointer *pointer;
    ws_argument argument; /* for one element */
} Binding;

uint32_t spv_append_argument(Reader *r, ws_argument argument)
{
    IrShader *shader = r->shader;
    argument.offset = shader->argument_bytes;
    shader->argument_bytes += round_up(argument.size, DESCRIPTOR_BYTES);
    VECTOR_PUSH(r->arena, shader->arguments, argument);
    return argument.offset;
}

IrValue spv_argument(Reader *r, IrType type, uint32_t offset)
{
    return ir_emit(&r->b, (IrNode){.op = IR_ARGUMENT, .type = type, .imm = offset});
}

IrValue spv_group_count(Reader *r, unsigned axis)
{
    const IrShader *shader = r->shader;
    if (!shader->arguments.count || VECTOR_LAST(shader->arguments).kind != WS_ARGUMENT_GROUP_COUNT)
        spv_append_argument(r, (ws_argument){.kind = WS_ARGUMENT_GROUP_COUNT, .size = 3 * sizeof(uint32_t)});
    return spv_argument(r, IR_B32, VECTOR_LAST(shader->arguments).offset + 4 * axis);
}

/* ---- Bindings ---- */

static Binding read_handle(Reader *r, Variable *variable)
{
    Pointer *pointer = spv_new_variable_pointer(r, variable, SPACE_HANDLES, LAYOUT_OURS);
    const Type *handle = variable->type->element ? variable->type->element : variable->type;
    if (!spv_is_handle(handle))
        spv_wrong_id(r, variable->type->id, "an image, a sampler or an array of them");
    ws_argument argument = spv_handle_argument(handle);
    if (argument.storage && !(pointer->qualifiers & QUALIFIER_NON_WRITABLE))
        variable->flags |= r->variables.items[ROOT_ANY_IMAGE].flags & VARIABLE_WRITTEN;
    return (Binding){.pointer = pointer, .argument = argument};
}

static Binding read_buffer(Reader *r, Variable *variable)
{
    /* The base of a buffer is only known to be dword-aligned. */
    Pointer *pointer = spv_new_variable_pointer(r, variable, SPACE_BUFFER, LAYOUT_EXPLICIT);
    pointer->alignment = 4;
    const Type *block = variable->type;
    if (block->kind == TYPE_ARRAY || block->kind == TYPE_RUNTIME_ARRAY) {
        pointer->space = SPACE_DESCRIPTORS;
        block = block->element;
    }
    if (block->kind != TYPE_STRUCT)
        spv_wrong_id(r, variable->type->id, "a block or an array of blocks");
    if (variable->storage == SpvStorageClassStorageBuffer && !(pointer->qualifiers & QUALIFIER_NON_WRITABLE))
        variable->flags |= r->variables.items[ROOT_ANY_BUFFER].flags & VARIABLE_WRITTEN;
    if (variable->storage == SpvStorageClassUniform && !block->is_buffer_block && variable->flags & VARIABLE_WRITTEN)
        spv_invalid(r, "the shader writes to this uniform buffer");
    return (Binding){.pointer = pointer, .argument.kind = WS_ARGUMENT_BUFFER};
}

static Binding read_binding(Reader *r, Variable *variable)
{
    Binding found = (variable->storage == SpvStorageClassUniformConstant ? read_handle : read_buffer)(r, variable);
    const Decoration *set = spv_decoration(r, variable->id, SpvDecorationDescriptorSet);
    const Decoration *binding = spv_decoration(r, variable->id, SpvDecorationBinding);
    if (!binding)
        spv_invalid(r, "it has no Binding");
    found.set = set ? spv_decoration_operand(r, set) : 0;
    found.binding = spv_decoration_operand(r, binding);
    return found;
}

static uint64_t order_of(const Binding *binding)
{
    return (uint64_t)binding->set << 32 | binding->binding;
}

static bool is_image_or_sampler(ws_argument_kind kind)
{
    return kind == WS_ARGUMENT_IMAGE || kind == WS_ARGUMENT_SAMPLER || kind == WS_ARGUMENT_IMAGE_AND_SAMPLER;
}

/* An image and a sampler at one binding are the two halves of a combined descriptor. */
static ws_argument shared_argument(Reader *r, const Binding *aliases, uint32_t count)
{
    ws_argument argument = aliases->argument;
    for (const Binding *alias = aliases + 1; alias < aliases + count; alias++) {
        if (alias->argument.kind == argument.kind)
            continue;
        if (!is_image_or_sampler(argument.kind) || !is_image_or_sampler(alias->argument.kind))
            spv_fail(r, WS_ERROR_UNSUPPORTED, "descriptors of different kinds at set %u, binding %u are not supported",
                     alias->set, alias->binding);
        if (argument.kind == WS_ARGUMENT_SAMPLER)
            argument = alias->argument;
        argument.kind = WS_ARGUMENT_IMAGE_AND_SAMPLER;
    }
    argument.set = aliases->set;
    argument.binding = aliases->binding;
    argument.size = argument.kind == WS_ARGUMENT_IMAGE               ? IMAGE_DESCRIPTOR_BYTES
                    : argument.kind == WS_ARGUMENT_IMAGE_AND_SAMPLER ? IMAGE_DESCRIPTOR_BYTES + SAMPLER_DESCRIPTOR_BYTES
                                                                     : DESCRIPTOR_BYTES;
    return argument;
}

/* Variables that alias one binding share its argument. If one of them is an array, the others are its first element. */
static void add_binding(Reader *r, const Binding *aliases, uint32_t count)
{
    ws_argument argument = shared_argument(r, aliases, count);
    uint32_t descriptor_bytes = argument.size;
    bool is_table = false, is_unbounded = false;
    for (uint32_t i = 0; i < count; i++) {
        const Pointer *pointer = aliases[i].pointer;
        argument.written |= (pointer->variable->flags & VARIABLE_WRITTEN) != 0;
        if (pointer->type->element) {
            is_table = r->has_descriptor_tables = true;
            is_unbounded |= pointer->type->kind == TYPE_RUNTIME_ARRAY;
            argument.count = is_unbounded ? 0 : MAX(argument.count, pointer->type->count);
        }
    }
    if (is_table) {
        argument.kind++;
        argument.size = sizeof(uint64_t);
    }
    uint32_t offset = spv_append_argument(r, argument);
    r->writes_memory |= argument.written;
    r->writes_buffers |= argument.written && descriptor_bytes == DESCRIPTOR_BYTES;
    for (uint32_t i = 0; i < count; i++) {
        Pointer *pointer = aliases[i].pointer;
        pointer->is_read_only = !argument.written;
        if (pointer->space != SPACE_HANDLES)
            r->buffer_qualifiers |= (pointer->qualifiers | pointer->type->qualifiers) & ~QUALIFIER_NON_WRITABLE;
        pointer->variable->argument_offset = offset;
        pointer->variable->descriptor_bytes = descriptor_bytes;
        if (is_table)
            pointer->variable->flags |= VARIABLE_IN_TABLE;
    }
}

static bool has_binding(const Variable *variable)
{
    return variable->storage == SpvStorageClassUniform || variable->storage == SpvStorageClassStorageBuffer ||
           variable->storage == SpvStorageClassUniformConstant;
}

static void lay_out_bindings(Reader *r)
{
    VECTOR(Binding) bindings = {0};
    for (uint32_t i = ROOT_COUNT; i < r->variables.count; i++)
        if (r->variables.items[i].flags & VARIABLE_USED && has_binding(&r->variables.items[i]))
            VECTOR_PUSH(r->arena, bindings, read_binding(r, &r->variables.items[i]));
    if (bindings.count > LIMIT_BINDINGS)
        spv_past_limit(r, "the shader uses more than %d buffers, images and samplers", LIMIT_BINDINGS);

    /* An insertion sort, as qsort may allocate. The limit bounds its cost. */
    for (uint32_t i = 1; i < bindings.count; i++)
        for (uint32_t j = i; j && order_of(&bindings.items[j - 1]) > order_of(&bindings.items[j]); j--)
            SWAP(bindings.items[j - 1], bindings.items[j]);
    for (uint32_t first = 0, end = 0; first < bindings.count; first = end) {
        while (end < bindings.count && order_of(&bindings.items[first]) == order_of(&bindings.items[end]))
            end++;
        add_binding(r, &bindings.items[first], end - first);
    }
}

/* ---- Push constants ---- */

static void lay_out_push_constants(Reader *r)
{
    uint32_t size = 0;
    for (uint32_t i = ROOT_COUNT; i < r->variables.count; i++) {
        Variable *variable = &r->variables.items[i];
        if (!(variable->flags & VARIABLE_USED) || variable->storage != SpvStorageClassPushConstant)
            continue;
        spv_new_variable_pointer(r, variable, SPACE_PUSH_CONSTANTS, LAYOUT_EXPLICIT)->is_read_only = true;
        variable->argument_offset = r->shader->argument_bytes;
        uint32_t end = spv_explicit_size(r, variable->type, (MatrixLayout){0});
        if (end > LIMIT_PUSH_CONSTANT_BYTES)
            spv_past_limit(r, "the push constants are larger than %d bytes", LIMIT_PUSH_CONSTANT_BYTES);
        size = MAX(size, end);
    }
    if (size)
        spv_append_argument(r, (ws_argument){.kind = WS_ARGUMENT_PUSH_CONSTANTS, .size = round_up(size, 4)});
}

void spv_lay_out_arguments(Reader *r)
{
    r->writes_memory = r->variables.items[ROOT_PHYSICAL].flags & VARIABLE_WRITTEN;
    lay_out_bindings(r);
    lay_out_push_constants(r);
}
