/* A device with code and memory, and a launch for hand-written assembly.
 *
 * A wave starts with s[0:3] = a raw descriptor of the first 256 bytes of `data`, s[4:5] = their address, s[6:7] = the
 * address of `reports`, and s16 (ttmp9 on RDNA4) = the workgroup's id. It has 64 VGPRs, 1024 bytes of LDS and 64 of
 * scratch, and keeps denormals. Word i of `data` holds i. */
#pragma once

#include "isa/assembler.h"
#include "sim/sim.h"

enum { DATA_WORDS = 1024, REPORT_LANES = 128, REPORTS_PER_LANE = 256 };

#define CODE_ADDRESS UINT64_C(0xffff800000100000)
#define DATA_ADDRESS UINT64_C(0x200000000)
#define REPORT_ADDRESS UINT64_C(0x300000000)

/* What the `expect` macro stores. */
typedef struct Report {
    uint32_t line, got, wanted, padding;
} Report;

typedef struct Fixture {
    Arena arena;
    Isa isa;
    sim_device *device;
    Words code;
    sim_dispatch dispatch;
    sim_result result;
    _Alignas(8) uint32_t data[DATA_WORDS];
    Report reports[REPORT_LANES][REPORTS_PER_LANE];
} Fixture;

Fixture *fixture_create(const char *target, unsigned wave_size);
void fixture_destroy(Fixture *fixture);

/* Assembles and maps the code, with padding after it, in place of any earlier code. */
void fixture_load(Fixture *fixture, const char *source);

/* Restores the memory and the launch: one workgroup of one wave. */
void fixture_reset(Fixture *fixture);

bool fixture_run(Fixture *fixture);
