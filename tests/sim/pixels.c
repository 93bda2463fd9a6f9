/* What the rasteriser and the texture unit give a hand-written pixel shader. */
#include <string.h>

#include "sim/fixture.h"
#include "sim/presets.h"
#include "support/bits.h"
#include "testing.h"

enum { SIDE = 8, FRAME_ROW = 64, TEXTURE_WORD = SIDE * FRAME_ROW };

static const char target[] = "gfx1100";

/* The frame is at the start of the fixture's data, and gets the shader's v2. */
static sim_draw draw_of(Fixture *fixture, const char *shader, const sim_raster_state *state)
{
    enum { VGPRS_32 = 3, PIXEL_WAVE32 = 1 << 15, CENTRE = 1 << 1, COVERAGE = 1 << 14 };
    Text source = {.arena = &fixture->arena};
    text_printf(&source, "%s\n exp mrt0 v2, off, off, off done\n s_endpgm\n", shader);
    fixture_load(fixture, source.chars);
    sim_draw draw = {.options.target = target,
                     .pixel = {CODE_ADDRESS, VGPRS_32, .rsrc2 = 12 << 1},
                     .spi_ps_input_ena = CENTRE | COVERAGE,
                     .spi_ps_input_addr = CENTRE | COVERAGE,
                     .spi_ps_in_control = PIXEL_WAVE32,
                     .spi_shader_col_format = 1,
                     .cb_shader_mask = 1};
    ws_image frame = {DATA_ADDRESS, WS_IMAGE_2D, ws_format_from_name("r32_uint"), .width = SIDE, .height = SIDE};
    assert_int_equal(ws_image_descriptor(target, &frame, draw.frame.colours[0]), WS_OK);
    assert_true(sim_apply_presets(&draw, state, false, false));
    return draw;
}

static void integers_have_a_minimum_and_a_maximum(void **state)
{
    (void)state;
    static const struct {
        const char *format;
        ws_reduction reduction;
        uint32_t texels[2], wanted;
    } cases[] = {
        {"r32_uint", WS_REDUCTION_MAX, {1, UINT32_MAX}, UINT32_MAX},
        {"r32_uint", WS_REDUCTION_MIN, {UINT32_MAX, 1}, 1},
        {"r32_sint", WS_REDUCTION_MAX, {UINT32_MAX, 1}, 1},
        {"r32_sint", WS_REDUCTION_MIN, {UINT32_MAX, UINT32_MAX - 1}, UINT32_MAX - 1},
        {"r8_sint", WS_REDUCTION_MIN, {0xff01}, UINT32_MAX},
    };
    Fixture *fixture = fixture_create(target, 32);
    sim_draw draw = draw_of(fixture,
                            "v_mov_b32 v0, 0.5\n"
                            "image_sample_lz v2, [v0, v0], s[0:7], s[8:11] dmask:1 dim:SQ_RSRC_IMG_2D\n"
                            "s_waitcnt vmcnt(0)",
                            &(sim_raster_state){0});
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        ws_image image = {DATA_ADDRESS + sizeof(uint32_t[TEXTURE_WORD]), WS_IMAGE_2D,
                          ws_format_from_name(cases[i].format), .width = 2};
        ws_sampler sampler = {WS_FILTER_LINEAR, WS_FILTER_LINEAR, .reduction = cases[i].reduction};
        assert_int_equal(ws_image_descriptor(target, &image, draw.pixel.user_sgprs), WS_OK);
        assert_int_equal(ws_sampler_descriptor(target, &sampler, draw.pixel.user_sgprs + 8), WS_OK);
        memcpy(fixture->data + TEXTURE_WORD, cases[i].texels, sizeof cases[i].texels);
        assert_true(sim_run_draw(fixture->device, &draw, &fixture->result));
        assert_int_equal(fixture->data[0], cases[i].wanted);
    }
    fixture_destroy(fixture);
}

/* The triangle has its corners at (0, 0), (9, 0) and (0, 9). A fragment that touches an edge is not wholly inside. */
static void inner_coverage_is_of_the_whole_fragment(void **state)
{
    (void)state;
    enum { LEG = 9, WIDE = 4, TALL = 1 };
    static const uint32_t rates[] = {0, WIDE, TALL, WIDE | TALL};
    Fixture *fixture = fixture_create(target, 32);
    sim_raster_state raster = {.viewport_count = 1, .viewports = {{0, 0, LEG / 2.0f, LEG / 2.0f}}};
    sim_draw draw = draw_of(fixture, "", &raster);
    draw.clipper.viewports[0].scissor = draw.frame.box;
    draw.multisampling.shows_inner_coverage = true;
    for (sim_conservative mode = SIM_OVERESTIMATE; mode <= SIM_UNDERESTIMATE; mode++) {
        for (size_t i = 0; i < COUNT_OF(rates); i++) {
            draw.rasterizer.conservative = mode;
            draw.rates.draw = rates[i];
            memset(fixture->data, 0, sizeof fixture->data);
            assert_true(sim_run_draw(fixture->device, &draw, &fixture->result));
            uint32_t width = rates[i] & WIDE ? 2 : 1, height = rates[i] & TALL ? 2 : 1;
            for (uint32_t pixel = 0; pixel < SIDE * SIDE; pixel++) {
                uint32_t x = pixel % SIDE, y = pixel / SIDE, left = x - x % width, top = y - y % height;
                assert_int_equal(fixture->data[y * FRAME_ROW + x], left && top && left + width + top + height < LEG);
            }
        }
    }
    fixture_destroy(fixture);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(integers_have_a_minimum_and_a_maximum),
                                       cmocka_unit_test(inner_coverage_is_of_the_whole_fragment)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
