/* The index walk: one pass over the words that checks the module's outline and notes where everything is.
 *
 * After it, each instruction has the words that its row promises, each id has one definition inside the bound, and each
 * block ends in a terminator. Operands are not checked until their instruction is read. */
#include "spirv/instructions.h"
#include "spirv/memory.h"

enum { HEADER_WORDS = 5, HEADER_VERSION = 1, HEADER_BOUND = 3, NEWEST_VERSION = 0x10600 };

typedef struct Position {
    Function *function; /* that is open, or NULL */
    Block *block;
    bool seen_function, seen_memory_model;
} Position;

/* Leaves the words aligned and in the host's byte order. */
static void load_words(Reader *r, const void *bytes, size_t size)
{
    uint32_t magic = 0;
    if (size >= sizeof magic)
        memcpy(&magic, bytes, sizeof magic);
    bool swapped = magic == __builtin_bswap32(SpvMagicNumber);
    if (magic != SpvMagicNumber && !swapped)
        spv_invalid(r, "not a SPIR-V module: %s", size ? "it does not start with the magic number" : "it is empty");
    size_t count = size / 4;
    if (size % 4 || count < HEADER_WORDS)
        spv_invalid(r, "the module is truncated: it has %zu bytes", size);
    if (count > LIMIT_MODULE_WORDS)
        spv_past_limit(r, "the module is larger than %d words", LIMIT_MODULE_WORDS);

    if (swapped || (uintptr_t)bytes % 4) {
        uint32_t *copy = memcpy(ARENA_ARRAY(r->arena, uint32_t, count), bytes, size);
        for (size_t i = 0; swapped && i < count; i++)
            copy[i] = __builtin_bswap32(copy[i]);
        bytes = copy;
    }
    r->module.words = bytes;
    r->module.end = r->module.words + count;
}

static void read_header(Reader *r)
{
    uint32_t version = r->module.words[HEADER_VERSION];
    if (version < 0x10000 || version > NEWEST_VERSION)
        spv_fail(r, WS_ERROR_UNSUPPORTED, "SPIR-V %u.%u is not supported", version >> 16, version >> 8 & 0xFF);
    r->module.bound = r->module.words[HEADER_BOUND];
    if (r->module.bound > LIMIT_ID_BOUND)
        spv_past_limit(r, "the id bound of %u is past the limit of %d", r->module.bound, LIMIT_ID_BOUND);
    r->module.ids = ARENA_ZEROED(r->arena, Id, r->module.bound);
}

const char *spv_string(Reader *r, const uint32_t *instruction, uint32_t index)
{
    uint32_t size = 4 * (spv_length(instruction) - index);
    char *text = ARENA_ARRAY(r->arena, char, size);
    for (uint32_t i = 0; i < size; i++) {
        uint8_t byte = instruction[index + i / 4] >> i % 4 * 8;
        text[i] = (char)(byte && (byte < ' ' || byte == 0x7F) ? '?' : byte);
        if (!byte)
            return text;
    }
    spv_invalid(r, "a string is not terminated");
}

void spv_index_entry_point(Reader *r, Instruction in)
{
    VECTOR_PUSH(r->arena, r->module.entry_points, in.words);
}

void spv_index_execution_mode(Reader *r, Instruction in)
{
    VECTOR_PUSH(r->arena, r->module.execution_modes, in.words);
}

static inline Id *declare(Reader *r, uint32_t id, IdKind kind)
{
    Id *entry = spv_id(r, id);
    if (entry->offset || !id)
        spv_invalid(r, id ? "id %%%u is defined twice" : "%%%u is not an id", id);
    entry->offset = r->at - r->module.words;
    entry->kind = kind;
    return entry;
}

/* ---- Functions and blocks ---- */

static void begin_function(Reader *r, Position *position, Instruction in)
{
    if (position->function)
        spv_invalid(r, "the function before it has no end");
    Function *function = ARENA_ARRAY(r->arena, Function, 1);
    *function = (Function){
        .definition = in.words,
        .first_block = r->module.blocks.count,
        .first_parameter = r->module.variables.count,
        .first_use = r->module.uses.count,
    };
    declare(r, in.words[2], ID_FUNCTION)->function = function;
    position->function = function;
    position->seen_function = true;
}

