/* An island parser: it recognises structures, functions and bindings among the tokens, and skips all else by matching
 * brackets. Outlining never fails, for the translator is the judge of what is wrong. */
#include "cli/hlsl_outline.h"

/* What attributes and semantics say of a function or a structure. */
typedef enum Mark {
    MARK_SEMANTIC = 1 << 0,
    MARK_COMPUTE = 1 << 1,
    MARK_VERTEX = 1 << 2,
    MARK_FRAGMENT = 1 << 3,
    MARK_GEOMETRY = 1 << 4,
    MARK_HULL = 1 << 5,
    MARK_DOMAIN = 1 << 6,
} Mark;

static const struct {
    const char *before, *prefix;
    Mark mark;
} marks[] = {
    {"[", "numthreads", MARK_COMPUTE},      {":", "SV_DispatchThreadID", MARK_COMPUTE},
    {":", "SV_Group", MARK_COMPUTE},        {":", "SV_VertexID", MARK_VERTEX},
    {":", "SV_Target", MARK_FRAGMENT},      {":", "SV_Depth", MARK_FRAGMENT},
    {":", "SV_Coverage", MARK_FRAGMENT},    {"[", "earlydepthstencil", MARK_FRAGMENT},
    {"[", "maxvertexcount", MARK_GEOMETRY}, {"[", "patchconstantfunc", MARK_HULL},
    {"[", "domain", MARK_DOMAIN},
};

/* The first row that has a function's mark gives its stage. */
static const struct {
    Mark mark;
    const char *stage;
} stages[] = {
    {MARK_COMPUTE, "comp"}, {MARK_GEOMETRY, "geom"}, {MARK_HULL, "tesc"},
    {MARK_DOMAIN, "tese"},  {MARK_FRAGMENT, "frag"}, {MARK_VERTEX, "vert"},
};

typedef struct Structure {
    Token name;
    unsigned marks;
} Structure;

typedef struct Parser {
    Arena *arena;
    HlslOutline *outline;
    const Token *first, *end;
    bool qualifies;
    VECTOR(Structure) structures;
} Parser;

/* The token after the bracket that closes the one at `at`. */
static const Token *skip_brackets(const Token *at)
{
    int depth = 0;
    do
        depth += token_nesting(*at);
    while ((++at)->length && depth > 0);
    return at;
}

static const char *text_of(const Parser *p, Token token)
{
    return copy_string(p->arena, token.start, token.length);
}

static const char *resource_name(const Parser *p, const Token *name)
{
    Text text = {.arena = p->arena};
    bool is_block = name > p->first && (token_is(name[-1], "cbuffer") || token_is(name[-1], "tbuffer"));
    for (const Token *at = p->first; p->qualifies && !is_block && at + 2 < name; at++)
        if (token_is(*at, "namespace") && skip_brackets(at + 2) > name)
            text_printf(&text, "%s::", text_of(p, at[1]));
    text_printf(&text, "%s", text_of(p, *name));
    return text.chars;
}

/* ---- Attributes ---- */

bool is_hlsl_attribute(const Token *at, const char *name)
{
    return at->length == strlen(name) && token_starts_with(*at, name) && token_is(at[-1], "[");
}

uint32_t hlsl_operand_value(Arena *arena, const char *attribute, const Token *operand)
{
    const char *end = operand->start;
    uint64_t value;
    if (!take_number(&end, UINT32_MAX, &value) || !token_is_one_of(operand[1], ",)"))
        fail(arena, "the operands of [%s] must be plain numbers", attribute);
    return (uint32_t)value;
}

static const Token *find_wave_size(const Token *start, const Token *name)
{
    for (const Token *at = start + 1; at < name; at++)
        if (is_hlsl_attribute(at, "wavesize") && token_is(at[1], "("))
            return at + 2;
    return NULL;
}

/* ---- Functions ---- */

static unsigned marks_between(const Parser *p, const Token *from, const Token *to)
{
    unsigned found = 0;
    for (const Token *at = from; at < to; at++) {
        for (uint32_t i = 0; i < p->structures.count; i++)
            found |= tokens_match(*at, p->structures.items[i].name) ? p->structures.items[i].marks : 0;
        if (at == from || !token_is_word(*at))
            continue;
        found |= token_is(at[-1], ":") && token_is_one_of(at[1], ",;){") && !token_is(at[-2], ":") ? MARK_SEMANTIC : 0;
        for (size_t i = 0; i < COUNT_OF(marks); i++)
            found |= token_is(at[-1], marks[i].before) && token_starts_with(*at, marks[i].prefix) ? marks[i].mark : 0;
    }
    return found;
}

static bool has_out_parameter(const Token *name, const Token *body)
{
    bool found = false;
    for (const Token *at = name; at < body; at++)
        found |= token_is(*at, "out") || token_is(*at, "inout");
    return found;
}

static bool is_called(const Parser *p, const Token *name)
{
    for (const Token *at = name + 1; at < p->end; at++)
        if (tokens_match(*at, *name) && token_is(at[1], "("))
            return true;
    return false;
}

static void add_function(Parser *p, const Token *start, const Token *name, const Token *body)
{
    unsigned found = marks_between(p, start, body);
    bool has_outputs = !token_is(name[-1], "void") || has_out_parameter(name, body);
    /* That is Direct3D 9's name for a target. A vertex shader needs another output, for its position. */
    if (token_is(body[-2], ":") && token_starts_with(body[-1], "COLOR") && !has_out_parameter(name, body))
        found |= MARK_FRAGMENT;
    /* A fragment shader's outputs all have marks of their own, so one without them has no outputs. */
    const char *stage = !(found & MARK_SEMANTIC) ? "comp" : has_outputs ? "vert" : "frag";
    for (size_t i = COUNT_OF(stages); i-- > 0;)
        stage = found & stages[i].mark ? stages[i].stage : stage;
    VECTOR_PUSH(p->arena, p->outline->functions,
                (HlslFunction){text_of(p, *name), stage, found && !is_called(p, name), find_wave_size(start, name)});
}

