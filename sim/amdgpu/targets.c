/* Reads the depth and colour blocks' registers. Targets are never compressed, so the passes that would expand them
 * write nothing. */
#include "sim/amdgpu/targets.h"

#include "support/bits.h"

// clang-format off
static const Register CB_TARGET_MASK    = {0x28238, 0x28238, 0x28850, 0, 0};
static const Register CB_COLOR_CONTROL  = {0x28808, 0x28808, 0x28858, 0, 0};
static const Register BLEND_CONTROL     = {0x28780, 0x28780, 0x28780, 4, 4};
static const Register BLEND_CONSTANT    = {0x28414, 0x28414, 0x28414, 4, 4};
static const Register COLOR_BASE        = {0x28c60, 0x28c60, 0x28c60, 0x3c, 0x24};
static const Register COLOR_BASE_EXT    = {0x28e40, 0x28e40, 0x28e40, 4, 4};
static const Register COLOR_INFO        = {0x28c70, 0x28c70, 0x28ec0, 0x3c, 4};
static const Register COLOR_VIEW        = {0x28c6c, 0x28c6c, 0x28c64, 0x3c, 0x24};
static const Register COLOR_VIEW2       = {0,       0,       0x28c68, 0, 0x24};
static const Register COLOR_ATTRIB      = {0x28c74, 0x28c74, 0x28c6c, 0x3c, 0x24};
static const Register COLOR_ATTRIB2     = {0x28ec0, 0x28ec0, 0x28c78, 4, 0x24};
static const Register COLOR_ATTRIB3     = {0x28ee0, 0x28ee0, 0x28c7c, 4, 0x24};
static const Register DB_RENDER_CONTROL = {0x28000, 0x28000, 0x28000, 0, 0};
static const Register DB_COUNT_CONTROL  = {0x28004, 0x28004, 0x28060, 0, 0};
static const Register DB_DEPTH_CONTROL  = {0x28800, 0x28800, 0x28070, 0, 0};
static const Register DEPTH_BOUNDS      = {0x28020, 0x28020, 0x28050, 4, 4};
static const Register DEPTH_VIEW        = {0x28008, 0x28008, 0x28004, 0, 0};
static const Register DEPTH_LEVEL       = {0x28008, 0x28008, 0x28008, 0, 0};
static const Register DEPTH_SIZE        = {0x2801c, 0x2801c, 0x28014, 0, 0};
static const Register DB_INFO           = {0x28040, 0x28040, 0x28018, 4, 4}; /* depth's, and stencil's */
static const Register DB_BASE           = {0x28048, 0x28048, 0x28020, 4, 16};
static const Register DB_BASE_HI        = {0x28068, 0x28068, 0x28024, 4, 16};
static const Register DB_HTILE_SURFACE  = {0x28abc, 0,       0,       0, 0};
static const Register STENCIL_CONTROL   = {0x2842c, 0x2842c, 0x28074, 0, 0};
static const Register STENCIL_VALUES    = {0x28430, 0x28430, 0x28088, 4, 4};
static const Register VRS_RATE_BASE     = {0,       0x283f0, 0x283f0, 4, 4};
static const Register VRS_RATE_SIZE     = {0,       0x283f8, 0x283f8, 0, 0};
static const Register VRS_INFO          = {0,       0,       0x283e0, 0, 0};
// clang-format on

enum { NUMBER_UNORM, NUMBER_UINT = 4, NUMBER_FLOAT = 6, NUMBER_SRGB }; /* as textures count them */
enum { O, I, X = 4, Y, Z, W };

#define SELECT(r, g, b, a) ((r) | (g) << 3 | (b) << 6 | (a) << 9)

/* ---- Colours ---- */

static uint32_t colour_format(const Queue *queue, uint32_t number)
{
    uint32_t info = *locate(queue, COLOR_INFO, number);
    return chip_generation(queue->chip) == 2 ? field(info, 6, 2) : field(info, 4, 0);
}

