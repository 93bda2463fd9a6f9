/* How a pixel wave starts: with its facets' parameters in LDS, and with the enabled inputs in VGPRs. */
#include "sim/graphics/pipeline.h"

#define CONTROL_VERTEX_INPUTS 0, 6
#define CONTROL_PRIMITIVE_INPUTS 9, 5
#define CONTROL_ALWAYS_CENTROID 14, 1
#define RDNA4_CONFIG_INPUTS 11, 6
#define RDNA4_CONFIG_PRIMITIVE_INPUTS 17, 5
#define BARYC_POSITION_PLACE 16, 2
#define BARYC_INTEGER_FACING 24, 1
#define PS_RSRC1_PROVOKING_VERTICES 27, 1
#define PS_RSRC2_WAVE_NUMBER 7, 1
#define PS_RSRC2_COLLISION 25, 1
#define ROUTE_SOURCE 0, 5
#define ROUTE_USES_DEFAULT 5, 1
#define ROUTE_DEFAULT 8, 2
#define ROUTE_FLAT 10, 1
#define ROUTE_IN_EXPORTED_ORDER 11, 1
#define ROUTE_PER_PRIMITIVE 12, 1
#define ROUTE_POINT_SPRITE 17, 1
#define ROUTE_HALVES 19, 1

/* The bits of SPI_PS_INPUT_ENA. Each kind of barycentrics is at a sample, the centre and the centroid, in that order.
 */
enum {
    INPUT_PERSPECTIVE,
    INPUT_PULL_MODEL = 3,
    INPUT_LINEAR,
    INPUT_STIPPLE = 7,
    INPUT_X,
    INPUT_Y,
    INPUT_Z,
    INPUT_W,
    INPUT_FACING,
    INPUT_ANCILLARY,
    INPUT_COVERAGE,
    INPUT_FIXED_POSITION,
    INPUT_COUNT,
};
typedef enum Place { AT_SAMPLE, AT_CENTRE, AT_CENTROID } Place;

unsigned sim_pixel_parameter_count(const Pipeline *pipeline)
{
    uint32_t control = pipeline->draw->spi_ps_in_control, config = pipeline->draw->geometry.spi_vs_out_config;
    if (pipeline->drawing.chip == RDNA4)
        return field_of(config, RDNA4_CONFIG_INPUTS) + field_of(config, RDNA4_CONFIG_PRIMITIVE_INPUTS);
    return field_of(control, CONTROL_VERTEX_INPUTS) + field_of(control, CONTROL_PRIMITIVE_INPUTS);
}

bool sim_check_pixel_inputs(const Pipeline *pipeline)
{
    uint32_t enabled = pipeline->draw->spi_ps_input_ena & low_bits(INPUT_COUNT);
    unsigned count = sim_pixel_parameter_count(pipeline);
    if (enabled & ~pipeline->draw->spi_ps_input_addr || !(enabled & low_bits(INPUT_STIPPLE + 1)) ||
        (enabled >> INPUT_W & 1 && !(enabled & low_bits(INPUT_LINEAR))))
        return sim_refuse(pipeline->drawing.result, "launch", "the hardware cannot start with SPI_PS_INPUT_ENA 0x%x",
                          enabled);
    return count <= SIM_MAX_PARAMETERS ||
           sim_refuse(pipeline->drawing.result, "launch", "the pixel shader has %u parameters", count);
}

/* ---- Parameters ---- */

static uint32_t difference(uint32_t a, uint32_t b, bool has_halves)
{
    if (!has_halves)
        return float_bits(as_float(a) - as_float(b));
    uint32_t low = sim_half_from_float(sim_float_from_half(a & 0xffff) - sim_float_from_half(b & 0xffff));
    return low | sim_half_from_float(sim_float_from_half(a >> 16) - sim_float_from_half(b >> 16)) << 16;
}

