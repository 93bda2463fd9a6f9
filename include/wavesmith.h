/* wavesmith compiles SPIR-V to AMD RDNA machine code, from memory to memory.
 *
 * The library never prints, exits or aborts, and has no global state. A compiler serves one thread at a time; make one
 * for each thread. */
#ifndef WAVESMITH_H
#define WAVESMITH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#if defined(__GNUC__)
#define WS_API __attribute__((visibility("default")))
#else
#define WS_API
#endif

/* This header's version. Structs grow only at their ends, and a compiler keeps to those of its caller's version. */
#define WS_MAKE_VERSION(major, minor, patch) ((uint32_t)(major) << 20 | (uint32_t)(minor) << 10 | (uint32_t)(patch))
#define WS_VERSION WS_MAKE_VERSION(0, 2, 0)

typedef enum ws_status {
    WS_OK,
    WS_ERROR_INVALID,     /* the module is malformed */
    WS_ERROR_UNSUPPORTED, /* the module needs something that we or the target lack */
    WS_ERROR_LIMIT,       /* the module is past a documented limit */
    WS_ERROR_OPTION,      /* an unknown target or entry point, or another bad option */
    WS_ERROR_MEMORY,      /* an allocation failed */
    WS_ERROR_INTERNAL,    /* a fault of ours: please report it */
} ws_status;

/* `allocate` returns memory aligned as malloc's is, or NULL. */
typedef struct ws_allocator {
    void *(*allocate)(void *user, size_t size);
    void (*release)(void *user, void *memory);
    void *user;
} ws_allocator;

/* ---- Formats ---- */

/* A VkFormat's number. docs/images.md lists those that are supported. */
typedef uint32_t ws_format;

typedef enum ws_numeric { WS_NUMERIC_FLOAT, WS_NUMERIC_UINT, WS_NUMERIC_SINT } ws_numeric;

typedef struct ws_format_info {
    const char *name; /* "r8g8b8a8_unorm" */
    uint32_t bytes;   /* of a texel */
    uint32_t channels;
    ws_numeric numeric; /* what a shader sees */
} ws_format_info;

/* The name is Vulkan's without "VK_FORMAT_", in any letter case. Returns 0 for an unknown one. */
WS_API ws_format ws_format_from_name(const char *name);
WS_API ws_status ws_describe_format(ws_format format, ws_format_info *info);

/* ---- Options ---- */

typedef enum ws_spec_kind {
    WS_SPEC_BITS,     /* `bits` are the constant's own, as in VkSpecializationInfo */
    WS_SPEC_INTEGER,  /* `integer`, converted to the constant's type */
    WS_SPEC_REAL,     /* `real`, for a float constant */
    WS_SPEC_UNSIGNED, /* `bits` as a number, converted likewise */
} ws_spec_kind;

/* The value of one specialisation constant. An id that the module lacks is ignored. A value is refused if it does not
 * fit the type, or if a float would round it to infinity or zero. */
typedef struct ws_spec {
    uint32_t id;
    ws_spec_kind kind;
    union {
        uint64_t bits;
        int64_t integer;
        double real;
    } value;
} ws_spec;

typedef enum ws_flag {
    WS_EMIT_ASSEMBLY = 1 << 0, /* fill ws_shader.assembly */
    WS_EMIT_IR = 1 << 1,       /* fill ws_shader.ir */
    WS_NO_OPTIMIZE = 1 << 2,   /* switch every optional pass off */
    WS_VALIDATE = 1 << 3, /* check the IR after each pass, and the register allocation; always on in debug builds */
    /* A compute shader finds its first push constants in user SGPRs, and starts sooner. This is for drivers that write
     * those registers themselves: HSA runtimes do not on these chips. */
    WS_PRELOAD_PUSH_CONSTANTS = 1 << 4,
    WS_EXPLAIN = 1 << 5,  /* fill ws_shader.explanation */
    WS_EMIT_RAW = 1 << 6, /* fill ws_shader.program, and build no ELF. A layout implies this */
    /* The device gathers as Vulkan asks also from a sampler that truncates coordinates, so that bit is left alone. */
    WS_CONFORMANT_TRUNCATION = 1 << 7,
    WS_INVARIANT_POSITIONS = 1 << 8, /* every built-in output before the rasteriser counts as decorated Invariant */
    /* Refuses a shader if an invariant output might get other bits from ACO: for a driver that has both compilers. */
    WS_INVARIANT_WITH_ACO = 1 << 9,
    /* The code tells our simulator's checker of each access and barrier. It must never run on a GPU. */
    WS_EMIT_PROBES = 1 << 10,
} ws_flag;

