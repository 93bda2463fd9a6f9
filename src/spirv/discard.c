/* Discarding pixels. A variable says whether the pixel is alive, and the exports take it as their mask.
 *
 *     demote      clears it, and the lane runs on as a helper. A wave with nothing else left skips to the exports
 *     terminate   clears it, and leaves a block round the whole shader
 *
 * After a termination, derivatives are undefined, yet shaders use them. So where no harm can come of it, `if (c)
 * discard` demotes, and such lanes stop only when they come to a loop, which might not end for them. */
#include "spirv/debug.h"
#include "spirv/stage.h"

/* Less code than this is not worth a test to skip it. */
enum { SHORT_REMAINDER_WORDS = 256 };

static bool is_fragment(const Reader *r)
{
    return r->shader->stage == WS_STAGE_FRAGMENT;
}

/* None while no pixel can have been discarded. */
static IrValue alive_if_in_doubt(Reader *r)
{
    IrValue alive = is_fragment(r) ? ir_get(&r->b, r->stage->alive) : IR_NONE;
    return ir_is_const(&r->b, alive) && spv_const_bits(r, alive) ? IR_NONE : alive;
}

static void set_alive(Reader *r, bool alive)
{
    ir_set(&r->b, r->stage->alive, ir_const(&r->b, IR_B1, alive));
}

void spv_begin_fragments(Reader *r)
{
    r->stage->alive = ir_new_variable(&r->b, IR_B1);
    set_alive(r, true);
    r->stage->exit = ir_begin_block(&r->b);
}

void spv_end_fragments(Reader *r)
{
    ir_end(&r->b);
}

IrValue spv_is_helper(Reader *r)
{
    IrBuilder *b = &r->b;
    if (!is_fragment(r))
        return ir_const(b, IR_B1, false);
    IrValue covered = ir_emit(b, (IrNode){.op = IR_COVERED});
    return ir_op1(b, IR_NOT, ir_op2(b, IR_AND, covered, ir_get(b, r->stage->alive)));
}

void spv_is_helper_invocation(Reader *r, Instruction in)
{
    spv_expect_fragment(r);
    spv_result_shape(r, in, TYPE_BOOL, 1);
    *spv_components(r, in) = spv_is_helper(r);
}

IrValue spv_emit_write(Reader *r, IrNode node)
{
    IrBuilder *b = &r->b;
    IrValue alive = r->stage && node.op != IR_STORE_LOCAL ? alive_if_in_doubt(r) : IR_NONE;
    if (!alive)
        return ir_emit(b, node);
    if (ir_is_const(b, alive))
        return node.type ? ir_undef(b, node.type) : IR_NONE;
    IrVariable result = node.type ? ir_new_variable(b, node.type) : 0;
    ir_begin_if(b, alive, 0);
    IrValue old = ir_emit(b, node);
    if (node.type)
        ir_set(b, result, old);
    ir_end(b);
    return node.type ? ir_get(b, result) : IR_NONE;
}

/* ---- Leaving ---- */

/* The outputs are dropped, so that the join need not keep them. */
void spv_terminate(Reader *r)
{
    spv_expect_fragment(r);
    for (uint32_t i = 0; i < r->globals.count; i++) {
        const Pointer *output = spv_interface_pointer(r, r->globals.items[i], SpvStorageClassOutput);
        if (!output || output->space != SPACE_PROMOTED)
            continue;
        IrValue *parts = spv_new_parts(r, output->type);
        spv_undefined_parts(r, output->type, parts);
        spv_store_parts(r, output, (Access){0}, parts);
    }
    spv_spend(r, r->globals.count);
    set_alive(r, false);
    ir_break(&r->b, r->stage->exit);
}

static void terminate_if(Reader *r, IrValue condition)
{
    if (ir_is_const(&r->b, condition))
        return;
    ir_begin_if(&r->b, condition, 0);
    spv_terminate(r);
    ir_end(&r->b);
}

