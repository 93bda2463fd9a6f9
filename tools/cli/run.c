/* wavesmith run: executes a code object's bytes on the simulator, having compiled them first if need be. */
#include <stdlib.h>

#include "cli/bare.h"
#include "cli/images.h"
#include "cli/simulation.h"

static const char help[] =
    "Usage: wavesmith run FILE [OPTION]...\n"
    "Runs a compute shader's machine code on the simulator. FILE is a shader, as for `compile`, or a\n"
    "finished code object, ours or clang's. Input files are never changed.\n\n"
    "  --groups X[,Y[,Z]]  how many workgroups (default 1)\n"
    "  --buffer SLOT=FILE  bind a file's bytes; SLOT is SET:BINDING, or SET:BINDING:INDEX in an array\n"
    "  --zeros SLOT=BYTES  bind a buffer of zeros\n"
    "  --push FILE         the push constants\n"
    "  --dump SLOT=FILE    write a buffer or image to a file afterwards; an image may go to a .png\n"
    "  --show SLOT=TYPE    print a buffer afterwards; TYPE is u8 to u64, i8 to i64, x8 to x64, f16 to f64\n"
    "  --stats text|json   executed instructions and modelled cycles\n"
    "  --profile DIR       record what each instruction does, for `explain DIR`, `report DIR` and `diff`;\n"
    "                      for a code object built with -g, -I names the folder of its source\n"
    "  --check             report races, stray accesses and other bugs of the source; exit with 3 if there are any\n"
    "  --budget N          fault once a workgroup has executed N instructions (default 500000000)\n"
    "  --rules all|llvm    the wait and hazard rules to check (default all; llvm for clang's kernels)\n\n" IMAGES_HELP
    "\n"
    "For OpenCL and HIP kernels, where a SLOT is an argument's position from 0, and --entry names the kernel:\n"
    "  --arg KIND=VALUE    the next argument: buffer=FILE, zeros=BYTES, bytes=FILE, local=BYTES, TYPE=NUMBER,\n"
    "                      or image=... and sampler=..., which are written as for --image and --sampler\n"
    "  --group-size X[,Y[,Z]]   lanes in a workgroup, unless the kernel requires a size\n"
    "  --global-offset X[,Y[,Z]]   the first work-item's global id (default 0)\n"
    "  --lds BYTES         dynamic workgroup memory\n\n" SETTINGS_HELP "\n"
    "Examples:\n"
    "  wavesmith run collatz.comp --zeros 0:0=128 --show 0:0=u32\n"
    "  wavesmith run blur.spv --groups 16,16 --buffer 0:0=in.bin --zeros 0:1=65536 --dump 0:1=out.bin\n"
    "  wavesmith run scale.cl --group-size 64 --arg buffer=x.bin --arg f32=2.5 --show 0=f32\n";

enum {
    OPTION_GROUPS = FIRST_OWN_OPTION,
    OPTION_GROUP_SIZE,
    OPTION_GLOBAL_OFFSET,
    OPTION_LDS,
    OPTION_ARG,
    OPTION_RULES,
};

static const struct option options[] = {
    SETTINGS_OPTIONS,
    SIMULATION_OPTIONS,
    {"groups", required_argument, NULL, OPTION_GROUPS},
    {"group-size", required_argument, NULL, OPTION_GROUP_SIZE},
    {"global-offset", required_argument, NULL, OPTION_GLOBAL_OFFSET},
    {"lds", required_argument, NULL, OPTION_LDS},
    {"arg", required_argument, NULL, OPTION_ARG},
    {"rules", required_argument, NULL, OPTION_RULES},
    LAST_OPTIONS,
};

typedef struct Request {
    Job job;
    SimulationRequest simulation;
    Launch launch;
    bool rules_given;
    Bytes elf;
    sim_result result;
} Request;

