#version 450
// Nothing here needs a quad, or an export.
// with
// lacks s_wqm|exec|exp
layout(binding = 0) buffer Out { vec4 position; };

void main()
{
    position = gl_FragCoord;
}
