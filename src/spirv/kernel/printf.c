/* printf, as ROCm's OpenCL has it. The kernel appends a record of dwords to a ws_printf_buffer: a number, and then the
 * values. The code object's metadata gives that number the sizes of the values and the format, and the host prints.
 *
 * ROCm misprints much of the language, so a format is rewritten to have only scalars, and no length modifiers:
 *
 *     "%+v2hhd, 100%%"   becomes   "%+d,%+d, 100%c" */
#include <stdlib.h>

#include "spirv/kernel/std.h"
#include "support/text.h"

enum { MOST_RECORD_DWORDS = 1 << 14 };

typedef VECTOR(IrValue) Record;

typedef struct Call {
    Record record;
    Text format, sizes;
    uint32_t value_count;
} Call;

typedef struct Conversion {
    const char *start;          /* the percent sign */
    int width_end, options_end; /* how far from there the flags and the width reach, and the precision */
    unsigned count, bits;       /* of components, and of each at most */
    char letter;
} Conversion;

static const char *literal_operand(Reader *r, uint32_t id, const char *what)
{
    const Pointer *pointer = spv_pointer(r, id);
    const Variable *variable = pointer->variable;
    if (pointer->space != SPACE_TABLE || pointer->offset || pointer->constant >= variable->type->size)
        spv_fail(r, WS_ERROR_UNSUPPORTED, "%s of printf must be a string literal", what);
    spv_spend(r, variable->type->size);
    uint8_t *bytes = ARENA_ZEROED(r->arena, uint8_t, variable->type->size + 1);
    r->storage.fills_table = true;
    spv_write_constant(r, bytes, variable->type, variable->constant);
    r->storage.fills_table = false;
    return (const char *)bytes + pointer->constant;
}

/* Returns what follows it. */
static const char *parse_conversion(Reader *r, const char *start, Conversion *conversion)
{
    static const char digits[] = "0123456789";
    const char *at = start + 1 + strspn(start + 1, "-+ #0");
    at += strspn(at, digits);
    *conversion = (Conversion){start, .width_end = (int)(at - start), .count = 1, .bits = 64};
    if (*at == '.')
        at += 1 + strspn(at + 1, digits);
    conversion->options_end = (int)(at - start);
    if (*at == 'v') {
        conversion->count = (unsigned)strtoul(at + 1, NULL, 10);
        at += 1 + strspn(at + 1, digits);
    }
    if (*at == 'h' && at[1] != 'l')
        conversion->bits = at[1] == 'h' ? 8 : 16;
    at += strspn(at, "hlzt");
    if (!*at || !strchr("diouxXfFeEgGaAcsp", *at))
        spv_invalid(r, "the format of printf has a conversion that OpenCL lacks");
    conversion->letter = *at;
    return at + 1;
}

/* ---- Values ---- */

static void count_value(Reader *r, Call *call, uint32_t dwords)
{
    if (call->record.count > MOST_RECORD_DWORDS)
        spv_past_limit(r, "the values of printf are larger than %d bytes", 4 * MOST_RECORD_DWORDS);
    text_printf(&call->sizes, "%u:", 4 * dwords);
    call->value_count++;
}

static void add_scalar(Reader *r, Call *call, IrValue value)
{
    unsigned dwords = ir_dwords(ir_type(&r->b, value));
    for (unsigned i = 0; i < dwords; i++)
        VECTOR_PUSH(r->arena, call->record, ir_dword(&r->b, value, i));
    count_value(r, call, dwords);
}

static void add_numbers(Reader *r, Call *call, Conversion conversion, uint32_t id)
{
    Value value = spv_value(r, id);
    Shape shape = value.type->kind == TYPE_POINTER ? spv_shape(TYPE_INT, 64, 1) : value.type->shape;
    if (shape.kind != TYPE_INT && shape.kind != TYPE_FLOAT)
        spv_wrong_id(r, id, "a number, a vector or a pointer");
    if (shape.count != conversion.count)
        spv_invalid(r, "printf has a value of %u components for a conversion of %u", shape.count, conversion.count);
    unsigned bits = MIN(shape.bits, conversion.bits), sign = strchr("di", conversion.letter) ? AS_SIGNED : AS_UNSIGNED;
    for (unsigned i = 0; i < shape.count; i++) {
        IrValue part = value.parts[i];
        if (shape.kind == TYPE_FLOAT)
            part = ir_float_to(&r->b, part, IR_B64);
        else if (bits < 32)
            part = ir_extend(&r->b, ir_dword(&r->b, part, 0), bits, sign);
        text_printf(&call->format, "%s%.*s%c", i ? "," : "", conversion.options_end, conversion.start,
                    conversion.letter);
        add_scalar(r, call, part);
    }
}

/* ROCm takes an empty string for a null pointer, so it gets none of the characters of another. */
static void add_string(Reader *r, Call *call, Conversion conversion, const char *text)
{
    text_printf(&call->format, "%.*s%ss", *text ? conversion.options_end : conversion.width_end, conversion.start,
                *text ? "" : ".0");
    text = *text ? text : " ";
    uint32_t size = (uint32_t)strlen(text) + 1;
    for (uint32_t i = 0; i < size; i += sizeof(uint32_t)) {
        uint32_t dword = 0;
        memcpy(&dword, text + i, MIN(size - i, sizeof dword));
        VECTOR_PUSH(r->arena, call->record, spv_u32(r, dword));
    }
    count_value(r, call, divide_up(size, sizeof(uint32_t)));
}

