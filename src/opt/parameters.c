/* Gives the varyings that a fragment shader still reads their places among the hardware's parameters.
 *
 * Alone, the shader keeps each location together. Linked, it packs the components, the interpolated ones before the
 * flat ones, since a parameter is all of one kind. */
#include "opt/opt.h"

static bool reads_varying(const IrNode *node)
{
    return node->op == IR_INTERPOLATE || node->op == IR_PARAMETER;
}

static bool is_flat(uint64_t flat_locations, unsigned varying)
{
    return flat_locations >> varying / 4 & 1;
}

static void pack(IrGraphics *graphics, uint8_t places[IR_VARYINGS])
{
    enum { USER_VARYINGS = 4 * WS_MAX_LOCATIONS };
    uint64_t flat_locations = graphics->flat_locations;
    graphics->flat_locations &= ~low_bits(WS_MAX_LOCATIONS);
    unsigned next = 0;
    for (unsigned flat = 0; flat < 2; flat++) {
        next = round_up(next, 4);
        for (unsigned varying = 0; varying < USER_VARYINGS; varying++) {
            if (!places[varying] || is_flat(flat_locations, varying) != flat)
                continue;
            graphics->flat_locations |= (uint64_t)flat << next / 4;
            places[varying] = (uint8_t)++next;
        }
    }
}

void opt_place_parameters(IrProgram *program, IrLink *link)
{
    IrGraphics *graphics = &program->shader->graphics;
    uint8_t own_places[IR_VARYINGS] = {0}, *places = link ? link->places : own_places;
    IrNode *end = program->nodes + program->count;
    for (const IrNode *node = program->nodes; node < end; node++)
        if (reads_varying(node))
            places[node->imm] = (uint8_t)(node->imm + 1);
    if (link)
        pack(graphics, places);

    uint8_t components[IR_LOCATIONS] = {0}, parameters[IR_LOCATIONS] = {0};
    for (unsigned varying = 0; varying < IR_VARYINGS; varying++)
        if (places[varying])
            components[(places[varying] - 1) / 4] |= 1 << (places[varying] - 1) % 4;
    ws_graphics *info = &graphics->info;
    for (unsigned location = 0; location < IR_LOCATIONS; location++) {
        if (!components[location])
            continue;
        if (info->parameter_count == WS_MAX_PARAMETERS)
            arena_fail(program->arena, WS_ERROR_LIMIT, "the shader reads more than %d parameters", WS_MAX_PARAMETERS);
        parameters[location] = info->parameter_count;
        info->parameters[info->parameter_count++] =
            (ws_parameter){(uint8_t)location, components[location], is_flat(graphics->flat_locations, 4 * location)};
    }
    for (IrNode *node = program->nodes; node < end; node++)
        if (reads_varying(node))
            node->imm = 4 * parameters[(places[node->imm] - 1) / 4] + (places[node->imm] - 1) % 4;
}
