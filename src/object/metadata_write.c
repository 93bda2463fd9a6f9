/* The metadata that HIP and OpenCL read, as MessagePack. The caller has made room: see metadata_size_bound. */
#include "object/notes.h"

#include <stdlib.h>

#include "support/bits.h"

typedef struct Packer {
    uint8_t *next;
} Packer;

static inline void pack_bytes(Packer *packer, const void *bytes, size_t size)
{
    memcpy(packer->next, bytes, size);
    packer->next += size;
}

/* Small values are added to `short_tag`. The rest follow `long_tag`, in 32 bits. */
static inline void pack_tagged(Packer *packer, uint32_t value, uint8_t short_tag, uint32_t short_end, uint8_t long_tag)
{
    *packer->next++ = value < short_end ? (uint8_t)(short_tag + value) : long_tag;
    if (value >= short_end)
        pack_bytes(packer, &(uint32_t){__builtin_bswap32(value)}, sizeof value);
}

static inline void pack_number(Packer *packer, uint32_t value)
{
    pack_tagged(packer, value, 0x00, 128, 0xce);
}

static inline void pack_map(Packer *packer, uint32_t pairs)
{
    pack_tagged(packer, pairs, 0x80, 16, 0xdf);
}

static inline void pack_array(Packer *packer, uint32_t items)
{
    pack_tagged(packer, items, 0x90, 16, 0xdd);
}

static inline void pack_joined(Packer *packer, const char *head, const char *tail)
{
    size_t head_size = strlen(head), tail_size = strlen(tail);
    pack_tagged(packer, (uint32_t)(head_size + tail_size), 0xa0, 32, 0xdb);
    pack_bytes(packer, head, head_size);
    pack_bytes(packer, tail, tail_size);
}

/* A macro, so that a constant's length is known while compiling. */
#define PACK_CONSTANT(packer, text) \
    (pack_tagged(packer, sizeof(text) - 1, 0xa0, 32, 0xdb), pack_bytes(packer, text, sizeof(text) - 1))
#define PACK_NUMBER_ENTRY(packer, key, value) (PACK_CONSTANT(packer, key), pack_number(packer, value))

/* Up to its kind's value. */
static void begin_field(Packer *packer, uint32_t offset, uint32_t size, uint32_t further_entries)
{
    pack_map(packer, 3 + further_entries);
    PACK_NUMBER_ENTRY(packer, ".offset", offset);
    PACK_NUMBER_ENTRY(packer, ".size", size);
    PACK_CONSTANT(packer, ".value_kind");
}

static void pack_field(Packer *packer, uint32_t offset, uint32_t size, bool is_pointer)
{
    begin_field(packer, offset, size, is_pointer);
    if (is_pointer) {
        PACK_CONSTANT(packer, "global_buffer");
        PACK_CONSTANT(packer, ".address_space");
        PACK_CONSTANT(packer, "global");
    } else {
        PACK_CONSTANT(packer, "by_value");
    }
}

static void pack_pointer_to_other_space(Packer *packer, const ws_argument *argument)
{
    bool is_local = argument->kind == WS_ARGUMENT_LOCAL_POINTER;
    begin_field(packer, argument->offset, argument->size, 1 + is_local);
    pack_joined(packer, is_local ? "dynamic_shared_pointer" : "global_buffer", "");
    PACK_CONSTANT(packer, ".address_space");
    pack_joined(packer, is_local ? "local" : "constant", "");
    if (is_local)
        PACK_NUMBER_ENTRY(packer, ".pointee_align", 16);
}

/* NULL for a kind that is not passed as one of the runtime's objects. */
static const char *object_kind(ws_argument_kind kind)
{
    switch (kind) {
    case WS_ARGUMENT_IMAGE_OBJECT:
    case WS_ARGUMENT_BUFFER_IMAGE_OBJECT: return "image";
    case WS_ARGUMENT_SAMPLER_OBJECT: return "sampler";
    case WS_ARGUMENT_PRINTF_BUFFER: return "hidden_printf_buffer";
    default: return NULL;
    }
}

static void pack_object(Packer *packer, const ws_argument *argument)
{
    bool is_image = argument->kind == WS_ARGUMENT_IMAGE_OBJECT || argument->kind == WS_ARGUMENT_BUFFER_IMAGE_OBJECT;
    begin_field(packer, argument->offset, argument->size, is_image);
    pack_joined(packer, object_kind(argument->kind), "");
    if (is_image) {
        PACK_CONSTANT(packer, ".access");
        pack_joined(packer, argument->storage ? "read_write" : argument->written ? "write_only" : "read_only", "");
    }
}

