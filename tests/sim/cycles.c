/* The cycle model: each thing that it charges for, in a loop that nothing else limits. */
#include <stdio.h>

#include "sim/fixture.h"
#include "sim/registers.h"
#include "testing.h"

enum { TRIPS = 40, GROUPS = 8, LDS_BYTES = 8192 };

#define BIG_ADDRESS UINT64_C(0x400000000)

/* A loop. Before it, v1 is the lane's number times `stride`; s[8:9] point to a megabyte, and s16 is the group's id. */
typedef struct Loop {
    const char *body, *setup, *ending;
    unsigned stride;
    const char *target;
    unsigned wave_size, vgprs, group_waves, groups, trips, rsrc3;
    bool wgp_mode;
} Loop;

typedef struct Figures {
    double trip; /* the throughput: cycles for each trip of each wave */
    sim_timing timing;
} Figures;

static unsigned or_else(unsigned value, unsigned otherwise)
{
    return value ? value : otherwise;
}

static Figures measure(Loop loop)
{
    static uint32_t big[1 << 18];
    unsigned wave_size = or_else(loop.wave_size, 32), trips = or_else(loop.trips, TRIPS);
    Fixture *fixture = fixture_create(loop.target ? loop.target : "gfx1100", wave_size);
    char source[1024];
    snprintf(source, sizeof source,
             "s_mov_b32 s8, 0\ns_mov_b32 s9, 4\nv_mul_u32_u24 v1, %u, v0\ns_movk_i32 s20, %u\n%s\n"
             "1:\n%s\ns_sub_u32 s20, s20, 1\ns_cbranch_scc0 1b\n%s\ns_endpgm",
             loop.stride, trips - 1, loop.setup ? loop.setup : "", loop.body, loop.ending ? loop.ending : "");
    fixture_load(fixture, source);
    assert_true(sim_map(fixture->device, BIG_ADDRESS, big, sizeof big, SIM_WRITABLE));
    sim_dispatch *dispatch = &fixture->dispatch;
    dispatch->rsrc3 = loop.rsrc3;
    dispatch->options.model_cycles = true;
    dispatch->options.rules = SIM_RULES_NONE;
    dispatch->group_count[0] = or_else(loop.groups, GROUPS);
    dispatch->group_size[0] = wave_size * or_else(loop.group_waves, 1);
    dispatch->rsrc1 = with_field(dispatch->rsrc1, RSRC1_VGPR_BLOCKS, or_else(loop.vgprs, 32) * wave_size / 256 - 1);
    dispatch->rsrc1 = with_field(dispatch->rsrc1, RSRC1_WGP_MODE, loop.wgp_mode);
    dispatch->rsrc2 =
        with_field(dispatch->rsrc2, RSRC2_LDS_BLOCKS, strstr(loop.body, "ds_") ? LDS_BYTES / LDS_BLOCK_BYTES : 0);
    if (!fixture_run(fixture))
        fail_msg("%s", fixture->result.fault.message);
    const sim_result *result = &fixture->result;
    Figures figures = {(double)result->cycles / (double)result->waves / trips, result->timing};
    fixture_destroy(fixture);
    return figures;
}

#define MEASURE(...) measure((Loop){.body = __VA_ARGS__})
#define TIMES(count, text) ".rept " #count "\n" text "\n.endr\n"

static void expect_near(double got, double wanted, int line)
{
    if (got < 0.92 * wanted || got > 1.12 * wanted)
        fail_msg("line %d: %.1f cycles, and not about %.1f", line, got, wanted);
}

#define EXPECT_TRIP(cycles, ...) expect_near(MEASURE(__VA_ARGS__).trip, cycles, __LINE__)

/* What one more of these costs a wave that runs alone. Both loops are longer than a line of code. */
#define PADDING TIMES(16, "s_nop 0")
#define EXPECT_LATENCY(cycles, text, ...)                                                            \
    expect_near((double)(MEASURE(PADDING TIMES(2, text), .trips = 200, __VA_ARGS__).timing.latency - \
                         MEASURE(PADDING text, .trips = 200, __VA_ARGS__).timing.latency) /          \
                    200,                                                                             \
                cycles, __LINE__)

