/* What the library tells a driver of a graphics stage: registers, parameters, user SGPRs, and the same in the note. */
#include "testing.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "object/object.h"
#include "wavesmith_driver.h"

typedef struct Module {
    uint32_t words[4096];
    size_t size;
} Module;

static const Module *translate(const char *name, Module *module)
{
    char command[1024];
    snprintf(command, sizeof command, "glslangValidator --quiet --target-env vulkan1.2 '%s/shaders/%s' -o library.spv",
             TEST_DIR, name);
    assert_int_equal(system(command), 0); // NOLINT(bugprone-command-processor): the test's own paths
    FILE *file = fopen("library.spv", "rb");
    module->size = 0;
    if (file) {
        module->size = fread(module->words, 1, sizeof module->words, file);
        fclose(file);
    }
    assert_in_range(module->size, 1, sizeof module->words - 1);
    return module;
}

static ws_graphics compile(ws_compiler *compiler, const Module *module, ws_options options)
{
    ws_shader shader;
    assert_int_equal(ws_compile(compiler, module->words, module->size, &options, &shader), WS_OK);
    return *shader.graphics;
}

#define assert_register(graphics, name, expected) assert_int_equal((graphics).registers[WS_##name].value, expected)

static void a_vertex_shader_gives_its_registers(void **state)
{
    Module module;
    ws_graphics graphics = compile(*state, translate("positions.vert", &module), (ws_options){.wave_size = 32});
    assert_register(graphics, SPI_SHADER_POS_FORMAT, 0x4444);
    assert_register(graphics, PA_CL_VS_OUT_CNTL, 0x1ed1f07);
    assert_register(graphics, SPI_SHADER_PGM_RSRC2, 3 << 16 | 2 << 1);
    assert_register(graphics, VGT_SHADER_STAGES_EN, 0x6412010);
    assert_register(graphics, SPI_VS_OUT_CONFIG, 2 << 1);
    assert_int_equal(graphics.registers[WS_SPI_SHADER_PGM_RSRC1].address, 0xb228);
    assert_int_equal(graphics.registers[WS_SPI_PS_INPUT_ENA].address, 0);
    assert_int_equal(graphics.arguments_sgpr, 8);
    assert_int_equal(graphics.scratch_sgpr, WS_NO_SGPR);

    graphics = compile(*state, &module, (ws_options){.target = "gfx1201"});
    assert_register(graphics, SPI_SHADER_PGM_RSRC2, 1 << 16 | 2 << 1);
    assert_register(graphics, SPI_VS_OUT_CONFIG, 2);
}

static void a_fragment_shader_gives_its_registers(void **state)
{
    Module module;
    ws_options options = {.graphics.targets[1] = ws_format_from_name("R32_SFLOAT")};
    ws_graphics graphics = compile(*state, translate("targets.frag", &module), options);
    assert_register(graphics, SPI_PS_INPUT_ENA, 0xf01);
    assert_register(graphics, SPI_SHADER_Z_FORMAT, 9);
    assert_register(graphics, SPI_SHADER_COL_FORMAT, 0x93);
    assert_register(graphics, CB_SHADER_MASK, 0xf00090);
    assert_register(graphics, DB_SHADER_CONTROL, 0x113);
    assert_int_equal(graphics.assumed_targets, 1 << 5);

    graphics = compile(*state, translate("discard_only.frag", &module), (ws_options){0});
    assert_register(graphics, SPI_PS_INPUT_ENA, 0x180);
    assert_register(graphics, SPI_SHADER_COL_FORMAT, 1);
    assert_register(graphics, CB_SHADER_MASK, 0);
    assert_register(graphics, DB_SHADER_CONTROL, 0x50);

    ws_options shading = {.graphics = {.samples = 2, .sample_shading = true}};
    graphics = compile(*state, translate("linked.frag", &module), shading);
    assert_register(graphics, SPI_PS_INPUT_ENA, 1);
    assert_register(graphics, SPI_BARYC_CNTL, 2 << 16);

    graphics = compile(*state, translate("interpolation.frag", &module), (ws_options){.graphics.samples = 4});
    assert_true(graphics.per_sample);
    assert_register(graphics, DB_SHADER_CONTROL, 0x600);
    assert_int_equal(graphics.parameters[graphics.parameter_count - 1].location, WS_LOCATION_PRIMITIVE_ID);
}

