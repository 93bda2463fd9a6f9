/* Variables and pointers. A logical pointer never reaches the IR: it is a record of where its access chain has led. */
#pragma once

#include "spirv/flow.h"

/* ---- What the index walk learns of variables (usage.c) ---- */

typedef enum VariableFlag {
    VARIABLE_GLOBAL = 1 << 0,
    VARIABLE_USED = 1 << 1,    /* a global that the entry point names */
    VARIABLE_INDEXED = 1 << 2, /* with an index that is not a constant */
    VARIABLE_WRITTEN = 1 << 3,
    VARIABLE_VARIES = 1 << 4,     /* written with anything but `constant` */
    VARIABLE_ESCAPES = 1 << 6,    /* a kernel uses its address as a value */
    VARIABLE_MIXED = 1 << 7,      /* a phi or select may give a pointer into it or into something else */
    VARIABLE_STEPS_BACK = 1 << 8, /* a kernel adds a negative constant to a pointer into it */
    VARIABLE_WRITTEN_BY_CALLEE = 1 << 9,
} VariableFlag;

/* Of a shader's Function variable: the instructions that name it or a pointer into it, in the module's order. */
typedef struct Mentions {
    const uint32_t *first; /* NULL if there is none */
    uint32_t home;         /* the first one's block, which dominates the others unless `strays` */
    uint32_t writes;
    bool strays;
} Mentions;

/* An OpVariable or a parameter. */
struct Variable {
    uint32_t id;
    uint32_t storage;  /* SpvStorageClass; a parameter has none */
    uint32_t constant; /* the id of its initialiser, or of a constant that is stored to all of it */
    uint32_t flags;    /* VariableFlag */
    uint32_t stamp;    /* of the last function that named it, or loop that carried it */

    uint32_t origin; /* of a kernel's phi or select of pointers: see kernel/escapes.c */

    Mentions mentions;

    /* Of the build walk */
    const Type *type;
    IrVariable first;
    uint32_t resource;        /* its index in IrResources.variables; or of a ray query, among those that are live */
    const Pointer *twins;     /* of a fragment input: see interpolate.c */
    const uint32_t *varyings; /* of each part of a vertex or patch in memory: see arrayed.c */
};

/* The first variables stand for whatever a pointer of unknown origin may reach. */
enum { ROOT_NONE, ROOT_ANY_BUFFER, ROOT_PHYSICAL, ROOT_ANY_IMAGE, ROOT_COUNT };

typedef enum UseKind { USE_NAMED, USE_WRITE, USE_CALL, USE_ARGUMENT } UseKind;

/* Each argument follows its call. */
struct Use {
    uint32_t kind;   /* UseKind */
    uint32_t target; /* a variable, or a call's word offset */
};

void spv_init_usage(Reader *r);
void spv_add_variable(Reader *r, uint32_t id, uint32_t storage, uint32_t flags);
void spv_note_pointers(Reader *r, Instruction in, unsigned pointer_use, Function *function);
/* Lists a global at its first use. Code follows that order and not that of the declarations, which glslang changes when
 * it adds debug information. */
void spv_use_global(Reader *r, Variable *variable);
/* Completes the flags of all that a function and its callees use, and their size. Refuses recursion. */
void spv_summarise(Reader *r, Function *function);

/* Whether the variable's first mention is known to dominate the others. */
static inline bool spv_has_home(const Reader *r, const Variable *variable)
{
    const Mentions *mentions = &variable->mentions;
    return mentions->first && !mentions->strays && !r->module.blocks.items[mentions->home].function->is_out_of_order;
}

/* ---- What stretches of code may write (writes.c) ---- */

/* Adds to r->walk.carried the promoted variables that one trip of a loop may write and the next read. */
void spv_find_carried(Reader *r, Block *header);
/* Adds all that one block may write, after the caller has taken a new stamp. */
void spv_carry_writes(Reader *r, const Block *block);

