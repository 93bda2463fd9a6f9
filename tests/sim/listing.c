/* What a listing finds in code that it knows only by its bytes. */
#include "sim/listing.h"

#include <stdlib.h>
#include <string.h>

#include "../isa/assembler.h"
#include "support/bits.h"
#include "testing.h"

static Arena arena;

/* The programs stand one after another, so that the assembler runs once. */
static void list_all(const char *source, sim_listing **listings, size_t count)
{
    Isa isa = isa_for(target_find("gfx1100"), 32);
    Words words = llvm_assemble(&arena, &isa, source);
    for (size_t i = 0, at = 0; i < count; i++) {
        sim_code code = {"gfx1100", 32, words.items + at, words.count - at, .waves_per_simd = 16};
        listings[i] = sim_list_code(&arena, code);
        assert_non_null(listings[i]);
        at += listings[i]->statistics.code_bytes / 4;
    }
}

static uint32_t index_of(const sim_listing *listing, const char *start)
{
    uint32_t i = 0;
    while (i < listing->facts.instruction_count && strncmp(listing->instructions[i].text, start, strlen(start)) != 0)
        i++;
    assert_true(i < listing->facts.instruction_count);
    return i;
}

static void only_plainly_counted_loops_have_trips(void **state)
{
    (void)state;
    static const struct {
        const char *code;
        uint32_t trips;
    } cases[] = {
        {"s_movk_i32 s0, 300\n 1: s_add_i32 s0, s0, -3\n s_cmp_lg_u32 s0, 0\n s_cbranch_scc1 1b", 100},
        {"s_mov_b32 s0, -2\n 1: s_cmp_ge_i32 s0, 9\n s_cbranch_scc1 2f\n s_add_u32 s0, 1, s0\n s_branch 1b", 11},
        {"s_mov_b32 s0, 0\n s_branch 3f\n 1: s_addk_i32 s0, 1\n 3: s_cmpk_ge_u32 s0, 500\n s_cbranch_scc0 1b", 500},
        {"s_mov_b32 s0, 20\n 1: s_sub_u32 s0, s0, 1\n s_cmp_gt_u32 30, s0\n s_cbranch_scc1 1b", 21},
        /* The limit is no constant; the test is never met; the step may be missed; the start may be; two steps. */
        {"s_mov_b32 s0, 0\n 1: s_add_u32 s0, s0, 1\n s_cmp_lt_u32 s0, s1\n s_cbranch_scc1 1b", 0},
        {"s_mov_b32 s0, 0\n 1: s_add_u32 s0, s0, 2\n s_cmp_lg_u32 s0, 9\n s_cbranch_scc1 1b", 0},
        {"s_mov_b32 s0, 0\n 1: s_cbranch_vccz 3f\n s_addk_i32 s0, 1\n 3: s_cmp_lt_u32 s0, 9\n s_cbranch_scc1 1b", 0},
        {"s_cbranch_vccz 1f\n s_mov_b32 s0, 0\n 1: s_addk_i32 s0, 1\n s_cmp_lt_u32 s0, 9\n s_cbranch_scc1 1b", 0},
        {"s_mov_b32 s0, 1\n 1: s_add_u32 s0, s0, s0\n s_addk_i32 s0, 1\n s_cmp_lt_u32 s0, 9\n s_cbranch_scc1 1b", 0},
    };
    Text source = {.arena = &arena};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        text_printf(&source, "%s\n 2: s_endpgm\n", cases[i].code);
    sim_listing *listings[COUNT_OF(cases)];
    list_all(source.chars, listings, COUNT_OF(cases));
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_int_equal(listings[i]->facts.loop_count, 1);
        assert_int_equal(listings[i]->loops->trips, cases[i].trips);
    }
}

