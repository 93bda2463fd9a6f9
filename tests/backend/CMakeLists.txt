wavesmith_test(backend_cases test_cases.c ../ir/replay.c LIBRARIES text_cases)
