/* Has spirv-as, glslang, DXC, slangc, naga or clang translate a source file, in a temporary folder. */
#include "cli/source.h"

#include "cli/depfile.h"
#include "cli/hlsl.h"
#include "cli/ledger.h"
#include "cli/opencl.h"

static void translate_assembly(Arena *arena, Translation *t)
{
    Strings command = {0};
    ADD_STRINGS(arena, &command, "spirv-as", "-o", t->output);
    add_strings(arena, &command, t->options->translator.items, t->options->translator.count);
    ADD_STRINGS(arena, &command, t->input, NULL);
    run_translator(arena, t, command, NULL);
}

static void translate_glsl(Arena *arena, Translation *t)
{
    const char *stage = stated_stage(arena, t);
    t->module->stage = stage ? stage : "comp";
    t->module->is_stage_guessed = !stage && !has_word(t, "local_size_");
    run_translator(arena, t, glslang_command(arena, t, (Strings){0}), NULL);
}

/* With no entry point named, the module gets each function whose attributes give it a stage. A stage that is given
 * alone would make `main` the only one. */
static void add_slang_entry(Arena *arena, const Translation *t, Strings *command)
{
    static const char *const stages[][2] = {
        {"comp", "compute"}, {"vert", "vertex"}, {"frag", "fragment"}, {"geom", "geometry"},
        {"tesc", "hull"},    {"tese", "domain"}, {"mesh", "mesh"},     {"task", "amplification"},
    };
    if (t->entry)
        ADD_STRINGS(arena, command, "-entry", t->entry);
    else if (has_word(t, "shader") || has_word(t, "numthreads"))
        return;
    const char *stage = stated_stage(arena, t);
    for (size_t i = 0; stage && i < COUNT_OF(stages); i++)
        if (strcmp(stages[i][0], stage) == 0)
            ADD_STRINGS(arena, command, "-stage", stages[i][1]);
}

/* The matrix layout is slangc's default, which its manual says may change. Only its own rule lists what is imported. */
static void translate_slang(Arena *arena, Translation *t)
{
    Strings command = {0};
    ADD_STRINGS(arena, &command, "slangc", "-lang", "slang", t->input, "-target", "spirv", "-fvk-use-entrypoint-name",
                "-matrix-layout-column-major", "-o", t->output, "-depfile", t->depfile);
    add_slang_entry(arena, t, &command);
    add_preprocessor_options(arena, t, &command);
    if (t->options->debug)
        add_string(arena, &command, "-g");
    add_strings(arena, &command, t->options->translator.items, t->options->translator.count);
    add_string(arena, &command, NULL);
    run_translator(arena, t, command, NULL);
}

/* No access of WGSL's may leave its variable, but naga checks none unless it is told to. Buffers and images have the
 * hardware's checks. naga refuses an option that is given twice. */
static void add_bounds_policies(Arena *arena, const Translation *t, Strings *command)
{
    static const char *const policies[][2] = {{"--index-bounds-check-policy", "restrict"},
                                              {"--buffer-bounds-check-policy", "unchecked"},
                                              {"--image-load-bounds-check-policy", "unchecked"}};
    for (size_t i = 0; i < COUNT_OF(policies); i++)
        if (!has_string(t->options->translator, policies[i][0]))
            ADD_STRINGS(arena, command, policies[i][0], policies[i][1]);
}

static void translate_wgsl(Arena *arena, Translation *t)
{
    if (t->options->preprocessor.count)
        fail(arena, "%s: WGSL has no preprocessor, so it takes neither -D nor -I", t->module->path);
    if (t->options->is_specialised && has_word(t, "override"))
        fail(arena, "%s: --spec cannot reach an override; use -X --override -X NAME=VALUE", t->module->path);
    Strings command = {0};
    ADD_STRINGS(arena, &command, "naga", "--input-kind", "wgsl");
    add_bounds_policies(arena, t, &command);
    if (t->options->debug)
        add_string(arena, &command, "-g");
    add_strings(arena, &command, t->options->translator.items, t->options->translator.count);
    ADD_STRINGS(arena, &command, t->input, t->output, NULL);
    run_translator(arena, t, command, NULL);
}

static void translate_opencl(Arena *arena, Translation *t)
{
    Strings options = {0};
    add_preprocessor_options(arena, t, &options);
    add_strings(arena, &options, t->options->translator.items, t->options->translator.count);
    OpenclSource source = {t->module->path, t->input, t->folder, t->output, t->depfile, options, t->options->debug};
    Strings commands[OPENCL_STEP_COUNT] = {0};
    opencl_commands(arena, &source, commands);
    for (size_t i = 0; i < OPENCL_STEP_COUNT; i++)
        run_translator(arena, t, commands[i], NULL);
}

static void (*const translators[])(Arena *, Translation *) = {
    [LANGUAGE_ASSEMBLY] = translate_assembly, [LANGUAGE_GLSL] = translate_glsl,   [LANGUAGE_HLSL] = translate_hlsl,
    [LANGUAGE_OPENCL] = translate_opencl,     [LANGUAGE_SLANG] = translate_slang, [LANGUAGE_WGSL] = translate_wgsl,
};

