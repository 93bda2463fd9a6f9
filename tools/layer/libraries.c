/* A library of ours is a deep copy of its description. Its handle is that of an empty library of the driver's, so that
 * every other function of Vulkan takes it. */
#include "layer/libraries.h"

#include <stdlib.h>
#include <string.h>

#include "layer/modules.h"
#include "layer/pipeline.h"

void release_library(void *record)
{
    Library *library = record;
    if (!library)
        return;
    release_twin(&library->twin);
    release_pipeline_layout(library->assembly.layout);
    release_render_pass(library->assembly.render_pass);
    pool_free(&library->pool);
    free(library);
}

void forget_libraries(Device *device)
{
    map_clear(&device->libraries, release_library);
}

Library *find_library(Device *device, VkPipeline pipeline)
{
    return map_find(&device->libraries, KEY_OF(pipeline));
}

/* ---- Copying ---- */

/* Puts a copy of one structure before a chain. */
static void prepend(Pool *pool, const void **chain, const VkBaseInStructure *link,
                    const VkGraphicsPipelineCreateInfo *info)
{
    VkBaseOutStructure *alone = link ? pool_copy(pool, link, size_of_structure(link->sType)) : NULL;
    if (!alone)
        return;
    alone->pNext = NULL;
    VkBaseOutStructure *copy = copy_chain(pool, alone, info);
    if (!copy)
        return;
    copy->pNext = (void *)*chain;
    *chain = copy;
}

static const VkSpecializationInfo *copy_constants(Pool *pool, const VkSpecializationInfo *given)
{
    VkSpecializationInfo *copy = pool_copy(pool, given, sizeof *copy);
    if (copy) {
        copy->pMapEntries = pool_copy(pool, given->pMapEntries, given->mapEntryCount * sizeof *given->pMapEntries);
        copy->pData = pool_copy(pool, given->pData, given->dataSize);
    }
    return copy;
}

bool copy_stage(Device *device, Pool *pool, const VkGraphicsPipelineCreateInfo *info,
                VkPipelineShaderStageCreateInfo *stage, Reason *reason)
{
    const VkStructureType robustness = VK_STRUCTURE_TYPE_PIPELINE_ROBUSTNESS_CREATE_INFO_EXT;
    const VkPipelineShaderStageCreateInfo given = *stage;
    ws_module spirv;
    if (!find_spirv(device, &given, &spirv, reason))
        return false;
    VkShaderModuleCreateInfo module = {TYPE(SHADER_MODULE_CREATE_INFO), .codeSize = spirv.size,
                                       .pCode = pool_copy(pool, spirv.spirv, spirv.size)};
    stage->module = VK_NULL_HANDLE;
    stage->pName = pool_copy(pool, given.pName, strlen(given.pName) + 1);
    stage->pSpecializationInfo = copy_constants(pool, given.pSpecializationInfo);
    stage->pNext = pool_copy(pool, &module, sizeof module);
    const void *wishes = find_in_chain(given.pNext, robustness);
    const void *links[] = {
        wishes ? wishes : find_in_chain(info->pNext, robustness), find_in_chain(given.pNext, TYPE_MAPPING_LIST),
        find_in_chain(given.pNext, VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO)};
    for (size_t i = 0; i < COUNT_OF(links); i++)
        prepend(pool, &stage->pNext, links[i], info);
    return true;
}

static bool copy_assembly(Device *device, const Assembly *given, Library *library, Reason *reason)
{
    Assembly *copy = &library->assembly;
    Pool *pool = &library->pool;
    const VkGraphicsPipelineCreateInfo *info = &given->info.graphics;
    *copy = *given;
    if (copy->layout)
        copy->layout->kept.references++;
    if (copy->render_pass)
        copy->render_pass->kept.references++;
    copy->info.graphics.pStages = copy->stages;
    for (size_t i = 0; i < STATE_MEMBERS; i++)
        *state_member(&copy->info.graphics, i) = copy_chain(pool, *state_member(info, i), info);

    copy->rendering.pNext = NULL;
    copy->rendering.pColorAttachmentFormats = copy->attachments.colours;
    copy->flags.next = copy->render_pass ? NULL : &copy->rendering;
    copy->info.chain = &copy->flags;
    for (const VkBaseInStructure *link = info->pNext; link; link = link->pNext)
        if (parts_of_structure(link->sType))
            prepend(pool, &copy->info.chain, link, info);
    for (uint32_t i = 0; i < info->stageCount; i++)
        if (!copy_stage(device, pool, info, &copy->stages[i], reason))
            return false;
    return !pool->has_failed || refuse(reason, "out of memory");
}

VkResult create_empty_library(const Driver *driver, const VkAllocationCallbacks *allocator, VkPipeline *pipeline)
{
    PipelineInfo empty = {
        .graphics = {TYPE(GRAPHICS_PIPELINE_CREATE_INFO), .flags = VK_PIPELINE_CREATE_LIBRARY_BIT_KHR}};
    return create_in_driver(driver, VK_NULL_HANDLE, &empty, allocator, pipeline);
}

bool create_our_library(Device *device, const Assembly *assembly, const VkAllocationCallbacks *allocator,
                        VkPipeline *pipeline, VkResult *result, Reason *reason)
{
    if (!accepts_pipeline(&assembly->info, reason))
        return false;
    Library *library = calloc(1, sizeof *library);
    if (!library)
        return refuse(reason, "out of memory");
    if (!copy_assembly(device, assembly, library, reason)) {
        release_library(library);
        return false;
    }
    *result = create_empty_library(&device->driver, allocator, pipeline);
    library->twin.driver = &device->driver;
    library->key = KEY_OF(*pipeline);
    if (*result == VK_SUCCESS && map_add(&device->libraries, library)) {
        give_feedback(&assembly->info, false, 0);
        return true;
    }
    release_library(library);
    if (*result == VK_SUCCESS) {
        device->driver.DestroyPipeline(device->driver.handle, *pipeline, allocator);
        *pipeline = VK_NULL_HANDLE;
        *result = VK_ERROR_OUT_OF_HOST_MEMORY;
    }
    return true;
}
