wavesmith_test(emit emit.c ../isa/assembler.c)
wavesmith_test(emit_random random.c LIBRARIES wavesmith_sim)
