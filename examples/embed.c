/* Compiles the SPIR-V on standard input, and prints its assembly.
 *
 *     cc embed.c $(pkg-config --cflags --libs wavesmith) -o embed && ./embed < shader.spv */
#include <stdio.h>
#include <wavesmith.h>

int main(void)
{
    static uint32_t spirv[1 << 22];
    size_t size = fread(spirv, 1, sizeof spirv, stdin);

    ws_compiler *compiler = ws_compiler_create(NULL);
    if (!compiler)
        return 1;
    ws_options options = {.target = "gfx1100", .wave_size = 32, .flags = WS_EMIT_ASSEMBLY};
    ws_shader shader;
    ws_status status = ws_compile(compiler, spirv, size, &options, &shader);
    if (status == WS_OK)
        printf("%s; a code object of %zu bytes, using %u VGPRs\n", shader.assembly, shader.elf_size,
               shader.statistics.vgprs);
    else
        fprintf(stderr, "%s\n", ws_error_message(compiler));
    ws_compiler_destroy(compiler);
    return status != WS_OK;
}
