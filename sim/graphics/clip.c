/* Clips and culls primitives, and maps them to the screen. Polygons are cut by one plane after another (Sutherland and
 * Hodgman, "Reentrant Polygon Clipping", 1974), at a guard band in x and y. Corners snap to 1/256 of a pixel. */
#include <stdlib.h>

#include "sim/graphics/pipeline.h"

#define OUT_CLIPS 0, 8
#define OUT_CULLS 8, 8
#define OUT_POINT_SIZE 16, 1
#define OUT_LAYER 18, 1
#define OUT_VIEWPORT 19, 1
#define OUT_MISCELLANY 21, 1
#define OUT_LOW_DISTANCES 22, 1
#define OUT_RATE 28, 1

enum { FARTHEST_PIXEL = 1 << 21, DISTANCES = 8 };

/* All that is linear in clip space. */
enum { X, Y, Z, W, WEIGHT_I, WEIGHT_J, FIRST_DISTANCE, CORNER_VALUES = FIRST_DISTANCE + DISTANCES };

/* The planes: two for each of x, y and z, and then the shader's distances. */
enum { NEAR_PLANE = 2 * Z, FAR_PLANE, VOLUME_PLANES, MAX_CORNERS = 2 * (3 + VOLUME_PLANES + DISTANCES) };

typedef struct Corner {
    double values[CORNER_VALUES];
} Corner;

typedef struct Polygon {
    unsigned count;
    Corner corners[MAX_CORNERS];
} Polygon;

typedef struct Clipping {
    Pipeline *pipeline;
    const sim_clipper *state;
    uint32_t control; /* PA_CL_VS_OUT_CNTL */
    Facet facet;
    unsigned count;
    Corner corners[3];
    uint32_t crossed; /* the planes that some corner is beyond */
} Clipping;

/* ---- What the vertices say ---- */

static Corner read_corner(uint32_t control, const Vertex *vertex, unsigned number)
{
    Corner corner = {{[WEIGHT_I] = number == 1, [WEIGHT_J] = number == 2}};
    for (unsigned i = 0; i < 4; i++)
        corner.values[i] = as_float(vertex->positions[0].channels[i]);
    unsigned low = 1 + field_of(control, OUT_MISCELLANY), high = low + field_of(control, OUT_LOW_DISTANCES);
    FOR_EACH_LANE(i, field_of(control, OUT_CLIPS) | field_of(control, OUT_CULLS))
        corner.values[FIRST_DISTANCE + i] = as_float(vertex->positions[i < 4 ? low : high].channels[i % 4]);
    return corner;
}

/* RDNA2 has the width below the height. */
static uint32_t exported_rate(Chip chip, uint32_t bits)
{
    return chip == RDNA2 ? field_of(bits, 0, 2) << 2 | field_of(bits, 2, 2) : field_of(bits, 0, 4);
}

static Facet facet_for(const Pipeline *pipeline, const Primitive *primitive, unsigned count)
{
    const sim_draw *draw = pipeline->draw;
    Chip chip = pipeline->drawing.chip;
    uint32_t control = draw->geometry.pa_cl_vs_out_cntl, payload = primitive->has_payload ? primitive->own->payload : 0;
    Facet facet = {primitive->kind, .own = primitive->own, .is_front = true};
    if (draw->rasterizer.last_vertex_provokes) {
        facet.first_exported = primitive->kind == PRIMITIVE_TRIANGLE;
        facet.provoking = primitive->kind == PRIMITIVE_LINE;
    }
    for (unsigned i = 0; i < 3; i++)
        facet.vertices[(i + facet.first_exported) % 3] = primitive->vertices[MIN(i, count - 1)];

    const uint32_t *miscellany = facet.vertices[facet.provoking]->positions[1].channels;
    uint32_t viewport = field_of(control, OUT_VIEWPORT) ? field_of(miscellany[2], 16, 4) : 0;
    uint32_t layer = field_of(control, OUT_LAYER) ? field_of(miscellany[2], 0, 14) : 0;
    uint32_t vertex_rate = field_of(control, OUT_RATE) ? exported_rate(chip, miscellany[1] >> 2) : 0;
    facet.viewport = &draw->clipper.viewports[viewport | field_of(payload, 20, 4)];
    facet.layer = layer | (chip == RDNA2 ? field_of(payload, 17, 3) : field_of(payload, 0, 14));
    if (pipeline->may_be_coarse)
        facet.rate = sim_combine_rates(draw->rates.by_primitive,
                                       sim_combine_rates(draw->rates.by_vertex, draw->rates.draw, vertex_rate),
                                       exported_rate(chip, payload >> 28));
    return facet;
}

