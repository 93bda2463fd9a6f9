/* Loads kernels and fills their arguments. Each launch maps one block: the arguments, then the descriptor tables. */
#include "runtime/launch.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "runtime/loaded.h"
#include "support/bits.h"

enum { TABLE_ALIGNMENT = 16, MAX_GROUPS_YZ = 65535, PRINTF_BYTES = 4 << 20 };

/* ---- Loading ---- */

/* Adds to the message, as far as there is room. */
__attribute__((format(printf, 2, 3))) static void explain(char why[LAUNCH_MESSAGE_SIZE], const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t length = strlen(why);
    vsnprintf(why + length, LAUNCH_MESSAGE_SIZE - length, format, arguments);
    va_end(arguments);
}

const ws_kernel *choose_kernel(const ws_code_object *object, const char *name, char why[LAUNCH_MESSAGE_SIZE])
{
    for (size_t i = 0; i < object->kernel_count; i++)
        if (name ? strcmp(object->kernels[i]->name, name) == 0 : object->kernel_count == 1)
            return object->kernels[i];
    if (!object->kernel_count)
        explain(why, "the code object has no kernel");
    else if (name)
        explain(why, "there is no kernel '%s', only ", name);
    else
        explain(why, "name one of the kernels as the entry point: ");
    for (size_t i = 0; i < object->kernel_count; i++)
        explain(why, "%s%s", i ? ", " : "", object->kernels[i]->name);
    return NULL;
}

static bool load(LoadedKernel *loaded, const void *elf, size_t size, const char *name, char why[LAUNCH_MESSAGE_SIZE])
{
    const ws_code_object *object;
    if (ws_read_code_object(loaded->owner, elf, size, &object) != WS_OK) {
        explain(why, "%s", ws_error_message(loaded->owner));
        return false;
    }
    ws_describe_target(object->target, &loaded->target);
    loaded->object = object;
    loaded->kernel = choose_kernel(object, name, why);
    if (!loaded->kernel)
        return false;
    sim_access access = kernel_is_ours(loaded) && !object->has_variables ? SIM_READ_ONLY : SIM_WRITABLE;
    loaded->image = gpu_map(loaded->gpu, object->image, object->image_bytes, access);
    ws_relocate_code_object(object, loaded->image.address);
    return loaded->image.address;
}

LoadedKernel *kernel_load(Gpu *gpu, const void *elf, size_t size, const char *name, char why[LAUNCH_MESSAGE_SIZE])
{
    *why = '\0';
    LoadedKernel *loaded = malloc(sizeof *loaded);
    if (loaded) {
        *loaded = (LoadedKernel){gpu, .owner = ws_compiler_create(NULL)};
        if (loaded->owner && load(loaded, elf, size, name, why))
            return loaded;
    }
    if (!*why)
        explain(why, "out of memory");
    kernel_unload(loaded);
    return NULL;
}

void kernel_unload(LoadedKernel *kernel)
{
    if (!kernel)
        return;
    gpu_unmap(kernel->gpu, kernel->image);
    ws_compiler_destroy(kernel->owner);
    free(kernel);
}

bool kernel_is_ours(const LoadedKernel *kernel)
{
    return kernel->kernel->arguments != NULL;
}

const char *kernel_target(const LoadedKernel *kernel)
{
    return kernel->target.name;
}

/* ---- Arguments ---- */

typedef struct Filling {
    const LoadedKernel *loaded;
    const Launch *launch;
    sim_kernel_launch *packet;
    sim_fault *fault;
    char *block;
    uint64_t address; /* of the block */
    size_t used;
    uint64_t printf_address;
} Filling;

bool launch_refuse(sim_fault *fault, const char *format, ...)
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

/* How many descriptors a table holds. */
static uint32_t table_length(const Launch *launch, const ws_argument *argument)
{
    return argument->count ? argument->count : MAX(find_binding(launch, argument).count, 1);
}

