/* Two walks. The first checks each node by itself, follows the regions, and builds the dominator tree of the runs of
 * nodes between markers; the second checks that each operand dominates its use. It shares no scoping with the builder,
 * whose work it checks. IR_DIVERGENT is not checked, since it may be a guess. */
#include "ir/validate.h"

#include "ir/signatures.h"

typedef struct Run {
    uint32_t dominator;
    uint32_t order, size; /* its subtree is `size` runs from `order` on, in a preorder of the tree */
    uint32_t next_order;
    IrValue climbed_for; /* the last merge that found it below the common dominator */
} Run;

/* A way into the phis after a marker. */
typedef struct Edge {
    uint32_t run;
    uint32_t previous; /* 0 for the first */
} Edge;

typedef struct Validator {
    const IrProgram *program;
    ws_status status;
    const char *source;
    IrValue at;
    VECTOR(Run) runs;
    VECTOR(Edge) edges;
    VECTOR(IrValue) open; /* the if, block or loop of each open region */
    uint32_t *run_of;     /* one a node */
    uint32_t *last_edge;  /* one an if, block or loop */
    uint32_t run;         /* the current one, or 0 where control cannot be */
} Validator;

static void require(const Validator *v, bool holds, const char *problem)
{
    if (holds)
        return;
    unsigned op = v->program->nodes[v->at].op;
    arena_fail(v->program->arena, v->status, "%s: node %u (%s): %s", v->source, v->at,
               op < IR_OP_COUNT ? ir_op_info[op].text : "?", problem);
}

static IrType type_of(const Validator *v, IrValue value)
{
    return (IrType)v->program->nodes[value].type;
}

static bool is_floating(const IrNode *node)
{
    return node->op == IR_NOP || node->op == IR_CONST || node->op == IR_UNDEF;
}

/* ---- Each node by itself ---- */

static void check_list(const Validator *v, const IrNode *node)
{
    require(v, node->arg[1] && (uint64_t)node->arg[0] + node->arg[1] <= v->program->lists.count,
            "its operands lie outside the lists");
    IrOperands operands = ir_operands(v->program, node);
    uint64_t dwords = 0;
    for (uint32_t i = 0; i < operands.count; i++) {
        require(v, operands.items[i] < (node->op == IR_PHI ? v->program->count : v->at), "an operand comes after it");
        IrType type = type_of(v, operands.items[i]);
        require(v, node->op == IR_PHI ? type == node->type : type >= IR_B32, "an operand has the wrong type");
        dwords += ir_dwords(type);
    }
    require(v, node->op == IR_PHI || dwords == ir_dwords(node->type), "its operands do not add up to its type");
}

static void check_types(const Validator *v, const IrNode *node)
{
    const IrOpInfo *info = &ir_op_info[node->op];
    require(v,
            info->result != IR_RESULT_GIVEN ||
                (node->type < 32 && ir_types_have(ir_signatures[node->op].given, node->type)),
            "it cannot have this type");
    if (info->operands == IR_OPERANDS_LIST) {
        check_list(v, node);
    } else if (node->op == IR_CONST) {
        require(v, ir_const_bits(node) <= low_bits(ir_bits(node->type)), "it has bits beyond its type");
    } else {
        require(v, MAX(MAX(node->arg[0], node->arg[1]), node->arg[2]) < v->at, "an operand comes after it");
        for (unsigned i = 0; i < 3; i++)
            require(v, !node->arg[i] || type_of(v, node->arg[i]) != IR_VOID, "an operand has no value");
        IrType first = type_of(v, node->arg[0]), second = type_of(v, node->arg[1]);
        require(v, ir_operands_fit(node->op, first, second, type_of(v, node->arg[2])), "an operand has the wrong type");
        require(v, node->type == ir_result_type(node->op, node->type, first, second), "it cannot have this type");
    }
}

static void check_access(const Validator *v, const IrNode *node)
{
    IrType moved = node->type == IR_VOID ? type_of(v, node->arg[2]) : node->type;
    IrWidth width = ir_access_width(node);
    require(v, width == IR_DWORDS || (width <= IR_I16 && moved == IR_B32), "a narrow access moves part of a b32");
    if (node->flags & IR_SCALAR)
        require(v,
                (node->op == IR_LOAD_BUFFER || node->op == IR_LOAD_GLOBAL) && width == IR_DWORDS &&
                    is_power_of_two(ir_dwords(moved)),
                "it cannot be scalar");
    else
        require(v, moved <= IR_B128, "only a scalar load moves more than four dwords");
    if (node->op == IR_LOAD_LOCAL || node->op == IR_STORE_LOCAL)
        require(v, v->program->nodes[node->arg[0]].op == IR_LOCAL, "its base is not a local");
}

