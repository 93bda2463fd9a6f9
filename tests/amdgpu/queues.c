/* What RADV asks of its queues and of the kernel: waits, queries, sparse binding, presenting, and a loss. */
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "layer/fixture.h"

#define SECOND UINT64_C(1000000000)
#define BRIEFLY (SECOND / 200)

enum { GRAPHICS_FAMILY, COMPUTE_FAMILY, SPARSE_FAMILY };

static int set_up(void **state)
{
    VkPhysicalDeviceVulkan12Features v12 = {TYPE(PHYSICAL_DEVICE_VULKAN_1_2_FEATURES), .bufferDeviceAddress = true,
                                            .timelineSemaphore = true};
    VkPhysicalDeviceFeatures features = {
        .pipelineStatisticsQuery = true, .sparseBinding = true, .sparseResidencyBuffer = true};
    VkDeviceQueueCreateInfo queues[] = {{TYPE(DEVICE_QUEUE_CREATE_INFO), NULL, 0, GRAPHICS_FAMILY, 1, &(float){1}},
                                        {TYPE(DEVICE_QUEUE_CREATE_INFO), NULL, 0, COMPUTE_FAMILY, 1, &(float){1}},
                                        {TYPE(DEVICE_QUEUE_CREATE_INFO), NULL, 0, SPARSE_FAMILY, 1, &(float){1}}};
    *state = open_gpu_of(VK_DRIVER_ID_MESA_RADV,
                         (VkDeviceCreateInfo){.pNext = &v12,
                                              .queueCreateInfoCount = COUNT_OF(queues),
                                              .pQueueCreateInfos = queues,
                                              .enabledExtensionCount = 1,
                                              .ppEnabledExtensionNames = &(const char *){"VK_KHR_swapchain"},
                                              .pEnabledFeatures = &features});
    return 0;
}

static int tear_down(void **state)
{
    close_gpu(*state);
    return 0;
}

