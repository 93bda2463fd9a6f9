find_package(Threads REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_library(wavesmith_sim STATIC ${sources})
target_link_libraries(wavesmith_sim PUBLIC wavesmith_internal PRIVATE Threads::Threads jansson)
# The tests of everything else run on the simulator, so its lane loops are vectorised in every kind of build.
target_compile_options(wavesmith_sim PRIVATE -O2 -ftree-vectorize -fno-math-errno -fno-trapping-math)
