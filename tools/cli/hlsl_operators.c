/* glslang takes `*` between matrices for `mul`, and folds `%` of constant floats as if they were integers. Neither
 * shows in its SPIR-V. So `a * b` becomes `a * MARK * b`, and `a % b` becomes `a * MARK % b`. That stops the folding,
 * and tells the repairs which products are operators.
 *
 * It also casts an integer to a float matrix without converting it, so `(float2x2)n` becomes `(float2x2)(1.0 * (n))`.
 *
 * It evaluates the value of `Store2(a, v)` anew after storing each part, so that becomes `Store2(hold(a, v), held)`.
 *
 * Where an intrinsic's only argument needs converting, it takes that argument's own operands for the arguments, and
 * gives 0 if they fit no overload: `log2(max(w, h))` of integers is 0. So the argument is wrapped in an operation
 * that changes nothing.
 *
 * A mark changes no value, so types are only guessed, and generously: an operand may be of a kind if it holds any name
 * that is declared with that kind, in any scope. Integer expressions get no mark, for they may have to stay constant.
 */
#include "cli/hlsl_operators.h"

#include <ctype.h>

#include "cli/hlsl_prelude.h"

enum { MATRIX_TEMPLATE_TOKENS = 7, VECTOR_TEMPLATE_TOKENS = 5 }; /* after the name, in matrix<float, 2, 2> */

static const char *const float_types[] = {"float", "half", "double", "min16float", "min10float", "vector", "matrix"};
static const char *const integer_types[] = {"int", "uint", "dword", "bool", "min16int", "min12int", "min16uint"};

/* Those that glslang folds, and that give a float for an integer. */
static const char *const float_functions[] = {
    "acos",  "asin", "atan",    "atan2", "ceil",    "cos",   "cross", "degrees",    "distance",    "exp", "exp2",
    "floor", "frac", "length",  "lerp",  "log",     "log10", "log2",  "normalize",  "pow",         "rcp", "radians",
    "round", "sin",  "reflect", "rsqrt", "refract", "sqrt",  "step",  "smoothstep", "faceforward", "tan", "trunc",
};

/* The others that take one argument. */
static const char *const unary_functions[] = {
    "abs",         "asfloat",    "asint",    "asuint", "clip",       "cosh",        "countbits",   "D3DCOLORtoUBYTE4",
    "ddx",         "ddx_coarse", "ddx_fine", "ddy",    "ddy_coarse", "ddy_fine",    "determinant", "firstbithigh",
    "firstbitlow", "fwidth",     "isfinite", "isinf",  "isnan",      "reversebits", "saturate",    "sinh",
    "tanh",        "transpose",
};

static const char *const boolean_functions[] = {
    "all",
    "any",
    "WaveActiveAllEqualBool",
    "WaveActiveAllTrue",
    "WaveActiveAnyTrue",
    "WaveActiveBallot",
    "WaveActiveCountBits",
    "WavePrefixCountBits",
};

typedef struct Kind {
    bool (*is_built_in)(const struct Kind *kind, const Token *at);
    const Token *first; /* of the source */
    VECTOR(Token) names;
} Kind;

static bool is_one_of(Token token, const char *characters)
{
    return token.length == 1 && strchr(characters, *token.start);
}

static int nesting(Token token)
{
    return is_one_of(token, "([{") - is_one_of(token, ")]}");
}

static const Token *end_of_group(const Token *at)
{
    for (int depth = nesting(*at); depth > 0 && at[1].length; depth += nesting(*at))
        at++;
    return at;
}

/* ---- Kinds ---- */

/* How many characters of shape follow one of the scalar types: 0, 1 as in float4, or 3 as in float4x4. Else -1. */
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

static bool ends_template(const Kind *kind, const Token *at, const char *name, int length)
{
    return token_is(*at, ">") && at - kind->first >= length && token_is(at[-length], name);
}

static bool is_matrix_type(const Kind *kind, const Token *at)
{
    return token_is(*at, "matrix") || ends_template(kind, at, "matrix", MATRIX_TEMPLATE_TOKENS) ||
           shape_length(*at, float_types, COUNT_OF(float_types)) == 3 ||
           shape_length(*at, integer_types, COUNT_OF(integer_types)) == 3;
}

/* The lexer splits a number at its point. */
static bool is_float_literal(const Token *at)
{
    if (token_is(*at, "."))
        return isdigit((unsigned char)at->start[1]);
    return isdigit((unsigned char)*at->start) && !token_starts_with(*at, "0x") &&
           strcspn(at->start, ".eEfFhH") < at->length + (at->start[at->length] == '.');
}

static bool is_among(Token token, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (token_is(token, names[i]))
            return true;
    return false;
}

static bool is_float(const Kind *kind, const Token *at)
{
    if (is_among(*at, float_functions, COUNT_OF(float_functions)))
        return token_is(at[1], "(");
    return is_float_literal(at) || shape_length(*at, float_types, COUNT_OF(float_types)) >= 0 ||
           ends_template(kind, at, "vector", VECTOR_TEMPLATE_TOKENS) ||
           ends_template(kind, at, "matrix", MATRIX_TEMPLATE_TOKENS);
}

