/* The packets for mesh and task shaders.
 *
 * A task shader runs on a compute ring, and each of its workgroups fills an entry of the draw ring, from which the
 * graphics ring launches mesh groups. Here the two rings' packets meet: the first to arrive waits, and the second does
 * the work of both, a ringful of task groups at a time. */
#include <string.h>

#include "sim/amdgpu/geometry.h"
#include "sim/check.h"
#include "support/bits.h"

enum { COMPUTE_START = 0xb810, DIRECT_TASK_WORDS = 5 };

/* In memory, where the driver starts each pointer at the number of entries. */
typedef struct TaskControl {
    uint64_t written, read, freed;
    uint32_t entries, ring_address[2];
} TaskControl;

typedef struct DrawEntry {
    uint32_t mesh_groups[3];
    uint32_t flags; /* bit 0 says that it is ready, and flips with each lap of the ring */
} DrawEntry;

/* ---- Mesh shaders alone ---- */

static bool draw_meshes(Queue *queue, const uint32_t groups[3], sim_ring task_ring)
{
    sim_geometry draw = {.instance_count = 1, .task_ring = task_ring};
    if (!groups[0] || !groups[1] || !groups[2])
        return true;
    if (chip_generation(queue->chip) == 2)
        draw.vertex_count = groups[0] * groups[1] * groups[2];
    else
        memcpy(draw.mesh_groups, groups, sizeof draw.mesh_groups);
    return run_draw(queue, &draw);
}

static bool dispatch_mesh_direct(Queue *queue, Packet packet)
{
    return draw_meshes(queue, packet.body, (sim_ring){0});
}

/* RDNA2 has no bit that enables the user data for the counts. */
static uint32_t counts_register(const Queue *queue, uint32_t word, bool is_enabled)
{
    return is_enabled || chip_generation(queue->chip) == 2 ? field(word, 15, 0) : 0;
}

static bool dispatch_mesh_indirect_multi(Queue *queue, Packet packet)
{
    uint32_t control = packet.body[2], id_register = field(control, 31, 31) ? field(packet.body[1], 31, 16) : 0;
    IndirectDraws draws;
    if (!read_indirect_draws(queue, queue->indirect_base + packet.body[0], packet.body + 3, field(control, 30, 30),
                             &draws))
        return false;
    for (uint32_t id = 0, groups[3]; id < draws.count; id++)
        if (!load_arguments(queue, groups, draws.address + (uint64_t)id * draws.stride, sizeof groups) ||
            !set_user_data(queue, counts_register(queue, packet.body[1], field(control, 28, 28)), groups, 3) ||
            !set_user_data(queue, id_register, &id, 1) || !draw_meshes(queue, groups, (sim_ring){0}))
            return false;
    return true;
}

/* ---- With a task shader ---- */

typedef struct Gang {
    Queue *compute, *graphics;
    const uint32_t *mesh_packet;
    uint32_t initiator, entry_register;
    TaskControl control;
} Gang;

/* RADV keeps the payloads after the draw ring, in the same buffer. */
static bool consume_entry(Gang *gang)
{
    Queue *queue = gang->graphics;
    uint32_t position = (uint32_t)gang->control.read++, entries = gang->control.entries;
    const uint32_t *body = gang->mesh_packet;
    uint64_t ring = address_in(gang->control.ring_address);
    DrawEntry entry;
    if (!load_memory(queue, &entry, ring + position % entries * sizeof entry, sizeof entry))
        return false;
    if ((entry.flags ^ position / entries) & 1)
        return complain("a task workgroup has ended without marking its entry of the draw ring as ready");
    return set_user_data(queue, field(body[0], 31, 16), &position, 1) &&
           set_user_data(queue, counts_register(queue, body[0], field(body[1], 30, 30)), entry.mesh_groups, 3) &&
           draw_meshes(queue, entry.mesh_groups, (sim_ring){ring, sim_mapped_bytes(queue->device, ring)});
}

/* Runs the box of task groups from `start` up to `end`, and then their mesh groups. */
static bool run_task_box(Gang *gang, const uint32_t start[3], const uint32_t end[3])
{
    if (!set_registers(gang->compute, COMPUTE_START / 4, start, 3) ||
        !run_dispatch(gang->compute, end, gang->initiator & ~(uint32_t)START_AT_ZERO))
        return false;
    gang->control.written += (uint64_t)(end[0] - start[0]) * (end[1] - start[1]) * (end[2] - start[2]);
    while (gang->control.read < gang->control.written)
        if (!consume_entry(gang))
            return false;
    return true;
}

/* Every group gets the ring's position at the start of the dispatch, and adds its own index. A box is part of a row, or
 * whole rows, or whole slices, so its groups' entries are consecutive. */
