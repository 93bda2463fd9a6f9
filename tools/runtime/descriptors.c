/* Makes the descriptor that a shader's argument asks for, from what is bound. */
#include <string.h>

#include "runtime/loaded.h"
#include "support/bits.h"
#include "wavesmith_driver.h"

const ws_sampler default_sampler = {.mag_filter = WS_FILTER_LINEAR,
                                    .min_filter = WS_FILTER_LINEAR,
                                    .mip_filter = WS_FILTER_LINEAR,
                                    .compare = WS_COMPARE_LESS_OR_EQUAL,
                                    .max_lod = 15};

DescriptorKind descriptor_kind(ws_argument_kind kind)
{
#define WITH_TABLE(kind, name, bytes) [kind] = {name, bytes, kind, false}, [kind##_TABLE] = { name, bytes, kind, true }
    static const DescriptorKind kinds[] = {
        WITH_TABLE(WS_ARGUMENT_BUFFER, "a buffer", WS_BUFFER_DESCRIPTOR_BYTES),
        WITH_TABLE(WS_ARGUMENT_IMAGE, "an image", WS_IMAGE_DESCRIPTOR_BYTES),
        WITH_TABLE(WS_ARGUMENT_SAMPLER, "a sampler", WS_SAMPLER_DESCRIPTOR_BYTES),
        WITH_TABLE(WS_ARGUMENT_IMAGE_AND_SAMPLER, "an image", WS_IMAGE_DESCRIPTOR_BYTES + WS_SAMPLER_DESCRIPTOR_BYTES),
        WITH_TABLE(WS_ARGUMENT_TEXEL_BUFFER, "a texel buffer", WS_BUFFER_DESCRIPTOR_BYTES),
    };
#undef WITH_TABLE
    return (size_t)kind < COUNT_OF(kinds) ? kinds[kind] : (DescriptorKind){0};
}

const ws_argument *kernel_argument_at(const LoadedKernel *kernel, uint32_t set, uint32_t binding)
{
    const ws_argument *found = NULL;
    for (uint32_t i = 0; kernel && i < kernel->kernel->argument_count; i++) {
        const ws_argument *argument = &kernel->kernel->arguments[i];
        DescriptorKind kind = descriptor_kind(argument->kind);
        if (kind.name && argument->set == set && argument->binding == binding &&
            (!found || kind.element != WS_ARGUMENT_SAMPLER))
            found = argument;
    }
    return found;
}

static const char *make_view(const char *target, const ws_argument *argument, GpuRange range, ws_image image,
                             uint32_t *words)
{
    DescriptorKind kind = descriptor_kind(argument->kind);
    ws_format_info format;
    if (ws_describe_format(image.format, &format) != WS_OK)
        return "a plain buffer is bound there";
    /* A table may be seen as several types, each of which suits some of its elements. */
    if (!kind.is_table && format.numeric != argument->numeric)
        return "its format has another kind of number";
    if (kind.element == WS_ARGUMENT_TEXEL_BUFFER) {
        uint32_t texels = (uint32_t)MIN(range.size / format.bytes, UINT32_MAX);
        return ws_texel_buffer_descriptor(target, range.address, image.format, texels, words)
                   ? "no buffer can have its format"
                   : NULL;
    }
    image.address = range.address;
    image.storage = argument->storage;
    return ws_image_descriptor(target, &image, words) ? "the hardware cannot describe it" : NULL;
}

const char *make_descriptor(const char *target, const ws_argument *argument, const Binding *binding, uint32_t element,
                            bool may_be_missing, uint32_t words[LARGEST_DESCRIPTOR_WORDS])
{
    DescriptorKind kind = descriptor_kind(argument->kind);
    GpuRange range = element < binding->count ? binding->buffers[element] : (GpuRange){0};
    View view =
        element < binding->count && binding->views ? binding->views[element] : (View){.sampler = default_sampler};
    memset(words, 0, kind.bytes);
    if ((kind.element == WS_ARGUMENT_SAMPLER || kind.element == WS_ARGUMENT_IMAGE_AND_SAMPLER) &&
        ws_sampler_descriptor(target, &view.sampler, words + kind.bytes / 4 - 4) != WS_OK)
        return "the hardware cannot describe its sampler";
    if (kind.element == WS_ARGUMENT_SAMPLER)
        return NULL;
    if (!range.address && !may_be_missing)
        return kind.element == WS_ARGUMENT_BUFFER ? "it is missing: bind one with --buffer or --zeros"
                                                  : "it is missing: bind one with --image";
    if (kind.element != WS_ARGUMENT_BUFFER)
        return range.address ? make_view(target, argument, range, view.image, words) : NULL;
    ws_buffer_descriptor(target, range.address, MIN(range.size, UINT32_MAX), words);
    return view.image.format ? "an image is bound there" : NULL;
}

/* Of each half of a format's name that OpenCL has, the number in hsa_ext_image.h. */
static bool number_channels(ws_format_info format, ws_image_object *object)
{
    static const struct {
        const char *text;
        uint8_t number;
    } orders[] = {{"r8g8b8a8_srgb", 14}, {"b8g8r8a8_srgb", 15},
                  {"b8g8r8a8_", 9},      {"r8g8b8a8_", 8},
                  {"r16g16b16a16_", 8},  {"r32g32b32a32_", 8},
                  {"r8g8_", 3},          {"r16g16_", 3},
                  {"r32g32_", 3},        {"r8_", 1},
                  {"r16_", 1},           {"r32_", 1},
                  {"r5g6b5_", 6},        {"d", 18}},
      types[] = {{"8_snorm", 0},  {"16_snorm", 1}, {"8_unorm", 2},    {"a8_srgb", 2},   {"16_unorm", 3},
                 {"5_unorm", 6},  {"8_sint", 8},   {"16_sint", 9},    {"32_sint", 10},  {"8_uint", 11},
                 {"16_uint", 12}, {"32_uint", 13}, {"16_sfloat", 14}, {"32_sfloat", 15}};
    size_t order = 0, type = 0;
    while (order < COUNT_OF(orders) && strncmp(format.name, orders[order].text, strlen(orders[order].text)) != 0)
        order++;
    while (type < COUNT_OF(types) && !strstr(format.name, types[type].text))
        type++;
    if (order == COUNT_OF(orders) || type == COUNT_OF(types))
        return false;
    object->channel_order = orders[order].number;
    object->channel_type = types[type].number;
    return true;
}

bool make_image_object(const char *target, const ws_argument *parameter, GpuRange range, ws_image image,
                       ws_image_object *object)
{
    ws_format_info format;
    *object = (ws_image_object){.width = image.width};
    if (ws_describe_format(image.format, &format) != WS_OK || !number_channels(format, object))
        return false;
    bool is_buffer = parameter->kind == WS_ARGUMENT_BUFFER_IMAGE_OBJECT;
    if (is_buffer)
        object->width = (uint32_t)MIN(range.size / format.bytes, UINT32_MAX);
    ws_argument view = {.kind = is_buffer ? WS_ARGUMENT_TEXEL_BUFFER : WS_ARGUMENT_IMAGE, .numeric = format.numeric};
    return !make_view(target, &view, range, image, object->descriptor);
}
