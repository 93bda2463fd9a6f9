find_package(Threads REQUIRED)

wavesmith_test(sim_cases cases.c fixture.c ../isa/assembler.c LIBRARIES wavesmith_sim)
wavesmith_test(sim_cycles cycles.c fixture.c ../isa/assembler.c LIBRARIES wavesmith_sim)
wavesmith_test(sim_dispatch dispatch.c fixture.c ../isa/assembler.c LIBRARIES wavesmith_sim jansson Threads::Threads)
wavesmith_test(sim_halves halves.c LIBRARIES wavesmith_sim)
wavesmith_test(sim_listing listing.c ../isa/assembler.c LIBRARIES wavesmith_sim)
wavesmith_test(sim_graphics graphics.c fixture.c ../isa/assembler.c LIBRARIES wavesmith_sim)
wavesmith_test(sim_tessellator tessellator.c LIBRARIES wavesmith_sim)