static void units_have_their_rates(void **state)
{
    (void)state;
    EXPECT_TRIP(40, TIMES(40, "v_add_f32 v2, v1, v0"));
    EXPECT_TRIP(160, TIMES(40, "v_mul_lo_u32 v2, v1, v0"));
    EXPECT_TRIP(42, TIMES(40, "v_add_f32 v2, v1, v0\ns_mov_b32 s21, 1"));
    EXPECT_TRIP(40, TIMES(10, "v_rcp_f32 v3, v0\nv_add_f32 v2, v1, v0\nv_add_f32 v4, v1, v0"));
    EXPECT_TRIP(320, TIMES(10, "v_add_f64 v[2:3], v[0:1], v[0:1]"));
    EXPECT_TRIP(160, TIMES(10, "v_add_f64 v[2:3], v[0:1], v[0:1]"), .target = "gfx1030");
}

static void a_wave64_takes_one_pass_or_two(void **state)
{
    (void)state;
    EXPECT_TRIP(40, TIMES(40, "v_add_f32 v2, v1, v0"), .wave_size = 64);
    EXPECT_TRIP(80, TIMES(40, "v_add_f32 v2, v1, v0"), .wave_size = 64, .target = "gfx1030");
    EXPECT_TRIP(80, TIMES(40, "v_xor_b32 v2, v1, v0"), .wave_size = 64);
    EXPECT_TRIP(40, TIMES(40, "v_xor_b32 v2, v1, v0"), .wave_size = 64, .setup = "s_mov_b32 exec_hi, 0");
}

static void a_missing_delay_stalls_every_wave(void **state)
{
    (void)state;
    EXPECT_TRIP(40, TIMES(40, "s_delay_alu instid0(VALU_DEP_1)\nv_add_f32 v1, v1, v0"));
    EXPECT_TRIP(40, TIMES(20, "s_delay_alu instid0(VALU_DEP_1) | instskip(NEXT) | instid1(VALU_DEP_1)\n"
                              "v_add_f32 v1, v1, v0\nv_add_f32 v1, v1, v0"));
    EXPECT_TRIP(196, TIMES(40, "v_add_f32 v1, v1, v0"));
    EXPECT_TRIP(40, TIMES(40, "v_add_f32 v1, v1, v0"), .target = "gfx1030");
    assert_true(MEASURE(TIMES(2, "v_add_f32 v1, v1, v0")).timing.stalls[SIM_STALL_MISSING_DELAY] > 0);
}

static void waits_and_branches_hold_their_wave(void **state)
{
    (void)state;
    EXPECT_LATENCY(8, TIMES(8, "v_mov_b32 v2, v0"), .groups = 1);
    EXPECT_LATENCY(72, TIMES(4, "v_mov_b32 v2, v0\ns_waitcnt_depctr 0x0fff"), .groups = 1);
    EXPECT_LATENCY(12, TIMES(4, "s_cbranch_execz 1"), .groups = 1);
    EXPECT_LATENCY(30, "s_branch 16\n" TIMES(16, "s_nop 0"), .groups = 1);
}

static void sources_in_one_bank_take_turns(void **state)
{
    (void)state;
    EXPECT_TRIP(40, TIMES(20, "v_fma_f32 v2, v4, v5, v6\nv_fma_f32 v3, v9, v10, v11"));
    EXPECT_TRIP(120, TIMES(20, "v_fma_f32 v2, v4, v8, v12\nv_fma_f32 v3, v16, v20, v24"));
    EXPECT_TRIP(42, TIMES(40, "v_fma_f32 v2, v4, v8, v12")); /* the source caches keep them */
}

/* Two SIMDs share a CU's L0 and its LDS, so each gets half of their cycles. */
#define LOADS TIMES(8, "global_load_b32 v2, v1, s[8:9]") "s_waitcnt vmcnt(0)"
#define LDS(text) TIMES(8, text) "s_waitcnt lgkmcnt(0)"

static void loads_cost_by_their_strides(void **state)
{
    (void)state;
    EXPECT_TRIP(8 * 2 * 2, LOADS, .stride = 4, .trips = 400, .groups = 32);
    EXPECT_TRIP(8 * 2 * 64, LOADS, .stride = 4 * 32, .groups = 32);
    EXPECT_TRIP(8 * 2 * 16, LOADS, .stride = 4 * 33, .groups = 32);
    expect_near((double)MEASURE(LOADS, .stride = 4 * 32).timing.cache_lines, 32 * 8 * TRIPS * GROUPS, __LINE__);
}

