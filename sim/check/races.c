/* Race detection by happens-before, with a few visits for each dword as in ThreadSanitizer (Serebryany and
 * Iskhodzhanov, 2009). Two accesses to a byte race if one writes, one is not atomic, and nothing orders them.
 *
 * There are no vector clocks. Barriers are followed exactly. For atomics, a fence and then an atomic write order what
 * came before with whatever follows a later atomic, at any address. That may hide a race, but never invents one.
 *
 * Invocations may all store one value, and each may then read it back: every order of those gives the same result. */
#include <stdio.h>

#include "sim/check/checker.h"

enum { KIND = PROBE_WRITES | PROBE_ATOMIC, PLAIN_WRITE = PROBE_WRITES };

static const Site *site_of(const BugChecker *checker, Visit visit)
{
    return checker->numbered[visit.site - 1];
}

static uint32_t kind_of(const Site *site)
{
    return site->probe.flags & KIND;
}

static bool is_local(const Site *site)
{
    return site->probe.space == PROBE_SHARED || site->probe.space == PROBE_PAYLOAD || site->probe.space == PROBE_OUTPUT;
}

/* ---- Order ---- */

void sim_synchronise_by_atomic(BugChecker *checker, const Wave *wave, uint32_t flags)
{
    WaveClocks *clocks = &checker->group.waves[wave->index];
    checker->group.acquired = checker->time;
    if (flags & PROBE_WRITES) {
        memcpy(clocks->published, clocks->fenced, sizeof clocks->published);
        present_group(checker)->published = present_group(checker)->fenced;
    }
}

/* For the time of a probe in this command. */
static const GroupClocks *group_at(const BugChecker *checker, uint32_t time)
{
    size_t low = 0, high = checker->group_count - 1;
    if (time >= checker->groups[high].start)
        return &checker->groups[high];
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(checker->groups[middle].start <= time ? &low : &high) = middle;
    }
    return &checker->groups[low];
}

static bool is_ordered_in_group(const BugChecker *checker, Visit visit, const Access *access, Memory memory)
{
    const Workgroup *group = &checker->group;
    const WaveClocks *own = &group->waves[access->wave->index];
    const WaveClocks *other = &group->waves[visit.invocation / access->wave->lane_mode.lanes];
    if (visit.invocation == access->invocation || group->has_diverged ||
        (other == own && visit.time < own->met[memory]))
        return true;
    if (other->barriers < own->barriers || visit.time < other->at_barrier[own->barriers % 2][memory])
        return true;
    return memory != MEMORY_ANY && visit.time < MIN(other->published[memory], group->acquired);
}

/* An invocation runs after those of earlier stages that give it its inputs. Which those are is unknown. */
static bool may_feed(const BugChecker *checker, const Site *earlier, const Site *site)
{
    return checker->run->stage && earlier->probe.stage != site->probe.stage &&
           earlier->probe.stage != WS_STAGE_FRAGMENT;
}

static bool is_ordered(const BugChecker *checker, Visit visit, const Access *access)
{
    const Site *earlier = site_of(checker, visit), *site = access->site;
    if (site->object && kind_of(site) == PLAIN_WRITE)
        return true;
    if (visit.time < checker->command_start)
        return earlier->is_internal && site->is_internal;
    if (!earlier->is_probed || !site->is_probed)
        return true;
    const GroupClocks *group = group_at(checker, visit.time);
    if (may_feed(checker, earlier, site) && (!(earlier->probe.flags & PROBE_WRITES) || visit.time < group->fenced))
        return true;
    if (group != present_group(checker))
        return visit.time < MIN(group->published, checker->group.acquired);
    return is_ordered_in_group(checker, visit, access, is_local(site) ? MEMORY_SHARED : MEMORY_GLOBAL);
}

/* ---- Reports ---- */

