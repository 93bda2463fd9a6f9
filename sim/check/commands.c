/* The accesses that have no probes: samples, the driver's copies and fills, and what the hardware itself reads and
 * writes for a command. They count only between one command and another.
 *
 * Arguments, indices and vertices are checked and not remembered, since a driver need not wait for those reads.
 * Attachments are remembered and not checked, since the hardware orders one draw's after another's. */
#include "sim/check/checker.h"
#include "sim/signature.h"

static const struct {
    const char *object;
    uint32_t flags;
} fixed_uses[] = {
    [USE_ARGUMENTS] = {"the arguments of an indirect command", PROBE_READS},
    [USE_INDICES] = {"the index buffer of a draw", PROBE_READS},
    [USE_VERTICES] = {"a vertex buffer of a draw", PROBE_READS},
    [USE_COLOUR] = {"a colour attachment of a draw", PROBE_WRITES},
    [USE_DEPTH] = {"the depth attachment of a draw", PROBE_WRITES},
    [USE_STENCIL] = {"the stencil attachment of a draw", PROBE_WRITES},
};

static const Site *fixed_site(BugChecker *checker, FixedUse use, const char *name)
{
    const char *object = fixed_uses[use].object;
    if (checker->fixed_site && checker->fixed_site->object == object)
        return checker->fixed_site;
    uint64_t key = use;
    for (const char *letter = name; letter && *letter; letter++)
        key = sim_hash_word(key, (uint8_t)*letter);
    Site *site = sim_find_site(checker, key, name);
    if (site) {
        site->object = object;
        site->probe = (Probe){PROBE_ACCESS, PROBE_POINTER, .flags = fixed_uses[use].flags};
    }
    return checker->fixed_site = site;
}

void sim_check_fixed_use(BugChecker *checker, FixedUse use, const char *name, const void *host, uint64_t size)
{
    Access access = {
        .site = fixed_site(checker, use, name), .place = (uintptr_t)host, .bytes = (uint32_t)MIN(size, UINT32_MAX)};
    if (!access.site)
        return;
    if (fixed_uses[use].flags == PROBE_READS)
        sim_check_prompt_read(checker, &access);
    else
        sim_check_races(checker, &access);
}

void sim_note_arguments(sim_device *device, const char *name, const void *host, uint64_t size)
{
    sim_begin_command(device);
    if (device->checker)
        sim_check_fixed_use(device->checker, USE_ARGUMENTS, name, host, size);
    sim_end_command(device);
}

/* A texel buffer is indexed too, but takes its format from the descriptor. */
static bool fetches_vertices(const Run *run, const Step *step)
{
    return run->stage && run->stage->kind != STAGE_PIXEL && step->inst.mods.idxen && step_info(step)->flags & OP_LOAD &&
           (step_info(step)->format == FORMAT_MTBUF || !step->access.channels);
}

/* Our code has probes for all image instructions but those that sample, or that test a ray against a node. */
static bool counts(const sim_dispatch *dispatch, const Step *step)
{
    const OpInfo *info = step_info(step);
    if (info->format != FORMAT_MIMG)
        return info->op_class == CLASS_VMEM && is_internal(dispatch->options.name);
    return dispatch->options.rules != SIM_RULES_ALL || info->src[SRC_SAMPLER] || info->src[SRC_BASE] != OPERAND_IMAGE;
}

void sim_check_unprobed(Wave *wave, const Step *step, uint8_t *const *hosts, uint64_t lanes, unsigned bytes)
{
    BugChecker *checker = checker_of(wave);
    const sim_dispatch *dispatch = checker->run->dispatch;
    FOR_EACH_LANE(lane, fetches_vertices(checker->run, step) ? lanes : 0)
        sim_check_fixed_use(checker, USE_VERTICES, dispatch->options.name, hosts[lane], bytes);
    if (!lanes || !counts(dispatch, step))
        return;
    uint32_t traits = step_info(step)->flags;
    uint32_t flags = traits & OP_ATOMIC  ? PROBE_READS | PROBE_WRITES | PROBE_ATOMIC
                     : traits & OP_STORE ? PROBE_WRITES
                                         : PROBE_READS;
    if (checker->run->stage && checker->run->stage->has_interlock && !step_info(step)->src[SRC_SAMPLER])
        flags |= PROBE_ATOMIC;
    const Site *site = sim_enter_site(wave, step, (Probe){PROBE_ACCESS, PROBE_POINTER, .flags = flags}, false);
    FOR_EACH_LANE(lane, lanes)
        sim_check_races(checker, &(Access){wave, site, .place = (uintptr_t)hosts[lane], .bytes = bytes});
}
