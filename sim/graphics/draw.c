/* Starts a draw: finds its frame in memory, and decides what its state means for every pixel. */
#include <fenv.h>
#include <stdlib.h>

#include "sim/check/hooks.h"
#include "sim/graphics/pipeline.h"

static bool find_surface(const Drawing *drawing, const uint32_t descriptor[8], Surface *surface)
{
    Image *image = &surface->image;
    const char *why = sim_read_image(drawing->chip, descriptor, image);
    if (why)
        return sim_refuse(drawing->result, "launch", "a target's descriptor cannot be used: %s", why);
    if (!image->levels)
        return true;
    surface->host = sim_host_pointer(drawing->device, image->address, sim_image_span(image), SIM_WRITABLE);
    return surface->host || sim_refuse(drawing->result, "launch", "a target is not mapped for writing");
}

/* Narrows the frame to what it has in common with a target. */
static bool attach(Pipeline *pipeline, const uint32_t descriptor[8], Surface *surface)
{
    const Image *image = &surface->image;
    if (!find_surface(&pipeline->drawing, descriptor, surface))
        return false;
    if (!surface->host)
        return true;
    pipeline->samples = pipeline->draw->outputs.resolves ? image->samples : MAX(pipeline->samples, image->samples);
    pipeline->box.end[0] = MIN(pipeline->box.end[0], image_size(image, 0, 0));
    pipeline->box.end[1] = MIN(pipeline->box.end[1], image_size(image, 1, 0));
    pipeline->layers = MIN(pipeline->layers, image_size(image, 2, 0));
    return true;
}

static bool lacks_samples(const Pipeline *pipeline, const Surface *surface)
{
    return surface->host && surface->image.samples < pipeline->samples;
}

static bool attach_frame(Pipeline *pipeline)
{
    const sim_frame *frame = &pipeline->draw->frame;
    pipeline->box = frame->box;
    for (unsigned axis = 0; axis < 2; axis++)
        pipeline->box.end[axis] = MIN(pipeline->box.end[axis], LARGEST_FRAME);
    pipeline->layers = UINT32_MAX;
    pipeline->samples = frame->depth_samples;
    for (unsigned i = 0; i < SIM_MAX_TARGETS; i++)
        if (!attach(pipeline, frame->colours[i], &pipeline->colours[i]))
            return false;
    if (!attach(pipeline, frame->depth, &pipeline->depth) || !attach(pipeline, frame->stencil, &pipeline->stencil) ||
        !find_surface(&pipeline->drawing, frame->rates, &pipeline->rates))
        return false;
    if (!pipeline->samples)
        pipeline->samples = pipeline->draw->multisampling.samples;
    if (lacks_samples(pipeline, &pipeline->depth) || lacks_samples(pipeline, &pipeline->stencil))
        return sim_refuse(pipeline->drawing.result, "launch", "depth or stencil has fewer samples than another target");
    unsigned depth_bytes = pipeline->depth.image.format.bytes;
    if (pipeline->depth.host && (pipeline->depth.image.format.bits[1] || (depth_bytes != 2 && depth_bytes != 4)))
        return sim_refuse(pipeline->drawing.result, "launch", "depth has one channel, of 16 or 32 bits");
    return !pipeline->draw->outputs.resolves || (pipeline->colours[0].host && pipeline->colours[1].host) ||
           sim_refuse(pipeline->drawing.result, "launch", "a resolve needs two targets");
}

/* The hardware starts no pixel waves that could change nothing. */
static bool shader_has_effect(const Pipeline *pipeline)
{
    const sim_draw *draw = pipeline->draw;
    uint32_t control = draw->db_shader_control;
    if (!draw->pixel.code_address || !draw->spi_ps_input_ena || draw->outputs.resolves)
        return false;
    for (unsigned i = 0; i < SIM_MAX_TARGETS; i++)
        if (pipeline->colours[i].host && field_of(draw->cb_shader_mask, 4 * i, 4) & draw->outputs.targets[i].channels)
            return true;
    return field_of(control, DB_EXPORTS_DEPTH) || field_of(control, DB_EXPORTS_STENCIL) ||
           field_of(control, DB_KILLS) || field_of(control, DB_EXPORTS_MASK) ||
           field_of(control, DB_RUNS_WITHOUT_OUTPUTS) || field_of(control, DB_RUNS_WHEN_HIDDEN) ||
           (draw->multisampling.alpha_to_coverage && draw->cb_shader_mask);
}

