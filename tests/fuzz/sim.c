/* Fuzzes the simulator with code objects. Wrong code must end in a reported fault, and touch only mapped memory. */
#include "fuzz/execute.h"
#include "fuzz/fuzz.h"
#include "object/object.h"
#include "support/bits.h"

enum { LONGEST_INSTRUCTION = 12, PAGE = 4096 };

typedef struct Extent {
    size_t offset, size;
} Extent;

static Extent search_code(Arena *arena, const uint8_t *data, size_t size)
{
    if (setjmp(arena->on_failure))
        return (Extent){0};
    CodeObject object = object_read(arena, data, size);
    for (size_t offset = object.text_address % PAGE; offset + object.text_bytes <= size; offset += PAGE)
        if (memcmp(data + offset, object.image + object.text_address, object.text_bytes) == 0)
            return (Extent){offset, object.text_bytes};
    return (Extent){0};
}

/* Where the code lies in the file. It is empty if the file does not load. */
static Extent find_code(const uint8_t *data, size_t size)
{
    Arena arena;
    arena_init(&arena, LITTLE_MEMORY);
    Extent code = search_code(&arena, data, size);
    arena_destroy(&arena);
    return code;
}

/* Most of a file is zeros that nothing reads, so this keeps near the other bytes. */
static void mutate_description(uint8_t *data, size_t size, uint64_t *state)
{
    size_t start = roll(state, size);
    for (unsigned attempt = 0; attempt < 16 && !data[start]; attempt++)
        start = roll(state, size);
    size_t length = MIN(size - start, 8);
    LLVMFuzzerMutate(data + start, length, length);
}

/* Our notes say how a stage is launched, and the last of them holds its registers. */
static bool mutate_note(uint8_t *file, size_t size, uint64_t *state)
{
    enum { USUAL_NOTE_BYTES = 512 };
    uint8_t *note = NULL;
    for (uint8_t *at = file; (at = memmem(at, size - (size_t)(at - file), WS_NOTE_NAME, sizeof WS_NOTE_NAME)); at++)
        note = at;
    if (!note)
        return false;
    uint8_t *victim = note + roll(state, MIN(size - (size_t)(note - file), USUAL_NOTE_BYTES));
    *victim ^= (uint8_t)(1 << roll(state, 8));
    return true;
}

/* Half of the time this flips bits of one instruction. A copy of it at the start is sure to run before any fault. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    uint64_t state = seed;
    if (size <= CHOICE_BYTE)
        return LLVMFuzzerMutate(data, size, max_size);
    if (one_in(&state, 16))
        data[CHOICE_BYTE] = (uint8_t)roll(&state, 256);
    Files files = split_input(data, size);
    size_t chosen = roll(&state, files.count);
    uint8_t *file = data + (files.items[chosen].bytes - data);
    Extent text = find_code(file, files.items[chosen].size);
    if (text.size <= LONGEST_INSTRUCTION || one_in(&state, 2)) {
        if (one_in(&state, 3) || !mutate_note(file, files.items[chosen].size, &state))
            mutate_description(data, size, &state);
        return size;
    }
    uint8_t *code = file + text.offset;
    uint8_t *victim = code + (roll(&state, text.size - LONGEST_INSTRUCTION) & ~(size_t)3);
    if (roll(&state, 2))
        victim = roll(&state, 2) ? code : memmove(code, victim, LONGEST_INSTRUCTION);
    for (size_t flips = 1 + roll(&state, 3); flips; flips--) {
        size_t bit = roll(&state, 64);
        victim[bit / 8] ^= (uint8_t)(1 << bit % 8);
    }
    return size;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Files files = split_input(data, size);
    for (size_t i = 0; i < files.count; i++)
        if (!find_code(files.items[i].bytes, files.items[i].size).size)
            return 0;
    sim_result result;
    require(execute_object(data, size, &result) || result.fault.message[0], "a failure has no message");
    return 0;
}
