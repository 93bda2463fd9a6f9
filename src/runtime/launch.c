/* Loads kernels and fills their arguments. Each launch maps one block: the arguments, then the descriptor tables. */
#include "runtime/launch.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "object/object.h"
#include "support/bits.h"

enum { DESCRIPTOR_BYTES = 16, MAX_GROUPS_YZ = 65535 };

struct LoadedKernel {
    Gpu *gpu;
    Arena arena;
    CodeObject object;
    const Kernel *kernel;
    GpuRange image;
};

/* ---- Loading ---- */

static const Kernel *choose_kernel(Arena *arena, const CodeObject *object, const char *name)
{
    Text names = {.arena = arena};
    for (uint32_t i = 0; i < object->kernel_count; i++) {
        if (name ? strcmp(object->kernels[i].name, name) == 0 : object->kernel_count == 1)
            return &object->kernels[i];
        text_printf(&names, "%s%s", i ? ", " : "", object->kernels[i].name);
    }
    if (!names.length)
        arena_fail(arena, WS_ERROR_INVALID, "the code object has no kernel");
    if (name)
        arena_fail(arena, WS_ERROR_OPTION, "there is no kernel '%s', only %s", name, names.chars);
    arena_fail(arena, WS_ERROR_OPTION, "name one of the kernels as the entry point: %s", names.chars);
}

static bool load(LoadedKernel *loaded, const void *elf, size_t size, const char *name)
{
    if (setjmp(loaded->arena.on_failure))
        return false;
    loaded->object = object_read(&loaded->arena, elf, size);
    loaded->kernel = choose_kernel(&loaded->arena, &loaded->object, name);
    sim_access access = kernel_is_ours(loaded) ? SIM_READ_ONLY : SIM_WRITABLE; /* others' may have variables */
    loaded->image = gpu_map(loaded->gpu, loaded->object.image, loaded->object.image_bytes, access);
    if (!loaded->image.address)
        arena_fail(&loaded->arena, WS_ERROR_MEMORY, "out of memory");
    object_relocate(&loaded->object, loaded->image.address);
    return true;
}

LoadedKernel *kernel_load(Gpu *gpu, const void *elf, size_t size, const char *name, char why[LAUNCH_MESSAGE_SIZE])
{
    LoadedKernel *loaded = calloc(1, sizeof *loaded);
    if (loaded) {
        loaded->gpu = gpu;
        arena_init(&loaded->arena, NULL);
        if (load(loaded, elf, size, name))
            return loaded;
    }
    snprintf(why, LAUNCH_MESSAGE_SIZE, "%s", loaded ? loaded->arena.message : "out of memory");
    kernel_unload(loaded);
    return NULL;
}

void kernel_unload(LoadedKernel *kernel)
{
    if (!kernel)
        return;
    gpu_unmap(kernel->gpu, kernel->image);
    arena_destroy(&kernel->arena);
    free(kernel);
}

bool kernel_is_ours(const LoadedKernel *kernel)
{
    return kernel->kernel->arguments != NULL;
}

/* ---- Arguments ---- */

typedef struct Filling {
    const LoadedKernel *loaded;
    const Launch *launch;
    sim_kernel_launch *packet;
    sim_fault *fault;
    char *block;
    size_t used; /* of the block */
} Filling;

__attribute__((format(printf, 2, 3))) static bool refuse(sim_fault *fault, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    snprintf(fault->rule, sizeof fault->rule, "launch");
    vsnprintf(fault->message, sizeof fault->message, format, arguments);
    va_end(arguments);
    return false;
}

static Binding find_binding(const Launch *launch, const ws_argument *argument)
{
    for (size_t i = 0; i < launch->binding_count; i++)
        if (launch->bindings[i].set == argument->set && launch->bindings[i].binding == argument->binding)
            return launch->bindings[i];
    return (Binding){0};
}

/* How many descriptors the argument stands for. */
static uint32_t descriptor_count(const Launch *launch, const ws_argument *argument)
{
    if (argument->kind == WS_ARGUMENT_BUFFER)
        return 1;
    return argument->count ? argument->count : MAX(find_binding(launch, argument).count, 1);
}

