/* HLSL does not say which function is the entry point, nor of which stage, and glslang makes an empty shader of a
 * wrong guess. So the source is outlined first. */
#include "cli/hlsl.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "cli/hlsl_dialect.h"
#include "cli/hlsl_operators.h"
#include "cli/hlsl_prelude.h"
#include "cli/hlsl_repairs.h"
#include "cli/hlsl_repeats.h"

#define ENABLE_16_BITS "--hlsl-enable-16bit-types"

static const struct {
    const char *stage, *profile;
} dxc_profiles[] = {
    {"comp", "cs"}, {"vert", "vs"}, {"frag", "ps"}, {"geom", "gs"},
    {"tesc", "hs"}, {"tese", "ds"}, {"mesh", "ms"}, {"task", "as"},
};

/* ---- The entry point ---- */

static const char *list_entry_points(Arena *arena, const HlslOutline *outline)
{
    Text list = {.arena = arena};
    for (uint32_t i = 0; i < outline->functions.count; i++) {
        const HlslFunction *function = &outline->functions.items[i];
        if (function->is_entry_point)
            text_printf(&list, "%s%s (%s)", list.length ? ", " : "", function->name, function->stage);
    }
    return list.length ? format(arena, "--entry may name %s", list.chars)
                       : "no function has [numthreads] or semantics, so name one with --entry";
}

/* `stage` may be NULL. */
static const char *default_entry_point(Arena *arena, const Translation *t, const char *stage)
{
    if (find_hlsl_function(&t->outline, "main"))
        return "main";
    Strings names = {0};
    for (uint32_t i = 0; i < t->outline.functions.count; i++) {
        const HlslFunction *function = &t->outline.functions.items[i];
        if (function->is_entry_point && (!stage || strcmp(function->stage, stage) == 0))
            add_string(arena, &names, function->name);
    }
    if (names.count > 1 && t->options->takes_any_entry)
        t->module->hlsl_entries = names;
    else if (names.count != 1)
        fail(arena, "%s has no function 'main', and %s other entry point%s%s: %s", t->module->path,
             names.count ? "more than one" : "no", stage ? " for stage " : "", stage ? stage : "",
             list_entry_points(arena, &t->outline));
    return names.items[0];
}

static _Noreturn void refuse_entry_point(Arena *arena, const Translation *t)
{
    fail(arena, "%s has no entry point '%s': %s", t->module->path, t->entry, list_entry_points(arena, &t->outline));
}

/* In [WaveSize(SIZE)] or [WaveSize(LEAST, MOST)]. A third operand is only a preference. */
static void require_wave_size(Arena *arena, Module *module, const Token *operand)
{
    uint32_t least = hlsl_operand_value(arena, "WaveSize", operand);
    uint32_t most = token_is(operand[1], ",") ? hlsl_operand_value(arena, "WaveSize", operand + 2) : least;
    bool allows_32 = least <= 32 && most >= 32, allows_64 = least <= 64 && most >= 64;
    if (!allows_32 && !allows_64)
        fail(arena, "%s: [WaveSize] allows neither 32 nor 64 lanes", module->path);
    if (allows_32 != allows_64)
        module->wave_size = allows_32 ? 32 : 64;
}

static void choose_entry_point(Arena *arena, Translation *t)
{
    const char *stage = stated_stage(arena, t);
    t->entry = t->entry ? t->entry : default_entry_point(arena, t, stage);
    const HlslFunction *function = find_hlsl_function(&t->outline, t->entry);
    t->module->stage = stage ? stage : function ? function->stage : "comp";
    t->module->is_stage_guessed = !stage && strcmp(t->module->stage, "comp") == 0 && !has_word(t, "numthreads");
    if (function && function->wave_size)
        require_wave_size(arena, t->module, function->wave_size);
}

/* ---- The translators ---- */

/* HLSL keeps resources in variables and structures, and only optimisation makes valid SPIR-V of that. glslang would
 * do it too, but before our repairs. */
static void legalise(Arena *arena, const Translation *t)
{
    repair_operations(arena, t);
    Strings command = {0};
    ADD_STRINGS(arena, &command, "spirv-opt", "--skip-validation", "--legalize-hlsl", t->output, "-o", t->output, NULL);
    run_translator(arena, t, command, NULL);
    repair_buffer_sizes(arena, t->output, &t->outline);
    if (find_hlsl_word(&t->outline, "NonUniformResourceIndex") < t->outline.tokens.count)
        mark_non_uniform_indices(arena, t->output);
}

static const char *preprocess(Arena *arena, const Translation *t, Strings macros)
{
    const char *preprocessed = join_path(arena, t->folder, "preprocessed");
    Strings command = {0};
    ADD_STRINGS(arena, &command, "glslangValidator", "-D", "-E", "-S", "comp");
    add_preprocessor_options(arena, t, &command);
    add_strings(arena, &command, macros.items, macros.count);
    for (uint32_t i = 0; i < t->options->translator.count; i++) {
        const char *option = t->options->translator.items[i];
        if (option[0] == '-' && option[1] && strchr("DUI", option[1]))
            add_string(arena, &command, option);
    }
    ADD_STRINGS(arena, &command, t->input, NULL);
    run_translator(arena, t, command, preprocessed);
    return read_own_file(arena, preprocessed).data;
}

static bool is_source_file(const Translation *t, const char *path)
{
    char real_path[PATH_MAX];
    if (original_of(t->module->copies, path) != path)
        return true;
    if (!realpath(path, real_path))
        return false;
    for (uint32_t i = 0; i < t->files.count; i++)
        if (t->files.items[i].real_path && strcmp(t->files.items[i].real_path, real_path) == 0)
            return true;
    return false;
}

