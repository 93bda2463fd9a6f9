; Memory. s[0:3] describes the first 256 bytes at s[4:5], and word i holds i.

; on: gfx1030/64 gfx1100/32 gfx1201/64
; case: each dword of a buffer access is checked against the bounds
v_mov_b32 v1, 248
buffer_load_dwordx4 v[2:5], v1, s[0:3], null offen
expect v3, 63
expect v4, 0
v_mov_b32 v4, -1
buffer_store_dwordx4 v[2:5], v1, s[0:3], null offen
global_load_dword v6, v1, s[4:5] offset:8
expect v6, 64
s_buffer_load_dwordx2 s[20:21], s[0:3], 256
expect s20, 0

; case: a formatted access is in bounds wholly or not at all
v_mov_b32 v1, 248
tbuffer_load_format_xy v[2:3], v1, s[0:3], null format:[BUF_FMT_32_32_UINT] offen
expect v3, 63
tbuffer_load_format_xy v[2:3], v1, s[0:3], null format:[BUF_FMT_32_32_UINT] offen offset:4
expect v2, 0

; case: a fetch that succeeds leaves its residency code as it was
v_mov_b32 v1, 8
v_mov_b32 v3, 7
buffer_load_format_x v[2:3], v1, s[0:3], null offen tfe
expect v2, 2
expect v3, 7

; case: a buffer offset wraps at 32 bits
v_mov_b32 v1, -4
buffer_load_dword v2, v1, s[0:3], null offen offset:12
expect v2, 2

; case: an index counts in strides, and is checked against the records
s_or_b32 s1, s1, 8 << 16
s_mov_b32 s2, 3
s_and_b32 s3, s3, 0x1fffffff
buffer_load_dword v2, v0, s[0:3], null idxen offset:4
set_exec 4, 0
expect v2, 5
set_exec 8, 0
expect v2, 0

; case: bytes and halves
v_mov_b32 v1, 0
v_mov_b32 v2, 0x8081f2f3
global_store_dword v1, v2, s[4:5]
global_load_sbyte v3, v1, s[4:5] offset:1
expect v3, 0xfffffff2
global_load_ushort v3, v1, s[4:5] offset:1
expect v3, 0x81f2
global_load_sbyte_d16_hi v3, v1, s[4:5] offset:3
expect v3, 0xff8081f2
global_store_byte_d16_hi v1, v2, s[4:5] offset:5
global_load_dword v3, v1, s[4:5] offset:4
expect v3, 0x8101

; case: scalar loads ignore the low address bits
s_mov_b32 s20, 9
s_load_dwordx2 s[22:23], s[4:5], s20 offset:16
expect s22, 6
expect s23, 7

; case: LDS
v_lshlrev_b32 v1, 2, v0
v_not_b32 v2, v0
ds_write2st64_b32 v1, v0, v2 offset0:1 offset1:2
ds_read2_b32 v[2:3], v1 offset0:64 offset1:128
expect v2, v0
v_not_b32 v3, v3
expect v3, v0
ds_write_b32 v1, v0 offset:1024
ds_read_b32 v2, v1 offset:1024
expect v2, 0

; case: atomics run in lane order, and return the old value
v_mov_b32 v1, 0
v_mov_b32 v2, 1
ds_write_b32 v1, v1
ds_add_rtn_u32 v3, v1, v2
expect v3, v0
ds_read_b32 v3, v1
expect v3, WAVE

; case: atomic operations, as: instruction, old value, operand, new value
set_exec 1, 0
atomic global_atomic_sub, 1, 2, -1
atomic global_atomic_smin, 1, -2, -2
atomic global_atomic_umin, 1, -2, 1
atomic global_atomic_inc, 5, 5, 0
atomic global_atomic_inc, 4, 5, 5
atomic global_atomic_dec, 0, 5, 5
atomic global_atomic_dec, 3, 5, 2
atomic global_atomic_fmin, 0x7fc00000, 2.0, 2.0
atomic global_atomic_fmax, -1.0, 0x7fc00000, -1.0

; case: only the first lane wins a compare-and-swap
v_mov_b32 v1, 28
v_add_nc_u32 v2, 100, v0
v_mov_b32 v3, 7
global_atomic_cmpswap v1, v[2:3], s[4:5]
global_load_dword v4, v1, s[4:5]
expect v4, 100

; case: scratch is private to a lane, and flat addresses reach it and LDS
.if .amdgcn.gfx_generation_number == 10
s_setreg_b32 hwreg(HW_REG_FLAT_SCR_LO), s4
s_setreg_b32 hwreg(HW_REG_FLAT_SCR_HI), s5
.endif
v_mov_b32 v2, 8
scratch_store_dword v2, v0, off offset:4
s_mov_b64 s[20:21], src_private_base
v_mov_b32 v3, s21
flat_load_dword v4, v[2:3] offset:4
expect v4, v0
s_mov_b64 s[20:21], src_shared_base
v_mov_b32 v3, s21
v_lshlrev_b32 v2, 2, v0
flat_store_dword v[2:3], v0
ds_read_b32 v4, v2
expect v4, v0

; on: gfx1100/32
; case: a barrier orders the waves' use of LDS
; with: two-waves
v_lshlrev_b32 v1, 2, v0
ds_store_b32 v1, v0
s_barrier
v_xor_b32 v2, 32, v0
v_lshlrev_b32 v1, 2, v2
ds_load_b32 v3, v1
expect v3, v2

; case: the first wave spins until the second writes
; with: two-waves
v_mov_b32 v1, 0
v_readfirstlane_b32 s20, v0
s_cmp_eq_u32 s20, 0
s_cbranch_scc1 1f
ds_store_b32 v1, v1
1: ds_load_b32 v2, v1
v_cmp_ne_u32 vcc_lo, 0, v2
s_cbranch_vccnz 1b
expect v2, 0

; case: a wave that has ended does not hold a barrier up
; with: two-waves
v_readfirstlane_b32 s20, v0
s_cmp_eq_u32 s20, 0
s_cbranch_scc0 1f
s_barrier
expect s20, 0
1:

; on: gfx1201/32 gfx1201/64
; case: a transposing load gives each lane a column of its 8 lanes' rows
v_lshlrev_b32 v1, 4, v0
.if WAVE == 64
global_load_tr_b128 v[2:3], v1, s[4:5]
.else
global_load_tr_b128 v[2:5], v1, s[4:5]
.endif
; Row r holds 4r, 0, 4r + 1, 0 and so on. An even lane's first two rows are r and r + 1.
v_and_b32 v6, 24, v0
v_bfe_u32 v7, v0, 5, 1
v_lshl_add_u32 v6, v7, 2, v6
v_bfe_u32 v7, v0, 1, 2
v_lshl_add_u32 v6, v6, 2, v7
v_mul_u32_u24 v6, 0x10001, v6
v_add_nc_u32 v6, 0x40000, v6
v_not_b32 v7, v0
v_bfe_i32 v7, v7, 0, 1
v_and_b32 v8, v6, v7
expect v2, v8
v_add_nc_u32 v6, 0x80008, v6
v_and_b32 v8, v6, v7
expect v3, v8
