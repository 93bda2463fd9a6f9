/* The dispatch packets, which turn the compute registers into a launch of the simulator. */
#include <string.h>

#include "sim/amdgpu/packet.h"
#include "support/bits.h"

/* Word offsets among the shader registers. */
enum {
    START_X = 0x204,
    NUM_THREAD_X = 0x207,
    PIPELINESTAT_ENABLE = 0x20a,
    PGM_LO = 0x20c,
    PGM_HI = 0x20d,
    SCRATCH_BASE_LO = 0x210,
    SCRATCH_BASE_HI = 0x211,
    PGM_RSRC1 = 0x212,
    PGM_RSRC2 = 0x213,
    TMPRING_SIZE = 0x218,
    PGM_RSRC3 = 0x228,
    USER_DATA_0 = 0x240,
};

static void set_grid(sim_dispatch *dispatch, const uint32_t *registers, const uint32_t dimensions[3],
                     uint32_t initiator)
{
    for (int axis = 0; axis < 3; axis++) {
        uint32_t threads = registers[NUM_THREAD_X + axis];
        uint32_t size = field(threads, 12, 0);
        uint32_t start = initiator & START_AT_ZERO ? 0 : registers[START_X + axis];
        uint32_t end = dimensions[axis];
        uint32_t last = initiator & PARTIAL_GROUPS ? field(threads, 31, 16) : 0;
        if (initiator & DIMENSIONS_IN_THREADS && size) {
            last = end % size;
            end = divide_up(end, size);
        }
        dispatch->group_size[axis] = size;
        dispatch->group_start[axis] = start;
        dispatch->group_count[axis] = end > start ? end - start : 0;
        dispatch->last_group_size[axis] = last == size ? 0 : last;
    }
}

/* From RDNA3 on, the hardware knows the base, and waves are counted for each shader engine. */
static bool set_scratch(sim_dispatch *dispatch, const Queue *queue)
{
    const uint32_t *registers = queue->registers;
    bool has_base = chip_generation(queue->chip) >= 3;
    dispatch->scratch_bytes = scratch_bytes_of(queue, registers[TMPRING_SIZE], dispatch->wave_size);
    dispatch->scratch_waves = field(registers[TMPRING_SIZE], 11, 0) * (has_base ? queue->chip->engines : 1);
    if (has_base)
        dispatch->scratch_address = base_address(registers[SCRATCH_BASE_LO], registers[SCRATCH_BASE_HI]);
    return dispatch->scratch_waves || complain("a shader enables scratch memory, and the queue has none");
}

static uint64_t invocations_of(const sim_dispatch *dispatch)
{
    uint64_t count = 1;
    for (int axis = 0; axis < 3; axis++) {
        uint32_t size = dispatch->group_size[axis], last = dispatch->last_group_size[axis];
        count *= (uint64_t)(dispatch->group_count[axis] - 1) * size + (last ? last : size);
    }
    return count;
}

bool run_dispatch(Queue *queue, const uint32_t dimensions[3], uint32_t initiator)
{
    const uint32_t *registers = queue->registers;
    sim_dispatch dispatch = {
        .code_address = base_address(registers[PGM_LO], registers[PGM_HI]),
        .rsrc1 = registers[PGM_RSRC1],
        .rsrc2 = registers[PGM_RSRC2],
        .rsrc3 = registers[PGM_RSRC3],
        .wave_size = initiator & WAVE32 ? 32 : 64,
    };
    set_grid(&dispatch, registers, dimensions, initiator);
    if (!dispatch.group_count[0] || !dispatch.group_count[1] || !dispatch.group_count[2])
        return true;

    memcpy(dispatch.user_sgprs, &registers[USER_DATA_0], sizeof dispatch.user_sgprs);
    if (field(dispatch.rsrc2, 0, 0) && !set_scratch(&dispatch, queue))
        return false;
    dispatch.options = simulator_options(queue, dispatch.code_address);
    dispatch.draw_ring = queue->draw_ring;
    if (dispatch.draw_ring.bytes)
        dispatch.options.stage = "task";

    if (!queue->is_compute || registers[PIPELINESTAT_ENABLE])
        queue->counters.statistics[SIM_COMPUTE_INVOCATIONS] += invocations_of(&dispatch);
    sim_result result;
    return report_outcome(sim_run(queue->device, &dispatch, &result), &result);
}

static bool set_base(Queue *queue, Packet packet)
{
    enum { INDIRECT_ARGUMENTS = 1 };
    if (field(packet.body[0], 3, 0) != INDIRECT_ARGUMENTS)
        return complain("SET_BASE of base %u is not modelled", field(packet.body[0], 3, 0));
    queue->indirect_base = address_in(packet.body + 1);
    return true;
}

static bool dispatch_direct(Queue *queue, Packet packet)
{
    return run_dispatch(queue, packet.body, packet.body[3]);
}

/* The graphics ring gives an offset from a base, and a compute ring a whole address. */
static bool dispatch_indirect(Queue *queue, Packet packet)
{
    uint64_t address = packet.length == 2 ? queue->indirect_base + packet.body[0] : address_in(packet.body);
    uint32_t dimensions[3];
    return load_arguments(queue, dimensions, address, sizeof dimensions) &&
           run_dispatch(queue, dimensions, packet.body[packet.length - 1]);
}

/* Interleaving only spreads the workgroups over the shader engines in another way. */
const PacketKind dispatch_packets[256] = {
    [0x11] = {"SET_BASE", 3, set_base},
    [0x15] = {"DISPATCH_DIRECT", 4, dispatch_direct},
    [0x16] = {"DISPATCH_INDIRECT", 2, dispatch_indirect},
    [0xa7] = {"DISPATCH_DIRECT_INTERLEAVED", 4, dispatch_direct},
    [0xa8] = {"DISPATCH_INDIRECT_INTERLEAVED", 2, dispatch_indirect},
};
