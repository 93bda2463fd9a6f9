/*                                 glslang gives            HLSL has
 *   -5 % 3, fmod(-5, 3)           1, the divisor's sign    -2, the dividend's
 *   WavePrefixSum and -Product    an inclusive scan        an exclusive one
 *   abs of a uint                 that of an int           the uint
 *   x << 33                       any value                x << 1
 *   a marked `*` of matrices      their product            the products of their components
 *   abs, lerp or ddx of a matrix  invalid SPIR-V           the function of each component
 *   a byte buffer's dimension     dwords                   bytes
 *
 * HLSL has no way to ask for the first four as glslang gives them, so every such instruction is changed. */
#include "cli/hlsl_repairs.h"

#include <spirv/unified1/GLSL.std.450.h>

#include "cli/hlsl_faults.h"
#include "cli/hlsl_layout.h"
#include "cli/hlsl_operators.h"

enum { SCAN_KIND_WORD = 4 };

typedef VECTOR(uint32_t) Words;

static void add_words(Arena *arena, Words *words, const uint32_t *more, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        VECTOR_PUSH(arena, *words, more[i]);
}

static SpvOp truncating(SpvOp op)
{
    return op == SpvOpSMod ? SpvOpSRem : op == SpvOpFMod ? SpvOpFRem : op;
}

static bool is_sum_or_product(SpvOp op)
{
    return op == SpvOpGroupNonUniformIAdd || op == SpvOpGroupNonUniformFAdd || op == SpvOpGroupNonUniformIMul ||
           op == SpvOpGroupNonUniformFMul;
}

static bool is_parameter(Instructions instructions, uint32_t id)
{
    for (const Instruction *in = instructions.items; in < instructions.items + instructions.count; in++)
        if (in->op == SpvOpFunctionParameter && in->words[2] == id)
            return true;
    return false;
}

/* glslang lists a function's buffer parameters in the interface, which crashes the optimiser. Returns the new length.
 */
static uint32_t drop_parameters(Instructions instructions, Instruction entry_point)
{
    uint32_t length = first_interface_word(entry_point);
    for (uint32_t i = length; i < entry_point.length; i++)
        if (!is_parameter(instructions, entry_point.words[i]))
            entry_point.words[length++] = entry_point.words[i];
    return length;
}

/* A module being rewritten. New constants go at the end of its declarations. */
typedef struct Repair {
    Arena *arena;
    Definitions module;
    Words declarations, code;
} Repair;

static uint32_t new_id(Repair *r)
{
    return r->declarations.items[SPIRV_BOUND_WORD]++;
}

/* Returns `result`. */
static uint32_t add_instruction(Repair *r, Words *words, SpvOp op, uint32_t type, uint32_t result,
                                const uint32_t *operands, uint32_t count)
{
    const uint32_t start[] = {(3 + count) << SpvWordCountShift | op, type, result};
    add_words(r->arena, words, start, COUNT_OF(start));
    add_words(r->arena, words, operands, count);
    return result;
}

static uint32_t add_binary(Repair *r, SpvOp op, uint32_t type, uint32_t a, uint32_t b)
{
    return add_instruction(r, &r->code, op, type, new_id(r), (const uint32_t[]){a, b}, 2);
}

/* An integer, or a vector of equal ones. */
static uint32_t add_constant(Repair *r, uint32_t type, uint32_t value)
{
    const uint32_t *words = r->module.of[type].words;
    if (r->module.of[type].op != SpvOpTypeVector)
        return add_instruction(r, &r->declarations, SpvOpConstant, type, new_id(r), (const uint32_t[]){value, 0},
                               words[2] > 32 ? 2 : 1);
    uint32_t part = add_constant(r, words[2], value);
    return add_instruction(r, &r->declarations, SpvOpConstantComposite, type, new_id(r),
                           (const uint32_t[]){part, part, part, part}, words[3]);
}

