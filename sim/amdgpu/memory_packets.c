/* The packets that write, copy and wait for data: in memory, in registers, or in the global data share (GDS). */
#include <inttypes.h>
#include <string.h>
#include <time.h>

#include "sim/amdgpu/names.h"
#include "sim/amdgpu/packet.h"
#include "sim/check.h"

uint64_t gpu_timestamp(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 100000000 + (uint64_t)now.tv_nsec / 10;
}

void *memory_at(const Queue *queue, uint64_t address, uint64_t size, sim_access access)
{
    void *memory = sim_host_pointer(queue->device, address, size, access);
    if (!memory)
        complain("a packet reaches %" PRIu64 " unmapped bytes at 0x%" PRIx64, size, address);
    return memory;
}

bool load_memory(const Queue *queue, void *data, uint64_t address, uint64_t size)
{
    const void *memory = memory_at(queue, address, size, SIM_READ_ONLY);
    return memory && memmove(data, memory, size);
}

bool load_arguments(const Queue *queue, void *data, uint64_t address, uint64_t size)
{
    const void *memory = memory_at(queue, address, size, SIM_READ_ONLY);
    if (memory)
        sim_note_arguments(queue->device, amdgpu_work_name(), memory, size);
    return memory && memmove(data, memory, size);
}

bool store_memory(const Queue *queue, uint64_t address, const void *data, uint64_t size)
{
    void *memory = memory_at(queue, address, size, SIM_WRITABLE);
    return memory && memmove(memory, data, size);
}

/* As COPY_DATA and WRITE_DATA number them. Three routes lead to the same memory. */
typedef enum Space { IN_REGISTERS, IN_MEMORY, IN_CACHE, IN_GDS, IN_MEMORY_DIRECTLY = 5 } Space;

/* A register's address is in words. */
static void *place_in(Queue *queue, Space space, uint64_t address, uint32_t size, sim_access access)
{
    if (space == IN_MEMORY || space == IN_CACHE || space == IN_MEMORY_DIRECTLY)
        return memory_at(queue, address, size, access);
    if (space == IN_GDS && address <= GDS_BYTES && size <= GDS_BYTES - address)
        return (uint8_t *)queue->gds + address;
    uint32_t start = 4 * field((uint32_t)address, 17, 0);
    if (space == IN_REGISTERS && register_at(queue, start) && register_at(queue, start + size - 4))
        return register_at(queue, start);
    complain("a packet reaches 0x%" PRIx64 " of space %u, which is not modelled", address, space);
    return NULL;
}

static bool put(Queue *queue, Space space, uint64_t address, const void *data, uint32_t size)
{
    void *place = data ? place_in(queue, space, address, size, SIM_WRITABLE) : NULL;
    return place && memmove(place, data, size);
}

static bool write_data(Queue *queue, Packet packet)
{
    uint32_t first = field(packet.body[0], 16, 16) ? packet.length - 1 : 3; /* all to one address: the last stays */
    return put(queue, field(packet.body[0], 11, 8), address_in(packet.body + 1), packet.body + first,
               4 * (packet.length - first));
}

static bool copy_data(Queue *queue, Packet packet)
{
    enum { IMMEDIATE = 5, CLOCK = 9 };
    uint32_t from = field(packet.body[0], 3, 0), size = 4 << field(packet.body[0], 16, 16);
    uint64_t value = from == CLOCK ? gpu_timestamp() : address_in(packet.body + 1);
    const void *source =
        from == CLOCK || from == IMMEDIATE ? &value : place_in(queue, from, value, size, SIM_READ_ONLY);
    return put(queue, field(packet.body[0], 11, 8), address_in(packet.body + 3), source, size);
}

static bool dma_data(Queue *queue, Packet packet)
{
    enum { GDS = 1, FROM_IMMEDIATE = 2, TO_NOWHERE = 2 };
    uint32_t from = field(packet.body[0], 30, 29), to = field(packet.body[0], 21, 20);
    uint32_t size = field(packet.body[5], 25, 0);
    uint32_t from_flags = field(packet.body[5], 29, 26) & 5, to_flags = field(packet.body[5], 29, 26) & 10;
    if ((from != GDS && from_flags) || (to != GDS && to_flags))
        return complain("DMA_DATA is modelled only between rising addresses of memory and GDS");
    if (to == TO_NOWHERE || !size) /* a prefetch, or a wait for earlier transfers */
        return true;

    if (from != FROM_IMMEDIATE && from != GDS)
        sim_zero_absent(queue->device, address_in(packet.body + 1), size);
    Space space = to == GDS ? IN_GDS : IN_MEMORY;
    if (from != FROM_IMMEDIATE)
        return put(queue, space, address_in(packet.body + 3),
                   place_in(queue, from == GDS ? IN_GDS : IN_MEMORY, address_in(packet.body + 1), size, SIM_READ_ONLY),
                   size);
    uint8_t *destination = place_in(queue, space, address_in(packet.body + 3), size, SIM_WRITABLE);
    uint32_t value = packet.body[1];
    for (uint32_t i = 0; destination && i + 4 <= size; i += 4)
        memcpy(destination + i, &value, 4);
    return destination && memcpy(destination + size - size % 4, &value, size % 4);
}

