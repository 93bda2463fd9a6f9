layout(location = 0) in vec4 colour;
layout(location = 0, index = 0) out vec4 first;
layout(location = 0, index = 1) out vec4 second;

void main()
{
    if (int(gl_FragCoord.x + gl_FragCoord.y * 2) % 5 == 0)
        discard;
    first = colour / 2;
    second = colour.wzyx;
}
