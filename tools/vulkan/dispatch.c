/* Binding and dispatching. A dispatch records the addresses of the bound sets, and its shader reads them in place. */
#include <stdatomic.h>

#include "runtime/trace_folder.h"
#include "sim/check.h"
#include "vulkan/command_buffer.h"
#include "vulkan/pipeline.h"

/* ---- Binding ---- */

static void vkCmdBindPipeline(VkCommandBuffer commands, VkPipelineBindPoint point, VkPipeline pipeline)
{
    commands->bound.pipeline = pipeline;
}

static void vkCmdPushConstants(VkCommandBuffer commands, VkPipelineLayout layout, VkShaderStageFlags stages,
                               uint32_t offset, uint32_t size, const void *values)
{
    if (stages & VK_SHADER_STAGE_COMPUTE_BIT)
        memcpy(commands->bound.root.push_constants + offset, values, size);
}

static void vkCmdBindDescriptorSets(VkCommandBuffer commands, VkPipelineBindPoint point, VkPipelineLayout layout,
                                    uint32_t first, uint32_t count, const VkDescriptorSet *sets, uint32_t offset_count,
                                    const uint32_t *offsets)
{
    Root *root = &commands->bound.root;
    for (uint32_t i = 0; i < count; i++)
        root->sets[first + i] = sets[i] ? sets[i]->range.address : 0;
    for (uint32_t i = 0; i < offset_count && layout->first_dynamic[first] + i < COUNT_OF(root->dynamic_offsets); i++)
        root->dynamic_offsets[layout->first_dynamic[first] + i] = offsets[i];
}

/* A pipeline layout has at most one set of this kind. */
static SetMemory pushed_set(VkCommandBuffer commands, VkPipelineLayout layout, uint32_t number)
{
    return (SetMemory){layout->sets[number], (char *)commands->bound.root.pushed};
}

static void vkCmdPushDescriptorSetKHR(VkCommandBuffer commands, VkPipelineBindPoint point, VkPipelineLayout layout,
                                      uint32_t number, uint32_t count, const VkWriteDescriptorSet *writes)
{
    for (uint32_t i = 0; i < count; i++)
        set_write(pushed_set(commands, layout, number), &writes[i]);
}

static void vkCmdPushDescriptorSetWithTemplateKHR(VkCommandBuffer commands, VkDescriptorUpdateTemplate update,
                                                  VkPipelineLayout layout, uint32_t number, const void *data)
{
    set_write_with_template(pushed_set(commands, layout, number), update, data);
}

/* ---- Dispatching ---- */

typedef struct Dispatch {
    BoundState bound;
    uint32_t start[3], count[3];
    GpuRange indirect; /* where the counts are, if it has a size */
} Dispatch;

/* The root is mapped only for a shader that reads it. */
static bool run(VkDevice device, const BoundState *bound, const Launch *launch, sim_result *result)
{
    const LoadedProgram *loaded = &bound->pipeline->loaded;
    GpuRange root = {0};
    if (loaded->program.sgprs[SGPR_ROOT] != WS_NO_SGPR) {
        root = gpu_map(device->gpu, (void *)&bound->root, sizeof bound->root, SIM_READ_ONLY);
        if (!root.address)
            return false;
    }
    UserValues values = {.push_constants = bound->root.push_constants};
    set_user_pair(&values, SGPR_ROOT, root.address);
    for (uint32_t number = 0; number < SETS_IN_SGPRS; number++)
        set_user_pair(&values, SGPR_SETS + 2 * number, bound->root.sets[number]);
    memcpy(&values.named[SGPR_GROUP_COUNT], launch->group_count, sizeof launch->group_count);
    bool succeeded = program_dispatch(loaded, launch, &values, result);
    gpu_unmap(device->gpu, root);
    return succeeded;
}

static void execute_dispatch(VkDevice device, const void *data)
{
    const Dispatch *dispatch = data;
    const BoundState *bound = &dispatch->bound;
    const void *count =
        dispatch->indirect.size ? host_memory(device, dispatch->indirect, "vkCmdDispatchIndirect") : dispatch->count;
    if (!count)
        return;
    if (dispatch->indirect.size)
        sim_note_arguments(gpu_device(device->gpu), bound->pipeline->name, count, dispatch->indirect.size);
    Launch launch = {.options = {.target = device->target.name,
                                 .name = bound->pipeline->name,
                                 .profile = trace_folder(),
                                 .budget = device->budget,
                                 .tolerates_races = true}};
    memcpy(launch.group_start, dispatch->start, sizeof launch.group_start);
    memcpy(launch.group_count, count, sizeof launch.group_count);
    if (!launch.group_count[0] || !launch.group_count[1] || !launch.group_count[2])
        return;
    sim_result result = {.fault.message = "out of memory"};
    if (!run(device, bound, &launch, &result)) {
        report("the device is lost, because shader %s faulted: %s", bound->pipeline->name, result.fault.message);
        lose_device(device);
    } else if (result.race.rule[0] && !atomic_exchange(&bound->pipeline->has_raced, true)) {
        report("shader %s has a data race, so a GPU may give another result: %s", bound->pipeline->name,
               result.race.message);
    }
}

static void record_dispatch(VkCommandBuffer commands, Dispatch dispatch)
{
    dispatch.bound = commands->bound;
    record_copy(commands, execute_dispatch, &dispatch, sizeof dispatch);
}

static void vkCmdDispatchBase(VkCommandBuffer commands, uint32_t start_x, uint32_t start_y, uint32_t start_z,
                              uint32_t x, uint32_t y, uint32_t z)
{
    record_dispatch(commands, (Dispatch){.start = {start_x, start_y, start_z}, .count = {x, y, z}});
}

static void vkCmdDispatch(VkCommandBuffer commands, uint32_t x, uint32_t y, uint32_t z)
{
    vkCmdDispatchBase(commands, 0, 0, 0, x, y, z);
}

static void vkCmdDispatchIndirect(VkCommandBuffer commands, VkBuffer buffer, VkDeviceSize offset)
{
    record_dispatch(commands, (Dispatch){.indirect = buffer_range(buffer, offset, sizeof(VkDispatchIndirectCommand))});
}

const EntryPoint dispatch_entry_points[] = {
    ENTRY(vkCmdBindPipeline),
    ENTRY(vkCmdPushConstants),
    ENTRY(vkCmdBindDescriptorSets),
    ENTRY(vkCmdPushDescriptorSetKHR),
    ENTRY(vkCmdPushDescriptorSetWithTemplateKHR),
    ENTRY(vkCmdDispatch),
    ENTRY(vkCmdDispatchBase),
    ENTRY(vkCmdDispatchIndirect),
    {0},
};
