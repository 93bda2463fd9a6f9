/* Finds the memory of a texel that a probe names by its descriptor and address. A descriptor that cannot be used names
 * nothing: the access itself then faults. */
#include "sim/check/checker.h"
#include "sim/memory/access.h"
#include "sim/registers.h"
#include "sim/texture/fetch.h"
#include "sim/texture/instructions.h"

typedef struct TexelMemory {
    uint64_t address;
    DataFormat format;
    unsigned selectors;
} TexelMemory;

static bool locate_element(Chip chip, const uint32_t *words, Access *access, uint32_t index, TexelMemory *memory)
{
    access->offset = index;
    *memory = (TexelMemory){descriptor_base(words) + (uint64_t)index * descriptor_stride(words),
                            sim_data_format(chip, descriptor_format(chip, words)), field_of(words[3], 0, 12)};
    return index < words[2];
}

static bool locate_in_image(Chip chip, const uint32_t *words, Access *access, const uint32_t *address,
                            TexelMemory *memory)
{
    ImageDim dim = (ImageDim)access->site->probe.bytes;
    const char *why;
    const Image *image = sim_remembered_image(chip, words, dim, &why);
    if (!image)
        return false;
    TexelPlace place = texel_place(dim, (uint32_t[5]){address[0], address[1], address[2], address[3]});
    memcpy(access->texel, place.at, sizeof access->texel);
    *memory = (TexelMemory){0, image->format, image->selectors};
    return sim_texel_address(image, place, &memory->address);
}

bool sim_locate_texel(const BugChecker *checker, Access *access, const uint32_t address[4], uint64_t lane)
{
    Chip chip = checker->run->machine.chip;
    uint32_t words[8];
    for (size_t i = 0; i < COUNT_OF(words); i++)
        words[i] = checker->operands[access->wave->index].descriptor[i][lane];
    TexelMemory memory;
    if (access->site->probe.space == PROBE_ELEMENT ? !locate_element(chip, words, access, address[0], &memory)
                                                   : !locate_in_image(chip, words, access, address, &memory))
        return false;
    access->bytes = memory.format.bytes;
    access->place = (uintptr_t)sim_find_bytes(checker->run->device, memory.address, access->bytes);
    if (is_plain_write(access->site->probe) && access->bytes && !memory.format.packing) {
        Texel texel;
        memcpy(&texel, access->value, sizeof texel);
        sim_encode_texel(memory.format, sim_unselect(memory.selectors, texel), access->value);
    }
    return access->place;
}
