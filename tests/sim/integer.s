; Integer VALU instructions. A `valu` row is: instruction, result, sources, modifiers.

; on: gfx1030/64 gfx1100/32 gfx1201/64
; case: bits
valu v_bfe_u32, 0x23, 0x1234, 36, 8
valu v_bfe_u32, 0, -1, 0, 32
valu v_bfe_i32, -1, 0x0f00, 8, 4
valu v_bfe_i32, -2, 0x80000000, 30, 8
valu v_bfi_b32, 0x1bcd, 0xf000, 0x1234, 0xabcd
valu v_bfm_b32, 0x70, 35, 4
valu v_alignbit_b32, 0x81234567, 0x8, 0x12345678, 36
valu v_alignbit_b32, 0x12345678, 0x8, 0x12345678, 0
valu v_alignbyte_b32, 0xab123456, 0xab, 0x12345678, 5
valu v_perm_b32, 0xff00aa44, 0xaabbccdd, 0x11223344, 0x0d0c0700
valu v_perm_b32, 0xff0000ff, 0x80000000, 0x00008000, 0x0b0a0908
valu v_bcnt_u32_b32, 13, 0xff00, 5
valu v_ffbh_u32, -1, 0
valu v_ffbh_i32, 4, 0x0fffffff
valu v_ffbl_b32, 8, 0x100
valu v_bfrev_b32, 0x48000000, 0x12
valu v_ashrrev_i32, -2, 62, 0x80000000

; case: arithmetic
valu v_mul_u32_u24, 6, 0xff000002, 3
valu v_mad_i32_i24, -2, 0x00ffffff, 3, 1
valu v_mul_hi_u32_u24, 0xffff, 0xffffff, 0xffffff
valu v_mul_hi_i32_i24, -1, 0xffffff, 1
valu v_mul_hi_i32, -1, -2, 3
valu v_med3_i32, -1, 5, -3, -1
valu v_med3_u32, -3, 5, -3, -1
valu v_sad_u32, -1, 0, -2, 1
valu v_sad_u8, 0x103, 0xff000001, 0x00000003, 2
valu v_lerp_u8, 0x0201, 0x0101, 0x0202, 0x0100
valu v_add_nc_u32, -1, -2, 5, , clamp
valu v_sub_nc_u32, 0, 2, 5, , clamp
valu v_sub_nc_i32, 0x80000000, 0x80000001, 5, , clamp
valu v_cvt_pk_i16_i32, 0x7fff8000, -100000, 100000
valu v_dot4_u32_u8, 0x301, 0xff0000ff, 0x02000001, 4

; case: packed halves
valu v_pk_add_u16, 0x00030001, 0x0001ffff, 0x00020002
valu v_pk_add_u16, 0x0003ffff, 0x0001ffff, 0x00020002, , clamp
valu v_pk_sub_i16, 0x80007fff, 0x80017fff, 0x0005ffff, , clamp
valu v_pk_sub_u16, 0x00010000, 0x00030001, 0x00020002, , clamp
valu v_pk_ashrrev_i16, 0xffff0001, 0x001f0011, 0x80000002
valu v_pk_max_i16, 0x00010002, 0xffff0002, 0x00018000
valu v_pk_add_u16, 0x00210012, 0x00020001, 0x00200010, , op_sel:[1,0] op_sel_hi:[0,1]

; on: gfx1100/32 gfx1201/32
; case: carries and 64 bits
v_mov_b32 v1, -2
v_add_co_u32 v2, s20, v1, v0
expect_mask 0xfffffffc, 0
v_add_co_ci_u32 v3, s21, 0, 0, s20
v_min_u32 v4, 2, v0
v_lshrrev_b32 v4, 1, v4
expect v3, v4
v_mad_u64_u32 v[4:5], s20, v1, v1, -1
expect v4, 3
expect v5, 0xfffffffc
expect_mask -1, 0
v_mad_i64_i32 v[6:7], null, v1, 3, 1
expect v6, -5
expect v7, -1
v_lshrrev_b64 v[4:5], 36, v[6:7]
expect v4, 0x0fffffff
v_cmp_lt_i64 s20, v[6:7], 0
expect_mask -1, 0
v_cmp_lt_u64 s20, v[6:7], 64
expect_mask 0, 0

; case: register halves, and mixed signs in a dot product
v_mov_b32 v1, 0x80000003
v_mov_b32 v2, 0x11112222
v_add_nc_u16 v2.h, v1.l, v1.h
expect v2, 0x80032222
v_ashrrev_i16 v2.l, 4, v1.h
expect v2, 0x8003f800
v_cmp_lt_i16 s20, v1.h, v1.l
expect_mask -1, 0
v_swap_b16 v1.l, v1.h
expect v1, 0x00038000
valu v_dot4_i32_iu8, -254, 0xff, 0xff, 1, neg_lo:[1,0,0]
valu v_dot4_i32_iu8, 0x7fffffff, 0xff, 0xff, 0x7fffffff, neg_lo:[1,1,0] clamp

; case: both halves of a dual pair read the old values
v_mov_b32 v1, 1
v_mov_b32 v2, 2
v_mov_b32 v4, 10
v_dual_mov_b32 v2, v1 :: v_dual_add_nc_u32 v3, v4, v4
v_dual_mov_b32 v1, v3 :: v_dual_mov_b32 v4, v2
expect v1, 20
expect v4, 1

; on: gfx1100/32
; case: a dual pair swaps two registers
v_mov_b32 v1, 1
v_mov_b32 v2, 2
v_dual_mov_b32 v1, v2 :: v_dual_mov_b32 v2, v1
expect v1, 2
expect v2, 1

; on: gfx1030/64
; case: sub-dword addressing
valu v_add_nc_u32_sdwa, 0x17f, 0x8000, 0xff0000, , src0_sel:BYTE_1 src1_sel:BYTE_2
valu v_add_nc_u32_sdwa, 0xaa035555, 1, 0x102, , dst_sel:BYTE_2 dst_unused:UNUSED_PRESERVE
valu v_mov_b32_sdwa, 0xffff8000, 0x80, , , dst_sel:BYTE_1 dst_unused:UNUSED_SEXT
valu v_mov_b32_sdwa, 0x12340000, 0x12345678, , , dst_sel:WORD_1 dst_unused:UNUSED_PAD src0_sel:WORD_1
valu v_add_nc_u16, 0xaaaa0001, 0xffff, 2
v_mov_b32 v1, 0x8000
v_mov_b32_sdwa v2, sext(v1) src0_sel:BYTE_1
expect v2, -128
