/* The back half of a draw under way. Primitives are clipped, set up as convex shapes and scanned into quads, in order
 * and on one thread. The quads wait in a batch, whose pixel waves run on all threads. Each wave merges its own pixels
 * into the frame, after those earlier waves that share a place with it. */
#pragma once

#include "sim/draw.h"
#include "sim/graphics/primitive.h"

enum {
    SUBPIXELS = 256,
    LARGEST_FRAME = (1 << 16) - 4,
    BATCH_QUADS = 1 << 14,
    BATCH_FACETS = 1 << 12,
    PLACE_BUCKETS = 1 << 14,
    MAX_HARDWARE_STAGES = 8,
};

/* ---- Primitives on the screen ---- */

/* A value that is linear on the screen. */
typedef struct Plane {
    double x, y, constant;
} Plane;

static inline double plane_at(Plane plane, double x, double y)
{
    return plane.x * x + plane.y * y + plane.constant;
}

/* I and J are the weights of a facet's second and third vertex. */
enum { PLANE_I_OVER_W, PLANE_J_OVER_W, PLANE_ONE_OVER_W, PLANE_LINEAR_I, PLANE_LINEAR_J, PLANE_Z, PLANE_COUNT };

/* A primitive, or a piece of one, as its pixels see it. */
typedef struct Facet {
    PrimitiveKind kind;
    const Vertex *vertices[3], *own; /* a triangle's are rotated so that the first provokes */
    uint8_t provoking;               /* which of them that is */
    uint8_t first_exported;          /* and which was the primitive's first */
    uint8_t rate;                    /* before the rate image */
    bool is_front;
    uint32_t layer;
    const sim_viewport_transform *viewport;
    Plane planes[PLANE_COUNT];
} Facet;

typedef struct ScreenCorner {
    int64_t at[2]; /* in subpixels */
    double values[PLANE_COUNT];
} ScreenCorner;

/* A point is inside where x * its x + y * its y + constant > 0, or is 0 and the edge owns ties. In subpixels. */
typedef struct Edge {
    int64_t x, y, constant;
    bool owns_ties;
} Edge;

/* What a facet covers. */
typedef struct Shape {
    Edge edges[4];
    unsigned edge_count;
    int64_t low[2], high[2];
    bool is_stippled;
    int64_t stipple[3]; /* a pixel's place in the pattern is its x and y times the first two, plus the third */
} Shape;

/* ---- Quads ---- */

/* The bits of a shading rate that the hardware has. */
enum { RATE_TALL = 1, RATE_WIDE = 4 };

/* A byte for each of 2 x 2 pixels, with a bit for each sample. */
typedef uint32_t SampleBits;
enum { EACH_PIXEL = 0x01010101 };

/* Four invocations, each for a fragment of 1, 2 or 4 pixels. */
typedef struct Quad {
    SampleBits samples[QUAD]; /* of the frame, that each decides; none for a helper, or once it is discarded */
    uint8_t coverage[QUAD];   /* as the shader sees it */
    uint8_t inner_coverage;   /* a bit for each lane, if the draw asks for it */
    uint16_t x, y;
    uint16_t facet;
    uint16_t previous; /* 1 + the batch's latest earlier quad that may share a pixel with it; or 0 */
    uint8_t sample;    /* when shading runs for several */
    uint8_t rate;
} Quad;

/* The x or y of the first pixel of an invocation's fragment. */
static inline uint32_t fragment_start(const Quad *quad, size_t lane, unsigned axis)
{
    if (axis)
        return quad->y + ((uint32_t)(lane / 2 % 2) << (quad->rate & RATE_TALL ? 1 : 0));
    return quad->x + ((uint32_t)(lane % 2) << (quad->rate & RATE_WIDE ? 1 : 0));
}

typedef struct PixelBatch {
    Quad quads[BATCH_QUADS];
    Facet facets[BATCH_FACETS];
    atomic_bool merged[BATCH_QUADS / (HALF_ROW / QUAD)]; /* for each wave */
    uint16_t latest[PLACE_BUCKETS];                      /* by a hash of its place, 1 + the latest quad there */
} PixelBatch;

/* ---- The frame ---- */

typedef struct Surface {
    uint8_t *host; /* of the image's address; NULL if there is none */
    Image image;
} Surface;

