layout(location = 22) sample in vec2 sampled;
layout(location = 23) noperspective sample in float linear_sampled;
layout(location = 0) out vec4 targets[2];

void main()
{
    if (gl_SampleID == int(gl_FragCoord.x) % 8)
        discard;
    targets[0] = vec4(sampled, linear_sampled, gl_SampleMaskIn[0]);
    targets[1] = vec4(gl_SamplePosition, gl_SampleID, gl_FragCoord.x);
}
