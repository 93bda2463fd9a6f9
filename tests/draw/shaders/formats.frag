// A target of each export format. Target 2 has no attachment.
layout(location = 0) in vec4 colour;
layout(location = 0) out vec4 first;
layout(location = 1) out vec4 second;
layout(location = 2) out vec4 unattached;
layout(location = 3) out vec4 third;
layout(location = 4) out vec4 fourth;
layout(location = 5) out uvec4 unsigned_numbers;
layout(location = 6) out ivec4 signed_numbers;
layout(location = 7) out vec2 pair;

void main()
{
    first = second = unattached = colour;
    third = colour * 3 - 1;
    fourth = colour.wzyx;
    unsigned_numbers = uvec4(gl_FragCoord.xyxy) * uvec4(1, 16, 3, 0) + 1;
    signed_numbers = ivec4(gl_FragCoord.xyxy) * ivec4(1, -8, 7, -1);
    pair = colour.yz;
}
