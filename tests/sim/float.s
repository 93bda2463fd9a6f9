; Float VALU instructions. A `valu` row is: instruction, result, sources, modifiers.

; on: gfx1030/32 gfx1100/64 gfx1201/32
; case: NaN, zeros and saturation
valu v_min_f32, 1.0, 0x7fc00000, 1.0
valu v_max_f32, 1.0, 1.0, 0x7fc00000
valu v_min_f32, 0x80000000, 0, 0x80000000
valu v_max_f32, 0, 0x80000000, 0
valu v_med3_f32, 1.0, 2.0, 0x7fc00000, 1.0
valu v_mul_legacy_f32, 0, 0x7f800000, 0
valu v_add_f32, 0, 0x7fc00000, 1.0, , clamp
valu v_add_f32, 1.0, 2.0, 1.0, , clamp
valu v_cvt_i32_f32, 0, 0x7fc00000
valu v_cvt_i32_f32, 0x80000000, 0xff800000
valu v_cvt_u32_f32, 0, -1.0
valu v_cvt_u32_f32, 0xffffff00, 0x4f7fffff
valu v_cvt_u32_f32, -1, 0x4f800000
valu v_cvt_f32_u32, 0x4f800000, -1
valu v_fract_f32, 0x3f7fffff, 0x80800000
valu v_rndne_f32, 2.0, 0x40200000
valu v_frexp_mant_f32, 0.5, 1
valu v_frexp_exp_i32_f32, -148, 1
valu v_ldexp_f32, 1, 1.0, -149
valu v_cubeid_f32, 0x40400000, 1.0, -4.0, 2.0
valu v_cubetc_f32, -2.0, 1.0, -4.0, 2.0

; case: transcendentals take turns, and always flush
valu v_sin_f32, -1.0, 0x3f400000
valu v_cos_f32, 0, 0x3e800000
valu v_cos_f32, -1.0, 0x40200000
valu v_rcp_f32, 0x7f800000, 0x007fffff
valu v_rcp_f32, 0, 0x7f000000
valu v_exp_f32, 0, 0xc3000000
valu v_log_f32, 2.0, 4.0
valu v_rsq_f32, 0.5, 4.0

; case: packing
valu v_cvt_pkrtz_f16_f32, 0x7bff3c00, 0x3f801fff, 0x4f000000
valu v_cvt_pkrtz_f16_f32, 0xfc008001, 0xb3ffffff, 0xff800000
valu v_cvt_pknorm_i16_f32, 0x40008001, -2.0, 0.5
valu v_cvt_pknorm_u16_f32, 0xffff0000, 0x7fc00000, 2.0
valu v_cvt_pk_u8_f32, 0x11ff3344, 0x44000000, 2, 0x11223344

; case: a packed multiply-add rounds once: 3 x 683 + 2^-24 is just above a tie, and the same minus it just below one
valu v_pk_fma_f16, 0x68006801, 0x42004200, 0x61566156, 0x80010001
valu v_pk_add_f16, 0x3c004200, 0x40004000, 0x3c003c00, , neg_hi:[0,1]
valu v_fma_mix_f32, 0x40e00000, 0x40003c00, 0x4200, 1.0, op_sel:[1,0,0] op_sel_hi:[1,1,0]
valu v_fma_mixhi_f16, 0x45005555, 2.0, 2.0, 1.0
valu v_dot2_f32_f16, 0x41400000, 0x40003c00, 0x44004200, 1.0

; case: denormal modes
valu v_mul_f32, 0x00400000, 0x00800000, 0.5
valu v_add_f32, 0x40400000, 1.0, 2.0, , mul:2
s_denorm_mode 0
valu v_mul_f32, 0x80000000, 0x80800000, 0.5
valu v_mul_f32, 0, 0x00400000, 4.0
valu v_add_f32, 0x40c00000, 1.0, 2.0, , mul:2
valu v_pk_mul_f16, 0, 0x02000400, 0x44003800
s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 2), 1
valu v_mul_f32, 0x01000000, 0x00400000, 4.0
valu v_mul_f32, 0, 0x00800000, 0.5
s_getreg_b32 s20, hwreg(HW_REG_MODE, 0, 8)
expect s20, 0x10

; case: rounding modes
s_round_mode 1
valu v_add_f32, 0x3f800001, 1.0, 0x30000000
valu v_rndne_f32, 1.0, 0x3fa00000
valu v_pk_add_f16, 0x3c003c00, 0x3c003c00, 0x00010001
s_round_mode 11
valu v_cvt_f32_u32, 0x4f7fffff, -1
valu v_pk_add_f16, 0xbc013c00, 0xbc003c00, 0x80010001
valu v_pk_mul_f16, 0xfc007bff, 0xfbff7bff, 0x40004000

; on: gfx1100/32
; case: doubles, whose literal is the high half
v_cvt_f64_i32 v[2:3], 3
v_fma_f64 v[4:5], -v[2:3], 0x40140000, 1.0
expect v4, 0
expect v5, 0xc02c0000
v_cvt_i32_f64 v1, |v[4:5]|
expect v1, 14
v_cmp_class_f64 s20, v[4:5], 8
expect_mask -1, 0

; case: halves
v_mov_b32 v1, 0x00013c00
v_cmp_class_f16 s20, v1.h, 0x80
expect_mask -1, 0
v_cvt_f32_f16 v2, -v1.h
expect v2, 0xb3800000
v_cvt_f16_f32 v1.h, 0x477ff000
expect v1, 0x7c003c00
v_cvt_i16_f16 v1.l, v1.h
expect v1, 0x7c007fff
v_pack_b32_f16 v2, v1.h, v1.l
expect v2, 0x7fff7c00

; case: a correctly rounded division, where the quotient or the reciprocal is near either end of the range
divide 0x3eaaaaab, 1.0, 0x40400000
divide 0x7e2aaaab, 0x7f000000, 0x40400000
divide 0x002aaaab, 0x00800000, 0x40400000
divide 0x002aaaab, 1.0, 0x7f400000
divide 0x3f2aaaab, 0x7f000000, 0x7f400000
divide 0x3eaaaaab, 1, 3
divide 0x7f800000, 0x7f000000, 1
divide 0, 1, 0x7f000000
divide 0xff800000, -1.0, 0
