/* Graphics pipeline libraries. Ours are only descriptions: the pipeline is compiled whole when they are linked. */
#pragma once

#include "layer/assembly.h"
#include "layer/fallback.h"

typedef struct Library {
    Key key;
    Pool pool;
    Assembly assembly; /* which has a reference to its layout and its render pass */
    Twin twin;
} Library;

/* As create_our_pipeline. */
bool create_our_library(Device *device, const Assembly *assembly, const VkAllocationCallbacks *allocator,
                        VkPipeline *pipeline, VkResult *result, Reason *reason);

/* NULL for one that is the driver's. */
Library *find_library(Device *device, VkPipeline pipeline);

void release_library(void *record);

/* Makes a stage's description its own. It takes over the library's robustness, which other libraries need not share. */
bool copy_stage(Device *device, Pool *pool, const VkGraphicsPipelineCreateInfo *info,
                VkPipelineShaderStageCreateInfo *stage, Reason *reason);
VkResult create_empty_library(const Driver *driver, const VkAllocationCallbacks *allocator, VkPipeline *pipeline);
