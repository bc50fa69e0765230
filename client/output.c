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

static const int fatal_signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGXFSZ};

/* For the signal handler. These change only while the signals are blocked. */
static const char *unfinished_path;
static struct sigaction earlier_actions[COUNT_OF(fatal_signals)];

static void restore_actions(void)
{
    for (size_t i = 0; i < COUNT_OF(fatal_signals); i++)
        (void)sigaction(fatal_signals[i], &earlier_actions[i], NULL);
}

static void on_fatal_signal(int number)
{
    (void)unlink(unfinished_path);
    restore_actions();
    (void)raise(number);
}

/* Makes the file, and has a fatal signal delete it. */
static int create_temporary(char *pattern)
{
    struct sigaction action = {.sa_handler = on_fatal_signal};
    sigset_t before;
    (void)sigemptyset(&action.sa_mask);
    for (size_t i = 0; i < COUNT_OF(fatal_signals); i++)
        (void)sigaddset(&action.sa_mask, fatal_signals[i]);
    (void)sigprocmask(SIG_BLOCK, &action.sa_mask, &before);
    const int fd = mkostemp(pattern, O_CLOEXEC);
    unfinished_path = pattern;
    for (size_t i = 0; fd >= 0 && i < COUNT_OF(fatal_signals); i++)
        if (sigaction(fatal_signals[i], NULL, &earlier_actions[i]) == 0 &&
            earlier_actions[i].sa_handler != SIG_IGN)
            (void)sigaction(fatal_signals[i], &action, NULL);
    (void)sigprocmask(SIG_SETMASK, &before, NULL);
    return fd;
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

static bool fail(const struct output *output, struct error *err)
{
    return output_is_stdout(output->destination)
               ? error_system(err, "cannot write to stdout")
               : error_system(err, "cannot write '%s'", output->destination);
}

static bool ensure_open(struct output *output)
{
    struct stat status;
    if (output->is_open)
        return true;
    if (output_is_stdout(output->destination)) {
        output->fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    } else if (stat(output->destination, &status) == 0 && !S_ISREG(status.st_mode)) {
        output->fd = open(output->destination, O_WRONLY | O_CLOEXEC | O_NOCTTY);
    } else {
        /* A symbolic link stays, and what it points to is replaced. */
        char *resolved = realpath(output->destination, NULL);
        const char *path = resolved ? arena_adopt(&output->arena, resolved) : output->destination;
        char *temporary =
            arena_format(&output->arena, "%.*s.buildtally-XXXXXX", (int)(path_base(path) - path), path);
        output->fd = create_temporary(temporary);
        output->temporary = output->fd >= 0 ? temporary : NULL;
        output->path = path;
    }
    output->is_open = output->fd >= 0;
    return output->is_open;
}

bool output_write(struct output *output, struct slice bytes, struct error *err)
{
    return (ensure_open(output) && file_write_all(output->fd, bytes.bytes, bytes.length)) ||
           fail(output, err);
}

bool output_copy(struct output *output, const char *source, struct error *err)
{
    char bytes[COPY_BYTES];
    struct stat status;
    const int from = file_open(source, &status, err);
    bool ok = from >= 0;
    for (ssize_t got = 0; ok && (got = TEMP_FAILURE_RETRY(read(from, bytes, sizeof bytes)));)
        ok = got > 0 ? output_write(output, (struct slice){bytes, (size_t)got}, err)
                     : error_system(err, "cannot read '%s'", source);
    if (from >= 0)
        (void)close(from);
    return ok;
}

bool output_close(struct output *output, bool is_whole, struct error *err)
{
    bool ok =
        is_whole && ensure_open(output) && (!output->temporary || set_permissions(output->fd, output->path));
    ok = output->is_open && close(output->fd) == 0 && ok;
    ok = ok && (!output->temporary || rename(output->temporary, output->path) == 0);
    if (!ok && is_whole)
        fail(output, err);
    if (!ok && output->temporary)
        (void)unlink(output->temporary);
    if (output->temporary)
        restore_actions();
    arena_release(&output->arena);
    return ok;
}

bool output_deliver(const char *source, const char *destination, struct error *err)
{
    struct output output = {.destination = destination};
    return output_close(&output, output_copy(&output, source, err), err);
}
