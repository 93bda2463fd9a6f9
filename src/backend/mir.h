/* The machine IR: real instructions on virtual registers, in basic blocks in their final order.
 *
 * A virtual register is one dword. Those made together form a tuple, which is allocated to consecutive registers. The
 * form is SSA, with one licence: a register may be updated in place, as by `mask |= x` or a matrix product.
 *
 * There are two flow graphs, as in ACO. Scalars live along the path that the wave executes, which the branches give.
 * Vectors live along the path of one lane, which each block records. A path on which a scalar's definition is jumped
 * over has no lanes on it, so any value will do there.
 *
 * A block's phis are a run of registers. Each block whose lanes go there has a Move for each of them. */
#pragma once

#include "abi/launch.h"
#include "backend/emit/emit.h"
#include "ir/ir.h"
#include "support/trace.h"

/* A first register and a size in dwords; 0 is no operand. Below FIRST_VIRTUAL the register is a Reg. */
typedef uint32_t Operand;
enum { FIRST_VIRTUAL = REG_V0, OPERAND_SIZE_SHIFT = 26, VREG_LIMIT = 1 << OPERAND_SIZE_SHIFT };

static inline Operand operand(uint32_t reg, unsigned dwords)
{
    return reg | dwords << OPERAND_SIZE_SHIFT;
}

static inline uint32_t operand_reg(Operand x)
{
    return x & (VREG_LIMIT - 1);
}

static inline unsigned operand_dwords(Operand x)
{
    return x >> OPERAND_SIZE_SHIFT;
}

static inline bool operand_is_virtual(Operand x)
{
    return operand_reg(x) >= FIRST_VIRTUAL;
}

/* Register 0 stands for every operand that is not virtual, which spares the busiest walks a branch. */
static inline uint32_t operand_vreg(Operand x)
{
    return operand_reg(x) & -(uint32_t)operand_is_virtual(x);
}

static inline Operand operand_part(Operand x, unsigned first, unsigned dwords)
{
    return operand(operand_reg(x) + first, dwords);
}

