/* Writes findings as lines of JSON. Each goes out in one write, so that processes may share a file. */
#include <inttypes.h>
#include <jansson.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "sim/check/checker.h"

static const char *const bug_names[] = {
    [BUG_RACE] = "race",
    [BUG_MISSING_BARRIER] = "missing-barrier",
    [BUG_OUT_OF_BOUNDS] = "out-of-bounds",
    [BUG_UNINITIALISED] = "uninitialised",
    [BUG_DIVERGENT_BARRIER] = "divergent-barrier",
};

static const char *action_of(Probe probe)
{
    if (probe.kind != PROBE_ACCESS)
        return probe.kind == PROBE_BARRIER ? "barrier" : "access";
    return probe.flags & PROBE_ATOMIC ? "atomic" : probe.flags & PROBE_WRITES ? "write" : "read";
}

static json_t *describe_side(Side side)
{
    const Site *site = side.site;
    if (!site)
        return NULL;
    // clang-format off
    if (site->object)
        return json_pack("{ss so* ss}",
                         "action", action_of(site->probe),
                         "pipeline", json_string(site->pipeline),
                         "object", site->object);
    json_t *object = json_pack("{ss so* ss so sI sI}",
                               "action", action_of(site->probe),
                               "pipeline", json_string(site->pipeline),
                               "stage", site->stage,
                               "code", json_sprintf("%016" PRIx64, site->code),
                               "offset", (json_int_t)site->offset,
                               "spirv_offset", (json_int_t)site->probe.word * 4);
    // clang-format on
    if (!side.group || !has_workgroups(site))
        return object;
    const uint32_t *id = side.group->id;
    json_object_set_new(object, "invocation", json_integer(side.invocation));
    if (site->probe.stage != WS_STAGE_MESH) /* whose groups the simulator numbers within a batch */
        json_object_set_new(object, "workgroup",
                            json_pack("[III]", (json_int_t)id[0], (json_int_t)id[1], (json_int_t)id[2]));
    return object;
}

void sim_report_bug(BugChecker *checker, Bug bug, Side side, Side earlier, const char *format, ...)
{
    uint32_t key[] = {bug, side.site->number, earlier.site ? earlier.site->number : 0};
    if (json_object_getn(checker->reported, (const char *)key, sizeof key))
        return;
    json_object_setn_new_nocheck(checker->reported, (const char *)key, sizeof key, json_true());

    va_list arguments;
    va_start(arguments, format);
    json_t *finding = json_pack("{ss so so so*}", "kind", bug_names[bug], "message", json_vsprintf(format, arguments),
                                "here", describe_side(side), "earlier", describe_side(earlier));
    va_end(arguments);
    char *line = json_dumps(finding, 0);
    json_decref(finding);
    size_t size = line ? strlen(line) + 1 : 0;
    if (line)
        line[size - 1] = '\n';
    if (!line || write(checker->file, line, size) != (ssize_t)size)
        fprintf(stderr, "wavesmith: the checker found a bug (%s), and cannot write it down\n", bug_names[bug]);
    free(line);
}
