/* Fuzzes what `wavesmith opt` does: the IR's parser, validator and printer, and the passes on whatever is valid. */
#include "api/pipeline.h"
#include "fuzz/fuzz.h"
#include "ir/text.h"
#include "ir/validate.h"
#include "support/stage.h"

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
