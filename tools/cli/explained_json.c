/* An explanation to JSON with its costs, and back. A stored one is input like any other, so every index is checked. */
#include <math.h>
#include <stdlib.h>

#include "cli/profile.h"
#include "runtime/statistics.h"

typedef json_int_t Integer;

static void add_counts(json_t *instruction, const sim_counts *counts)
{
    json_t *stalls = json_object();
    for (sim_stall cause = 0; cause < SIM_STALL_COUNT; cause++)
        if (counts->stalls[cause] >= 0.5)
            json_object_set_new(stalls, sim_stall_name(cause), json_integer(llround(counts->stalls[cause])));
    json_object_set_new(instruction, "measured",
                        json_pack("{sI sI sI sI sI sI sI so}", "executions", (Integer)counts->executions, "lanes",
                                  (Integer)counts->lanes, "lane_slots", (Integer)counts->lane_slots, "cache_lines",
                                  (Integer)counts->cache_lines, "least_lines", (Integer)counts->least_lines,
                                  "needless_lines", (Integer)MIN(needless_lines(counts), 0x1p62), "bank_conflicts",
                                  (Integer)counts->bank_conflicts, "stalls", stalls));
}

json_t *saved_explanation(const Explained *x)
{
    json_t *object = shader_as_json(&x->shader, x->files);
    if (x->caveat)
        json_object_set_new(object, "caveat", json_string(x->caveat));
    if (x->is_bare) {
        json_object_set_new(object, "compiler", json_string(x->compiler));
        json_object_del(object, "arrays");
        json_object_del(object, "divergences");
    }
    return object;
}

json_t *explanation_as_json(const Explained *x)
{
    json_t *object = saved_explanation(x), *instructions = json_object_get(object, "instructions");
    json_object_set_new(object, "file", printable_json(x->path, NULL));
    json_object_set_new(object, "target", json_string(x->target));
    json_object_set_new(object, "compiler", json_string(x->compiler));
    const double *cycles = instruction_cycles(x);
    for (size_t i = 0; i < x->facts->instruction_count; i++) {
        json_object_set_new(json_array_get(instructions, i), "cycles", json_real(cycles[i]));
        if (x->counts && x->counts[i].executions)
            add_counts(json_array_get(instructions, i), &x->counts[i]);
    }
    if (x->counts)
        json_object_set_new(object, "waves", json_integer((Integer)x->waves));
    return object;
}

const char *json_as_text(Arena *arena, json_t *object)
{
    const size_t flags = JSON_COMPACT | JSON_REAL_PRECISION(7);
    size_t size = json_dumpb(object, NULL, 0, flags);
    if (!size)
        fail(arena, "out of memory");
    char *text = arena_zeroed(arena, size + 1);
    json_dumpb(object, text, size, flags);
    json_decref(object);
    return text;
}

/* ---- Reading ---- */

typedef struct Reader {
    Arena *arena;
    ws_explanation *facts;
    bool is_damaged;
} Reader;

/* A missing one is 0. */
static uint32_t below(Reader *r, const json_t *number, uint64_t limit)
{
    uint64_t value = (uint64_t)json_integer_value(number);
    r->is_damaged |= value >= limit;
    return value < limit ? (uint32_t)value : 0;
}

static uint32_t index_at(Reader *r, const json_t *object, const char *key, uint64_t limit)
{
    return below(r, json_object_get(object, key), limit);
}

static uint32_t number_at(Reader *r, const json_t *object, const char *key)
{
    return index_at(r, object, key, (uint64_t)UINT32_MAX + 1);
}

static const char *copy_text(Reader *r, const json_t *string, const char *otherwise)
{
    return json_is_string(string) ? printable(r->arena, json_string_value(string)) : otherwise;
}

static ws_place place_of(Reader *r, const json_t *object)
{
    uint32_t line = number_at(r, object, "line");
    return line ? (ws_place){index_at(r, object, "file", r->facts->file_count), line} : (ws_place){0};
}

