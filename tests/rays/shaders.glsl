// The shaders that test_scenes.py has besides the example's. Each starts at its name in brackets, and after what is common.
[common]
layout(binding = 0) uniform accelerationStructureEXT scene;
layout(binding = 1) buffer Picture { vec4 pixels[]; };
struct Ray { vec3 colour; uint depth; };
const vec3 eye = vec3(0, 2.2, 5.5), sun = normalize(vec3(0.6, 0.8, 0.45));

vec3 view(uvec2 pixel, uvec2 size)
{
    vec2 place = (vec2(pixel) + 0.5) / vec2(size) * 2 - 1;
    return normalize(vec3(place.x, -place.y - 0.5, -1.9));
}

#define PIXEL gl_LaunchIDEXT.xy
#define RESULT pixels[gl_LaunchIDEXT.y * gl_LaunchSizeEXT.x + gl_LaunchIDEXT.x]
#define QUERY_RESULT pixels[gl_GlobalInvocationID.y * gl_NumWorkGroups.x * 8 + gl_GlobalInvocationID.x]
#define QUERY_VIEW view(gl_GlobalInvocationID.xy, gl_NumWorkGroups.xy * 8)

// Decides on the candidate of a query, as the example's any-hit and intersection shaders do.
#define JUDGE(query)                                                                                               \
    if (rayQueryGetIntersectionTypeEXT(query, false) == gl_RayQueryCandidateIntersectionTriangleEXT) {             \
        if (length(fract(rayQueryGetIntersectionBarycentricsEXT(query, false) * vec2(6, 3)) - 0.5) >= 0.38)        \
            rayQueryConfirmIntersectionEXT(query);                                                                 \
    } else {                                                                                                       \
        vec3 from = rayQueryGetIntersectionObjectRayOriginEXT(query, false);                                       \
        vec3 along = rayQueryGetIntersectionObjectRayDirectionEXT(query, false);                                   \
        float a = dot(along, along), b = dot(from, along), discriminant = b * b - a * (dot(from, from) - 1);       \
        float t = (-b - sqrt(abs(discriminant))) / a;                                                              \
        bool is_first = rayQueryGetIntersectionTypeEXT(query, true) == gl_RayQueryCommittedIntersectionNoneEXT;    \
        if (discriminant > 0 && t > 0.01 && (is_first || t < rayQueryGetIntersectionTEXT(query, true)))            \
            rayQueryGenerateIntersectionEXT(query, t);                                                             \
    }

[bystander.comp]
layout(binding = 0) buffer Word { uint word; };
layout(push_constant) uniform Constants { layout(offset = 240) uint last; };
void main() { word = last; }

[shadows.comp]
layout(local_size_x = 8, local_size_y = 8) in;
void main()
{
    rayQueryEXT first, second;
    rayQueryInitializeEXT(first, scene, 0, 1, eye, 0, QUERY_VIEW, 100);
    while (rayQueryProceedEXT(first)) { JUDGE(first) }
    if (rayQueryGetIntersectionTypeEXT(first, true) == gl_RayQueryCommittedIntersectionNoneEXT)
        return;
    float t = rayQueryGetIntersectionTEXT(first, true);
    rayQueryInitializeEXT(second, scene, gl_RayFlagsTerminateOnFirstHitEXT, 1, eye + t * QUERY_VIEW, 0.01, sun, 100);
    while (rayQueryProceedEXT(second)) { JUDGE(second) }
    QUERY_RESULT = vec4(t, min(rayQueryGetIntersectionTypeEXT(second, true), 1),
                        rayQueryGetIntersectionInstanceCustomIndexEXT(first, true) + rayQueryGetIntersectionPrimitiveIndexEXT(first, true),
                        rayQueryGetIntersectionObjectToWorldEXT(first, true)[3].x);
}

