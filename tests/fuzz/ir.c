/* Fuzzes what `wavesmith opt` does: the IR's parser, validator and printer, and the passes on whatever is valid. */
#include <ctype.h>
#include <string.h>

#include "api/pipeline.h"
#include "fuzz/fuzz.h"
#include "ir/text.h"
#include "ir/validate.h"
#include "support/stage.h"

typedef struct Token {
    size_t start, length;
    int kind; /* '%', '0' or 'a' */
} Token;

static bool is_in_token(uint8_t c)
{
    return isalnum(c) || c == '%' || c == '_' || c == '.';
}

static Token token_at(const uint8_t *text, size_t size, size_t at)
{
    size_t end = at;
    while (at && is_in_token(text[at - 1]))
        at--;
    while (end < size && is_in_token(text[end]))
        end++;
    return (Token){at, end - at, isdigit(text[at]) ? '0' : isalpha(text[at]) ? 'a' : text[at]};
}

/* Changed bytes seldom get past the parser. So mostly this copies a name, number or word over another of its kind. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    enum { LONGEST_TOKEN = 32 };
    uint64_t state = seed;
    for (unsigned attempt = one_in(&state, 4) || !size ? 0 : 32; attempt; attempt--) {
        Token to = token_at(data, size, roll(&state, size)), from = token_at(data, size, roll(&state, size));
        if (!to.length || to.kind != from.kind || from.length > LONGEST_TOKEN ||
            size + from.length > max_size + to.length)
            continue;
        uint8_t copy[LONGEST_TOKEN];
        memcpy(copy, data + from.start, from.length);
        memmove(data + to.start + from.length, data + to.start + to.length, size - to.start - to.length);
        memcpy(data + to.start, copy, from.length);
        return size + from.length - to.length;
    }
    return LLVMFuzzerMutate(data, size, max_size);
}

static void optimise(Arena *arena, const char *text, size_t length)
{
    IrProgram program = ir_parse(arena, text, length);
    ir_validate(&program, WS_ERROR_INVALID, "input");
    OptOptions options = pipeline_opt_options(&targets[length % target_count], &(ws_options){.flags = WS_VALIDATE});
    if (!program.shader->is_abstract)
        program = opt_run(program, &options);
    ir_print(&program, &(Text){.arena = arena});
    reach(program.shader->is_abstract ? "abstract" : stage_info[program.shader->stage].name);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    Arena arena;
    arena_init(&arena, NULL);
    if (setjmp(arena.on_failure))
        require(arena.status != WS_ERROR_INTERNAL, arena.message);
    else
        optimise(&arena, (const char *)data, size);
    arena_destroy(&arena);
    return 0;
}
