/* Turns the vertex side's registers into the front half of a draw. */
#include "sim/amdgpu/geometry.h"

#include <string.h>

#include "sim/geometry/fields.h"
#include "sim/registers.h"

// clang-format off
static const Register HS_PGM_LO          = {0xb520,  0xb520,  0xb424,  0, 0};
static const Register HS_PGM_HI          = {0xb524,  0xb524,  0xb418,  0, 0};
static const Register HS_RSRC            = {0xb428,  0xb428,  0xb428,  4, 4};
static const Register HS_USER_DATA       = {0xb430,  0xb430,  0xb430,  4, 4};
static const Register HS_POINTER         = {0xb408,  0xb420,  0xb410,  4, 4};
static const Register GS_PGM_LO          = {0xb320,  0xb320,  0xb224,  0, 0};
static const Register GS_PGM_HI          = {0xb324,  0xb324,  0xb218,  0, 0};
static const Register GS_RSRC            = {0xb228,  0xb228,  0xb228,  4, 4};
static const Register GS_USER_DATA       = {0xb230,  0xb230,  0xb230,  4, 4};
static const Register GS_POINTER         = {0xb208,  0xb220,  0xb210,  4, 4};
static const Register VS_PGM_LO          = {0xb120,  0,       0,       0, 0};
static const Register VS_PGM_HI          = {0xb124,  0,       0,       0, 0};
static const Register VS_RSRC            = {0xb128,  0,       0,       4, 0};
static const Register VS_USER_DATA       = {0xb130,  0,       0,       4, 0};
static const Register MESHLET_DIM        = {0,       0xb2b0,  0xb2b0,  0, 0};
static const Register MESHLET_EXP_ALLOC  = {0,       0xb2b4,  0xb2b4,  0, 0};
static const Register MESHLET_CTRL       = {0,       0,       0xb2b8,  0, 0};
static const Register STAGES_EN          = {0x28b54, 0x28b54, 0x28a98, 0, 0};
static const Register PRIMITIVEID_EN     = {0x28a84, 0x28a84, 0x30988, 0, 0};
static const Register OUT_PRIM_TYPE      = {0x28a6c, 0x30998, 0x30998, 0, 0};
static const Register PAYLOAD_CNTL       = {0x28a98, 0x28a98, 0x28aa0, 0, 0};
static const Register VS_OUT_CONFIG      = {0x286c4, 0x286c4, 0xb0c4,  0, 0};
static const Register IDX_FORMAT         = {0x28708, 0x28708, 0x28648, 0, 0};
static const Register POS_FORMAT         = {0x2870c, 0x2870c, 0x2864c, 0, 0};
static const Register VS_OUT_CNTL        = {0x2881c, 0x2881c, 0x28818, 0, 0};
static const Register GE_CNTL            = {0x3096c, 0x3096c, 0x3096c, 0, 0};
static const Register GS_ONCHIP_CNTL     = {0x28a44, 0,       0,       0, 0};
static const Register MAX_OUTPUT         = {0x287fc, 0x287fc, 0x287fc, 0, 0};
static const Register NGG_SUBGRP_CNTL    = {0x28b4c, 0x28b4c, 0x28b4c, 0, 0};
static const Register GS_MAX_VERT_OUT    = {0x28b38, 0x28b38, 0x28b38, 0, 0};
static const Register GS_INSTANCE_CNT    = {0x28b90, 0x28b90, 0x28b3c, 0, 0};
static const Register ESGS_ITEMSIZE      = {0x28aac, 0x28aac, 0,       0, 0};
static const Register LS_HS_CONFIG       = {0x28b58, 0x28b58, 0x28b58, 0, 0};
static const Register TF_PARAM           = {0x28b6c, 0x28b6c, 0x28aa4, 0, 0};
static const Register TF_RING_SIZE       = {0x30938, 0x30938, 0x30938, 0, 0};
static const Register OFFCHIP_PARAM      = {0x3093c, 0x3093c, 0x3093c, 0, 0};
static const Register TF_BASE            = {0x30940, 0x30940, 0x30940, 0, 0};
static const Register TF_BASE_HI         = {0x30984, 0x30984, 0x3099c, 0, 0};
static const Register PRIMITIVE_TYPE     = {0x30908, 0x30908, 0x30908, 0, 0};
static const Register RING_BASE          = {0,       0x31118, 0x31118, 0, 0};
static const Register RING_SIZE          = {0,       0x3111c, 0x3111c, 0, 0};
static const Register GSVS_RING_SIZE     = {0x30904, 0,       0,       0, 0};
static const Register GSVS_ITEMSIZE      = {0x28ab0, 0,       0,       0, 0};
static const Register GSVS_OFFSET_1      = {0x28a60, 0,       0,       4, 0};
static const Register STRMOUT_CONFIG     = {0x28b94, 0,       0,       0, 0};
static const Register STRMOUT_BUFFERS    = {0x28b98, 0,       0,       0, 0};
static const Register STRMOUT_SIZE       = {0x28ad0, 0,       0,       16, 0};
static const Register STRMOUT_STRIDE     = {0x28ad4, 0,       0,       16, 0};
// clang-format on

