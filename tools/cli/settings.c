/* The options that say how to compile. */
#include "cli/settings.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

static bool parse_spec_value(const char *text, ws_spec *spec)
{
    bool is_true = strcasecmp(text, "true") == 0;
    if (is_true || strcasecmp(text, "false") == 0) {
        spec->kind = WS_SPEC_UNSIGNED;
        spec->value.bits = is_true;
        return true;
    }
    const char *rest = text;
    bool negative = take_char(&rest, '-');
    uint64_t magnitude;
    if (take_number(&rest, negative ? (uint64_t)INT64_MAX + 1 : UINT64_MAX, &magnitude) && !*rest &&
        !(negative && magnitude == 0)) {
        spec->kind = strncasecmp(text, "0x", 2) == 0 ? WS_SPEC_BITS : negative ? WS_SPEC_INTEGER : WS_SPEC_UNSIGNED;
        spec->value.bits = negative ? -magnitude : magnitude;
        return true;
    }
    char *end;
    errno = 0;
    spec->kind = WS_SPEC_REAL;
    spec->value.real = strtod(text, &end);
    bool is_lost = errno == ERANGE && (isinf(spec->value.real) || spec->value.real == 0);
    return end != text && !*end && !is_lost && !strpbrk(text, "xX");
}

bool parse_spec(const char *text, ws_spec *spec)
{
    uint64_t id;
    if (!take_number(&text, UINT32_MAX, &id) || !take_char(&text, '='))
        return false;
    spec->id = (uint32_t)id;
    return parse_spec_value(text, spec);
}

void set_spec(Arena *arena, Specs *specs, ws_spec spec)
{
    for (uint32_t i = 0; i < specs->count; i++) {
        if (specs->items[i].id == spec.id) {
            specs->items[i] = spec;
            return;
        }
    }
    VECTOR_PUSH(arena, *specs, spec);
}

static int by_id(const void *a, const void *b)
{
    const ws_spec *left = a, *right = b;
    return (left->id > right->id) - (left->id < right->id);
}

const char *specs_as_key(Arena *arena, const char *text)
{
    Specs specs = {0};
    char *rest = format(arena, "%s", text);
    for (const char *word; (word = strsep(&rest, " \t"));) {
        ws_spec spec;
        if (*word && !parse_spec(word, &spec))
            return NULL;
        if (*word)
            set_spec(arena, &specs, spec);
    }
    if (!specs.count)
        return "";
    qsort(specs.items, specs.count, sizeof *specs.items, by_id);
    Text key = {.arena = arena};
    for (const ws_spec *spec = specs.items; spec < specs.items + specs.count; spec++)
        text_printf(&key, "%u=%d:%jx ", spec->id, spec->kind, (uintmax_t)spec->value.bits);
    return key.chars;
}

static void add_spec_option(Arena *arena, Specs *specs)
{
    ws_spec spec;
    if (!parse_spec(optarg, &spec))
        usage_error("--spec takes ID=VALUE, with a number, true or false as the value, not '%s'", optarg);
    set_spec(arena, specs, spec);
}

static void add_preprocessor_option(Arena *arena, SourceOptions *source, char letter)
{
    if (!*optarg)
        usage_error("-%c needs a value", letter);
    add_string(arena, &source->preprocessor, format(arena, "-%c%s", letter, optarg));
}

/* We too must know where the included files are, and which macros are defined. */
static void add_translator_option(Arena *arena, SourceOptions *source)
{
    bool is_for_preprocessor = strlen(optarg) > 2 && optarg[0] == '-' && strchr("IDU", optarg[1]);
    add_string(arena, is_for_preprocessor ? &source->preprocessor : &source->translator, optarg);
}

const char *target_option(const char *name)
{
    ws_target target;
    if (ws_describe_target(name, &target) == WS_OK)
        return target.name;
    char known[512] = "";
    for (size_t i = 0, used = 0; ws_target_name(i) && used < sizeof known; i++)
        used += (size_t)snprintf(known + used, sizeof known - used, "%s, ", ws_target_name(i));
    usage_error("unknown target '%s': the targets are %sor a family such as rdna3", name, known);
}

static void print_program(void *user, const char *pass, const char *text)
{
    (void)user;
    fprintf(stderr, "; after %s\n%s\n", pass, text);
}

