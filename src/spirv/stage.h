/* Vertex and fragment shaders. Their inputs and outputs are private variables: a prologue fills the ones, and an
 * epilogue exports what the others hold at the end. */
#pragma once

#include "isa/formats.h"
#include "spirv/arithmetic.h"
#include "spirv/memory.h"

struct Stage {
    const ws_graphics_options *options;
    IrGraphics *graphics;
    IrLink *link;                          /* or NULL */
    uint32_t draw_argument, ring_argument; /* one more than each one's offset, or 0 */

    /* Fragment */
    IrVariable alive; /* false once the pixel is discarded, while its lane may still run as a helper */
    IrLabel exit;     /* where lanes go that stop running */
    uint32_t loop_depth;
    bool has_new_helpers; /* since the last test for a wave of nothing else */
    bool has_looked_for_derivatives, has_derivatives;
    IrValue centre_slopes[2][2][2]; /* of the barycentrics: by whether linear, then i or j, then along x or y */
};

enum { NOT_BUILT_IN = -1 };

/* A scalar or vector at a location, or a whole built-in, with what the decorations around it say. */
typedef struct Slot {
    const Type *type;
    IrValue *parts;
    uint32_t built_in; /* or NOT_BUILT_IN */
    uint32_t location, component, index;
    bool has_location, is_flat, is_linear, at_centroid, at_sample, is_invariant;
} Slot;

typedef void SlotVisitor(Reader *r, const Slot *slot, void *context);

/* ---- interface.c ---- */

/* NULL unless the entry point uses the variable as one of these. */
const Pointer *spv_interface_pointer(const Reader *r, const Variable *variable, SpvStorageClass storage);
void spv_visit_slots(Reader *r, const Variable *variable, IrValue *parts, SlotVisitor *visit, void *context);
/* Gives each input variable the parts that `fill` finds. */
void spv_fill_inputs(Reader *r, SlotVisitor *fill, void *context);
void spv_collect_outputs(Reader *r, SlotVisitor *collect, void *context);

/* A slot passes between stages as dwords: one for each scalar, or two for a 64-bit one. */
enum { MOST_SLOT_DWORDS = 8 };
unsigned spv_slot_dwords(const Slot *slot);
void spv_slot_to_dwords(Reader *r, const Slot *slot, IrValue *dwords);
void spv_slot_from_dwords(Reader *r, const Slot *slot, const IrValue *dwords);

/* Checks that a built-in is from 1 to `most` scalars of a kind, of 32 bits unless boolean, and returns how many. */
unsigned spv_built_in_length(Reader *r, const Slot *slot, TypeKind kind, unsigned most);
IrValue spv_draw_parameter(Reader *r, size_t byte);
IrValue spv_view_index(Reader *r);

static inline bool spv_is_undefined(const Reader *r, IrValue value)
{
    return !value || ir_node(&r->b, value)->op == IR_UNDEF;
}

/* A b128 of dwords, of which some may be absent. */
IrValue spv_export_data(Reader *r, const IrValue dwords[4]);

/* ---- stage.c ---- */

/* Returns false for a mode that is not about fragments. */
bool spv_apply_fragment_mode(Reader *r, uint32_t mode);
void spv_begin_stage(Reader *r);
void spv_end_stage(Reader *r);
void spv_expect_fragment(Reader *r);

/* ---- vertex_inputs.c, vertex_outputs.c, fragment_inputs.c, fragment_outputs.c ---- */

void spv_fill_vertex_inputs(Reader *r);
void spv_begin_vertices(Reader *r);
void spv_end_vertices(Reader *r);

void spv_fill_fragment_inputs(Reader *r);
void spv_attachment_coordinates(Reader *r, IrValue xy[2]);
IrValue spv_fragment_layer(Reader *r);
void spv_export_fragment(Reader *r);

/* ---- interpolate.c ---- */

void spv_interpolate_slot(Reader *r, const Slot *slot);
IrValue spv_read_varying(Reader *r, const Slot *slot, unsigned varying);
/* Loads, while every lane runs, what the InterpolateAt functions may need later. */
void spv_prepare_interpolation_functions(Reader *r);
/* With both axes, the sum of the two magnitudes. */
IrValue spv_derivative_of(Reader *r, IrValue x, unsigned variant);

/* ---- discard.c ---- */

void spv_begin_fragments(Reader *r);
void spv_end_fragments(Reader *r);
IrValue spv_is_helper(Reader *r);
/* Emits a store or an atomic, for all but discarded pixels. */
IrValue spv_emit_write(Reader *r, IrNode node);
void spv_terminate(Reader *r);
/* If an arm of a branch only discards, and its lanes had better stay as helpers: sees to it, and gives the other. */
bool spv_discard_in_place(Reader *r, IrValue condition, Block *arms[2], unsigned *other_arm);
void spv_leave_if_all_helpers(Reader *r, const Block *next);
void spv_before_loop(Reader *r);
void spv_after_loop(Reader *r);
void spv_carry_discards(Reader *r);

/* ---- invariance.c ---- */

/* Makes the float arithmetic exact that leads to one of `outputs`. */
void spv_relax_all_but(Reader *r, const IrValue *outputs, uint32_t count);
