// Only an alpha of 0 or 1 has one right coverage.
layout(location = 0) in vec4 colour;
layout(location = 0) out vec4 target;

void main()
{
    target = vec4(colour.xyz, int(gl_FragCoord.x) % 3 != 0);
    gl_FragDepth = colour.x;
}