static void index_outline(Reader *r, Position *position, Instruction in)
{
    Function *function = position->function;
    if (spv_opcode(in.words) == SpvOpFunction) {
        begin_function(r, position, in);
        return;
    }
    if (!function)
        spv_invalid(r, "it is outside any function");
    if (position->block)
        spv_invalid(r, "block %%%u has no terminator", spv_block_id(position->block));

    if (spv_opcode(in.words) == SpvOpLabel) {
        Id *label = declare(r, in.words[1], ID_LABEL);
        uint32_t first_way_in = label->block;
        label->block = r->module.blocks.count;
        position->block = VECTOR_APPEND(r->arena, r->module.blocks);
        *position->block = (Block){.label = in.words, .function = function, .first_use = r->module.uses.count};
        if (!function->block_count++ || function->has_variables)
            spv_enter_block(r, first_way_in);
    } else if (spv_opcode(in.words) == SpvOpFunctionParameter) {
        if (function->block_count)
            spv_invalid(r, "it follows a block");
        declare(r, in.words[2], ID_UNREAD);
        spv_add_variable(r, in.words[2], SpvStorageClassMax, 0);
        function->parameter_count++;
    } else {
        function->end_use = r->module.uses.count;
        function->words = in.words - function->definition;
        function->may_have_tails = !r->kernel && function->block_count && spv_may_have_tails(r, function);
        position->function = NULL;
    }
}

static void check_return(Reader *r, const Function *function, bool has_value)
{
    bool is_void = spv_opcode(spv_definition(r, function->definition[1])) == SpvOpTypeVoid;
    if (is_void == has_value)
        spv_invalid(r, "function %%%u returns %s", function->definition[2], is_void ? "void" : "a value");
}

static void index_control(Reader *r, Position *position, Instruction in)
{
    Block *block = position->block;
    uint32_t opcode = spv_opcode(in.words);
    if (opcode == SpvOpSelectionMerge || opcode == SpvOpLoopMerge) {
        if (block->merge)
            spv_invalid(r, "its block has a merge instruction already");
        block->merge = in.words;
        return;
    }
    if (opcode == SpvOpReturn || opcode == SpvOpReturnValue)
        check_return(r, position->function, opcode == SpvOpReturnValue);
    if (position->function->has_variables)
        spv_note_edges(r, position->function, in.words);
    block->terminator = in.words;
    block->end_use = r->module.uses.count;
    position->block = NULL;
}

static inline void index_in_block(Reader *r, Position *position, Instruction in, const InstructionInfo *info)
{
    Form form = info->form;
    if (form == FORM_VALUE || form == FORM_ANY_VALUE)
        declare(r, in.words[2], spv_opcode(in.words) == SpvOpUndef ? ID_UNREAD_CONSTANT : ID_UNREAD);
    if (info->pointers) {
        spv_note_pointers(r, in, info->pointers, position->function);
        if (spv_opcode(in.words) == SpvOpPhi)
            position->block->last_phi = in.words;
    }
    if (form == FORM_CONTROL)
        index_control(r, position, in);
    else if (form == FORM_OUTLINE)
        index_outline(r, position, in);
    else if (form >= FORM_TYPE && form <= FORM_HEADER_ID)
        spv_invalid(r, "it is inside a function");
}

/* ---- Tests for NaN and infinity ---- */

/* Front ends load a variable anew for each mention. */
static uint32_t variable_or_value(Reader *r, uint32_t id)
{
    const uint32_t *definition = r->module.words + spv_id(r, id)->offset;
    return definition != r->module.words && spv_opcode(definition) == SpvOpLoad ? definition[3] : id;
}

static bool is_float_test(Reader *r, Instruction in)
{
    uint32_t opcode = spv_opcode(in.words);
    if (opcode == SpvOpFOrdEqual || opcode == SpvOpFUnordNotEqual)
        return variable_or_value(r, in.words[3]) == variable_or_value(r, in.words[4]);
    return opcode == SpvOpIsNan || opcode == SpvOpIsInf;
}

/* ---- Outside blocks ---- */

