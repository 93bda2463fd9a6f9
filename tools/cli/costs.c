/* Sums the cost of instructions by line, by loop and by call. Where there are no lines, blocks stand in for them. */
#include <stdlib.h>

#include "cli/findings.h"

enum { ASSUMED_TRIPS = 8 };
enum { WASTEFUL_LINES = 2 }; /* times the least. Lanes in a row may touch one more, through misalignment alone */

/* ---- Instructions ---- */

/* By loop number: how often one wave runs the body. */
static const double *estimate_runs(const Explained *x)
{
    const double most = 0x1p40;
    double *runs = ARENA_ARRAY(x->arena, double, x->facts->loop_count + 1);
    runs[0] = 1;
    for (size_t i = 0; i < x->facts->loop_count; i++) {
        const ws_loop *loop = &x->facts->loops[i];
        runs[i + 1] = MIN(runs[loop->parent] * (loop->trips ? loop->trips : ASSUMED_TRIPS), most);
    }
    return runs;
}

const double *instruction_cycles(const Explained *x)
{
    const double *runs = estimate_runs(x);
    double *cycles = ARENA_ARRAY(x->arena, double, x->facts->instruction_count);
    for (size_t i = 0; i < x->facts->instruction_count; i++)
        cycles[i] =
            x->counts ? x->counts[i].cycles : runs[x->facts->nestings[i].loop] * x->facts->instructions[i].issue_cycles;
    return cycles;
}

/* ---- Rows ---- */

typedef struct Row {
    uint64_t key;
    uint32_t first;        /* instruction */
    uint32_t count, depth; /* of instructions; of the deepest loop */
    uint64_t issue, stall;
    double runs;       /* by one wave, of the instruction that runs most */
    double rank;       /* the highest comes first */
    sim_counts counts; /* only the cycles, unless measured */
} Row;

typedef struct Rows {
    Row *items;
    size_t count;
} Rows;

static void add_row(Row *sum, const Row *row)
{
    sum->first = sum->count ? MIN(sum->first, row->first) : row->first;
    sum->count += row->count;
    sum->depth = MAX(sum->depth, row->depth);
    sum->issue += row->issue;
    sum->stall += row->stall;
    sum->runs = MAX(sum->runs, row->runs);
    sum->rank += row->rank;
    sim_add_counts(&sum->counts, &row->counts);
}

/* One for each instruction, whose key is its line or else its block. */
static Rows instruction_rows(const Explained *x)
{
    const ws_explanation *facts = x->facts;
    const double *runs = estimate_runs(x), *cycles = instruction_cycles(x);
    Rows rows = {ARENA_ZEROED(x->arena, Row, facts->instruction_count), facts->instruction_count};
    bool by_line = has_lines(x);
    for (const ws_block *block = facts->blocks; block < facts->blocks + facts->block_count; block++) {
        for (uint32_t i = block->first; i < block->first + block->count; i++) {
            const ws_instruction *it = &facts->instructions[i];
            Row *row = &rows.items[i];
            *row = (Row){by_line ? place_key(it->place) : block->first,
                         i,
                         1,
                         block->loop_depth,
                         it->issue_cycles,
                         it->stall_cycles,
                         runs[facts->nestings[i].loop],
                         cycles[i],
                         {.cycles = cycles[i]}};
            if (x->counts) {
                row->counts = x->counts[i];
                row->runs = (double)x->counts[i].executions / (double)MAX(x->waves, 1);
            }
        }
    }
    return rows;
}

static int by_key(const void *left, const void *right)
{
    const Row *a = left, *b = right;
    return (a->key > b->key) - (a->key < b->key);
}

static int by_rank(const void *left, const void *right)
{
    const Row *a = left, *b = right;
    return a->rank != b->rank ? (a->rank < b->rank) - (a->rank > b->rank) : by_key(a, b);
}

