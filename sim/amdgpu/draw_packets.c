/* The packets that draw vertices, directly or from arguments in memory, and RDNA2's packet for transform feedback. */
#include "sim/amdgpu/geometry.h"
#include "support/bits.h"

enum {
    RESTART_INDEX = 0x2840c,
    OPAQUE_OFFSET = 0x28b28,
    OPAQUE_FILLED_SIZE = 0x28b2c,
    OPAQUE_STRIDE = 0x28b30,
    INDEX_TYPE = 0x3090c,
    RESTART_ENABLE = 0x3092c,
};

bool set_user_data(Queue *queue, uint32_t number, const uint32_t *values, uint32_t count)
{
    return !number || set_registers(queue, FIRST_SHADER_REGISTER + number, values, count);
}

bool read_indirect_draws(const Queue *queue, uint64_t address, const uint32_t words[4], bool has_count,
                         IndirectDraws *draws)
{
    uint32_t count = words[0];
    if (has_count && !load_arguments(queue, &count, address_in(words + 1), sizeof count))
        return false;
    *draws = (IndirectDraws){address, MIN(count, words[0]), words[3]};
    return true;
}

/* ---- State ---- */

static bool num_instances(Queue *queue, Packet packet)
{
    queue->instance_count = packet.body[0];
    return true;
}

static bool index_type(Queue *queue, Packet packet)
{
    *register_at(queue, INDEX_TYPE) = packet.body[0];
    return true;
}

static bool index_base(Queue *queue, Packet packet)
{
    queue->index_base = address_in(packet.body);
    return true;
}

static bool index_buffer_size(Queue *queue, Packet packet)
{
    queue->index_buffer_size = packet.body[0];
    return true;
}

/* ---- Direct draws ---- */

static bool draw_vertices(Queue *queue, uint32_t count)
{
    return run_draw(queue, &(sim_geometry){.vertex_count = count, .instance_count = queue->instance_count});
}

/* The buffer at `address` has `size` indices. */
static bool draw_indices(Queue *queue, uint64_t address, uint32_t size, uint32_t first, uint32_t count)
{
    static const sim_index_type types[] = {SIM_INDEX_16, SIM_INDEX_32, SIM_INDEX_8};
    uint32_t type = field(*register_at(queue, INDEX_TYPE), 1, 0), restart = *register_at(queue, RESTART_ENABLE);
    if (type >= COUNT_OF(types))
        return complain("there is no index type %u", type);
    uint32_t present = MIN(count, size - MIN(size, first)), bytes = (uint32_t)sizeof(uint32_t) >> types[type];
    bool matches_all_bits = field(restart, 1, 1);
    sim_geometry draw = {
        .vertex_count = count,
        .instance_count = queue->instance_count,
        .indices = present
                       ? memory_at(queue, address + (uint64_t)first * bytes, (uint64_t)present * bytes, SIM_READ_ONLY)
                       : &present,
        .index_type = types[type],
        .missing_indices = count - present,
        .restarts = field(restart, 0, 0),
        .restart_index = field(*register_at(queue, RESTART_INDEX), matches_all_bits ? 31 : 8 * bytes - 1, 0),
    };
    return draw.indices && run_draw(queue, &draw);
}

/* An opaque draw has the vertices that transform feedback wrote. */
static bool draw_index_auto(Queue *queue, Packet packet)
{
    if (!field(packet.body[1], 6, 6))
        return draw_vertices(queue, packet.body[0]);
    uint32_t filled = *register_at(queue, OPAQUE_FILLED_SIZE), stride = *register_at(queue, OPAQUE_STRIDE);
    return draw_vertices(queue, stride ? (filled - MIN(filled, *register_at(queue, OPAQUE_OFFSET))) / stride : 0);
}

static bool draw_index_2(Queue *queue, Packet packet)
{
    return draw_indices(queue, address_in(packet.body + 1), packet.body[0], 0, packet.body[3]);
}

