#version 450
// What leads to an invariant output is not contracted, though the rest is.
// with --emit ir
// has fmul %\d+, 3.0 \[exact ... fadd %\d+, 5.0 \[exact
// has fmul %\d+, 7.0 \[divergent
// lacks , 0.0 \[
layout(location = 0) in vec2 x;
layout(location = 0) out float other;
invariant gl_Position;

void main()
{
    gl_Position = vec4(x.x * 3 + 5 + x.y * 0);
    other = x.y * 7 + 9;
}
