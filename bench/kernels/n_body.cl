// --groups 16 --group-size 256: floats=16384 floats=16384 i32=256 f32=0.01
kernel void n_body(global float4 *restrict velocities, global const float4 *restrict bodies, int n, float dt)
{
    size_t i = get_global_id(0);
    float3 own = bodies[i].xyz, pull = 0;
    for (int j = 0; j < n; j++) {
        float4 other = bodies[j];
        float3 d = other.xyz - own;
        float inverse = native_rsqrt(d.x * d.x + d.y * d.y + d.z * d.z + 0.01f);
        pull += d * (other.w * inverse * inverse * inverse);
    }
    velocities[i].xyz += pull * dt;
}
