#version 450
#extension GL_EXT_null_initializer : require
// Workgroup variables do not overlap, and those with an initialiser start as zeros.
// expect 0:0 u32 [(95 - i) * 4 + 6 + 96 + (95 - i) % 2 for i in range(96)]
layout(local_size_x = 8, local_size_y = 4, local_size_z = 3) in;
layout(binding = 0) buffer Out { uint result[]; };
struct Item { bool odd; uvec3 three; };
shared uint total = {};
shared uint zeros[301] = {};
shared Item items[96];

void main()
{
    uint i = gl_LocalInvocationIndex;
    uvec3 id = gl_LocalInvocationID;
    items[id.x + 8 * id.y + 32 * id.z] = Item(i % 2 == 1, uvec3(i + 1, i + 2, 2 * i + 3));
    atomicAdd(total, 1);
    barrier();
    Item item = items[95 - i];
    result[i] = item.three.x + item.three.y + item.three.z + total + uint(item.odd) + zeros[i] + zeros[300 - i];
}
