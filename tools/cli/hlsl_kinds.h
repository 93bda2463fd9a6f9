/* Where the expressions of preprocessed HLSL end, and what types they may have. */
#pragma once

#include "cli/hlsl_outline.h"

/* A class of types, and the names that are declared with one of them. */
typedef struct Kind {
    bool (*is_built_in)(const struct Kind *kind, const Token *at);
    const Token *first; /* of the source */
    VECTOR(Token) names;
} Kind;

typedef struct Kinds {
    Kind matrices, floats, booleans, writable_byte_buffers;
} Kinds;

Kinds find_kinds(Arena *arena, const HlslOutline *outline);
bool is_of_kind(const Kind *kind, const Token *at);

/* How many characters of shape follow the scalar type: 0, 1 as in float4, or 3 as in float4x4. Else -1. */
int float_shape(Token type);
int integer_shape(Token type); /* booleans count */

bool is_float_function(Token name);
bool is_name_or_number(Token token);

/* The bracket that closes the one at `at`. Any other token is its own end. */
const Token *end_of_group(const Token *at);
/* Each gives the token after it. A declarator counts as an expression. */
const Token *end_of_expression(const Token *at);
const Token *end_of_unary(const Token *at);

/* `step` is -1 for the left operand of a product's or remainder's sign, and 1 for the right. */
bool operand_may_be(const Kind *kind, const Token *sign, int step);
/* Of what the parenthesis at `open` holds. In doubt it is false. */
bool seems_boolean(const Kinds *kinds, const Token *open);
