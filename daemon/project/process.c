/* Children are made by posix_spawn(), which unlike fork() costs the same however large the daemon is. */
#include "project/process.h"

#include "buildtally/file.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>
#include <uv.h>

enum { TIME_LIMIT_MS = 60000, PIECE_BYTES = 64 << 10, COMPLAINT_BYTES = 512 };

/* Its stdin and stderr are files in memory, so that only one pipe needs serving and nothing can deadlock. */
struct child {
    const char *name;
    pid_t pid;
    int streams[3]; /* The child's own, by their numbers. */
    int output;     /* Our end of its stdout. */
    int64_t deadline_ms;
};

static int64_t now_ms(void)
{
    return (int64_t)(uv_hrtime() / 1000000);
}

static void close_stream(int *fd)
{
    if (*fd >= 0)
        (void)close(*fd);
    *fd = -1;
}

static bool open_streams(struct child *child, struct slice input)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return false;
    child->output = ends[0];
    child->streams[STDOUT_FILENO] = ends[1];
    child->streams[STDERR_FILENO] = memfd_create("stderr", MFD_CLOEXEC);
    const int in = child->streams[STDIN_FILENO] = memfd_create("stdin", MFD_CLOEXEC);
    return in >= 0 && child->streams[STDERR_FILENO] >= 0 && file_write_all(in, input.bytes, input.length) &&
           lseek(in, 0, SEEK_SET) == 0;
}

/* An inherited GIT_DIR or the like would override the working directory. */
static char **filtered_environment(void)
{
    VECTOR(char *) kept = {0};
    for (char **variable = environ; *variable; variable++)
        if (!text_starts(*variable, "GIT_"))
            VECTOR_PUSH(&kept, *variable);
    VECTOR_PUSH(&kept, NULL);
    return kept.items;
}

/* The child gets default signals, and a process group by which it can be stopped with all it started. */
static bool describe_attributes(posix_spawnattr_t *attributes)
{
    sigset_t none;
    sigset_t all;
    return !sigemptyset(&none) && !sigfillset(&all) && !posix_spawnattr_setsigmask(attributes, &none) &&
           !posix_spawnattr_setsigdefault(attributes, &all) &&
           !posix_spawnattr_setflags(attributes,
                                     POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETPGROUP);
}

static bool describe_actions(posix_spawn_file_actions_t *actions, const struct child *child,
                             const char *directory)
{
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (posix_spawn_file_actions_adddup2(actions, child->streams[stream], stream) != 0)
            return false;
    return !directory || posix_spawn_file_actions_addchdir_np(actions, directory) == 0;
}

static bool spawn(struct child *child, const char *const *argv, const char *directory)
{
    posix_spawnattr_t attributes = {0};
    posix_spawn_file_actions_t actions = {0};
    char **environment = filtered_environment();
    int failure = ENOMEM;
    if (!posix_spawnattr_init(&attributes) && !posix_spawn_file_actions_init(&actions) &&
        describe_attributes(&attributes) && describe_actions(&actions, child, directory))
        failure = posix_spawnp(&child->pid, argv[0], &actions, &attributes, (char *const *)argv, environment);
    (void)posix_spawn_file_actions_destroy(&actions);
    (void)posix_spawnattr_destroy(&attributes);
    free((void *)environment);
    close_stream(&child->streams[STDOUT_FILENO]);
    errno = failure;
    return !failure;
}

static bool fail_late(const struct child *child, struct error *err)
{
    return error_set(err, ERROR_SYSTEM, "'%s' did not finish within a minute", child->name);
}

static bool drain(const struct child *child, process_sink sink, void *context, struct error *err)
{
    char piece[PIECE_BYTES];
    for (;;) {
        struct pollfd output = {.fd = child->output, .events = POLLIN};
        const int64_t left_ms = child->deadline_ms - now_ms();
        const int ready = left_ms > 0 ? poll(&output, 1, (int)left_ms) : 0;
        if (ready == 0)
            return fail_late(child, err);
        const ssize_t got = ready < 0 ? -1 : read(child->output, piece, sizeof piece);
        if (got == 0)
            return true;
        if (got > 0)
            sink(context, (struct slice){piece, (size_t)got});
        else if (errno != EINTR)
            return error_system(err, "cannot read the output of '%s'", child->name);
    }
}

/* A child that has closed its output is nearly always about to exit, but waitpid() has no time limit. */
static bool await_exit(struct child *child, int *status, struct error *err)
{
    for (int pause_ms = 0; now_ms() < child->deadline_ms; pause_ms++) {
        const pid_t ended = waitpid(child->pid, status, WNOHANG);
        if (ended != 0) {
            child->pid = 0;
            return ended > 0 || error_system(err, "cannot wait for '%s'", child->name);
        }
        (void)poll(NULL, 0, pause_ms);
    }
    return fail_late(child, err);
}

static bool check_status(const struct child *child, int status, int worst_status, struct error *err)
{
    if (!WIFEXITED(status))
        return error_set(err, ERROR_SYSTEM, "'%s' was ended by signal %d", child->name, WTERMSIG(status));
    if (WEXITSTATUS(status) <= worst_status)
        return true;
    char complaint[COMPLAINT_BYTES] = {0};
    if (pread(child->streams[STDERR_FILENO], complaint, sizeof complaint - 1, 0) <= 0)
        return error_set(err, ERROR_SYSTEM, "'%s' failed with status %d", child->name, WEXITSTATUS(status));
    return error_set(err, ERROR_SYSTEM, "'%s' failed: %.*s", child->name, (int)strcspn(complaint, "\r\n"),
                     complaint);
}

static void release_child(struct child *child)
{
    if (child->pid > 0) {
        (void)kill(-child->pid, SIGKILL);
        (void)TEMP_FAILURE_RETRY(waitpid(child->pid, NULL, 0));
    }
    close_stream(&child->output);
    for (size_t i = 0; i < COUNT_OF(child->streams); i++)
        close_stream(&child->streams[i]);
}

bool process_stream(const char *const *argv, const char *directory, struct slice input, int worst_status,
                    process_sink sink, void *context, struct error *err)
{
    struct child child = {argv[0], 0, {-1, -1, -1}, -1, now_ms() + TIME_LIMIT_MS};
    int status = 0;
    const bool started = (open_streams(&child, input) && spawn(&child, argv, directory)) ||
                         error_system(err, "cannot run '%s'", child.name);
    const bool ok = started && drain(&child, sink, context, err) && await_exit(&child, &status, err) &&
                    check_status(&child, status, worst_status, err);
    release_child(&child);
    return ok;
}

static void append_piece(void *context, struct slice piece)
{
    buffer_add(context, piece.bytes, piece.length);
}

bool process_capture(const char *const *argv, const char *directory, struct buffer *output, struct error *err)
{
    return process_stream(argv, directory, slice_of(""), 0, append_piece, output, err);
}
