/* What the files that execute PM4 packets share. Each has a table, by opcode, of the packets that it knows. */
#pragma once

#include "sim/amdgpu/queue.h"

enum { GDS_BYTES = 1 << 16 };

typedef struct Packet {
    const uint32_t *body;
    uint32_t length; /* of the body, in words */
} Packet;

typedef struct PacketKind {
    const char *name;
    uint32_t shortest;                            /* the body's least length */
    bool (*execute)(Queue *queue, Packet packet); /* NULL if it concerns only caches or timing */
} PacketKind;

extern const PacketKind register_packets[256], memory_packets[256], query_packets[256], dispatch_packets[256],
    draw_packets[256], mesh_packets[256];

/* What a packet that has to wait returns. It is executed again later. */
static inline bool stall(Queue *queue)
{
    queue->is_stalled = true;
    return true;
}

static inline uint64_t address_in(const uint32_t *words)
{
    return join_words(words[0], words[1]);
}

void *memory_at(const Queue *queue, uint64_t address, uint64_t size, sim_access access);
bool load_memory(const Queue *queue, void *data, uint64_t address, uint64_t size);
/* The same, for the arguments of an indirect command. */
bool load_arguments(const Queue *queue, void *data, uint64_t address, uint64_t size);
bool store_memory(const Queue *queue, uint64_t address, const void *data, uint64_t size);

/* `first` is an address in words. */
bool set_registers(Queue *queue, uint32_t first, const uint32_t *values, uint32_t count);