ws_stage stage_with_extension(const char *extension)
{
    for (ws_stage stage = 0; ws_describe_stage(stage); stage++)
        if (strcmp(ws_describe_stage(stage)->extension, extension) == 0)
            return stage;
    return 0;
}

void apply_setting(Arena *arena, Settings *settings, int option)
{
    ws_options *options = &settings->options;
    switch (option) {
    case OPTION_TARGET: options->target = target_option(optarg); break;
    case OPTION_WAVE: options->wave_size = 32u << choice_option("--wave", optarg, "32|64"); break;
    case OPTION_ENTRY: options->entry = optarg; break;
    case OPTION_SPEC:
        add_spec_option(arena, &settings->specs);
        settings->source.is_specialised = true;
        break;
    case OPTION_NO_OPTIMIZE: options->flags |= WS_NO_OPTIMIZE; break;
    case OPTION_VALIDATE: options->flags |= WS_VALIDATE; break;
    case OPTION_SKIP: options->skip = options->skip ? format(arena, "%s,%s", options->skip, optarg) : optarg; break;
    case OPTION_PRINT_AFTER:
        options->print_after = options->print_after ? format(arena, "%s,%s", options->print_after, optarg) : optarg;
        options->print = print_program;
        break;
    case OPTION_MAX_VGPRS: options->max_vgprs = number_option("--max-vgprs", optarg, 1, 256); break;
    case OPTION_MAX_SGPRS: options->max_sgprs = number_option("--max-sgprs", optarg, 1, 128); break;
    case OPTION_STAGE:
        choice_option("--stage", optarg, SOURCE_STAGES);
        settings->source.stage = optarg;
        options->stage = stage_with_extension(optarg);
        break;
    case OPTION_ATTRIBUTE: add_attribute_option(arena, &settings->attributes, optarg); break;
    case OPTION_COLOR: set_color_option(arena, &options->graphics, optarg); break;
    case OPTION_SAMPLES: options->graphics.samples = 1u << choice_option("--samples", optarg, "1|2|4|8"); break;
    case OPTION_SAMPLE_SHADING: options->graphics.sample_shading = true; break;
    case OPTION_ALPHA_TO_COVERAGE: options->graphics.alpha_to_coverage = true; break;
    case OPTION_MULTIVIEW: options->graphics.multiview = true; break;
    case OPTION_PRIMITIVE_ID: options->graphics.primitive_id = true; break;
    case OPTION_PATCH_POINTS:
        options->primitives.patch_control_points = number_option("--patch-points", optarg, 1, 32);
        break;
    case OPTION_LANGUAGE:
        settings->source.language = LANGUAGE_BINARY + choice_option("--language", optarg, LANGUAGE_NAMES);
        break;
    case OPTION_DXC: settings->source.uses_dxc = true; break;
    case OPTION_REGISTER_SHIFT: parse_register_shifts(arena, optarg, &settings->source.shifts); break;
    case 'X': add_translator_option(arena, &settings->source); break;
    case 'g': settings->source.debug = true; break;
    default: add_preprocessor_option(arena, &settings->source, (char)option); break;
    }
}

ws_options library_options(const Settings *settings)
{
    ws_options options = settings->options;
    options.specs = settings->specs.items;
    options.spec_count = settings->specs.count;
    options.graphics.attributes = settings->attributes.items;
    options.graphics.attribute_count = settings->attributes.count;
    return options;
}

static const char *advice_for(ws_compiler *compiler, const Module *module, ws_options options, ws_status status)
{
    if (status == WS_ERROR_OPTION)
        return options.entry || !strstr(ws_error_message(compiler), "entry point") ? "" : ": choose one with --entry";
    bool may_narrow = options.wave_size != 32 && !module->wave_size;
    options.wave_size = 32;
    options.print = NULL;
    options.print_after = NULL;
    ws_shader shader;
    if (may_narrow && ws_compile(compiler, module->spirv.data, module->spirv.size, &options, &shader) == WS_OK)
        return " (it compiles with --wave 32)";
    return stage_advice(module);
}

ws_shader compile_module(Arena *arena, ws_compiler *compiler, const Module *module, const ws_options *options)
{
    ws_shader shader;
    ws_status status = ws_compile(compiler, module->spirv.data, module->spirv.size, options, &shader);
    if (status == WS_OK)
        return shader;
    const char *message = format(arena, "%s", ws_error_message(compiler));
    fail(arena, "%s: %s%s", module->path, message, advice_for(compiler, module, *options, status));
}
