/* Scan conversion by edge functions (Pineda, "A Parallel Algorithm for Polygon Rasterization", 1988), in exact
 * integers. It visits tiles of 8 x 8 pixels in rows, and makes a quad of each 2 x 2 fragments that pass the early
 * tests. */
#include "sim/graphics/pipeline.h"

enum { X, Y, TILE = 8 };

/* An edge's function at the top left corner of a pixel, and what each sample of the 2 x 2 pixels there adds to it. */
typedef struct ScanEdge {
    int64_t step[2], constant;
    int64_t least, most;
    int64_t offsets[QUAD][SIM_MAX_SAMPLES];
} ScanEdge;

typedef struct Scan {
    Pipeline *pipeline;
    const sim_draw *draw;
    const Facet *facet;
    const Shape *shape;
    sim_box box;
    uint32_t samples;
    SampleBits all_samples, sample_mask;
    bool facet_is_stored;
    ScanEdge edges[4];
} Scan;

uint8_t sim_combine_rates(sim_rate_combiner how, uint32_t a, uint32_t b)
{
    uint32_t first = (a & 12 ? RATE_WIDE : 0) | (a & 3 ? RATE_TALL : 0);
    uint32_t second = (b & 12 ? RATE_WIDE : 0) | (b & 3 ? RATE_TALL : 0);
    switch (how) {
    case SIM_RATE_KEEP: return (uint8_t)first;
    case SIM_RATE_REPLACE: return (uint8_t)second;
    case SIM_RATE_MIN: return (uint8_t)(first & second);
    default: return (uint8_t)(first | second);
    }
}

/* ---- Coverage ---- */

/* A conservative test takes the pixel's innermost or outermost corner for every sample. A corner on the edge counts
 * only for an overestimate. */
static int64_t offset_of(const Scan *scan, const Edge *edge, unsigned pixel, unsigned sample)
{
    const uint8_t *position = scan->draw->multisampling.positions[pixel][sample];
    int64_t corner = (edge->x * (pixel % 2) + edge->y * (pixel / 2)) * SUBPIXELS;
    switch (scan->draw->rasterizer.conservative) {
    case SIM_OVERESTIMATE: return corner + (MAX(edge->x, 0) + MAX(edge->y, 0)) * SUBPIXELS + 1;
    case SIM_UNDERESTIMATE: return corner + (MIN(edge->x, 0) + MIN(edge->y, 0)) * SUBPIXELS;
    default: return corner + (edge->x * position[X] + edge->y * position[Y]) * (SUBPIXELS / 16) + edge->owns_ties;
    }
}

static void prepare_edge(const Scan *scan, const Edge *edge, ScanEdge *prepared)
{
    prepared->step[X] = edge->x * SUBPIXELS;
    prepared->step[Y] = edge->y * SUBPIXELS;
    prepared->constant = edge->constant;
    prepared->least = INT64_MAX;
    prepared->most = INT64_MIN;
    for (unsigned pixel = 0; pixel < QUAD; pixel++) {
        for (unsigned sample = 0; sample < scan->samples; sample++) {
            int64_t offset = prepared->offsets[pixel][sample] = offset_of(scan, edge, pixel, sample);
            prepared->least = MIN(prepared->least, offset);
            prepared->most = MAX(prepared->most, offset);
        }
    }
}

static bool box_holds(const sim_box *box, uint32_t x, uint32_t y)
{
    return x >= box->first[X] && x < box->end[X] && y >= box->first[Y] && y < box->end[Y];
}

/* The tests that take or leave a whole pixel. */
static bool keeps_pixel(const Scan *scan, uint32_t x, uint32_t y)
{
    const sim_rasterizer *state = &scan->draw->rasterizer;
    unsigned rectangles = 0;
    for (unsigned i = 0; state->discard_rule && i < SIM_DISCARD_RECTANGLES; i++)
        rectangles |= (unsigned)box_holds(&state->discard_rectangles[i], x, y) << i;
    if (!box_holds(&scan->box, x, y) || state->discard_rule >> rectangles & 1)
        return false;
    if (!scan->shape->is_stippled)
        return true;
    const int64_t *stipple = scan->shape->stipple;
    int64_t count = MAX(stipple[X] * x + stipple[Y] * y + stipple[2], 0);
    return state->stipple_pattern >> count / state->stipple_factor % 16 & 1;
}

/* Of the 2 x 2 pixels at (x, y), in the rasteriser's samples. */
static SampleBits coverage_at(const Scan *scan, uint32_t x, uint32_t y)
{
    SampleBits covered = scan->all_samples;
    for (const ScanEdge *edge = scan->edges; edge < scan->edges + scan->shape->edge_count; edge++) {
        int64_t value = edge->step[X] * x + edge->step[Y] * y + edge->constant;
        if (value + edge->least > 0)
            continue;
        if (value + edge->most <= 0)
            return 0;
        for (unsigned pixel = 0; pixel < QUAD; pixel++)
            for (unsigned sample = 0; sample < scan->samples; sample++)
                covered &= ~((SampleBits)(value + edge->offsets[pixel][sample] <= 0) << (8 * pixel + sample));
    }
    bool is_plain = box_holds(&scan->box, x, y) && box_holds(&scan->box, x + 1, y + 1) &&
                    !scan->draw->rasterizer.discard_rule && !scan->shape->is_stippled;
    for (unsigned pixel = 0; !is_plain && pixel < QUAD; pixel++)
        if (!keeps_pixel(scan, x + pixel % 2, y + pixel / 2))
            covered &= ~(UINT32_C(0xff) << 8 * pixel);
    return covered;
}

