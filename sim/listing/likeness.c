/* Pairs the operations of two builds of one source, which differ in their order, registers and copies.
 *
 * It is colour refinement (Weisfeiler and Leman, 1968) on the graphs of data flow. An operation's first colour is its
 * kind, the next adds its constants, and each further one the colours of its producers and readers. Operations then
 * pair by their finest colour that both builds have equally often, in the order of the code. */
#include <stdlib.h>

#include "sim/listing/decoded.h"
#include "sim/signature.h"

enum { BY_KIND, BY_CONSTANTS, BY_NEIGHBOURS, LEVEL_COUNT = BY_NEIGHBOURS + 8 };
enum { LEAST_ALIKE_PERCENT = 25 };

typedef struct Operation {
    ws_instruction *instruction;
    uint64_t colours[LEVEL_COUNT];
    bool is_twins, is_paired;
} Operation;

typedef struct Flow {
    uint32_t from, to;
} Flow;

typedef struct Graph {
    Arena *arena;
    VECTOR(Operation) operations;
    VECTOR(Flow) flows;
} Graph;

/* The allocator chooses among these forms. */
static const uint16_t plain_forms[OPCODE_COUNT] = {
    [V_FMAC_F32] = V_FMA_F32,
    [V_FMAAK_F32] = V_FMA_F32,
    [V_FMAMK_F32] = V_FMA_F32,
    [V_FMAC_F16] = V_FMA_F16,
    [V_FMAAK_F16] = V_FMA_F16,
    [V_FMAMK_F16] = V_FMA_F16,
    [V_PK_FMAC_F16] = V_PK_FMA_F16,
    [S_FMAAK_F32] = S_FMAC_F32,
    [S_FMAMK_F32] = S_FMAC_F32,
    [S_ADDK_I32] = S_ADD_U32,
    [S_ADD_I32] = S_ADD_U32,
    [S_MULK_I32] = S_MUL_I32,
    [V_DOT2ACC_F32_F16] = V_DOT2_F32_F16,
};

static uint64_t mix(uint64_t a, uint64_t b)
{
    return sim_hash_word(sim_hash_word(a + 1, (uint32_t)b), (uint32_t)(b >> 32));
}

/* A compare may or may not write EXEC, so it is known only by its operands. */
static uint64_t kind_of(const Inst *inst)
{
    const OpInfo *info = &op_infos[inst->op];
    if (info->format == FORMAT_VALU && (info->dst[0] == OPERAND_MASK || info->flags & OP_WRITES_EXEC))
        return OPCODE_COUNT + info->src[0];
    if (plain_forms[inst->op])
        return plain_forms[inst->op];
    return info->twin ? MIN(info->twin, inst->op) : inst->op;
}

/* Offsets into descriptor sets and the stack belong to the layout, and not to the source. */
static uint64_t constants_of(const Inst *inst)
{
    const OpInfo *info = &op_infos[inst->op];
    bool is_buffer = info->src[SRC_BASE] == OPERAND_B128 && info->format != FORMAT_MIMG;
    uint64_t sum = is_buffer || info->format == FORMAT_DS || info->format == FORMAT_GLOBAL ? (uint32_t)inst->imm : 0;
    uint32_t value;
    for (unsigned slot = 0; slot < COUNT_OF(inst->src) && info->format != FORMAT_MIMG; slot++)
        sum += constant_source(inst, slot, &value) ? mix(0, value) : 0;
    return sum;
}

static bool is_move(const Inst *inst)
{
    return inst->op == S_MOV_B32 || inst->op == S_MOV_B64 || inst->op == S_MOVK_I32 ||
           (inst->op == V_MOV_B32 && !inst->mods.swizzle);
}

/* `producers` has, for each register, one more than the operation that computed its value, or 0. */
static void add_operation(Graph *graph, const Inst *inst, const Footprint *footprint, Operation operation,
                          const uint32_t *before, uint32_t *producers)
{
    if (is_move(inst)) {
        FOR_EACH_RESULT(reg, footprint)
        producers[reg % REG_COUNT] =
            footprint->read_count ? before[(inst->src[0] + reg - inst->dst[0]) % REG_COUNT] : 0;
        return;
    }
    uint32_t own = graph->operations.count;
    bool has_descriptor = op_infos[inst->op].op_class >= CLASS_VMEM || op_infos[inst->op].op_class == CLASS_SMEM;
    FOR_EACH_SOURCE(reg, footprint)
    if (before[reg % REG_COUNT] && (reg_is_vgpr((Reg)reg) || !has_descriptor))
        VECTOR_PUSH(graph->arena, graph->flows, (Flow){before[reg % REG_COUNT] - 1, own});
    FOR_EACH_RESULT(reg, footprint)
    producers[reg % REG_COUNT] = own + 1;
    operation.colours[BY_KIND] = mix(0, kind_of(inst));
    operation.colours[BY_CONSTANTS] = mix(operation.colours[BY_KIND], constants_of(inst));
    VECTOR_PUSH(graph->arena, graph->operations, operation);
}

