#include "server/connection.h"

#include "base/log.h"
#include "buildtally/home.h"

#include <assert.h>
#include <poll.h>
#include <unistd.h>

enum { READ_BYTES = 4096 };

enum connection_phase {
    CONNECTION_READING,
    CONNECTION_WAITING, /* For its job's result. */
    CONNECTION_WRITING,
};

struct connection {
    struct connections *all;
    uv_pipe_t pipe;
    uv_write_t write;
    enum connection_phase phase;
    bool is_at_end_of_input, is_closing, is_closed;
    struct buffer input;
    size_t searched;            /* How much of the input is known to hold no newline. */
    struct strings temp_files;  /* Those that its replies named. They are deleted with the connection. */
    struct job *job;            /* For the latest request; NULL before the first. */
    struct directory *open_run; /* Set from one `run` request to the next. */
};

static void take_next_request(struct connection *connection);

static void destroy(struct connection *connection)
{
    assert(connection->is_closed && connection->phase != CONNECTION_WAITING);
    struct connections *all = connection->all;
    for (size_t i = 0; i < all->open.count; i++)
        if (all->open.items[i] == connection)
            all->open.items[i] = all->open.items[--all->open.count];
    dispatch_release(connection->job);
    if (connection->open_run)
        directory_abandon_run(connection->open_run);
    for (size_t i = 0; i < connection->temp_files.count; i++) {
        (void)unlink(connection->temp_files.items[i]);
        free((char *)connection->temp_files.items[i]);
    }
    free(connection->temp_files.items);
    free(connection->input.items);
    free(connection);
}

static void on_closed(uv_handle_t *handle)
{
    struct connection *connection = handle->data;
    connection->is_closed = true;
    if (connection->phase != CONNECTION_WAITING)
        destroy(connection);
}

static void close_connection(struct connection *connection)
{
    if (connection->is_closing)
        return;
    connection->is_closing = true;
    uv_close((uv_handle_t *)&connection->pipe, on_closed);
    if (connection->job)
        dispatch_cancel(connection->job);
}

static void on_written(uv_write_t *write, int status)
{
    struct connection *connection = write->handle->data;
    struct job *job = connection->job;
    const bool has_succeeded = job->err.code == ERROR_NONE;
    job_clear_result(job);
    /* `stop` takes effect even if its client did not wait for the reply. */
    if (has_succeeded && job_is(job, COMMAND_STOP))
        connection->all->on_stop_request(connection->all->context);
    if (status < 0 || connection->is_closing) {
        close_connection(connection);
    } else if (has_succeeded && dispatch_subscribe(job)) {
        connection->phase = CONNECTION_WAITING;
    } else {
        connection->phase = CONNECTION_READING;
        take_next_request(connection);
    }
}

static void on_job_done(struct job *job)
{
    struct connection *connection = job->owner;
    assert(connection->phase == CONNECTION_WAITING && connection->job == job);
    connection->phase = CONNECTION_WRITING;
    if (job->reply.file)
        VECTOR_PUSH(&connection->temp_files, memory_checked(strdup(job->reply.file)));
    if (job_is(job, COMMAND_RUN) && job->directories.count)
        connection->open_run = connection->open_run || job->err.code ? NULL : job->directories.items[0];
    if (connection->is_closed) {
        destroy(connection);
    } else if (!connection->is_closing) {
        const struct slice line = job_encode_result(job);
        const uv_buf_t piece = {(char *)line.bytes, line.length};
        if (uv_write(&connection->write, (uv_stream_t *)&connection->pipe, &piece, 1, on_written) != 0)
            close_connection(connection);
    }
}

static void on_job_progress(struct job *job, struct progress progress)
{
    struct connection *connection = job->owner;
    if (!job->request.wants_progress || connection->is_closing)
        return;
    struct buffer line = {0};
    reply_encode_progress(progress, &line);
    /* A socket takes so short a line whole or not at all, and a lost progress line does no harm. */
    (void)uv_try_write((uv_stream_t *)&connection->pipe, &(uv_buf_t){line.items, line.count}, 1);
    free(line.items);
}

