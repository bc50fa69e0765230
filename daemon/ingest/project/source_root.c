#include "ingest/project/source_root.h"

#include "buildtally/file.h"

const char *source_root_repository(const char *directory, struct arena *arena)
{
    for (; directory[0] == '/' && directory[1]; directory = path_parent(arena, directory))
        if (file_exists(path_join(arena, directory, ".git")))
            return directory;
    return NULL;
}

/* Generated sources say nothing of where the others are, unless the build is in the source tree.
 * `witness` becomes a file under the result. */
static const char *common_directory(const struct roots *roots, const struct strings *sources,
                                    const char **witness, struct arena *arena)
{
    const char *common = NULL;
    for (size_t i = 0; i < sources->count; i++) {
        const char *source = sources->items[i];
        if (path_is_absolute(source) && !path_below(roots->origin, source)) {
            common = path_common(arena, common ? common : path_parent(arena, source), source);
            *witness = source;
        }
    }
    if (!common && sources->count) {
        *witness = sources->items[0];
        return roots->origin;
    }
    return common && *path_base(common) ? common : NULL;
}

static bool holds_headers(const char *directory, const struct strings *headers)
{
    for (size_t i = 0; i < headers->count; i++) {
        const char *rest = path_below(directory, headers->items[i]);
        if (rest &&
            (text_starts(rest, "include/") || text_starts(rest, "inc/") || text_starts(rest, "includes/")))
            return true;
    }
    return false;
}

/* A project's own `include/` stands beside the folder of its sources, or of one above. An installation
 * prefix, which has a `bin/` and a `share/` too, is no project. */
static const char *widen_to_headers(const char *root, const struct strings *headers, struct arena *arena)
{
    enum { MOST_LEVELS = 2 };
    const char *above = root;
    for (int level = 0; level < MOST_LEVELS && !holds_headers(root, headers); level++) {
        above = path_parent(arena, above);
        const bool is_prefix =
            file_exists(path_join(arena, above, "bin")) && file_exists(path_join(arena, above, "share"));
        if (strrchr(above, '/') > above && !is_prefix && holds_headers(above, headers))
            return above;
    }
    return root;
}

/* If the checkout moved with its build directory, the relative path between them still holds. */
static const char *find_checkout(const struct roots *roots, const char *witness, struct arena *arena)
{
    const char *beside =
        path_tidy(arena, path_join(arena, roots->build, path_relative(arena, roots->origin, roots->source)));
    const char *inside = witness ? path_below(roots->source, witness) : NULL;
    if (inside && beside[0] == '/' && file_exists(path_join(arena, beside, inside)))
        return beside;
    return roots->source[0] == '/' && file_is_directory(roots->source) ? roots->source : NULL;
}

void source_root_choose(struct roots *roots, const struct root_clues *clues, struct arena *arena)
{
    const char *witness =
        clues->cmake_source ? path_join(arena, clues->cmake_source, "CMakeLists.txt") : NULL;
    const char *found =
        witness ? clues->cmake_source : common_directory(roots, &clues->sources, &witness, arena);
    const char *repository = found && file_exists(witness) ? source_root_repository(found, arena) : NULL;
    found = repository                      ? repository
            : found && !clues->cmake_source ? widen_to_headers(found, &clues->headers, arena)
                                            : found;

    const char *chosen = clues->chosen;
    const bool is_elsewhere =
        chosen && found && !path_below(chosen, found) && !path_below(found, chosen) && !file_exists(found);
    if (chosen && !is_elsewhere)
        roots->source = chosen;
    else if (found)
        roots->source = found;
    if (chosen && file_is_directory(chosen))
        roots->checkout = chosen;
    else if (found || chosen)
        roots->checkout = find_checkout(roots, witness, arena);
}

int64_t source_root_reflog_written_us(const char *checkout)
{
    struct arena arena = {0};
    struct stat status = {0};
    const char *repository = checkout ? source_root_repository(checkout, &arena) : NULL;
    if (repository)
        (void)file_signature(path_join(&arena, repository, ".git/logs/HEAD"), &status);
    arena_release(&arena);
    return file_mtime_ns(&status) / 1000;
}
