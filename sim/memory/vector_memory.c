/* Buffer, global, scratch and flat instructions: from their addressing modes to each lane's place. */
#include <inttypes.h>

#include "sim/alu/lanes.h"
#include "sim/check/hooks.h"
#include "sim/memory/access.h"
#include "sim/registers.h"

static const uint32_t no_offsets[2 * ROW];

static const uint32_t *address_rows(const Wave *wave, const Step *step)
{
    Reg reg = step->inst.src[SRC_ADDRESS];
    return reg_is_vgpr(reg) ? wave_vgpr(wave, reg) : no_offsets;
}

uint64_t sim_start_access(Wave *wave, const Step *step)
{
    const Stage *stage = wave->group->run->stage;
    wave->now.stores.issued += !reg_is_vgpr(step->inst.dst[0]);
    if (step->access.bypassed)
        atomic_thread_fence(memory_order_acq_rel);
    if (stage && wave_exec(wave) && step_writes_memory(step) && step_info(step)->format != FORMAT_SCRATCH)
        stage->store(wave, step);
    return wave_exec(wave);
}

static uint64_t issue(Wave *wave, const Step *step, Places *places)
{
    places->lanes = 0;
    return sim_start_access(wave, step);
}

/* Moves the operands' `bytes` from their dword number `part`. */
static void finish(Wave *wave, const Step *step, const Places *places, unsigned bytes, unsigned part)
{
    Reg data = step->inst.src[SRC_DATA];
    Atomic atomic = step->access.atomic;
    if (!atomic)
        sim_transfer(wave, step, places, bytes, data + part, step->inst.dst[0] + part);
    else
        sim_run_atomics(wave, step, places, data,
                        atomic == ATOMIC_COMPARE_SWAP || atomic == ATOMIC_COMPARE_SWAP_FLOAT ? data + bytes / 4
                                                                                             : REG_NULL);
}

/* ---- Scratch, global and flat ---- */

static uint8_t *driver_scratch(Wave *wave, const Step *step)
{
    Group *group = wave->group;
    uint64_t base = wave->scratch_base & ADDRESS_MASK,
             size = (uint64_t)group->run->scratch_bytes * wave->lane_mode.lanes;
    const Mapping *mapping = group->mapping;
    if (!mapping || !mapping_holds(mapping, base, size))
        mapping = group->mapping = sim_find_mapping(group->run->device, base, size);
    if (!mapping || mapping->access != SIM_WRITABLE)
        sim_raise(wave, step, "scratch", "the wave's scratch memory at 0x%" PRIx64 " is not mapped for writing", base);
    if (base - mapping->address < wave->scratch_offset)
        sim_raise(wave, step, "scratch", "the scratch base lacks the wave's offset");
    return mapping->host + (base - mapping->address);
}

static void locate_scratch(Wave *wave, const Step *step, size_t lane, int64_t offset, Places *places)
{
    int64_t size = wave->group->run->scratch_bytes;
    if (offset < 0 || offset + step->access.bytes > size)
        sim_raise(wave, step, "scratch", "byte %" PRId64 " is outside a lane's %" PRId64 " bytes of scratch", offset,
                  size);
    bool uses_base = step_info(step)->src[SRC_BASE] != OPERAND_B128;
    if (uses_base && wave->scratch_base_bits != 3)
        sim_raise(wave, step, "scratch", "the scratch base has not been set");
    uint8_t *memory =
        uses_base && wave->group->run->dispatch->scratch_waves ? driver_scratch(wave, step) : wave->scratch;
    places->host[lane] = memory + (int64_t)lane * size + offset;
    places->lanes |= UINT64_C(1) << lane;
    if (wave->trace)
        sim_trace_scratch(wave, lane, (uint64_t)offset, step->access.bytes);
}

