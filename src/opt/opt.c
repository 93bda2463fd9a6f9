/* The passes by name, and their order. */
#include "ir/text.h"
#include "ir/validate.h"
#include "opt/copy.h"
#include "opt/trip_count.h"

/* Unrolling lets locals become values, which may show more trips and more ifs to flatten. Few programs need two. */
enum { MAX_REBUILDS = 4 };
/* A simpler branch saves a few instructions, which is worth the replay of this many nodes. */
enum { NODES_FOR_A_CLAIM = 128 };

typedef enum PassId {
    DCE,
    UNROLL,
    SROA,
    IFS,
    FOLD,
    SCRATCH,
    REASSOCIATE,
    UNIFORMITY,
    ATOMICS,
    MEMORY,
    VECTORIZE_16BIT,
    DEMANDED_BITS,
    DEMANDED_CHANNELS,
    OFFSETS,
    LCSSA,
    LEGALIZE,
    ARGUMENTS,
    SINK,
    RELOAD,
    OVERLAP,
    LICM,
    SHARED_STORES,
    SHARED,
    BARRIERS,
    ROUNDING,
    PASS_COUNT
} PassId;

/* A pass edits the program, plans part of a replay, or does the one and then the other. */
typedef struct Pass {
    const char *name;
    bool optional;
    void (*edit)(Opt *opt);
    bool (*has_work)(const Opt *opt); /* a quick look at the index, before `edit`. May be NULL */
    void (*plan)(Replay *r);
} Pass;

static bool has_locals(const Opt *opt)
{
    return opt_has(opt, IR_LOCAL);
}

static bool has_arguments(const Opt *opt)
{
    return opt_has(opt, IR_ARGUMENT);
}

static bool has_ifs(const Opt *opt)
{
    return opt_has(opt, IR_IF);
}

static bool has_loops(const Opt *opt)
{
    return opt_has(opt, IR_LOOP);
}

static bool may_move_shared(const Opt *opt)
{
    return !opt->options->has_probes;
}

static const Pass passes[PASS_COUNT] = {
    [DCE] = {"dead", false, opt_dce, NULL, NULL},
    [UNROLL] = {"unroll", true, NULL, NULL, opt_plan_unrolling},
    [SROA] = {"locals", true, opt_propagate_array_copies, opt_may_copy_arrays, opt_plan_sroa},
    [IFS] = {"opt_if", true, opt_split_loop_phis, opt_has_phis_to_split, opt_plan_ifs},
    [FOLD] = {"fold", true, NULL, NULL, NULL},
    [SCRATCH] = {"scratch", false, opt_locals_to_scratch, has_locals, NULL},
    [REASSOCIATE] = {"sums", true, opt_reassociate, opt_has_float_arithmetic, NULL},
    [UNIFORMITY] = {"uniformity", false, opt_find_uniformity, opt_needs_uniformity, NULL},
    [ATOMICS] = {"atomics", true, NULL, NULL, opt_plan_atomics},
    [MEMORY] = {"memory", true, opt_loads_and_stores, NULL, NULL},
    [VECTORIZE_16BIT] = {"halves", true, opt_vectorize_16bit, opt_has_16bit_floats, NULL},
    [DEMANDED_BITS] = {"bits", true, opt_demanded_bits, opt_has_narrow_integers, NULL},
    [DEMANDED_CHANNELS] = {"channels", true, opt_demanded_channels, NULL, NULL},
    [OFFSETS] = {"opt_offsets", true, opt_fold_offsets, NULL, NULL},
    [LCSSA] = {"keep", false, opt_lcssa, opt_has_divergent_loop, NULL},
    [LEGALIZE] = {"legalize", false, opt_legalize_accesses, NULL, NULL},
    [ARGUMENTS] = {"arguments", true, opt_merge_arguments, has_arguments, NULL},
    [SINK] = {"sink", true, opt_sink, opt_is_short_of_registers, NULL},
    [RELOAD] = {"reload", true, opt_reload_scalars, opt_may_spill_scalar_loads, NULL},
    [OVERLAP] = {"overlap", true, opt_overlap_loads, has_ifs, NULL},
    [LICM] = {"hoist", true, opt_licm, has_loops, NULL},
    [SHARED_STORES] = {"stores", true, opt_delay_shared_stores, opt_loads_and_stores_shared, NULL},
    [SHARED] = {"shared", true, opt_compact_shared, may_move_shared, NULL},
    [BARRIERS] = {"barriers", true, opt_narrow_barriers, opt_has_barriers_between_waves, NULL},
    [ROUNDING] = {"rounding", true, opt_choose_rounding, opt_packs_colours, NULL},
};

