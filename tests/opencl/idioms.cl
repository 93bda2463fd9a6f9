/* Everyday C that LLVM rewrites in ways of its own. test_idioms.py runs each function here and on the host. */
#ifdef __OPENCL_C_VERSION__
#define IDIOM(name)                                                    \
    uint name(uint a, uint u);                                         \
    kernel void k##name(global uint *out, uint u)                      \
    {                                                                  \
        out[get_local_id(0)] = name(get_local_id(0) * 2654435761u, u); \
    }                                                                  \
    uint name(uint a, uint u)
#else
#define IDIOM(name)                                \
    uint body_of_##name(uint a, uint u);           \
    uint name(uint i, uint u)                      \
    {                                              \
        return body_of_##name(i * 2654435761u, u); \
    }                                              \
    uint body_of_##name(uint a, uint u)
typedef _Bool bool;
typedef unsigned char uchar;
typedef unsigned short ushort;
typedef uchar uchar16 __attribute__((ext_vector_type(16)));
typedef short short3 __attribute__((ext_vector_type(3)));
typedef int int4 __attribute__((ext_vector_type(4)));
typedef int int8 __attribute__((ext_vector_type(8)));
typedef uint uint4 __attribute__((ext_vector_type(4)));
typedef float float8 __attribute__((ext_vector_type(8)));
#endif

IDIOM(switch_table)
{
    switch (a >> 29) {
    case 0: return 5;
    case 1: return 17;
    case 2: return 99;
    case 3: return 1;
    case 5: return 42;
    default: return 7;
    }
}

IDIOM(closed_form_sum)
{
    uint s = 0;
    for (uint i = 0; i < (a >> 24); i++)
        s += i * i;
    return s;
}

IDIOM(bit_tricks)
{
    return __builtin_bswap32(a) + __builtin_popcount(a) + __builtin_clz(a | 1) + __builtin_ctz(a | 256) +
           (a << (u & 31) | a >> (-u & 31));
}

IDIOM(overflows)
{
    uint r;
    bool o = __builtin_mul_overflow(a, u >> 30, &r);
    uint q;
    o ^= __builtin_add_overflow(a, u, &q);
    return r + o + q + (a > u ? a - u : 0);
}

IDIOM(flags)
{
    bool f[9];
    for (int i = 0; i < 9; i++)
        f[i] = a >> i * 3 & 1;
    uint s = 0;
    for (int i = 0; i < 5; i++)
        s = s * 3 + f[(a >> i + 20) % 9];
    return s;
}

IDIOM(long_vector)
{
    uchar16 v = (uchar16)(uchar)(a >> 8);
    v.s3 = a >> 20;
    v[a >> 28] += 7;
    v = v * v.sfedcba9876543210 + (v >> 1);
    uint4 w = ((union {
                  uchar16 a;
                  uint4 b;
              }){v})
                  .b;
    return w.x ^ w.y + w.z * w.w;
}

IDIOM(vector_masks)
{
    int4 x = {a, u, a ^ u, a * 3};
    int4 m = x > (int4)(int)(u * a);
    return (m.x && m.y && m.z && m.w) + 2 * (m.x || m.y || m.z || m.w) + (x & m).y;
}

IDIOM(struct_copy)
{
    struct {
        uchar c[7];
        short3 s;
        double d;
    } x = {{1, 2, 3}, {4, 5, 6}, a}, y;
    y = x;
    y.c[a % 7] = u;
    y.s[a % 3] = 9;
    return y.c[1] + y.s.z + y.s.x + (uint)(y.d / 3.0);
}

IDIOM(type_punning)
{
    union {
        float f;
        uint u;
        uchar b[4];
        ushort h[2];
    } x;
    x.f = (a >> 12) * 0.5f;
    x.b[a >> 31] ^= u;
    return x.u + x.h[a >> 30 & 1];
}

IDIOM(wide_division)
{
    ulong x = (ulong)a * u, y = x / (a | 1) + x % 10007;
    long z = (long)x / -(long)(u >> 9);
    switch (y & 0x300000001ul) {
    case 0x100000001ul: return 3;
    case 1: return z;
    }
    return y >> 7;
}

IDIOM(insertion_sort)
{
    uint m[5][6];
    for (int i = 0; i < 5; i++)
        for (int j = 0; j < 6; j++)
            m[i][j] = a * i + j;
    for (int i = 1; i < 30; i++) {
        uint *p = &m[0][0] + i, v = *p;
        while (p > &m[0][0] && p[-1] > v) {
            *p = p[-1];
            p--;
        }
        *p = v;
    }
    return m[2][3] - m[a % 5][1];
}

IDIOM(narrow_integers)
{
    char c = a >> 24;
    short s = a >> 9;
    return c / 3 + s % 7 + (uchar)c * (ushort)s + (c < 0 ? -c : c) + (s > c ? s : c) + (char)(c << 3 >> 2);
}

IDIOM(eight_floats)
{
    float8 v = (float8)(float)(a >> 20);
    v.s5 = 3;
    v = v * v.s76543210 - 2;
    int8 w = __builtin_convertvector(v, int8);
    return w.s2 + w[a >> 29];
}

IDIOM(bit_test)
{
    uint c = a >> 26;
    return (c == 1 || c == 5 || c == 9 || c == 33 || c == 47) + 2 * (c > 3 && c < 20) + 4 * ((a & 3) == 2);
}

IDIOM(linked_list)
{
    struct N {
        struct N *next;
        uint v;
    } n[4];
    for (int i = 0; i < 4; i++) {
        n[i].next = i < 3 ? &n[i + 1] : 0;
        n[i].v = a >> i;
    }
    uint s = 0;
    for (struct N *p = &n[a >> 30]; p; p = p->next)
        s = s * 7 + p->v;
    return s;
}

IDIOM(fill_and_move)
{
    uint x[64] = {0};
    for (int i = 0; i < (a >> 27); i++)
        x[i] = 0x01010101;
    for (int i = 0; i < 20; i++)
        x[i] = x[i + 1];
    x[a >> 26] = u;
    return x[5] + x[(a >> 8) & 63];
}

IDIOM(counting_loops)
{
    uint n = a >> 8 | 1, c = 0;
    while (n) {
        n &= n - 1;
        c++;
    }
    for (n = a; n; n >>= 1)
        c += 3;
    int d = (a > u) - (a < u);
    return c + d;
}

IDIOM(duffs_device)
{
    uint s = 0;
    switch (a >> 20 & 3) {
    case 0: do { s += a;
        case 3: s ^= u;
        case 2: s *= 3;
        case 1: s += 1;
        } while ((a >>= 4));
    }
    return s;
}

IDIOM(chosen_address)
{
    uint x = a, y = u, *p = a & 256 ? &x : &y;
    *p += 5;
    return x * 3 + y;
}

IDIOM(saturation)
{
    int s = (int)a >> 16;
    int t = s + ((int)u >> 16);
    t = t > 32767 ? 32767 : t < -32768 ? -32768 : t;
    ushort q = a, r = q + (ushort)u;
    return t + (r < q ? 65535 : r);
}