static size_t table_size(const Launch *launch, const ws_argument *argument)
{
    DescriptorKind kind = descriptor_kind(argument->kind);
    return kind.is_table ? (size_t)table_length(launch, argument) * kind.bytes : 0;
}

enum { MAX_TABLES_MIB = 256 };

static bool map_block(const LoadedKernel *loaded, const Launch *launch, ArgumentBlock *block, sim_fault *fault)
{
    const ws_kernel *kernel = loaded->kernel;
    size_t size = round_up(kernel->argument_bytes, TABLE_ALIGNMENT);
    for (uint32_t i = 0; i < kernel->argument_count; i++)
        size += table_size(launch, &kernel->arguments[i]);
    *block = (ArgumentBlock){0};
    if (size > (size_t)MAX_TABLES_MIB << 20) {
        launch_refuse(fault, "the descriptor arrays take more than the limit of %d MiB", MAX_TABLES_MIB);
        return false;
    }
    block->bytes = calloc(size + 1, 1);
    block->range = block->bytes ? gpu_map(loaded->gpu, block->bytes, size, SIM_READ_ONLY) : (GpuRange){0};
    if (!block->range.address)
        launch_refuse(fault, "out of memory");
    return block->range.address;
}

void arguments_release(const LoadedKernel *kernel, ArgumentBlock *block)
{
    gpu_unmap(kernel->gpu, block->range);
    free(block->bytes);
}

/* A binding that the shader sees as several kinds has an argument for each, and an element need only suit one. */
static bool suits_another(const Filling *filling, const ws_argument *argument, const Binding *binding, uint32_t element)
{
    const ws_kernel *kernel = filling->loaded->kernel;
    uint32_t words[LARGEST_DESCRIPTOR_WORDS];
    for (const ws_argument *other = kernel->arguments; other < kernel->arguments + kernel->argument_count; other++)
        if (other != argument && descriptor_kind(other->kind).name && other->set == argument->set &&
            other->binding == argument->binding &&
            !make_descriptor(kernel_target(filling->loaded), other, binding, element, false, words))
            return true;
    return false;
}

