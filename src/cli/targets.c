/* wavesmith targets */
#include <stdio.h>
#include <stdlib.h>

#include "cli/cli.h"
#include "isa/target.h"

static const char help[] = "Usage: wavesmith targets\n"
                           "Lists the chips that --target and WAVESMITH_TARGET take.\n\n"
                           "Example:\n"
                           "  wavesmith targets | grep 7900\n";

static int list_targets(Arena *arena, ws_compiler *compiler, int argc, char **argv)
{
    (void)arena, (void)compiler;
    next_option(argc, argv, ":h", (const struct option[]){LAST_OPTIONS});
    if (optind < argc)
        usage_error("targets takes no arguments");
    for (const Target *target = targets; target < targets + target_count; target++)
        printf("%-9s%-9s%s%s\n", target->name, target->family, target->products,
               target == target_find(NULL) ? " (the default)" : "");
    return EXIT_SUCCESS;
}

const Command targets_command = {"targets", "list the chips", help, list_targets};
