/* Turns the registers of the clipper, the rasteriser and the pixel shader into the back half of a draw. */
#include <math.h>
#include <string.h>

#include "sim/amdgpu/targets.h"
#include "support/bits.h"

// clang-format off
static const Register PS_PGM_LO         = {0xb020,  0xb020,  0xb020,  0, 0};
static const Register PS_PGM_HI         = {0xb024,  0xb024,  0xb024,  0, 0};
static const Register PS_RSRC           = {0xb028,  0xb028,  0xb028,  4, 4};
static const Register PS_USER_DATA      = {0xb030,  0xb030,  0xb030,  4, 4};
static const Register PS_INPUT_ENA      = {0x286cc, 0x286cc, 0x2865c, 0, 0};
static const Register PS_INPUT_ADDR     = {0x286d0, 0x286d0, 0x28660, 0, 0};
static const Register PS_IN_CONTROL     = {0x286d8, 0x286d8, 0x28640, 0, 0};
static const Register PS_INPUT_CNTL     = {0x28644, 0x28644, 0x28664, 4, 4};
static const Register BARYC_CNTL        = {0x286e0, 0x286e0, 0x28658, 0, 0};
static const Register Z_FORMAT          = {0x28710, 0x28710, 0x28650, 0, 0};
static const Register COL_FORMAT        = {0x28714, 0x28714, 0x28654, 0, 0};
static const Register CB_SHADER_MASK    = {0x2823c, 0x2823c, 0x28854, 0, 0};
static const Register DB_SHADER_CONTROL = {0x2880c, 0x2880c, 0x2806c, 0, 0};
static const Register TMPRING_SIZE      = {0x286e8, 0x286e8, 0x286e8, 0, 0};
static const Register CLIP_CNTL         = {0x28810, 0x28810, 0x28810, 0, 0};
static const Register GUARD_BAND        = {0x28be8, 0x28be8, 0x2842c, 4, 4};
static const Register VIEWPORT          = {0x2843c, 0x2843c, 0x2843c, 0x18, 0x20};
static const Register VIEWPORT_ZMIN     = {0x282d0, 0x282d0, 0x28454, 8, 0x20};
static const Register VIEWPORT_SCISSOR  = {0x28250, 0x28250, 0x28250, 8, 8};
static const Register VIEWPORT_CLAMP    = {0x2800c, 0x2800c, 0x28064, 0, 0};
static const Register SCREEN_SCISSOR    = {0x28030, 0x28030, 0x28180, 0, 0};
static const Register WINDOW_SCISSOR    = {0x28204, 0x28204, 0x28204, 0, 0};
static const Register CLIPRECT_RULE     = {0x2820c, 0x2820c, 0x2820c, 0, 0};
static const Register CLIPRECT          = {0x28210, 0x28210, 0x28210, 8, 8};
static const Register POLY_OFFSET_FMT   = {0x28b78, 0x28b78, 0x28b78, 0, 0};
static const Register POLY_OFFSET_CLAMP = {0x28b7c, 0x28b7c, 0x28b7c, 0, 0};
static const Register POLY_OFFSET_SCALE = {0x28b80, 0x28b80, 0x28b80, 8, 8};
static const Register POINT_SIZE        = {0x28a00, 0x28a00, 0x28a00, 0, 0};
static const Register POINT_MINMAX      = {0x28a04, 0x28a04, 0x28a04, 0, 0};
static const Register SU_LINE_CNTL      = {0x28a08, 0x28a08, 0x28a08, 0, 0};
static const Register LINE_STIPPLE      = {0x28a0c, 0x28a0c, 0x28a0c, 0, 0};
static const Register SC_LINE_CNTL      = {0x28bdc, 0x28bdc, 0x28bdc, 0, 0};
static const Register SC_MODE_CNTL_0    = {0x28a48, 0x28a48, 0x28a48, 0, 0};
static const Register CONSERVATIVE_CNTL = {0x28c4c, 0x28c4c, 0x28c54, 0, 0};
static const Register AA_CONFIG         = {0x28be0, 0x28be0, 0x28be0, 0, 0};
static const Register AA_SAMPLE_LOCS    = {0x28bf8, 0x28bf8, 0x28bf8, 16, 16};
static const Register AA_MASK           = {0x28c38, 0x28c38, 0x28c38, 4, 4};
static const Register CENTROID_PRIORITY = {0x28bd4, 0x28bd4, 0x28bf0, 0, 0};
static const Register DB_EQAA           = {0x28804, 0x28804, 0x28078, 0, 0};
static const Register DB_ALPHA_TO_MASK  = {0x28b70, 0x28b70, 0x2807c, 0, 0};
static const Register GE_VRS_RATE       = {0x3098c, 0x3098c, 0x3098c, 0, 0};
static const Register VRS_CNTL          = {0x28848, 0x28848, 0x28848, 0, 0};
// clang-format on