static void read_format(const Queue *queue, uint32_t number, sim_target *target)
{
    // clang-format off
    static const uint8_t shapes[32][4] = {
        [1] = {8},           [2] = {16},           [3] = {8, 8},        [4] = {32},         [5] = {16, 16},
        [6] = {11, 11, 10},  [8] = {2, 10, 10, 10}, [9] = {10, 10, 10, 2}, [10] = {8, 8, 8, 8}, [11] = {32, 32},
        [12] = {16, 16, 16, 16}, [14] = {32, 32, 32, 32}, [16] = {5, 6, 5}, [17] = {5, 5, 5, 1}, [18] = {1, 5, 5, 5},
        [19] = {4, 4, 4, 4}, [24] = {9, 9, 9, 5}};
    // clang-format on
    /* By the number of channels, and then by COMP_SWAP. */
    static const uint16_t orders[4][4] = {
        {SELECT(X, O, O, I), SELECT(O, X, O, I), SELECT(O, O, X, I), SELECT(O, O, O, X)},
        {SELECT(X, Y, O, I), SELECT(X, O, O, Y), SELECT(Y, X, O, I), SELECT(Y, O, O, X)},
        {SELECT(X, Y, Z, I), SELECT(X, Y, O, Z), SELECT(Z, Y, X, I), SELECT(Z, Y, O, X)},
        {SELECT(X, Y, Z, W), SELECT(Z, Y, X, W), SELECT(W, Z, Y, X), SELECT(Y, Z, W, X)}};
    const uint8_t *bits = shapes[colour_format(queue, number)];
    uint32_t info = *locate(queue, COLOR_INFO, number), type = field(info, 10, 8);
    bool shares_exponent = bits[0] == 9;
    memcpy(target->channel_bits, bits, sizeof target->channel_bits);
    target->selectors = orders[!!bits[1] + !!bits[2] + (bits[3] && !shares_exponent)][field(info, 12, 11)];
    target->number_type = type >= NUMBER_FLOAT ? type ^ 1 : type; /* the colour block has the last two the other way */
}

static bool read_colour_image(const Queue *queue, uint32_t number, uint32_t descriptor[8])
{
    uint32_t sides = *locate(queue, COLOR_ATTRIB2, number), layout = *locate(queue, COLOR_ATTRIB3, number);
    uint32_t view = *locate(queue, COLOR_VIEW, number), samples = *locate(queue, COLOR_ATTRIB, number);
    sim_target target = {.width = 1 + field(sides, 27, 14),
                         .height = 1 + field(sides, 13, 0),
                         .swizzle_mode = field(layout, 18, 14),
                         .first_layer = field(view, 12, 0),
                         .last_layer = field(view, 25, 13),
                         .level = field(view, 29, 26),
                         .top_level = field(sides, 31, 28),
                         .log2_samples =
                             chip_generation(queue->chip) == 2 ? field(samples, 16, 15) : field(samples, 1, 0)};
    if (chip_generation(queue->chip) == 4)
        target = (sim_target){.width = 1 + field(sides, 31, 16),
                              .height = 1 + field(sides, 15, 0),
                              .swizzle_mode = field(layout, 17, 15),
                              .first_layer = field(view, 13, 0),
                              .last_layer = field(view, 27, 14),
                              .level = field(*locate(queue, COLOR_VIEW2, number), 4, 0),
                              .top_level = field(layout, 23, 19),
                              .log2_samples = field(samples, 1, 0)};
    target.address = base_address(*locate(queue, COLOR_BASE, number), *locate(queue, COLOR_BASE_EXT, number));
    target.is_volume = field(layout, 25, 24) == 2;
    read_format(queue, number, &target);
    return sim_describe_target(queue->chip->target, &target, descriptor) ||
           complain("the format of colour target %u is not modelled", number);
}

/* RDNA2 has two more factors, which no driver uses, before the constant. */
static sim_blend_factor read_factor(const Queue *queue, uint32_t code)
{
    if (chip_generation(queue->chip) > 2 || code < SIM_FACTOR_CONSTANT)
        return code;
    return code < SIM_FACTOR_CONSTANT + 2 ? SIM_FACTOR_COUNT : code - 2;
}

static bool read_equation(const Queue *queue, uint32_t bits, sim_blend_equation *equation)
{
    *equation = (sim_blend_equation){read_factor(queue, field(bits, 4, 0)), read_factor(queue, field(bits, 12, 8)),
                                     field(bits, 7, 5)};
    return (equation->source < SIM_FACTOR_COUNT && equation->old < SIM_FACTOR_COUNT &&
            equation->op <= SIM_BLEND_OLD_MINUS_SOURCE) ||
           complain("the blend equation 0x%04x is not modelled", field(bits, 15, 0));
}