/* Leaves one row for each key that has a rank, the highest first. */
static Rows ranked(Rows rows)
{
    qsort(rows.items, rows.count, sizeof(Row), by_key);
    size_t count = 0;
    for (const Row *row = rows.items; row < rows.items + rows.count; row++) {
        if (count && rows.items[count - 1].key == row->key)
            add_row(&rows.items[count - 1], row);
        else
            rows.items[count++] = *row;
    }
    qsort(rows.items, count, sizeof(Row), by_rank);
    while (count && rows.items[count - 1].rank <= 0)
        count--;
    return (Rows){rows.items, count};
}

/* One for each loop or call, with all that is nested in it. The key is its number. */
static Rows nested_rows(const Explained *x, Rows instructions, bool by_call)
{
    const ws_explanation *facts = x->facts;
    size_t count = by_call ? facts->call_count : facts->loop_count;
    Row *rows = ARENA_ZEROED(x->arena, Row, count + 1);
    for (size_t i = 0; i < instructions.count; i++)
        add_row(&rows[by_call ? facts->nestings[i].call : facts->nestings[i].loop], &instructions.items[i]);
    for (size_t number = count; number; number--) {
        Row *parent = &rows[by_call ? facts->calls[number - 1].parent : facts->loops[number - 1].parent];
        double own_runs = parent->runs;
        rows[number].key = number;
        if (rows[number].count)
            add_row(parent, &rows[number]);
        parent->runs = own_runs > 0 ? own_runs : parent->runs;
    }
    return ranked((Rows){rows + 1, count});
}

static Row sum_of(Rows rows)
{
    Row sum = {0};
    for (size_t i = 0; i < rows.count; i++)
        add_row(&sum, &rows.items[i]);
    return sum;
}

/* ---- Words ---- */

static double percent(double part, double whole)
{
    return whole > 0 ? 100 * part / whole : 0;
}

static const char *block_name(const Explained *x, uint32_t instruction)
{
    const ws_block *block = x->facts->blocks + x->facts->block_count - 1;
    while (block > x->facts->blocks && block->first > instruction)
        block--;
    return format(x->arena, "%s at 0x%x", block->label ? block->label : "block",
                  x->facts->instructions[block->first].offset);
}

/* The opcode that has most of a block's cycles. */
static const char *chief_opcode(const Explained *x, const Row *block)
{
    Rows rows = {ARENA_ZEROED(x->arena, Row, block->count), block->count};
    for (uint32_t i = 0; i < block->count; i++) {
        uint32_t at = block->first + i;
        const ws_instruction *it = &x->facts->instructions[at];
        rows.items[i] = (Row){.first = at, .count = 1, .rank = x->counts ? x->counts[at].cycles : it->issue_cycles};
        for (const char *c = it->text; *c && *c != ' '; c++)
            rows.items[i].key = sim_hash_word(rows.items[i].key, (uint8_t)*c);
    }
    const char *text = x->facts->instructions[ranked(rows).items->first].text;
    return copy_string(x->arena, text, strcspn(text, " "));
}

static Finding line_or_block(const Explained *x, const Row *row)
{
    ws_place place = x->facts->instructions[row->first].place;
    if (has_lines(x))
        return (Finding){quote_place(x, place), place, place.line ? NO_INSTRUCTION : row->first};
    return (Finding){format(x->arena, "%s: %u instructions, dearest %s", block_name(x, row->first), row->count,
                            chief_opcode(x, row)),
                     place, row->first};
}

static Finding loop_of(const Explained *x, const Row *row)
{
    const ws_loop *loop = &x->facts->loops[row->key - 1];
    const char *where = loop->place.line ? quote_place(x, loop->place) : block_name(x, row->first);
    const char *trips = x->counts     ? ""
                        : loop->trips ? format(x->arena, "  (%u trips)", loop->trips)
                                      : "  (trips unknown)";
    return (Finding){format(x->arena, "%s%s", where, trips), loop->place, row->first};
}