static void index_global_value(Reader *r, Position *position, Instruction in)
{
    uint32_t opcode = spv_opcode(in.words);
    declare(r, in.words[2], opcode == SpvOpUndef ? ID_UNREAD_CONSTANT : ID_UNREAD);
    if (spv_declares_variable(in.words)) {
        if (position->seen_function)
            spv_invalid(r, "it follows the first function, but is in no block");
        spv_note_pointers(r, in, POINTERS_DECLARED, NULL);
    } else if (opcode != SpvOpUndef) {
        const Id *set = spv_id(r, in.words[3]);
        if (set->kind != ID_INSTRUCTION_SET || set->set != SET_NON_SEMANTIC)
            spv_invalid(r, "it is outside any block");
    }
}

static inline void index_outside_block(Reader *r, Position *position, Instruction in, const InstructionInfo *info)
{
    switch (info->form) {
    case FORM_TYPE: declare(r, in.words[1], ID_UNREAD); break;
    case FORM_CONSTANT: declare(r, in.words[2], ID_UNREAD_CONSTANT); break;
    case FORM_HEADER_ID: declare(r, in.words[1], ID_UNREAD); /* fall through */
    case FORM_HEADER:
        position->seen_memory_model |= spv_opcode(in.words) == SpvOpMemoryModel;
        info->handler(r, in);
        break;
    case FORM_NOTE: break;
    case FORM_ANY_VALUE: index_global_value(r, position, in); break;
    case FORM_OUTLINE: index_outline(r, position, in); break;
    case FORM_UNKNOWN: spv_unsupported(r, in); break;
    default: spv_invalid(r, "it is outside any block");
    }
}

void spv_index_entry_points(Reader *r, const void *bytes, size_t size)
{
    load_words(r, bytes, size);
    read_header(r);
    for (r->at = r->module.words + HEADER_WORDS; r->at < r->module.end && spv_opcode(r->at) != SpvOpFunction;) {
        uint32_t length = spv_length(r->at);
        if (!length || length > r->module.end - r->at)
            spv_invalid(r, "its length of %u words is wrong", length);
        if (spv_opcode(r->at) == SpvOpEntryPoint)
            VECTOR_PUSH(r->arena, r->module.entry_points, r->at);
        r->at += length;
    }
    r->at = NULL; /* it may be past the end, and an error would name it */
}

void spv_index_module(Reader *r, const void *bytes, size_t size)
{
    load_words(r, bytes, size);
    read_header(r);
    VECTOR_RESERVE(r->arena, r->module.decorations, 128);
    VECTOR_RESERVE(r->arena, r->module.blocks, MIN(size / 128, 1024));
    VECTOR_PUSH(r->arena, r->module.decorations, (Decoration){0});
    spv_init_usage(r);

    Position position = {0};
    Instruction in = {.words = r->module.words + HEADER_WORDS};
    for (size_t left = (size_t)(r->module.end - in.words); left; left -= in.count, in.words += in.count) {
        const InstructionInfo *info = spv_info(in.words);
        uint32_t opcode = spv_opcode(in.words);
        in.count = spv_length(in.words);
        r->at = in.words;
        if (in.count < info->min_words)
            spv_invalid(r, "it has %u words, and needs %u", in.count, info->min_words);
        if (in.count > left)
            spv_invalid(r, "the module is truncated: it ends inside this instruction");
        if (!position.block) {
            index_outside_block(r, &position, (Instruction){in.words, in.count, info->variant}, info);
        } else if (info->form != FORM_VALUE || info->pointers) {
            index_in_block(r, &position, (Instruction){in.words, in.count, info->variant}, info);
        } else { /* most instructions */
            if (opcode >= SpvOpIsNan && opcode <= SpvOpFUnordNotEqual)
                r->module.has_float_test |= is_float_test(r, in);
            declare(r, in.words[2], ID_UNREAD);
        }
    }
    r->at = NULL;
    if (position.function)
        spv_invalid(r, "the module is truncated: function %%%u has no end", position.function->definition[2]);
    if (!position.seen_memory_model)
        spv_invalid(r, "the module has no OpMemoryModel");
}
