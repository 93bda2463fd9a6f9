/* The device as a program finds and calls it. Preloaded, these functions stand before libdrm's and libc's.
 *
 * The list of devices has ours alone, so RADV never opens a real one. Its node is a file in memory, which open and mmap
 * serve by themselves; only the ioctls on it need an answer. */
#include <errno.h>
#include <fcntl.h>
#include <linux/sync_file.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <xf86drm.h>

#include "isa/target.h"
#include "sim/amdgpu/kernel.h"
#include "sim/amdgpu/syncobj.h"
#include "support/bits.h"

#define MEMORY_FILE_BYTES (INT64_C(1) << 62) /* so that no offset is used twice */

enum { VENDOR_AMD = 0x1002, DRIVER_MAJOR = 3, DRIVER_MINOR = 58 };

static Kernel the_one;
static struct stat node;
static _Atomic bool is_started;

bool complain(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    flockfile(stderr);
    fputs("wavesmith amdgpu: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    funlockfile(stderr);
    va_end(arguments);
    return false;
}

/* AMDGPU_GPU_ID is how Mesa's no-op shim is told. */
static const sim_chip *choose_chip(void)
{
    const char *codename = getenv("AMDGPU_GPU_ID"), *name = codename ? codename : getenv("WAVESMITH_TARGET");
    const Target *target = target_find(name && *name ? name : NULL);
    const sim_chip *chip = sim_find_chip(target ? target->name : name);
    if (!chip)
        complain("the chip '%s' is not among `wavesmith targets`", name);
    return chip;
}

static void start(void)
{
    int memory = memfd_create("wavesmith-amdgpu", MFD_CLOEXEC);
    void *first_page = mmap(NULL, SIM_PAGE_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, memory, 0);
    the_one = (Kernel){choose_chip(), sim_device_create(), memory, first_page};
    if (!the_one.device || first_page == MAP_FAILED || ftruncate(memory, MEMORY_FILE_BYTES) || fstat(memory, &node))
        complain("cannot make the device's memory: %s", strerror(errno));
    else
        is_started = the_one.chip;
}

const Kernel *the_kernel(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
    return is_started ? &the_one : NULL;
}

static bool is_ours(int file)
{
    struct stat status;
    return is_started && !fstat(file, &status) && status.st_dev == node.st_dev && status.st_ino == node.st_ino;
}

/* ---- Finding the device ---- */

/* One block, since libdrm frees it as one. */
static drmDevicePtr describe_device(const Kernel *kernel)
{
    struct {
        drmDevice device;
        drmPciBusInfo bus;
        drmPciDeviceInfo identity;
        char *nodes[DRM_NODE_MAX], path[32], no_path[1];
    } *block = calloc(1, sizeof *block);
    if (!block)
        return NULL;
    snprintf(block->path, sizeof block->path, "/proc/self/fd/%d", kernel->memory);
    for (size_t i = 0; i < COUNT_OF(block->nodes); i++)
        block->nodes[i] = i == DRM_NODE_RENDER ? block->path : block->no_path;
    block->identity = (drmPciDeviceInfo){.vendor_id = VENDOR_AMD, .device_id = kernel->chip->device_id};
    block->device = (drmDevice){block->nodes, 1 << DRM_NODE_RENDER, DRM_BUS_PCI, {&block->bus}, {&block->identity}};
    return &block->device;
}

INTERPOSED int drmGetDevices2(uint32_t flags, drmDevicePtr devices[], int max_devices)
{
    (void)flags;
    const Kernel *kernel = the_kernel();
    if (!kernel || !devices)
        return kernel != NULL;
    return max_devices > 0 && (devices[0] = describe_device(kernel));
}

INTERPOSED int drmGetDevice2(int fd, uint32_t flags, drmDevicePtr *device)
{
    (void)flags;
    if (!is_ours(fd))
        return -ENODEV;
    return (*device = describe_device(&the_one)) ? 0 : -ENOMEM;
}

INTERPOSED int drmGetDeviceFromDevId(dev_t dev_id, uint32_t flags, drmDevicePtr *device)
{
    return is_started && dev_id == node.st_rdev ? drmGetDevice2(the_one.memory, flags, device) : -ENODEV;
}

INTERPOSED int drmGetNodeTypeFromFd(int fd)
{
    return is_ours(fd) ? DRM_NODE_RENDER : -1;
}

/* ---- Calling it ---- */

static void give_string(char *buffer, __kernel_size_t *length, const char *text)
{
    size_t room = *length;
    *length = strlen(text);
    if (buffer) /* as from the kernel, with no terminator */
        memcpy(buffer, text, MIN(room, *length));
}

static int give_version(const Kernel *kernel, void *argument)
{
    struct drm_version *version = argument;
    version->version_major = DRIVER_MAJOR;
    version->version_minor = DRIVER_MINOR;
    version->version_patchlevel = 0;
    give_string(version->name, &version->name_len, "amdgpu");
    give_string(version->date, &version->date_len, "0");
    give_string(version->desc, &version->desc_len, kernel->chip->target);
    return 0;
}

static int give_capability(const Kernel *kernel, void *argument)
{
    (void)kernel;
    struct drm_get_cap *request = argument;
    request->value = request->capability == DRM_CAP_SYNCOBJ || request->capability == DRM_CAP_SYNCOBJ_TIMELINE;
    return 0;
}

/* Whether a buffer is in use: the driver asks only of those that it shares. */
static int report_idle(const Kernel *kernel, void *argument)
{
    (void)kernel;
    memset(argument, 0, sizeof(uint64_t));
    return 0;
}

static int ignore(const Kernel *kernel, void *argument)
{
    (void)kernel, (void)argument;
    return 0;
}

/* By number alone, since a request's size grows with the kernel's headers. */
static int (*const servers[_IOC_NRMASK + 1])(const Kernel *kernel, void *argument) = {
    [_IOC_NR(DRM_IOCTL_VERSION)] = give_version,
    [_IOC_NR(DRM_IOCTL_GET_CAP)] = give_capability,
    [_IOC_NR(DRM_IOCTL_GEM_CLOSE)] = close_buffer,
    [_IOC_NR(DRM_IOCTL_PRIME_HANDLE_TO_FD)] = export_buffer,
    [_IOC_NR(DRM_IOCTL_PRIME_FD_TO_HANDLE)] = import_buffer,
    [_IOC_NR(DRM_IOCTL_AMDGPU_GEM_CREATE)] = create_buffer,
    [_IOC_NR(DRM_IOCTL_AMDGPU_GEM_USERPTR)] = adopt_host_memory,
    [_IOC_NR(DRM_IOCTL_AMDGPU_GEM_MMAP)] = find_buffer_offset,
    [_IOC_NR(DRM_IOCTL_AMDGPU_GEM_VA)] = change_mapping,
    [_IOC_NR(DRM_IOCTL_AMDGPU_GEM_METADATA)] = serve_metadata,
    [_IOC_NR(DRM_IOCTL_AMDGPU_GEM_OP)] = describe_buffer,
    [_IOC_NR(DRM_IOCTL_AMDGPU_GEM_WAIT_IDLE)] = report_idle,
    [_IOC_NR(DRM_IOCTL_AMDGPU_CTX)] = serve_context,
    [_IOC_NR(DRM_IOCTL_AMDGPU_CS)] = submit,
    [_IOC_NR(DRM_IOCTL_AMDGPU_WAIT_CS)] = wait_for_submission,
    [_IOC_NR(DRM_IOCTL_AMDGPU_INFO)] = answer_query,
    [_IOC_NR(DRM_IOCTL_AMDGPU_VM)] = ignore,
};

/* Found once, since a signal handler may call either, and may not call the loader. Only an earlier constructor comes
 * before that. */
static __typeof__(&ioctl) libc_ioctl;
static __typeof__(&fcntl64) libc_fcntl;

__attribute__((constructor)) static void find_libc(void)
{
    libc_ioctl = HIDDEN(ioctl);
    libc_fcntl = HIDDEN(fcntl64);
}

INTERPOSED int ioctl(int fd, unsigned long request, ...)
{
    va_list arguments;
    va_start(arguments, request);
    void *argument = va_arg(arguments, void *);
    va_end(arguments);
    if (request == SYNC_IOC_MERGE && is_started && !merge_sync_files(fd, argument))
        return 0;
    if (_IOC_TYPE(request) != DRM_IOCTL_BASE || !is_ours(fd))
        return (libc_ioctl ? libc_ioctl : HIDDEN(ioctl))(fd, request, argument);

    unsigned number = _IOC_NR(request);
    int error = servers[number] ? servers[number](&the_one, argument) : serve_syncobj(number, argument);
    if (!error)
        return 0;
    errno = error;
    return -1;
}

/* Mesa's no-op shim, if it is preloaded after us, takes every duplicate that it sees made for a file of its own. */
INTERPOSED int fcntl64(int fd, int cmd, ...)
{
    va_list arguments;
    va_start(arguments, cmd);
    void *argument = va_arg(arguments, void *);
    va_end(arguments);
    if (cmd == F_DUPFD_CLOEXEC && is_ours(fd))
        return (int)syscall(SYS_fcntl, fd, cmd, argument);
    return (libc_fcntl ? libc_fcntl : HIDDEN(fcntl64))(fd, cmd, argument);
}
