/* Source places from a code object's DWARF. */
#pragma once

#include "cli/explained.h"

/* Gives the listed code, which lies at `address` in the object, its lines and inlined calls. The text of a file is
 * looked for only below the folders of the "-Ifolder" options in `preprocessor`. What is malformed is passed over. */
void add_dwarf_lines(Explained *x, Bytes elf, uint64_t address, Strings preprocessor);