static bool release_mem(Queue *queue, Packet packet)
{
    enum { NOTHING, VALUE32, VALUE64, CLOCK, GDS = 5 };
    uint64_t address = address_in(packet.body + 2), value = address_in(packet.body + 4);
    uint32_t what = field(packet.body[1], 31, 29), gds_bytes = 4 * field(packet.body[4], 31, 16);
    switch (what) {
    case NOTHING: return true;
    case VALUE32: return store_memory(queue, address, &value, 4);
    case VALUE64: return store_memory(queue, address, &value, 8);
    case CLOCK: return store_memory(queue, address, &(uint64_t){gpu_timestamp()}, 8);
    case GDS:
        return put(queue, IN_MEMORY, address, place_in(queue, IN_GDS, 4 * (value & 0xffff), gds_bytes, SIM_READ_ONLY),
                   gds_bytes);
    default: return complain("RELEASE_MEM with data selector %u is not modelled", what);
    }
}

/* With the loop command, a compare and swap is repeated until it succeeds, which makes a lock. */
static bool atomic_mem(Queue *queue, Packet packet)
{
    enum { SWAP = 7, COMPARE_SWAP = 8, ADD = 15, SUBTRACT = 16, WIDE = 0x20, LOOP = 1 };
    uint32_t size = packet.body[0] & WIDE ? 8 : 4;
    uint64_t old = 0, value = address_in(packet.body + 3), address = address_in(packet.body + 1);
    if (!load_memory(queue, &old, address, size))
        return false;
    switch (field(packet.body[0], 4, 0)) {
    case SWAP: break;
    case ADD: value = old + value; break;
    case SUBTRACT: value = old - value; break;
    case COMPARE_SWAP:
        if (memcmp(&old, packet.body + 5, size) != 0)
            return field(packet.body[0], 11, 8) != LOOP || stall(queue);
        break;
    default: return complain("ATOMIC_MEM with operation %u is not modelled", field(packet.body[0], 6, 0));
    }
    return store_memory(queue, address, &value, size);
}

/* The words that WAIT_REG_MEM and COND_WRITE start with. */
static bool poll(Queue *queue, const uint32_t words[5], bool *holds)
{
    const volatile uint32_t *place = place_in(queue, field(words[0], 4, 4), address_in(words + 1), 4, SIM_READ_ONLY);
    uint32_t value = place ? *place & words[4] : 0, reference = words[3];
    const bool outcomes[8] = {true,
                              (value < reference),
                              (value <= reference),
                              (value == reference),
                              (value != reference),
                              (value >= reference),
                              (value > reference)};
    *holds = outcomes[field(words[0], 2, 0)];
    return place;
}

static bool wait_reg_mem(Queue *queue, Packet packet)
{
    enum { PREEMPTABLE = 3 };
    enum { CP_STRMOUT_CNTL = 0x300fc / 4 }; /* it says that stream output is flushed, which it always is */
    bool holds;
    uint32_t operation = field(packet.body[0], 7, 6);
    if (field(packet.body[0], 5, 5) || (operation && operation != PREEMPTABLE))
        return complain("WAIT_REG_MEM with control word 0x%08x is not modelled", packet.body[0]);
    if (!field(packet.body[0], 4, 4) && packet.body[1] == CP_STRMOUT_CNTL)
        return true;
    sim_note_barrier(queue->device);
    return poll(queue, packet.body, &holds) && (holds || stall(queue));
}

static bool cond_write(Queue *queue, Packet packet)
{
    bool holds;
    return poll(queue, packet.body, &holds) &&
           (!holds || put(queue, field(packet.body[0], 8, 8), address_in(packet.body + 5), packet.body + 7, 4));
}

const PacketKind memory_packets[256] = {
    [0x1e] = {"ATOMIC_MEM", 8, atomic_mem},     [0x37] = {"WRITE_DATA", 4, write_data},
    [0x3c] = {"WAIT_REG_MEM", 6, wait_reg_mem}, [0x40] = {"COPY_DATA", 5, copy_data},
    [0x45] = {"COND_WRITE", 8, cond_write},     [0x49] = {"RELEASE_MEM", 6, release_mem},
    [0x50] = {"DMA_DATA", 6, dma_data},
};
