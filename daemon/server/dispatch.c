#include "server/dispatch.h"

#include "buildtally/format.h"
#include "server/watches.h"

#include <malloc.h>

/* Well under the size of the thread pool, so that queries which never end cannot take it all. */
enum { MOST_RUNNING_SQL = 8 };
enum { LONG_QUERY_US = 50000 };

void dispatch_answer(struct client *client, struct ingest *ingest)
{
    struct query query = {.request = &client->request,
                          .reply = &client->reply,
                          .arena = &client->reply.arena,
                          .err = &client->err,
                          .cancelled = &client->is_gone,
                          .temp_directory = client->server->temp_directory,
                          .directories = client->synced.items,
                          .directory_count = client->synced.count,
                          .ingest = ingest,
                          .ends_run = client->running_in != NULL};
    client->is_answered = true;
    if (query_answer(&query)) {
        client->err.code = ERROR_NONE;
        reply_encode(&client->reply, &client->output);
    }
}

static void work(uv_work_t *request)
{
    const int64_t began_us = clock_steady_us();
    dispatch_answer(request->data, NULL);
    /* What a long query freed would stay with this thread's heap, on top of what the next one takes
     * elsewhere. */
    if (clock_steady_us() - began_us > LONG_QUERY_US)
        (void)malloc_trim(0);
}

static void respond(struct client *client)
{
    const bool used_database = client->is_answered && client->directories.count &&
                               (commands[client->request.command].flags & COMMAND_SYNC);
    struct directory *directory = used_database ? client->directories.items[0] : NULL;
    if (directory && directory_edition(directory) != client->edition) {
        /* It may have read the new one before that was filled. */
        error_set(&client->err, ERROR_DATABASE, "the database was replaced while the query ran");
        error_hint(&client->err, "ask once more");
    } else if (directory && client->err.code == ERROR_DAMAGED_DATABASE) {
        directory_report_damage(directory, client->edition);
        error_hint(&client->err, "it is being set aside, and the traces read again: ask once more");
    }
    client_respond(client);
}

static void start_work(struct client *client);

static void on_worked(uv_work_t *request, int status)
{
    (void)status;
    struct client *client = request->data;
    struct server *server = client->server;
    if (client->request.command == COMMAND_SQL) {
        server->running_sql--;
        if (server->waiting_sql.count) {
            struct client *next = server->waiting_sql.items[0];
            memmove(server->waiting_sql.items, server->waiting_sql.items + 1,
                    --server->waiting_sql.count * sizeof(struct client *));
            start_work(next);
        }
    }
    respond(client);
}

static void start_work(struct client *client)
{
    struct server *server = client->server;
    if (client->request.command == COMMAND_SQL && server->running_sql >= MOST_RUNNING_SQL) {
        VECTOR_PUSH(&server->waiting_sql, client);
        return;
    }
    server->running_sql += client->request.command == COMMAND_SQL;
    /* It fails only without a callback. */
    (void)uv_queue_work(&server->loop, &client->work, work, on_worked);
}

void dispatch_continue(struct client *client)
{
    const bool is_status = client->request.command == COMMAND_STATUS;
    while (!client->err.code && !client->is_answered && !client->is_gone &&
           client->synced.count < client->directories.count) {
        struct directory *directory = client->directories.items[client->synced.count];
        if (!is_status || !directory_is_scanning_for_others(directory)) {
            directory_wait(directory, client);
            return;
        }
        VECTOR_PUSH(&client->synced, directory_glance(directory));
    }
    if (client->err.code || client->is_answered || client->is_gone ||
        client->request.command == COMMAND_UNWATCH)
        respond(client);
    else
        start_work(client);
}

static bool add_directory(struct client *client, struct directory *directory)
{
    if (directory)
        VECTOR_PUSH(&client->directories, directory);
    return directory != NULL;
}

static bool choose_directories(struct client *client)
{
    const struct request *request = &client->request;
    const struct server *server = client->server;
    if (request->command == COMMAND_UNWATCH)
        return watches_remove(client);
    if (request->command == COMMAND_RUN && client->running_in)
        return add_directory(client, client->running_in);
    if (request->command == COMMAND_STATUS && !request->options[OPTION_DIRECTORY]) {
        for (size_t i = 0; i < server->directories.count; i++)
            if (directory_is_watched(server->directories.items[i]))
                add_directory(client, server->directories.items[i]);
        return true;
    }
    const bool has_directory =
        request->command == COMMAND_STATUS || (commands[request->command].flags & COMMAND_SYNC);
    return !has_directory || request->options[OPTION_DB] || add_directory(client, watches_choose(client));
}

void dispatch(struct client *client)
{
    client->directories.count = 0;
    if (client->request.command == COMMAND_STOP) {
        reply_say(&client->reply, BLOCK_TEXT,
                  "Stopped the daemon. Its watches resume with the next command.");
        client_respond(client);
    } else if (choose_directories(client)) {
        dispatch_continue(client);
    } else {
        client_respond(client);
    }
}

bool dispatch_after_reply(struct client *client)
{
    if (client->request.command == COMMAND_STOP)
        server_stop(client->server);
    if (client->request.command != COMMAND_LIVE || !client->directories.count)
        return false;
    directory_note_subscriber(client->directories.items[0]);
    return true;
}

void dispatch_forget(struct client *client)
{
    if (client->running_in)
        directory_abandon_run(client->running_in);
}