static void a_lane_runs_one_arm_and_a_loop_keeps_what_it_reads(void **state)
{
    (void)state;
    sim_listing *listing;
    list_all("v_floor_f32 v1, v0\n v_ceil_f32 v2, v0\n"
             "s_and_saveexec_b32 s0, vcc_lo\n s_cbranch_execz 1f\n v_sqrt_f32 v3, v1\n"
             "1: s_and_not1_b32 exec_lo, s0, exec_lo\n s_cbranch_execz 2f\n v_rcp_f32 v3, v2\n"
             "2: s_mov_b32 exec_lo, s0\n s_nop 0\n s_nop 0\n"
             "3: v_add_f32 v4, v3, v0\n v_exp_f32 v3, v4\n s_cbranch_vccz 3b\n"
             "v_cvt_f16_f32 v5, v3\n v_log_f32 v6, v3\n ds_load_u16_d16_hi v5, v6\n ds_store_b32 v6, v5\n s_endpgm\n",
             &listing, 1);
    static const struct {
        const char *start;
        uint32_t vgprs, sgprs;
    } wanted[] = {{"v_ceil", 3, 0}, {"v_sqrt", 2, 1}, {"s_and_not1", 2, 1}, {"v_rcp", 2, 1},
                  {"v_exp", 2, 0},  {"v_log", 2, 0},  {"ds_store", 0, 0}};
    for (size_t i = 0; i < COUNT_OF(wanted); i++) {
        const ws_instruction *it = &listing->instructions[index_of(listing, wanted[i].start)];
        assert_int_equal(it->vgprs, wanted[i].vgprs);
        assert_int_equal(it->sgprs, wanted[i].sgprs);
    }
    assert_int_equal(listing->facts.vgprs.peak, 3);
    assert_int_equal(sim_loop_padding(listing, index_of(listing, "v_exp")), 8);
    assert_int_equal(sim_loop_padding(listing, index_of(listing, "v_log")), 0);
}

/* The two loads and the two shifts can be told apart only by what they feed. */
static void lines_follow_the_data_through_another_order_and_other_registers(void **state)
{
    (void)state;
    sim_listing *listings[3];
    list_all("v_lshlrev_b32 v1, 2, v0\n ds_load_b32 v1, v1\n v_sin_f32 v1, v1\n"
             "v_lshlrev_b32 v2, 2, v9\n ds_load_b32 v2, v2\n v_mul_f32 v3, v2, v2\n"
             "v_fma_f32 v4, v1, v1, v3\n ds_store_b32 v0, v4\n s_endpgm\n"

             "v_lshlrev_b32 v5, 2, v9\n v_lshlrev_b32 v6, 2, v0\n ds_load_b32 v7, v5\n ds_load_b32 v8, v6\n"
             "s_waitcnt lgkmcnt(0)\n v_mov_b32 v1, v8\n v_sin_f32 v2, v1\n v_mul_f32 v3, v7, v7\n"
             "v_fmac_f32 v3, v2, v2\n ds_store_b32 v0, v3\n s_endpgm\n"

             "v_floor_f32 v0, v0\n v_cos_f32 v0, v0\n v_ceil_f32 v1, v0\n v_add_f32 v1, v1, v0\n s_endpgm\n",
             listings, 3);
    for (uint32_t i = 0; i < listings[0]->facts.instruction_count; i++)
        listings[0]->instructions[i].place.line = i + 1;
    assert_true(sim_carry_places(listings[1], listings, 1));
    sim_settle_places(listings[1]);
    static const uint32_t lines[] = {4, 1, 5, 2, 3, 3, 3, 6, 7, 8, 9};
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        assert_int_equal(listings[1]->instructions[i].place.line, lines[i]);
    assert_false(sim_carry_places(listings[2], listings, 1));
    assert_int_equal(listings[2]->instructions[index_of(listings[2], "s_endpgm")].place.line, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_plainly_counted_loops_have_trips),
        cmocka_unit_test(a_lane_runs_one_arm_and_a_loop_keeps_what_it_reads),
        cmocka_unit_test(lines_follow_the_data_through_another_order_and_other_registers),
    };
    arena_init(&arena, NULL);
    if (setjmp(arena.on_failure))
        return EXIT_FAILURE;
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    arena_destroy(&arena);
    return failures;
}
