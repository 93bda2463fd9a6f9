#define _POSIX_C_SOURCE 200809L
#include "isa/assembler.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "testing.h"

Words llvm_assemble(Arena *arena, const Isa *isa, const char *source)
{
    char path[] = "assembly-XXXXXX";
    FILE *file = fdopen(mkstemp(path), "w");
    assert_non_null(file);
    fputs(source, file);
    assert_int_equal(fclose(file), 0);

    Text command = {.arena = arena};
    text_printf(&command,
                "llvm-mc-22 -triple=amdgcn-amd-amdhsa -mcpu=%s -mattr=+wavefrontsize%u%s -filetype=obj -o %s.o %s && "
                "llvm-objcopy-22 -O binary --only-section=.text %s.o -",
                isa->target->name, isa->wave_size, target_has(isa->target, FEATURE_TRUE16) ? ",+real-true16" : "", path,
                path, path);
    FILE *output = popen(command.chars, "r");
    assert_non_null(output);
    Words words = {0};
    for (uint32_t word; fread(&word, sizeof word, 1, output) == 1;)
        VECTOR_PUSH(arena, words, word);
    int status = pclose(output);
    command.length = 0;
    text_printf(&command, "%s.o", path);
    unlink(command.chars);
    unlink(path);
    assert_int_equal(status, 0);
    return words;
}
