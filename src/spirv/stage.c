/* What surrounds the entry point of a vertex or fragment shader, and the execution modes of the latter. */
#include "spirv/stage.h"

bool spv_apply_fragment_mode(Reader *r, uint32_t mode)
{
    IrGraphics *graphics = &r->shader->graphics;
    switch (mode) {
    case SpvExecutionModeEarlyFragmentTests: graphics->early_tests = true; break;
    case SpvExecutionModePostDepthCoverage: graphics->post_depth_coverage = true; break;
    case SpvExecutionModeDepthGreater: graphics->depth_bound = IR_DEPTH_GREATER; break;
    case SpvExecutionModeDepthLess: graphics->depth_bound = IR_DEPTH_LESS; break;
    case SpvExecutionModeRequireFullQuadsKHR: graphics->keeps_helpers = true; break;
    case SpvExecutionModeOriginUpperLeft:
    case SpvExecutionModeDepthReplacing:
    case SpvExecutionModeDepthUnchanged:
    case SpvExecutionModeStencilRefReplacingEXT:
    case SpvExecutionModeQuadDerivativesKHR: break;
    default: return false;
    }
    return r->shader->stage == WS_STAGE_FRAGMENT;
}

void spv_expect_fragment(Reader *r)
{
    if (r->shader->stage != WS_STAGE_FRAGMENT)
        spv_invalid(r, "only a fragment shader may do this");
}

void spv_begin_stage(Reader *r)
{
    Stage *stage = r->stage;
    stage->options = &r->options->graphics;
    stage->graphics = &r->shader->graphics;
    uint32_t samples = MAX(stage->options->samples, 1);
    if (!is_power_of_two(samples) || samples > 8)
        arena_fail(r->arena, WS_ERROR_OPTION, "the sample count is %u, and must be 1, 2, 4 or 8", samples);
    if (r->shader->stage == WS_STAGE_VERTEX) {
        spv_begin_vertices(r);
        spv_fill_vertex_inputs(r);
        return;
    }
    stage->graphics->info.samples = (uint8_t)samples;
    spv_fill_fragment_inputs(r);
    spv_begin_fragments(r);
}

void spv_end_stage(Reader *r)
{
    if (r->shader->stage == WS_STAGE_VERTEX) {
        spv_end_vertices(r);
        return;
    }
    spv_end_fragments(r);
    if (ir_reachable(&r->b))
        spv_export_fragment(r);
}
