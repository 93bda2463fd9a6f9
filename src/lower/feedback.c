/* Transform feedback under NGG, where the shader itself writes the buffers. The group's vertices are in LDS by then.
 *
 *     the first lanes     reserve room for all the group's primitives, after the groups before it have
 *     barrier
 *     each primitive      is written whole, if it fits in every buffer of its stream
 *     each wave           gives back the room of those that did not
 *
 * So an offset ends where the last primitive that was written does. A buffer of size 0 is not in use, and stays put. */
#include "lower/primitives.h"
#include "lower/sources.h"

enum { LDS_OFFSETS = 0, LDS_COUNTS = 16, COUNTS_BYTES = 4 * GROUP_MOST_LANES / 32, DESCRIPTOR_SIZE = 2 };

#define FOR_BITS(bit, mask) \
    for (unsigned left_ = (mask), bit; left_ && (bit = trailing_zeros(left_), true); left_ &= left_ - 1) // NOLINT

typedef struct Buffer {
    IrValue descriptor, size;
    IrValue primitive_bytes, step; /* the second is what a primitive moves the offset by */
    IrValue offset;                /* of the group's first primitive */
} Buffer;

static unsigned buffers_of(const Lowering *l, unsigned streams)
{
    const ws_feedback *feedback = &l->stage->result.feedback;
    unsigned buffers = 0;
    for (unsigned i = 0; i < WS_MAX_FEEDBACK_BUFFERS; i++)
        buffers |= (feedback->strides[i] && streams >> feedback->streams[i] & 1) << i;
    return buffers;
}

unsigned feedback_streams(const Lowering *l)
{
    unsigned streams = 0;
    FOR_BITS(buffer, buffers_of(l, UINT8_MAX))
    streams |= 1u << l->stage->result.feedback.streams[buffer];
    return streams;
}

IrValue lower_capture(Lowering *l, IrNode node)
{
    const ws_feedback *feedback = &l->b->program.shader->primitives.feedback;
    IrCapture capture = {.imm = node.imm};
    if (!l->stage || !stage_has(l->stage->own, STAGE_POSITIONS) || !l->b->program.shader->primitives.has_feedback ||
        capture.varying >= IR_FIRST_STRIP || capture.buffer >= WS_MAX_FEEDBACK_BUFFERS ||
        !feedback->strides[capture.buffer] || feedback->streams[capture.buffer] >= WS_MAX_STREAMS ||
        (feedback->streams[capture.buffer] && !stage_has(l->stage->own, STAGE_EMITS)))
        arena_fail(l->arena, WS_ERROR_INVALID, "this stage has no such output or stream to capture");
    if (lower_is_first_half(l))
        return IR_NONE;
    l->stage->result.feedback = *feedback;
    VECTOR_PUSH(l->arena, l->stage->vertex.captures, capture);
    return IR_NONE;
}

void feedback_mark(Lowering *l, Packing *packing)
{
    VertexOutputs *vertex = &l->stage->vertex;
    vertex->captured = packing;
    for (uint32_t i = 0; i < vertex->captures.count; i++) {
        unsigned varying = vertex->captures.items[i].varying;
        if (l->stage->outputs.varyings[varying] && !link_is_constant(l, varying))
            packing->places[link_twin(l, varying)] = 1;
    }
}

/* ---- Ranks: a prefix sum over the group ---- */

