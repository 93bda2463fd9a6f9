/* One submission to the simulated GPU: the registers that its packets have set, and the work that they start.
 * A function that returns false or NULL has already said why on standard error. */
#pragma once

#include "sim/chips.h"
#include "sim/geometry.h"

/* Of RDNA: 2, 3 or 4. */
static inline unsigned chip_generation(const sim_chip *chip)
{
    return chip->major - 8U;
}

/* RDNA4 may have it too. It goes without here, so that both ways of handling it are run. */
static inline bool has_conformant_truncation(const sim_chip *chip)
{
    return chip_generation(chip) == 3;
}

/* In words. The graphics registers are the context's, and then the configuration's. */
enum {
    FIRST_SHADER_REGISTER = 0x2c00,
    SHADER_REGISTER_COUNT = 0x400,
    FIRST_CONTEXT_REGISTER = 0xa000,
    FIRST_CONFIGURATION_REGISTER = 0xc000,
    GRAPHICS_REGISTER_COUNT = 0x2800,
};

enum { MAX_CALL_DEPTH = 4, KNOWN_SHADERS = 16 };

/* What is left of a buffer of packets. */
typedef struct Stream {
    uint64_t address;
    uint32_t word_count;
} Stream;

/* Whose code a shader is. Code does not change during a submission, so the answers are cached for one. */
typedef struct KnownShader {
    uint64_t address;
    sim_rules rules;
} KnownShader;

typedef struct Queue {
    sim_device *device;
    const sim_chip *chip;
    bool is_compute;       /* a compute ring, and not the graphics ring */
    struct Queue *partner; /* the submission's queue on the other ring. The two take turns */
    uint32_t *gds;         /* the device's global data share */
    KnownShader *known;    /* KNOWN_SHADERS of them, or NULL */

    Stream streams[MAX_CALL_DEPTH];
    int depth;             /* how many streams are open */
    uint64_t packet_count; /* that are complete */
    bool is_stalled;       /* the next packet waits for something */
    bool skips_predicated;

    uint64_t index_base;
    uint32_t index_buffer_size;
    sim_streamout streamout;
    uint64_t task_control;       /* the address of the task shaders' control buffer */
    const uint32_t *task_packet; /* the body of one that waits for the partner's: see mesh_packets.c */
    uint32_t task_packet_length;
    sim_ring draw_ring; /* while its dispatches are of a task shader */
    bool is_served;     /* the partner has done that packet's work */

    sim_counters counters;
    bool statistics_are_stopped;
    sim_counters at_stop;

    uint32_t registers[SHADER_REGISTER_COUNT];
    uint32_t graphics_registers[GRAPHICS_REGISTER_COUNT];
    uint32_t instance_count;
    uint64_t indirect_base; /* what an indirect dispatch's offset counts from */
} Queue;

/* Prints a line to standard error. Returns false. */
bool complain(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Makes a buffer of PM4 packets the next to run. */
bool open_stream(Queue *queue, uint64_t address, uint32_t word_count);

/* Executes packets until no stream is open, or one stalls. */
bool run_packets(Queue *queue);

/* By its address in bytes. NULL, with no complaint, for a register that is not kept. */
uint32_t *register_at(Queue *queue, uint32_t address);

/* Bits of the dispatch initiator. */
enum {
    PARTIAL_GROUPS = 1 << 1,
    START_AT_ZERO = 1 << 2,
    DIMENSIONS_IN_THREADS = 1 << 5,
    WAVE32 = 1 << 15,
};

/* Runs the shader that the registers describe. `dimensions` and `initiator` are a dispatch packet's. */
bool run_dispatch(Queue *queue, const uint32_t dimensions[3], uint32_t initiator);

/* For the shader at `code_address`, whose compiler decides the rules. */
sim_rules rules_for(const Queue *queue, uint64_t code_address);
sim_options simulator_options(const Queue *queue, uint64_t code_address);

/* A lane's share of the wave's size in a TMPRING_SIZE register. */
uint32_t scratch_bytes_of(const Queue *queue, uint32_t ring_size, uint32_t wave_size);

/* Says why the simulator failed, or what race it saw. Returns `succeeded`. */
bool report_outcome(bool succeeded, const sim_result *result);

static inline unsigned render_backend_count(const sim_chip *chip)
{
    return 4U * chip->engines;
}

/* At 100 MHz. */
uint64_t gpu_timestamp(void);

static inline uint32_t field(uint32_t word, unsigned high, unsigned low)
{
    return word >> low & (UINT32_MAX >> (31 - high + low));
}

static inline uint64_t join_words(uint32_t low, uint32_t high)
{
    return (uint64_t)high << 32 | low;
}

/* From a pair of registers that count in units of 256 bytes. */
static inline uint64_t base_address(uint32_t low, uint32_t high)
{
    return join_words(low, field(high, 7, 0)) << 8;
}