/* ---- Running one ---- */

static bool is_enabled(const Opt *opt, PassId pass)
{
    const OptOptions *options = opt->options;
    return !passes[pass].optional ||
           (options->optimize && !(options->skip && list_has(options->skip, passes[pass].name)));
}

static bool has_work(const Opt *opt, PassId pass)
{
    return passes[pass].edit && is_enabled(opt, pass) && (!passes[pass].has_work || passes[pass].has_work(opt));
}

static void check(const Opt *opt, const char *source)
{
    if (opt->options->validate)
        ir_validate(&opt->program, WS_ERROR_INTERNAL, source);
}

static void show(const Opt *opt, const char *name)
{
    if (!trace_wants(&opt->options->trace, name))
        return;
    Text text = {.arena = opt->program.arena};
    ir_print_code(&opt->program, &text);
    trace_print(&opt->options->trace, name, &text);
}

static void show_if_enabled(const Opt *opt, PassId pass)
{
    if (opt->options->trace.print && is_enabled(opt, pass))
        show(opt, passes[pass].name);
}

static void edit_quietly(Opt *opt, PassId pass)
{
    if (has_work(opt, pass)) {
        passes[pass].edit(opt);
        check(opt, passes[pass].name);
    }
}

static void edit(Opt *opt, PassId pass)
{
    edit_quietly(opt, pass);
    show_if_enabled(opt, pass);
}

static void plan(Replay *r, PassId pass)
{
    if (passes[pass].plan && is_enabled(r->opt, pass))
        passes[pass].plan(r);
}

static void replay(Replay *r)
{
    if (r->opt->index.depth <= REPLAY_MAX_DEPTH) {
        replay_run(r);
        check(r->opt, "replay");
    }
    edit_quietly(r->opt, DCE);
}

/* ---- The pipeline ---- */

static bool is_worth_a_replay(const Replay *r)
{
    return (uint64_t)r->claim_weight * NODES_FOR_A_CLAIM >= r->from->count - r->opt->start;
}

static void rebuild(Opt *opt)
{
    edit_quietly(opt, SROA);
    edit_quietly(opt, IFS);
    bool again = opt->options->optimize && (opt->index.markers.count || has_locals(opt));
    bool may_unroll = true;
    for (unsigned round = 1; again && round <= MAX_REBUILDS; round++) {
        Replay r;
        replay_begin(&r, opt);
        if (may_unroll)
            plan(&r, UNROLL);
        may_unroll = has_locals(opt); /* one replay unrolls a whole nest, so only their promotion shows more trips */
        plan(&r, SROA);
        again = r.claim_weight;
        plan(&r, IFS);
        if (again || opt->unfolded || is_worth_a_replay(&r))
            replay(&r);
        /* Blocks that have become ifs may merge in turn. */
        if (!again && round == 1 && r.map && opt_has_twin_ifs(opt)) {
            again = true;
            may_unroll = false;
        }
    }
    show_if_enabled(opt, UNROLL);
    show_if_enabled(opt, SROA);
    show_if_enabled(opt, IFS);
}

static void combine_atomics(Opt *opt)
{
    if (is_enabled(opt, ATOMICS) && opt_has_uniform_atomics(opt)) {
        Replay r;
        replay_begin(&r, opt);
        plan(&r, ATOMICS);
        replay(&r);
        edit_quietly(opt, UNIFORMITY);
    }
    show_if_enabled(opt, ATOMICS);
}

static void fold(Opt *opt)
{
    if (opt->unfolded && is_enabled(opt, FOLD)) {
        Replay r;
        replay_begin(&r, opt);
        plan(&r, IFS); /* whatever was not worth a replay of its own */
        replay(&r);
    }
    show_if_enabled(opt, FOLD);
}