/* Chains are long, so a file goes without its folder unless that tells it from another. */
static const char *call_site(const Explained *x, ws_place place)
{
    const char *name = base_name(x->files[place.file].name);
    for (uint32_t file = 0; file < x->facts->file_count; file++)
        if (file != place.file && strcmp(base_name(x->files[file].name), name) == 0)
            return place_name(x, place);
    return format(x->arena, "%s:%u", printable(x->arena, name), place.line);
}

static Finding chain_of(const Explained *x, const Row *row)
{
    Text chain = {.arena = x->arena};
    for (uint64_t number = row->key; number; number = x->facts->calls[number - 1].parent) {
        const ws_call *call = &x->facts->calls[number - 1];
        text_printf(&chain, "%s%s%s%s", chain.length ? ", in " : "",
                    call->name ? printable(x->arena, call->name) : "(unnamed)", call->place.line ? " from " : "",
                    call->place.line ? call_site(x, call->place) : "");
    }
    return (Finding){chain.chars, x->facts->calls[row->key - 1].place, row->first};
}

/* The likeliest `most` causes, with their shares of all the time that waves spend. */
static const char *list_causes(Arena *arena, sim_counts counts, unsigned most)
{
    double total = (double)counts.executions;
    for (sim_stall cause = 0; cause < SIM_STALL_MISSING_DELAY; cause++)
        total += counts.stalls[cause];
    Text text = {.arena = arena};
    while (most--) {
        sim_stall worst = 0;
        for (sim_stall cause = 0; cause < SIM_STALL_MISSING_DELAY; cause++)
            worst = counts.stalls[cause] > counts.stalls[worst] ? cause : worst;
        if (percent(counts.stalls[worst], total) >= 1)
            text_printf(&text, "%s%s %.0f%%", text.length ? ", " : "", sim_stall_name(worst),
                        percent(counts.stalls[worst], total));
        counts.stalls[worst] = 0;
    }
    return text.length ? text.chars : "nothing";
}

static void say_row(Writer *w, const char *figures, Finding subject)
{
    subject.text = format(w->arena, "  %s  %s", figures, subject.text);
    VECTOR_PUSH(w->arena, w->findings, subject);
}

static const char *cost_figures(const Explained *x, const Row *row, double total)
{
    const sim_counts *counts = &row->counts;
    double share = percent(counts->cycles, total);
    if (!x->counts)
        return format(x->arena, "%4.0f%% %9.0f %6ju %6s %13u %6u", share, row->runs, (uintmax_t)row->issue,
                      x->is_bare ? "-" : format(x->arena, "%ju", (uintmax_t)row->stall), row->count, row->depth);
    const char *lanes = format(x->arena, "%.0f%%", percent((double)counts->lanes, (double)counts->lane_slots));
    return format(x->arena, "%4.0f%% %9.1f %6s  %-19s", share, row->runs, counts->lane_slots ? lanes : "",
                  list_causes(x->arena, *counts, 1));
}

static void say_table(Writer *w, const char *heading, Rows rows, double total,
                      Finding (*subject)(const Explained *, const Row *))
{
    if (!rows.count)
        return;
    SAY(w, "%s", heading);
    SAY(w, "  share      runs  %s", w->x->counts ? "lanes  waits for" : "issue  stall  instructions  loops");
    for (const Row *row = rows.items; row < rows.items + MIN(rows.count, w->top); row++)
        say_row(w, cost_figures(w->x, row, total), subject(w->x, row));
    say_rest(w, rows.count);
}

/* ---- Memory ---- */

static double conflicts_of(const sim_counts *counts)
{
    return (double)counts->bank_conflicts;
}

double needless_lines(const sim_counts *counts)
{
    bool is_wasteful = counts->cache_lines >= WASTEFUL_LINES * counts->least_lines + counts->executions;
    return is_wasteful ? (double)(counts->cache_lines - counts->least_lines) : 0;
}

