/* Fails each allocation of a compile, a dispatch and a draw in turn. The linker sends our calls of malloc here. */
#include "testing.h"

#include <stdio.h>
#include <string.h>

#include "fuzz/execute.h"
#include "wavesmith.h"

static long calls, failing_call = -1, live;

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl*,bugprone-macro-parentheses,readability-identifier-naming)
#define WRAP(name, parameters, arguments, is_new)              \
    void *__real_##name parameters, *__wrap_##name parameters; \
    void *__wrap_##name parameters                             \
    {                                                          \
        if (calls++ == failing_call)                           \
            return NULL;                                       \
        live += is_new;                                        \
        return __real_##name arguments;                        \
    }
WRAP(malloc, (size_t size), (size), 1)
WRAP(calloc, (size_t count, size_t size), (count, size), 1)
WRAP(aligned_alloc, (size_t alignment, size_t size), (alignment, size), 1)
WRAP(realloc, (void *old, size_t size), (old, size), !old)

void __real_free(void *memory), __wrap_free(void *memory);
void __wrap_free(void *memory)
{
    live -= memory != NULL;
    __real_free(memory);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl*,bugprone-macro-parentheses,readability-identifier-naming)

typedef struct File {
    uint8_t bytes[1 << 16];
    size_t size;
} File;

/* Returns how many instructions it made or ran; or 0 after a failure, which must be for want of memory. */
typedef uint64_t Work(const File *file);

static void fail_each_allocation(Work *work, const char *path)
{
    static File file;
    FILE *stream = fopen(path, "rb");
    if (!stream) {
        fail_msg("cannot read %s", path);
        return;
    }
    file.size = fread(file.bytes, 1, sizeof file.bytes, stream);
    fclose(stream);

    calls = live = 0;
    failing_call = -1;
    uint64_t expected = work(&file);
    long count = calls, failures = 0;
    assert_true(expected);
    for (failing_call = 0; failing_call < count; failing_call++) {
        calls = 0;
        uint64_t found = work(&file);
        if (found) /* the simulator can do without some of its caches */
            assert_int_equal(found, expected);
        failures += !found;
        assert_int_equal(live, 0);
    }
    assert_true(failures > 2);
}

/* A compiler that has run out of memory must also still work. */
static uint64_t compile(const File *file)
{
    ws_compiler *compiler = ws_compiler_create(NULL);
    if (!compiler)
        return 0;
    ws_options options = {.flags = WS_EMIT_ASSEMBLY | WS_EMIT_IR, .max_vgprs = 16};
    ws_shader shader;
    ws_status status = ws_compile(compiler, file->bytes, file->size, &options, &shader);
    if (status != WS_OK) {
        assert_int_equal(status, WS_ERROR_MEMORY);
        assert_null(shader.elf);
        assert_int_equal(ws_compile(compiler, file->bytes, file->size, &options, &shader), WS_OK);
    }
    ws_compiler_destroy(compiler);
    return status == WS_OK ? shader.statistics.instructions : 0;
}

static uint64_t execute(const File *file)
{
    sim_result result;
    if (execute_object(file->bytes, file->size, &result))
        return result.instructions;
    if (!strstr(result.fault.message, "memory"))
        fail_msg("allocation %ld: %s", failing_call, result.fault.message);
    return 0;
}

static void compiling(void **state)
{
    (void)state;
    fail_each_allocation(compile, SEEDS "/spirv/random-4.spv");
}

static void dispatching(void **state)
{
    (void)state;
    fail_each_allocation(execute, SEEDS "/object/gfx1100-spirv-shaders-atomics.comp.elf");
}

static void drawing(void **state)
{
    (void)state;
    fail_each_allocation(execute, SEEDS "/object/gfx1100-stages-shaders-linked.both.elf");
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(compiling), cmocka_unit_test(dispatching),
                                       cmocka_unit_test(drawing)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
