/* Chooses a driver's layout. The code is never run, so sources may overlap; but each lies within the user SGPRs.
 * Now and then a number is any at all, and the compiler must then take it or refuse it. */
#include <string.h>

#include "fuzz/options.h"
#include "support/bits.h"
#include "support/stage.h"

enum { FIRST_VERTEX_SGPR = 8, NAMED_SGPRS = 12, PUSH_BYTES = 256 };

typedef struct Chooser {
    uint64_t state;
    uint32_t first_sgpr;
    bool is_wild;
} Chooser;

static uint32_t number(Chooser *c, uint32_t count)
{
    static const uint32_t wild[] = {1, 3, 31, 64, 255, 1 << 12, 1 << 20, 1 << 24, INT32_MAX, 1u << 31, -4u, -1u};
    return c->is_wild && one_in(&c->state, 64) ? wild[roll(&c->state, COUNT_OF(wild))]
                                               : (uint32_t)roll(&c->state, count);
}

static bool flip(Chooser *c)
{
    return one_in(&c->state, 2);
}

static uint32_t offset(Chooser *c)
{
    return 4 * number(c, 1u << roll(&c->state, 14));
}

static ws_source in_memory(Chooser *c)
{
    ws_source source = {.kind = WS_SOURCE_MEMORY_32 + number(c, 2)};
    source.sgpr = c->first_sgpr + number(c, NAMED_SGPRS - 1);
    source.offset = offset(c);
    return source;
}

static ws_source anywhere(Chooser *c, uint32_t dwords)
{
    return flip(c) ? in_memory(c)
                   : (ws_source){WS_SOURCE_SGPRS, c->first_sgpr + number(c, NAMED_SGPRS + 1 - dwords), 0};
}

static ws_field field(Chooser *c)
{
    ws_field made = {.source = anywhere(c, 1)};
    made.shift = (uint8_t)number(c, 24);
    made.width = (uint8_t)(1 + number(c, 8));
    made.bias = (uint8_t)number(c, 2);
    return made;
}

static const uint32_t samplers[4 * MOST_SAMPLERS] = {0x92, 0xfff000, 0x500000, 0, 0x8000, 1, 2, 3};

static bool is_buffer(const ws_resource *resource)
{
    return resource->kind == WS_RESOURCE_UNIFORM_BUFFER || resource->kind == WS_RESOURCE_STORAGE_BUFFER;
}

static ws_binding_layout choose_binding(Chooser *c, const ws_resource *resource)
{
    ws_binding_layout binding = {resource->binding, .count = resource->count, .offset = offset(c)};
    binding.kind = (ws_binding_kind)number(c, WS_BINDING_MUTABLE + 1);
    binding.sampler_offset = WS_IMAGE_DESCRIPTOR_BYTES + WS_SAMPLER_DESCRIPTOR_BYTES * number(c, 3);
    binding.stride = binding.sampler_offset + WS_SAMPLER_DESCRIPTOR_BYTES * number(c, 3);
    if (!is_buffer(resource)) {
        binding.immutable_samplers = flip(c) && binding.count && binding.count <= MOST_SAMPLERS ? samplers : NULL;
    } else if (resource->kind == WS_RESOURCE_UNIFORM_BUFFER && !resource->is_array && flip(c)) {
        binding.kind = WS_BINDING_INLINE_BLOCK;
        binding.count = offset(c);
    } else {
        if (flip(c))
            binding.source = resource->is_array ? in_memory(c) : anywhere(c, 4);
        if (flip(c))
            binding.dynamic_offsets = resource->is_array ? in_memory(c) : anywhere(c, 1);
    }
    return binding;
}

static void choose_sets(Chooser *c, const Resources *resources, MadeLayout *made)
{
    made->layout.sets = made->sets;
    made->layout.set_count = MOST_SETS;
    for (const ws_resource *resource = resources->items; resource < resources->items + resources->count; resource++) {
        ws_set_layout *set = &made->sets[resource->set % MOST_SETS];
        ws_binding_layout *bindings = made->bindings[resource->set % MOST_SETS];
        set->address = anywhere(c, 2);
        set->is_64_bit = flip(c);
        set->bindings = bindings;
        bindings[set->binding_count++] = choose_binding(c, resource);
    }
}

static ws_heap_place choose_place(Chooser *c)
{
    ws_heap_place place = {.heap_offset = offset(c)};
    place.push_offset = 8 * number(c, PUSH_BYTES / 8);
    place.address_offset = offset(c);
    place.index_stride = offset(c);
    place.array_stride = offset(c);
    return place;
}

