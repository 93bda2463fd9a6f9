; The wait counters, and who may see a write.

; on: gfx1030/32 gfx1100/64
; case: reading a load's result
; fault: W1
global_load_ubyte v1, v0, s[4:5]
s_waitcnt vmcnt(0) ; fix
v_mov_b32 v2, v1 ; here

; case: overwriting it
; fault: W1
ds_read_b32 v1, v0
s_waitcnt lgkmcnt(0) ; fix
v_mov_b32 v1, 0 ; here

; case: loads complete in order, so a wait counts the later ones
; fault: W1
global_load_ubyte v1, v0, s[4:5]
global_load_ubyte v2, v0, s[4:5]
global_load_ubyte v3, v0, s[4:5] ; fix
s_waitcnt vmcnt(2)
v_mov_b32 v4, v1 ; here

; case: stores do not count among them
; fault: W1
global_load_ubyte v1, v0, s[4:5]
global_store_byte v0, v0, s[4:5]
s_waitcnt vmcnt(1)
s_waitcnt vmcnt(0) ; fix
v_mov_b32 v4, v1 ; here

; case: nor do scalar loads count among LDS operations
; fault: W1
ds_read_b32 v1, v0
s_load_dword s20, s[4:5], 0
ds_write_b32 v0, v0 ; fix
s_waitcnt lgkmcnt(1)
v_mov_b32 v4, v1 ; here

; case: scalar loads complete in any order
; fault: W3
s_load_dword s20, s[4:5], 0
s_load_dword s21, s[4:5], 4
s_waitcnt lgkmcnt(1)
s_waitcnt lgkmcnt(0) ; fix
s_mov_b32 s22, s20 ; here

; case: a flat load is on both counters
; fault: W1
v_mov_b32 v2, s4
v_mov_b32 v3, s5
flat_load_dword v1, v[2:3]
s_waitcnt vmcnt(0)
s_waitcnt lgkmcnt(0) ; fix
v_mov_b32 v4, v1 ; here

; case: a load may overwrite a pending one of its own kind (W5, W7), but no other
; fault: W1
global_load_ubyte v1, v0, s[4:5]
global_load_sbyte v1, v0, s[4:5]
s_waitcnt vmcnt(0) ; fix
ds_read_b32 v1, v0 ; here
ds_read_u8 v1, v0

; case: a load from the previous trip of a loop
; fault: W1
s_mov_b32 s20, 2
1: s_nop 0
s_waitcnt vmcnt(0) ; fix
v_mov_b32 v2, v1 ; here
global_load_ubyte v1, v0, s[4:5]
s_sub_u32 s20, s20, 1
s_cbranch_scc0 1b

; case: a scalar load of what the dispatch wrote
; fault: scalar-cache
global_store_byte v0, v0, s[4:5]
s_waitcnt_vscnt null, 0
s_dcache_inv ; fix
s_load_dword s20, s[4:5], 0 ; here

; case: another workgroup's write needs an invalidate
; with: two-groups
; fault: incoherent
buffer_gl1_inv ; fix
buffer_gl0_inv
global_load_ubyte v1, v0, s[4:5] ; here
global_store_byte v0, v0, s[4:5]

; case: or coherence bits; and its bytes are told from their neighbours
; with: two-groups
; fault: incoherent
v_mov_b32 v2, s16
v_mov_b32 v3, 0
global_load_ubyte v1, v2, s[4:5]
global_load_ubyte v1, v3, s[4:5] glc dlc
s_branch 1f ; fix
global_load_ubyte v1, v3, s[4:5] ; here
1: global_store_byte v2, v0, s[4:5]

; case: an LDS store must be complete before the barrier
; with: two-waves
; fault: release aco
ds_write_b8 v0, v0
s_waitcnt lgkmcnt(0) ; fix
s_barrier
v_xor_b32 v1, WAVE, v0
ds_read_b32 v2, v1 ; here

; case: so must a store to memory
; with: two-waves
; fault: release aco
global_store_byte v0, v0, s[4:5]
s_waitcnt_vscnt null, 0 ; fix
s_barrier
v_xor_b32 v1, WAVE, v0
global_load_ubyte v2, v1, s[4:5] ; here

; case: in WGP mode the waves of a workgroup have different caches
; with: two-waves wgp
; fault: incoherent
global_store_byte v0, v0, s[4:5]
s_waitcnt_vscnt null, 0
s_barrier
buffer_gl0_inv ; fix
v_xor_b32 v1, WAVE, v0
global_load_ubyte v2, v1, s[4:5] ; here

; on: gfx1100/32
; case: the other lanes of a pending register
; fault: W9
s_mov_b32 exec_lo, 1
global_load_u8 v1, v0, s[4:5]
s_mov_b32 exec_lo, 2
s_waitcnt vmcnt(0) ; fix
v_mov_b32 v1, 0 ; here

; case: a message's result (W13)
; fault: W3
s_sendmsg_rtn_b64 s[20:21], sendmsg(MSG_RTN_GET_REALTIME)
s_waitcnt lgkmcnt(0) ; fix
s_mov_b32 s22, s21 ; here

; on: gfx1030/32
; case: ACO writes the other lanes on RDNA2
; fault: W9 aco
s_mov_b32 exec_lo, 1
global_load_ubyte v1, v0, s[4:5]
s_mov_b32 exec_lo, 2
s_waitcnt vmcnt(0) ; fix
v_mov_b32 v1, 0 ; here

; on: gfx1201/32
; case: the counters are split
; fault: W3
s_load_b32 s20, s[4:5], 0
ds_load_b32 v1, v0
global_load_u8 v2, v0, s[4:5]
s_wait_loadcnt_dscnt 0
v_add_nc_u32 v1, v1, v2
s_wait_kmcnt 0 ; fix
s_mov_b32 s21, s20 ; here

; case: loads write their registers in any order
; fault: W6
global_load_u8 v1, v0, s[4:5]
s_wait_loadcnt 0 ; fix
global_load_i8 v1, v0, s[4:5] ; here

; case: a store at system scope
; fault: W17 aco llvm
global_load_u8 v1, v0, s[4:5]
s_wait_loadcnt 0 ; fix
global_store_b8 v0, v0, s[4:5] scope:SCOPE_SYS ; here

; case: a release ends at the barrier's signal
; with: two-waves
; fault: release aco
ds_store_b8 v0, v0
s_wait_dscnt 0 ; fix
s_barrier_signal -1
s_wait_dscnt 0
s_barrier_wait -1
v_xor_b32 v1, 32, v0
ds_load_u8 v2, v1 ; here

; case: another workgroup's write needs device scope
; with: two-groups
; fault: incoherent
global_inv scope:SCOPE_DEV ; fix
global_load_u8 v1, v0, s[4:5] scope:SCOPE_SE ; here
global_store_b8 v0, v0, s[4:5]
