/* Source lines, names and calls. Whatever is malformed here is passed over, and no constant is built for it, so that a
 * module gives the same code with and without them.
 *
 * A line holds until the next, also into a block that states none. */
#include "spirv/debug.h"

#include <spirv/unified1/NonSemanticShaderDebugInfo100.h>
#include <stdlib.h>

#include "ir/source.h"
#include "spirv/memory.h"
#include "support/text.h"

#define DEBUG(name) NonSemanticShaderDebugInfo100Debug##name

enum { EXTENDED_SET = 3, EXTENDED_KIND, EXTENDED_OPERAND };
enum { SOURCE_FILE = 3, SOURCE_TEXT, GLOBAL_VARIABLE_OPERAND = 7 };
enum { INLINED_SCOPE = 1, FUNCTION_SOURCE = 2, BLOCK_PARENT = 3 }; /* among the operands */
enum { DEEPEST_SCOPE = 64 };

/* Text past this line is not kept. */
enum { LAST_LINE = 1 << 20 };

typedef VECTOR(const char *) Lines;

typedef struct DebugId {
    const char *name;  /* of a variable or value; or the text of an OpString, once it is read */
    uint32_t file;     /* of an OpString or DebugSource, from 1 */
    uint32_t call;     /* of a DebugInlinedAt: the latest that was made of it */
    uint32_t within;   /* and the OpFunctionCall's that it lay in */
    bool is_debug_set; /* an import of NonSemantic.Shader.DebugInfo */
} DebugId;

struct Debug {
    DebugId *ids;
    VECTOR(Lines) lines; /* by file */
    Text text;           /* of the source that is being collected */
    uint32_t text_file;
    uint32_t frame_call; /* of the function that is being read */
    uint32_t call;       /* the same, or one that was inlined in that before we saw it */
};

/* ---- Operands. Each gives 0 or NULL for one that is missing or of the wrong kind ---- */

static uint32_t id_at(const Reader *r, const uint32_t *words, uint32_t index)
{
    return words && index < spv_length(words) && words[index] < r->module.bound ? words[index] : 0;
}

static const uint32_t *defined_by(const Reader *r, uint32_t id, SpvOp opcode)
{
    const uint32_t *words = r->module.words + r->module.ids[id].offset;
    return r->module.ids[id].offset && spv_opcode(words) == opcode ? words : NULL;
}

static const char *literal_at(Reader *r, const uint32_t *words, uint32_t index)
{
    if (!words || index >= spv_length(words))
        return NULL;
    size_t size = 4 * (size_t)(spv_length(words) - index);
    char *text = ARENA_ZEROED(r->arena, char, size + 1);
    for (size_t i = 0; i < size; i++)
        text[i] = (char)(words[index + i / 4] >> i % 4 * 8);
    return *text ? text : NULL;
}

static const char *string_at(Reader *r, const uint32_t *words, uint32_t index)
{
    uint32_t id = id_at(r, words, index);
    const uint32_t *string = defined_by(r, id, SpvOpString);
    if (string && !r->debug->ids[id].name)
        r->debug->ids[id].name = literal_at(r, string, 2);
    return string ? r->debug->ids[id].name : NULL;
}

static uint32_t constant_at(const Reader *r, const uint32_t *words, uint32_t index)
{
    const uint32_t *constant = defined_by(r, id_at(r, words, index), SpvOpConstant);
    return constant && spv_length(constant) > 3 ? constant[3] : 0;
}

static uint32_t debug_kind(const Reader *r, const uint32_t *words)
{
    bool is_extended = spv_info(words)->handler == spv_extended;
    return is_extended && r->debug->ids[id_at(r, words, EXTENDED_SET)].is_debug_set ? words[EXTENDED_KIND] : 0;
}

/* ---- Files, which are numbered from 1 here ---- */

static uint32_t file_named(Reader *r, const char *name)
{
    IrSource *source = r->shader->source;
    spv_spend(r, source->files.count);
    for (uint32_t i = 0; i < source->files.count; i++)
        if (strcmp(source->files.items[i].name, name) == 0)
            return i + 1;
    VECTOR_PUSH(r->arena, source->files, (ws_source_file){.name = name});
    VECTOR_PUSH(r->arena, r->debug->lines, (Lines){0});
    return source->files.count;
}

