; The hazards. Where a distance ends one, the fix is the instruction that makes the distance long enough.

; on: gfx1030/32
; case: a mode change after a float atomic
; fault: R1
v_mov_b32 v1, 0
global_atomic_fmax v1, v0, s[4:5]
s_nop 1
s_nop 0 ; fix
s_denorm_mode 15 ; here

; on: gfx1100/32
; case: a transcendental's result
; fault: H1
v_rcp_f32 v1, v0
s_waitcnt_depctr 0x0fff ; fix
v_mov_b32 v2, v1 ; here

; case: it is safe after six VALU instructions
; fault: H1
v_rcp_f32 v1, v0
.rept 5
v_nop
.endr
v_nop ; fix
v_mov_b32 v2, v1 ; here

; case: or after two transcendentals, even across a branch
; fault: H1
v_rcp_f32 v1, v0
v_rcp_f32 v3, v0
s_branch 1f
1: s_nop 0
v_rcp_f32 v4, v0 ; fix
v_mov_b32 v2, v1 ; here

; case: a 64-bit multiply-add over its source
; fault: H12 aco
s_branch 1f ; fix
v_mad_u64_u32 v[0:1], null, v0, v0, 0 ; here
1: v_mad_u64_u32 v[2:3], null, v0, v0, 0

; case: over the addend's high half, which LLVM allows where that half is undefined
; fault: H12 aco llvm
s_branch 1f ; fix
v_mad_u64_u32 v[3:4], null, v0, v0, v[2:3] ; here
1: v_mad_u64_u32 v[4:5], null, v0, v0, v[2:3]

; case: a scratch address that carries out of bit 1
; fault: H14 aco
s_mov_b32 s20, 2
v_mov_b32 v1, 2
v_mov_b32 v1, 1 ; fix
scratch_store_b8 v1, v0, s20 ; here

; case: sources of a dual pair in one bank
; fault: dual-issue
v_dual_mov_b32 v2, v0 :: v_dual_mov_b32 v3, v1
s_endpgm ; fix
.long 0xca100100, 0x02020104 ; v_dual_mov_b32 v2, v0 :: v_dual_mov_b32 v3, v4

; case: three scalar sources
; fault: scalar-sources
v_add3_u32 v1, s0, s1, s0
s_endpgm ; fix
.long 0xd6550001, 0x00080200 ; v_add3_u32 v1, s0, s1, s2

; case: DPP on a reversed subtraction
; fault: reversed-dpp llvm
v_sub_nc_u32_dpp v1, v0, v0 row_shr:1
s_endpgm ; fix
v_subrev_nc_u32_dpp v1, v0, v0 row_shr:1 ; here

; on: gfx1100/64 gfx1151/64
; case: a lane mask shares no SGPR with another source
; fault: scalar-sources aco llvm
s_endpgm ; fix
.long 0xd5010001, 0x00100c04 ; v_cndmask_b32 v1, s4, s6, s[4:5]

; case: two results with a change of EXEC between them
; fault: H2
v_mov_b32 v1, 1
v_nop
s_mov_b64 exec, -1
v_nop
v_mov_b32 v2, 2
s_waitcnt_depctr 0x0fff ; fix
v_add_nc_u32 v3, v1, v2 ; here

; case: with a branch after the first, where ACO may lose sight of it
; fault: H2 aco
v_mov_b32 v1, 1
s_cbranch_execz 1f
1: s_mov_b64 exec, -1
v_mov_b32 v2, 2
s_waitcnt_depctr 0x0fff ; fix
v_add_nc_u32 v3, v1, v2 ; here

; case: with a loop before both, which excuses nobody
; fault: H2
1: s_cbranch_execz 1b
v_mov_b32 v1, 1
s_mov_b64 exec, -1
v_mov_b32 v2, 2
s_waitcnt_depctr 0x0fff ; fix
v_add_nc_u32 v3, v1, v2 ; here

; case: they are safe three VALU instructions apart
; fault: H2
v_mov_b32 v1, 1
v_nop
v_nop
v_nop ; fix
s_mov_b64 exec, -1
v_mov_b32 v2, 2
v_add_nc_u32 v3, v1, v2 ; here

; case: or five before the read
; fault: H2
v_mov_b32 v1, 1
s_mov_b64 exec, -1
v_mov_b32 v2, 2
.rept 4
v_nop
.endr
v_nop ; fix
v_add_nc_u32 v3, v1, v2 ; here

; case: a lane mask that the SALU overwrites
; fault: H5
v_cndmask_b32 v1, 0, 1, s[20:21]
s_mov_b32 s21, 0
s_waitcnt_depctr 0xfffe ; fix
s_mov_b32 s22, s21 ; here

; case: only ACO trusts the wait that a load implies
; fault: H5 aco
v_cndmask_b32 v1, 0, 1, s[20:21]
s_mov_b32 s21, 0
s_load_b32 s23, s[4:5], 0
s_waitcnt_depctr 0xfffe ; fix
s_mov_b32 s22, s21 ; here

; case: only ACO trusts another scalar source to cancel it
; fault: H5 aco
v_cndmask_b32 v1, 0, 1, s[20:21]
v_mov_b32 v2, s0
s_mov_b32 s21, 0
s_waitcnt_depctr 0xfffe ; fix
s_mov_b32 s22, s21 ; here

; case: a lane mask that the VALU overwrites
; fault: H5
v_cndmask_b32 v1, 0, 1, s[20:21]
v_cmp_eq_u32 s[20:21], 0, v0
s_waitcnt_depctr 0xf1ff ; fix
v_cndmask_b32 v1, 0, 1, s[20:21] ; here

