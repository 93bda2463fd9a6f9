/* Changed bytes seldom get past the index walk of a module. So these mutations keep its instructions whole. */
#include <string.h>

#include "fuzz/options.h"
#include "support/bits.h"

enum { HEADER_BYTES = 20, OP_TYPE_VOID = 19, OP_FUNCTION = 54, NO_OPCODE = 1 << 16, MOST_INSTRUCTIONS = 1 << 12 };
enum { TYPE_WORD = 1, RESULT_WORD = 2 }; /* of an instruction that has both */

typedef struct Instructions {
    uint8_t *starts[MOST_INSTRUCTIONS];
    size_t count;
} Instructions;

static uint32_t word_of(const uint8_t *instruction, size_t index)
{
    uint32_t word;
    memcpy(&word, instruction + index * sizeof word, sizeof word);
    return word;
}

static void set_word(uint8_t *instruction, size_t index, uint32_t word)
{
    memcpy(instruction + index * sizeof word, &word, sizeof word);
}

static size_t length_of(const uint8_t *instruction)
{
    return word_of(instruction, 0) >> 16;
}

/* Those before the first with the opcode `end`. */
static void list_instructions(uint8_t *module, size_t size, uint32_t end, Instructions *list)
{
    list->count = 0;
    for (size_t at = HEADER_BYTES, bytes; at + 4 <= size && list->count < MOST_INSTRUCTIONS; at += bytes) {
        bytes = 4 * length_of(module + at);
        if (!bytes || at + bytes > size || (uint16_t)word_of(module + at, 0) == end)
            break;
        list->starts[list->count++] = module + at;
    }
}

/* By a little, or to near a power of two. */
static void change_last_operand(uint8_t *instruction, uint64_t *state)
{
    size_t last = length_of(instruction) - 1;
    uint32_t value = one_in(state, 2) ? word_of(instruction, last) : 1u << roll(state, one_in(state, 4) ? 32 : 11);
    set_word(instruction, last, value + (uint32_t)roll(state, 5) - 2);
}

/* Makes the last instruction use another value of the same type, which often leaves the module valid. */
static bool change_value(const Instructions *list, uint64_t *state)
{
    uint8_t *user = list->starts[list->count - 1];
    size_t operand = 1 + roll(state, length_of(user) - 1);
    uint32_t type = 0, candidates = 0, id = word_of(user, operand);
    for (size_t i = 0; i + 1 < list->count; i++)
        if (length_of(list->starts[i]) > RESULT_WORD && word_of(list->starts[i], RESULT_WORD) == id)
            type = word_of(list->starts[i], TYPE_WORD);
    for (size_t i = list->count - 1; type && i-- && candidates < 8;)
        if (length_of(list->starts[i]) > RESULT_WORD && word_of(list->starts[i], TYPE_WORD) == type &&
            one_in(state, ++candidates))
            set_word(user, operand, word_of(list->starts[i], RESULT_WORD));
    return word_of(user, operand) != id;
}

/* Copies an operand, or an opcode, over another. */
static void copy_word(uint8_t *module, size_t size, uint64_t *state)
{
    size_t words = (size - HEADER_BYTES) / 4;
    for (unsigned attempt = 0; attempt < 64; attempt++) {
        uint8_t *to = module + HEADER_BYTES + 4 * roll(state, words);
        const uint8_t *from = module + HEADER_BYTES + 4 * roll(state, words);
        if (memcmp(to + 2, from + 2, 2) == 0) { /* the same word count, or both small */
            memmove(to, from, 2);
            to[0] += one_in(state, 4);
            return;
        }
    }
}

static size_t remove_bytes(uint8_t *data, size_t size, uint8_t *first, size_t count)
{
    memmove(first, first + count, size - (size_t)(first - data) - count);
    return size - count;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    uint64_t state = seed;
    Files files = split_input(data, size);
    size_t chosen = roll(&state, files.count), module_size = files.items[chosen].size;
    uint8_t *module = data + (files.items[chosen].bytes - data);
    if (module_size < HEADER_BYTES + 4 || one_in(&state, 16))
        return LLVMFuzzerMutate(data, size, max_size);
    if (one_in(&state, 4)) {
        memcpy(data + GENERATOR_BYTE, &seed, sizeof seed);
        return size;
    }
    if (files.count > 1 && chosen && one_in(&state, 32))
        return remove_bytes(data, size, module, module_size);
    /* Modes and decorations, and then types and constants, are few, and say most about a stage. */
    static const uint32_t ends[] = {OP_TYPE_VOID, OP_FUNCTION, NO_OPCODE, NO_OPCODE};
    static Instructions list;
    uint32_t end = ends[roll(&state, COUNT_OF(ends))];
    list_instructions(module, module_size, end, &list);
    if (!list.count || one_in(&state, 4)) {
        copy_word(module, module_size, &state);
        return size;
    }
    list.count = 1 + roll(&state, list.count);
    uint8_t *victim = list.starts[list.count - 1];
    if (length_of(victim) == 1 || one_in(&state, 8))
        return remove_bytes(data, size, victim, 4 * length_of(victim));
    if (end != NO_OPCODE || !change_value(&list, &state))
        change_last_operand(victim, &state);
    return size;
}
