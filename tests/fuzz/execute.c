/* Every buffer and image is a view of one block of memory, which ends where AddressSanitizer would notice. */
#include "fuzz/execute.h"

#include <string.h>

#include "fuzz/fuzz.h"
#include "runtime/loaded.h"
#include "sim/check.h"
#include "support/bits.h"

enum { MEMORY_WORDS = 1 << 14, MAX_BOUND = 32, SIDE = 4, BUDGET = 4000 };

static _Alignas(8) uint32_t memory[MEMORY_WORDS];

typedef struct Scene {
    Gpu *gpu;
    LoadedKernel *programs[MOST_FILES];
    size_t program_count;
    uint64_t choice;
    GpuRange range;
    Binding bindings[MAX_BOUND];
    View views[MAX_BOUND];
    KernelValue values[MAX_BOUND];
    ws_image_object objects[MAX_BOUND]; /* or samplers, for a kernel's parameters */
    uint64_t handles[MAX_BOUND];
    Draw draw;
} Scene;

static FILE *nowhere(void)
{
    static FILE *file;
    file = file ? file : fopen("/dev/null", "w");
    require(file, "/dev/null cannot be opened");
    return file;
}

static ws_image image_for(const ws_argument *argument)
{
    static const char *const formats[] = {"r8g8b8a8_unorm", "r32_uint", "r32_sint"};
    ws_image_type type = argument->image_type;
    bool flat = type == WS_IMAGE_1D || type == WS_IMAGE_2D || type == WS_IMAGE_2D_MULTISAMPLE;
    return (ws_image){.type = type,
                      .format = ws_format_from_name(formats[argument->numeric % COUNT_OF(formats)]),
                      .width = SIDE,
                      .height = type == WS_IMAGE_1D || type == WS_IMAGE_1D_ARRAY ? 1 : SIDE,
                      .depth = flat ? 1 : 6,
                      .samples = type >= WS_IMAGE_2D_MULTISAMPLE ? 2 : 1};
}

static void bind_resources(Scene *scene, const ws_kernel *kernel)
{
    Launch *launch = &scene->draw.launch;
    for (uint32_t i = 0; i < kernel->argument_count && launch->binding_count < MAX_BOUND; i++) {
        const ws_argument *argument = &kernel->arguments[i];
        DescriptorKind kind = descriptor_kind(argument->kind);
        if (!kind.name)
            continue;
        View *view = &scene->views[launch->binding_count];
        *view = (View){kind.element == WS_ARGUMENT_BUFFER ? (ws_image){0} : image_for(argument), default_sampler};
        scene->bindings[launch->binding_count++] = (Binding){argument->set, argument->binding, 1, &scene->range, view};
    }
}

static KernelValue value_for(Scene *scene, const LoadedKernel *loaded, const ws_kernel_field *field, uint32_t position)
{
    const ws_argument *parameter = kernel_parameter(loaded, position);
    KernelValue value = {field->size == sizeof(uint64_t) ? (void *)&scene->range.address : memory,
                         MIN(field->size, sizeof memory), strcmp(field->value_kind, "sampler") == 0,
                         strcmp(field->value_kind, "image") == 0};
    if (!parameter || !(value.is_sampler || value.is_image))
        return value;
    ws_image_object *object = &scene->objects[position];
    if (value.is_sampler)
        ws_sampler_descriptor(kernel_target(loaded), &default_sampler, object->descriptor);
    else
        make_image_object(kernel_target(loaded), parameter, scene->range, image_for(parameter), object);
    scene->handles[position] = gpu_map(scene->gpu, object, sizeof *object, SIM_READ_ONLY).address;
    value.bytes = &scene->handles[position];
    value.size = sizeof(uint64_t);
    return value;
}

static bool dispatch(Scene *scene, const LoadedKernel *loaded, sim_result *result)
{
    const ws_kernel *kernel = loaded->kernel;
    Launch *launch = &scene->draw.launch;
    bool takes_values = !kernel->argument_count || kernel_parameter(loaded, 0);
    for (uint32_t i = 0; takes_values && i < MIN(kernel->field_count, MAX_BOUND); i++)
        if (strncmp(kernel->fields[i].value_kind, "hidden_", strlen("hidden_")) != 0)
            scene->values[launch->value_count++] = value_for(scene, loaded, &kernel->fields[i], i);
    if (!kernel->workgroup_size[0])
        memcpy(launch->group_size, (uint32_t[]){64, 1, 1}, sizeof launch->group_size);
    return kernel_launch(loaded, launch, result);
}

/* Unless the choice is for another. */
static sim_topology topology_for(const Scene *scene, const LoadedKernel *first)
{
    static const sim_topology lists[] = {
        [1] = SIM_POINTS, [2] = SIM_LINES, [4] = SIM_LINES_WITH_ADJACENCY, [6] = SIM_TRIANGLES_WITH_ADJACENCY};
    if (scene->choice >> 4)
        return (sim_topology)((scene->choice >> 4) % SIM_TOPOLOGY_COUNT);
    if (kernel_graphics(first, WS_STAGE_CONTROL))
        return SIM_PATCHES;
    const ws_graphics *graphics = first->kernel->graphics;
    return graphics ? lists[graphics->geometry.input_vertices % COUNT_OF(lists)] : SIM_TRIANGLES;
}

