find_package(Python3 REQUIRED)
find_package(Vulkan REQUIRED)

set(example ${PROJECT_SOURCE_DIR}/examples/rays)
add_library(example_scene STATIC ${example}/scene.c ${example}/pipeline.c)
target_include_directories(example_scene PUBLIC ${example})
target_link_libraries(example_scene PUBLIC Vulkan::Vulkan m)
add_executable(example_rays ${example}/main.c)
target_link_libraries(example_rays PRIVATE example_scene)
add_executable(runner_rays runner.c)
target_link_libraries(runner_rays PRIVATE example_scene)
add_dependencies(layer_tests runner_rays)

add_test(NAME layer_rays COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_scenes.py ${PROJECT_BINARY_DIR})
set_tests_properties(layer_rays PROPERTIES FIXTURES_REQUIRED mesa TIMEOUT 600)
set_tests_properties(layer_rays PROPERTIES ENVIRONMENT ASAN_OPTIONS=detect_leaks=0) # RADV leaks when unloaded
