/* Does the command processor's work for a task shader: runs all its workgroups, and then draws what each has asked for.
 * The rings have an entry for every one, so they are in their first lap. */
#include <stdlib.h>
#include <string.h>

#include "runtime/loaded.h"
#include "sim/check.h"
#include "support/bits.h"

enum { MOST_TASKS = 1 << 14 };

typedef struct DrawEntry {
    uint32_t groups[3], is_ready;
} DrawEntry;

static bool draw_entries(const LoadedKernel *mesh, const LoadedKernel *fragment, Draw draw, const DrawEntry *entries,
                         uint32_t count, sim_result *total)
{
    ws_task_rings rings = *draw.launch.task_rings;
    draw.launch.task_rings = &rings;
    draw.hull = NULL;
    for (uint32_t i = 0; i < count; i++, rings.position++) {
        if (entries[i].is_ready != 1)
            return launch_refuse(&total->fault, "task workgroup %u has ended without launching meshes", i);
        memcpy(draw.launch.group_count, entries[i].groups, sizeof entries[i].groups);
        sim_result result;
        bool succeeded = draw_launch(mesh, fragment, &draw, &result);
        sim_add_result(total, &result);
        if (!succeeded)
            return false;
    }
    return true;
}

bool draw_tasks(const LoadedKernel *mesh, const LoadedKernel *fragment, const Draw *draw, sim_result *result)
{
    const uint32_t *groups = draw->launch.group_count;
    uint64_t count = (uint64_t)MIN(groups[0], MOST_TASKS + 1) * MIN(groups[1], MOST_TASKS + 1) * groups[2];
    if (count > MOST_TASKS)
        return launch_refuse(&result->fault, "a draw has at most %d task workgroups", MOST_TASKS);
    uint32_t entries = 1u << bit_width(MAX(count, 1) - 1), draw_bytes = entries * sizeof(DrawEntry);
    size_t size = draw_bytes + (size_t)entries * WS_MAX_PAYLOAD_BYTES;
    DrawEntry *memory = calloc(size, 1);
    GpuRange range = memory ? gpu_map(mesh->gpu, memory, size, SIM_WRITABLE) : (GpuRange){0};
    ws_task_rings rings = {.position = entries};
    ws_buffer_descriptor(mesh->target.name, range.address, draw_bytes, rings.draws);
    ws_buffer_descriptor(mesh->target.name, range.address + draw_bytes, (uint32_t)(size - draw_bytes), rings.payloads);
    Draw with_rings = *draw;
    with_rings.launch.task_rings = &rings;
    with_rings.task_memory = range;
    sim_begin_command(gpu_device(mesh->gpu));
    bool succeeded = range.address ? kernel_launch(draw->hull, &with_rings.launch, result) &&
                                         draw_entries(mesh, fragment, with_rings, memory, (uint32_t)count, result)
                                   : launch_refuse(&result->fault, "out of memory");
    sim_end_command(gpu_device(mesh->gpu));
    gpu_unmap(mesh->gpu, range);
    free(memory);
    return succeeded;
}