/* Any of these copies may be the result. */
static void place(Opt *opt)
{
    opt->copies_home = true;
    opt_estimate_pressure(opt);
    check(opt, "pressure");
    bool may_reload = has_work(opt, RELOAD); /* sinking loses the estimate */
    bool ends_early = !has_work(opt, OVERLAP) && !has_work(opt, LICM);
    opt->next_copy_is_last = ends_early && !may_reload;
    edit(opt, SINK);
    opt->next_copy_is_last = ends_early;
    if (may_reload)
        edit_quietly(opt, RELOAD);
    show_if_enabled(opt, RELOAD);
    opt->next_copy_is_last = !has_work(opt, LICM);
    edit(opt, OVERLAP);
    opt->next_copy_is_last = true;
    edit(opt, LICM);
}

IrProgram opt_run(IrProgram program, const OptOptions *options)
{
    Opt opt = {.program = program, .options = options, .home = program.arena, .uniformity_known = program.is_built};
    show(&opt, OPT_INPUT_NAME);
    edit(&opt, DCE);
    rebuild(&opt);
    edit(&opt, SCRATCH);
    edit(&opt, REASSOCIATE);

    edit(&opt, UNIFORMITY);
    combine_atomics(&opt);
    edit(&opt, MEMORY);
    fold(&opt);
    edit(&opt, VECTORIZE_16BIT);
    edit(&opt, DEMANDED_BITS);
    edit(&opt, DEMANDED_CHANNELS);
    edit(&opt, SHARED_STORES);
    edit(&opt, SHARED);
    edit(&opt, BARRIERS);
    edit(&opt, ROUNDING);

    edit_quietly(&opt, UNIFORMITY);
    if (opt.program.shader->source)
        explain_trips(&opt);
    edit(&opt, OFFSETS);
    edit(&opt, ARGUMENTS);
    edit(&opt, LCSSA);
    edit(&opt, LEGALIZE);
    place(&opt);
    return opt_result(&opt);
}

IrProgram opt_simplify(IrProgram program, const OptOptions *options)
{
    Opt opt = {.program = program, .options = options, .home = program.arena, .uniformity_known = program.is_built};
    edit_quietly(&opt, DCE);
    if (has_loops(&opt) || has_locals(&opt))
        rebuild(&opt);
    return opt_result(&opt);
}

/* ---- By name ---- */

void opt_list_passes(Text *list, bool only_optional)
{
    for (PassId pass = 0; pass < PASS_COUNT; pass++)
        if (passes[pass].optional || !only_optional)
            text_printf(list, "%s%s", list->length ? ", " : "", passes[pass].name);
}

static PassId pass_named(Arena *arena, const char *name, size_t length)
{
    for (PassId pass = 0; pass < PASS_COUNT; pass++)
        if (strlen(passes[pass].name) == length && !memcmp(passes[pass].name, name, length))
            return pass;
    Text all = {.arena = arena};
    opt_list_passes(&all, false);
    arena_fail(arena, WS_ERROR_OPTION, "there is no pass `%.*s`; the passes are %s", (int)MIN(length, 64), name,
               all.chars);
}

IrProgram opt_run_passes(IrProgram program, const char *names, const OptOptions *options)
{
    OptOptions all_enabled = *options;
    all_enabled.optimize = true;
    all_enabled.skip = NULL;
    Opt opt = {.program = program, .options = &all_enabled, .home = program.arena, .copies_home = true};
    while (*names) {
        size_t length = strcspn(names, ",");
        PassId pass = pass_named(program.arena, names, length);
        names += length + (names[length] == ',');
        /* In this order a pass may meet what it never does in the pipeline, so nothing is taken as known. */
        opt_index(&opt);
        opt.tries_all_rules = true;
        opt.uniformity_known = false;
        edit_quietly(&opt, pass);
        if (passes[pass].plan || pass == FOLD) {
            Replay r;
            replay_begin(&r, &opt);
            plan(&r, pass);
            replay(&r);
        }
        show(&opt, passes[pass].name);
    }
    return opt_result(&opt);
}