static bool is_of_kind(const Kind *kind, const Token *at)
{
    for (uint32_t i = 0; i < kind->names.count; i++)
        if (tokens_match(*at, kind->names.items[i]))
            return true;
    return kind->is_built_in(kind, at);
}

/* The token after an expression or declarator. */
static const Token *end_of_expression(const Token *at)
{
    for (; at->length && !is_one_of(*at, ",;)]}"); at++) {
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
static void find_names(Arena *arena, Kind *kind)
{
    for (const Token *at = kind->first; at->length; at++) {
        const Token *name = at + 1;
        if (name->length && (token_is(*name, "const") || (token_is(*name, ">") && at > kind->first &&
                                                          (token_is(at[-1], "<") || token_is(*at, ">")))))
            name++;
        if (token_is_word(*name) && is_of_kind(kind, at))
            add_declarators(arena, kind, name);
    }
}

/* ---- Operands ---- */

static bool is_name_or_number(Token token)
{
    return token_is_word(token) || isdigit((unsigned char)*token.start);
}

/* Whether it may be part of a chain of products. A sign after a parenthesis may follow a cast. */
static bool binds_tightly(const Kind *kind, const Token *at)
{
    if (is_one_of(*at, "+-"))
        return at->start[1] == *at->start || (at > kind->first && !is_name_or_number(at[-1]) && !token_is(at[-1], "]"));
    return is_name_or_number(*at) || is_one_of(*at, ".*/%!~") ||
           (token_is(*at, ":") && (at->start[1] == ':' || token_is(at[-1], ":"))) || kind->is_built_in(kind, at);
}

/* The operand's token that is furthest from its operator. `step` is -1 for the left one, and 1 for the right. */
static const Token *far_end(const Kind *kind, const Token *at, int step)
{
    for (int depth = 0; at + step > kind->first && at[step].length; at += step) {
        int change = step * nesting(at[step]);
        if (!depth && (is_one_of(at[step], "{}") || change < 0 || (!change && !binds_tightly(kind, at + step))))
            break;
        depth += change;
    }
    return at;
}

/* An index, and what is converted to an integer, say nothing of the operand's type. */
static bool operand_may_be(const Kind *kind, const Token *sign, int step)
{
    const Token *end = far_end(kind, sign, step), *last = step < 0 ? sign : end;
    for (const Token *at = step < 0 ? end : sign; at <= last; at++) {
        if (is_of_kind(kind, at))
            return true;
        if (token_is(at[1], "(") && shape_length(*at, integer_types, COUNT_OF(integer_types)) >= 0)
            at = end_of_group(at + 1);
        else if (token_is(*at, "["))
            at = end_of_group(at);
    }
    return false;
}

/* ---- Casts ---- */

/* The token after a unary expression. */
static const Token *end_of_unary(const Token *at)
{
    while (is_one_of(*at, "+-!~"))
        at++;
    if (token_is(*at, "(")) {
        const Token *close = end_of_group(at);
        bool is_type = shape_length(at[1], float_types, COUNT_OF(float_types)) >= 0 ||
                       shape_length(at[1], integer_types, COUNT_OF(integer_types)) >= 0;
        if (is_name_or_number(close[1]) || token_is(close[1], "(") || (is_type && close == at + 2))
            return end_of_unary(close + 1);
    }
    for (; at->length; at = end_of_group(at) + 1) {
        bool is_doubled = is_one_of(*at, "+-:") && (at->start[1] == *at->start || at->start[-1] == *at->start);
        bool is_exponent =
            is_one_of(*at, "+-") && isdigit((unsigned char)*at[-1].start) && tolower(at->start[-1]) == 'e';
        if (!is_name_or_number(*at) && !is_one_of(*at, ".([") && !is_doubled && !is_exponent)
            break;
    }
    return at;
}

static bool names_matrix_type(Arena *arena, const Kind *matrices, const HlslOutline *outline, const Token *at)
{
    return is_matrix_type(matrices, at) ||
           (is_of_kind(matrices, at) && has_string(outline->typedefs, copy_string(arena, at->start, at->length)));
}

static bool is_cast_to_matrix(Arena *arena, const Kind *matrices, const HlslOutline *outline, const Token *at)
{
    return token_is(at[1], ")") && (is_name_or_number(at[2]) || is_one_of(at[2], "(+-!~")) &&
           names_matrix_type(arena, matrices, outline, at);
}

/* If the token is the type of a cast to a float matrix, and the operand may be an integer: a 1 of that type's
 * components. Otherwise NULL. */
static const char *factor_for_cast(Arena *arena, const Kind *matrices, const HlslOutline *outline, const Token *at)
{
    if (!is_cast_to_matrix(arena, matrices, outline, at) ||
        shape_length(*at, integer_types, COUNT_OF(integer_types)) >= 0)
        return NULL;
    if (is_of_kind(matrices, end_of_unary(at + 2) - 1))
        return NULL;
    int shape = shape_length(*at, float_types, COUNT_OF(float_types));
    return shape == 3 ? format(arena, "(%.*s)1", (int)at->length - shape, at->start) : "1.0";
}

/* ---- Calls ---- */

static bool is_unary_intrinsic(Token name)
{
    return is_among(name, float_functions, COUNT_OF(float_functions)) ||
           is_among(name, boolean_functions, COUNT_OF(boolean_functions)) ||
           is_among(name, unary_functions, COUNT_OF(unary_functions)) || token_starts_with(name, "WaveActive") ||
           token_starts_with(name, "WavePrefix") || token_starts_with(name, "QuadReadAcross") ||
           token_is(name, "WaveReadLaneFirst");
}

/* Whether the token names an intrinsic that is given one argument, and that is more than a name. */
static bool has_compound_argument(Arena *arena, const HlslOutline *outline, const Token *at)
{
    if (!token_is(at[1], "(") || !is_unary_intrinsic(*at) || token_is(at[-1], "."))
        return false;
    const Token *close = end_of_group(at + 1);
    bool is_declaration = token_is_word(at[2]) && token_is_word(at[3]);
    return close > at + 3 && end_of_expression(at + 2) == close && !is_declaration &&
           !find_hlsl_function(outline, copy_string(arena, at->start, at->length));
}

typedef struct Wrapper {
    const char *before, *after;
} Wrapper;

/* glslang converts no constant to a type of 16 bits, and negates no boolean. */
static Wrapper wrapper_for(Token function, bool has_16_bits)
{
    if (is_among(function, boolean_functions, COUNT_OF(boolean_functions)))
        return (Wrapper){"!(!(", "))"};
    return has_16_bits ? (Wrapper){"-(-(", "))"} : (Wrapper){"true ? (", ") : 0"};
}

static bool is_writable_byte_buffer(const Kind *kind, const Token *at)
{
    (void)kind;
    return token_is(*at, "RWByteAddressBuffer");
}

/* In `buffer.Store2(`, at the point. */
static bool starts_wide_store(const Kind *buffers, const Token *at)
{
    return token_is(*at, ".") && is_wide_store(at[1]) && token_is(at[2], "(") && is_of_kind(buffers, at - 1);
}

/* ---- Marking ---- */

typedef struct Closing {
    const Token *before;
    const char *words;
} Closing;

typedef struct Marks {
    Text text;
    const char *rest;     /* of the source, not yet copied */
    VECTOR(Closing) open; /* one for each open parenthesis of ours */
} Marks;

static void insert(Marks *marks, const char *place, const char *words)
{
    text_printf(&marks->text, "%.*s%s", (int)(place - marks->rest), marks->rest, words);
    marks->rest = place;
}

const char *mark_operators(Arena *arena, const char *text, const HlslOutline *outline, bool has_16_bits)
{
    Kind matrices = {is_matrix_type, .first = outline->tokens.items}, floats = {is_float, .first = matrices.first};
    find_names(arena, &matrices);
    find_names(arena, &floats);
    Kind buffers = {is_writable_byte_buffer, .first = matrices.first};
    find_names(arena, &buffers);
    const char *mark = format(arena, "firstbitlow(%d)", OPERATOR_MARK);
    Marks marks = {{.arena = arena}, .rest = text};
    for (const Token *at = matrices.first; at->length; at++) {
        for (; marks.open.count && VECTOR_LAST(marks.open).before == at; marks.open.count--)
            insert(&marks, at->start, VECTOR_LAST(marks.open).words);
        bool is_product = token_is(*at, "*") && operand_may_be(&matrices, at, -1), assigns = token_is(at[1], "=");
        const char *factor = at[1].length ? factor_for_cast(arena, &matrices, outline, at) : NULL;
        if (factor) {
            insert(&marks, at[2].start, format(arena, "(%s * (", factor));
            VECTOR_PUSH(arena, marks.open, (Closing){end_of_unary(at + 2), "))"});
        } else if (has_compound_argument(arena, outline, at)) {
            Wrapper wrapper = wrapper_for(*at, has_16_bits);
            insert(&marks, at[1].start + 1, wrapper.before);
            VECTOR_PUSH(arena, marks.open, (Closing){end_of_group(at + 1), wrapper.after});
        } else if (starts_wide_store(&buffers, at)) {
            char size = at[1].start[at[1].length - 1];
            insert(&marks, at[2].start + 1, format(arena, "wavesmith_hold%c(", size));
            VECTOR_PUSH(arena, marks.open, (Closing){end_of_group(at + 2), format(arena, "), wavesmith_held%c", size)});
        } else if (is_product && assigns) {
            insert(&marks, at[2].start, format(arena, "%s * (", mark));
            VECTOR_PUSH(arena, marks.open, (Closing){end_of_expression(at + 2), ")"});
        } else if ((is_product && operand_may_be(&matrices, at, 1)) ||
                   (token_is(*at, "%") && !assigns &&
                    (operand_may_be(&floats, at, -1) || operand_may_be(&floats, at, 1)))) {
            insert(&marks, at->start, format(arena, "* %s ", mark));
        }
    }
    return marks.rest == text ? NULL : format(arena, "%s%s", marks.text.chars, marks.rest);
}
