/* wavesmith trace: runs a program on the simulator, under the machine's RADV or else under our own driver. */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>

#include "cli/aco.h"
#include "cli/aco_lines.h"
#include "cli/bugs.h"
#include "cli/files.h"
#include "cli/ledger.h"
#include "cli/process.h"
#include "cli/radv.h"
#include "cli/settings.h"
#include "cli/trace_table.h"
#include "sim/check.h"

static const char help[] =
    "Usage: wavesmith trace [-o DIR] [--target NAME] [--compiler NAME] [OPTION]... -- PROGRAM [ARGUMENT]...\n"
    "Runs a Vulkan or OpenGL program on a simulated Radeon, then prints its shaders by modelled cycles.\n"
    "No real GPU is used. The exit status is the program's.\n\n"
    "  -o DIR              keep the shaders, the profile and report.html here (default wavesmith-trace)\n"
    "  --target NAME       the chip (default: WAVESMITH_TARGET, or gfx1100)\n"
    "  --compiler NAME     wavesmith (default), or aco for the code that RADV itself makes\n"
    "  --driver NAME       radv, the machine's, of Mesa 25.0 or later (default, where there is one),\n"
    "                      or small, our own, which has only compute shaders and buffers\n"
    "  --check             report races, missing barriers and other bugs in place of cycles; exit with 3\n"
    "                      if there are any, and the program itself succeeds\n\n"
    "Examples:\n"
    "  wavesmith trace --compiler aco -- vkcube --c 3\n"
    "  wavesmith trace -o trace -- ./simulation --steps 10\n"
    "  wavesmith explain trace\n"
    "  wavesmith compile --jobs trace/shaders.jobs --out-dir asm --emit asm\n";

enum { OPTION_COMPILER = 'c', OPTION_DRIVER = 'd', OPTION_CHECK = 'k' };

static const struct option options[] = {
    {"output", required_argument, NULL, 'o'},
    {"target", required_argument, NULL, OPTION_TARGET},
    {"compiler", required_argument, NULL, OPTION_COMPILER},
    {"driver", required_argument, NULL, OPTION_DRIVER},
    {"check", no_argument, NULL, OPTION_CHECK},
    LAST_OPTIONS,
};

typedef enum Driver { DRIVER_RADV, DRIVER_SMALL, DRIVER_BEST } Driver;

typedef struct Request {
    const char *folder, *target;
    Driver driver;
    bool wants_aco, checks;
} Request;

static Request read_request(int argc, char **argv)
{
    Request request = {"wavesmith-trace", getenv("WAVESMITH_TARGET"), .driver = DRIVER_BEST};
    for (int option; (option = next_option(argc, argv, "+:ho:", options)) != -1;) {
        if (option == OPTION_COMPILER)
            request.wants_aco = choice_option("--compiler", optarg, COMPILER_NAMES);
        else if (option == OPTION_CHECK)
            request.checks = true;
        else if (option == OPTION_DRIVER)
            request.driver = choice_option("--driver", optarg, "radv|small");
        else
            *(option == 'o' ? &request.folder : &request.target) = optarg;
    }
    if (optind == argc || !*request.folder)
        usage_error("trace needs a %s", *request.folder ? "PROGRAM" : "folder after -o");
    if (request.wants_aco && request.driver == DRIVER_SMALL)
        usage_error("only RADV has ACO");
    if (request.wants_aco && request.checks)
        usage_error("--check needs our compiler, which tells the simulator what the source does");
    request.target = target_option(request.target && *request.target ? request.target : NULL);
    return request;
}

/* Returns its whole path, as the program may change its working folder. */
static const char *empty_the_folder(Arena *arena, const char *folder, char **program)
{
    static const char *const files[] = {TRACE_JOBS, TRACE_LOG, TRACE_PIPELINES, TRACE_PAGE, TRACE_FINDINGS};
    char absolute[PATH_MAX];
    make_folders(arena, folder);
    if (!realpath(folder, absolute))
        fail(arena, "cannot use %s: %s", folder, strerror(errno));
    for (char **word = program; *word; word++)
        note_input(arena, *word);
    for (size_t i = 0; i < COUNT_OF(files); i++)
        reserve_output(arena, join_path(arena, folder, files[i]));
    for (size_t i = 0; i < COUNT_OF(files); i++)
        write_file(arena, join_path(arena, folder, files[i]), "", 0);
    start_profile(arena, folder);
    return format(arena, "%s", absolute);
}

static int trace(Arena *arena, ws_compiler *compiler, int argc, char **argv)
{
    Request request = read_request(argc, argv);
    const char *radv = request.driver == DRIVER_SMALL ? NULL : find_recent_radv(arena);
    if (!radv && (request.wants_aco || request.driver == DRIVER_RADV))
        fail(arena, NO_RADV);
    const char *folder = empty_the_folder(arena, request.folder, argv + optind);
    if (radv) {
        if (!request.wants_aco)
            switch_compiler_layer_on(arena);
        put_radv_on_simulator(arena, radv, folder); /* older loaders order layers as their manifests */
        print_error(arena, format(arena, "tracing on a simulated %s, with %s under RADV (%s)", request.target,
                                  request.wants_aco ? "ACO" : "our compiler", radv));
    } else {
        use_only_driver(find_manifest(arena, "wavesmith_icd.json"));
        print_error(arena, format(arena, "tracing on a simulated %s, under our small driver, which has no graphics%s",
                                  request.target,
                                  request.driver == DRIVER_BEST ? ": there is no RADV of Mesa 25.0 or later" : ""));
    }
    setenv("WAVESMITH_TARGET", request.target, 1);
    setenv("WAVESMITH_TRACE", folder, 1);
    setenv("WAVESMITH_SIM_LOG", join_path(arena, folder, TRACE_LOG), 1);
    setenv(SIM_CHECK_VARIABLE, request.checks ? join_path(arena, folder, TRACE_FINDINGS) : "", 1);

    int status = run_users_program(arena, argv + optind);
    if (request.checks) {
        bool has_bugs = report_traced_bugs(arena, folder);
        start_profile(arena, folder); /* what is there would pass for a profile of the real code */
        return has_bugs && !status ? EXIT_BUGS : status;
    }
    if (radv)
        save_aco_lines(arena, compiler, folder);
    summarise_trace(arena, request.folder, request.target);
    return status;
}

const Command trace_command = {"trace", "run a program on a simulated Radeon, and report on its shaders", help, trace};
