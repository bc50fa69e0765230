#include "buildtally/file.h"

#include <ctype.h>
#include <limits.h>

/* The length of "/" or "C:/" at the start, else 0. */
static size_t root_length(const char *path)
{
    if (path[0] == '/')
        return 1;
    return isalpha((unsigned char)path[0]) && path[1] == ':' && path[2] == '/' ? 3 : 0;
}

bool path_is_absolute(const char *path)
{
    return root_length(path) > 0;
}

const char *path_join(struct arena *arena, const char *directory, const char *name)
{
    if (path_is_absolute(name) || !*directory)
        return arena_string(arena, name);
    const size_t length = strlen(directory);
    const size_t name_size = strlen(name) + 1;
    char *joined = arena_alloc(arena, length + 1 + name_size, 1);
    char *end = mempcpy(joined, directory, length);
    if (*name && end[-1] != '/')
        *end++ = '/';
    memcpy(end, name, name_size);
    return joined;
}

const char *path_tidy(struct arena *arena, const char *path)
{
    char *tidy = arena_string(arena, path);
    const size_t root = root_length(path);
    size_t floor = root; /* What `..` cannot remove. */
    size_t length = root;
    for (const char *at = path + root; *at; at += *at == '/') {
        const struct slice part = {at, strcspn(at, "/")};
        at += part.length;
        if (slice_is(part, "..") && length > floor) {
            const char *slash = memrchr(tidy + floor, '/', length - floor);
            length = slash ? (size_t)(slash - tidy) : floor;
        } else if (part.length && !slice_is(part, ".") && !(root && slice_is(part, ".."))) {
            if (length > root)
                tidy[length++] = '/';
            memcpy(tidy + length, part.bytes, part.length);
            length += part.length;
            floor = slice_is(part, "..") ? length : floor;
        }
    }
    tidy[length] = '\0';
    return length ? tidy : ".";
}

const char *path_sure_end(struct arena *arena, const char *path)
{
    for (path = path_tidy(arena, path); text_starts(path, "../");)
        path += strlen("../");
    return path;
}

char *path_with_slashes(struct arena *arena, const char *path)
{
    char *slashed = arena_string(arena, path);
    for (char *at = slashed; (at = strchr(at, '\\'));)
        *at = '/';
    return slashed;
}

const char *path_resolve(struct arena *arena, const char *path)
{
    if (path[0] != '/' || strlen(path) >= PATH_MAX)
        return path_tidy(arena, path);
    char real[PATH_MAX];
    char *existing = arena_string(arena, path);
    size_t length = strlen(existing);
    while (!realpath(length ? existing : "/", real)) {
        if (!length)
            return path_tidy(arena, path);
        length = (size_t)(strrchr(existing, '/') - existing);
        existing[length] = '\0';
    }
    return path_tidy(arena, arena_format(arena, "%s%s", real, path + length));
}

const char *path_parent(struct arena *arena, const char *path)
{
    const size_t start = (size_t)(path_base(path) - path);
    if (!start)
        return ".";
    return arena_copy(arena, path, start == root_length(path) ? start : start - 1);
}

const char *path_base(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

struct slice path_stem(const char *path)
{
    const char *dot = strrchr(path_base(path), '.');
    return (struct slice){path, dot ? (size_t)(dot - path) : strlen(path)};
}

const char *path_below(const char *directory, const char *path)
{
    const size_t length = strlen(directory);
    if (!length || strncmp(path, directory, length) != 0)
        return NULL;
    if (!path[length] || directory[length - 1] == '/')
        return path + length;
    return path[length] == '/' ? path + length + 1 : NULL;
}

const char *path_common(struct arena *arena, const char *a, const char *b)
{
    while (!path_below(a, b) && strlen(a) > root_length(a) && path_is_absolute(a))
        a = path_parent(arena, a);
    return a;
}

const char *path_relative(struct arena *arena, const char *from, const char *to)
{
    const char *common = path_common(arena, from, to);
    const char *way = path_below(common, to);
    if (!way)
        return to;
    for (; strcmp(from, common) != 0; from = path_parent(arena, from))
        way = path_join(arena, "..", way);
    return way;
}
