/* One client's socket. It reads a request, dispatches it as a job, writes the result, and reads the next. */
#pragma once

#include "server/dispatch.h"

struct connection;

struct connections {
    struct dispatcher *dispatcher;
    void (*on_stop_request)(void *context); /* Called once the reply to `stop` has been written. */
    void *context;
    VECTOR(struct connection *) open;
};

void connections_accept(struct connections *connections, uv_stream_t *listener);
/* Cancels their jobs. Each connection frees itself once its job has ended. */
void connections_close(struct connections *connections);