enum { HIDDEN_FIELDS = 10 };

static void pack_hidden_fields(Packer *packer, uint32_t start)
{
    static const struct {
        char kind[24];
        uint8_t offset, size;
    } triples[] = {
        {"hidden_block_count", offsetof(ws_hidden_arguments, group_count), sizeof(uint32_t)},
        {"hidden_group_size", offsetof(ws_hidden_arguments, group_size), sizeof(uint16_t)},
        {"hidden_global_offset", offsetof(ws_hidden_arguments, global_offset), sizeof(uint64_t)},
    };
    for (size_t i = 0; i < COUNT_OF(triples); i++) {
        for (unsigned axis = 0; axis < 3; axis++) {
            begin_field(packer, start + triples[i].offset + axis * triples[i].size, triples[i].size, 0);
            pack_joined(packer, triples[i].kind, (char[]){'_', "xyz"[axis], 0});
        }
    }
    begin_field(packer, start + offsetof(ws_hidden_arguments, dimensions), sizeof(uint16_t), 0);
    PACK_CONSTANT(packer, "hidden_grid_dims");
}

/* A buffer's descriptor is three fields, so that a runtime sees its pointer as one. */
static void pack_arguments(Packer *packer, const ws_shader *shader)
{
    uint32_t fields = 0;
    for (size_t i = 0; i < shader->argument_count; i++)
        fields += shader->arguments[i].kind == WS_ARGUMENT_BUFFER   ? 3
                  : shader->arguments[i].kind == WS_ARGUMENT_HIDDEN ? HIDDEN_FIELDS
                                                                    : 1;
    pack_array(packer, fields);
    for (size_t i = 0; i < shader->argument_count; i++) {
        const ws_argument *argument = &shader->arguments[i];
        if (argument->kind == WS_ARGUMENT_BUFFER) {
            pack_field(packer, argument->offset, 8, true);
            pack_field(packer, argument->offset + 8, 4, false);
            pack_field(packer, argument->offset + 12, 4, false);
        } else if (argument->kind == WS_ARGUMENT_HIDDEN) {
            pack_hidden_fields(packer, argument->offset);
        } else if (argument->kind == WS_ARGUMENT_LOCAL_POINTER || argument->kind == WS_ARGUMENT_CONSTANT_POINTER) {
            pack_pointer_to_other_space(packer, argument);
        } else if (object_kind(argument->kind)) {
            pack_object(packer, argument);
        } else {
            pack_field(packer, argument->offset, argument->size,
                       argument->size == sizeof(uint64_t) && argument->kind != WS_ARGUMENT_PUSH_CONSTANTS &&
                           argument->kind != WS_ARGUMENT_VALUE);
        }
    }
}

/* The largest workgroup whose waves all have room for their registers. */
static uint32_t largest_group(const CompiledCode *input)
{
    const ws_shader *shader = input->shader;
    unsigned waves = target_waves_for_vgprs(input->target, shader->wave_size, MAX(shader->statistics.vgprs, 1));
    uint32_t size = 1024;
    while (size > shader->wave_size && target_min_waves(shader->wave_size, size, input->uses.wgp_mode) > waves)
        size /= 2;
    return size;
}

static void pack_kernel(Packer *packer, const CompiledCode *input)
{
    const ws_shader *shader = input->shader;
    const ws_statistics *statistics = &shader->statistics;
    const uint32_t *group = shader->workgroup_size;
    pack_map(packer, group[0] ? 15 : 14);
    PACK_CONSTANT(packer, ".name");
    pack_joined(packer, shader->entry, "");
    PACK_CONSTANT(packer, ".symbol");
    pack_joined(packer, shader->entry, ".kd");
    PACK_NUMBER_ENTRY(packer, ".kernarg_segment_size", shader->argument_bytes);
    PACK_NUMBER_ENTRY(packer, ".kernarg_segment_align", 16);
    PACK_NUMBER_ENTRY(packer, ".group_segment_fixed_size", statistics->lds_bytes);
    PACK_NUMBER_ENTRY(packer, ".private_segment_fixed_size", statistics->scratch_bytes);
    PACK_NUMBER_ENTRY(packer, ".wavefront_size", shader->wave_size);
    PACK_NUMBER_ENTRY(packer, ".sgpr_count", statistics->sgprs);
    PACK_NUMBER_ENTRY(packer, ".vgpr_count", statistics->vgprs);
    PACK_NUMBER_ENTRY(packer, ".sgpr_spill_count", statistics->spilled_sgprs);
    PACK_NUMBER_ENTRY(packer, ".vgpr_spill_count", statistics->spilled_vgprs);
    PACK_NUMBER_ENTRY(packer, ".max_flat_workgroup_size",
                      group[0] ? group[0] * group[1] * group[2] : largest_group(input));
    PACK_NUMBER_ENTRY(packer, ".uniform_work_group_size", 1);
    if (group[0]) {
        PACK_CONSTANT(packer, ".reqd_workgroup_size");
        pack_array(packer, 3);
        for (unsigned axis = 0; axis < 3; axis++)
            pack_number(packer, group[axis]);
    }
    PACK_CONSTANT(packer, ".args");
    pack_arguments(packer, shader);
}

