/* The hardware's data formats, by the simulator's own account: between bytes in memory and a shader's 32-bit values. */
#pragma once

#include "sim/alu/lanes.h"

typedef enum Encoding {
    ENCODING_UNORM,
    ENCODING_SNORM,
    ENCODING_USCALED,
    ENCODING_SSCALED,
    ENCODING_UINT,
    ENCODING_SINT,
    ENCODING_FLOAT,
    ENCODING_SRGB,
    ENCODING_SHARED_EXPONENT,
} Encoding;

/* How texels share an element. The first two are pairs with their own green, and the rest are blocks of 4 x 4. */
typedef enum Packing {
    PACKING_NONE,
    PACKING_RGBG,
    PACKING_GRGB,
    PACKING_BC1,
    PACKING_BC2,
    PACKING_BC3,
    PACKING_BC4,
    PACKING_BC5,
    PACKING_BC6,
    PACKING_BC6_SIGNED,
    PACKING_BC7,
} Packing;

typedef struct DataFormat {
    uint8_t bits[4]; /* of each channel, from the lowest; 0 past the last */
    uint8_t bytes;   /* of an element; 0 for a format that the simulator lacks */
    uint8_t encoding, packing;
} DataFormat;

/* Integers or the bits of floats, as the format says. */
typedef struct Texel {
    uint32_t channels[4];
} Texel;

/* A descriptor's selectors have three bits for each of red, green, blue and alpha. */
enum { SELECT_ZERO, SELECT_ONE, SELECT_X = 4 };

DataFormat sim_data_format(Chip chip, unsigned code);
/* The other way. Returns 0 if there is no such format. */
unsigned sim_format_code(Chip chip, const uint8_t bits[4], Encoding encoding);

static inline bool format_is_integer(DataFormat format)
{
    return format.encoding == ENCODING_UINT || format.encoding == ENCODING_SINT;
}

static inline uint32_t format_one(DataFormat format)
{
    return format_is_integer(format) ? 1 : float_bits(1);
}

/* In memory's order of channels. */
Texel sim_decode_texel(DataFormat format, const uint8_t *bytes);
void sim_encode_texel(DataFormat format, Texel texel, uint8_t *bytes);

/* One texel of a packed element. */
Texel sim_unpack_texel(DataFormat format, const uint8_t *element, uint32_t x, uint32_t y);

/* Texel `number` of a block, row by row. */
void sim_decode_bc6(const uint8_t *block, unsigned number, bool is_signed, uint16_t halves[3]);
void sim_decode_bc7(const uint8_t *block, unsigned number, uint8_t colour[4]);

/* From memory's order to the shader's, and back. */
Texel sim_select(DataFormat format, unsigned selectors, Texel stored);
Texel sim_unselect(unsigned selectors, Texel shown);

/* Which of an instruction's channels are in its VGPRs, and how they lie there. */
typedef struct TexelOperand {
    Reg first;
    uint8_t channels; /* a bit for each */
    bool halves;      /* two to a VGPR */
    bool starts_high;
} TexelOperand;

void sim_write_texel(Wave *wave, size_t lane, TexelOperand operand, DataFormat format, Texel texel);

/* For an instruction with TFE. The hardware sets only the failing lanes' codes, which the shader has cleared. */
void sim_report_missed(Wave *wave, const Step *step, uint64_t lanes);

/* The channels that the operand lacks are 0. */
Texel sim_read_texel(const Wave *wave, size_t lane, TexelOperand operand, DataFormat format);
