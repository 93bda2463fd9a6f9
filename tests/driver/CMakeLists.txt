# The library as a driver uses it.
wavesmith_test_modules(modules shaders folded mapped null sets stray table)
find_program(SPIRV_AS spirv-as REQUIRED)
foreach(name rows strides)
    set(source ${CMAKE_CURRENT_SOURCE_DIR}/shaders/${name}.spvasm)
    add_custom_command(OUTPUT ${name}.spv COMMAND ${SPIRV_AS} --target-env vulkan1.2 -o ${name}.spv ${source}
                       DEPENDS ${source})
    list(APPEND modules ${name}.spv)
endforeach()
add_custom_target(driver_modules DEPENDS ${modules})

wavesmith_test(driver_interface interface.c)
target_compile_definitions(
    test_driver_interface
    PRIVATE "PROJECT_VERSION=WS_MAKE_VERSION(${PROJECT_VERSION_MAJOR},${PROJECT_VERSION_MINOR},${PROJECT_VERSION_PATCH})")
wavesmith_test(driver_running running.c LIBRARIES wavesmith_runtime)
wavesmith_test(driver_heaps heaps.c LIBRARIES wavesmith_runtime)
wavesmith_test(driver_old_source old_program.c)
wavesmith_test(driver_old_binary old_program.c)
target_include_directories(test_driver_old_binary BEFORE PRIVATE ../released/0.1/include)

add_executable(example_driver ${PROJECT_SOURCE_DIR}/examples/driver.c)
target_link_libraries(example_driver PRIVATE wavesmith::wavesmith)
add_test(NAME driver_example COMMAND sh -c "$<TARGET_FILE:example_driver> < sets.spv")
set_tests_properties(driver_example PROPERTIES PASS_REGULAR_EXPRESSION
                     "USER_DATA_1 = the address of set 2\n.*USER_DATA_6 = dword 5 of the push constants\n")

foreach(program test_driver_interface test_driver_running test_driver_heaps test_driver_old_source
                test_driver_old_binary example_driver)
    add_dependencies(${program} driver_modules)
endforeach()
