#include "os/process.h"

#include "buildtally/file.h"
#include "buildtally/format.h"
#include "buildtally/spawn.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <unistd.h>

enum { TIME_LIMIT_US = 60 * SECOND_US, PIECE_BYTES = 64 << 10, MESSAGE_BYTES = 512 };

/* Its stdin and stderr are files in memory, so that only one pipe needs serving and nothing can deadlock. */
struct child {
    const char *name;
    pid_t pid;
    int streams[3]; /* The child's own, by their numbers. */
    int output;     /* Our end of its stdout. */
    int64_t deadline_us;
};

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

static bool start(struct child *child, const char *const *argv, struct environment environment,
                  struct error *err)
{
    struct arena arena = {0};
    struct strings words = {0};
    VECTOR_PUSH(&words, environment_find_program(environment, child->name, &arena));
    for (size_t i = 1; argv[i - 1]; i++)
        VECTOR_PUSH(&words, argv[i]);
    const int *streams = child->streams;
    const struct child_spec spec = {words.items,
                                    {streams[0], streams[1], streams[2]},
                                    .directory = "/",
                                    .environment = (char *const *)environment.variables,
                                    .stands_apart = true};
    const bool ok = words.items[0]
                        ? spawn(&spec, &child->pid) || error_system(err, "cannot run '%s'", words.items[0])
                        : error_set(err, ERROR_SYSTEM, "cannot run '%s': it is not on PATH", child->name);
    close_stream(&child->streams[STDOUT_FILENO]);
    free((void *)words.items);
    arena_release(&arena);
    return ok;
}

static bool fail_timeout(const struct child *child, struct error *err)
{
    return error_set(err, ERROR_SYSTEM, "'%s' did not finish within a minute", child->name);
}

static bool drain(const struct child *child, process_sink sink, void *context, struct error *err)
{
    char piece[PIECE_BYTES];
    for (;;) {
        struct pollfd output = {.fd = child->output, .events = POLLIN};
        const int64_t left_ms = (child->deadline_us - clock_steady_us()) / 1000;
        const int ready = left_ms > 0 ? poll(&output, 1, (int)left_ms) : 0;
        if (ready == 0)
            return fail_timeout(child, err);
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
static bool await_exit(struct child *child, struct child_exit *end, struct error *err)
{
    for (int pause_ms = 0; clock_steady_us() < child->deadline_us; pause_ms++) {
        const enum child_state state = child_poll(&child->pid, end);
        if (state != CHILD_RUNNING)
            return state == CHILD_ENDED || error_system(err, "cannot wait for '%s'", child->name);
        (void)poll(NULL, 0, pause_ms);
    }
    return fail_timeout(child, err);
}

static bool check_status(const struct child *child, struct child_exit end, int worst_status,
                         struct error *err)
{
    if (end.signal)
        return error_set(err, ERROR_SYSTEM, "'%s' was ended by signal %d", child->name, end.signal);
    if (end.status <= worst_status)
        return true;
    char message[MESSAGE_BYTES] = {0};
    if (pread(child->streams[STDERR_FILENO], message, sizeof message - 1, 0) <= 0)
        return error_set(err, ERROR_SYSTEM, "'%s' failed with status %d", child->name, end.status);
    return error_set(err, ERROR_SYSTEM, "'%s' failed: %.*s", child->name, (int)strcspn(message, "\r\n"),
                     message);
}

static void release_child(struct child *child)
{
    child_kill_group(child->pid);
    close_stream(&child->output);
    for (size_t i = 0; i < COUNT_OF(child->streams); i++)
        close_stream(&child->streams[i]);
}

bool process_stream(const char *const *argv, struct environment environment, struct slice input,
                    int worst_status, process_sink sink, void *context, struct error *err)
{
    struct child child = {argv[0], 0, {-1, -1, -1}, -1, clock_steady_us() + TIME_LIMIT_US};
    struct child_exit end = {0};
    const bool started = open_streams(&child, input) ? start(&child, argv, environment, err)
                                                     : error_system(err, "cannot run '%s'", child.name);
    const bool ok = started && drain(&child, sink, context, err) && await_exit(&child, &end, err) &&
                    check_status(&child, end, worst_status, err);
    release_child(&child);
    return ok;
}

void process_append(void *buffer, struct slice piece)
{
    buffer_add(buffer, piece.bytes, piece.length);
}

bool process_capture(const char *const *argv, struct environment environment, struct buffer *output,
                     struct error *err)
{
    return process_stream(argv, environment, slice_of(""), 0, process_append, output, err);
}
