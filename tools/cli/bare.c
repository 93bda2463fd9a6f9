/* Puts the simulator's listings in the form of an explanation, and finds the code in a code object. */
#include "cli/bare.h"

#include "cli/dwarf.h"
#include "runtime/launch.h"

enum { DESCRIPTOR_RSRC1_OFFSET = 48 };
enum { ASSUMED_GROUP_LANES = 256 }; /* the most that LLVM allows an OpenCL kernel which does not say */

Explained explain_bare(Arena *arena, const char *path, const char *compiler, sim_code code)
{
    sim_listing *listing = sim_list_code(arena, code);
    if (!listing)
        fail(arena, "%s: cannot read the code as wave%u for '%s'", path, code.wave_size, code.target);
    ws_shader shader = {
        .entry = "", .wave_size = code.wave_size, .statistics = listing->statistics, .explanation = &listing->facts};
    return (Explained){arena,
                       path,
                       .target = code.target,
                       shader,
                       &listing->facts,
                       .compiler = compiler,
                       .is_bare = true,
                       .listing = listing};
}

void settle_listing(Explained *x, const ws_source_file *files, size_t file_count)
{
    x->files = x->listing->facts.files = files;
    x->listing->facts.file_count = file_count;
    if (has_lines(x))
        sim_settle_places(x->listing);
}

static const ws_kernel *read_kernel(Arena *arena, ws_compiler *compiler, const char *path, Bytes elf,
                                    const Settings *settings, const ws_code_object **object)
{
    if (ws_read_code_object(compiler, elf.data, elf.size, object) != WS_OK)
        fail(arena, "%s: %s", path, ws_error_message(compiler));
    char why[LAUNCH_MESSAGE_SIZE] = "";
    const ws_kernel *kernel = choose_kernel(*object, settings->options.entry, why);
    if (!kernel)
        fail(arena, "%s: %s", path, why);
    return kernel;
}

static uint32_t group_lanes(const ws_kernel *kernel)
{
    uint32_t lanes = kernel->workgroup_size[0] * kernel->workgroup_size[1] * kernel->workgroup_size[2];
    return lanes ? MIN(lanes, WS_MAX_WORKGROUP_SIZE) : kernel->graphics ? kernel->wave_size : ASSUMED_GROUP_LANES;
}

Explained explain_code_object(Arena *arena, ws_compiler *compiler, const char *path, Bytes elf,
                              const Settings *settings)
{
    const ws_code_object *object;
    const ws_kernel *kernel = read_kernel(arena, compiler, path, elf, settings, &object);
    const char *image = object->image;
    size_t bytes = object->image_bytes - MIN(kernel->entry_offset, object->image_bytes);
    sim_code code = {target_option(object->target),
                     kernel->wave_size,
                     arena_copy(arena, image + object->image_bytes - bytes, bytes),
                     .lds_bytes = kernel->lds_bytes,
                     .scratch_bytes = kernel->scratch_bytes,
                     .group_lanes = group_lanes(kernel)};
    code.count = sim_code_words(code.words, bytes / sizeof *code.words);
    memcpy(&code.rsrc1, image + kernel->descriptor_offset + DESCRIPTOR_RSRC1_OFFSET, sizeof code.rsrc1);
    Explained x = explain_bare(arena, path, kernel->arguments ? "wavesmith" : "LLVM", code);
    x.shader.entry = format(arena, "%s", kernel->name);
    add_dwarf_lines(&x, elf, kernel->entry_offset, settings->source.preprocessor);
    return x;
}

void save_code_object_lines(Arena *arena, ws_compiler *compiler, const char *folder, Bytes elf,
                            const Settings *settings)
{
    const ws_code_object *object;
    const ws_kernel *kernel = read_kernel(arena, compiler, folder, elf, settings, &object);
    const char *image = object->image;
    Profile profile = read_profile(arena, folder);
    for (const Measured *measured = profile.items; measured < profile.items + profile.count; measured++) {
        Explained x = list_measured(arena, measured);
        sim_code code = x.listing->code;
        size_t bytes = code.count * sizeof *code.words;
        /* Another kernel may have the same code. */
        const char *entry = image + kernel->entry_offset;
        bool is_kernel = kernel->entry_offset + bytes <= object->image_bytes && !memcmp(entry, code.words, bytes);
        const char *found = is_kernel ? entry : memmem(image, object->image_bytes, code.words, bytes);
        if (!found)
            continue;
        x.shader.entry = is_kernel ? kernel->name : "";
        add_dwarf_lines(&x, elf, (uint64_t)(found - image), settings->source.preprocessor);
        save_explained(&x, folder, measured->header.code);
    }
}
