; The scalar unit. A `salu` row is: instruction, result, SCC after it (1 before), sources.

; on: gfx1030/32 gfx1100/64 gfx1201/32
; case: arithmetic
salu s_add_u32, 1, 1, 0xffffffff, 2
salu s_add_u32, 3, 0, 1, 2
salu s_sub_u32, -1, 1, 1, 2
salu s_add_i32, 0x80000000, 1, 0x7fffffff, 1
salu s_add_i32, 1, 0, -1, 2
salu s_sub_i32, 0x7fffffff, 1, 0x80000000, 1
salu s_addc_u32, 0, 1, 0xffffffff, 0
salu s_subb_u32, 0, 0, 3, 2
salu s_mul_hi_i32, -1, 1, -2, 3
salu s_mul_hi_u32, 2, 1, -2, 3
salu s_lshl2_add_u32, 5, 1, 0x40000001, 1
salu s_absdiff_i32, 0x7fffffff, 1, 0x80000000, 1
salu s_abs_i32, 0x80000000, 1, 0x80000000
salu s_min_i32, -1, 0, 1, -1
salu s_min_u32, 1, 1, 1, -1

; case: bits
salu s_lshl_b32, 0, 0, 0x80000000, 33
salu s_ashr_i32, -2, 1, 0x80000000, 30
salu s_bfe_u32, 0x23, 1, 0x1234, 0x80004
salu s_bfe_i32, -1, 1, 0x0f00, 0x40008
salu s_bfe_i32, 0, 0, -1, 4
salu s_bfm_b32, 0x70, 1, 3, 4
salu s_andn2_b32, 0, 0, 5, 7
salu s_xnor_b32, 0, 0, 0, -1
salu s_brev_b32, 0x48000000, 1, 0x12
salu s_flbit_i32_b32, 16, 1, 0xcccc
salu s_flbit_i32, 16, 1, 0xffff3333
salu s_flbit_i32, -1, 1, -1
salu s_ff1_i32_b32, -1, 1, 0
salu s_bcnt0_i32_b32, 0, 0, -1
salu s_wqm_b32, 0xf0f0, 1, 0x2080
salu s_quadmask_b32, 0xa, 1, 0x2080
salu s_pack_lh_b32_b16, 0x33332222, 1, 0x11112222, 0x33334444

; case: 64 bits, with an inline constant sign-extended and a literal zero-extended
s_lshl_b64 s[20:21], -1, 36
expect s20, 0
expect s21, 0xfffffff0
s_mov_b64 s[20:21], 0x7ffffff0
expect s21, 0
s_bitset1_b64 s[20:21], 63
s_ashr_i64 s[22:23], s[20:21], 60
expect s22, -8
s_bitreplicate_b64_b32 s[20:21], 0x80000001
expect s20, 3
expect s21, 0xc0000000

; case: saving EXEC
s_mov_b32 s22, 0xf0
s_and_saveexec_b32 s20, s22
s_mov_b32 s21, exec_lo
s_andn1_wrexec_b32 s23, 0x30
expect s20, -1
expect s21, 0xf0
expect s23, 0xc0

; case: a loop, and indexed registers
s_mov_b32 s20, 0
s_movk_i32 s21, 10
1: s_add_u32 s20, s20, s21
s_addk_i32 s21, 0xffff
s_cmp_lg_u32 s21, 0
s_cbranch_scc1 1b
expect s20, 55
s_mov_b32 m0, 2
s_movreld_b32 s30, s20
s_movrels_b32 s24, s30
expect s32, 55
expect s24, 55

; on: gfx1151/32 gfx1201/32
; case: floats
salu s_add_f32, 0x40400000, 1, 1.0, 2.0
salu s_mul_f16, 0x4600, 1, 0xffff4000, 0x4200
salu s_cvt_hi_f32_f16, 2.0, 1, 0x40003c00
salu s_cvt_i32_f32, 0x7fffffff, 1, 0x7f800000
s_mov_b32 s20, 0x7fc00000
s_cmp_nlt_f32 s20, 1.0
s_cselect_b32 s21, 1, 0
s_cmp_ge_f32 s20, 1.0
s_cselect_b32 s22, 1, 0
expect s21, 1
expect s22, 0
