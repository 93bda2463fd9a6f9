/* Names the program's work in the simulator's log, so that it can be matched with another driver's. Packets do not say
 * which pipeline they run. The tracing layer knows. */
#include "sim/amdgpu/names.h"

#include "sim/fingerprint.h"
#include "sim/stand_in.h"

/* The layer sets it. */
INTERPOSED _Atomic WorkNamer wavesmith_amdgpu_namer;

const char *amdgpu_work_name(void)
{
    static _Thread_local SpeltFingerprint spelt;
    WorkNamer namer = wavesmith_amdgpu_namer;
    uint64_t fingerprint = namer ? namer() : 0;
    spelt = spell_fingerprint(fingerprint);
    return fingerprint ? spelt.text : namer ? "internal" : "unnamed";
}
