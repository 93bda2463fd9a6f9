/* Gives each local that is still an array a place in scratch memory. */
#include "opt/access.h"

enum { LOCAL_ALIGNMENT = 16 };

void opt_locals_to_scratch(Opt *opt)
{
    if (!opt->has[IR_LOCAL])
        return;
    IrProgram *program = &opt->program;
    for (IrValue at = 1; at < program->count; at++) {
        IrNode *node = &program->nodes[at];
        if (node->op == IR_LOCAL) {
            uint64_t start = round_up(program->shader->scratch_bytes, LOCAL_ALIGNMENT);
            if (start + node->imm > INT32_MAX)
                arena_fail(program->arena, WS_ERROR_LIMIT, "the shader's private arrays take over 2 GiB a lane");
            program->shader->scratch_bytes = round_up((uint32_t)start + node->imm, 4);
            node->imm = (uint32_t)start;
        } else if (is_local_access(node)) {
            node->op = node->op == IR_LOAD_LOCAL ? IR_LOAD_SCRATCH : IR_STORE_SCRATCH;
            node->sub = ir_access(ir_access_width(node), MIN(ir_access_alignment(node), LOCAL_ALIGNMENT));
            node->imm += program->nodes[node->arg[ACCESS_BASE]].imm;
            node->arg[ACCESS_BASE] = IR_NONE;
        }
    }
    opt_remove_dead(opt);
}
