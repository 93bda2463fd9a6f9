find_package(Python3 REQUIRED)
find_package(Vulkan REQUIRED)

add_executable(runner_scenes device.c libraries.c runner.c state.c)
target_link_libraries(runner_scenes PRIVATE runner_job Vulkan::Vulkan)
add_dependencies(runner_scenes wavesmith_amdgpu)

file(GLOB files CONFIGURE_DEPENDS *.scenes)
foreach(file ${files})
    get_filename_component(name ${file} NAME_WE)
    add_test(NAME scenes_${name} COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/run.py ${file}
             --build ${PROJECT_BINARY_DIR} --header ${Vulkan_INCLUDE_DIR}/vulkan/vulkan_core.h)
    set_tests_properties(scenes_${name} PROPERTIES FIXTURES_REQUIRED mesa TIMEOUT 300)
    set_tests_properties(scenes_${name} PROPERTIES ENVIRONMENT ASAN_OPTIONS=detect_leaks=0) # RADV leaks when unloaded
endforeach()
