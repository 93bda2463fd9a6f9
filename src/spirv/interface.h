/* The input and output variables of a stage, cut into slots. */
#pragma once

#include "spirv/stage.h"

enum { NOT_BUILT_IN = -1 };

/* A scalar or vector at a location, or a whole built-in, with what the decorations around it say. */
typedef struct Slot {
    const Type *type;
    IrValue *parts;
    uint32_t built_in; /* or NOT_BUILT_IN */
    uint32_t location, component, index, stream;
    bool is_member; /* built in as a member of a block, and not as a variable */
    bool has_location, is_flat, is_linear, at_centroid, at_sample, is_invariant, is_of_primitive;
    bool is_per_vertex,
        is_explicit; /* a fragment input that is an array over the vertices, and one that is asked for each */
    uint8_t vertex;  /* within such an array, one more than the element */
} Slot;

typedef void SlotVisitor(Reader *r, const Slot *slot, void *context);

/* ---- interface.c ---- */

/* NULL unless the entry point uses the variable as one of these, and it is private. */
const Pointer *spv_interface_pointer(const Reader *r, const Variable *variable, SpvStorageClass storage);
void spv_visit_slots(Reader *r, const Variable *variable, IrValue *parts, SlotVisitor *visit, void *context);
/* The first varying of each part of `type`, which is the variable's or that of its elements. NO_VARYING for a built-in
 * that does not pass between stages. */
const uint32_t *spv_find_varyings(Reader *r, const Variable *variable, const Type *type, bool is_of_patch);
enum { NO_VARYING = IR_ALL_VARYINGS };

/* A slot passes between stages as dwords: one for each scalar, or two for a 64-bit one. */
enum { MOST_SLOT_DWORDS = 8 };
void spv_slot_to_dwords(Reader *r, const Slot *slot, IrValue *dwords);
void spv_slot_from_dwords(Reader *r, const Slot *slot, const IrValue *dwords);

static inline unsigned spv_slot_dwords(const Slot *slot)
{
    return slot->type->shape.count * ir_dwords(slot->type->shape.ir);
}

static inline unsigned spv_first_varying(const Slot *slot)
{
    return 4 * slot->location + slot->component;
}

/* Checks that a built-in is from 1 to `most` scalars of a kind, of 32 bits unless boolean, and returns how many. */
unsigned spv_built_in_length(Reader *r, const Slot *slot, TypeKind kind, unsigned most);

static inline bool spv_is_undefined(const Reader *r, IrValue value)
{
    return !value || ir_node(&r->b, value)->op == IR_UNDEF;
}

/* ---- inputs.c, outputs.c ---- */

/* Whether an input of a fragment shader differs from sample to sample. */
bool spv_has_sample_inputs(Reader *r);
void spv_fill_inputs(Reader *r);
IrInterpolation spv_interpolation(const Slot *slot);
IrValue spv_varying(Reader *r, IrInterpolation how, unsigned varying);
/* Hands over the outputs, unless the stage has done so on its way. */
void spv_end_outputs(Reader *r);
/* Of each part of a built-in. */
void spv_built_in_varyings(Reader *r, const Slot *slot, uint32_t *varyings);

/* ---- arrayed.c, captures.c ---- */

void spv_initialise_arrayed_outputs(Reader *r);
void spv_declare_captures(Reader *r);

/* ---- barycentrics.c ---- */

bool spv_is_barycentric(uint32_t built_in);
/* `term` is one of a plane's, or IR_FLAT for the weights where the slot says. */
void spv_fill_barycentrics(Reader *r, const Slot *slot, IrInterpolation term);
bool spv_has_linear_barycentrics(const Slot *slot);
