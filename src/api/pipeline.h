/* The compiler from end to end. A failure leaves through the arena. */
#pragma once

#include "ir/ir.h"
#include "isa/target.h"
#include "opt/opt.h"

/* Fails on an unknown name, listing the known ones. */
const Target *pipeline_target(Arena *arena, const char *name);
OptOptions pipeline_opt_options(const Target *target, const ws_options *options);

/* `options` may be NULL. */
ws_shader pipeline_from_spirv(Arena *arena, const void *spirv, size_t size, const ws_options *options);
/* Gives the vertex shader, and then the fragment shader. `at_hand` tells after a failure which one it was in. */
void pipeline_link(Arena *arena, const ws_module *vertex, const ws_module *fragment, ws_shader shaders[2],
                   volatile ws_stage *at_hand);
ws_shader pipeline_from_ir(IrProgram program, const ws_options *options);
