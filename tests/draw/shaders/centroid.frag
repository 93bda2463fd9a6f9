// Where a pixel is partly covered, Vulkan lets the centroid be any covered place. So only whole pixels show it.
layout(location = 0) in vec3 perspective;
layout(location = 2) noperspective in vec2 linear;
layout(location = 20) centroid in vec2 centred;
layout(location = 21) noperspective centroid in float linear_centred;
layout(location = 0) out vec4 targets[3];

void main()
{
    bool is_whole = gl_SampleMaskIn[0] == 15;
    targets[0] = is_whole ? vec4(centred, linear_centred, interpolateAtCentroid(linear.y)) : vec4(gl_SampleMaskIn[0]);
    targets[1] = vec4(perspective, linear.x);
    targets[2] = vec4(interpolateAtSample(linear, int(gl_FragCoord.x) % 4), interpolateAtSample(linear, 2));
    gl_SampleMask[0] = int(gl_FragCoord.y) | 1;
}
