/* Where the two halves of a draw meet. The front half shades vertices and hands over primitives in the draw's order;
 * the back half turns them into the frame. Functions that return false have set the result's fault. */
#pragma once

#include "sim/geometry.h"
#include "sim/registers.h"
#include "sim/texture/image.h"

enum { POSITION_EXPORTS = 4, QUAD = 4 };

/* What one lane of a vertex wave gives: a vertex, and a primitive with any parameters of its own. */
typedef struct Vertex {
    Texel positions[POSITION_EXPORTS];
    Texel parameters[SIM_MAX_PARAMETERS + 1];
    uint32_t primitive;
    uint32_t payload; /* the primitive export's second dword: a mesh primitive's layer, viewport and shading rate */
} Vertex;

typedef enum PrimitiveKind { PRIMITIVE_POINT, PRIMITIVE_LINE, PRIMITIVE_TRIANGLE, PRIMITIVE_RECTANGLE } PrimitiveKind;

typedef struct Primitive {
    PrimitiveKind kind;
    const Vertex *vertices[3]; /* as exported, and as many as the kind has. The first or the last provokes */
    const Vertex *own;         /* the lane that exported it */
    bool has_payload;          /* own->payload was exported */
    bool continues_strip;      /* a line whose stipple goes on from the one before */
} Primitive;

/* A draw under way. */
typedef struct Drawing {
    sim_device *device;
    const sim_geometry *geometry;
    sim_result *result;
    sim_counters *counters; /* never NULL. The back half counts samples, pixels and the clipper's primitives */
    Chip chip;
} Drawing;

/* The whole front half. */
bool sim_shade_vertices(Drawing *drawing);

/* The primitive's vertices must stay as they are until sim_finish_primitives. */
bool sim_rasterize(Drawing *drawing, Primitive primitive);
bool sim_finish_primitives(Drawing *drawing);

/* ---- Running waves ---- */

typedef struct StageShape {
    const sim_shader *shader;
    bool is_wave32;
    uint32_t group_lanes, group_count, lds_bytes;
    const char *name; /* of the stage, in the log; the batches of one name make one line */
    bool is_ordered;  /* its groups run one after another */
    bool is_legacy_vertex;
    sim_ring input_ring;
} StageShape;

bool sim_run_batch(Drawing *drawing, const Stage *stage, StageShape shape);

/* Copies the user SGPRs to s[first] on, and returns the next SGPR. */
unsigned sim_set_user_sgprs(Wave *wave, const sim_shader *shader, unsigned first);

/* Does nothing for a VGPR beyond the wave's allocation. */
void sim_set_launch_vgpr(Wave *wave, unsigned vgpr, size_t lane, uint32_t value);

/* Of a parameter load or an interpolation; NULL if it is not modelled. */
Handler *sim_interpolation_handler(const Inst *inst);

/* An export's enabled dwords replace those of `texel`. */
void sim_take_export(const Wave *wave, const Step *step, size_t lane, Texel *texel);

/* Every byte of what a shader has not written. */
enum { UNWRITTEN = 0xfa };

#define REQUIRE(wave, step, condition, ...) ((condition) ? (void)0 : sim_raise(wave, step, "export", __VA_ARGS__))
