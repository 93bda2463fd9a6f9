/* Runs the cases of the .s files here. A case is the emitter's input and its output in one listing:
 *
 *     == a name: gfx1100 wave64 hints
 *         a line of both
 *     -   a line of the input only
 *     +   a line of the output only
 *
 * Labels are .L0, .L1 and so on, one for each block, and `;` starts a comment line. A case has hints and reordering
 * only if it asks. LLVM assembles the input, and must also assemble our output to our own words. */
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#include "backend/emit/emit.h"
#include "isa/assembler.h"
#include "support/bits.h"
#include "testing.h"

typedef struct Case {
    const char *title;
    Text input, expected;
} Case;

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* LLVM knows no pseudo instruction, and would resolve a label: each becomes an s_nop, and is put in afterwards. */
static bool parse_special(const char *line, Inst *inst)
{
    static const Opcode specials[] = {P_DRAIN,         P_INVALIDATE,    P_BARRIER,      P_CONSTANT_ADDRESS,
                                      S_BRANCH,        S_CBRANCH_SCC0,  S_CBRANCH_SCC1, S_CBRANCH_VCCZ,
                                      S_CBRANCH_EXECZ, S_CBRANCH_EXECNZ};
    size_t length = strcspn(line, " \n");
    for (size_t i = 0; i < COUNT_OF(specials); i++) {
        const char *name = opcode_name(specials[i]);
        if (strlen(name) == length && strncasecmp(line, name, length) == 0) {
            long number = strtol(line + length + strcspn(line + length, "0123456789\n"), NULL, 0);
            *inst = (Inst){.op = (uint16_t)specials[i], .dst = {(Reg)number}, .imm = (int32_t)number};
            return true;
        }
    }
    return false;
}

static EmitInput parse_input(Arena *arena, const Isa *isa, const char *source)
{
    VECTOR(Inst) insts = {0};
    VECTOR(EmitBlock) blocks = {0};
    Text plain = {.arena = arena};
    for (const char *line = source; *line; line = strchr(line, '\n') + 1) {
        if (starts_with(line, ".L") || !blocks.count)
            VECTOR_PUSH(arena, blocks, (EmitBlock){insts.count, 0});
        if (starts_with(line, ".L"))
            continue;
        Inst special = {0};
        bool is_special = parse_special(line, &special);
        text_printf(&plain, "%.*s\n", (int)strcspn(is_special ? "s_nop 0" : line, "\n"), is_special ? "s_nop 0" : line);
        VECTOR_PUSH(arena, insts, special);
        VECTOR_LAST(blocks).count++;
    }
    Words words = llvm_assemble(arena, isa, plain.chars);
    for (uint32_t i = 0, at = 0; i < insts.count; i++) {
        Inst decoded[2];
        unsigned size = isa_decode(isa, words.items + at, words.count - at, decoded);
        assert_int_not_equal(size, 0);
        at += size;
        decoded->flags = 0;
        if (!insts.items[i].op)
            insts.items[i] = *decoded;
    }
    return (EmitInput){isa->target,  isa->wave_size,           0, insts.items, blocks.items,
                       blocks.count, .constants_offset = -4096};
}

static uint32_t flags_of(const char *options)
{
    return EMIT_ASSEMBLY | EMIT_VALIDATE | (strstr(options, " hints") ? 0 : EMIT_NO_HINTS) |
           (strstr(options, " reorder") ? 0 : EMIT_NO_REORDER) | (strstr(options, " long") ? EMIT_LONG_BRANCHES : 0) |
           (strstr(options, " force") ? EMIT_FORCE_WAITS : 0) | (strstr(options, " release") ? EMIT_RELEASE_VGPRS : 0);
}

static Emitted emit(Arena *arena, const EmitInput *input, ws_statistics *statistics)
{
    if (setjmp(arena->on_failure))
        fail_msg("%s", arena->message);
    Emitted emitted = emit_program(arena, input, statistics);
    Isa isa = isa_for(input->target, input->wave_size);
    Words words = llvm_assemble(arena, &isa, emitted.assembly);
    assert_int_equal(words.count * 4, emitted.code_bytes);
    assert_memory_equal(words.items, emitted.words, emitted.code_bytes);
    return emitted;
}