/* Debug information holds the input's text, where the last version of a line counts. So the files follow as the user
 * wrote them, switched off. */
static const char *with_original_lines(Arena *arena, const Translation *t, const char *amended)
{
    Text text = {.arena = arena};
    Strings added = {0};
    text_printf(&text, "%s\n#if 0\n", amended);
    for (Token token; (token = take_token(&amended)).length;) {
        const char *name = directive_operand(token, "line") ? memchr(token.start, '"', token.length) : NULL;
        name = name ? copy_string(arena, name + 1, strcspn(name + 1, "\"\n")) : NULL;
        if (name && !has_string(added, name) && is_source_file(t, name)) {
            add_string(arena, &added, name);
            text_printf(&text, "#line 1 \"%s\"\n%s\n", name, (const char *)read_own_file(arena, name).data);
        }
    }
    text_printf(&text, "#line 1 \"\"\n#endif\n");
    return text.chars;
}

/* Makes the preprocessed text the input, if it needs marks or a prelude. Returns whether it does. */
static bool amend_source(Arena *arena, Translation *t, const char *text, bool has_16_bits)
{
    HlslOutline outline = outline_hlsl(arena, text, true);
    const char *marked = mark_operators(arena, text, &outline, has_16_bits);
    const char *prelude = hlsl_prelude(arena, &outline);
    if (!marked && !*prelude)
        return false;
    text =
        format(arena, "%s#line 1 \"%s\"\n%s", prelude, replace_all(arena, t->input, "\"", "'"), marked ? marked : text);
    text = t->options->debug ? with_original_lines(arena, t, text) : text;
    t->input = join_path(arena, t->folder, "amended");
    write_file(arena, t->input, text, strlen(text));
    return true;
}

static void translate_with_glslang(Arena *arena, Translation *t)
{
    Strings macros = {0}, options = {0};
    const char *text = preprocess(arena, t, macros);
    t->outline = outline_hlsl(arena, text, true);
    choose_entry_point(arena, t);
    if (!find_hlsl_function(&t->outline, t->entry))
        refuse_entry_point(arena, t);
    bool is_rewritten = rewrite_sources(arena, t, text);

    ADD_STRINGS(arena, &options, "-D", "-Od", "-e", t->entry);
    bool has_16_bits =
        define_newer_names(arena, &t->outline, &macros) || has_string(t->options->translator, ENABLE_16_BITS);
    if (has_16_bits)
        add_string(arena, &options, ENABLE_16_BITS);
    define_attribute_spellings(arena, &t->outline, &macros);
    text = macros.count || is_rewritten ? preprocess(arena, t, macros) : text;
    bool is_amended = amend_source(arena, t, text, has_16_bits);
    if (!is_amended)
        add_strings(arena, &options, macros.items, macros.count);

    const char *messages = run_translator(arena, t, glslang_command(arena, t, options), NULL);
    if (is_amended)
        remove(t->depfile); /* it names none of the user's files */
    if (strstr(messages, "Entry point not found"))
        refuse_entry_point(arena, t);
    refuse_omissions(arena, t, messages);
    refuse_repeated_effects(arena, t, is_amended ? preprocess(arena, t, (Strings){0}) : text, options);
    legalise(arena, t);
}

static const char *dxc_profile(Arena *arena, const char *stage)
{
    for (size_t i = 0; i < COUNT_OF(dxc_profiles); i++)
        if (strcmp(dxc_profiles[i].stage, stage) == 0)
            return format(arena, "%s_6_6", dxc_profiles[i].profile);
    return "lib_6_6"; /* the ray stages */
}

/* DXC's options may start with a slash, so /Data/x.hlsl would define a macro. None starts with "/.". */
static void disguise_input(Arena *arena, Translation *t)
{
    if (*t->input != '/')
        return;
    t->input = format(arena, "/.%s", t->input);
    t->module->copies.count = 0;
    VECTOR_PUSH(arena, t->module->copies, (Copy){t->input, t->module->path});
}

/* DXC refuses a missing entry point itself, so an outline of the text as it stands is good enough. */
static void translate_with_dxc(Arena *arena, Translation *t)
{
    Text whole = {.arena = arena};
    for (uint32_t i = t->files.count; i-- > 0;)
        text_printf(&whole, "%s\n", t->files.items[i].text ? t->files.items[i].text : "");
    t->outline = outline_hlsl(arena, whole.chars, false);
    choose_entry_point(arena, t);

    disguise_input(arena, t);
    Strings command = {0}, unused_macros = {0};
    ADD_STRINGS(arena, &command, "dxc", "-spirv", "-fspv-target-env=vulkan1.3", "-T",
                dxc_profile(arena, t->module->stage), "-E", t->entry, "-Fo", t->output);
    add_preprocessor_options(arena, t, &command);
    if (define_newer_names(arena, &t->outline, &unused_macros))
        add_string(arena, &command, "-enable-16bit-types");
    if (t->options->debug)
        add_string(arena, &command, "-Zi");
    add_strings(arena, &command, t->options->translator.items, t->options->translator.count);
    ADD_STRINGS(arena, &command, t->input, NULL);
    run_translator(arena, t, command, NULL);
}

void translate_hlsl(Arena *arena, Translation *t)
{
    (t->options->uses_dxc ? translate_with_dxc : translate_with_glslang)(arena, t);
}
