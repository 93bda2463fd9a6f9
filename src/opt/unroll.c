/* Full unrolling of loops whose trips can be counted, where it saves a large enough share of each trip.
 *
 * The plan only surveys. Whether a loop is unrolled is decided when the replay reaches it, with the loops around it
 * already unrolled, so one replay does a whole nest, even where the inner bounds depend on the outer counters. */
#include "opt/unroll.h"
#include "opt/access.h"
#include "support/stage.h"

enum {
    LONGEST_FLAT_IF = 16,  /* in nodes; a shorter one is an exit, or likely to become selects */
    MOST_COPIED = 1 << 18, /* nodes, in one replay, whether or not they then fold away */
};

/* In instructions. */
enum {
    BRANCH_WORTH = 2,
    LOAD_WORTH = 4, /* of a load that can overlap those of other trips */
};

/* The least part of a trip that unrolling must save. */
enum { PLAIN_SHARE = 16, FOLDING_SHARE = 4, INDEXING_SHARE = 4, COPYING_SHARE = 2 };

typedef struct Budget {
    uint32_t trips, size;
} Budget;

static const Budget single_trip = {1, UINT32_MAX};
static const Budget plain_budget = {32, 1024};
static const Budget loading_budget = {128, 2048}; /* the loads of all trips can be in flight at once */
static const Budget folding_budget = {128, 6144}; /* what does not fold is about an instruction cache */
static const Budget small_budget = {32, 256};     /* where little folds, or overlaps across branches */
static const Budget indexing_budget = {256, 1 << 15};
static const Budget hinted_budget = {1024, 1 << 17};

static bool saves_share(const Loop *loop, uint32_t share)
{
    return (uint64_t)(loop->saved.all + BRANCH_WORTH) * share >= loop->size;
}

/* Work that needs an outer counter too does not count, since that loop may stay. */
static bool folds_floats(const Replay *r, const Loop *loop)
{
    uint32_t outside = r->regions->loop[loop->opener] ? loop->saved_outside.floats : 0;
    return (uint64_t)(loop->saved.floats - outside) * FOLDING_SHARE >= loop->size;
}

static const Budget *budget_for(const Replay *r, const Loop *loop)
{
    uint8_t flags = r->nodes[loop->opener].flags;
    bool is_hinted = flags & IR_PREFER_FLAT;
    /* Copies of a loop gain little but size. So does a triangle whose barriers keep its trips apart. */
    bool only_grows = loop->has_loop || (loop->has_triangle && loop->has_barrier);
    bool indexing_pays =
        loop->frees_scratch ||
        (loop->indexes_local && (is_hinted || saves_share(loop, loop->has_loop ? COPYING_SHARE : INDEXING_SHARE)));
    if (flags & IR_PREFER_BRANCH || (only_grows && !indexing_pays))
        return &single_trip;
    if (is_hinted)
        return &hinted_budget;
    if (indexing_pays)
        return &indexing_budget;
    if (loop->branches && (loop->samples || stage_has(r->from->shader->stage, STAGE_DRAWN)))
        return &small_budget;
    if (folds_floats(r, loop))
        return &folding_budget;
    if (loop->loads && !loop->stores)
        return &loading_budget;
    return saves_share(loop, PLAIN_SHARE) ? &plain_budget : &small_budget;
}

static uint32_t most_trips(const Loop *loop, const Budget *budget)
{
    uint32_t limit = MAX(1, MIN(budget->trips, budget->size / (loop->size + 1)));
    /* An inner loop that is bounded by this one's counter unrolls too, into a triangle. */
    while ((loop->has_loop || loop->has_triangle) && limit > 1 &&
           (uint64_t)limit * limit * loop->size / 2 > budget->size)
        limit -= limit / 8 + 1;
    return limit;
}

static Decision decide(Replay *r, const Loop *loop)
{
    if (r->nodes[r->nodes[loop->opener].imm].flags & IR_UNREACHED)
        return (Decision){.trips.known = true};
    const Budget *budget = budget_for(r, loop);
    uint32_t limit = most_trips(loop, budget);
    Decision best = {0};
    for (unsigned i = 0; i < loop->exit_count; i++) {
        Trips trips = count_trips(r, loop->opener, loop->exits[i], limit);
        if (trips.known) {
            best = (Decision){loop->exits[i], trips};
            limit = trips.last;
        }
    }
    /* Loads cannot start ahead of an exit that may come on any trip, and the trips after it may seldom run. */
    bool needs_all_trips = budget == &loading_budget || budget == &folding_budget;
    bool may_end_early = loop->exit_count > 1 || 2 * best.trips.first < best.trips.last;
    return needs_all_trips && may_end_early && best.trips.last > most_trips(loop, &plain_budget) ? (Decision){0} : best;
}

