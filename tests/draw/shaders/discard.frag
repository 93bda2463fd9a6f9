// The lower rows lose whole waves.
#extension GL_EXT_terminate_invocation : require
layout(location = 0) in vec4 colour;
layout(location = 0) out vec4 target;

void main()
{
    pixel = ivec2(gl_FragCoord);
    if (pixel.y >= 10)
        discard;
    put(colour);
    if ((pixel.x ^ pixel.y) % 3 == 0)
        demote;
    put(vec4(dFdxFine(colour.xy), dFdyFine(float(helperInvocationEXT())), 1));
    for (int i = 0; i < pixel.x; i++)
        if (i * pixel.y == 12)
            terminateInvocation;
    put(2);
    target = colour;
    if (pixel.x == 5)
        discard;
}
