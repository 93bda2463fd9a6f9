/* Invariant outputs. An expression must give the same bits in every shader, so no rewrite may depend on what else the
 * shader does with its parts. Such a shader is built under IR_INVARIANT. Afterwards, all that an invariant output can
 * depend on, its backward slice, becomes exact, and the rest is set free.
 *
 * The reader's own sums of products stay fused, since it fuses them alike everywhere. Where a formula has several usual
 * forms, IR_INVARIANT picks ACO's, so that a program may have pipelines of both compilers: a matrix product then adds
 * its terms from the last to the first.
 *
 * Some results still differ from ACO's, and WS_INVARIANT_WITH_ACO refuses a shader that has one in its slice. They may
 * fold away, so such a shader is read a second time, with a mark in place of each. */
#include "ir/math/scalars.h"
#include "spirv/glsl.h"

/* ---- What may differ from ACO's ---- */

enum { FIRST_MARK = 2 * LIMIT_PUSH_CONSTANT_BYTES }; /* a mark loads the push constant of its function's number */

/* An estimate is alike where the hardware computes it, in 32 bits and the default mode. Each compiler folds it in a way
 * of its own. */
typedef enum Likeness { ALIKE, ESTIMATED, UNLIKE } Likeness;

static const uint8_t likenesses[GLSLstd450Count] = {
    [GLSLstd450Bad] = ESTIMATED,        [GLSLstd450Sqrt] = ESTIMATED,       [GLSLstd450InverseSqrt] = ESTIMATED,
    [GLSLstd450Exp2] = ESTIMATED,       [GLSLstd450Log2] = ESTIMATED,       [GLSLstd450Exp] = ESTIMATED,
    [GLSLstd450Log] = ESTIMATED,        [GLSLstd450Pow] = ESTIMATED,        [GLSLstd450Sin] = ESTIMATED,
    [GLSLstd450Cos] = ESTIMATED,        [GLSLstd450Tan] = ESTIMATED,        [GLSLstd450Sinh] = ESTIMATED,
    [GLSLstd450Cosh] = ESTIMATED,       [GLSLstd450Asinh] = ESTIMATED,      [GLSLstd450Acosh] = ESTIMATED,
    [GLSLstd450Atanh] = ESTIMATED,      [GLSLstd450Length] = ESTIMATED,     [GLSLstd450Distance] = ESTIMATED,
    [GLSLstd450Normalize] = ESTIMATED,  [GLSLstd450SmoothStep] = ESTIMATED, [GLSLstd450Asin] = UNLIKE,
    [GLSLstd450Acos] = UNLIKE,          [GLSLstd450Atan] = UNLIKE,          [GLSLstd450Atan2] = UNLIKE,
    [GLSLstd450Tanh] = UNLIKE,          [GLSLstd450Refract] = UNLIKE,       [GLSLstd450Determinant] = UNLIKE,
    [GLSLstd450MatrixInverse] = UNLIKE, [GLSLstd450PackUnorm2x16] = UNLIKE, [GLSLstd450PackSnorm2x16] = UNLIKE,
};

static bool may_differ(const Reader *r, Likeness likeness, IrValue result)
{
    const IrFloatMode *mode = &r->shader->float_mode;
    if (likeness != ESTIMATED)
        return likeness == UNLIKE;
    if (ir_is_const(&r->b, result))
        return spv_const_bits(r, result) != 0;
    return ir_type(&r->b, result) != IR_B32 || mode->toward_zero_32 || mode->keep_denormals_32;
}

void spv_compare_with_aco(Reader *r, Instruction in, uint32_t function)
{
    Value result = spv_value(r, in.words[2]);
    for (uint32_t i = 0; likenesses[function] != ALIKE && i < result.type->parts; i++) {
        if (!may_differ(r, likenesses[function], result.parts[i]))
            continue;
        r->invariance.has_differences = true;
        if (!r->invariance.marks_differences)
            return;
        IrNode mark = {IR_LOAD_PUSH, IR_B32, ir_access(IR_DWORDS, 4), IR_READ_ONLY, .imm = FIRST_MARK + 4 * function};
        ((IrValue *)result.parts)[i] = ir_float_to(&r->b, ir_emit(&r->b, mark), ir_type(&r->b, result.parts[i]));
    }
}

static bool are_all(const bool *holds, IrOperands operands)
{
    for (uint32_t i = 0; i < operands.count; i++)
        if (operands.items[i] && !holds[operands.items[i]])
            return false;
    return true;
}

