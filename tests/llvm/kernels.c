/* Kernels that clang compiles for the GPU and the host's compiler for the host. Each has one right result: floats use
 * only operations that IEEE 754 rounds exactly. */
#include "work_item.h"

#define ITEM (group_id() * GROUP_SIZE + local_id())
#define ROW (output + ITEM * ROW_WORDS)
#define PUT(value) (*row++ = (uint32_t)(value))
#define BITS(from, to, value) \
    ((union {                 \
         from number;         \
         to bits;             \
     }){value}                \
         .bits)
#define PUT_FLOAT(value) PUT(BITS(float, uint32_t, value))
#define PUT_HALF(value) PUT(BITS(_Float16, uint16_t, (_Float16)(value)))
#define PUT_WIDE(value) (row = put_wide(row, (uint64_t)(value)))
#define PUT_DOUBLE(value) PUT_WIDE(BITS(double, uint64_t, value))

static GLOBAL uint32_t *put_wide(GLOBAL uint32_t *row, uint64_t value)
{
    PUT(value);
    PUT(value >> 32);
    return row;
}

KERNEL(geometry)
{
    GLOBAL uint32_t *row = ROW;
    PUT(local_id());
    PUT(group_id());
    PUT(local_size());
    PUT(group_count());
    PUT(wave_size());
    PUT(input[n + group_id()]);
}

/* `a` and `b` are uniform in one call and divergent in the other, so that both units do the work. */
static inline __attribute__((always_inline)) GLOBAL uint32_t *integer_results(GLOBAL uint32_t *row, uint32_t a,
                                                                              uint32_t b)
{
    int32_t divisor = (int32_t)((b | 2) & ~1U);
    PUT(a * b + 12345);
    PUT((uint64_t)a * b >> 32);
    PUT((int64_t)(int32_t)a * (int32_t)b >> 32);
    PUT((a & 0xffffff) * (b & 0xffff));
    PUT(a / (b | 1));
    PUT(a % 1000 + b / 7);
    PUT((int32_t)a / divisor);
    PUT((int32_t)a % divisor);
    PUT(a << (b & 31) | a >> (-b & 31));
    PUT((int32_t)a >> (b & 31));
    PUT((a >> 5 & 0x3ff) | (b & ~a));
    PUT(__builtin_popcount(a) + (a ? __builtin_clz(a) << 8 : 0) + (b ? __builtin_ctz(b) << 16 : 0));
    PUT(__builtin_bswap32(a));
    PUT(a + b < a ? UINT32_MAX : a + b);
    PUT((int32_t)a < (int32_t)b ? a : b);
    PUT(a > b ? a - b : b - a);
    return row;
}

KERNEL(integers)
{
    GLOBAL uint32_t *row = integer_results(ROW, input[ITEM], input[ITEM + 500]);
    integer_results(row, input[group_id() + n], input[group_id() + 600]);
}

KERNEL(wide_integers)
{
    GLOBAL uint32_t *row = ROW;
    uint64_t a = (uint64_t)input[ITEM] << 32 | input[ITEM + 400];
    uint64_t b = ((uint64_t)input[ITEM + 800] << 32 | input[ITEM + 1200]) >> (ITEM % 64);
    uint64_t uniform = (uint64_t)input[group_id()] * input[n] + n;
    PUT_WIDE(a + b);
    PUT_WIDE(a - uniform);
    PUT_WIDE(a * b);
    PUT_WIDE(a / (b | 1));
    PUT_WIDE((int64_t)a % (int64_t)((b | 2) & ~UINT64_C(1)));
    PUT_WIDE(a / 1000003);
    PUT_WIDE(a << (b & 63));
    PUT_WIDE((int64_t)a >> (b & 63));
    PUT_WIDE(uniform * uniform >> (n & 63));
    PUT_WIDE(uniform / (n | 1));
    PUT((a < b) | ((int64_t)a < (int64_t)uniform) << 1 | __builtin_popcountll(a) << 8);
}

