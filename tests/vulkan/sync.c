/* Transfers, queries, and every way to wait. */
#include "fixture.h"

#define PRIMARY VK_COMMAND_BUFFER_LEVEL_PRIMARY
#define ALL_COMMANDS VK_PIPELINE_STAGE_ALL_COMMANDS_BIT

enum { MOMENT = 2000000 }; /* nanoseconds */

static void copies_fills_and_updates_run_in_order(void **state)
{
    Gpu *gpu = *state;
    VkCommandBuffer commands = begin(gpu, PRIMARY);
    vkCmdFillBuffer(commands, gpu->buffer, 4, 8, 77);
    vkCmdFillBuffer(commands, gpu->buffer, 4 * (WORD_COUNT - 2), VK_WHOLE_SIZE, 5);
    vkCmdUpdateBuffer(commands, gpu->buffer, 12, 4, &(uint32_t){88});
    barrier(commands);
    vkCmdCopyBuffer(commands, gpu->buffer, gpu->buffer, 2, (VkBufferCopy[]){{8, 20, 8}, {0, 28, 4}});
    VkBufferCopy2 region = {TYPE(BUFFER_COPY_2), .srcOffset = 4, .dstOffset = 33, .size = 1};
    vkCmdCopyBuffer2(commands, &(VkCopyBufferInfo2){TYPE(COPY_BUFFER_INFO_2), .srcBuffer = gpu->buffer,
                                                    .dstBuffer = gpu->buffer, .regionCount = 1, .pRegions = &region});
    OK(finish(gpu, commands));
    ASSERT_WORDS(gpu, 0, 0, 77, 77, 88, 4, 77, 88, 0, 77 << 8 | 8, 9);
    ASSERT_WORDS(gpu, WORD_COUNT - 3, WORD_COUNT - 3, 5, 5);
}

static void a_copy_past_the_allocation_loses_the_device(void **state)
{
    Gpu *gpu = *state;
    VkCommandBuffer commands = begin(gpu, PRIMARY);
    vkCmdCopyBuffer(commands, gpu->buffer, gpu->buffer, 1, &(VkBufferCopy){0, 4 * WORD_COUNT - 4, 8});
    vkCmdFillBuffer(commands, gpu->buffer, 0, 4, 1);
    assert_int_equal(finish(gpu, commands), VK_ERROR_DEVICE_LOST);
    ASSERT_WORDS(gpu, 0, 0);
}

static VkSemaphore make_semaphore(const Gpu *gpu, VkSemaphoreType kind)
{
    VkSemaphoreTypeCreateInfo type = {TYPE(SEMAPHORE_TYPE_CREATE_INFO), .semaphoreType = kind};
    VkSemaphore semaphore;
    OK(vkCreateSemaphore(gpu->device, &(VkSemaphoreCreateInfo){TYPE(SEMAPHORE_CREATE_INFO), .pNext = &type}, NULL,
                         &semaphore));
    return semaphore;
}

static VkFence make_fence(const Gpu *gpu, VkFenceCreateFlags flags)
{
    VkFence fence;
    OK(vkCreateFence(gpu->device, &(VkFenceCreateInfo){TYPE(FENCE_CREATE_INFO), .flags = flags}, NULL, &fence));
    return fence;
}

static VkCommandBuffer copy_word(const Gpu *gpu, uint32_t from, uint32_t to)
{
    VkCommandBuffer commands = begin(gpu, PRIMARY);
    vkCmdCopyBuffer(commands, gpu->buffer, gpu->buffer, 1, &(VkBufferCopy){4 * from, 4 * to, 4});
    OK(vkEndCommandBuffer(commands));
    return commands;
}

static VkSemaphoreSubmitInfo at(VkSemaphore semaphore, uint64_t value)
{
    return (VkSemaphoreSubmitInfo){TYPE(SEMAPHORE_SUBMIT_INFO), .semaphore = semaphore, .value = value,
                                   .stageMask = ALL_COMMANDS};
}

static void submit(VkQueue queue, VkSemaphoreSubmitInfo wait, VkCommandBuffer commands, VkSemaphoreSubmitInfo signal,
                   VkFence fence)
{
    VkCommandBufferSubmitInfo buffer = {TYPE(COMMAND_BUFFER_SUBMIT_INFO), .commandBuffer = commands};
    VkSubmitInfo2 info = {TYPE(SUBMIT_INFO_2),
                          .waitSemaphoreInfoCount = wait.semaphore != NULL,
                          .pWaitSemaphoreInfos = &wait,
                          .commandBufferInfoCount = 1,
                          .pCommandBufferInfos = &buffer,
                          .signalSemaphoreInfoCount = signal.semaphore != NULL,
                          .pSignalSemaphoreInfos = &signal};
    OK(vkQueueSubmit2(queue, 1, &info, fence));
}