static bool draw_index_offset_2(Queue *queue, Packet packet)
{
    return draw_indices(queue, queue->index_base, packet.body[0], packet.body[1], packet.body[2]);
}

/* ---- Indirect draws ---- */

/* The arguments are Vulkan's. The packet names the user data that get the first vertex and instance. */
static bool draw_from(Queue *queue, Packet packet, uint64_t address, bool is_indexed)
{
    uint32_t words[5];
    if (!load_arguments(queue, words, address, (4U + is_indexed) * sizeof *words) ||
        !set_user_data(queue, field(packet.body[1], 15, 0), &words[2 + is_indexed], 1) ||
        !set_user_data(queue, field(packet.body[2], 15, 0), &words[3 + is_indexed], 1))
        return false;
    queue->instance_count = words[1];
    return is_indexed ? draw_indices(queue, queue->index_base, queue->index_buffer_size, words[2], words[0])
                      : draw_vertices(queue, words[0]);
}

/* The initiator, which comes last, tells whether there are indices. */
static bool has_indices(Packet packet)
{
    return field(packet.body[packet.length - 1], 1, 0) == 0;
}

static bool draw_indirect(Queue *queue, Packet packet)
{
    return draw_from(queue, packet, queue->indirect_base + packet.body[0], has_indices(packet));
}

static bool draw_indirect_multi(Queue *queue, Packet packet)
{
    uint32_t control = packet.body[3], id_register = field(control, 31, 31) ? field(control, 15, 0) : 0;
    IndirectDraws draws;
    if (!read_indirect_draws(queue, queue->indirect_base + packet.body[0], packet.body + 4, field(control, 30, 30),
                             &draws))
        return false;
    for (uint32_t id = 0; id < draws.count; id++)
        if (!set_user_data(queue, id_register, &id, 1) ||
            !draw_from(queue, packet, draws.address + (uint64_t)id * draws.stride, has_indices(packet)))
            return false;
    return true;
}

/* Saves how full a buffer is, and sets where it goes on. */
static bool strmout_buffer_update(Queue *queue, Packet packet)
{
    enum { FROM_PACKET, FROM_REGISTER, FROM_MEMORY };
    uint32_t control = packet.body[0], source = field(control, 2, 1), unit = field(control, 7, 7) ? 1 : 4;
    uint32_t *filled = &queue->streamout.filled_bytes[field(control, 9, 8)], value = *filled / unit;
    if (field(control, 0, 0) && !store_memory(queue, address_in(packet.body + 1), &value, sizeof value))
        return false;
    if (source == FROM_MEMORY && !load_memory(queue, &value, address_in(packet.body + 3), sizeof value))
        return false;
    *filled = source == FROM_PACKET ? 4 * packet.body[3] : value * unit;
    return true;
}

const PacketKind draw_packets[256] = {
    [0x13] = {"INDEX_BUFFER_SIZE", 1, index_buffer_size},
    [0x24] = {"DRAW_INDIRECT", 4, draw_indirect},
    [0x25] = {"DRAW_INDEX_INDIRECT", 4, draw_indirect},
    [0x26] = {"INDEX_BASE", 2, index_base},
    [0x27] = {"DRAW_INDEX_2", 5, draw_index_2},
    [0x2a] = {"INDEX_TYPE", 1, index_type},
    [0x2c] = {"DRAW_INDIRECT_MULTI", 9, draw_indirect_multi},
    [0x2d] = {"DRAW_INDEX_AUTO", 2, draw_index_auto},
    [0x2f] = {"NUM_INSTANCES", 1, num_instances},
    [0x34] = {"STRMOUT_BUFFER_UPDATE", 5, strmout_buffer_update},
    [0x35] = {"DRAW_INDEX_OFFSET_2", 4, draw_index_offset_2},
    [0x38] = {"DRAW_INDEX_INDIRECT_MULTI", 9, draw_indirect_multi},
};
