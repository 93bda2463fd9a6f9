/* A libFuzzer target for the whole compiler. Any module must give code or an error, but never a fault of ours. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "wavesmith.h"

enum { HEADER_WORDS = 5, GENERATOR_BYTE = 8 };

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static uint32_t next_random(uint64_t *state)
{
    *state = *state * UINT64_C(6364136223846793005) + 1;
    return (uint32_t)(*state >> 33);
}

/* Changed bytes seldom get past the index walk. So mostly this copies an operand, or an opcode, over another. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    uint64_t state = seed;
    size_t words = size / 4;
    if (words <= HEADER_WORDS || next_random(&state) % 8 == 0)
        return LLVMFuzzerMutate(data, size, max_size);
    for (unsigned attempt = 0; attempt < 64; attempt++) {
        uint8_t *to = data + 4 * (HEADER_WORDS + next_random(&state) % (words - HEADER_WORDS));
        const uint8_t *from = data + 4 * (HEADER_WORDS + next_random(&state) % (words - HEADER_WORDS));
        if (memcmp(to + 2, from + 2, 2) == 0) { /* the same word count, or both small */
            memmove(to, from, 2);
            to[0] += next_random(&state) % 4 == 0;
            break;
        }
    }
    return size;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    ws_compiler *compiler = ws_compiler_create(NULL);
    ws_options options = {.wave_size = size > GENERATOR_BYTE && data[GENERATOR_BYTE] % 2 ? 32 : 64,
                          .flags = WS_VALIDATE};
    ws_shader shader;
    if (ws_compile(compiler, data, size, &options, &shader) == WS_ERROR_INTERNAL) {
        fprintf(stderr, "%s\n", ws_error_message(compiler));
        abort();
    }
    ws_compiler_destroy(compiler);
    return 0;
}
