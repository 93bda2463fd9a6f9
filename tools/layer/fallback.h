/* Pipelines that ACO makes, from libraries that may be ours. */
#pragma once

#include "layer/device.h"

/* ACO's copy of a library of ours, once a link has fallen back. What RADV links from it points into it, so it lasts as
 * long as ours. */
typedef struct Twin {
    const Driver *driver;
    _Atomic(VkPipeline) handle;
} Twin;

void release_twin(Twin *twin);

/* Has the driver make a pipeline, and first a twin of each of its libraries that is ours. */
VkResult fall_back(Device *device, VkPipelineCache cache, PipelineInfo info, const VkAllocationCallbacks *allocator,
                   VkPipeline *pipeline);
