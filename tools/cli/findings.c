/* Puts an explanation into words, a section for each question that a shader's author has. */
#include <stdlib.h>

#include "cli/findings.h"

void say_rest(Writer *w, size_t count)
{
    if (count > w->top)
        SAY(w, "  and %zu more", count - w->top);
}

/* ---- Occupancy ---- */

static void say_occupancy(Writer *w)
{
    const ws_statistics *used = &w->x->shader.statistics;
    ws_occupancy occupancy = w->x->facts->occupancy;
    bool by_vgprs = used->vgprs > occupancy.next_vgprs, by_lds = used->lds_bytes > occupancy.next_lds_bytes;
    const char *limit = used->waves_per_simd >= occupancy.most_waves ? ""
                        : !occupancy.next_waves && w->x->is_bare     ? ""
                        : !occupancy.next_waves                      ? ", limited by the workgroup size"
                        : by_vgprs && by_lds                         ? ", limited by VGPRs and LDS"
                        : by_vgprs                                   ? ", limited by VGPRs"
                                                                     : ", limited by LDS";
    SAY(w, "Occupancy: %u of %u waves per SIMD%s", used->waves_per_simd, occupancy.most_waves, limit);
    SAY(w, "  It uses %u VGPRs, %u SGPRs and %u bytes of LDS.", used->vgprs, used->sgprs, used->lds_bytes);
    if (!occupancy.next_waves)
        return;
    if (by_vgprs)
        SAY(w, "  For %u waves, VGPRs must fall by %u, to %u.", occupancy.next_waves,
            used->vgprs - occupancy.next_vgprs, occupancy.next_vgprs);
    if (by_lds)
        SAY(w, "  For %u waves, LDS must fall by %u bytes, to %u.", occupancy.next_waves,
            used->lds_bytes - occupancy.next_lds_bytes, occupancy.next_lds_bytes);
    uint32_t peak = w->x->facts->vgprs.peak;
    if (by_vgprs && peak < used->vgprs && !w->x->is_bare)
        SAY(w, "  Only %u are needed at once. The other %u are gaps, or serve early loads where that costs no wave.",
            peak, used->vgprs - peak);
}

/* ---- Registers ---- */

static void say_values(Writer *w, const ws_value *values, size_t count)
{
    const char *unnamed = w->x->is_bare ? "from" : "(intermediate)";
    for (size_t i = 0; i < MIN(count, w->top); i++)
        SAY_AT(w, values[i].place, "  %5u  %-*s %s", values[i].registers, w->x->is_bare ? 0 : 16,
               values[i].name ? printable(w->arena, values[i].name) : unnamed, quote_place(w->x, values[i].place));
    say_rest(w, count);
}

static void say_peak(Writer *w, const ws_pressure *pressure, const char *registers)
{
    const char *where = has_lines(w->x) ? format(w->arena, " at %s", quote_place(w->x, pressure->place)) : "";
    SAY_AT(w, pressure->place, "Highest pressure: %u %s live%s", pressure->peak, registers, where);
    say_values(w, pressure->live, pressure->live_count);
}

/* Scheduling and spilling come after the peak is found. */
static void say_final_peak(Writer *w)
{
    const ws_explanation *facts = w->x->facts;
    uint32_t most = 0;
    for (size_t i = 0; i < facts->instruction_count; i++)
        most = MAX(most, facts->instructions[i].vgprs);
    if (most != facts->vgprs.peak)
        SAY(w, "  That is in the source's order. The finished code has up to %u live%s.", most,
            most > facts->vgprs.peak ? ", as it starts work early" : "");
}

static void say_spills(Writer *w, const ws_pressure *pressure, uint32_t count, const char *registers, const char *home)
{
    if (!count)
        return;
    SAY(w, "Spills: %u %s go to %s, since %u are live at the peak and %s %u", count, registers, home, pressure->peak,
        pressure->peak > pressure->limit ? "the limit is" : "they do not pack into the limit of", pressure->limit);
    say_values(w, pressure->spilled, pressure->spilled_count);
}

