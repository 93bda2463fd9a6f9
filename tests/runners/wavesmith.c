/* Runs jobs with our compiler, on the simulator. */
#include <stdlib.h>
#include <string.h>

#include "job.h"
#include "runtime/draw.h"
#include "runtime/images.h"

/* ---- Compiling ---- */

static ws_graphics_options graphics_options(const Job *job, ws_vertex_attribute *attributes)
{
    const JobDraw *draw = &job->draw;
    ws_graphics_options options = {attributes,
                                   draw->attribute_count,
                                   .unused_targets = (1u << WS_MAX_TARGETS) - 1,
                                   .alpha_to_coverage = draw->alpha_to_coverage,
                                   .multiview = draw->view_count,
                                   .primitive_id = draw->primitive_id};
    for (uint32_t i = 0; i < draw->attribute_count; i++) {
        JobAttribute given = draw->attributes[i];
        attributes[i] = (ws_vertex_attribute){given.location,     given.binding, given.offset,   given.format,
                                              given.per_instance, given.divisor, given.alignment};
    }
    for (const JobBuffer *buffer = job->buffers; buffer < job->buffers + job->settings.buffer_count; buffer++) {
        if (buffer->place.kind >= BUFFER_COLOUR)
            options.samples = buffer->view.image.samples;
        if (buffer->place.kind == BUFFER_COLOUR) {
            options.targets[buffer->place.binding] = buffer->view.image.format;
            options.unused_targets &= ~(1u << buffer->place.binding);
        }
    }
    return options;
}

static LoadedKernel *load(Gpu *gpu, const ws_shader *shader)
{
    char why[LAUNCH_MESSAGE_SIZE];
    LoadedKernel *kernel = kernel_load(gpu, shader->elf, shader->elf_size, NULL, why);
    if (!kernel)
        give_up("loader: %s", why);
    return kernel;
}

/* Gives each kernel the place of its stage. */
static void compile(ws_compiler *compiler, Gpu *gpu, const Job *job, LoadedKernel **kernels)
{
    const JobConstant *constants = job->constants.bytes;
    size_t count = job->constants.size / sizeof *constants;
    ws_spec *specs = calloc(count + 1, sizeof *specs);
    if (!specs)
        give_up("out of memory");
    for (size_t i = 0; i < count; i++)
        specs[i] = (ws_spec){constants[i].id, WS_SPEC_BITS, {constants[i].bits}};
    ws_vertex_attribute attributes[WS_MAX_LOCATIONS];
    ws_options options = {.target = job->target.bytes,
                          .entry = job->entry.bytes,
                          .wave_size = job->settings.wave_size,
                          .flags = job->settings.flags | WS_VALIDATE,
                          .specs = specs,
                          .spec_count = count,
                          .max_vgprs = job->settings.max_vgprs,
                          .max_sgprs = job->settings.max_sgprs,
                          .skip = job->skip.size ? job->skip.bytes : NULL,
                          .graphics = graphics_options(job, attributes)};
    ws_options partner_options = options;
    partner_options.entry = NULL;
    ws_module modules[2] = {{job->spirv.bytes, job->spirv.size, &options},
                            {job->partner.bytes, job->partner.size, &partner_options}};
    ws_shader shaders[2];
    bool vertex_is_partner = job->draw.stage == WS_STAGE_FRAGMENT;
    if (job->draw.linked && ws_compile_linked(compiler, &modules[vertex_is_partner], &modules[!vertex_is_partner],
                                              &shaders[0], &shaders[1]) != WS_OK)
        give_up("compiler: %s", ws_error_message(compiler));
    for (size_t i = 0; i < 2 && modules[i].size; i++) {
        if (!job->draw.linked &&
            ws_compile(compiler, modules[i].spirv, modules[i].size, modules[i].options, &shaders[i]) != WS_OK)
            give_up("compiler: %s", ws_error_message(compiler));
        kernels[shaders[i].stage] = load(gpu, &shaders[i]);
    }
    free(specs);
}

/* ---- Running ---- */

typedef struct Memory {
    GpuRange ranges[JOB_MAX_BUFFERS];
    View views[JOB_MAX_BUFFERS];
    void *linear[JOB_MAX_BUFFERS]; /* of an image */
    Binding bindings[JOB_MAX_BUFFERS];
} Memory;

