/* A device of the driver beneath us, and the functions of it that we call. */
#pragma once

#include "layer/common.h"

/* Those that the layer stands in for. Each is layer_NAME. */
#define INTERCEPTED_FUNCTIONS(OLDER, NEWER)                \
    OLDER(DestroyDevice)                                   \
    OLDER(CreateShaderModule)                              \
    OLDER(DestroyShaderModule)                             \
    OLDER(CreateSampler)                                   \
    OLDER(DestroySampler)                                  \
    OLDER(CreateDescriptorSetLayout)                       \
    OLDER(DestroyDescriptorSetLayout)                      \
    OLDER(CreatePipelineLayout)                            \
    OLDER(DestroyPipelineLayout)                           \
    OLDER(CreateRenderPass)                                \
    OLDER(CreateRenderPass2)                               \
    OLDER(CreateRenderPass2KHR)                            \
    OLDER(DestroyRenderPass)                               \
    OLDER(DestroyPipelineCache)                            \
    OLDER(MergePipelineCaches)                             \
    OLDER(CreateComputePipelines)                          \
    OLDER(CreateGraphicsPipelines)                         \
    OLDER(CreateRayTracingPipelinesKHR)                    \
    OLDER(DestroyPipeline)                                 \
    OLDER(GetPipelineExecutableStatisticsKHR)              \
    OLDER(GetPipelineExecutableInternalRepresentationsKHR) \
    NEWER(CreateShadersEXT)                                \
    NEWER(DestroyShaderEXT)                                \
    NEWER(GetShaderBinaryDataEXT)                          \
    NEWER(CmdBindShadersEXT)                               \
    NEWER(GetGeneratedCommandsMemoryRequirementsEXT)       \
    NEWER(CmdPreprocessGeneratedCommandsEXT)               \
    NEWER(CmdExecuteGeneratedCommandsEXT)

/* And those that it stands in for only on a device whose ray-tracing pipelines it serves. */
#define RAY_FUNCTIONS(OLDER, NEWER)                        \
    NEWER(CreateIndirectCommandsLayoutEXT)                 \
    OLDER(BeginCommandBuffer)                              \
    OLDER(EndCommandBuffer)                                \
    OLDER(CmdBindPipeline)                                 \
    OLDER(CmdBindDescriptorSets)                           \
    OLDER(CmdSetDescriptorBufferOffsetsEXT)                \
    OLDER(CmdBindDescriptorBufferEmbeddedSamplersEXT)      \
    OLDER(CmdPushDescriptorSetKHR)                         \
    OLDER(CmdPushDescriptorSetWithTemplateKHR)             \
    OLDER(CreateDescriptorUpdateTemplate)                  \
    OLDER(CreateDescriptorUpdateTemplateKHR)               \
    OLDER(CmdPushConstants)                                \
    OLDER(CmdTraceRaysKHR)                                 \
    OLDER(CmdTraceRaysIndirectKHR)                         \
    OLDER(CmdTraceRaysIndirect2KHR)                        \
    OLDER(GetRayTracingShaderGroupHandlesKHR)              \
    OLDER(GetRayTracingCaptureReplayShaderGroupHandlesKHR) \
    OLDER(GetRayTracingShaderGroupStackSizeKHR)            \
    NEWER(CmdBindDescriptorSets2)                          \
    NEWER(CmdBindDescriptorSets2KHR)                       \
    NEWER(CmdSetDescriptorBufferOffsets2EXT)               \
    NEWER(CmdBindDescriptorBufferEmbeddedSamplers2EXT)     \
    NEWER(CmdPushDescriptorSet)                            \
    NEWER(CmdPushDescriptorSet2)                           \
    NEWER(CmdPushDescriptorSet2KHR)                        \
    NEWER(CmdPushDescriptorSetWithTemplate)                \
    NEWER(CmdPushDescriptorSetWithTemplate2)               \
    NEWER(CmdPushDescriptorSetWithTemplate2KHR)            \
    NEWER(CmdPushConstants2)                               \
    NEWER(CmdPushConstants2KHR)                            \
    NEWER(CmdPushDataEXT)

#define CALLED_FUNCTIONS(OLDER, NEWER)            \
    OLDER(CmdDispatch)                            \
    OLDER(GetDescriptorSetLayoutSizeEXT)          \
    OLDER(GetDescriptorSetLayoutBindingOffsetEXT) \
    OLDER(GetDescriptorEXT)                       \
    NEWER(CreatePipelineBinariesKHR)              \
    NEWER(DestroyPipelineBinaryKHR)               \
    NEWER(GetPipelineBinaryDataKHR)               \
    NEWER(GetPipelineKeyKHR)

typedef struct Driver {
    VkDevice handle;
    PFN_vkGetDeviceProcAddr GetDeviceProcAddr;
#define OLDER(name) PFN_vk##name name;
#define NEWER(name) Newer##name name;
    INTERCEPTED_FUNCTIONS(OLDER, NEWER)
    RAY_FUNCTIONS(OLDER, NEWER)
    CALLED_FUNCTIONS(OLDER, NEWER)
#undef OLDER
#undef NEWER
} Driver;

/* The device must have these for the functions above. */
enum { NEEDED_EXTENSION_COUNT = 2 };
extern const char *const needed_extensions[NEEDED_EXTENSION_COUNT];

void load_driver(Driver *driver, VkDevice handle, PFN_vkGetDeviceProcAddr find);

/* A shader in the driver's own format. */
typedef struct Binary {
    size_t size;
    uint8_t *bytes; /* to be freed */
} Binary;

/* One for each hardware stage of a pipeline. */
enum { MOST_BINARIES = 4 };

/* The description of a pipeline of any kind, as its `type` tells. */
typedef union PipelineInfo {
    struct {
        VkStructureType type;
        const void *chain;
        VkPipelineCreateFlags flags;
    };
    VkComputePipelineCreateInfo compute;
    VkGraphicsPipelineCreateInfo graphics;
    VkRayTracingPipelineCreateInfoKHR rays;
} PipelineInfo;

static inline bool is_graphics(const PipelineInfo *info)
{
    return info->type == VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO;
}

static inline bool traces_rays(const PipelineInfo *info)
{
    return info->type == VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR;
}

static inline uint32_t stage_count(const PipelineInfo *info)
{
    return is_graphics(info) ? info->graphics.stageCount : traces_rays(info) ? info->rays.stageCount : 1;
}

static inline const VkPipelineShaderStageCreateInfo *stages_of(const PipelineInfo *info)
{
    return is_graphics(info) ? info->graphics.pStages : traces_rays(info) ? info->rays.pStages : &info->compute.stage;
}

VkFlags64 flags_of(const PipelineInfo *info);

VkResult create_in_driver(const Driver *driver, VkPipelineCache cache, const PipelineInfo *info,
                          const VkAllocationCallbacks *allocator, VkPipeline *pipeline);

/* Has the driver compile a pipeline, past all its caches. It fails unless there are just `count` binaries. */
bool capture_binaries(const Driver *driver, PipelineInfo info, VkFlags64 flags, Binary *binaries, uint32_t count);

/* The driver neither compiles nor caches anything for this pipeline. It sees these flags, and not those of `info`. */
VkResult import_binaries(const Driver *driver, PipelineInfo info, VkFlags64 flags, const Binary *binaries,
                         uint32_t count, const VkAllocationCallbacks *allocator, VkPipeline *pipeline);