/* ---- Copies that need not be made (copies.c) ---- */

enum { SMALLEST_DEFERRED_PARTS = 17 };

/* For an OpLoad of so many parts, an OpStore of them, and an OpCompositeExtract from a deferred value. Each returns
 * whether it has dealt with the instruction. */
bool spv_defer_load(Reader *r, Instruction in, const Pointer *source);
bool spv_forward_copy(Reader *r, Instruction in);
bool spv_defer_extract(Reader *r, Instruction in);

/* ---- Pointers (pointer.c) ---- */

typedef enum Space {
    SPACE_PROMOTED, /* the builder's variables; `constant` counts parts */
    SPACE_LOCAL,    /* base: a `local` */
    SPACE_TABLE,    /* among the shader's constants */
    SPACE_BUILT_IN,
    SPACE_SHARED,
    SPACE_PUSH_CONSTANTS,
    SPACE_BUFFER,      /* base: a descriptor, or none for the variable's own */
    SPACE_DESCRIPTORS, /* an array of buffers */
    SPACE_PHYSICAL,    /* base: an address */
    SPACE_GENERIC,     /* base: an address, or an offset and a tag (kernel/kernel.h) */
    SPACE_SCRATCH,
    SPACE_HANDLES,  /* images and samplers; the offset counts descriptors */
    SPACE_HEAP,     /* descriptors of any kind; the offset counts bytes */
    SPACE_TEXEL,    /* base: a descriptor; offset: an image address; stride: the `imm` of an access */
    SPACE_VERTICES, /* an array of vertices, each of which is in the next space */
    SPACE_VARYINGS, /* base: a vertex, or none for the patch; `constant` counts parts, and the offset varyings */
    SPACE_NOWHERE,  /* past the end of a promoted variable */
} Space;

/* The byte address is base + offset + constant. */
struct Pointer {
    const Type *type;   /* of what it points to */
    Variable *variable; /* NULL if that is unknown */
    IrValue base, offset;
    uint32_t constant;
    uint32_t alignment; /* of base + offset */
    uint32_t stride;    /* of the last array that the chain indexed, or 0 */
    IrValue stray;      /* under probes: a b64 of an index that is out of range and its bound, or of zeros */
    MatrixLayout matrix;
    uint8_t space;      /* Space */
    uint8_t layout;     /* Layout */
    uint8_t qualifiers; /* Qualifier */
    bool is_read_only;  /* the dispatch does not write there, unless qualifiers say that others may */
    bool is_forwarded;  /* it stands for a pointer into a copy, whose stores are not made: see copies.c */
};

enum { NULL_SHARED_POINTER = -1, DESCRIPTOR_DWORDS = 4 };

/* Whether the id is an OpConstant of a 32-bit integer. Most only number a member or a scope, and need no node. */
static inline bool spv_is_literal(Reader *r, uint32_t id, uint32_t *literal)
{
    const uint32_t *words = r->module.words + spv_id(r, id)->offset;
    if (words[0] != (4u << SpvWordCountShift | SpvOpConstant) ||
        !spv_same_shape(spv_type(r, words[1])->shape, spv_shape(TYPE_INT, 32, 1)))
        return false;
    *literal = words[3];
    return true;
}

/* Of an address that is a multiple of `alignment`, plus a multiple of `step`. */
static inline uint32_t spv_common_alignment(uint32_t alignment, uint32_t step)
{
    uint32_t both = alignment | step;
    return both & -both;
}

const Pointer *spv_resolve_pointer(Reader *r, uint32_t id);

static inline const Pointer *spv_pointer(Reader *r, uint32_t id)
{
    const Id *entry = spv_id(r, id);
    return entry->kind == ID_POINTER && spv_is_live(r, entry) ? entry->pointer : spv_resolve_pointer(r, id);
}

