in float gl_ClipDistance[5];
in float gl_CullDistance[2];
layout(location = 0) out vec4 target;

void main() { target = vec4(gl_ClipDistance[1], gl_ClipDistance[4], gl_CullDistance[0], gl_CullDistance[1]); }
