/* The image instructions with no sampler. A lane that is out of bounds reads zeros, and writes nothing. */
#include "sim/texture/instructions.h"

#include "sim/memory/access.h"

void sim_return_texels(Wave *wave, const Step *step, DataFormat format, const Texel texels[ROW], uint64_t missed)
{
    const Inst *inst = &step->inst;
    TexelOperand result = {inst->dst[0], step_info(step)->flags & OP_IMAGE_GATHER ? 15 : inst->mods.dmask,
                           .halves = inst->mods.d16};
    FOR_EACH_LANE(lane, wave_exec(wave))
        sim_write_texel(wave, lane, result, format, texels[lane]);
    if (inst->mods.tfe)
        sim_report_missed(wave, step, missed);
}

static TexelPlace read_place(const Wave *wave, const Step *step, size_t lane)
{
    ImageDim dim = step->inst.mods.dim;
    bool has_sample = dim >= DIM_2D_MSAA, has_level = step_info(step)->flags & OP_IMAGE_LOD;
    uint32_t values[5] = {0};
    take_values(&(AddressReader){wave, step->inst.address, lane},
                axes_of(dim) + has_layer(dim) + has_sample + has_level, step->inst.mods.a16, values);
    return texel_place(dim, values);
}

/* The levels below the view's least LOD are out of bounds too. */
static Texel load_texel(TexelSource *source, TexelPlace place)
{
    const Image *image = source->image;
    bool is_hidden = place.level < MAX_LEVELS && image->base_level + place.level < (uint32_t)image->min_lod;
    return sim_select(image->format, image->selectors, is_hidden ? (Texel){{0}} : sim_fetch_texel(source, place));
}

/* One channel of four samples. */
static Texel load_samples(TexelSource *source, TexelPlace place)
{
    Texel samples;
    place.sample &= ~3u;
    for (unsigned i = 0; i < 4; i++, place.sample++)
        samples.channels[i] = load_texel(source, place).channels[trailing_zeros(source->step->inst.mods.dmask)];
    return samples;
}

static void run_load(Wave *wave, const Step *step)
{
    if (!sim_start_access(wave, step))
        return;
    TexelSource source = sim_open_texels(wave, step);
    Texel texels[ROW];
    FOR_EACH_LANE(lane, wave_exec(wave)) {
        source.lane = lane;
        texels[lane] =
            (step->inst.op == IMAGE_MSAA_LOAD ? load_samples : load_texel)(&source, read_place(wave, step, lane));
    }
    sim_return_texels(wave, step, source.image->format, texels, source.missed);
}

static void run_query(Wave *wave, const Step *step)
{
    if (!wave_exec(wave))
        return;
    const Image *image = sim_open_image(wave, step);
    Texel texels[ROW] = {{{0}}};
    FOR_EACH_LANE(lane, wave_exec(wave)) {
        uint32_t level;
        take_values(&(AddressReader){wave, step->inst.address, lane}, 1, step->inst.mods.a16, &level);
        for (unsigned axis = 0; axis < 3 && level < image->levels; axis++)
            texels[lane].channels[axis] = image_size(image, axis == 1 && image->type == DIM_1D_ARRAY ? 2 : axis, level);
        texels[lane].channels[3] = image->levels;
    }
    sim_return_texels(wave, step, (DataFormat){.encoding = ENCODING_UINT}, texels, 0);
}

static void locate(Wave *wave, const Step *step, const Image *image, Places *places)
{
    uint64_t addresses[ROW], lanes = 0;
    if (image->format.packing)
        sim_raise(wave, step, "descriptor", "an image whose texels are packed cannot be written");
    FOR_EACH_LANE(lane, wave_exec(wave))
        lanes |= (uint64_t)sim_texel_address(image, read_place(wave, step, lane), &addresses[lane]) << lane;
    places->lanes = 0;
    sim_locate_global(wave, step, addresses, lanes, image->format.bytes, places);
}

