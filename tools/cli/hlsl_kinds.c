/* Guesses from tokens alone, with no scopes, and generously: an operand may be of a kind if it holds any name that is
 * declared with that kind anywhere. So a guess may only decide on a change that keeps every value. */
#include "cli/hlsl_kinds.h"

#include <ctype.h>

enum { MATRIX_TEMPLATE_TOKENS = 7, VECTOR_TEMPLATE_TOKENS = 5 }; /* after the name, in matrix<float, 2, 2> */

static const char *const float_types[] = {"float", "half", "double", "min16float", "min10float", "vector", "matrix"};
static const char *const integer_types[] = {"int", "uint", "dword", "bool", "min16int", "min12int", "min16uint"};

/* Those that glslang folds, and that give a float for an integer. */
static const char *const float_functions[] = {
    "acos",  "asin", "atan",    "atan2", "ceil",    "cos",   "cross", "degrees",    "distance",    "exp", "exp2",
    "floor", "frac", "length",  "lerp",  "log",     "log10", "log2",  "normalize",  "pow",         "rcp", "radians",
    "round", "sin",  "reflect", "rsqrt", "refract", "sqrt",  "step",  "smoothstep", "faceforward", "tan", "trunc",
};

bool is_name_or_number(Token token)
{
    return token_is_word(token) || isdigit((unsigned char)*token.start);
}

const Token *end_of_group(const Token *at)
{
    for (int depth = token_nesting(*at); depth > 0 && at[1].length; depth += token_nesting(*at))
        at++;
    return at;
}

/* ---- Kinds ---- */

static int shape_length(Token token, const char *const *types, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        size_t length = strlen(types[i]);
        if (strncmp(token.start, types[i], length) == 0 &&
            length + strspn(token.start + length, "1234x") == token.length)
            return (int)(token.length - length);
    }
    return -1;
}

int float_shape(Token type)
{
    return shape_length(type, float_types, COUNT_OF(float_types));
}

int integer_shape(Token type)
{
    return shape_length(type, integer_types, COUNT_OF(integer_types));
}

bool is_float_function(Token name)
{
    return token_is_among(name, float_functions, COUNT_OF(float_functions));
}

static bool ends_template(const Kind *kind, const Token *at, const char *name, int length)
{
    return token_is(*at, ">") && at - kind->first >= length && token_is(at[-length], name);
}

static bool is_matrix_type(const Kind *kind, const Token *at)
{
    return token_is(*at, "matrix") || ends_template(kind, at, "matrix", MATRIX_TEMPLATE_TOKENS) ||
           float_shape(*at) == 3 || integer_shape(*at) == 3;
}

/* The lexer splits a number at its point. */
static bool is_float_literal(const Token *at)
{
    if (token_is(*at, "."))
        return isdigit((unsigned char)at->start[1]);
    return isdigit((unsigned char)*at->start) && !token_starts_with(*at, "0x") &&
           strcspn(at->start, ".eEfFhH") < at->length + (at->start[at->length] == '.');
}

static bool is_float(const Kind *kind, const Token *at)
{
    if (is_float_function(*at))
        return token_is(at[1], "(");
    return is_float_literal(at) || float_shape(*at) >= 0 || ends_template(kind, at, "vector", VECTOR_TEMPLATE_TOKENS) ||
           ends_template(kind, at, "matrix", MATRIX_TEMPLATE_TOKENS);
}

static bool is_boolean(const Kind *kind, const Token *at)
{
    static const char *const types[] = {"bool"}, *const functions[] = {"all",
                                                                       "any",
                                                                       "isfinite",
                                                                       "isinf",
                                                                       "isnan",
                                                                       "WaveActiveAllEqual",
                                                                       "WaveActiveAllTrue",
                                                                       "WaveActiveAnyTrue",
                                                                       "WaveIsFirstLane"};
    (void)kind;
    return shape_length(*at, types, COUNT_OF(types)) >= 0 ||
           (token_is(at[1], "(") && token_is_among(*at, functions, COUNT_OF(functions)));
}

static bool is_writable_byte_buffer(const Kind *kind, const Token *at)
{
    (void)kind;
    return token_is(*at, "RWByteAddressBuffer");
}

bool is_of_kind(const Kind *kind, const Token *at)
{
    for (uint32_t i = 0; i < kind->names.count; i++)
        if (tokens_match(*at, kind->names.items[i]))
            return true;
    return kind->is_built_in(kind, at);
}

const Token *end_of_expression(const Token *at)
{
    for (; at->length && !token_is_one_of(*at, ",;)]}"); at++) {
        if (token_is(*at, "{") && !token_is(at[-1], "="))
            break;
        if ((token_is(*at, "matrix") || token_is(*at, "vector")) && token_is(at[1], "<"))
            while (at[1].length && !token_is(*at, ">"))
                at++;
        at = end_of_group(at);
    }
    return at;
}

/* In a list of parameters, a comma is followed by another type. */
static void add_declarators(Arena *arena, Kind *kind, const Token *at)
{
    while (token_is_word(*at) && !token_is_word(at[1]) && !token_is(at[1], "<")) {
        if (!is_of_kind(kind, at))
            VECTOR_PUSH(arena, kind->names, *at);
        at = end_of_expression(at);
        if (!token_is(*at++, ","))
            return;
    }
}

