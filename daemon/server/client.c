#include "server/client.h"

#include "base/log.h"
#include "server/dispatch.h"

#include <poll.h>
#include <unistd.h>

enum { READ_BYTES = 4096 };

static void take_next_request(struct client *client);

static void clear_answer(struct client *client)
{
    reply_release(&client->reply);
    free(client->output.items);
    client->output = (struct buffer){0};
    client->synced.count = 0;
    client->err = (struct error){0};
    client->is_answered = false;
}

static void destroy(struct client *client)
{
    struct server *server = client->server;
    for (size_t i = 0; i < server->clients.count; i++)
        if (server->clients.items[i] == client)
            server->clients.items[i] = server->clients.items[--server->clients.count];
    dispatch_forget(client);
    for (size_t i = 0; i < client->files.count; i++) {
        (void)unlink(client->files.items[i]);
        free((char *)client->files.items[i]);
    }
    clear_answer(client);
    free(client->files.items);
    free(client->input.items);
    free(client->directories.items);
    free(client->synced.items);
    arena_release(&client->arena);
    free(client);
}

static void on_closed(uv_handle_t *handle)
{
    struct client *client = handle->data;
    client->is_closed = true;
    if (client->phase != CLIENT_BUSY)
        destroy(client);
}

void client_close(struct client *client)
{
    if (!atomic_exchange(&client->is_gone, true))
        uv_close((uv_handle_t *)&client->pipe, on_closed);
}

static void on_written(uv_write_t *write, int status)
{
    struct client *client = write->handle->data;
    const bool has_failed = client->err.code != ERROR_NONE;
    clear_answer(client);
    /* `stop` takes effect even if its client did not wait for the reply. */
    const bool is_subscribed = !has_failed && dispatch_after_reply(client);
    if (status < 0 || client->is_gone) {
        client_close(client);
    } else if (is_subscribed) {
        client->phase = CLIENT_SUBSCRIBED;
    } else {
        client->phase = CLIENT_READING;
        take_next_request(client);
    }
}

void client_respond(struct client *client)
{
    if (client->reply.file)
        VECTOR_PUSH(&client->files, memory_checked(strdup(client->reply.file)));
    client->phase = CLIENT_WRITING;
    if (client->is_closed)
        destroy(client);
    else if (!client->is_gone) {
        if (client->err.code) {
            client->output.count = 0;
            reply_encode_error(&client->err, &client->output);
        } else if (!client->output.count) {
            reply_encode(&client->reply, &client->output);
        }
        const uv_buf_t piece = {client->output.items, client->output.count};
        if (uv_write(&client->write, (uv_stream_t *)&client->pipe, &piece, 1, on_written) != 0)
            client_close(client);
    }
}

void client_send_progress(struct client *client, struct progress progress)
{
    if (!client->request.wants_progress || client->is_gone)
        return;
    struct buffer line = {0};
    reply_encode_progress(progress, &line);
    /* A socket takes so short a line whole or not at all, and one that is skipped is not missed. */
    (void)uv_try_write((uv_stream_t *)&client->pipe, &(uv_buf_t){line.items, line.count}, 1);
    free(line.items);
}

static void take_next_request(struct client *client)
{
    struct buffer *input = &client->input;
    char *text = buffer_text(input);
    char *newline = memchr(text + client->searched, '\n', input->count - client->searched);
    client->searched = newline ? 0 : input->count;
    if (client->phase != CLIENT_READING || client->is_gone || (!newline && !client->has_hung_up))
        return;
    if (!input->count) {
        client_close(client);
        return;
    }
    const size_t length = newline ? (size_t)(newline - text) + 1 : input->count;
    if (newline)
        *newline = '\0';
    arena_release(&client->arena);
    const bool is_valid = request_decode(&client->request, text, &client->arena, &client->err);
    memmove(text, text + length, input->count -= length);
    client->searched = 0;
    client->phase = CLIENT_BUSY;
    if (is_valid)
        dispatch(client);
    else
        client_respond(client);
}

static void on_allocate(uv_handle_t *handle, size_t suggested, uv_buf_t *room)
{
    (void)suggested;
    struct buffer *input = &((struct client *)handle->data)->input;
    VECTOR_RESERVE(input, input->count + READ_BYTES);
    *room = (uv_buf_t){input->items + input->count, input->capacity - input->count};
}

/* socat shuts down only its sending side, and still waits for the answer. */
static bool has_left(struct client *client)
{
    struct pollfd peer = {0};
    return uv_fileno((uv_handle_t *)&client->pipe, &peer.fd) != 0 || poll(&peer, 1, 0) != 0;
}

static void refuse_flood(struct client *client)
{
    uv_read_stop((uv_stream_t *)&client->pipe);
    client->input.count = client->searched = 0;
    client->has_hung_up = true;
    if (client->phase == CLIENT_READING) {
        error_set(&client->err, ERROR_USAGE, "the request is larger than the limit of %d MiB",
                  REQUEST_MAX_BYTES >> 20);
        client_respond(client);
    }
}

static void on_read(uv_stream_t *stream, ssize_t length, const uv_buf_t *room)
{
    (void)room;
    struct client *client = stream->data;
    if (length < 0 && (length != UV_EOF || has_left(client))) {
        client_close(client);
        return;
    }
    client->has_hung_up = length < 0;
    client->input.count += length > 0 ? (size_t)length : 0;
    if (client->input.count > REQUEST_MAX_BYTES)
        refuse_flood(client);
    else if (client->phase == CLIENT_READING)
        take_next_request(client);
}

void client_accept(struct server *server)
{
    struct client *client = memory_zeroed(1, sizeof *client);
    client->server = server;
    client->pipe.data = client->work.data = client;
    VECTOR_PUSH(&server->clients, client);
    (void)uv_pipe_init(&server->loop, &client->pipe, false); /* It only fills in the struct. */
    uv_stream_t *stream = (uv_stream_t *)&client->pipe;
    int fd = -1;
    const bool is_accepted = uv_accept((uv_stream_t *)&server->listener, stream) == 0 &&
                             uv_fileno((uv_handle_t *)stream, &fd) == 0;
    if (is_accepted && !home_trusts(fd))
        log_line("refused a client of another user");
    if (!is_accepted || !home_trusts(fd) || uv_read_start(stream, on_allocate, on_read) != 0)
        client_close(client);
}
