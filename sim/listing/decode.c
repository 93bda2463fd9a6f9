/* Decodes a program by a linear sweep, and counts what it uses. */
#include "sim/listing/decoded.h"
#include "sim/registers.h"

static void note_registers(ws_statistics *statistics, const RegRange *ranges, unsigned count)
{
    for (const RegRange *range = ranges; range < ranges + count; range++) {
        uint32_t end = (uint32_t)range->first + range->count;
        if (reg_is_vgpr(range->first))
            statistics->vgprs = MAX(statistics->vgprs, end - REG_V0);
        else if (end <= REG_VCC)
            statistics->sgprs = MAX(statistics->sgprs, end);
    }
}

static void count_instruction(ws_statistics *statistics, const Decoded *it, unsigned words)
{
    uint32_t *const by_unit[SIM_UNIT_COUNT] = {
        [SIM_UNIT_VALU] = &statistics->valu,       [SIM_UNIT_WMMA] = &statistics->valu,
        [SIM_UNIT_SALU] = &statistics->salu,       [SIM_UNIT_VMEM] = &statistics->vmem,
        [SIM_UNIT_SMEM] = &statistics->smem,       [SIM_UNIT_LDS] = &statistics->lds,
        [SIM_UNIT_BRANCH] = &statistics->branches, [SIM_UNIT_WAIT] = &statistics->waits,
    };
    ++*by_unit[it->half_count ? sim_unit_of(it->halves) : SIM_UNIT_WAIT];
    statistics->instructions++;
    statistics->code_bytes += 4 * words;
    FOR_EACH_HALF(half, it)
    {
        note_registers(statistics, half->reads, half->read_count);
        note_registers(statistics, half->writes, half->write_count);
    }
}

/* Returns its words. */
static unsigned decode_one(const sim_listing *listing, const Machine *machine, Decoded *it, ws_instruction *shown)
{
    size_t at = shown->offset / 4;
    const Inst *inst = it->halves;
    unsigned words = isa_decode(&machine->isa, listing->code.words + at, listing->code.count - at, it->halves);
    Text text = {.arena = listing->arena};
    if (!words) {
        *it = (Decoded){0};
        text_printf(&text, ".long 0x%08x", listing->code.words[at]);
        shown->text = text.chars;
        return 1;
    }
    isa_print(&machine->isa, inst, &text);
    shown->text = text.chars;
    Cost cost = sim_cost_of(machine, inst);
    shown->issue_cycles = inst->op == S_DELAY_ALU ? 0 : cost.issue << cost.two_passes;
    it->half_count = inst->flags & INST_DUAL ? 2 : 1;
    for (uint32_t half = 0; half < it->half_count; half++)
        sim_add_footprint(&machine->isa, inst + half, &it->footprints[half]);
    it->goes_on = inst->op != S_BRANCH && inst->op != S_SETPC_B64 && inst->op != S_ENDPGM;
    it->has_target = op_infos[inst->op].op_class == CLASS_BRANCH && op_infos[inst->op].format == FORMAT_SOPP;
    it->target = 4 * ((int64_t)at + words + (int16_t)inst->imm);
    return words;
}

/* What follows the program may be padding, or another kernel. */
static void decode_all(sim_listing *listing, const Machine *machine)
{
    VECTOR(Decoded) decoded = {0};
    VECTOR(ws_instruction) instructions = {0};
    int64_t needed = 4 * (int64_t)listing->code.last_needed;
    for (size_t at = 0; at < listing->code.count;) {
        Decoded it = {0};
        ws_instruction shown = {.offset = (uint32_t)(4 * at)};
        unsigned words = decode_one(listing, machine, &it, &shown);
        count_instruction(&listing->statistics, &it, words);
        VECTOR_PUSH(listing->arena, decoded, it);
        VECTOR_PUSH(listing->arena, instructions, shown);
        needed = it.has_target ? MAX(needed, it.target) : needed;
        if (!it.goes_on && shown.offset >= needed)
            break;
        at += words;
    }
    listing->decoded = decoded.items;
    listing->facts.instructions = listing->instructions = instructions.items;
    listing->facts.instruction_count = instructions.count;
}

static unsigned occupancy_of(const Target *target, sim_code code)
{
    unsigned vgprs = MIN((field_of(code.rsrc1, RSRC1_VGPR_BLOCKS) + 1) * (256 / code.wave_size), TARGET_VGPRS);
    return target_waves_for_workgroup(target_waves_for_vgprs(target, code.wave_size, vgprs), code.wave_size,
                                      code.group_lanes, code.lds_bytes, field_of(code.rsrc1, RSRC1_WGP_MODE));
}

/* The next step is told only where the VGPRs alone would give this occupancy. */
static void describe_occupancy(sim_listing *listing, const Target *target)
{
    sim_code code = listing->code;
    uint32_t waves = code.waves_per_simd ? code.waves_per_simd : occupancy_of(target, code);
    ws_occupancy *occupancy = &listing->facts.occupancy;
    listing->statistics.waves_per_simd = waves;
    occupancy->most_waves = TARGET_WAVES_PER_SIMD;
    if (waves >= TARGET_WAVES_PER_SIMD ||
        waves != target_waves_for_vgprs(target, code.wave_size, MAX(listing->statistics.vgprs, 1)))
        return;
    occupancy->next_vgprs = target_vgprs_for_waves(target, code.wave_size, waves + 1);
    occupancy->next_waves = target_waves_for_vgprs(target, code.wave_size, occupancy->next_vgprs);
    occupancy->next_lds_bytes = code.lds_bytes;
}

sim_listing *sim_list_code(Arena *arena, sim_code code)
{
    const Target *target = target_find(code.target);
    if (!target || (code.wave_size != 32 && code.wave_size != 64) || !code.count)
        return NULL;
    sim_listing *listing = ARENA_ARRAY(arena, sim_listing, 1);
    *listing = (sim_listing){arena, code, .statistics.lds_bytes = code.lds_bytes,
                             .statistics.scratch_bytes = code.scratch_bytes};
    decode_all(listing, &(Machine){.isa = isa_for(target, code.wave_size), .chip = sim_chip_of(target)});
    describe_occupancy(listing, target);
    sim_find_flow(listing);
    sim_count_trips(listing);
    sim_count_live_registers(listing);
    return listing;
}
