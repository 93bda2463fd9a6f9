find_package(Python3 REQUIRED)
find_package(Vulkan REQUIRED)

wavesmith_test_modules(modules . buffers guarded kinds launch robust sets video)

add_library(layer_fixture STATIC fixture.c ${modules})
target_include_directories(layer_fixture PUBLIC ..)
target_compile_definitions(layer_fixture PRIVATE MODULE_DIR="${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(layer_fixture PUBLIC wavesmith_radv Vulkan::Vulkan cmocka)

add_library(layer_changed_driver MODULE changed_driver.c)
target_link_libraries(layer_changed_driver PRIVATE wavesmith_radv ${CMAKE_DL_LIBS})

add_custom_target(layer_tests DEPENDS wavesmith_layer wavesmith_amdgpu wavesmith_cli layer_changed_driver)
foreach(program client descriptors pipelines survey)
    add_executable(layer_${program} ${program}.c)
    target_link_libraries(layer_${program} PRIVATE layer_fixture)
    add_dependencies(layer_tests layer_${program})
endforeach()

function(layer_test name)
    add_test(NAME layer_${name} COMMAND ${ARGN})
    set_tests_properties(layer_${name} PROPERTIES FIXTURES_REQUIRED mesa TIMEOUT 120)
    set_tests_properties(layer_${name} PROPERTIES ENVIRONMENT ASAN_OPTIONS=detect_leaks=0) # RADV leaks when unloaded
endfunction()

set(on_radv ${CMAKE_CURRENT_SOURCE_DIR}/on-radv ${PROJECT_BINARY_DIR})
set(switch_on VK_ADD_LAYER_PATH=${PROJECT_BINARY_DIR}/wavesmith_layer.json VK_INSTANCE_LAYERS=VK_LAYER_WAVESMITH_compiler)
layer_test(survey ${on_radv} gfx1100 $<TARGET_FILE:layer_survey>)
foreach(target gfx1030 gfx1100 gfx1151 gfx1201)
    foreach(program descriptors pipelines)
        layer_test(${program}_${target} ${on_radv} ${target} ${switch_on} $<TARGET_FILE:layer_${program}>)
    endforeach()
endforeach()
add_dependencies(layer_tests runner_scenes)
layer_test(graphics Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/graphics.py --any-mesa
           --build ${PROJECT_BINARY_DIR} --header ${Vulkan_INCLUDE_DIR}/vulkan/vulkan_core.h)
layer_test(invariance Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/invariance.py --any-mesa
           --build ${PROJECT_BINARY_DIR})
set_tests_properties(layer_graphics PROPERTIES TIMEOUT 900)
# A sanitized library cannot be preloaded into a program that is not, and this one starts `env` and `sh`.
if(NOT CMAKE_C_FLAGS_RELEASE MATCHES sanitize)
    layer_test(exec Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_exec.py ${PROJECT_BINARY_DIR})
endif()
