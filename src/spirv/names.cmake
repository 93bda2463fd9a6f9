# Writes spirv_names.def, the names of SPIR-V's enumerants, for messages about those that we refuse.
find_file(SPIRV_HEADER spirv/unified1/spirv.h REQUIRED)
set(kinds "Op|Capability|ExecutionModel|ExecutionMode|StorageClass|Dim|BuiltIn|AddressingModel|MemoryModel|GroupOperation")
set(enumerant "^ +Spv(${kinds})([A-Za-z0-9_]+) = ([0-9]+),$")
file(STRINGS ${SPIRV_HEADER} names REGEX "${enumerant}")
list(TRANSFORM names REPLACE "${enumerant}" "NAME(\\1, \\2, \\3)\n")
list(JOIN names "" names)
file(CONFIGURE OUTPUT generated/spirv_names.def CONTENT "${names}")
target_include_directories(wavesmith_objects PRIVATE ${PROJECT_BINARY_DIR}/generated)
