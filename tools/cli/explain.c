/* wavesmith explain */
#include <stdio.h>
#include <stdlib.h>

#include "cli/aco.h"
#include "cli/subject.h"

static const char help[] =
    "Usage: wavesmith explain FILE|DIR [OPTION]...\n"
    "Tells what limits a shader's occupancy, which values fill its registers, what is spilled or in\n"
    "scratch memory and why, which branches diverge, and the modelled cost of each line, loop and call.\n"
    "DIR is from `trace`, or from --profile of `run` or `draw`: its hottest program is explained as it\n"
    "ran, with its stalls, bank conflicts and uncoalesced accesses.\n"
    "FILE may be a code object too. Lines need source, or SPIR-V or a code object built with -g;\n"
    "-I names the folder of a code object's source.\n\n"
    "  --top N             rows in each list (default 10)\n"
    "  --link FILE[+FILE]...   the other stages of its pipeline, as for `compile`\n"
    "  --json              all that is known, for programs; a line for each of those in DIR\n" SUBJECT_HELP "\n"
    "Examples:\n"
    "  wavesmith explain blur.comp\n"
    "  wavesmith explain blur.spv --wave 32 --target gfx1201 --top 30\n"
    "  wavesmith explain wavesmith-trace --pipeline 3fa9 --stage frag\n";

enum { OPTION_TOP = FIRST_VIEW_OPTION, OPTION_JSON, OPTION_LINK };
enum { DEFAULT_TOP = 10 };

static const struct option options[] = {
    SUBJECT_OPTIONS,
    {"top", required_argument, NULL, OPTION_TOP},
    {"json", no_argument, NULL, OPTION_JSON},
    {"link", required_argument, NULL, OPTION_LINK},
    LAST_OPTIONS,
};

static void print_explained(Explained x, uint32_t top, bool as_json)
{
    if (as_json) {
        puts(json_as_text(x.arena, explanation_as_json(&x)));
        return;
    }
    puts(explained_title(&x));
    Findings findings = list_findings(&x, top);
    for (uint32_t i = 0; i < findings.count; i++)
        printf("%s%s\n", findings.items[i].text[0] == ' ' ? "" : "\n", findings.items[i].text);
}

static int explain(Arena *arena, ws_compiler *compiler, int argc, char **argv)
{
    Subject subject = {0};
    uint32_t top = DEFAULT_TOP;
    bool as_json = false;
    for (int option; (option = next_option(argc, argv, SETTINGS_LETTERS, options)) != -1;) {
        switch (option) {
        case OPTION_TOP: top = number_option("--top", optarg, 1, UINT32_MAX); break;
        case OPTION_JSON: as_json = true; break;
        case OPTION_LINK: subject.settings.partner = optarg; break;
        default: apply_subject_option(arena, &subject, option);
        }
    }
    const char *path = only_operand(argc, argv, "FILE");
    Profile profile = measured_subject(arena, compiler, path, &subject);
    if (subject.uses_aco && !is_on_radv())
        return rerun_on_radv(arena, argc, argv, subject.settings.options.target);
    if (!profile.count)
        print_explained(compiled_subject(arena, compiler, path, &subject), top, as_json);
    for (uint32_t i = 0; i < (as_json ? profile.count : MIN(profile.count, 1)); i++)
        print_explained(explain_measured(arena, &profile.items[i]), top, as_json);
    if (profile.count > 1 && !as_json) {
        puts("\nPrograms by modelled cycles; choose with --pipeline and --stage");
        print_hottest_places(arena, profile, top);
    }
    return EXIT_SUCCESS;
}

const Command explain_command = {"explain", "tell what a shader costs, and which lines cause it", help, explain};