/* Vulkan's features of the same names. Vertex inputs and texel buffers count as buffers. */
typedef enum ws_robustness {
    WS_ROBUST_BUFFER_ACCESS = 1 << 0,
    WS_ROBUST_BUFFER_ACCESS_2 = 1 << 1,
    WS_ROBUST_IMAGE_ACCESS = 1 << 2,
    WS_ROBUST_IMAGE_ACCESS_2 = 1 << 3,
    WS_NULL_DESCRIPTOR = 1 << 4, /* which is all zeros */
} ws_robustness;

/* As a wave size: the compiler chooses, and ws_shader.wave_size tells. */
enum { WS_ANY_WAVE_SIZE = 1 };

/* ws_describe_stage tells which of these the library compiles. */
typedef enum ws_stage {
    WS_STAGE_COMPUTE,
    WS_STAGE_VERTEX,
    WS_STAGE_FRAGMENT,
    /* Since 0.2 */
    WS_STAGE_CONTROL, /* of tessellation, as is the next */
    WS_STAGE_EVALUATION,
    WS_STAGE_GEOMETRY,
    WS_STAGE_TASK,
    WS_STAGE_MESH,
    WS_STAGE_RAY_GENERATION,
    WS_STAGE_INTERSECTION,
    WS_STAGE_ANY_HIT,
    WS_STAGE_CLOSEST_HIT,
    WS_STAGE_MISS,
    WS_STAGE_CALLABLE,
} ws_stage;

typedef struct ws_stage_info {
    const char *name;      /* "vertex" */
    const char *extension; /* "vert", as glslang has it */
    uint32_t successors;   /* a bit for each stage that it can be linked before */
} ws_stage_info;

/* NULL for a number past the last. */
WS_API const ws_stage_info *ws_describe_stage(ws_stage stage);

enum { WS_MAX_LOCATIONS = 32, WS_MAX_VERTEX_BUFFERS = 32, WS_MAX_TARGETS = 8 };

typedef struct ws_vertex_attribute {
    uint32_t location;
    uint32_t binding; /* which vertex buffer */
    uint32_t offset;  /* within an element of it */
    ws_format format; /* with none, there is no buffer, and the shader reads zeros */
    bool per_instance;
    uint32_t divisor;   /* with per_instance: how many instances share an element; 0 means all, as in Vulkan */
    uint32_t alignment; /* of the buffer's address and stride, if known: narrow channels are then fetched together */
} ws_vertex_attribute;

/* The pipeline state that vertex and fragment code depends on. All zeros are the defaults. */
typedef struct ws_graphics_options {
    /* A location that is not listed has 32-bit channels, at byte 16 x location of vertex buffer 0. */
    const ws_vertex_attribute *attributes;
    size_t attribute_count;
    ws_format targets[WS_MAX_TARGETS]; /* default: RGBA16F for floats, and 32-bit channels for integers */
    uint32_t unused_targets;           /* a bit for each that has no attachment */
    uint32_t samples;                  /* 1, 2, 4 or 8, at the standard positions; default 1 */
    bool sample_shading;               /* run the fragment shader for each sample, though it does not ask for that */
    bool alpha_to_coverage;
    bool multiview;    /* view N is drawn to layer N; without this, the view index is 0 */
    bool primitive_id; /* an unlinked vertex shader passes it on, for a fragment shader that reads it */
} ws_graphics_options;

/* What the last stage before the rasteriser can count for queries, in a ws_counters. */
typedef enum ws_query {
    WS_QUERY_STATISTICS, /* what RDNA2 does not count by itself of geometry, task and mesh shaders */
    WS_QUERY_GENERATED,
    WS_QUERY_WRITTEN, /* by transform feedback */
    WS_QUERY_COUNT
} ws_query;

/* The pipeline state that the stages before the rasteriser depend on. All zeros are the defaults. A layout may say
 * instead where the shader finds the first three when it runs. */
typedef struct ws_primitive_options {
    uint32_t patch_control_points;   /* default: as many as the control shader writes */
    uint32_t vertices_per_primitive; /* of the topology, for a vertex shader's transform feedback; default 3 */
    bool provoking_vertex_last;
    bool no_fragment_shader; /* so no parameter is needed. Otherwise one may be compiled apart */
    uint32_t queries;        /* a bit for each ws_query */
    bool no_points;          /* are rasterised, so their size is not needed */
    bool culls; /* a vertex or evaluation shader drops unseen triangles, if it can and that pays: see ws_layout.culling
                 */
} ws_primitive_options;

