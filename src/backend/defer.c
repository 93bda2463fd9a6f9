/* Moves the first scalar loads past an early exit that needs none of them. A wave cannot end while a load is in flight,
 * so the waves that fail a bounds check would otherwise wait for arguments that they never read. */
#include "backend/passes.h"

static bool is_scalar_load(const MInst *inst)
{
    return op_infos[inst->op].op_class == CLASS_SMEM;
}

static bool reads_a_load(const MProgram *program, const MBlock *entry)
{
    uint64_t *loaded = ARENA_ZEROED(program->arena, uint64_t, BITSET_WORDS(program->vregs.count));
    for (const MInst *inst = program->insts.items; inst < program->insts.items + entry->count; inst++) {
        FOR_USES(reg, inst)
            if (bitset_has(loaded, reg))
                return true;
        if (is_scalar_load(inst))
            FOR_DEFS(reg, inst)
                bitset_add(loaded, reg);
    }
    return false;
}

void defer_first_loads(MProgram *program)
{
    MBlock *entry = program->blocks.items;
    MInst *insts = program->insts.items;
    const MInst *exit = mir_branch(program, entry);
    if (!exit || exit->op == S_BRANCH || insts[entry[exit->imm].first].op != S_ENDPGM || reads_a_load(program, entry))
        return;
    MInst *loads = ARENA_ARRAY(program->arena, MInst, entry->count);
    uint32_t kept = 0, moved = 0;
    for (uint32_t i = 0; i < entry->count; i++)
        *(is_scalar_load(&insts[i]) ? &loads[moved++] : &insts[kept++]) = insts[i];
    memcpy(insts + kept, loads, moved * sizeof *loads);
    entry[0].count = entry[1].first = kept;
    entry[1].count += moved;
}
