#include "ingest/commit/configure_inputs.h"

#include "buildtally/file.h"
#include "buildtally/format.h"
#include "formats/source.h"
#include "ingest/commit/content.h"
#include "ingest/commit/work_tree.h"
#include "ingest/project/generators.h"
#include "model/language.h"
#include "store/versions.h"

#include <dirent.h>

static void list_files(struct configure_inputs *inputs, const struct git_files *files)
{
    struct map generator_keys = generators_input_keys(inputs->units->files, &inputs->units->names->resolver);
    struct work_tree tree = {.repository = build_files_repository(inputs->units->files)};
    inputs->files.count = 0;
    inputs->are_listed = true;
    for (const struct git_file *file = files->items; file < VECTOR_END(files); file++)
        if ((source_is_configure_input(file->path) || map_get(&generator_keys, digest_text(file->path))) &&
            !work_tree_leaves_out(&tree, file->path))
            VECTOR_PUSH(&inputs->files, names_intern(inputs->units->names, SPAN_HEADER, file->path));
    map_release(&generator_keys);
    work_tree_release(&tree);
}

void configure_inputs_capture(struct configure_inputs *inputs, struct build *build)
{
    if (!build->id || build->setup)
        return;
    struct arena arena = {0};
    struct git_files files;
    struct error ignored; /* A repository with no commit yet has nothing to be compared with. */
    if (!inputs->are_listed && build_files_has_repository(inputs->units->files) &&
        git_list_files(build_files_repository(inputs->units->files), "HEAD", &files, &arena, &ignored))
        list_files(inputs, &files);
    inputs->are_listed = true;
    struct ids versions = {0};
    for (size_t i = 0; i < inputs->files.count; i++)
        VECTOR_PUSH(&versions, versions_of(inputs->versions, inputs->files.items[i], clock_epoch_us()));
    build->setup = store_intern_set(inputs->units->names->store, &versions);
    free(versions.items);
    arena_release(&arena);
}

/* A build's setup while files are added to it. */
struct completion {
    struct configure_inputs *inputs;
    const struct build *build;
    struct arena arena;
    struct ids versions;
    struct map files, folders; /* The files that it has, and the folders that have been listed. */
};

static void add_file(struct completion *completion, const char *key, int64_t hash)
{
    struct configure_inputs *inputs = completion->inputs;
    const uint32_t file = names_intern(inputs->units->names, SPAN_HEADER, key);
    if (map_get(&completion->files, digest_pair(file, 0)))
        return;
    map_put(&completion->files, digest_pair(file, 0), 1);
    const uint32_t version = hash ? store_intern_version(inputs->units->names->store,
                                                         &(struct version){.file = file, .hash = hash})
                                  : versions_of(inputs->versions, file, completion->build->ended_us);
    VECTOR_PUSH(&completion->versions, version);
}

/* Records which sources exist beside a built one, so that one that a commit adds there is noticed. */
static void add_sources_beside(struct completion *completion, const char *key)
{
    struct arena *arena = &completion->arena;
    const char *folder = arena_copy(arena, key, (size_t)(path_base(key) - key));
    if (map_get(&completion->folders, digest_text(folder)))
        return;
    map_put(&completion->folders, digest_text(folder), 1);
    DIR *listing = opendir(path_join(arena, completion->inputs->units->files->layout.roots.checkout, folder));
    for (const struct dirent *entry = NULL; listing && (entry = readdir(listing));)
        if (language_is_source(entry->d_name))
            add_file(completion, path_join(arena, folder, entry->d_name), HASH_PRESENT);
    if (listing)
        (void)closedir(listing);
}

static bool lacks_dependencies(const struct configure_inputs *inputs)
{
    for (size_t i = 0; i < inputs->units->count; i++) {
        const struct compile *compile = &inputs->units->items[i]->counted;
        if (compile->id && compile->kind != COMPILE_LINK && !compile->inputs)
            return true;
    }
    return false;
}

static struct ids mark_files(struct completion *completion, int64_t set, const struct ids *files_by_version)
{
    struct ids versions = {0};
    store_set(completion->inputs->units->names->store, set, &versions);
    for (size_t i = 0; i < versions.count; i++)
        if (versions.items[i] < files_by_version->count)
            map_put(&completion->files, digest_pair(files_by_version->items[versions.items[i]], 0), 1);
    return versions;
}

void configure_inputs_complete(struct configure_inputs *inputs, struct build *build,
                               const struct git_files *files)
{
    struct completion completion = {.inputs = inputs, .build = build};
    const struct ids files_by_version = store_version_files(inputs->units->names->store, &completion.arena);
    struct ids content = mark_files(&completion, build->content, &files_by_version);
    completion.versions = mark_files(&completion, build->setup, &files_by_version);
    versions_next_round(inputs->versions);
    list_files(inputs, files);
    for (size_t i = 0; i < inputs->files.count; i++)
        add_file(
            &completion,
            arena_string(&completion.arena, names_file_key(inputs->units->names, inputs->files.items[i])), 0);

    /* Where the compiles cannot say what they read, as when one failed, it may have been any file. */
    const bool may_have_read_any = build->gaps || lacks_dependencies(inputs);
    struct work_tree tree = {.repository = build_files_repository(inputs->units->files)};
    for (const struct git_file *file = files->items; may_have_read_any && file < VECTOR_END(files); file++)
        if ((language_is_source(file->path) || language_is_header(file->path)) &&
            !work_tree_leaves_out(&tree, file->path))
            add_file(&completion, file->path, 0);
    work_tree_release(&tree);
    for (size_t i = 0; i < content.count; i++) {
        const char *key = names_file_key(inputs->units->names, content.items[i] < files_by_version.count
                                                                   ? files_by_version.items[content.items[i]]
                                                                   : 0);
        if (language_is_source(key))
            add_sources_beside(&completion, key);
    }
    ids_sort(&completion.versions);
    build->setup = store_intern_set(inputs->units->names->store, &completion.versions);
    free(content.items);
    free(completion.versions.items);
    map_release(&completion.files);
    map_release(&completion.folders);
    arena_release(&completion.arena);
}

void configure_inputs_release(struct configure_inputs *inputs)
{
    free(inputs->files.items);
}
