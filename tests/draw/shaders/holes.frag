// No outputs, as in a shadow pass.
layout(location = 0) in vec4 colour;

void main()
{
    if (int(gl_FragCoord.x) % 3 == 0 || gl_FragCoord.y > 9)
        discard;
}