/* Where the first samples of 2 x 2 pixels lie, from the surface's start. A pixel's other samples follow its first. */
static inline void locate_pixels(const Surface *surface, uint32_t x, uint32_t y, uint32_t layer, uint64_t offsets[QUAD])
{
    const Image *image = &surface->image;
    const Level *level = image->layout;
    AxisOffset left = axis_offset(image, level, 0, x), right = axis_offset(image, level, 0, x + 1);
    AxisOffset top = axis_offset(image, level, 1, y), bottom = axis_offset(image, level, 1, y + 1);
    AxisOffset slice = axis_offset(image, level, 2, layer);
    offsets[0] = element_offset(image, level, left, top, slice);
    offsets[1] = element_offset(image, level, right, top, slice);
    offsets[2] = element_offset(image, level, left, bottom, slice);
    offsets[3] = element_offset(image, level, right, bottom, slice);
}

static inline uint8_t *surface_pixel(const Surface *surface, uint32_t x, uint32_t y, uint32_t layer)
{
    uint64_t offsets[QUAD];
    locate_pixels(surface, x, y, layer, offsets);
    return surface->host + offsets[0];
}

/* When the depth and stencil tests run. */
typedef enum TestOrder {
    TESTS_EARLY,
    TESTS_LATE,
    TESTS_TWICE, /* late, and early to drop what cannot pass then */
} TestOrder;

/* All the batches of one hardware stage. */
typedef struct StageTotal {
    Stage stage;
    sim_dispatch dispatch;
    sim_result result;
} StageTotal;

typedef struct Pipeline {
    Drawing drawing; /* first, for pipeline_of */
    const sim_draw *draw;
    struct BugChecker *checker; /* the device's */

    Surface colours[SIM_MAX_TARGETS], depth, stencil, rates;
    sim_box box;
    uint32_t layers, samples;

    bool runs_shader, has_second_source, may_be_coarse;
    TestOrder test_order;
    uint32_t wave_quads;

    int64_t stipple_count; /* the pixels of the line strip so far */
    PixelBatch *batch;     /* NULL until there is a quad */
    uint32_t quad_count, facet_count;

    StageTotal totals[MAX_HARDWARE_STAGES];
    uint32_t total_count;
} Pipeline;

static inline Pipeline *pipeline_of(Drawing *drawing)
{
    return (Pipeline *)drawing;
}

/* Where a sample of the rasteriser lies in the pixel (x, y), from 0 to 1. */
static inline double sample_offset(const Pipeline *pipeline, uint32_t x, uint32_t y, uint64_t sample, unsigned axis)
{
    return pipeline->draw->multisampling.positions[x % 2 + y % 2 * 2][sample][axis] / 16.0;
}

/* ---- Registers' fields: a shift and a width ---- */

#define DB_EXPORTS_DEPTH 0, 1
#define DB_EXPORTS_STENCIL 1, 1
#define DB_PREFERS_EARLY_TESTS 4, 1
#define DB_KILLS 6, 1
#define DB_DEPTH_EXPORT_HAS_ALPHA 7, 1
#define DB_EXPORTS_MASK 8, 1
#define DB_RUNS_WHEN_HIDDEN 9, 1
#define DB_RUNS_WITHOUT_OUTPUTS 10, 1
#define DB_TESTS_FIRST 12, 1
#define DB_ORDERS_PIXELS 16, 1
#define DB_COVERAGE_AFTER_TESTS 23, 1
#define CONTROL_WAVE32 15, 1

/* ---- Exports ---- */

typedef enum ExportFormat {
    EXPORT_NOTHING,
    EXPORT_R32,
    EXPORT_RG32,
    EXPORT_RA32,
    EXPORT_HALF,
    EXPORT_UNORM16,
    EXPORT_SNORM16,
    EXPORT_UINT16,
    EXPORT_SINT16,
    EXPORT_RGBA32,
} ExportFormat;

/* Of a colour export, or of the depth export. */
static inline ExportFormat export_format(const sim_draw *draw, unsigned target)
{
    return target == EXPORT_DEPTH ? field_of(draw->spi_shader_z_format, 0, 4)
                                  : field_of(draw->spi_shader_col_format, 4 * target, 4);
}