void feedback_rank(Lowering *l, StreamPrimitive streams[WS_MAX_STREAMS])
{
    enum { HALF = 16 };
    IrBuilder *b = l->b;
    uint32_t wave_size = b->program.shader->wave_size;
    IrValue wave = group_wave(l), lane = ir_input(b, IR_LANE_ID), zero = ir_u32(b, 0);
    FOR_BITS(stream, feedback_streams(l))
    group_store(b, ir_op_imm(b, IR_SHL, wave, 2), LDS_COUNTS + COUNTS_BYTES * stream,
                lower_lanes_with(b, streams[stream].is_present));
    group_barrier(b);
    IrValue waves = ir_op_imm(b, IR_SHR, ir_input(b, IR_WAVE_COUNTS), NGG_GROUP_WAVES);
    IrValue address = ir_op_imm(b, IR_SHL, ir_op_imm(b, IR_AND, lane, COUNTS_BYTES / 4 - 1), 2);
    FOR_BITS(stream, feedback_streams(l))
    {
        /* Lane N has wave N's count: in the low half for the total, and in the high one for the waves before this. */
        IrValue count = group_load(b, address, LDS_COUNTS + COUNTS_BYTES * stream);
        IrValue weight =
            ir_op3(b, IR_SELECT, ir_compare(b, IR_ICMP, IR_LT, lane, wave), ir_u32(b, 1 << HALF | 1), ir_u32(b, 1));
        count = ir_op3(b, IR_SELECT, ir_compare(b, IR_ICMP, IR_LT, lane, waves), count, zero);
        IrNode sum = {IR_REDUCE, .sub = IR_IADD, .arg = {ir_op2(b, IR_IMUL, count, weight)}, .imm = COUNTS_BYTES / 4};
        IrValue sums = ir_op1(b, IR_READ_FIRST, ir_emit(b, sum));
        IrNode mask = {IR_BALLOT, wave_size == 64 ? IR_B64 : IR_B32, .arg = {streams[stream].is_present}};
        IrValue in_wave = ir_op1(b, IR_LANES_BELOW, ir_emit(b, mask));
        streams[stream].rank = ir_op2(b, IR_IADD, in_wave, ir_op_imm(b, IR_SHR, sums, HALF));
        streams[stream].total = ir_op_imm(b, IR_AND, sums, low_bits(HALF));
    }
}

/* ---- The offsets ---- */

static IrValue gds(IrBuilder *b, IrGds kind, IrValue operand, unsigned buffer)
{
    return ir_emit(
        b, (IrNode){IR_GDS, kind == IR_GDS_ADD_OFFSET ? IR_B32 : IR_VOID, kind, .arg = {operand}, .imm = buffer});
}

static IrValue group_turn(Lowering *l)
{
    return ir_op_imm(l->b, IR_AND, ir_input(l->b, IR_GROUP_COUNTS), low_bits(NGG_GROUP_TURN_BITS));
}

/* Every group takes its turn, also with no buffer in use. */
static void reserve_in_gds(Lowering *l, const IrValue *bytes, unsigned buffers)
{
    IrBuilder *b = l->b;
    IrValue offsets[WS_MAX_FEEDBACK_BUFFERS] = {0};
    ir_begin_if(b, ir_icmp_imm(b, IR_EQ, group_lane(l), 0), 0);
    gds(b, IR_GDS_BEGIN_TURN, group_turn(l), 0);
    FOR_BITS(buffer, buffers)
    offsets[buffer] = gds(b, IR_GDS_ADD_OFFSET, bytes[buffer], buffer);
    gds(b, IR_GDS_END_TURN, group_turn(l), 0);
    FOR_BITS(buffer, buffers)
    group_store(b, IR_NONE, LDS_OFFSETS + 4 * buffer, offsets[buffer]);
    ir_end(b);
}

