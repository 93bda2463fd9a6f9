/* Scopes and memory semantics, as `barrier` nodes. A workgroup runs on one compute unit and shares its cache, so only
 * wider scopes need coherent accesses. */
#include "spirv/instructions.h"
#include "spirv/memory.h"
#include "spirv/probes.h"

/* A kernel may choose a scope or an order while it runs. It then gets the strongest. */
static uint32_t constant_or(Reader *r, uint32_t id, uint32_t strongest)
{
    bool is_chosen = r->kernel && !ir_is_const(&r->b, spv_index(r, id));
    return is_chosen ? strongest : (uint32_t)spv_constant_integer(r, id);
}

uint32_t spv_semantics(Reader *r, uint32_t id)
{
    return constant_or(r, id,
                       SpvMemorySemanticsSequentiallyConsistentMask | SpvMemorySemanticsWorkgroupMemoryMask |
                           SpvMemorySemanticsCrossWorkgroupMemoryMask);
}

/* The IrBarrier bits that say for whom, or 0 for the wave or less. */
static uint8_t reach_of(Reader *r, uint32_t scope_id)
{
    uint32_t scope = constant_or(r, scope_id, SpvScopeCrossDevice);
    switch (scope) {
    case SpvScopeCrossDevice: return IR_BARRIER_DEVICE | IR_BARRIER_SYSTEM;
    case SpvScopeDevice:
    case SpvScopeQueueFamily: return IR_BARRIER_DEVICE;
    case SpvScopeWorkgroup: return IR_BARRIER_WORKGROUP;
    case SpvScopeShaderCallKHR: /* a ray stays in its lane */
    case SpvScopeSubgroup:
    case SpvScopeInvocation: return 0;
    default: spv_refuse(r, "Scope", scope);
    }
}

uint8_t spv_scope_flags(Reader *r, uint32_t scope_id)
{
    uint8_t reach = reach_of(r, scope_id);
    return (reach & IR_BARRIER_DEVICE ? IR_COHERENT : 0) | (reach & IR_BARRIER_SYSTEM ? IR_SYSTEM : 0);
}

/* The IrBarrier bits for memory, or 0 if the semantics order none. */
static uint8_t ordering_of(Reader *r, uint32_t scope_id, uint64_t semantics)
{
    uint32_t both = SpvMemorySemanticsAcquireReleaseMask | SpvMemorySemanticsSequentiallyConsistentMask;
    uint32_t global = SpvMemorySemanticsUniformMemoryMask | SpvMemorySemanticsImageMemoryMask |
                      SpvMemorySemanticsCrossWorkgroupMemoryMask;
    uint32_t shared = SpvMemorySemanticsWorkgroupMemoryMask | SpvMemorySemanticsOutputMemoryMask;
    uint8_t sides = (semantics & (both | SpvMemorySemanticsAcquireMask) ? IR_BARRIER_ACQUIRE : 0) |
                    (semantics & (both | SpvMemorySemanticsReleaseMask) ? IR_BARRIER_RELEASE : 0);
    uint8_t memories = (semantics & global ? IR_BARRIER_GLOBAL : 0) | (semantics & shared ? IR_BARRIER_SHARED : 0);
    uint8_t reach = reach_of(r, scope_id);
    if (reach && memories == IR_BARRIER_SHARED)
        reach = IR_BARRIER_WORKGROUP;
    return sides && memories ? sides | memories | reach : 0;
}

static void emit_barrier(Reader *r, uint8_t bits)
{
    if (!bits)
        return;
    if (spv_has_probes(r))
        spv_probe_barrier(r, bits);
    if (r->mesh.writes_payload && bits & IR_BARRIER_SHARED) /* which counts as workgroup memory */
        bits |= IR_BARRIER_GLOBAL;
    ir_emit(&r->b, (IrNode){.op = IR_BARRIER, .sub = bits});
}

void spv_atomic_barrier(Reader *r, const Pointer *pointer, uint32_t scope_id, uint32_t semantics, IrBarrier side)
{
    semantics |=
        pointer->space == SPACE_SHARED ? SpvMemorySemanticsWorkgroupMemoryMask : SpvMemorySemanticsUniformMemoryMask;
    if (pointer->space == SPACE_GENERIC)
        semantics |= SpvMemorySemanticsWorkgroupMemoryMask;
    uint8_t bits = ordering_of(r, scope_id, semantics);
    if (bits & side)
        emit_barrier(r, (bits & ~(IR_BARRIER_ACQUIRE | IR_BARRIER_RELEASE)) | side);
}

void spv_memory_barrier(Reader *r, Instruction in)
{
    uint8_t bits = ordering_of(r, in.words[1], spv_semantics(r, in.words[2]));
    /* Translators give mem_fence the workgroup's scope, but OpenCL 1.2 has it commit accesses to memory. */
    if (r->kernel && bits & IR_BARRIER_WORKGROUP && bits & IR_BARRIER_GLOBAL)
        bits ^= IR_BARRIER_WORKGROUP | IR_BARRIER_DEVICE;
    emit_barrier(r, bits);
}

void spv_control_barrier(Reader *r, Instruction in)
{
    bool waits = reach_of(r, in.words[1]) != 0;
    uint8_t bits = ordering_of(r, in.words[2], spv_semantics(r, in.words[3]));
    /* Early producers gave GLSL's barrier() no semantics, though it orders shared memory. */
    if (waits && !bits && !r->module.has_vulkan_memory_model)
        bits = IR_BARRIER_ACQUIRE | IR_BARRIER_RELEASE | IR_BARRIER_SHARED | IR_BARRIER_WORKGROUP;
    emit_barrier(r, bits | (waits ? IR_BARRIER_CONTROL : 0));
    if (!waits && spv_has_probes(r))
        spv_probe_barrier(r, 0);
}

/* The first half of a split barrier only releases memory. The second half is a whole barrier. */
void spv_arrive_at_barrier(Reader *r, Instruction in)
{
    emit_barrier(r, ordering_of(r, in.words[2], spv_semantics(r, in.words[3])));
}

/* The device's clock serves a subgroup too, whose own counter wraps after 20 bits on most chips. */
void spv_read_clock(Reader *r, Instruction in)
{
    Shape shape = spv_result_shape(r, in, TYPE_INT, 0);
    if (shape.bits < 32 || shape.bits * shape.count != 64)
        spv_wrong_id(r, in.words[1], "a 64-bit integer, or a vector of two 32-bit ones");
    IrValue time = ir_emit(&r->b, (IrNode){.op = IR_CLOCK}), *result = spv_components(r, in);
    for (unsigned i = 0; i < shape.count; i++)
        result[i] = ir_extract(&r->b, shape.ir, time, i);
}