static void check_shared_array(const Validator *v, const IrNode *base)
{
    require(v, base->op == IR_CONST, "its array is not named by a constant");
    uint32_t array = (uint32_t)ir_const_bits(base);
    require(v, (array & UINT16_MAX) <= array >> 16, "its array ends before it starts");
}

static void check_atomic(const Validator *v, const IrNode *node)
{
    unsigned data = ir_dwords(type_of(v, node->arg[2])), parts = node->sub == IR_ATOMIC_COMPARE_SWAP ? 2 : 1;
    require(v, node->sub < IR_ATOMIC_COUNT, "it is of no known kind");
    require(v, data == parts || (data == 2 * parts && (node->sub < IR_ATOMIC_FADD || v->program->shader->is_abstract)),
            "its data has the wrong type");
    require(v, node->type == IR_VOID || ir_dwords(node->type) * parts == data, "it cannot have this type");
}

static void check_image(const Validator *v, const IrNode *node)
{
    IrType texels = node->op == IR_STORE_IMAGE ? type_of(v, node->arg[2]) : node->type;
    unsigned channels = (unsigned)__builtin_popcount(ir_image_channels(node->imm));
    require(v, ir_dwords(texels) == (node->sub & IR_IMAGE_GATHER ? 4 * channels : channels) + ir_tells_residency(node),
            "its channels do not fit its type");
}

static void check_stage_op(const Validator *v, const IrNode *node, uint32_t stages)
{
    WaveKind wave = stage_wave(v->program->shader->stage);
    require(v,
            (wave_has_vertices(wave) && stages & IR_TRAIT_VERTEX) || (wave == WAVE_PIXEL && stages & IR_TRAIT_FRAGMENT),
            "it belongs to another stage");
    require(v,
            node->imm < (node->op == IR_ATTRIBUTE ? IR_ATTRIBUTE_DWORDS * WS_MAX_LOCATIONS : IR_VARYINGS) &&
                (node->op != IR_PARAMETER || node->sub < IR_PLANE_COUNT),
            "it is of no known kind");
}

static void check_system_value(const Validator *v, const IrNode *node)
{
    static const uint8_t last_imm[IR_SYSTEM_VALUE_COUNT] = {[IR_SYSTEM_PAYLOAD] = 3,
                                                            [IR_SYSTEM_DOMAIN_COORD] = 2,
                                                            [IR_SYSTEM_FRAG_COORD] = 3,
                                                            [IR_SYSTEM_SAMPLE_POSITION] = 1,
                                                            [IR_SYSTEM_SAMPLE_OFFSET] = 1,
                                                            [IR_SYSTEM_SAMPLE_MASK] = 1,
                                                            [IR_SYSTEM_BARYCENTRIC] = 2 * IR_LINEAR_SAMPLE + 1};
    require(v, node->sub < IR_SYSTEM_VALUE_COUNT && node->imm <= last_imm[node->sub], "it is of no known kind");
    require(v, (node->type == IR_B1) == ir_system_value_is_b1((IrSystemValue)node->sub), "it cannot have this type");
    require(v, !node->arg[0] == (node->sub != IR_SYSTEM_SAMPLE_OFFSET), "only a sample's offset has an operand");
}

static void check_output(const Validator *v, const IrNode *node)
{
    enum { LAST_CHANNEL = 4 * IR_SECOND_SOURCE + 3 };
    static const uint8_t last_imm[IR_OUTPUT_COUNT] = {
        [IR_OUTPUT_VARYING] = 4 * WS_MAX_LOCATIONS - 1, [IR_OUTPUT_POSITION] = 3,
        [IR_OUTPUT_CLIP] = IR_MOST_DISTANCES - 1,       [IR_OUTPUT_CULL] = IR_MOST_DISTANCES - 1,
        [IR_OUTPUT_FLOAT_COLOUR] = LAST_CHANNEL,        [IR_OUTPUT_UINT_COLOUR] = LAST_CHANNEL,
        [IR_OUTPUT_SINT_COLOUR] = LAST_CHANNEL,         [IR_OUTPUT_AMOUNT] = IR_AMOUNTS - 1};
    require(v, node->sub < IR_OUTPUT_COUNT && node->imm <= last_imm[node->sub], "it is of no known kind");
}

