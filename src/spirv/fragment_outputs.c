/* A fragment shader's exports: depth, stencil and sample mask first, then a colour for each target that has one. */
#include "isa/isa.h"
#include "spirv/stage.h"

/* As SPI_SHADER_COL_FORMAT and SPI_SHADER_Z_FORMAT number them. */
typedef enum ExportFormat {
    EXPORT_R32 = 1,
    EXPORT_RG32,
    EXPORT_RA32,
    EXPORT_HALVES,
    EXPORT_UINT16 = 7,
    EXPORT_SINT16,
    EXPORT_RGBA32,
} ExportFormat;

enum { ALPHA = 3 };

typedef struct Colour {
    IrValue channels[4];
    ws_numeric numeric;
    bool is_declared;
} Colour;

typedef struct Export {
    unsigned target;
    uint8_t flags; /* IrExportFlag */
    IrValue dwords[4];
} Export;

typedef struct Outputs {
    Colour colours[WS_MAX_TARGETS], second_source;
    IrValue depth, stencil, sample_mask;
    Export exports[WS_MAX_TARGETS + 1];
    unsigned export_count, colour_count;
} Outputs;

static void collect_colour(Reader *r, const Slot *slot, Outputs *outputs)
{
    if (slot->type->shape.bits == 64 || slot->index > 1 || (slot->index && slot->location))
        spv_invalid(r, "no colour target has this type or Index");
    if (slot->location >= WS_MAX_TARGETS)
        spv_past_limit(r, "it is for a target past the last, %d", WS_MAX_TARGETS - 1);
    Colour *colour = slot->index ? &outputs->second_source : &outputs->colours[slot->location];
    colour->numeric = spv_numeric(slot->type);
    colour->is_declared = true;
    spv_slot_to_dwords(r, slot, colour->channels + slot->component);
}

static IrValue collect_scalar(Reader *r, const Slot *slot, TypeKind kind, unsigned most)
{
    spv_built_in_length(r, slot, kind, most);
    return spv_is_undefined(r, *slot->parts) ? IR_NONE : *slot->parts;
}

static void collect(Reader *r, const Slot *slot, void *context)
{
    Outputs *outputs = context;
    switch (slot->built_in) {
    case NOT_BUILT_IN: collect_colour(r, slot, outputs); break;
    case SpvBuiltInFragDepth: outputs->depth = collect_scalar(r, slot, TYPE_FLOAT, 1); break;
    case SpvBuiltInFragStencilRefEXT: outputs->stencil = collect_scalar(r, slot, TYPE_INT, 1); break;
    case SpvBuiltInSampleMask: outputs->sample_mask = collect_scalar(r, slot, TYPE_INT, 2); break;
    default: spv_refuse(r, "BuiltIn", slot->built_in);
    }
}

/* ---- Depth ---- */

static void add_depth(Reader *r, Outputs *outputs)
{
    IrGraphics *graphics = r->stage->graphics;
    if (graphics->early_tests)
        outputs->depth = outputs->stencil = IR_NONE;
    IrValue depth = outputs->depth, stencil = outputs->stencil, mask = outputs->sample_mask;
    graphics->writes_depth = depth;
    graphics->writes_stencil = stencil;
    graphics->writes_sample_mask = mask;
    if (!depth && !stencil && !mask)
        return;
    bool takes_alpha = r->stage->options->alpha_to_coverage && target_has(r->target, FEATURE_DEPTH_EXPORT_ALPHA);
    IrValue alpha = takes_alpha ? outputs->colours[0].channels[ALPHA] : IR_NONE;
    Export export = {EXPORT_DEPTH, 0, {depth, stencil, mask, alpha}};
    if (mask && !depth && !alpha) {
        graphics->depth_format = EXPORT_UINT16;
        export =
            (Export){EXPORT_DEPTH, IR_EXPORT_PACKED, {stencil ? ir_op_imm(&r->b, IR_SHL, stencil, 16) : IR_NONE, mask}};
    } else if (mask || alpha) {
        graphics->depth_format = EXPORT_RGBA32;
    } else {
        graphics->depth_format = stencil ? EXPORT_RG32 : EXPORT_R32;
    }
    outputs->exports[outputs->export_count++] = export;
}

/* ---- Colours ---- */