KERNEL(narrow_integers)
{
    GLOBAL uint32_t *row = ROW;
    const GLOBAL uint8_t *bytes = (const GLOBAL uint8_t *)input + ITEM * 3 + n;
    GLOBAL uint8_t *written = (GLOBAL uint8_t *)(row + 8);
    uint16_t low = (uint16_t)input[ITEM];
    uint16_t high = (uint16_t)(input[ITEM] >> 16);
    PUT((uint16_t)(low * (uint32_t)high));
    PUT((int16_t)low >> (high & 15));
    PUT((uint16_t)(low + high) < low);
    PUT((int16_t)low > (int16_t)high ? low : high);
    PUT(low / (high | 1));
    PUT(bytes[0] * bytes[4] + bytes[1] * bytes[5] + bytes[2] * bytes[6] + bytes[3] * bytes[7]);
    PUT((int8_t)bytes[0] * (int8_t)bytes[9]);
    for (uint32_t i = 0; i < 7; i++)
        written[(i * 3 + ITEM) % 23] = (uint8_t)(bytes[i] + bytes[i + 1] / 3);
}

/* Finite, of either sign, and from subnormal to large. */
static float any_float(uint32_t bits)
{
    return BITS(uint32_t, float, bits & 0xbfffffff) * (float)(1 + bits % 1000);
}

KERNEL(floats)
{
    GLOBAL uint32_t *row = ROW;
    float a = any_float(input[ITEM]);
    float b = (float)(int32_t)(input[ITEM + 500] | 1) * 0x1p-20F;
    float uniform = (float)input[group_id()] + (float)n;
    PUT_FLOAT(a + b);
    PUT_FLOAT(a * b);
    PUT_FLOAT(a / b);
    PUT_FLOAT(b / uniform);
    PUT_FLOAT(uniform * 0.3F - (float)n);
    PUT_FLOAT(__builtin_fmaf(a, b, -b));
    PUT_FLOAT(__builtin_sqrtf(__builtin_fabsf(a)));
    PUT_FLOAT(__builtin_floorf(b));
    PUT_FLOAT(__builtin_ceilf(b));
    PUT_FLOAT(__builtin_rintf(b));
    PUT_FLOAT(__builtin_roundf(b));
    PUT_FLOAT(__builtin_fmaxf(a, b));
    PUT_FLOAT(__builtin_copysignf(a, b));
    PUT_FLOAT((float)((uint64_t)input[ITEM] * input[ITEM + 1]));
    PUT((int32_t)b);
    PUT_WIDE((int64_t)(b * 0x1p40F));
    PUT((a < b) | (a >= 0.5F) << 1 | !!__builtin_isnormal(a) << 2);
}

KERNEL(doubles)
{
    GLOBAL uint32_t *row = ROW;
    double a = (double)any_float(input[ITEM]) * 1.0000001;
    double b = (double)(int32_t)(input[ITEM + 500] | 1) / (double)n;
    PUT_DOUBLE(a + b);
    PUT_DOUBLE(a * b);
    PUT_DOUBLE(a / b);
    PUT_DOUBLE(__builtin_fma(a, b, b));
    PUT_DOUBLE(__builtin_sqrt(__builtin_fabs(b)));
    PUT_DOUBLE(__builtin_floor(b));
    PUT_DOUBLE(__builtin_fmin(a, b));
    PUT_WIDE((int64_t)(b * 1e6));
    PUT_FLOAT((float)b);
    PUT((a < b) + (uint32_t)__builtin_fabs(b));
}

KERNEL(halves)
{
    GLOBAL uint32_t *row = ROW;
    _Float16 a = BITS(uint16_t, _Float16, input[ITEM] & 0xbbff);
    _Float16 b = BITS(uint16_t, _Float16, input[ITEM] >> 16 & 0xcfff);
    PUT_HALF(a + b);
    PUT_HALF(a * b);
    PUT_HALF(a - (_Float16)n);
    PUT_HALF(BITS(uint32_t, float, (input[ITEM + 500] & 0x8fffffff) + 0x32000000));
    PUT_HALF(a < b ? -a : b);
    PUT_FLOAT(__builtin_fmaf((float)a, (float)b, 0.1F));
    PUT((int32_t)b);
}

KERNEL(control_flow)
{
    GLOBAL uint32_t *row = ROW;
    uint32_t value = input[ITEM] % 1000 + 1;
    uint32_t steps = 0;
    for (; value != 1 && steps < 60 + n; steps++)
        value = value % 2 ? 3 * value + 1 : value / 2;
    PUT(steps);

    uint32_t total = 0;
    for (uint32_t i = 0; i < n; i++) {
        switch ((input[ITEM + i] >> 9) % 6) {
        case 0: continue;
        case 1: total += i; /* fall through */
        case 2: total *= 3; break;
        case 3:
            for (uint32_t j = 0; j < input[i] % 5 && (total ^ j) % 7; j++)
                total += input[j + total % 64];
            break;
        case 4:
            if (total % 11 == 3)
                return;
            break;
        default: total ^= input[i];
        }
        row[i % 8] = total;
    }
    row[8] = total;
}

