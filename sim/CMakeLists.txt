find_package(Threads REQUIRED)

# The library shows only its public names, so the simulator and the programs have their own copy of what they share with it.
file(GLOB support_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/support/*.c)
add_library(wavesmith_support STATIC ${support_sources})
target_include_directories(wavesmith_support PUBLIC ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
file(GLOB isa_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/isa/*.c)
add_library(wavesmith_isa STATIC ${isa_sources})
target_link_libraries(wavesmith_isa PUBLIC wavesmith_support m)

file(GLOB sources CONFIGURE_DEPENDS *.c alu/*.c check/*.c cycles/*.c geometry/*.c graphics/*.c listing/*.c memory/*.c profile/*.c rays/*.c rules/*.c texture/*.c)
add_library(wavesmith_sim STATIC ${sources})
target_include_directories(wavesmith_sim PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(wavesmith_sim PUBLIC wavesmith_isa PRIVATE Threads::Threads jansson)
# The tests of everything else run on the simulator, so its lane loops are vectorised in every kind of build.
target_compile_options(wavesmith_sim PRIVATE -O2 -ftree-vectorize -fno-math-errno -fno-trapping-math)

add_executable(bench_simulator EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/bench/simulator.c)
target_link_libraries(bench_simulator PRIVATE wavesmith_sim)
set_target_properties(bench_simulator PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_subdirectory(amdgpu)
add_subdirectory(kfd)
