# With -fsanitize=fuzzer-no-link in the flags, these are libFuzzer's targets: see `run`. Otherwise they are tests, which
# go through the seeds and a few mutations of each.
if(NOT TARGET wavesmith_cli)
    return()
endif()
find_package(Python3 REQUIRED)

add_library(fuzz_execute STATIC execute.c fuzz.c)
target_include_directories(fuzz_execute PUBLIC ..)
target_compile_definitions(fuzz_execute PUBLIC _GNU_SOURCE)
target_link_libraries(fuzz_execute PUBLIC wavesmith_runtime wavesmith_internal)

add_executable(fuzz_derive derive.c)
target_link_libraries(fuzz_derive PRIVATE fuzz_execute)

set(seeds ${PROJECT_BINARY_DIR}/seeds)
add_test(NAME fuzz_seeds COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/seeds.py $<TARGET_FILE:fuzz_derive> ${seeds})
set_tests_properties(fuzz_seeds PROPERTIES FIXTURES_SETUP seeds)

# What the seeds must get through without an error.
set(programs compute vertex control evaluation geometry task mesh fragment)
set(spirv_goals ${programs} ray_generation intersection any_hit closest_hit miss callable ray_query feedback image_object
                printf sets heaps robustness probes ws_list_entry_points ws_reflect ws_compile ws_compile_kernels
                ws_compile_linked ws_compile_pipeline ws_compile_rays)
set(ir_goals ${programs} abstract)
set(object_goals ${programs} kernels printf)
set(sim_goals ${programs} legacy feedback image_object printf checker)

foreach(target spirv ir object sim)
    add_executable(fuzz_${target} ${target}.c)
    target_link_libraries(fuzz_${target} PRIVATE fuzz_execute)
    if(CMAKE_C_FLAGS_RELEASE MATCHES fuzzer-no-link)
        target_link_options(fuzz_${target} PRIVATE -fsanitize=fuzzer)
    else()
        target_sources(fuzz_${target} PRIVATE replay.c)
        string(REPLACE sim object kind ${target})
        add_test(NAME fuzz_${target} COMMAND fuzz_${target} ${seeds}/${kind}/* ${${target}_goals})
        set_tests_properties(fuzz_${target} PROPERTIES FIXTURES_REQUIRED seeds TIMEOUT 300)
    endif()
endforeach()
target_sources(fuzz_spirv PRIVATE layout.c mutate_spirv.c options.c)