/* The metadata's fields end at colons. It has no escape for a percent sign or a backslash that always works, and ROCm
 * sees length modifiers in plain text. Such a character becomes a value. */
static void add_character(Reader *r, Call *call, const char *at)
{
    if (*at == '%' || *at == '\\' || (*at == 'h' && (at[1] == 'h' || at[1] == 'l'))) {
        text_printf(&call->format, "%%c");
        add_scalar(r, call, spv_u32(r, (uint8_t)*at));
    } else if (*at == '\n' || *at == ':') {
        text_printf(&call->format, "%s", *at == ':' ? "\\72" : "\\n");
    } else {
        text_printf(&call->format, "%c", *at);
    }
}

static void read_format(Reader *r, Instruction in, Call *call)
{
    uint32_t word = STD_FIRST_OPERAND;
    for (const char *at = literal_operand(r, in.words[word], "the format"); *at;) {
        if (*at != '%' || at[1] == '%') {
            add_character(r, call, at);
            at += 1 + (*at == '%');
            continue;
        }
        Conversion conversion;
        at = parse_conversion(r, at, &conversion);
        if (++word >= in.count)
            spv_invalid(r, "the format of printf has more conversions than there are values");
        if (conversion.letter == 's')
            add_string(r, call, conversion, literal_operand(r, in.words[word], "each %s"));
        else
            add_numbers(r, call, conversion, in.words[word]);
    }
}

/* ---- The call ---- */

static void list_format(Reader *r, PrintFormat format)
{
    ProgramData *data = r->shader->memory.program;
    spv_spend(r, data->formats.count);
    for (uint32_t i = 0; i < data->formats.count; i++) {
        if (data->formats.items[i].number != format.number)
            continue;
        if (strcmp(data->formats.items[i].text, format.text) != 0)
            spv_fail(r, WS_ERROR_UNSUPPORTED, "the strings of printf must be literals, and not parameters");
        return;
    }
    VECTOR_PUSH(r->arena, data->formats, format);
}

static IrValue change_used(Reader *r, const Pointer *header, IrAtomic operation, IrValue operand)
{
    IrNode node = {IR_ATOMIC_BUFFER, IR_B32, operation, .arg[2] = operand};
    return spv_kernel_atomic(r, header, (Access){.flags = IR_COHERENT}, node);
}

/* Returns whether it fits. The one call that takes `used` past the capacity puts it back, and so undoes those after it.
 * The buffer is the host's, and of the atomics only an addition and the exchanges cross PCIe. */
static IrValue append(Reader *r, Record record)
{
    IrBuilder *b = &r->b;
    const Type *dword = spv_type_of_shape(r, spv_shape(TYPE_INT, 32, 1));
    Pointer header = {dword, .base = spv_grid(r, IR_GRID_PRINTF_BUFFER, 0), .alignment = 4, .space = SPACE_PHYSICAL};
    Pointer at = header;
    IrValue size = spv_u32(r, 4 * record.count), capacity = IR_NONE;
    at.constant = offsetof(ws_printf_buffer, capacity);
    spv_kernel_load(r, &at, (Access){0}, &capacity);
    IrValue start = change_used(r, &header, IR_ATOMIC_ADD, size);
    IrValue fits = ir_compare(b, IR_ICMP, IR_LE, ir_op2(b, IR_IADD, start, size), capacity);
    ir_begin_if(b, fits, 0);
    at.offset = start;
    at.constant = sizeof(ws_printf_buffer);
    for (uint32_t i = 0; i < record.count; i++, at.constant += 4)
        spv_kernel_store(r, &at, (Access){0}, &record.items[i]);
    ir_else(b);
    ir_begin_if(b, ir_compare(b, IR_ICMP, IR_LE, start, capacity), 0);
    change_used(r, &header, IR_ATOMIC_SWAP, start);
    ir_end(b);
    ir_end(b);
    return fits;
}

void std_printf(Reader *r, Instruction in)
{
    uint32_t number = in.words[2];
    Call call = {.format.arena = r->arena, .sizes.arena = r->arena};
    Text entry = {.arena = r->arena};
    if (spv_result_shape(r, in, TYPE_INT, 1).bits != 32)
        spv_wrong_shape(r, in.words[1], spv_shape(TYPE_INT, 32, 1));
    r->b.float_flags = IR_STRICT;
    VECTOR_PUSH(r->arena, call.record, spv_u32(r, number));
    read_format(r, in, &call);
    text_printf(&entry, "%u:%u:%s%s", number, call.value_count, call.sizes.length ? call.sizes.chars : "",
                call.format.length ? call.format.chars : "");
    list_format(r, (PrintFormat){number, entry.chars});
    spv_spend(r, call.record.count);
    *spv_components(r, in) = ir_op_imm(&r->b, IR_ISUB, ir_count_if(&r->b, append(r, call.record)), 1);
}
