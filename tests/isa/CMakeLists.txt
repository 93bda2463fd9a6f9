wavesmith_test(isa_encoding encoding.c assembler.c)
wavesmith_test(isa_limits limits.c)