static bool remainder_is_short(Reader *r, const Block *next)
{
    const Function *function = r->frame->function;
    const uint32_t *end = r->blocks.items[function->first_block + function->block_count - 1].terminator;
    uint32_t size = 0;
    for (const uint32_t *words = next->label; words < end && size < SHORT_REMAINDER_WORDS; words += spv_length(words)) {
        size += spv_is_remark(r, words) ? 0 : spv_length(words);
        spv_spend(r, 1);
    }
    return size < SHORT_REMAINDER_WORDS;
}

void spv_leave_if_all_helpers(Reader *r, const Block *next)
{
    if (!r->stage->has_new_helpers || r->frame->top_depth != r->depth || r->stage->loop_depth)
        return;
    r->stage->has_new_helpers = false;
    if (remainder_is_short(r, next))
        return;
    IrValue pixels = spv_ballot_of(r, ir_op1(&r->b, IR_NOT, spv_is_helper(r)));
    terminate_if(r, ir_icmp_imm(&r->b, IR_EQ, pixels, 0));
}

/* ---- Staying ---- */

void spv_demote(Reader *r, Instruction in)
{
    (void)in;
    spv_expect_fragment(r);
    if (!r->capabilities.demote)
        spv_invalid(r, "it needs the capability DemoteToHelperInvocation");
    set_alive(r, false);
    r->stage->has_new_helpers = true;
}

static bool has_derivatives(Reader *r)
{
    Stage *stage = r->stage;
    for (const uint32_t *words = r->blocks.items->label; !stage->has_looked_for_derivatives && words < r->end;
         words += spv_length(words)) {
        const InstructionInfo *info = spv_info(words);
        stage->has_derivatives |= info->handler == spv_derivative || info->handler == spv_query_lod ||
                                  (info->handler == spv_sample && !(info->variant & SAMPLE_EXPLICIT));
    }
    stage->has_looked_for_derivatives = true;
    return stage->has_derivatives;
}

/* A subgroup operation could tell a helper from a lane that has ended, which only OpKill leaves open. */
static bool only_kills(const Reader *r, const Block *block)
{
    const uint32_t *words = block->label + spv_length(block->label);
    while (spv_is_remark(r, words))
        words += spv_length(words);
    return spv_opcode(words) == SpvOpKill ||
           (spv_opcode(words) == SpvOpTerminateInvocation && !r->capabilities.subgroups);
}

/* A lane that runs on must meet no address that only live ones have checked, and no loop that waits for it. */
bool spv_discard_in_place(Reader *r, IrValue condition, Block *arms[2], unsigned *other_arm)
{
    IrBuilder *b = &r->b;
    unsigned killing = !only_kills(r, arms[0]);
    if (!is_fragment(r) || !only_kills(r, arms[killing]) || r->stage->loop_depth || r->capabilities.demote ||
        r->capabilities.physical_addresses || r->has_descriptor_tables || !has_derivatives(r))
        return false;
    IrValue spared = killing ? condition : ir_op1(b, IR_NOT, condition);
    ir_set(b, r->stage->alive, ir_op2(b, IR_AND, ir_get(b, r->stage->alive), spared));
    r->stage->has_new_helpers = true;
    *other_arm = !killing;
    return true;
}

void spv_before_loop(Reader *r)
{
    IrValue alive = r->capabilities.demote ? IR_NONE : alive_if_in_doubt(r);
    r->stage->loop_depth++;
    if (!alive)
        return;
    /* An opaque test keeps the loop reachable, also where every pixel is known to be dead. */
    terminate_if(r, ir_is_const(&r->b, alive)
                        ? ir_icmp_imm(&r->b, IR_NE, spv_ballot_of(r, ir_const(&r->b, IR_B1, true)), 0)
                        : ir_op1(&r->b, IR_NOT, alive));
    set_alive(r, true);
}

void spv_after_loop(Reader *r)
{
    r->stage->loop_depth--;
}

void spv_carry_discards(Reader *r)
{
    if (is_fragment(r) && r->capabilities.demote)
        VECTOR_PUSH(r->arena, r->carried, r->stage->alive);
}
