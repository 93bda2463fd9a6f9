== barriers and caches: gfx1100
-   p_barrier
+   s_barrier
-   p_invalidate 2
+   buffer_gl1_inv
+   buffer_gl0_inv
-   p_invalidate 1
+   buffer_gl0_inv

== split barriers, and scopes: gfx1201
-   p_barrier
+   s_barrier_signal -1
+   s_barrier_wait 0xffff
-   p_invalidate 2
+   global_inv scope:SCOPE_DEV
-   global_atomic_add_u32 v0, v1, s[0:1]
+   global_atomic_add_u32 v0, v1, s[0:1] scope:SCOPE_DEV

== the constants lie 4096 bytes before the code: gfx1100
    v_nop
-   p_constant_address s[2:3]
+   s_getpc_b64 s[2:3]
+   s_add_u32 s2, s2, 0xffffeff8
+   s_addc_u32 s3, s3, -1

== their address in a tainted pair: gfx1201
    v_mov_b32_e32 v0, s2
-   p_constant_address s[2:3]
+   s_getpc_b64 s[2:3]
+   s_wait_alu 0xfffe
+   s_sext_i32_i16 s3, s3
+   s_wait_alu 0xfffe
+   s_add_co_u32 s2, s2, 0xffffeff8
+   s_add_co_ci_u32 s3, s3, -1
+   s_wait_alu 0xfffe
    v_mov_b32_e32 v0, s3

== a long branch keeps SCC: gfx1100 long
.L0:
-   s_cbranch_vccz .L2
+   s_cbranch_vccnz .L1
+   s_getpc_b64 s[104:105]
+   s_addc_u32 s104, s104, lit(0x3c)
+   s_addc_u32 s105, s105, 0
+   s_bitcmp1_b32 s104, 0
+   s_bitset0_b32 s104, 0
+   s_setpc_b64 s[104:105]
.L1:
    v_nop
    v_nop
-   s_branch .L1
+   s_getpc_b64 s[104:105]
+   s_addc_u32 s104, s104, lit(0xfffffff4)
+   s_addc_u32 s105, s105, -1
+   s_bitcmp1_b32 s104, 0
+   s_bitset0_b32 s104, 0
+   s_setpc_b64 s[104:105]
.L2:
    s_endpgm
