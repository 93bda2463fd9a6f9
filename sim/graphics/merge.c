/* The output merger: blends a wave's colours into the targets, or combines their bits. It works on rows of lanes, and
 * takes a wave in runs of quads that share no pixel, so each sample still sees its primitives in order. */
#include "sim/check/hooks.h"
#include "sim/graphics/pipeline.h"

enum { ALPHA = 3 };

/* One target, for one wave. */
typedef struct Merge {
    const PixelWave *wave;
    const Surface *surface;
    const sim_colour_output *state;
    const Rows *source, *second;
    Texel written_bits;
    bool replaces_word;        /* the texel is one dword, and all of it is written as it is */
    float low, high;           /* what the format holds */
    uint64_t (*offsets)[QUAD]; /* of each lane's pixels */
} Merge;

/* ---- Texels in memory ---- */

/* A target with fewer samples than the frame has the first ones. */
static SampleBits samples_of(const Merge *merge, size_t lane)
{
    SampleBits stored = (SampleBits)low_bits(merge->surface->image.samples) * EACH_PIXEL;
    return merge->wave->quads[lane / QUAD].samples[lane % QUAD] & stored;
}

static void locate_fragments(Merge *merge)
{
    for (size_t first = 0; first < merge->wave->lanes; first += QUAD) {
        const Quad *quad = &merge->wave->quads[first / QUAD];
        uint32_t layer = facet_of(merge->wave, first)->layer;
        uint64_t offsets[QUAD];
        locate_pixels(merge->surface, quad->x, quad->y, layer, offsets);
        for (size_t lane = first; lane < first + QUAD; lane++) {
            merge->offsets[lane][0] = offsets[lane % QUAD];
            if (quad->rate)
                locate_pixels(merge->surface, fragment_start(quad, lane, 0), fragment_start(quad, lane, 1), layer,
                              merge->offsets[lane]);
        }
    }
}

/* The texel of a bit of SampleBits. */
static uint8_t *locate(const Merge *merge, size_t lane, uint64_t bit)
{
    return merge->surface->host + merge->offsets[lane][bit / 8] + bit % 8 * merge->surface->image.format.bytes;
}

static void copy_texel(void *to, const void *from, unsigned bytes)
{
    if (bytes == 4) /* a known size is one move */
        memcpy(to, from, 4);
    else if (bytes == 8)
        memcpy(to, from, 8);
    else
        memcpy(to, from, bytes);
}

static uint32_t logic_result(unsigned op, uint32_t source, uint32_t old)
{
    return (op & 1 ? ~source & ~old : 0) | (op & 2 ? ~source & old : 0) | (op & 4 ? source & ~old : 0) |
           (op & 8 ? source & old : 0);
}

static void store_bits(const Merge *merge, const Rows *words, size_t lane, uint8_t *stored)
{
    unsigned bytes = merge->surface->image.format.bytes;
    uint32_t texel[4] = {0};
    copy_texel(texel, stored, bytes);
    for (unsigned i = 0; 4 * i < bytes; i++) {
        uint32_t fresh = logic_result(merge->state->logic_op, words->of[i][lane], texel[i]);
        texel[i] ^= (texel[i] ^ fresh) & merge->written_bits.channels[i];
    }
    copy_texel(stored, texel, bytes);
}

static inline void store(const Merge *merge, const Rows *words, size_t lane, uint8_t *stored)
{
    if (merge->replaces_word)
        memcpy(stored, &words->of[0][lane], sizeof(uint32_t));
    else
        store_bits(merge, words, lane, stored);
}

/* ---- Blending ---- */

typedef enum Operand { OF_NOTHING, OF_SOURCE, OF_OLD, OF_SECOND, OF_CONSTANT } Operand;

static const struct {
    Operand operand;
    bool is_alpha, is_complement;
} factors[SIM_FACTOR_COUNT] = {
#define PAIR(factor, operand, is_alpha)    \
    [factor] = {operand, is_alpha, false}, \
    {                                      \
        operand, is_alpha, true            \
    }
    PAIR(SIM_FACTOR_ZERO, OF_NOTHING, false),
    PAIR(SIM_FACTOR_SOURCE, OF_SOURCE, false),
    PAIR(SIM_FACTOR_SOURCE_ALPHA, OF_SOURCE, true),
    PAIR(SIM_FACTOR_OLD_ALPHA, OF_OLD, true),
    PAIR(SIM_FACTOR_OLD, OF_OLD, false),
    PAIR(SIM_FACTOR_CONSTANT, OF_CONSTANT, false),
    PAIR(SIM_FACTOR_SECOND, OF_SECOND, false),
    PAIR(SIM_FACTOR_SECOND_ALPHA, OF_SECOND, true),
    PAIR(SIM_FACTOR_CONSTANT_ALPHA, OF_CONSTANT, true),
#undef PAIR
};

