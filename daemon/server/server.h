/* The daemon's event loop. It only does I/O and hands out work; all in this folder runs on its thread unless
 * it says otherwise. */
#pragma once

#include "buildtally/home.h"
#include "buildtally/text.h"

#include <uv.h>

struct client;
struct directory;

struct server {
    uv_loop_t loop;
    struct arena arena;
    const struct home *home;
    const char *temp_directory;
    uv_pipe_t listener;
    uv_signal_t signals[2];
    uv_poll_t guard; /* On `guard_descriptor`, which hears of the socket being removed. */
    int guard_descriptor;
    uint64_t socket_inode;
    VECTOR(struct client *) clients;
    VECTOR(struct directory *) directories; /* One that is no longer watched stays, closed. */
    VECTOR(struct client *) waiting_sql;
    int32_t running_sql;
    bool is_stopping;
};

/* The caller holds the lock, so whatever is at the socket's path is stale. */
bool server_listen(struct server *server, const struct home *home, struct error *err);
/* Until it is stopped and all is closed. */
void server_run(struct server *server);
void server_stop(struct server *server);
