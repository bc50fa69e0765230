#include "ingest/project/tree_files.h"

#include "buildtally/file.h"
#include "formats/build_tree.h"
#include "formats/ninja/ninja_manifest.h"

void tree_files_locate(struct tree_files *tree, const char *directory)
{
    struct arena arena = {0};
    const char *builddir =
        ninja_find_builddir(*tree->folder ? path_join(&arena, directory, tree->folder) : directory, &arena);
    text_replace(&tree->log_path,
                 path_join(&arena, tree->folder, ninja_record_path(builddir, NINJA_LOG, &arena)));
    text_replace(&tree->deps_path,
                 path_join(&arena, tree->folder, ninja_record_path(builddir, NINJA_DEPS, &arena)));
    arena_release(&arena);
}

bool tree_files_refresh_deps(struct tree_files *tree, const char *directory, struct error *err)
{
    struct arena arena = {0};
    const size_t known_bytes = tree->deps.bytes.count;
    const uint32_t generation = tree->deps.generation;
    (void)ninja_deps_update(&tree->deps, path_join(&arena, directory, tree->deps_path), err);
    arena_release(&arena);
    return tree->deps.generation != generation || tree->deps.bytes.count != known_bytes;
}

bool tree_files_refresh_log(struct tree_files *tree, const char *directory, struct error *err)
{
    struct arena arena = {0};
    struct stat status = {0};
    const char *path = path_join(&arena, directory, tree->log_path);
    const int64_t signature = file_signature(path, &status);
    const bool has_changed = signature != tree->log_signature;
    if (has_changed) {
        tree->log_signature = signature;
        tree->log_written_us = file_mtime_ns(&status) / 1000;
        (void)ninja_log_update(&tree->log, path, &tree->log_position, err);
    }
    arena_release(&arena);
    return has_changed;
}

static const char *spelling_of(const struct tree_files *tree, const char *output)
{
    return output && *tree->folder ? path_below(tree->folder, output) : output;
}

bool tree_files_find_deps(const struct tree_files *tree, const char *output, struct ninja_record *record)
{
    const char *spelling = spelling_of(tree, output);
    return spelling && ninja_deps_find(&tree->deps, spelling, record);
}

const struct ninja_step *tree_files_find_step(const struct tree_files *tree, const char *output,
                                              int64_t *began_us)
{
    const char *spelling = spelling_of(tree, output);
    const struct ninja_step *step = spelling ? ninja_log_find(&tree->log, spelling) : NULL;
    *began_us = step ? tree->log.runs.items[step->run].began_us + step->start_us : 0;
    return step;
}

void tree_files_release(struct tree_files *tree)
{
    free(tree->log_path);
    free(tree->deps_path);
    ninja_deps_release(&tree->deps);
    ninja_log_release(&tree->log);
}