sim_shader read_shader(const Queue *queue, ShaderRegisters registers, bool is_wave32)
{
    sim_shader shader = {base_address(get(queue, registers.low), get(queue, registers.high)),
                         get(queue, registers.rsrc), *locate(queue, registers.rsrc, 1),
                         .scratch_bytes = scratch_bytes_of(queue, get(queue, TMPRING_SIZE), is_wave32 ? 32 : 64)};
    memcpy(shader.user_sgprs, locate(queue, registers.user_data, 0), sizeof shader.user_sgprs);
    shader.rules = rules_for(queue, shader.code_address);
    return shader;
}

/* Two registers, of x and y each. RDNA4's scissors name their last pixel, and not the one after it. */
static sim_box read_box(const uint32_t corners[2], bool is_inclusive)
{
    unsigned top_bit = is_inclusive ? 15 : 14;
    return (sim_box){
        {field(corners[0], top_bit, 0), field(corners[0], 16 + top_bit, 16)},
        {field(corners[1], top_bit, 0) + is_inclusive, field(corners[1], 16 + top_bit, 16) + is_inclusive}};
}

static sim_box read_scissor(const Queue *queue, Register which, uint32_t index)
{
    return read_box(locate(queue, which, index), chip_generation(queue->chip) == 4);
}

static sim_box read_frame_box(const Queue *queue)
{
    sim_box box = read_scissor(queue, SCREEN_SCISSOR, 0), window = read_scissor(queue, WINDOW_SCISSOR, 0);
    for (unsigned axis = 0; axis < 2; axis++) {
        box.first[axis] = MAX(box.first[axis], window.first[axis]);
        box.end[axis] = MIN(box.end[axis], window.end[axis]);
    }
    return box;
}

static void read_viewport(const Queue *queue, uint32_t number, sim_viewport_transform *viewport)
{
    const uint32_t *transform = locate(queue, VIEWPORT, number), *range = locate(queue, VIEWPORT_ZMIN, number);
    bool is_unclamped = get(queue, VIEWPORT_CLAMP) >> (chip_generation(queue->chip) == 4 ? 0 : 16) & 1;
    for (size_t axis = 0; axis < 3; axis++) {
        viewport->scale[axis] = float_in(transform[2 * axis]);
        viewport->offset[axis] = float_in(transform[2 * axis + 1]);
    }
    viewport->min_depth = is_unclamped ? -INFINITY : float_in(range[0]);
    viewport->max_depth = is_unclamped ? INFINITY : float_in(range[1]);
    viewport->scissor = read_scissor(queue, VIEWPORT_SCISSOR, number);
}

