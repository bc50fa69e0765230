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
    found = repository ? repository : found;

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
