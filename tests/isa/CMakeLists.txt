wavesmith_test(isa_encoding encoding.c assembler.c)