static size_t block_size(const Kernel *kernel, const Launch *launch)
{
    size_t size = round_up(kernel->argument_bytes, DESCRIPTOR_BYTES);
    for (uint32_t i = 0; i < kernel->argument_count; i++)
        if (kernel->arguments[i].kind == WS_ARGUMENT_BUFFER_TABLE)
            size += (size_t)descriptor_count(launch, &kernel->arguments[i]) * DESCRIPTOR_BYTES;
    return size;
}

static bool write_descriptors(const Filling *filling, const ws_argument *argument, char *out, size_t room)
{
    Binding binding = find_binding(filling->launch, argument);
    uint32_t count = descriptor_count(filling->launch, argument);
    for (uint32_t i = 0; i < count && (i + 1) * (size_t)DESCRIPTOR_BYTES <= room; i++) {
        GpuRange buffer = i < binding.count ? binding.buffers[i] : (GpuRange){0};
        if (!buffer.address && !filling->launch->partially_bound) {
            char index[16] = "";
            if (argument->kind == WS_ARGUMENT_BUFFER_TABLE)
                snprintf(index, sizeof index, ":%u", i);
            return refuse(filling->fault, "the shader uses a buffer at %u:%u%s (set %u, binding %u), but it is missing",
                          argument->set, argument->binding, index, argument->set, argument->binding);
        }
        uint32_t words[4];
        ws_buffer_descriptor(filling->loaded->object.target->name, buffer.address, MIN(buffer.size, UINT32_MAX), words);
        memcpy(out + (size_t)i * sizeof words, words, sizeof words);
    }
    return true;
}

static void write_bytes(const Filling *filling, uint32_t offset, size_t room, const void *bytes, size_t size)
{
    if (size)
        memcpy(filling->block + offset, bytes, MIN(room, size));
}

static bool fill_shader_argument(Filling *filling, const ws_argument *argument)
{
    const Launch *launch = filling->launch;
    switch (argument->kind) {
    case WS_ARGUMENT_BUFFER:
        return write_descriptors(filling, argument, filling->block + argument->offset, argument->size);
    case WS_ARGUMENT_BUFFER_TABLE: {
        uint64_t address = filling->packet->kernarg_address + filling->used;
        size_t size = (size_t)descriptor_count(launch, argument) * DESCRIPTOR_BYTES;
        write_bytes(filling, argument->offset, argument->size, &address, sizeof address);
        filling->used += size;
        return write_descriptors(filling, argument, filling->block + filling->used - size, size);
    }
    case WS_ARGUMENT_PUSH_CONSTANTS:
        write_bytes(filling, argument->offset, argument->size, launch->push_constants, launch->push_constant_size);
        return true;
    case WS_ARGUMENT_GROUP_COUNT:
        write_bytes(filling, argument->offset, argument->size, launch->group_count, sizeof launch->group_count);
        return true;
    default: return refuse(filling->fault, "the shader has an argument of the unknown kind %d", (int)argument->kind);
    }
}

static bool fill_shader_arguments(Filling *filling)
{
    const Kernel *kernel = filling->loaded->kernel;
    const Launch *launch = filling->launch;
    if (launch->value_count)
        return refuse(filling->fault, "a shader takes buffers by set and binding, not arguments by position");
    for (unsigned axis = 1; axis < 3; axis++)
        if ((uint64_t)launch->group_start[axis] + launch->group_count[axis] > MAX_GROUPS_YZ)
            return refuse(filling->fault, "a shader has at most %d workgroups in y and in z", MAX_GROUPS_YZ);
    for (uint32_t i = 0; i < kernel->argument_count; i++)
        if (!fill_shader_argument(filling, &kernel->arguments[i]))
            return false;
    return true;
}

