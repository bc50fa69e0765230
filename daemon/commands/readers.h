/* What the queries of one build directory share: idle read connections and the cache. Safe on any thread.
 */
#pragma once

#include "commands/database.h"

struct readers;

struct readers *readers_create(const char *path);
void readers_destroy(struct readers *readers);
const char *readers_path(const struct readers *readers);

/* Opens a snapshot; texts of its layout belong to `arena`. */
bool readers_borrow(struct readers *readers, struct database *database, const atomic_bool *cancelled,
                    struct arena *arena, struct error *err);
/* Ends the snapshot, and reports a failure that happened in it. The connection is kept if `is_reusable`. */
bool readers_return(struct readers *readers, struct database *database, bool is_reusable, struct error *err);
/* Closes the idle connections. One to a file that was replaced is never lent again. */
void readers_drop_connections(struct readers *readers);
/* Gives back the memory of the cache, which the next query fills again. */
void readers_clear_cache(struct readers *readers);
/* The slow chores after a scan: folds the log into the database and learns the names. */
bool readers_warm_up(struct readers *readers, const atomic_bool *cancelled, struct error *err);

/* Around renaming or creating the database. SQLite opens and deletes its side files by name, so a reader that
 * opened or closed the old database meanwhile would damage the new one. */
void readers_lock_file(struct readers *readers);
void readers_unlock_file(struct readers *readers);
