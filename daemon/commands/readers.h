/* What the queries of one build directory share: idle read connections and the cache. Thread-safe. */
#pragma once

#include "commands/database.h"

struct readers;

struct readers *readers_create(const char *path);
void readers_destroy(struct readers *readers);
const char *readers_path(const struct readers *readers);
struct answer_cache *readers_answers(const struct readers *readers);

/* Opens a snapshot; texts of its layout belong to `arena`. */
bool readers_borrow(struct readers *readers, struct database *database, const atomic_bool *cancelled,
                    struct arena *arena, struct error *err);
/* Ends the snapshot, and reports a failure that happened in it. The connection is kept if `is_reusable`. */
bool readers_return(struct readers *readers, struct database *database, bool is_reusable, struct error *err);
/* Closes the idle connections. A connection to a replaced file is never reused. */
void readers_drop_connections(struct readers *readers);
/* Frees the cache, which the next query fills again. */
void readers_clear_cache(struct readers *readers);
/* The slow work after a scan: checkpoints the database and fills the name cache. */
bool readers_warm_up(struct readers *readers, const atomic_bool *cancelled, struct error *err);

/* Hold this lock while renaming or creating the database. SQLite opens and deletes its side files by name, so
 * a reader that opened or closed the old database meanwhile would damage the new one. */
void readers_lock_file(struct readers *readers);
void readers_unlock_file(struct readers *readers);