/* How many colours the blending of target 0 takes. If the shader has no output of index 1, location 1 is the second. */
typedef enum ws_blend_sources { WS_SOURCES_AS_DECLARED, WS_ONE_SOURCE, WS_TWO_SOURCES } ws_blend_sources;

/* More state that fragment code depends on. All zeros are the defaults. */
typedef struct ws_pixel_options {
    uint32_t unused_channels;          /* four bits for each target: those that are neither stored nor blended with */
    uint8_t locations[WS_MAX_TARGETS]; /* one more than the location that feeds each target; default: its own number */
    ws_blend_sources sources;
    bool alpha_to_one;
    bool smooth_lines;        /* alpha is scaled by the share of four samples that is covered */
    bool coarse_shading;      /* a fragment may be larger than a pixel */
    bool keeps_interpolation; /* `sample_shading` does not move the inputs to the samples */
} ws_pixel_options;

/* All zeros are the defaults. */
typedef struct ws_options {
    const char *target; /* default "gfx1100" */
    const char *entry;  /* default: the module's only entry point, or else "main" */
    uint32_t wave_size; /* 32, 64 or WS_ANY_WAVE_SIZE; default 64 */
    uint32_t flags;     /* ws_flag bits */
    const ws_spec *specs;
    size_t spec_count;
    uint32_t max_vgprs; /* spill to stay within this many; default: all that the workgroup size allows */
    uint32_t max_sgprs;
    const char *skip; /* optional passes to switch off, by name, separated by commas */
    ws_stage stage;   /* which entry point is meant, where several stages share its name */
    ws_graphics_options graphics;
    /* Since 0.2 */
    const struct ws_layout *layout; /* see wavesmith_driver.h; default: a block of kernel arguments */
    uint32_t robustness;            /* ws_robustness bits */
    /* `print` gets the program as text after each pass that `print_after` names, separated by commas, or after "all" */
    const char *print_after;
    void (*print)(void *user, const char *pass, const char *text);
    void *print_user;
    ws_primitive_options primitives;
    ws_pixel_options pixels;
} ws_options;

/* ---- Results ---- */

typedef enum ws_argument_kind {
    WS_ARGUMENT_BUFFER,         /* a 16-byte buffer descriptor: see ws_buffer_descriptor */
    WS_ARGUMENT_BUFFER_TABLE,   /* the 8-byte address of an array of buffer descriptors */
    WS_ARGUMENT_PUSH_CONSTANTS, /* the push constants, from their byte 0 */
    WS_ARGUMENT_GROUP_COUNT,    /* three 32-bit words: the number of workgroups in x, y and z */
    WS_ARGUMENT_IMAGE,          /* 32 bytes: see ws_image_descriptor */
    WS_ARGUMENT_IMAGE_TABLE,    /* each kind of table is the 8-byte address of an array of the kind before it */
    WS_ARGUMENT_SAMPLER,        /* 16 bytes: see ws_sampler_descriptor */
    WS_ARGUMENT_SAMPLER_TABLE,
    WS_ARGUMENT_IMAGE_AND_SAMPLER, /* 48 bytes: one descriptor after the other */
    WS_ARGUMENT_IMAGE_AND_SAMPLER_TABLE,
    WS_ARGUMENT_TEXEL_BUFFER, /* 16 bytes: see ws_texel_buffer_descriptor */
    WS_ARGUMENT_TEXEL_BUFFER_TABLE,
    WS_ARGUMENT_VERTEX_BUFFER,  /* 16 bytes: see ws_vertex_buffer_descriptor. `binding` says which */
    WS_ARGUMENT_DRAW,           /* a ws_draw_parameters */
    WS_ARGUMENT_ATTRIBUTE_RING, /* 16 bytes: see ws_attribute_ring_descriptor */
    /* An OpenCL kernel has one of these for each parameter, in order */
    WS_ARGUMENT_GLOBAL_POINTER, /* an 8-byte address */
    WS_ARGUMENT_CONSTANT_POINTER,
    WS_ARGUMENT_LOCAL_POINTER, /* a 4-byte offset in workgroup memory, past ws_statistics.lds_bytes */
    WS_ARGUMENT_VALUE,
    WS_ARGUMENT_HIDDEN, /* and last perhaps a ws_hidden_arguments */
    /* Since 0.2. The first three are buffer descriptors */
    WS_ARGUMENT_FACTOR_RING,
    WS_ARGUMENT_PATCH_RING,
    WS_ARGUMENT_FEEDBACK_BUFFER, /* `binding` says which. One of size 0 is not in use */
    WS_ARGUMENT_FEEDBACK_STATE,  /* RDNA4: the 8-byte address of a ws_feedback_state */
    WS_ARGUMENT_COUNTERS,        /* from RDNA3 on: the 8-byte address of a ws_counters */
    WS_ARGUMENT_RAY_LAUNCH,      /* a ws_ray_launch: see wavesmith_driver.h */
    WS_ARGUMENT_TASK_RINGS,      /* a ws_task_rings */
    WS_ARGUMENT_GEOMETRY_RING,   /* RDNA2: a buffer descriptor, see ws_geometry.is_legacy */
    /* Further parameters of OpenCL kernels. `written` is set unless read_only, and `storage` for read_write */
    WS_ARGUMENT_IMAGE_OBJECT,        /* the 8-byte address of a ws_image_object */
    WS_ARGUMENT_BUFFER_IMAGE_OBJECT, /* the same, for an image1d_buffer_t */
    WS_ARGUMENT_SAMPLER_OBJECT,      /* the 8-byte address of a sampler's descriptor */
    WS_ARGUMENT_PRINTF_BUFFER,       /* after the parameters: the 8-byte address of a ws_printf_buffer */
} ws_argument_kind;

