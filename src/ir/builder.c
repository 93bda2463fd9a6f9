/* The road of one node: check its operands, fold it, find an equal one, rewrite it, and only then add it. */
#include "ir/evaluate.h"
#include "ir/facts.h"
#include "ir/floats.h"
#include "ir/signatures.h"
#include "ir/state.h"

enum { SMALLEST_CAPACITY = 64, INDEX_MASK = IR_MAX_NODES - 1 };

/* ---- Storage ---- */

static void *moved(Arena *arena, const void *items, uint32_t count, uint32_t capacity, size_t size)
{
    void *larger = arena_alloc(arena, capacity * size);
    return items ? memcpy(larger, items, count * size) : larger;
}

static void reserve_nodes(IrBuilder *b, uint32_t capacity)
{
    IrProgram *program = &b->program;
    Arena *arena = program->arena;
    if (program->count == IR_MAX_NODES)
        arena_fail(arena, WS_ERROR_LIMIT, "the shader has more than the limit of %d operations", IR_MAX_NODES);
    program->capacity = capacity = MIN(capacity, IR_MAX_NODES);
    program->nodes = moved(arena, program->nodes, program->count, capacity, sizeof(IrNode));
    program->facts = moved(arena, program->facts, program->count, capacity, sizeof(IrFacts));
    b->state->origins = moved(arena, b->state->origins, program->count, capacity, sizeof(IrOrigin));
    if (program->locations)
        program->locations = moved(arena, program->locations, program->count, capacity, sizeof(uint32_t));
}

static void record_location(IrBuilder *b)
{
    IrProgram *program = &b->program;
    if (!program->locations)
        program->locations = ARENA_ZEROED(program->arena, uint32_t, program->capacity);
    program->locations[program->count] = b->location;
}

/* Makes the draft a node, and room for the next. */
static inline IrValue commit(IrBuilder *b, IrFacts facts, IrSegmentId segment)
{
    IrProgram *program = &b->program;
    IrValue value = program->count;
    program->facts[value] = facts;
    b->state->origins[value] = (IrOrigin){.segment = segment};
    if (b->location || program->locations)
        record_location(b);
    if (++program->count == program->capacity)
        reserve_nodes(b, 2 * program->capacity);
    return value;
}

static inline IrValue place(IrBuilder *b, IrFacts facts)
{
    b->state->placed++;
    return commit(b, facts, b->state->scopes.current);
}

IrValue ir_append(IrBuilder *b, IrNode node)
{
    *ir_draft(b) = node;
    return place(b, IR_NO_FACTS);
}

/* ---- Value numbering ---- */

static inline uint32_t hash_words(uint32_t head, uint64_t first, uint64_t second)
{
    uint64_t mixed = (first + ((uint64_t)head << 40)) * UINT64_C(0x9e3779b97f4a7c15);
    mixed = (mixed ^ mixed >> 32 ^ second) * UINT64_C(0xd6e8feb86659fd93);
    return (uint32_t)(mixed >> 32);
}

static inline uint32_t head_of(const IrNode *node)
{
    return node->op | node->type << 8 | node->sub << 16;
}

static inline uint32_t hash_fields(const IrNode *node)
{
    return hash_words(head_of(node), node->arg[0] | (uint64_t)node->arg[1] << 32,
                      node->arg[2] | (uint64_t)node->imm << 32);
}

static uint32_t hash_list(const IrProgram *program, const IrNode *node)
{
    IrOperands operands = ir_operands(program, node);
    uint32_t hash = 0;
    for (uint32_t i = 0; i < operands.count; i++)
        hash = hash_words(node->op, hash, operands.items[i]);
    return hash;
}

static bool is_list(const IrNode *node)
{
    return ir_op_info[node->op].operands == IR_OPERANDS_LIST;
}

static inline bool same_fields(const IrNode *a, const IrNode *b)
{
    return head_of(a) == head_of(b) && a->arg[0] == b->arg[0] && a->arg[1] == b->arg[1] && a->arg[2] == b->arg[2] &&
           a->imm == b->imm;
}

static bool same_list(const IrProgram *program, const IrNode *a, const IrNode *b)
{
    const IrValue *lists = program->lists.items;
    return a->op == b->op && a->arg[1] == b->arg[1] &&
           !memcmp(lists + a->arg[0], lists + b->arg[0], a->arg[1] * sizeof(IrValue));
}

