/* Runs jobs with our compiler, on the simulator. */
#include <stdlib.h>
#include <string.h>

#include "job.h"
#include "runtime/launch.h"
#include "wavesmith.h"

static ws_shader compile(ws_compiler *compiler, const Job *job)
{
    const JobConstant *constants = job->constants.bytes;
    size_t count = job->constants.size / sizeof *constants;
    ws_spec *specs = calloc(count + 1, sizeof *specs);
    if (!specs)
        give_up("out of memory");
    for (size_t i = 0; i < count; i++)
        specs[i] = (ws_spec){constants[i].id, WS_SPEC_BITS, {constants[i].bits}};
    ws_options options = {.target = job->target.bytes,
                          .entry = job->entry.bytes,
                          .wave_size = job->settings.wave_size,
                          .flags = job->settings.flags | WS_VALIDATE,
                          .specs = specs,
                          .spec_count = count,
                          .max_vgprs = job->settings.max_vgprs,
                          .max_sgprs = job->settings.max_sgprs,
                          .skip = job->skip.size ? job->skip.bytes : NULL};
    ws_shader shader;
    if (ws_compile(compiler, job->spirv.bytes, job->spirv.size, &options, &shader) != WS_OK)
        give_up("compiler: %s", ws_error_message(compiler));
    free(specs);
    return shader;
}

static void launch(Gpu *gpu, const LoadedKernel *kernel, Job *job)
{
    GpuRange ranges[JOB_MAX_BUFFERS] = {0};
    Binding bindings[JOB_MAX_BUFFERS];
    size_t binding_count = 0;
    for (uint32_t i = 0; i < job->settings.buffer_count; i++) {
        const JobBuffer *buffer = &job->buffers[i];
        ranges[i] = gpu_map(gpu, buffer->data.bytes, buffer->data.size, SIM_WRITABLE);
        if (buffer->place.kind == BUFFER_POINTER)
            memcpy(job->push + buffer->place.binding, &ranges[i].address, sizeof ranges[i].address);
        else if (buffer->place.index && binding_count)
            bindings[binding_count - 1].count++;
        else
            bindings[binding_count++] = (Binding){buffer->place.set, buffer->place.binding, 1, &ranges[i], NULL};
    }
    Launch settings = {.options = {.budget = job->settings.budget, .threads = 1, .seed = job->settings.seed},
                       .bindings = bindings,
                       .binding_count = binding_count,
                       .push_constants = job->push,
                       .push_constant_size = sizeof job->push};
    memcpy(settings.group_count, job->settings.groups, sizeof settings.group_count);
    sim_result result;
    if (!kernel_launch(kernel, &settings, &result))
        give_up("simulator: %s", result.fault.message);
    for (uint32_t i = 0; i < job->settings.buffer_count; i++)
        gpu_unmap(gpu, ranges[i]);
}

int main(void)
{
    ws_compiler *compiler = ws_compiler_create(NULL);
    Gpu *gpu = gpu_create();
    if (!compiler || !gpu)
        give_up("out of memory");
    for (Job job; job_receive(&job); job_answer(&job)) {
        ws_shader shader = compile(compiler, &job);
        char why[LAUNCH_MESSAGE_SIZE];
        LoadedKernel *kernel = kernel_load(gpu, shader.elf, shader.elf_size, NULL, why);
        if (!kernel)
            give_up("loader: %s", why);
        launch(gpu, kernel, &job);
        kernel_unload(kernel);
    }
    gpu_destroy(gpu);
    ws_compiler_destroy(compiler);
    return 0;
}