static VkSemaphore make_timeline(Gpu *gpu)
{
    VkSemaphoreTypeCreateInfo type = {TYPE(SEMAPHORE_TYPE_CREATE_INFO), .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
    VkSemaphore timeline;
    OK(vkCreateSemaphore(gpu->device, &(VkSemaphoreCreateInfo){TYPE(SEMAPHORE_CREATE_INFO), &type, 0}, NULL,
                         &timeline));
    OWN(gpu, DestroySemaphore, timeline);
    return timeline;
}

/* Takes the timeline from `after` to the next value. */
static VkResult submit_step(VkQueue queue, VkCommandBuffer commands, VkSemaphore timeline, uint64_t after)
{
    if (commands)
        OK(vkEndCommandBuffer(commands));
    VkTimelineSemaphoreSubmitInfo values = {
        TYPE(TIMELINE_SEMAPHORE_SUBMIT_INFO), NULL, 1, &after, 1, &(uint64_t){after + 1}};
    VkPipelineStageFlags stage = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT;
    VkSubmitInfo info = {TYPE(SUBMIT_INFO), &values, 1, &timeline, &stage, commands != NULL, &commands, 1, &timeline};
    return vkQueueSubmit(queue, 1, &info, VK_NULL_HANDLE);
}

static VkResult wait_for(const Gpu *gpu, VkSemaphore timeline, uint64_t value, uint64_t timeout)
{
    return vkWaitSemaphores(gpu->device,
                            &(VkSemaphoreWaitInfo){TYPE(SEMAPHORE_WAIT_INFO), NULL, 0, 1, &timeline, &value}, timeout);
}

static void a_queue_waits_for_an_event_that_the_host_sets_later(void **state)
{
    Gpu *gpu = *state;
    VkEvent event;
    OK(vkCreateEvent(gpu->device, &(VkEventCreateInfo){TYPE(EVENT_CREATE_INFO)}, NULL, &event));
    OWN(gpu, DestroyEvent, event);
    VkSemaphore timeline = make_timeline(gpu);
    VkCommandBuffer commands = begin(gpu, VK_NULL_HANDLE);
    vkCmdWaitEvents(commands, 1, &event, VK_PIPELINE_STAGE_HOST_BIT, VK_PIPELINE_STAGE_TRANSFER_BIT, 0, NULL, 0, NULL,
                    0, NULL);
    vkCmdFillBuffer(commands, gpu->buffer, 0, 8, 7);
    OK(submit_step(gpu->queue, commands, timeline, 0));
    assert_int_equal(wait_for(gpu, timeline, 1, BRIEFLY), VK_TIMEOUT);
    EXPECT_WORDS(gpu, 0, 0, 1);
    OK(vkSetEvent(gpu->device, event));
    OK(wait_for(gpu, timeline, 1, 60 * SECOND));
    EXPECT_WORDS(gpu, 0, 7, 7, 2);
}

static void waits_may_come_before_their_signals(void **state)
{
    Gpu *gpu = *state;
    VkQueue other;
    vkGetDeviceQueue(gpu->device, COMPUTE_FAMILY, 0, &other);
    VkSemaphore timeline = make_timeline(gpu);
    VkCommandBuffer commands = begin(gpu, VK_NULL_HANDLE);
    vkCmdFillBuffer(commands, gpu->buffer, 0, 4, 7);
    OK(submit_step(gpu->queue, commands, timeline, 2));
    OK(submit_step(other, NULL, timeline, 1));
    assert_int_equal(wait_for(gpu, timeline, 2, BRIEFLY), VK_TIMEOUT);
    EXPECT_WORDS(gpu, 0, 0);
    OK(vkSignalSemaphore(gpu->device, &(VkSemaphoreSignalInfo){TYPE(SEMAPHORE_SIGNAL_INFO), NULL, timeline, 1}));
    OK(wait_for(gpu, timeline, 3, 60 * SECOND));
    EXPECT_WORDS(gpu, 0, 7);
}

static VkQueryPool make_queries(Gpu *gpu, VkCommandBuffer commands, VkQueryType type, uint32_t count)
{
    VkQueryPoolCreateInfo info = {
        TYPE(QUERY_POOL_CREATE_INFO), NULL, 0, type, count, VK_QUERY_PIPELINE_STATISTIC_COMPUTE_SHADER_INVOCATIONS_BIT};
    VkQueryPool pool;
    OK(vkCreateQueryPool(gpu->device, &info, NULL, &pool));
    OWN(gpu, DestroyQueryPool, pool);
    vkCmdResetQueryPool(commands, pool, 0, count);
    return pool;
}

static void queries_count_what_lies_between_their_ends(void **state)
{
    Gpu *gpu = *state;
    Launcher launcher = make_launcher(gpu);
    VkCommandBuffer commands = begin_launch(gpu, &launcher, make_pipeline(gpu, VK_NULL_HANDLE, launcher.info));
    VkQueryPool times = make_queries(gpu, commands, VK_QUERY_TYPE_TIMESTAMP, 2);
    VkQueryPool statistics = make_queries(gpu, commands, VK_QUERY_TYPE_PIPELINE_STATISTICS, 1);
    vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, times, 0);
    vkCmdDispatch(commands, 1, 1, 1);
    vkCmdBeginQuery(commands, statistics, 0, 0);
    vkCmdDispatch(commands, 3, 1, 1);
    vkCmdEndQuery(commands, statistics, 0);
    vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, times, 1);
    vkCmdCopyQueryPoolResults(commands, statistics, 0, 1, gpu->buffer, 400, 8,
                              VK_QUERY_RESULT_WAIT_BIT | VK_QUERY_RESULT_WITH_AVAILABILITY_BIT);
    finish(gpu, commands);
    EXPECT_WORDS(gpu, 100, 3 * 128, 1);
    uint64_t stamps[2];
    OK(vkGetQueryPoolResults(gpu->device, times, 0, 2, sizeof stamps, stamps, sizeof *stamps, VK_QUERY_RESULT_64_BIT));
    assert_true(stamps[0] < stamps[1]);
}

