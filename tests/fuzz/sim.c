/* Fuzzes the simulator with code objects. Wrong code must end in a reported fault, and touch only mapped memory. */
#include "fuzz/execute.h"
#include "fuzz/fuzz.h"
#include "object/object.h"

enum { LONGEST_INSTRUCTION = 12 };

/* In the seeds, an address is also an offset in the file. Returns no bytes if the file does not load. */
static CodeObject find_code(const uint8_t *data, size_t size)
{
    Arena arena;
    arena_init(&arena, LITTLE_MEMORY);
    if (setjmp(arena.on_failure)) {
        arena_destroy(&arena);
        return (CodeObject){0};
    }
    CodeObject object = object_read(&arena, data, size);
    arena_destroy(&arena);
    return object.text_address + object.text_bytes <= size ? object : (CodeObject){0};
}

/* Mostly this flips bits of one instruction. A copy of it at the start is sure to run before any fault. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    uint64_t state = seed;
    CodeObject object = find_code(data, size);
    if (object.text_bytes <= LONGEST_INSTRUCTION || roll(&state, 4) == 0) {
        size_t start = size ? roll(&state, size) : 0, length = size - start < 64 ? size - start : 64;
        if (!length)
            return LLVMFuzzerMutate(data, size, max_size);
        LLVMFuzzerMutate(data + start, length, length);
        return size;
    }
    uint8_t *code = data + object.text_address;
    uint8_t *victim = code + (roll(&state, object.text_bytes - LONGEST_INSTRUCTION) & ~(size_t)3);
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
    if (!find_code(data, size).text_bytes)
        return 0;
    sim_result result;
    require(execute_object(data, size, &result) || result.fault.message[0], "a failure has no message");
    return 0;
}
