// Subtracts their mean from 64 numbers, which must all stay in registers until it is known.
// `wavesmith explain` shows what that costs.
#version 450
#extension GL_EXT_control_flow_attributes : require
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { float data[]; };

const uint COUNT = 64;

void main()
{
    uint first = gl_GlobalInvocationID.x * COUNT;
    float samples[COUNT];
    float sum = 0;
    [[unroll]] for (uint i = 0; i < COUNT; i++) {
        samples[i] = data[first + i];
        sum += samples[i];
    }
    float mean = sum / COUNT;
    if (mean > 0) {
        [[unroll]] for (uint i = 0; i < COUNT; i++)
            data[first + i] = samples[i] - mean;
    }
}
