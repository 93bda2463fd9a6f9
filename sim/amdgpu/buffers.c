/* Buffer objects, and their places in the GPU's address space.
 *
 * A buffer is a stretch of the device's file, which RADV and the simulator each map, or else the program's own memory.
 * No GPU address outlives its buffer. */
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "sim/amdgpu/kernel.h"
#include "sim/check.h"
#include "support/bits.h"

typedef struct Buffer {
    uint8_t *host; /* NULL if its handle is free */
    uint64_t size;
    off_t offset; /* in the file; 0 for the program's memory */
    struct drm_amdgpu_gem_create_in creation;
    struct drm_amdgpu_gem_metadata metadata; /* the driver's notes on an image, for whoever imports it */
} Buffer;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Buffer *buffers; /* by handle, less one */
static uint32_t capacity, first_free;

static int add_buffer(Buffer buffer, uint32_t *handle)
{
    pthread_mutex_lock(&lock);
    while (first_free < capacity && buffers[first_free].host)
        first_free++;
    Buffer *grown = first_free == capacity ? realloc(buffers, (2 * capacity + 64) * sizeof *grown) : NULL;
    if (grown) {
        buffers = grown;
        for (uint32_t end = 2 * capacity + 64; capacity < end; capacity++)
            buffers[capacity] = (Buffer){0};
    }
    bool has_room = first_free < capacity;
    if (has_room) {
        buffers[first_free++] = buffer;
        *handle = first_free;
    }
    pthread_mutex_unlock(&lock);
    return has_room ? 0 : ENOMEM;
}

/* All zeros if there is none. */
static Buffer find_buffer(uint32_t handle, bool removes)
{
    pthread_mutex_lock(&lock);
    Buffer buffer = handle - 1 < capacity ? buffers[handle - 1] : (Buffer){0};
    if (buffer.host && removes) {
        buffers[handle - 1] = (Buffer){0};
        first_free = MIN(first_free, handle - 1);
    }
    pthread_mutex_unlock(&lock);
    return buffer;
}

int create_buffer(const Kernel *kernel, void *argument)
{
    union drm_amdgpu_gem_create *request = argument;
    Buffer buffer = {.size = (request->in.bo_size + SIM_PAGE_BYTES - 1) / SIM_PAGE_BYTES * SIM_PAGE_BYTES,
                     .creation = request->in};
    buffer.offset = SIM_PAGE_BYTES + atomic_fetch_add(kernel->used, (off_t)buffer.size);
    buffer.host = mmap(NULL, buffer.size, PROT_READ | PROT_WRITE, MAP_SHARED, kernel->memory, buffer.offset);
    if (buffer.host == MAP_FAILED)
        return ENOMEM;
    if (buffer.creation.domains & AMDGPU_GEM_DOMAIN_VRAM &&
        !(buffer.creation.domain_flags & AMDGPU_GEM_CREATE_VRAM_CLEARED))
        sim_poison(kernel->device, buffer.host, buffer.size);
    int error = add_buffer(buffer, &request->out.handle);
    if (error)
        munmap(buffer.host, buffer.size);
    return error;
}

int adopt_host_memory(const Kernel *kernel, void *argument)
{
    (void)kernel;
    struct drm_amdgpu_gem_userptr *request = argument;
    return add_buffer((Buffer){user_pointer(request->addr), request->size, .offset = 0}, &request->handle);
}

int close_buffer(const Kernel *kernel, void *argument)
{
    Buffer buffer = find_buffer(((struct drm_gem_close *)argument)->handle, true);
    if (!buffer.host)
        return EINVAL;
    if (buffer.offset) {
        sim_unmap_host(kernel->device, buffer.host, buffer.size);
        munmap(buffer.host, buffer.size);
        fallocate(kernel->memory, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, buffer.offset, (off_t)buffer.size);
    }
    return 0;
}

