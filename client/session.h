/* A connection to the daemon, which carries requests one after another. */
#pragma once

#include "buildtally/reply.h"
#include "buildtally/request.h"
#include "output.h"

struct session;

/* Connects, and starts the daemon when none answers. Returns NULL and fills `err` on failure. */
struct session *session_open(struct error *err);
/* Accepts NULL. A reply's `file` is gone afterwards. */
void session_close(struct session *session);

/* Where the output of a request that wants a stream goes. */
void session_stream_to(struct session *session, struct output *output);

/* Sends `request` and waits for its reply, with a progress line on a terminal. Until the first reply, a
 * daemon that goes away or is older than this program is replaced. Release `reply` even on failure. */
bool session_ask(struct session *session, const struct request *request, struct reply *reply,
                 struct error *err);

/* Waits for the next message, and fills `reply` or `progress` as `kind` says. */
bool session_read(struct session *session, enum message_kind *kind, struct reply *reply,
                  struct progress *progress, struct error *err);
/* Readable when session_read() has something to read. It may change during session_ask(). */
int session_descriptor(const struct session *session);

/* Stops the daemon, and waits until its process is gone. Starts none: `reply` says so when none runs. */
bool session_stop_daemon(const struct request *request, struct reply *reply, struct error *err);
