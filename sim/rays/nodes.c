/* The nodes that every generation has, of four boxes or of triangles that share vertices, and RDNA4's instances. */
#include "sim/memory/access.h"
#include "sim/rays/rays.h"
#include "sim/registers.h"

enum { SHORT_NODE_WORDS = 16, NODE_NUMBER_BITS = 42, GEOMETRY_WORD = 12, CONTENTS_WORD = 28 };

bool sim_fetch_node(const Tracer *tracer, uint64_t pointer, unsigned count, uint32_t *words)
{
    enum { PIECE_WORDS = 4 }; /* the widest access that is tracked */
    uint64_t number = pointer >> 3 & low_bits(NODE_NUMBER_BITS);
    if (number > tracer->last_node)
        return false;
    uint64_t address = tracer->address + number * SHORT_NODE_WORDS * sizeof *words;
    for (size_t i = 0; i < count; i += PIECE_WORDS)
        memcpy(words + i,
               sim_locate_bytes(tracer->wave, tracer->step, address + i * sizeof *words, PIECE_WORDS * sizeof *words),
               PIECE_WORDS * sizeof *words);
    return true;
}

static bool is_box(uint64_t pointer)
{
    return node_type(pointer) == NODE_BOX16 || node_type(pointer) == NODE_BOX32;
}

/* Four pointers, and then each child's low and high corner. */
static void read_boxes(const Tracer *tracer, uint64_t pointer, Child children[4])
{
    uint32_t words[NODE_WORDS];
    bool has_halves = node_type(pointer) == NODE_BOX16;
    if (has_halves && tracer->has_precise_boxes)
        sim_raise(tracer->wave, tracer->step, "unsupported", "the simulator has no high-precision box nodes");
    bool exists = sim_fetch_node(tracer, pointer, has_halves ? SHORT_NODE_WORDS : NODE_WORDS, words);
    for (unsigned i = 0; i < 4; i++) {
        children[i] = (Child){.pointer = exists ? words[i] : INVALID_NODE};
        children[i].contents = exists && !has_halves ? field_of(words[CONTENTS_WORD], 8 * i, 4) : 0;
        for (unsigned value = 6 * i; exists && value < 6 * (i + 1); value++)
            (value % 6 < 3 ? children[i].low : children[i].high)[value % 3] =
                has_halves ? sim_float_from_half(field_of(words[4 + value / 2], 16 * (value % 2), 16))
                           : as_float(words[4 + value]);
    }
}

/* A node has five vertices, and a byte for each of its triangles, which the pointer's type chooses among. */
static void test_triangle(const Tracer *tracer, const Ray *ray, uint64_t pointer, const uint32_t *words,
                          uint32_t results[4])
{
    enum { DOUBLE_SIDED = 1 << 4, FLIPPED = 1 << 5, PROCEDURAL = 1 << 6, OPAQUE = 1 << 7 };
    static const uint8_t corners[4][3] = {{0, 1, 2}, {1, 3, 2}, {2, 3, 4}, {2, 4, 0}};
    uint32_t id = words[SHORT_NODE_WORDS - 1], byte = field_of(id, 8 * node_type(pointer), 8);
    uint32_t flags = tracer->has_flags ? byte : 0;
    Primitive triangle = {
        .is_opaque = flags & OPAQUE, .is_double_sided = flags & DOUBLE_SIDED, .is_flipped = flags & FLIPPED};
    if (flags & PROCEDURAL)
        sim_raise(tracer->wave, tracer->step, "unsupported", "the simulator has no procedural triangle nodes");
    for (unsigned i = 0; i < 3; i++)
        memcpy(triangle.vertices[i], words + 3 * (size_t)corners[node_type(pointer)][i], sizeof *triangle.vertices);

    Hit hit;
    bool hits = sim_intersect_primitive(ray, &triangle, &hit);
    results[0] = float_bits(hits ? (float)hit.distance : INFINITY);
    results[1] = float_bits(hits ? (float)hit.determinant : 1);
    for (unsigned i = 0; i < 2; i++) {
        float weight = hits ? (float)hit.weights[field_of(byte, 2 * i, 2) % 3] : 0;
        results[2 + i] = tracer->has_barycentrics ? float_bits(weight) : i ? hits : id + node_type(pointer);
    }
}

uint32_t sim_test_node(const Tracer *tracer, const Ray *ray, uint64_t pointer, uint32_t results[4])
{
    uint32_t words[SHORT_NODE_WORDS];
    Child children[4];
    memset(results, 0xff, 4 * sizeof *results);
    if (is_box(pointer)) {
        read_boxes(tracer, pointer, children);
        sim_intersect_boxes(tracer, ray, children, 4, results);
    } else if (node_type(pointer) <= NODE_LAST_TRIANGLE && sim_fetch_node(tracer, pointer, SHORT_NODE_WORDS, words)) {
        test_triangle(tracer, ray, pointer, words, results);
        return words[GEOMETRY_WORD];
    }
    return UINT32_MAX;
}

/* The node has a matrix from the world to the object, the flagged base of its BVH, its root, and a mask above user
 * data. */
bool sim_enter_instance(Ray *ray, const uint32_t *node, uint32_t results[WIDE_RESULTS])
{
    enum { FORCING = RAY_FORCES_OPAQUE | RAY_FORCES_NON_OPAQUE, SKIPPING = RAY_SKIPS_TRIANGLES | RAY_SKIPS_PROCEDURAL };
    enum { HIGH_SHIFT = POINTER_FLAGS_SHIFT - 32 };
    unsigned flags = ray->flags | (node[13] >> HIGH_SHIFT & ~(ray->flags & FORCING ? (unsigned)FORCING : 0));
    results[2] = node[12];
    results[3] = field_of(node[13], 0, HIGH_SHIFT) | flags << HIGH_SHIFT;
    results[6] = field_of(node[15], 0, 24);
    if (!(node[15] >> 24 & ray->instance_mask) || (flags & SKIPPING) == SKIPPING)
        return false;
    results[7] = node[14];

    Ray outer = *ray;
    for (unsigned axis = 0; axis < 3; axis++) {
        float row[4];
        memcpy(row, node + 4 * (size_t)axis, sizeof row);
        ray->origin[axis] = row[3];
        ray->direction[axis] = 0;
        for (unsigned i = 3; i--;) {
            ray->origin[axis] = fmaf(row[i], outer.origin[i], ray->origin[axis]);
            ray->direction[axis] = fmaf(row[i], outer.direction[i], ray->direction[axis]);
        }
        ray->inverse[axis] = 1 / ray->direction[axis];
    }
    return true;
}

void sim_test_node_pair(const Tracer *tracer, Ray *ray, uint64_t base, const uint32_t pointers[2],
                        uint32_t results[WIDE_RESULTS])
{
    uint32_t words[SHORT_NODE_WORDS];
    Child children[MAX_CHILDREN];
    if (tracer->has_instances && node_type(pointers[0]) == NODE_INSTANCE) {
        if (sim_fetch_node(tracer, base + pointers[0], SHORT_NODE_WORDS, words))
            sim_enter_instance(ray, words, results);
    } else if (tracer->sorts_eight && is_box(pointers[0]) && is_box(pointers[1])) {
        read_boxes(tracer, base + pointers[0], children);
        read_boxes(tracer, base + pointers[1], children + 4);
        sim_intersect_boxes(tracer, ray, children, MAX_CHILDREN, results);
    } else {
        for (size_t i = 0; i < 2; i++)
            results[8 + i] = sim_test_node(tracer, ray, base + pointers[i], results + 4 * i);
    }
}
