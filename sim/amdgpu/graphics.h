/* Reading the graphics registers, whose addresses differ between generations. */
#pragma once

#include "sim/amdgpu/queue.h"
#include "sim/geometry.h"

/* A register, or the first of a row of them. */
typedef struct Register {
    uint32_t rdna2, rdna3, rdna4;  /* its address; 0 where there is none */
    uint32_t stride, rdna4_stride; /* the bytes between those of a row */
} Register;

static const Register SU_SC_MODE_CNTL = {0x28814, 0x28814, 0x2881c, 0, 0}; /* both halves of a draw read it */

static inline const uint32_t *locate(const Queue *queue, Register which, uint32_t index)
{
    static const uint32_t absent = 0;
    unsigned generation = chip_generation(queue->chip);
    uint32_t address = generation == 2 ? which.rdna2 : generation == 3 ? which.rdna3 : which.rdna4;
    uint32_t word = (address + index * (generation == 4 ? which.rdna4_stride : which.stride)) / 4;
    if (!address)
        return &absent;
    return word >= FIRST_CONTEXT_REGISTER ? &queue->graphics_registers[word - FIRST_CONTEXT_REGISTER]
                                          : &queue->registers[word - FIRST_SHADER_REGISTER];
}

static inline uint32_t get(const Queue *queue, Register which)
{
    return *locate(queue, which, 0);
}

typedef struct ShaderRegisters {
    Register low, high, rsrc, user_data; /* RSRC2 is the next in RSRC1's row */
} ShaderRegisters;

sim_shader read_shader(const Queue *queue, ShaderRegisters registers, bool is_wave32);

/* Reads the pixel side's registers, and runs the draw. */
bool draw_geometry(Queue *queue, const sim_geometry *geometry);

/* If WAVESMITH_SIM_REGISTERS asks for that (register_log.c). */
bool log_registers(const Queue *queue);