static void parameters_are_routed_linked_or_not(void **state)
{
    Module vertex, fragment;
    uint32_t controls[WS_MAX_PARAMETERS];
    ws_graphics writer = compile(*state, translate("linked.vert", &vertex), (ws_options){0});
    ws_graphics reader = compile(*state, translate("linked.frag", &fragment), (ws_options){0});
    ws_route_parameters(&writer, &reader, controls);
    assert_int_equal(reader.parameter_count, 3);
    assert_memory_equal(controls, ((uint32_t[]){0x400, 1, 3}), 3 * sizeof *controls);

    ws_shader first, second;
    assert_int_equal(ws_compile_linked(*state, &(ws_module){vertex.words, vertex.size, NULL},
                                       &(ws_module){fragment.words, fragment.size, NULL}, &first, &second),
                     WS_OK);
    ws_route_parameters(first.graphics, second.graphics, controls);
    assert_int_equal(second.graphics->parameter_count, 2);
    assert_memory_equal(controls, ((uint32_t[]){0, 0x401}), 2 * sizeof *controls);

    writer.parameter_count = 0;
    ws_route_parameters(&writer, &reader, controls);
    assert_int_equal(controls[0], 0x20);
}

static void the_note_holds_what_the_library_says(void **state)
{
    Module module;
    ws_shader shader;
    translate("bindless.frag", &module);
    assert_int_equal(ws_compile(*state, module.words, module.size, NULL, &shader), WS_OK);
    Arena arena;
    arena_init(&arena, NULL);
    if (setjmp(arena.on_failure))
        fail_msg("%s", arena.message);
    const Kernel *kernel = object_read(&arena, shader.elf, shader.elf_size).kernels;
    assert_int_equal(kernel->stage, WS_STAGE_FRAGMENT);
    assert_memory_equal(kernel->graphics, shader.graphics, sizeof(ws_graphics));
    assert_int_equal(kernel->arguments[0].kind, WS_ARGUMENT_IMAGE_TABLE);
    assert_int_equal(kernel->arguments[0].image_type, WS_IMAGE_2D);
    assert_int_equal(kernel->arguments[1].kind, WS_ARGUMENT_SAMPLER_TABLE);
    assert_int_equal(kernel->arguments[1].count, 4);
    assert_int_equal(kernel->arguments[2].kind, WS_ARGUMENT_IMAGE_AND_SAMPLER_TABLE);
    arena_destroy(&arena);
}

static void helpers_refuse_what_the_hardware_cannot_describe(void **state)
{
    (void)state;
    uint32_t words[8];
    ws_image image = {
        .address = 0x1200, .type = WS_IMAGE_2D, .format = ws_format_from_name("b8g8r8a8_srgb"), .width = 20000};
    assert_int_equal(ws_image_descriptor("gfx1100", &image, words), WS_ERROR_OPTION);
    assert_int_equal(ws_image_descriptor("gfx1201", &image, words), WS_OK);
    assert_int_equal(words[2] << 2 | words[1] >> 30, 19999);
    assert_int_equal(words[3] & 0xfff, 07456);
    image.address++;
    assert_int_equal(ws_image_descriptor("gfx1201", &image, words), WS_ERROR_OPTION);
    assert_int_equal(ws_texel_buffer_descriptor(NULL, 0, image.format, 1, words), WS_ERROR_OPTION);
    assert_int_equal(ws_vertex_buffer_descriptor(NULL, 0, 1 << 14, 1, words), WS_ERROR_OPTION);
    assert_int_equal(ws_attribute_ring_descriptor("gfx1030", 0, 1 << 16, 1, words), WS_ERROR_OPTION);
    assert_int_equal(ws_sampler_descriptor(NULL, &(ws_sampler){.wrap = {9}}, words), WS_ERROR_OPTION);
}

static void stages_are_described(void **state)
{
    (void)state;
    ws_stage count = 0;
    while (ws_describe_stage(count))
        count++;
    assert_true(count > WS_STAGE_FRAGMENT);
    assert_string_equal(ws_describe_stage(WS_STAGE_COMPUTE)->extension, "comp");
    assert_string_equal(ws_describe_stage(WS_STAGE_FRAGMENT)->name, "fragment");
    assert_true(ws_describe_stage(WS_STAGE_VERTEX)->successors >> WS_STAGE_FRAGMENT & 1);
    assert_int_equal(ws_describe_stage(WS_STAGE_FRAGMENT)->successors, 0);
}

static int create_compiler(void **state)
{
    return !(*state = ws_compiler_create(NULL));
}

static int destroy_compiler(void **state)
{
    ws_compiler_destroy(*state);
    return 0;
}

static ws_status compile_pipeline(ws_compiler *compiler, const char *const *names, size_t count, ws_options options,
                                  ws_pipeline *pipeline)
{
    static Module modules[5];
    ws_module list[5];
    for (size_t i = 0; i < count; i++)
        list[i] = (ws_module){modules[i].words, translate(names[i], &modules[i])->size, &options};
    return ws_compile_pipeline(compiler, list, count, pipeline);
}

