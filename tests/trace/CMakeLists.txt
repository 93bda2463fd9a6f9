find_package(Python3 REQUIRED)
find_package(Vulkan REQUIRED)

# A sanitized library cannot be preloaded into a program that is not.
if(NOT CMAKE_C_FLAGS_RELEASE MATCHES sanitize)
    add_test(NAME trace_radv COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_trace.py
             ${PROJECT_BINARY_DIR} ${Vulkan_INCLUDE_DIR}/vulkan/vulkan_core.h)
    set_tests_properties(trace_radv PROPERTIES FIXTURES_REQUIRED mesa TIMEOUT 120)

    add_executable(trace_commands commands.c frame.c)
    target_link_libraries(trace_commands PRIVATE Vulkan::Vulkan)
    add_test(NAME trace_check COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_check.py)
    set_tests_properties(trace_check PROPERTIES FIXTURES_REQUIRED mesa TIMEOUT 120
                                                ENVIRONMENT WAVESMITH=$<TARGET_FILE:wavesmith_cli>)

    # By its name, `make test-mesa` runs it too.
    add_test(NAME layer_aco_lines COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_aco_lines.py
             ${Vulkan_INCLUDE_DIR}/vulkan/vulkan_core.h)
    set_tests_properties(layer_aco_lines PROPERTIES FIXTURES_REQUIRED mesa TIMEOUT 120
                                                    ENVIRONMENT WAVESMITH=$<TARGET_FILE:wavesmith_cli>)
    add_dependencies(layer_tests trace_commands)
endif()
