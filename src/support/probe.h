/* What code that was compiled with WS_EMIT_PROBES tells the simulator.
 *
 * A probe is a volatile store of four dwords to an address that no memory has. The address says what the source does
 * next, and the data where. So a probe needs no instruction of its own, and no pass may move, merge or drop it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum ProbeKind {
    PROBE_START,      /* these lanes belong to the workgroup */
    PROBE_INDEX,      /* an index, and the length that it is not below; or a length of 0 if it is in range */
    PROBE_ACCESS,     /* the two halves of a base, the size of what lies there, and an offset */
    PROBE_BARRIER,    /* ProbeBarrier bits */
    PROBE_VALUE,      /* what the next access stores */
    PROBE_DESCRIPTOR, /* of the next access to a texel; with `bytes` of 16, the second half of an image's */
} ProbeKind;

typedef enum ProbeSpace {
    PROBE_BUFFER,  /* base and size: the first three dwords of a descriptor */
    PROBE_POINTER, /* base: an address; no size */
    PROBE_SHARED,  /* neither */
    PROBE_PAYLOAD, /* of a task shader; neither */
    PROBE_OUTPUT,  /* base: a vertex or primitive; size: the invocation's number in its patch or workgroup */
    PROBE_PRIVATE, /* base: a number for the variable; no size */
    PROBE_ELEMENT, /* of a texel buffer. The data is an index */
    PROBE_IMAGE,   /* the data is an image instruction's address, and `bytes` its ws_image_type */
} ProbeSpace;

typedef enum ProbeFlag {
    PROBE_READS = 1 << 0,
    PROBE_WRITES = 1 << 1,
    PROBE_ATOMIC = 1 << 2,
    PROBE_ROBUST = 1 << 3, /* it may be out of bounds */
    PROBE_COPIES = 1 << 4, /* it is of a whole array or structure, which may well have parts with no value */
} ProbeFlag;

typedef enum ProbeBarrier {
    PROBE_ORDERS_SHARED = 1 << 0,
    PROBE_ORDERS_GLOBAL = 1 << 1,
    PROBE_FOR_DEVICE = 1 << 2,
    PROBE_MEETS_WAVE = 1 << 3,
    PROBE_MEETS_GROUP = 1 << 4,
} ProbeBarrier;

#define PROBE_NOWHERE UINT32_MAX          /* the high half of the base of an access whose index is out of range */
#define PROBE_UNSIZED (UINT32_C(1) << 31) /* the length of a runtime array */

typedef struct Probe {
    ProbeKind kind;
    ProbeSpace space;
    uint32_t flags, bytes;
    uint32_t stage; /* ws_stage */
    uint32_t word;  /* where the instruction is in its module, or 0 if that is too far */
} Probe;

enum { PROBE_TAG = 0x77, PROBE_MAX_WORD = (1 << 24) - 1 };

static inline uint64_t probe_address(Probe probe)
{
    uint64_t high =
        (uint64_t)PROBE_TAG << 24 | probe.kind << 20 | probe.flags << 12 | probe.stage << 8 | probe.space << 4;
    return high << 32 | probe.bytes << 24 | (probe.word <= PROBE_MAX_WORD ? probe.word : 0);
}

static inline bool is_probe(uint64_t address)
{
    return address >> 56 == PROBE_TAG && !(address >> 29 & 0x7f);
}

static inline Probe probe_at(uint64_t address)
{
    return (Probe){address >> 52 & 15, address >> 36 & 15, address >> 44 & 255,
                   address >> 24 & 31, address >> 40 & 15, address & PROBE_MAX_WORD};
}

static inline bool is_plain_write(Probe probe)
{
    return (probe.flags & (PROBE_WRITES | PROBE_ATOMIC)) == PROBE_WRITES;
}
