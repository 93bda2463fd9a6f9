/* Changed bytes seldom get past the index walk of a module. So these mutations keep its instructions whole. */
#include <string.h>

#include "fuzz/options.h"
#include "support/bits.h"

enum { HEADER_BYTES = 20, OP_TYPE_VOID = 19, OP_FUNCTION = 54 };

typedef struct Instruction {
    uint8_t *bytes;
    size_t size;
} Instruction;

/* A third of the time it is a mode or a decoration, and a third a type, constant or variable. They are few, and say
 * most about a stage. The size is 0 if there is none. */
static Instruction choose_instruction(uint8_t *module, size_t size, uint64_t *state)
{
    static const unsigned ends[] = {OP_TYPE_VOID, OP_FUNCTION, UINT16_MAX + 1};
    unsigned end = ends[roll(state, COUNT_OF(ends))];
    size_t starts[1 << 12], count = 0;
    uint16_t head[2]; /* the opcode, and the number of words */
    for (size_t at = HEADER_BYTES; at + sizeof head <= size && count < COUNT_OF(starts); at += (size_t)4 * head[1]) {
        memcpy(head, module + at, sizeof head);
        if (!head[1] || at + (size_t)4 * head[1] > size || head[0] == end)
            break;
        starts[count++] = at;
    }
    if (!count)
        return (Instruction){module, 0};
    uint8_t *chosen = module + starts[roll(state, count)];
    memcpy(head, chosen, sizeof head);
    return (Instruction){chosen, (size_t)4 * head[1]};
}

static void change_last_operand(Instruction instruction, uint64_t *state)
{
    uint8_t *last = instruction.bytes + instruction.size - sizeof(uint32_t);
    uint32_t value;
    memcpy(&value, last, sizeof value);
    if (one_in(state, 2))
        value = 1u << roll(state, one_in(state, 4) ? 32 : 11);
    value += (uint32_t)roll(state, 5) - 2;
    memcpy(last, &value, sizeof value);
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
    Instruction instruction = choose_instruction(module, module_size, &state);
    if (instruction.size && one_in(&state, 6))
        return remove_bytes(data, size, instruction.bytes, instruction.size);
    if (instruction.size > sizeof(uint32_t) && one_in(&state, 2))
        change_last_operand(instruction, &state);
    else
        copy_word(module, module_size, &state);
    return size;
}
