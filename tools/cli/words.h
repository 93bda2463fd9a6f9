/* Strings in an arena. */
#pragma once

#include "cli/cli.h"

typedef VECTOR(const char *) Strings;

void add_string(Arena *arena, Strings *strings, const char *string);
void add_strings(Arena *arena, Strings *strings, const char *const *more, size_t count);
#define ADD_STRINGS(arena, strings, ...) \
    add_strings(arena, strings, (const char *[]){__VA_ARGS__}, COUNT_OF(((const char *[]){__VA_ARGS__})))
bool has_string(Strings strings, const char *string);

static inline bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

char *format(Arena *arena, const char *pattern, ...) __attribute__((format(printf, 2, 3)));
char *copy_string(Arena *arena, const char *start, size_t length);
char *replace_all(Arena *arena, const char *text, const char *old, const char *replacement);

/* Valid UTF-8 with no control characters: each offending byte becomes \xNN. */
const char *printable(Arena *arena, const char *text);
const char *printable_with_tabs(Arena *arena, const char *text, const char *tab);

/* One word of a command for the shell. */
const char *quote_for_shell(Arena *arena, const char *text);

/* Reads decimal digits, or 0x and hexadecimal ones, and moves past them. False if there are none, or too many. */
bool take_number(const char **text, uint64_t most, uint64_t *number);
/* Moves past `expected`, if it is next. */
bool take_char(const char **text, char expected);

/* The parts of a path. */
const char *base_name(const char *path);
const char *folder_of(Arena *arena, const char *path);
const char *stem_of(Arena *arena, const char *path);
bool has_extension(const char *path, const char *extension); /* in any letter case; `extension` has no dot */
const char *join_path(Arena *arena, const char *folder, const char *name);