static Instruction scalar_type(const Repair *r, uint32_t id)
{
    Instruction type = r->module.of[id];
    return type.op == SpvOpTypeVector || type.op == SpvOpTypeMatrix ? scalar_type(r, type.words[2]) : type;
}

/* Only with -gV does glslang use a second set, whose instructions give no value. */
static bool is_extended(const Repair *r, Instruction in, enum GLSLstd450 number)
{
    return in.op == SpvOpExtInst && in.words[4] == number && scalar_type(r, in.words[1]).op == SpvOpTypeInt;
}

static bool is_marked(const Repair *r, uint32_t matrix)
{
    const Instruction *of = r->module.of;
    if (of[matrix].op != SpvOpMatrixTimesScalar)
        return false;
    Instruction factor = of[of[matrix].words[4]];
    factor = factor.op == SpvOpConvertSToF ? of[factor.words[3]] : factor;
    return is_extended(r, factor, GLSLstd450FindILsb) && of[factor.words[5]].op == SpvOpConstant &&
           of[factor.words[5]].words[3] == OPERATOR_MARK;
}

static void multiply_components(Repair *r, Instruction product)
{
    const uint32_t *type = r->module.of[product.words[1]].words;
    if (r->module.of[product.words[3]].words[1] != r->module.of[product.words[4]].words[1])
        fail(r->arena, "`*` multiplies components, so its matrices must have one shape; their product is `mul`");
    SpvOp op = scalar_type(r, type[2]).op == SpvOpTypeInt ? SpvOpIMul : SpvOpFMul;
    uint32_t columns[4];
    for (uint32_t i = 0; i < type[3]; i++) {
        uint32_t left = add_binary(r, SpvOpCompositeExtract, type[2], product.words[3], i);
        uint32_t right = add_binary(r, SpvOpCompositeExtract, type[2], product.words[4], i);
        columns[i] = add_binary(r, op, type[2], left, right);
    }
    add_instruction(r, &r->code, SpvOpCompositeConstruct, product.words[1], product.words[2], columns, type[3]);
}

/* The word of its first operand, if it is a function of each component of matrices. Otherwise 0. */
static uint32_t first_componentwise_operand(const Repair *r, Instruction in)
{
    uint32_t first = in.op == SpvOpExtInst ? 5 : in.op >= SpvOpDPdx && in.op <= SpvOpFwidthCoarse ? 3 : 0;
    return first && r->module.of[in.words[1]].op == SpvOpTypeMatrix ? first : 0;
}

/* Of a matrix. glslang spreads a scalar operand over a vector, but one of the wrong length. */
static uint32_t add_column(Repair *r, uint32_t type, uint32_t operand, uint32_t index)
{
    const Instruction *of = r->module.of;
    SpvOp kind = of[of[operand].words[1]].op;
    if (kind == SpvOpTypeMatrix)
        return add_binary(r, SpvOpCompositeExtract, type, operand, index);
    uint32_t x =
        kind == SpvOpTypeVector ? add_binary(r, SpvOpCompositeExtract, of[type].words[2], operand, 0) : operand;
    return add_instruction(r, &r->code, SpvOpCompositeConstruct, type, new_id(r), (const uint32_t[]){x, x, x, x},
                           of[type].words[3]);
}

static void apply_to_columns(Repair *r, Instruction in, uint32_t first_operand)
{
    const uint32_t *type = r->module.of[in.words[1]].words;
    uint32_t columns[4], *words = arena_copy(r->arena, in.words, in.length * sizeof *words);
    for (uint32_t i = 0; i < type[3]; i++) {
        for (uint32_t word = first_operand; word < in.length; word++)
            words[word] = add_column(r, type[2], in.words[word], i);
        columns[i] = add_instruction(r, &r->code, in.op, type[2], new_id(r), words + 3, in.length - 3);
    }
    add_instruction(r, &r->code, SpvOpCompositeConstruct, in.words[1], in.words[2], columns, type[3]);
}

