/* What the image instructions with and without a sampler share. */
#pragma once

#include "sim/texture/fetch.h"

/* Walks one lane's address VGPRs in order. Each group of values starts in a dword of its own. */
typedef struct AddressReader {
    const Wave *wave;
    const uint8_t *next;
    size_t lane;
} AddressReader;

static inline void take_values(AddressReader *reader, unsigned count, bool halves, uint32_t *values)
{
    for (unsigned i = 0; i < count; i++) {
        uint32_t word = wave_vgpr(reader->wave, REG_V0 + reader->next[i >> halves])[reader->lane];
        values[i] = halves ? word >> 16 * (i % 2) & 0xffff : word;
    }
    reader->next += (count + halves) >> halves;
}

/* How many coordinates of an address lie within a layer. */
static inline unsigned axes_of(ImageDim dim)
{
    return dim == DIM_3D ? 3 : dim == DIM_1D || dim == DIM_1D_ARRAY ? 1 : 2;
}

static inline bool has_layer(ImageDim dim)
{
    return dim >= DIM_CUBE && dim != DIM_2D_MSAA;
}

/* From an instruction's address, with zeros after its end. */
static inline TexelPlace texel_place(ImageDim dim, const uint32_t values[5])
{
    bool has_sample = dim >= DIM_2D_MSAA;
    unsigned axes = axes_of(dim), count = axes + has_layer(dim);
    TexelPlace place = {.sample = has_sample ? values[count] : 0, .level = values[count + has_sample]};
    memcpy(place.at, values, axes * sizeof *values);
    if (has_layer(dim))
        place.at[2] = values[axes];
    return place;
}

/* Writes the active lanes' results. They are all computed first, since they may replace other lanes' addresses.
 * `missed` has the lanes that met a page that is not resident. */
void sim_return_texels(Wave *wave, const Step *step, DataFormat format, const Texel texels[ROW], uint64_t missed);

void sim_run_sample(Wave *wave, const Step *step);
