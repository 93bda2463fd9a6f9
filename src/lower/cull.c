/* NGG culling: a vertex or evaluation shader drops the triangles that can make no fragment.
 *
 *     if the lane has a vertex         its position, and that to LDS
 *     barrier
 *     if the lane has a triangle       test it. If it stays, mark its vertices
 *     barrier
 *     if the lane's vertex is marked   its other outputs
 *
 * Nothing is compacted: every vertex is exported, and a culled triangle is a null primitive. What is in any doubt is
 * left to the rasteriser: a triangle with no area, with a NaN, or with vertices on both sides of the eye. */
#include "lower/primitives.h"
#include "lower/sources.h"

/* With more locations the parameters are the bottleneck, and a smaller group does not repay the barriers. */
enum { MOST_LOCATIONS = 12, FEWEST_TRIANGLES = 16, LANES = 128, CORNERS = 3 };

/* A vertex in LDS. */
enum { X, Y, W, IS_MARKED, VERTEX_DWORDS };

bool cull_is_worthwhile(const Lowering *l)
{
    const IrValue *varyings = l->stage->outputs.varyings;
    const ws_primitive_options *options = &l->options->primitives;
    uint32_t known = l->stage->result.geometry.output_vertices;
    if (!options->culls || !ir_reachable(l->b) || (known ? known : options->vertices_per_primitive) != CORNERS ||
        l->stage->vertex.captures.count || l->b->program.shader->writes_memory || varyings[4 * WS_LOCATION_VIEWPORT])
        return false;
    /* RADV expects a shader that culls to test these itself, and hides them from the rasteriser. */
    if (l->stage->vertex.exports.cull_distances)
        return false;
    unsigned dwords = 0;
    for (unsigned varying = 0; varying < IR_FIRST_POSITION; varying++)
        dwords += varyings[varying] && lower_is_exported(l, varying);
    const IrValue *position = &varyings[IR_FIRST_POSITION];
    return dwords <= 4 * MOST_LOCATIONS && position[0] && position[1] && position[3];
}

/* ---- The tests ---- */

static IrValue setting(Lowering *l, ws_culling_setting which)
{
    IrValue found = l->layout ? lower_field(l, l->layout->culling[which], "a setting of culling") : IR_NONE;
    return found ? found : ir_u32(l->b, 0);
}

static IrValue is_set(Lowering *l, ws_culling_setting which)
{
    return ir_icmp_imm(l->b, IR_NE, setting(l, which), 0);
}

static IrValue compare_with(IrBuilder *b, IrValue x, unsigned condition, double limit)
{
    return ir_compare(b, IR_FCMP, condition, x, ir_float(b, IR_B32, limit));
}

static IrValue extreme(IrBuilder *b, IrOp op, const IrValue values[CORNERS])
{
    return ir_op2(b, op, ir_op2(b, op, values[0], values[1]), values[2]);
}

static IrValue edge(IrBuilder *b, const IrValue values[CORNERS], unsigned corner)
{
    return ir_op2(b, IR_FADD, values[corner], ir_op1(b, IR_FNEG, values[0]));
}

static IrValue faces_away(Lowering *l, const IrValue x[CORNERS], const IrValue y[CORNERS])
{
    IrBuilder *b = l->b;
    IrValue products[2];
    for (unsigned i = 0; i < 2; i++) {
        IrValue across = edge(b, x, 2 - i);
        products[i] = ir_op2(b, IR_FMUL, across, edge(b, y, 1 + i));
    }
    IrValue front = is_set(l, WS_CULL_FRONT), back = is_set(l, WS_CULL_BACK);
    IrValue is_counterclockwise = is_set(l, WS_CULL_FRONT_IS_COUNTERCLOCKWISE), culled[2];
    for (unsigned i = 0; i < 2; i++) {
        IrValue is_asked = ir_op3(b, IR_SELECT, is_counterclockwise, i ? back : front, i ? front : back);
        culled[i] = ir_op2(b, IR_AND, is_asked, ir_compare(b, IR_FCMP, IR_GT, products[i], products[!i]));
    }
    return ir_op2(b, IR_OR, culled[0], culled[1]);
}

/* Samples lie at the halves, so none is between two places that round alike. */
static IrValue misses_samples(Lowering *l, unsigned axis, IrValue least, IrValue most)
{
    enum { EXPONENT_BIAS = 127, EXPONENT_MASK = 0xff, EXPONENT_SHIFT = 23 };
    IrBuilder *b = l->b;
    if (!l->layout || !l->layout->cull_viewport.kind)
        return ir_const(b, IR_B1, false);
    Place viewport = place_after(lower_source(l, l->layout->cull_viewport, "the viewport"), 4 * axis);
    IrValue scale = lower_read(l, viewport, IR_B32, IR_NONE);
    IrValue centre = lower_read(l, place_after(viewport, 8), IR_B32, IR_NONE);
    IrValue exponent = ir_op_imm(b, IR_IADD, setting(l, WS_CULL_PRECISION), EXPONENT_BIAS);
    IrValue margin = ir_op_imm(b, IR_SHL, ir_op_imm(b, IR_AND, exponent, EXPONENT_MASK), EXPONENT_SHIFT), ends[2];
    for (unsigned i = 0; i < 2; i++) {
        IrValue place = ir_op3(b, IR_FFMA, i ? most : least, scale, centre);
        ends[i] = ir_op1(b, IR_FROUND, ir_op2(b, IR_FADD, place, i ? margin : ir_op1(b, IR_FNEG, margin)));
    }
    IrValue is_asked = is_set(l, WS_CULL_SMALL);
    return ir_op2(b, IR_AND, is_asked, ir_compare(b, IR_FCMP, IR_EQ, ends[0], ends[1]));
}