KERNEL(private_array)
{
    enum { LENGTH = 300 };
    GLOBAL uint32_t *row = ROW;
    uint32_t counts[LENGTH];
    uint32_t few[6] = {1, 2, 3, 4, 5, 6};
    for (uint32_t i = 0; i < LENGTH; i++)
        counts[i] = i * n;
    for (uint32_t i = 0; i < n; i++) {
        counts[input[ITEM + i] % LENGTH] += few[i % 6];
        few[input[i] % 6] += counts[(i * ITEM) % LENGTH];
    }
    for (uint32_t i = 0; i < 16; i++)
        PUT(counts[input[ITEM + i] % LENGTH] + few[(i + ITEM) % 6]);
}

KERNEL(shared_memory)
{
    SHARED uint32_t sums[GROUP_SIZE];
    SHARED uint64_t pairs[GROUP_SIZE];
    SHARED uint8_t bytes[GROUP_SIZE];
    GLOBAL uint32_t *row = ROW;
    uint32_t id = local_id();
    sums[id] = input[ITEM];
    pairs[id] = (uint64_t)input[ITEM] * n;
    bytes[id] = (uint8_t)input[ITEM];
    for (uint32_t distance = 1; distance < GROUP_SIZE; distance *= 2) {
        barrier();
        uint32_t earlier = id >= distance ? sums[id - distance] : 0;
        barrier();
        sums[id] += earlier;
    }
    barrier();
    PUT(sums[id]);
    PUT(sums[id / 4] - sums[id / 4 + 17]);
    PUT_WIDE(pairs[(id + n) % GROUP_SIZE]);
    PUT((int8_t)bytes[GROUP_SIZE - 1 - id]);
}

KERNEL(atomics)
{
    SHARED uint32_t histogram[GROUP_SIZE];
    GLOBAL uint32_t *row = ROW;
    GLOBAL uint32_t *common = output + ITEM_COUNT * ROW_WORDS;
    uint32_t value = input[ITEM];
    histogram[local_id()] = 0;
    barrier();
    __atomic_fetch_add(&histogram[value % n], 1, __ATOMIC_RELAXED);
    __atomic_fetch_xor(&histogram[GROUP_SIZE - 1], value, __ATOMIC_RELAXED);
    barrier();
    PUT(histogram[local_id()]);
    __atomic_fetch_add(&common[0], value, __ATOMIC_RELAXED);
    __atomic_fetch_add(&common[1 + value % 8], n, __ATOMIC_ACQ_REL);
    uint32_t seen = __atomic_load_n(&common[10], __ATOMIC_ACQUIRE);
    while (seen < value &&
           !__atomic_compare_exchange_n(&common[10], &seen, value, 0, __ATOMIC_SEQ_CST, __ATOMIC_ACQUIRE))
        continue;
    row[1] = __atomic_exchange_n(row, value, __ATOMIC_RELAXED);
}

KERNEL(waves)
{
    GLOBAL uint32_t *row = ROW;
    uint32_t value = input[ITEM];
    PUT_WIDE(wave_ballot(value % 3 == 0));
    PUT(wave_read(value, n % 32));
    uint32_t total = 0;
    for (uint32_t lane = 0; lane < wave_size(); lane++)
        total = total * 3 + wave_read(value, lane);
    PUT(total);
}

/* Many independent products, for dual issue, clauses and a full register file. */
KERNEL(matrix_product)
{
    enum { ROWS = 4, COLUMNS = 8 };
    GLOBAL uint32_t *row = ROW;
    float sums[ROWS * COLUMNS] = {0};
    for (uint32_t k = 0; k < n; k++)
        for (uint32_t i = 0; i < ROWS; i++)
            for (uint32_t j = 0; j < COLUMNS; j++) {
                float left = (float)(input[ITEM * ROWS + i + k] >> 20);
                float right = (float)(int32_t)input[k * COLUMNS + j + ITEM];
                sums[i * COLUMNS + j] = __builtin_fmaf(left, right, sums[i * COLUMNS + j]);
            }
    for (uint32_t i = 0; i < ROWS * COLUMNS; i++)
        PUT_FLOAT(sums[i]);
}
