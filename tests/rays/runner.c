/* Draws the example's scene with several pipelines, and writes each picture's floats. The arguments are jobs, with "--"
 * after each: a way to launch, a width, a height, a depth, and then groups of shaders, or for "query" one compute
 * shader.
 *
 * Around every launch stands a compute dispatch, whose bindings must outlast it. $EXTENSION is enabled too. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "scene.h"

enum { LEAVES = 192, THICKETS = 48, MOST_GROUPS = 64, MARK = 0x1234, MARK_OFFSET = 240 };

/* Triangles that all lie across one line, in instances that all do too. No short stack can hold what a ray along that
 * line has yet to visit. */
static void add_thicket(Scene *scene)
{
    float vertices[3 * LEAVES][3];
    for (unsigned i = 0; i < 3 * LEAVES; i++) {
        unsigned leaf = i / 3;
        memcpy(vertices[i], (float[]){i % 3 == 1 ? 3 : -1, i % 3 == 2 ? 3 : -1, (float)leaf / LEAVES},
               sizeof *vertices);
    }
    VkDeviceAddress leaves =
        add_triangles(scene, (const float (*)[3])vertices, LEAVES, VK_GEOMETRY_NO_DUPLICATE_ANY_HIT_INVOCATION_BIT_KHR);
    for (unsigned i = 0; i < THICKETS; i++)
        add_instance(scene, leaves, 1, i % 8 ? 2 : 6,
                     (VkTransformMatrixKHR){{{1, 0, 0, 0}, {0, 1, 0, 50}, {0, 0, 1, 2.f * (float)i}}});
}

