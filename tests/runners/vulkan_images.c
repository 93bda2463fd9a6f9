/* A job's images, samplers and texel buffers in Vulkan.
 *
 * Every image is linear, and is filled and read through the mapped heap. Vulkan promises that for few kinds of image,
 * but lavapipe lays all of them out so, and RADV all that have colours and one sample. */
#include <string.h>

#include "runtime/images.h"
#include "vulkan.h"

static VkImageSubresourceRange whole_of(const JobBuffer *buffer)
{
    ws_format format = buffer->view.image.format;
    VkImageAspectFlags aspect = format == VK_FORMAT_S8_UINT     ? VK_IMAGE_ASPECT_STENCIL_BIT
                                : format >= VK_FORMAT_D16_UNORM ? VK_IMAGE_ASPECT_DEPTH_BIT
                                                                : VK_IMAGE_ASPECT_COLOR_BIT;
    return (VkImageSubresourceRange){aspect, 0, VK_REMAINING_MIP_LEVELS, 0, VK_REMAINING_ARRAY_LAYERS};
}

static void make_image(const Context *context, const JobBuffer *buffer, Dispatch *dispatch, uint32_t index)
{
    static const VkImageUsageFlags usages[BUFFER_KIND_COUNT] = {
        [BUFFER_SAMPLED_IMAGE] = VK_IMAGE_USAGE_SAMPLED_BIT,
        [BUFFER_IMAGE_AND_SAMPLER] = VK_IMAGE_USAGE_SAMPLED_BIT,
        [BUFFER_STORAGE_IMAGE] = VK_IMAGE_USAGE_STORAGE_BIT,
        [BUFFER_INPUT_ATTACHMENT] = VK_IMAGE_USAGE_INPUT_ATTACHMENT_BIT,
        [BUFFER_COLOUR] = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT,
        [BUFFER_DEPTH] = VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT,
        [BUFFER_STENCIL] = VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT};
    static const VkImageViewType views[] = {
        VK_IMAGE_VIEW_TYPE_1D,       VK_IMAGE_VIEW_TYPE_2D,       VK_IMAGE_VIEW_TYPE_3D, VK_IMAGE_VIEW_TYPE_CUBE,
        VK_IMAGE_VIEW_TYPE_1D_ARRAY, VK_IMAGE_VIEW_TYPE_2D_ARRAY, VK_IMAGE_VIEW_TYPE_2D, VK_IMAGE_VIEW_TYPE_2D_ARRAY};
    const ws_image *image = &buffer->view.image;
    Objects *objects = &dispatch->objects[index];
    bool is_volume = image->type == WS_IMAGE_3D, is_cube = image->type == WS_IMAGE_CUBE;
    bool is_row = image->type == WS_IMAGE_1D || image->type == WS_IMAGE_1D_ARRAY;
    VkImageCreateInfo info = {TYPE(IMAGE_CREATE_INFO),
                              .flags = is_cube ? VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT : 0,
                              .imageType = is_volume ? VK_IMAGE_TYPE_3D
                                           : is_row  ? VK_IMAGE_TYPE_1D
                                                     : VK_IMAGE_TYPE_2D,
                              .format = image->format,
                              .extent = {image->width, image->height, is_volume ? image->depth : 1},
                              .mipLevels = image->levels,
                              .arrayLayers = is_volume ? 1 : image->depth,
                              .samples = image->samples,
                              .tiling = VK_IMAGE_TILING_LINEAR,
                              .usage = usages[buffer->place.kind],
                              .initialLayout = VK_IMAGE_LAYOUT_PREINITIALIZED};
    MUST(vkCreateImage, context->device, &info, NULL, &objects->image);
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(context->device, objects->image, &needs);
    dispatch->ranges[index] = take_heap(dispatch, needs.size, needs.alignment);
    MUST(vkBindImageMemory, context->device, objects->image, context->memory, dispatch->ranges[index].offset);

    VkImageViewCreateInfo view = {TYPE(IMAGE_VIEW_CREATE_INFO), .image = objects->image,
                                  .viewType =
                                      is_cube && image->depth > 6 ? VK_IMAGE_VIEW_TYPE_CUBE_ARRAY : views[image->type],
                                  .format = image->format, .subresourceRange = whole_of(buffer)};
    memcpy(&view.components, image->swizzle, sizeof view.components);
    view.subresourceRange.baseMipLevel = image->base_level;
    view.subresourceRange.baseArrayLayer = image->base_layer;
    MUST(vkCreateImageView, context->device, &view, NULL, &objects->view);
}

