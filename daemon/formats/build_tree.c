#include "formats/build_tree.h"

#include "buildtally/file.h"

#include <dirent.h>
#include <unistd.h>

const char *const build_tree_object_extensions[] = {".o", ".obj", ".pch", ".gch", ".pcm", NULL};

const char *build_tree_target(const char *path, struct arena *arena)
{
    const char *cmake_files = strstr(path, "CMakeFiles/");
    const char *start = cmake_files ? cmake_files + strlen("CMakeFiles/") : path;
    const char *end = strstr(start, cmake_files ? ".dir/" : ".p/");
    if (!end)
        return NULL;
    const char *slash = memrchr(start, '/', (size_t)(end - start));
    start = slash ? slash + 1 : start;
    return arena_copy(arena, start, (size_t)(end - start));
}

const char *build_tree_target_in_makefiles(const char *folder, struct arena *arena)
{
    static const char mark[] = "dependencies management for ";
    struct buffer text = {0};
    struct error missing;
    const char *name = file_read(path_join(arena, folder, "compiler_depend.ts"), 0, &text, &missing)
                           ? strstr(buffer_text(&text), mark)
                           : NULL;
    const char *end = name ? strstr(name, ".\n") : NULL;
    const char *target =
        end ? arena_copy(arena, name + strlen(mark), (size_t)(end - name) - strlen(mark)) : NULL;
    free(text.items);
    return target;
}

bool build_tree_is_probe(const char *path)
{
    /* All that CMake builds for the project itself is in CMakeFiles/TARGET.dir. */
    const char *cmake_files = strstr(path, "CMakeFiles/");
    const char *folder = cmake_files ? cmake_files + strlen("CMakeFiles/") : NULL;
    const char *slash = folder ? strchr(folder, '/') : NULL;
    return (slash && (slash - folder < 4 || !text_starts(slash - 4, ".dir/"))) ||
           strstr(path, "CMakeFiles/cmTC_") || strstr(path, "meson-private/") ||
           strstr(path, ".sconf_temp/") || strstr(path, ".conf_check_") || strstr(path, "config.tests/") ||
           strstr(path, "conftest.dir/") || text_starts(path_base(path), "conftest") ||
           text_ends(path, "-conftest.json");
}

bool build_tree_is_object(const char *path)
{
    return text_is_any(path + path_stem(path).length, build_tree_object_extensions);
}

struct digest build_tree_stem(const char *path)
{
    return digest_of(path, path_stem(path).length, 0);
}

/* The other manifests stay behind when the generator is changed, so the heading of build.ninja decides. */
static bool is_multi_config(const char *directory, struct arena *arena)
{
    char heading[128] = "";
    struct stat status;
    struct error missing;
    const int file = file_open(path_join(arena, directory, NINJA_MANIFEST), &status, &missing);
    if (file < 0)
        return false;
    const bool is_read = read(file, heading, sizeof heading - 1) > 0;
    (void)close(file);
    return is_read && strstr(heading, "\"Ninja Multi-Config\"");
}

struct strings build_tree_manifests(const char *directory, struct arena *arena)
{
    struct strings names = {0};
    struct dirent **entries = NULL;
    const int count = is_multi_config(directory, arena) ? scandir(directory, &entries, NULL, alphasort) : 0;
    for (int i = 0; i < count; i++) {
        if (text_starts(entries[i]->d_name, "build-") && text_ends(entries[i]->d_name, ".ninja"))
            VECTOR_PUSH(&names, arena_string(arena, entries[i]->d_name));
        free(entries[i]);
    }
    free((void *)entries);
    if (!names.count)
        VECTOR_PUSH(&names, NINJA_MANIFEST);
    arena_adopt(arena, (void *)names.items);
    return names;
}

static uint64_t add_signature(uint64_t sum, const char *path)
{
    struct stat status;
    return sum * 3 + (uint64_t)file_signature(path, &status);
}

int64_t build_tree_signature(const char *directory, const char *const *names)
{
    struct arena arena = {0};
    const struct strings manifests = build_tree_manifests(directory, &arena);
    uint64_t signature = 0;
    for (size_t i = 0; i < manifests.count; i++)
        signature = add_signature(signature, path_join(&arena, directory, manifests.items[i]));
    for (size_t i = 0; names[i]; i++)
        signature = add_signature(signature, path_join(&arena, directory, names[i]));
    arena_release(&arena);
    return (int64_t)signature;
}
