/* Fuzzes the simulator with code objects. Wrong code must end in a reported fault, and touch only mapped memory. */
#include "fuzz/execute.h"
#include "fuzz/fuzz.h"
#include "object/object.h"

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

/* Mostly this flips bits of one instruction. A copy of it at the start is sure to run before any fault. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    uint64_t state = seed;
    Extent text = find_code(data, size);
    if (text.size <= LONGEST_INSTRUCTION || roll(&state, 4) == 0) {
        size_t start = size ? roll(&state, size) : 0, length = size - start < 64 ? size - start : 64;
        if (!length)
            return LLVMFuzzerMutate(data, size, max_size);
        LLVMFuzzerMutate(data + start, length, length);
        return size;
    }
    uint8_t *code = data + text.offset;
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
    if (!find_code(data, size).size)
        return 0;
    sim_result result;
    require(execute_object(data, size, &result) || result.fault.message[0], "a failure has no message");
    return 0;
}