/* ---- The replay ---- */

static void start_trip(Replay *r, Unroller *u, IrValue loop, IrValue body, unsigned operand)
{
    u->next_values.count = 0;
    for (IrValue phi = loop + 1; phi < body; phi++)
        VECTOR_PUSH(r->from->arena, u->next_values, replay_value(r, phi_operands(r->from, phi)[operand]));
    for (IrValue phi = loop + 1; phi < body; phi++)
        replay_define(r, phi, u->next_values.items[phi - loop - 1]);
}

static Verdict verdict_on(Decision decision, uint32_t trip)
{
    if (trip >= decision.trips.first && trip < decision.trips.last)
        return VERDICT_OPEN;
    return (trip == decision.trips.last) == decision.exit.leaves_when ? VERDICT_TRUE : VERDICT_FALSE;
}

static IrValue replay_unrolled(Replay *r, void *plan, IrValue at)
{
    Unroller *u = plan;
    const Loop *loop = loop_at(u, at);
    /* Where the survey found the exact count, nothing that is known now can change it. */
    Decision decision = loop->surveyed;
    if (!decision.trips.known || decision.trips.first != decision.trips.last || loop->exit_count > 1)
        decision = decide(r, loop);
    uint64_t copied = u->copied + (uint64_t)decision.trips.last * (r->nodes[at].imm - at);
    if (!decision.trips.known || copied > MOST_COPIED || r->from->count > MOST_COPIED)
        return replay_plainly(r, at);
    u->copied = (uint32_t)copied;

    IrValue body = after_phis(r->from, at), end = r->nodes[at].imm;
    for (uint32_t trip = 0; ir_reachable(&r->b); trip++) {
        start_trip(r, u, at, body, trip > 0);
        r->verdicts[decision.exit.branch] = verdict_on(decision, trip);
        replay_range(r, body, end);
    }
    r->verdicts[decision.exit.branch] = VERDICT_OPEN;
    return end + 1;
}

/* What is read after its loop may come from any of the copies, so it travels in a variable. */
static void make_escaping_values_variables(Replay *r, void *plan)
{
    const Unroller *u = plan;
    const IrValue *loops = r->regions->loop;
    for (IrValue user = u->loops.items[1].opener; user < r->from->count; user++) {
        const IrNode *node = &r->nodes[user];
        if (!may_read_after_loop(loops, node, loops[user]))
            continue;
        IrOperands operands = ir_operands(r->from, node);
        for (uint32_t i = 0; i < operands.count; i++) {
            IrValue value = operands.items[i], loop = loops[value];
            if (loop && r->nodes[loop].imm < read_position(r->opt, user, &operands.items[i]) && !r->map[value])
                r->map[value] = REPLAY_VARIABLE + ir_new_variable(&r->b, r->nodes[value].type);
        }
    }
}

/* ---- The survey ---- */

/* Whether the arm runs straight into a break that leaves the loop. */
static bool arm_leaves(const Replay *r, IrValue arm, IrValue loop)
{
    IrValue at = arm + 1;
    while (!is_marker(&r->nodes[at]))
        at++;
    return r->nodes[at].op == IR_BREAK && r->nodes[at].imm < loop;
}

static void survey_if(const Replay *r, Loop *loop, IrValue at)
{
    loop->branches |= r->nodes[r->nodes[at].imm].imm - at > LONGEST_FLAT_IF;
    if (loop->open_ifs++ || at < loop->skippable_until || loop->exit_count == MAX_EXITS)
        return;
    bool then_leaves = arm_leaves(r, at, loop->opener);
    if (then_leaves || arm_leaves(r, r->nodes[at].imm, loop->opener))
        loop->exits[loop->exit_count++] = (LoopExit){at, then_leaves};
}

/* Whether the loop's trips depend on the counter of the one around it, and on nothing but counters. */
static bool is_triangle(const Replay *r, const Unroller *u, const Loop *loop, const Loop *outer)
{
    for (unsigned i = 0; outer->opener && i < loop->exit_count; i++) {
        Dependence exit = u->dependences[r->nodes[loop->exits[i].branch].arg[0]];
        if (exit < DEPENDS_ON_DATA && exit & u->dependences[outer->opener])
            return true;
    }
    return false;
}

static void add_capped(uint32_t *total, uint32_t each, uint32_t times)
{
    *total = (uint32_t)MIN(*total + (uint64_t)each * times, MOST_COPIED);
}

