// The mask has only the samples that passed the depth test.
#extension GL_ARB_post_depth_coverage : require
layout(early_fragment_tests, post_depth_coverage) in;
layout(location = 0) out vec4 target;

void main() { target = vec4(gl_SampleMaskIn[0], gl_FragCoord.xy, 1); }