static void run_store(Wave *wave, const Step *step)
{
    if (!sim_start_access(wave, step))
        return;
    const Inst *inst = &step->inst;
    TexelOperand data = {inst->src[SRC_DATA], inst->mods.dmask, .halves = inst->mods.d16};
    const Image *image = sim_open_image(wave, step);
    Places places;
    locate(wave, step, image, &places);
    sim_choose_writers(wave, &places);
    FOR_EACH_LANE(lane, places.lanes) {
        Texel texel = sim_read_texel(wave, lane, data, image->format);
        if (wave->group->run->machine.chip == RDNA4)
            FOR_EACH_LANE(missing, 15 & ~data.channels)
                texel.channels[missing] = texel.channels[trailing_zeros(data.channels)];
        sim_encode_texel(image->format, sim_unselect(image->selectors, texel), places.host[lane]);
    }
}

static void run_atomic(Wave *wave, const Step *step)
{
    if (!sim_start_access(wave, step))
        return;
    const Image *image = sim_open_image(wave, step);
    Places places;
    if (image->levels && image->format.bytes != step->access.bytes)
        sim_raise(wave, step, "descriptor", "an atomic of %u bytes is on texels of %u", step->access.bytes,
                  image->format.bytes);
    locate(wave, step, image, &places);
    Reg data = step->inst.src[SRC_DATA];
    sim_run_atomics(wave, step, &places, data,
                    step->access.atomic == ATOMIC_COMPARE_SWAP ? data + step->access.bytes / 4 : REG_NULL);
}

static bool plan_atomic(Step *step)
{
    // clang-format off
    static const uint8_t atomics[OPCODE_COUNT] = {
        [IMAGE_ATOMIC_SWAP] = ATOMIC_SWAP,         [IMAGE_ATOMIC_CMPSWAP] = ATOMIC_COMPARE_SWAP,
        [IMAGE_ATOMIC_ADD] = ATOMIC_ADD,           [IMAGE_ATOMIC_SUB] = ATOMIC_SUBTRACT,
        [IMAGE_ATOMIC_SMIN] = ATOMIC_MIN_SIGNED,   [IMAGE_ATOMIC_UMIN] = ATOMIC_MIN,
        [IMAGE_ATOMIC_SMAX] = ATOMIC_MAX_SIGNED,   [IMAGE_ATOMIC_UMAX] = ATOMIC_MAX,
        [IMAGE_ATOMIC_AND] = ATOMIC_AND,           [IMAGE_ATOMIC_OR] = ATOMIC_OR,
        [IMAGE_ATOMIC_XOR] = ATOMIC_XOR,           [IMAGE_ATOMIC_INC] = ATOMIC_INCREMENT,
        [IMAGE_ATOMIC_DEC] = ATOMIC_DECREMENT,     [IMAGE_ATOMIC_ADD_FLT] = ATOMIC_ADD_FLOAT,
        [IMAGE_ATOMIC_MIN_FLT] = ATOMIC_MIN_FLOAT, [IMAGE_ATOMIC_MAX_FLT] = ATOMIC_MAX_FLOAT,
        [IMAGE_ATOMIC_PK_ADD_F16] = ATOMIC_ADD_HALVES,
    };
    // clang-format on
    unsigned dwords = bit_width(step->inst.mods.dmask), values = step->inst.op == IMAGE_ATOMIC_CMPSWAP ? 2 : 1;
    step->access.atomic = atomics[step->inst.op];
    step->access.bytes = (uint8_t)(4 * dwords / values);
    step->run = run_atomic;
    return step->inst.mods.dmask == low_bits(dwords) && (dwords == values || dwords == 2 * values) &&
           !step->inst.mods.d16;
}

bool sim_plan_image(const Machine *machine, Step *step)
{
    const Inst *inst = &step->inst;
    const OpInfo *info = step_info(step);
    if (info->format != FORMAT_MIMG || inst->src[SRC_BASE] >= REG_NULL || inst->mods.lwe || !inst->mods.dmask ||
        inst->op == IMAGE_GATHER4H || strstr(opcode_name(inst->op), "_PCK") ||
        (info->flags & OP_IMAGE_GATHER && !is_power_of_two(inst->mods.dmask)))
        return false;
    step->access = sim_access_plan(machine, inst);
    if (info->flags & OP_ATOMIC)
        return plan_atomic(step);
    if (info->src[SRC_SAMPLER]) {
        step->run = sim_run_sample;
        return inst->src[SRC_SAMPLER] < REG_NULL && inst->mods.dim < DIM_2D_MSAA;
    }
    step->run = inst->op == IMAGE_GET_RESINFO ? run_query : info->flags & OP_STORE ? run_store : run_load;
    return true;
}