#define LOAD_AND_WAIT(flags) "global_load_b32 v2, v1, s[8:9] " flags "\ns_waitcnt vmcnt(0)\n"

static void each_cache_has_its_latency(void **state)
{
    (void)state;
    EXPECT_LATENCY(75, LOAD_AND_WAIT(""), .groups = 1);
    EXPECT_LATENCY(212, LOAD_AND_WAIT("glc"), .groups = 1);
    EXPECT_LATENCY(400, "v_add_nc_u32 v1, 128, v1\n" LOAD_AND_WAIT(""), .groups = 1);
    EXPECT_LATENCY(40, "s_load_b32 s21, s[8:9]\ns_waitcnt lgkmcnt(0)\n", .groups = 1);
}

static void streams_are_bound_by_bandwidth(void **state)
{
    (void)state;
    const char *stream = "global_load_b128 v[4:7], v1, s[8:9]\nv_add_nc_u32 v1, 512, v1\ns_waitcnt vmcnt(0)";
    EXPECT_TRIP(4 * 2 * 9, stream, .stride = 16, .groups = 32, .setup = "v_lshl_add_u32 v1, s16, 15, v1");
    /* When all read the same, most find it in L2. */
    assert_true(MEASURE(stream, .stride = 16, .groups = 32).trip < 4 * 2 * 4);
}

static void occupancy_and_scheduling_hide_latency(void **state)
{
    (void)state;
    const char *serial = LOAD_AND_WAIT("glc") LOAD_AND_WAIT("glc");
    const char *together = "global_load_b32 v3, v1, s[8:9] glc\n" LOAD_AND_WAIT("glc");
    EXPECT_TRIP(450.0 / 16, serial);
    EXPECT_TRIP(450.0 / 5, serial, .vgprs = 256);
    EXPECT_TRIP(240.0 / 5, together, .vgprs = 256);
}

/* The cycles with the message, over those without. */
static double freeing_ratio(const char *body, unsigned vgprs)
{
#define STORE "global_store_b32 v1, v0, s[8:9]\ns_nop 0\n"
    return MEASURE(body, .ending = STORE "s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)", .vgprs = vgprs, .trips = 1).trip /
           MEASURE(body, .ending = STORE, .vgprs = vgprs, .trips = 1).trip;
}

static void freeing_vgprs_helps_only_if_they_limit_occupancy(void **state)
{
    (void)state;
    assert_true(freeing_ratio("", 256) < 0.5);
    expect_near(freeing_ratio("", 32), 1, __LINE__);
    expect_near(freeing_ratio("ds_nop", 32), 1, __LINE__);
    expect_near(freeing_ratio("ds_nop", 256), 1, __LINE__); /* LDS allows 4 waves, and VGPRs 5 */
}

static void lds_banks_conflict(void **state)
{
    (void)state;
    EXPECT_TRIP(8 * 2, LDS("ds_load_b32 v2, v1"), .stride = 4, .group_waves = 4);
    EXPECT_TRIP(8 * 2, LDS("ds_load_b32 v2, v1"), .stride = 0, .group_waves = 4);
    EXPECT_TRIP(8 * 2 * 32, LDS("ds_load_b32 v2, v1"), .stride = 4 * 32);
    EXPECT_TRIP(8 * 2, LDS("ds_load_b32 v2, v1"), .stride = 4 * 33, .group_waves = 4,
                .setup = "v_and_b32 v1, 31, v0\nv_mul_u32_u24 v1, 132, v1");
    EXPECT_TRIP(8 * 2 * 4, LDS("ds_load_b128 v[4:7], v1"), .stride = 16, .group_waves = 4);
    EXPECT_TRIP(8 * 2 * 8, LDS("ds_load_2addr_b64 v[4:7], v1 offset1:1"), .stride = 16, .group_waves = 4);
    assert_true(MEASURE(LDS("ds_load_b32 v2, v1"), .stride = 4, .group_waves = 4, .wgp_mode = true).trip > 8 * 2 * 1.4);
}