static uint32_t file_at(Reader *r, const uint32_t *words, uint32_t index)
{
    DebugId *entry = &r->debug->ids[id_at(r, words, index)];
    if (!entry->file && defined_by(r, id_at(r, words, index), SpvOpString)) {
        const char *name = string_at(r, words, index);
        entry->file = file_named(r, name ? name : "");
    }
    return entry->file;
}

static void keep_line(Reader *r, uint32_t file, uint32_t number, const char *text)
{
    if (!number || number > LAST_LINE)
        return;
    Lines *lines = &r->debug->lines.items[file - 1];
    while (lines->count < number)
        VECTOR_PUSH(r->arena, *lines, NULL);
    lines->items[number - 1] = text;
    ws_source_file *kept = &r->shader->source->files.items[file - 1];
    *kept = (ws_source_file){kept->name, lines->items, lines->count};
}

/* Whether the line is `#line N` or `#line N "file"`, which says where the next one is from. */
static bool follow_directive(Reader *r, char *line, uint32_t *file, uint32_t *number)
{
    line += strspn(line, " \t");
    if (*line != '#')
        return false;
    line += 1 + strspn(line + 1, " \t");
    if (strncmp(line, "line", 4) != 0)
        return false;
    char *rest;
    unsigned long next = strtoul(line + 4, &rest, 10);
    if (rest == line + 4)
        return false;
    *number = (uint32_t)MIN(next, LAST_LINE + 1);
    rest += strspn(rest, " \t");
    if (*rest == '"') {
        rest[1 + strcspn(rest + 1, "\"")] = '\0';
        *file = file_named(r, rest + 1);
    }
    return true;
}

/* Cuts the collected text into lines. glslang may put remarks of its own before a `#line 1`. */
static void end_text(Reader *r)
{
    static const char preamble[] = "// OpModuleProcessed ";
    Debug *debug = r->debug;
    uint32_t file = debug->text_file, number = 1;
    for (char *line = debug->text.chars, *next; file && line && *line; line = next) {
        char *end = line + strcspn(line, "\r\n");
        next = end + (end[0] == '\r' && end[1] == '\n' ? 2 : *end != '\0');
        *end = '\0';
        if (!follow_directive(r, line, &file, &number) && strncmp(line, preamble, strlen(preamble)) != 0)
            keep_line(r, file, number++, line);
    }
    debug->text = (Text){.arena = r->arena};
}

static void add_text(Reader *r, const char *text)
{
    if (text)
        text_printf(&r->debug->text, "%s", text);
}

static void begin_text(Reader *r, uint32_t file, const char *text)
{
    end_text(r);
    r->debug->text_file = file;
    add_text(r, text);
}

/* ---- Before the build walk ---- */

static void set_name(Reader *r, uint32_t id, const char *name)
{
    /* glslang passes each argument through a variable of this name. */
    if (id && name && strcmp(name, "param") != 0 && !defined_by(r, id, SpvOpString))
        r->debug->ids[id].name = name;
}

/* Of the DebugLocalVariable that is the first operand. */
static const char *local_name(Reader *r, const uint32_t *words)
{
    return string_at(r, defined_by(r, id_at(r, words, EXTENDED_OPERAND), SpvOpExtInst), EXTENDED_OPERAND);
}

static void index_extended(Reader *r, const uint32_t *words)
{
    switch (debug_kind(r, words)) {
    case DEBUG(Source):
        r->debug->ids[words[2]].file = file_at(r, words, EXTENDED_OPERAND);
        begin_text(r, r->debug->ids[words[2]].file, string_at(r, words, EXTENDED_OPERAND + 1));
        break;
    case DEBUG(SourceContinued): add_text(r, string_at(r, words, EXTENDED_OPERAND)); break;
    case DEBUG(Declare): set_name(r, id_at(r, words, EXTENDED_OPERAND + 1), local_name(r, words)); break;
    case DEBUG(GlobalVariable):
        set_name(r, id_at(r, words, EXTENDED_OPERAND + GLOBAL_VARIABLE_OPERAND), string_at(r, words, EXTENDED_OPERAND));
        break;
    default: break;
    }
}

