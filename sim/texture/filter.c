/* Filters one lane's texels: wrapping, borders, depth compare, and blending within a level, between levels and along an
 * anisotropic filter's line. Positions and LODs keep 8 bits of fraction, as the hardware's do. */
#include "sim/texture/filter.h"

#include "sim/memory/access.h"

enum { FRACTION_BITS = 8, FRACTION_STEPS = 1 << FRACTION_BITS, FARTHEST_TEXEL = 1 << 30 };

/* Each odd mode is the one before it, mirrored. */
enum { WRAP_REPEAT, WRAP_MIRROR, WRAP_EDGE, WRAP_HALF_BORDER = 4, WRAP_BORDER = 6 };

typedef float Floats __attribute__((vector_size(sizeof(Texel))));
typedef int32_t Words __attribute__((vector_size(sizeof(Texel))));

/* ---- Footprints ---- */

/* The one or two texels that are read along an axis. */
typedef struct Span {
    int32_t first; /* before wrapping */
    unsigned count;
    float weights[2];
    uint32_t at[2]; /* beyond the image for the border */
    AxisOffset offsets[2];
} Span;

typedef struct TexelBox {
    uint32_t level;
    bool is_linear;
    bool is_inside; /* nothing wraps */
    Span spans[3];
} TexelBox;

/* Gives an index outside the image for the border. */
static int32_t wrapped(unsigned mode, int32_t index, int32_t size)
{
    if (mode <= WRAP_MIRROR) {
        int32_t period = size << mode;
        index = is_power_of_two((uint32_t)period) ? index & (period - 1) : (index % period + period) % period;
        return index < size ? index : period - 1 - index;
    }
    if (mode % 2 && index < 0)
        index = ~index;
    return mode < WRAP_HALF_BORDER ? (int32_t)clamp_integer(index, 0, size - 1) : index;
}

/* In texels, as a fixed-point number. */
static inline int64_t position_of(const Lookup *lookup, float coordinate, unsigned axis, double size, bool is_linear)
{
    const Sampler *sampler = lookup->sampler;
    double position = (double)coordinate * (sampler->unnormalized ? 1 : size) + lookup->offsets[axis];
    double high = sampler->wrap[axis] / 2 == WRAP_HALF_BORDER / 2 ? size : FARTHEST_TEXEL;
    double low = sampler->wrap[axis] == WRAP_HALF_BORDER ? 0 : -high;
    position = FRACTION_STEPS * (position != position ? 0 : position < low ? low : MIN(position, high));
    int64_t nearest = llrint(position);
    bool truncates = sampler->truncates && !(lookup->is_conformant && is_linear);
    return nearest - (truncates && (double)nearest > position);
}

/* A gather takes both texels of each axis, whatever their weights. */
static inline void find_box(const Lookup *lookup, const float *coordinates, bool gathers, TexelBox *box)
{
    const Image *image = lookup->source.image;
    const Sampler *sampler = lookup->sampler;
    const Level *level = &image->layout[box->level];
    box->is_inside = true;
    for (unsigned axis = 0; axis < 3; axis++) {
        Span *span = &box->spans[axis];
        if (axis >= lookup->axes) {
            uint32_t at = axis == 2 ? lookup->layer : 0;
            *span = (Span){(int32_t)at, 1, {1}, {at}, {axis_offset(image, level, axis, at)}};
            continue;
        }
        bool is_linear = axis == 2 && sampler->z_filter ? sampler->z_filter == MIP_LINEAR : box->is_linear;
        int64_t position = position_of(lookup, coordinates[axis], axis, level->size[axis], is_linear);
        position -= is_linear ? FRACTION_STEPS / 2 : 0;
        unsigned fraction = is_linear ? position & (FRACTION_STEPS - 1) : 0;
        span->first = (int32_t)(position >> FRACTION_BITS);
        span->count = fraction || gathers ? 2 : 1;
        span->weights[1] = (float)fraction / FRACTION_STEPS;
        span->weights[0] = 1 - span->weights[1];
        for (unsigned i = 0; i < span->count; i++) {
            span->at[i] = (uint32_t)span->first + i;
            if (span->at[i] >= level->size[axis]) {
                span->at[i] = (uint32_t)wrapped(sampler->wrap[axis], (int32_t)span->at[i], (int32_t)level->size[axis]);
                box->is_inside = false;
            }
            span->offsets[i] = axis_offset(image, level, axis, span->at[i]);
        }
    }
}

