/* OpenCL C to SPIR-V: clang makes LLVM bitcode, and Khronos's translator, llvm-spirv, makes SPIR-V of that.
 *
 * clang's own SPIR-V back end is never used: it miscompiles conversions, narrow masks, overlapping copies and atomic
 * orders. Nor are LLVM's optimisations, which leave what SPIR-V cannot say, such as integers of 3 or 33 bits. */
#include "cli/opencl.h"

#include <stdlib.h>
#include <unistd.h>

#include "cli/files.h"
#include "cli/process.h"

/* ---- The pair of programs ---- */

/* Of LLVM. Up to TYPED_POINTERS_VERSION, the translator needs to be told what each pointer points to. */
enum { OLDEST_VERSION = 15, TYPED_POINTERS_VERSION = 15, NEWEST_VERSION = 40 };

static bool is_on_path(Arena *arena, const char *name)
{
    const char *path = getenv("PATH");
    char *folders = format(arena, "%s", path ? path : "");
    for (const char *folder; (folder = strsep(&folders, ":"));)
        if (access(join_path(arena, *folder ? folder : ".", name), X_OK) == 0)
            return true;
    return false;
}

/* LLVM's major version, or 0 if the program does not tell it. */
static unsigned ask_version(Arena *arena, const char *name, const char *folder)
{
    const char *log = join_path(arena, folder, "version");
    if (run_program((const char *[]){name, "--version", NULL}, log) != 0)
        return 0;
    const char *text = strstr(read_own_file(arena, log).data, " version ");
    return text ? (unsigned)strtoul(text + strlen(" version "), NULL, 10) : 0;
}

/* The search for one of the two programs. */
typedef struct Search {
    const char *stem;
    const char *named; /* by the user, or NULL */
    bool was_asked;
    unsigned version; /* of the named one, or else of the one with no version in its name */
} Search;

static Search begin_search(Arena *arena, const char *stem, const char *variable, const char *folder)
{
    const char *named = getenv(variable);
    if (!named || !*named)
        return (Search){.stem = stem};
    unsigned version = ask_version(arena, named, folder);
    if (version < OLDEST_VERSION)
        fail(arena, "%s is '%s', which does not run as %s of LLVM %d or later", variable, named, stem, OLDEST_VERSION);
    return (Search){stem, named, true, version};
}

/* NULL if there is none of that version. */
static const char *find_program(Arena *arena, Search *search, unsigned version, const char *folder)
{
    const char *numbered = format(arena, "%s-%u", search->stem, version);
    if (!search->named && is_on_path(arena, numbered))
        return numbered;
    if (!search->was_asked)
        search->version = ask_version(arena, search->stem, folder);
    search->was_asked = true;
    return search->version != version ? NULL : search->named ? search->named : search->stem;
}

typedef struct Pair {
    const char *clang, *translator;
    unsigned version;
} Pair;

/* The newest two of one version. */
static Pair find_pair(Arena *arena, const OpenclSource *source)
{
    Search clangs = begin_search(arena, "clang", "WAVESMITH_CLANG", source->folder);
    Search translators = begin_search(arena, "llvm-spirv", "WAVESMITH_LLVM_SPIRV", source->folder);
    for (unsigned version = NEWEST_VERSION; version >= OLDEST_VERSION; version--) {
        const char *translator = find_program(arena, &translators, version, source->folder);
        const char *clang = translator ? find_program(arena, &clangs, version, source->folder) : NULL;
        if (clang)
            return (Pair){clang, translator, version};
    }
    fail(arena,
         "%s needs clang and llvm-spirv of the same LLVM version, %d or later (Debian packages clang-15 and "
         "llvm-spirv-15, or a later pair); WAVESMITH_CLANG and WAVESMITH_LLVM_SPIRV can name them",
         source->path, OLDEST_VERSION);
}

/* ---- What the source is told that it may use ---- */

