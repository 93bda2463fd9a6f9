/* The table of rules, and the order in which an instruction meets them. */
#include "sim/rules/rules.h"

enum {
    OURS = 1 << SIM_RULES_ALL,
    ACO = 1 << SIM_RULES_ACO,
    LLVM = 1 << SIM_RULES_LLVM,
    SINCE_RDNA3 = RDNA3 | RDNA35 | RDNA4,
    EVERY_CHIP = RDNA2 | SINCE_RDNA3,
};

const RuleInfo sim_rule_infos[RULE_COUNT] = {
#define RULE(id, name, chips, followers, text) [RULE_##id] = {name, chips, OURS | (followers), text},
#include "sim/rules/rules.def"
#undef RULE
};

bool sim_check_step(Checker *checker, const Step *step)
{
    if (!step->words)
        return true; /* it faults when it runs */
    sim_check_operands(checker, step);
    sim_check_clauses(checker, step);
    sim_check_graphics(checker, step);
    sim_check_waits(checker, step);
    sim_check_hazards(checker, step);
    return !checker->broken;
}
