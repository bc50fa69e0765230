/* One build directory on the loop. It runs one shift at a time on a worker, which is the only code that
 * touches its watcher and its database's writer. A client is served by a shift that starts after it asked, so
 * it sees every trace that was closed by then. */
#pragma once

#include "server/client.h"

struct directory *directory_create(struct server *server, const char *path, const char *checkout);
/* Cancels its work and closes its handles. Destroy it once the loop has ended. */
void directory_shut_down(struct directory *directory);
void directory_destroy(struct directory *directory);

const char *directory_database_path(const struct server *server, const char *path, struct arena *arena);
const char *directory_path(const struct directory *directory);
/* NULL until it is known. */
const char *directory_checkout(const struct directory *directory);
int64_t directory_last_built_us(const struct directory *directory);
bool directory_is_watched(const struct directory *directory);
/* It takes effect with the next shift. */
void directory_set_watched(struct directory *directory, bool is_watched);

/* Asleep, it holds no descriptor and little memory. A question wakes it, and so does a change to its top or
 * to ninja's log, which it looks for now and then. */
void directory_put_to_sleep(struct directory *directory);
void directory_wake(struct directory *directory);
/* As of its last shift. */
bool directory_is_missing(const struct directory *directory);
bool directory_is_asleep(const struct directory *directory);
/* When it was last built in or asked about. */
int64_t directory_last_used_us(const struct directory *directory);

/* Has a shift run soon. */
void directory_poke(struct directory *directory);
/* After the next shift, adds to client->synced, or sets its error, and calls dispatch_continue(). */
void directory_wait(struct directory *directory, struct client *client);
/* Whether another client is waiting for a scan, which `status` would sooner report than wait for. */
bool directory_is_scanning_for_others(const struct directory *directory);
/* What can be said of it without a shift. */
struct watched directory_glance(const struct directory *directory);

/* Changes just before its database is replaced with a new one. */
int32_t directory_edition(const struct directory *directory);
/* Several queries may report the same damage, so each says which database it was in. */
void directory_report_damage(struct directory *directory, int32_t edition);
void directory_abandon_run(struct directory *directory);
void directory_note_subscriber(struct directory *directory);
