/* Converts texels. Conversions to fixed point round to nearest, and those to small floats too. */
#include "sim/texture/texel.h"

#include "sim/registers.h"

/* ---- Channels ---- */

/* Floats of 10 and 11 bits are halves with no sign and a shorter fraction. */
enum { HALF_MAGNITUDE_BITS = 15, HALF_INFINITY = 0x7c00, SHARED_BIAS = 24, SHARED_BITS = 9 };

static float clamp_float(float value, float low, float high)
{
    return value != value ? 0 : value < low ? low : MIN(value, high);
}

static uint32_t decode_channel(Encoding encoding, unsigned bits, uint32_t stored)
{
    int32_t with_sign = (int32_t)sign_extend(stored, bits);
    float unit = (float)stored / (float)low_bits(bits);
    switch (encoding) {
    case ENCODING_UNORM: return float_bits(unit);
    case ENCODING_SNORM: return float_bits(fmaxf((float)with_sign / (float)low_bits(bits - 1), -1));
    case ENCODING_USCALED: return float_bits((float)stored);
    case ENCODING_SSCALED: return float_bits((float)with_sign);
    case ENCODING_SINT: return (uint32_t)with_sign;
    case ENCODING_SRGB: return float_bits(unit <= 0.04045f ? unit / 12.92f : powf((unit + 0.055f) / 1.055f, 2.4f));
    case ENCODING_FLOAT:
        if (bits == 32)
            return stored;
        return float_bits(sim_float_from_half(bits == 16 ? stored : stored << (HALF_MAGNITUDE_BITS - bits)));
    default: return stored;
    }
}

static uint32_t unsigned_float(float value, unsigned bits)
{
    unsigned dropped = HALF_MAGNITUDE_BITS - bits;
    if (value != value)
        return (uint32_t)low_bits(bits);
    uint32_t half = value > 0 ? sim_half_from_float(value) : 0;
    return (isinf(value) ? half : MIN(half + (1u << dropped >> 1), HALF_INFINITY - 1)) >> dropped;
}

static inline uint32_t encode_channel(Encoding encoding, unsigned bits, uint32_t shown)
{
    float value = as_float(shown), unit = clamp_float(value, 0, 1);
    int64_t most = (int64_t)low_bits(bits), most_signed = most / 2;
    switch (encoding) {
    case ENCODING_SRGB: unit = unit <= 0.0031308f ? unit * 12.92f : 1.055f * powf(unit, 1 / 2.4f) - 0.055f; break;
    case ENCODING_SNORM: return (uint32_t)lrintf(clamp_float(value, -1, 1) * (float)most_signed);
    case ENCODING_USCALED: return (uint32_t)clamp_float(value, 0, (float)most);
    case ENCODING_SSCALED: return (uint32_t)(int32_t)clamp_float(value, (float)~most_signed, (float)most_signed);
    case ENCODING_UINT: return (uint32_t)MIN(shown, most);
    case ENCODING_SINT: return (uint32_t)clamp_integer((int32_t)shown, ~most_signed, most_signed);
    case ENCODING_FLOAT:
        return bits == 32 ? shown : bits == 16 ? sim_half_from_float(value) : unsigned_float(value, bits);
    default: break;
    }
    return (uint32_t)lrintf(unit * (float)most);
}

static Encoding channel_encoding(DataFormat format, unsigned channel)
{
    return format.encoding == ENCODING_SRGB && channel == 3 ? ENCODING_UNORM : format.encoding;
}

/* ---- Texels ---- */

static Texel with_own_exponents(Texel stored)
{
    Texel texel = {{0}};
    for (unsigned i = 0; i < 3; i++)
        texel.channels[i] = float_bits(ldexpf((float)stored.channels[i], (int)stored.channels[3] - SHARED_BIAS));
    return texel;
}

static uint32_t with_shared_exponent(Texel texel)
{
    float values[3], largest = 0;
    for (unsigned i = 0; i < 3; i++) {
        values[i] = clamp_float(as_float(texel.channels[i]), 0, 0x1.ffp15f);
        largest = fmaxf(largest, values[i]);
    }
    uint32_t exponent = 0;
    while (lroundf(ldexpf(largest, SHARED_BIAS - (int)exponent)) >> SHARED_BITS)
        exponent++;
    uint32_t word = exponent << 3 * SHARED_BITS;
    for (unsigned i = 0; i < 3; i++)
        word |= (uint32_t)lroundf(ldexpf(values[i], SHARED_BIAS - (int)exponent)) << i * SHARED_BITS;
    return word;
}

/* The commonest formats have channels of one byte, which a table decodes, or of one dword. */
static uint32_t byte_values[ENCODING_SRGB + 1][256];