static bool is_byte_buffer_type(const Parser *p, Token token)
{
    return token_is(token, "ByteAddressBuffer") || token_is(token, "RWByteAddressBuffer") ||
           (has_string(p->outline->typedefs, text_of(p, token)) &&
            has_string(p->outline->byte_buffers, text_of(p, token)));
}

/* In "ByteAddressBuffer NAME : register(t0), NAME;". */
static void note_byte_buffers(Parser *p, const Token *at, const Token *end)
{
    for (bool has_type = false; at < end; at = token_is_one_of(*at, "([") ? skip_brackets(at) : at + 1) {
        if (has_type ? token_is(*at, ",") : is_byte_buffer_type(p, *at)) {
            add_string(p->arena, &p->outline->byte_buffers, resource_name(p, at + 1));
            has_type = true;
        }
    }
}

/* Returns the token after it. */
static const Token *parse_declaration(Parser *p, const Token *start)
{
    const Token *at = start, *name = NULL, *structure = NULL;
    for (bool in_head = true; at->length && !token_is_one_of(*at, ";{}");
         at = token_is_one_of(*at, "([") ? skip_brackets(at) : at + 1) {
        in_head &= !token_is(*at, "=") && !token_is(*at, "register");
        name = in_head && token_is_word(*at) && token_is(at[1], "(") && at > start ? at : name;
        structure = token_is(*at, "struct") ? at + 1 : structure;
    }
    if (token_is(*at, ";"))
        note_byte_buffers(p, start, at);
    if (token_is(*start, "typedef") && token_is(*at, ";"))
        add_string(p->arena, &p->outline->typedefs, text_of(p, at[-1]));
    if (!token_is(*at, "{") || token_is(*start, "namespace"))
        return at + (at->length != 0);
    const Token *end = skip_brackets(at);
    if (name)
        add_function(p, start, name, at);
    else if (structure && token_is_word(*structure))
        VECTOR_PUSH(p->arena, p->structures, (Structure){*structure, marks_between(p, structure + 1, end)});
    return end;
}

/* ---- Resources ---- */

/* In "NAME[4] : SEMANTIC : register(t0)". `colon` is the last one. */
static void note_register(Parser *p, const Token *colon)
{
    const Token *name = colon - 1;
    while (name - 2 >= p->first && token_is(name[-1], ":"))
        name -= 2;
    for (int depth = 0; name > p->first && (depth || token_is(*name, "]")); name--)
        depth += token_is(*name, "]") - token_is(*name, "[");
    add_string(p->arena, &p->outline->with_register, resource_name(p, name));
}

/* In "[[vk::binding(1)]] TYPE<T> NAME[4];" and "layout(binding = 1) cbuffer NAME {". */
static const char *name_after_attribute(const Parser *p, const Token *at)
{
    while (at->length && (!token_is(*at, ")") || token_is(at[1], ",")))
        at++;
    while (token_is_one_of(*at, ")]["))
        at = token_is(*at, "[") ? skip_brackets(at) : at + 1;
    for (int depth = 0; at->length && (depth || !token_is_one_of(*at, ":;[{")); at++)
        depth += token_is(*at, "<") - token_is(*at, ">");
    return resource_name(p, at - 1);
}

static void find_bindings(Parser *p)
{
    for (const Token *at = p->first + 2; at + 2 < p->end; at++) {
        if (token_is(*at, "register") && token_is(at[-1], ":") && !token_starts_with(at[2], "space"))
            note_register(p, at - 1);
        else if (token_is(*at, "binding") &&
                 (token_is(at[-1], ":") ? token_is(at[-2], ":") && token_is(at[1], "(")
                                        : token_is_one_of(at[-1], "(,") && token_is(at[1], "=")))
            add_string(p->arena, &p->outline->with_binding, name_after_attribute(p, at));
        else if (token_is(*at, "counter_binding") && token_is(at[-1], ":") && token_is(at[1], "("))
            VECTOR_PUSH(p->arena, p->outline->counters, (HlslCounter){name_after_attribute(p, at), at + 2});
    }
}

/* ---- The outline ---- */

HlslOutline outline_hlsl(Arena *arena, const char *text, bool qualifies)
{
    HlslOutline outline = {0};
    VECTOR_PUSH(arena, outline.tokens, (Token){";", 1}); /* so that every other token has one before it */
    for (Token token; (token = take_token(&text)).length;)
        if (*token.start != '#')
            VECTOR_PUSH(arena, outline.tokens, token);
    VECTOR_PUSH(arena, outline.tokens, (Token){"", 0});
    outline.tokens.count--;

    Parser p = {arena, &outline, outline.tokens.items, outline.tokens.items + outline.tokens.count,
                .qualifies = qualifies};
    for (const Token *at = p.first; at < p.end;)
        at = parse_declaration(&p, at);
    find_bindings(&p);
    return outline;
}

const HlslFunction *find_hlsl_function(const HlslOutline *outline, const char *name)
{
    for (uint32_t i = 0; i < outline->functions.count; i++)
        if (strcmp(outline->functions.items[i].name, name) == 0)
            return &outline->functions.items[i];
    return NULL;
}

uint32_t find_hlsl_word(const HlslOutline *outline, const char *word)
{
    uint32_t index = 0;
    while (index < outline->tokens.count && !token_is(outline->tokens.items[index], word))
        index++;
    return index;
}
