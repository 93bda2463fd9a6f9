wavesmith_test(object object.c ../isa/assembler.c)