/* ---- Clipping ---- */

/* `band` is the bounds of x and y. */
static double distance_to(const Clipping *clipping, const float band[2], uint64_t plane, const Corner *corner)
{
    const double *values = corner->values;
    if (plane >= VOLUME_PLANES)
        return values[FIRST_DISTANCE + plane - VOLUME_PLANES];
    if (plane == NEAR_PLANE && !clipping->state->depth_starts_at_minus_w)
        return values[Z];
    double bound = plane >= NEAR_PLANE ? values[W] : band[plane / 2] * values[W];
    return plane % 2 ? bound - values[plane / 2] : bound + values[plane / 2];
}

/* Cohen and Sutherland's outcode. */
static uint32_t planes_beyond(const Clipping *clipping, const float band[2], uint32_t planes, const Corner *corner)
{
    uint32_t beyond = 0;
    FOR_EACH_LANE(plane, planes)
        beyond |= (uint32_t)(distance_to(clipping, band, plane, corner) < 0) << plane;
    return beyond;
}

/* Notes the planes that cut the primitive. False if nothing of it can be seen. */
static bool classify(Clipping *clipping)
{
    const sim_clipper *state = clipping->state;
    uint32_t volume = low_bits(NEAR_PLANE) | !state->ignores_near << NEAR_PLANE | !state->ignores_far << FAR_PLANE;
    uint32_t clipping_planes = volume | field_of(clipping->control, OUT_CLIPS) << VOLUME_PLANES;
    uint32_t beyond_all = clipping_planes | field_of(clipping->control, OUT_CULLS) << VOLUME_PLANES;
    for (const Corner *corner = clipping->corners; corner < clipping->corners + clipping->count; corner++) {
        if (!isfinite(corner->values[X] + corner->values[Y] + corner->values[Z] + corner->values[W]))
            return false;
        beyond_all = planes_beyond(clipping, state->discard_band, beyond_all, corner);
        clipping->crossed |= planes_beyond(clipping, state->guard_band, clipping_planes, corner);
    }
    return !beyond_all;
}

static Corner cut(const Clipping *clipping, uint64_t plane, const Corner *inside, const Corner *outside)
{
    double near = distance_to(clipping, clipping->state->guard_band, plane, inside);
    double share = near / (near - distance_to(clipping, clipping->state->guard_band, plane, outside));
    Corner corner;
    for (unsigned value = 0; value < CORNER_VALUES; value++)
        corner.values[value] = inside->values[value] + share * (outside->values[value] - inside->values[value]);
    return corner;
}

static bool is_inside(const Clipping *clipping, uint64_t plane, const Corner *corner)
{
    return distance_to(clipping, clipping->state->guard_band, plane, corner) >= 0;
}

/* An edge is always cut from its inner end, so two triangles cut their common edge alike. */
static void clip_polygon(const Clipping *clipping, uint64_t plane, Polygon *polygon)
{
    Corner kept[MAX_CORNERS];
    unsigned count = 0;
    for (unsigned i = 0; i < polygon->count && count + 2 <= MAX_CORNERS; i++) {
        const Corner *from = &polygon->corners[i], *to = &polygon->corners[(i + 1) % polygon->count];
        bool from_inside = is_inside(clipping, plane, from), to_inside = is_inside(clipping, plane, to);
        if (from_inside)
            kept[count++] = *from;
        if (from_inside != to_inside)
            kept[count++] = from_inside ? cut(clipping, plane, from, to) : cut(clipping, plane, to, from);
    }
    polygon->count = count;
    memcpy(polygon->corners, kept, count * sizeof *kept);
}

