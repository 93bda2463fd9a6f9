/* What decides whether a covered sample lives: the shader's mask and alpha, and the bounds, stencil and depth tests. */
#include "sim/check/hooks.h"
#include "sim/graphics/pipeline.h"

enum { EXPORTED_DEPTH, EXPORTED_STENCIL, EXPORTED_MASK, EXPORTED_ALPHA };
enum { LESS = 1, GREATER = 4, UNORM16_MAX = 0xffff };

/* Up to 2 x 2 pixels of a facet. */
typedef struct Fragment {
    const Pipeline *pipeline;
    const Facet *facet;
    uint32_t x, y;
    const uint32_t *depth, *stencil; /* the shader's, or NULL */
    bool is_final;                   /* otherwise nothing is written */
} Fragment;

TestOrder sim_test_order(const sim_draw *draw)
{
    static const uint32_t no_image[8];
    uint32_t control = draw->db_shader_control, compare = draw->tests.compare;
    if (field_of(control, DB_TESTS_FIRST))
        return TESTS_EARLY;
    if (!field_of(control, DB_PREFERS_EARLY_TESTS) || field_of(control, DB_RUNS_WHEN_HIDDEN) ||
        field_of(control, DB_EXPORTS_DEPTH) || field_of(control, DB_EXPORTS_STENCIL))
        return TESTS_LATE;
    if (!field_of(control, DB_KILLS) && !field_of(control, DB_EXPORTS_MASK) && !draw->multisampling.alpha_to_coverage)
        return TESTS_EARLY;
    /* Where depth moves only one way, a sample that fails now would fail after the waiting quads too. */
    bool is_monotonic = (compare & (LESS | GREATER)) != (LESS | GREATER) && !draw->tests.has_bounds;
    return is_monotonic && memcmp(draw->frame.stencil, no_image, sizeof no_image) == 0 ? TESTS_TWICE : TESTS_LATE;
}

static void tell_checker(const Pipeline *pipeline, FixedUse use, const uint8_t *stored, unsigned bytes)
{
    if (pipeline->checker)
        sim_check_fixed_use(pipeline->checker, use, pipeline->draw->options.name, stored, bytes);
}

/* ---- Depth. A 16-bit one is compared as its whole number ---- */

static float clamped(float value, float low, float high)
{
    return value > high ? high : value >= low ? value : low;
}

static float in_format(const Surface *surface, float depth)
{
    return surface->image.format.bytes == 2 ? (float)(uint32_t)((double)clamped(depth, 0, 1) * UNORM16_MAX + 0.5)
                                            : depth;
}

static float load_depth(const Surface *surface, const uint8_t *stored)
{
    uint16_t whole;
    float depth;
    if (surface->image.format.bytes == 2)
        return memcpy(&whole, stored, sizeof whole), whole;
    return memcpy(&depth, stored, sizeof depth), depth;
}

static void store_depth(const Surface *surface, uint8_t *stored, float depth)
{
    if (surface->image.format.bytes == 2)
        memcpy(stored, &(uint16_t){(uint16_t)depth}, sizeof(uint16_t));
    else
        memcpy(stored, &depth, sizeof depth);
}

static float depth_of(const Fragment *fragment, uint32_t x, uint32_t y, uint64_t sample)
{
    const Pipeline *pipeline = fragment->pipeline;
    const sim_viewport_transform *viewport = fragment->facet->viewport;
    bool is_centred = pipeline->samples != pipeline->draw->multisampling.samples;
    float depth = fragment->depth ? as_float(*fragment->depth)
                                  : (float)plane_at(fragment->facet->planes[PLANE_Z],
                                                    x + (is_centred ? 0.5 : sample_offset(pipeline, x, y, sample, 0)),
                                                    y + (is_centred ? 0.5 : sample_offset(pipeline, x, y, sample, 1)));
    return in_format(&pipeline->depth, clamped(depth, viewport->min_depth, viewport->max_depth));
}

/* ---- Stencil ---- */

static unsigned stencil_result(sim_stencil_op op, unsigned stored, unsigned reference, unsigned operand)
{
    switch (op) {
    case SIM_STENCIL_ZERO: return 0;
    case SIM_STENCIL_ONES: return UINT8_MAX;
    case SIM_STENCIL_REFERENCE: return reference;
    case SIM_STENCIL_OPERAND: return operand;
    case SIM_STENCIL_ADD_CLAMP: return MIN(stored + operand, UINT8_MAX);
    case SIM_STENCIL_SUBTRACT_CLAMP: return stored - MIN(stored, operand);
    case SIM_STENCIL_INVERT: return ~stored;
    case SIM_STENCIL_ADD_WRAP: return stored + operand;
    case SIM_STENCIL_SUBTRACT_WRAP: return stored - operand;
    default: return stored;
    }
}

static bool test_stencil(const Fragment *fragment, uint8_t *stored, bool passes_depth)
{
    const sim_stencil *state = &fragment->pipeline->draw->tests.stencil[fragment->facet->is_front];
    unsigned reference = fragment->stencil ? *fragment->stencil & UINT8_MAX : state->reference;
    bool passes =
        passes_compare(state->compare, (float)(reference & state->read_mask), (float)(*stored & state->read_mask));
    sim_stencil_op op = !passes ? state->on_fail : passes_depth ? state->on_pass : state->on_depth_fail;
    unsigned result = stencil_result(op, *stored, reference, state->operand);
    if (op != SIM_STENCIL_KEEP && state->write_mask) {
        *stored = (uint8_t)((*stored & ~state->write_mask) | (result & state->write_mask));
        tell_checker(fragment->pipeline, USE_STENCIL, stored, 1);
    }
    return passes;
}