static inline void spv_define_pointer(Reader *r, uint32_t id, const Type *type, const Pointer *pointer)
{
    Id *entry = &r->module.ids[id];
    entry->kind = ID_POINTER;
    entry->scope = r->walk.scope;
    entry->type = type;
    entry->pointer = pointer;
}

const Pointer *spv_retype(Reader *r, const Pointer *pointer, const Type *type);

/* The pointer, which if it is untyped is taken to lead to a `type`. */
static inline const Pointer *spv_pointer_to(Reader *r, uint32_t id, const Type *type)
{
    const Pointer *pointer = spv_pointer(r, id);
    return RARELY(!r->module.ids[id].type->pointee) ? spv_retype(r, pointer, type) : pointer;
}

/* Gives `id` the value or pointer that `source` has. */
void spv_define_copy(Reader *r, uint32_t id, const Type *type, uint32_t source);
/* A pointer as parts: a descriptor's dwords and an offset, an offset in shared memory, or an address. */
const IrValue *spv_pointer_parts(Reader *r, const Type *type, const Pointer *pointer);
IrValue spv_descriptor(Reader *r, const Pointer *pointer);
/* Moves a pointer to a member or element that exists, in any space but that of descriptors. */
void spv_step_to_child(Reader *r, Pointer *pointer, uint32_t index);
/* Its offset and its constant together. */
IrValue spv_whole_offset(Reader *r, const Pointer *pointer);

/* ---- Inputs and outputs in memory (arrayed.c) ---- */

static inline bool spv_is_arrayed(const Pointer *pointer)
{
    return pointer->space == SPACE_VERTICES || pointer->space == SPACE_VARYINGS;
}

/* Returns false for a variable that is not one of those. */
bool spv_set_up_arrayed(Reader *r, Variable *variable);
void spv_step_in_arrayed(Reader *r, Pointer *pointer, IrValue index);
void spv_load_arrayed(Reader *r, const Pointer *pointer, IrValue *parts);
void spv_store_arrayed(Reader *r, const Pointer *pointer, const IrValue *parts);

/* ---- A task shader's payload (mesh.c) ---- */

static inline bool spv_is_payload(const Pointer *pointer)
{
    return pointer->space == SPACE_BUFFER && pointer->layout == LAYOUT_OURS;
}

/* Whether an OpStore writes back what was just loaded, as DXC has each invocation do with the whole payload. */
bool spv_restores_payload(Reader *r, Instruction in);

/* ---- Offsets that do not wrap (robust.c) ---- */

static inline bool spv_is_robust(const Reader *r, const Pointer *pointer)
{
    return r->options->robustness & WS_ROBUST_BUFFER_ACCESS_2 && pointer->space == SPACE_BUFFER;
}

void spv_step_robustly(Reader *r, Pointer *pointer, Value index, uint32_t stride);
IrValue spv_robust_product(Reader *r, Value index, uint32_t stride);
/* By the product of two b32. It leaves the alignment to the caller. */
void spv_advance_robustly(Reader *r, Pointer *pointer, IrValue index, IrValue bytes);
/* The offset after a signed step. */
IrValue spv_robust_neighbour(Reader *r, IrValue offset, Value element, uint32_t stride);
/* Of a pointer that has an offset. */
IrValue spv_robust_whole_offset(Reader *r, const Pointer *pointer);
/* What an access uses in place of the pointer's offset. */
IrValue spv_robust_offset(Reader *r, const Pointer *pointer);

/* ---- Where variables live (variables.c, resources.c, tables.c, built_in.c) ---- */

/* Places and initialises the global variables that the entry point uses. */
void spv_set_up_globals(Reader *r);
/* Workgroup variables get their place at their first use, so that dead code costs no memory. */
void spv_place_shared(Reader *r, Variable *variable);
/* Sets the variable's type, and returns that of a pointer to it. Errors are about the variable from then on. */
const Type *spv_type_variable(Reader *r, Variable *variable);
/* A pointer to all of a variable, which the variable's id now names. */
Pointer *spv_new_variable_pointer(Reader *r, Variable *variable, Space space, Layout layout);