static bool run_tasks(Gang *gang, const uint32_t groups[3])
{
    uint32_t position = (uint32_t)gang->control.written, box[3], start[3] = {0}, end[3], room = gang->control.entries;
    if (!groups[0] || !groups[1] || !groups[2])
        return true;
    for (unsigned axis = 0; axis < 3; axis++) {
        box[axis] = MIN(groups[axis], room);
        room /= box[axis];
    }
    if (!set_user_data(gang->compute, gang->entry_register, &position, 1))
        return false;
    for (unsigned carried = 0; carried < 3;) {
        for (unsigned axis = 0; axis < 3; axis++)
            end[axis] = start[axis] + MIN(box[axis], groups[axis] - start[axis]);
        if (!run_task_box(gang, start, end))
            return false;
        for (carried = 0; carried < 3 && (start[carried] = end[carried]) == groups[carried]; carried++)
            start[carried] = 0;
    }
    return set_registers(gang->compute, COMPUTE_START / 4, start, 3);
}

static bool run_indirect_tasks(Gang *gang, const uint32_t *body)
{
    Queue *queue = gang->compute;
    uint32_t control = body[3];
    IndirectDraws draws;
    if (!read_indirect_draws(queue, address_in(body), body + 5, field(control, 1, 1), &draws))
        return false;
    for (uint32_t id = 0, groups[3]; id < draws.count; id++)
        if (!load_arguments(queue, groups, draws.address + (uint64_t)id * draws.stride, sizeof groups) ||
            !set_user_data(queue, field(control, 3, 3) ? field(body[4], 15, 0) : 0, groups, 3) ||
            !set_user_data(queue, field(control, 2, 2) ? field(control, 31, 16) : 0, &id, 1) ||
            !run_tasks(gang, groups))
            return false;
    return true;
}

static bool run_gang(Queue *compute, Queue *graphics)
{
    const uint32_t *body = compute->task_packet;
    bool is_direct = compute->task_packet_length == DIRECT_TASK_WORDS;
    Gang gang = {
        compute, graphics, graphics->task_packet, body[is_direct ? 3 : 9], field(body[is_direct ? 4 : 2], 15, 0), {0}};
    size_t size = offsetof(TaskControl, ring_address) + sizeof gang.control.ring_address;
    if (!compute->task_control || compute->task_control != graphics->task_control)
        return complain("both rings need the same DISPATCH_TASK_STATE_INIT before a task shader");
    if (!load_memory(compute, &gang.control, compute->task_control, size))
        return false;
    if (!is_power_of_two(gang.control.entries) || gang.control.read != gang.control.written)
        return complain("the task shaders' draw ring is not empty, or its size is no power of two");
    compute->draw_ring = (sim_ring){address_in(gang.control.ring_address), gang.control.entries * sizeof(DrawEntry)};
    sim_begin_command(compute->device);
    bool succeeded = is_direct ? run_tasks(&gang, body) : run_indirect_tasks(&gang, body);
    sim_end_command(compute->device);
    compute->draw_ring = (sim_ring){0};
    gang.control.freed = gang.control.read;
    return succeeded && store_memory(compute, compute->task_control, &gang.control, size);
}

static bool meet_partner(Queue *queue, Packet packet)
{
    Queue *partner = queue->partner;
    if (queue->is_served) {
        queue->is_served = false;
        return true;
    }
    if (!partner || queue->is_compute != (packet.length >= DIRECT_TASK_WORDS))
        return complain("a task shader needs a submission to both a compute ring and the graphics ring");
    queue->task_packet = packet.body;
    queue->task_packet_length = packet.length;
    if (!partner->task_packet)
        return stall(queue);
    bool succeeded = queue->is_compute ? run_gang(queue, partner) : run_gang(partner, queue);
    queue->task_packet = partner->task_packet = NULL;
    partner->is_served = true;
    return succeeded;
}

static bool task_state_init(Queue *queue, Packet packet)
{
    queue->task_control = address_in(packet.body);
    return true;
}

static bool dispatch_tasks_direct(Queue *queue, Packet packet)
{
    return meet_partner(queue, (Packet){packet.body, DIRECT_TASK_WORDS});
}

const PacketKind mesh_packets[256] = {
    [0x4c] = {"DISPATCH_MESH_INDIRECT_MULTI", 8, dispatch_mesh_indirect_multi},
    [0x4d] = {"DISPATCH_TASKMESH_GFX", 3, meet_partner},
    [0x4e] = {"DISPATCH_MESH_DIRECT", 4, dispatch_mesh_direct},
    [0xa9] = {"DISPATCH_TASK_STATE_INIT", 2, task_state_init},
    [0xaa] = {"DISPATCH_TASKMESH_DIRECT_ACE", DIRECT_TASK_WORDS, dispatch_tasks_direct},
    [0xad] = {"DISPATCH_TASKMESH_INDIRECT_MULTI_ACE", 10, meet_partner},
};