static bool write_descriptors(const Filling *filling, const ws_argument *argument, char *out, size_t room)
{
    Binding binding = find_binding(filling->launch, argument);
    DescriptorKind kind = descriptor_kind(argument->kind);
    uint32_t count = kind.is_table ? table_length(filling->launch, argument) : 1;
    for (uint32_t i = 0; i < count && (i + 1) * (size_t)kind.bytes <= room; i++) {
        uint32_t words[LARGEST_DESCRIPTOR_WORDS];
        const char *why = make_descriptor(kernel_target(filling->loaded), argument, &binding, i,
                                          filling->launch->partially_bound, words);
        if (why && suits_another(filling, argument, &binding, i))
            continue;
        if (why) {
            char index[16] = "";
            if (kind.is_table)
                snprintf(index, sizeof index, ":%u", i);
            return launch_refuse(filling->fault, "the shader uses %s at %u:%u%s (set %u, binding %u), but %s",
                                 kind.name, argument->set, argument->binding, index, argument->set, argument->binding,
                                 why);
        }
        memcpy(out + (size_t)i * kind.bytes, words, kind.bytes);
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
    DescriptorKind kind = descriptor_kind(argument->kind);
    if (kind.is_table) {
        uint64_t address = filling->address + filling->used;
        size_t size = table_size(launch, argument);
        write_bytes(filling, argument->offset, argument->size, &address, sizeof address);
        filling->used += size;
        return write_descriptors(filling, argument, filling->block + filling->used - size, size);
    }
    if (kind.name)
        return write_descriptors(filling, argument, filling->block + argument->offset, argument->size);
    switch (argument->kind) {
    case WS_ARGUMENT_VERTEX_BUFFER:
    case WS_ARGUMENT_DRAW:
    case WS_ARGUMENT_FACTOR_RING:
    case WS_ARGUMENT_PATCH_RING:
    case WS_ARGUMENT_GEOMETRY_RING:
    case WS_ARGUMENT_FEEDBACK_BUFFER:
    case WS_ARGUMENT_FEEDBACK_STATE:
    case WS_ARGUMENT_ATTRIBUTE_RING: return true;
    case WS_ARGUMENT_PUSH_CONSTANTS:
        write_bytes(filling, argument->offset, argument->size, launch->push_constants, launch->push_constant_size);
        return true;
    case WS_ARGUMENT_TASK_RINGS:
        if (launch->task_rings)
            write_bytes(filling, argument->offset, argument->size, launch->task_rings, sizeof *launch->task_rings);
        return true;
    case WS_ARGUMENT_GROUP_COUNT:
        write_bytes(filling, argument->offset, argument->size, launch->group_count, sizeof launch->group_count);
        return true;
    case WS_ARGUMENT_RAY_LAUNCH:
        return launch_refuse(filling->fault, "a ray-tracing stage runs only in a pipeline: see docs/rays.md");
    default:
        return launch_refuse(filling->fault, "the shader has an argument of the unknown kind %d", (int)argument->kind);
    }
}

static bool fill_shader_arguments(Filling *filling)
{
    const ws_kernel *kernel = filling->loaded->kernel;
    const Launch *launch = filling->launch;
    if (launch->global_offset[0] || launch->global_offset[1] || launch->global_offset[2])
        return launch_refuse(filling->fault, "a shader has no global offset");
    if (launch->value_count)
        return launch_refuse(filling->fault, "a shader takes buffers by set and binding, not arguments by position");
    for (uint32_t i = 0; i < kernel->argument_count; i++)
        if (!fill_shader_argument(filling, &kernel->arguments[i]))
            return false;
    return true;
}

static Filling start_filling(const LoadedKernel *kernel, const Launch *launch, const ArgumentBlock *block,
                             sim_fault *fault)
{
    return (Filling){kernel,
                     launch,
                     .fault = fault,
                     .block = block->bytes,
                     .address = block->range.address,
                     .used = round_up(kernel->kernel->argument_bytes, TABLE_ALIGNMENT)};
}

bool arguments_map(const LoadedKernel *kernel, const Launch *launch, ArgumentBlock *block, sim_fault *fault)
{
    if (!map_block(kernel, launch, block, fault))
        return false;
    Filling filling = start_filling(kernel, launch, block, fault);
    return fill_shader_arguments(&filling);
}

/* The others are zero: partial workgroups, and services that are not provided. */
static uint64_t hidden_value(const Filling *filling, const char *kind)
{
    const Launch *launch = filling->launch;
    const sim_kernel_launch *packet = filling->packet;
    const uint32_t *count = packet->group_count, *size = packet->group_size, *offset = launch->global_offset;
    uint32_t dimensions = count[2] > 1 || size[2] > 1 ? 3 : 1 + (count[1] > 1 || size[1] > 1);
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
        {"hidden_global_offset_x", offset[0]},
        {"hidden_global_offset_y", offset[1]},
        {"hidden_global_offset_z", offset[2]},
        {"hidden_grid_dims", MAX(dimensions, launch->dimensions)},
        {"hidden_dynamic_lds_size", packet->dynamic_lds_bytes},
        {"hidden_printf_buffer", filling->printf_address},
    };
    for (size_t i = 0; i < COUNT_OF(values); i++)
        if (strcmp(values[i].kind, kind) == 0)
            return values[i].value;
    return 0;
}

/* Returns its offset, after all the workgroup memory so far. */
static uint32_t place_local_memory(const Filling *filling, size_t size)
{
    uint32_t fixed = filling->loaded->kernel->lds_bytes;
    uint32_t start = round_up(fixed + filling->packet->dynamic_lds_bytes, 16);
    filling->packet->dynamic_lds_bytes = start + (uint32_t)MIN(size, WS_MAX_LDS_BYTES + 1) - fixed;
    return start;
}

