wavesmith_test(emit emit.c ../isa/assembler.c)
