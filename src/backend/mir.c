/* Virtual registers, and the two flow graphs. */
#include "backend/mir.h"

Operand mir_new_tuple(MProgram *program, Bank bank, unsigned dwords, uint8_t flags)
{
    uint32_t first = program->vregs.count;
    if (first + dwords >= VREG_LIMIT)
        arena_fail(program->arena, WS_ERROR_LIMIT, "the shader needs more than %d virtual registers", VREG_LIMIT);
    VECTOR_RESERVE(program->arena, program->vregs, dwords);
    for (unsigned i = 0; i < dwords; i++)
        program->vregs.items[first + i] = (VReg){(uint8_t)bank, flags, (uint8_t)i, (uint8_t)dwords};
    program->vregs.count += dwords;
    return operand(first, dwords);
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
