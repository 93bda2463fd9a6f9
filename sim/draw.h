/* Draws on the simulator: the fixed-function hardware from primitives to the frame, around a pixel shader.
 *
 * What depends on the shaders is given as the registers that a driver programs. The rest is given in plain terms, with
 * the hardware's numbers for each choice. presets.h fills it in for simple draws. */
#ifndef SIM_DRAW_H
#define SIM_DRAW_H

#include "sim/geometry.h"

enum { SIM_MAX_TARGETS = 8, SIM_MAX_VIEWPORTS = 16, SIM_MAX_SAMPLES = 8, SIM_DISCARD_RECTANGLES = 4 };

/* What differs between a triangle's faces is in arrays of two. Points and lines show their front. */
enum { SIM_BACK, SIM_FRONT };

/* From `first` up to `end`, in pixels. */
typedef struct sim_box {
    uint32_t first[2], end[2];
} sim_box;

/* ---- Clipping ---- */

typedef struct sim_viewport_transform {
    float scale[3], offset[3];
    float min_depth, max_depth; /* infinite if depth is not clamped */
    sim_box scissor;
} sim_viewport_transform;

typedef struct sim_clipper {
    bool discards_all;
    bool depth_starts_at_minus_w, ignores_near, ignores_far;
    /* For x and y, as multiples of w. Primitives are cut at the first, and dropped if wholly beyond the second. */
    float guard_band[2], discard_band[2];
    sim_viewport_transform viewports[SIM_MAX_VIEWPORTS];
} sim_clipper;

/* ---- Rasterisation ---- */

typedef enum sim_polygon_mode { SIM_POLYGON_POINTS, SIM_POLYGON_LINES, SIM_POLYGON_FILL } sim_polygon_mode;

typedef struct sim_face {
    bool is_culled;
    sim_polygon_mode mode;
    bool has_bias;
    float bias_slope, bias_units;
} sim_face;

typedef enum sim_conservative { SIM_EXACT_COVERAGE, SIM_OVERESTIMATE, SIM_UNDERESTIMATE } sim_conservative;

typedef struct sim_rasterizer {
    sim_face faces[2];
    bool front_is_clockwise, last_vertex_provokes;

    bool biases_points_and_lines;
    float bias_clamp;
    int bias_exponent;  /* the logarithm of a unit */
    bool bias_is_float; /* the exponent of the primitive's greatest depth adds to that */

    float point_size, min_point_size, max_point_size;
    float line_width;
    bool has_square_ends;    /* a line is a rectangle, and not a parallelogram */
    uint32_t stipple_factor; /* 0 without stipple */
    uint16_t stipple_pattern;

    sim_conservative conservative;
    sim_box discard_rectangles[SIM_DISCARD_RECTANGLES];
    uint16_t discard_rule; /* bit N drops a pixel that lies in just those rectangles which N's bits name */
} sim_rasterizer;

typedef struct sim_multisampling {
    /* If the frame has another number of samples, a pixel with any coverage covers them all. */
    uint32_t samples;
    uint32_t invocations; /* of the shader, for a pixel */
    /* For each pixel of a quad. Positions are in sixteenths, from its top left corner. */
    uint8_t positions[4][SIM_MAX_SAMPLES][2], masks[4];
    uint8_t centroid_order[SIM_MAX_SAMPLES];
    bool alpha_to_coverage;
    bool shows_inner_coverage; /* the coverage input is 1 if the primitive covers the whole fragment, and else 0 */
} sim_multisampling;

typedef enum sim_rate_combiner {
    SIM_RATE_KEEP,
    SIM_RATE_REPLACE,
    SIM_RATE_MIN,
    SIM_RATE_MAX,
    SIM_RATE_SUM,
} sim_rate_combiner;

/* A rate is the logarithms of a fragment's width and height, as width << 2 | height. The draw's rate is combined with
 * the vertex's, the primitive's, the image's and the override, in that order. */
typedef struct sim_shading_rates {
    uint32_t draw, override;
    sim_rate_combiner by_vertex, by_primitive, by_image, by_override;
} sim_shading_rates;

/* ---- Depth and stencil. In a comparison, bit 0 accepts less, bit 1 equal, and bit 2 greater ---- */

typedef enum sim_stencil_op {
    SIM_STENCIL_KEEP,
    SIM_STENCIL_ZERO,
    SIM_STENCIL_ONES,
    SIM_STENCIL_REFERENCE,
    SIM_STENCIL_OPERAND,
    SIM_STENCIL_ADD_CLAMP,
    SIM_STENCIL_SUBTRACT_CLAMP,
    SIM_STENCIL_INVERT,
    SIM_STENCIL_ADD_WRAP,
    SIM_STENCIL_SUBTRACT_WRAP,
    SIM_STENCIL_OP_COUNT,
} sim_stencil_op;

typedef struct sim_stencil {
    uint32_t compare;
    sim_stencil_op on_fail, on_pass, on_depth_fail;
    uint8_t reference, operand, read_mask, write_mask;
} sim_stencil;

