#define _POSIX_C_SOURCE 200809L
#include "isa/assembler.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "testing.h"

Text run_on_file(Arena *arena, const char *command, const void *bytes, size_t size)
{
    char path[] = "input-XXXXXX";
    int file = mkstemp(path);
    if (file < 0 || write(file, bytes, size) != (ssize_t)size || close(file) != 0)
        abort();
    Text script = {.arena = arena}, printed = {.arena = arena};
    text_printf(&script, "file=%s; trap 'rm -f $file $file.o' EXIT; %s", path, command);
    FILE *output = popen(script.chars, "r"); /* NOLINT(bugprone-command-processor): the tests' own commands */
    if (!output)
        abort();
    VECTOR(char) chars = {0};
    for (int c; (c = fgetc(output)) != EOF;)
        VECTOR_PUSH(arena, chars, (char)c);
    assert_int_equal(pclose(output), 0);
    VECTOR_PUSH(arena, chars, '\0');
    printed.chars = chars.items;
    printed.length = chars.count - 1;
    printed.capacity = chars.capacity;
    return printed;
}

Words llvm_assemble(Arena *arena, const Isa *isa, const char *source)
{
    Text command = {.arena = arena};
    text_printf(
        &command,
        "llvm-mc-22 -triple=amdgcn-amd-amdhsa -mcpu=%s -mattr=+wavefrontsize%u%s -filetype=obj -o $file.o $file "
        "&& llvm-objcopy-22 -O binary --only-section=.text $file.o -",
        isa->target->name, isa->wave_size, target_has(isa->target, FEATURE_TRUE16) ? ",+real-true16" : "");
    Text code = run_on_file(arena, command.chars, source, strlen(source));
    uint32_t count = code.length / sizeof(uint32_t);
    return (Words){memcpy(ARENA_ARRAY(arena, uint32_t, count), code.chars, count * sizeof(uint32_t)), count, count};
}