static void make_sampler(const Context *context, const JobView *view, VkSampler *made)
{
    const ws_sampler *sampler = &view->sampler;
    VkSamplerReductionModeCreateInfo reduction = {TYPE(SAMPLER_REDUCTION_MODE_CREATE_INFO),
                                                  .reductionMode = (int)sampler->reduction};
    VkSamplerCreateInfo info = {TYPE(SAMPLER_CREATE_INFO),
                                .pNext = &reduction,
                                .magFilter = (int)sampler->mag_filter,
                                .minFilter = (int)sampler->min_filter,
                                .mipmapMode = (int)sampler->mip_filter,
                                .addressModeU = (int)sampler->wrap[0],
                                .addressModeV = (int)sampler->wrap[1],
                                .addressModeW = (int)sampler->wrap[2],
                                .mipLodBias = sampler->lod_bias,
                                .compareEnable = sampler->compare != WS_COMPARE_NEVER,
                                .compareOp = (int)sampler->compare,
                                .minLod = sampler->min_lod,
                                .maxLod = sampler->max_lod,
                                .borderColor = 2 * sampler->border,
                                .unnormalizedCoordinates = sampler->unnormalized};
    MUST(vkCreateSampler, context->device, &info, NULL, made);
}

void make_objects(const Context *context, const JobBuffer *buffer, Dispatch *dispatch, uint32_t index)
{
    Objects *objects = &dispatch->objects[index];
    *objects = (Objects){0};
    if (buffer->place.kind == BUFFER_SAMPLER || buffer->place.kind == BUFFER_IMAGE_AND_SAMPLER)
        make_sampler(context, &buffer->view, &objects->sampler);
    if (job_has_image(buffer)) {
        make_image(context, buffer, dispatch, index);
        return;
    }
    VkDescriptorBufferInfo *range = &dispatch->ranges[index];
    *range = take_heap(dispatch, buffer->data.size, BUFFER_ALIGNMENT);
    range->buffer = context->heap;
    VkBufferViewCreateInfo texels = {TYPE(BUFFER_VIEW_CREATE_INFO), .buffer = context->heap,
                                     .format = buffer->view.image.format, .offset = range->offset,
                                     .range = range->range};
    if (texels.format)
        MUST(vkCreateBufferView, context->device, &texels, NULL, &objects->texels);
}

void destroy_objects(const Context *context, const Objects *objects)
{
    vkDestroyBufferView(context->device, objects->texels, NULL);
    vkDestroySampler(context->device, objects->sampler, NULL);
    vkDestroyImageView(context->device, objects->view, NULL);
    vkDestroyImage(context->device, objects->image, NULL);
}

/* lavapipe keeps a whole image for each sample. */
void copy_contents(const Context *context, const JobBuffer *buffer, const Dispatch *dispatch, uint32_t index,
                   bool uploads)
{
    const ws_image *image = &buffer->view.image;
    uint8_t *start = context->heap_bytes + dispatch->ranges[index].offset, *packed = buffer->data.bytes;
    if (!job_has_image(buffer)) {
        memcpy(uploads ? start : packed, uploads ? packed : start, buffer->data.size);
        return;
    }
    ws_format_info format;
    ws_describe_format(image->format, &format);
    for (uint32_t number = 0; number < image->levels; number++) {
        ws_image level = image_level(*image, number);
        VkSubresourceLayout layout;
        vkGetImageSubresourceLayout(context->device, dispatch->objects[index].image,
                                    &(VkImageSubresource){whole_of(buffer).aspectMask, number, 0}, &layout);
        uint64_t layer_pitch = image->type == WS_IMAGE_3D ? layout.depthPitch : layout.arrayPitch;
        uint64_t sample_pitch = dispatch->ranges[index].range / image->samples;
        for (uint32_t i = 0; i < level.depth * level.height * level.width * level.samples;
             i++, packed += format.bytes) {
            uint64_t texel = i / level.samples, row = texel / level.width;
            uint8_t *place = start + layout.offset + i % level.samples * sample_pitch +
                             row / level.height * layer_pitch + row % level.height * layout.rowPitch +
                             texel % level.width * format.bytes;
            memcpy(uploads ? place : packed, uploads ? packed : place, format.bytes);
        }
    }
}

void record_image_layouts(const Context *context, const Job *job, const Dispatch *dispatch)
{
    for (uint32_t i = 0; i < job->settings.buffer_count; i++) {
        VkImageMemoryBarrier barrier = {TYPE(IMAGE_MEMORY_BARRIER), .oldLayout = VK_IMAGE_LAYOUT_PREINITIALIZED,
                                        .newLayout = VK_IMAGE_LAYOUT_GENERAL, .image = dispatch->objects[i].image,
                                        .subresourceRange = whole_of(&job->buffers[i])};
        if (barrier.image)
            vkCmdPipelineBarrier(context->commands, VK_PIPELINE_STAGE_HOST_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0,
                                 0, NULL, 0, NULL, 1, &barrier);
    }
}
