/* Takes the probes of instrumented code: checks each lane's bounds, and that what it reads has been written. */
#include <inttypes.h>

#include "sim/check/checker.h"

/* The rows of a probe's data. */
enum { BASE_LOW, BASE_HIGH, SIZE, OFFSET, DATA_ROWS };

#define REPORT(access, bug, ...)                                                                              \
    sim_report_bug(checker_of((access)->wave), bug,                                                           \
                   present_side(checker_of((access)->wave), (access)->site, (access)->invocation), (Side){0}, \
                   __VA_ARGS__)

static void check_index(const Access *access, uint32_t index, uint32_t length)
{
    if (length == PROBE_UNSIZED)
        REPORT(access, BUG_OUT_OF_BOUNDS, "the index is %" PRId64, sign_extend(index, 32));
    else if (length)
        REPORT(access, BUG_OUT_OF_BOUNDS, "the index is %" PRId64 ", and the length %u", sign_extend(index, 32),
               length);
}

static bool is_within(const Access *access, uint32_t size, const char *what)
{
    uint64_t end = (uint64_t)access->offset + access->bytes;
    if (end > size && !(access->site->probe.flags & PROBE_ROBUST))
        REPORT(access, BUG_OUT_OF_BOUNDS, "it reaches bytes %u to %" PRIu64 " of %s, which has %u", access->offset,
               end - 1, what, size);
    return end <= size;
}

/* Where each kind of memory starts in the workgroup's shadow, and how outputs lie there. */
enum { PAYLOAD_START = 1 << 20, OUTPUT_START = 1 << 21, OUTPUT_BYTES = 1 << 12, MOST_OUTPUTS = 1 << 10 };

/* Whether it reads what nothing has written. */
static bool check_local(BugChecker *checker, Access *access, uint64_t start)
{
    access->place = start + access->offset;
    return !sim_check_races(checker, access) &&
           (access->site->probe.flags & (PROBE_READS | PROBE_COPIES)) == PROBE_READS;
}

static void check_shared(BugChecker *checker, Access *access)
{
    if (is_within(access, checker->run->lds_bytes, "workgroup memory") && check_local(checker, access, 0))
        REPORT(access, BUG_UNINITIALISED, "nothing has written byte %u of workgroup memory", access->offset);
}

static void check_payload(BugChecker *checker, Access *access)
{
    if (is_within(access, WS_MAX_PAYLOAD_BYTES, "the payload") && check_local(checker, access, PAYLOAD_START))
        REPORT(access, BUG_UNINITIALISED, "nothing has written byte %u of the payload", access->offset);
}

/* A group of waves may hold many patches. Each is known by its first lane. */
static void check_output(BugChecker *checker, Access *access, uint32_t element, uint32_t own_number)
{
    uint64_t patch = access->invocation - own_number;
    if (check_local(checker, access, OUTPUT_START + (patch * MOST_OUTPUTS + element) * OUTPUT_BYTES))
        REPORT(access, BUG_UNINITIALISED, "nothing has written this output");
}

/* The invocations' dwords lie side by side in the shadow. A vector may be read while only some of it has a value. */
static void check_private(BugChecker *checker, const Access *access, uint32_t variable)
{
    uint64_t start = (uint64_t)variable << 40 | (uint64_t)access->site->probe.stage << 36;
    unsigned written = 0;
    for (uint32_t at = access->offset, end = at + access->bytes; at < end; at = (at | 3) + 1) {
        Cell *cell = sim_find_cell(checker, &checker->own, start | (uint64_t)(at / 4) << 10 | access->invocation);
        unsigned bytes = low_bits(MIN(end - at, 4)) << at % 4 & 15;
        cell->written |= access->site->probe.flags & PROBE_WRITES ? bytes : 0;
        written |= cell->written & bytes;
    }
    if (!written)
        REPORT(access, BUG_UNINITIALISED, "nothing has written byte %u of the invocation's own variable",
               access->offset);
}

static bool is_poisoned(const uint8_t *host, uint32_t bytes)
{
    for (const uint8_t *at = host - (uintptr_t)host % 4; at < host + bytes; at += 4)
        if (memcmp(at, &(uint32_t){POISON}, 4) == 0)
            return true;
    return false;
}