static bool is_for_opencl(ws_argument_kind kind)
{
    return kind == WS_ARGUMENT_GLOBAL_POINTER || kind == WS_ARGUMENT_CONSTANT_POINTER ||
           kind == WS_ARGUMENT_LOCAL_POINTER || kind == WS_ARGUMENT_VALUE || kind == WS_ARGUMENT_HIDDEN ||
           (kind >= WS_ARGUMENT_IMAGE_OBJECT && kind <= WS_ARGUMENT_PRINTF_BUFFER);
}

static bool is_shader(const ws_kernel *kernel)
{
    return kernel->arguments && !(kernel->argument_count && is_for_opencl(kernel->arguments[0].kind));
}

const ws_argument *kernel_parameter(const LoadedKernel *kernel, uint32_t position)
{
    const ws_kernel *k = kernel->kernel;
    return !is_shader(k) && position < k->argument_count ? &k->arguments[position] : NULL;
}

static bool fill_kernel_fields(const Filling *filling)
{
    const ws_kernel *kernel = filling->loaded->kernel;
    const Launch *launch = filling->launch;
    if (launch->binding_count || launch->push_constant_size)
        return launch_refuse(filling->fault, "kernel %s takes arguments by position, not bindings or push constants",
                             kernel->name);
    size_t position = 0;
    for (uint32_t i = 0; i < kernel->field_count; i++) {
        const ws_kernel_field *field = &kernel->fields[i];
        if (strncmp(field->value_kind, "hidden_", strlen("hidden_")) == 0) {
            uint64_t value = hidden_value(filling, field->value_kind);
            write_bytes(filling, field->offset, field->size, &value, sizeof value);
        } else if (position++ < launch->value_count) {
            KernelValue value = launch->values[position - 1];
            uint32_t place = 0;
            if (!value.bytes && strcmp(field->value_kind, "dynamic_shared_pointer") == 0) {
                place = place_local_memory(filling, value.size);
                value = (KernelValue){.bytes = &place, .size = sizeof place};
            } else if (!value.bytes && value.size) {
                return launch_refuse(filling->fault, "argument %zu of kernel %s is not a local pointer", position - 1,
                                     kernel->name);
            }
            if (value.is_image != (strcmp(field->value_kind, "image") == 0) ||
                value.is_sampler != (strcmp(field->value_kind, "sampler") == 0))
                return launch_refuse(filling->fault, "argument %zu of kernel %s must be of the kind '%s'", position - 1,
                                     kernel->name, field->value_kind);
            if (value.size != field->size)
                return launch_refuse(filling->fault, "argument %zu of kernel %s (%s) has %u bytes, not %zu",
                                     position - 1, kernel->name, field->value_kind, field->size, value.size);
            write_bytes(filling, field->offset, field->size, value.bytes, value.size);
        }
    }
    if (position != launch->value_count)
        return launch_refuse(filling->fault, "kernel %s takes %zu arguments, not %zu", kernel->name, position,
                             launch->value_count);
    return true;
}

/* ---- Launching ---- */

static bool choose_group_size(const ws_kernel *kernel, const Launch *launch, uint32_t size[3], sim_fault *fault)
{
    const uint32_t *required = kernel->workgroup_size, *given = launch->group_size;
    bool is_given = given[0] || given[1] || given[2];
    if (!is_given && !required[0])
        return launch_refuse(fault, "kernel %s needs to be given a workgroup size", kernel->name);
    if (is_given && required[0] && memcmp(given, required, sizeof launch->group_size) != 0)
        return launch_refuse(fault, "kernel %s requires the workgroup size %u,%u,%u", kernel->name, required[0],
                             required[1], required[2]);
    memcpy(size, is_given ? given : required, sizeof launch->group_size);
    return true;
}

