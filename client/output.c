#include "output.h"

#include "buildtally/file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

enum { COPY_BYTES = 64 << 10 };

bool output_is_stdout(const char *destination)
{
    static const char *const names[] = {"-", "/dev/stdout", "/dev/fd/1", "/proc/self/fd/1", NULL};
    return destination && text_is_any(destination, names);
}

/* Holds back the signals that would end this program, so that it can clean up first. */
static sigset_t block_fatal_signals(sigset_t *before)
{
    static const int fatal[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGXFSZ};
    sigset_t blocked;
    (void)sigemptyset(&blocked);
    for (size_t i = 0; i < COUNT_OF(fatal); i++) {
        struct sigaction action;
        if (sigaction(fatal[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            (void)sigaddset(&blocked, fatal[i]);
    }
    (void)sigprocmask(SIG_BLOCK, &blocked, before);
    return blocked;
}

static bool is_any_pending(const sigset_t *signals)
{
    sigset_t pending;
    return signals && sigpending(&pending) == 0 && sigandset(&pending, &pending, signals) == 0 &&
           !sigisemptyset(&pending);
}

/* These three leave the cause of a failure in errno. `stop_on` may be NULL. */
static bool copy(int from, int to, const sigset_t *stop_on)
{
    char bytes[COPY_BYTES];
    while (!is_any_pending(stop_on)) {
        const ssize_t got = TEMP_FAILURE_RETRY(read(from, bytes, sizeof bytes));
        if (got <= 0)
            return got == 0;
        if (!file_write_all(to, bytes, (size_t)got))
            return false;
    }
    errno = EINTR;
    return false;
}

static bool write_through(int from, const char *path)
{
    const int to = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
    const bool ok = to >= 0 && copy(from, to, NULL);
    return to >= 0 && close(to) == 0 && ok;
}

/* Copies the permissions of the file that it will replace. For a new file, applies the umask. */
static bool set_permissions(int temporary, const char *path)
{
    struct stat old;
    if (stat(path, &old) == 0) {
        /* Under another group, the old group's rights would go to other people. */
        const bool has_same_group =
            fchown(temporary, old.st_uid, old.st_gid) == 0 || fchown(temporary, (uid_t)-1, old.st_gid) == 0;
        return fchmod(temporary, old.st_mode & (has_same_group ? ACCESSPERMS : S_IRWXU | S_IRWXO)) == 0;
    }
    const mode_t mask = umask(0);
    (void)umask(mask);
    return fchmod(temporary, DEFFILEMODE & ~mask) == 0;
}

static bool replace(int from, const char *destination, struct error *err)
{
    struct arena arena = {0};
    sigset_t before;
    const sigset_t fatal = block_fatal_signals(&before);
    /* A symbolic link stays, and what it points to is replaced. */
    char *resolved = realpath(destination, NULL);
    const char *path = resolved ? arena_adopt(&arena, resolved) : destination;
    char *temporary = arena_format(&arena, "%.*s.buildtally-XXXXXX", (int)(path_base(path) - path), path);
    const int to = mkostemp(temporary, O_CLOEXEC);
    const bool is_written = to >= 0 && copy(from, to, &fatal) && set_permissions(to, path);
    const bool ok = (to >= 0 && close(to) == 0 && is_written && rename(temporary, path) == 0) ||
                    error_system(err, "cannot write '%s'", destination);
    if (!ok && to >= 0)
        (void)unlink(temporary);
    (void)sigprocmask(SIG_SETMASK, &before, NULL);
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
        ok = copy(from, STDOUT_FILENO, NULL) || error_system(err, "cannot write to stdout");
    else if (stat(destination, &status) == 0 && !S_ISREG(status.st_mode))
        ok = write_through(from, destination) || error_system(err, "cannot write '%s'", destination);
    else
        ok = replace(from, destination, err);
    (void)close(from);
    return ok;
}