static void a_pipeline_has_a_program_for_each_hardware_stage(void **state)
{
    static const char *const names[] = {"captures.geom", "linked.frag", "patch.tese", "linked.vert", "patch.tesc"};
    ws_pipeline pipeline;
    assert_int_equal(compile_pipeline(*state, names, 5, (ws_options){.primitives.patch_control_points = 7}, &pipeline),
                     WS_OK);
    assert_int_equal(pipeline.count, 3);
    const ws_graphics *hull = pipeline.shaders[0]->graphics, *geometry = pipeline.shaders[1]->graphics;
    assert_int_equal(hull->stages, 1 << WS_STAGE_VERTEX | 1 << WS_STAGE_CONTROL);
    assert_int_equal(hull->group_registers[WS_VGT_LS_HS_CONFIG].value, 27 | 7 << 8 | 4 << 14);
    assert_int_equal(hull->tessellation.domain, WS_DOMAIN_QUADS);
    assert_int_equal(hull->tessellation.ring_output_bytes, 16); /* of the 48 that are written */
    assert_int_equal(hull->tessellation.lds_output_bytes, 0);
    assert_int_equal(geometry->stages, 1 << WS_STAGE_EVALUATION | 1 << WS_STAGE_GEOMETRY);
    assert_int_equal(geometry->feedback.strides[1], 8);
    assert_int_equal(geometry->feedback.streams[1], 2);

    assert_int_equal(compile_pipeline(*state, names, 5, (ws_options){.target = "gfx1030"}, &pipeline), WS_OK);
    assert_int_equal(pipeline.count, 4);
    assert_memory_equal(pipeline.shaders[1]->graphics->geometry.stream_dwords, "\1\0\1", WS_MAX_STREAMS);
    assert_int_equal(pipeline.shaders[2]->graphics->stages, 0);

    assert_int_equal(compile_pipeline(*state, names + 1, 3, (ws_options){0}, &pipeline), WS_ERROR_OPTION);
    assert_string_equal(ws_error_message(*state), "the evaluation shader cannot follow the vertex shader");
}

static void the_feedback_state_may_lie_at_any_offset(void **state)
{
    enum { SGPR = 8 };
    ws_layout layout = {2, .first_vertex = {WS_SOURCE_MEMORY_64, SGPR, 0}};
    layout.vertex_buffers = layout.attribute_ring = layout.feedback_buffers = layout.first_instance =
        layout.first_vertex;
    layout.feedback_state = (ws_source){WS_SOURCE_MEMORY_64, SGPR, 0x1234560};
    ws_options options = {"gfx1201", .flags = WS_VALIDATE | WS_EMIT_ASSEMBLY, .layout = &layout};
    ws_pipeline pipeline;
    if (compile_pipeline(*state, (const char *[]){"captures.geom"}, 1, options, &pipeline) != WS_OK)
        fail_msg("%s", ws_error_message(*state));
    assert_non_null(strstr(pipeline.shaders[0]->assembly, "0x1234560"));
}

static void counters_past_the_window_of_gds_are_refused(void **state)
{
    ws_layout layout = {2, .first_vertex = {WS_SOURCE_MEMORY_64, 8, 0}};
    layout.first_instance = layout.draw_index = layout.view_index = layout.first_vertex;
    ws_options options = {"gfx1030", .layout = &layout, .primitives.queries = 1 << WS_QUERY_GENERATED};
    const char *names[] = {"positions.vert"};
    ws_pipeline pipeline;
    if (compile_pipeline(*state, names, 1, options, &pipeline) != WS_OK)
        fail_msg("%s", ws_error_message(*state));
    layout.counters.offset = 256;
    assert_int_equal(compile_pipeline(*state, names, 1, options, &pipeline), WS_ERROR_OPTION);
    assert_non_null(strstr(ws_error_message(*state), "the first 256 bytes of GDS"));
}

static void a_stage_that_is_only_a_header_is_refused(void **state)
{
    static const uint32_t words[] = {0x07230203, 0x10000, 0, 1, 0, /* past the module: */ 1 << 16};
    ws_module header = {words, sizeof words - sizeof *words, NULL};
    ws_pipeline pipeline;
    assert_int_equal(ws_compile_pipeline(*state, &header, 1, &pipeline), WS_ERROR_INVALID);
    assert_string_equal(ws_error_message(*state), "the module has no entry point");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_vertex_shader_gives_its_registers),
        cmocka_unit_test(a_fragment_shader_gives_its_registers),
        cmocka_unit_test(parameters_are_routed_linked_or_not),
        cmocka_unit_test(the_note_holds_what_the_library_says),
        cmocka_unit_test(a_pipeline_has_a_program_for_each_hardware_stage),
        cmocka_unit_test(the_feedback_state_may_lie_at_any_offset),
        cmocka_unit_test(counters_past_the_window_of_gds_are_refused),
        cmocka_unit_test(a_stage_that_is_only_a_header_is_refused),
        cmocka_unit_test(stages_are_described),
        cmocka_unit_test(helpers_refuse_what_the_hardware_cannot_describe),
    };
    return cmocka_run_group_tests(tests, create_compiler, destroy_compiler);
}
