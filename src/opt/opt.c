/* The passes by name, and their order. */
#include "ir/validate.h"
#include "opt/edit.h"
#include "support/text.h"

typedef enum PassId { DEAD, SCRATCH, UNIFORMITY, KEEP, LEGALIZE, PASS_COUNT } PassId;

typedef struct Pass {
    const char *name;
    void (*edit)(Opt *opt);
} Pass;

static const Pass passes[PASS_COUNT] = {
    [DEAD] = {"dead", opt_remove_dead},
    [SCRATCH] = {"scratch", opt_locals_to_scratch},
    [UNIFORMITY] = {"uniformity", opt_find_uniformity},
    [KEEP] = {"keep", opt_keep_across_exits},
    [LEGALIZE] = {"legalize", opt_legalize_accesses},
};

static void run(Opt *opt, PassId pass)
{
    passes[pass].edit(opt);
}

IrProgram opt_run(IrProgram program, const OptOptions *options)
{
    Opt opt = {.program = program, .options = options};
    run(&opt, DEAD);
    run(&opt, SCRATCH);
    run(&opt, UNIFORMITY);
    run(&opt, KEEP);
    run(&opt, LEGALIZE);
    return opt.program;
}