static bool check_grid(const LoadedKernel *loaded, const Launch *launch, const uint32_t group_size[3], sim_fault *fault)
{
    const ws_target *target = &loaded->target;
    for (unsigned axis = 0; axis < 3; axis++) {
        uint64_t groups = (uint64_t)launch->group_start[axis] + launch->group_count[axis];
        if (is_shader(loaded->kernel)) {
            if (axis && groups > MAX_GROUPS_YZ)
                return launch_refuse(fault, "a shader has at most %d workgroups in y and in z", MAX_GROUPS_YZ);
        } else if (axis && groups > UINT16_MAX + 1 && target->features & WS_TARGET_SHORT_GROUP_IDS) {
            return launch_refuse(fault, "%s numbers at most %d workgroups in y and in z", target->name, UINT16_MAX + 1);
        } else if (groups * group_size[axis] > UINT32_MAX) {
            return launch_refuse(fault, "a grid has at most %u work-items along each axis", UINT32_MAX);
        }
    }
    return true;
}

/* What was printed before a fault is shown too. */
static bool run_printing(Filling *filling, sim_result *result)
{
    const LoadedKernel *kernel = filling->loaded;
    ws_printf_buffer *buffer = calloc(sizeof *buffer + PRINTF_BYTES, 1);
    GpuRange range = buffer ? gpu_map(kernel->gpu, buffer, sizeof *buffer + PRINTF_BYTES, SIM_WRITABLE) : (GpuRange){0};
    if (!range.address) {
        free(buffer);
        return launch_refuse(&result->fault, "out of memory");
    }
    buffer->capacity = PRINTF_BYTES;
    filling->printf_address = range.address;
    bool succeeded = fill_kernel_fields(filling) && sim_run_kernel(gpu_device(kernel->gpu), filling->packet, result);
    buffer->used = MIN(buffer->used, PRINTF_BYTES);
    if (filling->launch->printed && !print_records(kernel->object, buffer, filling->launch->printed) && succeeded)
        succeeded = launch_refuse(&result->fault, "a format of printf is not valid, or does not suit its values");
    gpu_unmap(kernel->gpu, range);
    free(buffer);
    return succeeded;
}

static bool fill_and_run(Filling *filling, sim_result *result)
{
    const LoadedKernel *kernel = filling->loaded;
    if (kernel->object->printf_format_count && !is_shader(kernel->kernel))
        return run_printing(filling, result);
    bool ready = is_shader(kernel->kernel) ? fill_shader_arguments(filling) : fill_kernel_fields(filling);
    return ready && sim_run_kernel(gpu_device(kernel->gpu), filling->packet, result);
}

bool kernel_launch(const LoadedKernel *kernel, const Launch *launch, sim_result *result)
{
    *result = (sim_result){0};
    if (kernel->kernel->graphics && !(kernel->kernel->stage == WS_STAGE_TASK && launch->task_rings))
        return launch_refuse(&result->fault, "a graphics stage is drawn, not dispatched: see `wavesmith draw`");
    sim_kernel_launch packet = {
        .options = launch->options,
        .descriptor_address = kernel->image.address + kernel->kernel->descriptor_offset,
        .dynamic_lds_bytes = launch->dynamic_lds_bytes,
    };
    packet.options.target = kernel->target.name;
    memcpy(packet.group_start, launch->group_start, sizeof packet.group_start);
    memcpy(packet.group_count, launch->group_count, sizeof packet.group_count);
    if (!choose_group_size(kernel->kernel, launch, packet.group_size, &result->fault) ||
        !check_grid(kernel, launch, packet.group_size, &result->fault))
        return false;

    ArgumentBlock block;
    bool ready = map_block(kernel, launch, &block, &result->fault);
    Filling filling = start_filling(kernel, launch, &block, &result->fault);
    filling.packet = &packet;
    packet.kernarg_address = block.range.address;
    bool succeeded = ready && fill_and_run(&filling, result);
    arguments_release(kernel, &block);
    return succeeded;
}
