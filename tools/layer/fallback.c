/* A library of ours is only a description, so the driver must compile it before it can link it. */
#include "layer/fallback.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "layer/libraries.h"
#include "layer/rays.h"

enum {
    ONLY_IF_CACHED = VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT,
    OPTIMISES = VK_PIPELINE_CREATE_LINK_TIME_OPTIMIZATION_BIT_EXT,
};

void release_twin(Twin *twin)
{
    if (twin->handle)
        twin->driver->DestroyPipeline(twin->driver->handle, twin->handle, NULL);
}

static VkResult make_twin(Twin *twin, VkPipelineCache cache, const PipelineInfo *link, PipelineInfo library)
{
    /* The program counts on a graphics link that does not optimise never to need a compile. */
    VkFlags64 asked = flags_of(link);
    if (asked & ONLY_IF_CACHED && (traces_rays(link) || asked & OPTIMISES))
        return VK_PIPELINE_COMPILE_REQUIRED;
    PipelineFlags flags = {TYPE_PIPELINE_FLAGS, library.chain, flags_of(&library) & ~(VkFlags64)ONLY_IF_CACHED};
    library.chain = &flags;
    VkPipeline made = VK_NULL_HANDLE, none = VK_NULL_HANDLE;
    VkResult result = create_in_driver(twin->driver, cache, &library, NULL, &made);
    if (made && !atomic_compare_exchange_strong(&twin->handle, &none, made)) /* another thread was first */
        twin->driver->DestroyPipeline(twin->driver->handle, made, NULL);
    return result;
}

static VkResult replace_by_twin(Device *device, VkPipelineCache cache, const PipelineInfo *link, VkPipeline *library)
{
    RayPipeline *rays = map_find(&device->ray_pipelines, KEY_OF(*library));
    Library *graphics = find_library(device, *library);
    if (!rays && !graphics)
        return VK_SUCCESS;
    Twin *twin = rays ? &rays->twin : &graphics->twin;
    VkGraphicsPipelineLibraryCreateInfoEXT parts = {TYPE(GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT)};
    PipelineInfo info = rays ? (PipelineInfo){.rays = rays->info} : graphics->assembly.info;
    if (!rays) {
        parts.pNext = (void *)info.chain;
        parts.flags = graphics->assembly.parts;
        info.chain = &parts;
        if (graphics->assembly.lacks_sets && link->graphics.layout)
            info.graphics.layout = link->graphics.layout;
    }
    VkResult result = twin->handle ? VK_SUCCESS : make_twin(twin, cache, link, info);
    *library = twin->handle;
    return result;
}

VkResult fall_back(Device *device, VkPipelineCache cache, PipelineInfo info, const VkAllocationCallbacks *allocator,
                   VkPipeline *pipeline)
{
    const VkPipelineLibraryCreateInfoKHR *given =
        traces_rays(&info) ? info.rays.pLibraryInfo
                           : find_in_chain(info.chain, VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR);
    if (!given || !given->libraryCount)
        return create_in_driver(&device->driver, cache, &info, allocator, pipeline);
    VkPipeline *libraries = copy_of(given->pLibraries, given->libraryCount * sizeof(VkPipeline));
    VkResult result = libraries ? VK_SUCCESS : VK_ERROR_OUT_OF_HOST_MEMORY;
    for (uint32_t i = 0; i < given->libraryCount && result == VK_SUCCESS; i++)
        result = replace_by_twin(device, cache, &info, &libraries[i]);
    VkPipelineLibraryCreateInfoKHR list = {given->sType, NULL, given->libraryCount, libraries};
    if (traces_rays(&info)) {
        info.rays.pLibraryInfo = &list;
    } else { /* RADV heeds the first list in the chain */
        list.pNext = info.chain;
        info.chain = &list;
    }
    if (result == VK_SUCCESS)
        result = create_in_driver(&device->driver, cache, &info, allocator, pipeline);
    free(libraries);
    return result;
}