/* The others are zero: global offsets, partial workgroups, and services such as printf that are not provided. */
static uint64_t hidden_value(const sim_kernel_launch *packet, const char *kind)
{
    const uint32_t *count = packet->group_count, *size = packet->group_size;
    const struct {
        const char *kind;
        uint64_t value;
    } values[] = {
        {"hidden_block_count_x", count[0]},
        {"hidden_block_count_y", count[1]},
        {"hidden_block_count_z", count[2]},
        {"hidden_group_size_x", size[0]},
        {"hidden_group_size_y", size[1]},
        {"hidden_group_size_z", size[2]},
        {"hidden_grid_dims", count[2] > 1 || size[2] > 1 ? 3 : 1 + (count[1] > 1 || size[1] > 1)},
        {"hidden_dynamic_lds_size", packet->dynamic_lds_bytes},
    };
    for (size_t i = 0; i < COUNT_OF(values); i++)
        if (strcmp(values[i].kind, kind) == 0)
            return values[i].value;
    return 0;
}

static bool fill_kernel_fields(const Filling *filling)
{
    const Kernel *kernel = filling->loaded->kernel;
    const Launch *launch = filling->launch;
    if (launch->binding_count || launch->push_constant_size)
        return refuse(filling->fault, "kernel %s takes arguments by position, not bindings or push constants",
                      kernel->name);
    size_t position = 0;
    for (uint32_t i = 0; i < kernel->field_count; i++) {
        const KernelField *field = &kernel->fields[i];
        if (strncmp(field->value_kind, "hidden_", strlen("hidden_")) == 0) {
            uint64_t value = hidden_value(filling->packet, field->value_kind);
            write_bytes(filling, field->offset, field->size, &value, sizeof value);
        } else if (position++ < launch->value_count) {
            KernelValue value = launch->values[position - 1];
            if (value.size != field->size)
                return refuse(filling->fault, "argument %zu of kernel %s (%s) has %u bytes, not %zu", position - 1,
                              kernel->name, field->value_kind, field->size, value.size);
            write_bytes(filling, field->offset, field->size, value.bytes, value.size);
        }
    }
    if (position != launch->value_count)
        return refuse(filling->fault, "kernel %s takes %zu arguments, not %zu", kernel->name, position,
                      launch->value_count);
    return true;
}

/* ---- Launching ---- */

static bool choose_group_size(const Kernel *kernel, const Launch *launch, uint32_t size[3], sim_fault *fault)
{
    const uint32_t *required = kernel->workgroup_size, *given = launch->group_size;
    bool is_given = given[0] || given[1] || given[2];
    if (!is_given && !required[0])
        return refuse(fault, "kernel %s needs to be given a workgroup size", kernel->name);
    if (is_given && required[0] && memcmp(given, required, sizeof launch->group_size) != 0)
        return refuse(fault, "kernel %s requires the workgroup size %u,%u,%u", kernel->name, required[0], required[1],
                      required[2]);
    memcpy(size, is_given ? given : required, sizeof launch->group_size);
    return true;
}

bool kernel_launch(const LoadedKernel *kernel, const Launch *launch, sim_result *result)
{
    *result = (sim_result){0};
    sim_kernel_launch packet = {
        .options = launch->options,
        .descriptor_address = kernel->image.address + kernel->kernel->descriptor_address,
        .dynamic_lds_bytes = launch->dynamic_lds_bytes,
    };
    packet.options.target = kernel->object.target->name;
    memcpy(packet.group_start, launch->group_start, sizeof packet.group_start);
    memcpy(packet.group_count, launch->group_count, sizeof packet.group_count);
    if (!choose_group_size(kernel->kernel, launch, packet.group_size, &result->fault))
        return false;

    size_t size = block_size(kernel->kernel, launch);
    Filling filling = {kernel,
                       launch,
                       &packet,
                       &result->fault,
                       calloc(size + 1, 1),
                       round_up(kernel->kernel->argument_bytes, DESCRIPTOR_BYTES)};
    GpuRange block = filling.block ? gpu_map(kernel->gpu, filling.block, size, SIM_READ_ONLY) : (GpuRange){0};
    packet.kernarg_address = block.address;
    bool ready = !block.address           ? refuse(&result->fault, "out of memory")
                 : kernel_is_ours(kernel) ? fill_shader_arguments(&filling)
                                          : fill_kernel_fields(&filling);
    bool succeeded = ready && sim_run_kernel(gpu_device(kernel->gpu), &packet, result);
    gpu_unmap(kernel->gpu, block);
    free(filling.block);
    return succeeded;
}