/* Which of the quad's fragments lie wholly within the shape, by the innermost corner of each. */
static uint8_t inner_coverage(const Scan *scan, uint32_t x, uint32_t y, uint32_t width, uint32_t height)
{
    if (!scan->draw->multisampling.shows_inner_coverage)
        return 0;
    unsigned lanes = (1 << QUAD) - 1;
    for (const ScanEdge *edge = scan->edges; edge < scan->edges + scan->shape->edge_count; edge++) {
        int64_t across = edge->step[X] * width, down = edge->step[Y] * height;
        int64_t first = edge->step[X] * x + edge->step[Y] * y + edge->constant + MIN(across, 0) + MIN(down, 0);
        for (unsigned lane = 0; lane < QUAD; lane++)
            if (first + across * (lane % 2) + down * (lane / 2) <= 0)
                lanes &= ~(1U << lane);
    }
    return (uint8_t)lanes;
}

/* ---- Quads ---- */

static uint8_t of_pixel(SampleBits bits, uint64_t pixel)
{
    return (uint8_t)(bits >> 8 * pixel);
}

/* The frame's samples that a coverage stands for. */
static SampleBits frame_samples(const Scan *scan, SampleBits covered)
{
    uint32_t samples = scan->pipeline->samples;
    if (scan->samples == samples)
        return covered & scan->sample_mask;
    SampleBits spread = 0, seen = samples > scan->samples ? covered : covered & scan->sample_mask;
    for (unsigned pixel = 0; pixel < QUAD; pixel++)
        spread |= of_pixel(seen, pixel) ? (SampleBits)low_bits(samples) << 8 * pixel : 0;
    return samples > scan->samples ? spread & scan->sample_mask : spread;
}

/* Returns the samples of the 2 x 2 pixels at (x, y) that go on to the shader, and the coverage that it sees. */
static SampleBits test_pixels(const Scan *scan, uint32_t x, uint32_t y, SampleBits *coverage)
{
    const Pipeline *pipeline = scan->pipeline;
    SampleBits covered = coverage_at(scan, x, y), samples = covered ? frame_samples(scan, covered) : 0;
    if (samples && pipeline->test_order != TESTS_LATE)
        samples = sim_test_early(pipeline, scan->facet, x, y, samples);
    bool shows_tests = field_of(scan->draw->db_shader_control, DB_COVERAGE_AFTER_TESTS);
    *coverage = covered & (shows_tests && scan->samples == pipeline->samples ? samples : scan->sample_mask);
    return samples;
}

/* With N invocations for a pixel, each decides every Nth sample. */
static bool add_fine_quads(Scan *scan, uint32_t x, uint32_t y)
{
    Pipeline *pipeline = scan->pipeline;
    SampleBits coverage, samples = test_pixels(scan, x, y, &coverage);
    for (unsigned pixel = 0; scan->draw->outputs.resolves && pixel < QUAD; pixel++)
        if (of_pixel(samples, pixel))
            sim_resolve_pixel(pipeline, x + pixel % 2, y + pixel / 2, scan->facet->layer);
    if (!samples || !pipeline->runs_shader)
        return true;
    uint32_t invocations = scan->draw->multisampling.invocations;
    SampleBits every_nth = UINT32_MAX / (uint32_t)low_bits(invocations);
    for (uint32_t sample = 0; sample < invocations; sample++) {
        SampleBits own = samples & every_nth << sample;
        Quad quad = {.x = (uint16_t)x, .y = (uint16_t)y, .sample = (uint8_t)sample};
        quad.inner_coverage = inner_coverage(scan, x, y, 1, 1);
        for (unsigned pixel = 0; pixel < QUAD; pixel++) {
            quad.samples[pixel] = of_pixel(own, pixel);
            quad.coverage[pixel] = of_pixel(coverage, pixel);
        }
        if (own && !sim_queue_quad(pipeline, scan->facet, &scan->facet_is_stored, quad))
            return false;
    }
    return true;
}

