#include "commands/client_stream.h"

#include "buildtally/reply.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

enum { CANCEL_CHECK_MS = 100, SEND_BUFFER_BYTES = 1 << 20 };

struct client_stream {
    int socket;
    const atomic_bool *cancelled;
};

struct client_stream *client_stream_create(int socket, const atomic_bool *cancelled)
{
    const int own = fcntl(socket, F_DUPFD_CLOEXEC, 0);
    if (own < 0)
        return NULL;
    /* With more room the two ends wait less for each other. The system may grant less. */
    (void)setsockopt(own, SOL_SOCKET, SO_SNDBUF, &(int){SEND_BUFFER_BYTES}, sizeof(int));
    struct client_stream *stream = memory_zeroed(1, sizeof *stream);
    *stream = (struct client_stream){own, cancelled};
    return stream;
}

void client_stream_destroy(struct client_stream *stream)
{
    if (stream)
        (void)close(stream->socket);
    free(stream);
}

static bool send_all(const struct client_stream *stream, const char *bytes, size_t length)
{
    while (length && !*stream->cancelled) {
        const ssize_t sent = send(stream->socket, bytes, length, MSG_NOSIGNAL);
        if (sent >= 0) {
            bytes += sent;
            length -= (size_t)sent;
        } else if (errno == EAGAIN) {
            (void)poll(&(struct pollfd){.fd = stream->socket, .events = POLLOUT}, 1, CANCEL_CHECK_MS);
        } else if (errno != EINTR) {
            return false;
        }
    }
    errno = length ? ECANCELED : errno;
    return !length;
}

static ssize_t write_message(void *cookie, const char *bytes, size_t length)
{
    struct buffer line = {0};
    reply_encode_data(length, &line);
    const bool ok = send_all(cookie, line.items, line.count) && send_all(cookie, bytes, length);
    free(line.items);
    return ok ? (ssize_t)length : 0;
}

FILE *client_stream_open(struct client_stream *stream)
{
    FILE *file = memory_checked(fopencookie(stream, "w", (cookie_io_functions_t){.write = write_message}));
    (void)setvbuf(file, NULL, _IONBF, 0);
    return file;
}