static inline bool is_packed_export(ExportFormat format)
{
    return format >= EXPORT_HALF && format <= EXPORT_SINT16;
}

/* Four channels or dwords, for each lane of a wave. */
typedef struct Rows {
    uint32_t of[4][ROW];
} Rows;

/* Lanes are converted in whole steps of this many. */
enum { LANE_STEP = 8 };

typedef struct LaneRange {
    size_t first, end;
} LaneRange;

#define FOR_LANES(lane, range) for (size_t lane = (range).first; (lane) < (range).end; (lane)++)

/* The quads of one wave, and what it has exported for them. */
typedef struct PixelWave {
    const Pipeline *pipeline;
    Quad *quads;
    uint32_t first_quad; /* their place in the batch */
    size_t lanes;        /* that have a quad */
    Rows exports[EXPORT_DEPTH + 1];
} PixelWave;

static inline const Facet *facet_of(const PixelWave *wave, size_t lane)
{
    return &wave->pipeline->batch->facets[wave->quads[lane / QUAD].facet];
}

/* ---- The steps, in order. Those that return false have set the result's fault ---- */

/* Each makes the shape and the planes of a facet, and scans it. The bias is added to the corners' depth. */
bool sim_draw_point(Pipeline *pipeline, Facet *facet, const ScreenCorner *centre, double size, double bias);
bool sim_draw_line(Pipeline *pipeline, Facet *facet, const ScreenCorner ends[2], double bias);
bool sim_draw_triangle(Pipeline *pipeline, Facet *facet, const ScreenCorner corners[3], double bias);
bool sim_draw_rectangle(Pipeline *pipeline, Facet *facet, const ScreenCorner corners[3]);

/* Twice a triangle's area in subpixels. It is positive if the corners go clockwise, with y downwards. */
int64_t sim_signed_area(const ScreenCorner *a, const ScreenCorner *b, const ScreenCorner *c);

/* Of a point, a line or a triangle with this many corners. */
double sim_depth_bias(const sim_rasterizer *state, bool is_front, const ScreenCorner *corners, unsigned count);

/* The result has only the bits that the hardware has. */
uint8_t sim_combine_rates(sim_rate_combiner how, uint32_t a, uint32_t b);

bool sim_scan(Pipeline *pipeline, const Facet *facet, const Shape *shape);

/* Adds a quad to the batch, which is shaded first if it is full. `*is_stored` says whether the batch has the facet. */
bool sim_queue_quad(Pipeline *pipeline, const Facet *facet, bool *is_stored, Quad quad);

/* How many parameters the pixel shader has. */
unsigned sim_pixel_parameter_count(const Pipeline *pipeline);
bool sim_check_pixel_inputs(const Pipeline *pipeline);

/* Sets a pixel wave's registers, and its parameters in LDS from `lds_offset` on. */
void sim_set_pixel_inputs(Wave *wave, const PixelWave *pixels, uint32_t lds_offset);

TestOrder sim_test_order(const sim_draw *draw);

/* The tests that come before the shader, on the 2 x 2 pixels at (x, y). Returns the samples that pass. */
SampleBits sim_test_early(const Pipeline *pipeline, const Facet *facet, uint32_t x, uint32_t y, SampleBits samples);

/* Applies the exports that decide coverage, and then any late tests. Returns how many samples pass those. */
uint64_t sim_test_late(PixelWave *wave);

void sim_merge_colours(PixelWave *wave);
void sim_resolve_pixel(const Pipeline *pipeline, uint32_t x, uint32_t y, uint32_t layer);

/* ---- Rows of texels ---- */

/* Turns an export's dwords into four channels of 32 bits. */
void sim_unpack_export(ExportFormat format, Rows *rows, size_t lanes);

/* Between the shader's channels and the dwords of a surface's texels. */
void sim_encode_rows(const Surface *surface, const Rows *channels, Rows *words, LaneRange lanes);
void sim_decode_rows(const Surface *surface, const Rows *words, Rows *channels, LaneRange lanes);

/* The bits of a texel that hold these of the shader's channels. */
Texel sim_channel_bits(const Surface *surface, unsigned channels);

/* Writes the log's lines. Returns `succeeded`, unless that fails. */
bool sim_log_stages(Pipeline *pipeline, bool succeeded);
