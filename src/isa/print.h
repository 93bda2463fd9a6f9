/* What the printers of the ALU, memory and control instructions share. */
#pragma once

#include "isa/encoding.h"

typedef struct Printer {
    const Isa *isa;
    const Inst *inst;
    const OpInfo *info;
    Text *text;
    unsigned operands; /* printed so far */
} Printer;

/* Prints the blank or comma that comes before an operand. */
void begin_operand(Printer *printer);

/* A register or a run of them; anything else by its name. */
void print_register(Printer *printer, Reg reg, unsigned dwords);

static inline void print_flag(Printer *printer, bool set, const char *name)
{
    if (set)
        text_printf(printer->text, " %s", name);
}

/* Each prints what follows the mnemonic. */
void print_immediate(Printer *printer);
void print_memory_operands(Printer *printer);
