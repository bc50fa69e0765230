/* What the queries of one build directory share: idle read connections and the catalog. Safe on any thread.
 */
#pragma once

#include "query/database.h"

struct library;

struct library *library_create(const char *path);
void library_destroy(struct library *library);
const char *library_path(const struct library *library);

/* Opens a snapshot; texts of its layout belong to `arena`. */
bool library_borrow(struct library *library, struct database *database, const atomic_bool *cancelled,
                    struct arena *arena, struct error *err);
/* Ends the snapshot, and reports a failure that happened in it. The connection is kept if `is_reusable`. */
bool library_return(struct library *library, struct database *database, bool is_reusable, struct error *err);
/* Closes the idle connections. One to a file that was replaced is never lent again. */
void library_drop_connections(struct library *library);
/* Gives back the memory of the catalog, which the next query fills again. */
void library_forget(struct library *library);
/* The slow chores after a scan: folds the log into the database and learns the names. */
bool library_tidy(struct library *library, const atomic_bool *cancelled, struct error *err);

/* Around renaming or creating the database. SQLite opens and deletes its side files by name, so a reader that
 * opened or closed the old database meanwhile would damage the new one. */
void library_bar_readers(struct library *library);
void library_admit_readers(struct library *library);