/* The slot of the newest node that equals this one, in scope or not, or else the empty slot where it belongs. */
static inline uint32_t *find_slot(const IrBuilder *b, const IrNode *node, uint32_t hash, bool list)
{
    const IrBuilderState *state = b->state;
    for (uint32_t at = hash;; at++) {
        uint32_t *slot = &state->table[at & state->table_mask];
        if (!*slot)
            return slot;
        if ((*slot ^ hash) & ~(uint32_t)INDEX_MASK)
            continue;
        const IrNode *other = ir_node(b, *slot & INDEX_MASK);
        if (list ? same_list(&b->program, node, other) : same_fields(node, other))
            return slot;
    }
}

static void allocate_table(IrBuilder *b, uint32_t size)
{
    b->state->table = ARENA_ZEROED(b->program.arena, uint32_t, size);
    b->state->table_mask = size - 1;
    b->state->table_room = size / 2;
}

static void grow_table(IrBuilder *b)
{
    IrBuilderState *state = b->state;
    const uint32_t *old = state->table;
    uint32_t old_size = state->table_mask + 1;
    allocate_table(b, 4 * old_size);
    state->table_room -= old_size / 2;
    for (uint32_t i = 0; i < old_size; i++) {
        if (!old[i])
            continue;
        const IrNode *node = ir_node(b, old[i] & INDEX_MASK);
        uint32_t at = is_list(node) ? hash_list(&b->program, node) : hash_fields(node);
        while (state->table[at & state->table_mask])
            at++;
        state->table[at & state->table_mask] = old[i];
    }
}

static inline IrValue remember(IrBuilder *b, uint32_t *slot, uint32_t hash, IrValue value)
{
    bool was_empty = !*slot;
    *slot = (hash & ~(uint32_t)INDEX_MASK) | value;
    if (was_empty && !--b->state->table_room)
        grow_table(b);
    return value;
}

/* A phi belongs to its merge, and a convergent operation to its set of active lanes. */
static inline bool can_reuse(const IrBuilder *b, IrValue older, bool only_in_its_segment)
{
    const IrScopes *scopes = &b->state->scopes;
    IrSegmentId segment = b->state->origins[older].segment;
    return older && (only_in_its_segment ? segment == scopes->current : ir_reach(scopes, segment) == IR_REUSABLE);
}

/* One node now serves both, so it keeps the guarantees that either asks for, and the promises that both make. */
static void merge_flags(const IrProgram *program, IrNode *older, const IrNode *draft)
{
    if (!ir_may_wrap(draft->op))
        older->flags |= draft->flags;
    else if (older->flags & ~draft->flags & IR_NO_WRAP)
        older->flags &= IR_DIVERGENT | draft->flags | (draft->type == IR_B32 ? ir_proven_flags(program, draft) : 0);
}

/* ---- Sources ---- */

void ir_builder_init(IrBuilder *b, Arena *arena, IrShader *shader, uint32_t expected_nodes)
{
    *b = (IrBuilder){.program = {.arena = arena, .shader = shader}, .state = ARENA_ZEROED(arena, IrBuilderState, 1)};
    reserve_nodes(b, MAX(expected_nodes, SMALLEST_CAPACITY));
    allocate_table(b, 1u << bit_width(b->program.capacity * 3 / 2));
    ir_scopes_init(&b->state->scopes, arena);
    VECTOR_PUSH(arena, b->state->changes, (IrChange){0});
    VECTOR_PUSH(arena, b->state->edges, (IrEdge){0});
    ir_append(b, (IrNode){.op = IR_NOP});
}

IrValue ir_const(IrBuilder *b, IrType type, uint64_t bits)
{
    if (type == IR_VOID || type > IR_B64)
        ir_refuse_operands(b, "const");
    bits &= low_bits(ir_bits(type));
    IrNode node = {.op = IR_CONST, .type = type, .arg = {(uint32_t)bits, (uint32_t)(bits >> 32)}};
    uint32_t hash = hash_fields(&node), *slot = find_slot(b, &node, hash, false);
    if (*slot)
        return *slot & INDEX_MASK;
    *ir_draft(b) = node;
    IrFacts facts = type == IR_B32 ? (IrFacts){~node.arg[0], node.arg[0]} : IR_NO_FACTS;
    return remember(b, slot, hash, commit(b, facts, IR_ROOT_SEGMENT));
}