static void add_savings(Saving *total, Saving each, uint32_t times)
{
    add_capped(&total->all, each.all, times);
    add_capped(&total->floats, each.floats, times);
}

static void survey_loop_end(Replay *r, const Unroller *u, Loop *loop, Loop *outer)
{
    Decision decision = loop->surveyed = decide(r, loop);
    loop->unrolls = decision.trips.known;
    r->unrolls |= decision.trips.known;
    uint32_t copies = decision.trips.known ? MAX(decision.trips.last, 1) : 1;
    bool triangle = !decision.trips.known && is_triangle(r, u, loop, outer);
    add_capped(&outer->size, loop->size, copies);
    if (triangle) {
        add_capped(&outer->saved.all, loop->saved.all + BRANCH_WORTH, 1);
    } else if (loop->unrolls) {
        add_savings(&outer->saved, loop->saved_outside, copies);
        add_savings(&outer->saved_outside, loop->saved_outside, copies);
    }
    outer->has_loop |= loop->has_loop || !(decision.trips.known || triangle);
    outer->has_triangle |= triangle;
    outer->indexes_local |= triangle && loop->indexes_local;
    outer->frees_scratch |= triangle && loop->frees_scratch;
    outer->loads |= loop->loads;
    outer->samples |= loop->samples;
    outer->branches |= loop->branches;
    outer->has_barrier |= loop->has_barrier;
    outer->stores |= loop->stores;
}

static uint32_t count_instructions(const IrNode *node, const IrNode *end)
{
    uint32_t count = 0;
    for (; node < end; node++)
        count += ir_is_instruction(node);
    return count;
}

static void survey(Replay *r, Unroller *u)
{
    const IrValue *loop_of = r->regions->loop;
    IrValue counted = IR_NONE; /* the nodes before this are in their loops' sizes */
    FOR_VALUES(at, r->opt->index.effects) {
        IrValue first = counted;
        counted = at + 1;
        if (!loop_of[at])
            continue;
        const IrNode *node = &r->nodes[at];
        Loop *loop = loop_at(u, loop_of[at]);
        loop->size += count_instructions(r->nodes + first, node + 1);
        loop->samples |= ir_has_trait(node, IR_TRAIT_IMAGE);
        loop->has_barrier |= node->op == IR_BARRIER && node->sub & IR_BARRIER_CONTROL;
        if (is_access(node) && is_device_space(access_space(node)))
            *(ir_is_load(node) ? &loop->loads : &loop->stores) = true;
        if (ir_has_trait(node, IR_TRAIT_READS) && !ir_has_trait(node, IR_TRAIT_WRITES) && !is_local_access(node)) {
            loop->saved.all += LOAD_WORTH;
            loop->saved_outside.all += LOAD_WORTH;
        }
        if (node->op == IR_IF) {
            survey_if(r, loop, at);
        } else if (node->op == IR_BREAK) {
            Loop *around_block = loop_at(u, loop_of[node->imm]);
            around_block->skippable_until = MAX(around_block->skippable_until, r->nodes[node->imm].imm);
        } else if (node->op == IR_END && node->imm == loop->opener) {
            survey_loop_end(r, u, loop, loop_at(u, loop_of[loop->opener]));
        } else if (node->op == IR_END) {
            loop->open_ifs -= r->nodes[node->imm].op == IR_IF;
        }
    }
}

void opt_plan_unrolling(Replay *r)
{
    if (!opt_has(r->opt, IR_LOOP))
        return;
    Arena *arena = r->from->arena;
    Unroller *u = ARENA_ZEROED(arena, Unroller, 1);
    u->number = ARENA_ARRAY(arena, uint32_t, r->from->count);
    u->number[IR_NONE] = 0;
    VECTOR_PUSH(arena, u->loops, (Loop){0});
    FOR_VALUES(at, r->opt->index.markers) {
        if (r->nodes[at].op == IR_LOOP) {
            u->number[at] = u->loops.count;
            VECTOR_PUSH(arena, u->loops, (Loop){.opener = at});
        }
    }
    find_benefits(r, u);
    survey(r, u);
    if (!r->unrolls)
        return;
    if (opt_has(r->opt, IR_LOCAL))
        r->indices_become_constant = find_locals_made_constant(r, u);
    ReplayStepId step = replay_add_step(r, (ReplayStep){replay_unrolled, make_escaping_values_variables, u});
    for (uint32_t i = 1; i < u->loops.count; i++)
        replay_claim(r, u->loops.items[i].opener, step);
}
