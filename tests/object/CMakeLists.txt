wavesmith_test(object object.c)