static void map(Gpu *gpu, const Job *job, Memory *memory, uint32_t i)
{
    const JobBuffer *buffer = &job->buffers[i];
    const ws_image *image = &buffer->view.image;
    memory->views[i] = (View){*image, buffer->view.sampler};
    memory->linear[i] = NULL;
    if (!job_has_image(buffer)) {
        memory->ranges[i] = gpu_map(gpu, buffer->data.bytes, buffer->data.size, SIM_WRITABLE);
        return;
    }
    size_t size = image_linear_bytes(job->target.bytes, image);
    memory->linear[i] = calloc(size + 1, 1);
    if (!size || image_packed_bytes(image) != buffer->data.size || !memory->linear[i])
        give_up("cannot make the image at %u:%u", buffer->place.set, buffer->place.binding);
    image_unpack(job->target.bytes, image, buffer->data.bytes, memory->linear[i]);
    memory->ranges[i] = gpu_map(gpu, memory->linear[i], size, SIM_WRITABLE);
    memory->views[i].image.address = memory->ranges[i].address;
}

static void bind(Job *job, Memory *memory, uint32_t i, Draw *draw)
{
    const JobBuffer *buffer = &job->buffers[i];
    uint32_t binding = buffer->place.binding;
    size_t *count = &draw->launch.binding_count;
    switch (buffer->place.kind) {
    case BUFFER_POINTER: memcpy(job->push + binding, &memory->ranges[i].address, sizeof(uint64_t)); break;
    case BUFFER_VERTICES: draw->vertex_buffers[binding] = (VertexBuffer){memory->ranges[i], buffer->view.stride}; break;
    case BUFFER_INDICES: draw->indices = buffer->data.bytes; break;
    case BUFFER_COLOUR: draw->colours[binding] = memory->views[i].image; break;
    case BUFFER_DEPTH: draw->depth = memory->views[i].image; break;
    case BUFFER_STENCIL: draw->stencil = memory->views[i].image; break;
    default:
        if (buffer->place.index && *count)
            memory->bindings[*count - 1].count++;
        else
            memory->bindings[(*count)++] =
                (Binding){buffer->place.set, binding, 1, &memory->ranges[i], &memory->views[i]};
    }
}

static void launch(Gpu *gpu, LoadedKernel *const *kernels, Job *job)
{
    static Memory memory;
    Draw draw = {.launch = {.options = {.budget = job->settings.budget, .threads = 1, .seed = job->settings.seed},
                            .bindings = memory.bindings,
                            .push_constants = job->push,
                            .push_constant_size = sizeof job->push},
                 .parameters = job->draw.parameters,
                 .vertex_count = job->draw.vertex_count,
                 .instance_count = job->draw.instance_count,
                 .view_count = job->draw.view_count,
                 .raster = job->draw.raster,
                 .alpha_to_coverage = job->draw.alpha_to_coverage};
    memcpy(draw.launch.group_count, job->settings.groups, sizeof draw.launch.group_count);
    for (uint32_t i = 0; i < job->settings.buffer_count; i++) {
        map(gpu, job, &memory, i);
        bind(job, &memory, i, &draw);
    }
    sim_result result;
    if (kernels[WS_STAGE_COMPUTE] ? !kernel_launch(kernels[WS_STAGE_COMPUTE], &draw.launch, &result)
                                  : !draw_launch(kernels[WS_STAGE_VERTEX], kernels[WS_STAGE_FRAGMENT], &draw, &result))
        give_up("simulator: %s", result.fault.message);
    for (uint32_t i = 0; i < job->settings.buffer_count; i++) {
        if (memory.linear[i])
            image_pack(job->target.bytes, &job->buffers[i].view.image, memory.linear[i], job->buffers[i].data.bytes);
        gpu_unmap(gpu, memory.ranges[i]);
        free(memory.linear[i]);
    }
}

int main(void)
{
    static Job job;
    ws_compiler *compiler = ws_compiler_create(NULL);
    Gpu *gpu = gpu_create();
    if (!compiler || !gpu)
        give_up("out of memory");
    for (; job_receive(&job); job_answer(&job)) {
        LoadedKernel *kernels[WS_STAGE_FRAGMENT + 1] = {0};
        compile(compiler, gpu, &job, kernels);
        launch(gpu, kernels, &job);
        for (size_t stage = 0; stage <= WS_STAGE_FRAGMENT; stage++)
            kernel_unload(kernels[stage]);
    }
    gpu_destroy(gpu);
    ws_compiler_destroy(compiler);
    return 0;
}
