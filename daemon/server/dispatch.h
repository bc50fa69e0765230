/* Takes a request through the directories that must catch up first, and then to a worker. */
#pragma once

#include "server/client.h"

void dispatch(struct client *client);
/* For a directory to call once it has caught up for this client. */
void dispatch_continue(struct client *client);
/* Answers on the calling thread. `ingest` is NULL unless the command writes. */
void dispatch_answer(struct client *client, struct ingest *ingest);
/* Whether the client stays subscribed, now that its reply is sent. */
bool dispatch_after_reply(struct client *client);
/* Ends what a client that is gone had begun. */
void dispatch_forget(struct client *client);