static IrValue is_culled(Lowering *l, const IrValue addresses[CORNERS])
{
    IrBuilder *b = l->b;
    IrValue loaded[W + 1][CORNERS];
    for (unsigned corner = 0; corner < CORNERS; corner++)
        for (unsigned dword = X; dword <= W; dword++)
            loaded[dword][corner] = group_load(b, addresses[corner], 4 * dword);
    IrValue is_unseen = faces_away(l, loaded[X], loaded[Y]);
    for (unsigned axis = X; axis <= Y; axis++) {
        IrValue least = extreme(b, IR_FMIN, loaded[axis]), most = extreme(b, IR_FMAX, loaded[axis]);
        is_unseen = ir_op2(b, IR_OR, is_unseen, compare_with(b, least, IR_GT, 1));
        is_unseen = ir_op2(b, IR_OR, is_unseen, compare_with(b, most, IR_LT, -1));
        is_unseen = ir_op2(b, IR_OR, is_unseen, misses_samples(l, axis, least, most));
    }
    is_unseen = ir_op2(b, IR_AND, is_unseen, compare_with(b, extreme(b, IR_FMIN, loaded[W]), IR_GT, 0));
    return ir_op2(b, IR_OR, is_unseen, compare_with(b, extreme(b, IR_FMAX, loaded[W]), IR_LT, 0));
}

/* ---- The group ---- */

static IrValue address_of(IrBuilder *b, IrValue lane)
{
    return group_offset(b, lane, 4 * VERTEX_DWORDS, IR_NONE);
}

static void store_vertex(Lowering *l)
{
    IrBuilder *b = l->b;
    const IrValue *position = &l->stage->outputs.varyings[IR_FIRST_POSITION];
    IrValue address = address_of(b, group_lane(l)), inverse = ir_op1(b, IR_FRCP, position[3]);
    for (unsigned axis = X; axis <= Y; axis++)
        group_store(b, address, 4 * axis, ir_op2(b, IR_FMUL, position[axis], inverse));
    group_store(b, address, 4 * W, position[3]);
    group_store(b, address, 4 * IS_MARKED, ir_u32(b, false));
}

/* A driver that has settings clears them all where nothing may be culled. */
static IrValue is_enabled(Lowering *l)
{
    IrBuilder *b = l->b;
    IrValue is_large = ir_icmp_imm(b, IR_GE, ngg_group_primitives(l), FEWEST_TRIANGLES), any = ir_u32(b, 0);
    if (!l->layout || !l->layout->culling[WS_CULL_FRONT].source.kind)
        return is_large;
    for (ws_culling_setting which = WS_CULL_FRONT; which <= WS_CULL_SMALL; which++)
        any = ir_op2(b, IR_OR, any, setting(l, which));
    return ir_op2(b, IR_AND, is_large, ir_icmp_imm(b, IR_NE, any, 0));
}

static void test_triangles(Lowering *l, IrVariable word)
{
    IrBuilder *b = l->b;
    IrValue addresses[CORNERS];
    group_barrier(b);
    ir_begin_if(b, group_has(b, NGG_WAVE_PRIMITIVES), 0);
    for (unsigned corner = 0; corner < CORNERS; corner++)
        addresses[corner] = address_of(b, ngg_corner(l, corner));
    IrValue culled = is_culled(l, addresses), null = ir_u32(b, UINT32_C(1) << NGG_NULL_PRIMITIVE);
    ir_set(b, word, ir_op3(b, IR_SELECT, culled, null, ir_get(b, word)));
    ir_begin_if(b, ir_op1(b, IR_NOT, culled), 0);
    for (unsigned corner = 0; corner < CORNERS; corner++)
        group_store(b, addresses[corner], 4 * IS_MARKED, ir_u32(b, true));
    ir_end(b);
    ir_end(b);
    group_barrier(b);
}

IrValue cull_triangles(Lowering *l)
{
    IrBuilder *b = l->b;
    ws_geometry *geometry = &l->stage->result.geometry;
    geometry->culls = true;
    geometry->group_vertices = geometry->group_primitives = geometry->group_output_vertices = LANES;
    group_reserve(l, LANES, LANES * 4 * VERTEX_DWORDS);
    store_vertex(l);
    Deferral *deferral = defer_outputs(l);

    IrVariable word = ir_new_variable(b, IR_B32), is_marked = ir_new_variable(b, IR_B32);
    IrValue corners = ir_u32(b, 0);
    for (unsigned corner = 0; corner < CORNERS; corner++)
        corners = ir_op2(b, IR_OR, corners, ir_op_imm(b, IR_SHL, ngg_corner(l, corner), corner * ngg_index_shift(l)));
    ir_set(b, word, target_has(l->target, FEATURE_COMPACT_GEOMETRY) ? ir_input(b, IR_PRIMITIVE) : corners);
    ir_set(b, is_marked, ir_u32(b, true));
    if (target_has(l->target, FEATURE_IMPLICIT_ALLOCATION))
        ngg_allocate_as_launched(l);
    ir_begin_if(b, is_enabled(l), 0);
    test_triangles(l, word);
    ir_begin_if(b, group_has(b, NGG_WAVE_VERTICES), 0);
    ir_set(b, is_marked, group_load(b, address_of(b, group_lane(l)), 4 * IS_MARKED));
    ir_end(b);
    ir_end(b);

    IrValue result = ir_get(b, word);
    ir_begin_if(b, group_has(b, NGG_WAVE_VERTICES), 0);
    resume_outputs(l, deferral, ir_icmp_imm(b, IR_NE, ir_get(b, is_marked), 0));
    return result;
}
