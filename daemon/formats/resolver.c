#include "formats/resolver.h"

#include "base/index.h"
#include "buildtally/file.h"

#include <ctype.h>

bool path_is_windows(const char *spelling)
{
    return isalpha((unsigned char)spelling[0]) && spelling[1] == ':' &&
           (spelling[2] == '\\' || spelling[2] == '/');
}

static const char *recall(const struct resolver *resolver, const struct map *map, const char *key)
{
    const uint32_t index = index_get(map, digest_text(key));
    return index == NO_INDEX ? NULL : resolver->paths.items[index];
}

static const char *remember(struct resolver *resolver, struct map *map, const char *key, const char *path)
{
    VECTOR_PUSH(&resolver->paths, arena_string(&resolver->arena, path));
    index_put(map, digest_text(key), resolver->paths.count - 1);
    return resolver->paths.items[resolver->paths.count - 1];
}

static const char *resolve_windows(struct resolver *resolver, const char *directory, const char *spelling,
                                   struct arena *arena)
{
    char *slashed = path_with_slashes(arena, spelling);
    if (path_is_windows(slashed))
        slashed[0] = (char)toupper((unsigned char)slashed[0]);
    const char *path = path_tidy(arena, path_join(arena, directory, slashed));
    char *lower = arena_string(arena, path);
    for (char *at = lower; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    const char *first = recall(resolver, &resolver->by_lower_case, lower);
    return first ? first : remember(resolver, &resolver->by_lower_case, lower, path);
}

static const char *resolve_directory(struct resolver *resolver, const char *spelled, struct arena *arena)
{
    const char *known = recall(resolver, &resolver->directories, spelled);
    if (known)
        return known;
    /* ninja removes `..` without following symbolic links, which can leave a path that does not exist. Then
     * use the directory that a trace's spelling of the same path resolved to. */
    const char *meant = file_exists(spelled) ? NULL : recall(resolver, &resolver->by_tidied_text, spelled);
    const char *real =
        remember(resolver, &resolver->directories, spelled, meant ? meant : path_resolve(arena, spelled));
    const char *tidied = path_tidy(arena, spelled);
    if (strcmp(tidied, real) != 0)
        remember(resolver, &resolver->by_tidied_text, tidied, real);
    return real;
}

const char *resolver_path(struct resolver *resolver, struct place place, const char *spelling,
                          struct arena *arena)
{
    if (place.is_windows || path_is_windows(spelling) || path_is_windows(place.directory))
        return resolve_windows(resolver, place.directory, spelling, arena);
    const char *spelled = path_join(arena, place.directory, spelling);
    const char *directory = resolve_directory(resolver, path_parent(arena, spelled), arena);
    const char *path = path_join(arena, directory, path_base(spelled));
    struct stat status;
    return lstat(path, &status) == 0 && S_ISLNK(status.st_mode) ? path_resolve(arena, path) : path;
}

void resolver_release(struct resolver *resolver)
{
    arena_release(&resolver->arena);
    free(resolver->paths.items);
    map_release(&resolver->directories);
    map_release(&resolver->by_lower_case);
    map_release(&resolver->by_tidied_text);
    *resolver = (struct resolver){0};
}