/* False if the corner lies at the eye or behind it. */
static bool project(const Clipping *clipping, const Corner *corner, ScreenCorner *screen)
{
    const sim_viewport_transform *viewport = clipping->facet.viewport;
    const double *values = corner->values, w = values[W];
    if (!(w > 0))
        return false;
    *screen = (ScreenCorner){.values = {[PLANE_I_OVER_W] = values[WEIGHT_I] / w,
                                        [PLANE_J_OVER_W] = values[WEIGHT_J] / w,
                                        [PLANE_ONE_OVER_W] = 1 / w,
                                        [PLANE_LINEAR_I] = values[WEIGHT_I] * clipping->corners[1].values[W] / w,
                                        [PLANE_LINEAR_J] = values[WEIGHT_J] * clipping->corners[2].values[W] / w,
                                        [PLANE_Z] = values[Z] / w * viewport->scale[Z] + viewport->offset[Z]}};
    for (unsigned axis = X; axis <= Y; axis++) {
        double position = values[axis] / w * viewport->scale[axis] + viewport->offset[axis];
        screen->at[axis] = llrint(fmin(fmax(position, -FARTHEST_PIXEL), FARTHEST_PIXEL) * SUBPIXELS);
    }
    return true;
}

/* ---- Each kind of primitive ---- */

static void count_clipped(const Clipping *clipping, unsigned primitives)
{
    clipping->pipeline->drawing.counters->statistics[SIM_CLIPPER_PRIMITIVES] += primitives;
}

/* A triangle's bias, for the points and lines that it is drawn as; NULL for real ones. */
static double bias_of(const Clipping *clipping, const double *given, const ScreenCorner *corners, unsigned count)
{
    const sim_rasterizer *state = &clipping->pipeline->draw->rasterizer;
    if (given)
        return *given;
    count_clipped(clipping, 1);
    return state->biases_points_and_lines ? sim_depth_bias(state, true, corners, count) : 0;
}

/* Only the scissor cuts a point. */
static bool draw_point(Clipping *clipping, unsigned number, const double *bias)
{
    const sim_rasterizer *state = &clipping->pipeline->draw->rasterizer;
    const Corner *corner = &clipping->corners[number];
    float size = state->point_size;
    ScreenCorner centre;
    if (field_of(clipping->control, OUT_POINT_SIZE))
        size = fminf(fmaxf(as_float(clipping->facet.vertices[number]->positions[1].channels[0]), state->min_point_size),
                     state->max_point_size);
    if (planes_beyond(clipping, clipping->state->discard_band, clipping->crossed, corner) ||
        !project(clipping, corner, &centre))
        return true;
    return sim_draw_point(clipping->pipeline, &clipping->facet, &centre, size, bias_of(clipping, bias, &centre, 1));
}

static bool draw_line(Clipping *clipping, unsigned from, unsigned to, const double *bias)
{
    Corner ends[2] = {clipping->corners[from], clipping->corners[to]};
    ScreenCorner screen[2];
    FOR_EACH_LANE(plane, clipping->crossed) {
        bool first_inside = is_inside(clipping, plane, &ends[0]), second_inside = is_inside(clipping, plane, &ends[1]);
        if (!first_inside && !second_inside)
            return true;
        if (first_inside != second_inside)
            ends[first_inside] = cut(clipping, plane, &ends[second_inside], &ends[first_inside]);
    }
    if (!project(clipping, &ends[0], &screen[0]) || !project(clipping, &ends[1], &screen[1]))
        return true;
    return sim_draw_line(clipping->pipeline, &clipping->facet, screen, bias_of(clipping, bias, screen, 2));
}

