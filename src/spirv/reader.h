/* The state of reading one module, and what every instruction family needs: ids, values and errors.
 *
 * The reader walks twice. The index walk (module.c, usage.c) checks the module's outline and notes where each id is
 * defined. The build walk (flow.c) starts at the entry point and hands each instruction that it reaches to its row of
 * instructions.def. Types and constants are read when first used.
 *
 * Nothing in the module is trusted: an id is used only through the functions here, which check it. */
#pragma once

#include "ir/builder.h"
#include "spirv/enumerants.h"
#include "spirv/module.h"

/* docs/spirv.md lists these. */
enum {
    LIMIT_MODULE_WORDS = 1 << 26,
    LIMIT_ID_BOUND = 1 << 22,
    LIMIT_NESTING = 1024, /* of constructs and calls together, and of constants */
    LIMIT_TYPE_DEPTH = 255,
    LIMIT_VALUE_PARTS = 1 << 16,
    LIMIT_INLINED_WORDS = 1 << 23,
    LIMIT_WORK = 1 << 25,
    LIMIT_BINDINGS = 1 << 12,
    LIMIT_WORKGROUP_SIZE = 1024,
    LIMIT_SHARED_BYTES = 1 << 16,
    LIMIT_LOCAL_BYTES = 1 << 17,
    LIMIT_PUSH_CONSTANT_BYTES = 1 << 12,
    LIMIT_CONSTANT_BYTES = 1 << 24,
};

typedef struct Instruction {
    const uint32_t *words; /* from the opcode on */
    uint32_t count;
    uint32_t variant; /* from its row */
} Instruction;

typedef struct Value {
    const Type *type;
    const IrValue *parts;
} Value;

typedef struct Frame Frame;
typedef struct Table Table;
typedef struct PixelReader PixelReader;
typedef struct RayReader RayReader;
typedef struct Debug Debug;
typedef struct KernelModel KernelModel;

/* A stretch of code in the dominator tree. The live scopes are those that dominate the instruction being read. */
typedef struct Scope {
    uint32_t parent;
    bool live;
} Scope;

enum { SCOPE_NONE, SCOPE_MODULE };

/* What the entry point's execution modes ask of floats, beyond IrFloatMode. */
typedef struct FloatControls {
    uint8_t flags[IR_B64 + 1]; /* IrFlag bits that hold for each float type unless an instruction has its own */
    bool halves_round_to_even; /* by request, where by default they may also truncate */
} FloatControls;

/* Where the entry point's variables live: see memory.h. */
typedef struct Storage {
    bool writes_buffers; /* or texel buffers */
    bool has_descriptor_tables;
    uint8_t buffer_qualifiers; /* of all buffers together */
    uint8_t shared_layout;     /* Layout */
    bool shared_is_tight;      /* padding would not fit */
    bool has_promoted;         /* any variable yet */
    bool fills_table;
    uint32_t live_queries; /* in the functions that are being read, but for those in arrays */
    VECTOR(Table) tables;
} Storage;

/* Where the build walk is: see flow.h. */
typedef struct BuildWalk {
    Frame *frame;
    VECTOR(Scope) scopes;
    uint32_t scope;
    uint32_t stamp; /* the last one handed out, to a call or a search */
    VECTOR(uint32_t) pending_blocks;
    VECTOR(IrVariable) carried;
} BuildWalk;

/* Which four invocations of a compute shader make a quad, for derivatives. */
typedef enum QuadShape { QUADS_NONE, QUADS_LINEAR, QUADS_SQUARE } QuadShape;

/* Of a task or mesh shader: see mesh.c. */
typedef struct MeshReader {
    IrVariable amounts;
    IrLabel exit;
    bool writes_payload;
} MeshReader;

/* See invariance.c. */
typedef struct Invariance {
    VECTOR(IrValue) outputs;
    bool is_with_aco, has_differences, marks_differences;
} Invariance;

struct Reader {
    IrBuilder b;
    Arena *arena;
    IrShader *shader;
    const ws_options *options;
    const uint32_t *entry; /* its OpEntryPoint */
    bool may_choose_wave_size;
    StageSet stages; /* of which the entry point may be */

    Module module;
    FloatControls floats;
    QuadShape quads;
    Storage storage;
    BuildWalk walk;
    MeshReader mesh;
    Invariance invariance;
    PixelReader *pixel;  /* NULL unless the stage has pixels */
    RayReader *rays;     /* likewise, rays */
    Debug *debug;        /* NULL unless lines and names are wanted */
    KernelModel *kernel; /* NULL for a shader */

    const uint32_t *at;   /* the instruction that an error is about, or NULL */
    uint32_t work, depth; /* see spv_spend and spv_descend */
};

/* ---- Errors (errors.c). Each names the instruction at r->at ---- */

_Noreturn void spv_fail(Reader *r, ws_status status, const char *format, ...)
    __attribute__((format(printf, 3, 4), cold));
