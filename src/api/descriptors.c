/* The public functions that write hardware descriptors. */
#include "isa/target.h"
#include "wavesmith.h"

ws_status ws_buffer_descriptor(const char *target, uint64_t address, uint32_t size, uint32_t descriptor[4])
{
    const Target *found = target_find(target);
    if (!found)
        return WS_ERROR_OPTION;
    descriptor[0] = (uint32_t)address;
    descriptor[1] = (uint16_t)(address >> 32);
    descriptor[2] = size;
    descriptor[3] = found->raw_buffer_word3;
    return WS_OK;
}
