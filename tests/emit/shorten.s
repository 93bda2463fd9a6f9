== vector forms: gfx1100
-   v_cmp_lt_f32_e64 vcc_lo, v1, s0
+   v_cmp_gt_f32_e32 vcc_lo, s0, v1
    v_cmp_lt_f32_e64 s2, v1, s0
-   v_sub_nc_u32_e64 v0, v1, 5
+   v_subrev_nc_u32_e32 v0, 5, v1
    v_lshlrev_b32_e64 v0, v1, 1
-   v_fma_f32 v0, v1, s0, v0
+   v_fmac_f32_e32 v0, s0, v1
-   v_fma_f32 v0, v1, v2, 0x41200000
+   v_fmaak_f32 v0, v1, v2, 0x41200000
-   v_fma_f32 v0, 0x41200000, v1, v2
+   v_fmamk_f32 v0, v1, 0x41200000, v2
    v_fma_f32 v0, -v1, v2, v0
-   v_fma_f16 v0.h, v1.l, v2.h, v0.h
+   v_fmac_f16_e32 v0.h, v1.l, v2.h
    v_fma_f16 v0.h, v1.l, v2.h, v0.l
    v_add_f16_e64 v0.l, v1.l, v128.l
-   v_pk_fma_f16 v0, v1, v2, v0
+   v_pk_fmac_f16 v0, v1, v2
    v_pk_fma_f16 v0, v1, v2, v0 op_sel_hi:[0,1,1]
-   v_add_f32_e64 v0, -v1, v2
+   v_subrev_f32_e32 v0, v1, v2
-   v_add_f32_e64 v0, v1, -s2
+   v_subrev_f32_e32 v0, s2, v1
-   v_mov_b32_e32 v0, 0x80000000
+   v_bfrev_b32_e32 v0, 1
-   v_mov_b32_e32 v0, 0xffffffe0
+   v_not_b32_e32 v0, 31
-   v_mul_f32_e32 v0, lit(0x40000000), v1
+   v_mul_f32_e32 v0, 2.0, v1

== scalar forms: gfx1100
-   s_mov_b32 s0, 0xffff8000
+   s_movk_i32 s0, 0x8000
-   s_mov_b32 s0, 0xff00
+   s_bfm_b32 s0, 8, 8
    s_mov_b32 s0, 0x8001
-   s_add_i32 s0, 0x100, s0
+   s_addk_i32 s0, 0x100
    s_add_i32 s1, s0, 0x100
    s_add_u32 s0, s0, 0x100
-   s_cmp_lt_u32 0xffff, s0
+   s_cmpk_gt_u32 s0, 0xffff
    s_cmp_lt_i32 s0, 0x8000
    s_cmp_lt_u32 s0, 0xffff8000
-   s_cmp_eq_u32 s0, 0xffff8000
+   s_cmpk_eq_i32 s0, 0x8000
-   s_cmp_lg_i32 s0, 0x8000
+   s_cmpk_lg_u32 s0, 0x8000

== only forms that the target has: gfx1201
    s_cmp_eq_u32 s0, 0x100
    v_dot2_f32_f16 v0, v1, v2, v0
