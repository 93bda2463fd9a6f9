/* The kernels of test_language.py. */
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#define NOINLINE __attribute__((noinline))

kernel void work_items(global uint *o)
{
    o += 16 * get_global_linear_id();
    for (uint axis = 0; axis < 3; axis++) {
        *o++ = get_global_id(axis);
        *o++ = get_local_id(axis) + 100 * get_group_id(axis);
        *o++ = get_local_size(axis) + 100 * get_num_groups(axis) + 10000 * get_global_size(axis);
    }
    *o++ = get_work_dim() + get_global_offset(0);
    *o++ = get_local_linear_id();
    *o++ = get_sub_group_id() + 100 * get_sub_group_local_id();
    *o++ = get_sub_group_size() + 100 * get_num_sub_groups() + 10000 * get_max_sub_group_size();
    *o++ = sub_group_reduce_add(1) + 100 * sub_group_scan_exclusive_add(1);
    *o++ = sub_group_broadcast((uint)get_local_linear_id(), 1);
    *o++ = sub_group_any(get_local_linear_id() == 3) != 0;
}

typedef struct {
    char c;
    float3 v;
    short s[3];
    long l;
} Mixed;

typedef struct __attribute__((packed)) {
    char c;
    int i;
    long l;
} Packed;

NOINLINE static long spoil(Mixed m, int i)
{
    m.s[i] = 1000;
    return m.s[0] + m.s[1] + m.s[2];
}

kernel void by_value(char c, global long *o, short s, Mixed m, double d, Packed p, uchar3 u, int8 w)
{
    int i = get_local_id(0);
    long all[] = {c, s, m.c, m.v.z, spoil(m, i), m.s[i], m.l, d, p.i, p.l, u.z, w.s7};
    for (int j = 0; j < 12; j++)
        o[12 * i + j] = all[j];
}

kernel void layout(global Mixed *m, global Packed *p)
{
    size_t i = get_global_id(0);
    Mixed copy = m[i];
    copy.l += p[i].i;
    m[i + 2] = copy;
    p[i].l += copy.s[2];
}

NOINLINE static void bump(int *p, int by)
{
    p[1] += by;
}

kernel void any_space(global int *o, global int *g, local int *l)
{
    int i = get_local_id(0), own[2] = {0, 7};
    l[2 * i + 1] = 20;
    int *p = i % 3 == 0 ? (int *)own : i % 3 == 1 ? (int *)(l + 2 * i) : (int *)(g + 2 * i);
    bump(p, i);
    if (i % 3)
        atomic_fetch_add((atomic_int *)p + 1, 1000);
    o[2 * i] = own[1] + l[2 * i + 1] + g[2 * i + 1];
    o[2 * i + 1] = (to_private(p) != 0) + 2 * (to_local(p) != 0) + 4 * (to_global(p) != 0);
}

kernel void local_memory(global int *o, local int *first, local char *second)
{
    local int fixed[3];
    int i = get_local_id(0), n = get_local_size(0);
    first[i] = i;
    second[i] = 1;
    if (i < 3)
        fixed[i] = 0;
    for (int step = 1; step < n; step *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        int before = i >= step ? first[i - step] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        first[i] += before;
    }
    atomic_add(&fixed[1], second[n - 1 - i]);
    barrier(CLK_LOCAL_MEM_FENCE);
    o[i] = first[i] + 100000 * fixed[1];
}

kernel void atomics(global int *o, global long *wide)
{
    int i = get_global_id(0);
    atomic_inc(o);
    atomic_sub(o + 1, i);
    atomic_min(o + 2, -i);
    atomic_or(o + 3, 1 << i % 20);
    atomic_max((global uint *)o + 5, 1u - i);
    atomic_fetch_max((global atomic_int *)o + 6, 1 - i);
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    for (int seen = 0, found; (found = atomic_cmpxchg(o + 4, seen, seen + 2)) != seen;)
        seen = found;
    atom_add(wide, 1L << 31);
}

constant struct {
    char name[3];
    int2 pair;
} table[] = {{"ab", {1, 2}}, {"cd", {3, 4}}, {"ef", {5, 6}}};
constant int primes[] = {2, 3, 5, 7};

kernel void constants(global int *o, constant int *given)
{
    int i = get_local_id(0);
    constant int *either = i & 1 ? given : primes + 1;
    o[i] = table[i].name[1] + 1000 * table[i].pair.y + 10000 * either[i];
}

kernel void pointers(global int *o, int back)
{
    int own[40];
    for (int *p = own; p != own + 40; p++)
        *p = p - own;
    int *middle = own + 20;
    global int *end = (global int *)((ulong)o + 12);
    end[-3] = middle[back];
    end[back] = ((char *)middle)[-4];
    end[-1] = end - o;
}

kernel void neighbours(global int *o, global const int *in)
{
    global const int *p = in + 70 + get_local_id(0);
    o[get_local_id(0)] = p[-70] + 100 * p[-64] + 10000 * (p[1] - p[-1]);
}

kernel void copies(global char *to, global const char *from, int n)
{
    __builtin_memcpy(to + 1, from + 2, n);
    __builtin_memcpy(to + 100, from, 601);
    __builtin_memset(to + 50, 9, 21);
}

kernel void group_copies(global int2 *to, global const int2 *from)
{
    local int2 tile[100];
    event_t event = async_work_group_strided_copy(tile, from, 100, 2, 0);
    wait_group_events(1, &event);
    event = async_work_group_copy(to, tile + 1, 99, 0);
    wait_group_events(1, &event);
}

kernel void collectives(global long *o)
{
    int i = get_local_linear_id();
    o += 6 * i;
    o[0] = work_group_reduce_add((long)i << 30);
    o[1] = work_group_scan_exclusive_add(i);
    o[2] = work_group_scan_inclusive_min(50 - i % 90);
    o[3] = work_group_reduce_max(i * 0.5f);
    o[4] = work_group_broadcast(i, 3, 2);
    o[5] = (work_group_any(i == 140) != 0) + 2 * (work_group_all(i != 70) != 0);
}

kernel __attribute__((reqd_work_group_size(8, 2, 1))) void required(global int *o)
{
    o[get_local_linear_id()] = get_local_size(1) + 10 * work_group_scan_exclusive_add(1);
}
