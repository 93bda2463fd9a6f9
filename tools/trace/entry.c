/* The tracing layer's instances and devices. It lets no instance be made unless the simulator stands in for the kernel,
 * so a traced program cannot reach a real GPU through it. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sim/amdgpu/names.h"
#include "trace/trace.h"

static Map devices = EMPTY_MAP;

TracedDevice *traced_device(const void *dispatchable)
{
    return map_find(&devices, dispatch_key(dispatchable));
}

static void take_mark(void *record, void *name)
{
    const TracedDevice *device = record;
    if (*device->mark)
        *(uint64_t *)name = *device->mark;
}

static uint64_t current_name(void)
{
    uint64_t name = 0;
    map_visit(&devices, take_mark, &name);
    return name;
}

static VkResult trace_CreateInstance(const VkInstanceCreateInfo *info, const VkAllocationCallbacks *allocator,
                                     VkInstance *handle)
{
    _Atomic WorkNamer *namer = dlsym(RTLD_DEFAULT, "wavesmith_amdgpu_namer");
    if (!namer) {
        fputs("wavesmith: this process did not preload the simulator, so it gets no Vulkan device\n", stderr);
        return VK_ERROR_INITIALIZATION_FAILED;
    }
    *namer = current_name;
    return create_instance(info, allocator, handle);
}

static bool make_mark(TracedDevice *device, const VkPhysicalDeviceMemoryProperties *memories)
{
    VkBufferCreateInfo buffer = {TYPE(BUFFER_CREATE_INFO), .size = sizeof *device->mark,
                                 .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    if (!device->CmdWriteBufferMarkerAMD || device->CreateBuffer(device->handle, &buffer, NULL, &device->mark_buffer))
        return false;
    VkMemoryRequirements needs;
    device->GetBufferMemoryRequirements(device->handle, device->mark_buffer, &needs);
    VkMemoryAllocateInfo memory = {TYPE(MEMORY_ALLOCATE_INFO), .allocationSize = needs.size};
    /* Vulkan promises that a buffer has such a type. */
    while (!(needs.memoryTypeBits >> memory.memoryTypeIndex & 1) ||
           !(memories->memoryTypes[memory.memoryTypeIndex].propertyFlags & VK_MEMORY_PROPERTY_HOST_COHERENT_BIT))
        memory.memoryTypeIndex++;
    void *mark;
    if (device->AllocateMemory(device->handle, &memory, NULL, &device->mark_memory) ||
        device->BindBufferMemory(device->handle, device->mark_buffer, device->mark_memory, 0) ||
        device->MapMemory(device->handle, device->mark_memory, 0, VK_WHOLE_SIZE, 0, &mark))
        return false;
    device->mark = memset(mark, 0, sizeof *device->mark);
    return true;
}

static void close_device(TracedDevice *device, const VkAllocationCallbacks *allocator)
{
    device->DestroyBuffer(device->handle, device->mark_buffer, NULL);
    device->FreeMemory(device->handle, device->mark_memory, NULL);
    device->DestroyDevice(device->handle, allocator);
    map_clear(&device->modules, free);
    map_clear(&device->programs, free);
    map_clear(&device->recorders, free);
}

static VkResult trace_CreateDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                                   const VkAllocationCallbacks *allocator, VkDevice *handle)
{
    const char *const markers = VK_AMD_BUFFER_MARKER_EXTENSION_NAME;
    Beneath beneath;
    if (!find_beneath(physical, info, &beneath))
        return VK_ERROR_INITIALIZATION_FAILED;
    VkResult result = create_device(&beneath, *info, &markers, 1, allocator, handle);
    if (result != VK_SUCCESS)
        return result;

    TracedDevice device = {dispatch_key(*handle), *handle, beneath.find, .modules = EMPTY_MAP, .programs = EMPTY_MAP,
                           .recorders = EMPTY_MAP};
#define LOAD(name) device.name = (__typeof__(device.name))device.find(*handle, "vk" #name);
    TRACED_FUNCTIONS(LOAD, LOAD)
    FUNCTIONS_FOR_MARKS(LOAD)
    load_work_commands(&device);
    VkPhysicalDeviceMemoryProperties memories;
    beneath.instance->get_memory_properties(physical, &memories);
    if (make_mark(&device, &memories) && map_add_copy(&devices, &device, sizeof device))
        return VK_SUCCESS;
    close_device(&device, allocator);
    return VK_ERROR_INITIALIZATION_FAILED;
}

void trace_DestroyDevice(VkDevice handle, const VkAllocationCallbacks *allocator)
{
    TracedDevice *device = map_take(&devices, dispatch_key(handle));
    close_device(device, allocator);
    free(device);
}

#define ROW(name) {"vk" #name, (PFN_vkVoidFunction)trace_##name},

static PFN_vkVoidFunction trace_GetDeviceProcAddr(VkDevice handle, const char *name);

static PFN_vkVoidFunction ours_or(PFN_vkVoidFunction theirs, const char *name)
{
    static const Function functions[] = {ROW(GetDeviceProcAddr) TRACED_FUNCTIONS(ROW, ROW)};
    PFN_vkVoidFunction ours = look_up(functions, COUNT_OF(functions), name);
    ours = ours ? ours : find_work_command(name);
    return theirs && ours ? ours : theirs;
}

static PFN_vkVoidFunction trace_GetDeviceProcAddr(VkDevice handle, const char *name)
{
    return ours_or(traced_device(handle)->find(handle, name), name);
}

static PFN_vkVoidFunction trace_GetInstanceProcAddr(VkInstance handle, const char *name)
{
    static const Function always[] = {ROW(GetInstanceProcAddr) ROW(CreateInstance) ROW(CreateDevice)
                                          ROW(GetDeviceProcAddr)};
    return find_of_instance(handle, name, always, COUNT_OF(always), ours_or);
}

__attribute__((visibility("default"))) VkResult
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface *pVersionStruct)
{
    return negotiate(pVersionStruct, trace_GetInstanceProcAddr, trace_GetDeviceProcAddr);
}