static bool is_per_primitive(const Pipeline *pipeline, unsigned input)
{
    const sim_draw *draw = pipeline->draw;
    return pipeline->drawing.chip == RDNA2 ? input >= field_of(draw->spi_ps_in_control, CONTROL_VERTEX_INPUTS)
                                           : field_of(draw->spi_ps_input_cntl[input], ROUTE_PER_PRIMITIVE);
}

/* The first vertex's value, and the other two's differences from it. */
static void route(const Pipeline *pipeline, unsigned input, const Facet *facet, Texel slots[3])
{
    uint32_t control = pipeline->draw->spi_ps_input_cntl[input], one = float_bits(1);
    uint32_t source = field_of(control, ROUTE_SOURCE), preset = field_of(control, ROUTE_DEFAULT);
    bool is_flat = field_of(control, ROUTE_FLAT), uses_default = field_of(control, ROUTE_USES_DEFAULT);
    memset(slots, 0, 3 * sizeof *slots);
    if (field_of(control, ROUTE_POINT_SPRITE) && facet->kind == PRIMITIVE_POINT) {
        slots[0].channels[3] = slots[1].channels[0] = slots[2].channels[1] = one;
    } else if (uses_default && !is_flat) {
        uint32_t colour = preset & 2 ? one : 0;
        slots[0] = (Texel){{colour, colour, colour, preset & 1 ? one : 0}};
    } else if (is_per_primitive(pipeline, input)) {
        slots[0] = facet->own->parameters[source];
    } else if (uses_default) { /* with both bits, the three values pass through as they are */
        unsigned first = field_of(control, ROUTE_IN_EXPORTED_ORDER) ? facet->first_exported : 0;
        for (unsigned i = 0; i < 3; i++)
            slots[i] = facet->vertices[(first + i) % 3]->parameters[source];
    } else if (is_flat || facet->kind == PRIMITIVE_POINT) {
        slots[0] = facet->vertices[facet->provoking]->parameters[source];
    } else {
        slots[0] = facet->vertices[0]->parameters[source];
        for (unsigned i = 1; i < 3; i++)
            for (unsigned channel = 0; channel < 4; channel++)
                slots[i].channels[channel] = difference(facet->vertices[i]->parameters[source].channels[channel],
                                                        slots[0].channels[channel], field_of(control, ROUTE_HALVES));
    }
}

/* Returns the primitive mask. */
static uint32_t write_parameters(Wave *wave, const PixelWave *pixels, uint32_t lds_offset)
{
    unsigned count = sim_pixel_parameter_count(pixels->pipeline);
    uint32_t mask = lds_offset;
    for (size_t quad = 1; quad < pixels->lanes / QUAD; quad++)
        mask |= (uint32_t)(pixels->quads[quad].facet != pixels->quads[quad - 1].facet) << (15 + quad);
    for (size_t lane = 0; lane < pixels->lanes; lane += QUAD) {
        if (lane && !(mask >> (15 + lane / QUAD) & 1))
            continue;
        for (unsigned input = 0; input < count; input++) {
            Texel slots[3];
            route(pixels->pipeline, input, facet_of(pixels, lane), slots);
            memcpy(wave->group->lds + parameter_address(mask, input, lane), slots, sizeof slots);
        }
    }
    return mask;
}

/* ---- VGPRs ---- */

/* A point of the screen for each lane. */
typedef struct Points {
    double at[2][ROW];
} Points;

static bool is_fully_covered(const PixelWave *pixels, size_t lane)
{
    return pixels->quads[lane / QUAD].coverage[lane % QUAD] == low_bits(pixels->pipeline->draw->multisampling.samples);
}

/* The sample at which a lane is evaluated, or SIM_MAX_SAMPLES for its fragment's centre. */
static unsigned sample_for(const PixelWave *pixels, size_t lane, Place place)
{
    const sim_multisampling *sampling = &pixels->pipeline->draw->multisampling;
    const Quad *quad = &pixels->quads[lane / QUAD];
    if (quad->rate || (place == AT_CENTROID && is_fully_covered(pixels, lane)))
        return SIM_MAX_SAMPLES;
    if (place == AT_SAMPLE)
        return quad->sample;
    for (unsigned i = 0; i < SIM_MAX_SAMPLES; i++)
        if (quad->coverage[lane % QUAD] >> sampling->centroid_order[i] & 1)
            return sampling->centroid_order[i];
    return SIM_MAX_SAMPLES;
}

