/* The launch of rays: its tables and size, and which ray a lane has. Tiles are numbered in one dimension, since a
 * launch may be higher and deeper than the 65,535 workgroups that Y and Z can count. No command can turn an indirect
 * launch's size into that number, so a fixed number of workgroups shares the tiles, in a grid-stride loop.
 *
 * Also a ray-tracing shader that is compiled on its own, to be looked at: its ray registers are rows of memory, and its
 * calls do nothing. */
#include "lower/rays/link.h"
#include "lower/sources.h"

enum { TILE_WIDTH = 8 };

/* Offsets in Vulkan's VkTraceRaysIndirectCommand2KHR. */
enum { INDIRECT_TABLES = 16, INDIRECT_TABLE_BYTES = 24, INDIRECT_STRIDE = 16, INDIRECT_SIZE = 88 };

static IrValue read_field(Lowering *l, IrType type, size_t byte)
{
    if (!l->layout) {
        Place all = lower_extra_argument(l, WS_ARGUMENT_RAY_LAUNCH, 0, sizeof(ws_ray_launch));
        return lower_read(l, place_after(all, (uint32_t)byte), type, IR_NONE);
    }
    IrResources *resources = &l->b->program.shader->resources;
    uint32_t start = l->layout->ray_launch_offset;
    if (start % 8 || start > UINT16_MAX)
        arena_fail(l->arena, WS_ERROR_OPTION, "the layout's offset for the launch of rays is odd or too large");
    if (!l->rays.has_launch && resources->push_constant_bytes > start)
        arena_fail(l->arena, WS_ERROR_LIMIT, "the push constants reach past byte %u, where the launch of rays is",
                   start);
    l->rays.has_launch = true;
    resources->push_constant_bytes = start + sizeof(ws_ray_launch);
    return ir_emit(l->b,
                   (IrNode){IR_LOAD_PUSH, type, ir_access(IR_DWORDS, 4), IR_READ_ONLY, .imm = start + (uint32_t)byte});
}

/* A field, or what stands for it at `address` where `is_indirect`. */
typedef struct Field {
    IrValue *value;
    IrVariable variable;
    uint32_t offset;
} Field;

static void look_up(IrBuilder *b, Field *fields, unsigned count, IrValue is_indirect, IrValue address)
{
    for (Field *field = fields; field < fields + count; field++) {
        field->variable = ir_new_variable(b, ir_type(b, *field->value));
        ir_set(b, field->variable, *field->value);
    }
    IR_WHERE(b, is_indirect)
    {
        for (const Field *field = fields; field < fields + count; field++)
            ir_set(b, field->variable, structure_load(b, ir_type(b, *field->value), address, field->offset));
    }
    for (const Field *field = fields; field < fields + count; field++)
        *field->value = ir_get(b, field->variable);
}

static void look_up_indirect(Lowering *l, RayLaunch *launch)
{
    IrBuilder *b = l->b;
    IrValue address = read_field(l, IR_B64, offsetof(ws_ray_launch, indirect));
    Field sizes[3], tables[1 + 2 * TABLE_COUNT] = {{&launch->generation, 0, 0}};
    for (uint32_t i = 0; i < 3; i++) {
        uint32_t offset = INDIRECT_TABLES + i * INDIRECT_TABLE_BYTES;
        sizes[i] = (Field){&launch->words[IR_LAUNCH_SIZE + i], 0, 4 * i};
        tables[1 + 2 * i] = (Field){&launch->tables[i], 0, offset};
        tables[2 + 2 * i] = (Field){&launch->strides[i], 0, offset + INDIRECT_STRIDE};
    }
    IrValue is_indirect = launch->is_indirect = ir_icmp_imm(b, IR_NE, address, 0);
    IrValue has_tables = ir_op2(b, IR_AND, is_indirect, ir_icmp_imm(b, IR_EQ, launch->generation, 0));
    look_up(b, sizes, COUNT_OF(sizes), is_indirect, address);
    look_up(b, tables, COUNT_OF(tables), has_tables, ir_op_imm(b, IR_ISUB, address, INDIRECT_SIZE));
}

