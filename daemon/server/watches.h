/* Which directories are watched, kept across restarts, and which one a request means. */
#pragma once

#include "server/directory.h"

void watches_resume(struct server *server);
/* Writes the list. It holds each directory's source root, so that a request can be placed before any scan. */
bool watches_save(struct server *server, struct error *err);
/* For when one more has been opened: past a limit, the one that was used longest ago goes to sleep. */
void watches_limit_awake(struct server *server);
/* Starts watching the directory if it is new. Both return NULL, with the client's error set, on failure. */
struct directory *watches_choose(struct client *client);
struct directory *watches_remove(struct client *client);
