#version 450
// Fall-through into and out of the default, shared labels, a continue and a return from inside, and many cases.
// expect 0:0 u32 [111, 110, 100, 3000, 3000, 20000, 20000 + 7, 5]
// expect 0:0 u32 [sum(1 for j in range(i) if j % 3 == 1) * 10 + sum(1 for j in range(i) if j % 3 != 0) for i in range(8)]
// expect 0:0 u32 [i * i if i < 20 else 99 for i in range(0, 24, 3)]
layout(local_size_x = 8) in;
layout(binding = 0) buffer Out { uint falling[8], looping[8], many[8]; };

uint fall(uint i)
{
    uint sum = 0;
    switch (i) {
    case 0: sum += 1;
    case 1: sum += 10;
    case 2: sum += 100; break;
    case 3:
    case 4: sum = 3000; break;
    case 6: sum += 7;
    default: sum += 20000;
    case 7: if (sum == 0) return 5;
    }
    return sum;
}

#define SQUARE(n) case n: many[i] = (n) * (n); break;
#define FIVE(n) SQUARE(n) SQUARE(n + 1) SQUARE(n + 2) SQUARE(n + 3) SQUARE(n + 4)

void main()
{
    uint i = gl_LocalInvocationIndex, count = 0;
    falling[i] = fall(i);
    for (uint j = 0; j < i; j++) {
        switch (j % 3) {
        case 0: continue;
        case 1: count += 10;
        }
        count++;
    }
    looping[i] = count;
    switch (3 * i) {
    FIVE(0) FIVE(5) FIVE(10) FIVE(15)
    default: many[i] = 99;
    }
}
