/* The passes by name, and their order. */
#include "ir/validate.h"
#include "opt/edit.h"
#include "opt/replay.h"
#include "support/text.h"

/* Unrolling lets locals become values, which may show more trips and more ifs to flatten. Few programs need two. */
enum { MAX_REBUILDS = 4 };

typedef enum PassId {
    DEAD,
    UNROLL,
    LOCALS,
    IFS,
    FOLD,
    SCRATCH,
    SUMS,
    UNIFORMITY,
    MEMORY,
    HALVES,
    BITS,
    CHANNELS,
    OFFSETS,
    KEEP,
    LEGALIZE,
    ARGUMENTS,
    SINK,
    HOIST,
    SHARED,
    PASS_COUNT
} PassId;

/* A pass edits the program, plans part of a replay, or does the one and then the other. */
typedef struct Pass {
    const char *name;
    bool optional;
    void (*edit)(Opt *opt);
    void (*plan)(Replay *r);
} Pass;

static const Pass passes[PASS_COUNT] = {
    [DEAD] = {"dead", false, opt_remove_dead, NULL},
    [UNROLL] = {"unroll", true, NULL, opt_plan_unrolling},
    [LOCALS] = {"locals", true, NULL, opt_plan_locals},
    [IFS] = {"opt_if", true, opt_split_loop_phis, opt_plan_ifs},
    [FOLD] = {"fold", true, NULL, NULL},
    [SCRATCH] = {"scratch", false, opt_locals_to_scratch, NULL},
    [SUMS] = {"sums", true, opt_chain_sums, NULL},
    [UNIFORMITY] = {"uniformity", false, opt_find_uniformity, NULL},
    [MEMORY] = {"memory", true, opt_merge_accesses, NULL},
    [HALVES] = {"halves", true, opt_pair_halves, NULL},
    [BITS] = {"bits", true, opt_narrow_bits, NULL},
    [CHANNELS] = {"channels", true, opt_trim_channels, NULL},
    [OFFSETS] = {"opt_offsets", true, opt_fold_offsets, NULL},
    [KEEP] = {"keep", false, opt_keep_across_exits, NULL},
    [LEGALIZE] = {"legalize", false, opt_legalize_accesses, NULL},
    [ARGUMENTS] = {"arguments", true, opt_merge_arguments, NULL},
    [SINK] = {"sink", true, opt_sink, NULL},
    [HOIST] = {"hoist", true, opt_hoist, NULL},
    [SHARED] = {"shared", true, opt_squeeze_shared, NULL},
};

static bool is_enabled(const Opt *opt, PassId pass)
{
    const OptOptions *options = opt->options;
    return !passes[pass].optional ||
           (options->optimize && !(options->skip && list_has(options->skip, passes[pass].name)));
}

static void check(const Opt *opt, const char *source)
{
    if (opt->options->validate)
        ir_validate(&opt->program, WS_ERROR_INTERNAL, source);
}

static void edit(Opt *opt, PassId pass)
{
    if (passes[pass].edit && is_enabled(opt, pass)) {
        passes[pass].edit(opt);
        check(opt, passes[pass].name);
    }
}

static void plan(Replay *r, PassId pass)
{
    if (passes[pass].plan && is_enabled(r->opt, pass))
        passes[pass].plan(r);
}

static void replay(Replay *r)
{
    if (r->opt->depth <= REPLAY_MAX_DEPTH) {
        replay_run(r);
        check(r->opt, "replay");
    }
    edit(r->opt, DEAD);
}

static void fold(Opt *opt)
{
    Replay r;
    replay_begin(&r, opt);
    replay(&r);
}

static void rebuild(Opt *opt)
{
    bool again = opt->options->optimize;
    for (unsigned round = 1; again && round <= MAX_REBUILDS; round++) {
        Replay r;
        replay_begin(&r, opt);
        plan(&r, UNROLL);
        plan(&r, LOCALS);
        again = r.wanted;
        plan(&r, IFS);
        if (r.wanted || opt->unfolded)
            replay(&r);
    }
}

IrProgram opt_run(IrProgram program, const OptOptions *options)
{
    Opt opt = {.program = program, .options = options};
    edit(&opt, DEAD);
    edit(&opt, IFS);
    rebuild(&opt);
    edit(&opt, SCRATCH);
    edit(&opt, SUMS);

    edit(&opt, UNIFORMITY);
    edit(&opt, MEMORY);
    if (opt.unfolded && is_enabled(&opt, FOLD))
        fold(&opt);
    edit(&opt, HALVES);
    edit(&opt, BITS);

    edit(&opt, CHANNELS);
    edit(&opt, UNIFORMITY);
    edit(&opt, OFFSETS);
    edit(&opt, ARGUMENTS);
    edit(&opt, KEEP);
    edit(&opt, LEGALIZE);
    edit(&opt, SHARED);
    edit(&opt, SINK);
    if (opt.edited) /* and sinking, which drops what edits leave unused, is switched off */
        edit(&opt, DEAD);
    edit(&opt, HOIST);
    return opt.program;
}

static PassId pass_named(Arena *arena, const char *name, size_t length)
{
    Text all = {.arena = arena};
    for (PassId pass = 0; pass < PASS_COUNT; pass++) {
        if (strlen(passes[pass].name) == length && !memcmp(passes[pass].name, name, length))
            return pass;
        text_printf(&all, "%s%s", pass ? ", " : "", passes[pass].name);
    }
    arena_fail(arena, WS_ERROR_OPTION, "there is no pass `%.*s`; the passes are %s", (int)MIN(length, 64), name,
               all.chars);
}

IrProgram opt_run_passes(IrProgram program, const char *names, const OptOptions *options)
{
    OptOptions all_enabled = *options;
    all_enabled.optimize = true;
    all_enabled.skip = NULL;
    Opt opt = {.program = program, .options = &all_enabled, .never_built = true};
    opt_take_stock(&opt);
    while (*names) {
        size_t length = strcspn(names, ",");
        PassId pass = pass_named(program.arena, names, length);
        names += length + (names[length] == ',');
        edit(&opt, pass);
        if (passes[pass].plan || pass == FOLD) {
            Replay r;
            replay_begin(&r, &opt);
            plan(&r, pass);
            replay(&r);
        }
    }
    return opt.program;
}
