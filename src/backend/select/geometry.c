/* What hull and geometry waves start with, and the instructions that only they have. */
#include "backend/select/select.h"
#include "isa/waits.h"

/* ---- Launch state ---- */

static void define_scalars(Selector *s)
{
    static const struct {
        uint8_t input, sgpr;
    } inputs[] = {{IR_GROUP_COUNTS, VERTEX_GROUP_COUNTS},
                  {IR_WAVE_COUNTS, VERTEX_WAVE_COUNTS},
                  {IR_RING_OFFSET, VERTEX_MEMORY_OFFSET},
                  {IR_PATCH_OFFSET, VERTEX_PATCH_OFFSET},
                  {IR_MESH_GROUP, VERTEX_MESH_GROUP},
                  {IR_HULL_PATCH_OFFSET, HULL_PATCH_OFFSET},
                  {IR_EMISSION_OFFSET, VERTEX_GROUP_COUNTS},
                  {IR_HULL_FACTOR_OFFSET, HULL_FACTOR_OFFSET},
                  {IR_HULL_WAVE, HULL_WAVE}};
    for (size_t i = 0; i < COUNT_OF(inputs); i++)
        define_input(s, (IrInput)inputs[i].input, inputs[i].sgpr);
}

static void define_vectors(Selector *s, LaunchUses *launch)
{
    static const struct {
        uint8_t input;
        bool is_of_vertex;
        uint8_t places[2]; /* within that part, without and with FEATURE_COMPACT_GEOMETRY */
    } inputs[] = {
        {IR_PRIMITIVE, false, {0, 0}},     {IR_MORE_VERTICES, false, {1, 2}}, {IR_PRIMITIVE_ID, false, {2, 1}},
        {IR_INVOCATION, false, {3, 0}},    {IR_LAST_VERTICES, false, {4, 0}}, {IR_HULL_PATCH_ID, false, {0, 0}},
        {IR_HULL_IDS, false, {1, 1}},      {IR_VERTEX_ID, true, {0, 0}},      {IR_HULL_VERTEX, true, {1, 1}},
        {IR_INSTANCE_ID, true, {3, 1}},    {IR_DOMAIN_U, true, {0, 0}},       {IR_DOMAIN_V, true, {1, 1}},
        {IR_PATCH_IN_GROUP, true, {2, 2}}, {IR_PATCH_ID, true, {3, 3}},       {IR_VERTEX_PRIMITIVE_ID, true, {2, 2}},
    };
    launch->primitive_id =
        s->launch_regs[IR_PRIMITIVE_ID] || s->launch_regs[IR_PATCH_ID] || s->launch_regs[IR_VERTEX_PRIMITIVE_ID];
    unsigned first_of_vertex = launch_first_vertex_vgpr(s->target, launch_wave(*launch));
    for (size_t i = 0; i < COUNT_OF(inputs); i++) {
        if (!s->launch_regs[inputs[i].input])
            continue;
        uint8_t place = inputs[i].places[target_has(s->target, FEATURE_COMPACT_GEOMETRY)];
        uint8_t *last = inputs[i].is_of_vertex ? &launch->last_of_vertex : &launch->last_of_primitive;
        *last = MAX(*last, place);
        define_input(s, (IrInput)inputs[i].input,
                     (Reg)(REG_V0 + (inputs[i].is_of_vertex ? first_of_vertex : 0) + place));
    }
}

void define_geometry_launch(Selector *s)
{
    LaunchSgprs sgprs = define_user_sgprs(s);
    define_scalars(s);
    define_vectors(s, &s->out->launch);
    set_up_scratch(s, sgprs);
    emit_mask_op(s, S_MOV_B32, exec_operand(s), constant(UINT64_MAX), NO_SOURCE);
}

void define_vertex_launch(Selector *s)
{
    LaunchUses *launch = &s->out->launch;
    for (unsigned buffer = 0; buffer < WS_MAX_FEEDBACK_BUFFERS; buffer++)
        launch->feedback_buffers |= (s->ir->shader->primitives.feedback.strides[buffer] != 0) << buffer;
    LaunchSgprs sgprs = define_user_sgprs(s);
    define_input(s, IR_STREAM_STATE, sgprs.stream_state);
    define_input(s, IR_STREAM_INDEX, sgprs.stream_index);
    for (unsigned buffer = 0, next = sgprs.stream_offsets; buffer < WS_MAX_FEEDBACK_BUFFERS; buffer++)
        if (launch->feedback_buffers >> buffer & 1)
            define_input(s, IR_STREAM_OFFSET_0 + buffer, (Reg)next++);
    define_input(s, IR_PATCH_OFFSET, sgprs.patch_offset);
    define_vectors(s, launch);
    set_up_scratch(s, sgprs);
}

