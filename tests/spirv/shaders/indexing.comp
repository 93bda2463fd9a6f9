#version 450
// Dynamic indices into tables, push constants, vectors, built-ins and locals; and an index that wraps to 0.
// buffer push i32 [-1, 50, 51, 52, 53]
// buffer 0:1 i32 [77, 78]
// expect 0:0 i32 [v for i in range(4) for v in (i * i + 10 * (i + 1), 50 + i, 9, i if i % 3 == 0 else 0, 77, int(i == 2), 5)]
layout(local_size_x = 4) in;
layout(push_constant) uniform Push { int minus_one; int pushed[4]; };
layout(binding = 0) buffer Out { int result[][7]; };
layout(binding = 1) readonly buffer In { int source[]; };
const ivec2 table[5] = ivec2[](ivec2(0, 0), ivec2(1, 10), ivec2(4, 20), ivec2(9, 30), ivec2(16, 40));

void main()
{
    int i = int(gl_LocalInvocationIndex);
    result[i][0] = table[i].x + table[i + 1].y;
    result[i][1] = pushed[i];
    ivec4 vector = ivec4(0, 1, 2, 3);
    vector[i] = 9;
    result[i][2] = vector[i];
    result[i][3] = int(gl_LocalInvocationID[i % 3]);
    result[i][4] = source[minus_one + i / 4 + 1];
    bool flags[40];
    for (int j = 0; j < 39 - minus_one; j++)
        flags[j] = j == 20;
    result[i][5] = int(flags[10 * i]);
    int changed[6] = int[](1, 2, 3, 4, 5, 6);
    changed[i] = 5;
    result[i][6] = changed[i];
}
