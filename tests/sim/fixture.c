#include "sim/fixture.h"

#include <stdlib.h>

#include "sim/registers.h"
#include "testing.h"

Fixture *fixture_create(const char *target, unsigned wave_size)
{
    Fixture *fixture = calloc(1, sizeof *fixture);
    assert_non_null(fixture);
    arena_init(&fixture->arena, NULL);
    fixture->isa = isa_for(target_find(target), wave_size);
    fixture->device = sim_device_create();
    assert_true(sim_map(fixture->device, DATA_ADDRESS, fixture->data, sizeof fixture->data, SIM_WRITABLE));
    assert_true(sim_map(fixture->device, REPORT_ADDRESS, fixture->reports, sizeof fixture->reports, SIM_WRITABLE));
    fixture_reset(fixture);
    return fixture;
}

void fixture_destroy(Fixture *fixture)
{
    sim_device_destroy(fixture->device);
    arena_destroy(&fixture->arena);
    free(fixture);
}

void fixture_load(Fixture *fixture, const char *source)
{
    Text padded = {.arena = &fixture->arena};
    text_printf(&padded, "%s\n.rept 64\ns_code_end\n.endr\n", source);
    sim_unmap(fixture->device, CODE_ADDRESS, 4 * fixture->code.count);
    fixture->code = llvm_assemble(&fixture->arena, &fixture->isa, padded.chars);
    assert_true(sim_map(fixture->device, CODE_ADDRESS, fixture->code.items, 4 * fixture->code.count, SIM_READ_ONLY));
}

void fixture_reset(Fixture *fixture)
{
    unsigned wave_size = fixture->isa.wave_size;
    for (uint32_t i = 0; i < DATA_WORDS; i++)
        fixture->data[i] = i;
    memset(fixture->reports, 0, sizeof fixture->reports);
    fixture->dispatch = (sim_dispatch){
        .options = {.target = fixture->isa.target->name, .budget = 1000000, .threads = 1},
        .code_address = CODE_ADDRESS,
        .wave_size = wave_size,
        .user_sgprs = {(uint32_t)DATA_ADDRESS, DATA_ADDRESS >> 32, 256, fixture->isa.target->raw_buffer_word3,
                       (uint32_t)DATA_ADDRESS, DATA_ADDRESS >> 32, (uint32_t)REPORT_ADDRESS, REPORT_ADDRESS >> 32},
        .group_size = {wave_size, 1, 1},
        .group_count = {1, 1, 1},
        .scratch_bytes = 64,
    };
    uint32_t rsrc1 = with_field(0, RSRC1_VGPR_BLOCKS, 64 * wave_size / 256 - 1);
    fixture->dispatch.rsrc1 = with_field(with_field(rsrc1, RSRC1_FLOAT_MODE, 0xf0), RSRC1_DX10_CLAMP, 1);
    uint32_t rsrc2 = with_field(with_field(0, RSRC2_USER_SGPRS, SIM_MAX_USER_SGPRS), RSRC2_GROUP_IDS, 1);
    fixture->dispatch.rsrc2 = with_field(with_field(rsrc2, RSRC2_SCRATCH, 1), RSRC2_LDS_BLOCKS, 2);
    fixture->dispatch.rsrc3 = with_field(0, RSRC3_SHARED_VGPR_BLOCKS, 1);
}

bool fixture_run(Fixture *fixture)
{
    return sim_run(fixture->device, &fixture->dispatch, &fixture->result);
}