void spv_begin_debug(Reader *r)
{
    enum { HEADER_WORDS = 5 };
    static const char debug_set[] = "NonSemantic.Shader.DebugInfo."; /* versions after 100 only add to it */
    r->shader->source = ir_new_source(r->arena);
    r->b.location = IR_NOWHERE;
    r->debug = ARENA_ARRAY(r->arena, Debug, 1);
    *r->debug = (Debug){.ids = ARENA_ZEROED(r->arena, DebugId, r->module.bound), .text = {.arena = r->arena}};
    for (const uint32_t *words = r->module.words + HEADER_WORDS; words < r->module.end; words += spv_length(words)) {
        switch (spv_opcode(words)) {
        case SpvOpExtInstImport:
            r->debug->ids[words[1]].is_debug_set = !strncmp(spv_string(r, words, 2), debug_set, strlen(debug_set));
            break;
        case SpvOpSource: {
            uint32_t file = file_at(r, words, SOURCE_FILE);
            begin_text(r, file, literal_at(r, words, SOURCE_TEXT));
            break;
        }
        case SpvOpSourceContinued: add_text(r, literal_at(r, words, 1)); break;
        case SpvOpName: set_name(r, id_at(r, words, 1), literal_at(r, words, 2)); break;
        default: index_extended(r, words);
        }
    }
    end_text(r);
}

/* ---- During it ---- */

static void move_to(Reader *r, uint32_t file, uint32_t line)
{
    ws_place place = file && line ? (ws_place){file - 1, line} : (ws_place){0};
    uint32_t call = r->debug->call;
    r->b.location = place.line || call ? ir_new_location(r->arena, r->shader->source, place, call) : IR_NOWHERE;
}

static ws_place current_place(const Reader *r)
{
    return r->shader->source->locations.items[r->b.location].place;
}

static void move_into(Reader *r, uint32_t call)
{
    r->debug->call = call;
    move_to(r, current_place(r).file + 1, current_place(r).line);
}

static uint32_t add_call(Reader *r, ws_call call)
{
    /* glslang appends the types of the parameters. */
    size_t length = call.name ? strcspn(call.name, "(") : 0;
    call.name = length ? memcpy(arena_zeroed(r->arena, length + 1), call.name, length) : NULL;
    VECTOR_PUSH(r->arena, r->shader->source->calls, call);
    return r->shader->source->calls.count;
}

static const uint32_t *debug_operand(const Reader *r, const uint32_t *words, uint32_t operand, uint32_t kind)
{
    const uint32_t *found = defined_by(r, id_at(r, words, EXTENDED_OPERAND + operand), SpvOpExtInst);
    return found && debug_kind(r, found) == kind ? found : NULL;
}

/* The DebugFunction around the scope that an operand names. */
static const uint32_t *function_around(const Reader *r, const uint32_t *words, uint32_t operand)
{
    for (unsigned depth = 0; depth < DEEPEST_SCOPE && debug_operand(r, words, operand, DEBUG(LexicalBlock)); depth++) {
        words = debug_operand(r, words, operand, DEBUG(LexicalBlock));
        operand = BLOCK_PARENT;
    }
    return debug_operand(r, words, operand, DEBUG(Function));
}

/* The call that an optimiser has inlined. The operand is a scope in the callee, and the next one says where. */
static uint32_t inlined_call(Reader *r, const uint32_t *words, uint32_t operand, unsigned depth)
{
    const uint32_t *site = debug_operand(r, words, operand + 1, DEBUG(InlinedAt));
    if (!site || depth == DEEPEST_SCOPE)
        return r->debug->frame_call;
    DebugId *known = &r->debug->ids[site[2]];
    if (!known->call || known->within != r->debug->frame_call) {
        uint32_t file = file_at(r, function_around(r, site, INLINED_SCOPE), EXTENDED_OPERAND + FUNCTION_SOURCE);
        ws_place place = file ? (ws_place){file - 1, constant_at(r, site, EXTENDED_OPERAND)} : (ws_place){0};
        const char *name = string_at(r, function_around(r, words, operand), EXTENDED_OPERAND);
        known->call = add_call(r, (ws_call){name, place, inlined_call(r, site, INLINED_SCOPE, depth + 1)});
        known->within = r->debug->frame_call;
    }
    return known->call;
}