[flags.comp]
// Queries in an array take turns, each with flags of its own.
layout(local_size_x = 8, local_size_y = 8) in;
void main()
{
    const uint flags[] = {gl_RayFlagsOpaqueEXT, gl_RayFlagsNoOpaqueEXT, gl_RayFlagsCullBackFacingTrianglesEXT,
                          gl_RayFlagsCullFrontFacingTrianglesEXT, gl_RayFlagsCullOpaqueEXT, gl_RayFlagsCullNoOpaqueEXT};
    rayQueryEXT queries[3];
    uint first = gl_LocalInvocationIndex;
    for (uint i = first; i < first + 3; i++)
        rayQueryInitializeEXT(queries[i % 3], scene, flags[i % 6], 1, eye, 0, QUERY_VIEW, 100);
    for (uint i = first, idle = 0; idle < 3; i++) {
        idle++;
        if (rayQueryProceedEXT(queries[i % 3])) {
            idle = 0;
            JUDGE(queries[i % 3])
        }
    }
    for (uint i = first; i < first + 3; i++)
        if (rayQueryGetIntersectionTypeEXT(queries[i % 3], true) != gl_RayQueryCommittedIntersectionNoneEXT)
            QUERY_RESULT[i % 3] = rayQueryGetIntersectionTEXT(queries[i % 3], true);
}

[thicket.comp]
// Every leaf is seen once, though the stacks overflow: one in LDS, and one in scratch memory.
layout(local_size_x = 8, local_size_y = 8) in;
#define SURVEY(query, mask, result)                                                                                 \
    rayQueryInitializeEXT(query, scene, 0, mask, vec3(0, 50, backward ? 99 : -1), 0, vec3(0, 0, backward ? -1 : 1), 200); \
    while (rayQueryProceedEXT(query))                                                                               \
        result += uvec2(1, rayQueryGetIntersectionPrimitiveIndexEXT(query, false) * rayQueryGetIntersectionInstanceIdEXT(query, false) % 251);
void main()
{
    if (gl_LocalInvocationIndex % 60 > 1)
        return;
    bool backward = gl_LocalInvocationIndex % 2 == 1;
    rayQueryEXT alone, several[2];
    uvec4 sums = uvec4(0);
    SURVEY(alone, 4, sums.xy)
    SURVEY(several[uint(backward)], 4, sums.zw)
    QUERY_RESULT = vec4(sums);
}

[flat.rchit]
layout(location = 0) rayPayloadInEXT Ray ray;
layout(shaderRecordEXT) buffer Record { uint number; };
void main()
{
    ray.colour = vec3(gl_HitTEXT, gl_PrimitiveID + gl_InstanceCustomIndexEXT, gl_HitKindEXT + number);
}

[early.rchit]
layout(location = 0) rayPayloadInEXT Ray ray;
void main()
{
    ray.colour = gl_ObjectRayOriginEXT + gl_WorldRayDirectionEXT + vec3(gl_InstanceID, gl_PrimitiveID, gl_HitTEXT);
}

[late.rchit]
// Gives what early.rchit does, but after a trace of its own.
layout(location = 0) rayPayloadInEXT Ray ray;
layout(location = 1) rayPayloadEXT float light;
void main()
{
    traceRayEXT(scene, gl_RayFlagsSkipClosestHitShaderEXT, 1, 0, 0, 1, vec3(0, 5, 0), 0, vec3(0, -1, 0), 100, 1);
    ray.colour = gl_ObjectRayOriginEXT + gl_WorldRayDirectionEXT + vec3(gl_InstanceID, gl_PrimitiveID, gl_HitTEXT);
}

[relay.rchit]
// The example's mirror, but it hands its own payload on. RADV 26.2 then passes zeros, and drops the result.
layout(location = 0) rayPayloadInEXT Ray ray;
hitAttributeEXT vec3 normal;

void main()
{
    const vec3 tints[3] = vec3[](vec3(0.9), vec3(0.95, 0.7, 0.25), vec3(0.35, 0.8, 0.6));
    vec3 tint = tints[gl_InstanceID % 3], point = gl_WorldRayOriginEXT + gl_HitTEXT * gl_WorldRayDirectionEXT;
    vec3 away = reflect(gl_WorldRayDirectionEXT, normalize(mat3(gl_ObjectToWorldEXT) * normal));
    if (++ray.depth < 5)
        traceRayEXT(scene, 0, 1, 0, 0, 0, point, 0.01, away, 100, 0);
    ray.colour = ray.colour * tint + pow(max(dot(away, sun), 0), 80);
}