RayLaunch rays_read_launch(Lowering *l, bool may_be_indirect)
{
    RayLaunch launch = {.generation = read_field(l, IR_B64, offsetof(ws_ray_launch, generation))};
    for (size_t i = 0; i < 3; i++) {
        launch.tables[i] = read_field(l, IR_B64, offsetof(ws_ray_launch, tables) + sizeof(uint64_t) * i);
        launch.strides[i] = read_field(l, IR_B32, offsetof(ws_ray_launch, strides) + sizeof(uint32_t) * i);
        launch.words[IR_LAUNCH_SIZE + i] = read_field(l, IR_B32, offsetof(ws_ray_launch, size) + sizeof(uint32_t) * i);
    }
    if (may_be_indirect)
        look_up_indirect(l, &launch);
    return launch;
}

/* ---- Tiles ---- */

/* A wave has a tile that is eight wide, or else a piece of the only row. A tile's number has its column in the lowest
 * bits, then its row, then its slice, which saves two divisions. Numbers past the last column or row have no rays. */
typedef struct Tiles {
    IrValue x_bits, column_bits, row_bits;
} Tiles;

static uint32_t tile_height(const IrBuilder *b)
{
    return b->program.shader->wave_size / TILE_WIDTH;
}

/* Of the numbers of the tiles along an axis, where each has 2^`bits` rays. */
static IrValue count_bits(IrBuilder *b, IrValue size, IrValue bits)
{
    IrValue last = ir_op2(b, IR_SHR, ir_op_imm(b, IR_ISUB, size, 1), bits);
    IrValue zeros = ir_op1(b, IR_LEADING_ZEROS, ir_op_imm(b, IR_IADD, ir_op_imm(b, IR_SHL, last, 1), 1));
    return ir_op2(b, IR_ISUB, ir_u32(b, 31), zeros);
}

static Tiles measure_tiles(IrBuilder *b, const IrValue size[3])
{
    IrValue is_row = ir_icmp_imm(b, IR_EQ, size[1], 1);
    IrValue lane_bits = ir_u32(b, trailing_zeros(b->program.shader->wave_size));
    Tiles tiles = {.x_bits = ir_op3(b, IR_SELECT, is_row, lane_bits, ir_u32(b, trailing_zeros(TILE_WIDTH)))};
    tiles.column_bits = count_bits(b, size[0], tiles.x_bits);
    tiles.row_bits = count_bits(b, size[1], ir_u32(b, trailing_zeros(tile_height(b))));
    return tiles;
}

/* Returns the lowest bits, and leaves the rest. */
static IrValue take_bits(IrBuilder *b, IrValue *number, IrValue bits)
{
    IrValue whole = *number;
    *number = ir_op2(b, IR_SHR, whole, bits);
    return ir_op2(b, IR_ISUB, whole, ir_op2(b, IR_SHL, *number, bits));
}

static void run_tile(RayLinker *k, Tiles tiles, IrValue tile, void (*run)(RayLinker *k))
{
    IrBuilder *b = k->b;
    IrValue *id = k->launch.words + IR_LAUNCH_ID, *size = k->launch.words + IR_LAUNCH_SIZE;
    IrValue column = take_bits(b, &tile, tiles.column_bits), row = take_bits(b, &tile, tiles.row_bits);
    IrValue lane = ir_input(b, IR_LOCAL_ID_X), x = ir_op3(b, IR_UBFE, lane, ir_u32(b, 0), tiles.x_bits);
    IrValue y = ir_op2(b, IR_SHR, lane, tiles.x_bits);
    id[0] = ir_op2(b, IR_IADD, ir_op2(b, IR_SHL, column, tiles.x_bits), x);
    id[1] = ir_op2(b, IR_IADD, ir_op_imm(b, IR_IMUL, row, tile_height(b)), y);
    id[2] = tile;
    IrValue in_width = ir_compare(b, IR_ICMP, IR_LT, id[0], size[0]);
    IR_WHERE(b, ir_op2(b, IR_AND, in_width, ir_compare(b, IR_ICMP, IR_LT, id[1], size[1])))
    run(k);
}