static void check_reduction(const Validator *v, const IrNode *node)
{
    static const uint32_t combined[IR_OP_COUNT] = {
        [IR_FADD] = TYPES_FLOAT,   [IR_FMUL] = TYPES_FLOAT,   [IR_FMIN] = TYPES_FLOAT,   [IR_FMAX] = TYPES_FLOAT,
        [IR_IADD] = TYPES_INTEGER, [IR_IMUL] = TYPES_INTEGER, [IR_UMIN] = TYPES_INTEGER, [IR_UMAX] = TYPES_INTEGER,
        [IR_IMIN] = TYPES_INTEGER, [IR_IMAX] = TYPES_INTEGER, [IR_AND] = TYPES_B32,      [IR_OR] = TYPES_B32,
        [IR_XOR] = TYPES_B32,
    };
    uint32_t types = node->sub < IR_OP_COUNT ? combined[node->sub] : 0;
    require(v, ir_types_have(types, node->type), "it cannot combine this type with this operation");
    if (node->op == IR_REDUCE)
        require(v, is_power_of_two(node->imm) && node->imm >= 2 && node->imm <= v->program->shader->wave_size,
                "its cluster size is not a power of two from 2 to the wave size");
}

static void check_details(const Validator *v, const IrNode *node)
{
    uint32_t wave_size = v->program->shader->wave_size;
    IrType first = ir_op_info[node->op].operands % IR_OPERANDS_LIST ? type_of(v, node->arg[0]) : IR_VOID;
    if (ir_has_trait(node, IR_TRAIT_LOAD | IR_TRAIT_STORE))
        check_access(v, node);
    if (ir_has_trait(node, IR_TRAIT_LOAD | IR_TRAIT_STORE | IR_TRAIT_ATOMIC) &&
        ir_op_space(node->op) == IR_SPACE_SHARED && first)
        check_shared_array(v, &v->program->nodes[node->arg[0]]);
    require(v, node->op != IR_INPUT || node->sub < IR_INPUT_COUNT, "it is of no known kind");
    uint32_t traits = node->op == IR_INPUT ? ir_input_traits[node->sub] : ir_op_traits[node->op];
    if (traits & (IR_TRAIT_VERTEX | IR_TRAIT_FRAGMENT))
        check_stage_op(v, node, traits);
    require(v, v->program->shader->is_abstract || !ir_has_trait(node, IR_TRAIT_ABSTRACT), "it has not been lowered");
    switch (node->op) {
    case IR_DESCRIPTOR:
        require(v, node->imm < v->program->shader->resources.variables.count, "there is no such resource");
        require(v, (node->type == IR_B256) == (node->sub == IR_DESCRIPTOR_IMAGE), "it cannot have this type");
        break;
    case IR_GRID:
        require(v, node->imm < 3 && (node->sub < IR_GRID_GROUP_SIZE || v->program->shader->is_kernel),
                "it is of no known kind");
        require(v, (node->type == IR_B64) == ir_grid_is_wide(node->sub), "it cannot have this type");
        break;
    case IR_CUBE_ADDRESS: require(v, (node->type == IR_B96) == !node->arg[1], "it cannot have this type"); break;
    case IR_SYSTEM_VALUE: check_system_value(v, node); break;
    case IR_OUTPUT: check_output(v, node); break;
    case IR_LOAD_INPUT:
    case IR_LOAD_OUTPUT:
    case IR_STORE_OUTPUT: require(v, ir_last_varying(node->imm) < IR_ALL_VARYINGS, "there is no such varying"); break;
    case IR_INPUT:
        require(v, node->sub != IR_USER_SGPR || node->imm < WS_LAYOUT_SGPRS, "there is no such SGPR");
        require(v, (node->type == IR_B64) == (node->sub == IR_ARGUMENT_POINTER || node->sub == IR_CONSTANT_POINTER),
                "it cannot have this type");
        break;
    case IR_ARGUMENT: require(v, node->imm % 4 == 0, "its offset is not a multiple of 4"); break;
    case IR_EXTRACT:
        require(v, (uint64_t)node->imm + ir_dwords(node->type) <= ir_dwords(first), "it reaches past its operand");
        break;
    case IR_PK_INTEGER: require(v, ir_packs_as_integers(node->sub), "it is of no known kind"); break;
    case IR_HALF: require(v, node->imm < 2, "there are only two halves"); break;
    case IR_ICMP:
    case IR_FCMP: require(v, node->sub < 16, "it is of no known kind"); break;
    case IR_F2F: require(v, (first == IR_B32) != (node->type == IR_B32), "just one side must be b32"); break;
    case IR_MATRIX_PRODUCT: require(v, node->imm < IR_PRODUCT_COUNT, "it is of no known kind"); /* fall through */
    case IR_FDOT2: require(v, node->type == type_of(v, node->arg[2]), "it cannot have this type"); break;
    case IR_LOAD_IMAGE:
    case IR_STORE_IMAGE:
    case IR_SAMPLE:
    case IR_SAMPLE_QUAD:
    case IR_QUERY_LOD: check_image(v, node); break;
    case IR_CUBE: require(v, node->sub <= IR_CUBE_MAJOR, "it is of no known kind"); break;
    case IR_ATOMIC_IMAGE:
    case IR_ATOMIC_ELEMENT:
        require(v, node->sub < IR_ATOMIC_FADD || v->program->shader->is_abstract, "it is not on integers");
        /* fall through */
    case IR_ATOMIC_BUFFER:
    case IR_ATOMIC_GLOBAL:
    case IR_ATOMIC_SHARED: check_atomic(v, node); break;
    case IR_BALLOT: require(v, ir_bits(node->type) == wave_size, "a mask is as wide as the wave"); break;
    case IR_INVERSE_BALLOT:
    case IR_LANES_BELOW: require(v, ir_bits(first) == wave_size, "a mask is as wide as the wave"); break;
    case IR_REDUCE:
    case IR_SCAN_INCLUSIVE:
    case IR_SCAN_EXCLUSIVE: check_reduction(v, node); break;
    default: break;
    }
}

