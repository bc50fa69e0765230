/* The list of watched directories, which is kept across restarts. */
#pragma once

#include "server/directory.h"

struct watches {
    struct directory_host host;
    VECTOR(struct directory *) all; /* One that is no longer watched stays here, closed. */
};

/* Loads the saved list, and starts a sync of each directory. */
void watches_open(struct watches *watches, uv_loop_t *loop, const char *state_directory);
/* The saved list has each directory's source root, so that a request can be matched to one before any scan.
 */
bool watches_save(const struct watches *watches, struct error *err);

/* NULL if it has not been watched since the daemon started. */
struct directory *watches_find(const struct watches *watches, const char *path);
/* Finds or creates the directory, and marks it as watched. It does not save the list. */
struct directory *watches_add(struct watches *watches, const char *path);
/* Whether a database is kept for the path, watched or not. */
bool watches_has_history(const struct watches *watches, const char *path);