VECTORIZED static void find_points(const PixelWave *pixels, Place place, Points *points)
{
    static const double centres[2][QUAD] = {{0.5, 1.5, 0.5, 1.5}, {0.5, 0.5, 1.5, 1.5}};
    for (size_t first = 0; first < pixels->lanes; first += QUAD) {
        const Quad *quad = &pixels->quads[first / QUAD];
        double width = quad->rate & RATE_WIDE ? 2 : 1, height = quad->rate & RATE_TALL ? 2 : 1;
        for (size_t i = 0; i < QUAD; i++) {
            points->at[0][first + i] = quad->x + centres[0][i] * width;
            points->at[1][first + i] = quad->y + centres[1][i] * height;
        }
    }
    for (size_t lane = 0; place != AT_CENTRE && lane < pixels->lanes; lane++) {
        unsigned sample = sample_for(pixels, lane, place);
        for (unsigned axis = 0; axis < 2 && sample < SIM_MAX_SAMPLES; axis++)
            points->at[axis][lane] += sample_offset(pixels->pipeline, lane % 2, lane / 2 % 2, sample, axis) - 0.5;
    }
}

enum { NO_PLANE = PLANE_COUNT };

/* One plane's value over another's. A plane that is not given is 1. */
VECTORIZED static void evaluate(const PixelWave *pixels, const Points *restrict points, unsigned dividend,
                                unsigned divisor, uint32_t *restrict row)
{
    for (size_t first = 0; first < pixels->lanes; first += QUAD) {
        const Plane *planes = facet_of(pixels, first)->planes;
        Plane above = dividend == NO_PLANE ? (Plane){.constant = 1} : planes[dividend];
        Plane below = divisor == NO_PLANE ? (Plane){.constant = 1} : planes[divisor];
        for (size_t i = 0; i < QUAD; i++) {
            double x = points->at[0][first + i], y = points->at[1][first + i];
            row[first + i] = float_bits((float)(plane_at(above, x, y) / plane_at(below, x, y)));
        }
    }
}

static uint32_t plain_input(const PixelWave *pixels, const Points *points, unsigned input, size_t lane)
{
    const Quad *quad = &pixels->quads[lane / QUAD];
    const Facet *facet = facet_of(pixels, lane);
    switch (input) {
    case INPUT_X:
    case INPUT_Y: return float_bits((float)points->at[input - INPUT_X][lane]);
    case INPUT_FACING:
        if (field_of(pixels->pipeline->draw->spi_baryc_cntl, BARYC_INTEGER_FACING))
            return facet->is_front;
        return float_bits(facet->is_front ? 1 : -1);
    case INPUT_ANCILLARY:
        return facet->kind | (quad->rate & RATE_WIDE ? 1u << 2 : 0) | (quad->rate & RATE_TALL ? 1u << 4 : 0) |
               (uint32_t)quad->sample << 8 | facet->layer << 16;
    case INPUT_COVERAGE:
        if (pixels->pipeline->draw->multisampling.shows_inner_coverage)
            return quad->inner_coverage >> lane % QUAD & 1;
        return quad->coverage[lane % QUAD];
    case INPUT_FIXED_POSITION: return fragment_start(quad, lane, 0) | fragment_start(quad, lane, 1) << 16;
    default: return 0;
    }
}

static Place place_of(const sim_draw *draw, unsigned input)
{
    static const Place position_places[] = {AT_CENTRE, AT_CENTROID, AT_SAMPLE, AT_SAMPLE};
    if (input >= INPUT_STIPPLE)
        return position_places[field_of(draw->spi_baryc_cntl, BARYC_POSITION_PLACE)];
    return input == INPUT_PULL_MODEL ? AT_CENTRE : (Place)(input % INPUT_LINEAR);
}

