/* Takes ACO's code out of RADV's pipeline binaries. Their format is private, but the code needs none of it: it ends at
 * its padding, and the statistics give its size. Instructions and registers are then counted as ours are. */
#include "cli/aco.h"

#include <stdlib.h>

#include "cli/aco_pipeline.h"
#include "cli/bare.h"
#include "cli/process.h"
#include "cli/radv.h"
#include "layer/newer.h"
#include "runtime/stage_bits.h"

#define RERUN_MARK "WAVESMITH_ON_RADV"

enum { MOST_PROGRAMS = 8, MOST_STATISTICS = 64 };

/* ---- The process ---- */

bool is_on_radv(void)
{
    return getenv(RERUN_MARK);
}

void keep_radv_to_ourselves(Arena *arena)
{
    for (const char *const *name = (const char *[]){"VK_INSTANCE_LAYERS", "WAVESMITH_SIM_LOG", "WAVESMITH_TRACE", NULL};
         *name; name++)
        unsetenv(*name);
    add_mesa_switches(arena, "RADV_DEBUG", "nocache");
    setenv("MESA_VK_IGNORE_CONFORMANCE_WARNING", "true", 1);
    setenv(RERUN_MARK, "1", 1);
}

typedef struct Rerun {
    const char *radv, *folder;
    char **words;
    int status;
} Rerun;

static void run_again(Arena *arena, void *context)
{
    Rerun *rerun = context;
    put_radv_on_simulator(arena, rerun->radv, rerun->folder);
    keep_radv_to_ourselves(arena);
    rerun->status = run_users_program(arena, rerun->words);
}

static void remove_folder(void *context)
{
    remove_temporary_folder(((const Rerun *)context)->folder);
}

int rerun_on_radv(Arena *arena, int argc, char **argv, const char *target)
{
    Rerun rerun = {find_recent_radv(arena), .words = ARENA_ZEROED(arena, char *, argc + 2)};
    if (!rerun.radv)
        fail(arena, NO_RADV);
    rerun.words[0] = format(arena, "%s", own_path());
    memcpy((void *)(rerun.words + 1), (void *)argv, argc * sizeof *argv);
    setenv("WAVESMITH_TARGET", target_option(target), 1);
    rerun.folder = make_temporary_folder(arena);
    attempt_then_tidy(arena, run_again, remove_folder, &rerun);
    if (rerun.status > EXIT_USAGE)
        fail(arena, "RADV ended with status %d; if a shader crashed it, check that with spirv-val", rerun.status);
    return rerun.status;
}

const Device *open_radv(Arena *arena)
{
    static const char *const extensions[] = {"VK_KHR_pipeline_executable_properties",
                                             "VK_KHR_pipeline_binary",
                                             "VK_KHR_maintenance5",
                                             "VK_KHR_pipeline_library",
                                             "VK_EXT_graphics_pipeline_library",
                                             "VK_EXT_shader_object",
                                             NULL};
    if (!is_device_simulated())
        fail(arena, "the simulator's device could not be preloaded, and ACO is never asked on a real GPU");
    Device device = open_device(arena, ANY_DEVICE, NULL, extensions);
    return arena_copy(arena, &device, sizeof device);
}

/* ---- Results ---- */

typedef struct Compile {
    Blueprint blueprint;
    ws_compiler *compiler;
    const Modules *modules;
    ws_pipeline ours;
    unsigned repeat;
    Job *job;
    VkPipeline pipeline;
    PipelineBinary binaries[MOST_PROGRAMS];
    Programs programs;
} Compile;

/* RADV's own figures, in our units. */
static ws_statistics read_statistics(const Compile *c, uint32_t index, uint32_t wave_size)
{
    const Device *device = c->blueprint.device;
    VkPipelineExecutableStatisticKHR all[MOST_STATISTICS];
    uint32_t count = MOST_STATISTICS;
    for (uint32_t i = 0; i < count; i++)
        all[i] = (VkPipelineExecutableStatisticKHR){TYPE(PIPELINE_EXECUTABLE_STATISTIC_KHR)};
    VkPipelineExecutableInfoKHR which = {TYPE(PIPELINE_EXECUTABLE_INFO_KHR), .pipeline = c->pipeline,
                                         .executableIndex = index};
    require(device, device->GetPipelineExecutableStatisticsKHR(device->handle, &which, &count, all), "read statistics");
    ws_statistics statistics = {0};
    for (const Statistic *ours = statistic_table; ours < statistic_table + STATISTIC_COUNT; ours++)
        for (uint32_t i = 0; i < count; i++)
            if (strcmp(all[i].name, ours->radv_name) == 0)
                set_statistic(ours, &statistics, (uint32_t)all[i].value.u64 / statistic_radv_scale(ours, wave_size));
    return statistics;
}

static const uint32_t *read_code(const Compile *c, uint32_t index, uint32_t bytes)
{
    static const uint32_t padding[] = {SIM_CODE_END, SIM_CODE_END, SIM_CODE_END};
    const Device *device = c->blueprint.device;
    BinaryDataInfo which = {TYPE_BINARY_DATA_INFO, .binary = c->binaries[index]};
    BinaryKey key = {.type = TYPE_BINARY_KEY};
    size_t size = 0;
    require(device, NEWER(device, GetPipelineBinaryDataKHR)(device->handle, &which, &key, &size, NULL),
            "read a binary");
    char *binary = arena_alloc(device->arena, size);
    require(device, NEWER(device, GetPipelineBinaryDataKHR)(device->handle, &which, &key, &size, binary),
            "read a binary");
    const char *end = memmem(binary, size, padding, sizeof padding);
    if (!end || !bytes || end - binary < bytes)
        fail(device->arena, "%s: this RADV's binary does not hold its code in the way that we know", c->job->path);
    return arena_copy(device->arena, end - bytes, bytes);
}