/* Translators cannot read a pipe a second time. They take "-x" for an option and "@x" for a file of options, and
 * glslang lets some extensions outrank its own options. */
static bool can_be_given(const Module *module)
{
    const char *path = module->path;
    bool misleads = has_extension(path, "conf") || (has_extension(path, "hlsl") && module->language != LANGUAGE_HLSL);
    return is_readable_file(path) && !strchr("-@", *path) && *base_name(path) != '@' && !strchr(path, '\n') &&
           !misleads;
}

static void choose_input(Arena *arena, Translation *t)
{
    Module *module = t->module;
    bool is_for_glslang =
        module->language == LANGUAGE_GLSL || (module->language == LANGUAGE_HLSL && !t->options->uses_dxc);
    if (is_for_glslang && includes_need_copies(t->files)) {
        module->copies = copy_source_files(arena, t->files, t->folder);
    } else if (t->files.items->needs_cleaning || !can_be_given(module)) {
        SourceFile alone = {.path = module->path, .text = t->files.items->text};
        module->copies = copy_source_files(arena, (SourceFiles){.items = &alone, .count = 1}, t->folder);
    }
    t->input = module->copies.count ? module->copies.items->copy : module->path;
}

static void add_source(Arena *arena, Module *module, const char *path)
{
    if (strcmp(path, "-") == 0 || has_string(module->sources, path))
        return;
    note_input(arena, path);
    add_string(arena, &module->sources, path);
}

/* A translator that writes a rule knows which conditions held, and which names its macros made. */
static void add_included_sources(Arena *arena, const Translation *t)
{
    if (!is_readable_file(t->depfile)) {
        for (uint32_t i = 0; i < t->files.count; i++)
            add_source(arena, t->module, t->files.items[i].path);
        return;
    }
    Strings names = parse_make_rule(arena, read_own_file(arena, t->depfile).data);
    for (uint32_t i = 0; i < names.count; i++)
        add_source(arena, t->module, original_of(t->module->copies, names.items[i]));
}

static void translate(Arena *arena, void *context)
{
    Translation *t = context;
    t->output = join_path(arena, t->folder, "module.spv");
    t->depfile = join_path(arena, t->folder, "module.d");
    choose_input(arena, t);
    translators[t->module->language](arena, t);
    t->module->spirv = read_own_file(arena, t->output);
    if (t->module->language == LANGUAGE_HLSL)
        t->module->resources = find_hlsl_resources(arena, t->module->spirv, &t->outline);
    add_included_sources(arena, t);
}

static void end_translation(void *context)
{
    remove_temporary_folder(((Translation *)context)->folder);
}

Module translate_module(Arena *arena, const char *path, Bytes bytes, const char *entry, const SourceOptions *options)
{
    if (is_elf(bytes))
        fail(arena, "%s is an ELF file, not a shader; `wavesmith disasm` and `run` read code objects", path);
    Module module = {path, language_of(arena, path, bytes, options->language), .spirv = bytes};
    add_source(arena, &module, path);
    if (module.language == LANGUAGE_BINARY)
        return module;
    const char *text = as_text(arena, path, bytes);
    module.text = module.language == LANGUAGE_ASSEMBLY ? NULL : text;
    Translation t = {&module, options, entry, .files = find_source_files(arena, path, bytes, options->preprocessor)};
    t.folder = make_temporary_folder(arena);
    attempt_then_tidy(arena, translate, end_translation, &t);
    return module;
}

void assign_slots(Arena *arena, Module *modules, size_t count, const SourceOptions *options)
{
    if (!count)
        return;
    HlslResources all = {0};
    for (const Module *module = modules; module < modules + count; module++)
        for (uint32_t i = 0; i < module->resources.count; i++)
            VECTOR_PUSH(arena, all, module->resources.items[i]);
    const char *note = place_hlsl_resources(arena, modules[count - 1].path, all, &options->shifts);
    if (note)
        print_error(arena, note);
}

Module load_module(Arena *arena, const char *path, Bytes bytes, const char *entry, const SourceOptions *options)
{
    Module module = translate_module(arena, path, bytes, entry, options);
    assign_slots(arena, &module, 1, options);
    return module;
}

uint32_t module_wave_size(Arena *arena, const Module *module, uint32_t chosen)
{
    if (chosen && module->wave_size && chosen != module->wave_size)
        fail(arena, "%s needs a wave size of %u", module->path, module->wave_size);
    return chosen ? chosen : module->wave_size;
}

const char *stage_advice(const Module *module)
{
    return module->is_stage_guessed ? " (it was taken as a compute shader: for a pixel shader add --stage frag, and "
                                      "for a vertex shader --stage vert)"
                                    : "";
}

void note_source(Arena *arena, const char *path, const SourceOptions *options)
{
    note_input(arena, path);
    if (!has_extension(path, "spv") && is_readable_file(path)) {
        ArenaMark mark = arena_mark(arena);
        find_source_files(arena, path, read_file(arena, path), options->preprocessor);
        arena_rewind(arena, mark);
    }
}
