/* The emitter's pipeline, and the solver that its analyses share. */
#include "backend/emit/program.h"

void solve_flow(const Program *program, Flow flow, void *context)
{
    enum { UNREACHED, STALE, STABLE };
    uint8_t *status = ARENA_ZEROED(program->scratch, uint8_t, program->block_count);
    status[0] = STALE;
    for (uint32_t index = 0, next; index < program->block_count; index = next) {
        next = index + 1;
        if (status[index] != STALE)
            continue;
        status[index] = STABLE;
        flow.walk(context, index);
        const StepBlock *block = &program->blocks[index];
        for (uint32_t i = 0; i < block->successor_count; i++) {
            uint32_t successor = block->successors[i];
            if (flow.join(context, successor, status[successor] == UNREACHED)) {
                status[successor] = STALE;
                next = MIN(next, successor);
            }
        }
    }
}

Emitted emit_program(Arena *arena, const EmitInput *input, ws_statistics *statistics)
{
    Program program = prepare_program(arena, input);
    schedule_steps(&program);
    place_waits(&program);
    fix_hazards(&program);
    Code code = write_code(&program, input->constants_offset, statistics);
    if (input->explanation)
        describe_code(&program, &code, input);
    return (Emitted){
        .words = code.words,
        .code_bytes = code.word_count * 4,
        .padded_bytes = code.padded_count * 4,
        .assembly = input->flags & EMIT_ASSEMBLY ? list_code(&program, &code) : NULL,
    };
}
