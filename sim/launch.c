/* A workgroup's memory, and the state in which its waves start.
 *
 * Whatever the hardware leaves undefined is garbage, the same on every run. With no seed, as a float it is huge, as an
 * index or a pointer it is out of range, and it differs between neighbouring lanes and registers. */
#include <stdlib.h>

#include "sim/check.h"
#include "sim/profile/tally.h"
#include "sim/registers.h"
#include "sim/wave.h"

enum { GARBAGE_WORDS = 2048 };

static uint32_t garbage[GARBAGE_WORDS];

static void make_garbage(void)
{
    /* The period is 32 lanes within a row, so that the two halves of a shared VGPR agree. */
    for (uint32_t i = 0; i < GARBAGE_WORDS; i++)
        garbage[i] = 0xfa00da00 | (((i & ~(uint32_t)HALF_ROW) + 1) * 0x9e3779b1 >> 7 & 0x01ff01ff);
}

static void fill_with_garbage(const Run *run, void *memory, size_t size)
{
    uint32_t seed = run->dispatch->options.seed;
    for (size_t done = 0; done < size; done += sizeof garbage)
        memcpy((char *)memory + done, garbage, MIN(size - done, sizeof garbage));
    for (size_t word = 0; seed && word < size / 4; word++)
        ((uint32_t *)memory)[word] ^= seed * 0x9e3779b1;
}

static size_t vgpr_bytes(const Run *run)
{
    return sizeof(uint32_t) * ROW * (run->machine.vgprs + run->machine.shared_vgprs);
}

static size_t wave_scratch_bytes(const Run *run)
{
    return (size_t)run->scratch_bytes * run->machine.isa.wave_size;
}

Group *sim_group_create(Run *run)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_garbage);

    enum { LINE = 64 };
    size_t head = round_up(sizeof(Group) + run->max_waves * sizeof(Wave), LINE);
    size_t per_wave = vgpr_bytes(run) + wave_scratch_bytes(run);
    uint8_t *memory = aligned_alloc(LINE, head + 2 * run->lds_bytes + run->max_waves * per_wave);
    if (!memory)
        return NULL;
    Group *group = memset(memory, 0, head);
    group->run = run;
    group->waves = (Wave *)(group + 1);
    group->lds = memory + head;
    if (run->max_waves > 1 && sim_rule_applies(&run->machine, RULE_RELEASE))
        group->lds_writers = (uint32_t *)(group->lds + run->lds_bytes);
    for (uint32_t i = 0; i < run->max_waves; i++) {
        Wave *wave = &group->waves[i];
        uint8_t *own = group->lds + 2 * run->lds_bytes + i * per_wave;
        wave->group = group;
        wave->index = i;
        wave->vgprs = (uint32_t *)own;
        wave->scratch = own + vgpr_bytes(run);
        /* From the end down, so that too little memory shows at once. */
        if (run->dispatch->scratch_waves)
            wave->scratch_offset =
                (run->dispatch->scratch_waves - ++run->scratch_waves_taken) * wave_scratch_bytes(run);
        wave->all_lanes = low_bits(run->machine.isa.wave_size);
        wave->lane_mode.lanes = run->machine.isa.wave_size;
    }
    if (!run->tally || sim_start_tally(group))
        return group;
    sim_group_destroy(group);
    return NULL;
}

void sim_group_destroy(Group *group)
{
    sim_free_tally(group->tally);
    free(group);
}

static void set_system_sgprs(Wave *wave)
{
    const Group *group = wave->group;
    const sim_dispatch *dispatch = group->run->dispatch;
    Chip chip = group->run->machine.chip;
    uint32_t user_count = field_of(dispatch->rsrc2, RSRC2_USER_SGPRS);
    uint32_t enabled_ids = field_of(dispatch->rsrc2, RSRC2_GROUP_IDS);
    memcpy(wave->scalars, dispatch->user_sgprs, user_count * sizeof(uint32_t));
    if (chip == RDNA4) {
        wave->scalars[REG_TTMP0 + 9] = group->id[0];
        wave->scalars[REG_TTMP0 + 7] = (group->id[1] & 0xffff) | (enabled_ids & 4 ? group->id[2] << 16 : 0);
        wave->scalars[REG_TTMP0 + 8] = wave->index << 25;
        enabled_ids = 0; /* they take no SGPRs, but the size word still does */
    }
    uint32_t *next = wave->scalars + user_count;
    for (unsigned axis = 0; axis < 3; axis++)
        if (enabled_ids >> axis & 1)
            *next++ = group->id[axis];
    /* The wave's index is at bit 6 as well, as its number for ordered appends, and RADV reads it there. */
    if (field_of(dispatch->rsrc2, RSRC2_GROUP_SIZE))
        *next++ = (uint32_t)(wave->index == 0) << 31 | wave->index << 20 | wave->index << 6 | group->wave_count;
    if (chip == RDNA2 && field_of(dispatch->rsrc2, RSRC2_SCRATCH))
        *next = (uint32_t)wave->scratch_offset;
}