enum { GS_REGISTERS = 0x31088, ORDERED_ID_BASE = 0x309b0 };

static bool read_topology(uint32_t type, sim_topology *topology)
{
    static const uint8_t types[SIM_TOPOLOGY_COUNT] = {[SIM_POINTS] = 1,
                                                      [SIM_LINES] = 2,
                                                      [SIM_LINE_STRIP] = 3,
                                                      [SIM_TRIANGLES] = 4,
                                                      [SIM_TRIANGLE_FAN] = 5,
                                                      [SIM_TRIANGLE_STRIP] = 6,
                                                      [SIM_PATCHES] = 9,
                                                      [SIM_LINES_WITH_ADJACENCY] = 10,
                                                      [SIM_LINE_STRIP_WITH_ADJACENCY] = 11,
                                                      [SIM_TRIANGLES_WITH_ADJACENCY] = 12,
                                                      [SIM_TRIANGLE_STRIP_WITH_ADJACENCY] = 13,
                                                      [SIM_RECTANGLES] = 17};
    for (*topology = 0; *topology < COUNT_OF(types); ++*topology)
        if (types[*topology] == type)
            return true;
    return complain("primitive type %u is not modelled", type);
}

static uint64_t read_pointer(const Queue *queue, Register low)
{
    return join_words(get(queue, low), *locate(queue, low, 1));
}

static void read_hull(const Queue *queue, sim_geometry *draw)
{
    draw->hull = read_shader(queue, (ShaderRegisters){HS_PGM_LO, HS_PGM_HI, HS_RSRC, HS_USER_DATA},
                             field_of(draw->vgt_shader_stages_en, STAGES_HULL_WAVE32));
    draw->hull_pointer = read_pointer(queue, HS_POINTER);
    draw->vgt_ls_hs_config = get(queue, LS_HS_CONFIG);
    draw->vgt_tf_param = get(queue, TF_PARAM);
    draw->vgt_hs_offchip_param = get(queue, OFFCHIP_PARAM);
    draw->factor_ring_address = base_address(get(queue, TF_BASE), get(queue, TF_BASE_HI));
    draw->factor_ring_bytes = 4 * field(get(queue, TF_RING_SIZE), 16, 0);
    draw->patch_vertices = chip_generation(queue->chip) == 4 ? field(get(queue, PRIMITIVE_TYPE), 11, 6)
                                                             : field(draw->vgt_ls_hs_config, 13, 8);
}

static void read_merged(const Queue *queue, sim_geometry *draw)
{
    draw->vertex = read_shader(queue, (ShaderRegisters){GS_PGM_LO, GS_PGM_HI, GS_RSRC, GS_USER_DATA},
                               field_of(draw->vgt_shader_stages_en, STAGES_WAVE32));
    draw->vertex_pointer = read_pointer(queue, GS_POINTER);
    draw->vgt_gs_out_prim_type = get(queue, OUT_PRIM_TYPE);
    draw->vgt_draw_payload_cntl = get(queue, PAYLOAD_CNTL);
    draw->spi_shader_idx_format = get(queue, IDX_FORMAT);
    draw->ge_cntl = get(queue, GE_CNTL);
    draw->vgt_gs_onchip_cntl = get(queue, GS_ONCHIP_CNTL);
    draw->ge_max_output_per_subgroup = get(queue, MAX_OUTPUT);
    draw->ge_ngg_subgrp_cntl = get(queue, NGG_SUBGRP_CNTL);
    draw->vgt_gs_max_vert_out = get(queue, GS_MAX_VERT_OUT);
    draw->vgt_gs_instance_cnt = get(queue, GS_INSTANCE_CNT);
    draw->vgt_esgs_ring_itemsize = get(queue, ESGS_ITEMSIZE);
    draw->spi_shader_gs_meshlet_dim = get(queue, MESHLET_DIM);
    draw->spi_shader_gs_meshlet_exp_alloc = get(queue, MESHLET_EXP_ALLOC);
    draw->spi_shader_gs_meshlet_ctrl = get(queue, MESHLET_CTRL);
    draw->ring_address = (uint64_t)get(queue, RING_BASE) << 16;
    draw->ring_bytes = (field(get(queue, RING_SIZE), 7, 0) + 1) << 16; /* the first shader engine's part */
}