static bool add_coarse_quad(Scan *scan, uint32_t x, uint32_t y, uint8_t rate)
{
    Quad quad = {.x = (uint16_t)x, .y = (uint16_t)y, .rate = rate};
    unsigned width = rate & RATE_WIDE ? 2 : 1, height = rate & RATE_TALL ? 2 : 1;
    quad.inner_coverage = inner_coverage(scan, x, y, width, height);
    SampleBits any = 0;
    for (unsigned top = 0; top < 2 * height; top += 2) {
        for (unsigned left = 0; left < 2 * width; left += 2) {
            SampleBits coverage, samples = test_pixels(scan, x + left, y + top, &coverage);
            any |= samples;
            for (unsigned pixel = 0; samples && pixel < QUAD; pixel++) {
                unsigned column = left + pixel % 2, row = top + pixel / 2, lane = column / width + row / height * 2;
                quad.samples[lane] |= (SampleBits)of_pixel(samples, pixel) << 8 * (column % width + row % height * 2);
                quad.coverage[lane] |= of_pixel(coverage, pixel);
            }
        }
    }
    return !any || sim_queue_quad(scan->pipeline, scan->facet, &scan->facet_is_stored, quad);
}

/* ---- Tiles ---- */

static uint8_t rate_of_tile(const Scan *scan, uint32_t x, uint32_t y)
{
    const Surface *surface = &scan->pipeline->rates;
    const sim_shading_rates *rates = &scan->draw->rates;
    if (!scan->pipeline->may_be_coarse)
        return 0;
    bool has_texel =
        surface->host && x / TILE < image_size(&surface->image, 0, 0) && y / TILE < image_size(&surface->image, 1, 0);
    uint8_t texel = has_texel ? *surface_pixel(surface, x / TILE, y / TILE, 0) : 0;
    return sim_combine_rates(rates->by_override, sim_combine_rates(rates->by_image, scan->facet->rate, texel),
                             rates->override);
}

static bool scan_tile(Scan *scan, uint32_t left, uint32_t top)
{
    uint8_t rate = rate_of_tile(scan, left, top);
    uint32_t width = rate & RATE_WIDE ? 4 : 2, height = rate & RATE_TALL ? 4 : 2;
    uint32_t first_x = MAX(left, scan->box.first[X] & ~(width - 1)), end_x = MIN(left + TILE, scan->box.end[X]);
    uint32_t first_y = MAX(top, scan->box.first[Y] & ~(height - 1)), end_y = MIN(top + TILE, scan->box.end[Y]);
    for (uint32_t y = first_y; y < end_y; y += height)
        for (uint32_t x = first_x; x < end_x; x += width)
            if (!(rate ? add_coarse_quad(scan, x, y, rate) : add_fine_quads(scan, x, y)))
                return false;
    return true;
}

/* Whether each edge lets some of the tile in. */
static bool touches_tile(const Scan *scan, uint32_t x, uint32_t y)
{
    for (const ScanEdge *edge = scan->edges; edge < scan->edges + scan->shape->edge_count; edge++) {
        int64_t best = (MAX(edge->step[X], 0) + MAX(edge->step[Y], 0)) * (TILE - 2) + edge->most;
        if (edge->step[X] * x + edge->step[Y] * y + edge->constant + best <= 0)
            return false;
    }
    return true;
}

/* The pixels that the shape's bounds touch, within the scissor and the frame. */
static sim_box box_of(const Pipeline *pipeline, const sim_box *scissor, const Shape *shape)
{
    sim_box box;
    for (unsigned axis = X; axis <= Y; axis++) {
        int64_t first = MAX(scissor->first[axis], pipeline->box.first[axis]);
        int64_t end = MIN(scissor->end[axis], pipeline->box.end[axis]);
        box.first[axis] = (uint32_t)MAX(shape->low[axis] / SUBPIXELS, first);
        box.end[axis] = (uint32_t)MIN(MAX(shape->high[axis] + SUBPIXELS, 0) / SUBPIXELS, end);
    }
    return box;
}

bool sim_scan(Pipeline *pipeline, const Facet *facet, const Shape *shape)
{
    const sim_multisampling *sampling = &pipeline->draw->multisampling;
    Scan scan;
    scan.box = box_of(pipeline, &facet->viewport->scissor, shape);
    if (scan.box.first[X] >= scan.box.end[X] || scan.box.first[Y] >= scan.box.end[Y])
        return true;
    scan.pipeline = pipeline;
    scan.draw = pipeline->draw;
    scan.facet = facet;
    scan.shape = shape;
    scan.samples = sampling->samples;
    scan.all_samples = (SampleBits)low_bits(sampling->samples) * EACH_PIXEL;
    scan.sample_mask = 0;
    scan.facet_is_stored = false;
    for (unsigned pixel = 0; pixel < QUAD; pixel++)
        scan.sample_mask |= (SampleBits)sampling->masks[pixel] << 8 * pixel;
    for (unsigned i = 0; i < shape->edge_count; i++)
        prepare_edge(&scan, &shape->edges[i], &scan.edges[i]);
    for (uint32_t y = scan.box.first[Y] / TILE * TILE; y < scan.box.end[Y]; y += TILE)
        for (uint32_t x = scan.box.first[X] / TILE * TILE; x < scan.box.end[X]; x += TILE)
            if (touches_tile(&scan, x, y) && !scan_tile(&scan, x, y))
                return false;
    return true;
}
