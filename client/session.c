#include "session.h"

#include "buildtally/home.h"
#include "draw/progress.h"
#include "launch.h"

#include <errno.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { ATTEMPTS = 4, FIRST_READ_BYTES = 256, READ_BYTES = 256 << 10, STOP_TIMEOUT_SECONDS = 60 };

struct session {
    struct arena arena;
    struct home home;
    int fd;
    bool lost;             /* The daemon closed the connection. */
    bool answered;         /* It may hold state for this connection, which another daemon would lack. */
    struct output *output; /* For streamed output, or NULL. */
};

static void disconnect(struct session *session)
{
    if (session->fd >= 0)
        (void)close(session->fd);
    session->fd = -1;
    session->lost = false;
}

/* Fails with ERROR_MISSING when no daemon listens. */
static bool connect_to_daemon(struct session *session, struct error *err)
{
    disconnect(session);
    session->fd = home_connect(&session->home);
    if (session->fd < 0) {
        const bool is_stale = errno == ECONNREFUSED;
        error_system(err, "cannot connect to '%s'", session->home.address);
        err->code = is_stale ? ERROR_MISSING : err->code;
        return false;
    }
    if (home_trusts(session->fd))
        return true;
    error_set(err, ERROR_SYSTEM, "the daemon at '%s' runs as another user", session->home.address);
    return error_hint(err, "set BUILDTALLY_HOME to a directory of your own");
}

static bool connect_or_launch(struct session *session, struct error *err)
{
    for (int attempt = 1; !connect_to_daemon(session, err); attempt++)
        if (err->code != ERROR_MISSING || attempt == ATTEMPTS || !launch_daemon(err) ||
            !home_find(&session->home, &session->arena, err)) /* The daemon may have moved it. */
            return false;
    return true;
}

static struct session *create(struct error *err)
{
    struct session *session = memory_zeroed(1, sizeof *session);
    session->fd = -1;
    if (home_find(&session->home, &session->arena, err))
        return session;
    session_close(session);
    return NULL;
}

struct session *session_open(struct error *err)
{
    struct session *session = create(err);
    if (session && connect_or_launch(session, err))
        return session;
    session_close(session);
    return NULL;
}

void session_close(struct session *session)
{
    if (!session)
        return;
    disconnect(session);
    arena_release(&session->arena);
    free(session);
}

int session_descriptor(const struct session *session)
{
    return session->fd;
}

static bool lose(struct session *session, struct error *err)
{
    session->lost = true;
    error_set(err, ERROR_SYSTEM, "the daemon closed the connection without an answer");
    return error_hint(err, "its log is '%s'", session->home.log);
}

static bool send_request(struct session *session, const struct request *request, struct error *err)
{
    struct buffer line = {0};
    request_encode(request, &line);
    bool ok = true;
    for (size_t done = 0; ok && done < line.count;) {
        const ssize_t sent =
            TEMP_FAILURE_RETRY(send(session->fd, line.items + done, line.count - done, MSG_NOSIGNAL));
        ok = sent > 0;
        done += (size_t)sent;
    }
    free(line.items);
    return ok || lose(session, err);
}

/* Reads no further than the end of the line, so that poll() still reports the next one. */
static bool read_line(int fd, struct buffer *line)
{
    for (const char *end = NULL; !end;) {
        /* The line before a piece of a stream is short, and to peek at the piece too would copy it twice. */
        const size_t room = line->count ? READ_BYTES : FIRST_READ_BYTES;
        VECTOR_RESERVE(line, line->count + room);
        char *fresh = line->items + line->count;
        const ssize_t waiting = TEMP_FAILURE_RETRY(recv(fd, fresh, room, MSG_PEEK));
        if (waiting <= 0)
            return false;
        end = memchr(fresh, '\n', (size_t)waiting);
        const ssize_t wanted = end ? end + 1 - fresh : waiting;
        if (TEMP_FAILURE_RETRY(recv(fd, fresh, (size_t)wanted, MSG_WAITALL)) != wanted)
            return false;
        line->count += (size_t)wanted;
    }
    return true;
}

void session_stream_to(struct session *session, struct output *output)
{
    session->output = output;
}

