// Hidden pixels are not counted, and discarded ones still write their depth.
layout(early_fragment_tests) in;
layout(binding = 0) buffer Counts { uint counts[]; };

void main()
{
    atomicAdd(counts[int(gl_FragCoord.y) * SIDE + int(gl_FragCoord.x)], 1 + int(gl_FragCoord.x));
    if (gl_FragCoord.x > 9)
        discard;
}
