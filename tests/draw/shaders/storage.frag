// The derivative keeps helpers running past every store.
layout(location = 0) in vec4 colour;
layout(location = 0) out vec4 target;

void main()
{
    pixel = ivec2(gl_FragCoord);
    load_and_store();
    update();
    target = dFdxFine(colour * colour);
}