/* Each test runs if the frame has its image. */
typedef struct sim_depth_tests {
    uint32_t compare;
    bool writes, has_bounds;
    float bounds[2];
    sim_stencil stencil[2];
    bool counts_samples;
} sim_depth_tests;

/* ---- Colours ---- */

/* Each that is not named is one minus the one before. */
typedef enum sim_blend_factor {
    SIM_FACTOR_ZERO,
    SIM_FACTOR_ONE,
    SIM_FACTOR_SOURCE,
    SIM_FACTOR_SOURCE_ALPHA = 4,
    SIM_FACTOR_OLD_ALPHA = 6,
    SIM_FACTOR_OLD = 8,
    SIM_FACTOR_SATURATED_ALPHA = 10,
    SIM_FACTOR_CONSTANT,
    SIM_FACTOR_SECOND = 13,
    SIM_FACTOR_SECOND_ALPHA = 15,
    SIM_FACTOR_CONSTANT_ALPHA = 17,
    SIM_FACTOR_COUNT = 19,
} sim_blend_factor;

typedef enum sim_blend_op {
    SIM_BLEND_SUM,
    SIM_BLEND_SOURCE_MINUS_OLD,
    SIM_BLEND_MIN,
    SIM_BLEND_MAX,
    SIM_BLEND_OLD_MINUS_SOURCE,
} sim_blend_op;

typedef struct sim_blend_equation {
    sim_blend_factor source, old;
    sim_blend_op op;
} sim_blend_equation;

/* Bit (2 x a bit of the source + that of the old texel) of a logic operation is the result. */
enum { SIM_LOGIC_COPY = 12 };

typedef struct sim_colour_output {
    uint8_t channels; /* a bit for each that is written */
    uint8_t logic_op;
    bool blends, old_alpha_is_one;
    sim_blend_equation colour, alpha;
} sim_colour_output;

typedef struct sim_colour_outputs {
    sim_colour_output targets[SIM_MAX_TARGETS];
    float constant[4];
    bool resolves; /* in place of shading, each covered pixel of target 0 is averaged into target 1 */
} sim_colour_outputs;

/* ---- The frame ---- */

/* Image descriptors, of all zeros where there is none. The frame is what the targets and the box have in common. */
typedef struct sim_frame {
    uint32_t colours[SIM_MAX_TARGETS][8], depth[8], stencil[8];
    uint32_t rates[8]; /* a byte for each 8 x 8 pixels */
    sim_box box;
    uint32_t depth_samples; /* of a depth or stencil buffer, even one that no test reads; or 0 */
} sim_frame;

/* A colour target, as the colour block's registers give it. */
typedef struct sim_target {
    uint64_t address;
    uint8_t channel_bits[4]; /* from the lowest; 0 past the last */
    uint32_t number_type;    /* unorm, snorm, uscaled, sscaled, uint, sint, float or sRGB, from 0 */
    uint32_t selectors, swizzle_mode;
    uint32_t width, height, first_layer, last_layer, level, top_level, log2_samples;
    bool is_volume;
} sim_target;

/* Writes its image descriptor. False if there is no such format. */
bool sim_describe_target(const char *target_name, const sim_target *target, uint32_t words[8]);

/* ---- Draws ---- */

typedef struct sim_draw {
    sim_options options;
    sim_counters *counters; /* added to; may be NULL */

    /* With no vertex code, one triangle covers the frame, and its parameter 0 runs from (0, 0, 0, 1) at the top left
     * to (1, 1, 0, 1) at the bottom right. */
    sim_geometry geometry;
    sim_shader pixel; /* it runs only if the registers give it an effect */

    /* The registers, by AMD's names. */
    uint32_t spi_ps_input_ena, spi_ps_input_addr, spi_ps_in_control, spi_baryc_cntl;
    uint32_t spi_ps_input_cntl[SIM_MAX_PARAMETERS];
    uint32_t spi_shader_z_format, spi_shader_col_format, cb_shader_mask, db_shader_control;

    sim_clipper clipper;
    sim_rasterizer rasterizer;
    sim_multisampling multisampling;
    sim_shading_rates rates;
    sim_depth_tests tests;
    sim_colour_outputs outputs;
    sim_frame frame;
} sim_draw;

/* Returns false after a fault. The result adds up all stages, and has the last one's occupancy.
 * If WAVESMITH_SIM_LOG names a file, appends one JSON line for each stage that ran. */
bool sim_run_draw(sim_device *device, const sim_draw *draw, sim_result *result);

/* Adds the counts of `part` to `total`, and takes its fault and occupancy. */
void sim_add_result(sim_result *total, const sim_result *part);

/* Converts packed texels between the formats of two image descriptors. False if one is not valid. */
bool sim_convert_texels(const char *target, const uint32_t from[8], const void *source, const uint32_t to[8],
                        void *destination, size_t count);

#endif
