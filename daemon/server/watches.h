/* Which directories are watched, kept across restarts, and which one a request means. */
#pragma once

#include "server/directory.h"

void watches_resume(struct server *server);
/* Writes the list. It holds each directory's source root, so that a request can be placed before any scan. */
bool watches_save(struct server *server, struct error *err);
/* Only so many directories can be awake. This keeps the places for those that exist, and then for those that
 * were used last. */
void watches_limit_awake(struct server *server);
/* Starts watching the directory if it is new. NULL, with the client's error set, on failure. */
struct directory *watches_choose(struct client *client);
/* Stops watching the directories that the request means, and adds them to the client's. */
bool watches_remove(struct client *client);
