/* A device on our driver, opened through the real loader. A test fails if the validation layer says anything. */
#pragma once

#include <stdbool.h>
#include <vulkan/vulkan.h>

#include "support/bits.h"
#include "testing.h"

#define OK(call) assert_int_equal(call, VK_SUCCESS)
#define TYPE(name) .sType = VK_STRUCTURE_TYPE_##name
#define EXTENSION(gpu, name) ((PFN_##name)vkGetDeviceProcAddr((gpu)->device, #name))
#define FOREVER UINT64_MAX

enum { WORD_COUNT = 64 };

typedef struct Gpu {
    VkInstance instance;
    VkDebugUtilsMessengerEXT messenger;
    _Atomic unsigned complaints;
    VkPhysicalDevice physical;
    VkDevice device;
    VkQueue queues[2];
    VkCommandPool command_pool;
    VkDescriptorPool descriptor_pool;

    /* One mapped buffer, whose word i starts as i. */
    VkBuffer buffer;
    VkDeviceMemory memory;
    uint32_t *words;

    /* Of the last call of make_layout and of make_pipeline. */
    VkDescriptorSetLayout set_layout;
    VkPipelineLayout layout;
    VkPipeline pipeline;
} Gpu;

int open_validated_gpu(void **state);
int open_plain_gpu(void **state); /* for tests that break Vulkan's rules */
int close_gpu(void **state);

#define GPU_TEST(function) cmocka_unit_test_setup_teardown(function, open_validated_gpu, close_gpu)
#define PLAIN_GPU_TEST(function) cmocka_unit_test_setup_teardown(function, open_plain_gpu, close_gpu)

/* A layout of one set, and 8 bytes of push constants. */
void make_layout(Gpu *gpu, const VkDescriptorSetLayoutCreateInfo *set);
/* The same, for bindings 0 and 1 of one type. */
void make_pair_layout(Gpu *gpu, VkDescriptorType type, VkDescriptorSetLayoutCreateFlags flags);

/* `info` lacks only the module, the layout and the structure types, and may lack the entry point. */
VkResult create_pipeline(const Gpu *gpu, const char *shader, VkComputePipelineCreateInfo info, VkPipeline *pipeline);
void make_pipeline(Gpu *gpu, const char *shader, VkComputePipelineCreateInfo info);

VkDescriptorSet allocate_set(const Gpu *gpu, const void *next);
VkDescriptorBufferInfo words_at(const Gpu *gpu, uint32_t first, uint32_t count);

/* The pipeline is bound, if there is one. */
VkCommandBuffer begin(const Gpu *gpu, VkCommandBufferLevel level);
void barrier(VkCommandBuffer commands);
/* Ends and submits the commands, and waits for them. */
VkResult finish(const Gpu *gpu, VkCommandBuffer commands);

#define ASSERT_WORDS(gpu, first, ...) \
    assert_memory_equal((gpu)->words + (first), ((uint32_t[]){__VA_ARGS__}), sizeof((uint32_t[]){__VA_ARGS__}))