static void a_timeline_wait_may_come_before_its_signal(void **state)
{
    Gpu *gpu = *state;
    VkSemaphore timeline = make_semaphore(gpu, VK_SEMAPHORE_TYPE_TIMELINE);
    VkFence fences[] = {make_fence(gpu, 0), make_fence(gpu, VK_FENCE_CREATE_SIGNALED_BIT)};
    submit(gpu->queues[0], at(timeline, 2), copy_word(gpu, 1, 2), at(timeline, 3), fences[0]);
    VkCommandBuffer first = copy_word(gpu, 0, 1);
    VkTimelineSemaphoreSubmitInfo values = {TYPE(TIMELINE_SEMAPHORE_SUBMIT_INFO), .waitSemaphoreValueCount = 1,
                                            .pWaitSemaphoreValues = &(uint64_t){1}, .signalSemaphoreValueCount = 1,
                                            .pSignalSemaphoreValues = &(uint64_t){2}};
    VkSubmitInfo info = {TYPE(SUBMIT_INFO),
                         .pNext = &values,
                         .waitSemaphoreCount = 1,
                         .pWaitSemaphores = &timeline,
                         .pWaitDstStageMask = &(VkPipelineStageFlags){ALL_COMMANDS},
                         .commandBufferCount = 1,
                         .pCommandBuffers = &first,
                         .signalSemaphoreCount = 1,
                         .pSignalSemaphores = &timeline};
    OK(vkQueueSubmit(gpu->queues[1], 1, &info, VK_NULL_HANDLE));

    assert_int_equal(vkWaitForFences(gpu->device, 2, fences, VK_TRUE, MOMENT), VK_TIMEOUT);
    assert_int_equal(vkGetFenceStatus(gpu->device, fences[0]), VK_NOT_READY);
    OK(vkWaitForFences(gpu->device, 2, fences, VK_FALSE, 0));
    gpu->words[0] = 55;
    OK(vkSignalSemaphore(gpu->device,
                         &(VkSemaphoreSignalInfo){TYPE(SEMAPHORE_SIGNAL_INFO), .semaphore = timeline, .value = 1}));
    VkSemaphoreWaitInfo wait = {TYPE(SEMAPHORE_WAIT_INFO), .semaphoreCount = 1, .pSemaphores = &timeline,
                                .pValues = &(uint64_t){3}};
    OK(vkWaitSemaphores(gpu->device, &wait, FOREVER));
    ASSERT_WORDS(gpu, 0, 55, 55, 55, 3);

    OK(vkWaitForFences(gpu->device, 2, fences, VK_TRUE, FOREVER));
    OK(vkDeviceWaitIdle(gpu->device));
    OK(vkResetFences(gpu->device, 2, fences));
    assert_int_equal(vkGetFenceStatus(gpu->device, fences[1]), VK_NOT_READY);
    vkDestroyFence(gpu->device, fences[0], NULL);
    vkDestroyFence(gpu->device, fences[1], NULL);
    vkDestroySemaphore(gpu->device, timeline, NULL);
}

static void binary_semaphores_pass_work_to_and_fro(void **state)
{
    enum { HOPS = 20 };
    Gpu *gpu = *state;
    VkSemaphore semaphores[] = {make_semaphore(gpu, VK_SEMAPHORE_TYPE_BINARY),
                                make_semaphore(gpu, VK_SEMAPHORE_TYPE_BINARY)};
    gpu->words[0] = 99;
    for (uint32_t hop = 0; hop < HOPS; hop++)
        submit(gpu->queues[hop % 2], at(hop ? semaphores[hop % 2] : NULL, 0), copy_word(gpu, hop, hop + 1),
               at(semaphores[(hop + 1) % 2], 0), VK_NULL_HANDLE);
    OK(vkDeviceWaitIdle(gpu->device));
    ASSERT_WORDS(gpu, HOPS, 99, HOPS + 1);
    vkDestroySemaphore(gpu->device, semaphores[0], NULL);
    vkDestroySemaphore(gpu->device, semaphores[1], NULL);
}

