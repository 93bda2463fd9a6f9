/* Virtual registers, and the two flow graphs. */
#include "backend/mir.h"

__attribute__((noinline)) void mir_reserve_vregs(MProgram *program, unsigned count)
{
    VECTOR_RESERVE(program->arena, program->vregs, count);
    if (program->vregs.capacity >= VREG_LIMIT)
        arena_fail(program->arena, WS_ERROR_LIMIT, "the shader needs more than %d virtual registers", VREG_LIMIT / 2);
}

/* Most operands are one dword, and take no branch. */
static inline uint32_t *list_operand(uint32_t *list, Operand x, ptrdiff_t step)
{
    uint32_t reg = operand_reg(x);
    if (operand_dwords(x) > 1 && reg >= FIRST_VIRTUAL) {
        for (uint32_t end = reg + operand_dwords(x); reg < end; list += step)
            *list = reg++;
        return list;
    }
    *list = reg;
    return list + step * (reg >= FIRST_VIRTUAL);
}

void mir_list_registers(const MProgram *program)
{
    enum { LONGEST = (MIR_DSTS + MIR_SRCS + MIR_MORE_SRCS) * (UINT32_MAX >> OPERAND_SIZE_SHIFT) + 2, USUAL = 6 };
    uint32_t *next = NULL, *last_start = NULL;
    for (MInst *inst = program->insts.items, *end = inst + program->insts.count; inst < end; inst++) {
        if (!next || next > last_start) {
            size_t room = USUAL * (size_t)(end - inst);
            next = ARENA_ARRAY(program->arena, uint32_t, room + LONGEST);
            last_start = next + room;
        }
        inst->uses = next + 1 + operand_dwords(inst->dst[0]) + operand_dwords(inst->dst[1]);
        next = list_operand(inst->uses - 1, inst->dst[0], -1);
        *(inst->dst[1] ? list_operand(next, inst->dst[1], -1) : next) = 0;
        next = list_operand(inst->uses, inst->src[0], 1);
        next = list_operand(next, inst->src[1], 1);
        if (inst->src[2] | inst->src[3] | inst->more_sources)
            for (unsigned slot = 2; slot < mir_source_count(inst); slot++)
                next = list_operand(next, inst->sources[slot], 1);
        *next++ = 0;
    }
}

void mir_successors(const MProgram *program, uint32_t block, Bank bank, uint32_t successors[2])
{
    const MBlock *from = &program->blocks.items[block];
    if (bank == BANK_VECTOR) {
        successors[0] = from->lanes_to[0];
        successors[1] = from->lanes_to[1];
        return;
    }
    const MInst *branch = mir_branch(program, from);
    Opcode last = from->count ? program->insts.items[from->first + from->count - 1].op : OPCODE_NONE;
    bool falls = last != S_BRANCH && last != S_ENDPGM && block + 1 < program->blocks.count;
    successors[0] = falls ? block + 1 : NO_BLOCK;
    successors[1] = branch ? (uint32_t)branch->imm : NO_BLOCK;
}

Predecessors mir_predecessors(const MProgram *program, Bank bank)
{
    uint32_t count = program->blocks.count;
    uint32_t *targets = ARENA_ARRAY(program->arena, uint32_t, 2 * (size_t)count);
    Predecessors result = {ARENA_ZEROED(program->arena, uint32_t, count + 1),
                           ARENA_ARRAY(program->arena, uint32_t, 2 * (size_t)count)};
    for (uint32_t block = 0; block < count; block++)
        mir_successors(program, block, bank, &targets[2 * (size_t)block]);
    for (uint32_t edge = 0; edge < 2 * count; edge++)
        if (targets[edge] != NO_BLOCK)
            result.starts[targets[edge]]++;
    for (uint32_t block = 0; block < count; block++)
        result.starts[block + 1] += result.starts[block];
    for (uint32_t edge = 0; edge < 2 * count; edge++)
        if (targets[edge] != NO_BLOCK)
            result.blocks[--result.starts[targets[edge]]] = edge / 2;
    return result;
}