/* A lane for each buffer tries until its turn has come. With no buffer in use, there is no state. */
static void reserve_in_memory(Lowering *l, const IrValue *bytes, IrValue any_size)
{
    IrBuilder *b = l->b;
    IrValue lane = group_lane(l), turn = group_turn(l);
    IrValue takes_part = ir_icmp_imm(b, IR_LT, lane, WS_MAX_FEEDBACK_BUFFERS);
    ir_begin_if(b, ir_op2(b, IR_AND, takes_part, ir_icmp_imm(b, IR_NE, any_size, 0)), 0);
    Place state = lower_driver_memory(l, WS_ARGUMENT_FEEDBACK_STATE);
    IrNode add = {IR_ORDERED_ADD, .flags = IR_COHERENT, .arg = {ir_op_imm(b, IR_IADD, state.address, state.offset)}};
    add.arg[1] = group_offset(b, lane, sizeof((ws_feedback_state){0}.buffers[0]), IR_NONE);
    add.arg[2] = ir_join(b, turn, ir_choose(b, bytes, WS_MAX_FEEDBACK_BUFFERS, lane));
    IrLabel done = ir_begin_block(b);
    ir_begin_loop(b, NULL, 0, IR_PREFER_BRANCH);
    IrWords old = ir_words(b, ir_emit(b, add));
    ir_begin_if(b, ir_compare(b, IR_ICMP, IR_EQ, old.low, turn), 0);
    ir_break(b, done);
    ir_end(b);
    ir_end(b);
    ir_end(b);
    group_store(b, ir_op_imm(b, IR_SHL, lane, 2), LDS_OFFSETS, old.high);
    ir_end(b);
}

static void give_back(Lowering *l, unsigned buffer, IrValue bytes)
{
    if (!target_has(l->target, FEATURE_ORDERED_ATOMICS)) {
        gds(l->b, IR_GDS_SUB_OFFSET, bytes, buffer);
        return;
    }
    Place state = lower_driver_memory(l, WS_ARGUMENT_FEEDBACK_STATE);
    IrNode subtract = {IR_ATOMIC_GLOBAL, IR_VOID, IR_ATOMIC_SUB, IR_COHERENT, .arg = {state.address, IR_NONE, bytes}};
    subtract.imm = state.offset + (uint32_t)offsetof(ws_feedback_state, buffers[buffer].bytes);
    ir_emit(l->b, subtract);
}

/* ---- The primitives ---- */

IrNode feedback_store(IrValue descriptor, IrValue offset)
{
    return (IrNode){IR_STORE_BUFFER, .sub = ir_access(IR_DWORDS, 4), .flags = IR_NON_TEMPORAL,
                    .arg = {descriptor, offset}};
}

void feedback_write_vertex(Lowering *l, unsigned buffer, IrNode store, IrValue address)
{
    const VertexOutputs *vertex = &l->stage->vertex;
    uint32_t start = store.imm;
    for (uint32_t i = 0; i < vertex->captures.count; i++) {
        IrCapture capture = vertex->captures.items[i];
        if (capture.buffer != buffer || !l->stage->outputs.varyings[capture.varying])
            continue;
        store.arg[2] = address ? group_load_output(l, address, vertex->captured, capture.varying)
                               : l->stage->outputs.varyings[capture.varying];
        store.imm = start + capture.byte;
        if (store.arg[2])
            ir_emit(l->b, store);
    }
}

static void write_primitive(Lowering *l, unsigned own, const Buffer *buffers, const StreamPrimitive *primitive,
                            IrValue vertex_count)
{
    IrBuilder *b = l->b;
    IrNode stores[WS_MAX_FEEDBACK_BUFFERS] = {0};
    FOR_BITS(i, own)
    {
        IrValue offset = ir_op2(b, IR_IMUL, primitive->rank, buffers[i].primitive_bytes);
        stores[i] = feedback_store(buffers[i].descriptor, ir_op2(b, IR_IADD, offset, buffers[i].offset));
    }
    for (unsigned vertex = 0; vertex < COUNT_OF(primitive->vertices); vertex++) {
        Guard guard = begin_guard(b, vertex ? ir_icmp_imm(b, IR_GT, vertex_count, vertex) : ir_const(b, IR_B1, true));
        FOR_BITS(i, guard.runs ? own : 0)
        {
            stores[i].imm = vertex * l->stage->result.feedback.strides[i];
            feedback_write_vertex(l, i, stores[i], primitive->vertices[vertex]);
        }
        end_guard(b, guard);
    }
}

