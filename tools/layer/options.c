/* Reads what a pipeline asks of its code: robustness, a subgroup size and specialisation constants. */
#include "layer/options.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/stage_bits.h"
#include "sim/check.h"

static uint32_t buffer_robustness(VkPipelineRobustnessBufferBehaviorEXT behaviour, uint32_t of_device)
{
    const uint32_t both = WS_ROBUST_BUFFER_ACCESS | WS_ROBUST_BUFFER_ACCESS_2;
    switch (behaviour) {
    case VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_DEVICE_DEFAULT_EXT: return of_device & both;
    case VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_DISABLED_EXT: return 0;
    case VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_ROBUST_BUFFER_ACCESS_EXT: return WS_ROBUST_BUFFER_ACCESS;
    default: return both;
    }
}

static uint32_t image_robustness(VkPipelineRobustnessImageBehaviorEXT behaviour, uint32_t of_device)
{
    const uint32_t both = WS_ROBUST_IMAGE_ACCESS | WS_ROBUST_IMAGE_ACCESS_2;
    switch (behaviour) {
    case VK_PIPELINE_ROBUSTNESS_IMAGE_BEHAVIOR_DEVICE_DEFAULT_EXT: return of_device & both;
    case VK_PIPELINE_ROBUSTNESS_IMAGE_BEHAVIOR_DISABLED_EXT: return 0;
    case VK_PIPELINE_ROBUSTNESS_IMAGE_BEHAVIOR_ROBUST_IMAGE_ACCESS_EXT: return WS_ROBUST_IMAGE_ACCESS;
    default: return both;
    }
}

/* The stage's wishes come before the pipeline's, and those before the device's. */
static const VkPipelineRobustnessCreateInfoEXT *wishes_of(const PipelineInfo *info,
                                                          const VkPipelineShaderStageCreateInfo *stage)
{
    const VkStructureType type = VK_STRUCTURE_TYPE_PIPELINE_ROBUSTNESS_CREATE_INFO_EXT;
    const VkPipelineRobustnessCreateInfoEXT *wishes = find_in_chain(stage->pNext, type);
    return wishes ? wishes : find_in_chain(info->chain, type);
}

bool has_robust_vertices(const Device *device, const PipelineInfo *info, const VkPipelineShaderStageCreateInfo *stage)
{
    const VkPipelineRobustnessCreateInfoEXT *wishes = wishes_of(info, stage);
    return buffer_robustness(wishes ? wishes->vertexInputs : VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_DEVICE_DEFAULT_EXT,
                             device->robustness);
}

uint32_t robustness_of(const Device *device, const PipelineInfo *info, const VkPipelineShaderStageCreateInfo *stage)
{
    const VkPipelineRobustnessCreateInfoEXT *wishes = wishes_of(info, stage);
    if (!wishes)
        return device->robustness;
    return buffer_robustness(wishes->storageBuffers, device->robustness) |
           buffer_robustness(wishes->uniformBuffers, device->robustness) |
           image_robustness(wishes->images, device->robustness) | (device->robustness & WS_NULL_DESCRIPTOR);
}

/* SPIR-V 1.6 lets the size vary unasked, but programs still count on the one that RADV reports. */
static uint32_t wave_size_of(const VkPipelineShaderStageCreateInfo *stage)
{
    const uint32_t reported = 64;
    const VkPipelineShaderStageRequiredSubgroupSizeCreateInfo *required =
        find_in_chain(stage->pNext, VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO);
    if (required)
        return required->requiredSubgroupSize;
    bool may_vary = stage->flags & VK_PIPELINE_SHADER_STAGE_CREATE_ALLOW_VARYING_SUBGROUP_SIZE_BIT;
    return may_vary && stage->stage == VK_SHADER_STAGE_COMPUTE_BIT ? WS_ANY_WAVE_SIZE : reported;
}

static bool read_specs(const VkSpecializationInfo *info, ws_options *options, Reason *reason)
{
    options->spec_count = info ? info->mapEntryCount : 0;
    ws_spec *specs = calloc(options->spec_count + 1, sizeof *specs);
    options->specs = specs;
    if (!specs)
        return refuse(reason, "out of memory");
    for (size_t i = 0; i < options->spec_count; i++) {
        const VkSpecializationMapEntry *entry = &info->pMapEntries[i];
        if (entry->size > sizeof specs->value)
            return refuse(reason, "a specialisation constant has more than %zu bytes", sizeof specs->value);
        specs[i] = (ws_spec){.id = entry->constantID, .kind = WS_SPEC_BITS};
        if (entry->size)
            memcpy(&specs[i].value, (const char *)info->pData + entry->offset, entry->size);
    }
    return true;
}

static bool find_stage(VkShaderStageFlagBits bit, ws_stage *stage, Reason *reason)
{
    for (*stage = 0; *stage < COUNT_OF(stage_bits); ++*stage)
        if (stage_bits[*stage] == bit)
            return true;
    return refuse(reason, "the stage 0x%x is unknown", bit);
}

/* Probes must never reach a GPU, whatever the environment says. */
static bool is_checked(void)
{
    const char *findings = getenv(SIM_CHECK_VARIABLE);
    return findings && *findings && dlsym(RTLD_DEFAULT, "wavesmith_amdgpu_is_simulated");
}

bool read_options(const Device *device, const Request *request, const VkPipelineShaderStageCreateInfo *stage,
                  ws_options *options, Reason *reason)
{
    *options = (ws_options){
        .target = device->radv.target,
        .entry = stage->pName,
        .wave_size = request->rays ? WS_ANY_WAVE_SIZE : wave_size_of(stage),
        .robustness = robustness_of(device, &request->info, stage),
    };
    if (request->flags & VK_PIPELINE_CREATE_CAPTURE_INTERNAL_REPRESENTATIONS_BIT_KHR)
        options->flags = WS_EMIT_ASSEMBLY | WS_EMIT_IR;
    if (is_checked())
        options->flags |= WS_EMIT_PROBES;
    if (request->state) {
        options->flags |= WS_INVARIANT_POSITIONS; /* as with ACO, and games count on it */
        options->flags |= device->falls_back ? WS_INVARIANT_WITH_ACO : 0;
        options->graphics = request->state->graphics;
        options->graphics.attributes = request->state->attributes;
        options->primitives = request->state->primitives;
        options->pixels = request->state->pixels;
    }
    return find_stage(stage->stage, &options->stage, reason) && read_specs(stage->pSpecializationInfo, options, reason);
}
