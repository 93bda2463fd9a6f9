/* Profiles: what each instruction did, summed over the runs whose options name one folder.
 *
 * Its subfolder SIM_PROFILE_FOLDER has a file for each program under each name and stage: a sim_profile, a sim_counts
 * for each word of the code, and those words. A run adds to it under a lock, so threads and processes may share the
 * folder, and all that has run is there when a process dies. */
#ifndef SIM_PROFILE_H
#define SIM_PROFILE_H

#include "sim/signature.h"
#include "sim/sim.h"

#define SIM_PROFILE_FOLDER "profile"
#define SIM_PROFILE_EXTENSION "counts"
#define SIM_PROFILE_MAGIC "wavesmith prof1"

/* Of one instruction. */
typedef struct sim_counts {
    /* Counted in every wave. */
    uint64_t executions;
    uint64_t lanes, lane_slots;        /* of a vector instruction: the active ones, and all */
    uint64_t cache_lines, least_lines; /* that it looked up, and that could hold as many bytes */
    uint64_t bank_conflicts;           /* in cycles of LDS */
    /* Modelled from the sample. */
    double cycles;                  /* its part of sim_result.cycles */
    double stalls[SIM_STALL_COUNT]; /* that it caused */
} sim_counts;

void sim_add_counts(sim_counts *total, const sim_counts *part);

typedef struct sim_profile {
    char magic[16];
    char name[256], stage[16], target[16];
    uint64_t code; /* its sim_code_name */
    uint64_t waves;
    uint32_t words, rules, wave_size;
    uint32_t lds_bytes, scratch_bytes, waves_per_simd;
} sim_profile;

/* The sim_code_name of the program at an address. The caller holds the device's lock, as a running dispatch does. */
uint64_t sim_code_name_at(const sim_device *device, uint64_t address);

#endif