/* ---- Lanes and export space ---- */

/* A bit field's width is bits 16 to 22 of the operand, and may be the whole wave. */
void emit_first_lanes(Selector *s, const IrNode *node, Operand dst)
{
    enum { WIDTH_SHIFT = 16 };
    Operand field = new_regs(s, BANK_SCALAR, 1);
    emit_salu(s, S_LSHL_B32, field, source_of(s, node->arg[0]), constant(WIDTH_SHIFT - node->imm));
    emit_salu(s, s->mask_dwords == 2 ? S_BFE_U64 : S_BFE_U32, dst, constant(UINT64_MAX), in(field));
}

void select_first_lanes(Selector *s, const IrNode *node)
{
    emit_first_lanes(s, node, define(s));
}

static int32_t geometry_message(uint32_t imm)
{
    enum { DONE = 0x03, CUT = 0x12, EMIT = 0x22, STREAM_SHIFT = 8 };
    uint32_t kind = imm >= IR_MESSAGE_EMIT ? EMIT : imm >= IR_MESSAGE_CUT ? CUT : DONE;
    return (int32_t)(kind | imm % WS_MAX_STREAMS << STREAM_SHIFT);
}

void select_message(Selector *s, const IrNode *node)
{
    emit_salu(s, S_MOV_B32, operand(REG_M0, 1), source_of(s, node->arg[0]), NO_SOURCE);
    emit(s, S_SENDMSG)->imm = node->op == IR_ALLOCATE ? MESSAGE_ALLOCATE_GEOMETRY : geometry_message(node->imm);
}

/* ---- Turns, offsets and counters ---- */

/* Nothing moves across the drain, so the access that follows finds M0 so. */
static void set_m0(Selector *s, Source value)
{
    emit_salu(s, S_MOV_B32, operand(REG_M0, 1), value, NO_SOURCE);
    emit(s, P_DRAIN);
}

/* Each is waited for at once, since the next must not overtake it. */
void select_gds(Selector *s, const IrNode *node)
{
    enum { RELEASE_AND_DONE = 3 << 8, GDS_BYTES = 256 };
    static const Opcode opcodes[IR_GDS_COUNT] = {DS_ORDERED_COUNT, DS_ORDERED_COUNT, DS_ADD_GS_REG_RTN,
                                                 DS_SUB_GS_REG_RTN, DS_ADD_U32};
    MInst access = {
        .op = (uint16_t)opcodes[node->sub], .flags = MINST_ORDERED, .mods.gds = true, .location = s->location};
    if (access.op == DS_ORDERED_COUNT) {
        Operand both = new_regs(s, BANK_VECTOR, 2); /* its result must not take its operand's register */
        emit_copy(s, access.src[SRC_ADDRESS] = operand_part(both, 0, 1), constant(0));
        access.dst[0] = operand_part(both, 1, 1);
        access.imm = node->sub == IR_GDS_END_TURN ? RELEASE_AND_DONE : 0;
        set_m0(s, in(value_in_bank(s, node->arg[0], BANK_SCALAR)));
    } else if (node->sub == IR_GDS_ADD) {
        if (node->imm >= GDS_BYTES)
            arena_fail(s->out->arena, WS_ERROR_OPTION, "the counters must lie in the first %d bytes of GDS", GDS_BYTES);
        access.src[SRC_ADDRESS] = in_bank(s, constant(node->imm), BANK_VECTOR);
        access.src[SRC_DATA] = value_in_bank(s, node->arg[0], BANK_VECTOR);
        set_m0(s, constant(GDS_BYTES));
    } else {
        access.src[SRC_DATA] = value_in_bank(s, node->arg[0], BANK_VECTOR);
        access.dst[0] = new_regs(s, BANK_VECTOR, 2);
        access.imm = 4 * (int32_t)node->imm;
    }
    emit_access(s, &access);
    emit(s, P_DRAIN)->imm = DRAIN_LDS;
    if (node->type != IR_VOID)
        define_as(s, in(operand_part(access.dst[0], 0, 1)));
}

void select_ordered_add(Selector *s, const IrNode *node)
{
    MInst access = address_access(s, node);
    access.op = GLOBAL_ATOMIC_ORDERED_ADD_B64;
    access.src[SRC_DATA] = value_in_bank(s, node->arg[2], BANK_VECTOR);
    access.dst[0] = define(s);
    emit_access(s, &access);
}
