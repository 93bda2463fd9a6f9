/* Finds the memory of the texels that an instruction reads. Most need no check of their own, since the whole image lies
 * in one mapping that nothing is writing. */
#include "sim/texture/fetch.h"

#include "sim/memory/access.h"
#include "sim/texture/instructions.h"

enum { REMEMBERED_IMAGES = 8 };

const Image *sim_remembered_image(Chip chip, const uint32_t words[8], ImageDim dim, const char **why)
{
    static _Thread_local struct Remembered {
        uint32_t words[8];
        Chip chip; /* 0 if there is no image */
        bool is_flat;
        Image image;
    } remembered[REMEMBERED_IMAGES];
    bool is_flat = dim != DIM_3D && !has_layer(dim);
    struct Remembered *entry = &remembered[((words[0] ^ words[3]) * 0x9e3779b1 >> 24) % REMEMBERED_IMAGES];
    if (entry->chip == chip && entry->is_flat == is_flat && memcmp(entry->words, words, sizeof entry->words) == 0)
        return &entry->image;

    *why = sim_read_image(chip, words, &entry->image);
    memcpy(entry->words, words, sizeof entry->words);
    entry->chip = *why ? 0 : chip;
    entry->is_flat = is_flat;
    if (*why)
        return NULL;
    for (uint32_t level = 0; is_flat && level < entry->image.levels; level++)
        entry->image.layout[level].origin[2] += entry->image.flat_slice;
    return &entry->image;
}

const Image *sim_open_image(Wave *wave, const Step *step)
{
    uint32_t words[8] = {0};
    memcpy(words, &wave->scalars[step->inst.src[SRC_BASE]], step->inst.mods.r128 ? sizeof words / 2 : sizeof words);
    const char *why = NULL;
    const Image *image = sim_remembered_image(wave->group->run->machine.chip, words, step->inst.mods.dim, &why);
    if (!image)
        sim_raise(wave, step, "descriptor", "the image descriptor cannot be used: %s", why);
    return image;
}

TexelSource sim_open_texels(Wave *wave, const Step *step)
{
    const Run *run = wave->group->run;
    TexelSource source = {wave, step, .image = sim_open_image(wave, step)};
    const Mapping *mapping = sim_find_mapping(run->device, source.image->address, 1);
    if (mapping && !mapping->resident && !run->sample.users && !run->checker &&
        !run->writer_maps[mapping - run->device->mappings]) {
        uint64_t start = source.image->address - mapping->address;
        source.host = mapping->host + start;
        source.plain_bytes = mapping->size - start;
    }
    return source;
}

const uint8_t *sim_locate_element(TexelSource *source, uint64_t offset)
{
    static const uint8_t zeros[sizeof(Texel)];
    const uint8_t *host =
        sim_locate_bytes(source->wave, source->step, source->image->address + offset, source->image->format.bytes);
    const Mapping *mapping = source->wave->group->mapping;
    if (!mapping_lacks(mapping, (uint64_t)(host - mapping->host)))
        return host;
    source->missed |= UINT64_C(1) << source->lane;
    return zeros;
}

Texel sim_fetch_texel(TexelSource *source, TexelPlace place)
{
    uint64_t address;
    if (!sim_texel_address(source->image, place, &address))
        return (Texel){{0}};
    return texel_at_offset(source, address - source->image->address, place.at[0], place.at[1]);
}
