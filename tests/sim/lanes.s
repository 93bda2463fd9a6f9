; EXEC, moves between lanes, and matrices. v0 starts as the lane's number.

; on: gfx1030/64 gfx1100/32 gfx1100/64 gfx1201/64
; case: inactive lanes keep their values, and v_cmpx narrows EXEC
v_mov_b32 v1, 0
v_cmpx_gt_u32 40, v0
v_cmpx_lt_u32 3, v0
v_mov_b32 v1, 1
s_mov_b64 s[20:21], exec
v_readfirstlane_b32 s22, v0
set_exec -1, -1
expect_mask 0xfffffff0, 0xff
expect s22, 4
v_subrev_nc_u32 v2, 4, v0
v_sub_nc_u32 v2, 36, v2 clamp
v_min_u32 v2, 1, v2
expect v1, v2

; case: lane numbers
v_mbcnt_lo_u32_b32 v1, -1, 0
v_mbcnt_hi_u32_b32 v1, -1, v1
expect v1, v0
v_writelane_b32 v1, 7, 64
v_readlane_b32 s20, v1, 0
expect s20, 7

; case: DPP
v_mov_b32_dpp v1, v0 quad_perm:[1,0,3,2]
v_xor_b32 v2, 1, v0
expect v1, v2
v_mov_b32_dpp v1, v0 row_half_mirror
v_xor_b32 v2, 7, v0
expect v1, v2
v_mov_b32_dpp v1, v0 dpp8:[3,2,1,0,7,6,5,4]
v_xor_b32 v2, 3, v0
expect v1, v2
v_mov_b32_dpp v1, v0 row_ror:1
v_add_nc_u32 v2, 15, v0
v_bfi_b32 v2, 15, v2, v0
expect v1, v2

; case: a DPP lane with no source, or an inactive one, is not written unless bound_ctrl makes the source 0
v_mov_b32 v1, -1
v_mov_b32 v2, -1
v_mov_b32 v3, -1
v_mov_b32 v4, -1
set_exec 0x50000, 0
v_mov_b32_dpp v1, v0 row_shr:1
v_mov_b32_dpp v2, v0 row_shr:1 bound_ctrl:1
v_mov_b32_dpp v3, v0 row_shl:1 fi:1
v_mov_b32_dpp v4, v0 row_share:2 row_mask:0xd
expect v1, -1
expect v2, 0
v_add_nc_u32 v5, 1, v0
expect v3, v5
expect v4, -1

; case: a bank mask leaves the other lanes of each row alone
v_mov_b32 v1, 0
v_mov_b32 v2, 4
v_mov_b32_dpp v1, v2 row_mirror bank_mask:0xa
v_and_b32 v2, 4, v0
expect v1, v2

; case: v_permlanex16 and swizzles
s_mov_b32 s20, 0x76543210
s_mov_b32 s21, 0xfedcba98
v_permlanex16_b32 v1, v0, s20, s21
v_xor_b32 v2, 16, v0
expect v1, v2
ds_swizzle_b32 v1, v0 offset:swizzle(SWAP,16)
expect v1, v2
ds_swizzle_b32 v1, v0 offset:swizzle(QUAD_PERM,3,3,3,3)
v_or_b32 v2, 3, v0
expect v1, v2

; case: indexed registers
s_mov_b32 m0, 3
v_movreld_b32 v10, v0
v_movrels_b32 v1, v10
expect v13, v0
expect v1, v0

; on: gfx1030/64 gfx1100/64
; case: ds_bpermute stays within a half
v_mov_b32 v1, 4 * 33
ds_bpermute_b32 v2, v1, v0
v_and_or_b32 v3, v0, 32, 1
expect v2, v3

; on: gfx1201/64
; case: ds_bpermute spans the wave
v_mov_b32 v1, 4 * 33
ds_bpermute_b32 v2, v1, v0
expect v2, 33
v_permlane64_b32 v1, v0
v_xor_b32 v2, 32, v0
expect v1, v2

; on: gfx1030/64
; case: both halves see the same shared VGPR
set_exec 0, -1
v_mov_b32 v64, v0
set_exec -1, -1
v_or_b32 v1, 32, v0
expect v64, v1

; on: gfx1100/32
; case: WMMA with A[i][k] = i and B[k][j] = 1: even rows are in the first 16 lanes, and odd rows in the others
v_and_b32 v1, 15, v0
v_mul_lo_u32 v10, 0x01010101, v1
v_mov_b32 v11, v10
v_mov_b32 v12, v10
v_mov_b32 v13, v10
.irp reg, v14, v15, v16, v17
v_mov_b32 \reg, -1
.endr
v_wmma_i32_16x16x16_iu8 v[20:27], v[10:13], v[14:17], 1 neg_lo:[0,1,0]
v_and_b32 v1, 16, v0
v_sub_nc_u32 v1, 1 - 6 * 16, v1
expect v23, v1

; on: gfx1201/32
; case: WMMA with A[i][k] = i and B[k][j] = 1: rows 0 to 7 are in the first 16 lanes, two to a register
v_and_b32 v1, 15, v0
v_cvt_f32_u32 v1, v1
.irp reg, v10, v11, v12, v13
v_cvt_pk_rtz_f16_f32 \reg, v1, v1
.endr
.irp reg, v14, v15, v16, v17
v_mov_b32 \reg, 0x3c003c00
.endr
v_wmma_f16_16x16x16_f16 v[20:23], v[10:13], v[14:17], 0
set_exec 0xffff, 0
expect v21, 0x52005000
set_exec 0xffff0000, 0
expect v21, 0x59805900