typedef void ItemReader(Reader *r, const json_t *object, size_t index, void *item);

static void *read_list(Reader *r, const json_t *object, const char *key, size_t item_size, ItemReader *read,
                       size_t *count)
{
    const json_t *list = json_object_get(object, key);
    *count = json_array_size(list);
    char *items = arena_zeroed(r->arena, *count * item_size + 1);
    for (size_t i = 0; i < *count; i++)
        read(r, json_array_get(list, i), i, items + i * item_size);
    return items;
}

#define READ_LIST(r, object, key, Type, count) (Type *)read_list(r, object, key, sizeof(Type), read_##Type, count)
#define ITEM_READER(Type) \
    static void read_##Type(Reader *r, const json_t *object, __attribute__((unused)) size_t index, void *item)

typedef const char *Line;

ITEM_READER(Line)
{
    *(Line *)item = copy_text(r, object, NULL);
}

ITEM_READER(ws_source_file)
{
    ws_source_file *file = item;
    file->name = copy_text(r, json_object_get(object, "name"), "");
    file->lines = READ_LIST(r, object, "lines", Line, &file->line_count);
}

ITEM_READER(ws_instruction)
{
    *(ws_instruction *)item = (ws_instruction){copy_text(r, json_object_get(object, "text"), ""),
                                               number_at(r, object, "offset"),
                                               place_of(r, object),
                                               number_at(r, object, "vgprs"),
                                               number_at(r, object, "sgprs"),
                                               number_at(r, object, "issue_cycles"),
                                               number_at(r, object, "stall_cycles")};
}

ITEM_READER(ws_nesting)
{
    *(ws_nesting *)item = (ws_nesting){index_at(r, object, "call", r->facts->call_count + 1),
                                       index_at(r, object, "loop", r->facts->loop_count + 1)};
}

ITEM_READER(ws_block)
{
    ws_block *block = item;
    const json_t *successors = json_object_get(object, "successors");
    block->label = copy_text(r, json_object_get(object, "label"), NULL);
    block->first = index_at(r, object, "first", r->facts->instruction_count);
    block->count = index_at(r, object, "count", r->facts->instruction_count - block->first + 1);
    block->loop_depth = number_at(r, object, "loop_depth");
    block->successor_count = MIN(json_array_size(successors), COUNT_OF(block->successors));
    for (uint32_t i = 0; i < block->successor_count; i++)
        block->successors[i] = below(r, json_array_get(successors, i), r->facts->block_count);
}

ITEM_READER(ws_call)
{
    *(ws_call *)item = (ws_call){copy_text(r, json_object_get(object, "name"), NULL), place_of(r, object),
                                 index_at(r, object, "parent", index + 1)};
}

ITEM_READER(ws_loop)
{
    *(ws_loop *)item =
        (ws_loop){place_of(r, object), number_at(r, object, "trips"), index_at(r, object, "parent", index + 1)};
}

ITEM_READER(ws_value)
{
    *(ws_value *)item = (ws_value){copy_text(r, json_object_get(object, "name"), NULL), place_of(r, object),
                                   number_at(r, object, "registers")};
}

ITEM_READER(ws_scratch_array)
{
    const char *cause = copy_text(r, json_object_get(object, "cause"), "");
    ws_scratch_array *array = item;
    *array = (ws_scratch_array){copy_text(r, json_object_get(object, "name"), NULL), number_at(r, object, "bytes"),
                                WS_ARRAY_NOT_PROMOTED, place_of(r, object)};
    while (array->cause && strcmp(cause, array_cause_names[array->cause]) != 0)
        array->cause--;
}

ITEM_READER(ws_divergence)
{
    *(ws_divergence *)item = (ws_divergence){place_of(r, object), json_is_true(json_object_get(object, "is_loop"))};
}

