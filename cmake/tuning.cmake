# How hard GCC optimises each file of the release. Those that no pattern names keep the build's own level.
function(optimise_at level)
    list(TRANSFORM ARGN PREPEND src/)
    file(GLOB_RECURSE sources ${ARGN})
    set_source_files_properties(${sources} PROPERTIES COMPILE_OPTIONS "${level}")
endfunction()

# Gathering a node's fields in a vector register takes more instructions than storing each.
target_compile_options(wavesmith_objects PRIVATE -fno-tree-slp-vectorize)

# What runs for every node or instruction.
optimise_at("-O3;-fno-ipa-cp-clone;--param=max-inline-insns-auto=80"
    spirv/decorations.c spirv/memory.c spirv/module.c spirv/pointer.c spirv/types.c spirv/usage.c spirv/values.c
    ir/builder.c ir/checks.c ir/evaluate.c ir/known_bits.c ir/regions.c ir/shapes.c ir/ssa.c ir/value_numbering.c
    opt/copy.c opt/dce.c opt/edit.c opt/opt.c opt/pressure.c opt/replay.c opt/uniformity.c
    backend/select/float.c backend/select/integer.c backend/select/launch.c backend/select/operands.c
    backend/liveness/*.c backend/schedule/*.c backend/allocate/*.c backend/finish/finish.c
    backend/emit/hazards.c backend/emit/prepare.c backend/emit/schedule.c backend/emit/waits.c backend/emit/write.c
    isa/encode.c isa/shorten.c)

# What only checks and prints, and what spends its time in the builder or the selector that it calls.
optimise_at(-Os
    ir/parse.c ir/print.c ir/validate.c isa/check.c isa/print*.c object/*read.c object/disassemble.c
    backend/check.c backend/explain.c backend/print.c backend/emit/describe.c api/rays.c api/tools.c
    lower/*.c ir/math/glsl_*.c ir/math/integers.c ir/math/narrow_floats.c ir/math/opencl_*.c ir/math/pairs.c
    ir/math/scalars.c ir/convert.c ir/split.c spirv/kernel/*.c
    spirv/amd.c spirv/arrayed.c spirv/atomic.c spirv/ballot.c spirv/barycentrics.c spirv/captures.c
    spirv/cooperative*.c spirv/debug.c spirv/discard.c spirv/dot.c spirv/glsl_*.c spirv/heaps.c spirv/image_query.c
    spirv/intel.c spirv/interpolate.c spirv/mesh.c spirv/narrow_floats.c spirv/primitives.c spirv/ray_*.c
    spirv/probes.c spirv/subgroup.c
    backend/liveness/references.c backend/select/geometry.c backend/select/rays.c backend/select/reduce.c
    backend/select/subgroup.c)
