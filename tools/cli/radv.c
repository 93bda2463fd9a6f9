/* Finds RADV as the Vulkan loader would, and sets the variables of the loader, the dynamic linker and Mesa. */
#include "cli/radv.h"

#include <dlfcn.h>
#include <glob.h>
#include <jansson.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>

#include "cli/files.h"
#include "cli/process.h"
#include "sim/amdgpu/variables.h"

#define LAYER_NAME "VK_LAYER_WAVESMITH_compiler"
#define DEVICE_LIBRARY "libwavesmith_amdgpu.so"

static const char *variable_or(const char *name, const char *otherwise)
{
    const char *value = getenv(name);
    return value && *value ? value : otherwise;
}

static void put_path_first(Arena *arena, const char *variable, const char *path)
{
    if (strchr(path, ':'))
        fail(arena, "%s cannot hold %s, because of its colon", variable, path);
    if (!put_first(variable, path, ":"))
        fail(arena, "out of memory");
}

void add_mesa_switches(Arena *arena, const char *variable, const char *switches)
{
    if (!put_first(variable, switches, ","))
        fail(arena, "out of memory");
}

/* Loading a driver opens no device. Mesa 25.0 was the first whose RADV had Vulkan 1.4. */
static const char *recent_radv_of(Arena *arena, const char *manifest)
{
    json_t *root = json_load_file(manifest, 0, NULL);
    const char *library, *version, *found = NULL;
    if (json_unpack(root, "{s{ssss}}", "ICD", "library_path", &library, "api_version", &version) == 0 &&
        strstr(library, "vulkan_radeon") && strverscmp(version, "1.4") >= 0) {
        bool is_relative = strchr(library, '/') && *library != '/';
        void *handle = dlopen(is_relative ? join_path(arena, folder_of(arena, manifest), library) : library, RTLD_LAZY);
        struct link_map *loaded;
        char path[PATH_MAX];
        if (handle && dlinfo(handle, RTLD_DI_LINKMAP, (void *)&loaded) == 0 && realpath(loaded->l_name, path))
            found = format(arena, "%s", path);
    }
    json_decref(root);
    return found;
}

const char *find_recent_radv(Arena *arena)
{
    const char *files = variable_or("VK_DRIVER_FILES", variable_or("VK_ICD_FILENAMES", NULL)), *found = NULL;
    char *places = files ? format(arena, "%s", files)
                         : format(arena, "/etc:%s:/usr/local/share:/usr/share", variable_or("XDG_DATA_DIRS", ""));
    for (const char *place; !found && (place = strsep(&places, ":"));) {
        if (files && !is_folder(place)) {
            found = recent_radv_of(arena, place);
            continue;
        }
        glob_t manifests = {0};
        glob(join_path(arena, place, files ? "*.json" : "vulkan/icd.d/*.json"), 0, NULL, &manifests);
        for (size_t i = 0; !found && i < manifests.gl_pathc; i++)
            found = recent_radv_of(arena, manifests.gl_pathv[i]);
        globfree(&manifests);
    }
    return found;
}

void use_only_driver(const char *manifest)
{
    static const char *const settings[][2] = {
        {"NODEVICE_SELECT", "1"}, /* that layer asks the display for its GPU */
        {"MESA_LOADER_DRIVER_OVERRIDE", "zink"},
        {"GALLIUM_DRIVER", "zink"},
        {"__GLX_VENDOR_LIBRARY_NAME", "mesa"},
        {"__EGL_VENDOR_LIBRARY_FILENAMES", "/usr/share/glvnd/egl_vendor.d/50_mesa.json"},
        {"LIBGL_DRI3_DISABLE", "1"}, /* it would hand Mesa the display's GPU */
        {"LIBGL_KOPPER_DRI2", "1"},
        {"MESA_SHADER_CACHE_DISABLE", "true"},
    };
    setenv("VK_DRIVER_FILES", manifest, 1);
    setenv("VK_ICD_FILENAMES", manifest, 1); /* its name in older loaders */
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        setenv(settings[i][0], settings[i][1], 1);
    unsetenv("LIBGL_ALWAYS_SOFTWARE"); /* Zink would want a driver that says it is a processor */
}

/* A process that does not preload the simulator must get no RADV. The tracing layer refuses it an instance, and one of
 * another architecture cannot load the driver, whose whole path is given. */
void put_radv_on_simulator(Arena *arena, const char *library, const char *folder)
{
    const char *manifest = join_path(arena, folder, "radv.json");
    json_t *root = json_pack("{ss s{ssss}}", "file_format_version", "1.0.0", "ICD", "library_path", library,
                             "api_version", "1.4.0");
    bool is_written = root && json_dump_file(root, manifest, 0) == 0;
    json_decref(root);
    if (!is_written || strchr(manifest, ':'))
        fail(arena, "cannot give the Vulkan loader %s", manifest);
    use_only_driver(manifest);

    const char *simulator = find_manifest(arena, DEVICE_LIBRARY);
    bool has_space = strchr(simulator, ' '); /* which separates the names in LD_PRELOAD */
    if (has_space)
        put_path_first(arena, "LD_LIBRARY_PATH", folder_of(arena, simulator));
    put_path_first(arena, "LD_PRELOAD", has_space ? DEVICE_LIBRARY : simulator);
    put_path_first(arena, layer_path_variable(), find_manifest(arena, TRACE_LAYER_MANIFEST));
    put_path_first(arena, "VK_INSTANCE_LAYERS", TRACE_LAYER_NAME);
    unsetenv("VK_LOADER_LAYERS_DISABLE");
}

void switch_compiler_layer_on(Arena *arena)
{
    put_path_first(arena, layer_path_variable(), find_manifest(arena, "wavesmith_layer.json"));

    /* The last is nearest to the driver. */
    const char *others = variable_or("VK_INSTANCE_LAYERS", "");
    if (!strstr(others, LAYER_NAME))
        setenv("VK_INSTANCE_LAYERS", format(arena, "%s%s" LAYER_NAME, others, *others ? ":" : ""), 1);
}
