/* A job as a Vulkan pipeline. */
#pragma once

#include "cli/jobs.h"
#include "selftest/device.h"

#define NEWER(device, name) ((Newer##name)(device)->GetDeviceProcAddr((device)->handle, "vk" #name))

enum { MOST_SETS = 32 };

typedef struct Blueprint {
    Arena *arena;
    const Device *device;
    const Job *job;
    VkPipelineShaderStageCreateInfo stages[MOST_MODULES];
    uint32_t stage_count;
    VkShaderStageFlags all_stages;
    VkDescriptorSetLayout sets[MOST_SETS];
    uint32_t set_count;
    VkPushConstantRange push;
    VkPipelineLayout layout;
    ws_format attributes[WS_MAX_LOCATIONS], targets[WS_MAX_TARGETS];
    uint32_t patch_points;
} Blueprint;

/* Clear the blueprint even if these fail. The first gives it stages and a layout. The second also takes the state that
 * `ours` assumed, before it uses the compiler. */
void lay_out_blueprint(Blueprint *blueprint, ws_compiler *compiler, const Modules *modules);
void draw_up_blueprint(Blueprint *blueprint, ws_compiler *compiler, const Modules *modules, ws_pipeline ours);
void clear_blueprint(Blueprint *blueprint);

/* `flags` are those of VK_KHR_maintenance5. */
VkPipeline build_pipeline(const Blueprint *blueprint, VkFlags64 flags);

/* The binary of its one stage, whose module this is. */
Bytes build_shader_object(const Blueprint *blueprint, Bytes spirv);
