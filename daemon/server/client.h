/* One connection: it reads a request, has it answered, writes the reply, and reads the next. */
#pragma once

#include "commands/query.h"
#include "server/server.h"

enum client_phase {
    CLIENT_READING,
    CLIENT_BUSY, /* A directory or a worker has it, so it must outlive its connection. */
    CLIENT_WRITING,
    CLIENT_SUBSCRIBED, /* Its request is answered again whenever its directory changes. */
};

struct client {
    struct server *server;
    uv_pipe_t pipe;
    uv_write_t write;
    uv_work_t work;
    enum client_phase phase;
    atomic_bool is_gone;
    bool has_hung_up, is_closed; /* It sends no more; its handle is closed. */
    struct buffer input, output;
    size_t searched; /* How much of the input is known to hold no newline. */
    struct strings files;

    /* The request in hand. */
    struct arena arena;
    struct request request;
    VECTOR(struct directory *) directories; /* Those that it is about. */
    VECTOR(struct watched) synced;          /* Those that have caught up so far. */
    int32_t edition;                        /* Of the last one's database. */
    struct reply reply;
    struct error err;
    bool is_answered;

    struct directory *running_in; /* From one `run` to the next. */
    int64_t seen_generation;
};

void client_accept(struct server *server);
/* Sends `err` if it is set, and else the reply, which `output` holds already if a worker encoded it. */
void client_respond(struct client *client);
void client_send_progress(struct client *client, struct progress progress);
void client_close(struct client *client);
