/* One connection to one database. A store is used by one thread at a time.
 *
 * Errors are sticky: after the first, every call does nothing and returns zeros, and nothing is committed. So
 * a caller need not check each call, only store_ok() or store_end() before it trusts the results. */
#pragma once

#include "buildtally/error.h"
#include "buildtally/text.h"

#include <stdatomic.h>

struct store;

enum store_mode {
    STORE_WRITER,   /* Creates or migrates the database. There is one writer for each. */
    STORE_READER,   /* For a database that has such a writer. */
    STORE_EXPORTED, /* A user's file, which is never changed; one in an older format is migrated in a copy. */
};

/* Returns NULL and fills `err` on failure. A database from a newer release is refused untouched. */
struct store *store_open(const char *path, enum store_mode mode, struct error *err);
/* Whether the file starts as an SQLite database does. */
bool store_is_database(const char *path);
/* Rolls back what is not committed. Accepts NULL. */
void store_close(struct store *store);

/* Starts a transaction unless one is open. A reader's is one consistent snapshot. */
void store_begin(struct store *store);
/* Commits. After a failure it rolls back instead, reports the failure and clears it. */
bool store_end(struct store *store, struct error *err);
/* Commits and starts a new transaction. A failure is sticky, like any other. */
void store_commit_and_go_on(struct store *store);
void store_roll_back(struct store *store);
bool store_ok(const struct store *store, struct error *err);
bool store_failed(const struct store *store);
/* For a caller that finds a packed value it cannot read. */
void store_report_damage(struct store *store);
/* Work fails with ERROR_CANCELLED once `flag` is set. NULL for never. */
void store_cancel_on(struct store *store, const atomic_bool *flag);

/* While deferred, a commit leaves the log for store_checkpoint(), so that no answer waits for the disk. */
void store_defer_checkpoints(struct store *store, bool is_deferred);
/* Moves as much of the write-ahead log into the database as it can without waiting. */
void store_checkpoint(struct store *store);
/* Frees SQLite's page cache. */
void store_shed_cache(struct store *store);
/* Turns off the journal and syncing, for a new database that is discarded unless it is finished. */
void store_stand_alone(struct store *store);

const char *store_path(const struct store *store);
/* Whether the path no longer leads to the file that is open. */
bool store_has_moved(struct store *store);
/* Keeps store_close() from checkpointing, so that the file is not changed. */
void store_leave_untouched(struct store *store);
/* Renames a closed database, with its log, so that a new one can start. Returns the new path, or NULL. */
const char *store_set_aside(const char *path, struct arena *arena, struct error *err);
/* Deletes a closed database, and each file beside it whose name starts with the database's. */
bool store_delete(const char *path, struct error *err);

/* Differs after each commit that changed anything, so that caches can tell. */
int64_t store_stamp(struct store *store);
/* NULL and 0 for a key that was never set. */
const char *store_meta_text(struct store *store, const char *key, struct arena *arena);
int64_t store_meta_integer(struct store *store, const char *key);
void store_set_meta_text(struct store *store, const char *key, const char *value);
void store_set_meta_integer(struct store *store, const char *key, int64_t value);