static void choose_heaps(Chooser *c, const Resources *resources, MadeLayout *made)
{
    made->layout.heaps = &made->heaps;
    made->heaps =
        (ws_heaps){.push_data_bytes = PUSH_BYTES, .mappings = made->mappings, .mapping_count = resources->count};
    made->heaps.resources = anywhere(c, 2);
    made->heaps.samplers = anywhere(c, 2);
    made->heaps.is_64_bit = flip(c);
    made->heaps.image_bytes = WS_IMAGE_DESCRIPTOR_BYTES * number(c, 3);
    for (size_t i = 0; i < resources->count; i++) {
        const ws_resource *resource = &resources->items[i];
        bool may_be_data =
            !resource->is_array && (is_buffer(resource) || resource->kind == WS_RESOURCE_ACCELERATION_STRUCTURE);
        ws_mapping *mapping = &made->mappings[i];
        *mapping = (ws_mapping){resource->set, resource->binding, 1, .resource_mask = 2 * WS_MAPS_STRUCTURES - 1};
        mapping->source =
            (ws_mapping_source)number(c, may_be_data ? WS_MAPPING_INDIRECT_ADDRESS + 1 : WS_MAPPING_HEAP_DATA);
        mapping->place = choose_place(c);
        mapping->sampler_place = choose_place(c);
        mapping->has_combined_index = flip(c);
        mapping->embedded_sampler = flip(c) ? samplers : NULL;
    }
}

static void choose_sources(Chooser *c, ws_layout *l)
{
    const struct {
        ws_source *source;
        uint32_t dwords; /* 0 if it must be in memory */
    } sources[] = {
        {&l->push_constants, 0}, {&l->scratch, 2},        {&l->group_count, 3},      {&l->base_group, 3},
        {&l->first_vertex, 1},   {&l->first_instance, 1}, {&l->draw_index, 1},       {&l->view_index, 1},
        {&l->vertex_buffers, 0}, {&l->attribute_ring, 4}, {&l->factor_ring, 4},      {&l->patch_ring, 4},
        {&l->draw_ring, 4},      {&l->payload_ring, 4},   {&l->ring_position, 1},    {&l->cull_viewport, 4},
        {&l->feedback_state, 0}, {&l->geometry_ring, 4},  {&l->feedback_buffers, 0}, {&l->counters, 0},
    };
    for (size_t i = 0; i < COUNT_OF(sources); i++)
        if (!c->is_wild || !one_in(&c->state, 16))
            *sources[i].source = sources[i].dwords ? anywhere(c, sources[i].dwords) : in_memory(c);
}

static void choose_dynamic_state(Chooser *c, ws_layout *l)
{
    ws_field *fields[] = {&l->vertices_per_primitive, &l->provoking_vertex_last, &l->samples,
                          &l->smooth_lines,           &l->shaded_samples,        &l->group_patches};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        if (flip(c))
            *fields[i] = field(c);
    if (l->group_patches.source.kind && flip(c))
        l->patch_control_points = field(c);
    for (size_t i = flip(c) ? 0 : WS_CULLING_SETTING_COUNT; i < WS_CULLING_SETTING_COUNT; i++)
        l->culling[i] = field(c);
    for (size_t i = 0; i < WS_QUERY_COUNT; i++)
        if (flip(c))
            l->query_is_active[i] = field(c);
}

static void choose_push_constants(Chooser *c, ws_layout *l)
{
    enum { MOST_INLINE = 4 };
    l->compiler_places_sgprs = flip(c);
    l->user_sgpr_count = l->compiler_places_sgprs ? 0 : NAMED_SGPRS + MOST_INLINE;
    l->inline_push_sgpr = c->first_sgpr + NAMED_SGPRS;
    for (size_t i = roll(&c->state, MOST_INLINE + 1); i; i--)
        l->inline_push_mask |= UINT64_C(1) << roll(&c->state, flip(c) ? 8 : 64);
    l->ray_launch_offset = PUSH_BYTES + 8 * number(c, 4);
}

void choose_layout(uint64_t state, ws_stage stage, const Resources *resources, MadeOptions *made)
{
    Chooser c = {state, .first_sgpr = wave_has_vertices(stage_wave(stage)) ? FIRST_VERTEX_SGPR : 0};
    c.is_wild = one_in(&c.state, 4);
    ws_layout *layout = memset(&made->layout, 0, sizeof made->layout);
    made->options.layout = layout;
    layout->has_fragment_masks = flip(&c);
    layout->reads_earlier_uniforms = flip(&c);
    layout->address_high = flip(&c) ? 0xffff8000 : number(&c, 2);
    layout->scalar_address_clear = number(&c, 2) << 14;
    made->layout.structures = *ws_default_structures(made->options.target);
    made->layout.structures.instance_id += 4 * number(&c, 2);
    made->layout.structures.root_offset += 4 * number(&c, 2);
    layout->structures = &made->layout.structures;
    choose_push_constants(&c, layout);
    choose_sources(&c, layout);
    choose_dynamic_state(&c, layout);
    if (one_in(&c.state, 3))
        choose_heaps(&c, resources, &made->layout);
    else
        choose_sets(&c, resources, &made->layout);
}