static void a_sparse_buffer_is_zero_but_for_its_bound_page(void **state)
{
    enum { PAGE = 65536, PAGES = 3 };
    Gpu *gpu = *state;
    VkBufferCreateInfo info = {TYPE(BUFFER_CREATE_INFO), .size = (VkDeviceSize)PAGES * PAGE,
                               .flags = VK_BUFFER_CREATE_SPARSE_BINDING_BIT | VK_BUFFER_CREATE_SPARSE_RESIDENCY_BIT,
                               .usage = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    VkBuffer sparse;
    OK(vkCreateBuffer(gpu->device, &info, NULL, &sparse));
    OWN(gpu, DestroyBuffer, sparse);
    VkSparseMemoryBind middle = {.resourceOffset = PAGE, .size = PAGE};
    OK(vkAllocateMemory(gpu->device, &(VkMemoryAllocateInfo){TYPE(MEMORY_ALLOCATE_INFO), .allocationSize = PAGE}, NULL,
                        &middle.memory));
    OWN(gpu, FreeMemory, middle.memory);
    VkBindSparseInfo bind = {TYPE(BIND_SPARSE_INFO), .bufferBindCount = 1,
                             .pBufferBinds = &(VkSparseBufferMemoryBindInfo){sparse, 1, &middle}};
    VkQueue binder;
    vkGetDeviceQueue(gpu->device, SPARSE_FAMILY, 0, &binder);
    OK(vkQueueBindSparse(binder, 1, &bind, VK_NULL_HANDLE));
    OK(vkQueueWaitIdle(binder));

    VkCommandBuffer commands = begin(gpu, VK_NULL_HANDLE);
    vkCmdFillBuffer(commands, sparse, 0, VK_WHOLE_SIZE, 7);
    finish(gpu, commands);
    commands = begin(gpu, VK_NULL_HANDLE);
    vkCmdCopyBuffer(commands, sparse, gpu->buffer, 2, (VkBufferCopy[]){{PAGE - 4, 0, 8}, {2 * PAGE - 4, 8, 8}});
    finish(gpu, commands);
    EXPECT_WORDS(gpu, 0, 0, 7, 7, 0);
}

static void presents_to_a_headless_surface(void **state)
{
    Gpu *gpu = *state;
    VkSwapchainCreateInfoKHR info = {TYPE(SWAPCHAIN_CREATE_INFO_KHR),
                                     .minImageCount = 4,
                                     .imageFormat = VK_FORMAT_B8G8R8A8_UNORM,
                                     .imageExtent = {16, 16},
                                     .imageArrayLayers = 1,
                                     .imageUsage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT,
                                     .preTransform = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR,
                                     .compositeAlpha = VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR,
                                     .presentMode = VK_PRESENT_MODE_FIFO_KHR};
    OK(vkCreateHeadlessSurfaceEXT(
        gpu->instance, &(VkHeadlessSurfaceCreateInfoEXT){TYPE(HEADLESS_SURFACE_CREATE_INFO_EXT)}, NULL, &info.surface));
    VkSwapchainKHR swapchain;
    OK(vkCreateSwapchainKHR(gpu->device, &info, NULL, &swapchain));
    VkFence fence;
    OK(vkCreateFence(gpu->device, &(VkFenceCreateInfo){TYPE(FENCE_CREATE_INFO)}, NULL, &fence));
    OWN(gpu, DestroyFence, fence);
    for (uint32_t frame = 0, image; frame < 2 * info.minImageCount; frame++) {
        OK(vkAcquireNextImageKHR(gpu->device, swapchain, 60 * SECOND, VK_NULL_HANDLE, fence, &image));
        OK(vkWaitForFences(gpu->device, 1, &fence, true, 60 * SECOND));
        OK(vkResetFences(gpu->device, 1, &fence));
        OK(vkQueuePresentKHR(gpu->queue, &(VkPresentInfoKHR){TYPE(PRESENT_INFO_KHR), .swapchainCount = 1,
                                                             .pSwapchains = &swapchain, .pImageIndices = &image}));
    }
    OK(vkDeviceWaitIdle(gpu->device));
    vkDestroySwapchainKHR(gpu->device, swapchain, NULL);
    vkDestroySurfaceKHR(gpu->instance, info.surface, NULL);
}

static void every_wait_returns_after_a_loss(void **state)
{
    Gpu *gpu = *state;
    VkSemaphore timeline = make_timeline(gpu);
    VkCommandBuffer commands = begin(gpu, VK_NULL_HANDLE);
    VkQueryPool never_written = make_queries(gpu, commands, VK_QUERY_TYPE_TIMESTAMP, 1);
    finish(gpu, commands);
    commands = begin(gpu, VK_NULL_HANDLE);
    vkCmdFillBuffer(commands, gpu->buffer, UINT64_C(1) << 40, 4, 7); /* far out of bounds */
    submit_step(gpu->queue, commands, timeline, 0);
    assert_int_equal(wait_for(gpu, timeline, 5, UINT64_MAX), VK_ERROR_DEVICE_LOST);
    assert_int_equal(vkDeviceWaitIdle(gpu->device), VK_ERROR_DEVICE_LOST);
    assert_int_equal(
        vkGetQueryPoolResults(gpu->device, never_written, 0, 1, 4, gpu->words, 4, VK_QUERY_RESULT_WAIT_BIT),
        VK_ERROR_DEVICE_LOST);
}

static void a_forked_process_gets_memory_of_its_own(void **state)
{
    enum { SIZE = 1 << 16 };
    Gpu *gpu = *state;
    pid_t child = fork();
    assert_true(child >= 0);
    uint8_t *bytes = bind_memory(gpu, make_buffer(gpu, SIZE, 0), VK_NULL_HANDLE);
    if (!child) {
        memset(bytes, 0xff, SIZE);
        _exit(0);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
    assert_null(memchr(bytes, 0xff, SIZE));
}

int main(void)
{
#define TEST(function) cmocka_unit_test_setup_teardown(function, set_up, tear_down)
    const struct CMUnitTest tests[] = {
        TEST(every_wait_returns_after_a_loss), /* first, as the next device must work */
        TEST(a_queue_waits_for_an_event_that_the_host_sets_later),
        TEST(waits_may_come_before_their_signals),
        TEST(queries_count_what_lies_between_their_ends),
        TEST(a_sparse_buffer_is_zero_but_for_its_bound_page),
        TEST(a_forked_process_gets_memory_of_its_own),
        TEST(presents_to_a_headless_surface),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