/* A pointer to a new variable that is like a private one. */
Pointer spv_new_twin(Reader *r, const Pointer *original);

/* Fills IrShader.resources, and gives their variables pointers. */
void spv_declare_resources(Reader *r);
/* For a variable that is a heap: gives it a pointer and fills `resource`. NULL for any other. */
Pointer *spv_declare_heap(Reader *r, Variable *variable, ws_resource *resource);
/* `index` is IR_NONE for the first element. */
IrValue spv_fetch_descriptor(Reader *r, const Variable *variable, IrDescriptor part, IrValue index);

static inline IrValue spv_buffer_size(Reader *r, IrValue descriptor)
{
    return ir_emit(&r->b, (IrNode){.op = IR_BUFFER_SIZE, .arg = {descriptor}});
}

/* One or two dwords of the push constants, or of a kernel's parameters. */
static inline IrValue spv_push_constant(Reader *r, IrType type, uint32_t offset)
{
    return ir_emit(&r->b, (IrNode){IR_LOAD_PUSH, type, ir_access(IR_DWORDS, 4), IR_READ_ONLY, .imm = offset});
}

static inline IrValue spv_grid(Reader *r, IrGrid value, unsigned axis)
{
    return ir_emit(&r->b, (IrNode){IR_GRID, ir_grid_is_wide(value) ? IR_B64 : IR_B32, value, .imm = axis});
}

struct Table {
    const Type *type;
    uint32_t constant; /* its id */
    uint32_t offset;
};

/* Into zeros, in our layout. */
void spv_write_constant(Reader *r, uint8_t *bytes, const Type *type, uint32_t id);
/* Adds zeros to the shader's constants, and returns their offset. */
uint32_t spv_reserve_table(Reader *r, uint32_t size);
/* Where a SPACE_TABLE variable lies among the shader's constants. */
uint32_t spv_table_offset(Reader *r, const Variable *variable);

/* Whether an input variable is one that spv_load_built_in serves in every stage. */
bool spv_is_computed_built_in(Reader *r, const Variable *variable);
void spv_load_built_in(Reader *r, const Pointer *pointer, IrValue *parts);
IrValue spv_local_index(Reader *r);

/* ---- Accesses (access.c, barrier.c) ---- */

typedef struct Access {
    uint32_t alignment; /* that the module promises, or 0 */
    uint8_t flags;      /* IrFlag */
    bool is_shared;     /* with other invocations, whatever the variable's decorations say */
} Access;

/* The memory operands at a word, if the instruction is that long (memory.c). */
Access spv_access_at(Reader *r, Instruction in, uint32_t index);

/* A load, store or atomic at a pointer, given the op for buffers, with its operands and flags but no width or data. */
IrNode spv_memory_node(Reader *r, const Pointer *pointer, Access access, IrOp buffer_op);
/* Whether a load there gives the same whenever it runs. */
bool spv_is_immutable(const Reader *r, const Pointer *pointer);
void spv_load_parts(Reader *r, const Pointer *pointer, Access access, IrValue *parts);
void spv_store_parts(Reader *r, const Pointer *pointer, Access access, const IrValue *parts);

/* The memory semantics that an id holds. */
uint32_t spv_semantics(Reader *r, uint32_t id);
/* IR_COHERENT if the scope that an id holds reaches past the workgroup, and IR_SYSTEM if past the device. */
uint8_t spv_scope_flags(Reader *r, uint32_t scope_id);
/* The barrier that an atomic's semantics ask for before it (IR_BARRIER_RELEASE) or after it (IR_BARRIER_ACQUIRE). */
void spv_atomic_barrier(Reader *r, const Pointer *pointer, uint32_t scope_id, uint32_t semantics, IrBarrier side);