int find_buffer_offset(const Kernel *kernel, void *argument)
{
    (void)kernel;
    union drm_amdgpu_gem_mmap *request = argument;
    request->out.addr_ptr = (uint64_t)find_buffer(request->in.handle, false).offset;
    return request->out.addr_ptr ? 0 : EINVAL;
}

int change_mapping(const Kernel *kernel, void *argument)
{
    const struct drm_amdgpu_gem_va *request = argument;
    bool removes = request->operation == AMDGPU_VA_OP_UNMAP || request->operation == AMDGPU_VA_OP_CLEAR;
    Buffer buffer = find_buffer(request->handle, false);
    if (!removes && !(request->flags & AMDGPU_VM_PAGE_PRT) &&
        (!buffer.host || request->map_size > buffer.size || request->offset_in_bo > buffer.size - request->map_size))
        return EINVAL;
    int error =
        change_sparse_mapping(kernel, request, buffer.offset ? buffer.offset + (off_t)request->offset_in_bo : 0);
    if (error != NOT_SPARSE)
        return error;
    if (request->operation != AMDGPU_VA_OP_MAP)
        sim_unmap(kernel->device, request->va_address, request->map_size);
    sim_access access = request->flags & AMDGPU_VM_PAGE_WRITEABLE ? SIM_WRITABLE : SIM_READ_ONLY;
    if (removes)
        return 0;
    return buffer.host && sim_map(kernel->device, request->va_address, buffer.host + request->offset_in_bo,
                                  request->map_size, access)
               ? 0
               : EINVAL;
}

/* ---- Sharing, within this process ---- */

/* What an exported file holds. It has the buffer's size, but none of its bytes. */
typedef struct Ticket {
    int64_t process, handle, offset;
} Ticket;

int export_buffer(const Kernel *kernel, void *argument)
{
    (void)kernel;
    struct drm_prime_handle *request = argument;
    Buffer buffer = find_buffer(request->handle, false);
    Ticket ticket = {getpid(), request->handle, buffer.offset};
    request->fd = buffer.offset ? memfd_create("wavesmith-buffer", MFD_CLOEXEC) : -1;
    if (request->fd < 0)
        return EINVAL;
    if (!ftruncate(request->fd, (off_t)buffer.size) && pwrite(request->fd, &ticket, sizeof ticket, 0) == sizeof ticket)
        return 0;
    close(request->fd);
    return ENOMEM;
}

int import_buffer(const Kernel *kernel, void *argument)
{
    (void)kernel;
    struct drm_prime_handle *request = argument;
    Ticket ticket;
    if (pread(request->fd, &ticket, sizeof ticket, 0) != sizeof ticket || ticket.process != getpid() ||
        find_buffer((uint32_t)ticket.handle, false).offset != ticket.offset) {
        complain("memory can be imported only from an allocation that this process still has");
        return EINVAL;
    }
    request->handle = (uint32_t)ticket.handle;
    return 0;
}

int describe_buffer(const Kernel *kernel, void *argument)
{
    (void)kernel;
    const struct drm_amdgpu_gem_op *request = argument;
    Buffer buffer = find_buffer(request->handle, false);
    if (!buffer.host || request->op != AMDGPU_GEM_OP_GET_GEM_CREATE_INFO)
        return EINVAL;
    *(struct drm_amdgpu_gem_create_in *)user_pointer(request->value) = buffer.creation;
    return 0;
}

int serve_metadata(const Kernel *kernel, void *argument)
{
    (void)kernel;
    struct drm_amdgpu_gem_metadata *request = argument;
    pthread_mutex_lock(&lock);
    Buffer *buffer = request->handle - 1 < capacity ? &buffers[request->handle - 1] : NULL;
    if (buffer && request->op == AMDGPU_GEM_METADATA_OP_SET_METADATA)
        buffer->metadata = *request;
    else if (buffer)
        request->data = buffer->metadata.data;
    pthread_mutex_unlock(&lock);
    return buffer ? 0 : ENOENT;
}
