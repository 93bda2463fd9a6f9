/* Each register holds only the fields that the shader decides. docs/graphics.md says which others a driver adds. */
#include "api/registers.h"

#include "support/bits.h"

typedef struct Description {
    ws_graphics *out;
    const IrGraphics *graphics;
    const Target *target;
    LaunchUses uses;
    bool is_wave32;
    bool is_compact; /* the registers are laid out as FEATURE_COMPACT_GEOMETRY has them */
} Description;

static void set(const Description *d, ws_register which, uint32_t value)
{
    enum { VERTEX_PROGRAM_DISTANCE = 0x200 };
    static const uint32_t addresses[WS_REGISTER_COUNT][2] = {
        [WS_SPI_SHADER_PGM_RSRC1] = {0xb028, 0xb028},    [WS_SPI_SHADER_PGM_RSRC2] = {0xb02c, 0xb02c},
        [WS_VGT_SHADER_STAGES_EN] = {0x28b54, 0x28a98},  [WS_VGT_PRIMITIVEID_EN] = {0x28a84, 0x30988},
        [WS_SPI_VS_OUT_CONFIG] = {0x286c4, 0xb0c4},      [WS_SPI_SHADER_IDX_FORMAT] = {0x28708, 0x28648},
        [WS_SPI_SHADER_POS_FORMAT] = {0x2870c, 0x2864c}, [WS_PA_CL_VS_OUT_CNTL] = {0x2881c, 0x28818},
        [WS_SPI_PS_INPUT_ENA] = {0x286cc, 0x2865c},      [WS_SPI_PS_INPUT_ADDR] = {0x286d0, 0x28660},
        [WS_SPI_PS_IN_CONTROL] = {0x286d8, 0x28640},     [WS_SPI_BARYC_CNTL] = {0x286e0, 0x28658},
        [WS_SPI_SHADER_Z_FORMAT] = {0x28710, 0x28650},   [WS_SPI_SHADER_COL_FORMAT] = {0x28714, 0x28654},
        [WS_CB_SHADER_MASK] = {0x2823c, 0x28854},        [WS_DB_SHADER_CONTROL] = {0x2880c, 0x2806c},
    };
    bool is_vertex_program = which <= WS_SPI_SHADER_PGM_RSRC2 && d->uses.stage == WS_STAGE_VERTEX;
    d->out->registers[which].address =
        addresses[which][d->is_compact] + (is_vertex_program ? VERTEX_PROGRAM_DISTANCE : 0);
    d->out->registers[which].value |= value;
}

static uint32_t bit_if(bool condition, unsigned bit)
{
    return (uint32_t)condition << bit;
}

static bool has_primitive_id(const ws_graphics *info)
{
    return info->parameter_count && info->parameters[info->parameter_count - 1].location == WS_LOCATION_PRIMITIVE_ID;
}

/* ---- Vertex ---- */

static uint32_t stages_enabled(const Description *d)
{
    enum {
        ES_REAL = 2 << 3,
        PRIMGEN = 1 << 13,
        TWO_GROUPS_IN_WAVE = 2 << 15,
        GS_W32 = 22,
        PASSTHRU = 1 << 25,
        NO_MSG = 26
    };
    return (d->is_compact ? 0 : ES_REAL | PRIMGEN | TWO_GROUPS_IN_WAVE | PASSTHRU) | bit_if(d->is_wave32, GS_W32) |
           bit_if(target_has(d->target, FEATURE_IMPLICIT_ALLOCATION), NO_MSG);
}

static uint32_t out_config(const Description *d)
{
    uint32_t of_primitives = has_primitive_id(d->out), of_vertices = d->out->parameter_count - of_primitives;
    uint32_t last = MAX(of_vertices, 1) - 1;
    bool none = !d->out->parameter_count;
    return d->is_compact ? last | of_primitives << 5 | bit_if(none, 10)
                         : last << 1 | bit_if(none, 7) | of_primitives << 8;
}

static uint32_t position_control(const IrGraphics *g)
{
    enum { CULL = 8, POINT_SIZE = 16, LAYER = 18, VIEWPORT, MISC = 21, DISTANCES_0, DISTANCES_1, SIDE_BUS };
    unsigned distances = g->clip_distances + g->cull_distances;
    /* Points are culled by their clip distances, and never clipped. */
    return (uint32_t)(low_bits(g->clip_distances) | low_bits(distances) << CULL) |
           bit_if(g->writes_point_size, POINT_SIZE) | bit_if(g->writes_layer, LAYER) |
           bit_if(g->writes_viewport, VIEWPORT) |
           bit_if(g->writes_point_size || g->writes_layer || g->writes_viewport, MISC) |
           bit_if(distances > 0, DISTANCES_0) | bit_if(distances > 4, DISTANCES_1) |
           bit_if(g->position_exports > 1, SIDE_BUS);
}

