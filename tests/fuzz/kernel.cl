/* A seed with the kinds of argument, memory and built-in function that random `goto` programs lack. */
typedef struct {
    char tag;
    float4 position;
    long links[3];
} Item;

constant ushort weights[4] = {1, 20, 300, 4000};

kernel void mixed(global Item *items, constant int *table, local float *tile, global half *halves, Item item, uchar n)
{
    local int count;
    size_t id = get_global_id(0);
    tile[get_local_id(0)] = sin(items[id].position.x) + fmax(vload_half(id, halves), length(item.position));
    atomic_add(&count, weights[n & 3]);
    barrier(CLK_LOCAL_MEM_FENCE);
    switch (table[count & 7]) {
    case 1: items[id] = item; break;
    case 2: items[id].position = vload4(n, tile) * get_num_groups(1); break;
    case 5: items[id].links[n % 3] = mul_hi(item.links[count % 3], (long)clz(count)); break;
    default: items[id].tag = convert_char_sat(tile[n]);
    }
}