enum { WS_MAX_STREAMS = 4, WS_MAX_FEEDBACK_BUFFERS = 4 };

/* Groups of waves take turns to add to `bytes`. The hardware numbers them, and `turn` is the next one's number. */
typedef struct ws_feedback_state {
    struct {
        uint32_t turn, bytes;
    } buffers[WS_MAX_FEEDBACK_BUFFERS];
} ws_feedback_state;

/* Shaders only add to these. */
typedef struct ws_counters {
    uint32_t geometry_primitives, geometry_invocations;
    uint32_t generated[WS_MAX_STREAMS], written[WS_MAX_STREAMS];
    uint32_t mesh_invocations, mesh_primitives, task_invocations;
} ws_counters;

enum { WS_MAX_PAYLOAD_BYTES = 16384 };

/* Two buffer descriptors, of rings with an entry for each task workgroup. Both have the same power of two of them.
 * A draw has 16 bytes: the three counts of mesh workgroups, and a byte that is set last, to 1 in odd laps and else 0.
 */
typedef struct ws_task_rings {
    uint32_t draws[4], payloads[4];
    /* Counted through all laps: of the first task workgroup, or of the one that launched a mesh workgroup */
    uint32_t position;
} ws_task_rings;

/* The start of what an HSA runtime appends to a kernel's arguments. */
typedef struct ws_hidden_arguments {
    uint32_t group_count[3];
    uint16_t group_size[3];
    uint16_t reserved[11];
    uint64_t global_offset[3];
    uint16_t dimensions;
} ws_hidden_arguments;

/* What the handle of an HSA image points to. */
typedef struct ws_image_object {
    uint32_t descriptor[8];               /* an image's, or in the first four a texel buffer's */
    uint32_t channel_type, channel_order; /* as hsa_ext_image.h numbers them */
    uint32_t width, reserved;
} ws_image_object;

/* Records follow it. Each is the 32-bit number of a format in the code object's metadata, and then the values. */
typedef struct ws_printf_buffer {
    uint32_t used, capacity; /* in bytes of records */
} ws_printf_buffer;

typedef struct ws_draw_parameters {
    uint32_t first_vertex; /* or an indexed draw's vertex offset. The shader adds it to the hardware's vertex id */
    uint32_t first_instance;
    uint32_t draw_index;
    uint32_t view_index;
} ws_draw_parameters;

/* In the hardware's order. A cube has six layers, and a cube array a multiple of six. */
typedef enum ws_image_type {
    WS_IMAGE_1D,
    WS_IMAGE_2D,
    WS_IMAGE_3D,
    WS_IMAGE_CUBE,
    WS_IMAGE_1D_ARRAY,
    WS_IMAGE_2D_ARRAY,
    WS_IMAGE_2D_MULTISAMPLE,
    WS_IMAGE_2D_MULTISAMPLE_ARRAY,
} ws_image_type;

