if(NOT TARGET wavesmith_cli)
    return()
endif()
find_package(Python3 REQUIRED)

add_executable(run_kernels run_kernels.c)
target_link_libraries(run_kernels PRIVATE wavesmith_runtime wavesmith_internal)

add_test(NAME opencl_gotos COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/gotos.py --count 30
                                   --build ${PROJECT_BINARY_DIR})
# Here two copies of one value share a register that the value itself is not in.
add_test(NAME opencl_repeated_move COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/gotos.py --first 4433
                                           --count 1 --build ${PROJECT_BINARY_DIR})
foreach(name conversions extensions graphs idioms images language library math program translator)
    add_test(NAME opencl_${name} COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py)
    set_tests_properties(opencl_${name} PROPERTIES TIMEOUT 300 ENVIRONMENT WAVESMITH=$<TARGET_FILE:wavesmith_cli>)
endforeach()