static bool reads_second_source(sim_blend_equation equation)
{
    return (equation.source >= SIM_FACTOR_SECOND && equation.source < SIM_FACTOR_CONSTANT_ALPHA) ||
           (equation.old >= SIM_FACTOR_SECOND && equation.old < SIM_FACTOR_CONSTANT_ALPHA);
}

/* The rate that results if every source asks for the coarsest. */
static bool may_be_coarse(const Pipeline *pipeline)
{
    const sim_shading_rates *rates = &pipeline->draw->rates;
    uint8_t rate = sim_combine_rates(rates->by_vertex, rates->draw, RATE_WIDE | RATE_TALL);
    rate = sim_combine_rates(rates->by_primitive, rate, RATE_WIDE | RATE_TALL);
    rate = sim_combine_rates(rates->by_image, rate, pipeline->rates.host ? RATE_WIDE | RATE_TALL : 0);
    return pipeline->runs_shader && pipeline->draw->multisampling.invocations == 1 &&
           sim_combine_rates(rates->by_override, rate, rates->override);
}

static bool configure(Pipeline *pipeline)
{
    const sim_draw *draw = pipeline->draw;
    const sim_colour_output *first = draw->outputs.targets;
    uint32_t samples = draw->multisampling.samples, invocations = draw->multisampling.invocations;
    if (draw->clipper.discards_all)
        return true;
    if (!is_power_of_two(samples) || samples > SIM_MAX_SAMPLES || !is_power_of_two(invocations) ||
        invocations > samples)
        return sim_refuse(pipeline->drawing.result, "launch", "a pixel cannot have %u samples and %u invocations",
                          samples, invocations);
    if (!attach_frame(pipeline))
        return false;
    pipeline->runs_shader = shader_has_effect(pipeline);
    pipeline->has_second_source =
        first->blends && (reads_second_source(first->colour) || reads_second_source(first->alpha));
    pipeline->may_be_coarse = may_be_coarse(pipeline);
    pipeline->test_order = pipeline->runs_shader ? sim_test_order(draw) : TESTS_EARLY;
    pipeline->wave_quads = (field_of(draw->spi_ps_in_control, CONTROL_WAVE32) ? HALF_ROW : ROW) / QUAD;
    return !pipeline->runs_shader || sim_check_pixel_inputs(pipeline);
}

static bool cover_frame(Drawing *drawing)
{
    Vertex corners[3] = {0};
    for (unsigned i = 0; i < 3; i++) {
        float u = i == 2 ? 2 : 0, v = i == 1 ? 2 : 0;
        corners[i].positions[0] = (Texel){{float_bits(2 * u - 1), float_bits(2 * v - 1), 0, float_bits(1)}};
        corners[i].parameters[0] = (Texel){{float_bits(u), float_bits(v), 0, float_bits(1)}};
    }
    Primitive triangle = {PRIMITIVE_TRIANGLE, {&corners[0], &corners[1], &corners[2]}, .own = corners};
    return sim_rasterize(drawing, triangle) && sim_finish_primitives(drawing);
}

static void check_indices(const sim_device *device, const sim_draw *draw)
{
    const sim_geometry *geometry = &draw->geometry;
    uint64_t count = geometry->vertex_count - geometry->missing_indices;
    if (device->checker && geometry->indices)
        sim_check_fixed_use(device->checker, USE_INDICES, draw->options.name, geometry->indices,
                            count * (sizeof(uint32_t) >> geometry->index_type));
}

bool sim_run_draw(sim_device *device, const sim_draw *draw, sim_result *result)
{
    *result = (sim_result){0};
    const Target *target = target_find(draw->options.target);
    if (!target)
        return sim_refuse(result, "launch", "unknown target '%s'", draw->options.target);
    sim_begin_command(device);
    check_indices(device, draw);
    sim_counters unread = {0};
    Pipeline pipeline = {
        {device, &draw->geometry, result, draw->counters ? draw->counters : &unread, sim_chip_of(target)},
        .draw = draw,
        .checker = device->checker};
    fenv_t callers;
    fegetenv(&callers);
    fesetenv(FE_DFL_ENV);
    bool succeeded =
        configure(&pipeline) &&
        (sim_has_vertex_code(&draw->geometry) ? sim_shade_vertices(&pipeline.drawing) : cover_frame(&pipeline.drawing));
    fesetenv(&callers);
    sim_end_command(device);
    free(pipeline.batch);
    return sim_log_stages(&pipeline, succeeded);
}
