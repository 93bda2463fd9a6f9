/* Changing a program without the builder: nothing folds, and a copy costs a few instructions a node. */
#pragma once

#include "opt/passes.h"

/* Keeps only the nodes in `order`, which starts with node 0, and counts what Opt records of them. Returns the new index
 * of each. */
const IrValue *opt_reorder(Opt *opt, const IrValue *order, uint32_t count);

/* Only counts. */
void opt_take_stock(Opt *opt);

typedef struct EditLinks {
    IrValue first, last; /* of the nodes that go before this one */
    IrValue next;        /* in the list that this one is on */
    IrValue replacement;
    bool gone; /* from its old place */
} EditLinks;

/* Insertions and moves are collected, and then made all at once. Meanwhile every node keeps its index. */
typedef struct Edit {
    Opt *opt;
    uint32_t old_count;
    VECTOR(EditLinks) links; /* one a node, from the first change on */
    VECTOR(IrValue) replaced;
} Edit;

Edit edit_begin(Opt *opt);

/* Adds a node before an old one, after any that were put there earlier. It is divergent if an operand is. Adding may
 * move the program's arrays. */
IrValue edit_insert(Edit *edit, IrValue before, IrNode node);
IrValue edit_insert_const(Edit *edit, IrValue before, IrType type, uint64_t bits);
IrValue edit_insert_list(Edit *edit, IrValue before, IrOp op, IrType type, const IrValue *operands, uint32_t count);
/* With a b32 constant as the second operand. */
IrValue edit_insert_imm(Edit *edit, IrValue before, IrOp op, IrValue x, uint32_t bits);
void edit_move(Edit *edit, IrValue before, IrValue value);
/* Drops a node. Its users, if it has any, get `replacement`. */
void edit_replace(Edit *edit, IrValue value, IrValue replacement);
void edit_finish(Edit *edit);