/* One field of the kernel-argument segment. */
typedef struct ws_argument {
    ws_argument_kind kind;
    uint32_t offset, size;    /* in bytes */
    uint32_t set, binding;    /* of a descriptor or table */
    uint32_t count;           /* a table's declared length; 0 for a runtime array */
    bool written;             /* the shader may write the buffer or image */
    bool storage;             /* an image or texel buffer is a storage one */
    ws_image_type image_type; /* as the shader declares it */
    ws_numeric numeric;       /* of an image or texel buffer */
} ws_argument;

typedef struct ws_statistics {
    uint32_t code_bytes;
    uint32_t instructions;
    uint32_t valu, salu, vmem, smem, lds, branches, waits; /* instructions by unit; `waits` includes hints */
    uint32_t vgprs, sgprs;
    uint32_t spilled_vgprs, spilled_sgprs;
    uint32_t lds_bytes;     /* per workgroup */
    uint32_t scratch_bytes; /* per lane */
    uint32_t waves_per_simd;
} ws_statistics;

/* The hardware registers whose values depend on the shader, by AMD's names. */
typedef enum ws_register {
    WS_SPI_SHADER_PGM_RSRC1, /* the _GS one for a vertex shader, the _PS one for a fragment shader */
    WS_SPI_SHADER_PGM_RSRC2,
    /* Vertex */
    WS_VGT_SHADER_STAGES_EN,
    WS_VGT_PRIMITIVEID_EN,
    WS_SPI_VS_OUT_CONFIG,
    WS_SPI_SHADER_IDX_FORMAT,
    WS_SPI_SHADER_POS_FORMAT,
    WS_PA_CL_VS_OUT_CNTL,
    /* Fragment */
    WS_SPI_PS_INPUT_ENA,
    WS_SPI_PS_INPUT_ADDR,
    WS_SPI_PS_IN_CONTROL,
    WS_SPI_BARYC_CNTL,
    WS_SPI_SHADER_Z_FORMAT,
    WS_SPI_SHADER_COL_FORMAT,
    WS_CB_SHADER_MASK,
    WS_DB_SHADER_CONTROL,
    WS_REGISTER_COUNT
} ws_register;

/* And those that shape the groups of tessellation, geometry and mesh shaders, and transform feedback. */
typedef enum ws_group_register {
    WS_VGT_LS_HS_CONFIG,
    WS_VGT_TF_PARAM,
    WS_VGT_GS_OUT_PRIM_TYPE,
    WS_VGT_GS_MAX_VERT_OUT,
    WS_VGT_GS_INSTANCE_CNT,
    WS_GE_MAX_OUTPUT_PER_SUBGROUP,
    WS_GE_NGG_SUBGRP_CNTL,
    WS_SPI_SHADER_GS_MESHLET_DIM,
    WS_SPI_SHADER_GS_MESHLET_EXP_ALLOC,
    WS_VGT_DRAW_PAYLOAD_CNTL,
    WS_GROUP_REGISTER_COUNT
} ws_group_register;

/* Built-ins that reach the fragment shader as parameters count as further locations. */
enum {
    WS_LOCATION_DISTANCES =
        WS_MAX_LOCATIONS, /* two of them: clip distances from the first dword up, cull ones from the last down */
    WS_LOCATION_VIEWPORT = WS_LOCATION_DISTANCES + 2,
    WS_LOCATION_POINT_COORD,
    WS_LOCATION_PRIMITIVE_ID,
    WS_MAX_PARAMETERS = 32
};

/* A vector of four dwords that passes from the vertex shader to the fragment shader. */
typedef struct ws_parameter {
    uint8_t location;
    uint8_t components; /* a bit for each that is written or read */
    bool flat;          /* in a fragment shader */
} ws_parameter;

enum { WS_NO_SGPR = 0xff };

typedef enum ws_domain { WS_DOMAIN_NONE, WS_DOMAIN_ISOLINES, WS_DOMAIN_TRIANGLES, WS_DOMAIN_QUADS } ws_domain;
typedef enum ws_spacing { WS_SPACING_NONE, WS_SPACING_EQUAL, WS_SPACING_ODD, WS_SPACING_EVEN } ws_spacing;