/* A NaN stays for a float format, and otherwise becomes 0. */
LANE_INLINE float in_range(float value, float low, float high)
{
    float number = value == value || high > 1 ? value : 0;
    return number < low ? low : number > high ? high : number;
}

/* A channel of `colour`, times its factor. A factor of zero drops even an infinite colour. A complement is not
 * clamped, so it reaches 2 for a signed format. */
VECTORIZED static void weigh(const Merge *merge, const Rows *old, const Rows *colour, sim_blend_factor factor,
                             unsigned channel, LaneRange lanes, float *restrict term)
{
    Operand operand = factors[factor].operand;
    unsigned read = factors[factor].is_alpha ? ALPHA : channel;
    const Rows *rows = operand == OF_SOURCE ? merge->source : operand == OF_SECOND ? merge->second : old;
    float low = merge->low, high = merge->high;
    if (factor == SIM_FACTOR_SATURATED_ALPHA) {
        FOR_LANES(lane, lanes) {
            float room = 1 - as_float(old->of[ALPHA][lane]), alpha = as_float(merge->source->of[ALPHA][lane]);
            term[lane] = channel == ALPHA ? 1 : in_range(alpha < room ? alpha : room, low, high);
        }
    } else if (operand == OF_NOTHING || operand == OF_CONSTANT) {
        float constant = operand == OF_CONSTANT ? merge->wave->pipeline->draw->outputs.constant[read] : 0;
        FOR_LANES(lane, lanes)
            term[lane] = in_range(constant, low, high);
    } else {
        FOR_LANES(lane, lanes)
            term[lane] = in_range(as_float(rows->of[read][lane]), low, high);
    }
    if (factors[factor].is_complement)
        FOR_LANES(lane, lanes)
            term[lane] = 1 - term[lane];
    if (factor != SIM_FACTOR_ZERO)
        FOR_LANES(lane, lanes)
            term[lane] *= in_range(as_float(colour->of[channel][lane]), low, high);
}

VECTORIZED static void combine(sim_blend_op op, const float *source, const float *old, LaneRange lanes,
                               uint32_t *restrict result)
{
    float source_sign = op == SIM_BLEND_OLD_MINUS_SOURCE ? -1 : 1, old_sign = op == SIM_BLEND_SOURCE_MINUS_OLD ? -1 : 1;
    if (op == SIM_BLEND_MIN || op == SIM_BLEND_MAX)
        FOR_LANES(lane, lanes)
            result[lane] =
                float_bits(op == SIM_BLEND_MIN ? fminf(source[lane], old[lane]) : fmaxf(source[lane], old[lane]));
    else
        FOR_LANES(lane, lanes)
            result[lane] = float_bits(source_sign * source[lane] + old_sign * old[lane]);
}

/* One sample of each fragment that has it. */
static void blend_sample(const Merge *merge, LaneRange run, uint64_t bit)
{
    const Surface *surface = merge->surface;
    LaneRange steps = {run.first / LANE_STEP * LANE_STEP, round_up((uint32_t)run.end, LANE_STEP)};
    uint8_t *stored[ROW];
    Rows words = {0}, old, result;
    FOR_LANES(lane, steps) {
        uint32_t texel[4] = {0};
        bool has_sample = lane >= run.first && lane < run.end && samples_of(merge, lane) >> bit & 1;
        stored[lane] = has_sample ? locate(merge, lane, bit) : NULL;
        if (has_sample)
            copy_texel(texel, stored[lane], surface->image.format.bytes);
        for (unsigned i = 0; i < 4; i++)
            words.of[i][lane] = texel[i];
    }
    sim_decode_rows(surface, &words, &old, steps);
    if (merge->state->old_alpha_is_one)
        FOR_LANES(lane, steps)
            old.of[ALPHA][lane] = float_bits(1);
    for (unsigned channel = 0; channel < 4; channel++) {
        sim_blend_equation equation = channel == ALPHA ? merge->state->alpha : merge->state->colour;
        float terms[2][ROW];
        weigh(merge, &old, merge->source, equation.source, channel, steps, terms[0]);
        weigh(merge, &old, &old, equation.old, channel, steps, terms[1]);
        combine(equation.op, terms[0], terms[1], steps, result.of[channel]);
    }
    sim_encode_rows(surface, &result, &words, steps);
    FOR_LANES(lane, steps)
        if (stored[lane])
            store(merge, &words, lane, stored[lane]);
}

