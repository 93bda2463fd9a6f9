find_package(Python3 REQUIRED)

add_test(NAME get_lavapipe COMMAND ${PROJECT_SOURCE_DIR}/scripts/get-lavapipe ${PROJECT_BINARY_DIR}/lavapipe)
set_tests_properties(get_lavapipe PROPERTIES FIXTURES_SETUP lavapipe)

set(compare Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/compare.py --build ${PROJECT_BINARY_DIR}
            --lavapipe ${PROJECT_BINARY_DIR}/lavapipe/lavapipe.json)
add_test(NAME draw_scenes COMMAND ${compare})
add_test(NAME draw_random COMMAND ${compare} --random 24)
set_tests_properties(draw_scenes draw_random PROPERTIES FIXTURES_REQUIRED lavapipe)