static void run_scratch(Wave *wave, const Step *step)
{
    const Inst *inst = &step->inst;
    const uint32_t *offsets = address_rows(wave, step);
    bool is_signed = wave->group->run->machine.chip == RDNA4;
    bool has_both = reg_is_vgpr(inst->src[SRC_ADDRESS]) && inst->src[SRC_BASE] != REG_NULL;
    uint32_t base = (uint32_t)wave_read(wave, &step->access.base);
    Places places;
    FOR_EACH_LANE(lane, issue(wave, step, &places)) {
        if (has_both && offsets[lane] % 4 + (base + (uint32_t)inst->imm) % 4 >= 4)
            wave_break_rule(wave, step, RULE_H14);
        int64_t offset = is_signed ? (int64_t)(int32_t)base + (int32_t)offsets[lane] : (int64_t)base + offsets[lane];
        locate_scratch(wave, step, lane, offset + inst->imm, &places);
    }
    finish(wave, step, &places, step->access.bytes, 0);
}

VECTORIZED static void add_addresses(uint64_t *restrict out, uint64_t base, const uint32_t *low, const uint32_t *high,
                                     size_t lanes)
{
    FOR_ALL_LANES(lane, lanes)
        out[lane] = base + (low[lane] | (uint64_t)high[lane] << 32);
}

/* Each 8 of the first 32 lanes read an 8 x 8 block of halves, a row each, and get a column each. In a wave64, the lane
 * 32 above takes the second half of that column. */
static void load_transposed(Wave *wave, const Step *step, const uint64_t *addresses, Places *places)
{
    enum { SIDE = 8 };
    if (wave_exec(wave) != wave->all_lanes)
        sim_raise(wave, step, "unsupported", "a transposing load needs all lanes or none");
    sim_locate_global(wave, step, addresses, low_bits(HALF_ROW), SIDE * sizeof(uint16_t), places);
    size_t dwords = step->access.bytes / 4;
    for (size_t lane = 0; lane < wave->lane_mode.lanes; lane++) {
        uint8_t *const *rows = places->host + lane % HALF_ROW / SIDE * SIDE + lane / HALF_ROW * SIDE / 2;
        for (size_t i = 0; i < dwords; i++) {
            uint16_t pair[2];
            memcpy(&pair[0], rows[2 * i] + 2 * (lane % SIDE), 2);
            memcpy(&pair[1], rows[2 * i + 1] + 2 * (lane % SIDE), 2);
            memcpy(&wave_vgpr(wave, step->inst.dst[0])[i * ROW + lane], pair, sizeof pair);
        }
    }
}

static void run_global(Wave *wave, const Step *step)
{
    const Inst *inst = &step->inst;
    const uint32_t *rows = address_rows(wave, step);
    uint64_t addresses[ROW], base = wave_read(wave, &step->access.base) + (uint64_t)(int64_t)inst->imm;
    add_addresses(addresses, base, rows, inst->src[SRC_BASE] == REG_NULL ? rows + ROW : no_offsets,
                  wave->lane_mode.lanes);
    if (checker_of(wave) && wave_exec(wave) && is_probe(addresses[trailing_zeros(wave_exec(wave))])) {
        wave->now.stores.issued++; /* the code's waits count it, but no stage need wait for it */
        sim_run_probe(wave, step, addresses[trailing_zeros(wave_exec(wave))]);
        return;
    }
    Places places;
    uint64_t lanes = issue(wave, step, &places);
    if (step_info(step)->format == FORMAT_FLAT) {
        uint64_t shared = 0;
        wave->now.lds.issued++;
        FOR_EACH_LANE(lane, lanes) {
            shared |= (uint64_t)(rows[ROW + lane] == SHARED_APERTURE >> 32) << lane;
            if (rows[ROW + lane] == PRIVATE_APERTURE >> 32)
                locate_scratch(wave, step, lane, (int64_t)rows[lane] + inst->imm, &places);
        }
        lanes &= ~(shared | places.lanes);
        sim_locate_lds(wave, step, rows, (uint32_t)inst->imm, shared, step->access.bytes, &places);
    }
    if (lanes)
        check_sign_extension(wave, step, addresses[trailing_zeros(lanes)]);
    if (lanes && inst->op == GLOBAL_LOAD_TR_B128) {
        load_transposed(wave, step, addresses, &places);
        return;
    }
    sim_locate_global(wave, step, addresses, lanes, step->access.bytes, &places);
    finish(wave, step, &places, step->access.bytes, 0);
}