static const TexelFormat *target_format(Reader *r, unsigned target, ws_numeric numeric)
{
    ws_graphics *info = &r->stage->graphics->info;
    ws_format chosen = r->stage->options->targets[target];
    if (!chosen) {
        chosen = numeric == WS_NUMERIC_FLOAT
                     ? FORMAT_RGBA16_SFLOAT
                     : format_of_channels(4, 32, numeric == WS_NUMERIC_UINT ? CHANNEL_UINT : CHANNEL_SINT);
        info->assumed_targets |= 1u << target;
    }
    const TexelFormat *format = format_find(chosen);
    if (!format || format->bits == 64 || !format_code(r->target, format) || !is_power_of_two(format->bytes))
        arena_fail(r->arena, WS_ERROR_OPTION, "target %u: its format is not one for colour targets", target);
    if ((format_numeric(format) == WS_NUMERIC_FLOAT) != (numeric == WS_NUMERIC_FLOAT))
        arena_fail(r->arena, WS_ERROR_OPTION, "target %u: the format %s does not suit the shader's type", target,
                   format->name);
    info->target_formats[target] = chosen;
    return format;
}

/* The narrowest that loses nothing, and that blending can use: it may need alpha where the target has none. */
static ExportFormat export_format(const TexelFormat *format, bool has_alpha)
{
    ws_numeric numeric = format_numeric(format);
    if (format->bits <= 16 && numeric != WS_NUMERIC_FLOAT)
        return numeric == WS_NUMERIC_UINT ? EXPORT_UINT16 : EXPORT_SINT16;
    if (format->bits < 16 || (format->bits == 16 && format->kind == CHANNEL_SFLOAT))
        return EXPORT_HALVES;
    has_alpha &= numeric == WS_NUMERIC_FLOAT;
    if (format->channels == 1)
        return has_alpha ? EXPORT_RA32 : EXPORT_R32;
    return format->channels == 2 && !has_alpha ? EXPORT_RG32 : EXPORT_RGBA32;
}

static IrValue clamped_half(Reader *r, IrValue x, const TexelFormat *format, unsigned channel)
{
    IrBuilder *b = &r->b;
    unsigned bits = format->bits == 10 && channel == ALPHA ? 2 : format->bits;
    if (format->kind == CHANNEL_UINT)
        return ir_half(b, ir_op_imm(b, IR_UMIN, x, low_bits(bits)), 0);
    x = ir_op_imm(b, IR_IMIN, x, low_bits(bits - 1));
    return ir_half(b, ir_op_imm(b, IR_IMAX, x, ~low_bits(bits - 1)), 0);
}

static IrValue pack_pair(Reader *r, const Colour *colour, const TexelFormat *format, unsigned first)
{
    IrValue pair[2];
    if (!colour->channels[first] && !colour->channels[first + 1])
        return IR_NONE;
    for (unsigned i = 0; i < 2; i++) {
        pair[i] = colour->channels[first + i] ? colour->channels[first + i] : spv_u32(r, 0);
        if (colour->numeric != WS_NUMERIC_FLOAT)
            pair[i] = clamped_half(r, pair[i], format, first + i);
    }
    return ir_op2(&r->b, colour->numeric == WS_NUMERIC_FLOAT ? IR_PACK_RTZ : IR_PACK, pair[0], pair[1]);
}

static void add_colour(Reader *r, Outputs *outputs, const Colour *colour, const TexelFormat *format, ExportFormat kind,
                       unsigned target)
{
    static const uint8_t masks[] = {[EXPORT_R32] = 0x1, [EXPORT_RG32] = 0x3, [EXPORT_RA32] = 0x9};
    IrGraphics *graphics = r->stage->graphics;
    Export export = {.target = EXPORT_COLOR0 + outputs->colour_count};
    if (kind >= EXPORT_HALVES && kind != EXPORT_RGBA32) {
        export.flags = IR_EXPORT_PACKED;
        for (unsigned i = 0; i < 2; i++)
            export.dwords[i] = pack_pair(r, colour, format, 2 * i);
    } else {
        for (unsigned i = 0; i < (kind == EXPORT_RGBA32 ? 4u : kind == EXPORT_R32 ? 1u : 2u); i++)
            export.dwords[i] = colour->channels[kind == EXPORT_RA32 && i ? ALPHA : i];
    }
    graphics->colour_formats |= (uint32_t)kind << 4 * outputs->colour_count++;
    graphics->colour_mask |= (kind < COUNT_OF(masks) ? masks[kind] : 0xfu) << 4 * target;
    outputs->exports[outputs->export_count++] = export;
}

