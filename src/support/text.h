/* Text that grows in an arena. `chars` is NUL-terminated once anything has been appended. */
#pragma once

#include "support/arena.h"

typedef struct Text {
    Arena *arena;
    char *chars;
    uint32_t length, capacity;
} Text;

void text_printf(Text *text, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Whether `name` is an item of a comma-separated list, which may be NULL. */
bool list_has(const char *list, const char *name);
