/* Launches through ROCm's OpenCL, which takes a code object as a program's binary. */
#define CL_TARGET_OPENCL_VERSION 200
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "launcher.h"

static cl_device_id gpu;
static cl_context context;
static cl_command_queue queue;
static cl_int status;

/* For the calls that return an object, and give their status last. */
#define MAKE(object, function, ...) ((object) = function(__VA_ARGS__, &status), check(status, #function))

const char *start_runtime(void)
{
    static char name[64];
    cl_platform_id platform;
    CHECK(clGetPlatformIDs, 1, &platform, NULL);
    CHECK(clGetDeviceIDs, platform, CL_DEVICE_TYPE_GPU, 1, &gpu, NULL);
    CHECK(clGetDeviceInfo, gpu, CL_DEVICE_NAME, sizeof name, name, NULL);
    MAKE(context, clCreateContext, NULL, 1, &gpu, NULL, NULL);
    MAKE(queue, clCreateCommandQueueWithProperties, context, gpu, NULL);
    return name;
}

/* While requests have the same object, it stays loaded, and its variables keep their values. */
static cl_program program_of(const Request *request)
{
    static cl_program program;
    static unsigned char *binary;
    static size_t size;
    if (program && size == request->elf_size && memcmp(binary, request->elf, size) == 0)
        return program;
    if (program)
        CHECK(clReleaseProgram, program);
    free(binary);
    size = request->elf_size;
    binary = malloc(size);
    check(!binary, "malloc");
    memcpy(binary, request->elf, size);
    MAKE(program, clCreateProgramWithBinary, context, 1, &gpu, &size, (const unsigned char **)&binary, NULL);
    CHECK(clBuildProgram, program, 1, &gpu, "", NULL, NULL);
    return program;
}

static cl_mem make_memory(const Argument *argument)
{
    cl_mem memory = NULL;
    const uint32_t *size = argument->image.size;
    bool has_buffer = argument->kind == BUFFER || argument->image.type == CL_MEM_OBJECT_IMAGE1D_BUFFER;
    if (has_buffer)
        MAKE(memory, clCreateBuffer, context, CL_MEM_COPY_HOST_PTR, argument->size, argument->bytes);
    if (argument->kind == BUFFER)
        return memory;
    cl_image_format format = {argument->image.order, argument->image.channel_type};
    cl_image_desc shape = {argument->image.type, size[0], size[1], size[2], .buffer = memory};
    shape.image_array_size = size[argument->image.type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? 1 : 2];
    MAKE(memory, clCreateImage, context, has_buffer ? 0 : CL_MEM_COPY_HOST_PTR, &format, &shape,
         has_buffer ? NULL : argument->bytes);
    return memory;
}

static cl_mem set_argument(cl_kernel kernel, uint32_t index, const Argument *argument)
{
    cl_mem memory = argument->path ? make_memory(argument) : NULL;
    if (memory) {
        CHECK(clSetKernelArg, kernel, index, sizeof(cl_mem), &memory);
    } else if (argument->kind == SAMPLER) {
        cl_sampler sampler;
        MAKE(sampler, clCreateSampler, context, argument->sampler.is_normalised, argument->sampler.addressing,
             argument->sampler.filter);
        CHECK(clSetKernelArg, kernel, index, sizeof(cl_sampler), &sampler);
    } else if (argument->kind == LOCAL) {
        CHECK(clSetKernelArg, kernel, index, argument->size, NULL);
    } else {
        CHECK(clSetKernelArg, kernel, index, sizeof argument->word, &argument->word);
    }
    return memory;
}

static void read_back(cl_mem memory, const Argument *argument)
{
    const uint32_t *size = argument->image.size;
    size_t origin[3] = {0}, region[3] = {size[0], size[1], size[2]};
    if (argument->kind == IMAGE)
        CHECK(clEnqueueReadImage, queue, memory, CL_TRUE, origin, region, 0, 0, argument->bytes, 0, NULL, NULL);
    else
        CHECK(clEnqueueReadBuffer, queue, memory, CL_TRUE, 0, argument->size, argument->bytes, 0, NULL, NULL);
    CHECK(clReleaseMemObject, memory);
}

void launch(const Request *request)
{
    cl_kernel kernel;
    MAKE(kernel, clCreateKernel, program_of(request), request->kernel);
    cl_mem memories[MAX_ARGUMENTS] = {0};
    for (uint32_t i = 0; i < request->argument_count; i++)
        memories[i] = set_argument(kernel, i, &request->arguments[i]);
    size_t items[3], size[3];
    for (unsigned axis = 0; axis < 3; axis++) {
        size[axis] = request->group_size[axis];
        items[axis] = size[axis] * request->group_count[axis];
    }
    CHECK(clEnqueueNDRangeKernel, queue, kernel, 3, NULL, items, size, 0, NULL, NULL);
    CHECK(clFinish, queue);
    for (uint32_t i = 0; i < request->argument_count; i++)
        if (memories[i])
            read_back(memories[i], &request->arguments[i]);
    CHECK(clReleaseKernel, kernel);
}
