find_package(Threads REQUIRED)

# kernels.c becomes one code object for each chip and wave size.
foreach(wave 32 64)
    foreach(chip gfx1030 gfx1100 gfx1151 gfx1201)
        set(object ${chip}-wave${wave}.hsaco)
        add_custom_command(
            OUTPUT ${object}
            COMMAND clang-22 --target=amdgcn-amd-amdhsa -mcpu=${chip} $<$<EQUAL:${wave},64>:-mwavefrontsize64>
                    -mcode-object-version=5 -nogpulib -ffreestanding -O2 -ffp-contract=off -fno-math-errno
                    ${CMAKE_CURRENT_SOURCE_DIR}/kernels.c -o ${object}
            DEPENDS kernels.c work_item.h
            COMMAND_EXPAND_LISTS)
        list(APPEND objects ${object})
        string(APPEND builds "{\"${object}\",${wave}},")
    endforeach()
endforeach()

wavesmith_test(llvm test_llvm.c kernels.c ${objects} LIBRARIES wavesmith_runtime Threads::Threads)
target_compile_definitions(test_llvm PRIVATE "BUILDS=${builds}")