/* Advances `id` past the wave's lanes. */
static void set_local_ids(Wave *wave, const uint32_t size[3], uint32_t id[3], uint32_t lanes)
{
    const Run *run = wave->group->run;
    unsigned last_axis = MIN(field_of(run->dispatch->rsrc2, RSRC2_LOCAL_IDS), 2);
    uint32_t packed_mask = (uint32_t)low_bits(10 * (last_axis + 1));
    for (uint32_t lane = 0; lane < lanes; lane++) {
        if (run->machine.chip != RDNA2)
            wave->vgprs[lane] = (id[0] | id[1] << 10 | id[2] << 20) & packed_mask;
        else
            for (unsigned axis = 0; axis <= last_axis; axis++)
                wave->vgprs[axis * ROW + lane] = id[axis];
        for (unsigned axis = 0; axis < 3 && ++id[axis] == size[axis]; axis++)
            id[axis] = 0;
    }
}

static uint32_t initial_mode(const Run *run)
{
    uint32_t rsrc1 = run->dispatch->rsrc1;
    uint32_t mode = field_of(rsrc1, RSRC1_FLOAT_MODE) | field_of(rsrc1, RSRC1_HALF_OVERFLOW) * MODE_HALF_OVERFLOW;
    if (run->machine.chip == RDNA4)
        return mode | MODE_DX10_CLAMP;
    return mode | field_of(rsrc1, RSRC1_DX10_CLAMP) * MODE_DX10_CLAMP | field_of(rsrc1, RSRC1_IEEE_MODE) * MODE_IEEE;
}

static void launch_wave(Wave *wave)
{
    Run *run = wave->group->run;
    fill_with_garbage(run, wave->vgprs, vgpr_bytes(run) + wave_scratch_bytes(run));
    fill_with_garbage(run, wave->scalars, REG_ZERO * sizeof(uint32_t));
    wave->scalars[REG_NULL] = 0;
    wave->scalars[REG_SCC] = 1;
    sim_set_mode(wave, initial_mode(run));
    wave->pc = run->dispatch->code_address;
    wave->path = &run->program->entry;
    wave->state = WAVE_RUNNING;
    wave->signalled = false;
    wave->scratch_base_bits = run->machine.chip == RDNA2 ? 0 : 3;
    wave->scratch_base = run->dispatch->scratch_address + wave->scratch_offset;
    wave->now = wave->at_signal = wave->at_barrier = (WriteProgress){0};
    wave->graphics = (WaveGraphics){0};
}

void sim_launch_group(Group *group, uint64_t index)
{
    const Run *run = group->run;
    const sim_dispatch *dispatch = run->dispatch;
    uint32_t size[3], local_id[3] = {0};
    group->index = index;
    index = shuffled(index, run->group_total, dispatch->options.seed);
    Trace *traces = sim_traces_of(run, index);
    for (unsigned axis = 0; axis < 3; axis++) {
        uint32_t position = (uint32_t)(index % dispatch->group_count[axis]);
        bool partial = position + 1 == dispatch->group_count[axis] && dispatch->last_group_size[axis];
        size[axis] = partial ? dispatch->last_group_size[axis] : dispatch->group_size[axis];
        group->id[axis] = dispatch->group_start[axis] + position;
        index /= dispatch->group_count[axis];
    }
    uint32_t lanes = size[0] * size[1] * size[2], wave_size = dispatch->wave_size;
    group->live_waves = group->wave_count = divide_up(lanes, wave_size);
    group->signalled_waves = 0;
    group->instructions = 0;
    group->invalidated = 0;
    group->lds_unreleased = group->scalar_cache_invalidated = false;
    fill_with_garbage(run, group->lds, run->lds_bytes);
    sim_poison(run->device, group->lds, run->lds_bytes);
    if (group->lds_writers)
        memset(group->lds_writers, 0, run->lds_bytes);
    for (uint32_t i = 0; i < group->wave_count; i++) {
        Wave *wave = &group->waves[i];
        uint32_t wave_lanes = MIN(lanes - i * wave_size, wave_size);
        launch_wave(wave);
        wave->trace = traces ? &traces[i] : group->unsampled;
        if (run->stage) {
            run->stage->launch(wave);
            continue;
        }
        wave_write(wave, sim_scalar_target(REG_EXEC, 2), low_bits(wave_lanes));
        set_system_sgprs(wave);
        set_local_ids(wave, size, local_id, wave_lanes);
    }
}