/* ---- The formats of printf ---- */

#define UNUSED_FORMAT "0:0:"

static uint32_t format_count(const CompiledCode *input)
{
    return input->data ? input->data->formats.count : 0;
}

static int compare_formats(const void *x, const void *y)
{
    uint32_t first = ((const PrintFormat *)x)->number, second = ((const PrintFormat *)y)->number;
    return (first > second) - (first < second);
}

/* Each once, though kernels share the functions that print. HIP has records of another kind, and would crash on ours.
 * It fails the launch instead if two formats are alike, so the list starts with a pair that no record uses. */
static PrintFormats list_formats(Arena *arena, const CompiledCode *kernels, uint32_t count)
{
    VECTOR(PrintFormat) all = {0};
    for (const CompiledCode *input = kernels; input < kernels + count; input++)
        for (uint32_t i = 0; i < format_count(input); i++)
            VECTOR_PUSH(arena, all, input->data->formats.items[i]);
    if (all.count)
        qsort(all.items, all.count, sizeof *all.items, compare_formats);
    PrintFormats texts = {0};
    for (uint32_t i = 0; all.count && i < 2; i++)
        VECTOR_PUSH(arena, texts, UNUSED_FORMAT);
    for (uint32_t i = 0; i < all.count; i++) {
        if (!i || all.items[i].number != all.items[i - 1].number)
            VECTOR_PUSH(arena, texts, all.items[i].text);
        else if (strcmp(all.items[i].text, all.items[i - 1].text) != 0)
            arena_fail(arena, WS_ERROR_UNSUPPORTED, "the strings of printf must be literals, and not parameters");
    }
    return texts;
}

/* ---- The whole ---- */

size_t metadata_size_bound(const CompiledCode *input)
{
    enum { FIXED_BYTES = 576 + 80 * HIDDEN_FIELDS, ARGUMENT_BYTES = 192, STRING_HEAD_BYTES = 5 };
    size_t bound = FIXED_BYTES + 2 * strlen(input->shader->entry) + ARGUMENT_BYTES * input->shader->argument_count;
    bound += 2 * sizeof UNUSED_FORMAT;
    for (uint32_t i = 0; i < format_count(input); i++)
        bound += STRING_HEAD_BYTES + strlen(input->data->formats.items[i].text);
    return bound;
}

uint8_t *metadata_write(Arena *arena, uint8_t *out, const CompiledCode *kernels, uint32_t count)
{
    Packer packer = {out};
    PrintFormats formats = list_formats(arena, kernels, count);
    pack_map(&packer, formats.count ? 4 : 3);
    if (formats.count) {
        PACK_CONSTANT(&packer, "amdhsa.printf");
        pack_array(&packer, formats.count);
        for (uint32_t i = 0; i < formats.count; i++)
            pack_joined(&packer, formats.items[i], "");
    }
    PACK_CONSTANT(&packer, "amdhsa.version");
    pack_array(&packer, 2);
    pack_number(&packer, 1);
    pack_number(&packer, 2);
    PACK_CONSTANT(&packer, "amdhsa.target");
    pack_joined(&packer, "amdgcn-amd-amdhsa--", kernels->target->name);
    PACK_CONSTANT(&packer, "amdhsa.kernels");
    pack_array(&packer, count);
    for (uint32_t i = 0; i < count; i++)
        pack_kernel(&packer, &kernels[i]);
    return packer.next;
}
