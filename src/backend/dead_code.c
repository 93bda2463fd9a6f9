/* Removes instructions whose results nothing reads: registers, SCC and the exec mask alike.
 *
 * One backward walk is enough, since only phis are read before they are written, and the IR had no dead ones. A branch
 * over nothing goes too, and with it the last reader of many an exec mask. */
#include "backend/passes.h"

typedef struct Sweep {
    MProgram *program;
    uint32_t *readers;
    bool exec_live, scc_live;
} Sweep;

static bool only_computes(const MInst *inst)
{
    const OpInfo *info = &op_infos[inst->op];
    if (info->op_class == CLASS_SALU || info->op_class == CLASS_SALU_FLOAT || class_is_valu(info->op_class))
        return inst->op != S_SETREG_B32;
    return inst->op == P_COPY || inst->op == P_DEFINE || ((info->flags & OP_LOAD) && !(inst->flags & MINST_ORDERED));
}

/* An update such as `mask |= x` does not keep its own register alive. A matrix product does, since it reads even the
 * sums that nothing else will. */
static inline void count_reads(Sweep *sweep, const MInst *inst, uint32_t step)
{
    Operand updated = op_infos[inst->op].op_class == CLASS_MATRIX ? 0 : inst->dst[0];
    FOR_USES(reg, inst)
        if (reg - operand_reg(updated) >= operand_dwords(updated) || !only_computes(inst))
            sweep->readers[reg] += step;
}

static bool is_needed(const Sweep *sweep, const MInst *inst)
{
    FOR_DEFS(reg, inst)
        if (sweep->readers[reg])
            return true;
    return !only_computes(inst) || operand_reg(inst->dst[0]) == REG_M0 || (sweep->exec_live && mir_writes_exec(inst)) ||
           (sweep->scc_live && (op_infos[inst->op].flags & OP_WRITES_SCC));
}

static bool reads_exec(const MProgram *program, const MInst *inst)
{
    const OpInfo *info = &op_infos[inst->op];
    return info->op_class >= CLASS_VALU || (info->flags & OP_READS_EXEC) || operand_reg(inst->src[0]) == REG_EXEC ||
           operand_reg(inst->src[1]) == REG_EXEC || (inst->op == P_COPY && mir_is_vector(program, inst->dst[0]));
}

static void keep(Sweep *sweep, const MInst *inst)
{
    uint32_t flags = op_infos[inst->op].flags;
    sweep->scc_live = (flags & OP_READS_SCC) || (sweep->scc_live && !(flags & OP_WRITES_SCC));
    sweep->exec_live = reads_exec(sweep->program, inst) || (sweep->exec_live && !mir_writes_exec(inst));
    FOR_DEFS(reg, inst) {
        VReg *vreg = &sweep->program->vregs.items[reg];
        vreg->flags |= vreg->flags & VREG_DEFINED ? VREG_REDEFINED : VREG_DEFINED;
    }
}

void remove_dead_code(MProgram *program)
{
    Sweep sweep = {program, ARENA_ZEROED(program->arena, uint32_t, program->vregs.count), false, false};
    MInst *insts = program->insts.items;
    mir_list_registers(program);
    for (uint32_t reg = FIRST_VIRTUAL; reg < program->vregs.count; reg++)
        program->vregs.items[reg].flags &= ~(VREG_DEFINED | VREG_REDEFINED);
    for (uint32_t i = 0; i < program->insts.count; i++)
        count_reads(&sweep, &insts[i], 1);

    bool *needs_exec = ARENA_ARRAY(program->arena, bool, program->blocks.count);
    uint32_t kept = program->insts.count; /* survivors gather at the end of the array */
    uint32_t next_code = NO_BLOCK;
    for (uint32_t index = program->blocks.count; index-- > 0;) {
        MBlock *block = &program->blocks.items[index];
        const MInst *branch = mir_branch(program, block);
        if (branch && (uint32_t)branch->imm > index && (uint32_t)branch->imm <= next_code)
            block->count--;

        uint32_t successors[2];
        mir_successors(program, index, BANK_SCALAR, successors);
        sweep.exec_live = sweep.scc_live = false;
        for (unsigned i = 0; i < 2; i++)
            sweep.exec_live |= successors[i] != NO_BLOCK && (successors[i] <= index || needs_exec[successors[i]]);

        uint32_t end = kept;
        for (uint32_t i = block->first + block->count; i-- > block->first;) {
            if (is_needed(&sweep, &insts[i])) {
                keep(&sweep, &insts[i]);
                insts[--kept] = insts[i];
            } else {
                count_reads(&sweep, &insts[i], UINT32_MAX);
            }
        }
        needs_exec[index] = sweep.exec_live;
        block->first = kept;
        block->count = end - kept;
        if (block->count)
            next_code = index;
    }

    for (uint32_t index = 0; index < program->blocks.count; index++)
        program->blocks.items[index].first -= kept;
    program->insts.items += kept;
    program->insts.count -= kept;
    program->insts.capacity -= kept;
}