IrValue ir_float(IrBuilder *b, IrType type, double value)
{
    return ir_const(b, type, ir_float_bits(type, value, false));
}

IrValue ir_undef(IrBuilder *b, IrType type)
{
    IrValue *undefs = b->state->undefs;
    if (type == IR_VOID || type >= COUNT_OF(b->state->undefs))
        ir_refuse_operands(b, "undef");
    if (!undefs[type]) {
        *ir_draft(b) = (IrNode){.op = IR_UNDEF, .type = type};
        undefs[type] = commit(b, IR_NO_FACTS, IR_ROOT_SEGMENT);
    }
    return undefs[type];
}

IrValue ir_input(IrBuilder *b, IrInput input)
{
    bool pointer = input == IR_ARGUMENT_POINTER || input == IR_CONSTANT_POINTER;
    return ir_emit(b, (IrNode){.op = IR_INPUT, .type = pointer ? IR_B64 : IR_B32, .sub = input});
}

IrValue ir_known(IrBuilder *b, IrValue condition)
{
    uint32_t known = b->state->origins[condition].known;
    if (!known || ir_reach(&b->state->scopes, known / 2) == IR_OUT_OF_SCOPE)
        return condition;
    return ir_const(b, IR_B1, known % 2);
}

void ir_assume(IrBuilder *b, IrValue value, IrFacts facts)
{
    b->program.facts[value] = ir_facts_meet(b->program.facts[value], facts);
}

/* ---- Checks ---- */

void ir_refuse_operands(const IrBuilder *b, const char *user)
{
    arena_fail(b->program.arena, WS_ERROR_INVALID, "an operand of `%s` has the wrong type", user);
}

static _Noreturn void refuse_scope(const IrBuilder *b, const char *user)
{
    arena_fail(b->program.arena, WS_ERROR_INVALID, "the definition of an operand of `%s` does not dominate it", user);
}

void ir_require(const IrBuilder *b, IrValue value, uint32_t types, const char *user)
{
    if (!ir_types_have(types, ir_type(b, value)))
        ir_refuse_operands(b, user);
    if (!ir_dominates_here(b, value))
        refuse_scope(b, user);
}

/* ---- Operations ---- */

/* Whatever may change from one trip of a loop to the next counts as divergent, because it is so after the loop if lanes
 * leave it apart. A uniform value is thus uniform wherever it is used. */
static bool guess_divergence(const IrBuilder *b, const IrNode *node, bool from_operands)
{
    IrSpread spread = ir_spread(b->program.shader, node);
    if (spread == IR_ALWAYS_DIVERGENT || (spread == IR_FOLLOWS_OPERANDS && from_operands))
        return true;
    if (ir_has_trait(node, IR_TRAIT_READS) && node->type != IR_VOID)
        return node->flags & (IR_VOLATILE | IR_COHERENT) ||
               (b->state->scopes.loop_depth && !(node->flags & IR_READ_ONLY));
    return ir_has_trait(node, IR_TRAIT_CONVERGENT) && b->state->scopes.loop_depth;
}

static IrValue fold(IrBuilder *b, const IrNode *node)
{
    uint64_t operands[3], result;
    for (unsigned i = 0; i < 3; i++) {
        const IrNode *operand = ir_node(b, node->arg[i]);
        if (node->arg[i] && operand->op != IR_CONST)
            return IR_NONE;
        operands[i] = ir_const_bits(operand);
    }
    if (!ir_evaluate(&b->program.shader->float_mode, node, ir_type(b, node->arg[0]), operands, &result))
        return IR_NONE;
    return ir_const(b, node->type, result);
}

/* Puts a constant second, and otherwise the older operand first. */
static inline void order_operands(const IrBuilder *b, IrNode *node)
{
    bool first_const = ir_is_const(b, node->arg[0]), second_const = ir_is_const(b, node->arg[1]);
    if (first_const == second_const ? node->arg[0] <= node->arg[1] : second_const)
        return;
    SWAP(node->arg[0], node->arg[1]);
    if (node->type == IR_B1 && !ir_has_trait(node, IR_TRAIT_COMMUTATIVE))
        node->sub = ir_mirrored(node->sub);
}

