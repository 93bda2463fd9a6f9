== loads finish in order: gfx1100
    global_load_b32 v1, v0, s[0:1]
    global_load_b64 v[2:3], v0, s[0:1]
    global_store_b32 v0, v0, s[0:1]
    global_load_b32 v4, v0, s[0:1]
+   s_waitcnt vmcnt(1)
    v_mov_b32_e32 v5, v3
    v_mov_b32_e32 v5, v1
+   s_waitcnt vmcnt(0)
    v_mov_b32_e32 v4, 0
    s_endpgm

== scalar loads finish in any order, and never count for the LDS: gfx1100
    ds_load_b32 v1, v0
    s_load_b32 s2, s[0:1], 0x0
    s_load_b32 s3, s[0:1], 0x4
    ds_load_b32 v2, v0
+   s_waitcnt lgkmcnt(1)
    v_mov_b32_e32 v3, v1
+   s_waitcnt lgkmcnt(0)
    s_mov_b32 s4, s2
    v_add_nc_u32_e32 v3, s3, v2

== a load may overwrite a pending one of its own type only: gfx1100
    global_load_b32 v1, v0, s[0:1]
    global_load_b32 v1, v0, s[0:1]
+   s_waitcnt vmcnt(0)
    image_sample_lz v1, v0, s[0:7], s[8:11] dmask:0x1 dim:SQ_RSRC_IMG_1D
    image_sample_lz v1, v0, s[0:7], s[8:11] dmask:0x1 dim:SQ_RSRC_IMG_1D
+   s_waitcnt vmcnt(0)
    ds_load_b32 v1, v0
    ds_load_b32 v1, v0
    s_load_b32 s12, s[0:1], 0x0
+   s_waitcnt lgkmcnt(0)
    s_load_b32 s12, s[0:1], 0x0

== samples may run as loads: gfx1151
    image_sample_lz v1, v0, s[0:7], s[8:11] dmask:0x1 dim:SQ_RSRC_IMG_1D
+   s_waitcnt vmcnt(0)
    image_sample_lz v1, v0, s[0:7], s[8:11] dmask:0x1 dim:SQ_RSRC_IMG_1D

== split counters: gfx1201
    global_load_b32 v1, v0, s[0:1]
+   s_wait_loadcnt 0
    global_load_b32 v1, v0, s[0:1]
    image_sample_lz v2, v0, s[0:7], s[8:11] dmask:0x1 dim:SQ_RSRC_IMG_1D
    global_load_b32 v5, v0, s[0:1]
    ds_load_b32 v3, v0
    s_load_b32 s12, s[0:1], 0x0
+   s_wait_loadcnt_dscnt 0x100
+   s_wait_samplecnt 0
    v_add3_u32 v4, v1, v2, v3
+   s_wait_kmcnt 0
    s_mov_b32 s13, s12

== the nearer path decides at a join: gfx1030
.L0:
    global_load_dword v1, v0, s[0:1]
    global_load_dword v2, v0, s[0:1]
    s_cbranch_scc0 .L2
.L1:
    global_load_dword v3, v0, s[0:1]
.L2:
+   s_waitcnt vmcnt(1)
    v_mov_b32_e32 v4, v1
+   s_waitcnt vmcnt(0)
    v_mov_b32_e32 v3, 0

== a block that is jumped over passes nothing on: gfx1100
.L0:
    s_cbranch_scc0 .L2
.L1:
    global_load_b32 v1, v0, s[0:1]
    s_branch .L3
.L2:
    v_mov_b32_e32 v1, 0
.L3:
+   s_waitcnt vmcnt(0)
    v_mov_b32_e32 v2, v1

== a load for the next trip of an outer loop: gfx1100
.L0:
    v_mov_b32_e32 v1, 0
.L1:
    ds_load_b32 v5, v0
.L2:
+   s_waitcnt vmcnt(1)
    v_mov_b32_e32 v3, v1
    s_cbranch_scc0 .L2
.L3:
    global_load_b32 v1, v0, s[0:1]
    global_load_b32 v2, v0, s[0:1]
    s_cbranch_scc1 .L1
.L4:
    s_endpgm

== a drain waits only for what is pending: gfx1100
.L0:
-   p_drain 15
    global_store_b32 v0, v0, s[0:1]
    ds_store_b32 v0, v0
    global_load_b32 v1, v0, s[0:1]
.L1:
-   p_drain 4
+   s_waitcnt vmcnt(0) lgkmcnt(0)
    v_mov_b32_e32 v2, v1
-   p_drain 5
    global_atomic_add_u32 v0, v0, s[0:1]
-   p_drain 3
+   s_waitcnt_vscnt null, 0

== an export reads its registers and EXEC late: gfx1100
    exp pos0 v0, v1, v2, v3
    v_mov_b32_e32 v4, v0
+   s_waitcnt expcnt(0)
    v_mov_b32_e32 v1, 0
    exp pos1 v0, v1, v2, v3 done
+   s_waitcnt expcnt(0)
    s_mov_b32 exec_lo, -1

== an interpolation holds its own wait: gfx1100
-   lds_param_load v2, attr0.x wait_vdst:0
-   lds_param_load v3, attr0.y wait_vdst:0
-   v_interp_p10_f32 v4, v2, v0, v2 wait_exp:0
-   v_interp_p2_f32 v4, v2, v1, v4 wait_exp:0
+   lds_param_load v2, attr0.x wait_vdst:15
+   lds_param_load v3, attr0.y wait_vdst:15
+   v_interp_p10_f32 v4, v2, v0, v2 wait_exp:1
+   v_interp_p2_f32 v4, v2, v1, v4 wait_exp:7
+   s_waitcnt expcnt(0)
    v_mov_b32_e32 v5, v3

== every wait forced: gfx1100 force
    global_load_b32 v1, v0, s[0:1]
+   s_waitcnt vmcnt(0)
    global_store_b32 v0, v0, s[0:1]
+   s_waitcnt_vscnt null, 0
    s_endpgm

== VGPRs go early only while a store is pending: gfx1100 release
.L0:
    s_cbranch_scc0 .L2
.L1:
    s_endpgm
.L2:
    global_store_b32 v0, v0, s[0:1]
+   s_nop 0
+   s_sendmsg sendmsg(MSG_DEALLOC_VGPRS)
    s_endpgm

== and never with scratch: gfx1100 release
    scratch_store_b32 off, v0, off
    s_endpgm

== registers that share a bit in the quick test are told apart: gfx1100
    global_load_b32 v1, v0, s[0:1]
    global_load_b32 v65, v0, s[0:1]
    s_load_b256 s[52:59], s[0:1], 0x0
    v_mov_b32_e32 v129, s2
+   s_waitcnt vmcnt(1)
    v_mov_b32_e32 v2, v1
+   s_waitcnt vmcnt(0) lgkmcnt(0)
    v_add_nc_u32_e32 v2, s58, v65

== an operand that wraps round the set: gfx1100
    global_load_b32 v64, v0, s[0:1]
+   s_waitcnt vmcnt(0)
    v_add_f64 v[2:3], v[63:64], 1.0