; case: a compare that overwrites its source before the second half reads it
; fault: mask-overlap llvm
v_cmp_eq_u32 s[20:21], s22, v0
s_endpgm ; fix
v_cmp_eq_u32 s[20:21], s20, v0 ; here

; on: gfx1201/32
; case: an SGPR that the VALU has read, and the SALU overwrites, however long ago
; fault: H6
v_mov_b32 v1, s20
s_wait_alu 0
s_mov_b32 s21, 0
s_wait_alu 0xfffe ; fix
s_mov_b32 s22, s21 ; here

; case: ACO lets it expire after ten scalar instructions
; fault: H6 aco
v_mov_b32 v1, s20
s_mov_b32 s20, 0
.rept 10
s_mov_b32 s30, 0
.endr
s_wait_alu 0xfffe ; fix
s_mov_b32 s22, s20 ; here

; case: VCC that the VALU overwrites
; fault: H6
v_cndmask_b32 v1, v0, v0, vcc_lo
v_cmp_eq_u32 vcc_lo, 0, v0
s_wait_alu 0xf1ff
s_wait_alu 0xfffd ; fix
v_cndmask_b32 v1, v0, v0, vcc_lo ; here

; case: the program counter is not sign-extended
; fault: H19
s_getpc_b64 s[20:21]
s_sext_i32_i16 s21, s21 ; fix
s_load_b32 s22, s[20:21], 0 ; here

; case: a scalar transcendental into VCC
; fault: H20 llvm
v_s_rcp_f32 s20, s0
s_endpgm ; fix
v_s_rcp_f32 vcc_lo, s0 ; here

; on: gfx1100/32 gfx1201/32
; case: v_permlane after v_cmpx, which v_nop parts only for ACO
; fault: H7 aco
v_cmpx_ne_u32 1, v0
v_nop
v_mov_b32 v0, v0 ; fix
v_permlane16_b32 v1, v0, 0, 0 ; here

; case: a WMMA's result as the next one's input
; fault: H8
.if .amdgcn.gfx_generation_number == 11
v_wmma_i32_16x16x16_iu8 v[8:15], v[0:3], v[0:3], 0
v_nop ; fix
v_wmma_i32_16x16x16_iu8 v[16:23], v[0:3], v[12:15], 0 ; here
.else
v_wmma_i32_16x16x16_iu8 v[8:15], v[0:1], v[0:1], 0
v_nop ; fix
v_wmma_i32_16x16x16_iu8 v[16:23], v[0:1], v[12:13], 0 ; here
.endif

; case: freeing the VGPRs
; fault: H9
s_nop 0 ; fix
s_sendmsg sendmsg(MSG_DEALLOC_VGPRS) ; here

; case: freeing them under a store to scratch
; fault: H9
scratch_store_b32 off, v0, off
s_wait_idle ; fix
s_nop 0
s_sendmsg sendmsg(MSG_DEALLOC_VGPRS) ; here

; case: a long clause
; fault: H11
s_clause 31
.rept 32
v_nop
.endr
s_endpgm ; fix
s_clause 32 ; here

; case: going on after freeing the VGPRs
; fault: H9 aco llvm
s_nop 0
s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)
s_endpgm ; fix
v_mov_b32 v1, 0 ; here

; case: a clause of one
; fault: clause aco llvm
s_endpgm ; fix
s_clause 0 ; here
v_nop

; case: a clause that runs on into a wait
; fault: clause aco llvm
s_clause 2
s_load_b32 s20, s[4:5]
s_load_b32 s21, s[4:5]
s_nop 0 ; fix
s_wait_idle ; here

; case: a clause that starts idle
; fault: clause aco llvm
s_clause 1
s_load_b32 s20, s[4:5] ; fix
s_nop 0 ; here
s_load_b32 s21, s[4:5]

; case: a clause of a load and a store
; fault: clause aco llvm
v_mov_b32 v1, 0
s_clause 1
global_load_b32 v2, v1, s[4:5]
buffer_load_b32 v3, off, s[0:3], null ; fix
global_store_b32 v1, v0, s[4:5] offset:64 ; here

; case: a 64-bit shift that names one SGPR twice
; fault: scalar-sources aco llvm
s_endpgm ; fix
.long 0xd73d0001, 0x00000804 ; v_lshrrev_b64 v[1:2], s4, s[4:5]

; case: a lane mask in the high half of VCC
; fault: special-register aco llvm
v_cmp_eq_u32_e64 s20, v0, v0
s_endpgm ; fix
.long 0xd44a006b, 0x00020100 ; v_cmp_eq_u32 vcc_hi, v0, v0

; case: a scalar load into M0
; fault: special-register aco llvm
s_endpgm ; fix
.long 0xf4001f42, 0xf8000000 ; s_load_b32 m0, s[4:5]

; case: a misaligned formatted load
; fault: format-alignment llvm
v_mov_b32 v1, 2
tbuffer_load_format_x v2, v1, s[0:3], null format:[BUF_FMT_16_UINT] offen
v_mov_b32 v1, 4 ; fix
tbuffer_load_format_xy v[3:4], v1, s[0:3], null format:[BUF_FMT_16_16_UINT] offen ; here

; case: a swizzled buffer with no index
; fault: H16 llvm
s_or_b32 s1, s1, 0xc0100000
buffer_load_b32 v1, v0, s[0:3], null idxen
s_endpgm ; fix
buffer_load_u8 v2, off, s[0:3], null ; here

; case: half selection on a dot product
; fault: H18 aco
v_dot2_f32_f16 v1, v0, v0, v0
s_endpgm ; fix
.long 0xcc134801, 0x1c020100 ; the same with op_sel:[1,0,0]
