/* Compiles for an explanation, and makes the module's strings fit to show. */
#include "cli/explained.h"

#include "cli/bare.h"
#include "cli/jobs.h"

ws_source_file file_of_text(Arena *arena, const char *name, const char *text)
{
    Strings lines = {0};
    char *rest = format(arena, "%s", strstr(text, "#line") ? "" : text);
    for (const char *line; (line = take_line(&rest));)
        add_string(arena, &lines, line);
    return (ws_source_file){name, lines.items, lines.count};
}

/* clang keeps no text, and only the absolute names of files. Nothing is read but what the module was made from. */
static ws_source_file opencl_file(Arena *arena, const char *path, const Module *module, const char *name)
{
    name = original_of(module->copies, name);
    if (strcmp(name, module->path) == 0 || is_same_file(name, module->path))
        return file_of_text(arena, path, module->text);
    for (uint32_t i = 0; i < module->sources.count; i++) {
        const char *source = module->sources.items[i];
        if (is_same_file(name, source) && is_readable_file(source))
            return file_of_text(arena, source + (strncmp(source, "./", 2) == 0 ? 2 : 0), read_file(arena, source).data);
    }
    return (ws_source_file){.name = name};
}

/* The first file is the one that we gave to glslang, which may have seen a temporary copy, and whose older versions
 * garble what is not ASCII. So its name is ours, and its text too unless directives renumber that. */
static const ws_source_file *own_files(Arena *arena, const char *path, const Module *module,
                                       const ws_explanation *facts)
{
    const char *text = module->text;
    if (!text || !facts->file_count)
        return facts->files;
    ws_source_file *files = ARENA_ARRAY(arena, ws_source_file, facts->file_count);
    if (module->language == LANGUAGE_OPENCL) {
        for (size_t i = 0; i < facts->file_count; i++)
            files[i] = opencl_file(arena, path, module, facts->files[i].name);
        return files;
    }
    memcpy(files, facts->files, facts->file_count * sizeof *files);
    for (size_t i = 1; i < facts->file_count; i++)
        files[i].name = original_of(module->copies, files[i].name);
    files->name = path;
    if (!strstr(text, "#line"))
        *files = file_of_text(arena, path, text);
    return files;
}

Explained explained_shader(Arena *arena, const char *path, Module module, const Settings *settings, ws_shader shader)
{
    const ws_explanation *facts = shader.explanation;
    const char *target = target_option(settings->options.target);
    bool is_merged = shader.graphics && __builtin_popcount(shader.graphics->stages) > 1;
    const ws_source_file *files = is_merged ? facts->files : own_files(arena, path, &module, facts);
    return (Explained){arena, path, module, target, shader, facts, files, .compiler = "wavesmith"};
}

static Explained explain_linked(Arena *arena, ws_compiler *compiler, const char *path, const Settings *settings)
{
    Job *job = add_job(arena, &(Jobs){0}, path, settings);
    job->settings.source.debug = true;
    Modules modules = load_job(arena, job);
    ws_options options = library_options(&job->settings);
    options.flags |= WS_EXPLAIN;
    ws_shader shader = *compile_with_options(arena, compiler, job, &modules, &options).shaders[0];
    return explained_shader(arena, path, modules.items[0], settings, shader);
}

Explained explain_file(Arena *arena, ws_compiler *compiler, const char *path, const Settings *settings)
{
    if (settings->partner)
        return explain_linked(arena, compiler, path, settings);
    Bytes bytes = read_file(arena, path);
    if (is_elf(bytes))
        return explain_code_object(arena, compiler, path, bytes, settings);
    SourceOptions source = settings->source;
    source.debug = true;
    Module module = load_module(arena, path, bytes, settings->options.entry, &source);
    ws_options options = library_options(settings);
    options.wave_size = module_wave_size(arena, &module, options.wave_size);
    options.flags |= WS_EXPLAIN;
    return explained_shader(arena, path, module, settings, compile_module(arena, compiler, &module, &options));
}

const char *explained_title(const Explained *x)
{
    const char *maker = x->is_bare ? format(x->arena, ", by %s", x->compiler) : "";
    return printable(x->arena, format(x->arena, "%s (%s%s%s, wave%u%s)", x->path, x->shader.entry,
                                      *x->shader.entry ? ", " : "", x->target, x->shader.wave_size, maker));
}

const char *source_file_name(const Explained *x, uint32_t file)
{
    return printable(x->arena, x->files[file].name);
}

const char *place_name(const Explained *x, ws_place place)
{
    return place.line ? format(x->arena, "%s:%u", source_file_name(x, place.file), place.line) : "no line";
}

const char *source_line(const Explained *x, ws_place place)
{
    const ws_source_file *file = place.line ? &x->files[place.file] : NULL;
    const char *line = file && place.line <= file->line_count ? file->lines[place.line - 1] : NULL;
    return line ? printable_with_tabs(x->arena, line, SOURCE_TAB) : "";
}

const char *quote_place(const Explained *x, ws_place place)
{
    enum { MOST_BYTES = 120, CONTINUATION_MASK = 0xc0, CONTINUATION = 0x80 };
    const char *text = source_line(x, place);
    text += strspn(text, " ");
    size_t length = strnlen(text, MOST_BYTES);
    while ((text[length] & CONTINUATION_MASK) == CONTINUATION)
        length--;
    return format(x->arena, "%s%s%.*s%s", place_name(x, place), *text ? "  " : "", (int)length, text,
                  text[length] ? "..." : "");
}

bool has_lines(const Explained *x)
{
    for (size_t i = 0; i < x->facts->instruction_count; i++)
        if (x->facts->instructions[i].place.line)
            return true;
    return false;
}

size_t first_instruction_from(const ws_explanation *facts, uint64_t offset)
{
    size_t low = 0, high = facts->instruction_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (facts->instructions[middle].offset < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const ws_instruction *instruction_at(const Explained *x, uint64_t offset)
{
    const ws_instruction *it = x->facts->instructions + first_instruction_from(x->facts, offset);
    return it < x->facts->instructions + x->facts->instruction_count && it->offset == offset ? it : NULL;
}