/* ---- Regions ---- */

static void start_run(Validator *v, uint32_t dominator)
{
    v->run = v->runs.count;
    VECTOR_PUSH(v->program->arena, v->runs, (Run){.dominator = dominator, .size = 1});
}

static void add_edge(Validator *v, IrValue opener)
{
    if (!v->run)
        return;
    VECTOR_PUSH(v->program->arena, v->edges, (Edge){v->run, v->last_edge[opener]});
    v->last_edge[opener] = v->edges.count - 1;
}

static void merge_edges(Validator *v, IrValue opener)
{
    uint32_t common = 0;
    for (uint32_t edge = v->last_edge[opener]; edge; edge = v->edges.items[edge].previous) {
        uint32_t run = v->edges.items[edge].run;
        while (common && run != common && v->runs.items[run].climbed_for != opener) {
            uint32_t *later = run > common ? &run : &common;
            v->runs.items[*later].climbed_for = opener;
            *later = v->runs.items[*later].dominator;
        }
        common = common ? common : run;
    }
    v->run = 0;
    if (common)
        start_run(v, common);
}

static void close_arm(Validator *v, const IrNode *node)
{
    const IrNode *nodes = v->program->nodes;
    require(v, v->open.count, "no region is open");
    require(v, !(node->flags & IR_UNREACHED) == (v->run != 0), "its IR_UNREACHED flag is wrong");
    IrValue opener = VECTOR_LAST(v->open), next = nodes[opener].imm;
    add_edge(v, opener);
    if (node->op == IR_ELSE) {
        require(v, nodes[opener].op == IR_IF && next == v->at, "it is not the else of the open region");
        start_run(v, v->run_of[opener]);
        return;
    }
    if (nodes[opener].op == IR_IF)
        next = next < v->at && nodes[next].op == IR_ELSE ? nodes[next].imm : IR_NONE;
    require(v, node->imm == opener && next == v->at, "it is not the end of the open region");
    v->open.count--;
    if (nodes[opener].op == IR_LOOP)
        v->run = 0;
    else
        merge_edges(v, opener);
}