static void say_arrays(Writer *w)
{
    static const char *const causes[] = {
        [WS_ARRAY_INDEXED] = "too large for an index that is not constant",
        [WS_ARRAY_TOO_LARGE] = "too large for registers",
        [WS_ARRAY_NOT_PROMOTED] = "misaligned, or the pass `locals` did not run on it",
    };
    const ws_explanation *facts = w->x->facts;
    SAY(w, "Arrays in scratch memory: %zu", facts->array_count);
    for (size_t i = 0; i < MIN(facts->array_count, w->top); i++) {
        const ws_scratch_array *array = &facts->arrays[i];
        SAY_AT(w, array->place, "  %s, %u bytes a lane, is %s: %s",
               array->name ? printable(w->arena, array->name) : "(unnamed)", array->bytes, causes[array->cause],
               quote_place(w->x, array->place));
    }
    say_rest(w, facts->array_count);
}

/* ---- Divergence ---- */

typedef struct Fork {
    ws_place place;
    uint32_t count;
    bool has_loop;
} Fork;

static int by_place(const void *left, const void *right)
{
    uint64_t a = place_key(((const ws_divergence *)left)->place), b = place_key(((const ws_divergence *)right)->place);
    return (a > b) - (a < b);
}

static void say_divergence(Writer *w)
{
    const ws_explanation *facts = w->x->facts;
    ws_divergence *sorted = ARENA_ARRAY(w->arena, ws_divergence, facts->divergence_count + 1);
    for (size_t i = 0; i < facts->divergence_count; i++)
        sorted[i] = facts->divergences[i];
    qsort(sorted, facts->divergence_count, sizeof *sorted, by_place);
    VECTOR(Fork) forks = {0};
    for (size_t i = 0; i < facts->divergence_count; i++) {
        if (!i || by_place(&sorted[i - 1], &sorted[i]) != 0)
            VECTOR_PUSH(w->arena, forks, (Fork){.place = sorted[i].place});
        VECTOR_LAST(forks).count++;
        VECTOR_LAST(forks).has_loop |= sorted[i].is_loop;
    }
    SAY(w, "Divergent branches and loops: %zu", facts->divergence_count);
    for (uint32_t i = 0; i < MIN(forks.count, w->top); i++)
        SAY_AT(w, forks.items[i].place, "  %5u  %-6s  %s", forks.items[i].count,
               forks.items[i].has_loop ? "loop" : "branch", quote_place(w->x, forks.items[i].place));
    say_rest(w, forks.count);
}

/* ---- The whole ---- */

static void say_compile(Writer *w)
{
    const Explained *x = w->x;
    const ws_statistics *statistics = &x->shader.statistics;
    say_peak(w, &x->facts->vgprs, "VGPRs");
    say_final_peak(w);
    say_spills(w, &x->facts->vgprs, statistics->spilled_vgprs, "VGPRs", "scratch memory");
    if (statistics->spilled_sgprs)
        say_peak(w, &x->facts->sgprs, "SGPRs");
    say_spills(w, &x->facts->sgprs, statistics->spilled_sgprs, "SGPRs", "the lanes of VGPRs");
    if (!statistics->spilled_vgprs && !statistics->spilled_sgprs)
        SAY(w, "Spills: 0");
    say_arrays(w);
    say_divergence(w);
}

static void say_listing(Writer *w)
{
    const ws_statistics *statistics = &w->x->shader.statistics;
    say_peak(w, &w->x->facts->vgprs, "VGPRs");
    if (statistics->spilled_vgprs || statistics->spilled_sgprs)
        SAY(w, "Spills: %u VGPRs and %u SGPRs", statistics->spilled_vgprs, statistics->spilled_sgprs);
    SAY(w, "Scratch memory: %u bytes a lane", statistics->scratch_bytes);
}

static const char *way_to_lines(const Explained *x)
{
    if (!x->is_bare)
        return " Give the source itself, or build it with -g.";
    if (strcmp(x->compiler, "wavesmith") == 0)
        return " Give the source in place of the code object.";
    return x->caveat ? "" : " Build it with -g.";
}

/* What was measured matters most, and an estimate least. */
Findings list_findings(const Explained *x, uint32_t top)
{
    Writer writer = {.x = x, .arena = x->arena, .top = top}, *w = &writer;
    if (!has_lines(x))
        SAY(w, "The code has no source lines, so its loops and blocks stand in for them.%s", way_to_lines(x));
    if (x->caveat)
        SAY(w, "%s", x->caveat);
    if (x->counts)
        say_costs(w);
    say_occupancy(w);
    if (x->is_bare)
        say_listing(w);
    else
        say_compile(w);
    if (!x->counts)
        say_costs(w);
    return w->findings;
}
