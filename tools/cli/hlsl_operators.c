/* glslang takes `*` between matrices for `mul`, and folds `%` of constant floats as if they were integers. Neither
 * shows in its SPIR-V. So `a * b` becomes `a * MARK * b`, and `a % b` becomes `a * MARK % b`. That stops the folding,
 * and tells the repairs which products are operators. Integer expressions get no mark, for they may have to stay
 * constant.
 *
 * It also casts an integer to a float matrix without converting it, so `(float2x2)n` becomes `(float2x2)(1.0 * (n))`.
 *
 * It evaluates the value of `Store2(a, v)` anew after storing each part, so that becomes `Store2(hold(a, v), held)`.
 *
 * Where an intrinsic's only argument needs converting, it takes that argument's own operands for the arguments, and
 * gives 0 if they fit no overload: `log2(max(w, h))` of integers is 0. So the argument is wrapped in an operation
 * that changes nothing. */
#include "cli/hlsl_operators.h"

#include "cli/hlsl_kinds.h"
#include "cli/hlsl_prelude.h"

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

/* ---- Casts ---- */

static bool names_matrix_type(Arena *arena, const Kind *matrices, const HlslOutline *outline, const Token *at)
{
    return matrices->is_built_in(matrices, at) ||
           (is_of_kind(matrices, at) && has_string(outline->typedefs, copy_string(arena, at->start, at->length)));
}

static bool is_cast_to_matrix(Arena *arena, const Kind *matrices, const HlslOutline *outline, const Token *at)
{
    return token_is(at[1], ")") && (is_name_or_number(at[2]) || token_is_one_of(at[2], "(+-!~")) &&
           names_matrix_type(arena, matrices, outline, at);
}

/* If the token is the type of a cast to a float matrix, and the operand may be an integer: a 1 of that type's
 * components. Otherwise NULL. */
static const char *factor_for_cast(Arena *arena, const Kind *matrices, const HlslOutline *outline, const Token *at)
{
    if (!is_cast_to_matrix(arena, matrices, outline, at) || integer_shape(*at) >= 0)
        return NULL;
    if (is_of_kind(matrices, end_of_unary(at + 2) - 1))
        return NULL;
    int shape = float_shape(*at);
    return shape == 3 ? format(arena, "(%.*s)1", (int)at->length - shape, at->start) : "1.0";
}

/* ---- Calls ---- */

static bool is_unary_intrinsic(Token name)
{
    return is_float_function(name) || token_is_among(name, boolean_functions, COUNT_OF(boolean_functions)) ||
           token_is_among(name, unary_functions, COUNT_OF(unary_functions)) || token_starts_with(name, "WaveActive") ||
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

/* glslang converts neither a constant nor a boolean to a type of 16 bits, nor such a type to a boolean. And it negates
 * no boolean. */
static Wrapper wrapper_for(const Kinds *kinds, const Token *function, bool has_16_bits)
{
    if (token_is_among(*function, boolean_functions, COUNT_OF(boolean_functions)))
        return has_16_bits ? (Wrapper){"(", ") != 0.0"} : (Wrapper){"!(!(", "))"};
    return has_16_bits && !seems_boolean(kinds, function + 1) ? (Wrapper){"-(-(", "))"}
                                                              : (Wrapper){"true ? (", ") : 0"};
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
    Kinds kinds = find_kinds(arena, outline);
    const char *mark = format(arena, "firstbitlow(%d)", OPERATOR_MARK);
    Marks marks = {{.arena = arena}, .rest = text};
    for (const Token *at = outline->tokens.items; at->length; at++) {
        for (; marks.open.count && VECTOR_LAST(marks.open).before == at; marks.open.count--)
            insert(&marks, at->start, VECTOR_LAST(marks.open).words);
        bool is_product = token_is(*at, "*") && operand_may_be(&kinds.matrices, at, -1), assigns = token_is(at[1], "=");
        const char *factor = at[1].length ? factor_for_cast(arena, &kinds.matrices, outline, at) : NULL;
        if (factor) {
            insert(&marks, at[2].start, format(arena, "(%s * (", factor));
            VECTOR_PUSH(arena, marks.open, (Closing){end_of_unary(at + 2), "))"});
        } else if (has_compound_argument(arena, outline, at)) {
            Wrapper wrapper = wrapper_for(&kinds, at, has_16_bits);
            insert(&marks, at[1].start + 1, wrapper.before);
            VECTOR_PUSH(arena, marks.open, (Closing){end_of_group(at + 1), wrapper.after});
        } else if (starts_wide_store(&kinds.writable_byte_buffers, at)) {
            char size = at[1].start[at[1].length - 1];
            insert(&marks, at[2].start + 1, format(arena, "wavesmith_hold%c(", size));
            VECTOR_PUSH(arena, marks.open, (Closing){end_of_group(at + 2), format(arena, "), wavesmith_held%c", size)});
        } else if (is_product && assigns) {
            insert(&marks, at[2].start, format(arena, "%s * (", mark));
            VECTOR_PUSH(arena, marks.open, (Closing){end_of_expression(at + 2), ")"});
        } else if ((is_product && operand_may_be(&kinds.matrices, at, 1)) ||
                   (token_is(*at, "%") && !assigns &&
                    (operand_may_be(&kinds.floats, at, -1) || operand_may_be(&kinds.floats, at, 1)))) {
            insert(&marks, at->start, format(arena, "* %s ", mark));
        }
    }
    return marks.rest == text ? NULL : format(arena, "%s%s", marks.text.chars, marks.rest);
}
