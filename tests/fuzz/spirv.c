/* Fuzzes the whole compiler. Any modules must give code objects that load, raw code, or an error that is not internal.
 *
 * Several modules in a row are the stages of a pipeline. The generator word chooses their options and layout, and among
 * the functions that could compile them. */
#include <string.h>

#include "fuzz/options.h"
#include "support/bits.h"
#include "support/stage.h"
#include "wavesmith_tools.h"

typedef struct Job {
    ws_compiler *compiler;
    uint64_t state;
    ws_module modules[MOST_FILES];
    MadeOptions options[MOST_FILES];
    ws_stage stages[MOST_FILES];
    char entry[64];
    size_t count;
    Resources resources;
} Job;

static bool succeeded(const Job *job, ws_status status, const char *goal)
{
    require(status != WS_ERROR_INTERNAL, ws_error_message(job->compiler));
    require(status == WS_OK || *ws_error_message(job->compiler), "an error has no message");
    if (status == WS_OK)
        reach(goal);
    return status == WS_OK;
}

/* ---- Before compiling ---- */

static void choose_entry_point(Job *job)
{
    const ws_entry_point *entry_points;
    size_t count;
    ws_status status =
        ws_list_entry_points(job->compiler, job->modules->spirv, job->modules->size, &entry_points, &count);
    if (!succeeded(job, status, "ws_list_entry_points") || count < 2)
        return;
    snprintf(job->entry, sizeof job->entry, "%s", entry_points[roll(&job->state, count)].name);
    job->options->options.entry = job->entry;
    job->options->options.stage = one_in(&job->state, 2) ? (ws_stage)roll(&job->state, STAGE_COUNT) : 0;
}

static bool reflect(Job *job)
{
    for (size_t i = 0; i < job->count; i++) {
        const ws_module *module = &job->modules[i];
        const ws_interface *found;
        if (!succeeded(job, ws_reflect(job->compiler, module->spirv, module->size, module->options, &found),
                       "ws_reflect"))
            return false;
        job->stages[i] = found->stage;
        for (size_t r = 0; r < found->resource_count && job->resources.count < MOST_RESOURCES; r++)
            job->resources.items[job->resources.count++] = found->resources[r];
    }
    return true;
}

/* ---- Results ---- */

static void check_loads(const void *elf, size_t size)
{
    ws_compiler *reader = ws_compiler_create(NULL);
    const ws_code_object *object;
    ws_status status = ws_read_code_object(reader, elf, size, &object);
    require(status == WS_OK, ws_error_message(reader));
    if (object->printf_format_count)
        reach("printf");
    ws_compiler_destroy(reader);
}

static void check_shader(const ws_shader *shader)
{
    if (shader->program)
        require(shader->program->size && shader->program->constants_offset <= shader->program->size, "bad raw code");
    else
        check_loads(shader->elf, shader->elf_size);
    for (size_t i = 0; i < shader->argument_count; i++)
        if (shader->arguments[i].kind == WS_ARGUMENT_IMAGE_OBJECT)
            reach("image_object");
    if (shader->graphics && shader->graphics->feedback.strides[0])
        reach("feedback");
}

static void name_goals(const Job *job)
{
    const ws_options *options = &job->options->options;
    for (size_t i = 0; i < job->count; i++)
        reach(ws_describe_stage(job->stages[i])->name);
    for (size_t i = 0; i < job->resources.count; i++)
        if (job->resources.items[i].kind == WS_RESOURCE_ACCELERATION_STRUCTURE && !stage_has(*job->stages, STAGE_RAYS))
            reach("ray_query");
    if (options->layout)
        reach(options->layout->heaps ? "heaps" : "sets");
    if (options->robustness)
        reach("robustness");
    if (options->flags & WS_EMIT_PROBES)
        reach("probes");
}

/* ---- Compiling ---- */

static bool compile_one(Job *job)
{
    const ws_module *module = job->modules;
    ws_shader shader;
    if (!succeeded(job, ws_compile(job->compiler, module->spirv, module->size, module->options, &shader), "ws_compile"))
        return false;
    check_shader(&shader);
    return true;
}

static bool compile_kernels(Job *job)
{
    ws_options options = job->options->options;
    options.entry = NULL;
    ws_kernels kernels;
    ws_status status = ws_compile_kernels(job->compiler, job->modules->spirv, job->modules->size, &options, &kernels);
    if (!succeeded(job, status, "ws_compile_kernels"))
        return false;
    check_loads(kernels.elf, kernels.elf_size);
    return true;
}