#define spv_invalid(r, ...) spv_fail(r, WS_ERROR_INVALID, __VA_ARGS__)
#define spv_past_limit(r, ...) spv_fail(r, WS_ERROR_LIMIT, __VA_ARGS__)

/* Refuses an enumerant by name. `kind` is spelled as in the specification: "Capability". */
_Noreturn void spv_refuse(Reader *r, const char *kind, uint32_t value) __attribute__((cold));
/* Refuses by name the first bit of a mask that is not `known`. */
void spv_check_mask(Reader *r, const char *kind, uint32_t mask, uint32_t known);
/* An enumerant's name, or else its number. */
const char *spv_name(Reader *r, const char *kind, uint32_t value) __attribute__((cold));

/* Counts steps that the instruction's length does not bound, so that no module takes long. */
static inline void spv_spend(Reader *r, uint32_t steps)
{
    if (steps > LIMIT_WORK - r->work)
        spv_past_limit(r, "the module expands to more than %d steps of work", LIMIT_WORK);
    r->work += steps;
}

/* Bounds recursion. Whoever calls it lowers r->depth on return. */
static inline void spv_descend(Reader *r)
{
    if (++r->depth > LIMIT_NESTING)
        spv_past_limit(r, "nesting is deeper than %d levels", LIMIT_NESTING);
}

/* ---- Instructions and ids ---- */

static inline uint32_t spv_opcode(const uint32_t *words)
{
    return words[0] & SpvOpCodeMask;
}

static inline uint32_t spv_length(const uint32_t *words)
{
    return words[0] >> SpvWordCountShift;
}

static inline bool spv_declares_variable(const uint32_t *words)
{
    return spv_opcode(words) == SpvOpVariable || spv_opcode(words) == SpvOpUntypedVariableKHR;
}

/* The id that a variable's declaration gives as its first value, or 0. */
static inline uint32_t spv_initialiser(const uint32_t *words)
{
    uint32_t index = spv_opcode(words) == SpvOpVariable ? 4 : 5;
    return index < spv_length(words) ? words[index] : 0;
}

/* A word that the instruction's row does not promise. */
static inline uint32_t spv_word(Reader *r, Instruction in, uint32_t index)
{
    if (index >= in.count)
        spv_invalid(r, "an operand is missing");
    return in.words[index];
}

/* The string that starts at a word, as printable text. */
const char *spv_string(Reader *r, const uint32_t *instruction, uint32_t index);

static inline Id *spv_id(Reader *r, uint32_t id)
{
    if (id >= r->module.bound)
        spv_invalid(r, "id %%%u is past the module's bound of %u", id, r->module.bound);
    return &r->module.ids[id];
}

/* Fails with "id is not `what`", or "is not defined". */
_Noreturn void spv_wrong_id(Reader *r, uint32_t id, const char *what) __attribute__((cold));

static inline const uint32_t *spv_definition(Reader *r, uint32_t id)
{
    if (!spv_id(r, id)->offset)
        spv_wrong_id(r, id, "defined");
    return r->module.words + r->module.ids[id].offset;
}

static inline const Type *spv_type(Reader *r, uint32_t id)
{
    const Id *entry = spv_id(r, id);
    return entry->kind == ID_TYPE ? entry->type : spv_make_type(r, id);
}

static inline const Type *spv_result_type(Reader *r, Instruction in)
{
    return spv_type(r, in.words[1]);
}

/* ---- Decorations (decorations.c) ---- */

void spv_index_decoration(Reader *r, Instruction in);
const Decoration *spv_search_decorations(Reader *r, uint32_t head, SpvDecoration wanted);
uint32_t spv_decoration_operand(Reader *r, const Decoration *decoration);
/* The Qualifier that a decoration is, or 0. */
uint8_t spv_qualifier(const Decoration *decoration);
uint8_t spv_qualifiers_of(Reader *r, uint32_t id);

/* NULL if the id, which has been checked, lacks it. */
static inline const Decoration *spv_decoration(Reader *r, uint32_t id, SpvDecoration wanted)
{
    uint32_t head = r->module.ids[id].decorations;
    return head ? spv_search_decorations(r, head, wanted) : NULL;
}

/* ---- Values (values.c) ---- */

Value spv_resolve_value(Reader *r, uint32_t id);
_Noreturn void spv_wrong_shape(Reader *r, uint32_t id, Shape expected) __attribute__((cold));

static inline bool spv_is_live(const Reader *r, const Id *entry)
{
    return r->walk.scopes.items[entry->scope].live;
}

static inline Value spv_value(Reader *r, uint32_t id)
{
    const Id *entry = spv_id(r, id);
    if (entry->kind == ID_VALUE && spv_is_live(r, entry))
        return (Value){entry->type, entry->parts};
    return spv_resolve_value(r, id);
}

/* The components of a scalar or vector that must have a shape. */
static inline const IrValue *spv_operand(Reader *r, uint32_t id, Shape shape)
{
    Value value = spv_value(r, id);
    if (!spv_same_shape(value.type->shape, shape))
        spv_wrong_shape(r, id, shape);
    return value.parts;
}

