/* Measures how many wave instructions the simulator runs in a second of one core's time, with every rule checked. */
#include <stdio.h>
#include <time.h>

#include "isa/isa.h"
#include "sim/registers.h"
#include "sim/sim.h"

enum { TRIPS = 2000, GROUPS = 400, COPIES = 4, MAX_BODY = 8, CODE_WORDS = 512 };
enum { CODE_ADDRESS = 0x10000, DATA_ADDRESS = 0x20000, MASK = 2, COUNTER = 20 };

#define V(number) (REG_V0 + (number))
#define ALU(opcode, result, a, b, c)                                            \
    {                                                                           \
        .op = (opcode), .dst = {result, REG_NULL}, .src = { a, b, c, REG_NULL } \
    }
#define PACKED(opcode, result, a, b, c) {.op = (opcode), .dst = {result}, .src = {a, b, c}, .mods.opsel_hi = 7}
#define LOAD(opcode, result, base)                                                 \
    {                                                                              \
        .op = (opcode), .dst = {result}, .src = { V(0), REG_NULL, base, REG_NULL } \
    }

typedef struct Loop {
    const char *name;
    Inst body[MAX_BODY];
} Loop;

/* s[0:1] is the data's address, and an s_waitcnt of all zeros waits for everything. */
static const Loop loops[] = {
    {"arithmetic",
     {ALU(V_CVT_F32_U32, V(1), V(0), REG_NULL, REG_NULL), ALU(V_FMA_F32, V(2), V(1), REG_HALF, V(1)),
      ALU(V_ADD_NC_U32, V(3), COUNTER, V(0), REG_NULL), ALU(V_MUL_F32, V(4), V(2), V(1), REG_NULL),
      ALU(V_CMP_LT_F32, REG_VCC, V(4), V(1), REG_NULL), ALU(V_LSHL_OR_B32, V(5), V(3), REG_ZERO + 3, V(0)),
      ALU(V_CNDMASK_B32, V(6), V(5), V(3), MASK), ALU(S_XOR_B32, 21, COUNTER, 21, REG_NULL)}},
    {"packed f16", {PACKED(V_PK_FMA_F16, V(1), V(0), V(0), V(0)), PACKED(V_PK_ADD_F16, V(2), V(1), V(0), REG_NULL)}},
    {"LDS", {LOAD(DS_LOAD_B32, V(1), REG_NULL), LOAD(DS_LOAD_B128, V(4), REG_NULL), {.op = S_WAITCNT}}},
    {"memory", {LOAD(GLOBAL_LOAD_B32, V(1), 0), LOAD(GLOBAL_LOAD_B128, V(4), 0), {.op = S_WAITCNT}}},
};

static void assemble(const Isa *isa, const Loop *loop, uint32_t code[CODE_WORDS])
{
    unsigned size =
        isa_encode(isa, &(Inst){.op = S_MOV_B32, .dst = {COUNTER}, .src = {REG_LITERAL}, .literal = TRIPS}, code);
    unsigned top = size;
    for (unsigned copy = 0; copy < COPIES; copy++)
        for (const Inst *inst = loop->body; inst < loop->body + MAX_BODY && inst->op; inst++)
            size += isa_encode(isa, inst, code + size);
    size += isa_encode(isa, &(Inst)ALU(S_SUB_U32, COUNTER, COUNTER, REG_ZERO + 1, REG_NULL), code + size);
    size += isa_encode(isa, &(Inst){.op = S_CBRANCH_SCC0, .imm = (int)top - (int)size - 1}, code + size);
    isa_encode(isa, &(Inst){.op = S_ENDPGM}, code + size);
}

static bool measure(sim_device *device, unsigned wave_size, double *millions)
{
    sim_dispatch dispatch = {.options.threads = 1,
                             .code_address = CODE_ADDRESS,
                             .rsrc1 = with_field(with_field(0, RSRC1_VGPR_BLOCKS, 3), RSRC1_FLOAT_MODE, 0xc0),
                             .rsrc2 = with_field(with_field(0, RSRC2_USER_SGPRS, 16), RSRC2_LDS_BLOCKS, 2),
                             .wave_size = wave_size,
                             .user_sgprs = {DATA_ADDRESS},
                             .group_size = {wave_size, 1, 1},
                             .group_count = {GROUPS, 1, 1}};
    sim_result result;
    clock_t start = clock();
    if (!sim_run(device, &dispatch, &result)) {
        fprintf(stderr, "%s\n", result.fault.message);
        return false;
    }
    *millions = (double)result.instructions / 1e6 / ((double)(clock() - start) / CLOCKS_PER_SEC);
    return true;
}

int main(void)
{
    static uint32_t code[CODE_WORDS], data[64];
    sim_device *device = sim_device_create();
    bool succeeded = device && sim_map(device, CODE_ADDRESS, code, sizeof code, SIM_READ_ONLY) &&
                     sim_map(device, DATA_ADDRESS, data, sizeof data, SIM_READ_ONLY);
    printf("Millions of instructions a second\n%-12s %8s %8s\n", "", "wave32", "wave64");
    for (size_t i = 0; succeeded && i < COUNT_OF(loops); i++) {
        double millions[2] = {0};
        for (unsigned size = 0; succeeded && size < 2; size++) {
            Isa isa = isa_for(target_find(NULL), 32 << size);
            assemble(&isa, &loops[i], code);
            succeeded = measure(device, isa.wave_size, &millions[size]);
        }
        printf("%-12s %8.1f %8.1f\n", loops[i].name, millions[0], millions[1]);
    }
    sim_device_destroy(device);
    return !succeeded;
}