/* clang's default is every extension that it knows. */
static const char language_extensions[] =
    "-cl-ext=-all,+cl_khr_byte_addressable_store,+cl_khr_fp16,+cl_khr_fp64,+__opencl_c_fp64,+__opencl_c_int64,"
    "+cl_khr_global_int32_base_atomics,+cl_khr_global_int32_extended_atomics,+cl_khr_local_int32_base_atomics,"
    "+cl_khr_local_int32_extended_atomics,+cl_khr_int64_base_atomics,+cl_khr_int64_extended_atomics,"
    "+__opencl_c_atomic_order_acq_rel,+__opencl_c_atomic_order_seq_cst,+__opencl_c_atomic_scope_device,"
    "+__opencl_c_atomic_scope_all_devices,+__opencl_c_generic_address_space,+cl_khr_subgroups,+__opencl_c_subgroups,"
    "+__opencl_c_work_group_collective_functions,+cl_khr_subgroup_ballot,+cl_khr_subgroup_clustered_reduce,"
    "+cl_khr_subgroup_extended_types,+cl_khr_subgroup_non_uniform_arithmetic,+cl_khr_subgroup_non_uniform_vote,"
    "+cl_khr_subgroup_rotate,+cl_khr_subgroup_shuffle,+cl_khr_subgroup_shuffle_relative,+cl_khr_extended_bit_ops,"
    "+cl_khr_integer_dot_product,+__opencl_c_integer_dot_product_input_4x8bit,"
    "+__opencl_c_integer_dot_product_input_4x8bit_packed,+cl_ext_float_atomics,"
    "+__opencl_c_ext_fp32_global_atomic_add,+__opencl_c_ext_fp32_local_atomic_add,"
    "+__opencl_c_ext_fp32_global_atomic_min_max,+__opencl_c_ext_fp32_local_atomic_min_max,"
    "+__opencl_c_ext_fp64_global_atomic_add,+__opencl_c_ext_fp64_local_atomic_add,"
    "+__opencl_c_ext_fp64_global_atomic_min_max,+__opencl_c_ext_fp64_local_atomic_min_max,"
    "+cl_clang_storage_class_specifiers,+__cl_clang_bitfields,"
    "+__opencl_c_images,+__opencl_c_read_write_images,+__opencl_c_3d_image_writes,+cl_khr_3d_image_writes,"
    "+cl_khr_depth_images,"
    "+__opencl_c_program_scope_global_variables";

static const char spirv_extensions[] =
    "--spirv-ext=+SPV_EXT_shader_atomic_float_add,+SPV_EXT_shader_atomic_float_min_max,+SPV_KHR_bit_instructions,"
    "+SPV_KHR_expect_assume,+SPV_KHR_integer_dot_product,+SPV_KHR_no_integer_wrap_decoration,+SPV_KHR_subgroup_rotate";

#define PRELUDE "wavesmith-prelude.h"

/* ---- Commands ---- */

void opencl_commands(Arena *arena, const OpenclSource *source, Strings commands[OPENCL_STEP_COUNT])
{
    static const char rounding[] = "-cl-fp32-correctly-rounded-divide-sqrt"; /* which leaves no trace in SPIR-V */
    if (has_string(source->options, rounding))
        fail(arena, "%s is not supported; work in double, and convert the result to float", rounding);
    Pair pair = find_pair(arena, source);
    const char *bitcode = join_path(arena, source->folder, "module.bc");
    const char *prelude = opencl_prelude(arena);
    write_file(arena, join_path(arena, source->folder, PRELUDE), prelude, strlen(prelude));

    Strings *clang = &commands[0];
    ADD_STRINGS(arena, clang, pair.clang, "--target=spir64", "-cl-std=CL3.0", "-c", "-emit-llvm", "-o", bitcode);
    /* -O0 would leave out the bodies of `inline` functions. */
    ADD_STRINGS(arena, clang, "-O2", "-Xclang", "-disable-llvm-passes", "-Xclang", "-disable-lifetime-markers");
    if (pair.version <= TYPED_POINTERS_VERSION)
        ADD_STRINGS(arena, clang, "-Xclang", "-no-opaque-pointers");
    /* As a system header, ours stays out of the prerequisites. */
    ADD_STRINGS(arena, clang, "-Xclang", language_extensions, "-isystem", source->folder, "-include", PRELUDE);
    ADD_STRINGS(arena, clang, "-fno-caret-diagnostics", "-MMD", "-MF", source->depfile, "-MQ", source->output);
    if (source->debug)
        ADD_STRINGS(arena, clang, "-gline-tables-only");
    add_strings(arena, clang, source->options.items, source->options.count);
    ADD_STRINGS(arena, clang, "-x", "cl", source->input, NULL);

    /* An intrinsic that the translator lacks becomes a call: the reader knows some, and refuses others where used. */
    ADD_STRINGS(arena, &commands[1], pair.translator, spirv_extensions, "--spirv-mem2reg",
                "--spirv-allow-unknown-intrinsics", bitcode, "-o", source->output, NULL);
}
