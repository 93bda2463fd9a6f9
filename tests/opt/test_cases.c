/* The text cases of the passes. A case's argument lists the passes to run; without one, the whole pipeline runs. */
#include "ir/text_cases.h"
#include "opt/opt.h"
#include "support/text.h"
#include "testing.h"

/* The limits of gfx11. */
static const OptOptions options = {
    .target = {.buffer_offset = 4095,
               .global_offset = 4095,
               .shared_offset = 65535,
               .scratch_offset = 4095,
               .scalar_offset = 1048575},
    .free_vector_registers = 48,
    .optimize = true,
    .validate = true,
};

/* Divergence would crowd every line, so only the cases that are about it show it. */
static IrProgram optimized(IrProgram program, const char *passes)
{
    program = *passes ? opt_run_passes(program, passes, &options) : opt_run(program, &options);
    bool shows_divergence = !strcmp(passes, "uniformity") || list_has(passes, "keep");
    for (IrValue value = 0; !shows_divergence && value < program.count; value++)
        program.nodes[value].flags &= ~IR_DIVERGENT;
    return program;
}

static void each_pass_does_what_its_cases_say(void **state)
{
    (void)state;
    assert_int_equal(run_text_cases(TEST_DIR "/*.ir", optimized), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_pass_does_what_its_cases_say)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
