/* User SGPRs come first, then the system's. Those that are not asked for take no register. */
#include "isa/launch.h"

#include "support/bits.h"

enum { ERRATUM_MIN_SGPRS = 16 };

static Reg take(uint8_t *next, bool wanted, unsigned count)
{
    if (!wanted)
        return REG_NULL;
    *next += count;
    return *next - count;
}

LaunchSgprs launch_sgprs(const Target *target, unsigned wave_size, LaunchUses uses)
{
    bool ids_in_sgprs = !target_has(target, FEATURE_GROUP_ID_IN_TTMP);
    bool sets_up_scratch = uses.scratch && !target_has(target, FEATURE_HARDWARE_SCRATCH);
    LaunchSgprs sgprs = {0};
    sgprs.arguments = take(&sgprs.count, true, 2);
    sgprs.scratch_base = take(&sgprs.count, sets_up_scratch, 2);
    sgprs.preloaded = take(&sgprs.count, uses.preload_dwords, uses.preload_dwords);
    int system_count = uses.group_id[0] + uses.group_id[1] + uses.group_id[2] + uses.group_info;
    if (wave_size == 32 && target_has(target, ERRATUM_USER_SGPR_INIT))
        sgprs.count = (uint8_t)MAX(sgprs.count, ERRATUM_MIN_SGPRS - system_count);
    sgprs.user_count = sgprs.count;
    for (unsigned axis = 0; axis < 3; axis++)
        sgprs.group_id[axis] = take(&sgprs.count, ids_in_sgprs && uses.group_id[axis], 1);
    sgprs.group_info = take(&sgprs.count, ids_in_sgprs && uses.group_info, 1);
    sgprs.scratch_offset = take(&sgprs.count, sets_up_scratch, 1);
    return sgprs;
}