static bool read_clipper(const Queue *queue, sim_clipper *clipper)
{
    uint32_t control = get(queue, CLIP_CNTL);
    clipper->discards_all = field(control, 22, 22);
    clipper->depth_starts_at_minus_w = !field(control, 19, 19);
    clipper->ignores_near = field(control, 26, 26);
    clipper->ignores_far = field(control, 27, 27);
    for (uint32_t axis = 0; axis < 2; axis++) { /* y's come first */
        clipper->guard_band[axis] = fmaxf(float_in(*locate(queue, GUARD_BAND, 2 * !axis)), 1);
        clipper->discard_band[axis] = fmaxf(float_in(*locate(queue, GUARD_BAND, 2 * !axis + 1)), 1);
    }
    for (uint32_t i = 0; i < SIM_MAX_VIEWPORTS; i++)
        read_viewport(queue, i, &clipper->viewports[i]);
    return clipper->discards_all || !(field(control, 5, 0) || field(control, 16, 16)) ||
           complain("clip planes in registers, and drawing without the clipper, are not modelled");
}

/* The back's fields follow the front's. The slope is for a sixteenth of a pixel. */
static sim_face read_face(const Queue *queue, unsigned is_back)
{
    uint32_t mode = get(queue, SU_SC_MODE_CNTL);
    const uint32_t *bias = locate(queue, POLY_OFFSET_SCALE, is_back);
    return (sim_face){field(mode >> is_back, 0, 0),
                      field(mode, 4, 3) ? MIN(field(mode >> 3 * is_back, 7, 5), SIM_POLYGON_FILL) : SIM_POLYGON_FILL,
                      field(mode >> is_back, 11, 11), float_in(bias[0]) / 16, float_in(bias[1])};
}

/* A register holds half of it, with four bits of fraction. */
static float size_in(uint32_t half)
{
    return (float)half / 8;
}

static sim_rasterizer read_rasterizer(const Queue *queue)
{
    uint32_t mode = get(queue, SU_SC_MODE_CNTL), stipple = get(queue, LINE_STIPPLE);
    uint32_t conservative = get(queue, CONSERVATIVE_CNTL);
    sim_rasterizer state = {
        .faces = {[SIM_BACK] = read_face(queue, 1), [SIM_FRONT] = read_face(queue, 0)},
        .front_is_clockwise = field(mode, 2, 2),
        .last_vertex_provokes = field(mode, 19, 19),
        .biases_points_and_lines = field(mode, 13, 13),
        .bias_clamp = float_in(get(queue, POLY_OFFSET_CLAMP)),
        .bias_exponent = (int)sign_extend(get(queue, POLY_OFFSET_FMT), 8),
        .bias_is_float = field(get(queue, POLY_OFFSET_FMT), 8, 8),
        .point_size = size_in(field(get(queue, POINT_SIZE), 15, 0)),
        .min_point_size = size_in(field(get(queue, POINT_MINMAX), 15, 0)),
        .max_point_size = size_in(field(get(queue, POINT_MINMAX), 31, 16)),
        .line_width = size_in(field(get(queue, SU_LINE_CNTL), 15, 0)),
        .has_square_ends = field(get(queue, SC_LINE_CNTL), 11, 11),
        .stipple_factor = field(get(queue, SC_MODE_CNTL_0), 2, 2) ? field(stipple, 23, 16) + 1 : 0,
        .stipple_pattern = (uint16_t)stipple,
        .conservative = field(conservative, 0, 0)   ? SIM_OVERESTIMATE
                        : field(conservative, 5, 5) ? SIM_UNDERESTIMATE
                                                    : SIM_EXACT_COVERAGE,
        .discard_rule = (uint16_t)~get(queue, CLIPRECT_RULE),
    };
    for (uint32_t i = 0; i < SIM_DISCARD_RECTANGLES; i++)
        state.discard_rectangles[i] = read_box(locate(queue, CLIPRECT, i), false);
    return state;
}

