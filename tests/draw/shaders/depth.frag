layout(location = 0) in vec4 colour;
layout(location = 0) out vec4 target;

void main()
{
    target = colour;
    gl_FragDepth = colour.z * 0.8;
    gl_SampleMask[0] = int(gl_FragCoord.x) % 5;
}
