/* What the parts of the Vulkan runner share. */
#pragma once

#include <vulkan/vulkan.h>

#include "job.h"
#include "support/bits.h"

#define MUST(function, ...)                            \
    do {                                               \
        VkResult result = function(__VA_ARGS__);       \
        if (result != VK_SUCCESS)                      \
            give_up(#function " returned %d", result); \
    } while (0)
#define TYPE(name) .sType = VK_STRUCTURE_TYPE_##name

enum { HEAP_BYTES = 128 << 20, BUFFER_ALIGNMENT = 256 };

/* What lasts from job to job. Each of a job's buffers and images is a range of the one heap. */
typedef struct Context {
    VkPhysicalDevice physical;
    VkDevice device;
    VkQueue queue;
    uint32_t largest_wave;
    VkDeviceMemory memory;
    VkBuffer heap;
    VkDeviceAddress heap_address;
    uint8_t *heap_bytes;
    VkPipelineCache cache;
    VkDescriptorPool pool;
    VkCommandBuffer commands;
} Context;

/* What a buffer of the job has besides its range. */
typedef struct Objects {
    VkImage image;
    VkImageView view;
    VkSampler sampler;
    VkBufferView texels;
} Objects;

typedef struct Dispatch {
    VkDescriptorBufferInfo ranges[JOB_MAX_BUFFERS];
    Objects objects[JOB_MAX_BUFFERS];
    uint64_t heap_used;
    VkDescriptorSetLayout set_layouts[JOB_MAX_SETS];
    VkDescriptorSet sets[JOB_MAX_SETS];
    VkPipelineLayout layout;
    VkPipeline pipeline;
} Dispatch;

VkDescriptorBufferInfo take_heap(Dispatch *dispatch, uint64_t size, uint64_t alignment);

/* ---- By vulkan_images.c ---- */

/* Takes the buffer's range of the heap, and makes its objects. */
void make_objects(const Context *context, const JobBuffer *buffer, Dispatch *dispatch, uint32_t index);
void destroy_objects(const Context *context, const Objects *objects);

/* Between the job's bytes and the heap. */
void copy_contents(const Context *context, const JobBuffer *buffer, const Dispatch *dispatch, uint32_t index,
                   bool uploads);

void record_image_layouts(const Context *context, const Job *job, const Dispatch *dispatch);

/* ---- By vulkan_draw.c ---- */

/* The job's own shader is `stages[0]`, and its partner `stages[1]`. */
void make_graphics_pipeline(const Context *context, const Job *job, const VkPipelineShaderStageCreateInfo stages[2],
                            Dispatch *dispatch);
void record_draw(const Context *context, const Job *job, Dispatch *dispatch);