static bool pass_on(struct session *session, size_t length, struct buffer *piece, struct error *err)
{
    session->answered = true; /* Another daemon would send the same rows again. */
    VECTOR_RESERVE(piece, READ_BYTES);
    while (length) {
        const ssize_t got = TEMP_FAILURE_RETRY(
            recv(session->fd, piece->items, length < READ_BYTES ? length : READ_BYTES, MSG_WAITALL));
        if (got <= 0)
            return lose(session, err);
        if (!output_write(session->output, (struct slice){piece->items, (size_t)got}, err))
            return false;
        length -= (size_t)got;
    }
    return true;
}

bool session_read(struct session *session, enum message_kind *kind, struct reply *reply,
                  struct progress *progress, struct error *err)
{
    struct buffer line = {0};
    bool ok = read_line(session->fd, &line) || lose(session, err);
    for (size_t length = 0; ok && session->output && reply_decode_data(buffer_text(&line), &length);) {
        line.count = 0;
        ok = pass_on(session, length, &line, err) && (read_line(session->fd, &line) || lose(session, err));
    }
    ok = ok && reply_decode(buffer_text(&line), kind, reply, progress, err);
    free(line.items);
    return ok;
}

static bool exchange(struct session *session, const struct request *request, struct reply *reply,
                     struct error *err)
{
    struct canvas canvas = {0};
    enum message_kind kind = MESSAGE_PROGRESS;
    bool ok = send_request(session, request, err);
    while (ok && kind == MESSAGE_PROGRESS) {
        struct progress progress = {0};
        ok = session_read(session, &kind, reply, &progress, err);
        if (ok && kind == MESSAGE_PROGRESS && request->wants_progress) {
            canvas = canvas_of(stderr);
            progress_draw(&canvas, "reading traces", progress);
        }
    }
    if (canvas.stream)
        progress_erase(&canvas);
    return ok;
}

/* Readable once the daemon has exited; -1 where its process cannot be seen, as from a container. */
static int open_process(const struct session *session)
{
    struct ucred peer = {0};
    socklen_t size = sizeof peer;
    if (getsockopt(session->fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0)
        return -1;
    return (int)syscall(SYS_pidfd_open, peer.pid, 0);
}

static bool await_exit(const struct session *session, int process, struct error *err)
{
    (void)shutdown(session->fd, SHUT_WR);
    struct pollfd ending = {.fd = process >= 0 ? process : session->fd, .events = POLLIN};
    if (TEMP_FAILURE_RETRY(poll(&ending, 1, STOP_TIMEOUT_SECONDS * 1000)) > 0)
        return true;
    error_set(err, ERROR_SYSTEM, "the daemon still runs %d seconds after it was told to stop",
              STOP_TIMEOUT_SECONDS);
    return error_hint(err, "its log is '%s'", session->home.log);
}

static bool stop(struct session *session, const struct request *request, struct reply *reply,
                 struct error *err)
{
    if (!connect_to_daemon(session, err)) {
        reply_say(reply, BLOCK_NOTE, "no daemon is running");
        return err->code == ERROR_MISSING;
    }
    /* Opened first, because the pid may be reused once the daemon has exited. */
    const int process = open_process(session);
    const bool ok =
        (exchange(session, request, reply, err) || session->lost) && await_exit(session, process, err);
    if (process >= 0)
        (void)close(process);
    return ok;
}

bool session_stop_daemon(const struct request *request, struct reply *reply, struct error *err)
{
    struct session *session = create(err);
    const bool ok = session && stop(session, request, reply, err);
    session_close(session);
    return ok;
}

static bool stop_outdated(struct session *session, struct error *err)
{
    const struct request request = {.command = COMMAND_STOP, .cwd = "/"};
    struct reply reply = {0};
    const bool ok = stop(session, &request, &reply, err);
    reply_release(&reply);
    return ok || error_wrap(err, "cannot replace the older daemon");
}

bool session_ask(struct session *session, const struct request *request, struct reply *reply,
                 struct error *err)
{
    for (int attempt = 1; !exchange(session, request, reply, err); attempt++) {
        const bool is_outdated = err->code == ERROR_OUTDATED;
        if (is_outdated)
            error_hint(err, "install buildtallyd %s beside buildtally", BUILDTALLY_VERSION);
        if (session->answered || attempt == ATTEMPTS || !(session->lost || is_outdated))
            return false;
        if ((is_outdated && !stop_outdated(session, err)) || !connect_or_launch(session, err))
            return false;
    }
    session->answered = true;
    return true;
}