/* ---- All the tests ---- */

/* `depth` and `stencil` are the sample's, or NULL. */
static bool test_sample(const Fragment *fragment, uint64_t bit, uint8_t *depth, uint8_t *stencil)
{
    const sim_depth_tests *state = &fragment->pipeline->draw->tests;
    const Surface *depths = &fragment->pipeline->depth;
    float fresh = 0;
    bool passes = true;
    if (depth) {
        float old = load_depth(depths, depth);
        if (state->has_bounds &&
            (old < in_format(depths, state->bounds[0]) || old > in_format(depths, state->bounds[1])))
            return false;
        fresh = depth_of(fragment, fragment->x + bit / 8 % 2, fragment->y + (uint32_t)bit / 16, bit % 8);
        passes = passes_compare(state->compare, fresh, old);
    }
    if (stencil)
        passes &= test_stencil(fragment, stencil, passes);
    if (passes && depth && state->writes && fragment->is_final) {
        store_depth(depths, depth, fresh);
        tell_checker(fragment->pipeline, USE_DEPTH, depth, depths->image.format.bytes);
    }
    return passes;
}

static uint8_t *locate(const Surface *surface, const uint64_t offsets[QUAD], uint64_t bit)
{
    return surface->host ? surface->host + offsets[bit / 8] + bit % 8 * surface->image.format.bytes : NULL;
}

static SampleBits test(const Fragment *fragment, SampleBits samples)
{
    const Surface *depths = &fragment->pipeline->depth, *stencils = &fragment->pipeline->stencil;
    uint64_t depth_offsets[QUAD] = {0}, stencil_offsets[QUAD] = {0};
    if (!samples || (!depths->host && !stencils->host))
        return samples;
    if (depths->host)
        locate_pixels(depths, fragment->x, fragment->y, fragment->facet->layer, depth_offsets);
    if (stencils->host)
        locate_pixels(stencils, fragment->x, fragment->y, fragment->facet->layer, stencil_offsets);
    FOR_EACH_LANE(bit, samples)
        if (!test_sample(fragment, bit, locate(depths, depth_offsets, bit), locate(stencils, stencil_offsets, bit)))
            samples &= ~(UINT32_C(1) << bit);
    return samples;
}

SampleBits sim_test_early(const Pipeline *pipeline, const Facet *facet, uint32_t x, uint32_t y, SampleBits samples)
{
    Fragment fragment = {pipeline, facet, x, y, .is_final = pipeline->test_order == TESTS_EARLY};
    samples = test(&fragment, samples);
    if (fragment.is_final && pipeline->draw->tests.counts_samples)
        pipeline->drawing.counters->passed_samples += (uint64_t)__builtin_popcount(samples);
    return samples;
}

/* ---- After the shader ---- */

/* From RDNA3 on, a depth export always carries it. */
static const uint32_t *alpha_for_coverage(const PixelWave *wave)
{
    const sim_draw *draw = wave->pipeline->draw;
    bool from_depth = wave->pipeline->drawing.chip == RDNA2
                          ? field_of(draw->db_shader_control, DB_DEPTH_EXPORT_HAS_ALPHA)
                          : export_format(draw, EXPORT_DEPTH) != EXPORT_NOTHING;
    return wave->exports[from_depth ? EXPORT_DEPTH : EXPORT_COLOR0].of[EXPORTED_ALPHA];
}

static SampleBits kept_by_shader(const PixelWave *wave, size_t lane)
{
    const sim_draw *draw = wave->pipeline->draw;
    uint32_t kept = UINT8_MAX, samples = wave->pipeline->samples;
    if (field_of(draw->db_shader_control, DB_EXPORTS_MASK))
        kept &= wave->exports[EXPORT_DEPTH].of[EXPORTED_MASK][lane];
    if (samples > draw->multisampling.samples)
        kept = kept & 1 ? UINT8_MAX : 0;
    if (draw->multisampling.alpha_to_coverage)
        kept &= low_bits((unsigned)lrintf(clamped(as_float(alpha_for_coverage(wave)[lane]), 0, 1) * (float)samples));
    return kept * EACH_PIXEL;
}

uint64_t sim_test_late(PixelWave *wave)
{
    const Pipeline *pipeline = wave->pipeline;
    const Rows *exported = &wave->exports[EXPORT_DEPTH];
    uint32_t control = pipeline->draw->db_shader_control;
    bool changes_coverage = field_of(control, DB_EXPORTS_MASK) || pipeline->draw->multisampling.alpha_to_coverage;
    uint64_t passed = 0;
    for (size_t lane = 0; changes_coverage && lane < wave->lanes; lane++)
        wave->quads[lane / QUAD].samples[lane % QUAD] &= kept_by_shader(wave, lane);
    for (size_t lane = 0; pipeline->test_order != TESTS_EARLY && lane < wave->lanes; lane++) {
        Quad *quad = &wave->quads[lane / QUAD];
        Fragment fragment = {pipeline,
                             facet_of(wave, lane),
                             fragment_start(quad, lane, 0),
                             fragment_start(quad, lane, 1),
                             field_of(control, DB_EXPORTS_DEPTH) ? &exported->of[EXPORTED_DEPTH][lane] : NULL,
                             field_of(control, DB_EXPORTS_STENCIL) ? &exported->of[EXPORTED_STENCIL][lane] : NULL,
                             .is_final = true};
        quad->samples[lane % QUAD] = test(&fragment, quad->samples[lane % QUAD]);
        passed += (uint64_t)__builtin_popcount(quad->samples[lane % QUAD]);
    }
    return passed;
}
