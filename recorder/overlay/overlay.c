/* The library through which `try` shows GCC edited files, since GCC has no overlay of its own. */
#include "buildtally/recorder.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Pairs of paths, each ended with a NUL: a file, and the one to open in its place. */
static const char *pairs, *pairs_end;

static int open_directly(const char *path, int flags, mode_t mode)
{
    return (int)syscall(SYS_openat, AT_FDCWD, path, flags, mode);
}

/* Without the list the compiler sees no edit, which `try` finds in its depfile. */
__attribute__((constructor)) static void read_pairs(void)
{
    const char *path = getenv(OVERLAY_LIST);
    const int file = path ? open_directly(path, O_RDONLY | O_CLOEXEC, 0) : -1;
    struct stat status;
    if (file < 0)
        return;
    const char *bytes = fstat(file, &status) == 0
                            ? mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, file, 0)
                            : MAP_FAILED;
    if (bytes != MAP_FAILED && status.st_size > 0 && !bytes[status.st_size - 1]) {
        pairs = bytes;
        pairs_end = bytes + status.st_size;
    }
    (void)close(file);
}

static const char *base_of(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static bool stat_folder(const char *path, struct stat *status)
{
    char folder[PATH_MAX];
    const int length = snprintf(folder, sizeof folder, "%.*s.", (int)(base_of(path) - path), path);
    return length > 0 && (size_t)length < sizeof folder && stat(folder, status) == 0;
}

/* The files need not exist, so their folders are compared. */
static bool is_same_path(const char *left, const char *right)
{
    struct stat folders[2];
    return strcmp(base_of(left), base_of(right)) == 0 && stat_folder(left, &folders[0]) &&
           stat_folder(right, &folders[1]) && folders[0].st_dev == folders[1].st_dev &&
           folders[0].st_ino == folders[1].st_ino;
}

static const char *replacement_of(const char *path)
{
    for (const char *original = pairs; original != pairs_end;) {
        const char *replacement = original + strlen(original) + 1;
        if (replacement == pairs_end)
            break;
        if (is_same_path(original, path))
            return replacement;
        original = replacement + strlen(replacement) + 1;
    }
    return path;
}

/* GCC takes FILE.gch, or a file in that folder, for FILE unasked, and would not see an edit that it holds. */
static bool is_precompiled_header(const char *path)
{
    const char *extension = strrchr(path, '.');
    return (extension && strcmp(extension, ".gch") == 0) || strstr(path, ".gch/");
}

/* The C library declares both with reserved names for their parameters. */
// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
int open(const char *path, int flags, ...)
{
    va_list arguments;
    va_start(arguments, flags);
    const bool has_mode = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE;
    const mode_t mode = has_mode ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    const bool only_reads = (flags & O_ACCMODE) == O_RDONLY;
    if (only_reads && is_precompiled_header(path)) {
        errno = ENOENT;
        return -1;
    }
    return open_directly(only_reads ? replacement_of(path) : path, flags | O_LARGEFILE, mode);
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name)
int open64(const char *path, int flags, ...) __attribute__((alias("open")));
