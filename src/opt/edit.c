/* Reordering, and batched insertion on top of it. */
#include "opt/edit.h"

#include "ir/source.h"

enum { SPARE_NODES = 32 };

static void allocate_nodes(IrProgram *program, uint32_t capacity)
{
    program->capacity = capacity;
    program->nodes = ARENA_ARRAY(program->arena, IrNode, capacity);
    program->facts = ARENA_ARRAY(program->arena, IrFacts, capacity);
    if (program->locations)
        program->locations = ARENA_ARRAY(program->arena, uint32_t, capacity);
}

static IrValue *positions_in(const IrProgram *program, const IrValue *order, uint32_t count)
{
    IrValue *positions = ARENA_ARRAY(program->arena, IrValue, program->count);
    for (IrValue at = 0; at < count; at++)
        positions[order[at]] = at;
    return positions;
}

static void gather(Opt *opt, const IrValue *order, uint32_t count, const IrValue *renamed)
{
    const IrProgram from = opt->program;
    IrProgram to = from;
    allocate_nodes(&to, count + SPARE_NODES);
    to.count = count;
    *opt = (Opt){.program = to, .options = opt->options, .unfolded = opt->unfolded, .never_built = opt->never_built};
    opt->uses = ARENA_ZEROED(to.arena, uint32_t, count);

    uint32_t *uses = opt->uses, depth = 0;
    bool has_b16 = false;
    IrFacts *facts = to.facts;
    const IrValue *next = order;
    for (IrNode *node = to.nodes, *end = node + count; node < end; node++, next++) {
        const IrNode *old = &from.nodes[*next];
        *facts++ = from.facts[*next];
        *node = *old;
        has_b16 |= old->type == IR_B16;
        opt->has[old->op] = true;
        if (ir_is_operation(old)) {
            uses[node->arg[0] = renamed[old->arg[0]]]++;
            uses[node->arg[1] = renamed[old->arg[1]]]++;
            uses[node->arg[2] = renamed[old->arg[2]]]++;
            continue;
        }
        if (is_literal(old))
            continue;
        IrOperands operands = ir_operands(&to, node);
        for (uint32_t i = 0; i < operands.count; i++)
            uses[operands.items[i] = renamed[operands.items[i]]]++;
        if (is_marker(node)) {
            node->imm = renamed[node->imm];
            depth += opens_construct(node);
            opt->depth = MAX(opt->depth, depth);
            depth -= node->op == IR_END;
        }
    }
    opt->has_b16 = has_b16;
    for (IrValue at = 0; to.locations && at < count; at++)
        to.locations[at] = from.locations[order[at]];
}

const IrValue *opt_reorder(Opt *opt, const IrValue *order, uint32_t count)
{
    const IrValue *renamed = positions_in(&opt->program, order, count);
    gather(opt, order, count, renamed);
    return renamed;
}

void opt_take_stock(Opt *opt)
{
    IrValue *order = ARENA_ARRAY(opt->program.arena, IrValue, opt->program.count);
    for (IrValue at = 0; at < opt->program.count; at++)
        order[at] = at;
    gather(opt, order, opt->program.count, order);
}

Edit edit_begin(Opt *opt)
{
    return (Edit){.opt = opt, .old_count = opt->program.count};
}

static EditLinks *all_links(Edit *edit)
{
    const IrProgram *program = &edit->opt->program;
    uint32_t missing = program->count - edit->links.count;
    VECTOR_RESERVE(program->arena, edit->links, missing);
    memset(edit->links.items + edit->links.count, 0, missing * sizeof *edit->links.items);
    edit->links.count = program->count;
    return edit->links.items;
}

static void link_before(Edit *edit, IrValue before, IrValue value)
{
    EditLinks *links = all_links(edit);
    *(links[before].last ? &links[links[before].last].next : &links[before].first) = value;
    links[before].last = value;
    links[value].gone = true;
}

