#include "ingest/project/generators.h"

#include "buildtally/file.h"
#include "formats/build_tree.h"

static void add_key(const struct roots *roots, struct resolver *resolver, const char *spelling,
                    struct map *keys, struct arena *arena)
{
    const char *path = resolver_path(resolver, (struct place){roots->origin, false}, spelling, arena);
    map_put(keys, digest_text(roots_key(roots, path, arena)), 1);
}

struct map generators_input_keys(struct build_files *files, struct resolver *resolver)
{
    struct ninja_needs *needs = &files->needs;
    struct arena arena = {0};
    struct map keys = {0};
    ninja_needs_read(needs, files->layout.roots.build);
    for (size_t i = 0; i < needs->manifest_inputs.count; i++)
        add_key(&files->layout.roots, resolver, needs->manifest_inputs.items[i], &keys, &arena);
    for (size_t i = 0; i < needs->generator_inputs.count; i++)
        if (ninja_log_find(&files->top.log, needs->generator_inputs.items[i].output))
            add_key(&files->layout.roots, resolver, needs->generator_inputs.items[i].path, &keys, &arena);
    arena_release(&arena);
    return keys;
}

/* Edits made between two times, for which the generator has run, or has not. */
struct wanted_edit {
    int64_t after_us, until_us;
    bool has_run;
};

/* The path of an input in the sources that has such an edit, or NULL. */
static const char *edited_path(const struct generator_input *input, const struct ninja_log *log,
                               const char *directory, struct wanted_edit wanted, struct arena *arena)
{
    const struct ninja_step *step = ninja_log_find(log, input->output);
    const char *path = path_tidy(arena, path_join(arena, directory, input->path));
    struct stat status;
    if (!step || path_below(directory, path) || strstr(path, "/.git/") || !file_signature(path, &status))
        return NULL;
    const int64_t written_us = file_mtime_ns(&status) / 1000;
    return written_us > wanted.after_us && written_us <= wanted.until_us &&
                   wanted.has_run == (written_us <= step->mtime_us)
               ? path
               : NULL;
}

static bool has_edit(struct build_files *files, struct wanted_edit wanted)
{
    const struct roots *roots = &files->layout.roots;
    struct ninja_needs *needs = &files->needs;
    struct arena arena = {0};
    bool is_found = false;
    if (!text_same(roots->origin, roots->build)) /* The file times of a copy say nothing. */
        return false;
    ninja_needs_read(needs, roots->build);
    for (size_t i = 0; !is_found && i < needs->generator_inputs.count; i++)
        is_found = edited_path(&needs->generator_inputs.items[i], &files->top.log, roots->build, wanted,
                               &arena) != NULL;
    arena_release(&arena);
    return is_found;
}

bool generators_took_edit(struct build_files *files, int64_t after_us)
{
    return has_edit(files, (struct wanted_edit){after_us, INT64_MAX, true});
}

bool generators_missed_edit(struct build_files *files, int64_t until_us)
{
    return has_edit(files, (struct wanted_edit){0, until_us, false});
}

static int64_t modified_us(const char *path)
{
    struct stat status;
    return file_signature(path, &status) ? file_mtime_ns(&status) / 1000 : 0;
}

void generators_list_edits(const char *directory, struct strings *paths, struct arena *arena)
{
    struct tree_files tree = {.folder = arena_string(arena, "")};
    struct ninja_needs needs = {0};
    struct error ignored; /* With no log, no generator has run. */
    tree_files_locate(&tree, directory);
    tree_files_refresh_log(&tree, directory, &ignored);
    ninja_needs_read(&needs, directory);
    const struct ninja_step *configure = ninja_log_find(&tree.log, NINJA_MANIFEST);
    const int64_t configured_us = max_i64(modified_us(path_join(arena, directory, NINJA_MANIFEST)),
                                          configure ? configure->mtime_us : 0);
    for (size_t i = 0; i < needs.manifest_inputs.count; i++) {
        const char *path = path_tidy(
            arena, path_join(arena, directory, arena_string(arena, needs.manifest_inputs.items[i])));
        if (modified_us(path) > configured_us)
            VECTOR_PUSH(paths, path);
    }
    for (size_t i = 0; i < needs.generator_inputs.count; i++) {
        const char *path = edited_path(&needs.generator_inputs.items[i], &tree.log, directory,
                                       (struct wanted_edit){0, INT64_MAX, false}, arena);
        if (path)
            VECTOR_PUSH(paths, arena_string(arena, path));
    }
    ninja_needs_release(&needs);
    tree_files_release(&tree);
}
