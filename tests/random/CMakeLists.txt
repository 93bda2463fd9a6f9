# The witnesses' answers for these seeds are recorded, so the test needs neither of them.
find_package(Python3 REQUIRED)
add_test(NAME random
         COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/compare.py --build ${PROJECT_BINARY_DIR} --count 200
                 --answers ${CMAKE_CURRENT_SOURCE_DIR}/answers.txt --recorded-only)
