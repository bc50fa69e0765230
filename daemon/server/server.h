/* The daemon's event loop, which only does I/O and hands out work. Everything in this folder runs on its
 * thread, except sync_run() and job_answer(). */
#pragma once

#include "buildtally/home.h"
#include "server/connection.h"

struct server {
    uv_loop_t loop;
    struct arena arena;
    const struct home *home;
    uv_pipe_t listener;
    uv_signal_t signals[2];
    int home_inotify; /* Reports removals from the directories of the socket and the lock. */
    uv_poll_t home_poll;
    uint64_t socket_inode;
    struct watches watches;
    struct dispatcher dispatcher;
    struct connections connections;
    bool is_stopping;
};

/* The caller holds the lock, so whatever is at the socket's path is stale. */
bool server_listen(struct server *server, const struct home *home, struct error *err);
/* Returns once it has been stopped and all its work has ended. */
void server_run(struct server *server);