static bool compile_pair(Job *job)
{
    ws_shader vertex, fragment;
    ws_status status = ws_compile_linked(job->compiler, &job->modules[0], &job->modules[1], &vertex, &fragment);
    if (!succeeded(job, status, "ws_compile_linked"))
        return false;
    check_shader(&vertex);
    check_shader(&fragment);
    ws_route_parameters(vertex.graphics, fragment.graphics, (uint32_t[WS_MAX_PARAMETERS]){0});
    return true;
}

static bool compile_pipeline(Job *job)
{
    ws_pipeline pipeline;
    if (!succeeded(job, ws_compile_pipeline(job->compiler, job->modules, job->count, &pipeline), "ws_compile_pipeline"))
        return false;
    for (size_t i = 0; i < pipeline.count; i++)
        check_shader(pipeline.shaders[i]);
    return true;
}

/* Each module makes a group. One for hits may also take the any-hit and intersection shaders before it. */
static bool compile_rays(Job *job)
{
    ws_ray_group groups[MOST_FILES], hit = {WS_NO_MODULE, WS_NO_MODULE, WS_NO_MODULE};
    uint32_t ids[MOST_FILES];
    for (uint32_t i = 0; i < job->count; i++) {
        ws_stage stage = job->stages[i];
        uint32_t *member = stage == WS_STAGE_ANY_HIT        ? &hit.any_hit
                           : stage == WS_STAGE_INTERSECTION ? &hit.intersection
                                                            : &hit.shader;
        bool is_for_hits = member != &hit.shader || stage == WS_STAGE_CLOSEST_HIT;
        if (!is_for_hits || one_in(&job->state, 2))
            hit = (ws_ray_group){WS_NO_MODULE, WS_NO_MODULE, WS_NO_MODULE};
        *member = i;
        groups[i] = hit;
        hit.shader = WS_NO_MODULE;
        ids[i] = 1 + (uint32_t)roll(&job->state, INT32_MAX);
    }
    ws_ray_pipeline pipeline = {job->modules, job->count, .groups = groups, .group_count = job->count};
    pipeline.ids = one_in(&job->state, 2) ? ids : NULL;
    pipeline.recursion_depth = (uint32_t)roll(&job->state, one_in(&job->state, 8) ? 32 : 3);
    pipeline.callable_depth = (uint32_t)roll(&job->state, 4);
    pipeline.ray_flags = one_in(&job->state, 4) ? 1u << roll(&job->state, 10) : 0;
    pipeline.may_be_indirect = one_in(&job->state, 2);
    ws_shader shader;
    if (!succeeded(job, ws_compile_rays(job->compiler, &pipeline, &shader), "ws_compile_rays"))
        return false;
    check_shader(&shader);
    return true;
}

static bool compile(Job *job)
{
    if (stage_has(*job->stages, STAGE_RAYS) && one_in(&job->state, 2))
        return compile_rays(job);
    if (job->count == 2 && *job->stages == WS_STAGE_VERTEX && one_in(&job->state, 2))
        return compile_pair(job);
    if (job->count > 1)
        return compile_pipeline(job);
    bool may_share = *job->stages == WS_STAGE_COMPUTE && !job->options->options.layout;
    return may_share && one_in(&job->state, 4) ? compile_kernels(job) : compile_one(job);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static Job job;
    uint32_t choice = 0;
    if (size >= GENERATOR_BYTE + sizeof choice)
        memcpy(&choice, data + GENERATOR_BYTE, sizeof choice);
    Files files = split_input(data, size);
    job = (Job){ws_compiler_create(NULL), ~(uint64_t)choice, .count = files.count};
    for (size_t i = 0; i < files.count; i++) {
        choose_options(choice, &job.options[i]);
        job.modules[i] = (ws_module){files.items[i].bytes, files.items[i].size, &job.options[i].options};
    }
    choose_entry_point(&job);
    /* An OpenCL kernel has no resources, and takes no layout. */
    if (reflect(&job) && (job.resources.count || *job.stages != WS_STAGE_COMPUTE) && one_in(&job.state, 2)) {
        uint64_t state = roll(&job.state, UINT32_MAX);
        for (size_t i = 0; i < files.count; i++)
            choose_layout(state, job.stages[i], &job.resources, &job.options[i]);
    }
    if (one_in(&job.state, 16))
        ws_cache_key(job.compiler, job.modules, job.count, (uint8_t[WS_KEY_BYTES]){0});
    if (compile(&job))
        name_goals(&job);
    ws_compiler_destroy(job.compiler);
    return 0;
}
