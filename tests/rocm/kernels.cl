/* These share one code object. The first and the last have constants, which their code must still find. */

constant uint primes[] = {2, 3, 5, 7, 11, 13, 17, 19}, squares[] = {0, 1, 4, 9, 16, 25, 36, 49};

kernel void grid(global uint *out, uint addend)
{
    uint place = get_group_id(0) + 10 * get_group_id(1) + 100 * get_group_id(2) + 1000 * get_local_id(1);
    out[get_global_linear_id()] = place + 10000 * primes[get_local_id(0)] + addend * get_num_groups(1);
}

kernel void reverse(global uint *values)
{
    local uint tile[256];
    tile[get_local_id(0)] = values[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    values[get_global_id(0)] = tile[get_local_size(0) - 1 - get_local_id(0)];
}

kernel void rotate_twice(global uint *values, local uint *given)
{
    local uint fixed[97];
    uint i = get_local_id(0), next = (i + 1) % get_local_size(0);
    fixed[i] = values[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    given[i] = fixed[next];
    barrier(CLK_LOCAL_MEM_FENCE);
    values[i] = given[next] + 1000 * fixed[i];
}

kernel void tall(global uint *out)
{
    uint id = get_group_id(1);
    if (id >= 65535)
        out[id - 65535] = id / 3;
}

kernel void spill(global uint *values, uint count)
{
    uint own[300], x = values[get_global_id(0)];
    for (uint i = 0; i < count; i++)
        own[i] = x * i;
    values[get_global_id(0)] = own[x % count] + squares[x % 8] + get_max_sub_group_size();
}

global int totals[] = {10, 20};
global int *global places[] = {&totals[0], &totals[1]};

kernel void remember(global int *io)
{
    *places[io[0]] += 7;
    io[0] = totals[1];
    io[1] = totals[1] - 2 * totals[0];
}

kernel void recall(global int *out)
{
    *out = ++totals[1];
}
