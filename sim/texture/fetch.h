/* How one instruction reads an image's texels. */
#pragma once

#include "sim/texture/image.h"

/* As an instruction of that `dim` sees it, or NULL and `why`. The image lasts until this thread asks for another. */
const Image *sim_remembered_image(Chip chip, const uint32_t words[8], ImageDim dim, const char **why);
/* Likewise, from the instruction's descriptor, or faults. */
const Image *sim_open_image(Wave *wave, const Step *step);

typedef struct TexelSource {
    Wave *wave;
    const Step *step;
    const Image *image;
    const uint8_t *host;  /* of the image's address */
    uint64_t plain_bytes; /* from there on: mapped, resident, and not written by this dispatch. None if cycles are
                             modelled, or the checker is on */
    size_t lane;          /* that is being served */
    uint64_t missed;      /* the lanes that have met a page that is not resident */
} TexelSource;

TexelSource sim_open_texels(Wave *wave, const Step *step);

/* For an element beyond the plain bytes. */
const uint8_t *sim_locate_element(TexelSource *source, uint64_t offset);

/* Texel (`x`, `y`), whose element is at `offset`. Like the next, it is in memory's order of channels. */
static inline Texel texel_at_offset(TexelSource *source, uint64_t offset, uint32_t x, uint32_t y)
{
    DataFormat format = source->image->format;
    const uint8_t *element =
        offset + format.bytes <= source->plain_bytes ? source->host + offset : sim_locate_element(source, offset);
    return format.packing ? sim_unpack_texel(format, element, x, y) : sim_decode_texel(format, element);
}

/* Zeros if it is out of bounds. */
Texel sim_fetch_texel(TexelSource *source, TexelPlace place);
