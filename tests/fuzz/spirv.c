/* Fuzzes the whole compiler. Any module must give a code object that loads, or an error that is not internal.
 *
 * The header's generator word, which means nothing to a compiler, chooses the options. Two modules in a row are linked.
 */
#include "fuzz/fuzz.h"
#include "object/object.h"
#include "support/bits.h"

enum { HEADER_WORDS = 5, GENERATOR_BYTE = 8, MAX_ATTRIBUTES = 4, VULKAN_FORMATS = 131 };

/* Changed bytes seldom get past the index walk. So mostly this copies an operand, or an opcode, over another. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    uint64_t state = seed;
    size_t words = size / 4;
    if (words <= HEADER_WORDS || roll(&state, 8) == 0)
        return LLVMFuzzerMutate(data, size, max_size);
    if (roll(&state, 8) == 0)
        memcpy(data + GENERATOR_BYTE, &seed, sizeof seed);
    for (unsigned attempt = 0; attempt < 64; attempt++) {
        uint8_t *to = data + 4 * (HEADER_WORDS + roll(&state, words - HEADER_WORDS));
        const uint8_t *from = data + 4 * (HEADER_WORDS + roll(&state, words - HEADER_WORDS));
        if (memcmp(to + 2, from + 2, 2) == 0) { /* the same word count, or both small */
            memmove(to, from, 2);
            to[0] += roll(&state, 4) == 0;
            break;
        }
    }
    return size;
}

/* One that is not supported gives 0, the default. */
static ws_format choose_format(uint64_t *state)
{
    ws_format format = (ws_format)roll(state, VULKAN_FORMATS);
    return ws_describe_format(format, &(ws_format_info){0}) == WS_OK ? format : 0;
}

static void choose_graphics(uint64_t *state, ws_graphics_options *graphics, ws_vertex_attribute *attributes)
{
    graphics->attributes = attributes;
    graphics->attribute_count = roll(state, MAX_ATTRIBUTES + 1);
    for (uint32_t i = 0; i < graphics->attribute_count; i++) {
        attributes[i] = (ws_vertex_attribute){.location = i, .format = choose_format(state)};
        attributes[i].binding = (uint32_t)roll(state, 3);
        attributes[i].offset = (uint32_t)roll(state, 5000);
        attributes[i].per_instance = roll(state, 2);
        attributes[i].divisor = (uint32_t)roll(state, 4);
        attributes[i].alignment = (uint32_t)roll(state, 3) * 2;
    }
    graphics->targets[0] = choose_format(state);
    graphics->unused_targets = (uint32_t)roll(state, 4) << 1;
    graphics->samples = 1u << roll(state, 4);
    graphics->alpha_to_coverage = roll(state, 2);
    graphics->multiview = roll(state, 2);
    graphics->primitive_id = roll(state, 2);
}

static ws_options choose_options(uint64_t state, ws_vertex_attribute *attributes)
{
    static const uint32_t flags[] = {WS_EXPLAIN, WS_NO_OPTIMIZE, WS_EMIT_ASSEMBLY, WS_EMIT_IR,
                                     WS_PRELOAD_PUSH_CONSTANTS};
    ws_options options = {.target = targets[roll(&state, target_count)].name};
    options.wave_size = 32u << roll(&state, 2);
    options.flags = WS_VALIDATE | (roll(&state, 3) ? flags[roll(&state, COUNT_OF(flags))] : 0);
    options.stage = (ws_stage)roll(&state, WS_STAGE_FRAGMENT + 1);
    options.max_vgprs = roll(&state, 4) ? 0 : 12 + (uint32_t)roll(&state, 24);
    options.max_sgprs = roll(&state, 8) ? 0 : 24 + (uint32_t)roll(&state, 24);
    if (roll(&state, 2))
        choose_graphics(&state, &options.graphics, attributes);
    return options;
}

static void check_loads(const ws_shader *shader)
{
    Arena arena;
    arena_init(&arena, NULL);
    if (setjmp(arena.on_failure))
        require(false, arena.message);
    object_read(&arena, shader->elf, shader->elf_size);
    arena_destroy(&arena);
}

static size_t first_module_size(const uint8_t *data, size_t size)
{
    for (size_t at = (size_t)4 * HEADER_WORDS; at + 4 <= size; at += 4)
        if (memcmp(data, data + at, 4) == 0)
            return at;
    return size;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    uint32_t choice = 0;
    if (size >= GENERATOR_BYTE + sizeof choice)
        memcpy(&choice, data + GENERATOR_BYTE, sizeof choice);
    ws_vertex_attribute attributes[MAX_ATTRIBUTES];
    ws_options options = choose_options(choice, attributes);
    size_t split = first_module_size(data, size);
    ws_module first = {data, split, &options}, second = {data + split, size - split, &options};

    ws_compiler *compiler = ws_compiler_create(NULL);
    ws_shader shaders[2];
    ws_status status = second.size ? ws_compile_linked(compiler, &first, &second, &shaders[0], &shaders[1])
                                   : ws_compile(compiler, data, size, &options, &shaders[0]);
    require(status != WS_ERROR_INTERNAL, ws_error_message(compiler));
    for (unsigned i = 0; status == WS_OK && i < (second.size ? 2u : 1u); i++)
        check_loads(&shaders[i]);
    ws_compiler_destroy(compiler);
    return 0;
}