/* Of the programs with the two tessellation stages. The modes are those of both together. */
typedef struct ws_tessellation {
    uint8_t domain, spacing; /* ws_domain, ws_spacing */
    bool counterclockwise, point_mode;
    uint8_t output_vertices;
    /* The rest is only the control shader's. These two are 0 if the layout gives them */
    uint8_t input_vertices, patches; /* of a patch, and of a group */
    uint8_t reserved;
    /* What a patch takes in LDS: for each input vertex, for each output vertex, and once. All are multiples of 16 */
    uint32_t lds_input_bytes, lds_output_bytes, lds_patch_bytes;
    uint32_t ring_output_bytes, ring_patch_bytes; /* and likewise in the patch ring */
} ws_tessellation;

/* Of the program that feeds the rasteriser. */
typedef struct ws_geometry {
    /* The most that a group may take in and give out. Zeros if it uses no LDS, and the driver chooses */
    uint32_t group_vertices, group_primitives, group_output_vertices;
    uint32_t max_vertices;     /* that one invocation emits. 0 with no geometry shader, and then NGG passes through */
    uint8_t invocations;       /* of the geometry shader, for each primitive */
    bool group_per_invocation; /* since they do not fit one group together */
    uint8_t input_vertices, output_vertices; /* of a primitive; 0 where the topology decides */
    /* RDNA2 has no NGG for transform feedback, nor for large geometry shaders after tessellation. Such a geometry
     * shader writes the geometry ring, and a further program, whose `stages` are 0, copies that to the rasteriser */
    bool is_legacy;
    bool culls; /* triangles, and then NGG does not pass through */
    uint8_t reserved[2];
    uint8_t stream_dwords[WS_MAX_STREAMS]; /* of a vertex in that ring */
} ws_geometry;

/* Of a mesh shader. Its ws_geometry has the most vertices, and those of a primitive. */
typedef struct ws_mesh {
    uint32_t workgroup_size[3];
    uint32_t lanes; /* that the hardware must start */
    uint32_t max_primitives;
    bool writes_layer, writes_viewport, writes_shading_rate; /* in the export of a primitive */
    uint8_t reserved;
} ws_mesh;

typedef struct ws_feedback {
    uint32_t strides[WS_MAX_FEEDBACK_BUFFERS]; /* in bytes; 0 for a buffer that is not written */
    uint8_t streams[WS_MAX_FEEDBACK_BUFFERS];
} ws_feedback;

/* What a fragment shader asks of the rasteriser, beyond its registers. */
typedef struct ws_fragment {
    uint32_t vertex_parameters; /* a bit for each that is read at the vertices, and not interpolated */
    bool asks_for_samples;      /* `per_sample` is its own wish, and not the options' */
    bool reads_attachments, reads_sample_mask;
    bool alpha_with_depth;     /* the alpha that gives coverage is in the depth export */
    bool reads_inner_coverage; /* the coverage input must say whether the pixel is covered whole */
    bool interlocks_samples;   /* fragments are ordered only if they share a sample */
} ws_fragment;

/* What a driver needs besides the code: see docs/graphics.md. */
typedef struct ws_graphics {
    struct {
        uint32_t address; /* in bytes; 0 if the stage does not have it */
        uint32_t value;
    } registers[WS_REGISTER_COUNT];
    uint8_t first_user_sgpr, user_sgpr_count; /* user data register N arrives in s[first_user_sgpr + N] */
    uint8_t arguments_sgpr;                   /* a pair: the address of the arguments */
    uint8_t scratch_sgpr;                     /* a pair: the address of scratch memory; or WS_NO_SGPR */
    uint8_t parameter_count;
    bool per_sample; /* the fragment shader must run once for each sample */
    bool dual_source;
    uint8_t samples;
    bool uses_attribute_ring; /* the vertex shader stores its parameters, and does not export them */
    uint8_t reserved[3];
    ws_parameter parameters[WS_MAX_PARAMETERS];
    /* The state that the code was compiled for, whether given or assumed. 0 where the shader has no use for one. */
    ws_format attribute_formats[WS_MAX_LOCATIONS], target_formats[WS_MAX_TARGETS];
    uint32_t assumed_attributes, assumed_targets; /* a bit for each that took its default */
    /* Since 0.2 */
    uint32_t stages;                    /* a bit for each ws_stage that the program runs */
    uint32_t primitive_parameter_count; /* so many of the last parameters belong to the primitive, not to a vertex */
    struct {
        uint32_t address, value;
    } group_registers[WS_GROUP_REGISTER_COUNT];
    ws_tessellation tessellation;
    ws_geometry geometry;
    ws_feedback feedback;
    ws_fragment fragment;
    ws_mesh mesh;
} ws_graphics;

