#extension GL_ARB_shader_stencil_export : require

void main()
{
    gl_FragStencilRefARB = int(gl_FragCoord.x) * 13 + int(gl_FragCoord.y);
#ifdef MASKED
    gl_SampleMask[0] = int(gl_FragCoord.y) % 3;
#endif
}
