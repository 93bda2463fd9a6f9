/* A vertex shader's inputs. There is no fetch hardware: each attribute is an indexed load from its vertex buffer. */
#include "spirv/stage.h"

enum { DEFAULT_STRIDE = 16, LAST_OFFSET = 4095 - 32, F32_ONE = 0x3f800000 };

typedef struct Fetcher {
    uint32_t buffers[WS_MAX_VERTEX_BUFFERS]; /* one more than each argument's offset, or 0 */
} Fetcher;

static IrValue offset_index(Reader *r, IrValue index, size_t parameter)
{
    return ir_op2(&r->b, IR_IADD, index, spv_draw_parameter(r, parameter));
}

static IrValue element_index(Reader *r, const ws_vertex_attribute *attribute)
{
    IrBuilder *b = &r->b;
    if (!attribute->per_instance)
        return offset_index(r, ir_input(b, IR_VERTEX_ID), offsetof(ws_draw_parameters, first_vertex));
    IrValue divisor = spv_u32(r, attribute->divisor);
    IrValue steps = attribute->divisor ? ir_divide(b, IR_UDIV, ir_input(b, IR_INSTANCE_ID), divisor) : divisor;
    return offset_index(r, steps, offsetof(ws_draw_parameters, first_instance));
}

static const ws_vertex_attribute *given_attribute(const Reader *r, uint32_t location)
{
    const ws_graphics_options *options = r->stage->options;
    for (size_t i = 0; i < options->attribute_count; i++)
        if (options->attributes[i].location == location)
            return &options->attributes[i];
    return NULL;
}

/* Wide enough for the slot, and for any before it at the same location. */
static ws_vertex_attribute assumed_attribute(Reader *r, const Slot *slot)
{
    static const ChannelKind kinds[] = {
        [WS_NUMERIC_FLOAT] = CHANNEL_SFLOAT, [WS_NUMERIC_UINT] = CHANNEL_UINT, [WS_NUMERIC_SINT] = CHANNEL_SINT};
    ws_graphics *info = &r->stage->graphics->info;
    Shape shape = slot->type->shape;
    const TexelFormat *before = format_find(info->attribute_formats[slot->location]);
    unsigned channels = MAX(slot->component / ir_dwords(shape.ir) + shape.count, before ? before->channels : 0);
    info->assumed_attributes |= 1u << slot->location;
    return (ws_vertex_attribute){.location = slot->location,
                                 .offset = DEFAULT_STRIDE * slot->location,
                                 .format =
                                     format_of_channels(channels, MAX(shape.bits, 32), kinds[spv_numeric(slot->type)])};
}

static const TexelFormat *checked_format(Reader *r, const Slot *slot, const ws_vertex_attribute *attribute)
{
    const TexelFormat *format = format_find(attribute->format);
    const char *problem = NULL;
    if (!format || !format_suits_buffers(format))
        problem = "its format is not one for vertices";
    else if ((format_numeric(format) == WS_NUMERIC_FLOAT) != (slot->type->shape.kind == TYPE_FLOAT) ||
             (format->bits == 64) != (slot->type->shape.bits == 64))
        problem = "its format does not suit the shader's type";
    else if (attribute->binding >= WS_MAX_VERTEX_BUFFERS)
        problem = "its binding is past 31";
    else if (attribute->offset > LAST_OFFSET)
        problem = "its offset is past 4063";
    if (problem)
        arena_fail(r->arena, WS_ERROR_OPTION, "the attribute at location %u: %s", slot->location, problem);
    return format;
}

static void load_dwords(Reader *r, IrNode load, unsigned count, IrValue *dwords)
{
    load.type = ir_type_of_dwords(count);
    IrValue loaded = ir_emit(&r->b, load);
    for (unsigned i = 0; i < count; i++)
        dwords[i] = ir_extract(&r->b, IR_B32, loaded, i);
}

