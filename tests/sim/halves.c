/* The portable f16 conversions against those of whole rows, which use the processor's own where it has them. */
#include <fenv.h>

#include "sim/alu/lanes.h"
#include "testing.h"

static void every_half_widens_alike_and_narrows_back(void **state)
{
    (void)state;
    for (uint32_t first = 0; first <= UINT16_MAX; first += ROW) {
        uint32_t halves[ROW], floats[ROW];
        for (uint32_t lane = 0; lane < ROW; lane++)
            halves[lane] = (first + lane) << 16 | 0x1234;
        sim_widen_halves(floats, halves, 16, ROW);
        for (uint32_t lane = 0; lane < ROW; lane++) {
            float value = sim_float_from_half(first + lane);
            assert_int_equal(floats[lane], float_bits(value));
            assert_int_equal(sim_half_from_float(value), (first + lane) | (isnan(value) ? 0x200 : 0));
        }
    }
}

/* Ties between neighbouring halves across the whole range, and the floats around them. */
static void floats_narrow_alike_in_every_rounding_mode(void **state)
{
    (void)state;
    static const int modes[] = {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO, FE_TONEAREST};
    for (size_t mode = 0; mode < COUNT_OF(modes); mode++) {
        fesetround(modes[mode]);
        for (uint64_t first = 0; first <= UINT32_MAX; first += 0x1000 * HALF_ROW / 4 * 7) {
            uint32_t floats[HALF_ROW], halves[HALF_ROW];
            for (uint32_t lane = 0; lane < HALF_ROW; lane++)
                floats[lane] = (uint32_t)first + lane / 4 * 0x1000 + lane % 4 - 1;
            sim_narrow_to_halves(halves, floats, HALF_ROW);
            for (uint32_t lane = 0; lane < HALF_ROW; lane++)
                assert_int_equal(sim_half_from_float(as_float(floats[lane])), halves[lane]);
        }
    }
    assert_int_equal(sim_half_from_float(65519), 0x7bff);
    assert_int_equal(sim_half_from_float(65520), 0x7c00);
    assert_int_equal(sim_half_from_float(0x1.8p-24f), 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_half_widens_alike_and_narrows_back),
        cmocka_unit_test(floats_narrow_alike_in_every_rounding_mode),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