/* The first export then carries both colours of each even pixel, and the second those of each odd one. */
static void pair_sources(Reader *r, Export sources[2])
{
    enum { SWAP_NEIGHBOURS = 0xb1 };
    IrBuilder *b = &r->b;
    IrValue is_odd = ir_icmp_imm(b, IR_NE, ir_op_imm(b, IR_AND, ir_input(b, IR_LANE_ID), 1), 0);
    for (unsigned i = 0; i < 4; i++) {
        IrValue own[2], neighbours[2];
        if (!sources[0].dwords[i] && !sources[1].dwords[i])
            continue;
        for (unsigned source = 0; source < 2; source++) {
            own[source] = sources[source].dwords[i] ? sources[source].dwords[i] : spv_u32(r, 0);
            neighbours[source] =
                ir_emit(b, (IrNode){.op = IR_QUAD_SWIZZLE, .arg = {own[source]}, .imm = SWAP_NEIGHBOURS});
        }
        sources[0].dwords[i] = ir_op3(b, IR_SELECT, is_odd, neighbours[1], own[0]);
        sources[1].dwords[i] = ir_op3(b, IR_SELECT, is_odd, own[1], neighbours[0]);
    }
    for (unsigned source = 0; source < 2; source++) {
        sources[source].target = EXPORT_DUAL_SOURCE0 + source;
        sources[source].flags |= IR_EXPORT_PAIRED;
    }
}

static void add_colours(Reader *r, Outputs *outputs)
{
    const ws_graphics_options *options = r->stage->options;
    const Colour *second =
        outputs->second_source.is_declared && !(options->unused_targets & 1) ? &outputs->second_source : NULL;
    if (second && !outputs->colours[0].is_declared)
        outputs->colours[0].numeric = second->numeric;
    for (unsigned target = 0; target < (second ? 1 : WS_MAX_TARGETS); target++) {
        const Colour *colour = &outputs->colours[target];
        const IrValue *channels = colour->channels;
        bool gives_coverage = !target && options->alpha_to_coverage && channels[ALPHA];
        bool is_unused = options->unused_targets >> target & 1;
        if (!second && (!(channels[0] | channels[1] | channels[2] | channels[ALPHA]) || (is_unused && !gives_coverage)))
            continue;
        const TexelFormat *format = target_format(r, target, colour->numeric);
        ExportFormat kind = export_format(format, channels[ALPHA] || second);
        add_colour(r, outputs, colour, format, kind, target);
        if (second)
            add_colour(r, outputs, second, format, kind, 1);
    }
    r->stage->graphics->info.dual_source = second;
    if (second && target_has(r->target, FEATURE_PAIRED_DUAL_SOURCE))
        pair_sources(r, &outputs->exports[outputs->export_count - 2]);
}

void spv_export_fragment(Reader *r)
{
    IrBuilder *b = &r->b;
    IrGraphics *graphics = r->stage->graphics;
    Outputs outputs = {0};
    b->float_flags = r->float_flags[IR_B32];
    spv_collect_outputs(r, collect, &outputs);
    add_depth(r, &outputs);
    add_colours(r, &outputs);

    IrValue alive = ir_get(b, r->stage->alive), data[COUNT_OF(outputs.exports)];
    graphics->discards = !ir_is_const(b, alive) || !spv_const_bits(r, alive);
    graphics->writes_memory = r->writes_memory;
    /* Only an export can say which pixels survive, and the hardware needs space for it. */
    if (graphics->discards && !outputs.export_count) {
        bool has_null_target = target_has(r->target, FEATURE_COMPRESSED_EXPORTS);
        outputs.exports[outputs.export_count++] = (Export){.target = has_null_target ? EXPORT_NULL : EXPORT_COLOR0};
        graphics->colour_formats = EXPORT_R32;
    }
    for (unsigned i = 0; i < outputs.export_count; i++)
        data[i] = spv_export_data(r, outputs.exports[i].dwords);
    for (unsigned i = 0; i < outputs.export_count; i++)
        ir_emit(b, (IrNode){.op = IR_EXPORT,
                            .sub = outputs.exports[i].flags | (i + 1 == outputs.export_count ? IR_EXPORT_DONE : 0),
                            .arg = {data[i], graphics->discards && !i ? alive : IR_NONE},
                            .imm = outputs.exports[i].target});
}
