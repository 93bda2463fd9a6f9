/* What the parts of the scenes' runner share. run.py describes the scenes. */
#pragma once

#include "../runners/vulkan.h"

enum { MAX_COLOURS = 8, MAX_LIST = 16, MAX_STAGES = 5, CAPTURE_BUFFERS = 4, AREA_BYTES = 1 << 16 };

/* The parts of the one buffer. Images are read back behind them. */
enum { STORAGE, VERTICES, INDICES, TEXELS, READ_BACK };

typedef struct Device {
    VkDevice handle;
    VkQueue queue;
    VkDeviceMemory memory;
    VkBuffer buffer;
    uint8_t *bytes;
    uint64_t buffer_bytes; /* images lie behind it */
    VkCommandBuffer commands;
    VkDescriptorSet set;
    VkPipelineLayout layout;
    VkPipelineLayout independent[4]; /* of two sets like that one, by a mask of those that it has */
    VkSampler sampler;
    VkQueryPool occlusion, statistics;
} Device;

Device open_device(void);

/* All that a scene's lines may set. */
typedef struct State {
    uint32_t size[2], layers, view_mask;
    VkFormat colours[MAX_COLOURS], depth_format, stencil_format;
    uint32_t colour_count;
    VkClearColorValue clear;
    VkClearDepthStencilValue clear_depth;
    uint32_t colour_samples; /* if they are fewer than the rasteriser's */
    VkExtent2D texture;
    uint32_t volume[2]; /* the texture's slices, if it has any, and its view's base layer */
    uint32_t push[32];
    VkPipelineCreateFlags flags;
    VkBool32 libraries; /* the pipeline is linked from four */
    uint32_t joined;    /* a bit for each that first goes into a fifth. Fragments then have set 1, and the rest set 0 */
    VkBool32 links_fast;
    VkBool32 probes;        /* each is first asked for with no leave to compile */
    VkBool32 dynamic_masks; /* the first target's write mask is set at the draw */
    VkBool32 dynamic;       /* the state that set_dynamic_state sets is no part of it */

    VkPipelineVertexInputStateCreateInfo input;
    VkVertexInputBindingDescription bindings[MAX_LIST];
    VkVertexInputAttributeDescription attributes[MAX_LIST];
    VkPipelineInputAssemblyStateCreateInfo assembly;
    VkPipelineTessellationStateCreateInfo tessellation;
    VkPipelineViewportStateCreateInfo viewport;
    VkViewport viewports[MAX_LIST];
    VkRect2D scissors[MAX_LIST], discard_rectangles[MAX_LIST];
    VkPipelineRasterizationStateCreateInfo raster;
    VkPipelineMultisampleStateCreateInfo multisample;
    VkSampleMask sample_mask;
    VkPipelineDepthStencilStateCreateInfo depth;
    VkPipelineColorBlendStateCreateInfo blend;
    VkPipelineColorBlendAttachmentState blends[MAX_COLOURS];
    uint32_t blend_count; /* the last is repeated */

    /* Each is chained once it is set. */
    VkPipelineTessellationDomainOriginStateCreateInfo origin;
    VkPipelineViewportDepthClipControlCreateInfoEXT clip_control;
    VkPipelineRasterizationDepthClipStateCreateInfoEXT depth_clip;
    VkPipelineRasterizationLineStateCreateInfoEXT lines;
    VkPipelineRasterizationProvokingVertexStateCreateInfoEXT provoking;
    VkPipelineRasterizationConservativeStateCreateInfoEXT conservative;
    VkPipelineRasterizationStateStreamCreateInfoEXT stream;
    VkPipelineDiscardRectangleStateCreateInfoEXT discard;
    VkPipelineFragmentShadingRateStateCreateInfoKHR rate;
    VkPipelineRobustnessCreateInfoEXT robustness;
    VkPipelineRenderingCreateInfo rendering;
    VkAttachmentSampleCountInfoAMD mixed;
    VkSampleCountFlagBits mixed_colours[MAX_COLOURS];

    VkPipelineShaderStageCreateInfo stages[MAX_STAGES];
    uint32_t stage_count;
} State;

void reset_state(State *state);

/* False if there is no such setting. */
bool set_state(State *state, const char *name, const uint32_t *words, uint32_t count);

VkPipeline make_pipeline(const Device *device, State *state);
VkPipeline link_libraries(const Device *device, const State *state, const VkGraphicsPipelineCreateInfo *whole);
void set_dynamic_state(const Device *device, const State *state);
