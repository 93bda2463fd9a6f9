/* Buffer loads and stores that convert a format: the descriptor's, or for a typed access the instruction's own. */
#include "sim/memory/access.h"
#include "sim/registers.h"
#include "sim/texture/texel.h"

/* A typed access gives 0 for the channels that its format lacks. */
static unsigned own_selectors(DataFormat format)
{
    unsigned selectors = 0;
    for (unsigned i = 0; i < 4 && format.bits[i]; i++)
        selectors |= (SELECT_X + i) << 3 * i;
    return selectors;
}

static void run_formatted(Wave *wave, const Step *step)
{
    if (!sim_start_access(wave, step))
        return;
    const Inst *inst = &step->inst;
    Chip chip = wave->group->run->machine.chip;
    const uint32_t *words = &wave->scalars[inst->src[SRC_BASE]];
    bool is_typed = step_info(step)->format == FORMAT_MTBUF, stores = step_writes_memory(step);
    unsigned code = is_typed ? inst->mods.buffer_format : descriptor_format(chip, words);
    DataFormat format = sim_data_format(chip, code);
    unsigned selectors = is_typed ? own_selectors(format) : field_of(words[3], 0, 12);
    if (code && (!format.bytes || format.packing))
        sim_raise(wave, step, "descriptor", "the simulator does not have buffer format %u", code);

    Places places;
    places.lanes = 0;
    if (inst->mods.tfe) /* so a lane that has a place and yet is left out is on a page that is not resident */
        memset((void *)places.host, 0, sizeof places.host);
    if (code)
        sim_locate_elements(wave, step, format.bytes, &places);
    TexelOperand operand = {stores ? inst->src[SRC_DATA] : inst->dst[0], step->access.channels, step->access.halves,
                            step->access.shift};
    if (stores) {
        sim_choose_writers(wave, &places);
        FOR_EACH_LANE(lane, places.lanes)
            sim_encode_texel(format, sim_unselect(selectors, sim_read_texel(wave, lane, operand, format)),
                             places.host[lane]);
        return;
    }
    FOR_EACH_LANE(lane, wave_exec(wave)) {
        Texel texel = places.lanes >> lane & 1 ? sim_decode_texel(format, places.host[lane]) : (Texel){{0}};
        sim_write_texel(wave, lane, operand, format, sim_select(format, selectors, texel));
        if (inst->mods.tfe && places.host[lane])
            sim_report_missed(wave, step, UINT64_C(1) << lane & ~places.lanes);
    }
}

bool sim_plan_formatted(const Machine *machine, Step *step)
{
    static const char marker[] = "_FORMAT_";
    const char *name = opcode_name(step->inst.op), *channels = strstr(name, marker);
    if (!channels || (step->inst.mods.tfe && step_writes_memory(step)) || step->inst.src[SRC_BASE] >= REG_NULL)
        return false;
    step->access = sim_access_plan(machine, &step->inst);
    step->access.channels = (uint8_t)low_bits((unsigned)strlen(channels + strlen(marker)));
    step->access.halves = strstr(name, "_D16_");
    step->access.shift = strstr(name, "_HI_") ? 16 : 0;
    step->run = run_formatted;
    return true;
}
