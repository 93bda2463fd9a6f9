/* What dispatches and draws share: the options that the simulator gets, and the report of how it fared. */
#include <stdlib.h>
#include <string.h>

#include "isa/target.h"
#include "sim/amdgpu/names.h"
#include "sim/amdgpu/queue.h"
#include "sim/signature.h"

static uint64_t number_from_environment(const char *name)
{
    const char *text = getenv(name);
    return text ? strtoull(text, NULL, 0) : 0;
}

static bool is_signed_by_us(sim_device *device, uint64_t code_address)
{
    size_t count = sim_mapped_bytes(device, code_address) / sizeof(uint32_t);
    const uint32_t *words = sim_host_pointer(device, code_address, count * sizeof *words, SIM_READ_ONLY);
    if (!words)
        return false;
    size_t end = sim_code_words(words, count);
    return end + 2 < count && words[end + 1] == SIM_SIGNATURE_0 && words[end + 2] == SIM_SIGNATURE_1;
}

sim_rules rules_for(const Queue *queue, uint64_t code_address)
{
    KnownShader *known = queue->known ? &queue->known[code_address / 256 % KNOWN_SHADERS] : &(KnownShader){0};
    if (known->address != code_address)
        *known =
            (KnownShader){code_address, is_signed_by_us(queue->device, code_address) ? SIM_RULES_ALL : SIM_RULES_ACO};
    return known->rules;
}

/* TA_CS_BC_BASE_ADDR, or the graphics ring's TA_BC_BASE_ADDR. The driver gives both one table. */
static uint64_t border_colour_table(const Queue *queue)
{
    const uint32_t *words =
        &queue->graphics_registers[(queue->is_compute ? 0x30e00 : 0x28080) / 4 - FIRST_CONTEXT_REGISTER];
    return base_address(words[0], words[1]);
}

sim_options simulator_options(const Queue *queue, uint64_t code_address)
{
    const char *name = amdgpu_work_name(), *trace = getenv("WAVESMITH_TRACE");
    return (sim_options){.target = queue->chip->target,
                         .name = name,
                         .profile = trace && *trace && strcmp(name, "internal") != 0 ? trace : NULL,
                         .rules = rules_for(queue, code_address),
                         .border_colours = border_colour_table(queue),
                         .conformant_truncation = has_conformant_truncation(queue->chip),
                         .tolerates_races = true,
                         .seed = number_from_environment("WAVESMITH_SIM_SEED"),
                         .budget = number_from_environment("WAVESMITH_SIM_BUDGET")};
}

uint32_t scratch_bytes_of(const Queue *queue, uint32_t ring_size, uint32_t wave_size)
{
    const Target *target = target_find(queue->chip->target);
    return field(ring_size, 11 + target->scratch_size_bits, 12) * target->scratch_granule / wave_size;
}

bool report_outcome(bool succeeded, const sim_result *result)
{
    static bool has_raced; /* submissions take turns */
    if (result->race.rule[0] && !has_raced) {
        complain("a shader has a data race, so a GPU may give another result: %s", result->race.message);
        has_raced = true;
    }
    return succeeded || complain("%s", result->fault.message);
}
