/* Output that a worker sends to the client ahead of the reply, so that it needs no room on disk. */
#pragma once

#include <stdatomic.h>
#include <stdio.h>

struct client_stream;

/* Keeps a descriptor of its own for `socket`, which does not block. NULL if there is none to be had. */
struct client_stream *client_stream_create(int socket, const atomic_bool *cancelled);
/* Accepts NULL. */
void client_stream_destroy(struct client_stream *stream);
/* Each write is one message. It waits for a slow client, and fails once `cancelled` is set. */
FILE *client_stream_open(struct client_stream *stream);
