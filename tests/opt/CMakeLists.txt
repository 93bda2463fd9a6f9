wavesmith_test(opt_cases test_cases.c LIBRARIES text_cases)