static void wrap_shift_count(Repair *r, Instruction shift)
{
    Instruction count = r->module.of[shift.words[4]];
    uint32_t mask = scalar_type(r, shift.words[1]).words[2] - 1;
    if (count.op == SpvOpNop || (count.op == SpvOpConstant && count.words[3] <= mask))
        return;
    uint32_t type = count.words[1];
    shift.words[4] = add_binary(r, SpvOpBitwiseAnd, type, shift.words[4], add_constant(r, type, mask));
}

/* GetDimensions stores the length, and then glslang's own idea of the stride. */
static void repair_stride(Repair *r, const Instruction *length, const Stride *strides)
{
    const Instruction *of = r->module.of, *in = length;
    Instruction block = of[of[of[length->words[3]].words[1]].words[3]];
    Stride stride = strides[block.words[2 + length->words[4]]];
    if (stride.before == stride.after)
        return;
    for (int stores = 0; stores < 2; stores += in->op == SpvOpStore)
        if ((++in)->op == SpvOpFunctionEnd)
            return;
    Instruction stored = of[in->words[2]];
    if (stored.op == SpvOpConstant && of[stored.words[1]].op == SpvOpTypeInt && stored.words[3] == stride.before)
        in->words[2] = add_constant(r, stored.words[1], stride.after);
}

static void repair_instruction(Repair *r, Words *words, Instruction in)
{
    if (in.op == SpvOpMatrixTimesMatrix && (is_marked(r, in.words[3]) || is_marked(r, in.words[4]))) {
        multiply_components(r, in);
        return;
    }
    uint32_t first_operand = first_componentwise_operand(r, in);
    if (first_operand) {
        apply_to_columns(r, in, first_operand);
        return;
    }
    if (is_extended(r, in, GLSLstd450SAbs) && !scalar_type(r, in.words[1]).words[3]) {
        add_instruction(r, words, SpvOpCopyObject, in.words[1], in.words[2], &in.words[5], 1);
        return;
    }
    if (in.op == SpvOpEntryPoint)
        in.length = drop_parameters(r->module.instructions, in);
    else if (in.op == SpvOpSpecConstantOp)
        in.words[3] = truncating(in.words[3]);
    else if (in.op >= SpvOpShiftRightLogical && in.op <= SpvOpShiftLeftLogical)
        wrap_shift_count(r, in);
    else if (is_sum_or_product(in.op) && in.words[SCAN_KIND_WORD] == SpvGroupOperationInclusiveScan)
        in.words[SCAN_KIND_WORD] = SpvGroupOperationExclusiveScan;
    in.words[0] = in.length << SpvWordCountShift | truncating(in.op);
    add_words(r->arena, words, in.words, in.length);
}

void repair_operations(Arena *arena, const Translation *t)
{
    Bytes spirv = read_own_file(arena, t->output);
    Repair r = {arena, .module = find_definitions(arena, spirv)};
    refuse_faulty_spirv(arena, r.module, t->module->path);
    const Stride *strides = lay_out_buffers(arena, r.module, &t->outline);
    Words *words = &r.declarations;
    add_words(arena, words, (const uint32_t *)spirv.data, SPIRV_HEADER_WORDS);
    for (uint32_t i = 0; i < r.module.instructions.count; i++) {
        const Instruction *in = &r.module.instructions.items[i];
        words = in->op == SpvOpFunction ? &r.code : words;
        if (in->op == SpvOpArrayLength)
            repair_stride(&r, in, strides);
        repair_instruction(&r, words, *in);
    }
    add_words(arena, &r.declarations, r.code.items, r.code.count);
    write_file(arena, t->output, r.declarations.items, r.declarations.count * sizeof(uint32_t));
}

static bool is_byte_buffer(Instructions instructions, const HlslOutline *outline, uint32_t id)
{
    for (const Instruction *in = instructions.items; in < instructions.items + instructions.count; in++)
        if (in->op == SpvOpName && in->words[1] == id)
            return has_string(outline->byte_buffers, (const char *)&in->words[2]);
    return false;
}

