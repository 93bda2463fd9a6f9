/* Raw code on the simulator: its constants and registers, robustness, and bindings of several kinds. */
#include <string.h>

#include "dispatch.h"
#include "modules.h"
#include "support/bits.h"

static const char *const chips[] = {"gfx1030", "gfx1100", "gfx1201"};

typedef struct Memory {
    uint32_t set[12]; /* binding 0 has room for an image, and binding 1 follows */
    uint32_t words[4], results[8];
} Memory;

/* Binding 0 is `words`, or a null descriptor. The push constant is 1. */
static Memory run(ws_compiler *compiler, const char *name, const char *chip, uint32_t robustness, bool is_null)
{
    static const ws_binding_layout bindings[] = {{0, WS_BINDING_MUTABLE, .count = 1}, {1, .count = 1, .offset = 32}};
    static const ws_set_layout set = {{.kind = WS_SOURCE_SGPRS}, .is_64_bit = true, bindings, COUNT_OF(bindings)};
    static const ws_layout layout = {3, .sets = &set, .set_count = 1, .inline_push_mask = 1, .inline_push_sgpr = 2};
    ws_shader shader =
        compiled(compiler, name, &(ws_options){.target = chip, .layout = &layout, .robustness = robustness});
    assert_null(shader.elf);

    _Alignas(8) Memory memory = {.words = {10, 11, 12, 13}};
    memset(memory.results, 0xff, sizeof memory.results);
    Gpu *gpu = gpu_create();
    uint64_t base = gpu_map(gpu, &memory, sizeof memory, SIM_WRITABLE).address;
    if (!is_null)
        ws_buffer_descriptor(chip, base + offsetof(Memory, words), sizeof memory.words, memory.set);
    ws_buffer_descriptor(chip, base + offsetof(Memory, results), sizeof memory.results, memory.set + 8);
    UserValues values = {.push_constants = &(uint32_t){1}};
    set_user_pair(&values, 0, base);
    dispatch_one_group(gpu, chip, &shader, &values);
    gpu_destroy(gpu);
    return memory;
}

#define assert_words(found, ...) \
    assert_memory_equal(found, ((uint32_t[]){__VA_ARGS__}), sizeof((uint32_t[]){__VA_ARGS__}))

static void raw_code_brings_its_constants_and_workgroup_memory(void **state)
{
    for (size_t i = 0; i < COUNT_OF(chips); i++) {
        Memory memory = run(*state, "table", chips[i], 0, false);
        assert_words(memory.results, 19, 17, 13, 11, 7, 5, 3, 2);
    }
    const ws_program *program = compiled(*state, "table", &(ws_options){.flags = WS_EMIT_RAW}).program;
    assert_int_equal(program->size - program->constants_offset, 32);
}

static void a_stray_index_stays_in_the_buffer_at_level_1_and_outside_at_level_2(void **state)
{
    for (size_t i = 0; i < COUNT_OF(chips); i++) {
        Memory memory = run(*state, "stray", chips[i], WS_ROBUST_BUFFER_ACCESS, false);
        assert_words(memory.results, 10, 10, 10, 10, 10, 10, 11);
        memory = run(*state, "stray", chips[i], WS_ROBUST_BUFFER_ACCESS_2, false);
        assert_words(memory.results, 0, 0, 0, 0, 0, 0, 11);
        assert_words(memory.words, 10, 11, 12, 13);
    }
}

static void steps_of_pointers_and_strides_of_matrices_do_not_wrap_at_level_2(void **state)
{
    for (size_t i = 0; i < COUNT_OF(chips); i++) {
        Memory memory = run(*state, "strides", chips[i], WS_ROBUST_BUFFER_ACCESS_2, false);
        assert_words(memory.results, 0, 0, 0, 0, 11, 10, 12, 0);
    }
    for (size_t i = 1; i < COUNT_OF(chips); i++) {
        Memory memory = run(*state, "rows", chips[i], WS_ROBUST_BUFFER_ACCESS, false);
        assert_words(memory.results, 10, 0, 10, 0, 10, 0, 10, 0);
        memory = run(*state, "rows", chips[i], WS_ROBUST_BUFFER_ACCESS_2, false);
        assert_words(memory.results, 10, 0, 0, 0, 0, 0, 0, 0);
    }
}

static void a_null_descriptor_has_no_size_and_reads_zero(void **state)
{
    for (size_t i = 0; i < COUNT_OF(chips); i++) {
        Memory memory = run(*state, "null", chips[i], WS_NULL_DESCRIPTOR, true);
        assert_words(memory.results, 0, 0, 0, 0, 0, 0, 0, 0);
    }
}

static void a_binding_of_several_kinds_has_an_argument_for_each(void **state)
{
    const ws_argument_kind kinds[] = {WS_ARGUMENT_BUFFER, WS_ARGUMENT_TEXEL_BUFFER, WS_ARGUMENT_IMAGE};
    ws_shader shader = compiled(*state, "null", NULL);
    assert_int_equal(shader.argument_count, COUNT_OF(kinds) + 1);
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        assert_int_equal(shader.arguments[i].kind, kinds[i]);
        assert_int_equal(shader.arguments[i].binding, 0);
    }

    /* What suits only one of them leaves the others null. */
    _Alignas(8) uint32_t words[4] = {10}, results[8] = {0};
    char why[LAUNCH_MESSAGE_SIZE];
    Gpu *gpu = gpu_create();
    LoadedKernel *kernel = kernel_load(gpu, shader.elf, shader.elf_size, NULL, why);
    assert_non_null(kernel);
    GpuRange ranges[] = {gpu_map(gpu, words, sizeof words, SIM_WRITABLE),
                         gpu_map(gpu, results, sizeof results, SIM_WRITABLE)};
    Binding bindings[] = {{0, 0, 1, &ranges[0], NULL}, {0, 1, 1, &ranges[1], NULL}};
    sim_result result;
    if (!kernel_launch(kernel, &(Launch){.group_count = {1, 1, 1}, .bindings = bindings, .binding_count = 2}, &result))
        fail_msg("%s", result.fault.message);
    assert_words(results + 5, 4, 10);
    kernel_unload(kernel);
    gpu_destroy(gpu);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(raw_code_brings_its_constants_and_workgroup_memory),
        cmocka_unit_test(a_stray_index_stays_in_the_buffer_at_level_1_and_outside_at_level_2),
        cmocka_unit_test(steps_of_pointers_and_strides_of_matrices_do_not_wrap_at_level_2),
        cmocka_unit_test(a_null_descriptor_has_no_size_and_reads_zero),
        cmocka_unit_test(a_binding_of_several_kinds_has_an_argument_for_each),
    };
    return cmocka_run_group_tests(tests, create_compiler, destroy_compiler);
}