static VkPipeline make_compute(const Scene *scene, VkPipelineLayout layout, const char *path)
{
    VkComputePipelineCreateInfo info = {TYPE(COMPUTE_PIPELINE_CREATE_INFO), .stage = load_stage(scene, path),
                                        .layout = layout};
    VkPipeline pipeline;
    CHECK(vkCreateComputePipelines(scene->device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
    return pipeline;
}

/* It copies one of the last push constants to a buffer whose descriptor is pushed. */
typedef struct Bystander {
    VkPipelineLayout layout;
    VkPipeline pipeline;
    VkDescriptorBufferInfo word;
} Bystander;

static Bystander make_bystander(Scene *scene, const char *path)
{
    VkDescriptorSetLayoutBinding binding = {0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_ALL, NULL};
    VkDescriptorSetLayoutCreateInfo set_info = {TYPE(DESCRIPTOR_SET_LAYOUT_CREATE_INFO), NULL,
                                                VK_DESCRIPTOR_SET_LAYOUT_CREATE_PUSH_DESCRIPTOR_BIT_KHR, 1, &binding};
    VkDescriptorSetLayout set;
    VkPipelineLayoutCreateInfo info = {TYPE(PIPELINE_LAYOUT_CREATE_INFO),
                                       NULL,
                                       0,
                                       1,
                                       &set,
                                       1,
                                       &(VkPushConstantRange){VK_SHADER_STAGE_ALL, 0, PUSH_BYTES}};
    Bystander bystander = {.word = {scene->buffer, store(scene, NULL, 4), 4}};
    CHECK(vkCreateDescriptorSetLayout(scene->device, &set_info, NULL, &set));
    CHECK(vkCreatePipelineLayout(scene->device, &info, NULL, &bystander.layout));
    bystander.pipeline = make_compute(scene, bystander.layout, path);
    return bystander;
}

static void bind_bystander(const Scene *scene, const Bystander *bystander)
{
    VkWriteDescriptorSet write = {TYPE(WRITE_DESCRIPTOR_SET), .descriptorCount = 1,
                                  .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, .pBufferInfo = &bystander->word};
    memset(scene->bytes + bystander->word.offset, 0, 4);
    vkCmdBindPipeline(scene->commands, VK_PIPELINE_BIND_POINT_COMPUTE, bystander->pipeline);
    FUNCTION(scene, vkCmdPushDescriptorSetKHR)(scene->commands, VK_PIPELINE_BIND_POINT_COMPUTE, bystander->layout, 0, 1,
                                               &write);
    vkCmdPushConstants(scene->commands, bystander->layout, VK_SHADER_STAGE_ALL, MARK_OFFSET, 4, &(uint32_t){MARK});
}

/* The first group stays in the pipeline, and each other gets a library, which does not outlive the linking. */
static VkPipeline make_from_libraries(const Scene *scene, char *const *groups, uint32_t count)
{
    VkPipeline libraries[MOST_GROUPS];
    VkPipelineLibraryCreateInfoKHR list = {TYPE(PIPELINE_LIBRARY_CREATE_INFO_KHR), .pLibraries = libraries};
    for (uint32_t i = 1; i < count && i <= MOST_GROUPS; i++)
        libraries[list.libraryCount++] = make_pipeline(scene, groups + i, 1, VK_PIPELINE_CREATE_LIBRARY_BIT_KHR, NULL);
    VkPipeline pipeline = make_pipeline(scene, groups, 1, 0, &list);
    for (uint32_t i = 0; i < list.libraryCount; i++)
        vkDestroyPipeline(scene->device, libraries[i], NULL);
    return pipeline;
}

/* The groups are a library, and what links it has a dynamic stack size. */
static VkPipeline make_with_dynamic_stack(const Scene *scene, char *const *groups, uint32_t count)
{
    VkPipeline library = make_pipeline(scene, groups, count, VK_PIPELINE_CREATE_LIBRARY_BIT_KHR, NULL), pipeline;
    VkPipelineLibraryCreateInfoKHR list = {TYPE(PIPELINE_LIBRARY_CREATE_INFO_KHR), .libraryCount = 1,
                                           .pLibraries = &library};
    VkRayTracingPipelineInterfaceCreateInfoKHR sizes = {TYPE(RAY_TRACING_PIPELINE_INTERFACE_CREATE_INFO_KHR), NULL, 512,
                                                        32};
    VkDynamicState state = VK_DYNAMIC_STATE_RAY_TRACING_PIPELINE_STACK_SIZE_KHR;
    VkPipelineDynamicStateCreateInfo dynamic = {TYPE(PIPELINE_DYNAMIC_STATE_CREATE_INFO), NULL, 0, 1, &state};
    VkRayTracingPipelineCreateInfoKHR info = {TYPE(RAY_TRACING_PIPELINE_CREATE_INFO_KHR),
                                              .maxPipelineRayRecursionDepth = 6,
                                              .pLibraryInfo = &list,
                                              .pLibraryInterface = &sizes,
                                              .pDynamicState = &dynamic,
                                              .layout = scene->layout};
    CHECK(FUNCTION(scene, vkCreateRayTracingPipelinesKHR)(scene->device, VK_NULL_HANDLE, VK_NULL_HANDLE, 1, &info, NULL,
                                                          &pipeline));
    vkDestroyPipeline(scene->device, library, NULL);
    return pipeline;
}

/* For the first group, and `depth` calls of the second. */
static void set_stack(const Scene *scene, VkPipeline pipeline, uint32_t depth)
{
    VkDeviceSize size = 0;
    for (uint32_t i = 0; i < 2; i++)
        size += (i ? depth : 1) * FUNCTION(scene, vkGetRayTracingShaderGroupStackSizeKHR)(
                                      scene->device, pipeline, i, VK_SHADER_GROUP_SHADER_GENERAL_KHR);
    FUNCTION(scene, vkCmdSetRayTracingPipelineStackSizeKHR)(scene->commands, (uint32_t)size);
}

/* The bystander leaves its mark first. It would wipe that out after the launch, but for the false condition. */
static void begin_false_condition(Scene *scene, const Bystander *bystander)
{
    VkConditionalRenderingBeginInfoEXT info = {TYPE(CONDITIONAL_RENDERING_BEGIN_INFO_EXT), .buffer = scene->buffer,
                                               .offset = store(scene, &(uint32_t){0}, 4)};
    vkCmdDispatch(scene->commands, 1, 1, 1);
    vkCmdPushConstants(scene->commands, bystander->layout, VK_SHADER_STAGE_ALL, MARK_OFFSET, 4, &(uint32_t){0});
    FUNCTION(scene, vkCmdBeginConditionalRenderingEXT)(scene->commands, &info);
}

static void launch(Scene *scene, const char *way, const VkStridedDeviceAddressRegionKHR *t, VkExtent3D size)
{
    VkTraceRaysIndirectCommand2KHR command = {t[0].deviceAddress, t[0].size,          t[1].deviceAddress, t[1].size,
                                              t[1].stride,        t[2].deviceAddress, t[2].size,          t[2].stride,
                                              t[3].deviceAddress, t[3].size,          t[3].stride,        size.width,
                                              size.height,        size.depth};
    VkDeviceAddress address = scene->address + store(scene, &command, sizeof command);
    if (strcmp(way, "indirect") == 0)
        FUNCTION(scene, vkCmdTraceRaysIndirectKHR)(scene->commands, t, t + 1, t + 2, t + 3,
                                                   address + offsetof(VkTraceRaysIndirectCommand2KHR, width));
    else if (strcmp(way, "indirect2") == 0)
        FUNCTION(scene, vkCmdTraceRaysIndirect2KHR)(scene->commands, address);
    else
        FUNCTION(scene, vkCmdTraceRaysKHR)(scene->commands, t, t + 1, t + 2, t + 3, size.width, size.height,
                                           size.depth);
}

static void run_job(Scene *scene, const Bystander *bystander, char *const *words, uint32_t count)
{
    VkExtent3D size = {(uint32_t)strtoul(words[1], NULL, 10), (uint32_t)strtoul(words[2], NULL, 10),
                       (uint32_t)strtoul(words[3], NULL, 10)};
    size_t picture_bytes = sizeof(float[4]) * size.width * size.height * size.depth;
    bool is_query = strcmp(words[0], "query") == 0, is_nested = strcmp(words[0], "nested") == 0;
    bool is_conditional = strcmp(words[0], "conditional") == 0;
    VkPipelineBindPoint point = is_query ? VK_PIPELINE_BIND_POINT_COMPUTE : VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR;
    VkPipeline pipeline = is_query                             ? make_compute(scene, scene->layout, words[4])
                          : is_nested                          ? make_with_dynamic_stack(scene, words + 4, count - 4)
                          : strcmp(words[0], "libraries") == 0 ? make_from_libraries(scene, words + 4, count - 4)
                                                               : make_pipeline(scene, words + 4, count - 4, 0, NULL);
    memset(scene->picture, 0, picture_bytes);
    begin_commands(scene);
    vkCmdBindPipeline(scene->commands, point, pipeline);
    vkCmdBindDescriptorSets(scene->commands, point, scene->layout, 0, 1, &scene->set, 0, NULL);
    if (is_query)
        vkCmdDispatch(scene->commands, size.width / 8, size.height / 8, 1);
    bind_bystander(scene, bystander);
    if (!is_query) {
        VkStridedDeviceAddressRegionKHR tables[4];
        make_tables(scene, pipeline, words + 4, count - 4, tables);
        if (is_nested)
            set_stack(scene, pipeline, size.width);
        if (is_conditional)
            begin_false_condition(scene, bystander);
        launch(scene, words[0], tables, size);
    }
    vkCmdDispatch(scene->commands, 1, 1, 1);
    if (is_conditional)
        FUNCTION(scene, vkCmdEndConditionalRenderingEXT)(scene->commands);
    run_commands(scene);
    check(memcmp(scene->bytes + bystander->word.offset, &(uint32_t){MARK}, 4) ? VK_ERROR_UNKNOWN : VK_SUCCESS,
          "the dispatch after the launch");
    fwrite(scene->picture, 1, picture_bytes, stdout);
    vkDestroyPipeline(scene->device, pipeline, NULL);
}

/* The layer's name for the structure, as UBSan compares the types of functions. */
struct GeneratedLayoutInfo;

/* For device-generated traces. The declarations are newer than the oldest headers that we build with. */
static void make_generated_layout(const Scene *scene)
{
    enum { TYPE_LAYOUT = 1000572006, TYPE_TOKEN = 1000572007, TOKEN_TRACE = 1000386004 };
    struct {
        uint32_t type;
        const void *next;
        uint32_t kind;
        const void *data;
        uint32_t offset;
    } token = {.type = TYPE_TOKEN, .kind = TOKEN_TRACE};
    struct {
        uint32_t type;
        const void *next;
        uint32_t flags, stages, stride;
        VkPipelineLayout layout;
        uint32_t count;
        const void *tokens;
    } info = {TYPE_LAYOUT,    NULL, 0,     VK_SHADER_STAGE_RAYGEN_BIT_KHR, sizeof(VkTraceRaysIndirectCommand2KHR),
              VK_NULL_HANDLE, 1,    &token};
    typedef VkResult (*PFN_vkCreateIndirectCommandsLayoutEXT)(VkDevice, const struct GeneratedLayoutInfo *,
                                                              const VkAllocationCallbacks *, uint64_t *);
    CHECK(FUNCTION(scene, vkCreateIndirectCommandsLayoutEXT)(scene->device, (const void *)&info, NULL, &(uint64_t){0}));
}

int main(int argc, char **argv)
{
    static Scene scene;
    const char *extension = getenv("EXTENSION");
    open_scene(&scene, extension);
    if (extension && strcmp(extension, "VK_EXT_device_generated_commands") == 0)
        make_generated_layout(&scene);
    add_thicket(&scene);
    finish_scene(&scene);
    Bystander bystander = make_bystander(&scene, argv[1]);
    for (int first = 2, end = 2; end < argc; end++) {
        if (strcmp(argv[end], "--") == 0) {
            run_job(&scene, &bystander, argv + first, (uint32_t)(end - first));
            first = end + 1;
        }
    }
    return 0;
}
