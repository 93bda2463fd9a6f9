/* A function whose control flow is any graph, made reducible and put in the order in which it is read.
 *
 * Each loop gets a node of its own, its head, and every edge into the loop or back to its start goes there. Where a
 * loop has several entries, such an edge also sets a label to the block that it means, and the head branches on that.
 * No block is copied, and every block still dominates those that it did.
 *
 * Nodes are numbered so that only edges back to a head go down, and so that each loop is a range. */
#pragma once

#include "spirv/flow.h"

enum { GRAPH_ROOT = 0 }; /* stands for the function, as a loop that runs once; in a list, for the end */

typedef struct GraphEdge {
    uint32_t to;
    uint32_t meant; /* the block's node, where `to` is a head on the way to it */
} GraphEdge;

typedef struct GraphNode {
    uint32_t block_id; /* 0 for a head, whose loop starts at the next node */
    uint32_t loop;     /* the head of the innermost loop round it */
    uint32_t end;      /* of a head's range */
    GraphEdge *edges;  /* one for each distinct target */
    uint32_t edge_count;

    /* Where it is read: at its only edge, or else at the end of an IR block */
    uint32_t weight;       /* of the nodes that it dominates */
    uint32_t joins, exits; /* lists, last first: the nodes that follow its branch, and a head's loop */
    uint32_t earlier;      /* in such a list */
    bool is_inline;
} GraphNode;

struct Graph {
    GraphNode *nodes;
    uint32_t count;
    uint32_t *node_of_block; /* by position in the function */
    bool is_irreducible;
    bool is_too_deep; /* for nested regions. Then only what edges mean counts, and no node has a place */
};

/* One way out of a node: taken if its condition holds and no earlier one's did. The last needs no condition. */
typedef struct GraphArm {
    GraphEdge edge;
    IrValue condition;
} GraphArm;

typedef struct GraphArms {
    GraphArm *items;
    uint32_t count; /* 0 for a return */
} GraphArms;

/* loops.c: the nodes of the function being read, with edges that go straight to blocks. */
Graph *spv_find_loops(Reader *r);
/* graph.c */
const Graph *spv_graph(Reader *r);
/* regions.c: the ways that a block's terminator may go. */
GraphArms spv_graph_arms(Reader *r, const Graph *graph, const GraphNode *node);
/* flat.c */
void spv_read_flat(Reader *r, const Graph *graph);