static ws_pressure read_pressure(Reader *r, const json_t *object)
{
    ws_pressure pressure = {number_at(r, object, "peak"), number_at(r, object, "limit"), .place = place_of(r, object)};
    pressure.live = READ_LIST(r, object, "live", ws_value, &pressure.live_count);
    pressure.spilled = READ_LIST(r, object, "spilled", ws_value, &pressure.spilled_count);
    return pressure;
}

static void read_facts(Reader *r, const json_t *object)
{
    ws_explanation *facts = r->facts;
    const json_t *occupancy = json_object_get(object, "occupancy");
    facts->files = READ_LIST(r, object, "files", ws_source_file, &facts->file_count);
    facts->calls = READ_LIST(r, object, "calls", ws_call, &facts->call_count);
    facts->loops = READ_LIST(r, object, "loops", ws_loop, &facts->loop_count);
    facts->instructions = READ_LIST(r, object, "instructions", ws_instruction, &facts->instruction_count);
    facts->nestings = READ_LIST(r, object, "instructions", ws_nesting, &facts->instruction_count);
    facts->blocks = READ_LIST(r, object, "blocks", ws_block, &facts->block_count);
    facts->arrays = READ_LIST(r, object, "arrays", ws_scratch_array, &facts->array_count);
    facts->divergences = READ_LIST(r, object, "divergences", ws_divergence, &facts->divergence_count);
    facts->vgprs = read_pressure(r, json_object_get(object, "vgprs"));
    facts->sgprs = read_pressure(r, json_object_get(object, "sgprs"));
    facts->occupancy = (ws_occupancy){number_at(r, occupancy, "most_waves"), number_at(r, occupancy, "next_waves"),
                                      number_at(r, occupancy, "next_vgprs"), number_at(r, occupancy, "next_lds_bytes")};
    r->is_damaged |= !facts->instruction_count || !facts->block_count;
}

Explained explained_from_json(Arena *arena, const char *path, json_t *object)
{
    Reader r = {arena, ARENA_ZEROED(arena, ws_explanation, 1), false};
    read_facts(&r, object);
    ws_shader shader = {.entry = copy_text(&r, json_object_get(object, "entry"), ""),
                        .wave_size = number_at(&r, object, "wave"),
                        .explanation = r.facts};
    for (const Statistic *statistic = statistic_table; statistic < statistic_table + STATISTIC_COUNT; statistic++)
        set_statistic(statistic, &shader.statistics,
                      number_at(&r, json_object_get(object, "statistics"), statistic->key));
    Explained x = {arena,
                   path,
                   .target = "",
                   shader,
                   r.facts,
                   r.facts->files,
                   .compiler = copy_text(&r, json_object_get(object, "compiler"), "wavesmith"),
                   .is_bare = json_object_get(object, "compiler"),
                   .caveat = copy_text(&r, json_object_get(object, "caveat"), NULL)};
    json_decref(object);
    if (r.is_damaged)
        fail(arena, "%s is damaged", path);
    return x;
}

/* The longest has lines, if any has. */
bool load_explained(Arena *arena, const char *folder, const char *code, Explained *x)
{
    Strings paths = profile_files(arena, folder, format(arena, "%s.*.json", code));
    Bytes longest = {0};
    const char *path = NULL;
    for (uint32_t i = 0; i < paths.count; i++) {
        Bytes bytes = read_own_file(arena, paths.items[i]);
        path = bytes.size >= longest.size ? paths.items[i] : path;
        longest = bytes.size >= longest.size ? bytes : longest;
    }
    if (!path)
        return false;
    *x = explained_from_json(arena, path, json_loadb(longest.data, longest.size, 0, NULL));
    if (paths.count > 1 && has_lines(x))
        x->caveat =
            format(arena, "%s%sShaders of different sources came to this very code. The lines are of one of them.",
                   x->caveat ? x->caveat : "", x->caveat ? " " : "");
    return true;
}