typedef struct ws_shader {
    const void *elf; /* an AMDHSA code object; NULL if there is a `program` */
    size_t elf_size;
    const char *assembly; /* in LLVM's syntax; NULL unless asked for */
    const char *ir;       /* the optimised IR; NULL unless asked for */
    const char *entry;
    uint32_t wave_size;
    uint32_t workgroup_size[3]; /* zeros for a kernel that is given its size at launch */
    const ws_argument *arguments;
    size_t argument_count;
    uint32_t argument_bytes;
    ws_statistics statistics;
    ws_stage stage;
    const ws_graphics *graphics;              /* NULL for a compute shader */
    const struct ws_explanation *explanation; /* see wavesmith_explain.h; NULL unless asked for */
    /* Since 0.2 */
    const struct ws_program *program; /* see wavesmith_driver.h; NULL unless asked for */
} ws_shader;

/* ---- Compiling ---- */

typedef struct ws_compiler ws_compiler;

/* The library's own WS_VERSION. */
WS_API uint32_t ws_version(void);

/* For a caller whose structs are those of `version`. `allocator` may be NULL, for malloc. Returns NULL when out of
 * memory, or if the library is older than that version's major and minor number. */
WS_API ws_compiler *ws_compiler_create_for(uint32_t version, const ws_allocator *allocator);

/* The library's symbol of this name is for version 0.1. Source code that uses the name gets this header's version. */
WS_API ws_compiler *ws_compiler_create(const ws_allocator *allocator);
#define ws_compiler_create ws_compiler_create_for_this_header
static inline ws_compiler *ws_compiler_create(const ws_allocator *allocator)
{
    return ws_compiler_create_for(WS_VERSION, allocator);
}

WS_API void ws_compiler_destroy(ws_compiler *compiler);

/* Compiles `size` bytes of SPIR-V, in either byte order. `options` may be NULL. What `shader` points to belongs to the
 * compiler, and lasts until its next compile or its destruction. */
WS_API ws_status ws_compile(ws_compiler *compiler, const void *spirv, size_t size, const ws_options *options,
                            ws_shader *shader);

typedef struct ws_kernels {
    const void *elf; /* one AMDHSA code object with them all */
    size_t elf_size;
    const ws_shader *const *shaders; /* in the module's order, and with no `elf` of their own */
    size_t count;
} ws_kernels;

/* As ws_compile, for every kernel or compute shader of a module. It fails if any of them does. The options name no
 * entry point, stage or layout. */
WS_API ws_status ws_compile_kernels(ws_compiler *compiler, const void *spirv, size_t size, const ws_options *options,
                                    ws_kernels *kernels);

typedef struct ws_module {
    const void *spirv;
    size_t size;
    const ws_options *options; /* may be NULL */
} ws_module;

typedef struct ws_pipeline {
    const ws_shader *const *shaders; /* one for each hardware stage, in the order that they run */
    size_t count;
} ws_pipeline;

/* Compiles the stages of a graphics pipeline, given in any order, for each other: values that the next stage does not
 * read are not computed, constant and uniform ones are not passed, equal ones are passed once, and the rest are packed.
 *
 * The hardware runs a control or geometry shader in one program with the stage before it. That program has the later
 * one's `stage` and `entry`, and takes the options for its code from that one. Both must have the same wave size, and
 * layouts that agree on the SGPRs.
 *
 * Modules of ray-tracing stages give one program, as from ws_compile_rays: each closest-hit shader makes a group with
 * the last any-hit and intersection shaders, and rays recurse two deep. */
WS_API ws_status ws_compile_pipeline(ws_compiler *compiler, const ws_module *modules, size_t count,
                                     ws_pipeline *pipeline);

/* The same, for a vertex and a fragment shader. */
WS_API ws_status ws_compile_linked(ws_compiler *compiler, const ws_module *vertex, const ws_module *fragment,
                                   ws_shader *vertex_shader, ws_shader *fragment_shader);

/* Writes SPI_PS_INPUT_CNTL_n for each parameter of the fragment shader, whether the two were linked or not. */
WS_API void ws_route_parameters(const ws_graphics *vertex, const ws_graphics *fragment,
                                uint32_t controls[WS_MAX_PARAMETERS]);

/* NULL for a number past the last. */
WS_API const char *ws_register_name(ws_register which);
WS_API const char *ws_group_register_name(ws_group_register which);

/* Why the last compile failed. */
WS_API const char *ws_error_message(const ws_compiler *compiler);

