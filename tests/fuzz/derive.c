/* Usage: fuzz_derive FOLDER MODULE... Compiles the seeds of the `spirv` target into seeds of the other three, in
 * FOLDER/object and FOLDER/ir. The code objects of a pipeline go into one file. What a target refuses gives no seed. */
#include <string.h>

#include "fuzz/execute.h"
#include "fuzz/fuzz.h"
#include "support/bits.h"

enum { LONGEST_IR = 1 << 14 };

typedef struct Seed {
    const char *folder, *name;
    Files modules;
} Seed;

static FILE *create(const Seed *seed, const char *kind, const char *prefix, const char *ending)
{
    char path[4096];
    int stem = (int)(strrchr(seed->name, '.') - seed->name);
    snprintf(path, sizeof path, "%s/%s/%s-%.*s.%s", seed->folder, kind, prefix, stem, seed->name, ending);
    FILE *file = fopen(path, "wb");
    require(file, "a seed cannot be written");
    return file;
}

static void write_object(FILE *file, const uint8_t *elf, size_t size, bool is_checked)
{
    fwrite(elf, 1, CHOICE_BYTE, file);
    fputc(is_checked, file);
    fwrite(elf + CHOICE_BYTE + 1, 1, size - CHOICE_BYTE - 1, file);
}

/* Text cases have compute shaders enough. */
static void write_ir(const Seed *seed, const char *target, const ws_shader *shader)
{
    if (!shader->ir || shader->stage == WS_STAGE_COMPUTE || strlen(shader->ir) > LONGEST_IR)
        return;
    FILE *file = create(seed, "ir", target, ws_describe_stage(shader->stage)->extension);
    fputs(shader->ir, file);
    fclose(file);
}

static void derive(ws_compiler *compiler, const Seed *seed, const ws_options *options)
{
    ws_module modules[MOST_FILES] = {{0}};
    for (size_t i = 0; i < seed->modules.count; i++)
        modules[i] = (ws_module){seed->modules.items[i].bytes, seed->modules.items[i].size, options};
    ws_shader alone;
    ws_pipeline pipeline = {(const ws_shader *[]){&alone}, 1};
    ws_kernels kernels = {0};
    ws_status status = seed->modules.count > 1 ? ws_compile_pipeline(compiler, modules, seed->modules.count, &pipeline)
                                               : ws_compile(compiler, modules->spirv, modules->size, options, &alone);
    if (status == WS_ERROR_OPTION && seed->modules.count == 1)
        status = ws_compile_kernels(compiler, modules->spirv, modules->size, options, &kernels);
    require(status != WS_ERROR_INTERNAL, ws_error_message(compiler));
    if (status != WS_OK)
        return;
    FILE *file = create(seed, "object", options->target, "elf");
    if (kernels.elf)
        write_object(file, kernels.elf, kernels.elf_size, false);
    for (size_t i = 0; !kernels.elf && i < pipeline.count; i++) {
        write_object(file, pipeline.shaders[i]->elf, pipeline.shaders[i]->elf_size, options->flags & WS_EMIT_PROBES);
        write_ir(seed, options->target, pipeline.shaders[i]);
    }
    fclose(file);
}

int main(int argc, char **argv)
{
    static const ws_options ways[] = {
        {"gfx1030", .wave_size = 64}, {"gfx1100", .wave_size = 32}, {"gfx1201", .wave_size = 64}};
    static uint8_t input[LARGEST_INPUT];
    ws_compiler *compiler = ws_compiler_create(NULL);
    for (int i = 2; i < argc; i++) {
        const char *slash = strrchr(argv[i], '/');
        Seed seed = {argv[1], slash ? slash + 1 : argv[i], split_input(input, read_input(argv[i], input))};
        for (size_t way = 0; way < COUNT_OF(ways); way++) {
            ws_options options = ways[way];
            options.flags = (size_t)i % COUNT_OF(ways) == way ? WS_EMIT_IR : 0;
            options.flags |= way == 2 && i % 2 ? WS_EMIT_PROBES : 0;
            derive(compiler, &seed, &options);
        }
    }
    ws_compiler_destroy(compiler);
    return 0;
}