/* ---- Single texels ---- */

static Texel border_colour(const Lookup *lookup)
{
    static const uint8_t orders[8][4] = {{0, 1, 2, 3}, {0, 3, 1, 2}, {3, 2, 1, 0},
                                         {3, 0, 1, 2}, {2, 1, 0, 3}, {1, 0, 3, 2}};
    const TexelSource *source = &lookup->source;
    DataFormat format = source->image->format;
    Border border = lookup->sampler->border;
    uint32_t one = format_one(format), grey = border == BORDER_WHITE ? one : 0;
    Texel colour = {{grey, grey, grey, border == BORDER_TRANSPARENT ? 0 : one}}, stored;
    if (border == BORDER_FROM_TABLE) {
        uint64_t table = source->wave->group->run->dispatch->options.border_colours;
        if (!table)
            sim_raise(source->wave, source->step, "descriptor",
                      "the sampler names a border colour, and there is no table");
        memcpy(&colour,
               sim_locate_bytes(source->wave, source->step, table + lookup->sampler->border_number * sizeof colour,
                                sizeof colour),
               sizeof colour);
    }
    for (unsigned i = 0; i < 4; i++) {
        uint32_t value = colour.channels[orders[source->image->border_order][i]];
        if (format.encoding <= ENCODING_SNORM || format.encoding == ENCODING_SRGB)
            value = float_bits(clamped(as_float(value), format.encoding == ENCODING_SNORM ? -1 : 0, 1));
        stored.channels[i] = value;
    }
    return stored;
}

static inline Texel stored_texel(Lookup *lookup, const TexelBox *box, unsigned i, unsigned j, unsigned k)
{
    const Image *image = lookup->source.image;
    const Level *level = &image->layout[box->level];
    const Span *x = &box->spans[0], *y = &box->spans[1], *z = &box->spans[2];
    if (!box->is_inside) {
        if (lookup->is_cube && lookup->sampler->seamless)
            return sim_cube_texel(lookup, box->level, (int32_t[3]){x->first + (int32_t)i, y->first + (int32_t)j},
                                  box->is_linear);
        if (x->at[i] >= level->size[0] || y->at[j] >= level->size[1] || z->at[k] >= level->size[2])
            return border_colour(lookup);
    }
    if (z->at[k] >= level->size[2]) /* a cube's face, of too few layers */
        return (Texel){{0}};
    uint64_t offset = element_offset(image, level, x->offsets[i], y->offsets[j], z->offsets[k]);
    return texel_at_offset(&lookup->source, offset, x->at[i], y->at[j]);
}

static inline Texel texel_of(Lookup *lookup, const TexelBox *box, unsigned i, unsigned j, unsigned k)
{
    Texel texel = stored_texel(lookup, box, i, j, k);
    if (lookup->compares) {
        bool is_unit = lookup->source.image->format.encoding == ENCODING_UNORM;
        float reference = is_unit ? clamped(lookup->reference, 0, 1) : lookup->reference;
        texel.channels[0] =
            float_bits(passes_compare(lookup->sampler->compare, reference, as_float(texel.channels[0])));
    }
    return texel;
}

/* ---- Blending ---- */

typedef struct Blend {
    Floats sum;
    bool started;
} Blend;

static uint32_t extreme(Reduction reduction, Encoding encoding, uint32_t a, uint32_t b)
{
    if (encoding != ENCODING_UINT && encoding != ENCODING_SINT)
        return float_bits((reduction == REDUCTION_MIN ? fminf : fmaxf)(as_float(a), as_float(b)));
    bool is_less = encoding == ENCODING_SINT ? (int32_t)a < (int32_t)b : a < b;
    return is_less == (reduction == REDUCTION_MIN) ? a : b;
}

