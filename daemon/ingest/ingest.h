/* Turns the files of one build directory into compiles, states and builds. It holds the database's one writer
 * and is used by one thread at a time. After any failure, close it: opening it again starts from what was
 * committed, and a scan finds the rest. */
#pragma once

#include "buildtally/environment.h"
#include "ingest/progress.h"
#include "os/watcher.h"
#include "store/store.h"

struct ingest;

struct ingest *ingest_create(const char *directory, struct ingest_progress *progress);
/* Reads the compile commands of the trees that the listener has heard of. It needs no database, and so can be
 * done while that is being opened. */
void ingest_read_ahead(struct ingest *ingest);
/* Takes over the writer, even if it fails. Until then the ingest can only listen, read ahead and be closed.
 */
bool ingest_load(struct ingest *ingest, struct store *store, struct error *err);
/* Accepts NULL. */
void ingest_close(struct ingest *ingest);
/* What git and ninja run with. Set it before the first update, and keep it valid until it is set again. */
void ingest_set_environment(struct ingest *ingest, struct environment environment);
/* NULL until it is loaded. */
struct store *ingest_store(const struct ingest *ingest);
/* NULL until it is known. */
const char *ingest_checkout(const struct ingest *ingest);
/* When the newest compile began. */
int64_t ingest_last_built_us(const struct ingest *ingest);
/* Grows whenever files have changed, and when a build ends. */
int64_t ingest_generation(const struct ingest *ingest);

/* For a watcher of the directory. It only queues events, which ingest_update() then handles in order. */
struct watch_listener ingest_listener(struct ingest *ingest);
/* Fails, changing nothing, for a root that cannot be right. */
bool ingest_choose_source_root(struct ingest *ingest, const char *root, struct error *err);

enum ingest_need {
    NEED_NOTHING, /* Nobody is waiting, so a commit may wait for more compiles to share it. */
    NEED_STATE,   /* All is committed. */
    NEED_HISTORY, /* Also, a build that no tool is working on has ended, and builds have found their commits.
                   */
};

/* Call it before the watcher is drained. A build tool counts as ended only from such a call on, so that all
 * that it wrote is reported before its build ends. */
void ingest_check_tool(struct ingest *ingest);
bool ingest_update(struct ingest *ingest, enum ingest_need need, struct error *err);
/* Stores ninja's runs and graphs up to now, after an update that committed all. Otherwise that waits until a
 * build has ended and nobody is waiting for an answer. */
bool ingest_store_steps(struct ingest *ingest, struct error *err);
/* When ingest_update() has work even if nothing more happens, in milliseconds; -1 for never. */
int64_t ingest_wake_in_ms(const struct ingest *ingest);

/* All compiles between these two calls make one build. Overlapping runs share it. */
bool ingest_begin_run(struct ingest *ingest, struct error *err);
/* A run that was not abandoned leaves a state even if it compiled nothing. */
bool ingest_end_run(struct ingest *ingest, bool is_abandoned, struct error *err);
/* Where the recorder is to leave its records. It exists while a run is open. */
const char *ingest_steps_directory(const struct ingest *ingest);
/* Why steps of the run have no trace, each reason once. They belong to `arena`, and are not given again. */
struct strings ingest_take_notes(struct ingest *ingest, struct arena *arena);
/* Follows a report of clang's -fproc-stat-report, outside the build directory, from now on. */
bool ingest_follow_report(struct ingest *ingest, const char *path, struct error *err);
/* Ends the open build now, whatever is running, so that the present state has a number. */
bool ingest_end_build(struct ingest *ingest, struct error *err);
/* Reads again all that it keeps in memory, for a caller that has deleted rows. */
bool ingest_reload(struct ingest *ingest, struct error *err);
