/* Answers AMDGPU_INFO, by which RADV learns the chip. There are graphics and compute rings, and no other engine. */
#include <errno.h>
#include <string.h>

#include "isa/target.h"
#include "sim/amdgpu/kernel.h"
#include "support/bits.h"

#define GIB (UINT64_C(1) << 30)

enum { CONFORMANT_TRUNCATION = 8, ADDRESS_CONFIG_REGISTER = 0x263e, FRAGMENT = 2 << 20 };

/* By generation. RADV chooses its packets by the firmware's versions. */
static const struct Engine {
    uint32_t address_config; /* GB_ADDR_CONFIG. It has as few pipes as it may: see sim/texture/swizzle.c */
    struct drm_amdgpu_info_firmware micro_engine, prefetch_parser, compute_engine;
} engines[] = {
    {0x00000042, {64, 42}, {95, 42}, {104, 42}},
    {0x00000040, {1486, 29}, {1525, 29}, {494, 29}},
    {0x08200040, {2590, 29}, {2630, 29}, {2800, 29}},
};

static const struct Engine *engine_of(const sim_chip *chip)
{
    return &engines[chip_generation(chip) - 2];
}

static int give(const struct drm_amdgpu_info *request, const void *answer, size_t size)
{
    void *room = memset(user_pointer(request->return_pointer), 0, request->return_size);
    memcpy(room, answer, MIN(size, request->return_size));
    return 0;
}

#define GIVE(request, ...) give(request, &(__VA_ARGS__), sizeof(__VA_ARGS__))

/* What follows the last field of our oldest headers. Caches are in KiB, but for the last. */
typedef struct Caches {
    uint64_t least_engine_clock, least_memory_clock;
    uint32_t vector, scalar_caches_per_wgp, scalar, instruction, array, second_level;
    uint64_t last_level;
} Caches;

static int describe_chip(const struct drm_amdgpu_info *request, const sim_chip *chip)
{
    enum { GDDR6 = 9, ENGINES_PER_ROW = 4 };
    struct drm_amdgpu_info_device info = {
        .device_id = chip->device_id,
        .external_rev = chip->revision,
        .family = chip->family,
        .num_shader_engines = chip->engines,
        .num_shader_arrays_per_engine = chip->arrays_per_engine,
        .gpu_counter_freq = 100000, /* kHz, as are the clocks */
        .max_engine_clock = 2400000,
        .max_memory_clock = 1250000,
        .cu_active_number = chip->active_units,
        .enabled_rb_pipes_mask = (uint32_t)low_bits(render_backend_count(chip)),
        .num_rb_pipes = render_backend_count(chip),
        .num_hw_gfx_contexts = 8,
        .ids_flags = (chip->integrated ? AMDGPU_IDS_FLAGS_FUSION : 0) |
                     (has_conformant_truncation(chip) ? CONFORMANT_TRUNCATION : 0),
        .virtual_address_offset = FRAGMENT,
        .virtual_address_max = UINT64_C(1) << 47,
        .virtual_address_alignment = SIM_PAGE_BYTES,
        .pte_fragment_size = FRAGMENT,
        .gart_page_size = SIM_PAGE_BYTES,
        .vram_type = GDDR6,
        .vram_bit_width = 64 * chip->engines,
        .wave_front_size = 32,
        .num_shader_visible_vgprs = target_find(chip->target)->vgpr_file, /* ACO aims at the occupancy that it gives */
        .num_cu_per_sh = chip->units_per_array,
        .num_tcc_blocks = 4 * chip->engines,
        .gs_vgt_table_depth = 32,
        .gs_prim_buffer_depth = 1792,
        .max_gs_waves_per_vgt = 32,
        .high_va_offset = -(UINT64_C(1) << 47),
        .high_va_max = -(uint64_t)(4 * FRAGMENT),
    };
    /* A product with fewer units than its chip lacks whole engines. */
    for (unsigned array = 0; array < chip->active_units / chip->units_per_array; array++) {
        unsigned engine = array / chip->arrays_per_engine;
        unsigned column = array % chip->arrays_per_engine + engine / ENGINES_PER_ROW * chip->arrays_per_engine;
        info.cu_bitmap[engine % ENGINES_PER_ROW][column] = (uint32_t)low_bits(chip->units_per_array);
    }
    enum { KNOWN = offsetof(struct drm_amdgpu_info_device, tcc_disabled_mask) + sizeof info.tcc_disabled_mask };
    Caches caches = {500000, 96000, 32, 1, 16, 32, 256, 1024 * chip->engines, (uint64_t)chip->engines << 24};
    uint8_t answer[KNOWN + sizeof caches];
    memcpy(answer, &info, KNOWN);
    memcpy(answer + KNOWN, &caches, sizeof caches);
    return give(request, answer, sizeof answer);
}

static int describe_rings(const struct drm_amdgpu_info *request, const sim_chip *chip)
{
    uint32_t type = request->query_hw_ip.type;
    /* The word after the rings has the engine's version again; our oldest headers call it padding. */
    uint32_t answer[8] = {chip->major,
                          chip->minor,
                          0,
                          0,
                          32,
                          32,
                          type == AMDGPU_HW_IP_GFX ? 1 : 15,
                          (uint32_t)chip->major << 16 | (uint32_t)chip->minor << 8};
    return give(request, answer, type == AMDGPU_HW_IP_GFX || type == AMDGPU_HW_IP_COMPUTE ? sizeof answer : 0);
}

static int describe_firmware(const struct drm_amdgpu_info *request, const struct Engine *engine)
{
    switch (request->query_fw.fw_type) {
    case AMDGPU_INFO_FW_GFX_ME: return GIVE(request, engine->micro_engine);
    case AMDGPU_INFO_FW_GFX_PFP: return GIVE(request, engine->prefetch_parser);
    case AMDGPU_INFO_FW_GFX_MEC: return GIVE(request, engine->compute_engine);
    default: return GIVE(request, (uint32_t){0});
    }
}

int answer_query(const Kernel *kernel, void *argument)
{
    const struct drm_amdgpu_info *request = argument;
    const struct drm_amdgpu_heap_info heap = {24 * GIB, 24 * GIB, 0, 18 * GIB};
    switch (request->query) {
    case AMDGPU_INFO_ACCEL_WORKING:
    case AMDGPU_INFO_HW_IP_COUNT: return GIVE(request, (uint32_t){1});
    case AMDGPU_INFO_DEV_INFO: return describe_chip(request, kernel->chip);
    case AMDGPU_INFO_HW_IP_INFO: return describe_rings(request, kernel->chip);
    case AMDGPU_INFO_FW_VERSION: return describe_firmware(request, engine_of(kernel->chip));
    case AMDGPU_INFO_MEMORY: return GIVE(request, (struct drm_amdgpu_memory_info){heap, heap, heap});
    case AMDGPU_INFO_VRAM_GTT: return GIVE(request, (struct drm_amdgpu_info_vram_gtt){24 * GIB, 24 * GIB, 24 * GIB});
    case AMDGPU_INFO_VRAM_USAGE:
    case AMDGPU_INFO_VIS_VRAM_USAGE:
    case AMDGPU_INFO_GTT_USAGE: return GIVE(request, (uint64_t){0});
    case AMDGPU_INFO_TIMESTAMP: return GIVE(request, (uint64_t){gpu_timestamp()});
    case AMDGPU_INFO_READ_MMR_REG:
        if (request->read_mmr_reg.dword_offset != ADDRESS_CONFIG_REGISTER)
            return EINVAL;
        return GIVE(request, engine_of(kernel->chip)->address_config);
    default: return EINVAL;
    }
}
