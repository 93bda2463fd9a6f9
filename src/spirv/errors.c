/* Error messages. Each starts with the instruction that it is about: its name, its result and its word offset. */
#include <stdarg.h>
#include <stdio.h>

#include "spirv/instructions.h"

enum { NAME_SIZE = 80 };

/* A line for each enumerant: kind, value and name. One string costs no relocations. */
static const char names[] =
#define NAME(kind, name, value) "\n" #kind " " #value " " #name
#include "spirv_names.def"
#undef NAME
    "\n";

/* NULL for one that is newer than the headers. */
static const char *find_name(const char *kind, uint32_t value, char name[NAME_SIZE])
{
    int length = snprintf(name, NAME_SIZE, "\n%s %u ", kind, value);
    const char *line = strstr(names, name);
    if (!line)
        return NULL;
    snprintf(name, NAME_SIZE, "%.*s", (int)strcspn(line + length, "\n"), line + length);
    return name;
}

static const char *opcode_name(uint32_t opcode, char name[NAME_SIZE])
{
    switch (opcode) {
#define INSTRUCTION(name, words, form, handler, variant, pointers) \
    case SpvOp##name: return #name;
#include "spirv/instructions.def"
#undef INSTRUCTION
    default: break;
    }
    if (!find_name("Op", opcode, name))
        snprintf(name, NAME_SIZE, "code %u", opcode);
    return name;
}

/* 0 if the instruction has none, or is cut short. */
static uint32_t result_id(const Reader *r, const uint32_t *words)
{
    Form form = spv_info(words)->form;
    bool is_typed = form == FORM_VALUE || form == FORM_CONSTANT || form == FORM_ANY_VALUE;
    uint32_t index = is_typed ? 2 : form == FORM_TYPE;
    return index && index < spv_length(words) && index < r->end - words ? words[index] : 0;
}

void spv_fail(Reader *r, ws_status status, const char *format, ...)
{
    char cause[ARENA_MESSAGE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    if (!r->at)
        arena_fail(r->arena, status, "%s", cause);

    char buffer[NAME_SIZE];
    const char *name = opcode_name(spv_opcode(r->at), buffer);
    uint32_t id = result_id(r, r->at);
    if (id)
        arena_fail(r->arena, status, "Op%s %%%u at word %td: %s", name, id, r->at - r->words, cause);
    arena_fail(r->arena, status, "Op%s at word %td: %s", name, r->at - r->words, cause);
}

void spv_refuse(Reader *r, const char *kind, uint32_t value)
{
    char name[NAME_SIZE];
    if (find_name(kind, value, name))
        spv_fail(r, WS_ERROR_UNSUPPORTED, "%s %s is not supported", kind, name);
    spv_fail(r, WS_ERROR_UNSUPPORTED, "%s %u is not supported", kind, value);
}

void spv_wrong_id(Reader *r, uint32_t id, const char *what)
{
    spv_invalid(r, "id %%%u is not %s", id, spv_id(r, id)->offset ? what : "defined");
}

void spv_wrong_shape(Reader *r, uint32_t id, Shape expected)
{
    static const char *const kinds[] = {"number", [TYPE_BOOL] = "boolean", [TYPE_INT] = "integer",
                                        [TYPE_FLOAT] = "float"};
    char width[16] = "", count[32] = "scalar or vector";
    if (expected.bits > 1)
        snprintf(width, sizeof width, "%u-bit ", expected.bits);
    if (expected.count)
        snprintf(count, sizeof count, expected.count == 1 ? "scalar" : "vector of %u", expected.count);
    spv_invalid(r, "id %%%u has the wrong type: expected %s%s %s", id, width, kinds[expected.kind], count);
}