static void an_event_holds_the_queue_until_the_host_sets_it(void **state)
{
    Gpu *gpu = *state;
    VkEvent go, done;
    OK(vkCreateEvent(gpu->device, &(VkEventCreateInfo){TYPE(EVENT_CREATE_INFO)}, NULL, &go));
    OK(vkCreateEvent(gpu->device, &(VkEventCreateInfo){TYPE(EVENT_CREATE_INFO)}, NULL, &done));
    VkFence fence = make_fence(gpu, 0);
    VkCommandBuffer commands = begin(gpu, PRIMARY);
    vkCmdWaitEvents(commands, 1, &go, VK_PIPELINE_STAGE_HOST_BIT, ALL_COMMANDS, 0, NULL, 0, NULL, 0, NULL);
    vkCmdSetEvent(commands, done, ALL_COMMANDS);
    vkCmdResetEvent(commands, go, ALL_COMMANDS);
    OK(vkEndCommandBuffer(commands));
    submit(gpu->queues[0], at(NULL, 0), commands, at(NULL, 0), fence);

    assert_int_equal(vkWaitForFences(gpu->device, 1, &fence, VK_TRUE, MOMENT), VK_TIMEOUT);
    assert_int_equal(vkGetEventStatus(gpu->device, done), VK_EVENT_RESET);
    OK(vkSetEvent(gpu->device, go));
    OK(vkWaitForFences(gpu->device, 1, &fence, VK_TRUE, FOREVER));
    assert_int_equal(vkGetEventStatus(gpu->device, done), VK_EVENT_SET);
    assert_int_equal(vkGetEventStatus(gpu->device, go), VK_EVENT_RESET);
    vkDestroyEvent(gpu->device, go, NULL);
    vkDestroyEvent(gpu->device, done, NULL);
    vkDestroyFence(gpu->device, fence, NULL);
}

static void timestamps_rise_and_say_whether_they_are_there(void **state)
{
    Gpu *gpu = *state;
    VkQueryPoolCreateInfo info = {TYPE(QUERY_POOL_CREATE_INFO), .queryType = VK_QUERY_TYPE_TIMESTAMP, .queryCount = 3};
    VkQueryPool pool;
    OK(vkCreateQueryPool(gpu->device, &info, NULL, &pool));
    VkCommandBuffer commands = begin(gpu, PRIMARY);
    vkCmdResetQueryPool(commands, pool, 0, 3);
    vkCmdWriteTimestamp(commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, pool, 0);
    vkCmdWriteTimestamp2(commands, ALL_COMMANDS, pool, 1);
    vkCmdCopyQueryPoolResults(commands, pool, 0, 2, gpu->buffer, 0, 12,
                              VK_QUERY_RESULT_WAIT_BIT | VK_QUERY_RESULT_WITH_AVAILABILITY_BIT);
    OK(finish(gpu, commands));

    uint64_t results[3][2] = {[2] = {7, 7}};
    assert_int_equal(vkGetQueryPoolResults(gpu->device, pool, 0, 3, sizeof results, results, sizeof *results,
                                           VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WITH_AVAILABILITY_BIT),
                     VK_NOT_READY);
    assert_true(0 < results[0][0] && results[0][0] <= results[1][0]);
    assert_memory_equal(results[2], ((uint64_t[]){7, 0}), sizeof *results);
    ASSERT_WORDS(gpu, 0, (uint32_t)results[0][0], 1, 2, (uint32_t)results[1][0], 1, 5);
    vkDestroyQueryPool(gpu->device, pool, NULL);
}

static void private_data_belongs_to_one_object_and_slot(void **state)
{
    Gpu *gpu = *state;
    VkPrivateDataSlot slots[2];
    for (size_t i = 0; i < 2; i++)
        OK(vkCreatePrivateDataSlot(gpu->device, &(VkPrivateDataSlotCreateInfo){TYPE(PRIVATE_DATA_SLOT_CREATE_INFO)},
                                   NULL, &slots[i]));
    OK(vkSetPrivateData(gpu->device, VK_OBJECT_TYPE_BUFFER, (uintptr_t)gpu->buffer, slots[1], 4));
    OK(vkSetPrivateData(gpu->device, VK_OBJECT_TYPE_BUFFER, (uintptr_t)gpu->buffer, slots[1], 5));
    for (size_t i = 0; i < 2; i++) {
        uint64_t value;
        vkGetPrivateData(gpu->device, VK_OBJECT_TYPE_BUFFER, (uintptr_t)gpu->buffer, slots[i], &value);
        assert_int_equal(value, 5 * i);
        vkDestroyPrivateDataSlot(gpu->device, slots[i], NULL);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GPU_TEST(copies_fills_and_updates_run_in_order),
        PLAIN_GPU_TEST(a_copy_past_the_allocation_loses_the_device),
        GPU_TEST(a_timeline_wait_may_come_before_its_signal),
        GPU_TEST(binary_semaphores_pass_work_to_and_fro),
        GPU_TEST(an_event_holds_the_queue_until_the_host_sets_it),
        GPU_TEST(timestamps_rise_and_say_whether_they_are_there),
        GPU_TEST(private_data_belongs_to_one_object_and_slot),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