static sim_multisampling read_multisampling(const Queue *queue)
{
    enum { CENTRE = 8, INNER_COVERAGE = 1 };
    bool is_on = field(get(queue, SC_MODE_CNTL_0), 0, 0);
    uint32_t config = get(queue, AA_CONFIG);
    uint32_t iterations = chip_generation(queue->chip) == 4 ? field(config, 31, 30) : field(get(queue, DB_EQAA), 6, 4);
    sim_multisampling sampling = {
        .samples = is_on ? 1U << field(config, 22, 20) : 1,
        .alpha_to_coverage = field(get(queue, DB_ALPHA_TO_MASK), 0, 0) && !field(get(queue, DB_SHADER_CONTROL), 11, 11),
    };
    uint32_t shown =
        chip_generation(queue->chip) == 4 ? field(get(queue, PS_INPUT_ENA), 17, 16) : field(config, 27, 26);
    sampling.shows_inner_coverage = shown == INNER_COVERAGE;
    sampling.invocations = MIN(1U << iterations, sampling.samples);
    for (uint32_t pixel = 0; pixel < 4; pixel++) {
        const uint32_t *offsets = locate(queue, AA_SAMPLE_LOCS, pixel); /* signed, from the centre */
        sampling.masks[pixel] = (uint8_t)(*locate(queue, AA_MASK, pixel / 2) >> pixel % 2 * 16);
        for (unsigned i = 0; i < 2 * SIM_MAX_SAMPLES; i++)
            sampling.positions[pixel][i / 2][i % 2] =
                (uint8_t)((is_on ? offsets[i / 8] >> i % 8 * 4 & 15 : 0) ^ CENTRE);
    }
    for (unsigned i = 0; i < SIM_MAX_SAMPLES; i++)
        sampling.centroid_order[i] = (uint8_t)field(get(queue, CENTROID_PRIORITY) >> 4 * i, 2, 0);
    return sampling;
}

static sim_shading_rates read_rates(const Queue *queue)
{
    uint32_t control = get(queue, VRS_CNTL), override = get(queue, VRS_OVERRIDE_CNTL), rate = get(queue, GE_VRS_RATE);
    /* The first RDNA2 chips run a shader that exports depth or stencil for every pixel. */
    if (field(get(queue, DB_SHADER_CONTROL), 1, 0) && strstr("gfx1030 gfx1031 gfx1033", queue->chip->target))
        return (sim_shading_rates){0};
    return (sim_shading_rates){
        .draw = field(rate, 1, 0) << 2 | field(rate, 5, 4),
        .override = chip_generation(queue->chip) == 2 ? field(override, 5, 4) << 2 | field(override, 7, 6)
                                                      : field(override, 7, 4),
        .by_vertex = field(control, 2, 0),
        .by_primitive = field(control, 5, 3),
        .by_image = field(control, 8, 6),
        .by_override = field(override, 2, 0),
    };
}

bool draw_geometry(Queue *queue, const sim_geometry *geometry)
{
    sim_draw draw = {
        .counters = &queue->counters,
        .geometry = *geometry,
        .pixel = read_shader(queue, (ShaderRegisters){PS_PGM_LO, PS_PGM_HI, PS_RSRC, PS_USER_DATA},
                             field(get(queue, PS_IN_CONTROL), 15, 15)),
        .spi_ps_input_ena = get(queue, PS_INPUT_ENA),
        .spi_ps_input_addr = get(queue, PS_INPUT_ADDR),
        .spi_ps_in_control = get(queue, PS_IN_CONTROL),
        .spi_baryc_cntl = get(queue, BARYC_CNTL),
        .spi_shader_z_format = get(queue, Z_FORMAT),
        .spi_shader_col_format = get(queue, COL_FORMAT),
        .cb_shader_mask = get(queue, CB_SHADER_MASK),
        .db_shader_control = get(queue, DB_SHADER_CONTROL),
        .rasterizer = read_rasterizer(queue),
        .multisampling = read_multisampling(queue),
        .rates = read_rates(queue),
        .frame.box = read_frame_box(queue),
    };
    draw.options = simulator_options(queue, draw.pixel.code_address);
    memcpy(draw.spi_ps_input_cntl, locate(queue, PS_INPUT_CNTL, 0), sizeof draw.spi_ps_input_cntl);
    sim_result result;
    return log_registers(queue) && read_clipper(queue, &draw.clipper) &&
           (draw.clipper.discards_all || read_targets(queue, &draw)) &&
           report_outcome(sim_run_draw(queue->device, &draw, &result), &result);
}
