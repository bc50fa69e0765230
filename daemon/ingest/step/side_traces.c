#include "ingest/step/side_traces.h"

#include "buildtally/file.h"
#include "buildtally/flags.h"
#include "formats/command/response_file.h"
#include "model/language.h"

#include <dirent.h>

#define MODULE_OUTPUT "-fmodule-output="

/* Where the target begins in such a name as `k-hip-amdgcn-amd-amdhsa-gfx906.json`, or NULL. */
static const char *find_device(const char *name)
{
    static const char *const marks[] = {"-hip-amdgcn-",    "-hip-spirv",    "-cuda-nvptx", "-cuda-spirv",
                                        "-openmp-amdgcn-", "-openmp-nvptx", "-sycl-spir"};
    const char *found = NULL;
    for (size_t i = 0; !found && i < COUNT_OF(marks) && text_ends(name, ".json"); i++)
        found = strstr(name, marks[i]);
    return found;
}

bool side_trace_is_of_device(const char *path)
{
    return find_device(path_base(path)) != NULL;
}

/* CMake names the module in a response file, which it writes only during the build. */
static const char *module_trace(const struct units *units, const char *directory, const char *flags,
                                struct arena *arena)
{
    if (!flags || (!strstr(flags, MODULE_OUTPUT) && !strstr(flags, ".modmap")))
        return NULL;
    const struct roots *roots = &units->files->layout.roots;
    const char *inside = path_below(roots->origin, directory);
    const struct flags split = flags_split(flags, arena);
    struct strings words = {(const char **)arena_alloc(arena, split.count, sizeof(char *)), split.count,
                            split.count};
    for (size_t i = 0; i < split.count; i++)
        words.items[i] = split.items[i].text;
    struct error ignored;
    directory = inside ? path_join(arena, roots->build, inside) : directory;
    (void)response_files_expand(&words, directory, arena, &ignored);
    for (size_t i = 0; i < words.count; i++) {
        if (!text_starts(words.items[i], MODULE_OUTPUT))
            continue;
        const char *module =
            path_tidy(arena, path_join(arena, directory, words.items[i] + strlen(MODULE_OUTPUT)));
        return path_below(roots->build,
                          arena_format(arena, "%.*s.json", (int)path_stem(module).length, module));
    }
    return NULL;
}

/* A module's trace lies in the folder of its target, so other folders' response files are not read. */
bool side_trace_is_of_module(struct units *units, const char *path)
{
    struct arena arena = {0};
    const struct compile_commands *commands = &units->files->commands;
    const size_t folder_length = (size_t)(path_base(path) - path);
    bool is_found = false;
    for (size_t i = 0; !is_found && i < commands->entries.count; i++) {
        const struct command_entry *entry = &commands->entries.items[i];
        is_found =
            (strstr(entry->flags, MODULE_OUTPUT) || strncmp(entry->output, path, folder_length) == 0) &&
            !text_same(entry->trace, path) &&
            text_same(module_trace(units, entry->directory, entry->flags, &arena), path);
        arena_release(&arena);
    }
    return is_found;
}

struct dated_file {
    const char *path;
    int64_t written_ns;
};

static int compare_newest_first(const void *a, const void *b)
{
    return compare_i64(((const struct dated_file *)b)->written_ns,
                       ((const struct dated_file *)a)->written_ns);
}

static bool is_stem_of(struct slice stem, const char *path)
{
    const struct slice other = path_stem(path_base(path));
    return stem.length == other.length && memcmp(stem.bytes, other.bytes, stem.length) == 0;
}

static void add_device_traces(struct units *units, const struct unit *unit, const char *trace,
                              struct strings *sides, struct arena *arena)
{
    const char *folder = arena_copy(arena, trace, (size_t)(path_base(trace) - trace));
    const char *full_folder = path_join(arena, units->files->layout.roots.build, folder);
    const char *source = names_file_key(units->names, unit->stored.source);
    VECTOR(struct dated_file) files = {0};
    DIR *listing = opendir(full_folder);
    for (const struct dirent *entry = NULL; listing && (entry = readdir(listing));) {
        const char *device = find_device(entry->d_name);
        const struct slice stem = {entry->d_name, device ? (size_t)(device - entry->d_name) : 0};
        struct stat status;
        if (device && (is_stem_of(stem, trace) || is_stem_of(stem, source)) &&
            file_signature(path_join(arena, full_folder, entry->d_name), &status))
            VECTOR_PUSH(&files, (struct dated_file){arena_format(arena, "%s%s", folder, entry->d_name),
                                                    file_mtime_ns(&status)});
    }
    if (listing)
        (void)closedir(listing);
    VECTOR_SORT(&files, compare_newest_first);
    for (size_t i = 0; i < files.count; i++)
        VECTOR_PUSH(sides, files.items[i].path);
    free(files.items);
}

struct strings side_traces_find(struct units *units, const struct unit *unit, const char *trace,
                                const char *directory, const char *flags, struct arena *arena)
{
    struct strings sides = {0};
    const char *module = module_trace(units, directory, flags, arena);
    if (module && !text_same(module, trace))
        VECTOR_PUSH(&sides, module);
    if (units->has_device_traces)
        add_device_traces(units, unit, trace, &sides, arena);
    arena_adopt(arena, (void *)sides.items);
    return sides;
}

static bool compiles_for_device(const char *source, const char *flags)
{
    const enum language language = language_of(source);
    if (flags && (strstr(flags, "-host-only") || strstr(flags, "-device-only") || strstr(flags, " -x c")) &&
        !strstr(flags, " -x cuda"))
        return false;
    return language == LANGUAGE_CUDA || language == LANGUAGE_HIP ||
           (flags && (strstr(flags, "--offload-arch") || strstr(flags, "--cuda-gpu-arch") ||
                      strstr(flags, "-fopenmp-targets")));
}

enum untraced_job side_traces_missing(struct units *units, const struct unit *unit,
                                      const struct compile *compile, const char *flags)
{
    const char *source = names_file_key(units->names, unit->stored.source);
    if (compile->traces > 1 || compile->kind != COMPILE_OBJECT)
        return JOB_NONE;
    if (compile->untraced_job == JOB_MODULE_FRONT_END)
        return text_ends(source, ".pcm") ? JOB_NONE : JOB_MODULE_FRONT_END;
    return compiles_for_device(source, flags) ? JOB_DEVICE : JOB_NONE;
}