static void start_job(struct connection *connection, struct job *job)
{
    assert(connection->phase == CONNECTION_READING);
    dispatch_release(connection->job);
    connection->job = job;
    connection->phase = CONNECTION_WAITING;
    job->owner = connection;
    job->on_progress = on_job_progress;
    job->on_done = on_job_done;
    job->open_run = connection->open_run;
    int fd = -1;
    if (job->request.wants_stream && uv_fileno((uv_handle_t *)&connection->pipe, &fd) == 0)
        job->stream = client_stream_create(fd, &job->is_cancelled);
    dispatch_start(connection->all->dispatcher, job);
}

static void take_next_request(struct connection *connection)
{
    struct buffer *input = &connection->input;
    char *text = buffer_text(input);
    char *newline = memchr(text + connection->searched, '\n', input->count - connection->searched);
    connection->searched = newline ? 0 : input->count;
    if (connection->is_closing || (!newline && !connection->is_at_end_of_input))
        return;
    if (!input->count) {
        close_connection(connection);
        return;
    }
    const size_t length = newline ? (size_t)(newline - text) + 1 : input->count;
    if (newline)
        *newline = '\0';
    struct job *job = job_create(text);
    memmove(text, text + length, input->count -= length);
    connection->searched = 0;
    start_job(connection, job);
}

static void on_allocate(uv_handle_t *handle, size_t suggested, uv_buf_t *room)
{
    (void)suggested;
    struct buffer *input = &((struct connection *)handle->data)->input;
    VECTOR_RESERVE(input, input->count + READ_BYTES);
    *room = (uv_buf_t){input->items + input->count, input->capacity - input->count};
}

/* The end of input does not tell: socat shuts down only its sending side, and still waits for the answer. */
static bool has_peer_closed(struct connection *connection)
{
    struct pollfd peer = {0};
    return uv_fileno((uv_handle_t *)&connection->pipe, &peer.fd) != 0 || poll(&peer, 1, 0) != 0;
}

static void refuse_oversized_request(struct connection *connection)
{
    uv_read_stop((uv_stream_t *)&connection->pipe);
    connection->input.count = connection->searched = 0;
    connection->is_at_end_of_input = true;
    if (connection->phase != CONNECTION_READING)
        return;
    struct job *job = memory_zeroed(1, sizeof *job);
    error_set(&job->err, ERROR_USAGE, "the request is larger than the limit of %d MiB",
              REQUEST_MAX_BYTES >> 20);
    start_job(connection, job);
}

static void on_read(uv_stream_t *stream, ssize_t length, const uv_buf_t *room)
{
    (void)room;
    struct connection *connection = stream->data;
    if (length < 0 && (length != UV_EOF || has_peer_closed(connection))) {
        close_connection(connection);
        return;
    }
    connection->is_at_end_of_input = length < 0;
    connection->input.count += length > 0 ? (size_t)length : 0;
    if (connection->input.count > REQUEST_MAX_BYTES)
        refuse_oversized_request(connection);
    else if (connection->phase == CONNECTION_READING)
        take_next_request(connection);
}

void connections_accept(struct connections *connections, uv_stream_t *listener)
{
    struct connection *connection = memory_zeroed(1, sizeof *connection);
    connection->all = connections;
    connection->pipe.data = connection;
    VECTOR_PUSH(&connections->open, connection);
    (void)uv_pipe_init(listener->loop, &connection->pipe, false); /* It only fills in the struct. */
    uv_stream_t *stream = (uv_stream_t *)&connection->pipe;
    int fd = -1;
    const bool is_accepted = uv_accept(listener, stream) == 0 && uv_fileno((uv_handle_t *)stream, &fd) == 0;
    const bool is_trusted = is_accepted && home_trusts(fd);
    if (is_accepted && !is_trusted)
        log_line("refused a client of another user");
    if (!is_trusted || uv_read_start(stream, on_allocate, on_read) != 0)
        close_connection(connection);
}

void connections_close(struct connections *connections)
{
    for (size_t i = 0; i < connections->open.count; i++)
        close_connection(connections->open.items[i]);
}
