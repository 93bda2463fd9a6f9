/* glslang reads an older and narrower HLSL than people write. Macros bridge the gap where they can, and rewritten
 * copies of the source where they cannot. Lines keep their numbers. */
#include "cli/hlsl_dialect.h"

/* Shader model 6.2's sized types, by the names that glslang has for them. */
static const struct {
    const char *name, *older_name;
    bool has_16_bits;
} sized_types[] = {
    {"float16_t", "half", true},    {"int16_t", "min16int", true}, {"uint16_t", "min16uint", true},
    {"float32_t", "float", false},  {"int32_t", "int", false},     {"uint32_t", "uint", false},
    {"float64_t", "double", false},
};

/* Functions that glslang lacks, or has for fewer types than HLSL, as macros. Its operators work on vectors and evaluate
 * all their operands, as these do. */
static const struct {
    const char *name, *definition;
} lacking_functions[] = {
    {"select", "(c,a,b)=((c)?(a):(b))"}, {"and", "(a,b)=((a)&&(b))"},
    {"or", "(a,b)=((a)||(b))"},          {"mad", "(a,b,c)=((a)*(b)+(c))"},
    {"ldexp", "(a,b)=((a)*exp2(b))"},    {"NonUniformResourceIndex", "(i)=(i)"}, /* see mark_non_uniform_indices */
    {"fmod", "(a,b)=fmod((0,(a)),b)"}, /* the comma stops glslang from folding it, with the wrong sign */
};

/* glslang knows these in lower case only, and passes over the rest with a warning. */
static const struct {
    const char *name, *parameters;
} attributes[] = {{"numthreads", "(x,y,z)"}, {"earlydepthstencil", ""}};

/* Those in the namespace vk that it passes over, though they change what a shader does. */
static const char *const lacking_attributes[] = {"offset", "index"};

/* ---- Newer names ---- */

static bool is_left_to_the_language(const HlslOutline *outline, const char *name)
{
    return find_hlsl_word(outline, name) < outline->tokens.count && !has_string(outline->typedefs, name) &&
           !find_hlsl_function(outline, name);
}

bool define_newer_names(Arena *arena, const HlslOutline *outline, Strings *macros)
{
    static const char *const shapes[] = {"",    "1",   "2",   "3",   "4",   "2x2", "2x3",
                                         "2x4", "3x2", "3x3", "3x4", "4x2", "4x3", "4x4"};
    bool has_16_bits = false;
    for (size_t i = 0; i < COUNT_OF(sized_types); i++) {
        for (size_t shape = 0; shape < COUNT_OF(shapes); shape++) {
            const char *name = format(arena, "%s%s", sized_types[i].name, shapes[shape]);
            if (is_left_to_the_language(outline, name)) {
                add_string(arena, macros, format(arena, "-D%s=%s%s", name, sized_types[i].older_name, shapes[shape]));
                has_16_bits |= sized_types[i].has_16_bits;
            }
        }
    }
    for (size_t i = 0; i < COUNT_OF(lacking_functions); i++)
        if (is_left_to_the_language(outline, lacking_functions[i].name))
            add_string(arena, macros,
                       format(arena, "-D%s%s", lacking_functions[i].name, lacking_functions[i].definition));
    return has_16_bits;
}

/* ---- Other spellings ---- */

void define_attribute_spellings(Arena *arena, const HlslOutline *outline, Strings *macros)
{
    for (const Token *at = outline->tokens.items + 1; at->length; at++) {
        for (size_t i = 0; i < COUNT_OF(attributes); i++) {
            const char *name = attributes[i].name, *parameters = attributes[i].parameters;
            if (is_hlsl_attribute(at, name) && !token_is(*at, name))
                add_string(arena, macros,
                           format(arena, "-D%.*s%s=%s%s", (int)at->length, at->start, parameters, name, parameters));
        }
    }
}

/* The "space1" of the first "register(space1)", also in a macro's definition. */
static Token find_lone_space(const char *text)
{
    while ((text = strstr(text, "register"))) {
        text += strlen("register");
        if (!token_is(take_token(&text), "("))
            continue;
        Token operand = take_token(&text);
        if (token_starts_with(operand, "space"))
            return (Token){operand.start, 0};
    }
    return (Token){0};
}

