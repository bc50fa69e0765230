#include "fix/copy.h"

#include "buildtally/file.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/sendfile.h>
#include <unistd.h>

enum { CHUNK_BYTES = 1 << 30 };

struct copy {
    const char *from, *to, *skipped;
    struct strings directories; /* Relative, and still to be copied. */
    struct arena arena;
};

static bool copy_file(const char *from, const char *to, struct error *err)
{
    struct stat status;
    const int source = file_open(from, &status, err);
    if (source < 0)
        return false;
    const int target =
        open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, (status.st_mode & S_IRWXU) | S_IWUSR);
    ssize_t sent = target < 0 ? -1 : 1;
    while (sent > 0)
        sent = sendfile(target, source, NULL, CHUNK_BYTES);
    const bool ok =
        (sent == 0 && futimens(target, (struct timespec[]){status.st_atim, status.st_mtim}) == 0) ||
        error_system(err, "cannot copy '%s' to '%s'", from, to);
    (void)close(source);
    if (target >= 0)
        (void)close(target);
    return ok;
}

static bool copy_link(struct copy *copy, const char *from, const char *to, struct error *err)
{
    const char *target = path_resolve(&copy->arena, from);
    const char *inside = path_below(copy->from, target);
    return symlink(inside ? path_join(&copy->arena, copy->to, inside) : target, to) == 0 ||
           error_system(err, "cannot create '%s'", to);
}

/* What a build in the source directory itself leaves there would tie the copy to the original. */
static bool is_left_out(struct copy *copy, const char *path)
{
    struct arena *arena = &copy->arena;
    return text_is_any(path_base(path), ANY_OF(".", "..", ".git", "CMakeCache.txt", "CMakeFiles")) ||
           text_same(path, copy->skipped) ||
           (file_exists(path_join(arena, path, "CMakeCache.txt")) &&
            !file_exists(path_join(arena, path, "CMakeLists.txt")));
}

static bool copy_entry(struct copy *copy, const char *name, struct error *err)
{
    const char *from = path_join(&copy->arena, copy->from, name);
    const char *to = path_join(&copy->arena, copy->to, name);
    struct stat status;
    if (is_left_out(copy, from))
        return true;
    if (lstat(from, &status) != 0)
        return error_system(err, "cannot read '%s'", from);
    if (S_ISDIR(status.st_mode))
        VECTOR_PUSH(&copy->directories, name);
    if (S_ISLNK(status.st_mode))
        return copy_link(copy, from, to, err);
    return !S_ISREG(status.st_mode) || copy_file(from, to, err);
}

static bool copy_directory(struct copy *copy, const char *name, struct error *err)
{
    const char *from = path_join(&copy->arena, copy->from, name);
    DIR *directory = opendir(from);
    if (!directory)
        return error_system(err, "cannot read '%s'", from);
    bool ok = file_make_directories(path_join(&copy->arena, copy->to, name), err);
    for (const struct dirent *entry = NULL; ok && (entry = readdir(directory));)
        ok = copy_entry(copy, arena_format(&copy->arena, "%s%s%s", name, *name ? "/" : "", entry->d_name),
                        err);
    (void)closedir(directory);
    return ok;
}

bool copy_tree(const char *from, const char *to, const char *skipped, struct error *err)
{
    struct copy copy = {.from = from, .to = to, .skipped = skipped};
    bool ok = true;
    for (VECTOR_PUSH(&copy.directories, ""); ok && copy.directories.count;)
        ok = copy_directory(&copy, copy.directories.items[--copy.directories.count], err);
    free((void *)copy.directories.items);
    arena_release(&copy.arena);
    return ok;
}
