/* Converts a wave's exports and texels a row of lanes at a time. The common formats have loops that the C compiler
 * vectorises, and give what the texture unit's conversions give; the others go through those. */
#include "sim/graphics/pipeline.h"

/* ---- Exports ---- */

static uint32_t widen(ExportFormat format, uint32_t half)
{
    int32_t with_sign = (int16_t)half;
    switch (format) {
    case EXPORT_UNORM16: return float_bits((float)half / UINT16_MAX);
    case EXPORT_SNORM16: return float_bits((float)MAX(with_sign, -INT16_MAX) / INT16_MAX);
    case EXPORT_SINT16: return (uint32_t)with_sign;
    default: return half;
    }
}

void sim_unpack_export(ExportFormat format, Rows *rows, size_t lanes)
{
    if (is_packed_export(format)) {
        for (unsigned channel = 4; channel--;) { /* from the last, so that no dword is lost before it is read */
            unsigned shift = channel % 2 * 16;
            if (format == EXPORT_HALF)
                sim_widen_halves(rows->of[channel], rows->of[channel / 2], shift, lanes);
            for (size_t lane = 0; format != EXPORT_HALF && lane < lanes; lane++)
                rows->of[channel][lane] = widen(format, field_of(rows->of[channel / 2][lane], shift, 16));
        }
        return;
    }
    if (format == EXPORT_RGBA32)
        return;
    if (format == EXPORT_RA32)
        memcpy(rows->of[3], rows->of[1], sizeof *rows->of);
    for (unsigned channel = format == EXPORT_RG32 ? 2 : 1; channel < (format == EXPORT_RA32 ? 3 : 4); channel++)
        memset(rows->of[channel], 0, sizeof *rows->of);
}

/* ---- Texels ---- */

typedef enum Conversion { BY_TEXEL, AS_UNORM, AS_HALF, AS_IS } Conversion;

static Conversion conversion_of(DataFormat format)
{
    if (format.bits[0] == 32)
        return AS_IS;
    if (format.encoding == ENCODING_UNORM)
        return AS_UNORM;
    return format.encoding == ENCODING_FLOAT && format.bits[0] == 16 ? AS_HALF : BY_TEXEL;
}

/* The first bit of the stored channel that a selector names, and in `bits` its width; which is 0 for a constant. */
static unsigned locate_channel(const Surface *surface, unsigned shown, unsigned *bits)
{
    unsigned selector = field_of(surface->image.selectors, 3 * shown, 3), start = 0;
    *bits = selector >= SELECT_X ? surface->image.format.bits[selector - SELECT_X] : 0;
    for (unsigned channel = SELECT_X; channel < selector; channel++)
        start += surface->image.format.bits[channel - SELECT_X];
    return start;
}

VECTORIZED static void round_to_unorm(uint32_t *restrict out, const uint32_t *restrict in, float most, LaneRange lanes)
{
    const float rounder = 0x1p23f; /* adding it leaves the nearest whole number in the low bits */
    FOR_LANES(lane, lanes) {
        float value = as_float(in[lane]), positive = value > 0 ? value : 0;
        out[lane] = float_bits((positive < 1 ? positive : 1) * most + rounder) - float_bits(rounder);
    }
}

VECTORIZED static void insert_field(uint32_t *restrict words, const uint32_t *restrict in, unsigned shift,
                                    LaneRange lanes)
{
    FOR_LANES(lane, lanes)
        words[lane] |= in[lane] << shift;
}

VECTORIZED static void extract_unorm(uint32_t *restrict out, const uint32_t *restrict words, unsigned shift,
                                     uint32_t most, LaneRange lanes)
{
    FOR_LANES(lane, lanes)
        out[lane] = float_bits((float)(int32_t)(words[lane] >> shift & most) / (float)most);
}

static Texel texel_at(const Rows *rows, size_t lane)
{
    return (Texel){{rows->of[0][lane], rows->of[1][lane], rows->of[2][lane], rows->of[3][lane]}};
}

static void set_texel(Rows *rows, size_t lane, Texel texel)
{
    for (unsigned i = 0; i < 4; i++)
        rows->of[i][lane] = texel.channels[i];
}

void sim_encode_rows(const Surface *surface, const Rows *channels, Rows *words, LaneRange lanes)
{
    Conversion conversion = conversion_of(surface->image.format);
    size_t count = lanes.end - lanes.first;
    if (conversion == BY_TEXEL) {
        FOR_LANES(lane, lanes) {
            Texel stored = {{0}};
            sim_encode_texel(surface->image.format, sim_unselect(surface->image.selectors, texel_at(channels, lane)),
                             (uint8_t *)stored.channels);
            set_texel(words, lane, stored);
        }
        return;
    }
    for (unsigned word = 0; word < divide_up(surface->image.format.bytes, 4); word++)
        memset(words->of[word] + lanes.first, 0, count * sizeof(uint32_t));
    for (unsigned shown = 0; shown < 4; shown++) {
        uint32_t fields[ROW];
        unsigned bits, start = locate_channel(surface, shown, &bits);
        if (!bits)
            continue;
        if (conversion == AS_UNORM)
            round_to_unorm(fields, channels->of[shown], (float)low_bits(bits), lanes);
        else if (conversion == AS_HALF)
            sim_narrow_to_halves(fields + lanes.first, channels->of[shown] + lanes.first, count);
        insert_field(words->of[start / 32], conversion == AS_IS ? channels->of[shown] : fields, start % 32, lanes);
    }
}

void sim_decode_rows(const Surface *surface, const Rows *words, Rows *channels, LaneRange lanes)
{
    Conversion conversion = conversion_of(surface->image.format);
    size_t count = lanes.end - lanes.first;
    if (conversion == BY_TEXEL) {
        FOR_LANES(lane, lanes) {
            Texel stored = texel_at(words, lane);
            Texel texel = sim_decode_texel(surface->image.format, (const uint8_t *)stored.channels);
            set_texel(channels, lane, sim_select(surface->image.format, surface->image.selectors, texel));
        }
        return;
    }
    for (unsigned shown = 0; shown < 4; shown++) {
        unsigned bits, start = locate_channel(surface, shown, &bits);
        const uint32_t *word = words->of[bits ? start / 32 : 0];
        uint32_t *out = channels->of[shown];
        if (!bits)
            FOR_LANES(lane, lanes)
                out[lane] = shown == 3 ? format_one(surface->image.format) : 0;
        else if (conversion == AS_UNORM)
            extract_unorm(out, word, start % 32, (uint32_t)low_bits(bits), lanes);
        else if (conversion == AS_HALF)
            sim_widen_halves(out + lanes.first, word + lanes.first, start % 32, count);
        else
            memcpy(out + lanes.first, word + lanes.first, count * sizeof *out);
    }
}

Texel sim_channel_bits(const Surface *surface, unsigned channels)
{
    Texel mask = {{0}};
    if (surface->image.format.encoding == ENCODING_SHARED_EXPONENT)
        return (Texel){{channels ? UINT32_MAX : 0}};
    FOR_EACH_LANE(shown, channels) {
        unsigned bits, start = locate_channel(surface, (unsigned)shown, &bits);
        if (bits)
            mask.channels[start / 32] |= (uint32_t)low_bits(bits) << start % 32;
    }
    return mask;
}