/* The comma of the first "[[vk::binding(0), vk::counter_binding(1)]]". */
static Token find_attribute_comma(const char *text)
{
    while ((text = strchr(text, ','))) {
        Token comma = {text++, 1};
        const char *rest = text;
        if (token_is(take_token(&rest), "vk") && token_is(take_token(&rest), ":") && *rest == ':')
            return comma;
    }
    return (Token){0};
}

/* What glslang cannot parse, and no macro can reach. It ignores a register's letter, and 0 is what it gives a resource
 * that has none. */
static const struct {
    Token (*find)(const char *text); /* the characters to replace; they start at NULL if there are none */
    const char *replacement;
} rewrites[] = {{find_lone_space, "t0, "}, {find_attribute_comma, "]][["}};

/* The code of the 'A' or '\n' that `*rest` is just inside, which it then passes. Otherwise -1. */
static int take_character(const char **rest)
{
    static const char letters[] = "abtnvfr"; /* from code 7 on */
    const char *at = *rest + (**rest == '\\'), *letter = at > *rest ? strchr(letters, *at) : NULL;
    if (!*at || at[1] != '\'')
        return -1;
    int code = letter ? '\a' + (int)(letter - letters) : at > *rest && *at == '0' ? 0 : (unsigned char)*at;
    *rest = at + 2;
    return code;
}

/* The preprocessor prints '0' as 0, 1.#INF without its #, and a string with its escapes undone. Returns another
 * spelling of such a literal, and passes it; or else NULL. Only printf takes such a string, and is ignored. */
static const char *respell_literal(Arena *arena, Token token, const char **rest)
{
    if (token_starts_with(token, "#INF")) {
        *rest = token.start + strlen("#INF");
        return "e999";
    }
    if (*token.start == '"')
        return memchr(token.start, '\\', token.length) ? "\"\"" : NULL;
    int code = token_is(token, "'") ? take_character(rest) : -1;
    return code < 0 ? NULL : format(arena, "%d", code);
}

/* NULL if none needs it. */
static const char *respell_literals(Arena *arena, const char *source)
{
    Text text = {.arena = arena};
    const char *rest = source;
    for (Token token; (token = take_token(&rest)).length;) {
        const char *spelling = respell_literal(arena, token, &rest);
        if (spelling) {
            text_printf(&text, "%.*s%s", (int)(token.start - source), source, spelling);
            source = rest;
        } else if (directive_operand(token, "define")) {
            rest = token.start + 1;
        }
    }
    return text.length ? format(arena, "%s%s", text.chars, source) : NULL;
}

static void rewrite_file(Arena *arena, const char *path)
{
    const char *source = read_own_file(arena, path).data, *rest = respell_literals(arena, source);
    rest = rest ? rest : source;
    for (size_t i = 0; i < COUNT_OF(rewrites); i++) {
        Text text = {.arena = arena};
        for (Token old; (old = rewrites[i].find(rest)).start; rest = old.start + old.length)
            text_printf(&text, "%.*s%s", (int)(old.start - rest), rest, rewrites[i].replacement);
        text_printf(&text, "%s", rest);
        rest = text.chars;
    }
    write_file(arena, path, rest, strlen(rest));
}

bool rewrite_sources(Arena *arena, Translation *t, const char *preprocessed)
{
    bool is_needed = false;
    for (size_t i = 0; i < COUNT_OF(rewrites); i++)
        is_needed |= rewrites[i].find(preprocessed).start != NULL;
    for (uint32_t i = 0; i < t->files.count; i++)
        is_needed |= t->files.items[i].text && respell_literals(arena, t->files.items[i].text);
    if (!is_needed)
        return false;
    Copies copies = t->module->copies = copy_source_files(arena, t->files, t->folder);
    t->input = copies.items->copy;
    for (uint32_t i = 0; i < copies.count; i++)
        rewrite_file(arena, copies.items[i].copy);
    return true;
}

void refuse_omissions(Arena *arena, const Translation *t, const char *messages)
{
    const char *missing = strstr(messages, "Missing functionality: ");
    if (missing) {
        missing = strchr(missing, ':') + 2;
        fail(arena, "%s: glslang cannot translate this (%.*s); use --dxc", t->module->path, (int)strcspn(missing, "\n"),
             missing);
    }
    for (size_t i = 0; i < COUNT_OF(lacking_attributes); i++)
        if (strstr(messages, format(arena, "'%s' : unrecognized attribute", lacking_attributes[i])))
            fail(arena, "%s: glslang would ignore [[vk::%s]]; use --dxc", t->module->path, lacking_attributes[i]);
}
