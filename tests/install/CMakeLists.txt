find_package(Python3 REQUIRED)

# The examples must at least build. The launcher needs a GPU to run.
find_library(HSA_RUNTIME hsa-runtime64 REQUIRED)
foreach(example embed hsa_launch)
    add_executable(${example} ${PROJECT_SOURCE_DIR}/examples/${example}.c)
    target_link_libraries(${example} PRIVATE wavesmith::wavesmith)
endforeach()
target_link_libraries(hsa_launch PRIVATE ${HSA_RUNTIME})

# A sanitized library is not one that users could link.
if(NOT CMAKE_C_FLAGS_RELEASE MATCHES sanitize)
    add_test(NAME install COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_install.py)
    set_tests_properties(install PROPERTIES FIXTURES_REQUIRED mesa TIMEOUT 600 COST 100
                                            ENVIRONMENT BUILD=${PROJECT_BINARY_DIR})
endif()
