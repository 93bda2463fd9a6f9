/* The public functions. This is where a failure inside the compiler becomes a value. */
#include "api/pipeline.h"

struct ws_compiler {
    Arena arena;
};

ws_compiler *ws_compiler_create(const ws_allocator *allocator)
{
    Arena arena;
    arena_init(&arena, allocator);
    ws_compiler *compiler = arena.allocator.allocate(arena.allocator.user, sizeof *compiler);
    if (compiler)
        arena_init(&compiler->arena, allocator);
    return compiler;
}

void ws_compiler_destroy(ws_compiler *compiler)
{
    if (!compiler)
        return;
    ws_allocator allocator = compiler->arena.allocator;
    arena_destroy(&compiler->arena);
    allocator.release(allocator.user, compiler);
}

static const ws_options *or_defaults(const ws_options *options)
{
    static const ws_options defaults;
    return options ? options : &defaults;
}

ws_status ws_compile(ws_compiler *compiler, const void *spirv, size_t size, const ws_options *options,
                     ws_shader *shader)
{
    arena_reset(&compiler->arena);
    *shader = (ws_shader){0};
    if (setjmp(compiler->arena.on_failure))
        return compiler->arena.status;
    *shader = pipeline_from_spirv(&compiler->arena, spirv, size, or_defaults(options));
    return WS_OK;
}

ws_status ws_compile_linked(ws_compiler *compiler, const ws_module *vertex, const ws_module *fragment,
                            ws_shader *vertex_shader, ws_shader *fragment_shader)
{
    arena_reset(&compiler->arena);
    *vertex_shader = *fragment_shader = (ws_shader){0};
    if (setjmp(compiler->arena.on_failure))
        return compiler->arena.status;
    ws_shader first = pipeline_from_spirv(&compiler->arena, vertex->spirv, vertex->size, or_defaults(vertex->options));
    *fragment_shader =
        pipeline_from_spirv(&compiler->arena, fragment->spirv, fragment->size, or_defaults(fragment->options));
    *vertex_shader = first;
    return WS_OK;
}

const char *ws_error_message(const ws_compiler *compiler)
{
    return compiler->arena.message;
}
