#version 450
// Lit stripes, whose edges are smoothed by their screen derivatives.
layout(location = 0) in vec3 normal;
layout(location = 1) in vec2 surface;
layout(location = 0) out vec4 colour;

void main()
{
    float wave = sin(radians(360) * dot(surface, vec2(10, 3)));
    vec3 paint = mix(vec3(0.85, 0.2, 0.15), vec3(1, 0.9, 0.75), smoothstep(-1, 1, wave / fwidth(wave)));
    vec3 light = normalize(vec3(-1, -2, -2)), n = normalize(normal);
    float shine = pow(max(dot(n, normalize(light - vec3(0, 0, 1))), 0), 60);
    colour = vec4(paint * (0.25 + 0.75 * max(dot(n, light), 0)) + 0.5 * shine, 1);
}
