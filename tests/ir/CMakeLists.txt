add_library(text_cases STATIC text_cases.c)
target_include_directories(text_cases PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(text_cases PUBLIC wavesmith_internal)

wavesmith_test(ir_cases test_cases.c replay.c LIBRARIES text_cases)
wavesmith_test(ir_expansions test_expansions.c interpreter.c)
wavesmith_test(ir_rules test_rules.c interpreter.c)
wavesmith_test(ir_programs test_programs.c interpreter.c)
