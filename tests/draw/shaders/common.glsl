// Starts every shader of the scenes.
#version 460
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_demote_to_helper_invocation : require
#extension GL_EXT_multiview : require
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_samplerless_texture_functions : require

const int SIDE = 16;

#ifdef RECORDS
// Each put() fills the next plane of SIDE x SIDE results.
layout(set = 1, binding = 0) writeonly buffer Results { vec4 results[]; };
ivec2 pixel;
int plane = 0;

void put(vec4 value) { results[(plane++ * SIDE + pixel.y) * SIDE + pixel.x] = value; }
void put(vec3 value) { put(vec4(value, 0)); }
void put(vec2 value) { put(vec4(value, 0, 0)); }
void put(float value) { put(vec4(value, 0, 0, 0)); }
#endif
