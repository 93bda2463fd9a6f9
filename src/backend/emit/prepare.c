/* Shortens each instruction, and lists its registers once for all later passes. */
#include "backend/emit/program.h"

enum { MAX_STEP_REGISTERS = 48 };

static inline Reg *add_operand(Reg *next, Reg reg, unsigned dwords)
{
    if (!dwords || !(reg_is_vgpr(reg) || reg_is_scalar(reg) || reg == REG_SCC))
        return next;
    *next++ = reg;
    for (unsigned i = 1; i < dwords; i++)
        *next++ = (Reg)(reg + i);
    return next;
}

static Reg *add_implied_reads(const Isa *isa, const Inst *inst, Reg *next)
{
    const OpInfo *info = &op_infos[inst->op];
    unsigned mask_dwords = isa->dwords[OPERAND_MASK];
    next = add_operand(next, REG_SCC, !!(info->flags & OP_READS_SCC));
    next = add_operand(next, REG_M0, !!(info->flags & OP_READS_M0));
    next = add_operand(next, REG_VCC, info->flags & OP_READS_VCC ? mask_dwords : 0);
    next = add_operand(next, REG_EXEC, info->flags & OP_READS_EXEC ? mask_dwords : 0);
    bool merges = info->flags & OP_MERGES && !(info->flags & OP_LOAD);
    return add_operand(next, inst->dst[0], merges ? isa->dwords[info->dst[0]] : 0);
}

static Reg *add_reads(const Isa *isa, const Inst *inst, const OpInfo *info, Reg *next)
{
    if (info->op_class < CLASS_VMEM && info->op_class != CLASS_SMEM) {
        next = add_operand(next, inst->src[0], isa->dwords[info->src[0]]);
        next = add_operand(next, inst->src[1], isa->dwords[info->src[1]]);
        next = add_operand(next, inst->src[2], isa->dwords[info->src[2]]);
    } else {
        for (unsigned i = 0; i < 4; i++)
            next = add_operand(next, inst->src[i], isa_src_dwords(isa, inst, i));
        if (info->format == FORMAT_MIMG)
            for (unsigned i = 0, count = isa_image_address_dwords(inst->op, inst->mods); i < count; i++)
                *next++ = REG_V0 + inst->address[i];
    }
    if (info->flags & (OP_READS_SCC | OP_READS_M0 | OP_READS_VCC | OP_READS_EXEC | OP_MERGES))
        next = add_implied_reads(isa, inst, next);
    return next;
}

static Reg *add_writes(const Isa *isa, const Inst *inst, const OpInfo *info, Reg *next)
{
    unsigned dwords = info->op_class < CLASS_VMEM ? isa->dwords[info->dst[0]] : isa_dst_dwords(isa, inst, 0);
    next = add_operand(next, inst->dst[0], dwords);
    next = add_operand(next, inst->dst[1], isa->dwords[info->dst[1]]);
    if (info->flags & OP_WRITES_SCC)
        *next++ = REG_SCC;
    if (info->flags & OP_WRITES_EXEC)
        next = add_operand(next, REG_EXEC, isa->dwords[OPERAND_MASK]);
    return next;
}

/* We could not tell which counter these use, or which registers they touch. */
static bool is_opaque(const OpInfo *info)
{
    bool indexes = info->flags & OP_READS_M0 && (info->format == FORMAT_SOP1 || info->format == FORMAT_VALU);
    return indexes || info->format == FORMAT_FLAT || (info->op_class == CLASS_BRANCH && info->format != FORMAT_SOPP);
}

static void validate(const Program *program, const Inst *inst)
{
    const OpInfo *info = &op_infos[inst->op];
    const char *problem =
        info->format == FORMAT_PSEUDO && inst->op != OPCODE_NONE ? NULL : isa_check(&program->isa, inst);
    if (is_opaque(info))
        problem = "effects that the emitter cannot follow";
    if (!problem)
        return;
    Text text = {.arena = program->arena};
    isa_print(&program->isa, inst, &text);
    arena_fail(program->arena, WS_ERROR_INTERNAL, "'%s' has %s", text.chars, problem);
}

static void prepare_step(Program *program, Inst *inst, Step *step)
{
    const Isa *isa = &program->isa;
    isa_shorten(isa, inst);
    const OpInfo *info = &op_infos[inst->op];
    if (info->flags & OP_ATOMIC)
        inst->mods.coherent = 1;
    if (program->flags & EMIT_VALIDATE)
        validate(program, inst);
    program->classes |= 1U << info->op_class;
    program->uses_scratch |= info->format == FORMAT_SCRATCH;

    VECTOR_RESERVE(program->arena, program->registers, MAX_STEP_REGISTERS);
    Reg *reads = program->registers.items + program->registers.count;
    Reg *writes = add_reads(isa, inst, info, reads), *end = add_writes(isa, inst, info, writes);
    *step = (Step){.inst = inst,
                   .first_register = program->registers.count,
                   .reads = (uint8_t)(writes - reads),
                   .writes = (uint8_t)(end - writes),
                   .op_class = info->op_class};
    program->registers.count += (uint32_t)(end - reads);
}

static void find_successors(const Program *program, uint32_t index)
{
    StepBlock *block = &program->blocks[index];
    block->successor_count = 0;
    for (uint32_t i = block->count; i > 0 && block->steps[i - 1].op_class == CLASS_BRANCH; i--) {
        uint32_t target = (uint32_t)block->steps[i - 1].inst->imm;
        if (target >= program->block_count || block->successor_count == 2)
            arena_fail(program->arena, WS_ERROR_INTERNAL, "block %u ends with bad branches", index);
        block->successors[block->successor_count++] = target;
    }
    Opcode last = block->count ? block->steps[block->count - 1].inst->op : OPCODE_NONE;
    if (last != S_BRANCH && last != S_ENDPGM && index + 1 < program->block_count)
        block->successors[block->successor_count++] = index + 1;
}

Program prepare_program(Arena *arena, const EmitInput *input)
{
    Program program = {
        .arena = arena,
        .isa = isa_for(input->target, input->wave_size),
        .flags = input->flags,
        .blocks = ARENA_ARRAY(arena, StepBlock, input->block_count),
        .block_count = input->block_count,
    };
    for (uint32_t i = 0; i < input->block_count; i++)
        program.step_count += input->blocks[i].count;
    Step *steps = ARENA_ARRAY(arena, Step, program.step_count);
    VECTOR_RESERVE(arena, program.registers, (size_t)program.step_count * 6 + MAX_STEP_REGISTERS);
    for (uint32_t index = 0; index < input->block_count; index++) {
        EmitBlock block = input->blocks[index];
        program.blocks[index].steps = steps;
        program.blocks[index].count = block.count;
        for (uint32_t i = 0; i < block.count; i++)
            prepare_step(&program, &input->insts[block.first + i], steps++);
        find_successors(&program, index);
    }
    return program;
}