static void set_input(const PixelWave *pixels, const Points *points, unsigned input, unsigned part, uint32_t *row)
{
    if (input <= INPUT_PULL_MODEL)
        evaluate(pixels, points, PLANE_I_OVER_W + part, input == INPUT_PULL_MODEL ? NO_PLANE : PLANE_ONE_OVER_W, row);
    else if (input < INPUT_STIPPLE)
        evaluate(pixels, points, PLANE_LINEAR_I + part, NO_PLANE, row);
    else if (input == INPUT_Z)
        evaluate(pixels, points, PLANE_Z, NO_PLANE, row);
    else if (input == INPUT_W)
        evaluate(pixels, points, NO_PLANE, PLANE_ONE_OVER_W, row);
    else
        for (size_t lane = 0; lane < pixels->lanes; lane++)
            row[lane] = plain_input(pixels, points, input, lane);
}

static void set_vgprs(Wave *wave, const PixelWave *pixels, uint32_t enabled)
{
    const sim_draw *draw = pixels->pipeline->draw;
    Points points;
    Place known = AT_CENTRE;
    unsigned vgpr = 0;
    find_points(pixels, known, &points);
    FOR_EACH_LANE(bit, draw->spi_ps_input_addr & low_bits(INPUT_COUNT)) {
        unsigned input = (unsigned)bit, parts = input == INPUT_PULL_MODEL ? 3 : input < INPUT_STIPPLE ? 2 : 1;
        for (unsigned part = 0; part < parts; part++, vgpr++) {
            if (!(enabled >> input & 1) || vgpr >= wave->group->run->machine.vgprs)
                continue;
            if (known != place_of(draw, input))
                find_points(pixels, known = place_of(draw, input), &points);
            set_input(pixels, &points, input, part, wave_vgpr(wave, REG_V0 + vgpr));
        }
    }
}

/* ---- SGPRs ---- */

/* For each quad, two bits that say which of its facet's vertices was exported first. */
static uint32_t vertex_rotations(const PixelWave *pixels)
{
    uint32_t rotations = 0;
    for (size_t lane = 0; lane < pixels->lanes; lane += QUAD)
        rotations |= (uint32_t)facet_of(pixels, lane)->first_exported << lane / 2;
    return rotations;
}

void sim_set_pixel_inputs(Wave *wave, const PixelWave *pixels, uint32_t lds_offset)
{
    const sim_draw *draw = pixels->pipeline->draw;
    bool is_rdna2 = pixels->pipeline->drawing.chip == RDNA2;
    bool centre_will_do = !field_of(draw->spi_ps_in_control, CONTROL_ALWAYS_CENTROID);
    for (size_t lane = 0; centre_will_do && lane < pixels->lanes; lane++)
        centre_will_do = is_fully_covered(pixels, lane);

    uint32_t *next = &wave->scalars[sim_set_user_sgprs(wave, &draw->pixel, 0)];
    *next++ = write_parameters(wave, pixels, lds_offset) | (uint32_t)centre_will_do << 31;
    if (field_of(draw->pixel.rsrc2, PS_RSRC2_WAVE_NUMBER))
        *next++ = field_of((uint32_t)wave->group->index, 0, 10) << 6;
    if (is_rdna2 && field_of(draw->pixel.rsrc2, PS_RSRC2_COLLISION))
        *next++ = 0; /* the waves that it overlaps have ended */
    if (field_of(draw->pixel.rsrc1, PS_RSRC1_PROVOKING_VERTICES))
        *next++ = vertex_rotations(pixels);
    if (is_rdna2 && field_of(draw->pixel.rsrc2, RSRC2_SCRATCH))
        *next = 0;

    /* Where the centre is given and may stand in for the centroid, that is not computed. */
    uint32_t enabled = draw->spi_ps_input_ena;
    uint32_t centres = enabled & (1u << INPUT_PERSPECTIVE | 1u << INPUT_LINEAR) << AT_CENTRE;
    set_vgprs(wave, pixels, centre_will_do ? enabled & ~(centres << (AT_CENTROID - AT_CENTRE)) : enabled);
}