static void read_legacy(const Queue *queue, sim_geometry *draw)
{
    sim_legacy_geometry *legacy = &draw->legacy;
    legacy->vertex = read_shader(queue, (ShaderRegisters){VS_PGM_LO, VS_PGM_HI, VS_RSRC, VS_USER_DATA},
                                 field_of(draw->vgt_shader_stages_en, STAGES_LEGACY_WAVE32));
    legacy->vgt_gsvs_ring_size = get(queue, GSVS_RING_SIZE);
    legacy->vgt_gsvs_ring_itemsize = get(queue, GSVS_ITEMSIZE);
    legacy->vgt_strmout_config = get(queue, STRMOUT_CONFIG);
    legacy->vgt_strmout_buffer_config = get(queue, STRMOUT_BUFFERS);
    for (uint32_t i = 0; i < SIM_STREAMS; i++) {
        legacy->vgt_gsvs_ring_offset[i] = i ? *locate(queue, GSVS_OFFSET_1, i - 1) : 0;
        legacy->vgt_strmout_buffer_size[i] = *locate(queue, STRMOUT_SIZE, i);
        legacy->vgt_strmout_vtx_stride[i] = *locate(queue, STRMOUT_STRIDE, i);
    }
}

/* Packets read and write the counters that are registers, so those are where the counts are kept. */
static bool draw_with_streamout(Queue *queue, sim_geometry *draw)
{
    sim_streamout *state = draw->streamout = &queue->streamout;
    uint32_t *gs_registers = register_at(queue, GS_REGISTERS), *ordered_id = register_at(queue, ORDERED_ID_BASE);
    memcpy(state->gs_registers, gs_registers, sizeof state->gs_registers);
    state->ordered_id = *ordered_id;
    draw->gds = (uint8_t *)queue->gds;
    draw->gds_bytes = GDS_BYTES;
    bool succeeded = draw_geometry(queue, draw);
    memcpy(gs_registers, state->gs_registers, sizeof state->gs_registers);
    *ordered_id = state->ordered_id;
    return succeeded;
}

bool run_draw(Queue *queue, sim_geometry *draw)
{
    uint32_t stages = draw->vgt_shader_stages_en = get(queue, STAGES_EN);
    bool is_ngg = chip_generation(queue->chip) > 2 || field_of(stages, STAGES_NGG);
    if (queue->is_compute)
        return complain("a compute ring cannot draw");
    if (!draw->instance_count || !(draw->vertex_count || draw->mesh_groups[0]))
        return true;
    if ((draw->mesh_groups[0] != 0) != (chip_generation(queue->chip) > 2 && field_of(stages, STAGES_FAST_LAUNCH)))
        return complain("the packets for mesh shaders and GS_FAST_LAUNCH need each other");
    draw->vgt_primitiveid_en = get(queue, PRIMITIVEID_EN);
    draw->spi_vs_out_config = get(queue, VS_OUT_CONFIG);
    draw->spi_shader_pos_format = get(queue, POS_FORMAT);
    draw->pa_cl_vs_out_cntl = get(queue, VS_OUT_CNTL);
    draw->last_vertex_provokes = field(get(queue, SU_SC_MODE_CNTL), 19, 19);
    if (field_of(stages, STAGES_HULL))
        read_hull(queue, draw);
    if (is_ngg || field_of(stages, STAGES_GEOMETRY))
        read_merged(queue, draw);
    if (!is_ngg)
        read_legacy(queue, draw);
    return (draw->mesh_groups[0] || read_topology(field(get(queue, PRIMITIVE_TYPE), 5, 0), &draw->topology)) &&
           draw_with_streamout(queue, draw);
}
