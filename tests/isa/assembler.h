/* LLVM's assembler, as the witness of what our text means. */
#pragma once

#include "isa/isa.h"

typedef VECTOR(uint32_t) Words;

/* Assembles `source` with llvm-mc-22 and returns the words of its code. Fails the test if LLVM refuses it. */
Words llvm_assemble(Arena *arena, const Isa *isa, const char *source);
