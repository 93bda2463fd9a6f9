/* Random machine code, dense with hazards, on the simulator, whose rules were written apart from the emitter's.
 * It must not fault, and must compute the same with every optimisation as with none. */
#include "backend/emit/emit.h"
#include "sim/sim.h"
#include "support/bits.h"
#include "testing.h"

/* v0 is four times the lane number, s[0:1] the data, s[2:3] read-only data, s[4:5] the first EXEC and s6 a budget of
 * backward branches. Few registers are in play, so that they meet often; some share a bit in the emitter's sets. */
static const Reg vgprs[] = {REG_V0 + 1, REG_V0 + 2, REG_V0 + 3, REG_V0 + 4, REG_V0 + 6, REG_V0 + 65, REG_V0 + 66};
static const Reg sgpr_pairs[] = {8, 10, 64, REG_VCC};

enum { PROGRAMS = 200, BLOCKS = 8, SLOTS = 4, SLOT_BYTES = 256, DATA_WORDS = 1024 };
enum { CODE_ADDRESS = 0x10000, DATA_ADDRESS = 0x80000, CONSTANT_ADDRESS = 0x90000 };

typedef struct Generator {
    Arena *arena;
    bool wide;
    uint64_t seed;
    VECTOR(Inst) insts;
    VECTOR(EmitBlock) blocks;
} Generator;

static unsigned below(Generator *g, unsigned limit)
{
    g->seed = g->seed * 6364136223846793005U + 1442695040888963407U;
    return (unsigned)(g->seed >> 33) % limit;
}

static void add(Generator *g, Inst inst)
{
    VECTOR_PUSH(g->arena, g->insts, inst);
    VECTOR_LAST(g->blocks).count++;
}

static void begin_block(Generator *g)
{
    VECTOR_PUSH(g->arena, g->blocks, (EmitBlock){g->insts.count, 0});
}

static void add_random(Generator *g)
{
    Reg v[3], pair = sgpr_pairs[below(g, COUNT_OF(sgpr_pairs))], s = sgpr_pairs[below(g, COUNT_OF(sgpr_pairs))];
    for (unsigned i = 0; i < 3; i++)
        v[i] = vgprs[below(g, COUNT_OF(vgprs))];
    s += below(g, 2);
    int32_t slot = (int32_t)below(g, SLOTS) * SLOT_BYTES;
    const Inst choices[] = {
        {.op = V_ADD_NC_U32, .dst = {v[0]}, .src = {v[1], v[2]}},
        {.op = V_XOR_B32, .dst = {v[0]}, .src = {v[1], v[2]}},
        {.op = V_ADD_NC_U32, .dst = {v[0]}, .src = {s, v[1]}},
        {.op = V_MOV_B32, .dst = {v[0]}, .src = {v[1]}},
        {.op = V_MAD_U32_U24, .dst = {v[0]}, .src = {v[1], v[2], v[0]}},
        {.op = V_MUL_F32, .dst = {v[0]}, .src = {REG_HALF, v[1]}},
        {.op = V_RCP_F32, .dst = {v[0]}, .src = {v[1]}},
        {.op = V_CNDMASK_B32, .dst = {v[0]}, .src = {v[1], v[2], pair}},
        {.op = V_ADD_CO_CI_U32, .dst = {v[0], pair}, .src = {v[1], v[2], REG_VCC}},
        {.op = V_CMP_LT_U32, .dst = {pair}, .src = {v[0], v[1]}},
        {.op = V_CMPX_NE_U32, .src = {v[0], v[1]}},
        {.op = V_PERMLANEX16_B32, .dst = {v[0]}, .src = {v[1], REG_ZERO, REG_ZERO}},
        {.op = V_READFIRSTLANE_B32, .dst = {s}, .src = {v[0]}},
        {.op = S_ADD_U32, .dst = {s}, .src = {s, pair}},
        {.op = S_CSELECT_B32, .dst = {s}, .src = {pair, REG_MINUS_ONE}},
        {.op = g->wide ? S_OR_B64 : S_OR_B32, .dst = {REG_EXEC}, .src = {REG_EXEC, pair}},
        {.op = g->wide ? S_MOV_B64 : S_MOV_B32, .dst = {REG_EXEC}, .src = {4}},
        {.op = S_LOAD_B32, .dst = {s}, .src = {[SRC_BASE] = 2, REG_NULL}, .imm = slot},
        {.op = GLOBAL_LOAD_B32, .dst = {v[0]}, .src = {REG_V0, REG_NULL, 0}, .imm = slot},
        {.op = GLOBAL_LOAD_B64, .dst = {REG_V0 + 2}, .src = {REG_V0, REG_NULL, 2}, .imm = slot},
        {.op = GLOBAL_STORE_B32, .src = {REG_V0, v[0], 0}, .imm = slot},
        {.op = GLOBAL_ATOMIC_ADD_U32, .dst = {v[0]}, .src = {REG_V0, v[1], 0}, .imm = slot},
        {.op = DS_LOAD_B32, .dst = {v[0]}, .src = {REG_V0}, .imm = slot},
        {.op = DS_STORE_B32, .src = {REG_V0, v[0]}, .imm = slot},
    };
    /* Memory instructions end most hazards, so they are drawn less often. */
    enum { MEMORY_CHOICES = 7 };
    add(g, choices[below(g, COUNT_OF(choices) - (below(g, 2) ? MEMORY_CHOICES : 0))]);
}

