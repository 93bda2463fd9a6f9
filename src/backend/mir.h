/* The machine IR: real instructions on virtual registers, in blocks in their final order.
 *
 * A virtual register is one dword. Those made together form a tuple, which is allocated to consecutive registers. Most
 * have one definition; phis and updated masks have several, so that leaving SSA is only a matter of copies.
 *
 * There are two flow graphs. Scalars live along the path that the wave executes, which the branches give. Vectors live
 * along the path of one lane, which each block records. A path on which a register's first definition is jumped over
 * has no lanes on it, so nothing is live in the blocks before that definition. */
#pragma once

#include "ir/ir.h"
#include "isa/launch.h"

/* A first register and a size in dwords; 0 is no operand. Below FIRST_VIRTUAL the register is a Reg. */
typedef uint32_t Operand;
enum { FIRST_VIRTUAL = REG_COUNT, OPERAND_SIZE_SHIFT = 26, VREG_LIMIT = 1 << OPERAND_SIZE_SHIFT };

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

static inline Operand operand_part(Operand x, unsigned first, unsigned dwords)
{
    return operand(operand_reg(x) + first, dwords);
}

// NOLINTBEGIN(bugprone-macro-parentheses): `name` is declared
/* Visits the virtual registers of one operand. */
#define FOR_VREGS(name, x)                                                                                  \
    for (uint32_t name = operand_reg(x), name##_end = name >= FIRST_VIRTUAL ? name + operand_dwords(x) : 0; \
         name < name##_end; name++)
/* Visit those that an instruction writes and reads, as mir_list_registers last found them. */
#define FOR_LISTED(name, first, step) \
    for (uint32_t *listed_ = (first), name = *listed_; name; listed_ += (step), name = *listed_)
// NOLINTEND(bugprone-macro-parentheses)
#define FOR_DEFS(name, inst) FOR_LISTED(name, (inst)->uses - 1, -1)
#define FOR_USES(name, inst) FOR_LISTED(name, (inst)->uses, 1)

enum {
    MIR_DSTS = 2,
    MIR_SRCS = 4,
    MIR_MORE_SRCS = 2,
    SRC_KEPT = 3 /* where a VALU instruction names a destination that it partly keeps */
};

typedef enum MInstFlag {
    MINST_ORDERED = 1 << 0,   /* a load that must stay, and stay in place */
    MINST_READ_ONLY = 1 << 1, /* a load that no store can affect */
} MInstFlag;

/* An Inst on operands. Besides the emitter's pseudo instructions there are P_COPY, which moves any number of dwords or
 * one constant, P_DEFINE, which gives its destination whatever the register holds, P_USE, which only reads, and
 * P_INTERPOLATE, for the two steps that accumulate in one register. */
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
    uint32_t *uses; /* a list that ends with 0. That of the definitions runs backward from here, and ends likewise */
} MInst;
_Static_assert(sizeof(MInst) <= 56, "every walk pays for this");

static inline unsigned mir_source_count(const MInst *inst)
{
    return MIR_SRCS + inst->more_sources;
}

/* The sources that hold an image's address, in order. Data takes precedence over it. */
static const uint8_t address_sources[] = {SRC_ADDRESS, SRC_DATA, MIR_SRCS, MIR_SRCS + 1};

typedef enum Bank { BANK_SCALAR, BANK_VECTOR, BANK_COUNT } Bank;

typedef enum VRegFlag {
    VREG_PINNED = 1 << 0,   /* cannot be spilled */
    VREG_RESERVED = 1 << 1, /* written in inactive lanes too, so it lives as its Reservation says. Also pinned */
    VREG_MASK = 1 << 2,     /* best kept in VCC */
    VREG_DEFINED = 1 << 3,
    VREG_REDEFINED = 1 << 4,
} VRegFlag;

typedef struct VReg {
    uint8_t bank;        /* Bank */
    uint8_t flags;       /* VRegFlag bits */
    uint8_t index, size; /* its place in its tuple, and the tuple's size */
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

enum { NO_BLOCK = INT32_MAX };

typedef struct MBlock {
    uint32_t first, count; /* only the last instruction may be a branch; its imm is a block */
    uint32_t lanes_to[2];  /* where a lane may go next, or NO_BLOCK */
    uint32_t loop_depth;
} MBlock;

typedef struct MProgram {
    Arena *arena;
    Isa isa;
    IrShader *shader;
    VECTOR(MInst) insts;
    VECTOR(MBlock) blocks;
    VECTOR(VReg) vregs; /* indexed by register; the first FIRST_VIRTUAL are not set */
    VECTOR(Reservation) reservations;
    VECTOR(LaunchValue) launch_values;
    LaunchUses launch;
    /* Only for an explanation */
    uint32_t *locations;      /* by register, for those that selection made */
    VECTOR(uint32_t) spilled; /* one of those for each dword that was spilled */
} MProgram;

void mir_reserve_vregs(MProgram *program, unsigned count);

static inline Operand mir_new_tuple(MProgram *program, Bank bank, unsigned dwords, uint8_t flags)
{
    uint32_t first = program->vregs.count;
    if (RARELY(first + dwords > program->vregs.capacity))
        mir_reserve_vregs(program, dwords);
    program->vregs.count += dwords;
    VReg *vregs = program->vregs.items + first;
    for (unsigned i = 0; i < dwords; i++)
        vregs[i] = (VReg){(uint8_t)bank, flags, (uint8_t)i, (uint8_t)dwords};
    return operand(first, dwords);
}

/* Every later walk visits registers, and a plain list spares each the operands. Needed again once those change. */
void mir_list_registers(const MProgram *program);

static inline VReg *mir_vreg(const MProgram *program, Operand x)
{
    return &program->vregs.items[operand_reg(x)];
}

static inline bool mir_is_vector(const MProgram *program, Operand x)
{
    return operand_is_virtual(x) && mir_vreg(program, x)->bank == BANK_VECTOR;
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
void mir_successors(const MProgram *program, uint32_t block, Bank bank, uint32_t successors[2]);

/* The predecessors of block b are blocks[starts[b]] up to blocks[starts[b + 1]]. */
typedef struct Predecessors {
    uint32_t *starts, *blocks;
} Predecessors;

Predecessors mir_predecessors(const MProgram *program, Bank bank);

static inline bool mir_writes_exec(const MInst *inst)
{
    return (op_infos[inst->op].flags & OP_WRITES_EXEC) || operand_reg(inst->dst[0]) == REG_EXEC;
}