/* Replaces conditions that this arm decides. Their constants take the draft's slot, so it moves. */
static IrNode *use_known_conditions(IrBuilder *b)
{
    IrNode node = *ir_draft(b);
    node.arg[0] = ir_known(b, node.arg[0]);
    node.arg[1] = ir_known(b, node.arg[1]);
    *ir_draft(b) = node;
    return ir_draft(b);
}

/* A compare is also decided where its inverse is. */
static IrValue known_by_inverse(IrBuilder *b, IrNode compare)
{
    compare.sub = ir_inverse_condition(compare.op, compare.sub);
    IrValue inverse = *find_slot(b, &compare, hash_fields(&compare), false) & INDEX_MASK;
    IrValue known = ir_known(b, inverse);
    return known == inverse ? IR_NONE : ir_const(b, IR_B1, !ir_const_bits(ir_node(b, known)));
}

/* A condition that holds always or never is a constant, and equality has no sign. */
static IrValue simplify_condition(IrBuilder *b, IrNode *compare)
{
    unsigned all = ir_inverse_condition(compare->op, 0), outcomes = compare->sub & all;
    if (outcomes == 0 || outcomes == all)
        return ir_const(b, IR_B1, outcomes != 0);
    if (outcomes == IR_EQ || outcomes == IR_NE)
        compare->sub = (uint8_t)outcomes;
    return IR_NONE;
}

static IrValue read_constant_table(IrBuilder *b, IrNode load)
{
    const IrNode *base = ir_node(b, load.arg[0]), *offset = ir_node(b, load.arg[1]);
    if (base->op != IR_INPUT || base->sub != IR_CONSTANT_POINTER || (load.arg[1] && offset->op != IR_CONST))
        return IR_NONE;
    IrWidth width = ir_access_width(&load);
    unsigned dwords = ir_dwords(load.type), size = width == IR_DWORDS ? 4 : width <= IR_I8 ? 1 : 2;
    uint64_t start = (uint64_t)offset->arg[0] + load.imm;
    if (start + size * dwords > b->program.shader->constants.count)
        return IR_NONE;
    IrValue parts[IR_MAX_DWORDS];
    for (unsigned i = 0; i < dwords; i++) {
        uint64_t bits = 0;
        for (unsigned byte = 0; byte < size; byte++)
            bits |= (uint64_t)b->program.shader->constants.items[start++] << 8 * byte;
        parts[i] =
            ir_const(b, IR_B32, width == IR_I8 || width == IR_I16 ? (uint64_t)sign_extend(bits, 8 * size) : bits);
    }
    return ir_vec(b, parts, dwords);
}

/* What rules.def has no words for. */
static inline IrValue simplify_specially(IrBuilder *b, IrNode *node)
{
    switch (node->op) {
    case IR_EXTRACT: return ir_simplify_extract(b, *node);
    case IR_ICMP:
    case IR_FCMP: return simplify_condition(b, node);
    case IR_LOAD_GLOBAL: return read_constant_table(b, *node);
    default: return ir_has_trait(node, IR_TRAIT_CONVERGENT) ? ir_simplify_across_lanes(b, *node) : IR_NONE;
    }
}

static inline bool is_numbered(const IrNode *node, unsigned traits)
{
    return traits & (IR_TRAIT_PURE | IR_TRAIT_CONVERGENT) ||
           (traits == IR_TRAIT_READS && (node->flags & (IR_READ_ONLY | IR_VOLATILE)) == IR_READ_ONLY);
}