/* ---- Buffers ---- */

typedef enum Bounds { BOUNDS_STRUCTURED, BOUNDS_INDEX, BOUNDS_NONE, BOUNDS_RAW } Bounds;

/* A descriptor, with an instruction's part of the address. */
typedef struct Buffer {
    uint64_t base, scalar_offset;
    uint32_t stride, records;
    Bounds bounds;
    uint32_t element_bytes, index_stride; /* of a swizzled buffer; the first is 0 for any other */
    bool adds_lane, counts_size;
    uint32_t indices[ROW], offsets[ROW];
} Buffer;

static void read_buffer(Wave *wave, const Step *step, Buffer *buffer)
{
    const uint32_t *words = &wave->scalars[step->inst.src[SRC_BASE]], *rows = address_rows(wave, step);
    Modifiers mods = step->inst.mods;
    bool is_rdna2 = wave->group->run->machine.chip == RDNA2;
    unsigned swizzle = is_rdna2 ? field_of(words[1], 31, 1) : field_of(words[1], 30, 2);
    buffer->base = descriptor_base(words);
    buffer->scalar_offset = wave_read(wave, &step->access.offset);
    buffer->stride = descriptor_stride(words);
    buffer->records = words[2];
    buffer->bounds = field_of(words[3], 28, 2);

    buffer->index_stride = 8u << field_of(words[3], 21, 2);
    buffer->adds_lane = field_of(words[3], 23, 1);
    buffer->counts_size = !is_rdna2;
    /* ACO makes raw descriptors of sign-extended addresses, so with no index those ones must have no effect. */
    if (!mods.idxen && !buffer->adds_lane && buffer->bounds == BOUNDS_RAW && buffer->stride == MAX_STRIDE)
        buffer->stride = swizzle = 0;
    buffer->element_bytes = swizzle ? 2u << swizzle : 0;
    if (buffer->bounds == BOUNDS_RAW && swizzle && buffer->stride)
        buffer->bounds = BOUNDS_STRUCTURED;
    memcpy(buffer->indices, mods.idxen ? rows : no_offsets, sizeof buffer->indices);
    memcpy(buffer->offsets, mods.offen ? rows + ROW * mods.idxen : no_offsets, sizeof buffer->offsets);
    if (swizzle && !mods.idxen)
        wave_break_rule(wave, step, RULE_H16);
}

/* The common case, with no index or swizzle. Returns the highest offset. */
VECTORIZED static uint32_t raw_addresses(uint64_t *restrict out, uint64_t base, const uint32_t *offsets,
                                         uint32_t immediate, size_t lanes)
{
    uint32_t highest = 0;
    FOR_ALL_LANES(lane, lanes) {
        highest = MAX(highest, offsets[lane] + immediate);
        out[lane] = base + (offsets[lane] + immediate);
    }
    return highest;
}

static bool in_bounds(const Buffer *buffer, uint32_t index, uint32_t offset, unsigned bytes)
{
    uint64_t end = (uint64_t)offset + (buffer->counts_size ? bytes : bytes > 4 ? bytes - 3 : 1);
    switch (buffer->bounds) {
    case BOUNDS_STRUCTURED: return index < buffer->records && end <= buffer->stride;
    case BOUNDS_INDEX: return index < buffer->records;
    case BOUNDS_NONE: return buffer->records;
    default: return end + buffer->scalar_offset <= buffer->records;
    }
}

static uint64_t position_of(const Buffer *buffer, uint64_t index, uint64_t offset)
{
    uint64_t element = buffer->element_bytes, tile = buffer->index_stride;
    if (!element)
        return index * buffer->stride + offset;
    return (index / tile * buffer->stride + offset - offset % element) * tile + index % tile * element +
           offset % element;
}

