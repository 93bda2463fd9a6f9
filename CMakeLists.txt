cmake_minimum_required(VERSION 3.20)
project(wavesmith VERSION 0.1.0 LANGUAGES C)

option(WAVESMITH_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(WAVESMITH_WERROR "Treat warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Folded and simulated floats must round as written, whichever compiler builds us.
add_compile_options(-Wall -Wextra -ffp-contract=off $<$<BOOL:${WAVESMITH_WERROR}>:-Werror>)

# The compiler with its internal symbols, for the command, the simulator and the tests.
set(rooms support ir spirv opt isa backend object api)
list(TRANSFORM rooms REPLACE "(.+)" "src/\\1/*.c")
file(GLOB_RECURSE compiler_sources CONFIGURE_DEPENDS ${rooms})
add_library(wavesmith_internal STATIC ${compiler_sources})
target_include_directories(wavesmith_internal PUBLIC include src)
target_link_libraries(wavesmith_internal PUBLIC m)

foreach(program sim cli vulkan amdgpu)
    if(EXISTS ${PROJECT_SOURCE_DIR}/src/${program}/CMakeLists.txt)
        add_subdirectory(src/${program})
    endif()
endforeach()

if(WAVESMITH_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