static void run_case(void **state)
{
    const Case *test = *state;
    Arena arena;
    arena_init(&arena, NULL);
    const char *options = strrchr(test->title, ':');
    char target[8] = {0};
    memcpy(target, options + 2, 7);
    Isa isa = isa_for(target_find(target), strstr(options, " wave64") ? 64 : 32);
    EmitInput input = parse_input(&arena, &isa, test->input.chars);
    input.flags = flags_of(options);

    Text actual = {.arena = &arena};
    text_printf(&actual, "%s", "");
    ws_statistics statistics;
    for (const char *line = emit(&arena, &input, &statistics).assembly; *line; line = strchr(line, '\n') + 1)
        if (*line == ' ')
            text_printf(&actual, "%.*s\n", (int)strcspn(line + 4, "\n"), line + 4);
    bool same = strcmp(actual.chars, test->expected.chars) == 0;
    if (!same)
        fprintf(stderr, "expected:\n%sgot:\n%s", test->expected.chars, actual.chars);
    arena_destroy(&arena);
    assert_true(same);
}

/* A loop of 40,000 words with an early exit, of which only the two branches that cannot reach become long. */
static void test_far_branches(void **state)
{
    (void)state;
    enum { BODY = 20000 };
    Arena arena;
    arena_init(&arena, NULL);
    Inst *insts = ARENA_ARRAY(&arena, Inst, BODY + 4);
    insts[0] = (Inst){.op = S_CBRANCH_SCC0, .imm = 1};
    insts[1] = (Inst){.op = S_CBRANCH_EXECZ, .imm = 3};
    for (unsigned i = 0; i < BODY; i++)
        insts[2 + i] = (Inst){.op = S_MOV_B32, .dst = {0}, .src = {REG_LITERAL}, .literal = 0x12345678};
    insts[BODY + 2] = (Inst){.op = S_CBRANCH_SCC1, .imm = 1};
    insts[BODY + 3] = (Inst){.op = S_ENDPGM};
    const EmitBlock blocks[] = {{0, 1}, {1, 1}, {2, BODY + 1}, {BODY + 3, 1}};
    EmitInput input = {target_find("gfx1100"), 32, EMIT_ASSEMBLY, insts, blocks, COUNT_OF(blocks),
                       .constants_offset = 0};
    ws_statistics statistics;
    Emitted emitted = emit(&arena, &input, &statistics);
    /* Each long branch is 8 words, whose origin is after the second. */
    assert_non_null(strstr(emitted.assembly, "s_cbranch_scc0 .L1\n.L1:\n    s_cbranch_execnz 7\n"));
    assert_int_equal(emitted.words[4], (6 + 2 * BODY + 8) * 4);
    assert_int_equal((int32_t)emitted.words[9 + 2 * BODY + 3], -(8 + 2 * BODY + 2) * 4);
    assert_int_equal(statistics.branches, 5);
    assert_int_equal(statistics.salu, BODY + 10);
    assert_true(emitted.padded_bytes >= emitted.code_bytes + 256 && emitted.padded_bytes % 128 == 0);
    arena_destroy(&arena);
}

typedef VECTOR(struct CMUnitTest) Tests;

static void read_cases(Arena *arena, const char *path, Tests *tests)
{
    FILE *file = fopen(path, "r");
    if (!file)
        abort();
    Case *test = NULL;
    for (char line[256]; fgets(line, sizeof line, file);) {
        line[strcspn(line, "\r\n")] = '\0';
        const char *body = line + strspn(line, "+- ");
        if (starts_with(line, "== ")) {
            Text title = {.arena = arena};
            text_printf(&title, "%s", line + 3);
            test = ARENA_ARRAY(arena, Case, 1);
            *test = (Case){title.chars, {.arena = arena}, {.arena = arena}};
            VECTOR_PUSH(arena, *tests, (struct CMUnitTest){title.chars, run_case, NULL, NULL, test});
        } else if (test && *body && *body != ';') {
            if (*line != '+')
                text_printf(&test->input, "%s\n", body);
            if (*line != '-' && *line != '.')
                text_printf(&test->expected, "%s\n", body);
        }
    }
    fclose(file);
}

int main(void)
{
    static const char *const files[] = {TEST_DIR "/waits.s",   TEST_DIR "/hazards.s", TEST_DIR "/hints.s",
                                        TEST_DIR "/reorder.s", TEST_DIR "/shorten.s", TEST_DIR "/sequences.s"};
    Arena arena;
    arena_init(&arena, NULL);
    Tests tests = {0};
    VECTOR_PUSH(&arena, tests, (struct CMUnitTest)cmocka_unit_test(test_far_branches));
    for (size_t i = 0; i < COUNT_OF(files); i++)
        read_cases(&arena, files[i], &tests);
    int failures = _cmocka_run_group_tests("emit", tests.items, tests.count, NULL, NULL);
    arena_destroy(&arena);
    return failures;
}
