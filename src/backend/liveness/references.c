/* One forward walk over the reference counts. Copies may share a physical register, which is live while any of them is.
 */
#include "backend/liveness/references.h"

typedef struct Tally {
    const MProgram *program;
    const Liveness *liveness;
    const Reg *physical;         /* or NULL */
    uint32_t *references;        /* by virtual register: those still to come */
    uint32_t holders[REG_COUNT]; /* by physical register: the live virtual ones in it */
} Tally;

static void set_references(Tally *t, uint32_t reg, uint32_t count)
{
    if (t->physical && !count != !t->references[reg])
        t->holders[t->physical[reg]] += count ? 1 : UINT32_MAX;
    t->references[reg] = count;
}

/* A reserved register lives as its reservation says. */
static void add_references(Tally *t, uint32_t reg, uint32_t more)
{
    if (reg >= FIRST_VIRTUAL && !(t->program->vregs.items[reg].flags & VREG_RESERVED))
        set_references(t, reg, t->references[reg] + more);
}

static void enter_block(Tally *t, uint32_t index)
{
    const MBlock *block = &t->program->blocks.items[index];
    FOR_CHANGES(change, t->liveness, index)
    add_references(t, change->reg, (uint32_t)change->references);
    for (uint32_t phi = block->first_phi; phi < block->first_phi + block->phi_count; phi++)
        set_references(t, phi, t->liveness->lives[phi].references - t->liveness->lives[phi].writes);
    for (uint32_t i = 0; i < t->program->reservations.count; i++) {
        Reservation reservation = t->program->reservations.items[i];
        FOR_VREGS(reg, reservation.regs)
            set_references(t, reg, reservation.first_block <= index && index <= reservation.last_block);
    }
}

static void pass_instructions(Tally *t, uint32_t first, uint32_t end)
{
    const Life *lives = t->liveness->lives;
    for (uint32_t i = first; i < end; i++) {
        FOR_USES(reg, &t->program->insts.items[i])
            add_references(t, reg, UINT32_MAX);
        FOR_DEFS(reg, &t->program->insts.items[i])
            add_references(t, reg, (lives[reg].position == i ? lives[reg].references : 0) - 1);
    }
}

static void pass_moves(Tally *t, Edge edge)
{
    for (uint32_t i = 0; i < edge.count; i++)
        add_references(t, edge.moves[i].source, UINT32_MAX);
}

const uint32_t *references_before(const MProgram *program, const Liveness *liveness, uint32_t position)
{
    Tally t = {program, liveness, .references = ARENA_ZEROED(program->arena, uint32_t, program->vregs.count)};
    for (uint32_t index = 0;; index++) {
        const MBlock *block = &program->blocks.items[index];
        enter_block(&t, index);
        pass_instructions(&t, block->first, MIN(block->first + block->count, position));
        if (position < block->first + block->count)
            return t.references;
        pass_moves(&t, mir_edge(program, block));
    }
}

/* ---- Physical registers ---- */

static void add_held(const Tally *t, LiveRegs *set, Reg first)
{
    for (unsigned reg = first; reg < REG_COUNT; reg++)
        if (t->holders[reg])
            bitset_add(set->bits, reg);
}

static void add_filled_phis(const Tally *t, LiveRegs *set, Edge edge)
{
    for (uint32_t i = 0; i < edge.count; i++)
        if (edge.moves[i].source)
            bitset_add(set->bits, t->physical[edge.first_phi + i]);
}

/* VGPRs follow the lanes, and between the arms of a divergent if the wave passes blocks that no lane enters. Those have
 * what the lanes that ran last hold, and what the lanes that run next do. */
const LiveRegs *live_at_block_ends(const MProgram *program, const Liveness *liveness, const Reg *physical)
{
    Tally t = {program, liveness, physical, .references = ARENA_ZEROED(program->arena, uint32_t, program->vregs.count)};
    LiveRegs *sets = ARENA_ZEROED(program->arena, LiveRegs, program->blocks.count);
    bool *entered = ARENA_ZEROED(program->arena, bool, program->blocks.count);
    entered[0] = true;
    for (uint32_t index = 0, last_entered = 0; index < program->blocks.count; index++) {
        const MBlock *block = &program->blocks.items[index];
        enter_block(&t, index);
        if (entered[index]) {
            while (++last_entered < index)
                add_held(&t, &sets[last_entered], REG_V0);
            last_entered = index;
            for (unsigned i = 0; i < 2; i++)
                if (block->lanes_to[i] != NO_BLOCK)
                    entered[block->lanes_to[i]] = true;
        } else {
            for (unsigned word = REG_V0 / 64; word < COUNT_OF(sets->bits); word++)
                sets[index].bits[word] = sets[last_entered].bits[word];
        }
        pass_instructions(&t, block->first, block->first + block->count);
        pass_moves(&t, mir_edge(program, block));
        add_held(&t, &sets[index], 0);
        add_filled_phis(&t, &sets[index], mir_edge(program, block));
    }
    return sets;
}
