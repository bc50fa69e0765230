#include "output.h"

#include "buildtally/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

enum { COPY_BYTES = 64 << 10 };

bool output_is_stdout(const char *destination)
{
    static const char *const names[] = {"-", "/dev/stdout", "/dev/fd/1", "/proc/self/fd/1", NULL};
    return destination && text_is_any(destination, names);
}

/* These four leave the cause of a failure in errno. */
static bool copy(int from, int to)
{
    char bytes[COPY_BYTES];
    for (;;) {
        const ssize_t got = TEMP_FAILURE_RETRY(read(from, bytes, sizeof bytes));
        if (got <= 0)
            return got == 0;
        if (!file_write_all(to, bytes, (size_t)got))
            return false;
    }
}

static bool copy_and_close(int from, int to)
{
    const bool ok = copy(from, to);
    return close(to) == 0 && ok;
}

static bool write_through(int from, const char *path)
{
    const int to = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
    return to >= 0 && copy_and_close(from, to);
}

static bool allow_as_umask_does(const char *path)
{
    const mode_t mask = umask(0);
    (void)umask(mask);
    return chmod(path, DEFFILEMODE & ~mask) == 0;
}

static bool replace(int from, const char *destination, struct error *err)
{
    struct arena arena = {0};
    /* A symbolic link stays, and what it points to is replaced. */
    char *resolved = realpath(destination, NULL);
    const char *path = resolved ? arena_adopt(&arena, resolved) : destination;
    const char *name = path_base(path);
    char *draft = arena_format(&arena, "%.*s.buildtally-XXXXXX", (int)(name - path), path);
    const int to = mkostemp(draft, O_CLOEXEC);
    const bool ok =
        (to >= 0 && copy_and_close(from, to) && allow_as_umask_does(draft) && rename(draft, path) == 0) ||
        error_system(err, "cannot write '%s'", destination);
    if (!ok && to >= 0)
        (void)unlink(draft);
    arena_release(&arena);
    return ok;
}

bool output_deliver(const char *source, const char *destination, struct error *err)
{
    struct stat status;
    const int from = file_open(source, &status, err);
    if (from < 0)
        return false;
    bool ok = false;
    if (output_is_stdout(destination))
        ok = copy(from, STDOUT_FILENO) || error_system(err, "cannot write to stdout");
    else if (stat(destination, &status) == 0 && !S_ISREG(status.st_mode))
        ok = write_through(from, destination) || error_system(err, "cannot write '%s'", destination);
    else
        ok = replace(from, destination, err);
    (void)close(from);
    return ok;
}
