#include "backend/emit/registers.h"

// clang-format off
#define BIT_OF(reg)                                          \
    ((reg) >= REG_V0 ? 64 + (reg) % 64 :                     \
     (reg) < REG_VCC ? (reg) % SGPR_BITS :                   \
     ((reg) | 1) == REG_VCC_HI ? BIT_VCC + (reg) % 2 :       \
     ((reg) | 1) == REG_EXEC_HI ? BIT_EXEC + (reg) % 2 :     \
     (reg) == REG_M0 ? BIT_M0 :                              \
     (reg) == REG_SCC ? BIT_SCC :                            \
     (reg) < REG_NULL ? (reg) - REG_TTMP0 : NO_BIT)
#define BITS_4(reg) BIT_OF(reg), BIT_OF((reg) + 1), BIT_OF((reg) + 2), BIT_OF((reg) + 3)
#define BITS_16(reg) BITS_4(reg), BITS_4((reg) + 4), BITS_4((reg) + 8), BITS_4((reg) + 12)
#define BITS_64(reg) BITS_16(reg), BITS_16((reg) + 16), BITS_16((reg) + 32), BITS_16((reg) + 48)
#define BITS_256(reg) BITS_64(reg), BITS_64((reg) + 64), BITS_64((reg) + 128), BITS_64((reg) + 192)
// clang-format on

const uint8_t register_bits[REG_COUNT] = {BITS_256(0), BITS_256(REG_V0)};

enum { IMPLIED = OP_READS_M0 | OP_READS_VCC | OP_READS_EXEC | OP_WRITES_EXEC | OP_MERGES };

/* `files` are the scalar set, the vector set, and a place for the rest. SGPR pairs never wrap round their set. */
static inline void add_bits(uint64_t files[3], Reg reg, unsigned dwords)
{
    unsigned bit = register_bits[reg];
    uint64_t span = (UINT64_C(1) << dwords) - 1;
    files[bit / 64] |= span << bit % 64 | span >> -bit % 64;
}

static inline void add_range(RegList *list, Reg reg, unsigned dwords)
{
    list->ranges[list->count] = (RegRange){reg, (Reg)(reg + dwords)};
    list->count += dwords && (reg_is_vgpr(reg) || reg_is_scalar(reg));
}

static inline void list_reads(const Isa *isa, const Inst *inst, RegList *list)
{
    const OpInfo *info = &op_infos[inst->op];
    for (unsigned i = 0; i < 4; i++)
        add_range(list, inst->src[i], isa_src_dwords(isa, inst, i));
    if (info->format == FORMAT_MIMG)
        for (unsigned i = 0, count = isa_image_address_dwords(inst->op, inst->mods); i < count; i++)
            add_range(list, REG_V0 + inst->address[i], 1);
    if (!(info->flags & IMPLIED))
        return;
    add_range(list, REG_M0, !!(info->flags & OP_READS_M0));
    add_range(list, REG_VCC, info->flags & OP_READS_VCC ? isa->dwords[OPERAND_MASK] : 0);
    add_range(list, REG_EXEC, info->flags & OP_READS_EXEC ? isa->dwords[OPERAND_MASK] : 0);
    add_range(list, inst->dst[0], (info->flags & (OP_MERGES | OP_LOAD)) == OP_MERGES ? isa->dwords[info->dst[0]] : 0);
}

void list_registers(const Isa *isa, const Inst *inst, RegList *list)
{
    const OpInfo *info = &op_infos[inst->op];
    list->count = 0;
    for (unsigned half = 0; half <= (inst->flags & INST_DUAL); half++)
        list_reads(isa, inst + half, list);
    list->reads = list->count;
    add_range(list, inst->dst[0], isa_dst_dwords(isa, inst, 0));
    if (inst->flags & INST_DUAL)
        add_range(list, inst[1].dst[0], 1);
    else if (info->dst[1])
        add_range(list, inst->dst[1], isa->dwords[info->dst[1]]);
    if (info->flags & OP_WRITES_EXEC)
        add_range(list, REG_EXEC, isa->dwords[OPERAND_MASK]);
}

__attribute__((noinline)) static void add_listed(const Isa *isa, const Inst *inst, uint64_t reads[3],
                                                 uint64_t writes[3])
{
    RegList list;
    list_registers(isa, inst, &list);
    for (unsigned i = 0; i < list.count; i++) {
        RegRange range = list.ranges[i];
        uint64_t *files = i < list.reads ? reads : writes;
        if (reg_is_vgpr(range.first) || range.end <= SGPR_BITS)
            add_bits(files, range.first, range.end - range.first);
        else
            for (Reg reg = range.first; reg < range.end; reg++)
                add_bits(files, reg, 1);
    }
}

void find_register_sets(const Isa *isa, const Inst *inst, RegSet *reads, RegSet *writes)
{
    const OpInfo *info = &op_infos[inst->op];
    uint64_t read[3] = {(uint64_t)!!(info->flags & OP_READS_SCC) << BIT_SCC};
    uint64_t written[3] = {(uint64_t)!!(info->flags & OP_WRITES_SCC) << BIT_SCC};
    if (info->op_class >= CLASS_VMEM || info->op_class == CLASS_SMEM || info->flags & IMPLIED) {
        add_listed(isa, inst, read, written);
    } else {
        add_bits(read, inst->src[0], isa->dwords[info->src[0]]);
        add_bits(read, inst->src[1], isa->dwords[info->src[1]]);
        add_bits(read, inst->src[2], isa->dwords[info->src[2]]);
        add_bits(written, inst->dst[0], isa->dwords[info->dst[0]]);
        if (info->dst[1])
            add_bits(written, inst->dst[1], isa->dwords[info->dst[1]]);
    }
    *reads = (RegSet){read[0], read[1]};
    *writes = (RegSet){written[0], written[1]};
}