static void write_stream(Lowering *l, unsigned stream, const Buffer *buffers, const StreamPrimitive *primitive,
                         IrValue vertex_count)
{
    IrBuilder *b = l->b;
    unsigned own = buffers_of(l, 1u << stream);
    IrValue fits = primitive->is_present, any_size = ir_u32(b, 0);
    FOR_BITS(i, own)
    {
        const Buffer *buffer = &buffers[i];
        IrValue room = ir_op2(b, IR_ISUB, buffer->size, ir_op2(b, IR_UMIN, buffer->offset, buffer->size));
        IrValue end = ir_op2(b, IR_IMUL, ir_op_imm(b, IR_IADD, primitive->rank, 1), buffer->primitive_bytes);
        fits = ir_op2(b, IR_AND, fits, ir_compare(b, IR_ICMP, IR_LE, end, room));
        any_size = ir_op2(b, IR_OR, any_size, buffer->size);
    }
    Guard guard = begin_guard(b, fits);
    if (guard.runs)
        write_primitive(l, own, buffers, primitive, vertex_count);
    end_guard(b, guard);

    IrValue written = lower_lanes_with(b, fits);
    if (lower_counts(l, WS_QUERY_WRITTEN))
        lower_count(l, WS_QUERY_WRITTEN, offsetof(ws_counters, written[stream]), written);
    IrValue dropped = ir_op2(b, IR_ISUB, lower_lanes_with(b, primitive->is_present), written);
    guard = begin_guard(b, ir_icmp_imm(b, IR_NE, ir_op2(b, IR_UMIN, dropped, any_size), 0));
    if (guard.runs) {
        ir_begin_if(b, ir_icmp_imm(b, IR_EQ, ir_input(b, IR_LANE_ID), 0), 0);
        FOR_BITS(i, own)
        give_back(l, i, ir_op2(b, IR_IMUL, dropped, buffers[i].step));
        ir_end(b);
    }
    end_guard(b, guard);
}

void feedback_write(Lowering *l, const StreamPrimitive streams[WS_MAX_STREAMS], IrValue vertex_count)
{
    IrBuilder *b = l->b;
    const ws_feedback *feedback = &l->stage->result.feedback;
    unsigned all = buffers_of(l, UINT8_MAX);
    Buffer buffers[WS_MAX_FEEDBACK_BUFFERS] = {0};
    IrValue zero = ir_u32(b, 0), any_size = zero, bytes[WS_MAX_FEEDBACK_BUFFERS] = {zero, zero, zero, zero};
    FOR_BITS(i, all)
    {
        Buffer *buffer = &buffers[i];
        buffer->descriptor = lower_driver_descriptor(l, WS_ARGUMENT_FEEDBACK_BUFFER, i);
        buffer->size = ir_dword(b, buffer->descriptor, DESCRIPTOR_SIZE);
        buffer->primitive_bytes = ir_op_imm(b, IR_IMUL, vertex_count, feedback->strides[i]);
        buffer->step = ir_op3(b, IR_SELECT, ir_icmp_imm(b, IR_NE, buffer->size, 0), buffer->primitive_bytes, zero);
        bytes[i] = ir_op2(b, IR_IMUL, streams[feedback->streams[i]].total, buffer->step);
        any_size = ir_op2(b, IR_OR, any_size, buffer->size);
    }
    if (target_has(l->target, FEATURE_ORDERED_ATOMICS))
        reserve_in_memory(l, bytes, any_size);
    else
        reserve_in_gds(l, bytes, all);
    group_barrier(b);
    FOR_BITS(i, all)
    buffers[i].offset = ir_op1(b, IR_READ_FIRST, group_load(b, IR_NONE, LDS_OFFSETS + 4 * i));
    FOR_BITS(stream, feedback_streams(l))
    write_stream(l, stream, buffers, &streams[stream], vertex_count);
}