__attribute__((constructor)) static void tabulate_bytes(void)
{
    for (unsigned encoding = 0; encoding <= ENCODING_SRGB; encoding++)
        for (uint32_t byte = 0; byte < 256; byte++)
            byte_values[encoding][byte] = decode_channel(encoding, 8, byte);
}

Texel sim_decode_texel(DataFormat format, const uint8_t *bytes)
{
    Texel texel = {{0}};
    if (format.bits[0] == 8 && format.bytes == 4) {
        const uint32_t *values = byte_values[format.encoding];
        return (Texel){
            {values[bytes[0]], values[bytes[1]], values[bytes[2]], byte_values[channel_encoding(format, 3)][bytes[3]]}};
    }
    if (format.bits[0] == 8) {
        for (unsigned i = 0; i < format.bytes; i++)
            texel.channels[i] = byte_values[format.encoding][bytes[i]];
        return texel;
    }
    if (format.bits[0] == 32) {
        for (unsigned i = 0; i < 4 && format.bits[i]; i++)
            memcpy(&texel.channels[i], bytes + 4 * (size_t)i, 4);
        return texel;
    }
    uint32_t words[4] = {0};
    memcpy(words, bytes, format.bytes);
    for (unsigned i = 0, start = 0; i < 4 && format.bits[i]; start += format.bits[i++])
        texel.channels[i] = decode_channel(channel_encoding(format, i), format.bits[i],
                                           field_of(words[start / 32], start % 32, format.bits[i]));
    return format.encoding == ENCODING_SHARED_EXPONENT ? with_own_exponents(texel) : texel;
}

void sim_encode_texel(DataFormat format, Texel texel, uint8_t *bytes)
{
    if (format.bits[0] == 8) {
        for (unsigned i = 0; i < 4 && format.bits[i]; i++)
            bytes[i] = (uint8_t)encode_channel(channel_encoding(format, i), 8, texel.channels[i]);
        return;
    }
    uint32_t words[4] = {0};
    for (unsigned i = 0, start = 0; i < 4 && format.bits[i]; start += format.bits[i++])
        words[start / 32] = with_field(words[start / 32], start % 32, format.bits[i],
                                       encode_channel(channel_encoding(format, i), format.bits[i], texel.channels[i]));
    if (format.encoding == ENCODING_SHARED_EXPONENT)
        words[0] = with_shared_exponent(texel);
    memcpy(bytes, words, format.bytes);
}

Texel sim_select(DataFormat format, unsigned selectors, Texel stored)
{
    Texel shown;
    for (unsigned i = 0; i < 4; i++) {
        unsigned selector = field_of(selectors, 3 * i, 3);
        shown.channels[i] = selector >= SELECT_X ? stored.channels[selector - SELECT_X]
                                                 : (selector == SELECT_ONE ? format_one(format) : 0);
    }
    return shown;
}

Texel sim_unselect(unsigned selectors, Texel shown)
{
    Texel stored = {{0}};
    for (unsigned i = 4; i--;)
        if (field_of(selectors, 3 * i, 3) >= SELECT_X)
            stored.channels[field_of(selectors, 3 * i, 3) - SELECT_X] = shown.channels[i];
    return stored;
}

/* ---- Registers ---- */

static Encoding half_encoding(DataFormat format)
{
    return format_is_integer(format) ? format.encoding : ENCODING_FLOAT;
}

void sim_write_texel(Wave *wave, size_t lane, TexelOperand operand, DataFormat format, Texel texel)
{
    unsigned slot = operand.starts_high;
    FOR_EACH_LANE(channel, operand.channels) {
        uint32_t value = texel.channels[channel],
                 *word = &wave_vgpr(wave, operand.first + (slot >> operand.halves))[lane];
        *word = operand.halves
                    ? with_field(*word, 16 * (slot % 2), 16, encode_channel(half_encoding(format), 16, value))
                    : value;
        slot++;
    }
}

void sim_report_missed(Wave *wave, const Step *step, uint64_t lanes)
{
    FOR_EACH_LANE(lane, lanes)
        wave_vgpr(wave, step->inst.dst[0] + step->footprint.writes[0].count - 1u)[lane] = 1;
}

Texel sim_read_texel(const Wave *wave, size_t lane, TexelOperand operand, DataFormat format)
{
    Texel texel = {{0}};
    unsigned slot = operand.starts_high;
    FOR_EACH_LANE(channel, operand.channels) {
        uint32_t word = wave_vgpr(wave, operand.first + (slot >> operand.halves))[lane];
        texel.channels[channel] =
            operand.halves ? decode_channel(half_encoding(format), 16, field_of(word, 16 * (slot % 2), 16)) : word;
        slot++;
    }
    return texel;
}