static bool draw(Scene *scene, const LoadedKernel *fragment, sim_result *result)
{
    const ws_graphics *graphics = fragment->kernel->graphics;
    const LoadedKernel *vertex = scene->program_count > 1 ? scene->programs[scene->program_count - 2] : NULL;
    ws_format format = graphics->target_formats[0];
    Draw *draw = &scene->draw;
    for (size_t i = 0; i + 2 < scene->program_count; i++)
        *(kernel_graphics(scene->programs[i], WS_STAGE_GEOMETRY) ? &draw->emitter : &draw->hull) = scene->programs[i];
    for (size_t i = 0; i < WS_MAX_VERTEX_BUFFERS; i++)
        draw->vertex_buffers[i] = (VertexBuffer){scene->range, 64};
    for (size_t i = 0; i < WS_MAX_FEEDBACK_BUFFERS; i++)
        draw->feedback_buffers[i] = scene->range;
    draw->vertex_count = scene->program_count > 1 && scene->programs[0]->kernel->stage != WS_STAGE_VERTEX ? 6 : 3;
    draw->instance_count = 1;
    draw->indices = scene->choice & 2 ? memory : NULL;
    draw->raster.topology = topology_for(scene, scene->programs[0]);
    draw->raster.culling = (sim_culling)((scene->choice >> 2 & 3) % 3);
    draw->raster.blend = graphics->dual_source ? SIM_BLEND_DUAL : SIM_BLEND_NONE;
    draw->colours[0] = (ws_image){.address = scene->range.address,
                                  .type = graphics->samples > 1 ? WS_IMAGE_2D_MULTISAMPLE : WS_IMAGE_2D,
                                  .format = format ? format : ws_format_from_name("r16g16b16a16_sfloat"),
                                  .width = SIDE,
                                  .height = SIDE,
                                  .samples = graphics->samples};
    return draw_launch(vertex, fragment, draw, result);
}

static void name_goals(const Scene *scene)
{
    for (size_t i = 0; i < scene->program_count; i++) {
        const ws_kernel *kernel = scene->programs[i]->kernel;
        reach(ws_describe_stage(kernel->stage)->name);
        if (kernel->graphics && kernel->graphics->geometry.is_legacy)
            reach("legacy");
        if (kernel->graphics && kernel->graphics->feedback.strides[0])
            reach("feedback");
        if (scene->programs[i]->object->printf_format_count)
            reach("printf");
    }
    for (size_t i = 0; i < scene->draw.launch.value_count; i++)
        if (scene->values[i].is_image)
            reach("image_object");
    if (sim_is_checking(gpu_device(scene->gpu)))
        reach("checker");
}

static bool run(Scene *scene, sim_result *result)
{
    for (uint32_t i = 0; i < MEMORY_WORDS; i++)
        memory[i] = i % 7;
    scene->range = gpu_map(scene->gpu, memory, sizeof memory, SIM_WRITABLE);
    if (!scene->range.address || (scene->choice & 1 && !sim_start_checker(gpu_device(scene->gpu), fileno(nowhere()))))
        return launch_refuse(&result->fault, "out of memory");
    Launch *launch = &scene->draw.launch;
    *launch = (Launch){.options = {.budget = BUDGET, .threads = 1, .model_cycles = true},
                       .group_count = {1, 1, 1},
                       .bindings = scene->bindings,
                       .partially_bound = true,
                       .values = scene->values,
                       .printed = nowhere()};
    for (size_t i = 0; i < scene->program_count; i++)
        bind_resources(scene, scene->programs[i]->kernel);
    const LoadedKernel *last = scene->programs[scene->program_count - 1];
    if (!kernel_graphics(last, WS_STAGE_FRAGMENT))
        return scene->program_count == 1 ? dispatch(scene, last, result)
                                         : launch_refuse(&result->fault, "a draw ends with a fragment shader");
    static const float push[] = {2, 2, 2, 2, 2, 2}; /* as levels of tessellation, zeros would cull all */
    launch->push_constants = push;
    launch->push_constant_size = sizeof push;
    return draw(scene, last, result);
}

static bool load(Scene *scene, Files files, sim_result *result)
{
    for (size_t i = 0; i < files.count; i++) {
        scene->programs[i] =
            kernel_load(scene->gpu, files.items[i].bytes, files.items[i].size, NULL, result->fault.message);
        if (!scene->programs[i])
            return false;
        scene->program_count++;
    }
    scene->choice = files.items[0].bytes[CHOICE_BYTE];
    return true;
}

bool execute_object(const void *elf, size_t size, sim_result *result)
{
    *result = (sim_result){0};
    Scene scene = {.gpu = gpu_create()};
    if (!scene.gpu)
        return launch_refuse(&result->fault, "out of memory");
    bool succeeded = load(&scene, split_input(elf, size), result) && run(&scene, result);
    if (succeeded)
        name_goals(&scene);
    for (size_t i = 0; i < scene.program_count; i++)
        kernel_unload(scene.programs[i]);
    gpu_destroy(scene.gpu);
    return succeeded;
}