/* A converting load must be aligned to all that it reads. */
static void load_narrow_channels(Reader *r, IrNode load, const TexelFormat *format, uint32_t alignment, IrValue *dwords)
{
    unsigned bytes = format->bits / 8;
    for (unsigned first = 0, count; first < format->channels; first += count, load.imm += count * bytes) {
        for (count = 4; count > 1; count /= 2)
            if (first + count <= format->channels && alignment && (alignment | load.imm) % (count * bytes) == 0)
                break;
        load.sub = (uint8_t)format_code(r->target, format_find(format_of_channels(count, format->bits, format->kind)));
        load_dwords(r, load, count, dwords + first);
    }
}

static void fetch(Reader *r, Fetcher *fetcher, const ws_vertex_attribute *attribute, const TexelFormat *format,
                  IrValue *dwords)
{
    uint32_t *buffer = &fetcher->buffers[attribute->binding];
    if (!*buffer)
        *buffer = 1 + spv_append_argument(r, (ws_argument){.kind = WS_ARGUMENT_VERTEX_BUFFER,
                                                           .size = DESCRIPTOR_BYTES,
                                                           .binding = attribute->binding});
    IrNode load = {.op = IR_LOAD_ELEMENT, .flags = IR_READ_ONLY, .imm = attribute->offset};
    load.arg[0] = spv_argument(r, IR_B128, *buffer - 1);
    load.arg[1] = element_index(r, attribute);
    for (unsigned i = 0; i < MOST_SLOT_DWORDS; i++)
        dwords[i] = spv_u32(r, i != 3 || format->bits == 64                 ? 0
                               : format_numeric(format) == WS_NUMERIC_FLOAT ? F32_ONE
                                                                            : 1);

    if (format->bits >= 32) {
        for (unsigned first = 0; first < format->bytes / 4u; first += 4, load.imm += 16)
            load_dwords(r, load, MIN(format->bytes / 4u - first, 4), dwords + first);
    } else if (format->bits % 8) {
        load.sub = (uint8_t)format_code(r->target, format);
        load_dwords(r, load, format->channels, dwords);
    } else {
        load_narrow_channels(r, load, format, attribute->alignment, dwords);
    }
    if (format->blue_first)
        SWAP(dwords[0], dwords[2]);
}

static IrValue built_in(Reader *r, const Slot *slot)
{
    IrBuilder *b = &r->b;
    switch (slot->built_in) {
    case SpvBuiltInVertexIndex:
        return offset_index(r, ir_input(b, IR_VERTEX_ID), offsetof(ws_draw_parameters, first_vertex));
    case SpvBuiltInInstanceIndex:
        return offset_index(r, ir_input(b, IR_INSTANCE_ID), offsetof(ws_draw_parameters, first_instance));
    case SpvBuiltInBaseVertex: return spv_draw_parameter(r, offsetof(ws_draw_parameters, first_vertex));
    case SpvBuiltInBaseInstance: return spv_draw_parameter(r, offsetof(ws_draw_parameters, first_instance));
    case SpvBuiltInDrawIndex: return spv_draw_parameter(r, offsetof(ws_draw_parameters, draw_index));
    case SpvBuiltInViewIndex: return spv_view_index(r);
    default: spv_refuse(r, "BuiltIn", slot->built_in);
    }
}

static void fill(Reader *r, const Slot *slot, void *fetcher)
{
    if (slot->built_in != (uint32_t)NOT_BUILT_IN) {
        IrValue value = built_in(r, slot);
        spv_built_in_length(r, slot, TYPE_INT, 1);
        *slot->parts = value;
        return;
    }
    const ws_vertex_attribute *given = given_attribute(r, slot->location);
    ws_vertex_attribute attribute = given ? *given : assumed_attribute(r, slot);
    IrValue dwords[MOST_SLOT_DWORDS];
    fetch(r, fetcher, &attribute, checked_format(r, slot, &attribute), dwords);
    r->stage->graphics->info.attribute_formats[slot->location] = attribute.format;
    spv_slot_from_dwords(r, slot, dwords + slot->component);
}

void spv_fill_vertex_inputs(Reader *r)
{
    Fetcher fetcher = {0};
    spv_fill_inputs(r, fill, &fetcher);
}
