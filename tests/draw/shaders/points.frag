layout(location = 0) out vec4 target;

void main() { target = vec4(gl_PointCoord, gl_FrontFacing, gl_PrimitiveID); }
