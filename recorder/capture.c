#include "capture.h"

#include "descriptor.h"

#include "buildtally/file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

/* For the exit handler, which takes no argument. */
static struct {
    struct step step;
    pid_t owner;
    const char *paths[CAPTURE_KIND_COUNT];
} captures;

const char *capture_depfile_path(const struct step *step)
{
    return arena_format(step->arena, "%s.d", step_get(step, STEP_PREFIX));
}

bool capture_append(const char *path, struct slice contents)
{
    const int fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    if (fd < 0)
        return false;
    const bool is_written = file_write_all(fd, contents.bytes, contents.length);
    if (close(fd) == 0 && is_written)
        return true;
    const int cause = errno;
    (void)unlink(path);
    errno = cause;
    return false;
}

bool capture_copy(const char *from, const char *path)
{
    struct buffer contents = {0};
    struct error err;
    const bool ok = file_read(from, 0, &contents, &err) && capture_append(path, buffer_slice(&contents));
    free(contents.items);
    return ok;
}

static bool has_contents(const char *path)
{
    struct stat status;
    return path && stat(path, &status) == 0 && status.st_size > 0;
}

static void save_trace(const struct step *step, const char *from)
{
    const char *path = arena_format(step->arena, "%s.%d.json", step_get(step, STEP_PREFIX), getpid());
    if (capture_copy(from, path))
        step_tell(step, STEP_TRACE, path);
    else
        step_tell(step, STEP_NOTE,
                  arena_format(step->arena, "cannot save the trace in '%s': %s",
                               path_parent(step->arena, path), strerror(errno)));
}

static void save_captures(void)
{
    const struct step *step = &captures.step;
    if (captures.owner != getpid())
        return;
    if (has_contents(captures.paths[CAPTURE_TRACE]))
        save_trace(step, captures.paths[CAPTURE_TRACE]);
    const char *depfile = captures.paths[CAPTURE_DEPFILE];
    if (has_contents(depfile) && capture_copy(depfile, capture_depfile_path(step)))
        step_tell(step, STEP_DEPFILE, capture_depfile_path(step));
}

const char *capture_open(const struct step *step, enum capture_kind kind)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || limit.rlim_cur != RLIM_INFINITY) {
        step_tell(step, STEP_NOTE, "a trace could exceed the limit on file sizes; lift it with 'ulimit -f'");
        return NULL;
    }
    /* The front ends that a driver starts inherit it. */
    const int fd = descriptor_raise(memfd_create("buildtally-capture", 0), F_DUPFD);
    if (fd < 0 || (!captures.owner && atexit(save_captures) != 0)) {
        step_tell(
            step, STEP_NOTE,
            arena_format(step->arena, "cannot make a file in memory for the trace: %s", strerror(errno)));
        return NULL;
    }
    captures.step = *step;
    captures.owner = getpid();
    return captures.paths[kind] = arena_format(step->arena, "/proc/self/fd/%d", fd);
}