[bounces.rgen]
// Values, an array and a query are live across calls in loops and branches.
layout(location = 0) rayPayloadEXT Ray ray;
layout(location = 1) callableDataEXT uint words[60];
void main()
{
    vec3 along = view(PIXEL, gl_LaunchSizeEXT.xy), sum = vec3(0);
    float history[5] = {1, 2, 3, 4, 5};
    rayQueryEXT query;
    rayQueryInitializeEXT(query, scene, gl_RayFlagsNoOpaqueEXT, 1, eye, 0, along, 100);
    uint candidates = 0;
    bool is_going = true;
    for (uint i = 0; i < 1 + PIXEL.x % 3; i++) {
        for (uint j = 0; j <= i; j++) {
            if ((PIXEL.y + j) % 2 == 0)
                continue;
            ray = Ray(vec3(0), 3);
            traceRayEXT(scene, 0, 1, 0, 0, 0, eye + 0.1 * vec3(i, j, 0), 0, along, 100, 0);
            sum += ray.colour;
            if (ray.colour.r > 0.7)
                break;
        }
        if (is_going && (is_going = rayQueryProceedEXT(query)))
            candidates |= 1 << rayQueryGetIntersectionTypeEXT(query, false);
        history[(PIXEL.x + i) % 5] += sum.g;
    }
    while (is_going && rayQueryProceedEXT(query))
        candidates |= 1 << rayQueryGetIntersectionTypeEXT(query, false);
    for (uint i = 0; i < 60; i++)
        words[i] = i * PIXEL.x;
    executeCallableEXT(PIXEL.y % 2, 1);
    RESULT = vec4(sum.rb, history[PIXEL.y % 5], words[1] + words[59] + candidates);
}

[outer.rcall]
layout(location = 0) callableDataInEXT uint words[60];
layout(location = 1) callableDataEXT uint other[60];
void main()
{
    for (uint i = 0; i < 60; i++)
        other[i] = words[59 - i];
    executeCallableEXT(1, 1);
    words[1] += other[59];
    words[59] -= other[1] / 2;
}

[inner.rcall]
layout(location = 0) callableDataInEXT uint words[60];
layout(shaderRecordEXT) buffer Record { uint number; };
void main() { words[59] += 7 + number; }

[aside.rchit]
// It has no payload of its caller's, which must be left as it was.
layout(location = 1) rayPayloadEXT float light;
void main()
{
    light = 0.25;
    traceRayEXT(scene, gl_RayFlagsSkipClosestHitShaderEXT, 1, 0, 0, 1, eye, 0, sun, 100, 1);
    RESULT.w = light;
}

[prefilled.rgen]
layout(location = 0) rayPayloadEXT Ray ray;
void main()
{
    ray = Ray(vec3(PIXEL, 3), 0);
    traceRayEXT(scene, 0, 1, 0, 0, 0, eye, 0, view(PIXEL, gl_LaunchSizeEXT.xy), 100, 0);
    RESULT.xyz = ray.colour;
}

[shells.rint]
// Reports in a loop, of which the any-hit shader takes the nearest that is odd.
hitAttributeEXT float shell;
void main()
{
    float middle = -dot(gl_ObjectRayOriginEXT, gl_ObjectRayDirectionEXT) / dot(gl_ObjectRayDirectionEXT, gl_ObjectRayDirectionEXT);
    float reach = 0.1 / length(gl_ObjectRayDirectionEXT);
    if (length(gl_ObjectRayOriginEXT + middle * gl_ObjectRayDirectionEXT) > 0.6)
        return;
    for (uint i = 0; i < 3 + PIXEL.x % 4; i++) {
        shell = i;
        reportIntersectionEXT(middle - reach * i, i);
    }
}

[odd.rahit]
hitAttributeEXT float shell;
void main()
{
    if (uint(shell) % 2 == 0)
        ignoreIntersectionEXT;
}

[count.rgen]
void main() { RESULT = vec4(PIXEL.x + 1); }

[place.rgen]
// Gives its id, and how often it has run.
void main()
{
    uvec3 id = gl_LaunchIDEXT, size = gl_LaunchSizeEXT;
    pixels[(id.z * size.y + id.y) * size.x + id.x] += vec4(id, 1);
}

[nest.rgen]
layout(location = 0) callableDataEXT uint number;
void main()
{
    number = PIXEL.x + 1;
    executeCallableEXT(0, 0);
    RESULT = vec4(number);
}

[sum.rcall]
// Adds up the numbers from 1 to its own, with a call for each.
layout(location = 0) callableDataInEXT uint number;
layout(location = 1) callableDataEXT uint rest;
void main()
{
    rest = number - 1;
    if (rest > 0)
        executeCallableEXT(0, 1);
    number += rest;
}
