/* The ray accelerator, which tests a ray against one node of a bounding volume hierarchy (BVH).
 *
 * A node pointer is an offset in units of 8 bytes, with the node's type in its low bits. The formats of nodes are the
 * hardware's. AMD's manuals leave them out, and its GPURT library describes them. */
#pragma once

#include "sim/alu/lanes.h"

#define INVALID_NODE UINT32_MAX

typedef enum NodeType {
    NODE_TRIANGLE_PAIR = 1,
    NODE_LAST_TRIANGLE = 3,
    NODE_BOX16,
    NODE_BOX32,
    NODE_INSTANCE,
    NODE_USER
} NodeType;

static inline NodeType node_type(uint64_t pointer)
{
    return (NodeType)(pointer & 7);
}

/* In the top bits of a pointer, from RDNA3 on. */
enum { POINTER_FLAGS_SHIFT = 54 };
typedef enum RayFlag {
    RAY_FORCES_OPAQUE = 1 << 0,
    RAY_FORCES_NON_OPAQUE = 1 << 1,
    RAY_SEES_BOTH_FACES = 1 << 2,
    RAY_FLIPS_FACES = 1 << 3,
    RAY_CULLS_BACK = 1 << 4,
    RAY_CULLS_FRONT = 1 << 5,
    RAY_CULLS_OPAQUE = 1 << 6,
    RAY_CULLS_NON_OPAQUE = 1 << 7,
    RAY_SKIPS_TRIANGLES = 1 << 8,
    RAY_SKIPS_PROCEDURAL = 1 << 9,
} RayFlag;

typedef struct Ray {
    float origin[3], direction[3], inverse[3], extent;
    unsigned flags; /* RayFlag bits */
    unsigned instance_mask;
} Ray;

typedef enum SortKey { SORT_BY_ENTRY, SORT_BY_LENGTH, SORT_BY_MIDPOINT } SortKey;

/* A BVH's descriptor, and the instruction that uses it. */
typedef struct Tracer {
    Wave *wave;
    const Step *step;
    uint64_t address, last_node;
    SortKey sort_key;
    unsigned box_growth; /* in units of the last place */
    bool sorts, sorts_triangles_first, sorts_eight;
    bool has_flags, has_barycentrics, has_instances, has_precise_boxes, is_compressed;
} Tracer;

/* ---- intersect.c ---- */

/* What is known of all that lies in a box. */
enum { ONLY_OPAQUE = 1, ONLY_NON_OPAQUE = 2, ONLY_TRIANGLES = 4, ONLY_PROCEDURAL = 8 };

typedef struct Child {
    uint32_t pointer;
    unsigned contents;
    float low[3], high[3];
} Child;

enum { MAX_CHILDREN = 8 };

/* Gives `count` pointers: of the children that the ray meets, and for the others INVALID_NODE. */
void sim_intersect_boxes(const Tracer *tracer, const Ray *ray, const Child *children, unsigned count,
                         uint32_t *pointers);

typedef struct Primitive {
    float vertices[3][3];
    bool is_opaque, is_double_sided, is_flipped, is_procedural;
} Primitive;

/* The distance and the vertices' weights are to be divided by `determinant`, which is positive for a front face. */
typedef struct Hit {
    double distance, determinant, weights[3];
    bool is_opaque;
} Hit;

/* False if the ray misses or culls it. Only its flags decide for a procedural primitive. */
bool sim_intersect_primitive(const Ray *ray, const Primitive *primitive, Hit *hit);

/* ---- nodes.c and compressed.c ---- */

enum { NODE_WORDS = 32, WIDE_RESULTS = 10 };

/* Reads 16 or 32 words. False if the node is out of bounds. */
bool sim_fetch_node(const Tracer *tracer, uint64_t pointer, unsigned count, uint32_t *words);

/* For image_bvh and image_bvh64. Returns a triangle's geometry word. */
uint32_t sim_test_node(const Tracer *tracer, const Ray *ray, uint64_t pointer, uint32_t results[4]);

/* The rest take pointers that count from `base`, and leave those of the results that they have nothing for. */
void sim_test_node_pair(const Tracer *tracer, Ray *ray, uint64_t base, const uint32_t pointers[2],
                        uint32_t results[WIDE_RESULTS]);
void sim_test_compressed_node(const Tracer *tracer, Ray *ray, uint64_t base, uint32_t pointer,
                              uint32_t results[WIDE_RESULTS]);

/* Moves the ray into an instance, and returns true, unless it is culled. */
bool sim_enter_instance(Ray *ray, const uint32_t *node, uint32_t results[WIDE_RESULTS]);