static void grow(IrProgram *program)
{
    const IrProgram old = *program;
    allocate_nodes(program, 2 * old.count);
    memcpy(program->nodes, old.nodes, old.count * sizeof *old.nodes);
    memcpy(program->facts, old.facts, old.count * sizeof *old.facts);
    if (old.locations)
        memcpy(program->locations, old.locations, old.count * sizeof *old.locations);
}

IrValue edit_insert(Edit *edit, IrValue before, IrNode node)
{
    IrProgram *program = &edit->opt->program;
    if (program->count >= program->capacity)
        grow(program);
    IrOperands operands = ir_operands(program, &node);
    for (uint32_t i = 0; i < operands.count; i++)
        node.flags |= program->nodes[operands.items[i]].flags & IR_DIVERGENT;

    IrValue value = program->count++;
    program->nodes[value] = node;
    program->facts[value] = (IrFacts){.max = UINT32_MAX};
    if (program->locations)
        program->locations[value] = ir_location(program, before).unnamed;
    link_before(edit, before, value);
    return value;
}

IrValue edit_insert_const(Edit *edit, IrValue before, IrType type, uint64_t bits)
{
    IrNode node = {.op = IR_CONST, .type = type, .arg = {(uint32_t)bits, (uint32_t)(bits >> 32)}};
    IrValue value = edit_insert(edit, before, node);
    if (type == IR_B32)
        edit->opt->program.facts[value] = (IrFacts){.zeros = ~(uint32_t)bits, .max = (uint32_t)bits};
    return value;
}

IrValue edit_insert_list(Edit *edit, IrValue before, IrOp op, IrType type, const IrValue *operands, uint32_t count)
{
    IrProgram *program = &edit->opt->program;
    IrNode node = {.op = op, .type = type, .arg = {program->lists.count, count}};
    for (uint32_t i = 0; i < count; i++)
        VECTOR_PUSH(program->arena, program->lists, operands[i]);
    return edit_insert(edit, before, node);
}

IrValue edit_insert_imm(Edit *edit, IrValue before, IrOp op, IrValue x, uint32_t bits)
{
    IrValue constant = edit_insert_const(edit, before, IR_B32, bits);
    return edit_insert(edit, before, (IrNode){.op = op, .type = IR_B32, .arg = {x, constant}});
}

void edit_replace(Edit *edit, IrValue value, IrValue replacement)
{
    EditLinks *links = &all_links(edit)[value];
    links->gone = true;
    links->replacement = replacement;
    IrProgram *program = &edit->opt->program;
    if (replacement && value < edit->old_count)
        VECTOR_PUSH(program->arena, edit->replaced, value);
    if (program->locations)
        ir_name_value(program, replacement, ir_location(program, value).name);
}

void edit_move(Edit *edit, IrValue before, IrValue value)
{
    link_before(edit, before, value);
}

void edit_finish(Edit *edit)
{
    if (!edit->links.count)
        return;
    const IrProgram *program = &edit->opt->program;
    const EditLinks *links = edit->links.items;
    IrValue *order = ARENA_ARRAY(program->arena, IrValue, program->count);
    uint32_t count = 0;
    IrValue *renamed = ARENA_ARRAY(program->arena, IrValue, program->count);
    for (IrValue at = 0, end = edit->old_count; at < end; at++) {
        for (IrValue value = links[at].first; value; value = links[value].next)
            order[renamed[value] = count++] = value;
        if (!links[at].gone)
            order[renamed[at] = count++] = at;
    }
    for (uint32_t i = 0; i < edit->replaced.count; i++) {
        IrValue final = edit->replaced.items[i];
        while (links[final].replacement)
            final = links[final].replacement;
        renamed[edit->replaced.items[i]] = renamed[final];
    }
    gather(edit->opt, order, count, renamed);
    Opt *opt = edit->opt;
    opt->edited = true;
    for (IrValue at = 0; opt->unfolded && at < edit->links.count; at++)
        if (at >= edit->old_count || links[at].replacement)
            VECTOR_PUSH(program->arena, opt->unsettled, renamed[at]);
}