static bool read_output(const Queue *queue, uint32_t number, sim_colour_output *output)
{
    uint32_t blend = *locate(queue, BLEND_CONTROL, number), attributes = *locate(queue, COLOR_ATTRIB, number);
    *output = (sim_colour_output){
        .channels = (uint8_t)field(get(queue, CB_TARGET_MASK) >> 4 * number, 3, 0),
        .logic_op = (uint8_t)(field(blend, 31, 31) ? SIM_LOGIC_COPY : field(get(queue, CB_COLOR_CONTROL), 19, 16)),
        .blends = field(blend, 30, 30),
        .old_alpha_is_one = attributes >> (chip_generation(queue->chip) == 2 ? 17 : 2) & 1,
    };
    return !output->blends || (read_equation(queue, blend, &output->colour) &&
                               read_equation(queue, field(blend, 29, 29) ? blend >> 16 : blend, &output->alpha));
}

static bool read_colours(const Queue *queue, sim_draw *draw)
{
    enum { NORMAL = 1, RDNA2_RESOLVE = 3 };
    uint32_t mode = field(get(queue, CB_COLOR_CONTROL), 6, 4);
    draw->outputs.resolves = chip_generation(queue->chip) == 2 && mode == RDNA2_RESOLVE;
    for (uint32_t i = 0; i < 4; i++)
        draw->outputs.constant[i] = float_in(*locate(queue, BLEND_CONSTANT, i));
    for (uint32_t i = 0; i < SIM_MAX_TARGETS; i++) {
        if (!read_output(queue, i, &draw->outputs.targets[i]))
            return false;
        bool is_written = mode == NORMAL && draw->outputs.targets[i].channels & draw->cb_shader_mask >> 4 * i;
        if ((draw->outputs.resolves ? i < 2 : is_written) && colour_format(queue, i) &&
            !read_colour_image(queue, i, draw->frame.colours[i]))
            return false;
    }
    return true;
}

/* ---- Depth and stencil ---- */

static bool read_depth_image(const Queue *queue, uint32_t is_stencil, uint32_t descriptor[8])
{
    enum { DEPTH_16 = 1, DEPTH_FLOAT = 3 };
    bool is_rdna4 = chip_generation(queue->chip) == 4;
    uint32_t view = get(queue, DEPTH_VIEW), size = get(queue, DEPTH_SIZE), depth_info = get(queue, DB_INFO);
    uint32_t info = *locate(queue, DB_INFO, is_stencil), format = field(info, !is_stencil, 0);
    sim_target target = {
        .address = base_address(*locate(queue, DB_BASE, is_stencil), *locate(queue, DB_BASE_HI, is_stencil)),
        .channel_bits = {is_stencil              ? 8
                         : format == DEPTH_16    ? 16
                         : format == DEPTH_FLOAT ? 32
                                                 : 24},
        .number_type = is_stencil              ? NUMBER_UINT
                       : format == DEPTH_FLOAT ? NUMBER_FLOAT
                                               : NUMBER_UNORM,
        .selectors = SELECT(X, O, O, I),
        .swizzle_mode = field(info, 8, 4),
        .width = 1 + field(size, 15, 0),
        .height = 1 + field(size, 31, 16),
        .first_layer = field(view, is_rdna4 ? 13 : 12, 0),
        .last_layer = is_rdna4 ? field(view, 29, 16) : field(view, 23, 13) | field(view, 31, 30) << 11,
        .level = field(get(queue, DEPTH_LEVEL), is_rdna4 ? 30 : 29, 26),
        .top_level = field(depth_info, 19, is_rdna4 ? 15 : 16),
        .log2_samples = field(depth_info, 3, 2),
    };
    return !format || sim_describe_target(queue->chip->target, &target, descriptor) ||
           complain("24-bit depth is not modelled");
}