static void add_prologue(Generator *g)
{
    begin_block(g);
    add(g, (Inst){.op = V_LSHLREV_B32, .dst = {REG_V0}, .src = {REG_ZERO + 2, REG_V0}});
    add(g, (Inst){.op = g->wide ? S_MOV_B64 : S_MOV_B32, .dst = {4}, .src = {REG_EXEC}});
    add(g, (Inst){.op = S_ADD_U32, .dst = {6}, .src = {REG_ZERO, REG_ZERO + 6}});
    for (unsigned i = 0; i < COUNT_OF(vgprs); i++)
        add(g, (Inst){.op = GLOBAL_LOAD_B32, .dst = {vgprs[i]}, .src = {REG_V0, REG_NULL, 2}, .imm = 260 * (int32_t)i});
    for (unsigned i = 0; i < COUNT_OF(sgpr_pairs); i++)
        add(g,
            (Inst){.op = S_LOAD_B64, .dst = {sgpr_pairs[i]}, .src = {[SRC_BASE] = 2, REG_NULL}, .imm = 8 * (int32_t)i});
    for (int32_t i = 0; i < SLOTS; i++)
        add(g, (Inst){.op = DS_STORE_B32, .src = {REG_V0, REG_V0}, .imm = i * SLOT_BYTES});
}

static void add_epilogue(Generator *g)
{
    begin_block(g);
    add(g, (Inst){.op = g->wide ? S_MOV_B64 : S_MOV_B32, .dst = {REG_EXEC}, .src = {4}});
    add(g, (Inst){.op = V_ADD_NC_U32, .dst = {REG_V0}, .src = {REG_LITERAL, REG_V0}, .literal = SLOTS * SLOT_BYTES});
    for (unsigned i = 0; i < 2 * COUNT_OF(sgpr_pairs); i++)
        add(g, (Inst){.op = V_ADD_NC_U32, .dst = {vgprs[0]}, .src = {(Reg)(sgpr_pairs[i / 2] + i % 2), vgprs[0]}});
    for (unsigned i = 0; i < COUNT_OF(vgprs); i++)
        add(g, (Inst){.op = GLOBAL_STORE_B32, .src = {REG_V0, vgprs[i], 0}, .imm = (int32_t)i * SLOT_BYTES});
    add(g, (Inst){.op = S_ENDPGM});
}

static void generate(Generator *g)
{
    static const uint16_t forward[] = {S_BRANCH, S_CBRANCH_SCC0, S_CBRANCH_VCCZ, S_CBRANCH_EXECZ};
    add_prologue(g);
    for (unsigned block = 1; block <= BLOCKS; block++) {
        begin_block(g);
        for (unsigned count = below(g, 12); count; count--)
            add_random(g);
        unsigned ending = below(g, 8);
        if (ending < COUNT_OF(forward)) {
            add(g, (Inst){.op = forward[ending], .imm = (int32_t)(block + 1 + below(g, MIN(BLOCKS + 1 - block, 3)))});
        } else if (ending < 6) {
            add(g, (Inst){.op = S_SUB_I32, .dst = {6}, .src = {6, REG_ZERO + 1}});
            add(g, (Inst){.op = S_CMP_GT_I32, .src = {6, REG_ZERO}});
            add(g, (Inst){.op = S_CBRANCH_SCC1, .imm = (int32_t)(1 + below(g, block))});
        }
    }
    add_epilogue(g);
}

