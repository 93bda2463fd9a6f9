layout(location = 0) in vec4 position;
layout(location = 1) in vec4 value;
layout(location = 0) out vec4 colour;

void main()
{
    gl_Position = position;
    colour = value;
}
