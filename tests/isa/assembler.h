/* LLVM's tools, as witnesses of what our text and files mean. */
#pragma once

#include "isa/isa.h"

typedef VECTOR(uint32_t) Words;

/* Writes the bytes to a new file, and returns what `command` prints when the shell variable `file` names it. The file,
 * and a `$file.o` beside it, are then removed. Fails the test if the command fails. */
Text run_on_file(Arena *arena, const char *command, const void *bytes, size_t size);

/* Assembles `source` with llvm-mc-22 and returns the words of its code. Fails the test if LLVM refuses it. */
Words llvm_assemble(Arena *arena, const Isa *isa, const char *source);