/* ---- Descriptors. Each gives WS_ERROR_OPTION for what the hardware cannot describe ---- */

/* Writes the bounds-checked descriptor of `size` bytes at a GPU address. `target` may be NULL, for the default. */
WS_API ws_status ws_buffer_descriptor(const char *target, uint64_t address, uint32_t size, uint32_t descriptor[4]);

WS_API ws_status ws_texel_buffer_descriptor(const char *target, uint64_t address, ws_format format, uint32_t texels,
                                            uint32_t descriptor[4]);

/* Of `count` elements, `stride` bytes apart. */
WS_API ws_status ws_vertex_buffer_descriptor(const char *target, uint64_t address, uint32_t stride, uint32_t count,
                                             uint32_t descriptor[4]);

/* For a vertex shader with this ws_graphics.parameter_count. */
WS_API ws_status ws_attribute_ring_descriptor(const char *target, uint64_t address, uint32_t size,
                                              uint32_t parameter_count, uint32_t descriptor[4]);

/* As VkComponentSwizzle. */
typedef enum ws_swizzle {
    WS_SWIZZLE_IDENTITY,
    WS_SWIZZLE_ZERO,
    WS_SWIZZLE_ONE,
    WS_SWIZZLE_R,
    WS_SWIZZLE_G,
    WS_SWIZZLE_B,
    WS_SWIZZLE_A,
} ws_swizzle;

/* An image and the view of it. A size or count of 0 means 1. */
typedef struct ws_image {
    uint64_t address; /* a multiple of 256 */
    ws_image_type type;
    ws_format format;
    uint32_t width, height;
    uint32_t depth; /* or the number of layers */
    uint32_t levels, samples;
    uint32_t tiling;                 /* the hardware's swizzle mode; 0 is linear */
    uint32_t base_level, base_layer; /* the view runs from these to the last */
    ws_swizzle swizzle[4];
    bool storage; /* for a storage image, which sees a cube as its layers */
} ws_image;

WS_API ws_status ws_image_descriptor(const char *target, const ws_image *image, uint32_t descriptor[8]);

/* A texel of one level of a linear image is at offset + z * layer_pitch + y * row_pitch + x * its size.
 * Its samples lie one after another. Only the simulator takes a linear image with several samples. */
typedef struct ws_level_layout {
    uint64_t offset, row_pitch, layer_pitch;
    uint64_t image_bytes; /* of all levels and layers */
} ws_level_layout;

WS_API ws_status ws_linear_layout(const char *target, const ws_image *image, uint32_t level, ws_level_layout *layout);

/* These four are numbered as Vulkan's are. */
typedef enum ws_filter { WS_FILTER_NEAREST, WS_FILTER_LINEAR } ws_filter;
typedef enum ws_wrap { WS_WRAP_REPEAT, WS_WRAP_MIRROR, WS_WRAP_EDGE, WS_WRAP_BORDER, WS_WRAP_MIRROR_ONCE } ws_wrap;
typedef enum ws_reduction { WS_REDUCTION_AVERAGE, WS_REDUCTION_MIN, WS_REDUCTION_MAX } ws_reduction;
typedef enum ws_compare {
    WS_COMPARE_NEVER,
    WS_COMPARE_LESS,
    WS_COMPARE_EQUAL,
    WS_COMPARE_LESS_OR_EQUAL,
    WS_COMPARE_GREATER,
    WS_COMPARE_NOT_EQUAL,
    WS_COMPARE_GREATER_OR_EQUAL,
    WS_COMPARE_ALWAYS,
} ws_compare;

typedef enum ws_border { WS_BORDER_TRANSPARENT_BLACK, WS_BORDER_OPAQUE_BLACK, WS_BORDER_WHITE } ws_border;

typedef struct ws_sampler {
    ws_filter mag_filter, min_filter, mip_filter;
    ws_wrap wrap[3];
    ws_border border;
    ws_compare compare; /* used by the instructions that take a depth reference */
    ws_reduction reduction;
    float lod_bias, min_lod, max_lod; /* a max_lod of 0 keeps to the first level, as in Vulkan */
    uint32_t max_anisotropy;          /* up to 16; 0 or 1 is none */
    bool unnormalized;
} ws_sampler;

WS_API ws_status ws_sampler_descriptor(const char *target, const ws_sampler *sampler, uint32_t descriptor[4]);

#ifdef __cplusplus
}
#endif

#endif