static void blend(const Merge *merge)
{
    const PixelWave *wave = merge->wave;
    for (LaneRange run = {0, 0}; run.end < wave->lanes; run.first = run.end) {
        SampleBits used = 0;
        do {
            for (unsigned i = 0; i < QUAD; i++)
                used |= samples_of(merge, run.end++);
        } while (run.end < wave->lanes && wave->quads[run.end / QUAD].previous <= wave->first_quad + run.first / QUAD);
        FOR_EACH_LANE(bit, used)
            blend_sample(merge, run, bit);
    }
}

/* ---- Targets ---- */

static void write_unblended(const Merge *merge)
{
    const PixelWave *wave = merge->wave;
    Rows words;
    sim_encode_rows(merge->surface, merge->source, &words, (LaneRange){0, round_up((uint32_t)wave->lanes, LANE_STEP)});
    for (size_t lane = 0; lane < wave->lanes; lane++)
        FOR_EACH_LANE(bit, samples_of(merge, lane))
            store(merge, &words, lane, locate(merge, lane, bit));
}

static void tell_checker(const Merge *merge)
{
    const Pipeline *pipeline = merge->wave->pipeline;
    for (size_t lane = 0; pipeline->checker && lane < merge->wave->lanes; lane++)
        FOR_EACH_LANE(bit, samples_of(merge, lane))
            sim_check_fixed_use(pipeline->checker, USE_COLOUR, pipeline->draw->options.name, locate(merge, lane, bit),
                                merge->surface->image.format.bytes);
}

static void merge_target(const PixelWave *wave, unsigned target, const Rows *source)
{
    const sim_draw *draw = wave->pipeline->draw;
    const Surface *surface = &wave->pipeline->colours[target];
    const sim_colour_output *state = &draw->outputs.targets[target];
    unsigned channels = state->channels & field_of(draw->cb_shader_mask, 4 * target, 4);
    if (!surface->host || !channels)
        return;
    Encoding encoding = surface->image.format.encoding;
    bool is_float = encoding == ENCODING_FLOAT || encoding == ENCODING_SHARED_EXPONENT;
    Merge merge = {wave,
                   surface,
                   state,
                   source,
                   &wave->exports[1],
                   sim_channel_bits(surface, channels),
                   .low = is_float                     ? -INFINITY
                          : encoding == ENCODING_SNORM ? -1
                                                       : 0,
                   .high = is_float ? INFINITY : 1};
    merge.replaces_word = surface->image.format.bytes == 4 && state->logic_op == SIM_LOGIC_COPY &&
                          merge.written_bits.channels[0] == UINT32_MAX;
    uint64_t offsets[ROW][QUAD];
    merge.offsets = offsets;
    locate_fragments(&merge);
    tell_checker(&merge);
    if (state->blends && state->logic_op == SIM_LOGIC_COPY && !format_is_integer(surface->image.format))
        blend(&merge);
    else
        write_unblended(&merge);
}

/* The exports are numbered without the gaps in CB_SHADER_MASK. */
void sim_merge_colours(PixelWave *wave)
{
    const Rows *source = wave->exports;
    for (unsigned target = 0; target < (wave->pipeline->has_second_source ? 1 : SIM_MAX_TARGETS); target++)
        if (field_of(wave->pipeline->draw->cb_shader_mask, 4 * target, 4))
            merge_target(wave, target, source++);
}

void sim_resolve_pixel(const Pipeline *pipeline, uint32_t x, uint32_t y, uint32_t layer)
{
    const Image *from = &pipeline->colours[0].image, *to = &pipeline->colours[1].image;
    const uint8_t *samples = surface_pixel(&pipeline->colours[0], x, y, layer);
    Texel texel = sim_decode_texel(from->format, samples);
    if (!format_is_integer(from->format)) {
        double sums[4] = {0};
        for (uint32_t sample = 0; sample < from->samples; sample++) {
            texel = sim_decode_texel(from->format, samples + sample * from->format.bytes);
            for (unsigned i = 0; i < 4; i++)
                sums[i] += as_float(texel.channels[i]);
        }
        for (unsigned i = 0; i < 4; i++)
            texel.channels[i] = float_bits((float)(sums[i] / from->samples));
    }
    sim_encode_texel(to->format, sim_unselect(to->selectors, sim_select(from->format, from->selectors, texel)),
                     surface_pixel(&pipeline->colours[1], x, y, layer));
}