static void parse_request(Arena *arena, int argc, char **argv, Request *request)
{
    *request = (Request){.job.specs = "", .launch.group_count = {1, 1, 1}, .simulation.stats = STATS_NONE};
    Launch *launch = &request->launch;
    launch->printed = stdout;
    for (int option; (option = next_option(argc, argv, SETTINGS_LETTERS, options)) != -1;) {
        switch (option) {
        case OPTION_GROUPS: parse_extent("--groups", optarg, launch->group_count, launch); break;
        case OPTION_GROUP_SIZE: parse_extent("--group-size", optarg, launch->group_size, launch); break;
        case OPTION_GLOBAL_OFFSET: parse_axes("--global-offset", optarg, launch->global_offset, launch); break;
        case OPTION_LDS: launch->dynamic_lds_bytes = number_option("--lds", optarg, 0, WS_MAX_LDS_BYTES); break;
        case OPTION_ARG: add_arg_option(arena, &request->simulation.memory, optarg); break;
        case OPTION_RULES:
            launch->options.rules = choice_option("--rules", optarg, "all|llvm") ? SIM_RULES_LLVM : SIM_RULES_ALL;
            request->rules_given = true;
            break;
        default:
            if (!apply_simulation_option(arena, &request->simulation, launch, option))
                apply_setting(arena, &request->job.settings, option);
        }
    }
    request->job.file = request->job.path = launch->options.name = only_operand(argc, argv, "FILE");
}

/* Sets the request's ELF, and for a shader its job's results too. */
static void get_code_object(Arena *arena, ws_compiler *compiler, Request *request)
{
    Job *job = &request->job;
    request->elf = read_file(arena, job->path);
    if (is_elf(request->elf)) {
        allow_code_object(arena, &request->simulation, job->path);
        return;
    }
    prepare_settings(&request->simulation, &job->settings);
    ws_options settings = library_options(&job->settings);
    Module module = load_module(arena, job->path, request->elf, settings.entry, &job->settings.source);
    job->settings.options.wave_size = module_wave_size(arena, &module, settings.wave_size);
    Modules modules = {.items = {module}, .count = 1};
    ws_shader shader = *compile_job(arena, compiler, job, &modules, 1).shaders[0];
    keep_explained(arena, &request->simulation, &job->settings, &modules, &shader);
    job->entry = shader.entry;
    request->elf = (Bytes){(char *)shader.elf, shader.elf_size};
}

typedef struct Simulation {
    Request *request;
    Gpu *gpu;
    LoadedKernel *kernel;
} Simulation;

static void simulate(Arena *arena, void *context)
{
    Simulation *simulation = context;
    Request *request = simulation->request;
    const Job *job = &request->job;
    char why[LAUNCH_MESSAGE_SIZE] = "out of memory";
    if (simulation->gpu)
        simulation->kernel = kernel_load(simulation->gpu, request->elf.data, request->elf.size,
                                         job->entry ? NULL : job->settings.options.entry, why);
    if (!simulation->kernel)
        fail(arena, "%s: %s", job->path, why);
    if (!request->rules_given && !kernel_is_ours(simulation->kernel))
        request->launch.options.rules = SIM_RULES_LLVM;
    request->simulation.memory.kernels[0] = simulation->kernel;
    prepare_launch(arena, &request->simulation, simulation->gpu, &request->launch);
    bool has_run = kernel_launch(simulation->kernel, &request->launch, &request->result);
    finish_check(arena, &request->simulation);
    if (!has_run)
        fail(arena, "%s: %s", job->path, request->result.fault.message);
}

static void end_simulation(void *context)
{
    Simulation *simulation = context;
    kernel_unload(simulation->kernel);
    gpu_destroy(simulation->gpu);
}

static int run(Arena *arena, ws_compiler *compiler, int argc, char **argv)
{
    Request request;
    parse_request(arena, argc, argv, &request);
    get_code_object(arena, compiler, &request);
    attempt_then_tidy(arena, simulate, end_simulation, &(Simulation){&request, .gpu = gpu_create()});
    if (request.simulation.profile && !request.job.entry)
        save_code_object_lines(arena, compiler, request.simulation.profile, request.elf, &request.job.settings);
    return report_simulation(arena, &request.simulation, &request.job, &request.result);
}

const Command run_command = {"run", "run a shader or code object on the simulator", help, run};