/* Fills in the addresses of `lanes`, and returns those of them that are in bounds. Offsets wrap at 32 bits. */
static uint64_t buffer_addresses(const Wave *wave, const Buffer *buffer, uint32_t immediate, uint64_t lanes,
                                 unsigned bytes, uint64_t *addresses)
{
    uint64_t base = buffer->base + buffer->scalar_offset;
    bool is_raw = buffer->bounds == BOUNDS_RAW && !buffer->stride && !buffer->element_bytes;
    if (is_raw &&
        in_bounds(buffer, 0, raw_addresses(addresses, base, buffer->offsets, immediate, wave->lane_mode.lanes), bytes))
        return lanes;
    FOR_EACH_LANE(lane, lanes) {
        uint32_t index = buffer->indices[lane] + (buffer->adds_lane ? (uint32_t)lane : 0);
        uint32_t offset = buffer->offsets[lane] + immediate;
        addresses[lane] = base + position_of(buffer, index, offset);
        lanes &= ~((uint64_t)!in_bounds(buffer, index, offset, bytes) << lane);
    }
    return lanes;
}

void sim_locate_elements(Wave *wave, const Step *step, unsigned bytes, Places *places)
{
    Buffer buffer;
    uint64_t addresses[ROW];
    read_buffer(wave, step, &buffer);
    uint64_t lanes = buffer_addresses(wave, &buffer, (uint32_t)step->inst.imm, wave_exec(wave), bytes, addresses);
    FOR_EACH_LANE(lane, lanes)
        if (addresses[lane] % MIN(bytes, 4))
            wave_break_rule(wave, step, RULE_FORMAT_ALIGNMENT);
    sim_locate_global(wave, step, addresses, lanes, bytes, places);
}

static void run_buffer(Wave *wave, const Step *step)
{
    Buffer buffer;
    Places places;
    read_buffer(wave, step, &buffer);
    uint64_t exec = issue(wave, step, &places), addresses[ROW];
    uint32_t immediate = (uint32_t)step->inst.imm, bytes = step->access.bytes;

    /* A swizzled buffer that adds the lane to its index, and has no stride, is the wave's scratch, wherever the driver
     * put that. */
    if (buffer.adds_lane && buffer.element_bytes && !buffer.stride) {
        FOR_EACH_LANE(lane, exec)
            locate_scratch(wave, step, lane,
                           buffer.offsets[lane] + immediate + (uint32_t)(buffer.scalar_offset / wave->lane_mode.lanes),
                           &places);
        finish(wave, step, &places, bytes, 0);
        return;
    }
    uint64_t lanes = buffer_addresses(wave, &buffer, immediate, exec, bytes, addresses);
    if (bytes <= 4 || step->access.atomic || (lanes == exec && !buffer.element_bytes)) {
        sim_locate_global(wave, step, addresses, lanes, bytes, &places);
        finish(wave, step, &places, bytes, 0);
        return;
    }
    for (unsigned dword = 0; dword < bytes / 4; dword++) {
        places.lanes = 0;
        lanes = buffer_addresses(wave, &buffer, immediate + 4 * dword, exec, 4, addresses);
        sim_locate_global(wave, step, addresses, lanes, 4, &places);
        finish(wave, step, &places, 4, dword);
    }
}

static void run_cache_control(Wave *wave, const Step *step)
{
    atomic_thread_fence(memory_order_seq_cst);
    wave->now.stores.issued += step->inst.op == GLOBAL_WB || step->inst.op == GLOBAL_WBINV;
    if (step->inst.op != GLOBAL_WB)
        wave->group->invalidated |= step->access.bypassed;
}

bool sim_plan_vector_memory(const Machine *machine, Step *step)
{
    const Inst *inst = &step->inst;
    const OpInfo *info = step_info(step);
    if (info->op_class != CLASS_VMEM || info->format == FORMAT_MIMG || inst->mods.tfe)
        return false;
    step->access = sim_access_plan(machine, inst);
    if (!(info->flags & (OP_LOAD | OP_STORE | OP_ATOMIC))) {
        step->run = run_cache_control;
        return true;
    }
    bool is_buffer = info->src[SRC_BASE] == OPERAND_B128;
    step->run = is_buffer ? run_buffer : info->format == FORMAT_SCRATCH ? run_scratch : run_global;
    return step->access.bytes && (!is_buffer || inst->src[SRC_BASE] < REG_NULL);
}