static void add_program(Compile *c, uint32_t index, const VkPipelineExecutablePropertiesKHR *executable)
{
    Arena *arena = c->blueprint.arena;
    ws_statistics told = read_statistics(c, index, executable->subgroupSize);
    size_t words = told.code_bytes / sizeof(uint32_t);
    sim_code code = {target_option(c->job->settings.options.target),
                     executable->subgroupSize,
                     read_code(c, index, told.code_bytes),
                     words,
                     words - 1,
                     told.lds_bytes,
                     told.scratch_bytes,
                     .waves_per_simd = MAX(told.waves_per_simd, 1)};
    Explained x = explain_bare(arena, c->job->path, "ACO", code);
    x.shader.statistics.spilled_vgprs = told.spilled_vgprs;
    x.shader.statistics.spilled_sgprs = told.spilled_sgprs;
    for (ws_stage stage = WS_STAGE_COMPUTE; stage < WS_STAGE_RAY_GENERATION; stage++)
        x.shader.stage = executable->stages & stage_bits[stage] ? stage : x.shader.stage;
    x.shader.entry = is_pipeline(c->job) ? format(arena, "%s", executable->name) : c->blueprint.stages->pName;
    VECTOR_PUSH(arena, c->programs, x);
}

static void read_programs(Compile *c)
{
    const Device *device = c->blueprint.device;
    VkPipelineExecutablePropertiesKHR executables[MOST_PROGRAMS];
    uint32_t count = MOST_PROGRAMS;
    for (uint32_t i = 0; i < count; i++)
        executables[i] = (VkPipelineExecutablePropertiesKHR){TYPE(PIPELINE_EXECUTABLE_PROPERTIES_KHR)};
    VkPipelineInfoKHR which = {TYPE(PIPELINE_INFO_KHR), .pipeline = c->pipeline};
    require(device, device->GetPipelineExecutablePropertiesKHR(device->handle, &which, &count, executables),
            "list a pipeline's programs");
    BinaryCreateInfo wanted = {TYPE_BINARY_CREATE_INFO, .pipeline = c->pipeline};
    BinaryList binaries = {TYPE_BINARY_HANDLES, NULL, MOST_PROGRAMS, c->binaries};
    require(device, NEWER(device, CreatePipelineBinariesKHR)(device->handle, &wanted, NULL, &binaries),
            "get a pipeline's binaries");
    if (!count || binaries.count != count)
        fail(device->arena, "%s: RADV has %u binaries for %u programs", c->job->path, binaries.count, count);
    for (uint32_t i = 0; i < count; i++)
        add_program(c, i, &executables[i]);
}

/* The timed compiles collect no statistics, which would slow them. */
static void compile(Arena *arena, void *context)
{
    Compile *c = context;
    const Device *device = c->blueprint.device;
    const ws_options *options = &c->job->settings.options;
    if (options->max_vgprs || options->max_sgprs || options->skip || options->print_after)
        fail(arena, "%s: --max-vgprs, --max-sgprs, --skip and --print-after are not ACO's", c->job->path);
    draw_up_blueprint(&c->blueprint, c->compiler, c->modules, c->ours);
    VkFlags64 flags = options->flags & WS_NO_OPTIMIZE ? VK_PIPELINE_CREATE_DISABLE_OPTIMIZATION_BIT : 0;
    c->pipeline =
        build_pipeline(&c->blueprint, flags | PIPELINE_CAPTURE_DATA | VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR);
    read_programs(c);
    for (unsigned round = 0; round < MAX(c->repeat, 1); round++) {
        double start = thread_microseconds();
        VkPipeline timed = build_pipeline(&c->blueprint, flags);
        double spent = thread_microseconds() - start;
        device->DestroyPipeline(device->handle, timed, NULL);
        c->job->compile_us = round ? MIN(c->job->compile_us, spent) : spent;
    }
}

static void tidy(void *context)
{
    Compile *c = context;
    const Device *device = c->blueprint.device;
    for (size_t i = 0; i < MOST_PROGRAMS; i++)
        NEWER(device, DestroyPipelineBinaryKHR)(device->handle, c->binaries[i], NULL);
    device->DestroyPipeline(device->handle, c->pipeline, NULL);
    clear_blueprint(&c->blueprint);
}

Programs compile_with_aco(Arena *arena, const Device *radv, ws_compiler *compiler, Job *job, const Modules *modules,
                          ws_pipeline ours, unsigned repeat)
{
    Device device = *radv;
    device.arena = arena;
    Compile c = {{arena, &device, .job = job}, compiler, modules, ours, repeat, .job = job};
    attempt_then_tidy(arena, compile, tidy, &c);
    const ws_shader *shaders[MOST_PROGRAMS];
    for (uint32_t i = 0; i < c.programs.count; i++)
        shaders[i] = &c.programs.items[i].shader;
    record_statistics(job, (ws_pipeline){shaders, c.programs.count});
    return c.programs;
}