static void describe_vertex(const Description *d)
{
    enum { GS_VGPRS_SHIFT = 29, ES_VGPRS_SHIFT = 16, FOUR_COMPONENTS_EACH = 0x4444, ONE_COMPONENT = 1 };
    VertexVgprs vgprs = launch_vertex_vgprs(d->target);
    set(d, WS_SPI_SHADER_PGM_RSRC1, (d->uses.primitive_id ? (uint32_t)vgprs.primitive_id : 0) << GS_VGPRS_SHIFT);
    set(d, WS_SPI_SHADER_PGM_RSRC2,
        (d->uses.instance_id ? (uint32_t)vgprs.instance_id - vgprs.vertex_id : 0) << ES_VGPRS_SHIFT);
    set(d, WS_VGT_SHADER_STAGES_EN, stages_enabled(d));
    set(d, WS_VGT_PRIMITIVEID_EN, d->uses.primitive_id && !d->is_compact);
    set(d, WS_SPI_VS_OUT_CONFIG, out_config(d));
    set(d, WS_SPI_SHADER_IDX_FORMAT, ONE_COMPONENT);
    set(d, WS_SPI_SHADER_POS_FORMAT, FOUR_COMPONENTS_EACH & (uint32_t)low_bits(4 * d->graphics->position_exports));
    set(d, WS_PA_CL_VS_OUT_CNTL, position_control(d->graphics));
}

/* ---- Fragment ---- */

static uint32_t depth_control(const IrGraphics *g)
{
    enum {
        DEPTH,
        STENCIL,
        EARLY_THEN_LATE = 4,
        KILL = 6,
        MASK = 8,
        ON_HIER_FAIL,
        ON_NOOP,
        BEFORE_SHADER = 12,
        BOUND_SHIFT,
        POST_DEPTH = 23
    };
    return bit_if(g->writes_depth, DEPTH) | bit_if(g->writes_stencil, STENCIL) |
           bit_if(g->early_tests || !g->writes_memory, EARLY_THEN_LATE) | bit_if(g->discards, KILL) |
           bit_if(g->writes_sample_mask, MASK) | bit_if(g->writes_memory, ON_HIER_FAIL) |
           bit_if(g->writes_memory, ON_NOOP) | bit_if(g->early_tests, BEFORE_SHADER) |
           (uint32_t)g->depth_bound << BOUND_SHIFT | bit_if(g->post_depth_coverage, POST_DEPTH);
}

static void control_inputs(const Description *d)
{
    enum { PRIMITIVE_COUNT_SHIFT = 9, ALWAYS_CENTROID = 14, PS_W32 = 15, COMPACT_COUNT_SHIFT = 11 };
    uint32_t count = d->out->parameter_count, inputs = d->uses.pixel_inputs;
    /* Left to itself, the hardware omits a centroid that equals the centre. */
    bool has_centroid = inputs & (1u << PIXEL_PERSPECTIVE_CENTROID | 1u << PIXEL_LINEAR_CENTROID);
    uint32_t control = bit_if(d->is_wave32, PS_W32) | bit_if(has_centroid, ALWAYS_CENTROID);
    if (d->is_compact)
        set(d, WS_SPI_VS_OUT_CONFIG, count << COMPACT_COUNT_SHIFT);
    else if (has_primitive_id(d->out) && !target_has(d->target, FEATURE_ATTRIBUTE_RING))
        control |= (count - 1) | 1u << PRIMITIVE_COUNT_SHIFT;
    else
        control |= count;
    set(d, WS_SPI_PS_IN_CONTROL, control);
}

static void describe_fragment(const Description *d)
{
    enum { POSITION_AT_SAMPLE = 2 << 16 };
    set(d, WS_SPI_PS_INPUT_ENA, d->uses.pixel_inputs);
    set(d, WS_SPI_PS_INPUT_ADDR, d->uses.pixel_inputs);
    control_inputs(d);
    set(d, WS_SPI_BARYC_CNTL, d->out->per_sample ? POSITION_AT_SAMPLE : 0);
    set(d, WS_SPI_SHADER_Z_FORMAT, d->graphics->depth_format);
    set(d, WS_SPI_SHADER_COL_FORMAT, d->graphics->colour_formats);
    set(d, WS_CB_SHADER_MASK, d->graphics->colour_mask);
    set(d, WS_DB_SHADER_CONTROL, depth_control(d->graphics));
}

const ws_graphics *describe_graphics(Arena *arena, const IrGraphics *graphics, const ObjectInput *object)
{
    enum { MEMORY_ORDERED = 25 };
    const Target *target = object->target;
    unsigned wave_size = object->shader->wave_size;
    ws_graphics *out = memcpy(ARENA_ARRAY(arena, ws_graphics, 1), &graphics->info, sizeof *out);
    Description d = {out,          graphics,        target,
                     object->uses, wave_size == 32, target_has(target, FEATURE_COMPACT_GEOMETRY)};
    LaunchSgprs sgprs = launch_sgprs(target, wave_size, d.uses);
    out->first_user_sgpr = out->arguments_sgpr = (uint8_t)sgprs.arguments;
    out->user_sgpr_count = sgprs.user_count;
    out->scratch_sgpr = sgprs.scratch_base == REG_NULL ? WS_NO_SGPR : (uint8_t)sgprs.scratch_base;
    set(&d, WS_SPI_SHADER_PGM_RSRC1, object_shared_rsrc1(object) | bit_if(!d.is_compact, MEMORY_ORDERED));
    set(&d, WS_SPI_SHADER_PGM_RSRC2, d.uses.scratch | (uint32_t)sgprs.user_count << 1);
    (d.uses.stage == WS_STAGE_VERTEX ? describe_vertex : describe_fragment)(&d);
    return out;
}