static void name_memory(const Access *access, char *text, size_t size)
{
    const uint32_t *at = access->texel;
    switch (access->site->probe.space) {
    case PROBE_BUFFER: snprintf(text, size, "byte %u of a buffer", access->offset); break;
    case PROBE_SHARED: snprintf(text, size, "byte %u of workgroup memory", access->offset); break;
    case PROBE_PAYLOAD: snprintf(text, size, "byte %u of the payload", access->offset); break;
    case PROBE_ELEMENT: snprintf(text, size, "texel %u of a buffer", access->offset); break;
    case PROBE_IMAGE: snprintf(text, size, "texel (%u, %u, %u) of an image", at[0], at[1], at[2]); break;
    case PROBE_OUTPUT: snprintf(text, size, "the same output"); break;
    default: snprintf(text, size, "the memory behind a pointer");
    }
}

static const char *cause_of(const BugChecker *checker, Visit visit, const Access *access)
{
    const Site *site = access->site;
    if (site_of(checker, visit)->probe.stage != site->probe.stage)
        return "nothing orders the two stages";
    if (!has_workgroups(site) && site->probe.space != PROBE_OUTPUT)
        return "nothing orders them";
    if (visit.time < present_group(checker)->start)
        return "nothing orders the two workgroups";
    return is_ordered_in_group(checker, visit, access, MEMORY_ANY)
               ? "the barrier between them does not order this kind of memory"
               : "no barrier is between them";
}

static void report_race(BugChecker *checker, Visit visit, const Access *access)
{
    Side side = {access->site, access->invocation, access->wave ? present_group(checker) : NULL};
    Side earlier = {site_of(checker, visit), visit.invocation, NULL};
    if (visit.time < checker->command_start) {
        sim_report_bug(checker, BUG_MISSING_BARRIER, side, earlier,
                       "two commands use the same memory, and no pipeline barrier is between them");
        return;
    }
    char memory[64];
    name_memory(access, memory, sizeof memory);
    earlier.group = group_at(checker, visit.time);
    sim_report_bug(checker, BUG_RACE, side, earlier, "two invocations use %s, and %s", memory,
                   cause_of(checker, visit, access));
}

/* ---- Conflicts ---- */

/* The part of an access that falls in one dword. */
typedef struct Piece {
    Cell *cell;
    uint64_t dword;
    unsigned bytes, changed; /* the second: those to which a store gives another value than the last one did */
    bool is_echo;            /* it reads what its own invocation has stored */
} Piece;

static uint64_t repeat_key(const Access *access, const Piece *piece, uint32_t invocation)
{
    return (piece->dword << 1 | is_local(access->site)) << 10 | invocation;
}

static bool is_groups_store(const BugChecker *checker, Visit visit)
{
    return visit.bytes && visit.time >= present_group(checker)->start && site_of(checker, visit)->is_probed &&
           kind_of(site_of(checker, visit)) == PLAIN_WRITE;
}

static bool is_echo(const BugChecker *checker, const Access *access, const Piece *piece)
{
    const Cell *cell = piece->cell;
    const Cell *repeated = sim_peek_cell(&checker->repeated, repeat_key(access, piece, access->invocation));
    unsigned stored = 0;
    for (unsigned byte = 0; repeated && byte < 4; byte++)
        stored |= repeated->value[byte] == cell->value[byte] ? repeated->written & 1u << byte : 0;
    for (const Visit *visit = cell->visits; visit < cell->visits + CELL_VISITS; visit++)
        stored |= visit->invocation == access->invocation && is_groups_store(checker, *visit) ? visit->bytes : 0;
    return !(piece->bytes & ~stored);
}

/* The cell has no room for all the invocations that store its value. */
static void note_repeat(BugChecker *checker, const Access *access, const Piece *piece, Visit visit)
{
    Cell *repeated = sim_find_cell(checker, &checker->repeated, repeat_key(access, piece, visit.invocation));
    memcpy(repeated->value, piece->cell->value, sizeof repeated->value);
    repeated->written = (uint8_t)(visit.bytes & ~piece->changed);
}

static bool conflicts(const BugChecker *checker, const Visit *visit, const Site *site, const Piece *piece)
{
    const Site *earlier = site_of(checker, *visit);
    uint32_t first = kind_of(earlier), second = kind_of(site);
    bool was_echo = piece->cell->echoes >> (visit - piece->cell->visits) & 1;
    if (earlier->is_probed && site->is_probed) {
        if (second == PLAIN_WRITE && (first == PLAIN_WRITE || was_echo))
            return piece->changed & visit->bytes;
        if (first == PLAIN_WRITE && piece->is_echo)
            return false;
    }
    return (first | second) & PROBE_WRITES && !(first & second & PROBE_ATOMIC);
}