/* Before RDNA4 each face has a register of four values. It has a register for each value instead. */
static bool read_stencil(const Queue *queue, uint32_t is_back, sim_stencil *stencil)
{
    uint32_t ops = get(queue, STENCIL_CONTROL) >> 12 * is_back, own = *locate(queue, STENCIL_VALUES, is_back);
    static const uint8_t older_shifts[] = {0, 24, 8, 16};
    uint8_t values[4];
    for (uint32_t i = 0; i < 4; i++)
        values[i] = (uint8_t)(chip_generation(queue->chip) == 4 ? *locate(queue, STENCIL_VALUES, i) >> 8 * is_back
                                                                : own >> older_shifts[i]);
    bool is_read_only = field(get(queue, DEPTH_LEVEL), 25, 25);
    *stencil = (sim_stencil){field(get(queue, DB_DEPTH_CONTROL) >> 12 * is_back, 10, 8),
                             .on_fail = field(ops, 3, 0),
                             .on_pass = field(ops, 7, 4),
                             .on_depth_fail = field(ops, 11, 8),
                             .reference = values[0],
                             .operand = values[1],
                             .read_mask = values[2],
                             .write_mask = is_read_only ? 0 : values[3]};
    return MAX(MAX(stencil->on_fail, stencil->on_pass), stencil->on_depth_fail) < SIM_STENCIL_OP_COUNT ||
           complain("the bitwise stencil operations are not modelled");
}

static bool read_tests(const Queue *queue, sim_draw *draw)
{
    enum { ALWAYS = 7 };
    uint32_t control = get(queue, DB_DEPTH_CONTROL), counting = get(queue, DB_COUNT_CONTROL);
    bool tests_depth = field(control, 1, 1), tests_stencil = field(control, 0, 0);
    draw->tests = (sim_depth_tests){
        .compare = tests_depth ? field(control, 6, 4) : ALWAYS,
        .writes = tests_depth && field(control, 2, 2) && !field(get(queue, DEPTH_LEVEL), 24, 24),
        .has_bounds = field(control, 3, 3),
        .bounds = {float_in(get(queue, DEPTH_BOUNDS)), float_in(*locate(queue, DEPTH_BOUNDS, 1))},
        .counts_samples = field(counting, 11, 8) && !field(counting, 0, 0),
    };
    if (field(get(queue, DB_RENDER_CONTROL), 3, 2))
        return complain("copies from depth to colour are not modelled");
    if (field(get(queue, DB_INFO), 1, 0) || field(*locate(queue, DB_INFO, 1), 0, 0))
        draw->frame.depth_samples = 1U << field(get(queue, DB_INFO), 3, 2);
    if ((tests_depth || draw->tests.has_bounds) && !read_depth_image(queue, false, draw->frame.depth))
        return false;
    return !tests_stencil || (read_depth_image(queue, true, draw->frame.stencil) &&
                              read_stencil(queue, false, &draw->tests.stencil[SIM_FRONT]) &&
                              read_stencil(queue, field(control, 7, 7), &draw->tests.stencil[SIM_BACK]));
}

/* ---- Shading rates ---- */

static bool read_rate_image(const Queue *queue, sim_draw *draw)
{
    enum { RDNA3_SWIZZLE_MODE = 27 }; /* the only one that it reads */
    uint32_t size = get(queue, VRS_RATE_SIZE);
    if (draw->rates.by_image != SIM_RATE_KEEP && field(get(queue, DB_HTILE_SURFACE), 20, 19))
        return complain("RDNA2's shading rate attachments are not modelled");
    if (chip_generation(queue->chip) == 2 || !field(get(queue, VRS_OVERRIDE_CNTL), 12, 12))
        return true;
    sim_target target = {
        .address = base_address(get(queue, VRS_RATE_BASE), *locate(queue, VRS_RATE_BASE, 1)),
        .channel_bits = {8},
        .number_type = NUMBER_UINT,
        .swizzle_mode = chip_generation(queue->chip) == 4 ? field(get(queue, VRS_INFO), 2, 0) : RDNA3_SWIZZLE_MODE,
        .width = 1 + field(size, 15, 0),
        .height = 1 + field(size, 31, 16),
    };
    return sim_describe_target(queue->chip->target, &target, draw->frame.rates);
}

bool read_targets(const Queue *queue, sim_draw *draw)
{
    return read_colours(queue, draw) && read_tests(queue, draw) && read_rate_image(queue, draw);
}
