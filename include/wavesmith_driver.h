/* wavesmith for drivers: a layout that the caller chooses, results with no ELF around them, reflection and cache keys.
 * docs/drivers.md is the guide. All zeros are the defaults throughout. */
#ifndef WAVESMITH_DRIVER_H
#define WAVESMITH_DRIVER_H

#include "wavesmith.h"

#ifdef __cplusplus
extern "C" {
#endif

/* ---- The caller's layout: ws_options.layout ---- */

/* A texel buffer's is a buffer's. */
enum { WS_BUFFER_DESCRIPTOR_BYTES = 16, WS_IMAGE_DESCRIPTOR_BYTES = 32, WS_SAMPLER_DESCRIPTOR_BYTES = 16 };

typedef enum ws_source_kind {
    WS_SOURCE_NONE,      /* not given: a shader that needs it fails with WS_ERROR_OPTION */
    WS_SOURCE_SGPRS,     /* in the SGPRs from `sgpr` on */
    WS_SOURCE_MEMORY_32, /* `offset` bytes past the address whose halves are in `sgpr` and ws_layout.address_high */
    WS_SOURCE_MEMORY_64, /* `offset` bytes past the address in `sgpr` and the next one */
} ws_source_kind;

/* Where a wave finds a value or an array. User data register N arrives in s[N], or before the rasteriser in s[8 + N];
 * there s[0:1] may be named too. Memory must not change while the shader runs, and `offset` is a multiple of 4. */
typedef struct ws_source {
    ws_source_kind kind;
    uint32_t sgpr;
    uint32_t offset;
} ws_source;

/* Some bits of a dword. */
typedef struct ws_field {
    ws_source source;
    uint8_t shift, width;
    uint8_t bias; /* is added to them */
} ws_field;

/* What a shader that culls reads when it runs. If the first three are 0, it culls nothing. */
typedef enum ws_culling_setting {
    WS_CULL_FRONT,
    WS_CULL_BACK,
    WS_CULL_SMALL, /* triangles that lie between samples */
    WS_CULL_FRONT_IS_COUNTERCLOCKWISE,
    WS_CULL_PRECISION, /* of the rasteriser, in samples: the exponent of a power of two, as a signed byte */
    WS_CULLING_SETTING_COUNT
} ws_culling_setting;

typedef enum ws_binding_kind {
    WS_BINDING_DESCRIPTORS,  /* `count` elements, each with its descriptor first */
    WS_BINDING_MUTABLE,      /* likewise, but a sampler on its own is first too, whatever `sampler_offset` says */
    WS_BINDING_INLINE_BLOCK, /* the `count` bytes of a uniform block */
} ws_binding_kind;

typedef struct ws_binding_layout {
    uint32_t binding;
    ws_binding_kind kind;
    uint32_t count;
    uint32_t offset;         /* in bytes, from the start of the set */
    uint32_t stride;         /* from one element to the next */
    uint32_t sampler_offset; /* within an element: 32 or more for a combined image and sampler, 0 for a sampler */
    /* Four dwords for each of `count` samplers, which become part of the code and are not loaded from the set. */
    const uint32_t *immutable_samplers;
    /* A dynamic buffer takes one of these. Either the driver writes descriptors that include the offset, and they lie
     * at `source` and not in the set; or the shader adds the 32-bit word of each element to the descriptor's address.
     */
    ws_source source;
    ws_source dynamic_offsets;
} ws_binding_layout;

typedef struct ws_set_layout {
    ws_source address;                 /* where the set's address is: in an SGPR, say, or in a table of them */
    bool is_64_bit;                    /* otherwise that is its low half, and the high one is ws_layout.address_high */
    const ws_binding_layout *bindings; /* in any order; ascending is fastest */
    size_t binding_count;
} ws_set_layout;

/* The next four types are VK_EXT_descriptor_heap's, with its numbers. */
typedef enum ws_mapping_source {
    WS_MAPPING_CONSTANT_OFFSET,
    WS_MAPPING_PUSH_INDEX,
    WS_MAPPING_INDIRECT_INDEX,
    WS_MAPPING_INDIRECT_INDEX_ARRAY,
    WS_MAPPING_HEAP_DATA, /* from here on, a buffer has no descriptor and no bounds */
    WS_MAPPING_PUSH_DATA,
    WS_MAPPING_PUSH_ADDRESS,
    WS_MAPPING_INDIRECT_ADDRESS,
} ws_mapping_source;

typedef enum ws_mapped_resources {
    WS_MAPS_SAMPLERS = 1 << 0,
    WS_MAPS_SAMPLED_IMAGES = 1 << 1, /* texel buffers count as images */
    WS_MAPS_READ_ONLY_IMAGES = 1 << 2,
    WS_MAPS_WRITABLE_IMAGES = 1 << 3,
    WS_MAPS_IMAGES_AND_SAMPLERS = 1 << 4,
    WS_MAPS_UNIFORM_BUFFERS = 1 << 5,
    WS_MAPS_READ_ONLY_BUFFERS = 1 << 6,
    WS_MAPS_WRITABLE_BUFFERS = 1 << 7,
    WS_MAPS_STRUCTURES = 1 << 8,
} ws_mapped_resources;

/* In bytes. Each source reads the members that its Vulkan structure has. */
typedef struct ws_heap_place {
    uint32_t heap_offset, push_offset, address_offset, index_stride, array_stride;
} ws_heap_place;

typedef struct ws_mapping {
    uint32_t set, first_binding, binding_count;
    uint32_t resource_mask; /* ws_mapped_resources bits */
    ws_mapping_source source;
    ws_heap_place place;
    ws_heap_place sampler_place;      /* of the sampler of a combined image and sampler */
    bool has_combined_index;          /* whose index is then the top 12 bits of the image's */
    const uint32_t *embedded_sampler; /* four dwords that stand for every sampler of the mapping; or NULL */
} ws_mapping;

typedef struct ws_heaps {
    ws_source resources, samplers; /* where each heap's address is */
    bool is_64_bit;                /* as in ws_set_layout */
    uint32_t image_bytes;          /* what OpConstantSizeOfEXT gives for an image; default 32 */
    uint32_t push_data_bytes;      /* how many push constants there are for mappings to read */
    const ws_mapping *mappings;
    size_t mapping_count;
} ws_heaps;

/* Where an acceleration structure keeps what the hardware does not interpret. Offsets are in bytes, and multiples of 4.
 * docs/rays.md has the rest of the format. */
typedef struct ws_structures {
    bool is_compressed;   /* RDNA4's nodes of eight children, which that generation must have and no other can */
    uint32_t root_offset; /* in the header: the word that says how far from there the nodes start */
    uint32_t root;        /* the first node's pointer */
    /* In an instance. A matrix is three rows of four floats, and the custom index has 24 bits */
    uint32_t world_to_object, object_to_world, instance_id, custom_index;
    /* Unless compressed. The mask is the top byte of its word, and so are the flags in the record's */
    uint32_t instance_handle, instance_mask, instance_record;
    uint32_t triangle_indices, procedural_indices; /* in a leaf: the primitive's, and then the geometry's */
    /* If compressed: the pointer to the parent, in those nodes */
    uint32_t box_parent, instance_parent;
} ws_structures;

/* RADV's, which also hold where there is no layout. NULL for an unknown target. */
WS_API const ws_structures *ws_default_structures(const char *target);

enum { WS_LAYOUT_SGPRS = 64 };

typedef struct ws_layout {
    /* The user SGPRs that are where the sources say: up to 16 for compute, and 32 for graphics. */
    uint32_t user_sgpr_count;
    /* With this, higher numbers below WS_LAYOUT_SGPRS are only names. Those that the code needs get the next registers,
     * in order, and push constants fill the rest, whatever `inline_push_mask` says. ws_program tells the outcome. If
     * the names do not fit, the compile fails with WS_ERROR_LIMIT. */
    bool compiler_places_sgprs;
    bool has_fragment_masks; /* a sampled multisample image's descriptor is followed by its FMASK's, or by zeros */
    uint32_t address_high;   /* of every 32-bit address */
    /* Bits to clear in the high half of a buffer's address before a scalar load, which must not meet an unbound page
     * of a sparse buffer. The driver maps the memory there again, with zeros for such pages. */
    uint32_t scalar_address_clear;
    const ws_set_layout *sets;
    size_t set_count;

    /* A bit for each dword of the push constants that is in an SGPR. They fill those from `inline_push_sgpr` on. */
    uint64_t inline_push_mask;
    uint32_t inline_push_sgpr;
    ws_source push_constants; /* all of them, from byte 0, in memory. For dwords that are not inline, and indexing */

    /* The address of scratch memory, which only RDNA2 needs, and only if the shader has any. It is sign-extended
     * from 48 bits, so the first two dwords of a buffer descriptor serve. */
    ws_source scratch;

    /* Compute: three dwords each */
    ws_source group_count;
    ws_source base_group; /* added to the hardware's workgroup id. With none, that id is taken as it is */

    /* Vertex: one dword each, as in ws_draw_parameters. A fragment shader may read the view index too */
    ws_source first_vertex, first_instance, draw_index, view_index;
    ws_source vertex_buffers; /* an array of descriptors, indexed by ws_vertex_attribute.binding */
    ws_source attribute_ring; /* a descriptor, from RDNA3 on. Its stride may be 0: the shader sets it */

    const ws_heaps *heaps; /* if there are any, they take the place of the sets */

    /* The stage may read the uniform buffers and push constants of the stages before it, in place of their outputs. */
    bool reads_earlier_uniforms;

    /* Tessellation: two descriptors, and two numbers that a driver may choose at a draw. The first needs the second */
    ws_source factor_ring, patch_ring;
    ws_field patch_control_points, group_patches;

    /* Task and mesh: the members of ws_task_rings. A mesh shader with no `payload_ring` reads zeros. Both stages may
     * read `group_count` and `draw_index` */
    ws_source draw_ring, payload_ring, ring_position;

    /* These take the place of the options of the same names. The second is any number but 0 for true */
    ws_field vertices_per_primitive, provoking_vertex_last;

    /* For ws_primitive_options.culls. With none of these, only what is outside the view is culled. The viewport is four
     * floats, in a grid that has the samples at its halves: positive scales for x and y, and then the centre */
    ws_field culling[WS_CULLING_SETTING_COUNT];
    ws_source cull_viewport;

    ws_source feedback_buffers; /* an array of descriptors */
    ws_source feedback_state;   /* RDNA4: a ws_feedback_state, in memory */
    ws_source geometry_ring;    /* RDNA2: a descriptor of plain bytes */
    ws_source counters;         /* a ws_counters, in memory. On RDNA2 it is in GDS, and only `offset` counts */
    ws_field query_is_active[WS_QUERY_COUNT]; /* with no source, it always is */

    /* Fragment. These take the place of the options of the same names. The second is true if all its bits are set */
    ws_field samples, smooth_lines;
    ws_field shaded_samples; /* with sample shading: a bit for each that sample 0 stands for; default: only itself */

    const ws_structures *structures; /* for a shader that traces rays */
    uint32_t ray_launch_offset;      /* of a ws_ray_launch among the push constants, after all that shaders declare */
} ws_layout;

/* ---- Raw results: ws_shader.program ---- */

typedef struct ws_program {
    /* To be copied to an address that is a multiple of 256, which is then the shader's own. It holds the instructions,
     * the padding that the hardware may prefetch, and the shader's constants. */
    const void *code;
    uint32_t size;
    uint32_t constants_offset; /* where the padding ends */

    /* COMPUTE_PGM_RSRC1 to 3, with the size of workgroup memory. A graphics stage's are in ws_shader.graphics. */
    uint32_t rsrc1, rsrc2, rsrc3;
    uint32_t scratch_bytes_per_wave; /* rounded up to the hardware's unit */

    /* May exceed what is listed below, where a chip needs more SGPRs set than that. The others may hold anything. */
    uint32_t user_sgpr_count;
    /* The register of each SGPR that the layout names, or WS_NO_SGPR if the code does not need it. With no layout, 0
     * and 1 name the address of the arguments, and 2 and 3 that of scratch memory. */
    uint8_t sgprs[WS_LAYOUT_SGPRS];
    uint64_t inline_push_mask; /* as in ws_layout; with no layout, see WS_PRELOAD_PUSH_CONSTANTS */
    uint32_t inline_push_sgpr;
    uint32_t push_constant_bytes; /* how far the code may read them in memory; 0 if it does not */
} ws_program;

/* ---- Ray-tracing pipelines: see docs/rays.md ---- */

enum { WS_NO_MODULE = INT32_MAX };

/* Each is the number of a module, or WS_NO_MODULE. The first may be of any other stage than the next two. */
typedef struct ws_ray_group {
    uint32_t shader, any_hit, intersection;
} ws_ray_group;

/* What a record of a shader binding table starts with: the ids of a group's modules, with 0 for none. */
typedef struct ws_ray_handle {
    uint32_t shader, any_hit, intersection;
    uint32_t unused[5];
} ws_ray_handle;

typedef struct ws_ray_pipeline {
    /* The first one's options are also those of the whole: its target, wave size, layout and flags. */
    const ws_module *modules;
    size_t module_count;
    const uint32_t *ids; /* from 1 to INT32_MAX, and equal only for equal modules; default: one more than the number */
    const ws_ray_group *groups;
    size_t group_count;
    uint32_t recursion_depth; /* up to 31 */
    uint32_t callable_depth;  /* how many callable shaders may be unfinished at once; default 2 */
    uint32_t ray_flags;       /* SPIR-V's, which every ray has besides its own */
    bool may_be_indirect;     /* the code heeds ws_ray_launch.indirect */
} ws_ray_pipeline;

/* Links the shaders into one compute program. A workgroup is one wave, and launches a tile of rays that is 8 wide; or
 * if the launch is 1 high, a piece of a row. Tiles are numbered by rows and then slices, as if the counts of columns
 * and rows were rounded up to powers of two. Dispatch along X alone: a workgroup for each number up to the last tile's,
 * or for an indirect launch WS_INDIRECT_RAY_GROUPS, which share the tiles. A launch has at most 2^30 rays. */
WS_API ws_status ws_compile_rays(ws_compiler *compiler, const ws_ray_pipeline *pipeline, ws_shader *shader);

enum { WS_INDIRECT_RAY_GROUPS = 1 << 16 };

typedef struct ws_ray_launch {
    uint64_t generation; /* the address of that shader's record */
    uint64_t tables[3];  /* of miss shaders, hit groups and callable shaders */
    uint32_t strides[3];
    uint32_t size[3];
    /* If not 0, the address of three words that stand for `size`. If `generation` is 0 too, they are those of a
     * VkTraceRaysIndirectCommand2KHR, which stands for all the rest. */
    uint64_t indirect;
} ws_ray_launch;

/* ---- Reflection. What comes back belongs to the compiler, and lasts until it is next used ---- */

typedef struct ws_entry_point {
    const char *name;
    uint32_t execution_model; /* SPIR-V's number for it */
} ws_entry_point;

WS_API ws_status ws_list_entry_points(ws_compiler *compiler, const void *spirv, size_t size,
                                      const ws_entry_point **entry_points, size_t *count);

typedef enum ws_resource_kind {
    WS_RESOURCE_UNIFORM_BUFFER,
    WS_RESOURCE_STORAGE_BUFFER,
    WS_RESOURCE_SAMPLER,
    WS_RESOURCE_SAMPLED_IMAGE, /* or an input attachment */
    WS_RESOURCE_STORAGE_IMAGE,
    WS_RESOURCE_IMAGE_AND_SAMPLER,
    WS_RESOURCE_UNIFORM_TEXEL_BUFFER,
    WS_RESOURCE_STORAGE_TEXEL_BUFFER,
    WS_RESOURCE_ACCELERATION_STRUCTURE, /* its descriptor has 16 bytes, and starts with its address as a buffer's does
                                         */
} ws_resource_kind;

/* The heaps of SPV_EXT_descriptor_heap appear as two bindings of a set of their own. Each is a runtime array that the
 * shader indexes in bytes, and the first holds buffers and images of every kind, whatever its `kind` says. */
enum { WS_HEAP_SET = INT32_MAX, WS_RESOURCE_HEAP = 0, WS_SAMPLER_HEAP = 1 };

/* One of the module's variables. Several may share a binding. */
typedef struct ws_resource {
    uint32_t set, binding;
    ws_resource_kind kind;
    uint32_t count; /* an array's length; 0 for a runtime array, and 1 if it is no array */
    bool is_array;
    bool written;
    bool is_non_writable;     /* the variable has that decoration */
    ws_image_type image_type; /* as the shader declares it */
    ws_numeric numeric;       /* of an image or texel buffer */
} ws_resource;

/* What an entry point uses statically, in Vulkan's sense. */
typedef struct ws_interface {
    const char *entry;
    ws_stage stage;
    uint32_t workgroup_size[3];   /* as in ws_shader */
    const ws_resource *resources; /* by set, and then by binding */
    size_t resource_count;
    uint32_t push_constant_bytes; /* up to the end of the declared block */
} ws_interface;

/* Uses the options' entry, stage and specs, and generates no code. A kernel has no resources. */
WS_API ws_status ws_reflect(ws_compiler *compiler, const void *spirv, size_t size, const ws_options *options,
                            const ws_interface **result);

/* ---- Caches ---- */

enum { WS_KEY_BYTES = 32 };

/* 64 hexadecimal digits that change with any change to the library's source. */
WS_API const char *ws_build_id(void);

/* A hash of the build id and of all that decides the results of compiling one module, or several that are linked. */
WS_API void ws_cache_key(const ws_compiler *compiler, const ws_module *modules, size_t count,
                         uint8_t key[WS_KEY_BYTES]);

#ifdef __cplusplus
}
#endif

#endif