static void follow_line(Reader *r, const uint32_t *words)
{
    uint32_t kind = debug_kind(r, words);
    if (spv_opcode(words) == SpvOpLine)
        move_to(r, file_at(r, words, 1), words[2]);
    else if (kind == DEBUG(Line))
        move_to(r, file_at(r, words, EXTENDED_OPERAND), constant_at(r, words, EXTENDED_OPERAND + 1));
    else if (spv_opcode(words) == SpvOpNoLine || kind == DEBUG(NoLine))
        move_to(r, 0, 0);
    else if (kind == DEBUG(Scope) || kind == DEBUG(NoScope))
        move_into(r, inlined_call(r, words, 0, 0));
}

/* A call that the author did not write. Translators of OpenCL C and HLSL put an entry point around the function of
 * that name, and the command puts functions around some built-in ones. */
static bool is_wrapped(Reader *r, const char *name)
{
    const char *entry = spv_string(r, r->entry, 3);
    name += *name == '@';
    size_t length = strcspn(name, "(");
    return (length == strlen(entry) && !memcmp(name, entry, length)) || strstr(name, "__wavesmith_");
}

static void read_call(Reader *r, Instruction in)
{
    Debug *debug = r->debug;
    uint32_t frame_call = debug->frame_call, call = debug->call;
    const char *name = debug->ids[id_at(r, in.words, 3)].name;
    debug->frame_call = name && is_wrapped(r, name) ? call : add_call(r, (ws_call){name, current_place(r), call});
    move_into(r, debug->frame_call);
    spv_read(r, in, spv_call);
    debug->frame_call = frame_call;
    debug->call = call;
}

/* A stage's inputs are fetched before any line, so they also take the line that first names them. */
static void name_parts(Reader *r, uint32_t id, const char *name)
{
    const Id *entry = &r->module.ids[id];
    if (!name || entry->kind != ID_VALUE || !spv_is_live(r, entry))
        return;
    for (uint32_t i = 0; i < entry->type->parts; i++) {
        ir_place_value(&r->b.program, entry->parts[i], r->shader->source->locations.items[r->b.location]);
        ir_name_value(&r->b.program, entry->parts[i], name);
    }
}

/* A value that goes into or comes out of a private variable is called by the name that the code there uses. */
static void name_after_variable(Reader *r, uint32_t value, uint32_t pointer_id)
{
    const Id *entry = &r->module.ids[pointer_id];
    if (entry->kind != ID_POINTER || (entry->pointer->space != SPACE_PROMOTED && entry->pointer->space != SPACE_LOCAL))
        return;
    const char *name = r->debug->ids[r->module.variables.items[entry->root].id].name;
    name_parts(r, value, name);
    if (entry->pointer->space == SPACE_LOCAL)
        ir_name_value(&r->b.program, entry->pointer->base, name);
}

void spv_read_with_debug(Reader *r, Instruction in)
{
    const uint32_t *words = in.words;
    const InstructionInfo *info = spv_info(words);
    follow_line(r, words);
    uint32_t location = r->b.location;
    if (info->handler == spv_call)
        read_call(r, in);
    else
        spv_read(r, in, info->handler);
    r->b.location = location; /* a call has moved it */

    if (spv_opcode(words) == SpvOpStore)
        name_after_variable(r, id_at(r, words, 2), words[1]);
    else if (spv_opcode(words) == SpvOpLoad)
        name_after_variable(r, words[2], words[3]);
    if (debug_kind(r, words) == DEBUG(Value))
        name_parts(r, id_at(r, words, EXTENDED_OPERAND + 1), local_name(r, words));
    else if (info->form == FORM_VALUE || info->form == FORM_ANY_VALUE)
        name_parts(r, words[2], r->debug->ids[words[2]].name);
}

void spv_enter_loop_line(Reader *r, const Block *header)
{
    for (const uint32_t *words = header->label; words < header->merge; words += spv_length(words))
        follow_line(r, words);
}