/* A value is taken to be from the last instruction above that writes its register. */
static void add_listing(Graph *graph, const sim_listing *listing, bool is_twins)
{
    uint32_t producers[REG_COUNT] = {0}, before[REG_COUNT];
    for (size_t i = 0; i < listing->facts.instruction_count; i++) {
        const Decoded *it = &listing->decoded[i];
        memcpy(before, producers, sizeof before);
        for (uint32_t half = 0; half < it->half_count && !is_wait_or_hint(it); half++)
            add_operation(graph, &it->halves[half], &it->footprints[half],
                          (Operation){&listing->instructions[i], .is_twins = is_twins}, before, producers);
    }
}

/* Sums make the order of operands and readers no matter. */
static void refine(const Graph *graph, unsigned level)
{
    Operation *all = graph->operations.items;
    for (const Flow *flow = graph->flows.items; flow < graph->flows.items + graph->flows.count; flow++) {
        all[flow->to].colours[level] += mix(1, all[flow->from].colours[level - 1]);
        all[flow->from].colours[level] += mix(2, all[flow->to].colours[level - 1]);
    }
    for (Operation *it = all; it < all + graph->operations.count; it++)
        it->colours[level] = mix(it->colours[level - 1], it->colours[level]);
}

typedef struct Candidate {
    uint64_t colour;
    Operation *operation;
} Candidate;

static int by_colour_and_order(const void *left, const void *right)
{
    const Candidate *a = left, *b = right;
    if (a->colour != b->colour)
        return a->colour < b->colour ? -1 : 1;
    return (a->operation > b->operation) - (a->operation < b->operation);
}

/* The `count` are of one colour, and the twins' come last. Unequal numbers pair too, if the colour says enough and the
 * twins' have one place. Returns how many of the listing's own were paired. */
static size_t pair_colour(const Candidate *all, size_t count, unsigned level)
{
    size_t own = 0;
    while (own < count && !all[own].operation->is_twins)
        own++;
    const Candidate *twins = all + own;
    size_t twin_count = count - own;
    bool has_one_place = twin_count && level >= BY_NEIGHBOURS;
    for (size_t i = 1; i < twin_count; i++)
        has_one_place &= same_place(twins[i].operation->instruction->place, twins->operation->instruction->place);
    if (own != twin_count && !has_one_place)
        return 0;
    for (size_t i = 0; i < own; i++) {
        Operation *it = all[i].operation, *twin = twins[MIN(i, twin_count - 1)].operation;
        it->is_paired = twin->is_paired = true;
        if (!it->instruction->place.line)
            it->instruction->place = twin->instruction->place;
    }
    return own;
}

static size_t pair_level(const Graph *graph, Candidate *candidates, unsigned level)
{
    size_t count = 0, paired = 0;
    for (Operation *it = graph->operations.items; it < graph->operations.items + graph->operations.count; it++)
        if (!it->is_paired)
            candidates[count++] = (Candidate){it->colours[level], it};
    qsort(candidates, count, sizeof *candidates, by_colour_and_order);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && candidates[end].colour == candidates[first].colour)
            end++;
        paired += pair_colour(candidates + first, end - first, level);
    }
    return paired;
}

bool sim_carry_places(sim_listing *listing, sim_listing *const *twins, size_t twin_count)
{
    ArenaMark mark = arena_mark(listing->arena);
    Graph graph = {.arena = listing->arena};
    add_listing(&graph, listing, false);
    size_t own = graph.operations.count, placed = 0, alike = 0;
    for (size_t i = 0; i < twin_count; i++)
        add_listing(&graph, twins[i], true);
    for (size_t i = own; i < graph.operations.count; i++)
        placed += graph.operations.items[i].instruction->place.line != 0;
    for (unsigned level = BY_NEIGHBOURS; level < LEVEL_COUNT && placed; level++)
        refine(&graph, level);
    Candidate *candidates = ARENA_ARRAY(graph.arena, Candidate, graph.operations.count);
    for (unsigned level = LEVEL_COUNT; placed && level--;) {
        size_t paired = pair_level(&graph, candidates, level);
        alike += level >= BY_CONSTANTS ? paired : 0;
    }
    bool is_alike = alike && 100 * alike >= LEAST_ALIKE_PERCENT * MIN(own, placed);
    for (size_t i = 0; !is_alike && i < listing->facts.instruction_count; i++)
        listing->instructions[i].place = (ws_place){0};
    arena_rewind(listing->arena, mark);
    return is_alike;
}