void rays_for_each_ray(RayLinker *k, void (*run)(RayLinker *k))
{
    IrBuilder *b = k->b;
    const IrValue *size = k->launch.words + IR_LAUNCH_SIZE;
    Tiles tiles = measure_tiles(b, size);
    if (!k->launch.is_indirect) {
        run_tile(k, tiles, ir_input(b, IR_GROUP_ID_X), run);
        return;
    }
    IrValue is_empty = ir_icmp_imm(b, IR_EQ, ir_op2(b, IR_UMIN, size[0], size[1]), 0);
    IrValue count = ir_op2(b, IR_SHL, size[2], ir_op2(b, IR_IADD, tiles.column_bits, tiles.row_bits));
    count = ir_op3(b, IR_SELECT, is_empty, ir_u32(b, 0), count);
    IrValue stride = ir_op3(b, IR_SELECT, k->launch.is_indirect, ir_u32(b, WS_INDIRECT_RAY_GROUPS), count);
    IrVariable next = ir_new_variable(b, IR_B32);
    ir_set(b, next, ir_input(b, IR_GROUP_ID_X));
    IrLabel done = ir_begin_block(b);
    ir_begin_loop(b, &next, 1, IR_PREFER_BRANCH);
    IrValue tile = ir_get(b, next);
    IR_WHERE(b, ir_compare(b, IR_ICMP, IR_GE, tile, count))
    ir_break(b, done);
    run_tile(k, tiles, tile, run);
    ir_set(b, next, ir_op2(b, IR_IADD, tile, stride));
    ir_end(b);
    ir_end(b);
}

/* ---- A shader on its own ---- */

IrValue lower_ray_launch(Lowering *l, IrNode node)
{
    IrBuilder *b = l->b;
    RayLaunch launch = rays_read_launch(l, false);
    IrValue *id = launch.words + IR_LAUNCH_ID;
    for (uint32_t i = 0; i < 3; i++)
        id[i] = ir_input(b, (IrInput)(IR_GROUP_ID_X + i));
    id[0] = ir_op_imm(b, IR_IMUL, id[0], b->program.shader->wave_size);
    id[0] = ir_op2(b, IR_IADD, id[0], ir_input(b, IR_LOCAL_ID_X));
    return launch.words[node.imm % IR_LAUNCH_WORDS];
}

IrValue lower_ray_register(Lowering *l, IrNode node)
{
    IrBuilder *b = l->b;
    IrNode access = {node.op == IR_GET_RAY ? IR_LOAD_GLOBAL : IR_STORE_GLOBAL, IR_B32, ir_access(IR_DWORDS, 4),
                     .imm = 4 * node.imm * b->program.shader->wave_size};
    access.arg[0] = read_field(l, IR_B64, offsetof(ws_ray_launch, generation));
    access.arg[1] = ir_op_imm(b, IR_SHL, ir_input(b, IR_LOCAL_ID_X), 2);
    access.arg[2] = node.arg[0];
    return ir_emit(b, access);
}

IrValue lower_call_shader(Lowering *l, IrNode node)
{
    for (uint32_t i = 0; i < 2 && node.imm == IR_CALL_REPORT; i++)
        lower_ray_register(l, (IrNode){.op = IR_SET_RAY, .arg = {node.arg[i]}, .imm = IR_REGISTER_HIT + IR_HIT_T + i});
    uint8_t ordering = IR_BARRIER_ACQUIRE | IR_BARRIER_RELEASE | IR_BARRIER_GLOBAL;
    ir_emit(l->b, (IrNode){.op = IR_BARRIER, .sub = ordering});
    return IR_NONE;
}
