/* Fuzzes the code-object loader and the disassembler, and reads all that the loader promises to be in bounds. */
#include "object/object.h"

#include "fuzz/fuzz.h"
#include "isa/isa.h"
#include "support/bits.h"

enum { MOST_WORDS = 64 };

static void describe_kernel(const CodeObject *object, const Kernel *kernel, Text *out)
{
    require(kernel->descriptor_address + sizeof kernel->descriptor <= object->image_bytes &&
                kernel->entry_address < object->image_bytes,
            "a kernel lies outside the image");
    text_printf(out, "%s", kernel->name);
    for (const ws_kernel_field *field = kernel->fields; field != kernel->fields + kernel->field_count; field++) {
        require((uint64_t)field->offset + field->size <= kernel->argument_bytes, "a field lies outside the arguments");
        text_printf(out, "%s", field->value_kind);
    }
    for (uint32_t i = 0; i < kernel->argument_count; i++)
        require((uint64_t)kernel->arguments[i].offset + kernel->arguments[i].size <= kernel->argument_bytes,
                "an argument lies outside the arguments");
    if (kernel->graphics)
        ws_route_parameters(kernel->graphics, kernel->graphics, (uint32_t[WS_MAX_PARAMETERS]){0});
    reach(ws_describe_stage(kernel->stage)->name);
}

static void disassemble(const CodeObject *object, Text *out)
{
    uint32_t words[MOST_WORDS];
    size_t count = MIN(object->text_bytes / 4, MOST_WORDS);
    require(object->text_address + object->text_bytes <= object->image_bytes, "the code lies outside the image");
    memcpy(words, object->image + object->text_address, 4 * count);
    Isa isa = isa_for(object->target, object->kernel_count ? object->kernels->wave_size : 32);
    for (size_t at = 0; at < count; at++) {
        Inst inst[2];
        if (isa_decode(&isa, words + at, count - at, inst))
            isa_print(&isa, inst, out);
    }
}

static void load(Arena *arena, const uint8_t *data, size_t size)
{
    CodeObject object = object_read(arena, data, size);
    object_relocate(&object, 1 << 20);
    Text text = {.arena = arena};
    for (uint32_t i = 0; i < object.kernel_count; i++)
        describe_kernel(&object, &object.kernels[i], &text);
    for (uint32_t i = 0; i < object.formats.count; i++) {
        text_printf(&text, "%s", object.formats.items[i]);
        reach("printf");
    }
    if (object.kernel_count > 1)
        reach("kernels");
    disassemble(&object, &text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Arena arena;
    arena_init(&arena, LITTLE_MEMORY);
    if (!setjmp(arena.on_failure))
        load(&arena, data, size);
    arena_destroy(&arena);
    return 0;
}
