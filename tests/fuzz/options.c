/* Chooses a target, limits and pipeline state. */
#include "fuzz/options.h"

#include "support/bits.h"
#include "wavesmith_tools.h"

enum { VULKAN_FORMATS = 131 };

/* One that is not supported gives 0, the default. */
static ws_format choose_format(uint64_t *state)
{
    ws_format format = (ws_format)roll(state, VULKAN_FORMATS);
    return ws_describe_format(format, &(ws_format_info){0}) == WS_OK ? format : 0;
}

static void choose_attributes(uint64_t *state, ws_graphics_options *graphics, ws_vertex_attribute *attributes)
{
    graphics->attributes = attributes;
    graphics->attribute_count = roll(state, MOST_ATTRIBUTES + 1);
    for (uint32_t i = 0; i < graphics->attribute_count; i++) {
        attributes[i] = (ws_vertex_attribute){.location = i, .format = choose_format(state)};
        attributes[i].binding = (uint32_t)roll(state, 3);
        attributes[i].offset = (uint32_t)roll(state, 5000);
        attributes[i].per_instance = roll(state, 2);
        attributes[i].divisor = (uint32_t)roll(state, 4);
        attributes[i].alignment = (uint32_t)roll(state, 3) * 2;
    }
}

static void choose_primitives(uint64_t *state, ws_options *options)
{
    ws_primitive_options *primitives = &options->primitives;
    primitives->patch_control_points = one_in(state, 2) ? 0 : (uint32_t)roll(state, 34);
    primitives->vertices_per_primitive = one_in(state, 2) ? 3 : (uint32_t)roll(state, 3);
    primitives->provoking_vertex_last = roll(state, 2);
    primitives->no_fragment_shader = one_in(state, 4);
    primitives->queries = (uint32_t)roll(state, 1 << WS_QUERY_COUNT);
    primitives->no_points = roll(state, 2);
    primitives->culls = roll(state, 2);
    options->graphics.multiview = roll(state, 2);
    options->graphics.primitive_id = roll(state, 2);
}

static void choose_pixels(uint64_t *state, ws_graphics_options *graphics, ws_pixel_options *pixels)
{
    graphics->targets[0] = one_in(state, 2) ? choose_format(state) : 0;
    graphics->unused_targets = (uint32_t)roll(state, 8);
    graphics->samples = 1u << roll(state, 4);
    graphics->sample_shading = one_in(state, 4);
    graphics->alpha_to_coverage = roll(state, 2);
    pixels->unused_channels = one_in(state, 2) ? (uint32_t)roll(state, 1 << 12) : 0;
    for (size_t i = 0; i < 3 && one_in(state, 4); i++)
        pixels->locations[i] = (uint8_t)roll(state, 4);
    pixels->sources = (ws_blend_sources)roll(state, WS_TWO_SOURCES + 1);
    pixels->alpha_to_one = one_in(state, 4);
    pixels->smooth_lines = one_in(state, 4);
    pixels->coarse_shading = one_in(state, 4);
    pixels->keeps_interpolation = one_in(state, 4);
}

static void choose_specs(uint64_t *state, MadeOptions *made)
{
    made->options.specs = made->specs;
    made->options.spec_count = MOST_SPECS;
    for (size_t i = 0; i < MOST_SPECS; i++) {
        made->specs[i] = (ws_spec){.id = (uint32_t)roll(state, 4)};
        made->specs[i].value.bits = low_bits((unsigned)roll(state, 33));
    }
}

static const char *choose_target(uint64_t *state)
{
    size_t count = 1;
    while (ws_target_name(count))
        count++;
    return ws_target_name(roll(state, count));
}

void choose_options(uint64_t state, MadeOptions *made)
{
    static const uint32_t flags[] = {
        WS_EXPLAIN,     WS_NO_OPTIMIZE,       WS_EMIT_ASSEMBLY,         WS_PRELOAD_PUSH_CONSTANTS,
        WS_EMIT_IR,     WS_EMIT_RAW,          WS_CONFORMANT_TRUNCATION, WS_INVARIANT_POSITIONS,
        WS_EMIT_PROBES, WS_INVARIANT_WITH_ACO};
    static const uint32_t wave_sizes[] = {32, 64, 32, 64, WS_ANY_WAVE_SIZE};
    ws_options *options = &made->options;
    *options = (ws_options){.target = choose_target(&state), .flags = WS_VALIDATE};
    options->wave_size = wave_sizes[roll(&state, COUNT_OF(wave_sizes))];
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        options->flags |= one_in(&state, 8) ? flags[i] : 0;
    options->max_vgprs = one_in(&state, 4) ? 12 + (uint32_t)roll(&state, 36) : 0;
    options->max_sgprs = one_in(&state, 8) ? 24 + (uint32_t)roll(&state, 36) : 0;
    options->robustness = one_in(&state, 2) ? (uint32_t)roll(&state, (size_t)2 * WS_NULL_DESCRIPTOR) : 0;
    if (one_in(&state, 8))
        choose_specs(&state, made);
    if (one_in(&state, 3))
        choose_attributes(&state, &options->graphics, made->attributes);
    if (one_in(&state, 2))
        choose_primitives(&state, options);
    if (one_in(&state, 2))
        choose_pixels(&state, &options->graphics, &options->pixels);
}