/* Of the instructions that waste anything, by line, or each by itself. */
static Rows wasteful_rows(const Explained *x, double (*waste)(const sim_counts *))
{
    Rows rows = instruction_rows(x);
    bool by_line = has_lines(x);
    size_t count = 0;
    for (Row *row = rows.items; row < rows.items + rows.count; row++) {
        row->key = by_line ? row->key : row->first;
        row->rank = waste(&row->counts);
        if (row->rank > 0)
            rows.items[count++] = *row;
    }
    return ranked((Rows){rows.items, count});
}

static void say_access(Writer *w, const Row *row, const char *figures)
{
    const ws_instruction *it = &w->x->facts->instructions[row->first];
    const char *where =
        it->place.line ? quote_place(w->x, it->place) : format(w->arena, "0x%x  %s", it->offset, it->text);
    say_row(w, figures, (Finding){where, it->place, row->first});
}

static void say_memory(Writer *w)
{
    Rows rows = wasteful_rows(w->x, conflicts_of);
    SAY(w, "LDS bank conflicts: %.0f cycles", sum_of(rows).rank);
    if (rows.count)
        SAY(w, "      cycles  each time");
    for (const Row *row = rows.items; row < rows.items + MIN(rows.count, w->top); row++)
        say_access(w, row,
                   format(w->arena, "%10.0f %10.1f", row->rank, row->rank / (double)MAX(row->counts.executions, 1)));
    say_rest(w, rows.count);

    rows = wasteful_rows(w->x, needless_lines);
    SAY(w, "Uncoalesced accesses: %.0f cache lines more than their bytes would fill", sum_of(rows).rank);
    if (rows.count)
        SAY(w, "       lines  each time  least");
    for (const Row *row = rows.items; row < rows.items + MIN(rows.count, w->top); row++) {
        double lines = (double)row->counts.cache_lines, times = (double)MAX(row->counts.executions, 1);
        say_access(
            w, row,
            format(w->arena, "%10.0f %10.1f %6.1f", lines, lines / times, (double)row->counts.least_lines / times));
    }
    say_rest(w, rows.count);
}

/* ---- The whole ---- */

static void say_totals(Writer *w, const sim_counts *all)
{
    SAY(w, "On the simulator: %ju wave%s, %ju instructions, %.0f modelled cycles", (uintmax_t)w->x->waves,
        w->x->waves == 1 ? "" : "s", (uintmax_t)all->executions, all->cycles);
    SAY(w, "  Vector instructions have %.0f%% of their lanes active.",
        percent((double)all->lanes, (double)all->lane_slots));
    SAY(w, "  Waves wait for: %s.", list_causes(w->arena, *all, 4));
}

void say_costs(Writer *w)
{
    const Explained *x = w->x;
    Rows rows = instruction_rows(x), loops = nested_rows(x, rows, false), calls = nested_rows(x, rows, true);
    sim_counts all = sum_of(rows).counts;
    if (x->counts)
        say_totals(w, &all);
    const char *method =
        x->counts
            ? ""
            : format(w->arena, "; the share is of issue cycles, with %d trips where they are unknown", ASSUMED_TRIPS);
    say_table(w, format(w->arena, "Modelled cycles by %s%s", has_lines(x) ? "line" : "block", method), ranked(rows),
              all.cycles, line_or_block);
    say_table(w, "By loop, with the loops inside it", loops, all.cycles, loop_of);
    say_table(w, "By inlined call, with the calls inside it", calls, all.cycles, chain_of);
    if (x->counts)
        say_memory(w);
}

Finding hottest_place(const Explained *x)
{
    Rows rows = instruction_rows(x);
    double total = sum_of(rows).counts.cycles;
    rows = ranked(rows);
    if (!rows.count)
        return (Finding){"", .instruction = 0};
    const Row *row = rows.items + (rows.count > 1 && has_lines(x) && !rows.items->key);
    Finding found = line_or_block(x, row);
    found.text = format(x->arena, "%.0f%% in %s", percent(row->counts.cycles, total), found.text);
    return found;
}