/* Of variables, members, functions and typedefs, and of buffers by their elements. */
static Kind find_kind(Arena *arena, const HlslOutline *outline, bool (*is_built_in)(const Kind *kind, const Token *at))
{
    Kind kind = {is_built_in, .first = outline->tokens.items};
    for (const Token *at = kind.first; at->length; at++) {
        const Token *name = at + 1;
        if (name->length && (token_is(*name, "const") || (token_is(*name, ">") && at > kind.first &&
                                                          (token_is(at[-1], "<") || token_is(*at, ">")))))
            name++;
        if (token_is_word(*name) && is_of_kind(&kind, at))
            add_declarators(arena, &kind, name);
    }
    return kind;
}

Kinds find_kinds(Arena *arena, const HlslOutline *outline)
{
    return (Kinds){find_kind(arena, outline, is_matrix_type), find_kind(arena, outline, is_float),
                   find_kind(arena, outline, is_boolean), find_kind(arena, outline, is_writable_byte_buffer)};
}

/* ---- Operands ---- */

/* Whether it may be part of a chain of products. A sign after a parenthesis may follow a cast. */
static bool binds_tightly(const Kind *kind, const Token *at)
{
    if (token_is_one_of(*at, "+-"))
        return at->start[1] == *at->start || (at > kind->first && !is_name_or_number(at[-1]) && !token_is(at[-1], "]"));
    return is_name_or_number(*at) || token_is_one_of(*at, ".*/%!~") ||
           (token_is(*at, ":") && (at->start[1] == ':' || token_is(at[-1], ":"))) || kind->is_built_in(kind, at);
}

/* The operand's token that is furthest from its operator. `step` is -1 for the left one, and 1 for the right. */
static const Token *far_end(const Kind *kind, const Token *at, int step)
{
    for (int depth = 0; at + step > kind->first && at[step].length; at += step) {
        int change = step * token_nesting(at[step]);
        if (!depth && (token_is_one_of(at[step], "{}") || change < 0 || (!change && !binds_tightly(kind, at + step))))
            break;
        depth += change;
    }
    return at;
}

/* An index, and what is converted to an integer, say nothing of the operand's type. */
bool operand_may_be(const Kind *kind, const Token *sign, int step)
{
    const Token *end = far_end(kind, sign, step), *last = step < 0 ? sign : end;
    for (const Token *at = step < 0 ? end : sign; at <= last; at++) {
        if (is_of_kind(kind, at))
            return true;
        if (token_is(at[1], "(") && integer_shape(*at) >= 0)
            at = end_of_group(at + 1);
        else if (token_is(*at, "["))
            at = end_of_group(at);
    }
    return false;
}

const Token *end_of_unary(const Token *at)
{
    while (token_is_one_of(*at, "+-!~"))
        at++;
    if (token_is(*at, "(")) {
        const Token *close = end_of_group(at);
        bool is_type = float_shape(at[1]) >= 0 || integer_shape(at[1]) >= 0;
        if (is_name_or_number(close[1]) || token_is(close[1], "(") || (is_type && close == at + 2))
            return end_of_unary(close + 1);
    }
    for (; at->length; at = end_of_group(at) + 1) {
        bool is_doubled = token_is_one_of(*at, "+-:") && (at->start[1] == *at->start || at->start[-1] == *at->start);
        bool is_exponent =
            token_is_one_of(*at, "+-") && isdigit((unsigned char)*at[-1].start) && tolower(at->start[-1]) == 'e';
        if (!is_name_or_number(*at) && !token_is_one_of(*at, ".([") && !is_doubled && !is_exponent)
            break;
    }
    return at;
}

/* A comparison or a logical operator, and not a shift or the bracket of a template. */
static bool is_boolean_operator(const Kinds *kinds, const Token *at)
{
    bool is_doubled = at->start[1] == *at->start || at->start[-1] == *at->start;
    if (token_is_one_of(*at, "<>"))
        return !is_doubled && !token_is(at[-1], "vector") && !token_is(at[-1], "matrix") &&
               !is_float(&kinds->floats, at);
    return token_is(*at, "!") || (token_is_one_of(*at, "=&|") && is_doubled);
}

bool seems_boolean(const Kinds *kinds, const Token *open)
{
    const Token *close = end_of_group(open);
    if (token_is(open[1], "(") && end_of_unary(open + 1) == close) /* the whole, or the type of a cast */
        return seems_boolean(kinds, open + 1);
    bool compares = false, has_boolean = false, has_number = false;
    for (const Token *at = open + 1; at < close; at = end_of_group(at) + 1) {
        if (token_is(*at, "?")) /* a condition says nothing of the result */
            compares = has_boolean = has_number = false;
        compares |= is_boolean_operator(kinds, at);
        bool is_group = token_is(*at, "(") && !token_is_word(at[-1]);
        bool holds_boolean = is_group && seems_boolean(kinds, at);
        has_boolean |= holds_boolean || is_of_kind(&kinds->booleans, at);
        has_number |= (is_group && !holds_boolean) || is_of_kind(&kinds->floats, at);
    }
    return compares || (has_boolean && !has_number);
}
