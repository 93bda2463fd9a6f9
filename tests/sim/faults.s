; Faults that no rule of waits or hazards covers. None may reach the host's memory.

; on: gfx1100/32 gfx1201/64
; case: a load that ends past the mapping
; fault: unmapped
v_mov_b32 v1, 4092
v_mov_b32 v1, 4088 ; fix
global_load_b64 v[2:3], v1, s[4:5] ; here

; case: a descriptor that is larger than the mapping
; fault: unmapped
s_mov_b32 s2, -1
v_mul_u32_u24 v1, 1024, v0
v_mov_b32 v1, 0 ; fix
buffer_store_b32 v0, v1, s[0:3], null offen ; here

; case: an address from a register that nothing wrote
; fault: unmapped
s_mov_b64 s[20:21], s[4:5] ; fix
s_load_b32 s22, s[20:21], 0 ; here

; case: a store to the code
; fault: read-only
s_getpc_b64 s[20:21]
s_sext_i32_i16 s21, s21
s_mov_b64 s[20:21], s[4:5] ; fix
global_store_b8 v0, v0, s[20:21] ; here

; case: a jump to nowhere
; fault: unmapped
s_setpc_b64 s[8:9]

; case: a negative scalar offset
; fault: negative-offset
s_add_u32 s4, s4, 64
s_mov_b32 s20, 0
s_mov_b32 s20, 4 ; fix
s_load_b32 s22, s[4:5], s20 offset:-4 ; here

; case: past the lane's scratch
; fault: scratch
v_mov_b32 v1, 61
v_mov_b32 v1, 60 ; fix
scratch_load_b32 v2, v1, off ; here

; case: a misaligned atomic
; fault: misaligned
v_mov_b32 v1, 4
v_mov_b32 v1, 8 ; fix
global_atomic_add_u64 v1, v[2:3], s[4:5] ; here

; case: a VGPR beyond the allocation
; fault: register
v_lshlrev_b64 v[62:63], 1, v[0:1]
s_endpgm ; fix
v_lshlrev_b64 v[63:64], 1, v[0:1] ; here

; case: the same by an index
; fault: register
s_mov_b32 m0, 63
s_mov_b32 m0, 62 ; fix
v_movreld_b32 v1, v0 ; here

; case: an unknown instruction
; fault: unknown
s_endpgm ; fix
.long 0xffffffff

; case: an instruction that the simulator lacks
; fault: unsupported
v_trig_preop_f64 v[2:3], v[0:1], 0 ; here

; case: a trap
; fault: trap
s_trap 2 ; here

; case: an endless loop
; fault: budget
1: s_mov_b32 s20, 0
s_endpgm ; fix
s_branch 1b

; on: gfx1030/32
; case: scratch before its base is set
; fault: scratch
s_setreg_b32 hwreg(HW_REG_FLAT_SCR_LO), s4
s_setreg_b32 hwreg(HW_REG_FLAT_SCR_HI), s5 ; fix
scratch_store_dword off, v0, s8 ; here
