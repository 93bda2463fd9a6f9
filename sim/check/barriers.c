/* Follows fences and barriers. All the invocations of a workgroup must come to the same barriers, in the same order. */
#include "sim/check/checker.h"

/* The first is enough: after it, the waves' barriers no longer pair up. */
static void report_divergence(BugChecker *checker, Side side, Side earlier, const char *how, uint32_t invocation)
{
    if (!checker->group.has_diverged)
        sim_report_bug(checker, BUG_DIVERGENT_BARRIER, side, earlier, "invocation %u %s", invocation, how);
    checker->group.has_diverged = true;
}

/* The first invocation of a wave that has come to the workgroup's last barrier, or of one that has not. */
static bool find_member(const BugChecker *checker, bool has_come, uint32_t *invocation)
{
    for (uint32_t i = 0; i < MAX_GROUP_WAVES; i++) {
        const WaveClocks *clocks = &checker->group.waves[i];
        if (clocks->members && (clocks->barriers == checker->group.barriers) == has_come) {
            *invocation = i * checker->run->dispatch->wave_size + trailing_zeros(clocks->members);
            return true;
        }
    }
    return false;
}

void sim_check_attendance(BugChecker *checker)
{
    uint32_t absent, present;
    if (checker->group.barrier && find_member(checker, false, &absent) && find_member(checker, true, &present))
        report_divergence(checker, present_side(checker, checker->group.barrier, present), (Side){0},
                          "ends without coming to this barrier", absent);
}

static void arrive(BugChecker *checker, const Wave *wave, const Site *site)
{
    Workgroup *group = &checker->group;
    WaveClocks *clocks = &group->waves[wave->index];
    Side side = present_side(checker, site, invocation_of(wave, trailing_zeros(wave_exec(wave))));
    uint64_t missing = clocks->members & ~wave_exec(wave);
    uint32_t other;
    if (clocks->barriers == group->barriers) {
        sim_check_attendance(checker);
        group->barriers++;
        group->barrier = site;
    } else if (site->probe.word != group->barrier->probe.word && find_member(checker, true, &other)) {
        report_divergence(checker, side, present_side(checker, group->barrier, other), "waits at another barrier",
                          other);
    }
    if (missing)
        report_divergence(checker, side, (Side){0}, "does not come to this barrier with the others",
                          invocation_of(wave, trailing_zeros(missing)));
    clocks->barriers++;
    memcpy(clocks->at_barrier[clocks->barriers % 2], clocks->fenced, sizeof clocks->fenced);
}

void sim_check_barrier(Wave *wave, const Site *site, uint32_t bits)
{
    BugChecker *checker = checker_of(wave);
    WaveClocks *clocks = &checker->group.waves[wave->index];
    clocks->fenced[MEMORY_ANY] = checker->time;
    if (bits & PROBE_ORDERS_SHARED)
        clocks->fenced[MEMORY_SHARED] = checker->time;
    if (bits & PROBE_ORDERS_GLOBAL)
        clocks->fenced[MEMORY_GLOBAL] = checker->time;
    if (bits & PROBE_ORDERS_GLOBAL && bits & PROBE_FOR_DEVICE)
        present_group(checker)->fenced = checker->time;
    if (bits & PROBE_MEETS_WAVE)
        memcpy(clocks->met, clocks->fenced, sizeof clocks->met);
    if (bits & PROBE_MEETS_GROUP)
        arrive(checker, wave, site);
}
