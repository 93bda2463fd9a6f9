layout(location = 0) in vec3 perspective;
layout(location = 0, component = 3) in float beside;
layout(location = 2) noperspective in vec2 linear;
layout(location = 3) flat in ivec2 number;
layout(location = 4) in vec4 constant;
layout(location = 5) in Block { mat2 matrix; flat float first; float list[3]; } block;
layout(location = 0) out vec4 targets[8];

void main()
{
    targets[0] = vec4(perspective, beside);
    targets[1] = vec4(linear, number);
    targets[2] = constant;
    targets[3] = vec4(block.matrix * linear, block.first, block.list[number.x / 3 % 3]);
    targets[4] = gl_FragCoord;
    targets[5] = vec4(gl_FrontFacing, gl_PrimitiveID, gl_HelperInvocation, gl_SampleMaskIn[0]);
    targets[6] = vec4(dFdxFine(beside), dFdyFine(beside), dFdxCoarse(linear.x), fwidth(linear.y));
    vec2 offset = vec2(ivec2(gl_FragCoord) % 4 - 2) / 8;
    // Hardware extrapolates a perspective value to an offset along its screen derivatives, which is less exact.
    targets[7] = vec4(interpolateAtOffset(linear, offset), interpolateAtOffset(beside, vec2(0.125, -0.0625)) / 8,
                      interpolateAtCentroid(perspective.y));
}
