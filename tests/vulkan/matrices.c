/* What each generation offers of cooperative matrices. tests/spirv runs them. */
#include "fixture.h"

#include <stdlib.h>
#include <string.h>

#include "vulkan/newer.h"

static bool offers(const Gpu *gpu, const char *name)
{
    VkExtensionProperties list[128];
    uint32_t count = COUNT_OF(list);
    OK(vkEnumerateDeviceExtensionProperties(gpu->physical, NULL, &count, list));
    while (count && strcmp(list[count - 1].extensionName, name) != 0)
        count--;
    return count;
}

static VkBool32 first_feature(const Gpu *gpu, VkStructureType type)
{
    struct {
        VkBaseOutStructure header;
        VkBool32 values[2];
    } features = {{type, NULL}, {2, 2}};
    vkGetPhysicalDeviceFeatures2(gpu->physical,
                                 &(VkPhysicalDeviceFeatures2){TYPE(PHYSICAL_DEVICE_FEATURES_2), .pNext = &features});
    return features.values[0];
}

static void check_chip(const char *target, bool has_matrices, bool has_float8)
{
    void *state;
    setenv("WAVESMITH_TARGET", target, true);
    assert_int_equal(open_plain_gpu(&state), 0);
    const Gpu *gpu = state;
    assert_int_equal(offers(gpu, "VK_KHR_cooperative_matrix"), has_matrices);
    assert_int_equal(first_feature(gpu, TYPE_COOPERATIVE_MATRIX_FEATURES), has_matrices);
    assert_int_equal(offers(gpu, "VK_EXT_shader_float8"), has_float8);
    assert_int_equal(first_feature(gpu, TYPE_FLOAT8_FEATURES), has_float8);

    typedef VkResult List(VkPhysicalDevice physical, uint32_t *count, MatrixProperties *list);
    List *list = (List *)vkGetInstanceProcAddr(gpu->instance, "vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR");
    assert_non_null(list);
    MatrixProperties first = {0};
    uint32_t count = 1;
    assert_int_equal(list(gpu->physical, &count, &first), has_matrices ? VK_INCOMPLETE : VK_SUCCESS);
    assert_int_equal(count, has_matrices);
    assert_int_equal(first.k, has_matrices ? 16 : 0);
    assert_int_equal(close_gpu(&state), 0);
}

static void matrices_come_with_rdna3_and_8_bit_floats_with_rdna4(void **state)
{
    (void)state;
    check_chip("gfx1030", false, false);
    check_chip("gfx1151", true, false);
    check_chip("gfx1201", true, true);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(matrices_come_with_rdna3_and_8_bit_floats_with_rdna4)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
