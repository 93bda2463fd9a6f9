/* A lexer for the C-like shading languages, just good enough to look for words outside comments and strings. */
#pragma once

#include "cli/words.h"

/* A word or number, a string, a whole preprocessor line, or one other character. Empty at the end of the text. */
typedef struct Token {
    const char *start;
    size_t length;
} Token;

/* Moves past it. */
Token take_token(const char **text);

bool token_is(Token token, const char *text);
bool token_is_among(Token token, const char *const *texts, size_t count);
bool token_is_one_of(Token token, const char *characters);
int token_nesting(Token token);                          /* 1 for an opening bracket, -1 for a closing one, else 0 */
bool token_starts_with(Token token, const char *prefix); /* in any letter case */
bool token_is_word(Token token);
bool tokens_match(Token a, Token b);

/* What follows "#name" and its blanks, or NULL if the token is not that directive. */
const char *directive_operand(Token token, const char *name);
