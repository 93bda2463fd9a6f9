/* The registers that a compute wave starts with. The back end reads them, and the kernel descriptor asks for them. */
#pragma once

#include "isa/isa.h"

typedef struct LaunchUses {
    bool group_id[3];
    bool group_info;         /* the word with the wave's index in its group */
    uint8_t last_local_axis; /* 0 to 2: the local id is given up to this axis */
    bool scratch;
    bool wgp_mode;          /* the workgroup may spread over two CUs, whose caches are apart */
    uint8_t preload_dwords; /* of the kernel arguments, to be copied to user SGPRs */
    uint16_t preload_first;
} LaunchUses;

/* The limits of those two. */
enum { LAUNCH_PRELOAD_DWORDS = 12, LAUNCH_PRELOAD_FIRST = 511 };

/* REG_NULL for what is not given. With FEATURE_GROUP_ID_IN_TTMP, the group id and info are in no SGPR. */
typedef struct LaunchSgprs {
    Reg arguments;      /* a pair: the address of the kernel arguments */
    Reg scratch_base;   /* a pair, and ... */
    Reg scratch_offset; /* ... the wave's offset from it, unless FEATURE_HARDWARE_SCRATCH */
    Reg preloaded;
    Reg group_id[3];
    Reg group_info;
    uint8_t user_count, count;
} LaunchSgprs;

LaunchSgprs launch_sgprs(const Target *target, unsigned wave_size, LaunchUses uses);