static bool holds_for_a_part(IrProgram *program, const bool *holds, IrValue value)
{
    IrOperands parts = ir_operands(program, &program->nodes[value]);
    for (uint32_t i = 0; program->nodes[value].op == IR_VEC && i < parts.count; i++)
        if (holds[parts.items[i]])
            return true;
    return holds[value];
}

/* The values that unrolling may turn into constants. Inside its loop, a phi is one if it starts as one. An array is,
 * once it holds one. */
static const bool *find_foldable(Reader *r)
{
    IrProgram *program = &r->b.program;
    bool *folds = ARENA_ZEROED(r->arena, bool, program->count);
    for (IrValue at = 1; at < program->count; at++) {
        const IrNode *node = &program->nodes[at];
        IrOperands operands = ir_operands(program, node);
        bool is_table = node->op == IR_INPUT && node->sub == IR_CONSTANT_POINTER;
        bool follows = ir_has_trait(node, IR_TRAIT_ALU) || node->op == IR_PHI || node->op == IR_VEC ||
                       node->op == IR_LCSSA || node->op == IR_LOAD_LOCAL || node->op == IR_LOAD_GLOBAL;
        if (node->op == IR_PHI && operands.count == 2 && operands.items[1] >= at)
            operands.count = 1;
        folds[at] = node->op == IR_CONST || is_table || (follows && are_all(folds, operands));
        if (node->op == IR_STORE_LOCAL)
            folds[node->arg[0]] |= holds_for_a_part(program, folds, node->arg[2]);
        for (IrValue phi = node->imm + 1; node->op == IR_END && program->nodes[phi].op == IR_PHI; phi++)
            folds[phi] = are_all(folds, ir_operands(program, &program->nodes[phi]));
    }
    return folds;
}

static _Noreturn void refuse_difference(Reader *r, const char *what)
{
    arena_fail(r->arena, WS_ERROR_UNSUPPORTED, "an invariant output depends on %s, to which ACO may give other bits",
               what);
}

static void refuse_differences(Reader *r, const bool *matters)
{
    const bool *folds = NULL;
    for (IrValue at = 1; at < r->b.program.count; at++) {
        const IrNode *node = ir_node(&r->b, at);
        if (!matters[at])
            continue;
        if (node->op == IR_LOAD_PUSH && node->imm >= FIRST_MARK && r->invariance.marks_differences) {
            uint32_t function = (node->imm - FIRST_MARK) / 4;
            refuse_difference(r, function ? spv_name(r, "GLSL.std.450", function) : "a quotient");
        }
        if (node->op == IR_CUBE || node->op == IR_CUBE_ADDRESS)
            refuse_difference(r, "a place on a cube map");
        if (!ir_has_trait(node, IR_TRAIT_APPROXIMATE))
            continue;
        folds = folds ? folds : find_foldable(r);
        if (folds[node->arg[0]])
            refuse_difference(r, "a function of what may become a constant");
    }
}

/* ---- The slice ---- */

void spv_relax_all_but_invariants(Reader *r)
{
    IrProgram *program = &r->b.program;
    bool *matters = ARENA_ZEROED(r->arena, bool, program->count);
    for (uint32_t i = 0; i < r->invariance.outputs.count; i++)
        matters[r->invariance.outputs.items[i]] = true;
    /* Any branch, store or trip of a loop may decide an output. */
    for (IrValue at = 1; at < program->count; at++) {
        const IrNode *node = &program->nodes[at];
        matters[at] |= node->op == IR_IF || (ir_has_trait(node, IR_TRAIT_WRITES) && node->op != IR_OUTPUT);
        for (uint32_t i = 0; node->op == IR_PHI && i < node->arg[1]; i++)
            matters[ir_operands(program, node).items[i]] |= ir_operands(program, node).items[i] > at;
    }
    bool may_differ = r->invariance.marks_differences;
    for (IrValue at = program->count - 1; at > 0; at--) {
        IrNode *node = &program->nodes[at];
        IrOperands operands = ir_operands(program, node);
        for (uint32_t i = 0; matters[at] && i < operands.count; i++)
            matters[operands.items[i]] = true;
        if (!ir_has_trait(node, IR_TRAIT_FLOAT))
            continue;
        node->flags = (node->flags & ~IR_INVARIANT) | (matters[at] ? IR_EXACT : 0);
        may_differ |= matters[at] && (ir_has_trait(node, IR_TRAIT_APPROXIMATE) || !ir_has_trait(node, IR_TRAIT_ALU));
    }
    if (may_differ && r->invariance.is_with_aco)
        refuse_differences(r, matters);
}