static void atomics_on_one_address_serialise(void **state)
{
    (void)state;
    EXPECT_TRIP(8 * 2 * 2, LDS("ds_add_u32 v1, v0"), .stride = 4, .group_waves = 4);
    EXPECT_TRIP(8 * 2 * 33, LDS("ds_add_u32 v1, v0"), .stride = 0);
    /* All 192 SIMDs of the chip queue for it. */
    const char *add = "global_atomic_add_u32 v1, v0, s[8:9]";
    EXPECT_TRIP(32 * 192, add);
    EXPECT_TRIP(192, add, .setup = "s_mov_b32 exec_lo, 1");
    assert_true(MEASURE(add, .stride = 4, .setup = "v_lshl_add_u32 v1, s16, 7, v1").trip < 20);
}

static void code_has_to_be_fetched(void **state)
{
    (void)state;
    Figures fits = MEASURE(TIMES(2000, "v_fma_f32 v2, v0, v1, 0.3"), .trips = 4, .vgprs = 256, .groups = 1);
    Figures spills = MEASURE(TIMES(4000, "v_fma_f32 v2, v0, v1, 0.3"), .trips = 2, .vgprs = 256, .groups = 1);
    assert_int_equal(fits.timing.stalls[SIM_STALL_FETCH], 0);
    assert_true(spills.timing.stalls[SIM_STALL_FETCH] > 0);
    assert_true(spills.trip > 2 * fits.trip);
    assert_true(spills.timing.latency > 1.5 * (double)fits.timing.latency);
    const char *once = TIMES(500, "v_mov_b32 v2, v0");
    assert_true(2 * MEASURE(once, .trips = 1, .rsrc3 = 16 << 4).timing.latency <
                MEASURE(once, .trips = 1).timing.latency);
}

static void a_small_dispatch_takes_as_long_as_one_wave(void **state)
{
    (void)state;
    const char *chain = TIMES(10, "s_delay_alu instid0(VALU_DEP_1)\nv_add_f32 v1, v1, v0");
    uint64_t one = MEASURE(chain, .groups = 1).timing.latency;
    assert_true(one > 50 * TRIPS);
    expect_near((double)MEASURE(chain, .groups = 192).timing.latency, (double)one, __LINE__);
    Figures full = MEASURE(chain, .groups = 192 * 16 * 8, .trips = 10);
    expect_near((double)full.timing.latency, full.trip * 10 * 16 * 8, __LINE__);
}

static void a_barrier_waits_for_the_slowest_wave(void **state)
{
    (void)state;
    const char *first_wave = "v_readfirstlane_b32 s21, v0";
#define BY_TURNS(barrier) \
    "s_cmp_eq_u32 s21, 0\ns_cbranch_scc1 1\ns_sleep 8\n" barrier "\ns_cbranch_scc0 1\ns_sleep 8\n" barrier
    uint64_t apart = MEASURE(BY_TURNS(""), first_wave, .group_waves = 2).timing.latency;
    uint64_t whole = MEASURE(BY_TURNS("s_barrier"), first_wave, .group_waves = 2).timing.latency;
    uint64_t split =
        MEASURE(BY_TURNS("s_barrier_signal -1\ns_barrier_wait -1"), first_wave, .target = "gfx1201", .group_waves = 2)
            .timing.latency;
    expect_near((double)whole, 2.0 * (double)apart, __LINE__);
    expect_near((double)split, (double)whole, __LINE__);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(units_have_their_rates),
        cmocka_unit_test(a_wave64_takes_one_pass_or_two),
        cmocka_unit_test(a_missing_delay_stalls_every_wave),
        cmocka_unit_test(waits_and_branches_hold_their_wave),
        cmocka_unit_test(sources_in_one_bank_take_turns),
        cmocka_unit_test(loads_cost_by_their_strides),
        cmocka_unit_test(each_cache_has_its_latency),
        cmocka_unit_test(streams_are_bound_by_bandwidth),
        cmocka_unit_test(occupancy_and_scheduling_hide_latency),
        cmocka_unit_test(freeing_vgprs_helps_only_if_they_limit_occupancy),
        cmocka_unit_test(lds_banks_conflict),
        cmocka_unit_test(atomics_on_one_address_serialise),
        cmocka_unit_test(code_has_to_be_fetched),
        cmocka_unit_test(a_small_dispatch_takes_as_long_as_one_wave),
        cmocka_unit_test(a_barrier_waits_for_the_slowest_wave),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