/* A free visit, or else the latest that is no plain write. The earlier ones are the likelier to be another's. */
static Visit *choose_visit(const BugChecker *checker, Cell *cell, const Site *site)
{
    Visit *chosen = NULL;
    for (Visit *visit = cell->visits; visit < cell->visits + CELL_VISITS; visit++) {
        if (!visit->bytes)
            return visit;
        if (kind_of(site_of(checker, *visit)) != PLAIN_WRITE && (!chosen || visit->time >= chosen->time))
            chosen = visit;
    }
    return chosen || kind_of(site) != PLAIN_WRITE ? chosen : cell->visits;
}

static void check_piece(BugChecker *checker, const Access *access, const Piece *piece)
{
    const Site *site = access->site;
    Cell *cell = piece->cell;
    for (Visit *visit = cell->visits; visit < cell->visits + CELL_VISITS; visit++) {
        if (!(visit->bytes & piece->bytes))
            continue;
        const Site *earlier = site_of(checker, *visit);
        bool follows = is_ordered(checker, *visit, access);
        if (!follows && conflicts(checker, visit, site, piece))
            report_race(checker, *visit, access);
        else if (!follows && kind_of(site) == PLAIN_WRITE && is_groups_store(checker, *visit))
            note_repeat(checker, access, piece, *visit);
        /* Whatever would race with the old visit now races with the new one, if that has a probe as well. */
        bool is_lesser = earlier->is_probed && !site->is_probed && visit->time >= checker->command_start;
        if (!is_lesser && (kind_of(site) == PLAIN_WRITE || (follows && kind_of(site) == kind_of(earlier))))
            visit->bytes &= ~piece->bytes;
    }
    Visit *visit = choose_visit(checker, cell, site);
    if (!visit)
        return;
    *visit = (Visit){checker->time, site->number, access->invocation, piece->bytes};
    unsigned bit = 1u << (visit - cell->visits);
    cell->echoes = (uint8_t)(piece->is_echo ? cell->echoes | bit : cell->echoes & ~bit);
}

/* Bits for those bytes of a dword that the access covers. */
static unsigned bytes_in(const Access *access, uint64_t dword)
{
    uint64_t first = MAX(access->place, 4 * dword), end = MIN(access->place + access->bytes, 4 * dword + 4);
    return (unsigned)low_bits((unsigned)(end - first)) << first % 4;
}

bool sim_check_races(BugChecker *checker, const Access *access)
{
    const Site *site = access->site;
    Table *shadow = is_local(site) ? &checker->local : &checker->global;
    bool was_written = true;
    for (uint64_t dword = access->place / 4; 4 * dword < access->place + access->bytes; dword++) {
        Piece piece = {sim_find_cell(checker, shadow, dword), dword, .bytes = bytes_in(access, dword)};
        Cell *cell = piece.cell;
        FOR_EACH_LANE(byte, site->is_probed && kind_of(site) == PLAIN_WRITE ? piece.bytes : 0) {
            uint8_t value = access->value[4 * dword + byte - access->place];
            piece.changed |= (unsigned)(cell->value[byte] != value) << byte;
            cell->value[byte] = value;
        }
        piece.is_echo = site->is_probed && !kind_of(site) && cell->written && is_echo(checker, access, &piece);
        check_piece(checker, access, &piece);
        was_written &= (cell->written & piece.bytes) == piece.bytes;
        cell->written |= site->probe.flags & PROBE_WRITES ? piece.bytes : 0;
    }
    return was_written;
}

void sim_check_prompt_read(BugChecker *checker, const Access *access)
{
    for (uint64_t dword = access->place / 4; 4 * dword < access->place + access->bytes; dword++) {
        const Cell *cell = sim_peek_cell(&checker->global, dword);
        for (size_t i = 0; cell && i < CELL_VISITS; i++) {
            Visit visit = cell->visits[i];
            if (visit.bytes & bytes_in(access, dword) && site_of(checker, visit)->probe.flags & PROBE_WRITES &&
                !is_ordered(checker, visit, access))
                report_race(checker, visit, access);
        }
    }
}