// NOLINTBEGIN(bugprone-macro-parentheses): `name` is declared
/* Visits the virtual registers of one operand. */
#define FOR_VREGS(name, x)                                                                                  \
    for (uint32_t name = operand_reg(x), name##_end = name >= FIRST_VIRTUAL ? name + operand_dwords(x) : 0; \
         name < name##_end; name++)
/* Visit those that an instruction writes, and reads. `break` leaves only the operand at hand. */
#define FOR_DEFS(name, inst)                                                            \
    for (unsigned name##_slot = 0; name##_slot <= ((inst)->dst[1] != 0); name##_slot++) \
        FOR_VREGS(name, (inst)->dst[name##_slot])
#define FOR_USES(name, inst)                                                                                \
    for (unsigned name##_slots = mir_virtual_sources(inst); name##_slots; name##_slots &= name##_slots - 1) \
        FOR_VREGS(name, (inst)->sources[__builtin_ctz(name##_slots)])
// NOLINTEND(bugprone-macro-parentheses)

enum { MIR_WIDEST_TUPLE = 2 * IR_MAX_DWORDS, MIR_DSTS = 2, MIR_SRCS = 4, MIR_MORE_SRCS = 2 };

typedef enum MInstFlag {
    MINST_ORDERED = 1 << 0,   /* a load that must stay, and stay in place */
    MINST_READ_ONLY = 1 << 1, /* a load that no store can affect */
    MINST_REJOINS = 1 << 2,   /* a write of the exec mask that brings back all lanes that wait at a join */
    /* Set by liveness analysis */
    MINST_AWAITS_LOAD = 1 << 3, /* the first in its block to read the result of some load there */
    MINST_SCC_LIVE_IN = 1 << 4,
    MINST_SCC_LIVE_OUT = 1 << 5,
} MInstFlag;

/* An Inst on operands. Besides the emitter's pseudo instructions there are P_COPY, which moves any number of dwords or
 * one constant, P_DEFINE, which gives its destination whatever the register holds, P_MOVES, which marks where
 * the block's Moves happen, and P_INTERPOLATE, for the two steps that accumulate in one register. */
typedef struct MInst {
    Modifiers mods;
    uint16_t op;          /* Opcode */
    uint8_t flags;        /* MInstFlag bits */
    uint8_t more_sources; /* an image instruction has them in place of `literal` and `imm` */
    Operand dst[MIR_DSTS];
    union {
        struct {
            Operand src[MIR_SRCS];
            uint32_t literal;
            int32_t imm;
        };
        Operand sources[MIR_SRCS + MIR_MORE_SRCS];
    };
    uint32_t location;
} MInst;
_Static_assert(sizeof(MInst) == 48, "every walk pays for this");

static inline unsigned mir_source_count(const MInst *inst)
{
    return MIR_SRCS + inst->more_sources;
}

/* A bit for each source that is virtual. One loop over these is easier to predict than a test of each. */
static inline unsigned mir_virtual_sources(const MInst *inst)
{
    unsigned slots = operand_is_virtual(inst->src[0]) + 2 * operand_is_virtual(inst->src[1]) +
                     4 * (operand_is_virtual(inst->src[2]) + 2 * operand_is_virtual(inst->src[3]));
    for (unsigned slot = MIR_SRCS; RARELY(slot < mir_source_count(inst)); slot++)
        slots |= (unsigned)operand_is_virtual(inst->sources[slot]) << slot;
    return slots;
}

/* The sources that hold an image's address, in order. Data takes precedence over it. */
static const uint8_t address_sources[] = {SRC_ADDRESS, SRC_DATA, MIR_SRCS, MIR_SRCS + 1};

typedef enum Bank { BANK_SCALAR, BANK_VECTOR, BANK_COUNT } Bank;

typedef enum VRegFlag {
    VREG_PINNED = 1 << 0,   /* cannot be spilled */
    VREG_RESERVED = 1 << 1, /* written in inactive lanes too, so it lives as its Reservation says. Also pinned */
    VREG_MASK = 1 << 2,     /* best kept in VCC */
    VREG_PHI = 1 << 3,
    VREG_LOOP_PHI = 1 << 4, /* also VREG_PHI */
} VRegFlag;

typedef struct VReg {
    uint8_t bank;        /* Bank */
    uint8_t flags;       /* VRegFlag bits */
    uint8_t index, size; /* its place in its tuple, and the tuple's size */
    uint32_t block;      /* where it is defined. Until liveness analysis, perhaps an earlier one: where it was made */
} VReg;

typedef struct Reservation {
    Operand regs;
    uint32_t first_block, last_block;
} Reservation;

/* A register that the hardware fills at launch. */
typedef struct LaunchValue {
    Operand regs;
    Reg physical;
} LaunchValue;

/* What one dword of a phi gets along one edge. All the moves of an edge happen at once. */
typedef struct Move {
    uint32_t source; /* a virtual register or a constant's Reg; 0 if any value will do */
    union {
        uint32_t literal;
        bool is_last_use; /* of a register, along this edge. Liveness analysis sets it */
    };
} Move;

enum { NO_BLOCK = INT32_MAX, NO_MOVES = INT32_MAX };

typedef struct MBlock {
    uint32_t first, count; /* only the last instruction may be a branch; its imm is a block */
    uint32_t lanes_to[2];  /* where a lane may go next, or NO_BLOCK */
    uint32_t loop_depth;
    uint32_t first_phi, phi_count;
    uint32_t first_move; /* for the phis of lanes_to[0]; or NO_MOVES */
} MBlock;

/* Whether the block's moves also run in lanes, or on a path, that then go elsewhere. They must do no harm there. */
static inline bool has_conditional_moves(const MBlock *block)
{
    return block->lanes_to[1] != NO_BLOCK;
}

typedef struct MProgram {
    Arena *arena;
    Isa isa;
    const IrShader *shader;
    VECTOR(MInst) insts; /* those before the first block are left over, and mean nothing */
    VECTOR(Move) moves;
    VECTOR(MBlock) blocks;
    VECTOR(VReg) vregs; /* indexed by register; those from 1 up to FIRST_VIRTUAL are not set */
    VECTOR(Reservation) reservations;
    VECTOR(LaunchValue) launch_values;
    LaunchUses launch;
    uint32_t scratch_bytes;   /* the shader's own, and what is spilled */
    VECTOR(uint32_t) spilled; /* a register for each dword that was given a slot */
    uint32_t *locations;      /* only for an explanation: by register, for those that selection made */
    uint32_t location_count;
} MProgram;

void mir_reserve_vregs(MProgram *program, unsigned count);

static inline bool mir_has_room_for_vregs(const MProgram *program, unsigned count)
{
    return program->vregs.count + count <= program->vregs.capacity;
}

/* Registers that the last block so far is to define. */
static inline Operand mir_new_tuple(MProgram *program, Bank bank, unsigned dwords, uint8_t flags)
{
    uint32_t first = program->vregs.count;
    if (RARELY(!mir_has_room_for_vregs(program, dwords)))
        mir_reserve_vregs(program, dwords);
    program->vregs.count += dwords;
    VReg *vregs = program->vregs.items + first;
    VReg vreg = vregs[0] = (VReg){(uint8_t)bank, flags, 0, (uint8_t)dwords, program->blocks.count - 1};
    for (unsigned i = 1; i < dwords; i++) {
        vregs[i] = vreg;
        vregs[i].index = (uint8_t)i;
    }
    return operand(first, dwords);
}

/* A program with the same registers, but as yet no blocks, instructions or moves. It shares no array that may grow. */
MProgram mir_begin_copy(const MProgram *program);

/* Appends a block like `block`, with its moves and no instructions. Those pushed after it are counted by mir_end_block.
 */
void mir_begin_block(MProgram *copy, const MProgram *program, uint32_t block);

static inline void mir_end_block(MProgram *program)
{
    VECTOR_LAST(program->blocks).count = program->insts.count - VECTOR_LAST(program->blocks).first;
}

/* `order` and `physical` are as in an Allocation, or NULL. */
void mir_print(const MProgram *program, const uint32_t *order, const Reg *physical, Text *text);

static inline void mir_trace(const Trace *trace, const char *pass, const MProgram *program, const uint32_t *order,
                             const Reg *physical)
{
    if (trace_wants(trace, pass)) {
        Text text = {.arena = program->arena};
        mir_print(program, order, physical, &text);
        trace_print(trace, pass, &text);
    }
}

static inline VReg *mir_vreg(const MProgram *program, Operand x)
{
    return &program->vregs.items[operand_reg(x)];
}

static inline bool mir_is_vector(const MProgram *program, Operand x)
{
    return program->vregs.items[operand_vreg(x)].bank == BANK_VECTOR;
}

/* Scalar tuples are aligned to their size, up to 4. */
static inline unsigned tuple_alignment(Bank bank, unsigned dwords)
{
    return bank == BANK_VECTOR || dwords == 1 ? 1 : dwords == 2 ? 2 : 4;
}

/* The block's branch, or NULL. */
static inline MInst *mir_branch(const MProgram *program, const MBlock *block)
{
    MInst *last = block->count ? &program->insts.items[block->first + block->count - 1] : NULL;
    return last && op_infos[last->op].op_class == CLASS_BRANCH ? last : NULL;
}

/* Where values of a bank may go after a block. Either may be NO_BLOCK. */
typedef struct Successors {
    uint32_t blocks[2];
} Successors;

static inline Successors mir_successors(const MProgram *program, uint32_t block, Bank bank)
{
    const MBlock *from = &program->blocks.items[block];
    if (bank == BANK_VECTOR)
        return (Successors){{from->lanes_to[0], from->lanes_to[1]}};
    const MInst *branch = mir_branch(program, from);
    Opcode last = from->count ? program->insts.items[from->first + from->count - 1].op : OPCODE_NONE;
    bool falls = last != S_BRANCH && last != S_ENDPGM && block + 1 < program->blocks.count;
    return (Successors){{falls ? block + 1 : NO_BLOCK, branch ? (uint32_t)branch->imm : NO_BLOCK}};
}

/* A block's moves, and the first of the phis that they fill. */
typedef struct Edge {
    Move *moves;
    uint32_t count, first_phi;
} Edge;

static inline Edge mir_edge(const MProgram *program, const MBlock *block)
{
    if (block->first_move == NO_MOVES)
        return (Edge){0};
    const MBlock *target = &program->blocks.items[block->lanes_to[0]];
    return (Edge){program->moves.items + block->first_move, target->phi_count, target->first_phi};
}

/* The predecessors of block b are blocks[starts[b]] up to blocks[starts[b + 1]]. */
typedef struct Predecessors {
    uint32_t *starts, *blocks;
} Predecessors;

Predecessors mir_predecessors(const MProgram *program, Bank bank);

static inline bool mir_writes_exec(const MInst *inst)
{
    return (op_infos[inst->op].flags & OP_WRITES_EXEC) || operand_reg(inst->dst[0]) == REG_EXEC;
}

static inline bool mir_reads_exec(const MProgram *program, const MInst *inst)
{
    const OpInfo *info = &op_infos[inst->op];
    return info->op_class >= CLASS_VALU || (info->flags & OP_READS_EXEC) || operand_reg(inst->src[0]) == REG_EXEC ||
           operand_reg(inst->src[1]) == REG_EXEC || inst->op == S_SENDMSG ||
           (inst->op == P_COPY && mir_is_vector(program, inst->dst[0]));
}

/* A load into a register's low half stands for that and one into the high half: see select/half_loads.c. */
static inline bool mir_loads_halves(const MInst *inst)
{
    return (op_infos[inst->op].flags & (OP_LOAD | OP_MERGES)) == (OP_LOAD | OP_MERGES);
}

/* Whether it has the short form of an FMA, which can also be dual-issued, when its result replaces src[2]. */
static inline bool mir_accumulates(const MInst *inst)
{
    return inst->op == V_FMA_F32 || inst->op == V_FMA_F16 || inst->op == V_DOT2_F32_F16;
}
