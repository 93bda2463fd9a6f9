/* Lays out the kernel arguments, which stand in for descriptor sets:
 *
 *     16 bytes for each binding that the entry point uses, by set and then by binding: a descriptor, or a table's
 * address the push constants the number of workgroups, if the shader reads it
 */
#include "spirv/memory.h"

typedef struct Binding {
    uint32_t set, binding;
    Pointer *pointer;
} Binding;

static uint32_t append_argument(Reader *r, ws_argument argument)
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
        append_argument(r, (ws_argument){.kind = WS_ARGUMENT_GROUP_COUNT, .size = 3 * sizeof(uint32_t)});
    return spv_argument(r, IR_B32, VECTOR_LAST(shader->arguments).offset + 4 * axis);
}

/* ---- Buffers ---- */

static Binding read_binding(Reader *r, Variable *variable)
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

    const Decoration *set = spv_decoration(r, variable->id, SpvDecorationDescriptorSet);
    const Decoration *binding = spv_decoration(r, variable->id, SpvDecorationBinding);
    if (!binding)
        spv_invalid(r, "the buffer has no Binding");
    return (Binding){set ? spv_decoration_operand(r, set) : 0, spv_decoration_operand(r, binding), pointer};
}

static uint64_t order_of(const Binding *binding)
{
    return (uint64_t)binding->set << 32 | binding->binding;
}

/* Variables that alias one binding share its argument. If one of them is an array, the others are its first element. */
static void add_binding(Reader *r, const Binding *aliases, uint32_t count)
{
    ws_argument argument = {
        .kind = WS_ARGUMENT_BUFFER, .size = DESCRIPTOR_BYTES, .set = aliases->set, .binding = aliases->binding};
    bool is_unbounded = false;
    for (uint32_t i = 0; i < count; i++) {
        const Pointer *pointer = aliases[i].pointer;
        argument.written |= (pointer->variable->flags & VARIABLE_WRITTEN) != 0;
        if (pointer->space == SPACE_DESCRIPTORS) {
            is_unbounded |= pointer->type->kind == TYPE_RUNTIME_ARRAY;
            argument.kind = WS_ARGUMENT_BUFFER_TABLE;
            argument.size = sizeof(uint64_t);
            argument.count = is_unbounded ? 0 : MAX(argument.count, pointer->type->count);
        }
    }
    uint32_t offset = append_argument(r, argument);
    r->writes_buffers |= argument.written;
    for (uint32_t i = 0; i < count; i++) {
        Pointer *pointer = aliases[i].pointer;
        pointer->is_read_only = !argument.written;
        r->buffer_qualifiers |= (pointer->qualifiers | pointer->type->qualifiers) & ~QUALIFIER_NON_WRITABLE;
        pointer->variable->argument_offset = offset;
        if (argument.kind == WS_ARGUMENT_BUFFER_TABLE)
            pointer->variable->flags |= VARIABLE_IN_TABLE;
    }
}

static bool is_buffer(const Variable *variable)
{
    return variable->storage == SpvStorageClassUniform || variable->storage == SpvStorageClassStorageBuffer;
}

static void lay_out_buffers(Reader *r)
{
    VECTOR(Binding) bindings = {0};
    for (uint32_t i = ROOT_COUNT; i < r->variables.count; i++)
        if (r->variables.items[i].flags & VARIABLE_USED && is_buffer(&r->variables.items[i]))
            VECTOR_PUSH(r->arena, bindings, read_binding(r, &r->variables.items[i]));
    if (bindings.count > LIMIT_BINDINGS)
        spv_past_limit(r, "the shader uses more than %d buffers", LIMIT_BINDINGS);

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
        append_argument(r, (ws_argument){.kind = WS_ARGUMENT_PUSH_CONSTANTS, .size = round_up(size, 4)});
}

void spv_lay_out_arguments(Reader *r)
{
    lay_out_buffers(r);
    lay_out_push_constants(r);
}