/* The points or lines of a triangle's own corners and edges. The edges that clipping makes are not drawn. */
static bool draw_outline(Clipping *clipping, sim_polygon_mode mode, double bias)
{
    clipping->pipeline->stipple_count = 0;
    for (unsigned i = 0; i < 3; i++) {
        unsigned from = (i + clipping->facet.first_exported) % 3;
        if (!(mode == SIM_POLYGON_POINTS ? draw_point(clipping, from, &bias)
                                         : draw_line(clipping, from, (from + 1) % 3, &bias)))
            return false;
    }
    return true;
}

static bool draw_triangle(Clipping *clipping)
{
    const sim_rasterizer *state = &clipping->pipeline->draw->rasterizer;
    Polygon polygon;
    polygon.count = 3;
    memcpy(polygon.corners, clipping->corners, sizeof clipping->corners);
    FOR_EACH_LANE(plane, clipping->crossed)
        clip_polygon(clipping, plane, &polygon);
    ScreenCorner screen[MAX_CORNERS];
    unsigned count = 0, largest = 2;
    for (unsigned i = 0; i < polygon.count; i++)
        count += project(clipping, &polygon.corners[i], &screen[count]);
    if (count < 3)
        return true;
    count_clipped(clipping, count - 2);

    /* Snapping may turn a sliver of the fan over, so its largest piece decides the face and the depth's slope. */
    int64_t area = 0;
    for (unsigned i = 2; i < count; i++) {
        int64_t piece = sim_signed_area(&screen[0], &screen[i - 1], &screen[i]);
        if (llabs(piece) > llabs(area))
            area = piece, largest = i;
    }
    bool is_front = clipping->facet.is_front = area && (area > 0) == state->front_is_clockwise;
    const sim_face *face = &state->faces[is_front];
    if (face->is_culled)
        return true;
    double bias = 0;
    if (face->has_bias)
        bias = sim_depth_bias(state, is_front, (ScreenCorner[]){screen[0], screen[largest - 1], screen[largest]}, 3);
    if (face->mode != SIM_POLYGON_FILL)
        return draw_outline(clipping, face->mode, bias);
    for (unsigned i = 2; i < count; i++)
        if (!sim_draw_triangle(clipping->pipeline, &clipping->facet,
                               (ScreenCorner[]){screen[0], screen[i - 1], screen[i]}, bias))
            return false;
    return true;
}

static bool draw_rectangle(Clipping *clipping)
{
    ScreenCorner screen[3];
    for (unsigned i = 0; i < 3; i++)
        if (!project(clipping, &clipping->corners[i], &screen[i]))
            return true;
    count_clipped(clipping, 1);
    return sim_draw_rectangle(clipping->pipeline, &clipping->facet, screen);
}

bool sim_rasterize(Drawing *drawing, Primitive primitive)
{
    Pipeline *pipeline = pipeline_of(drawing);
    const sim_draw *draw = pipeline->draw;
    drawing->counters->statistics[SIM_CLIPPER_INVOCATIONS]++;
    if (draw->clipper.discards_all)
        return true;
    Clipping clipping = {pipeline, &draw->clipper, draw->geometry.pa_cl_vs_out_cntl,
                         .count = primitive.kind == PRIMITIVE_POINT  ? 1
                                  : primitive.kind == PRIMITIVE_LINE ? 2
                                                                     : 3};
    clipping.facet = facet_for(pipeline, &primitive, clipping.count);
    for (unsigned i = 0; i < clipping.count; i++)
        clipping.corners[i] = read_corner(clipping.control, clipping.facet.vertices[i], i);
    if (!primitive.continues_strip)
        pipeline->stipple_count = 0;
    if (clipping.facet.layer >= pipeline->layers)
        return true;
    if (primitive.kind == PRIMITIVE_RECTANGLE)
        return draw_rectangle(&clipping);
    if (!classify(&clipping))
        return true;
    if (primitive.kind == PRIMITIVE_TRIANGLE)
        return draw_triangle(&clipping);
    return primitive.kind == PRIMITIVE_LINE ? draw_line(&clipping, 0, 1, NULL) : draw_point(&clipping, 0, NULL);
}