/* Returns the fault, with the program's text, or NULL. */
static const char *run(Arena *arena, const Isa *isa, uint64_t seed, uint32_t flags, uint32_t data[DATA_WORDS])
{
    Generator g = {.arena = arena, .wide = isa->wave_size == 64, .seed = seed};
    generate(&g);
    EmitInput input = {isa->target,          isa->wave_size, flags | EMIT_VALIDATE | EMIT_ASSEMBLY,
                       g.insts.items,        g.blocks.items, g.blocks.count,
                       .constants_offset = 0};
    ws_statistics statistics;
    Emitted code = emit_program(arena, &input, &statistics);

    uint32_t constants[DATA_WORDS];
    for (unsigned i = 0; i < DATA_WORDS; i++)
        data[i] = constants[i] = (i + 1) * 0x9e3779b9U;
    sim_device *device = sim_device_create();
    assert_true(sim_map(device, CODE_ADDRESS, (void *)code.words, code.padded_bytes, SIM_READ_ONLY));
    assert_true(sim_map(device, DATA_ADDRESS, data, sizeof constants, SIM_WRITABLE));
    assert_true(sim_map(device, CONSTANT_ADDRESS, constants, sizeof constants, SIM_READ_ONLY));
    sim_dispatch dispatch = {
        .options = {.target = isa->target->name, .threads = 1},
        .code_address = CODE_ADDRESS,
        .rsrc1 = 72 / (isa->wave_size == 32 ? 8 : 4) | 1U << 30,
        .rsrc2 = SIM_MAX_USER_SGPRS << 1 | SLOTS * SLOT_BYTES / 512 << 15,
        .wave_size = isa->wave_size,
        .user_sgprs = {DATA_ADDRESS, 0, CONSTANT_ADDRESS, 0},
        .group_size = {isa->wave_size, 1, 1},
        .group_count = {1, 1, 1},
    };
    sim_result result;
    bool finished = sim_run(device, &dispatch, &result);
    sim_device_destroy(device);
    Text fault = {.arena = arena};
    if (!finished)
        text_printf(&fault, "seed %u: %s\n%s", (unsigned)seed, result.fault.message, code.assembly);
    return fault.chars;
}

static void test_programs(void **state)
{
    Arena arena;
    arena_init(&arena, NULL);
    if (setjmp(arena.on_failure))
        fail_msg("%s", arena.message);
    for (uint64_t seed = 0; seed < PROGRAMS; seed++) {
        uint32_t plain[DATA_WORDS], optimised[DATA_WORDS];
        const char *fault = run(&arena, *state, seed, EMIT_NO_REORDER | EMIT_NO_HINTS | EMIT_FORCE_WAITS, plain);
        if (!fault)
            fault = run(&arena, *state, seed, seed % 4 ? EMIT_RELEASE_VGPRS : EMIT_LONG_BRANCHES, optimised);
        if (fault)
            fail_msg("%s", fault);
        if (memcmp(plain, optimised, sizeof plain) != 0)
            fail_msg("seed %u computes something else when optimised", (unsigned)seed);
        arena_reset(&arena);
    }
    arena_destroy(&arena);
}

/* The programs do meet each hazard: with its rule switched off, the simulator faults. */
static void test_each_rule_is_needed(void **state)
{
    (void)state;
    static const struct {
        const char *target;
        Hazard hazard;
    } rules[] = {{"gfx1100", HAZARD_TRANS_USE},
                 {"gfx1151", HAZARD_PARTIAL_FORWARDING},
                 {"gfx1100", HAZARD_MASK_WRITE},
                 {"gfx1100", HAZARD_CMPX_PERMLANE},
                 {"gfx1201", HAZARD_SGPR_READ}};
    Arena arena;
    arena_init(&arena, NULL);
    for (size_t i = 0; i < COUNT_OF(rules); i++) {
        Target target = *target_find(rules[i].target);
        target.hazards &= ~(uint32_t)rules[i].hazard;
        Isa isa = isa_for(&target, 64);
        uint32_t data[DATA_WORDS];
        for (uint64_t seed = 0; !run(&arena, &isa, seed, 0, data); seed++, arena_reset(&arena))
            if (seed == PROGRAMS)
                fail_msg("no program meets hazard 0x%x", rules[i].hazard);
    }
    arena_destroy(&arena);
}

int main(void)
{
#define TARGET_TEST(target, wave_size)                                \
    {                                                                 \
        target " wave" #wave_size, test_programs, NULL, NULL, (Isa[]) \
        {                                                             \
            isa_for(target_find(target), wave_size)                   \
        }                                                             \
    }
    const struct CMUnitTest tests[] = {
        TARGET_TEST("gfx1030", 32), TARGET_TEST("gfx1030", 64),
        TARGET_TEST("gfx1100", 32), TARGET_TEST("gfx1100", 64),
        TARGET_TEST("gfx1151", 64), TARGET_TEST("gfx1201", 32),
        TARGET_TEST("gfx1201", 64), cmocka_unit_test(test_each_rule_is_needed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
