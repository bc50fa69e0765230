/* What a state was built from: the sources that its compiles read, and the files that steer the build. */
#include "buildtally/file.h"
#include "buildtally/format.h"
#include "formats/source.h"
#include "ingest/match.h"
#include "ingest/project/source_root.h"
#include "ingest/session.h"
#include "model/language.h"
#include "store/versions.h"

#include <dirent.h>

bool setup_has_repository(const struct ingest *ingest)
{
    struct arena arena = {0};
    const char *checkout = ingest->layout.roots.checkout;
    const bool has_repository = checkout && source_root_repository(checkout, &arena);
    arena_release(&arena);
    return has_repository;
}

struct repository setup_repository(const struct ingest *ingest)
{
    return (struct repository){ingest->layout.roots.checkout, ingest->environment};
}

static void learn_steering_files(struct ingest *ingest, const struct git_files *files)
{
    struct map generator_keys = generators_input_keys(ingest);
    ingest->steering_files.count = 0;
    ingest->knows_steering_files = true;
    for (const struct git_file *file = files->items; file < VECTOR_END(files); file++)
        if (source_is_configure_input(file->path) || map_get(&generator_keys, digest_text(file->path)))
            VECTOR_PUSH(&ingest->steering_files, names_intern(&ingest->names, SPAN_HEADER, file->path));
    map_release(&generator_keys);
}

void setup_capture(struct ingest *ingest)
{
    if (!ingest->build.id || ingest->build.setup || ingest->is_scanning)
        return;
    struct arena arena = {0};
    struct git_files files;
    struct error ignored; /* A repository with no commit yet has nothing to be compared with. */
    if (!ingest->knows_steering_files && setup_has_repository(ingest) &&
        git_list_files(setup_repository(ingest), "HEAD", &files, &arena, &ignored))
        learn_steering_files(ingest, &files);
    ingest->knows_steering_files = true;
    ingest->inputs.count = 0;
    for (size_t i = 0; i < ingest->steering_files.count; i++)
        VECTOR_PUSH(&ingest->inputs,
                    versions_of(&ingest->versions, ingest->steering_files.items[i], clock_epoch_us()));
    ingest->build.setup = store_intern_set(ingest->store, &ingest->inputs);
    arena_release(&arena);
}

void setup_record_content(struct ingest *ingest)
{
    struct build *build = &ingest->ended;
    if (!build->id)
        return;
    bool has_stale_units = false;
    for (size_t i = 0; i < ingest->units.count; i++)
        has_stale_units |= ingest->units.items[i]->stored.status == UNIT_STALE;
    store_project_versions(ingest->store, &ingest->inputs);
    build->content = store_intern_set(ingest->store, &ingest->inputs);
    /* A cache hit leaves an older compile in the state, though its unit is up to date. */
    build->outdated = has_stale_units ? 0 : max_i64(build->outdated, store_count_outdated(ingest->store));
    if (!build->outdated && setup_has_repository(ingest))
        build->outdated = generators_missed_edit(ingest, build);
    build->stage = BUILD_RECORDED;
    store_put_build(ingest->store, build);
    *build = (struct build){0};
}

/* The set on its way to being complete. */
struct completion {
    struct ingest *ingest;
    const struct build *build;
    struct arena arena;
    struct ids versions;
    struct map files, folders; /* Those that it has, and those of the built sources. */
};

static void add_file(struct completion *completion, const char *key, int64_t hash)
{
    struct ingest *ingest = completion->ingest;
    const uint32_t file = names_intern(&ingest->names, SPAN_HEADER, key);
    if (map_get(&completion->files, digest_pair(file, 0)))
        return;
    map_put(&completion->files, digest_pair(file, 0), 1);
    const uint32_t version =
        hash ? store_intern_version(ingest->store, &(struct version){.file = file, .hash = hash})
             : versions_of(&ingest->versions, file, completion->build->ended_us);
    VECTOR_PUSH(&completion->versions, version);
}

static void add_sources_beside(struct completion *completion, const char *key)
{
    struct arena *arena = &completion->arena;
    const char *folder = arena_copy(arena, key, (size_t)(path_base(key) - key));
    if (map_get(&completion->folders, digest_text(folder)))
        return;
    map_put(&completion->folders, digest_text(folder), 1);
    DIR *listing = opendir(path_join(arena, completion->ingest->layout.roots.checkout, folder));
    for (const struct dirent *entry = NULL; listing && (entry = readdir(listing));)
        if (language_is_source(entry->d_name))
            add_file(completion, path_join(arena, folder, entry->d_name), HASH_PRESENT);
    if (listing)
        (void)closedir(listing);
}

static bool lacks_dependencies(const struct ingest *ingest)
{
    for (size_t i = 0; i < ingest->units.count; i++) {
        const struct compile *compile = &ingest->units.items[i]->counted;
        if (compile->id && compile->kind != COMPILE_LINK && !compile->inputs)
            return true;
    }
    return false;
}

static struct ids mark_files(struct completion *completion, int64_t set, const struct ids *files_by_version)
{
    struct ids versions = {0};
    store_set(completion->ingest->store, set, &versions);
    for (size_t i = 0; i < versions.count; i++)
        if (versions.items[i] < files_by_version->count)
            map_put(&completion->files, digest_pair(files_by_version->items[versions.items[i]], 0), 1);
    return versions;
}

void setup_complete(struct ingest *ingest, struct build *build, const struct git_files *files)
{
    struct completion completion = {.ingest = ingest, .build = build};
    const struct ids files_by_version = store_version_files(ingest->store, &completion.arena);
    struct ids content = mark_files(&completion, build->content, &files_by_version);
    completion.versions = mark_files(&completion, build->setup, &files_by_version);
    versions_next_round(&ingest->versions);
    learn_steering_files(ingest, files);
    for (size_t i = 0; i < ingest->steering_files.count; i++)
        add_file(
            &completion,
            arena_string(&completion.arena, names_file_key(&ingest->names, ingest->steering_files.items[i])),
            0);

    /* Where the compiles cannot say what they read, as when one failed, it may have been any file. */
    const bool is_blind = build->gaps || lacks_dependencies(ingest);
    for (const struct git_file *file = files->items; is_blind && file < VECTOR_END(files); file++)
        if (language_is_source(file->path) || language_is_header(file->path))
            add_file(&completion, file->path, 0);
    for (size_t i = 0; i < content.count; i++) {
        const char *key = names_file_key(&ingest->names, content.items[i] < files_by_version.count
                                                             ? files_by_version.items[content.items[i]]
                                                             : 0);
        if (language_is_source(key))
            add_sources_beside(&completion, key);
    }
    ids_sort(&completion.versions);
    build->setup = store_intern_set(ingest->store, &completion.versions);
    free(content.items);
    free(completion.versions.items);
    map_release(&completion.files);
    map_release(&completion.folders);
    arena_release(&completion.arena);
}