static void add_doubling(Arena *arena, Words *words, uint32_t type, uint32_t result, uint32_t operand)
{
    const uint32_t sum[] = {5 << SpvWordCountShift | SpvOpIAdd, type, result, operand, operand};
    add_words(arena, words, sum, COUNT_OF(sum));
}

void repair_buffer_sizes(Arena *arena, const char *path, const HlslOutline *outline)
{
    Bytes spirv = read_own_file(arena, path);
    Instructions instructions = list_instructions(arena, spirv);
    Words repaired = {0};
    add_words(arena, &repaired, (const uint32_t *)spirv.data, SPIRV_HEADER_WORDS);
    for (uint32_t i = 0; i < instructions.count; i++) {
        Instruction in = instructions.items[i];
        if (in.op != SpvOpArrayLength || !is_byte_buffer(instructions, outline, in.words[3])) {
            add_words(arena, &repaired, in.words, in.length);
            continue;
        }
        /* Two doublings need no constant, which would have to be declared elsewhere. */
        uint32_t type = in.words[1], bytes = in.words[2];
        uint32_t dwords = repaired.items[SPIRV_BOUND_WORD]++, halves = repaired.items[SPIRV_BOUND_WORD]++;
        in.words[2] = dwords;
        add_words(arena, &repaired, in.words, in.length);
        add_doubling(arena, &repaired, type, halves, dwords);
        add_doubling(arena, &repaired, type, bytes, halves);
    }
    write_file(arena, path, repaired.items, repaired.count * sizeof *repaired.items);
}

static bool comes_from_resource_array(const Instruction *of, Instruction in)
{
    if (in.op == SpvOpSampledImage)
        return comes_from_resource_array(of, of[in.words[3]]) || comes_from_resource_array(of, of[in.words[4]]);
    if (in.op == SpvOpLoad)
        return of[in.words[1]].op >= SpvOpTypeImage && of[in.words[1]].op <= SpvOpTypeSampledImage &&
               comes_from_resource_array(of, of[in.words[3]]);
    if (in.op != SpvOpAccessChain || of[in.words[3]].op != SpvOpVariable)
        return false;
    const uint32_t *pointer = of[of[in.words[3]].words[1]].words;
    return (of[pointer[3]].op == SpvOpTypeArray || of[pointer[3]].op == SpvOpTypeRuntimeArray) &&
           (pointer[2] == SpvStorageClassUniformConstant || pointer[2] == SpvStorageClassUniform ||
            pointer[2] == SpvStorageClassStorageBuffer);
}

void mark_non_uniform_indices(Arena *arena, const char *path)
{
    Bytes spirv = read_own_file(arena, path);
    Definitions module = find_definitions(arena, spirv);
    Words marks = {0}, marked = {0};
    for (uint32_t id = 0; id < module.bound; id++) {
        const uint32_t mark[] = {3 << SpvWordCountShift | SpvOpDecorate, id, SpvDecorationNonUniform};
        if (comes_from_resource_array(module.of, module.of[id]))
            add_words(arena, &marks, mark, COUNT_OF(mark));
    }
    const uint32_t capability[] = {2 << SpvWordCountShift | SpvOpCapability, SpvCapabilityShaderNonUniform};
    add_words(arena, &marked, (const uint32_t *)spirv.data, SPIRV_HEADER_WORDS);
    add_words(arena, &marked, capability, COUNT_OF(capability));
    for (uint32_t i = 0; i < module.instructions.count; i++) {
        Instruction in = module.instructions.items[i];
        if (in.op == SpvOpDecorate) {
            add_words(arena, &marked, marks.items, marks.count);
            marks.count = 0;
        }
        add_words(arena, &marked, in.words, in.length);
    }
    write_file(arena, path, marked.items, marked.count * sizeof *marked.items);
}