/* Integers have a minimum and a maximum, but no blend: the first texel stands for that. */
static inline void blend_in(const Lookup *lookup, Blend *blend, Texel texel, float weight)
{
    Reduction reduction = lookup->sampler->reduction;
    DataFormat format = lookup->source.image->format;
    Words words;
    memcpy(&words, &texel, sizeof words);
    if (!format_is_integer(format))
        words &= ((words & 0x7f800000) != 0) | INT32_MIN; /* denormals are flushed */
    if (reduction == REDUCTION_BLEND && !format_is_integer(format)) {
        blend->sum = blend->started ? blend->sum + weight * (Floats)words : weight * (Floats)words;
    } else if (!blend->started) {
        blend->sum = (Floats)words;
    } else if (reduction != REDUCTION_BLEND) {
        Words earlier = (Words)blend->sum;
        for (unsigned i = 0; i < 4; i++)
            words[i] = (int32_t)extreme(reduction, format.encoding, (uint32_t)earlier[i], (uint32_t)words[i]);
        blend->sum = (Floats)words;
    }
    blend->started = true;
}

static void blend_level(Lookup *lookup, Blend *blend, const float *coordinates, uint32_t level, float weight)
{
    TexelBox box;
    box.level = level;
    box.is_linear = lookup->lod > 0 || lookup->taps > 1 ? lookup->sampler->min_linear : lookup->sampler->mag_linear;
    find_box(lookup, coordinates, false, &box);
    const Span *x = &box.spans[0], *y = &box.spans[1], *z = &box.spans[2];
    for (unsigned k = 0; k < z->count; k++)
        for (unsigned j = 0; j < y->count; j++)
            for (unsigned i = 0; i < x->count; i++)
                blend_in(lookup, blend, texel_of(lookup, &box, i, j, k),
                         weight * x->weights[i] * y->weights[j] * z->weights[k]);
}

/* As a fixed-point number: the first level to read, and the next one's weight. */
static uint32_t level_of(const Lookup *lookup, MipFilter filter)
{
    uint32_t level =
        (uint32_t)lrintf(clamped(lookup->lod, 0, (float)lookup->source.image->levels - 1) * FRACTION_STEPS);
    return filter == MIP_NONE    ? 0
           : filter == MIP_POINT ? (level + FRACTION_STEPS / 2) & -(uint32_t)FRACTION_STEPS
                                 : level;
}

float sim_level(const Lookup *lookup)
{
    return (float)level_of(lookup, lookup->sampler->mip_filter) / FRACTION_STEPS;
}

Texel sim_filter(Lookup *lookup)
{
    uint32_t level = level_of(lookup, lookup->sampler->mip_filter);
    float fraction = (float)(level % FRACTION_STEPS) / FRACTION_STEPS, share = 1 / (float)lookup->taps;
    Blend blend = {0};
    for (unsigned tap = 0; tap < lookup->taps; tap++) {
        float moved[3];
        for (unsigned axis = 0; axis < 3 && lookup->taps > 1; axis++)
            moved[axis] = lookup->coordinates[axis] + (((float)tap + 0.5f) * share - 0.5f) * lookup->line[axis];
        const float *coordinates = lookup->taps > 1 ? moved : lookup->coordinates;
        blend_level(lookup, &blend, coordinates, level / FRACTION_STEPS, share * (1 - fraction));
        if (fraction > 0)
            blend_level(lookup, &blend, coordinates, level / FRACTION_STEPS + 1, share * fraction);
    }
    Texel sum;
    memcpy(&sum, &blend.sum, sizeof sum);
    return sim_select(lookup->source.image->format, lookup->source.image->selectors, sum);
}

Texel sim_gather(Lookup *lookup, unsigned channel)
{
    static const uint8_t corners[4][2] = {{0, 1}, {1, 1}, {1, 0}, {0, 0}};
    const Image *image = lookup->source.image;
    TexelBox box = {level_of(lookup, MIN(lookup->sampler->mip_filter, MIP_POINT)) / FRACTION_STEPS, .is_linear = true};
    find_box(lookup, lookup->coordinates, true, &box);
    Texel gathered;
    for (unsigned i = 0; i < 4; i++) {
        Texel texel = texel_of(lookup, &box, corners[i][0], MIN(corners[i][1], box.spans[1].count - 1), 0);
        gathered.channels[i] = sim_select(image->format, image->selectors, texel).channels[channel];
    }
    return gathered;
}