/* A scalar or vector of any width; of any length too, if `count` is 0. */
static inline Value spv_operand_of(Reader *r, uint32_t id, TypeKind kind, unsigned count)
{
    Value value = spv_value(r, id);
    if (value.type->shape.kind != kind || (count && value.type->shape.count != count))
        spv_wrong_shape(r, id, (Shape){.kind = kind, .count = count});
    return value;
}

static inline const IrValue *spv_parts(Reader *r, uint32_t id, const Type *type)
{
    Value value = spv_value(r, id);
    if (value.type != type)
        spv_expect_type(r, value.type, type);
    return value.parts;
}

static inline IrValue spv_condition(Reader *r, uint32_t id)
{
    return *spv_operand(r, id, spv_shape(TYPE_BOOL, 1, 1));
}

/* An integer scalar of any width, zero-extended or truncated to b32. */
IrValue spv_index(Reader *r, uint32_t id);
uint64_t spv_constant_integer(Reader *r, uint32_t id);
/* Evaluates an ID_UNREAD_CONSTANT (constants.c). */
void spv_read_constant(Reader *r, uint32_t id);

static inline void spv_define(Reader *r, uint32_t id, const Type *type, const IrValue *parts)
{
    Id *entry = &r->module.ids[id];
    entry->kind = ID_VALUE;
    entry->scope = r->walk.scope;
    entry->type = type;
    entry->parts = parts;
}

IrValue *spv_new_parts(Reader *r, const Type *type);

/* Defines the instruction's result, whose parts the caller fills once it has looked up every operand. */
IrValue *spv_result(Reader *r, Instruction in, const Type *type);

/* The result's shape, which must be of this kind and, unless `count` is 0, length. */
static inline Shape spv_result_shape(Reader *r, Instruction in, TypeKind kind, unsigned count)
{
    Shape shape = spv_result_type(r, in)->shape;
    if (shape.kind != kind || (count && shape.count != count))
        spv_wrong_shape(r, in.words[1], (Shape){.kind = kind, .count = count});
    return shape;
}

/* As spv_result, for a type that spv_result_shape has checked. */
static inline IrValue *spv_components(Reader *r, Instruction in)
{
    const Type *type = r->module.ids[in.words[1]].type;
    IrValue *parts = ARENA_ARRAY(r->arena, IrValue, MAX(type->shape.count, MAX_SHADER_COMPONENTS));
    spv_define(r, in.words[2], type, parts);
    return parts;
}

static inline IrValue spv_u32(Reader *r, uint32_t bits)
{
    return ir_const(&r->b, IR_B32, bits);
}

static inline uint64_t spv_const_bits(const Reader *r, IrValue constant)
{
    return ir_const_bits(ir_node(&r->b, constant));
}

/* Fills `parts` with zeros and null pointers, or with undefs. */
void spv_null_parts(Reader *r, const Type *type, IrValue *parts);
void spv_undefined_parts(Reader *r, const Type *type, IrValue *parts);

/* ---- Values in the builder's variables, one variable a part (values.c) ---- */

IrVariable spv_new_variables(Reader *r, const Type *type);
/* Parts `first` to `first + count` of the variables made for `whole`. */
void spv_get_variables(Reader *r, IrVariable variables, const Type *whole, uint32_t first, uint32_t count,
                       IrValue *parts);
void spv_set_variables(Reader *r, IrVariable variables, const Type *whole, uint32_t first, uint32_t count,
                       const IrValue *parts);

/* ---- Scopes (scopes.c) ---- */

void spv_init_scopes(Reader *r);
/* Goes on in a new scope, which `dominator` dominates. */
void spv_enter_scope(Reader *r, uint32_t dominator);
/* The nearest scope that dominates both this one and `other`, which may be SCOPE_NONE. */
uint32_t spv_common_scope(Reader *r, uint32_t other);

/* ---- Invariant outputs (invariance.c) ---- */

/* If r->invariance.is_with_aco, after a function of GLSL.std.450. A division or a remainder is GLSLstd450Bad. */
void spv_compare_with_aco(Reader *r, Instruction in, uint32_t function);
/* Makes the float arithmetic exact that leads to one of r->invariance.outputs. */
void spv_relax_all_but_invariants(Reader *r);

/* ---- The module's outline ---- */

void spv_index_module(Reader *r, const void *bytes, size_t size);       /* module.c */
void spv_index_entry_points(Reader *r, const void *bytes, size_t size); /* and nothing else */
void spv_check_capability(Reader *r, Instruction in);                   /* features.c */
void spv_check_extension(Reader *r, Instruction in);
/* Refuses an unsupported feature now, unless it may be there for another entry point than the chosen one. */
void spv_check_features_of_others(Reader *r);
void spv_check_memory_model(Reader *r, Instruction in);
void spv_import_instruction_set(Reader *r, Instruction in);
