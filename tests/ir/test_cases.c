/* The text cases of the builder, the text form and the validator. */
#include "ir/replay.h"
#include "ir/text.h"
#include "ir/text_cases.h"
#include "testing.h"

static IrProgram reprinted(IrProgram program, const char *argument)
{
    (void)argument;
    Text text = {.arena = program.arena};
    ir_print(&program, &text);
    return ir_parse(program.arena, text.chars, text.length);
}

/* Divergence would crowd every line, so only cases with the argument "divergence" show it. */
static IrProgram built(IrProgram program, const char *argument)
{
    program = replay_through_builder(program);
    for (IrValue value = 0; strcmp(argument, "divergence") != 0 && value < program.count; value++)
        program.nodes[value].flags &= ~IR_DIVERGENT;
    return program;
}

static void text_is_read_checked_and_printed(void **state)
{
    (void)state;
    assert_int_equal(run_text_cases(TEST_DIR "/text/*.ir", reprinted), 0);
}

static void the_builder_simplifies(void **state)
{
    (void)state;
    assert_int_equal(run_text_cases(TEST_DIR "/builder/*.ir", built), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_is_read_checked_and_printed),
        cmocka_unit_test(the_builder_simplifies),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