static IrValue finish_draft(IrBuilder *b)
{
    IrProgram *program = &b->program;
    IrNode *node = ir_draft(b);
    IrOp op = node->op;
    unsigned traits = ir_op_info[op].traits;
    const IrNode *x = ir_node(b, node->arg[0]), *y = ir_node(b, node->arg[1]), *z = ir_node(b, node->arg[2]);
    if (!ir_operands_fit(op, x->type, y->type, z->type))
        return ir_split(b, *node);
    if (!ir_dominates_here(b, node->arg[0]) || !ir_dominates_here(b, node->arg[1]) ||
        !ir_dominates_here(b, node->arg[2]))
        refuse_scope(b, ir_op_info[op].text);
    if (ir_signatures[op].given && !ir_types_have(ir_signatures[op].given, node->type))
        ir_refuse_operands(b, ir_op_info[op].text);
    node->type = ir_result_type(op, node->type, x->type, y->type);
    bool divergent = (x->flags | y->flags | z->flags) & IR_DIVERGENT;
    if (x->type == IR_B1)
        node = use_known_conditions(b);

    IrValue simpler;
    if (ir_is_const(b, node->arg[0]) && op != IR_EXTRACT && (simpler = fold(b, node)))
        return simpler;
    if ((simpler = simplify_specially(b, node)))
        return simpler;
    bool compare = op == IR_ICMP || op == IR_FCMP;
    if (traits & IR_TRAIT_COMMUTATIVE || compare)
        order_operands(b, node);

    uint32_t hash = 0, *slot = NULL;
    if (is_numbered(node, traits)) {
        hash = hash_fields(node);
        slot = find_slot(b, node, hash, false);
        IrValue older = *slot & INDEX_MASK;
        if (can_reuse(b, older, traits & IR_TRAIT_CONVERGENT)) {
            merge_flags(program, &program->nodes[older], node);
            return node->type == IR_B1 ? ir_known(b, older) : older;
        }
        if (ir_may_wrap(op) && node->type == IR_B32)
            node->flags |= ir_proven_flags(program, node);
        if ((simpler = ir_rewrite_draft(b)) || (compare && (simpler = known_by_inverse(b, *node))))
            return simpler;
    }

    IrFacts facts = traits & IR_TRAIT_FLOAT ? IR_NO_FACTS : ir_facts_of(program, node);
    if (!facts.max && traits & IR_TRAIT_PURE)
        return ir_const(b, IR_B32, 0);
    node->flags |= guess_divergence(b, node, divergent) ? IR_DIVERGENT : 0;
    IrValue value = place(b, facts);
    return slot ? remember(b, slot, hash, value) : value;
}

IrValue ir_emit(IrBuilder *b, IrNode node)
{
    if (node.op == IR_CONST)
        return ir_const(b, node.type, ir_const_bits(&node));
    if (node.op == IR_UNDEF)
        return ir_undef(b, node.type);
    IrNode *draft = ir_draft(b);
    *draft = node;
    draft->flags &= ~IR_DIVERGENT;
    return finish_draft(b);
}

IrValue ir_finish_list(IrBuilder *b, IrOp op, IrType type, uint32_t first, uint8_t flags)
{
    IrProgram *program = &b->program;
    IrNode *node = ir_draft(b);
    *node = (IrNode){.op = op, .type = type, .flags = flags, .arg = {first, program->lists.count - first}};
    uint32_t hash = hash_list(program, node), *slot = find_slot(b, node, hash, true);
    if (can_reuse(b, *slot & INDEX_MASK, op == IR_PHI)) {
        program->lists.count = first;
        return *slot & INDEX_MASK;
    }
    for (uint32_t i = first; i < program->lists.count; i++)
        node->flags |= ir_node(b, program->lists.items[i])->flags & IR_DIVERGENT;
    return remember(b, slot, hash, place(b, ir_facts_of(program, node)));
}

static uint8_t default_flags(const IrBuilder *b, IrOp op)
{
    return ir_op_info[op].traits & IR_TRAIT_FLOAT ? b->float_flags : 0;
}

IrValue ir_op3(IrBuilder *b, IrOp op, IrValue x, IrValue y, IrValue z)
{
    *ir_draft(b) = (IrNode){.op = op, .flags = default_flags(b, op), .arg = {x, y, z}};
    return finish_draft(b);
}

IrValue ir_op2(IrBuilder *b, IrOp op, IrValue x, IrValue y)
{
    return ir_op3(b, op, x, y, IR_NONE);
}

IrValue ir_op1(IrBuilder *b, IrOp op, IrValue x)
{
    return ir_op3(b, op, x, IR_NONE, IR_NONE);
}

IrValue ir_op_imm(IrBuilder *b, IrOp op, IrValue x, uint64_t bits)
{
    bool counts = op == IR_SHL || op == IR_SHR || op == IR_SAR || op == IR_LDEXP || op >= IR_BALLOT;
    return ir_op2(b, op, x, ir_const(b, counts ? IR_B32 : ir_type(b, x), bits));
}

IrValue ir_compare(IrBuilder *b, IrOp op, unsigned condition, IrValue x, IrValue y)
{
    *ir_draft(b) = (IrNode){.op = op, .sub = (uint8_t)condition, .flags = default_flags(b, op), .arg = {x, y}};
    return finish_draft(b);
}