static void check_global(BugChecker *checker, Access *access, uint64_t base)
{
    uint64_t address = (base + access->offset) & ADDRESS_MASK;
    const uint8_t *host = sim_find_bytes(checker->run->device, address, access->bytes);
    if (!host) {
        REPORT(access, BUG_OUT_OF_BOUNDS, "no allocation holds the %u bytes at 0x%" PRIx64, access->bytes, address);
        return;
    }
    access->place = (uintptr_t)host;
    bool is_fresh = sim_check_races(checker, access) && access->bytes < 4; /* a byte may well be that of the pattern */
    if (access->site->probe.flags & PROBE_READS && !is_fresh && is_poisoned(host, access->bytes))
        REPORT(access, BUG_UNINITIALISED, "it reads device memory that nothing has written, or a copy of such");
}

static void check_access(BugChecker *checker, Access *access, const uint32_t *data, uint64_t lane)
{
    uint64_t base = data[BASE_LOW] | (uint64_t)data[BASE_HIGH] << 32;
    ProbeSpace space = access->site->probe.space;
    if (data[BASE_HIGH] == PROBE_NOWHERE)
        return;
    for (size_t i = 0; i < DATA_ROWS; i++)
        memcpy(access->value + 4 * i, &checker->operands[access->wave->index].value[i][lane], 4);
    access->offset = data[OFFSET];
    switch (space) {
    case PROBE_SHARED: check_shared(checker, access); break;
    case PROBE_PAYLOAD: check_payload(checker, access); break;
    case PROBE_OUTPUT: check_output(checker, access, data[BASE_LOW], data[SIZE]); break;
    case PROBE_ELEMENT:
    case PROBE_IMAGE:
        if (sim_locate_texel(checker, access, data, lane))
            sim_check_races(checker, access);
        break;
    case PROBE_PRIVATE: check_private(checker, access, data[BASE_LOW]); break;
    case PROBE_POINTER: check_global(checker, access, base); break;
    case PROBE_BUFFER:
        if (base && is_within(access, data[SIZE], "a buffer")) /* a null descriptor may be read and written */
            check_global(checker, access, base);
        break;
    }
}

void sim_run_probe(Wave *wave, const Step *step, uint64_t address)
{
    BugChecker *checker = checker_of(wave);
    Probe probe = probe_at(address);
    if (step->access.bytes != 4 * DATA_ROWS || !(step_info(step)->flags & OP_STORE) || probe.bytes > 4 * DATA_ROWS)
        sim_raise(wave, step, "unmapped", "an access reaches the unmapped address 0x%" PRIx64, address);
    const uint32_t *rows = wave_vgpr(wave, step->inst.src[SRC_DATA]);
    Operands *operands = &checker->operands[wave->index];
    if (probe.kind == PROBE_VALUE || probe.kind == PROBE_DESCRIPTOR) {
        memcpy(probe.kind == PROBE_VALUE ? operands->value : operands->descriptor + (probe.bytes ? DATA_ROWS : 0), rows,
               sizeof operands->value);
        return;
    }
    const Site *site = sim_enter_site(wave, step, probe, true);
    uint64_t exec = wave_exec(wave);
    switch (probe.kind) {
    case PROBE_START: checker->group.waves[wave->index].members = exec; return;
    case PROBE_BARRIER: sim_check_barrier(wave, site, rows[trailing_zeros(exec)]); return;
    default: break;
    }
    if (probe.flags & PROBE_ATOMIC)
        sim_synchronise_by_atomic(checker, wave, probe.flags);
    FOR_EACH_LANE(lane, exec) {
        uint32_t data[DATA_ROWS];
        for (size_t i = 0; i < DATA_ROWS; i++)
            data[i] = rows[i * ROW + lane];
        Access access = {wave, site, invocation_of(wave, lane), .bytes = probe.bytes};
        if (probe.kind == PROBE_INDEX)
            check_index(&access, data[0], data[1]);
        else
            check_access(checker, &access, data, lane);
    }
}
