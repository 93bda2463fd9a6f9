find_package(Python3 REQUIRED)
add_test(NAME faults COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/test_faults.py --build ${PROJECT_BINARY_DIR})
