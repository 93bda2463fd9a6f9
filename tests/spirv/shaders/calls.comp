#version 450
// Returns from inside loops, pointer parameters, and loops whose only writes are their callees'.
// expect 0:0 i32 [v for i in range(8) for v in (next((10 * a + b for a in range(4) for b in range(4) if a * b == i), -1), i * (i - 1) // 2, i, 40 + i % 4)]
layout(local_size_x = 8) in;
layout(binding = 0) buffer Out { ivec4 result[]; };

struct Pair { int a, b; };
int calls = 0;

Pair factor(int n)
{
    for (int a = 0; a < 4; a++)
        for (int b = 0; b < 4; b++)
            if (a * b == n)
                return Pair(a, b);
    return Pair(0, -1);
}

void count() { calls++; }
void add(inout int total, int n) { total += n; count(); }
void put(inout int array[4], int index) { array[index] = 40 + index; }

void main()
{
    int i = int(gl_LocalInvocationIndex), total = 0;
    Pair pair = factor(i);
    for (int j = 0; j < i; j++)
        add(total, j);
    int array[4] = int[](0, 0, 0, 0);
    put(array, i % 4);
    result[i] = ivec4(10 * pair.a + pair.b, total, calls, array[0] + array[1] + array[2] + array[3]);
}