static void follow_regions(Validator *v, const IrNode *node)
{
    const IrNode *nodes = v->program->nodes;
    v->run_of[v->at] = is_floating(node) ? 1 : v->run;
    if (node->op == IR_ELSE || node->op == IR_END) {
        close_arm(v, node);
        return;
    }
    require(v, v->run || node->op == IR_NOP, "control cannot reach it");
    if (node->op == IR_BREAK) {
        require(v, node->imm < v->at && nodes[node->imm].op == IR_BLOCK && nodes[node->imm].imm > v->at,
                "its target is not a block around it");
        add_edge(v, node->imm);
        v->run = 0;
    } else if (ir_has_trait(node, IR_TRAIT_CONTROL)) {
        require(v, v->open.count < IR_MAX_NESTING, "it is nested too deeply");
        VECTOR_PUSH(v->program->arena, v->open, v->at);
        if (node->op == IR_LOOP)
            add_edge(v, v->at);
        start_run(v, v->run);
    }
}

/* ---- Dominance ---- */

/* A run comes after its dominator, so sizes add up backward, and orders are handed out forward. */
static void number_runs(Validator *v)
{
    Run *runs = v->runs.items;
    for (uint32_t i = v->runs.count - 1; i; i--)
        runs[runs[i].dominator].size += runs[i].size;
    for (uint32_t i = 1; i < v->runs.count; i++) {
        runs[i].order = runs[runs[i].dominator].next_order;
        runs[i].next_order = runs[i].order + 1;
        runs[runs[i].dominator].next_order += runs[i].size;
    }
}

static void check_dominates(const Validator *v, IrValue operand, uint32_t run)
{
    const Run *defining = &v->runs.items[v->run_of[operand]];
    require(v, v->runs.items[run].order - defining->order < defining->size, "an operand does not dominate its use");
}

static void check_phi(const Validator *v, const IrNode *phi, IrValue marker)
{
    const IrNode *nodes = v->program->nodes;
    bool in_loop = nodes[marker].op == IR_LOOP;
    require(v, in_loop || nodes[marker].op == IR_END, "it does not follow a loop or an end");
    IrOperands operands = ir_operands(v->program, phi);
    uint32_t edge = v->last_edge[in_loop ? marker : nodes[marker].imm], count = operands.count;
    require(v, count == 2 || (!in_loop && nodes[nodes[marker].imm].op == IR_BLOCK), "it needs two operands");
    if (in_loop && nodes[nodes[marker].imm].flags & IR_UNREACHED)
        count--;
    for (; edge && count; edge = v->edges.items[edge].previous) {
        IrValue operand = operands.items[--count];
        require(v, operand < v->at || (in_loop && count && operand < nodes[marker].imm), "an operand comes after it");
        check_dominates(v, operand, v->edges.items[edge].run);
    }
    require(v, !edge && !count, "it does not have one operand for each edge");
}

static void check_uses(Validator *v)
{
    IrValue before_phis = IR_NONE;
    for (v->at = 1; v->at < v->program->count; v->at++) {
        const IrNode *node = &v->program->nodes[v->at];
        if (node->op == IR_PHI) {
            check_phi(v, node, before_phis);
            continue;
        }
        if (node->op != IR_NOP)
            before_phis = v->at;
        IrOperands operands = ir_operands(v->program, node);
        for (uint32_t i = 0; i < operands.count; i++)
            check_dominates(v, operands.items[i], v->run_of[v->at]);
    }
}

void ir_validate(const IrProgram *program, ws_status status, const char *source)
{
    Validator validator = {.program = program, .status = status, .source = source}, *v = &validator;
    v->run_of = ARENA_ARRAY(program->arena, uint32_t, program->count);
    v->last_edge = ARENA_ZEROED(program->arena, uint32_t, program->count);
    VECTOR_PUSH(program->arena, v->edges, (Edge){0});
    start_run(v, 0); /* run 0 stands for none, and run 1 is the entry */
    start_run(v, 0);
    require(v, program->nodes[0].op == IR_NOP, "node 0 must be a nop");
    for (v->at = 0; v->at < program->count; v->at++) {
        const IrNode *node = &program->nodes[v->at];
        require(v, node->op < IR_OP_COUNT, "it is of no known kind");
        if (node->op != IR_NOP) {
            check_types(v, node);
            check_details(v, node);
        }
        follow_regions(v, node);
    }
    v->at = v->open.count ? VECTOR_LAST(v->open) : IR_NONE;
    require(v, !v->open.count, "it has no end");
    number_runs(v);
    check_uses(v);
}
